//! Holds back the second step of a gate while it is plain that the first is not applied.

use hcl_deps_check::Finding;
use hcl_deps_impact::forecast::Action;
use hcl_deps_semantics::waits::gates::is_gate;

use crate::lsp::state::snapshot::Snapshot;
use crate::workspace::read_text;

/// Why it is too early, as a clause.
pub fn not_yet_applied(snapshot: &Snapshot, finding: &Finding) -> Option<String> {
    let root = snapshot.analysis.root(&finding.root)?;
    let graph = &root.graph;
    let predictions = snapshot.impact.forecast_of(root).map_or(&[][..], |it| &it.predictions);
    graph.nodes().filter(|&it| is_gate(graph, it)).find_map(|gate| {
        let (item, address) = (graph.item(gate), graph.address_of(gate));
        let file = snapshot.analysis.project.file(item.at().file);
        let header = file.slice(file.span(item.header()));
        if !read_text(&file.real_path).is_ok_and(|saved| saved.contains(header)) {
            return Some(format!(
                "the gate is not saved yet; save {}, and apply it",
                snapshot.places.label(&file.path)
            ));
        }
        let is_new =
            predictions.iter().any(|it| it.action == Action::Create && it.address == address);
        is_new.then(|| format!("the next plan would still create {address}; apply it, and commit"))
    })
}
