//! Why a finding has no fix, or no proven one, in the same words on the command line and in editors.

use hcl_deps_fix::{Fix, Form, Refusal, Remedies};

/// A clause for each reason, after the forms that it rules out: `value, gate: main.tf is read-only`.
/// Empty if a fix is proven.
pub fn why_none_is_proven(remedies: &Remedies, name: fn(Form) -> &'static str) -> Vec<String> {
    if remedies.fixes.iter().any(Fix::is_proven) {
        return Vec::new();
    }
    // Before the first step of a gate, it goes without saying that the second is not on offer.
    let matters = |form: Option<Form>| form != Some(Form::UseGate) || remedies.fixes.is_empty();
    let mut reasons: Vec<(&Refusal, Vec<&str>)> = Vec::new();
    for (form, reason) in remedies.refusals.iter().filter(|(form, _)| matters(*form)) {
        let name = form.map(name);
        match reasons.iter_mut().find(|(known, _)| *known == reason) {
            Some((_, forms)) => forms.extend(name),
            None => reasons.push((reason, Vec::from_iter(name))),
        }
    }
    let clause = |(reason, forms): (&Refusal, Vec<&str>)| match forms.is_empty() {
        true => reason.to_string(),
        false => format!("{}: {reason}", forms.join(", ")),
    };
    reasons.into_iter().map(clause).collect()
}

/// Why a form is not on offer, if it was tried.
pub fn of_form(remedies: &Remedies, form: Option<Form>) -> Option<&Refusal> {
    remedies.refusals.iter().find(|(tried, _)| *tried == form).map(|(_, reason)| reason)
}
