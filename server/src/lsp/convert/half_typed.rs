//! Tells a `source` that is still being typed from one that is wrong.

use hcl_deps_check::Finding;
use hcl_deps_config::Code;
use hcl_deps_semantics::graph::{NodeId, NotAnalysed};

use crate::lsp::state::snapshot::Snapshot;
use crate::workspace::read_text;

/// On the way to `"./app"` or `"../../app"`, a module calls itself or its caller. That is no fault
/// until the `source` that closes the circle is saved.
pub fn is_passing_cycle(snapshot: &Snapshot, finding: &Finding) -> bool {
    let call = finding.node.filter(|_| finding.code == Code::DependencyCycle);
    let Some((call, root)) = call.zip(snapshot.analysis.root(&finding.root)) else { return false };
    let graph = &root.graph;
    let reason = graph.callee(call).and_then(|callee| graph.scope(callee).directory.as_ref().err());
    let is_unsaved = |call: NodeId| {
        graph.item(call).meta("source").is_some_and(|source| {
            let file = snapshot.analysis.project.file(source.at.file);
            let text = file.slice(file.span(source.value.at));
            let is_saved = || read_text(&file.real_path).is_ok_and(|saved| saved.contains(text));
            snapshot.places.document_of(file).is_some() && !is_saved()
        })
    };
    reason == Some(&NotAnalysed::CallsItself)
        && std::iter::once(call).chain(graph.enclosing_calls(call)).any(is_unsaved)
}
