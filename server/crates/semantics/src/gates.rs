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

use hcl_deps_config::model::{Attribute, Item, Kind, Reference, Role, is_at_most_one};

use crate::graph::{Graph, NodeId};

pub const GATE_TYPE: &str = "terraform_data";
/// A word of its name, by which an author tells a gate from any other `terraform_data`.
pub const GATE_WORD: &str = "ready";

pub fn is_gate(graph: &Graph, node: NodeId) -> bool {
    graph.kind(node) == Kind::Resource && is_gate_item(graph.item(node))
}

fn is_gate_item(item: &Item) -> bool {
    item.key.type_name == GATE_TYPE
        && item.key.name.split('_').any(|word| word == GATE_WORD)
        && item.body().blocks.is_empty()
}

/// Whether `gate` is a gate that follows nothing but what the lookup searches by. One with several
/// instances is not, since a lookup waits for all of them.
pub fn is_gate_of(graph: &Graph, gate: NodeId, lookup: NodeId) -> bool {
    let arguments = |node| {
        let references = graph.item(node).references.iter();
        references.filter(|reference| reference.role == Role::Argument)
    };
    let is_searched_by = |used: &Reference| {
        arguments(lookup).any(|own| {
            (&own.target, &own.attribute) == (&used.target, &used.attribute)
                || own.target == graph.item(gate).key
                // The lookup reads a resource through a local, so as not to wait for it.
                || (own.target.kind, used.target.kind) == (Kind::Local, Kind::Resource)
        })
    };
    let is_single = |instances: &Attribute| is_at_most_one(&instances.value, &|_| false);
    is_gate(graph, gate)
        && graph.item(gate).repetition().is_none_or(is_single)
        && arguments(gate).all(is_searched_by)
}
