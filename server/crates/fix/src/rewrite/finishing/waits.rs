//! Checks which reads still wait after a rewrite: those that should, and those that leave some harm.

use hcl_deps_check::Analysis;
use hcl_deps_config::model::Kind;
use hcl_deps_semantics::flow::{Effect, Effects, Harm};
use hcl_deps_semantics::graph::NodeId;
use hcl_deps_semantics::waits::gates::is_gate;
use hcl_deps_semantics::waits::wait_sources_of;
use hcl_deps_semantics::wording::{counted, listed};

use crate::rewrite::Site;
use crate::rewrite::proof::creators;
use crate::{Fix, Refusal, refuse};

/// Refuses a rewrite that gains nothing. One that leaves harm says so, and becomes a choice.
pub fn judge_remaining_harm(site: Site, after: &Analysis, fix: &mut Fix) -> Result<(), Refusal> {
    let old = site.graph();
    let Some((root, deferral)) =
        after.root(site.root.path()).zip(site.root.deferral(site.wait_source))
    else {
        return Ok(());
    };
    let new = &root.graph;
    let mut upstream =
        site.root.waits.awaited_through(old, site.wait_source).cloned().unwrap_or_default();
    upstream.difference_with(&creators::awaited_anyway(site, site.wait_source));
    let is_upstream = |node: NodeId| {
        matches!(new.kind(node), Kind::Resource | Kind::Unseen | Kind::Ephemeral)
            && !is_gate(new, node)
            && old.node_with(new.key(node)).is_some_and(|same| upstream.contains(same.index()))
    };
    let still_waits = |&read: &NodeId| {
        let awaited =
            wait_sources_of(new, read).filter_map(|each| root.waits.awaited_through(new, each));
        awaited.flat_map(|set| set.ones()).any(|index| is_upstream(NodeId(index as u32)))
    };
    // A lookup with a condition waits for all that is upstream of its arguments, and has no remedy
    // of its own.
    let chained = deferral.effects.of(Harm::ReadDeferred).filter(|effect| effect.after.is_none());
    let chained =
        chained.map(|effect| effect.node).filter(|&it| old.item(it).condition().is_some());
    let reads = deferral.reads.iter().copied().chain(chained);
    let reads = reads.filter_map(|read| new.node_with(old.key(read)));
    let waiting = Vec::from_iter(reads.filter(still_waits));
    if waiting.is_empty() {
        return Ok(());
    }
    let name = |node| old.node_with(new.key(node)).map_or(new.address(node), |it| site.name(it));
    let names = listed(waiting.iter().map(|&read| name(read)), "and");
    let had = site.root.flow.effects_of(old, deferral.reads.iter().copied());
    let left = root.flow.effects_of(new, waiting.iter().copied());
    let weight =
        |effects: &Effects| (effects.harmful().count(), effects.of(Harm::BecomesUnknown).count());
    if weight(&left) >= weight(&had) {
        let is_other = |&each: &NodeId| {
            new.key(each) != old.key(site.wait_source) && new.kind(each) == Kind::Call
        };
        let others = wait_sources_of(new, waiting[0]).filter(is_other);
        match others.filter(|&each| new.item(each).depends_on().is_some()).map(name).next() {
            Some(call) => {
                refuse!("{names} would go on waiting, so mend the depends_on of {call} first")
            }
            None => refuse!("{names} would go on waiting, so nothing would be gained"),
        }
    }
    let verb = if waiting.len() == 1 { "waits" } else { "wait" };
    let blocks = |effects: Vec<&Effect>| listed(effects.iter().map(|it| name(it.node)), "and");
    let harm = match (weight(&left), left.of(Harm::InstancesUnknown).next()) {
        ((0, 0), _) => {
            fix.effects.push(format!("{names} still {verb} as before, which changes no resource."));
            return Ok(());
        }
        (_, Some(_)) => "may fail the plan".to_owned(),
        ((0, _), _) => format!("may update {}", blocks(left.of(Harm::BecomesUnknown).collect())),
        _ => format!("may replace {}{}", blocks(left.harmful().collect()), left.caveat()),
    };
    let sentence = format!("{names} still {verb} as before, which {harm}.");
    fix.leaves = Some(fix.leaves.iter().fold(sentence, |new, old| format!("{new} {old}")));
    fix.assumes.get_or_insert(format!("{names} may go on waiting."));
    fix.title = format!("{}, but leave {} waiting", fix.title, counted(waiting.len(), "lookup"));
    Ok(())
}

/// A lookup elsewhere may wait for upstream through the rewritten block, as with
/// `depends_on = [local.result]`. It has no treatment, so it must not stop waiting.
pub fn check_others_wait(site: Site, after: &Analysis) -> Result<(), Refusal> {
    for each in site.instances() {
        let Some(root) = after.root(each.root.path()) else { continue };
        let (old, new) = (each.graph(), &root.graph);
        let end = old.callee(each.wait_source).and_then(|callee| old.end(callee));
        // The same lookup in another call of the module is rewritten too.
        let rewritten = site.instances().filter(|it| it.root.path() == root.path());
        let rewritten = Vec::from_iter(rewritten.map(|it| it.wait_source));
        let own = |read| rewritten.iter().any(|&it| old.is_within(read, it));
        let later = old.with_descendants(end.into_iter().chain([each.wait_source]));
        for read in
            old.nodes_of(Kind::Data).filter(|&read| later.contains(read.index()) && !own(read))
        {
            let Some(same) = new.node_with(old.key(read)) else { continue };
            let (sought, now) = (old.type_name(read), root.waits.waits_for(new, same));
            let is_lost = |&node: &NodeId| {
                new.node_with(old.key(node)).is_none_or(|same| now.binary_search(&same).is_err())
                    && creators::may_make(old, node, sought)
            };
            if let Some(lost) = each.root.waits.waits_for(old, read).into_iter().find(is_lost) {
                refuse!("{} would stop waiting for {}", old.address(read), old.address(lost));
            }
        }
    }
    Ok(())
}
