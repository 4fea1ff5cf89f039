//! The action that writes a `moved` block for what looks like a rename of a block or a key.

use std::path::Path;

use hcl_deps_fix::refactor::{Move, add_moved_blocks};
use hcl_deps_impact::forecast::Remedy;
use rustc_hash::FxHashSet;
use tower_lsp::lsp_types::{CodeAction, CodeActionKind, Range};

use super::edit::{Refused, refactoring_edit};
use super::refused_with_reason;
use crate::lsp::convert::impact_view::ImpactView;
use crate::lsp::impact::Notice;
use crate::lsp::session::Session;
use crate::lsp::session::remedies::in_pool;
use crate::lsp::state::snapshot::Snapshot;
use crate::plain_text::clean;

/// None is preferred, since only the author knows whether it is the same object.
pub fn actions<'a>(
    session: &Session,
    snapshot: &'a Snapshot,
    real_path: &'a Path,
    asked: Range,
) -> Vec<CodeAction> {
    let view = ImpactView::new(snapshot);
    let lines = asked.start.line..=asked.end.line;
    let here = snapshot.impact.notices_in(real_path).filter(|notice| {
        !notice.remedies.is_empty() && lines.contains(&view.range(&notice.at).start.line)
    });
    let actions = |notice: &'a Notice| {
        let moves = moves(snapshot, notice);
        let title = match &moves[..] {
            [] => return None,
            [Move { from, to, .. }] => format!("Add a moved block from {from} to {to}"),
            _ => format!("Add {} moved blocks", moves.len()),
        };
        let action = CodeAction {
            title: clean(&title).into(),
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: view.diagnostic(notice).map(|diagnostic| vec![diagnostic]),
            ..Default::default()
        };
        let (applied, analysis) = (snapshot.impact.applied.as_ref()?, &snapshot.analysis);
        let readers = analysis.roots_reading(moves.iter().map(|it| it.after.file));
        let roots = FxHashSet::from_iter(readers.map(|it| it.path()));
        let written = in_pool(|| {
            add_moved_blocks(applied, &analysis.project, &moves, &|it| roots.contains(it))
        });
        Some(
            match written
                .map_err(Refused::Unsound)
                .and_then(|it| refactoring_edit(session, snapshot, &it))
            {
                Ok(edit) => vec![CodeAction { edit: Some(edit), ..action }],
                Err(why) => {
                    refused_with_reason(action, "Why is there no moved block?", &why.to_string())
                }
            },
        )
    };
    here.filter_map(actions).flatten().collect()
}

/// Every call of a module and every root asks for the same block.
fn moves(snapshot: &Snapshot, notice: &Notice) -> Vec<Move> {
    let mut moves = Vec::new();
    for remedy in snapshot.current_remedies(notice) {
        if let Remedy::Moved { from, to, more, after } = remedy {
            let all = [[from.clone(), to.clone()]].into_iter().chain(more.iter().cloned());
            moves.extend(all.map(|[from, to]| Move { from, to, after: *after }));
        }
    }
    let mut seen = FxHashSet::default();
    moves.retain(|it| seen.insert((it.from.clone(), it.to.clone(), it.after)));
    moves
}
