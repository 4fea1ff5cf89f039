//! What depends on when a lookup is read: the blocks that need it at plan, and those that rely on
//! its being late.
//!
//! ```hcl
//! for_each = toset(data.aws_subnets.all.ids)       # fails every plan that defers the lookup
//! content  = file(data.local_file.pointer.content) # is put off until apply with the lookup
//! ```

use hcl_deps_check::Root;
use hcl_deps_config::model::{Expr, Kind, Reference, Role};
use hcl_deps_semantics::flow::{Effect, Harm};
use hcl_deps_semantics::graph::{Graph, Hop, NodeId};
use hcl_deps_semantics::ordering::is_plumbing;
use hcl_deps_syntax::{Anchor, ExprKind, Name};
use rustc_hash::FxHashSet;

use super::creators;
use crate::rewrite::Site;
use crate::scoping::target;
use crate::{Refusal, refuse};

/// The counts and `for_each`es that are unknown, for some inputs, when a lookup is deferred.
pub fn unknown_instances(root: &Root, lookup: NodeId) -> Vec<Effect> {
    let effects = root.flow.effects_of(&root.graph, [lookup]);
    effects.of(Harm::InstancesUnknown).filter(|effect| effect.after.is_none()).cloned().collect()
}

/// Refuses if the lookup cannot be made to wait for one thing alone.
pub fn check_may_wait(site: Site, lookup: NodeId) -> Result<(), Refusal> {
    site.check_unconditional(lookup)?;
    check_arguments_not_needed(site, lookup)?;
    check_feeds_no_instances(site, lookup)
}

/// A deferred lookup still tells the arguments that it was given, unless a rewrite makes them unknown.
fn check_arguments_not_needed(site: Site, lookup: NodeId) -> Result<(), Refusal> {
    let item = site.graph().item(lookup);
    let is_argument = |name: &Name| !item.is_meta(name) && item.meta(name).is_some();
    for (site, lookup) in site.counterparts(lookup) {
        let (graph, mut needing) = (site.graph(), None);
        let mut reads_argument = false;
        follow_value(graph, lookup, |user, writer, reference| {
            if reference.target == item.key && graph.scope_of(writer) == graph.scope_of(lookup) {
                if reference.attribute.as_ref().is_some_and(|name| !is_argument(name)) {
                    return false;
                }
                // The keys of a whole block are known whatever its arguments are.
                reads_argument |= reference.attribute.is_some();
            }
            let decides_instances = reads_argument && reference.role == Role::Instances;
            if decides_instances || matches!(graph.kind(user), Kind::ActionTrigger | Kind::Import) {
                needing = Some(user);
            }
            graph.kind(user) != Kind::Data
        });
        if let Some(block) = needing.map(|it| graph.address(it)) {
            refuse!(
                "a plan must know the argument of {} that {block} reads",
                graph.address(lookup)
            );
        }
    }
    Ok(())
}

/// Refuses if a `count` or `for_each` needs the lookup, which a first plan would still defer.
pub fn check_feeds_no_instances(site: Site, lookup: NodeId) -> Result<(), Refusal> {
    let fed = unknown_instances(site.root, lookup);
    let Some(Effect { argument, node, .. }) = fed.first() else { return Ok(()) };
    let [read, block] = [lookup, *node].map(|node| site.graph().address(node));
    refuse!("{read} feeds {argument} of {block}, so the first plan would still fail")
}

/// The blocks whose instances are unknown with any inputs, so that no plan that defers the lookup works.
pub fn always_unknown_instances(root: &Root, lookup: NodeId) -> Vec<NodeId> {
    let (graph, fed) = (&root.graph, unknown_instances(root, lookup));
    let switch = graph.item(lookup).repetition().and_then(|each| match &each.value.kind {
        ExprKind::Conditional(parts) => Some(parts[0].to_string()),
        _ => None,
    });
    let mut sure = Vec::new();
    follow_value(graph, lookup, |user, writer, reference| {
        let shared = switch.as_deref().filter(|_| graph.scope_of(writer) == graph.scope_of(lookup));
        let exists_with_lookup = graph
            .enclosing_calls(writer)
            .all(|call| !graph.head(call).repeats || graph.is_below(lookup, call));
        let is_sure = !fed.is_empty()
            && exists_with_lookup
            && graph.item(writer).body().any_value(&|it| always_reads(it, reference.at, shared));
        if is_sure && reference.role == Role::Instances && fed.iter().any(|each| each.node == user)
        {
            sure.push(user);
        }
        is_sure && (graph.kind(user) != Kind::Data || !graph.head(user).repeats)
    });
    sure
}

/// Whether `expr` cannot be computed without the reference. An arm counts only under the condition
/// that also switches the lookup on.
fn always_reads(expr: &Expr, reference: Anchor, switch: Option<&str>) -> bool {
    let reads = |part: &Expr| always_reads(part, reference, switch);
    match &expr.kind {
        _ if expr.at == reference => true,
        ExprKind::Conditional(parts) if switch != Some(&parts[0].to_string()) => reads(&parts[0]),
        ExprKind::Call(call) if matches!(call.name.as_str(), "try" | "coalesce" | "lookup") => {
            call.arguments.first().is_some_and(reads)
        }
        _ => expr.any_child(reads),
    }
}

/// What a rewrite does to the time at which a lookup's result is known.
#[derive(Clone, Copy)]
pub struct EarlyRead {
    /// The other lookups below the wait source get a treatment of their own, or go on waiting.
    pub covers_call: bool,
    /// The result is known even in the first plan.
    pub is_known_at_once: bool,
}

/// The name of a block that may break if the lookup's result is known in the plan that runs upstream,
/// at any call of the wait source's module.
pub fn relying_block(site: Site, lookup: NodeId, how: EarlyRead) -> Option<String> {
    site.counterparts(lookup).find_map(|(site, lookup)| {
        let graph = site.graph();
        let may_need = |read: NodeId, sought: &str| {
            let mut followed = creators::no_longer_awaited(site, read).into_iter();
            followed.any(|node| creators::may_make(graph, node, sought))
        };
        let effects = site.root.flow.effects_of(graph, [lookup]);
        let direct = |harm| effects.of(harm).filter(|it| it.after.is_none()).map(|it| it.node);
        let is_covered = |read| how.covers_call && graph.is_below(read, site.wait_source);
        let block = direct(Harm::ReadDeferred)
            .find(|&read| !is_covered(read) && may_need(read, graph.type_name(read)))
            .or_else(|| file_reader(graph, lookup).filter(|_| may_need(lookup, "local_file")))
            // A provider stays unconfigured while the lookup is deferred, and would now connect.
            .or_else(|| direct(Harm::ProviderUnknown).find(|_| how.is_known_at_once));
        block.map(|block| site.name(block)).or_else(|| foreign_block(graph, lookup))
    })
}

/// A block of a type that we do not understand, which reads the lookup.
fn foreign_block(graph: &Graph, lookup: NodeId) -> Option<String> {
    let key = &graph.item(lookup).key;
    let reads = |value: &Expr| value.any(&|part| target(part).as_ref() == Some(key));
    let mut blocks = graph.scope(graph.scope_of(lookup)).module.other_blocks();
    blocks.find(|it| it.body.any_value(&reads)).map(|it| format!("its `{}` block", it.kind))
}

/// A block in which a file function is put off for as long as the lookup is.
fn file_reader(graph: &Graph, lookup: NodeId) -> Option<NodeId> {
    let mut reader = None;
    follow_value(graph, lookup, |_, writer, reference| {
        let is_put_off = reference.role == Role::Instances;
        let reads = |expr: &Expr| reads_file_late(expr, reference.at, is_put_off);
        reader = reader.or(graph.item(writer).body().any_value(&reads).then_some(writer));
        reader.is_none()
    });
    reader
}

/// Its path may hold the reference, or it stands in a loop or an arm that the reference decides.
fn reads_file_late(expr: &Expr, reference: Anchor, is_put_off: bool) -> bool {
    let holds = |part: &Expr| part.any(&|within| within.at == reference);
    let is_put_off = match &expr.kind {
        ExprKind::Call(call) if call.name.starts_with("file") || call.name == "templatefile" => {
            let paths = if call.name == "fileset" { 2 } else { 1 };
            if is_put_off || call.arguments.iter().take(paths).any(holds) {
                return true;
            }
            false
        }
        ExprKind::For(each) => is_put_off || holds(&each.collection),
        ExprKind::Conditional(parts) => is_put_off || holds(&parts[0]),
        _ => is_put_off,
    };
    expr.any_child(|child| reads_file_late(child, reference, is_put_off))
}

/// Shows `visit` each use of the lookup's result: the node, the block in which the reference is
/// written, and the reference. It goes on through locals, inputs, outputs and lookups if told to.
fn follow_value(
    graph: &Graph,
    lookup: NodeId,
    mut visit: impl FnMut(NodeId, NodeId, &Reference) -> bool,
) {
    let (mut pending, mut seen) = (vec![lookup], FxHashSet::default());
    while let Some(node) = pending.pop() {
        for &edge in graph.dependents(node) {
            let user = edge.node;
            let goes_on = match graph.reference(user, edge.via) {
                Some(reference) if reference.role == Role::DependsOn => false,
                Some(reference) => visit(user, graph.writer(Hop { from: user, edge }), reference),
                None => graph.kind(node) == Kind::Output,
            };
            let passes = is_plumbing(graph.kind(user)) || graph.kind(user) == Kind::Data;
            pending.extend(Some(user).filter(|&user| goes_on && passes && seen.insert(user)));
        }
    }
}
