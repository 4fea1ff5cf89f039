//! The graph as JSON, with every edge.

use std::io;

use hcl_deps_config::Engine;
use hcl_deps_knowledge::Version;
use hcl_deps_semantics::graph::NodeId;
use serde::Serialize;

use super::view::View;
use crate::cli::output::Output;
use crate::cli::paths::Location;

#[derive(Serialize)]
struct Document<'a> {
    root: String,
    engine: Engine,
    engine_version: Option<String>,
    nodes: Vec<Node<'a>>,
    edges: Vec<Edge<'a>>,
}

#[derive(Serialize)]
struct Node<'a> {
    id: &'a str,
    address: String,
    kind: &'static str,
    #[serde(flatten)]
    location: Location,
    #[serde(skip_serializing_if = "Option::is_none")]
    waits_for: Option<Vec<String>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    always_deferred: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    create_before_destroy: Option<&'static str>,
}

#[derive(Serialize)]
struct Edge<'a> {
    from: &'a str,
    to: &'a str,
    kind: &'static str,
    #[serde(flatten)]
    location: Location,
}

pub(super) fn write(out: &mut Output, view: &View) -> io::Result<()> {
    let (graph, paths) = (view.graph, &view.loaded.paths);
    let location = |span| paths.location(&view.loaded.analysis.project, span);
    let node = |node: NodeId| Node {
        id: view.id(node),
        address: graph.address(node),
        kind: graph.kind(node).as_str(),
        location: location(graph.item(node).header()),
        waits_for: view.waits_for(node),
        always_deferred: view.is_always_deferred(node),
        create_before_destroy: view.create_before_destroy(node),
    };
    let edges = |from: NodeId| {
        view.edges(from).map(move |edge| Edge {
            from: view.id(from),
            to: view.id(edge.node),
            kind: view.kind(from, edge),
            location: location(graph.edge_anchor(from, edge)),
        })
    };
    out.json(&Document {
        root: paths.show(&graph.root.path),
        engine: graph.engine,
        engine_version: graph.root.setup.engine_version.as_ref().map(Version::to_string),
        nodes: view.nodes().map(node).collect(),
        edges: view.nodes().flat_map(edges).collect(),
    })
}
