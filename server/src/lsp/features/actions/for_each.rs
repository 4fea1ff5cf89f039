//! The action that turns `count` over a list into `for_each`.

use std::sync::Arc;

use hcl_deps_config::project::SourceFile;
use hcl_deps_fix::refactor::{counts_over_a_list, to_for_each};
use serde_json::json;
use tower_lsp::lsp_types::{CodeAction, CodeActionKind, Range};

use super::edit::refactoring_edit;
use super::{as_message, refused_with_reason, running};
use crate::lsp::client::names::SHOW_REASON;
use crate::lsp::convert::to_proto;
use crate::lsp::session::Session;
use crate::lsp::session::remedies::Search;
use crate::lsp::state::snapshot::Snapshot;

/// On the header of a block, and on its `count`.
pub fn actions(
    session: &Session,
    snapshot: &Arc<Snapshot>,
    file: &SourceFile,
    asked: Range,
) -> Vec<CodeAction> {
    let is_asked = |at| to_proto::range(snapshot, at).start.line == asked.start.line;
    let mut items = file.lowered.items.iter().filter(|it| counts_over_a_list(it));
    let Some(item) =
        items.find(|it| is_asked(it.header()) || it.repetition().is_some_and(|it| is_asked(it.at)))
    else {
        return Vec::new();
    };
    let title = "Turn count into for_each, with moved blocks".to_owned();
    let action =
        CodeAction { title, kind: Some(CodeActionKind::REFACTOR_REWRITE), ..Default::default() };
    let done =
        session.remedies.with_all_callers(snapshot, Search::Afresh, |all| to_for_each(all, item));
    let edit = done.map_err(|it| it.to_string()).and_then(|it| {
        Ok((refactoring_edit(session, snapshot, &it).map_err(|it| it.to_string())?, it.notes))
    });
    match edit {
        Ok((edit, notes)) if notes.is_empty() => vec![CodeAction { edit: Some(edit), ..action }],
        Ok((edit, notes)) => {
            let action = CodeAction { edit: Some(edit), ..action };
            vec![running(action, SHOW_REASON, Some(json!(as_message(&notes.join(" ")))))]
        }
        Err(reason) => refused_with_reason(action, "Why can count not become for_each?", &reason),
    }
}
