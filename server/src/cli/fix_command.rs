//! Spells the `hcl-deps fix` commands that output suggests, ready to be pasted into a shell.

use std::path::{Path, PathBuf};

use hcl_deps_check::Finding;
use hcl_deps_config::project::portable;
use hcl_deps_fix::{Fix, Safety};

use super::NAME;
use super::shared::Shared;

/// A hook may pass thousands, which no suggested command should repeat.
pub(super) const REPEATED_PATHS: usize = 4;

/// The start of a command: the paths and flags of this run, since they decide what may be edited.
pub(super) struct FixCommand(String);

impl FixCommand {
    pub fn new(paths: &[PathBuf], read_only: &[PathBuf], shared: &Shared) -> Self {
        let paths = if paths == [Path::new(".")] { &[] } else { paths };
        let mut words = vec![NAME.to_owned(), "fix".to_owned()];
        words.extend(paths.iter().map(|path| argument(&portable(path))));
        let read_only = read_only.iter().map(|folder| argument(&portable(folder)));
        words.extend(read_only.map(|folder| format!("--read-only {folder}")));
        words.extend(shared.flags_to_repeat().iter().map(|word| quoted(word)));
        Self(words.join(" "))
    }

    /// For a finding in `root`, which stands in for the paths where they are too many.
    pub fn for_root(paths: &[PathBuf], root: String, shared: &Shared) -> Self {
        let root = [PathBuf::from(root)];
        Self::new(if paths.len() <= REPEATED_PATHS { paths } else { &root }, &[], shared)
    }

    /// Applies this fix along with every other proven one.
    pub fn in_bulk(&self, fix: &Fix) -> String {
        format!("{}{}", self.0, if fix.safety == Safety::Unsafe { " --unsafe" } else { "" })
    }

    /// Applies `fixes[index]` and nothing else. `place` is the finding's `FILE:LINE`.
    pub fn applying(&self, finding: &Finding, place: &str, fixes: &[Fix], index: usize) -> String {
        let fix = &fixes[index];
        let which = match (fix.form, choice_number(fixes, index)) {
            (None, _) => format!("--rule {}", finding.code),
            (Some(form), 1) => format!("--form {form}"),
            (Some(form), number) => format!("--form {form} --choice {number}"),
        };
        format!("{} --at {} {which}", self.in_bulk(fix), argument(place))
    }

    pub fn listing(&self, place: Option<&str>) -> String {
        let at = place.map(|place| format!(" --at {}", argument(place))).unwrap_or_default();
        format!("{} --list{at}", self.0)
    }
}

/// The place of `fixes[index]` among those of its form, counted from 1.
pub(super) fn choice_number(fixes: &[Fix], index: usize) -> usize {
    fixes[..=index].iter().filter(|fix| fix.form == fixes[index].form).count()
}

/// What to know of a fix before running its command, a line each.
pub(super) fn caveats(fix: &Fix) -> impl Iterator<Item = String> {
    let assumes = fix.assumes.iter().map(|text| format!("assumes: {text}"));
    assumes.chain(fix.leaves.iter().map(|text| format!("leaves: {text}")))
}

/// A path that cannot be taken for a flag.
fn argument(path: &str) -> String {
    if path.starts_with('-') { quoted(&format!("./{path}")) } else { quoted(path) }
}

fn quoted(word: &str) -> String {
    match word.chars().all(|c| c.is_alphanumeric() || "-_./:,+@=".contains(c)) {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
