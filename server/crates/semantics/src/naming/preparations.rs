//! The objects that a resource needs prepared, or prepares.

use hcl_deps_config::model::{Expr, Kind};
use hcl_deps_knowledge::Preparation;

use super::kinds::plain_type;
use super::uses::sources;
use crate::evidence::{Spelling, Terms};
use crate::graph::NodeId;

/// The resources of the object's type in an expression, each named by its key.
pub(super) fn objects_in(
    preparation: &Preparation,
    terms: &Terms,
    node: NodeId,
    expr: &Expr,
) -> Vec<Spelling> {
    let graph = terms.graph;
    let is_object = |&it: &NodeId| {
        graph.kind(it) == Kind::Resource
            && plain_type(&graph.item(it).key.type_name) == preparation.object
    };
    let objects = sources(terms, node, expr).into_iter().filter(is_object);
    objects.map(|it| Spelling(graph.key(it).to_string())).collect()
}

/// The objects that a resource prepares.
pub(super) fn prepared_by(
    preparation: &Preparation,
    terms: &Terms,
    resource: NodeId,
) -> Vec<Spelling> {
    let own = plain_type(&terms.graph.item(resource).key.type_name);
    let arguments = preparation.preparers.iter().filter(|(type_name, _)| *type_name == own);
    let written = arguments.flat_map(|(_, argument)| terms.written(resource, argument));
    written.flat_map(|expr| objects_in(preparation, terms, resource, expr)).collect()
}
