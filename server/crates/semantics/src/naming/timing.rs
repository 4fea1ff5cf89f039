//! What the first plan of a configuration knows, when every resource is yet to be created.

use hcl_deps_config::model::{Expr, Kind, Role, arguments};

use crate::Semantics;
use crate::evidence::{Term, Terms};
use crate::graph::{Hop, NodeId};

/// Whether a data source is sure to be read during that plan.
pub fn is_read_at_plan(semantics: &Semantics, terms: &Terms, data: NodeId) -> bool {
    let arguments = || arguments::argument(semantics.graph.item(data), "").into_iter();
    terms.note(data);
    semantics.flow.unknown_argument(data).is_none()
        && semantics.triggers(data).next().is_none()
        && !arguments().any(|it| has_unknown_part(semantics, terms, data, it.value))
}

/// Whether an expression may hold something that is computed during the apply. That includes what
/// the evaluation cannot tell, such as the output of a module that is not on disk.
pub fn has_unknown_part(semantics: &Semantics, terms: &Terms, node: NodeId, expr: &Expr) -> bool {
    let Semantics { graph, flow, .. } = semantics;
    let is_managed =
        |hop: Hop| graph.role(hop) == Some(Role::Argument) && flow.reaches_managed(hop.edge.node);
    terms.of(node, expr).any(|part| match *part {
        Term::Attribute(block, ..) => {
            graph.kind(block) != Kind::Data || flow.reaches_managed(block)
        }
        Term::Opaque(..) => graph.hops_from(node).any(is_managed),
        _ => false,
    })
}
