//! The remedies of many findings at once.

use hcl_deps_check::{Analysis, Finding};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::batch::Identity;
use super::bulk::Filter;
use super::remedies::is_safe;
use super::{Remedies, Selection, cause_of, fix_all_where, proposals};

/// The remedies of every wanted finding whose rule has any, in the order of the findings. Safe fixes
/// are verified in batches, as `fix_all` does, and so come without their edits.
pub fn list(analysis: &Analysis, is_wanted: Filter) -> Vec<(Finding, Remedies)> {
    let run = fix_all_where(analysis, &Selection::default(), is_wanted);
    let refused = run.refused.iter().map(|each| Identity::of(&run.analysis, &each.finding));
    let refused: FxHashSet<Identity> = refused.collect();
    let mut findings = analysis.findings();
    findings.retain(|finding| is_wanted(&analysis.project, finding));

    let share_cause = |a: &Finding, b: &Finding| {
        let [a, b] = [a, b].map(|finding| cause_of(analysis, finding));
        (a.code, &a.root, &a.address, a.at) == (b.code, &b.root, &b.address, b.at)
    };
    let of_finding = |finding: &Finding| {
        let finding = cause_of(analysis, finding);
        let mut proposals = proposals(analysis, finding);
        if proposals.first().is_some_and(is_safe)
            && !refused.contains(&Identity::of(analysis, finding))
        {
            return Remedies { fixes: vec![proposals.remove(0).fix], refusals: Vec::new() };
        }
        Remedies::of(analysis, finding, proposals)
    };
    // Findings that retell one deferred read stand together, and share its remedies.
    let groups = Vec::from_iter(findings.chunk_by(share_cause));
    let listed = groups.into_par_iter().flat_map_iter(|group| {
        let remedies = of_finding(&group[0]);
        group.iter().map(move |finding| (finding.clone(), remedies.clone()))
    });
    listed.filter(|(_, remedies)| *remedies != Remedies::default()).collect()
}
