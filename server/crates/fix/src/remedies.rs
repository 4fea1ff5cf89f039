//! What is on offer for a finding. The help, `fix --list` and the editor all ask here.
//!
//! To verify a fix is to analyse the roots that it edits. Where that takes too long for a list or a
//! menu, those show *drafts*, and verify the one that is chosen. No draft is ever applied.

use hcl_deps_check::{Analysis, Finding};

use super::rewrite::is_formality;
use super::verify::verified;
use super::{Fix, Form, Proposal, Refusal, Safety, cause_of, proposals};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Remedies {
    /// Best first, and so the proven ones before the choices. Their titles differ.
    pub fixes: Vec<Fix>,
    /// Why a form is not among them, once for each form. Both are empty for a rule without fixes.
    pub refusals: Vec<(Option<Form>, Refusal)>,
    /// They have no edits yet, and verifying may still refuse one or add to its words.
    pub are_drafts: bool,
}

impl Remedies {
    /// Why there is no fix at all, as one clause.
    pub fn refusal(&self) -> Option<&Refusal> {
        // The gate is the most general form, so its reason says most.
        let telling = || self.refusals.iter().filter(|(_, why)| !is_formality(why));
        let of_gate = telling().find(|(form, _)| *form == Some(Form::Gate));
        of_gate.or(telling().next_back()).filter(|_| self.fixes.is_empty()).map(|(_, why)| why)
    }

    pub(super) fn of(analysis: &Analysis, finding: &Finding, proposals: Vec<Proposal>) -> Self {
        Self::among(proposals, |proposal| verified(analysis, finding, proposal).map(|it| it.0))
    }

    fn among<'a>(
        proposals: Vec<Proposal<'a>>,
        judge: impl Fn(Proposal<'a>) -> Result<Fix, Refusal>,
    ) -> Self {
        let mut remedies = Self::default();
        for proposal in proposals {
            let form = proposal.fix.form;
            if proposal.is_fallback && remedies.fixes.iter().any(|fix| fix.form == form) {
                continue;
            }
            match judge(proposal) {
                Ok(fix) => remedies.add(fix),
                Err(reason) if remedies.refusals.iter().all(|(known, _)| *known != form) => {
                    remedies.refusals.push((form, reason));
                }
                Err(_) => {}
            }
        }
        let Self { fixes, refusals, .. } = &mut remedies;
        fixes.sort_by_key(|fix| !fix.is_proven());
        refusals.retain(|(form, _)| fixes.iter().all(|fix| fix.form != *form));
        refusals.sort_by_key(|(form, _)| *form);
        remedies
    }

    fn add(&mut self, fix: Fix) {
        let has_edits_of = |known: &Fix| !fix.files.is_empty() && known.files == fix.files;
        if self.fixes.iter().all(|known| !has_edits_of(known) && known.title != fix.title) {
            self.fixes.push(fix);
        }
    }
}

/// Each fix costs an analysis of the roots that it edits.
pub fn remedies(analysis: &Analysis, finding: &Finding) -> Remedies {
    let finding = cause_of(analysis, finding);
    Remedies::of(analysis, finding, proposals(analysis, finding))
}

/// Costs no analysis.
pub fn drafts(analysis: &Analysis, finding: &Finding) -> Remedies {
    let proposals = proposals(analysis, cause_of(analysis, finding));
    let drafted = Remedies::among(proposals, |Proposal { fix, draft, .. }| draft.map(|_| fix));
    Remedies { are_drafts: !drafted.fixes.is_empty(), ..drafted }
}

/// Verifies the one draft that has this title. `None` if there is none.
pub fn from_draft(
    analysis: &Analysis,
    finding: &Finding,
    title: &str,
) -> Option<Result<Fix, Refusal>> {
    let finding = cause_of(analysis, finding);
    let alike = proposals(analysis, finding).into_iter().filter(|it| it.fix.title == title);
    let Remedies { fixes, refusals, .. } = Remedies::of(analysis, finding, alike.collect());
    fixes.into_iter().map(Ok).chain(refusals.into_iter().map(|(_, why)| Err(why))).next()
}

/// What verifying a finding's remedies takes, in nodes of the roots that they may edit.
pub fn cost(analysis: &Analysis, finding: &Finding) -> usize {
    /// What a finding counts for, however small its roots are.
    const LEAST: usize = 100;
    let files = finding.related.iter().map(|note| note.at.file).chain([finding.at.file]);
    LEAST.max(analysis.roots_reading(files).map(|root| root.graph.node_count()).sum())
}

/// Whether a safe fix can be drafted, which is cheap enough to ask on every move of the cursor.
pub fn has_safe_fix(analysis: &Analysis, finding: &Finding) -> bool {
    !super::is_rewritten(cause_of(analysis, finding).code)
        && proposals(analysis, finding).iter().any(is_safe)
}

fn is_safe(proposal: &Proposal) -> bool {
    proposal.fix.safety == Safety::Safe && proposal.draft.is_ok()
}
