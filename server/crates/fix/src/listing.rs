//! The remedies of many findings at once.

use std::cmp::Reverse;

use hcl_deps_check::{Analysis, Finding};
use hcl_deps_config::project::Project;
use rayon::prelude::*;

use super::{Remedies, cause_of, cost, drafts, has_fixes, remedies};

pub(super) type Filter<'a> = &'a dyn Fn(&Project, &Finding) -> bool;

/// The `cost` that is spent on verifying, unless that is asked for every finding.
const VERIFIED_NODES: usize = 8000;
/// Drafting looks at much of a root too, but is about so many times as fast as verifying.
const DRAFTING_SPEED: usize = 1000;

/// The remedies of every wanted finding whose rule has any, in the order of the findings.
pub fn list(
    analysis: &Analysis,
    is_wanted: Filter,
    verifies_all: bool,
) -> Vec<(Finding, Remedies)> {
    let mut findings = analysis.findings();
    findings.retain(|finding| has_fixes(finding) && is_wanted(&analysis.project, finding));
    let all = within_budget(analysis, &findings, verifies_all);
    findings.into_iter().zip(all).filter(|(_, it)| *it != Remedies::default()).collect()
}

/// One entry for each finding. They are verified for as long as the budget lasts, the worst finding
/// first. The next are drafted, and any beyond those have neither fixes nor refusals.
pub(super) fn within_budget(
    analysis: &Analysis,
    findings: &[Finding],
    verifies_all: bool,
) -> Vec<Remedies> {
    let budget = if verifies_all { usize::MAX } else { VERIFIED_NODES };
    let share_cause = |a: &Finding, b: &Finding| {
        (a.retold || b.retold) && {
            let [a, b] = [a, b].map(|finding| cause_of(analysis, finding));
            (a.code, &a.root, &a.address, a.at) == (b.code, &b.root, &b.address, b.at)
        }
    };
    // Findings that retell one deferred read stand together, and share its remedies.
    type Find = fn(&Analysis, &Finding) -> Remedies;
    let put_off: Find = |_, _| Remedies { are_drafts: true, ..Remedies::default() };
    let mut groups = Vec::from_iter(findings.chunk_by(share_cause).map(|group| (group, put_off)));
    let mut worst_first = Vec::from_iter(&mut groups);
    worst_first.sort_by_key(|(group, _)| Reverse(group[0].severity));
    let mut ways: [(usize, Find); 2] =
        [(budget, remedies), (budget.saturating_mul(DRAFTING_SPEED), drafts)];
    for (group, find) in worst_first {
        let cost = cost(analysis, &group[0]);
        if let Some((left, way)) = ways.iter_mut().find(|(left, _)| *left >= cost) {
            (*left, *find) = (*left - cost, *way);
        }
    }
    let listed = groups
        .into_par_iter()
        .with_max_len(1)
        .flat_map_iter(|(group, find)| std::iter::repeat_n(find(analysis, &group[0]), group.len()));
    listed.collect()
}
