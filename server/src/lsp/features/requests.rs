//! Answers to the requests that only read a snapshot.

use hcl_deps_views::lenses::{Lens, lenses};
use hcl_deps_views::{across_roots, hints, hover};
use rustc_hash::FxHashSet;
use tower_lsp::lsp_types::*;

use crate::lsp::client::from_proto;
use crate::lsp::convert::impact_view::ImpactView;
use crate::lsp::convert::{positions, to_proto};
use crate::lsp::impact::Level;
use crate::lsp::state::snapshot::Snapshot;

pub fn inlay_hints(snapshot: &Snapshot, params: &InlayHintParams) -> Vec<InlayHint> {
    let mut shown: Vec<InlayHint> = Vec::new();
    let files = snapshot.files_at(&params.text_document.uri);
    for file in files.iter().filter(|_| snapshot.features.inlay_hints) {
        let [start, end] =
            [params.range.start, params.range.end].map(|at| positions::offset(snapshot, file, at));
        let mut hints = hints::hints(&snapshot.analysis, file.id);
        hints.retain(|hint| (start..=end).contains(&file.span(hint.anchor).end));
        let mut hints: Vec<_> = hints.iter().map(|h| to_proto::inlay_hint(snapshot, h)).collect();
        // A module that links to this file adds only what the earlier ones left unsaid.
        hints.retain(|hint| shown.iter().all(|earlier| earlier.position != hint.position));
        shown.extend(hints);
    }
    add_hints_of_edits(snapshot, params, &mut shown);
    shown
}

fn add_hints_of_edits(snapshot: &Snapshot, params: &InlayHintParams, shown: &mut Vec<InlayHint>) {
    let path = from_proto::path(&params.text_document.uri);
    let Some(path) = path.filter(|_| snapshot.features.inlay_hints) else { return };
    let (_, real_path) = snapshot.places.resolve(&path);
    for (level, hint) in ImpactView::new(snapshot).hints(&real_path) {
        if level == Level::Reached {
            shown.retain(|other| other.position != hint.position);
        }
        if (params.range.start..=params.range.end).contains(&hint.position) {
            shown.push(hint);
        }
    }
    shown.sort_by_key(|hint| hint.position);
}

pub fn hover(snapshot: &Snapshot, at: &TextDocumentPositionParams) -> Option<Hover> {
    snapshot.files_at(&at.text_document.uri).into_iter().find_map(|file| {
        let offset = positions::offset(snapshot, file, at.position);
        Some(to_proto::hover(snapshot, &hover::hover(&snapshot.analysis, file.id, offset)?))
    })
}

/// Only across roots. Within one, that is the job of terraform-ls.
pub fn definitions(snapshot: &Snapshot, at: &TextDocumentPositionParams) -> Option<Vec<Location>> {
    let file = *snapshot.files_at(&at.text_document.uri).first()?;
    let offset = positions::offset(snapshot, file, at.position);
    let found = across_roots::definitions(&snapshot.analysis, file.id, offset);
    (!found.is_empty())
        .then(|| found.into_iter().map(|it| to_proto::location(snapshot, it)).collect())
}

pub fn code_lenses(snapshot: &Snapshot, uri: &Url) -> Vec<CodeLens> {
    let lenses = if snapshot.features.code_lens { lenses_in(snapshot, uri) } else { Vec::new() };
    lenses.iter().map(|lens| to_proto::code_lens(snapshot, uri, lens)).collect()
}

pub fn lenses_in(snapshot: &Snapshot, uri: &Url) -> Vec<Lens> {
    let mut shown: Vec<Lens> = Vec::new();
    for file in snapshot.files_at(uri) {
        let mut lenses = lenses(&snapshot.analysis, file.id);
        let start = |lens: &Lens| snapshot.analysis.project.span(lens.at).start;
        let taken: FxHashSet<u32> = shown.iter().map(start).collect();
        lenses.retain(|lens| !taken.contains(&start(lens)));
        shown.extend(lenses);
    }
    shown
}
