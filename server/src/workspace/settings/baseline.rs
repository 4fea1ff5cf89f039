//! A record of the findings that a repository has accepted for now. It holds no line numbers.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::{Path, PathBuf};

use hcl_deps_check::{Finding, Victim};
use hcl_deps_config::Severity;
use hcl_deps_config::project::{Project, relative};
use hcl_deps_semantics::explanation::Note;
use hcl_deps_semantics::wording::listed;
use hcl_deps_syntax::FileId;
use serde::{Deserialize, Serialize};

use crate::workspace::Problem;
use crate::workspace::vfs::disk::{Disk, real_path, resolved};
use crate::workspace::vfs::files::Files;
use crate::workspace::vfs::write::write_file;

const FORMAT_VERSION: u64 = 2;

/// A finding points at this many new victims.
const MAX_NOTES: usize = 4;

/// What stays the same about a finding when lines move, a file is renamed or formatted, or its
/// module is reached from another root.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Fingerprint {
    /// The module's directory, from the folder that the fingerprint was taken for.
    pub module: String,
    /// The address within that module, or the file's name outside any block.
    pub block: String,
    /// Text, so that a record of a later release's rule does no harm.
    pub code: String,
    /// A hash of the words at the finding's range.
    pub hash: String,
}

impl Fingerprint {
    pub fn of(project: &Project, finding: &Finding, folder: &Path) -> Self {
        let file = project.file(finding.at.file);
        let item = file.item_around(file.span(finding.at));
        let file_name = || file.real_path.file_name().unwrap_or_default().to_string_lossy().into();
        Self {
            module: module_of(project, finding.at.file, folder),
            block: item.map_or_else(file_name, |item| item.key.to_string()),
            code: finding.code.to_string(),
            hash: format!("{:016x}", hash_of_words(project.text(finding.at))),
        }
    }
}

/// The directory of a file, from `folder`.
fn module_of(project: &Project, file: FileId, folder: &Path) -> String {
    relative(folder, project.file(file).real_path.parent().unwrap_or(folder))
}

/// FNV-1a, spelt out because the result is stored and must never change.
fn hash_of_words(text: &str) -> u64 {
    let kept = text.bytes().filter(|byte| !byte.is_ascii() || byte.is_ascii_alphanumeric());
    kept.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}

#[derive(Deserialize)]
struct Stored {
    findings: Vec<Record>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    #[serde(flatten)]
    fingerprint: Fingerprint,
    #[serde(flatten)]
    accepted: Accepted,
}

/// How bad a finding may be without being new.
#[derive(Debug, Serialize, Deserialize)]
struct Accepted {
    severity: Severity,
    /// Version 1 recorded none, and so accepts any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    victims: Option<Victims>,
}

/// Addresses, by the directory of the module that they start from.
type Victims = BTreeMap<String, BTreeSet<String>>;

impl Accepted {
    fn widen(&mut self, other: Self) {
        self.severity = self.severity.max(other.severity);
        self.victims = self.victims.take().zip(other.victims).map(|(mut all, more)| {
            for (module, addresses) in more {
                all.entry(module).or_default().extend(addresses);
            }
            all
        });
    }
}

/// Says why a finding that was accepted is reported again.
pub(crate) fn naming_new_victims(mut finding: Finding, new: &[Victim]) -> Finding {
    let names = listed(new.iter().map(|victim| victim.address.clone()), "and");
    finding.message += &format!("; the baseline does not cover {names}");
    let note = |victim: &Victim| Note {
        at: victim.at,
        message: format!("{} is not in the baseline", victim.address),
    };
    finding.related.extend(new.iter().take(MAX_NOTES).map(note));
    finding
}

#[derive(Debug)]
pub(crate) struct Baseline {
    folder: PathBuf,
    accepted: BTreeMap<Fingerprint, Accepted>,
}

impl Baseline {
    fn empty(path: &Path) -> Self {
        Self { folder: path.parent().unwrap_or(path).to_owned(), accepted: BTreeMap::new() }
    }

    pub(crate) fn read(files: &dyn Files, path: &Path) -> Result<Self, Problem> {
        let text = files.text(path).map_err(|error| match error.is_absence() {
            true => Problem::error(path, "no such baseline; `check --write-baseline` makes one"),
            false => Problem::error(path, format!("the baseline {error}")),
        })?;
        Self::parse(path, &text)
    }

    fn parse(path: &Path, text: &str) -> Result<Self, Problem> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }

        let malformed = |error: serde_json::Error| {
            Problem::error(path, format!("is not a baseline: {error}")).at_line(error.line())
        };
        let Versioned { version } = serde_json::from_str(text).map_err(malformed)?;
        if version > FORMAT_VERSION {
            let message = format!(
                "this baseline has version {version}, and this hcl-deps reads up to version \
                 {FORMAT_VERSION}; upgrade hcl-deps"
            );
            return Err(Problem::error(path, message));
        }
        let mut baseline = Self::empty(path);
        for record in serde_json::from_str::<Stored>(text).map_err(malformed)?.findings {
            baseline.accept(record.fingerprint, record.accepted);
        }
        Ok(baseline)
    }

    fn accept(&mut self, fingerprint: Fingerprint, accepted: Accepted) {
        match self.accepted.entry(fingerprint) {
            Entry::Occupied(mut earlier) => earlier.get_mut().widen(accepted),
            Entry::Vacant(place) => {
                place.insert(accepted);
            }
        }
    }

    /// The victims that an accepted finding has gained. Nothing if the finding itself is new, as
    /// one whose severity has risen is.
    pub(crate) fn new_victims(&self, project: &Project, finding: &Finding) -> Option<Vec<Victim>> {
        let accepted = self.accepted.get(&Fingerprint::of(project, finding, &self.folder))?;
        let is_new = |victim: &&Victim| {
            accepted.victims.as_ref().is_some_and(|known| {
                let addresses = known.get(&module_of(project, victim.seen_from, &self.folder));
                !addresses.is_some_and(|addresses| addresses.contains(&victim.address))
            })
        };
        let new = finding.victims.iter().filter(is_new).cloned();
        (finding.severity <= accepted.severity).then(|| new.collect())
    }

    /// Records `findings` at `path`. Older records stay for the existing modules that were not
    /// `checked`. Any other kind of file is left alone.
    pub(crate) fn write(
        path: &Path,
        project: &Project,
        findings: &[Finding],
        checked: impl Fn(&Path) -> bool,
    ) -> Result<(), Problem> {
        let path = real_path(path);
        let is_new = path.metadata().map_or(true, |old| old.is_file() && old.len() == 0);
        let mut baseline = if is_new { Self::empty(&path) } else { Self::read(&Disk, &path)? };
        let folder = baseline.folder.clone();
        let is_unchecked =
            |module: &str| resolved(&folder.join(module)).is_ok_and(|module| !checked(&module));
        let older = std::mem::take(&mut baseline.accepted);
        for finding in findings {
            let mut victims = Victims::new();
            for victim in finding.victims.iter() {
                let module = module_of(project, victim.seen_from, &folder);
                victims.entry(module).or_default().insert(victim.address.clone());
            }
            let accepted = Accepted { severity: finding.severity, victims: Some(victims) };
            baseline.accept(Fingerprint::of(project, finding, &folder), accepted);
        }
        for (fingerprint, old) in older {
            if is_unchecked(&fingerprint.module) {
                baseline.accept(fingerprint, old);
            } else if let Some(now) = baseline.accepted.get_mut(&fingerprint) {
                // The finding still stands, and this run did not see what it does to other callers.
                let mut victims = old.victims.unwrap_or_default();
                victims.retain(|module, _| is_unchecked(module));
                now.widen(Accepted { severity: now.severity, victims: Some(victims) });
            }
        }
        baseline
            .store(&path)
            .map_err(|error| Problem::error(&path, format!("cannot be written: {error}")))
    }

    /// One record a line, so that diffs and merges stay small.
    fn store(self, path: &Path) -> std::io::Result<()> {
        let mut text = Vec::new();
        write!(text, "{{\n  \"version\": {FORMAT_VERSION},\n  \"findings\": [")?;
        for (index, (fingerprint, accepted)) in self.accepted.into_iter().enumerate() {
            write!(text, "{}\n    ", if index == 0 { "" } else { "," })?;
            serde_json::to_writer(&mut text, &Record { fingerprint, accepted })?;
        }
        writeln!(text, "\n  ]\n}}")?;
        write_file(path, &text)
    }
}
