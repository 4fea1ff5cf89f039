//! The fixes that a rule spells out itself.

use hcl_deps_check::{Finding, Mending};
use hcl_deps_config::Code;
use hcl_deps_config::project::Project;
use hcl_deps_syntax::Span;

use super::{Draft, Proposal, Safety};

const BEFORE_APPLY: &str =
    r#"mock_outputs_allowed_terraform_commands = ["init", "validate", "plan"]"#;

pub fn proposal<'a>(
    project: &'a Project,
    finding: &Finding,
    mending: &Mending,
) -> Option<Proposal<'a>> {
    let mut draft = Draft::new(project);
    match mending {
        Mending::Respell { at, written, meant } => {
            let whole = project.span(*at);
            let start = whole.start + project.text(whole).rfind(written.as_str())? as u32;
            draft.replace(Span { start, end: start + written.len() as u32, ..whole }, meant);
            let title = format!("Change {written} to {meant}");
            let mut proposal = Proposal::new(title, Safety::Unsafe, Ok(draft));
            proposal.fix.assumes = Some(format!("You meant {meant}."));
            // The mocks may have the same slip.
            Some(Proposal { tolerates: vec![Code::MissingMock], ..proposal })
        }
        Mending::LimitMocks => {
            let blocks = &project.file(finding.at.file).lowered.other_blocks;
            let block =
                blocks.iter().find(|it| it.body.attributes.iter().any(|it| it.at == finding.at))?;
            draft.add_after(block, Some(finding.at), BEFORE_APPLY);
            let mut proposal =
                Proposal::new("Keep the mocks from an apply", Safety::Unsafe, Ok(draft));
            let effect = "An apply or a destroy now fails until the other unit has its outputs.";
            proposal.fix.effects.push(effect.to_owned());
            Some(proposal)
        }
    }
}
