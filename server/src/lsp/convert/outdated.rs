//! Finds the texts whose diagnostics an edit may have changed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hcl_deps_check::Finding;
use hcl_deps_semantics::explanation::Note;
use hcl_deps_syntax::FileId;
use rustc_hash::FxHashSet;

use super::to_proto;
use crate::lsp::state::snapshot::Snapshot;

/// By real path, after edits to the open `documents`. `None` if more than texts has changed.
pub fn texts<'a>(
    before: &Snapshot,
    now: &'a Snapshot,
    documents: &[PathBuf],
) -> Option<FxHashSet<&'a Path>> {
    let project = &now.analysis.project;
    let edited = project.edited_since(&before.analysis.project)?;
    // A document may have a new version or byte order mark although its file is the same.
    let open = documents.iter().filter_map(|path| now.places.open_at(path));
    let mut texts: FxHashSet<&Path> = open.map(|open| &*open.real_path).collect();
    texts.extend(edited.iter().map(|file| &*file.real_path));

    let edited = texts.iter().flat_map(|path| project.files_kept_at(path)).map(|file| file.id);
    let mut others = with_moved_notes(before, now, &edited.collect());
    others.extend(with_other_findings(before, now));
    others.extend(reading_other_roots(before, now));
    texts.extend(others.into_iter().map(|file| &*project.file(file).real_path));
    Some(texts)
}

/// The other files with a finding that points to a place which has moved in an `edited` file.
fn with_moved_notes(
    before: &Snapshot,
    now: &Snapshot,
    edited: &FxHashSet<FileId>,
) -> FxHashSet<FileId> {
    let has_moved = |&Note { at, .. }: &Note| {
        edited.contains(&at.file) && to_proto::location(before, at) != to_proto::location(now, at)
    };
    let mut files = FxHashSet::default();
    for root in now.analysis.roots_reading(edited.iter().copied()) {
        for Finding { at, related, .. } in root.findings.iter() {
            let is_known = || edited.contains(&at.file) || files.contains(&at.file);
            if !related.is_empty() && !is_known() && related.iter().any(has_moved) {
                files.insert(at.file);
            }
        }
    }
    files
}

fn with_other_findings(before: &Snapshot, now: &Snapshot) -> Vec<FileId> {
    let mut files = Vec::new();
    for (old, new) in now.analysis.roots.replaced_since(&before.analysis.roots) {
        if Arc::ptr_eq(&old.findings, &new.findings) {
            continue;
        }
        let [old, new] = [old, new].map(|root| {
            let mut findings = Vec::from_iter(root.findings.iter());
            findings.sort_by_key(|finding| finding.at.file);
            findings
        });
        let all = FxHashSet::from_iter(old.iter().chain(&new).map(|finding| finding.at.file));
        files.extend(all.into_iter().filter(|&file| {
            let (old, new) = (part_in(&old, file), part_in(&new, file));
            old.len() != new.len() || !old.iter().zip(new).all(|(old, new)| reads_alike(old, new))
        }));
    }
    files
}

/// The files of the roots whose findings about the outputs of other roots may have changed.
fn reading_other_roots(before: &Snapshot, now: &Snapshot) -> Vec<FileId> {
    let (old, new) = (&before.analysis, &now.analysis);
    let mut roots =
        Vec::from_iter(new.roots.replaced_since(&old.roots).flat_map(|(old, new)| [old, new]));
    if !new.has_interfaces_of(old) {
        roots.extend(new.roots.iter());
    }
    roots.into_iter().flat_map(|root| root.files_reading_outputs()).collect()
}

fn part_in<'a>(sorted: &'a [&'a Finding], file: FileId) -> &'a [&'a Finding] {
    let start = sorted.partition_point(|finding| finding.at.file < file);
    &sorted[start..sorted.partition_point(|finding| finding.at.file <= file)]
}

/// For two findings of one root. A new block renumbers the nodes, which no diagnostic shows.
fn reads_alike(old: &Finding, new: &Finding) -> bool {
    let Finding {
        root: _,
        node: _,
        label: _,
        awaited: _,
        code,
        severity,
        address,
        at,
        message,
        related,
        help,
        replaces,
        victims,
        retold,
        mending: _,
    } = old;
    (code, severity, address, at, retold)
        == (&new.code, &new.severity, &new.address, &new.at, &new.retold)
        && (message, related, help, replaces, victims)
            == (&new.message, &new.related, &new.help, &new.replaces, &new.victims)
}
