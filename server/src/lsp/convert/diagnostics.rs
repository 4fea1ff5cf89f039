//! Decides which document shows each finding.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

use hcl_deps_check::grouped;
use hcl_deps_config::model::FileKind;
use hcl_deps_syntax::FileId;
use rustc_hash::FxHashSet;
use tower_lsp::lsp_types::{Diagnostic, PublishDiagnosticsParams};

use super::impact_view::ImpactView;
use super::to_proto;
use crate::lsp::client::places::{OpenFile, Places, Presence};
use crate::lsp::state::snapshot::Snapshot;
use crate::workspace::Problem;

/// By the client's path. Strings compare far quicker than paths.
pub type ByDocument = BTreeMap<OsString, PublishDiagnosticsParams>;

#[derive(Debug)]
pub struct Diagnostics {
    /// Each with all of its diagnostics, which may be none.
    pub documents: ByDocument,
    /// Whether the other documents have none. If not, they keep theirs.
    pub is_complete: bool,
}

impl Diagnostics {
    /// Every open configuration file, and every other file with a diagnostic.
    pub fn of_workspace(snapshot: &Snapshot, problems: &ByDocument) -> Self {
        let mut documents = of_open_files(snapshot, snapshot.places.open.iter());
        let files = snapshot.analysis.project.files().map(|file| file.id).collect();
        add_findings(&mut documents, snapshot, &files);
        add_notices(&mut documents, snapshot, |_| true);
        for (path, of_problems) in problems {
            (documents.entry(path.clone()))
                .and_modify(|known| known.diagnostics.extend_from_slice(&of_problems.diagnostics))
                .or_insert_with(|| of_problems.clone());
        }
        Self { documents, is_complete: true }
    }

    /// Every document that shows a text kept at one of `real_paths`.
    pub fn of_texts(
        snapshot: &Snapshot,
        problems: &ByDocument,
        real_paths: &FxHashSet<&Path>,
    ) -> Self {
        let Snapshot { analysis, places, .. } = snapshot;
        let open = places.open.iter().filter(|open| real_paths.contains(&*open.real_path));
        let (mut documents, mut files) = (of_open_files(snapshot, open), FxHashSet::default());
        for file in real_paths.iter().flat_map(|path| analysis.project.files_kept_at(path)) {
            // Named even if nothing is found there, so that what it showed is cleared.
            diagnostics_at(&mut documents, places, &file.path);
            files.insert(file.id);
        }
        for path in
            real_paths.iter().filter(|path| analysis.project.files_kept_at(path).next().is_none())
        {
            show(&mut documents, places, (path, path), None);
        }
        add_findings(&mut documents, snapshot, &files);
        add_notices(&mut documents, snapshot, |path| real_paths.contains(path));
        for (path, document) in &mut documents {
            let of_problems = problems.get(path).into_iter().flat_map(|known| &known.diagnostics);
            document.diagnostics.extend(of_problems.cloned());
        }
        Self { documents, is_complete: false }
    }
}

pub fn of_problems(places: &Places, problems: &[Problem]) -> ByDocument {
    let mut documents = ByDocument::new();
    for problem in problems {
        diagnostics_at(&mut documents, places, &problem.path).push(to_proto::problem(problem));
    }
    documents
}

fn of_open_files<'a>(snapshot: &Snapshot, open: impl Iterator<Item = &'a OpenFile>) -> ByDocument {
    let document = |open: &OpenFile| {
        let held = open.held.iter().filter(|_| open.presence != Presence::Deleted);
        let diagnostics = held.map(|it| to_proto::half_typed(snapshot, it)).collect();
        let document =
            PublishDiagnosticsParams::new(open.uri.clone(), diagnostics, Some(open.version));
        (open.client_path.clone().into(), document)
    };
    open.filter(|it| FileKind::of(&it.path).is_some() || it.held.is_some()).map(document).collect()
}

fn add_findings(documents: &mut ByDocument, snapshot: &Snapshot, files: &FxHashSet<FileId>) {
    for group in grouped(&snapshot.analysis.project, &snapshot.findings_in(files)) {
        let file = snapshot.analysis.project.file(group[0].at.file);
        let diagnostic = to_proto::diagnostic(snapshot, &group);
        show(documents, &snapshot.places, (&file.path, &file.real_path), Some(diagnostic));
    }
}

fn add_notices(documents: &mut ByDocument, snapshot: &Snapshot, is_wanted: impl Fn(&Path) -> bool) {
    let view = ImpactView::new(snapshot);
    for notice in snapshot.impact.notices.iter().filter(|notice| is_wanted(&notice.at.real_path)) {
        let (Some(diagnostic), at) = (view.diagnostic(notice), &notice.at) else { continue };
        show(documents, &snapshot.places, (&at.path, &at.real_path), Some(diagnostic));
    }
}

/// In each open document of a file, or else under its path. `None` only names those documents.
fn show(
    documents: &mut ByDocument,
    places: &Places,
    (path, real_path): (&Path, &Path),
    diagnostic: Option<Diagnostic>,
) {
    let mut showing = places.showing(real_path).peekable();
    if showing.peek().is_none() {
        return diagnostics_at(documents, places, path).extend(diagnostic);
    }
    for open in showing {
        let empty = || PublishDiagnosticsParams::new(open.uri.clone(), vec![], None);
        let document = documents.entry(open.client_path.clone().into()).or_insert_with(empty);
        document.diagnostics.extend(diagnostic.clone());
    }
}

fn diagnostics_at<'a>(
    documents: &'a mut ByDocument,
    places: &Places,
    path: &Path,
) -> &'a mut Vec<Diagnostic> {
    let empty = || PublishDiagnosticsParams::new(places.path_uri(path), vec![], None);
    &mut documents.entry(places.spell(path).into()).or_insert_with(empty).diagnostics
}
