//! The remedies of many findings at once.

use std::cmp::Reverse;

use hcl_deps_check::{Analysis, Finding};
use rayon::prelude::*;

use super::bulk::Filter;
use super::{Remedies, cause_of, cost, drafts, has_fixes, remedies};

/// Drafting looks at much of a root too, but is about so many times as fast as verifying.
const DRAFTING_SPEED: usize = 1000;

/// The remedies of every wanted finding whose rule has any, in the order of the findings. They are
/// verified for as long as their `cost` is within the budget, the worst finding first. The next are
/// drafted, and any beyond those have neither fixes nor refusals.
pub fn list(analysis: &Analysis, is_wanted: Filter, budget: usize) -> Vec<(Finding, Remedies)> {
    let mut findings = analysis.findings();
    findings.retain(|finding| has_fixes(finding) && is_wanted(&analysis.project, finding));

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
    let listed = groups.into_par_iter().with_max_len(1).flat_map_iter(|(group, find)| {
        let remedies = find(analysis, &group[0]);
        group.iter().map(move |finding| (finding.clone(), remedies.clone()))
    });
    listed.filter(|(_, remedies)| *remedies != Remedies::default()).collect()
}
