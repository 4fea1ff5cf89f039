//! The arguments of a lookup that can carry a wait.

use hcl_deps_config::model::{Attribute, Item};
use hcl_deps_knowledge::type_names;
use hcl_deps_semantics::graph::NodeId;

use super::wrapper::can_move;
use crate::rewrite::Site;
use crate::rewrite::site::uses;
use crate::{Refusal, refuse};

/// The arguments of a lookup, each with whether it lies in a nested block. For a dynamic block that is
/// its `for_each`.
pub fn arguments(item: &Item) -> Vec<(bool, &Attribute)> {
    let own = item.body().attributes.iter().filter(|each| !item.is_meta(&each.name));
    let blocks =
        item.body().blocks.iter().filter(|it| !item.is_meta(&it.kind) && it.kind != "timeouts");
    let nested = blocks.flat_map(|block| {
        let attributes = block.body.attributes.iter();
        attributes.filter(|each| block.kind != "dynamic" || each.name == "for_each")
    });
    own.map(|each| (false, each)).chain(nested.map(|each| (true, each))).collect()
}

/// The argument to wrap. It should not be read back from the lookup; after that, one on a single
/// line, outside nested blocks, that identifies what is sought is preferred.
pub fn argument_to_hold<'a>(site: Site<'a>, lookup: NodeId) -> Result<&'a Attribute, Refusal> {
    let (graph, project) = (site.graph(), &site.analysis.project);
    let item = graph.item(lookup);
    let is_read = |attribute: &Attribute| {
        uses(graph, lookup).any(|reference| reference.attribute.as_ref() == Some(&attribute.name))
    };
    let movable =
        arguments(item).into_iter().filter(|(_, each)| can_move(project.text(each.value.at)));
    let best = movable.min_by_key(|&(is_nested, each)| {
        let names_it = type_names::identifies(&item.key.type_name, &each.name) != is_nested;
        (is_read(each), project.text(each.at).contains('\n'), is_nested, !names_it)
    });
    let Some((_, attribute)) = best else {
        refuse!("{} has no argument that could carry a computed value", graph.address(lookup))
    };
    Ok(attribute)
}
