//! A call that gets another release of a module from elsewhere.
//!
//! With both releases on disk, their blocks are compared like any others. With one, nothing in the
//! module is planned and its outputs are taken to stay; a blind spot says so.

use hcl_deps_config::model::{Item, Kind};
use hcl_deps_config::project::local_source;
use hcl_deps_eval::{Difference, Value};
use hcl_deps_semantics::graph::{Graph, NodeId};

use super::causes::Cause;
use super::change::{Action, Reason};
use super::instance::Instantiated;
use super::planner::Planner;
use super::state::SimulatedState;

/// The argument that says so.
pub fn other_release(old: &Item, new: &Item) -> Option<&'static str> {
    let is_local =
        |item: &Item| item.source().is_some_and(|it| local_source("/".as_ref(), it).is_some());
    let written = |item: &Item, name: &str| item.body().value(name).map(ToString::to_string);
    let differs = |name: &&str| written(old, name) != written(new, name);
    ["source", "version"].into_iter().find(differs).filter(|_| !is_local(old) || !is_local(new))
}

fn folder(graph: &Graph, call: NodeId) -> Option<&std::ffi::OsStr> {
    graph.scope(graph.callee(call)?).path()
}

pub(super) fn review_call(
    planner: &mut Planner,
    (old, was): (&SimulatedState, NodeId),
    call: NodeId,
    block: &mut Instantiated,
) {
    let graph = planner.graph;
    let (before, now) = (folder(&old.graph, was), folder(graph, call));
    let is_compared = before.zip(now).is_some_and(|(before, now)| before != now);
    let argument = other_release(old.graph.item(was), graph.item(call)).filter(|_| !is_compared);
    let end = graph.callee(call).and_then(|callee| graph.end(callee));
    for ((argument, end), slot) in argument.zip(end).into_iter().zip(&block.slots) {
        let reason = Reason::OtherRelease(argument);
        let cause = Cause { difference: Difference::Possible, reason, after: None };
        planner.add(Action::Update, end, slot, None, cause);
    }
    if before.is_some() != now.is_some() {
        block.slots.iter_mut().for_each(|slot| slot.is_unreachable = true);
    }
}

/// Gives an output, or the contents of an unseen module, the applied values where just one version
/// has the module on disk.
pub(super) fn keep_outputs(
    old: &SimulatedState,
    now: &SimulatedState,
    node: NodeId,
    values: &mut [Value],
) -> Option<()> {
    let (graph, scope) = (&now.graph, now.graph.scope_of(node));
    matches!(graph.kind(node), Kind::Output | Kind::Unseen).then_some(())?;
    let call = graph.scope(scope).call?;
    let was = old.graph.node_with(graph.key(call))?;
    (folder(&old.graph, was).is_some() != folder(graph, call).is_some()).then_some(())?;
    let earlier = old.graph.callee(was)?;
    for (slot, value) in now.modules(scope).iter().zip(values) {
        let unseen = Value::free().with_symbol(&slot.address);
        if graph.kind(node) == Kind::Output {
            *value = unseen.named_attribute(&graph.item(node).key.name).settled();
        } else if let Some(index) = old.slots(was).iter().position(|it| it.address == slot.address)
        {
            // The other release may have further outputs.
            let users = graph.members(graph.scope_of(call)).flat_map(|it| graph.references(it));
            let named =
                users.filter(|it| it.1 == Some(call)).filter_map(|it| it.0.attribute.clone());
            let further = named.map(|name| (name.clone(), unseen.named_attribute(&name).settled()));
            let outputs =
                old.graph.members(earlier).filter(|&it| old.graph.kind(it) == Kind::Output);
            let applied = outputs.filter_map(|it| {
                Some((
                    old.graph.item(it).key.name.clone(),
                    old.outcome(it).values.get(index)?.clone(),
                ))
            });
            *value = Value::object(further.chain(applied).collect());
        }
    }
    Some(())
}
