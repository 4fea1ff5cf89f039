//! Applies the fixes that were asked for, in memory.

use hcl_deps_check::{Analysis, Finding};
use hcl_deps_config::project::Project;
use hcl_deps_fix::{
    Applied, Fix, Form, Outcome, Refusal, Refused, Remedies, Selection, fix_all_where,
};
use rustc_hash::FxHashSet;

use super::selection::{FindingKey, Wanted};
use crate::refusals;

pub(super) enum Request {
    /// The best proven fix of every finding.
    Proven { unsafe_fixes: bool },
    /// The first remedy of a form, for every finding that has one.
    Everywhere(Form),
    /// One remedy, just as `--list` shows it: the Nth of its form, counted from 1.
    One(Form, usize),
}

impl Request {
    pub fn carry_out(self, analysis: &Analysis, wanted: &Wanted) -> Outcome {
        let in_bulk = |unsafe_fixes, form| {
            let selection =
                Selection { unsafe_fixes, form, rules: wanted.rules.to_vec(), file: None };
            fix_all_where(analysis, &selection, &|project, f| wanted.includes(project, f))
        };
        match self {
            Self::Proven { unsafe_fixes } => in_bulk(unsafe_fixes, None),
            Self::Everywhere(form) => {
                let mut outcome = in_bulk(true, Some(form));
                // A gate leaves its finding until the second step, which is no refusal.
                let served = outcome.applied.iter().map(|each| &each.finding);
                let served = FxHashSet::from_iter(served.map(|f| (f.at.file, f.address.clone())));
                let is_left = |project: &Project, finding: &Finding| {
                    wanted.includes(project, finding)
                        && !served.contains(&(finding.at.file, finding.address.clone()))
                };
                let left = hcl_deps_fix::list(&outcome.analysis, &is_left);
                outcome.refused = refusals_of_form(&outcome.analysis.project, left, form, 1);
                outcome
            }
            Self::One(form, number) => one(analysis, wanted, form, number),
        }
    }
}

fn one(analysis: &Analysis, wanted: &Wanted, form: Form, number: usize) -> Outcome {
    let (applied, refused, withheld, undecided) = Default::default();
    let mut outcome = Outcome { analysis: analysis.clone(), applied, refused, withheld, undecided };
    let listed =
        hcl_deps_fix::list(analysis, &|project, finding| wanted.includes(project, finding));
    let chosen = listed.iter().filter_map(|(finding, remedies)| {
        Some((finding, remedies.fixes.iter().filter(|fix| fix.form == Some(form)).nth(number - 1)?))
    });
    match chosen.min_by_key(|(finding, _)| finding.retold) {
        Some((finding, fix)) => {
            let file = analysis.project.file(finding.at.file);
            let (path, line) = (file.path.clone(), file.line_of(file.span(finding.at).start) + 1);
            outcome.analysis = analysis.update(edited(&analysis.project, fix));
            outcome.applied.push(Applied {
                finding: finding.clone(),
                path,
                line,
                fix: fix.clone(),
            });
        }
        None => outcome.refused = refusals_of_form(&analysis.project, listed, form, number),
    }
    outcome
}

fn edited(project: &Project, fix: &Fix) -> Project {
    let mut edited = project.clone();
    for change in &fix.files {
        let file = project.files_kept_at(&change.path).next().expect("a fix edits loaded files");
        let mut text = file.text.clone();
        for edit in change.edits.iter().rev() {
            text.replace_range(edit.range.clone(), &edit.text);
        }
        edited.set_text(&file.path, text);
    }
    edited
}

/// One for each piece of source, as in bulk, however many roots and rules tell of it.
fn refusals_of_form(
    project: &Project,
    listed: Vec<(Finding, Remedies)>,
    form: Form,
    number: usize,
) -> Vec<Refused> {
    let causes = FxHashSet::from_iter(listed.iter().filter(|(f, _)| !f.retold).map(|(f, _)| f.at));
    let mut told = FxHashSet::default();
    (listed.into_iter())
        .filter(|(finding, _)| !finding.retold || !causes.contains(&finding.at))
        .filter(|(finding, _)| told.insert(FindingKey::of(project, finding)))
        .map(|(finding, remedies)| Refused {
            finding,
            reason: not_on_offer(&remedies, form, number),
        })
        .collect()
}

/// Why there is no Nth remedy of a form, and what there is instead.
pub(super) fn not_on_offer(remedies: &Remedies, form: Form, number: usize) -> Refusal {
    let count = remedies.fixes.iter().filter(|fix| fix.form == Some(form)).count();
    if (1..number).contains(&count) {
        return Refusal(format!("there is no choice {number} of {form}; the last is {count}"));
    }
    let why = refusals::of_form(remedies, Some(form)).map(|reason| format!(": {reason}"));
    let instead = match forms_of(&remedies.fixes).join(", ") {
        forms if forms.is_empty() => "nor is another form".to_owned(),
        forms => format!("on offer: {forms}"),
    };
    Refusal(format!("{form} is not on offer{}; {instead}", why.unwrap_or_default()))
}

/// Without repeats, in the order of the fixes.
pub(super) fn forms_of(fixes: &[Fix]) -> Vec<&'static str> {
    let mut seen = FxHashSet::default();
    fixes
        .iter()
        .filter_map(|fix| fix.form)
        .filter(|&form| seen.insert(form))
        .map(Form::as_str)
        .collect()
}
