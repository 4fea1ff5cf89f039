//! `create-before-destroy-inherited`: the flag is forced on a resource from downstream.

use hcl_deps_config::{Code, Severity};
use hcl_deps_semantics::Semantics;
use hcl_deps_semantics::graph::NodeId;
use hcl_deps_semantics::ordering::describe::inheritance;
use hcl_deps_semantics::ordering::{CreateFirst, written_flag};

use crate::Finding;

pub(super) fn check(semantics: &Semantics) -> Vec<Finding> {
    let judge = |(node, flag)| match flag {
        CreateFirst::Inherited(declarer) if semantics.flow.is_live(node) => {
            Some(finding(semantics, node, declarer))
        }
        _ => None,
    };
    semantics.create_first.resources().filter_map(judge).collect()
}

fn finding(semantics: &Semantics, node: NodeId, declarer: NodeId) -> Finding {
    let graph = &semantics.graph;
    let (address, source) = (graph.address(node), graph.address(declarer));
    let new = |severity, message| {
        Finding::new(graph, node, Code::CreateBeforeDestroyInherited, severity, message)
            .with_notes(inheritance(semantics, node))
    };
    let effect = "when it is replaced, the old and the new one exist together";
    match written_flag(graph.item(node)) {
        Some((refusal, _)) => new(
            Severity::Warning,
            format!("{address} says create_before_destroy = false but inherits true from {source}: {effect}"),
        )
        .pointing_at(refusal.at, "ignored")
        .with_help(format!("if two cannot exist at once, remove the flag from {source}; otherwise remove this line")),
        None => new(
            Severity::Hint,
            format!("{address} inherits create_before_destroy from {source}: {effect}"),
        )
        .with_help("make sure that a fixed name or address cannot clash with its replacement"),
    }
}
