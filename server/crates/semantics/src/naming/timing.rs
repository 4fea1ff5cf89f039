//! What the first plan of a configuration knows, when every resource is yet to be created.

use hcl_deps_config::model::{Expr, Kind, Role, arguments};

use crate::Semantics;
use crate::evidence::{Term, Terms};
use crate::graph::NodeId;

/// Whether a data source is sure to be read during that plan.
pub fn is_read_at_plan(semantics: &Semantics, terms: &Terms, data: NodeId) -> bool {
    let (graph, item) = (&semantics.graph, semantics.graph.item(data));
    terms.note(data);
    semantics.flow.unknown_argument(data).is_none()
        && semantics.waits.of(graph, data).all(|wait| semantics.flow.trigger(wait).is_none())
        && !arguments::argument(item, "")
            .iter()
            .any(|it| has_unknown_part(semantics, terms, data, it.value))
}

/// Whether an expression may hold something that is computed during the apply. That includes what
/// the evaluation cannot tell, such as the output of a module that is not on disk.
pub fn has_unknown_part(semantics: &Semantics, terms: &Terms, node: NodeId, expr: &Expr) -> bool {
    let graph = &semantics.graph;
    let refers_to_managed = || {
        let mut edges = graph.dependencies(node).iter();
        edges.any(|edge| {
            graph.reference(node, edge.via).is_some_and(|it| it.role == Role::Argument)
                && semantics.flow.reaches_managed(edge.node)
        })
    };
    let mut found = false;
    terms.of(node, expr).walk(&mut |part| {
        found |= match part {
            Term::Attribute(block, ..) => {
                graph.kind(*block) != Kind::Data || semantics.flow.reaches_managed(*block)
            }
            Term::Opaque(..) => refers_to_managed(),
            _ => false,
        };
    });
    found
}
