//! What `fix` did, and what it left.

use std::io::{self, Write};

use hcl_deps_check::Finding;
use hcl_deps_fix::{Fix, FixRun, Remedies, Safety};
use hcl_deps_semantics::wording::counted;
use serde_json::{Value, json};

use super::apply::forms_of;
use super::entries::{finding_entry, with_fix, with_reason};
use crate::cli::fix_command::{FixCommand, caveats};
use crate::cli::gathering::gathered;
use crate::cli::output::{HINT, INFO, Output, WARNING, clean};
use crate::cli::paths::Paths;
use crate::workspace::Change;

pub(super) struct Report<'a> {
    pub paths: &'a Paths,
    pub run: &'a FixRun,
    pub changes: &'a [Change],
    pub command: &'a FixCommand,
    pub is_preview: bool,
}

impl Report<'_> {
    pub fn text(&self, out: &mut Output) -> io::Result<()> {
        self.write_applied(out)?;
        let (left, open) = (out.style(WARNING), out.style(INFO));
        let FixRun { analysis, refused, undecided, .. } = self.run;
        let place = |finding: &Finding| self.paths.line(&analysis.project, finding.at);
        for group in gathered(refused, |each| (&each.finding.address, &each.reason.0)) {
            let (finding, reason) = (&group[0].finding, &group[0].reason);
            let line = format!("{}: {}: {reason}", place(finding), finding.address);
            let (code, also) = (finding.code, and_alike(&group));
            writeln!(out, "{left}not fixed[{code}]{left:#} {}{also}", clean(&line))?;
        }
        // Without --unsafe the choices are not worked out, so the summary only counts them.
        let known = undecided.iter().filter(|(_, it)| !it.fixes.is_empty());
        for group in gathered(known, |(finding, fixes)| (&finding.address, on_offer(fixes))) {
            let (finding, fixes) = group[0];
            let line = format!("{}: {}: {}", place(finding), finding.address, on_offer(fixes));
            let (code, also) = (finding.code, and_alike(&group));
            writeln!(out, "{open}needs a choice[{code}]{open:#} {}{also}", clean(&line))?;
        }
        writeln!(out, "{}", clean(&self.summary()))
    }

    /// Every edited place is named, but what its copies have in common is said once.
    fn write_applied(&self, out: &mut Output) -> io::Result<()> {
        let (done, verb) = (out.style(HINT), if self.is_preview { "would fix" } else { "fixed" });
        let groups = gathered(&self.run.applied, |&each| {
            let Fix { title, assumes, leaves, effects, .. } = &each.fix;
            (&each.finding.address, title, assumes, leaves, effects)
        });
        for group in groups {
            for each in &group {
                let (finding, file) = (&each.finding, self.paths.show(&each.path));
                let line = format!("{file}:{}: {}: {}", each.line, finding.address, each.fix.title);
                writeln!(out, "{done}{verb}[{}]{done:#} {}", finding.code, clean(&line))?;
            }
            let fix = &group[0].fix;
            let effects = fix.effects.iter().map(|text| format!("behaviour: {text}"));
            caveats(fix).chain(effects).try_for_each(|line| writeln!(out, "  {}", clean(&line)))?;
        }
        Ok(())
    }

    fn summary(&self) -> String {
        let FixRun { applied, refused, withheld, undecided, .. } = self.run;
        let (findings, files) =
            (counted(applied.len(), "finding"), counted(self.changes.len(), "file"));
        let mut sentences = vec![match (applied.is_empty(), self.is_preview) {
            (true, _) => "Nothing was changed.".to_owned(),
            (_, true) => format!("Would fix {findings} in {files}."),
            (_, false) => format!("Fixed {findings} in {files}."),
        }];
        if !refused.is_empty() {
            sentences.push(format!("Could not fix {}.", counted(refused.len(), "finding")));
        }
        if !withheld.is_empty() {
            let count = counted(withheld.len(), "finding");
            sentences.push(format!("An unsafe fix is available for {count}: preview with --unsafe --diff, apply with --unsafe."));
        }
        if !undecided.is_empty() {
            let (count, list) = (counted(undecided.len(), "finding"), self.command.listing(None));
            sentences.push(format!("No fix is proven for {count}: `{list}` shows the choices."));
        }
        if !self.is_preview && applied.iter().any(|each| each.fix.safety == Safety::Unsafe) {
            sentences.push("Review the changes and a plan before you apply them.".to_owned());
        }
        sentences.join(" ")
    }

    pub fn json(&self) -> Value {
        let (paths, run, project) = (self.paths, self.run, &self.run.analysis.project);
        let fixed = run.applied.iter().map(|each| {
            let entry = json!({
                "code": each.finding.code, "address": each.finding.address,
                "file": paths.show(&each.path), "line": each.line,
            });
            with_fix(entry, &each.fix)
        });
        let left = |finding| finding_entry(paths, project, finding);
        // Readers take `refused` for all that is left unfixed, so it holds the choices too.
        let undecided = run.undecided.iter().map(|(finding, choices)| {
            let forms = (!choices.fixes.is_empty()).then(|| format!(" ({})", on_offer(choices)));
            let forms = forms.unwrap_or_default();
            with_reason(left(finding), &format!("no fix is proven, so a choice is needed{forms}"))
        });
        let refused = run.refused.iter().map(|it| with_reason(left(&it.finding), &it.reason.0));
        let needs_choice = run.undecided.iter().map(|(finding, choices)| {
            let mut entry = left(finding);
            entry["forms"] = forms_of(&choices.fixes).into();
            entry["verified"] = (!choices.fixes.is_empty() && !choices.are_drafts).into();
            entry
        });
        json!({
            "fixed": Vec::from_iter(fixed),
            "refused": Vec::from_iter(refused.chain(undecided)),
            "needs_unsafe": Vec::from_iter(run.withheld.iter().map(left)),
            "needs_choice": Vec::from_iter(needs_choice),
            "files": Vec::from_iter(self.changes.iter().map(|change| paths.show(&change.path))),
        })
    }
}

fn on_offer(Remedies { fixes, are_drafts, .. }: &Remedies) -> String {
    let kind = if *are_drafts { "drafted" } else { "on offer" };
    let titles = fixes.iter().filter(|fix| fix.form.is_none()).map(|fix| fix.title.as_str());
    format!("{kind}: {}", Vec::from_iter(forms_of(fixes).into_iter().chain(titles)).join(", "))
}

/// The end of the line that stands for a whole group.
fn and_alike<T>(group: &[T]) -> String {
    match group.len() - 1 {
        0 => String::new(),
        others => format!(" (and {} alike)", counted(others, "other place")),
    }
}
