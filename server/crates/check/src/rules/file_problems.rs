//! `syntax-error`, `limit-exceeded` and `unreadable-input`: what was left out of a file, and why.

use hcl_deps_config::{Code, Severity};
use hcl_deps_semantics::Semantics;
use hcl_deps_semantics::graph::Graph;
use hcl_deps_syntax::{Anchor, ProblemKind};

use crate::Finding;

pub(super) fn check(semantics: &Semantics) -> Vec<Finding> {
    let graph = &semantics.graph;
    let mut findings = Vec::new();
    for (_, scope) in graph.distinct_modules() {
        for (at, (kind, message)) in scope.module.files.iter().flat_map(|file| {
            let anchors = (0..).map(|index| Anchor::of_problem(file.id, index));
            anchors.zip(&file.problems)
        }) {
            let code = match kind {
                ProblemKind::Syntax => Code::SyntaxError,
                ProblemKind::Limit => Code::LimitExceeded,
                ProblemKind::Unreadable => Code::UnreadableInput,
            };
            let (path, message) = (graph.root.path.clone(), message.clone());
            findings.push(Finding {
                address: scope.call.map(|call| graph.address(call)).unwrap_or_default(),
                ..Finding::in_file(path, at, code, Severity::Error, message)
            });
        }
    }
    findings.extend(unreadable_tables(graph));
    findings
}

/// A table is no configuration file, so each is reported at the first block that would use it.
fn unreadable_tables(graph: &Graph) -> impl Iterator<Item = Finding> {
    graph.tables().own().unreadable.iter().filter_map(|(provider, fault)| {
        let mut typed = graph.nodes().filter(|&node| graph.kind(node).has_type());
        let user = typed.find(|&node| graph.provider_of(node) == **provider)?;
        let message = format!("{fault}, so that table is not used");
        let finding = Finding::new(graph, user, Code::UnreadableInput, Severity::Warning, message);
        let help = "make the table again with `hcl-deps providers measure`, or delete it";
        Some(finding.with_help(help))
    })
}
