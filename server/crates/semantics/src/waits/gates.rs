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
use hcl_deps_config::model::{Attribute, Expr, Kind, Role, is_at_most_one};
use hcl_deps_syntax::ExprKind;

use crate::graph::{Graph, NodeId};

pub const GATE_TYPE: &str = "terraform_data";
/// A word of its name, by which an author declares a gate. It proves nothing.
pub const GATE_WORD: &str = "ready";

/// Whether some lookup or call beside it searches by all that it holds, perhaps before that one
/// waits for it.
pub fn is_gate(graph: &Graph, node: NodeId) -> bool {
    let mut hosts = graph.members(graph.scope_of(node));
    is_declared(graph, node)
        && hosts.any(|it| {
            matches!(graph.kind(it), Kind::Data | Kind::Call) && holds_search_of(graph, node, it)
        })
}

/// Whether `gate` comes and goes with the lookup, and holds nothing but what that searches by. One
/// with several instances is no gate, since a lookup waits for all of them.
pub(crate) fn is_gate_of(graph: &Graph, gate: NodeId, lookup: NodeId) -> bool {
    let is_single = |instances: &Attribute| is_at_most_one(&instances.value, &|_| false);
    let switch = |node| graph.item(node).switch().map(|it| it.value.to_string());
    is_declared(graph, gate)
        && graph.item(gate).repetition().is_none_or(is_single)
        && switch(gate).is_none_or(|own| Some(own) == switch(lookup))
        && holds_search_of(graph, gate, lookup)
}

fn is_declared(graph: &Graph, node: NodeId) -> bool {
    let item = graph.item(node);
    (graph.kind(node), &*item.key.type_name) == (Kind::Resource, GATE_TYPE)
        && item.key.name.split('_').any(|word| word == GATE_WORD)
        && item.body().blocks.is_empty()
}

fn holds_search_of(graph: &Graph, gate: NodeId, host: NodeId) -> bool {
    let mut pending = Vec::from_iter(argument(graph.item(host), "").iter().map(|it| it.value));
    // A lookup may read a resource through a local, so as not to wait for it.
    let named = graph.references(host).filter(|(it, _)| it.role == Role::Argument);
    pending.extend(named.filter_map(|(_, it)| Some(&graph.item(it?).definition()?.value)));
    let mut searched = Vec::new();
    while let Some(expr) = pending.pop() {
        // A host that cannot wait for the gate takes its search from it.
        let is_read = graph.named(graph.scope_of(host), expr).is_some_and(|(it, _)| it == gate);
        if is_read && (graph.kind(host) == Kind::Call || graph.item(gate).repeats()) {
            return true;
        }
        searched.push(expr.to_string());
        expr.for_each_child(&mut |child| pending.push(child));
    }
    argument(graph.item(gate), "").iter().all(|held| is_made_of(held.value, &searched))
}

fn is_made_of(expr: &Expr, parts: &[String]) -> bool {
    parts.contains(&expr.to_string())
        || match &expr.kind {
            ExprKind::Object(items) => items.iter().all(|(_, value)| is_made_of(value, parts)),
            ExprKind::Tuple(elements) => elements.iter().all(|one| is_made_of(one, parts)),
            _ => false,
        }
}
