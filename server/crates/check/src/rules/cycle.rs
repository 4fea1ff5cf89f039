//! `dependency-cycle`: the shortest cycle of each strongly connected component, step by step.

use hcl_deps_config::model::Kind;
use hcl_deps_config::project::Access;
use hcl_deps_config::{Code, Severity};
use hcl_deps_knowledge::lists;
use hcl_deps_semantics::graph::{Graph, Hop};
use hcl_deps_semantics::ordering::shortest_cycles;
use hcl_deps_semantics::{Semantics, explanation};

use crate::Finding;

/// A longer cycle is shortened in the message; the notes hold every step.
const NAMED_MEMBERS: usize = 6;

pub(super) fn check(semantics: &Semantics) -> Vec<Finding> {
    shortest_cycles(&semantics.graph).into_iter().map(|cycle| finding(semantics, cycle)).collect()
}

fn finding(semantics: &Semantics, mut cycle: Vec<Hop>) -> Finding {
    let graph = &semantics.graph;
    let blame = |&at: &usize| {
        let hop = cycle[at];
        let access = graph.access(graph.writer(hop));
        let plainness = (graph.role(hop).is_none(), !graph.is_depends_on(hop));
        (access != Access::Editable, plainness, graph.kind(hop.from), hop.from)
    };
    let start = (0..cycle.len()).min_by_key(blame).unwrap_or(0);
    cycle.rotate_left(start);

    let mut members: Vec<_> = cycle.iter().map(|hop| graph.declared(hop.from)).collect();
    members.dedup();
    let mut names: Vec<_> =
        members.iter().take(NAMED_MEMBERS).map(|&node| graph.address(node)).collect();
    if members.len() > NAMED_MEMBERS {
        names.push(format!("{} more", members.len() - NAMED_MEMBERS));
    }
    let message = format!("a cycle fails every plan: {} -> {}", names.join(" -> "), names[0]);

    let passes = |kind| cycle.iter().any(|hop| graph.kind(hop.edge.node) == kind);
    let inline = cycle.iter().find_map(|&hop| out_of_line(graph, hop));
    let help = if graph.is_depends_on(cycle[0]) {
        "remove this depends_on entry, or name only the resource or output that must come first"
    } else if let Some(advice) = &inline {
        advice
    } else if passes(Kind::CallEnd) {
        "refer to one output: a whole module, a splat or a computed index waits for everything in it"
    } else if passes(Kind::Local) {
        "split the local: a reference to any part of it waits for all that it mentions"
    } else {
        "remove one of these references"
    };
    let mut related = explanation::chain(graph, &cycle);
    let first = related.remove(0);
    let finding = Finding::new(graph, members[0], Code::DependencyCycle, Severity::Error, message);
    finding.pointing_at(first.at, first.message).with_notes(related).with_help(help)
}

/// The advice for a reference in a part of a resource that can be a resource itself.
fn out_of_line(graph: &Graph, hop: Hop) -> Option<String> {
    let (member, key) =
        (&graph.reference(hop.from, hop.edge.via)?.member, &graph.item(hop.from).key);
    let mut rows = lists::INLINE_BLOCKS.chunks_exact(3).filter(|_| key.kind == Kind::Resource);
    let own = rows.find(|row| row[..2] == [&*key.type_name, member])?[2];
    Some(format!("move {member} out of {key}, into a resource of its own: {own}"))
}
