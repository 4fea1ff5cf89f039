//! The objects that a resource needs prepared, or prepares.

use hcl_deps_config::model::{Expr, Kind};
use hcl_deps_knowledge::{Preparation, lists};

use super::kinds::plain_type;
use super::uses::sources;
use crate::evidence::{SymbolicName, Term, Terms};
use crate::graph::NodeId;

/// The resources of the plain type `object` in an expression, each named by its key.
pub(super) fn objects_in(
    object: &str,
    terms: &Terms,
    node: NodeId,
    expr: &Expr,
) -> Vec<SymbolicName> {
    let graph = terms.graph;
    let is_object = |&it: &NodeId| {
        graph.kind(it) == Kind::Resource && plain_type(graph.type_name(it)) == object
    };
    // A lookup of such an object stands for the one whose name it is given.
    let looked_up =
        |block: NodeId| match graph.kind(block) == Kind::Data && graph.type_name(block) == object {
            true => terms
                .written(block, "name")
                .into_iter()
                .flat_map(|it| sources(terms, block, it))
                .collect(),
            false => vec![block],
        };
    let objects = sources(terms, node, expr).into_iter().flat_map(looked_up).filter(is_object);
    objects.map(|it| graph.key(it).to_string()).collect()
}

/// The objects that a resource prepares.
pub(super) fn prepared_by(
    preparation: &Preparation,
    terms: &Terms,
    resource: NodeId,
) -> Vec<SymbolicName> {
    if preparation.admits_deployer && !names_deployer(terms, resource) {
        return Vec::new();
    }
    let own = plain_type(terms.graph.type_name(resource));
    let arguments = preparation.preparers.iter().filter(|(type_name, _)| *type_name == own);
    let written = arguments.flat_map(|(_, argument)| terms.written(resource, argument));
    written.flat_map(|expr| objects_in(preparation.object, terms, resource, expr)).collect()
}

fn names_deployer(terms: &Terms, resource: NodeId) -> bool {
    let mut principals = lists::PRINCIPALS.iter().flat_map(|it| terms.values(resource, it));
    principals.any(|principal| {
        let Term::Attribute(block, name, _) = principal else { return false };
        lists::DEPLOYERS.contains(&&*format!("{}.{name}", terms.graph.type_name(block)))
    })
}
