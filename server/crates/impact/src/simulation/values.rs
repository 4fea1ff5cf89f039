//! The value that other blocks see of an instance, in the state and in the plan.

use hcl_deps_config::model::Kind;
use hcl_deps_eval::{
    BlockType, Event, Instance, NodeKey, ObjectSymbols, PendingChange, UnknownCause, Value,
};
use hcl_deps_semantics::graph::{Graph, NodeId};

use super::instance::Slot;

/// Anything but a managed resource is taken for a read.
pub(super) fn block_type(graph: &Graph, node: NodeId) -> BlockType {
    BlockType::new(&graph.type_facts(node), graph.kind(node) != Kind::Resource)
}

/// The instance as it is in the applied version, which is taken to have no changes left.
pub(super) fn settled_instance(of: &BlockType, slot: &Slot, arguments: Value) -> Value {
    let object = if of.is_data { result_of_read(of, &arguments) } else { slot.address.key() };
    planned_instance(of, arguments, PendingChange::default(), [object; 2], true)
}

/// A read gives the same for the same arguments, wherever its block stands. One that is null is
/// the same as none.
pub(super) fn result_of_read(of: &BlockType, arguments: &Value) -> NodeKey {
    let given = arguments.fields().into_iter().filter(|(_, one)| one.is_null() != Some(true));
    let given = Vec::from_iter(given.map(|(name, one)| (name, one.identity())));
    NodeKey::default().child((&of.name, given))
}

/// The events make an instance's computed and its changed attributes unknown.
pub(super) fn pending_for(events: [Option<Event>; 2]) -> PendingChange {
    let [computed, changed] = events.map(|one| UnknownCause::new(one, None));
    PendingChange { computed, changed, lost_in_update: None }
}

pub(super) fn planned_instance(
    of: &BlockType,
    arguments: Value,
    pending: PendingChange,
    [kept, planned]: [NodeKey; 2],
    is_certain: bool,
) -> Value {
    Instance::planned(
        of.clone(),
        arguments,
        pending,
        ObjectSymbols { kept, planned, is_certain, is_applied: false },
    )
}

/// Field by field, of two objects of arguments.
pub(super) fn either_of(first: &Value, second: &Value) -> Value {
    let fields = second.shape.collection().into_iter().flat_map(|all| all.fields());
    let both =
        fields.map(|(name, one)| match first.shape.collection().and_then(|all| all.field(name)) {
            Some(other) if other == one => (name.clone(), one.clone()),
            other => (
                name.clone(),
                Value::either([other.cloned().unwrap_or_else(Value::null), one.clone()]),
            ),
        });
    Value::object(both.collect())
}
