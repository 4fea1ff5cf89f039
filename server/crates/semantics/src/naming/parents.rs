//! The parents that a resource is deleted with.
//!
//! ```hcl
//! resource "aws_lambda_permission" "uploads" {
//!   function_name = aws_lambda_function.thumbnails.function_name # the same after a replacement
//! }
//! ```

use hcl_deps_config::model::Kind;
use hcl_deps_eval::NodeKey;
use hcl_deps_knowledge::Parentage;
use hcl_deps_syntax::Anchor;

use crate::evidence::{Term, Terms};
use crate::graph::NodeId;

/// A parent that its child refers to by nothing but what a plan knows.
#[derive(Clone, Debug, PartialEq)]
pub struct Parent {
    pub block: NodeKey,
    pub at: Anchor,
}

pub fn known_parents(terms: &Terms, child: NodeId) -> Vec<Parent> {
    let (graph, mut found) = (terms.graph, Vec::new());
    if graph.kind(child) != Kind::Resource {
        return found;
    }
    for parentage in Parentage::of_child(graph.type_name(child)) {
        let is_parent = |&it: &NodeId| {
            graph.kind(it) == Kind::Resource && graph.type_name(it) == parentage.parent
        };
        for expr in terms.written(child, parentage.argument) {
            let term = terms.of(child, expr);
            let Some(parent) = terms.take_visits().iter().map(|it| it.block).find(is_parent) else {
                continue;
            };
            // What we do not follow within the parent is a part of its name, and so known.
            let is_computed =
                |part: &Term| matches!(part, Term::Attribute(of, ..) if *of == parent);
            found.extend(
                (!term.any(is_computed)).then(|| Parent { block: graph.key(parent), at: expr.at }),
            );
        }
    }
    found
}

/// What to do so that a child is made again with its parent.
pub fn remedy_for_child(terms: &Terms, child: NodeId, parent: NodeId) -> String {
    let graph = terms.graph;
    let [own, theirs] = [child, parent].map(|node| &graph.item(node).key);
    match graph.scope_of(child) == graph.scope_of(parent) {
        true => format!(
            "give {own} replace_triggered_by = [{theirs}.id], or name the parent by a computed attribute"
        ),
        false => format!(
            "pass {own} a computed attribute of {}, such as its id, in place of the name or for replace_triggered_by",
            graph.address(parent)
        ),
    }
}
