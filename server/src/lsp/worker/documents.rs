//! Hands the texts of open documents to the workspace, but for those that are half typed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hcl_deps_config::model::FileKind;
use hcl_deps_config::project::SourceFile;

use super::half_typed::{Fault, Typed, syntax_fault};
use crate::lsp::client::encoding::BYTE_ORDER_MARK;
use crate::lsp::client::held::HeldBack;
use crate::lsp::client::places::{OpenFile, Places, Presence};
use crate::lsp::state::documents::{Document, Documents};
use crate::workspace::Workspace;

/// Takes in the documents at `paths`, and adds to those the ones that were held back. True if other
/// directories may be in use now.
pub fn follow(
    workspace: &mut Workspace,
    places: &mut Places,
    documents: &Documents,
    paths: &mut Vec<PathBuf>,
) -> bool {
    let mut rearranged = false;
    for path in paths.iter() {
        if !note(places, documents, path) {
            workspace.close(path);
            rearranged = true;
        }
    }
    // A save or an edit elsewhere may be all that they were waiting for.
    let held =
        places.open.iter().filter(|it| it.held.is_some() && it.presence != Presence::Deleted);
    let held =
        Vec::from_iter(held.map(|it| it.client_path.clone()).filter(|it| !paths.contains(it)));
    paths.splice(..0, held);

    let waiting =
        Vec::from_iter(places.open.iter_mut().filter(|it| paths.contains(&it.client_path)));
    let versions = Vec::from_iter(
        waiting.iter().map(|it| workspace.versions(&it.client_path, it.text.to_string())),
    );
    let faults = faults(workspace, documents, &waiting, &versions);
    for ((open, versions), fault) in waiting.into_iter().zip(versions).zip(faults) {
        open.held = versions.zip(fault).map(|([good, typed], Fault { at, message })| {
            Arc::new(HeldBack::new(good, typed, at, message))
        });
        if open.held.is_none() || !workspace.is_open(&open.client_path) {
            let text =
                open.held.as_ref().map_or_else(|| open.text.to_string(), |it| it.good.text.clone());
            rearranged |= workspace.set_open(&open.client_path, text);
        }
    }
    rearranged
}

/// False if it is closed.
fn note(places: &mut Places, documents: &Documents, path: &Path) -> bool {
    let known = places.open.extract_if(.., |open| open.client_path == path).next();
    let Some(Document { uri, version, text, .. }) = documents.get(path) else { return false };
    let mut open = known.unwrap_or_else(|| OpenFile::new(uri.clone(), path));
    open.has_byte_order_mark = text.get_char(0) == Some(BYTE_ORDER_MARK);
    (open.uri, open.version, open.text) = (uri, version, text);
    if open.presence == Presence::Deleted {
        open.presence = Presence::OnlyInEditor;
    }
    places.open.push(open);
    true
}

/// A text that is held back cannot mend another, so those are weighed again without it.
fn faults(
    workspace: &Workspace,
    documents: &Documents,
    open: &[&mut OpenFile],
    versions: &[Option<[Arc<SourceFile>; 2]>],
) -> Vec<Option<Fault>> {
    let mut faults = Vec::from_iter(versions.iter().map(|_| None));
    loop {
        let taken = || {
            versions
                .iter()
                .enumerate()
                .filter(|(at, _)| faults[*at].is_none())
                .filter_map(|(at, it)| Some((at, it.as_ref()?)))
        };
        let files =
            taken().map(|(_, [_, typed])| &**typed).filter(|it| it.kind != FileKind::TERRAGRUNT);
        let all = Typed { project: workspace.project(), files: files.collect() };
        let first = taken().find_map(|(at, [good, typed])| {
            let fault = if typed.kind == FileKind::TERRAGRUNT {
                syntax_fault(good, typed)
            } else {
                all.fault_of(typed)
            };
            // The text that a document is opened with is where its typing starts, unless it has no file.
            let is_typed = || documents.get(&open[at].client_path).is_some_and(|it| it.is_edited);
            let is_left_over = open[at].presence != Presence::OnDisk;
            Some((at, fault.filter(|_| (is_left_over || is_typed()) && !open[at].is_saved())?))
        });
        match first {
            Some((at, fault)) => faults[at] = Some(fault),
            None => return faults,
        }
    }
}
