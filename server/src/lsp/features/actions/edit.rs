//! Turns the edits of a fix into one workspace edit, for exactly the text that was analysed.

use std::sync::Arc;

use hcl_deps_config::project::SourceFile;
use hcl_deps_fix::refactor::Refactoring;
use hcl_deps_fix::{FileEdit, Refusal};
use tower_lsp::lsp_types::{ChangeAnnotation, WorkspaceEdit};

use crate::lsp::convert::to_proto;
use crate::lsp::session::Session;
use crate::lsp::state::snapshot::Snapshot;
use crate::workspace::read_text;

/// Why an action that was listed has no edit.
#[derive(Debug, thiserror::Error)]
pub enum Refused {
    #[error("the text has changed; ask for the action again")]
    Outdated,
    #[error("other files have changed, and it is no longer on offer; ask for the actions again")]
    Withdrawn,
    #[error("{0} is half typed; finish or save it first")]
    HalfTyped(String),
    #[error(transparent)]
    Unsound(Refusal),
}

pub fn workspace_edit(
    session: &Session,
    snapshot: &Snapshot,
    files: &[FileEdit],
    annotation: Option<ChangeAnnotation>,
) -> Result<WorkspaceEdit, Refused> {
    let file = |it: &FileEdit| snapshot.analysis.project.files_kept_at(&it.path).next().cloned();
    let sources: Vec<_> = files.iter().map(file).collect::<Option<_>>().ok_or(Refused::Outdated)?;
    edit_of(session, snapshot, files, &sources, annotation)
}

pub fn refactoring_edit(
    session: &Session,
    snapshot: &Snapshot,
    of: &Refactoring,
) -> Result<WorkspaceEdit, Refused> {
    edit_of(session, snapshot, &of.files, &of.sources, None)
}

fn edit_of(
    session: &Session,
    snapshot: &Snapshot,
    files: &[FileEdit],
    sources: &[Arc<SourceFile>],
    annotation: Option<ChangeAnnotation>,
) -> Result<WorkspaceEdit, Refused> {
    let document =
        |(edit, file): (&FileEdit, &Arc<SourceFile>)| match snapshot.places.held(&file.real_path) {
            Some(_) => Err(Refused::HalfTyped(snapshot.places.label(&file.path))),
            None if !is_current(session, snapshot, file) => Err(Refused::Outdated),
            None => Ok(to_proto::document_edit(snapshot, file, &edit.edits)),
        };
    let documents = files.iter().zip(sources).map(document).collect::<Result<_, _>>()?;
    Ok(to_proto::workspace_edit(snapshot, documents, annotation))
}

/// A client checks versions at most, and files that are not open have none.
fn is_current(session: &Session, snapshot: &Snapshot, file: &SourceFile) -> bool {
    if let Some(open) = snapshot.places.showing(&file.real_path).next() {
        let now = session.documents.get(&open.client_path);
        return now.is_some_and(|document| document.version == open.version);
    }
    let is_current = read_text(&file.real_path).is_ok_and(|text| text == file.text);
    if !is_current {
        session.changed_on_disk(vec![file.real_path.to_path_buf()]);
    }
    is_current
}
