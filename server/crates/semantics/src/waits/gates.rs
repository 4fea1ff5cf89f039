//! A *gate* is a `terraform_data` that waits for upstream in a lookup's place. It changes only when
//! it is new or the lookup searches for something else, so waiting for it does no harm.
//!
//! ```hcl
//! resource "terraform_data" "zone_ready" {
//!   input      = var.name
//!   depends_on = [var.after]
//! }
//!
//! data "aws_route53_zone" "zone" {
//!   name       = var.name
//!   depends_on = [terraform_data.zone_ready]
//! }
//! ```

use hcl_deps_config::model::arguments::argument;
use hcl_deps_config::model::{Attribute, Expr, Kind, is_at_most_one};
use hcl_deps_syntax::ExprKind;

use crate::graph::{Graph, NodeId};

pub const GATE_TYPE: &str = "terraform_data";
/// A word of its name, by which an author declares a gate. It proves nothing.
pub const GATE_WORD: &str = "ready";

/// Whether it is declared as a gate, perhaps before any lookup waits for it.
pub fn is_gate(graph: &Graph, node: NodeId) -> bool {
    let item = graph.item(node);
    (graph.kind(node), &*item.key.type_name) == (Kind::Resource, GATE_TYPE)
        && item.key.name.split('_').any(|word| word == GATE_WORD)
        && item.body().blocks.is_empty()
}

/// Whether `gate` comes and goes with the lookup, and holds nothing but what that searches by. One
/// with several instances is no gate, since a lookup waits for all of them.
pub(crate) fn is_gate_of(graph: &Graph, gate: NodeId, lookup: NodeId) -> bool {
    let item = graph.item(gate);
    let is_single = |instances: &Attribute| is_at_most_one(&instances.value, &|_| false);
    let switch = |node| graph.item(node).switch().map(|it| it.value.to_string());
    let follows = || item.switch().is_none() || switch(gate) == switch(lookup);
    if !(is_gate(graph, gate) && item.repetition().is_none_or(is_single) && follows()) {
        return false;
    }
    let mut pending = Vec::from_iter(argument(graph.item(lookup), "").iter().map(|it| it.value));
    // The lookup may read a resource through a local, so as not to wait for it.
    let named = graph.references(lookup).filter_map(|(_, target)| target);
    pending.extend(named.filter_map(|it| Some(&graph.item(it).definition()?.value)));
    let mut searched = Vec::new();
    while let Some(expr) = pending.pop() {
        searched.push(expr.to_string());
        expr.for_each_child(&mut |child| pending.push(child));
    }
    argument(item, "").iter().all(|held| is_made_of(held.value, &searched))
}

fn is_made_of(expr: &Expr, parts: &[String]) -> bool {
    parts.contains(&expr.to_string())
        || match &expr.kind {
            ExprKind::Object(items) => items.iter().all(|(_, value)| is_made_of(value, parts)),
            ExprKind::Tuple(elements) => elements.iter().all(|one| is_made_of(one, parts)),
            _ => false,
        }
}
