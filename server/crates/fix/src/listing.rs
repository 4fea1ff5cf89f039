//! The remedies of many findings at once.

use std::cmp::Reverse;

use hcl_deps_check::{Analysis, Finding};
use rayon::prelude::*;

use super::bulk::Filter;
use super::{Remedies, cause_of, cost, drafts, has_fixes, remedies};

/// The remedies of every wanted finding whose rule has any, in the order of the findings. They are
/// verified for as long as their `cost` is within the budget, the worst finding first.
pub fn list(analysis: &Analysis, is_wanted: Filter, mut budget: usize) -> Vec<(Finding, Remedies)> {
    let mut findings = analysis.findings();
    findings.retain(|finding| has_fixes(finding) && is_wanted(&analysis.project, finding));

    let share_cause = |a: &Finding, b: &Finding| {
        (a.retold || b.retold) && {
            let [a, b] = [a, b].map(|finding| cause_of(analysis, finding));
            (a.code, &a.root, &a.address, a.at) == (b.code, &b.root, &b.address, b.at)
        }
    };
    // Findings that retell one deferred read stand together, and share its remedies.
    let mut groups = Vec::from_iter(findings.chunk_by(share_cause).map(|group| (group, false)));
    let mut worst_first = Vec::from_iter(&mut groups);
    worst_first.sort_by_key(|(group, _)| Reverse(group[0].severity));
    for (group, is_verified) in worst_first {
        if let Some(left) = budget.checked_sub(cost(analysis, &group[0])) {
            (budget, *is_verified) = (left, true);
        }
    }
    let listed = groups.into_par_iter().with_max_len(1).flat_map_iter(|(group, is_verified)| {
        let remedies = if is_verified { remedies } else { drafts }(analysis, &group[0]);
        group.iter().map(move |finding| (finding.clone(), remedies.clone()))
    });
    listed.filter(|(_, remedies)| *remedies != Remedies::default()).collect()
}
