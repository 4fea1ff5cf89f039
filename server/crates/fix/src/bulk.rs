//! Applies the best fix of every finding in memory, until none is left.
//!
//! Verifying a fix means analysing its result, so safe fixes are verified in batches. A batch that
//! fails is halved until the fix at fault stands alone, and each success doubles the size again.

use std::path::Path;
use std::sync::Arc;

use hcl_deps_check::{Analysis, Finding};
use hcl_deps_config::Code;
use hcl_deps_config::project::Project;
use hcl_deps_syntax::FileId;
use rustc_hash::FxHashSet;

use super::batch::{Admission, Batch, Identity};
use super::listing::{Filter, within_budget};
use super::{Fix, Form, Proposal, Refusal, Remedies, Safety, cause_of, proposals};

#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub unsafe_fixes: bool,
    /// Only fixes of this form, proven or not. Without one, only proven fixes.
    pub form: Option<Form>,
    /// Empty for every rule but those that must be asked for by name.
    pub rules: Vec<Code>,
    /// Only findings in this file.
    pub file: Option<FileId>,
    /// The choices that are left are verified, whatever that costs.
    pub verifies_all: bool,
}

#[derive(Debug, Default)]
pub struct FixRun {
    /// Of the texts after all fixes.
    pub analysis: Analysis,
    /// In the order of application. Each fix's edits refer to the text that the one before left;
    /// of fixes that were applied together, the last holds the edits of all.
    pub applied: Vec<Applied>,
    /// Findings without a fix, or without one of the selected form. These findings and those below
    /// are of `analysis`.
    pub refused: Vec<Refused>,
    /// Findings with a proven, unsafe fix that the selection does not allow. It is not verified.
    pub withheld: Vec<Finding>,
    /// Findings whose fixes all need the user's choice, with those fixes. They are given
    /// only if the selection allows unsafe fixes.
    pub undecided: Vec<(Finding, Remedies)>,
}

#[derive(Debug)]
pub struct Applied {
    pub finding: Finding,
    /// Where the finding was just before this fix or its batch. Lines count from 1.
    pub path: Arc<Path>,
    pub line: usize,
    pub fix: Fix,
}

impl Applied {
    pub fn new(before: &Project, finding: &Finding, fix: Fix) -> Self {
        let file = before.file(finding.at.file);
        let (path, line) = (file.path.clone(), file.line_of(file.span(finding.at).start) + 1);
        Self { finding: finding.clone(), path, line, fix }
    }
}

#[derive(Debug)]
pub struct Refused {
    pub finding: Finding,
    pub reason: Refusal,
}

impl Selection {
    fn includes(&self, finding: &Finding) -> bool {
        let by_rule = match self.rules.as_slice() {
            [] => !is_fixed_only_by_name(finding.code),
            rules => rules.contains(&finding.code),
        };
        by_rule && self.file.is_none_or(|file| file == finding.at.file)
    }

    fn picks(&self, finding: &Finding, fix: &Fix) -> bool {
        match self.form {
            Some(form) => fix.form == Some(form),
            // A fix without a form is chosen by naming its rule.
            None => fix.is_proven() || (fix.form.is_none() && self.rules.contains(&finding.code)),
        }
    }

    /// To name such a rule is consent enough.
    fn allows_unsafe(&self, finding: &Finding) -> bool {
        self.unsafe_fixes || is_fixed_only_by_name(finding.code)
    }
}

/// A change to the `lifecycle` of many resources is none to make in passing.
pub fn is_fixed_only_by_name(code: Code) -> bool {
    matches!(code, Code::DestroyBeforeUpdate | Code::LostWithParent)
}

pub fn fix_all(analysis: &Analysis, selection: &Selection) -> FixRun {
    fix_all_where(analysis, selection, &|_, _| true)
}

/// Leaves alone the findings that are not wanted, such as those in excluded files.
pub fn fix_all_where(analysis: &Analysis, selection: &Selection, is_wanted: Filter) -> FixRun {
    let mut run = FixRun { analysis: analysis.clone(), ..FixRun::default() };
    // One fix can clear the way for another, so only a pass that changes nothing is the last.
    while run.pass(selection, is_wanted) {}
    if selection.unsafe_fixes && selection.form.is_none() {
        run.verify_choices(selection);
    }
    run
}

impl FixRun {
    /// Tries each finding once; true if any was fixed.
    fn pass(&mut self, selection: &Selection, is_wanted: Filter) -> bool {
        (self.refused, self.withheld, self.undecided) = Default::default();
        let earlier = self.applied.len();
        let (mut tried, mut limit) = (FxHashSet::default(), usize::MAX);
        let mut pending = self.pending(selection, is_wanted);
        loop {
            while pending.pop_if(|(identity, _)| tried.contains(identity)).is_some() {}
            let before = self.analysis.clone();
            let batch = self.gather(&before, &pending, &mut tried, selection, limit);
            let accepts = |finding: &Finding, fix: &Fix| selection.picks(finding, fix);
            let Some((members, result)) = batch.carry_out(accepts) else { break };
            if result.is_ok() || members.len() == 1 {
                tried.extend(members.iter().map(|&(identity, _)| identity.clone()));
            }
            match (result, &members[..]) {
                (Ok((fixes, after)), _) => {
                    for (&(_, finding), fix) in members.iter().zip(fixes) {
                        self.applied.push(Applied::new(&before.project, finding, fix));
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
            let (proposals, others): (Vec<_>, Vec<_>) = (proposals(analysis, finding).into_iter())
                .partition(|proposal| selection.picks(finding, &proposal.fix));
            let drafted = proposals.iter().find(|proposal| proposal.draft.is_ok());
            match drafted.map(|best| best.fix.safety) {
                None => self.pass_over(finding, selection, proposals, others),
                Some(Safety::Unsafe) if !selection.allows_unsafe(finding) => {
                    self.withheld.push(finding.clone());
                }
                _ if batch.add(identity, finding, proposals) && batch.len() < limit => continue,
                _ => break,
            }
            tried.insert(identity.clone());
        }
        batch
    }

    /// Records a finding for which no fix that the selection picks could be drafted.
    fn pass_over(
        &mut self,
        finding: &Finding,
        selection: &Selection,
        picked: Vec<Proposal>,
        others: Vec<Proposal>,
    ) {
        let has_choice = others.iter().any(|other| other.draft.is_ok());
        let is_asked = |one: &Proposal| one.fix.safety == Safety::Safe || selection.unsafe_fixes;
        if has_choice && selection.form.is_none() {
            self.undecided.push((finding.clone(), Remedies::default()));
        } else if let Some(Err(reason)) = picked.into_iter().find(is_asked).map(|one| one.draft) {
            self.refused.push(Refused { finding: finding.clone(), reason });
        }
    }

    /// A finding whose proven fix was refused may have choices, and a drafted choice may not hold.
    fn verify_choices(&mut self, selection: &Selection) {
        let undecided = std::mem::take(&mut self.undecided).into_iter().map(|each| (each.0, None));
        let refused = std::mem::take(&mut self.refused).into_iter();
        let left = Vec::from_iter(undecided.chain(refused.map(|r| (r.finding, Some(r.reason)))));
        let is_open = |it: &Finding| super::is_rewritten(it.code) || it.awaited.is_some();
        let open = Vec::from_iter(left.iter().map(|it| it.0.clone()).filter(is_open));
        let mut all = within_budget(&self.analysis, &open, selection.verifies_all).into_iter();
        for (finding, reason) in left {
            let remedies = is_open(&finding).then(|| all.next()).flatten().unwrap_or_default();
            // A draft is no answer to a refusal, which verifying may have given.
            let lacks_fixes = remedies.fixes.is_empty() || remedies.are_drafts;
            match remedies.refusal().cloned().or(reason).filter(|_| lacks_fixes) {
                Some(reason) => self.refused.push(Refused { finding, reason }),
                None => self.undecided.push((finding, remedies)),
            }
        }
    }

    /// Last first. A `depends_on` goes before the lookups that its rewrite may delete, and those go
    /// before the order that they would need.
    fn pending(&self, selection: &Selection, is_wanted: Filter) -> Vec<(Identity, Finding)> {
        let mut findings = self.analysis.findings();
        findings.retain(|finding| {
            selection.includes(finding) && is_wanted(&self.analysis.project, finding)
        });
        for finding in findings.iter_mut().filter(|finding| finding.retold) {
            *finding = cause_of(&self.analysis, finding).clone();
        }
        findings.sort_by_key(|finding| match finding.code {
            Code::LookupOfManagedResource => 1,
            Code::MissingDependency => 2,
            _ => 0,
        });
        findings.into_iter().rev().map(|f| (Identity::of(&self.analysis, &f), f)).collect()
    }
}
