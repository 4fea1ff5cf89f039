//! Gives back the order that a rewrite took from managed resources, and no more than that.
//!
//! A `depends_on` on a call also orders the module's resources, for creation and destruction. Once
//! it is gone, the graphs before and after show which of them lost order. The call then passes what
//! they followed as an input, which only the first of those resources name, so no read is deferred:
//!
//! ```hcl
//! module "app" {
//!   after = [module.network]
//! }
//!
//! # In the module:
//! resource "aws_instance" "web" {
//!   depends_on = [var.after]
//! }
//! ```
//!
//! Where the wait source is a data source, the blocks that use it get the `depends_on` instead.

use fixedbitset::FixedBitSet;
use hcl_deps_check::Analysis;
use hcl_deps_config::model::{Kind, Role};
use hcl_deps_semantics::graph::NodeId;

use super::order_at_call;
use crate::comparison::{Comparison, LostOrder, holds_resources};
use crate::rewrite::Site;
use crate::rewrite::drafting::Rewrite;
use crate::rewrite::drafting::wrapper::can_move;
use crate::rewrite::site::is_open;
use crate::rewrite::upstream::Target;
use crate::{Draft, Refusal};

/// The edits for the first instance of the wait source that lost order; none if none did.
pub fn restore<'a>(
    site: Site,
    after: &'a Analysis,
    effects: &mut Vec<String>,
) -> Result<Draft<'a>, Refusal> {
    let followed = Target::followed(site);
    for Site { root: old, wait_source, .. } in site.instances() {
        let Some(root) = after.root(old.path()) else { continue };
        let (graph, comparison) = (&root.graph, Comparison::new(&old.graph, &root.graph));
        let call = comparison.successor(wait_source).filter(|_| site.is_call());
        // Lookups elsewhere wait through the call, so they keep their place too.
        let lost = comparison.lost_order(|node| match graph.kind(node) {
            Kind::Data => call.is_some_and(|call| !graph.is_below(node, call)),
            kind => kind == Kind::Ephemeral || holds_resources(graph, node),
        });
        let Some(scope) = comparison.scope(old.graph.scope_of(wait_source)) else { continue };
        let targets = Target::leading_to(graph, scope, &followed, lost.earlier.clone());
        let draft = match call {
            _ if targets.is_empty() => continue,
            Some(wait_source) => {
                through_call(Site { analysis: after, root, wait_source }, &targets, &lost, effects)?
            }
            None => through_users(after, &comparison, wait_source, &targets, &lost)?,
        };
        if !draft.is_empty() {
            return Ok(draft);
        }
    }
    Ok(Draft::new(&after.project))
}

/// Once a call has no lookup left, its `depends_on` only orders, and does that more plainly than an
/// input could. So it stays, unless the references give the same order.
pub fn drop_if_needless<'a>(site: Site, after: &'a Analysis) -> Result<Draft<'a>, Refusal> {
    let mut draft = Draft::new(&after.project);
    let Some(now) = site.in_analysis(after) else { return Ok(draft) };
    let (graph, wait_source) = (now.graph(), now.wait_source);
    let has_reads =
        graph.below(wait_source).any(|node| matches!(graph.kind(node), Kind::Data | Kind::Unseen));
    let Some(attribute) = graph.item(wait_source).depends_on().filter(|_| !has_reads) else {
        return Ok(draft);
    };
    draft.remove_with_comments(attribute.at);
    let without = after.update(draft.apply()?);
    let loses_order = site.instances().any(|each| {
        let Some(root) = without.root(each.root.path()) else { return true };
        let matters = |node| root.graph.kind(node).has_type() || holds_resources(&root.graph, node);
        Comparison::new(each.graph(), &root.graph).lost_order(matters).example.is_some()
    });
    Ok(if loses_order { Draft::new(&after.project) } else { draft })
}

/// Passes the targets as the input `after`, for the `depends_on` of the blocks that need them.
fn through_call<'a>(
    site: Site<'a>,
    targets: &[Target],
    lost: &LostOrder,
    effects: &mut Vec<String>,
) -> Result<Draft<'a>, Refusal> {
    let graph = site.graph();
    let values = Target::values(graph, site.scope(), targets)?;
    let blocks = first_blocks(site, lost);
    let is_closed = |&block: &NodeId| {
        let has_reads = graph.below(block).any(|node| graph.kind(node) == Kind::Data);
        has_reads || !site.calls_to(block).iter().all(|&call| is_open(graph, call))
    };
    if blocks.is_empty() || blocks.iter().any(is_closed) {
        return order_at_call::restore(site, &values, lost, effects);
    }
    let mut rewrite = Rewrite::new(site);
    rewrite.order_after(&blocks, &values)?;
    Ok(rewrite.draft)
}

/// The blocks below the call that need a `depends_on`: those that lost order and follow no other
/// that did, and the outputs through which anything outside lost it.
fn first_blocks(site: Site, lost: &LostOrder) -> Vec<NodeId> {
    let (graph, wait_source) = (site.graph(), site.wait_source);
    let mut blocks = Vec::new();
    let mut repaired = FixedBitSet::with_capacity(graph.node_count());
    let mut choose = |block: NodeId, repaired: &mut FixedBitSet| {
        blocks.push(block);
        repaired.union_with(&graph.with_descendants([block]));
    };
    let order = graph.dependency_order().iter().copied();
    let inside = Vec::from_iter(order.filter(|&node| graph.is_below(node, wait_source)));
    for &node in inside.iter().filter(|node| lost.later.contains(node.index())) {
        // The lookups that an unseen module may hold must go on waiting, which order alone does not
        // do.
        if !repaired.contains(node.index()) || graph.kind(node) == Kind::Unseen {
            choose(block_to_order(site, node), &mut repaired);
        }
    }
    let is_output = |&&node: &&NodeId| {
        graph.kind(node) == Kind::Output && Some(graph.scope_of(node)) == graph.callee(wait_source)
    };
    for &output in inside.iter().filter(is_output) {
        let mut waiting = graph.with_descendants([output]);
        waiting.intersect_with(&lost.later);
        if !waiting.is_subset(&repaired) {
            choose(output, &mut repaired);
        }
    }
    blocks
}

/// The block whose `depends_on` orders a node: the outermost call above it that has no lookup to
/// defer or may not be edited, or else the node itself.
fn block_to_order(site: Site, node: NodeId) -> NodeId {
    let graph = site.graph();
    let is_plain = |&call: &NodeId| {
        !graph.below(call).any(|below| matches!(graph.kind(below), Kind::Data | Kind::Unseen))
    };
    let mut nested = site.calls_to(node).into_iter().skip(1);
    nested.find(|call| is_plain(call) || !is_open(graph, *call)).unwrap_or(node)
}

/// For a data source that lost its `depends_on` or was deleted: its users follow the targets.
fn through_users<'a>(
    after: &'a Analysis,
    comparison: &Comparison,
    lookup: NodeId,
    targets: &[Target],
    lost: &LostOrder,
) -> Result<Draft<'a>, Refusal> {
    let Comparison { old, new, .. } = *comparison;
    let mut draft = Draft::new(&after.project);
    let (mut pending, mut seen) = (vec![lookup], FixedBitSet::with_capacity(old.node_count()));
    while let Some(node) = pending.pop() {
        for edge in old.dependents(node) {
            let Some(reference) = old.reference(edge.node, edge.via) else { continue };
            let is_inside = old.scope_of(edge.node) != old.scope_of(lookup);
            let user =
                old.enclosing_calls(edge.node).next().filter(|_| is_inside).unwrap_or(edge.node);
            if matches!(old.kind(user), Kind::Local | Kind::Data) {
                pending.extend(Some(user).filter(|user| !seen.put(user.index())));
                continue;
            }
            let Some((reached, user)) =
                comparison.successor(edge.node).zip(comparison.successor(user))
            else {
                continue;
            };
            let needs_it = match new.kind(user) {
                Kind::Resource => lost.later.contains(user.index()),
                _ => !new.with_descendants([reached]).is_disjoint(&lost.later),
            };
            if !needs_it {
                continue;
            }
            let item = new.item(user);
            let takes_depends_on =
                matches!(new.kind(user), Kind::Resource | Kind::Ephemeral | Kind::Output);
            if takes_depends_on || reference.role == Role::DependsOn {
                draft.add_depends_on(item, &targets.iter().map(Target::text).collect::<Vec<_>>());
            } else if let Some(input) = item.meta(&reference.member)
                && can_move(after.project.text(input.value.at))
            {
                let values = Target::values(new, new.scope_of(user), targets)?;
                order_at_call::follow(&mut draft, input, &values);
            }
        }
    }
    Ok(draft)
}
