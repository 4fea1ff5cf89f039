//! What the first plan of a configuration knows, when every resource is yet to be created.

use hcl_deps_config::model::{Expr, Kind, Role, arguments};

use crate::evidence::{Term, Terms};
use crate::graph::NodeId;
use crate::unit::Unit;

/// Whether a data source is sure to be read during that plan.
pub fn is_read_at_plan(unit: &Unit, terms: &Terms, data: NodeId) -> bool {
    let (graph, item) = (&unit.graph, unit.graph.item(data));
    terms.note(data);
    unit.flow.unknown_argument(data).is_none()
        && unit.waits.of(graph, data).all(|wait| unit.flow.trigger(wait).is_none())
        && !arguments::argument(item, "")
            .iter()
            .any(|it| has_unknown_part(unit, terms, data, it.value))
}

/// Whether an expression may hold something that is computed during the apply. That includes what
/// the evaluation cannot tell, such as the output of a module that is not on disk.
pub fn has_unknown_part(unit: &Unit, terms: &Terms, node: NodeId, expr: &Expr) -> bool {
    let graph = &unit.graph;
    let refers_to_managed = || {
        let mut edges = graph.dependencies(node).iter();
        edges.any(|edge| {
            graph.reference(node, edge.via).is_some_and(|it| it.role == Role::Argument)
                && unit.flow.reaches_managed(edge.node)
        })
    };
    let mut found = false;
    terms.of(node, expr).walk(&mut |part| {
        found |= match part {
            Term::Attribute(block, ..) => {
                graph.kind(*block) != Kind::Data || unit.flow.reaches_managed(*block)
            }
            Term::Opaque(..) => refers_to_managed(),
            _ => false,
        };
    });
    found
}
