//! Tells an edit that came with another release of a module from one that the author made.

use hcl_deps_config::Address;
use hcl_deps_config::project::Access;
use hcl_deps_semantics::graph::{Graph, NodeId};

use crate::report::{Spot, Stage};
use crate::simulation::other_release;

/// The first step towards an edit at `edited`, if that lies within a module of someone else's.
pub(super) fn upgrade(old: &Graph, new: &Graph, edited: &Address) -> Option<Stage> {
    if let Some((was, unit)) = old.unit().zip(new.unit())
        && was.source.remote != unit.source.remote
        && edited.block().is_some_and(|it| !it.is_of_terragrunt())
    {
        let message = "the unit gets another source".to_owned();
        return Some(Stage { at: Spot::Now(unit.at), address: Address::default(), message });
    }
    let calls = edited.node_keys().take(edited.module().len());
    calls.map_while(|key| old.node_with(key).zip(new.node_with(key))).find_map(|(was, call)| {
        let (item, address) = (new.item(call), new.address_of(call));
        let (at, message) = match other_release(old.item(was), item) {
            Some(name) => (item.meta(name), format!("{address} gets another {name}")),
            None => is_copy(new, call)
                .then(|| (item.meta("source"), format!("the files of {address} change")))?,
        };
        Some(Stage { at: Spot::Now(at.map_or(item.header(), |it| it.at)), address, message })
    })
}

fn is_copy(graph: &Graph, call: NodeId) -> bool {
    let module = graph.callee(call).and_then(|it| graph.scope(it).directory.as_ref().ok());
    module.is_some_and(|it| it.setup.is_vendored || it.setup.access == Access::Downloaded)
}
