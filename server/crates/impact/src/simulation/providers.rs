//! What an edit to a provider block does: new default tags, an unknown connection, or objects that
//! nothing can destroy any more.

use hcl_deps_config::model::{Expr, Item, Kind, as_path};
use hcl_deps_config::{Address, InstanceKey};
use hcl_deps_eval::{Difference, Evaluator};
use hcl_deps_knowledge::type_names::is_connection;
use hcl_deps_semantics::evaluation::{ModuleInstance, Outcome};
use hcl_deps_semantics::graph::{NodeId, ScopeId};
use hcl_deps_syntax::ExprKind;
use rustc_hash::FxHashMap;

use super::causes::Cause;
use super::change::{Action, Change, Reason};
use super::comparison::changed_arguments;
use super::instance::Slot;
use super::planner::Planner;
use super::state::SimulatedState;

/// A provider's argument, and the attribute of its resources that the argument goes into.
const DEFAULT_TAGS: [(&str, &str); 2] =
    [("default_tags", "tags_all"), ("default_labels", "terraform_labels")];

pub fn is_default_tags(argument: &str) -> bool {
    DEFAULT_TAGS.iter().any(|(own, _)| argument.starts_with(own))
}

pub(super) fn review(
    planner: &mut Planner,
    earlier: Option<(&SimulatedState, NodeId)>,
    node: NodeId,
    outcome: &Outcome,
    slot: &Slot,
) {
    let old = earlier.and_then(|(old, was)| old.outcome(was).values.first());
    let Some((old, new)) = old.zip(outcome.values.first()) else { return };
    let changed = changed_arguments(&Default::default(), old, new);
    for (argument, attribute) in DEFAULT_TAGS {
        if changed.iter().any(|one| one.path.starts_with(argument)) {
            planner.so_far.retagging.push((node, argument, attribute));
        }
    }
    let unknown = changed.iter().filter(|one| is_connection(&one.path)).find_map(|one| {
        Some((
            Reason::UnknownConnection(one.path.clone()),
            planner.so_far.changes.behind(&one.cause)?,
        ))
    });
    if let Some((reason, after)) = unknown {
        let cause = Cause { difference: Difference::Possible, reason, after: Some(after) };
        planner.add(Action::Fail, node, slot, None, cause);
    }
}

/// A failure for each destruction that needs a provider block, or an instance of one, that is gone.
pub(super) fn missing_providers(
    old: &SimulatedState,
    now: &SimulatedState,
    changes: &[Change],
) -> Vec<Change> {
    let mut keys = FxHashMap::default();
    let failure = |(id, change): (usize, &Change)| {
        let was = change.applied.filter(|_| change.action == Action::Destroy)?;
        let provider = old.graph.provider_block(was)?;
        let name = match now.graph.node_with(old.graph.key(provider)) {
            None if change.node.is_none() && !has_stand_in(old, provider) => String::new(),
            Some(present) if old.graph.item(provider).repeats() => {
                let own = keys.entry(was).or_insert_with(|| provider_keys(old, was, provider));
                let (_, key) = own.iter().find(|it| it.0.covers(&change.slot.address))?;
                let has_key = |it: &Slot| it.address.instance_key().may_be(key);
                (!now.slots(present).iter().any(has_key)).then(|| key.to_string())?
            }
            _ => return None,
        };
        let reason = Reason::MissingProvider(old.graph.address(provider) + &name);
        Some(Change { action: Action::Fail, reason, after: Some(id), ..change.clone() })
    };
    changes.iter().enumerate().filter_map(failure).collect()
}

/// The root has an empty configuration of each provider, and an empty block in a module only passes
/// on that of its caller.
fn has_stand_in(state: &SimulatedState, provider: NodeId) -> bool {
    let item = state.graph.item(provider);
    let is_empty = item.body().attributes.iter().all(|it| item.is_meta(&it.name));
    match state.graph.scope_of(provider) {
        ScopeId::ROOT => item.key.name.is_empty(),
        _ => is_empty && item.body().blocks.is_empty(),
    }
}

/// For each instance of the block that picks an instance of the provider for a resource, that key.
fn provider_keys(
    state: &SimulatedState,
    resource: NodeId,
    provider: NodeId,
) -> Vec<(Address, InstanceKey)> {
    let (graph, wanted) = (&state.graph, state.graph.item(provider));
    let picks = |block| Some((block, picked_key(graph.item(block), wanted)?));
    let Some((block, key)) = graph.with_calls(resource).find_map(picks) else { return Vec::new() };
    let names =
        ModuleInstance::of(graph, block, &state.outcomes, &state.deployment, &*state.data_files);
    let mut evaluator = Evaluator::new(names);
    let instances = state.slots(block).iter().zip(&state.outcome(block).instances.all);
    let of_instance = instances.filter_map(|(slot, instance)| {
        evaluator.names.index = instance.group;
        evaluator.bind(instance.binding.clone());
        Some((slot.address.clone(), InstanceKey::Key(evaluator.evaluate(key).shape.text()?)))
    });
    of_instance.collect()
}

/// The `KEY` of `provider = aws.by_region[KEY]`, or of such a value in `providers`.
fn picked_key<'a>(block: &'a Item, provider: &Item) -> Option<&'a Expr> {
    let written =
        block.meta(if block.key.kind == Kind::Call { "providers" } else { "provider" })?;
    let key = |expr: &'a Expr| {
        let (name, [alias, index]) = as_path(expr)? else { return None };
        index.key().filter(|_| {
            (name, alias.attribute()) == (&*provider.key.type_name, Some(&provider.key.name))
        })
    };
    match &written.value.kind {
        ExprKind::Object(items) => items.iter().find_map(|(_, value)| key(value)),
        _ => key(&written.value),
    }
}
