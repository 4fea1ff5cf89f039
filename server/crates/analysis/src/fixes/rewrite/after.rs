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
use hcl_deps_syntax::ExprKind;

use super::declare::Declaration;
use super::gate::can_wrap;
use super::plan::Plan;
use super::site::is_open;
use super::upstream::Target;
use super::{Rewrite, Site, expansion};
use crate::Analysis;
use crate::fixes::comparison::{Comparison, LostOrder, holds_resources};
use crate::fixes::{Draft, Refusal};
use crate::graph::{Graph, NodeId, ScopeId};
use crate::model::{Attribute, Item, Kind, Role};

const AFTER: &str = "after";
const DESCRIPTION: &str = "Anything that this module's resources must follow. Unlike depends_on, it defers no data reads.";

/// The edits for the first instance of the wait source that lost order; none if none did.
pub(super) fn restore<'a>(
    site: Site,
    plan: &Plan,
    after: &'a Analysis,
    effects: &mut Vec<String>,
) -> Result<Draft<'a>, Refusal> {
    for (old, wait_source) in site.instances() {
        let Some(root) = after.root(old.path()) else { continue };
        let (graph, comparison) = (&root.graph, Comparison::new(&old.graph, &root.graph));
        let call = comparison.successor(wait_source).filter(|_| site.is_call());
        // Lookups elsewhere wait through the call, so they keep their place too.
        let lost = comparison.lost_order(|node| match graph.kind(node) {
            Kind::Data => call.is_some_and(|call| !graph.is_below(node, call)),
            kind => kind == Kind::Ephemeral || holds_resources(graph, node),
        });
        let Some(scope) = comparison.scope(old.graph.scope_of(wait_source)) else { continue };
        let targets = needed_targets(graph, scope, &plan.targets, &lost);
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

/// The first of `targets` that together lead to all that was lost.
fn needed_targets(
    graph: &Graph,
    scope: ScopeId,
    targets: &[Target],
    lost: &LostOrder,
) -> Vec<Target> {
    let mut missing = lost.earlier.clone();
    let is_needed = |target: &&Target| {
        let behind = graph.with_ancestors(target.node(graph, scope));
        let helps = !behind.is_disjoint(&missing);
        missing.difference_with(&behind);
        helps
    };
    targets.iter().filter(is_needed).cloned().collect()
}

/// Passes the targets as the input `after`, for the `depends_on` of the blocks that need them.
fn through_call<'a>(
    site: Site<'a>,
    targets: &[Target],
    lost: &LostOrder,
    effects: &mut Vec<String>,
) -> Result<Draft<'a>, Refusal> {
    let (graph, wait_source) = (site.graph(), site.wait_source);
    let values = Target::values(graph, graph.scope_of(wait_source), targets)?;
    let blocks = first_blocks(site, lost);
    let is_closed = |&block: &NodeId| {
        let has_reads = graph.below(block).any(|node| graph.kind(node) == Kind::Data);
        has_reads || !site.calls_to(block).iter().all(|&call| is_open(graph, call))
    };
    if blocks.is_empty() || blocks.iter().any(is_closed) {
        return expansion::restore(site, &values, lost, effects);
    }
    let mut rewrite = Rewrite::new(site);
    let variable = Declaration::new(Kind::Variable, AFTER, AFTER, DESCRIPTION)
        .with("type", "any")
        .with("default", "null");
    let known = after_variable(graph, graph.callee(wait_source))
        .and_then(|known| graph.item(wait_source).meta(&known.key.name));
    let mut list = format!("[{}]", values.join(", "));
    if let Some(Attribute { value, .. }) =
        known.filter(|known| matches!(known.value.kind, ExprKind::Tuple(_)))
    {
        rewrite.draft.add_entries(value, &values);
        list = site.analysis.project.text(value.at).to_owned();
    }
    for block in blocks {
        let name = rewrite.pass_after(block, &variable, &list)?;
        rewrite.draft.add_depends_on(graph.item(block), &[format!("var.{name}")]);
    }
    Ok(rewrite.draft)
}

impl Rewrite<'_> {
    /// Uses the `after` that a module on the way has from an earlier rewrite.
    fn pass_after(
        &mut self,
        block: NodeId,
        variable: &Declaration,
        list: &str,
    ) -> Result<String, Refusal> {
        let graph = self.site.graph();
        for user in self.site.calls_to(block).into_iter().skip(1).chain([block]) {
            if let Some(known) = after_variable(graph, Some(graph.scope_of(user))) {
                self.declarations.adopt(self.draft.project, known, &variable.purpose);
            }
        }
        self.supply(block, variable, list)
    }
}

fn after_variable(graph: &Graph, scope: Option<ScopeId>) -> Option<&Item> {
    let is_ours = |item: &&Item| {
        item.key.kind == Kind::Variable
            && item
                .body()
                .value("description")
                .and_then(|text| text.as_text())
                .is_some_and(|text| text == DESCRIPTION)
    };
    graph.scope(scope?).module.items.iter().map(|item| &**item).find(is_ours)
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
    let inside: Vec<NodeId> = graph
        .dependency_order()
        .iter()
        .copied()
        .filter(|&node| graph.is_below(node, wait_source))
        .collect();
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
            } else if let Some(input) = item
                .meta(&reference.member)
                .filter(|each| can_wrap(after.project.text(each.value.at)))
            {
                expansion::follow(
                    &mut draft,
                    input,
                    &Target::values(new, new.scope_of(user), targets)?,
                );
            }
        }
    }
    Ok(draft)
}
