//! Decides which document shows each finding.

use std::path::Path;

use hcl_deps_analysis::FileKind;
use tower_lsp::lsp_types::{Diagnostic, PublishDiagnosticsParams};

use super::snapshot::{ByDocument, Snapshot};
use super::to_proto;
use crate::workspace::Problem;

/// By the client's path: every open configuration file, and every other file with a diagnostic.
pub fn by_document(snapshot: &Snapshot, problems: &[Problem]) -> ByDocument {
    let mut documents = ByDocument::new();
    for open in snapshot.places.open.iter().filter(|open| FileKind::of(&open.path).is_some()) {
        let empty = PublishDiagnosticsParams::new(open.uri.clone(), Vec::new(), Some(open.version));
        documents.insert(open.client_path.clone().into(), empty);
    }
    for group in snapshot.groups() {
        let (file, diagnostic) =
            (snapshot.file_of(group[0]), to_proto::diagnostic(snapshot, &group));
        let mut shown = false;
        for open in snapshot.places.showing(&file.real_path) {
            if let Some(document) = documents.get_mut(open.client_path.as_os_str()) {
                document.diagnostics.push(diagnostic.clone());
                shown = true;
            }
        }
        if !shown {
            add(&mut documents, snapshot, &file.path, diagnostic);
        }
    }
    for problem in problems {
        add(&mut documents, snapshot, &problem.path, to_proto::problem(problem));
    }
    documents
}

fn add(documents: &mut ByDocument, snapshot: &Snapshot, path: &Path, diagnostic: Diagnostic) {
    let empty = || PublishDiagnosticsParams::new(snapshot.places.path_uri(path), vec![], None);
    documents
        .entry(snapshot.places.spell(path).into())
        .or_insert_with(empty)
        .diagnostics
        .push(diagnostic);
}
