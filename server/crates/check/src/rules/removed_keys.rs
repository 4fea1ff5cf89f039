//! Whether an instance in state still has its key in the configuration.

use std::sync::Arc;

use hcl_deps_config::project::{Deployment, StateInput};
use hcl_deps_config::state::Instance;
use hcl_deps_config::{Address, InstanceKey};
use hcl_deps_semantics::Semantics;
use hcl_deps_semantics::evaluation::{Inputs, Keys};
use hcl_deps_semantics::graph::{Graph, NodeId};

use super::deployments::{source_of, variables_behind_instances};

/// The instances of one resource whose keys have left the configuration.
pub(super) struct RemovedKeys<'a> {
    pub instances: Vec<&'a Instance>,
    /// The root variables that this rests on, such as `the default of var.hosts`.
    pub premises: Vec<String>,
}

/// The root with the values that its state was most likely made with: those that are given, and
/// else the defaults. With several deployments, the state may be of any, so nothing is assumed.
pub(super) fn as_applied(free: &Semantics, state: &StateInput) -> Semantics {
    let deployment = match &*free.graph.deployments {
        [only] if only.takes_defaults => only.clone(),
        [first, ..] if !first.takes_defaults => {
            let only = first.automatic();
            let found = free
                .graph
                .deployments
                .iter()
                .flat_map(|it| &it.inputs)
                .filter(|it| !it.is_automatic());
            let others = state
                .other_variable_files
                .iter()
                .chain(found)
                .map(|file| Arc::new(file.withheld()));
            let inputs = only.inputs.iter().cloned().chain(others).collect();
            Deployment { inputs, takes_defaults: true, ..only }
        }
        _ => return free.clone(),
    };
    let inputs = Inputs { deployment, ..free.evaluation.inputs.clone() };
    Semantics::new(free.graph.clone(), inputs, None, Some(free))
}

/// Since a flag may override any variable, one counts only if it explains some instance in state.
pub(super) fn removed_keys<'a>(
    applied: &Semantics,
    resource: NodeId,
    instances: &'a [Instance],
) -> RemovedKeys<'a> {
    let graph = &applied.graph;
    let mut blocks: Vec<_> = graph.with_calls(resource).collect();
    blocks.reverse();
    let premise = |variable| source_of(applied, variable, "in");
    let variables = variables_behind_instances(graph, blocks.iter().copied());
    let premises: Vec<String> = variables.into_iter().filter_map(premise).collect();

    let stays: Vec<_> = instances.iter().map(|one| stays(applied, &blocks, &one.keys)).collect();
    let is_sure = (premises.is_empty() || stays.contains(&Some(true))) && !is_moved(graph, &blocks);
    let gone = instances.iter().zip(stays).filter(|&(_, stays)| is_sure && stays == Some(false));
    RemovedKeys { instances: gone.map(|(instance, _)| instance).collect(), premises }
}

/// `path` holds the instance's key in each of `blocks`, outermost first.
fn stays(applied: &Semantics, blocks: &[NodeId], path: &[InstanceKey]) -> Option<bool> {
    let mut module = 0;
    for (&block, key) in blocks.iter().zip(path) {
        let group = applied.evaluation.outcome(block).instances.groups.get(module)?;
        let position = match (&group.keys, key) {
            (Keys::Single(_), _) => Some(0),
            (&Keys::Count(count), &InstanceKey::Index(index)) => (index < count).then_some(index),
            // The engines move a single instance to index 0 by themselves.
            (&Keys::Count(count), InstanceKey::None) => (count > 0).then_some(0),
            (Keys::Names(names), InstanceKey::Key(key)) => names.binary_search(key).ok(),
            _ => return None,
        };
        let Some(position) = position else { return Some(false) };
        // Where there are too many instances, one stands for all.
        module = group.members.start + position.min(group.members.len().checked_sub(1)?);
    }
    Some(true)
}

/// A `moved` block may give an old key a new one.
fn is_moved(graph: &Graph, blocks: &[NodeId]) -> bool {
    blocks.iter().enumerate().any(|(depth, &block)| {
        let moves = graph.scope(graph.scope_of(block)).module.blocks_of("moved");
        moves.filter_map(|moved| Address::written(moved.body.value("from")?)).any(|from| {
            let below = blocks[depth..].iter().map(|&it| &graph.item(it).key);
            from.0.iter().map(|(key, _)| key).eq(below.take(from.0.len()))
        })
    })
}
