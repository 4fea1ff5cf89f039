//! The graph as a list: each node, then what it depends on.

use std::io::{self, Write};

use hcl_deps_semantics::graph::NodeId;

use super::view::View;
use crate::cli::output::{BOLD, DIM, Output, WARNING, clean};

pub(super) fn write(out: &mut Output, view: &View) -> io::Result<()> {
    let (bold, dim, stress) = (out.style(BOLD), out.style(DIM), out.style(WARNING));
    let place =
        |span| clean(&view.loaded.paths.line(&view.loaded.analysis.project, span)).into_owned();
    for node in view.nodes() {
        let header = place(view.graph.item(node).header());
        writeln!(out, "{bold}{}{bold:#}  {dim}{header}{dim:#}", clean(view.id(node)))?;
        for edge in view.telling_edges(node) {
            let (kind, at) = (view.kind(node, edge), place(view.graph.edge_anchor(node, edge)));
            writeln!(out, "  -> {}  {dim}{kind}, {at}{dim:#}", clean(view.id(edge.node)))?;
        }
        for remark in remarks(view, node) {
            writeln!(out, "  {stress}{}{stress:#}", clean(&remark))?;
        }
    }
    Ok(())
}

fn remarks(view: &View, node: NodeId) -> impl Iterator<Item = String> {
    let awaited = view.waits_for(node).into_iter().flatten();
    (awaited.map(|address| format!("waits for {address}")))
        .chain(view.is_always_deferred(node).then(|| "deferred in every plan".to_owned()))
        .chain(view.create_before_destroy(node).map(|how| format!("create_before_destroy {how}")))
}
