//! Applies the fixes that were asked for, in memory.

use hcl_deps_check::{Analysis, Finding};
use hcl_deps_config::project::Project;
use hcl_deps_fix::{
    Applied, Fix, FixRun, Form, Refusal, Refused, Remedies, Selection, fix_all_where,
};
use rustc_hash::FxHashSet;

use super::Args;
use super::selection::{FindingKey, Wanted};
use crate::refusals;

/// Without a form, the best proven fix of every finding. With one, the first remedy of that form
/// for every finding that has one, or with `--at` a single remedy.
pub(super) fn apply(analysis: &Analysis, wanted: &Wanted, args: &Args) -> FixRun {
    let Args { unsafe_fixes, form, .. } = *args;
    if let Some(form) = form.filter(|_| args.at.is_some()) {
        return one(analysis, wanted, form, args.choice.map_or(1, usize::from));
    }
    let (rules, verifies_all) = (args.rules.clone(), wanted.verifies_all);
    let selection = Selection { unsafe_fixes, form, rules, file: None, verifies_all };
    let mut run = fix_all_where(analysis, &selection, &|project, f| wanted.includes(project, f));
    if let Some(form) = form {
        // A gate leaves its finding until the second step, which is no refusal.
        let served = run.applied.iter().map(|each| &each.finding);
        let served = FxHashSet::from_iter(served.map(|f| (f.at.file, f.address.clone())));
        let is_left = |project: &Project, finding: &Finding| {
            wanted.includes(project, finding)
                && !served.contains(&(finding.at.file, finding.address.clone()))
        };
        let left = hcl_deps_fix::list(&run.analysis, &is_left, true);
        run.refused = refusals_of_form(&run.analysis.project, left, form, 1);
    }
    run
}

/// One remedy, just as `--list` shows it: the Nth of its form, counted from 1.
fn one(analysis: &Analysis, wanted: &Wanted, form: Form, number: usize) -> FixRun {
    let mut run = FixRun { analysis: analysis.clone(), ..FixRun::default() };
    let listed = wanted.remedies(analysis);
    let chosen = listed.iter().filter_map(|(finding, remedies)| {
        Some((finding, remedies.fixes.iter().filter(|fix| fix.form == Some(form)).nth(number - 1)?))
    });
    match chosen.min_by_key(|(finding, _)| finding.retold) {
        Some((finding, fix)) => {
            run.analysis = analysis.update(edited(&analysis.project, fix));
            run.applied.push(Applied::new(&analysis.project, finding, fix.clone()));
        }
        None => run.refused = refusals_of_form(&analysis.project, listed, form, number),
    }
    run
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
        .map(|(finding, all)| Refused { finding, reason: not_on_offer(&all, form, number) })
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
    let forms = fixes.iter().filter_map(|fix| fix.form);
    forms.filter(|&form| seen.insert(form)).map(Form::as_str).collect()
}
