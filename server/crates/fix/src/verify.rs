//! Applies proposals in memory, analyses the result, and rejects it unless every root is better
//! off.
//!
//! A fixer reasons about one block in one root, but its edits reach every caller of that module. So
//! nothing is taken on trust. The finding must be gone and no new one may appear, every name must
//! be declared, and every resource must still follow all that it did. Merely deleting this line
//! would end the deferred read, but is rejected if a resource in `app` no longer follows one in
//! `network`:
//!
//! ```hcl
//! module "app" {
//!   depends_on = [module.network]
//! }
//! ```

use std::path::Path;
use std::sync::Arc;

use hcl_deps_check::{Analysis, Finding, Root};
use hcl_deps_config::model::Kind;
use hcl_deps_config::{Code, Severity};
use hcl_deps_semantics::waits::gates::is_gate;
use rustc_hash::{FxHashMap, FxHashSet};

use super::comparison::{Comparison, holds_resources};
use super::interfaces::{check_names, check_tests};
use super::whole_module::check_new_outputs;
use super::{Draft, Fix, Proposal, Refusal, changes, is_rewritten, refuse};

/// A fix for each finding, and the analysis of their result.
pub(super) type Verified = Result<(Vec<Fix>, Analysis), Refusal>;

/// One proposal as a fix, and the analysis of its result.
pub(super) fn verified<'a>(
    before: &'a Analysis,
    finding: &Finding,
    proposal: Proposal<'a>,
) -> Result<(Fix, Analysis), Refusal> {
    carry_out(before, &[finding], vec![proposal]).map(|(mut fixes, after)| (fixes.remove(0), after))
}

/// The first proposal that is sound, and still acceptable once its result is known.
pub(super) fn first_accepted<'a>(
    before: &'a Analysis,
    finding: &Finding,
    proposals: Vec<Proposal<'a>>,
    accepts: impl Fn(&Fix) -> bool,
) -> Verified {
    let mut refusal = None;
    for proposal in proposals {
        match verified(before, finding, proposal) {
            Ok((fix, after)) if accepts(&fix) => return Ok((vec![fix], after)),
            Ok(_) => {}
            Err(reason) => refusal = refusal.or(Some(reason)),
        }
    }
    Err(refusal.unwrap_or_else(|| Refusal("no fix is proven".to_owned())))
}

/// Applies one proposal for each finding, all at once; they must tolerate the same rules. The last
/// fix holds the edits of all.
pub(super) fn carry_out<'a>(
    before: &'a Analysis,
    findings: &[&Finding],
    proposals: Vec<Proposal<'a>>,
) -> Verified {
    let tolerates = proposals[0].tolerates.clone();
    let (mut all, mut fixes, mut finishes) = (Draft::new(&before.project), Vec::new(), Vec::new());
    for Proposal { fix, draft, finish, .. } in proposals {
        all.merge(draft?);
        finishes.push(finish);
        fixes.push(fix);
    }
    let mut after = before.update(all.apply()?);
    for (finish, fix) in finishes.into_iter().zip(&mut fixes) {
        finish.map_or(Ok(()), |finish| finish(&mut after, fix))?;
    }
    let is_rewrite = is_rewritten(findings[0].code);
    check_names(&before.project, &after.project)?;
    for (old, new) in changed_roots(before, &after) {
        let comparison = Comparison::new(&old.graph, &new.graph);
        check_findings(old, new, &tolerates)?;
        check_order(&comparison)?;
        if is_rewrite {
            check_waits(&comparison, old, new)?;
            check_new_outputs(&comparison)?;
            check_tests(&before.project, &comparison)?;
        }
    }
    // The rewrite of a wait weighs in its last step how much of the harm is gone.
    if findings[0].code != Code::DeferredRead {
        check_gone(before, &after, findings)?;
    }
    let last = &mut fixes[findings.len() - 1];
    last.files = changes(&before.project, &after.project);
    if is_rewrite && last.files.len() > 1 {
        last.title += &format!(" ({} files)", last.files.len());
    }
    Ok((fixes, after))
}

/// The roots that were analysed again, each as it was and as it is.
fn changed_roots<'a>(
    before: &'a Analysis,
    after: &'a Analysis,
) -> impl Iterator<Item = (&'a Root, &'a Root)> {
    let pairs = after.roots.iter().filter_map(|new| Some((before.root(new.path())?, new)));
    pairs.filter(|(old, new)| !Arc::ptr_eq(old, new)).map(|(old, new)| (&**old, &**new))
}

/// Each finding's block must be left with fewer findings of that rule on the same text.
fn check_gone(before: &Analysis, after: &Analysis, findings: &[&Finding]) -> Result<(), Refusal> {
    let roots: FxHashSet<&Path> = findings.iter().map(|finding| &*finding.root).collect();
    let [old, new] = [before, after].map(|analysis| {
        let mut by_block = FxHashMap::<_, Vec<_>>::default();
        for f in roots.iter().filter_map(|path| analysis.root(path)).flat_map(|r| r.free_findings())
        {
            let known = by_block.entry((&f.root, f.code, &f.address)).or_default();
            known.push((f, analysis.project.text(f.at)));
        }
        by_block
    });
    for finding in findings {
        let is_alike = |(_, text): &&(&Finding, &str)| *text == before.project.text(finding.at);
        let block = (&finding.root, finding.code, &finding.address);
        let [had, left] = [&old, &new]
            .map(|all| Vec::from_iter(all.get(&block).into_iter().flatten().filter(is_alike)));
        if left.len() >= had.len().max(1) {
            refuse!("the finding would remain: {}", left[0].0.message);
        }
    }
    Ok(())
}

fn check_findings(old: &Root, new: &Root, tolerated: &[Code]) -> Result<(), Refusal> {
    let mut worst = FxHashMap::<(Code, &str), Severity>::default();
    for finding in old.free_findings() {
        let known = worst.entry((finding.code, &finding.address)).or_insert(finding.severity);
        *known = finding.severity.max(*known);
    }
    let is_new = |finding: &&Finding| {
        let known = worst.get(&(finding.code, finding.address.as_str()));
        // An entry that a fix moves to a script orders it as before, and repeats it no more than before.
        // A provider that takes a resource's value in place of a lookup's is unknown less often.
        let is_remark = finding.severity < Severity::Warning
            && match finding.code {
                Code::IneffectiveDependsOn => finding.awaited.is_some(),
                code => code == Code::ProviderConfigDeferred,
            };
        !is_remark
            && !tolerated.contains(&finding.code)
            && known.is_none_or(|&known| known < finding.severity)
    };
    match new.free_findings().filter(is_new).max_by_key(|finding| finding.severity) {
        Some(finding) => refuse!("it would cause {}: {}", finding.code, finding.message),
        None => Ok(()),
    }
}

fn check_order(comparison: &Comparison) -> Result<(), Refusal> {
    let graph = comparison.new;
    let lost = comparison.lost_order(|node| holds_resources(graph, node)).example;
    let Some((later, earlier)) = lost else { return Ok(()) };
    refuse!("{} would no longer follow {}", graph.address(later), graph.address(earlier))
}

/// A rewrite must not make any read wait for more, as a `depends_on` could for another caller. A
/// gate that exists already is no more, but creating one is a change like any other.
fn check_waits(comparison: &Comparison, old: &Root, new: &Root) -> Result<(), Refusal> {
    let graph = &new.graph;
    let old_gates = old.graph.nodes_of(Kind::Resource).filter(|&node| is_gate(&old.graph, node));
    let old_gates = Vec::from_iter(old_gates.filter_map(|gate| comparison.successor(gate)));
    for (old_read, new_read) in comparison.pairs() {
        let can_wait = matches!(graph.kind(new_read), Kind::Data | Kind::Unseen);
        if !can_wait || new.waits.of(graph, new_read).next().is_none() {
            continue;
        }
        let before = old.waits.waits_for(&old.graph, old_read);
        let known: FxHashSet<_> = before.iter().filter_map(|&n| comparison.successor(n)).collect();
        let now = new.waits.waits_for(graph, new_read).into_iter();
        for added in now.filter(|node| !known.contains(node) && !old_gates.contains(node)) {
            let (read, resource) = (graph.address(new_read), graph.address(added));
            if !is_gate(graph, added) {
                refuse!("reads in {read} would start to wait for {resource}");
            }
            if graph.kind(new_read) == Kind::Unseen
                || !new.flow.effects_of(graph, [new_read]).all.is_empty()
            {
                refuse!("creating the gate would defer {read}, so mend the wait of that one first");
            }
        }
    }
    Ok(())
}
