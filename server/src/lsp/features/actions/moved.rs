//! The action that writes a `moved` block for what looks like a rename.

use std::collections::BTreeSet;

use hcl_deps_config::project::SourceFile;
use hcl_deps_fix::add_moved_blocks;
use hcl_deps_impact::forecast::Remedy;
use hcl_deps_syntax::Anchor;
use tower_lsp::lsp_types::{CodeAction, CodeActionKind, Range};

use super::edit::workspace_edit;
use crate::lsp::convert::impact_view::ImpactView;
use crate::lsp::impact::Notice;
use crate::lsp::session::Session;
use crate::lsp::state::snapshot::Snapshot;
use crate::plain_text::clean;

/// None is preferred, since only the author knows whether it is the same object.
pub fn actions(
    session: &Session,
    snapshot: &Snapshot,
    file: &SourceFile,
    asked: Range,
) -> Vec<CodeAction> {
    let view = ImpactView::new(snapshot);
    let lines = asked.start.line..=asked.end.line;
    let here = snapshot.impact.notices_in(&file.real_path).filter(|notice| {
        !notice.remedies.is_empty() && lines.contains(&view.range(&notice.at).start.line)
    });
    let action = |notice| {
        let moves = moves(snapshot, notice);
        let title = match &moves[..] {
            [] => return None,
            [(from, to, _)] => format!("Add a moved block from {from} to {to}"),
            _ => format!("Add {} moved blocks", moves.len()),
        };
        let files = add_moved_blocks(&snapshot.analysis.project, &moves).ok()?;
        Some(CodeAction {
            title: clean(&title).into(),
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: view.diagnostic(notice).map(|diagnostic| vec![diagnostic]),
            edit: Some(workspace_edit(session, snapshot, &files, None).ok()?),
            ..Default::default()
        })
    };
    here.filter_map(action).collect()
}

/// Every call of a module and every root asks for the same block.
fn moves(snapshot: &Snapshot, notice: &Notice) -> Vec<(String, String, Anchor)> {
    let is_current = |root| {
        snapshot.analysis.root(root).and_then(|root| snapshot.impact.forecast_of(root)).is_some()
    };
    let moves = notice.remedies.iter().filter_map(|(root, remedy)| match remedy {
        Remedy::Moved { from, to, after } if is_current(root) => {
            Some((from.to_string(), to.to_string(), *after))
        }
        _ => None,
    });
    BTreeSet::from_iter(moves).into_iter().collect()
}
