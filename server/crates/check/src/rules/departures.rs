//! Whether an instance in state still has its key in the configuration.

use std::sync::Arc;

use hcl_deps_config::model::dotted_names;
use hcl_deps_config::project::{Environment, StateInput};
use hcl_deps_config::state::{Instance, InstanceKey};
use hcl_deps_semantics::Semantics;
use hcl_deps_semantics::evaluation::{Inputs, Keys, given};
use hcl_deps_semantics::graph::{Graph, NodeId};

use super::environments::variables_behind_instances;

/// The instances of one resource whose keys have left the configuration.
pub(super) struct Departures<'a> {
    pub instances: Vec<&'a Instance>,
    /// The root variables that this rests on, such as `the default of var.hosts`.
    pub premises: Vec<String>,
}

/// The root with the values that its state was most likely made with: those that are given, and
/// else the defaults. With several environments, the state may be of any, so nothing is assumed.
pub(super) fn as_applied(free: &Semantics, state: &StateInput) -> Semantics {
    let environment = match &*free.graph.root.setup.environments {
        [only] if only.is_complete => Some(only.clone()),
        automatic @ ([] | [_]) => {
            let loaded = automatic.iter().flat_map(|one| one.sources.iter().cloned());
            let others = state.other_variable_files.iter().map(|file| Arc::new(file.withheld()));
            Some(Environment {
                name: None,
                sources: loaded.chain(others).collect(),
                is_complete: true,
            })
        }
        _ => None,
    };
    free.with_inputs(Inputs { environment, ..free.evaluation.inputs.clone() })
}

/// Since a flag may override any variable, one counts only if it explains some instance in state.
pub(super) fn departures<'a>(
    applied: &Semantics,
    resource: NodeId,
    instances: &'a [Instance],
) -> Departures<'a> {
    let graph = &applied.graph;
    let mut blocks: Vec<_> = graph.with_calls(resource).collect();
    blocks.reverse();
    let premise = |variable| {
        let item = graph.item(variable);
        Some(match given(item, applied.evaluation.inputs.environment.as_ref()?)? {
            (_, Some(source)) => format!("{} in {source}", item.key),
            (_, None) => format!("the default of {}", item.key),
        })
    };
    let variables = variables_behind_instances(graph, blocks.iter().copied());
    let premises: Vec<String> = variables.into_iter().filter_map(premise).collect();

    let stays: Vec<_> = instances.iter().map(|one| stays(applied, &blocks, &one.keys)).collect();
    let is_sure = (premises.is_empty() || stays.contains(&Some(true))) && !is_moved(graph, &blocks);
    let gone = instances.iter().zip(stays).filter(|&(_, stays)| is_sure && stays == Some(false));
    Departures { instances: gone.map(|(instance, _)| instance).collect(), premises }
}

/// `path` holds the instance's key in each of `blocks`, outermost first.
fn stays(applied: &Semantics, blocks: &[NodeId], path: &[Option<InstanceKey>]) -> Option<bool> {
    let mut module = 0;
    for (&block, key) in blocks.iter().zip(path) {
        let group = applied.evaluation.outcome(block).instances.groups.get(module)?;
        let position = match (&group.keys, key) {
            (Keys::Single(_), _) => Some(0),
            (&Keys::Count(count), Some(InstanceKey::Index(index))) => {
                usize::try_from(*index).ok().filter(|&index| index < count)
            }
            // The engines move a single instance to index 0 by themselves.
            (&Keys::Count(count), None) => (count > 0).then_some(0),
            (Keys::Names(names), Some(InstanceKey::Key(key))) => {
                names.binary_search_by(|name| name.as_str().cmp(key)).ok()
            }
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
    let addresses: Vec<_> =
        blocks.iter().map(|&block| format!(".{}", graph.address(block))).collect();
    let moves = blocks
        .iter()
        .flat_map(|&block| graph.scope(graph.scope_of(block)).module.blocks_of("moved"));
    moves
        .filter_map(|moved| dotted_names(moved.body.value("from")?))
        .any(|from| addresses.iter().any(|address| address.ends_with(&format!(".{from}"))))
}
