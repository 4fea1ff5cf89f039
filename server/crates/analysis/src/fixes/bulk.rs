//! Applies the best fix of every finding in memory, until none is left.
//!
//! Verifying a fix means analysing its result, so safe fixes are verified in batches. A batch that
//! fails is halved until the fix at fault stands alone, and each success doubles the size again.

use std::path::Path;
use std::sync::Arc;

use hcl_deps_syntax::FileId;
use rustc_hash::FxHashSet;

use super::batch::{Admission, Batch, Identity};
use super::{Fix, Refusal, Safety, proposals};
use crate::{Analysis, Code, Finding, Project};

#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub unsafe_fixes: bool,
    /// Empty for every rule but those that must be asked for by name.
    pub rules: Vec<Code>,
    /// Only findings in this file.
    pub file: Option<FileId>,
}

#[derive(Debug)]
pub struct Outcome {
    /// Of the texts after all fixes.
    pub analysis: Analysis,
    /// In the order of application. Each fix's edits refer to the text that the one before left;
    /// of fixes that were applied together, the last holds the edits of all.
    pub applied: Vec<Applied>,
    /// These findings and the withheld ones are of `analysis`.
    pub refused: Vec<Refused>,
    /// Findings with an unsafe fix that the selection does not allow.
    pub withheld: Vec<Finding>,
}

#[derive(Debug)]
pub struct Applied {
    pub finding: Finding,
    /// Where the finding was just before this fix or its batch. Lines count from 1.
    pub path: Arc<Path>,
    pub line: usize,
    pub fix: Fix,
}

#[derive(Debug)]
pub struct Refused {
    pub finding: Finding,
    pub reason: Refusal,
}

impl Selection {
    fn includes(&self, finding: &Finding) -> bool {
        let by_rule = match self.rules.as_slice() {
            // Adding create_before_destroy is no change to make in bulk.
            [] => finding.code != Code::DestroyBeforeUpdate,
            rules => rules.contains(&finding.code),
        };
        by_rule && self.file.is_none_or(|file| file == finding.at.file)
    }

    /// `destroy-before-update` is only ever selected by name, which is consent enough.
    fn allows_unsafe(&self, finding: &Finding) -> bool {
        self.unsafe_fixes || finding.code == Code::DestroyBeforeUpdate
    }
}

pub fn fix_all(analysis: &Analysis, selection: &Selection) -> Outcome {
    fix_all_where(analysis, selection, &|_, _| true)
}

type Filter<'a> = &'a dyn Fn(&Project, &Finding) -> bool;

/// Leaves alone the findings that are not wanted, such as those in excluded files.
pub fn fix_all_where(analysis: &Analysis, selection: &Selection, is_wanted: Filter) -> Outcome {
    let mut outcome = Outcome {
        analysis: analysis.clone(),
        applied: Vec::new(),
        refused: Vec::new(),
        withheld: Vec::new(),
    };
    // One fix can clear the way for another, so only a pass that changes nothing is the last.
    while outcome.pass(selection, is_wanted) {}
    outcome
}

impl Outcome {
    /// Tries each finding once; true if any was fixed.
    fn pass(&mut self, selection: &Selection, is_wanted: Filter) -> bool {
        (self.refused, self.withheld) = Default::default();
        let earlier = self.applied.len();
        let (mut tried, mut limit) = (FxHashSet::default(), usize::MAX);
        let mut pending = self.pending(selection, is_wanted);
        loop {
            while pending.pop_if(|(identity, _)| tried.contains(identity)).is_some() {}
            let before = self.analysis.clone();
            let batch = self.gather(&before, &pending, &mut tried, selection, limit);
            let Some((members, result)) = batch.carry_out() else { break };
            if result.is_ok() || members.len() == 1 {
                tried.extend(members.iter().map(|&(identity, _)| identity.clone()));
            }
            match (result, &members[..]) {
                (Ok((fixes, after)), _) => {
                    for (&(_, finding), fix) in members.iter().zip(fixes) {
                        let file = before.project.file(finding.at.file);
                        let (path, line) =
                            (file.path.clone(), file.line_of(file.span(finding.at).start) + 1);
                        self.applied.push(Applied { finding: finding.clone(), path, line, fix });
                    }
                    (self.analysis, limit) = (after, limit.saturating_mul(2));
                    pending = self.pending(selection, is_wanted);
                }
                (Err(reason), &[(_, finding)]) => {
                    self.refused.push(Refused { finding: finding.clone(), reason });
                }
                (Err(_), _) => limit = members.len() / 2,
            }
        }
        self.applied.len() > earlier
    }

    /// The next batch, of at most `limit` fixes. A finding with nothing to verify is settled here.
    fn gather<'a>(
        &mut self,
        analysis: &'a Analysis,
        pending: &'a [(Identity, Finding)],
        tried: &mut FxHashSet<Identity>,
        selection: &Selection,
        limit: usize,
    ) -> Batch<'a> {
        let mut batch = Batch::new(analysis);
        for (identity, finding) in pending.iter().rev() {
            match batch.admission(identity, finding) {
                Admission::Free if !tried.contains(identity) => {}
                Admission::Free | Admission::SameBlock => continue,
                Admission::Affected => break,
            }
            let mut proposals = proposals(analysis, finding);
            proposals.retain(|proposal| !proposal.by_hand_only);
            match proposals.first().map(|best| (best.safety, best.draft.as_ref().err().cloned())) {
                None => {}
                Some((Safety::Unsafe, refusal)) if !selection.allows_unsafe(finding) => {
                    self.withheld.extend(refusal.is_none().then(|| finding.clone()));
                }
                Some((Safety::Safe, Some(reason))) => {
                    self.refused.push(Refused { finding: finding.clone(), reason });
                }
                _ if batch.add(identity, finding, proposals) && batch.len() < limit => continue,
                _ => break,
            }
            tried.insert(identity.clone());
        }
        batch
    }

    /// Last first. A `depends_on` goes before the lookups that its rewrite may delete.
    fn pending(&self, selection: &Selection, is_wanted: Filter) -> Vec<(Identity, Finding)> {
        let mut findings = self.analysis.findings();
        findings.retain(|finding| {
            selection.includes(finding) && is_wanted(&self.analysis.project, finding)
        });
        findings.sort_by_key(|finding| finding.code == Code::LookupOfManagedResource);
        findings.into_iter().rev().map(|f| (Identity::of(&self.analysis, &f), f)).collect()
    }
}
