//! Turns the edits of a fix into one workspace edit, for exactly the text that was analysed.

use hcl_deps_config::project::SourceFile;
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
    #[error(transparent)]
    Unsound(Refusal),
}

pub fn workspace_edit(
    session: &Session,
    snapshot: &Snapshot,
    files: &[FileEdit],
    annotation: Option<ChangeAnnotation>,
) -> Result<WorkspaceEdit, Refused> {
    let document = |edit: &FileEdit| {
        let file = snapshot.analysis.project.files().find(|file| file.real_path == edit.path);
        let current = file.filter(|file| is_current(session, snapshot, file));
        current.map(|file| to_proto::document_edit(snapshot, file, &edit.edits))
    };
    let documents = files.iter().map(document).collect::<Option<_>>().ok_or(Refused::Outdated)?;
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
