//! `syntax-error`, `limit-exceeded` and `unreadable-input`: what was left out of a file, and why.

use std::sync::Arc;

use hcl_deps_syntax::{Anchor, ProblemKind};
use rustc_hash::FxHashSet;

use crate::{Code, Finding, Severity, Unit};

pub(super) fn check(unit: &Unit) -> Vec<Finding> {
    let graph = &unit.graph;
    let mut seen = FxHashSet::default();
    let mut findings = Vec::new();
    for (_, scope) in graph.scopes().filter(|(_, scope)| seen.insert(Arc::as_ptr(&scope.module))) {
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
    findings
}
