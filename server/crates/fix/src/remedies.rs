//! What is on offer for a finding. The help, `fix --list` and the editor all ask here, and get only
//! fixes that have been verified, so none is refused once it is chosen.

use hcl_deps_check::{Analysis, Finding};

use super::verify::verified;
use super::{Fix, Form, Proposal, Refusal, Safety, cause_of, proposals};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Remedies {
    /// Best first, and so the proven ones before the choices. Their titles differ.
    pub fixes: Vec<Fix>,
    /// Why a form is not among them, once for each form. Both are empty for a rule without fixes.
    pub refusals: Vec<(Option<Form>, Refusal)>,
}

impl Remedies {
    /// Why there is no fix at all, as one clause.
    pub fn refusal(&self) -> Option<&Refusal> {
        // The gate is the most general form, so its reason says most.
        let of_gate = self.refusals.iter().find(|(form, _)| *form == Some(Form::Gate));
        of_gate.or(self.refusals.last()).filter(|_| self.fixes.is_empty()).map(|(_, why)| why)
    }

    pub(super) fn of(analysis: &Analysis, finding: &Finding, proposals: Vec<Proposal>) -> Self {
        let mut remedies = Self::default();
        for proposal in proposals {
            let form = proposal.fix.form;
            if proposal.is_fallback && remedies.fixes.iter().any(|fix| fix.form == form) {
                continue;
            }
            match verified(analysis, finding, proposal) {
                Ok((fix, _)) => remedies.add(fix),
                Err(reason) if remedies.refusals.iter().all(|(known, _)| *known != form) => {
                    remedies.refusals.push((form, reason));
                }
                Err(_) => {}
            }
        }
        let Self { fixes, refusals } = &mut remedies;
        fixes.sort_by_key(|fix| !fix.is_proven());
        refusals.retain(|(form, _)| fixes.iter().all(|fix| fix.form != *form));
        refusals.sort_by_key(|(form, _)| *form);
        remedies
    }

    fn add(&mut self, fix: Fix) {
        if self.fixes.iter().all(|known| known.files != fix.files && known.title != fix.title) {
            self.fixes.push(fix);
        }
    }
}

/// Each fix costs an analysis of the roots that it edits.
pub fn remedies(analysis: &Analysis, finding: &Finding) -> Remedies {
    let finding = cause_of(analysis, finding);
    Remedies::of(analysis, finding, proposals(analysis, finding))
}

/// Whether a safe fix can be drafted, which is cheap enough to ask on every move of the cursor.
pub fn has_safe_fix(analysis: &Analysis, finding: &Finding) -> bool {
    !super::is_rewritten(cause_of(analysis, finding).code)
        && proposals(analysis, finding).iter().any(is_safe)
}

pub(super) fn is_safe(proposal: &Proposal) -> bool {
    proposal.fix.safety == Safety::Safe && proposal.draft.is_ok()
}
