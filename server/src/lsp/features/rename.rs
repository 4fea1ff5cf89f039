//! `textDocument/rename`, which also writes the `moved` block.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hcl_deps_config::project::SourceFile;
use hcl_deps_fix::refactor;
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::lsp_types::*;

use super::actions::{as_message, refactoring_edit};
use crate::lsp::client::{from_proto, messages};
use crate::lsp::convert::positions;
use crate::lsp::session::Session;
use crate::lsp::session::remedies::Search;
use crate::lsp::state::snapshot::Snapshot;

/// The protocol's `RequestFailed`, whose message editors show.
const FAILED: ErrorCode = ErrorCode::ServerError(-32803);

fn refused(reason: impl std::fmt::Display) -> Error {
    Error {
        code: FAILED,
        message: as_message(&format!("Not renamed: {reason}.")).into(),
        data: None,
    }
}

pub fn prepare(
    session: &Session,
    snapshot: &Arc<Snapshot>,
    at: &TextDocumentPositionParams,
) -> Result<Range> {
    let (path, offset) = cursor(snapshot, at)?;
    let (file, span) = session
        .remedies
        .with_all_callers(snapshot, Search::Cached, |analysis| {
            refactor::name_at(analysis, &|path| snapshot.places.read(path), (&path, offset))
        })
        .map_err(refused)?;
    let [start, end] = [span.start, span.end].map(|it| positions::position(snapshot, &file, it));
    Ok(Range::new(start, end))
}

pub async fn rename(session: &Arc<Session>, params: RenameParams) -> Result<WorkspaceEdit> {
    let work = move |session: &Session, snapshot: &Arc<Snapshot>| {
        let (path, offset) = cursor(snapshot, &params.text_document_position)?;
        let renamed = session
            .remedies
            .with_all_callers(snapshot, Search::Afresh, |analysis| {
                let read = |path: &Path| snapshot.places.read(path);
                refactor::rename(analysis, &read, (&path, offset), params.new_name.trim())
            })
            .map_err(refused)?;
        Ok((refactoring_edit(session, snapshot, &renamed).map_err(refused)?, renamed.notes))
    };
    let (edit, notes) = session.read_for_fixes(work).await??;
    for note in notes {
        messages::show(&session.client, session.abilities, MessageType::INFO, as_message(&note))
            .await;
    }
    Ok(edit)
}

fn cursor(snapshot: &Snapshot, at: &TextDocumentPositionParams) -> Result<(PathBuf, usize)> {
    // Its new text may hold another user of the name.
    if let Some(waiting) = snapshot.places.half_typed() {
        return Err(refused(waiting));
    }
    let path = from_proto::path(&at.text_document.uri).ok_or_else(|| refused("this is no file"))?;
    let (_, path) = snapshot.places.resolve(&path);
    let file = SourceFile::beside(&path, snapshot.places.read(&path).unwrap_or_default());
    Ok((path, positions::offset(snapshot, &file, at.position) as usize))
}
