//! The messages that go with code actions.

use hcl_deps_check::Finding;
use hcl_deps_config::Code;
use hcl_deps_fix::{Fix, Form, Remedies};

use super::edit::Refused;
use crate::lsp::client::messages::without_links;
use crate::plain_text::clean;
use crate::refusals::why_none_is_proven;

#[derive(Clone)]
pub struct Words {
    pub text: String,
    /// For an editor with less room, longest first. The last holds no name, and so always fits.
    pub summaries: Vec<String>,
}

/// What to know after a fix, the most important first.
pub fn after(fix: &Fix) -> Option<Words> {
    let assumes = fix.assumes.iter().map(|text| format!("Assumes: {text}"));
    let caveats = assumes.chain(fix.leaves.iter().map(|text| format!("Leaves: {text}")));
    let effects = fix.effects.iter().cloned();
    let sentences: Vec<String> = match fix.form {
        // Its effects say that an apply must come before the second step.
        Some(Form::Gate) => effects.chain(caveats).collect(),
        _ => caveats.chain(effects).collect(),
    };
    let summaries = vec![sentences.first()?.clone(), summary(fix).to_owned()];
    Some(Words { text: sentences.join(" "), summaries })
}

fn summary(fix: &Fix) -> &'static str {
    match fix.form {
        Some(Form::Gate) => "Step 1 of 2: apply it everywhere before you take step 2.",
        Some(Form::UseGate) => "This assumes that the gate is applied everywhere.",
        _ if fix.leaves.is_some() => "This fix leaves some of the harm.",
        _ if fix.assumes.is_some() => "This fix assumes something that the files do not show.",
        Some(Form::Value) => "The value is now passed in, and the lookup is deleted.",
        Some(Form::ReadAtPlan) => "The lookups are now read during the plan.",
        Some(Form::ComputedInput) => "The lookups now wait only when what they find is new.",
        None => "This fix changes what a plan or an apply does.",
    }
}

pub fn refusal(refused: &Refused, title: &str) -> Words {
    let summaries = vec![format!("Not applied: {refused}."), "The fix was not applied.".to_owned()];
    Words { text: format!("Not applied: {refused} ({title})"), summaries }
}

/// The title of an action that asks why no fix is on offer or proven, and the answer.
pub fn question_and_answer(
    remedies: &Remedies,
    finding: &Finding,
) -> Option<(&'static str, String)> {
    let reasons = match why_none_is_proven(remedies, Form::title).join("; ") {
        none if none.is_empty() && remedies.fixes.is_empty() => left_to_the_user(finding)?,
        reasons => Some(reasons).filter(|it| !it.is_empty())?,
    };
    Some(match remedies.fixes.is_empty() {
        true => ("Why is there no fix?", format!("No fix is on offer. {reasons}.")),
        false => ("Why is no fix proven?", format!("These are not on offer. {reasons}.")),
    })
}

/// For a finding of a kind that has no fix.
fn left_to_the_user(finding: &Finding) -> Option<String> {
    let why = match finding.code {
        // Nothing is wrong with the configuration, or the message says it all.
        Code::SyntaxError
        | Code::LimitExceeded
        | Code::UnreadableInput
        | Code::ModuleNotAnalysed => return None,
        Code::CreateBeforeDestroyNotInState => "It takes an apply, and no edit",
        Code::DependencyCycle => "Only you can tell which of its references can go",
        _ => "The files do not tell which edit is meant",
    };
    Some(
        finding.help.iter().fold(why.to_owned(), |why, help| {
            format!("{why}; {}", help.trim_end_matches(['.', '?']))
        }),
    )
}

/// One line of plain text, whatever it quotes from the user's files.
pub fn as_message(text: &str) -> String {
    without_links(&clean(text))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_message_holds_no_link_and_no_control_character() {
        assert_eq!(super::as_message("a[0] [b](command:c)\x1b"), "a[0] [b] (command:c)\u{241b}");
    }
}
