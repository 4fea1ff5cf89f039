//! What a plan does to the outputs of its root, which other deployments may read.

use std::sync::Arc;

use hcl_deps_config::Address;
use hcl_deps_config::model::{Item, Kind};
use hcl_deps_config::project::Deployment;
use hcl_deps_eval::Value;
use hcl_deps_semantics::graph::{Graph, NodeId, ScopeId};
use hcl_deps_semantics::sources::Part;
use hcl_deps_syntax::Name;

use super::chains::Chains;
use super::parts::{Pair, differs};
use crate::report::{Spot, Stage};
use crate::simulation::{Plan, SimulatedState};

/// An output that is new or gone, or may get another value.
pub(super) struct ChangedOutput {
    /// In the present version.
    node: Option<NodeId>,
    pub address: Address,
    pub at: Spot,
}

/// The same as other deployments see it, once the plan is applied.
pub(super) struct Export {
    pub output: Name,
    /// `None` if it is gone.
    pub value: Option<Value>,
    /// From the edit to the output.
    pub chain: Arc<[Stage]>,
}

fn outputs(graph: &Graph) -> impl Iterator<Item = NodeId> {
    graph.members(ScopeId::ROOT).filter(|&it| graph.kind(it) == Kind::Output)
}

pub(super) fn changed_outputs(plan: &Plan) -> Vec<ChangedOutput> {
    let (new, value) = (&plan.now.graph, Part::Value(Vec::new()));
    let is_changed = |&now: &NodeId| {
        let earlier = plan.applied.and_then(|old| Some((old, old.graph.node_with(new.key(now))?)));
        earlier.is_none_or(|(old, was)| {
            let mark = |item: &Item| {
                item.meta("sensitive").is_some_and(|it| it.value.to_string() != "false")
            };
            mark(old.graph.item(was)) != mark(new.item(now))
                || (!std::ptr::eq(old.outcome(was), plan.now.outcome(now))
                    && differs([old, &plan.now], Pair { now, before: Some(was) }, &value))
        })
    };
    let mut found = Vec::from_iter(outputs(new).filter(is_changed).map(|node| ChangedOutput {
        node: Some(node),
        address: new.address_of(node),
        at: Spot::Now(new.item(node).header()),
    }));
    if let Some(SimulatedState { graph: old, .. }) = plan.applied {
        let gone = outputs(old).filter(|&it| new.node_with(old.key(it)).is_none());
        found.extend(gone.map(|it| ChangedOutput {
            node: None,
            address: old.address_of(it),
            at: Spot::Before(old.item(it).header()),
        }));
    }
    found
}

pub(super) fn exports(plan: &Plan, changed: &[ChangedOutput], chains: &mut Chains) -> Vec<Export> {
    let applied = plan.now.once_applied(changed.iter().filter_map(|it| it.node));
    let owner = &plan.applied.unwrap_or(&plan.now).deployment;
    let export = |ChangedOutput { node, address, at }: &ChangedOutput| {
        let deleted = || {
            vec![Stage {
                at: at.clone(),
                address: address.clone(),
                message: format!("{address} is deleted"),
            }]
        };
        Export {
            output: address.block().map(|it| it.name.clone()).unwrap_or_default(),
            value: node.and_then(|node| stored_value(&applied, node, owner)),
            chain: node.map_or_else(deleted, |node| chains.of_output(node)).into(),
        }
    };
    changed.iter().map(export).collect()
}

/// An object of those of an applied version.
pub(super) fn stored_outputs(state: &SimulatedState) -> Value {
    let field = |node| {
        Some((
            state.graph.item(node).key.name.clone(),
            stored_value(state, node, &state.deployment)?,
        ))
    };
    Value::object(outputs(&state.graph).filter_map(field).collect())
}

/// The engines store no output that is null.
fn stored_value(state: &SimulatedState, output: NodeId, owner: &Deployment) -> Option<Value> {
    let value = state.outcome(output).values.first().filter(|it| it.is_null() != Some(true))?;
    Some(value.stored_in((&owner.module, &owner.environment)))
}

pub(super) fn with_exports(stored: Option<Value>, exports: &[Export]) -> Value {
    let mut fields = stored.map(|it| it.fields()).unwrap_or_default();
    fields.retain(|(name, _)| exports.iter().all(|it| it.output != *name));
    fields.extend(exports.iter().filter_map(|it| Some((it.output.clone(), it.value.clone()?))));
    Value::object(fields)
}
