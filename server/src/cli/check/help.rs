//! The help below an excerpt: the best remedy, and the command that applies it.
//!
//! A remedy is known only once it has been verified, which costs an analysis of the roots that it
//! edits, with all the callers in the repository. `check` must stay quick, so it does that within a
//! fixed budget of work. Beyond it, the help is the rule's own and points to `fix --list`.

use std::cell::LazyCell;
use std::path::PathBuf;

use hcl_deps_check::{Analysis, Finding};
use hcl_deps_fix::{Remedies, cost, has_fixes, is_fixed_only_by_name, needs_rewrite, remedies};
use rayon::prelude::*;

use crate::cli::fix_command::{FixCommand, REPEATED_PATHS, caveats};
use crate::cli::shared::{Analysed, Shared};

/// In graph nodes, over all the findings whose remedies are verified.
const NODES: usize = 2000;
/// Listings and reads of files, in the search for other callers.
const READS: usize = 300;

/// The lines of help for each finding. The findings come worst last.
pub(super) fn of_all(
    loaded: &Analysed,
    findings: &[&Finding],
    paths: &[PathBuf],
    shared: &Shared,
) -> Vec<Vec<String>> {
    let mut budget = if paths.len() <= REPEATED_PATHS { NODES } else { 0 };
    let with_callers = LazyCell::new(|| {
        // The search would list the folders of all those files again, and is likely to give up.
        let is_small = loaded.analysis.project.files().nth(READS).is_none();
        is_small.then(|| loaded.caller_search().run_within(&loaded.analysis, READS))?
    });
    let mut analyses = vec![None; findings.len()];
    for (index, finding) in findings.iter().enumerate().rev().filter(|(_, f)| has_fixes(f)) {
        if cost(&loaded.analysis, finding) > budget {
            continue;
        }
        let analysis = match needs_rewrite(finding) {
            true => with_callers.as_ref().map(|found| &found.analysis),
            false => Some(&loaded.analysis),
        };
        if let Some(left) = analysis.and_then(|all| budget.checked_sub(cost(all, finding))) {
            (budget, analyses[index]) = (left, analysis);
        }
    }

    let verify =
        |(finding, analysis): (&&Finding, Option<&Analysis>)| Some(remedies(analysis?, finding));
    let verified: Vec<_> = findings.par_iter().zip(analyses).map(verify).collect();
    let help = |(finding, remedies): (&&Finding, Option<Remedies>)| {
        let command = FixCommand::for_root(paths, loaded.paths.show(&finding.root), shared);
        lines(finding, remedies, &loaded.paths.line(&loaded.analysis.project, finding.at), &command)
    };
    findings.iter().zip(verified).map(help).collect()
}

fn lines(
    finding: &Finding,
    remedies: Option<Remedies>,
    place: &str,
    command: &FixCommand,
) -> Vec<String> {
    let own = finding.help.iter().cloned();
    let list = command.listing(Some(place));
    let Some(remedies) = remedies else {
        let pointer = has_fixes(finding).then(|| format!("to see the remedies: {list}"));
        return own.chain(pointer).collect();
    };
    let Some(best) = remedies.fixes.first() else {
        let reason = remedies.refusal().map(|reason| format!("no fix is on offer: {reason}"));
        return own.chain(reason).collect();
    };
    let mut lines = Vec::from_iter([best.title.clone()].into_iter().chain(caveats(best)));
    if best.is_proven() && !is_fixed_only_by_name(finding.code) {
        lines.push(format!("to apply it: {}", command.in_bulk(best)));
    } else {
        lines
            .push(format!("to apply it: {}", command.applying(finding, place, &remedies.fixes, 0)));
        lines.extend((remedies.fixes.len() > 1).then(|| format!("to see all choices: {list}")));
    }
    lines
}
