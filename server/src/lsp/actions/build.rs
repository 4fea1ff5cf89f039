//! Computes the edit of an action that was listed earlier.

use std::collections::BTreeSet;

use hcl_deps_analysis::fixes::{self, FileEdit, Offer, Selection};
use hcl_deps_analysis::{Finding, Project, SourceFile};
use tower_lsp::lsp_types::{MessageType, WorkspaceEdit};

use super::edit;
use super::refused::Refused;
use crate::lsp::code_action_data::{CodeActionData, Digest, Task};
use crate::lsp::session::Session;
use crate::lsp::snapshot::Snapshot;
use crate::workspace::Fingerprint;

/// Builds an action's edit, and notes what to tell the user if they choose it.
pub fn build(
    session: &Session,
    snapshot: &Snapshot,
    title: &str,
    data: CodeActionData,
) -> Result<WorkspaceEdit, Refused> {
    let built = rewrite(snapshot, &data).and_then(|(files, effects)| {
        Ok((edit::workspace_edit(session, snapshot, &files)?, effects))
    });
    let report = match &built {
        Ok((_, effects)) if effects.is_empty() => None,
        Ok((_, effects)) => Some((MessageType::INFO, effects.join(" "))),
        Err(refused) => Some((MessageType::WARNING, format!("Not applied: {refused} ({title})"))),
    };
    session.reports.note(data, report);
    built.map(|(edit, _)| edit)
}

/// The edits, and what they change in behaviour. They are computed from the present text of every
/// file, so only the document that the user chose in must be as it was.
fn rewrite(
    snapshot: &Snapshot,
    data: &CodeActionData,
) -> Result<(Vec<FileEdit>, Vec<String>), Refused> {
    let analysis = &snapshot.analysis;
    let mut files = snapshot.files_at(&data.uri).into_iter();
    let file =
        files.next().filter(|file| Digest::of_text(file) == data.text).ok_or(Refused::Outdated)?;
    match &data.task {
        Task::Fix { finding, title, choice } => {
            let is_listed = |offer: &Offer| (&offer.title, &offer.choice) == (title, choice);
            let findings = snapshot.findings_at(file);
            let finding = (findings.iter())
                .find(|candidate| Digest::of_finding(candidate) == *finding)
                .filter(|finding| fixes::offers(analysis, finding).iter().any(is_listed));
            let fix = fixes::build(analysis, finding.ok_or(Refused::Outdated)?, *choice)?;
            Ok((fix.files, fix.effects))
        }
        Task::FixAll => Ok((safe_fixes(snapshot, file), Vec::new())),
    }
}

/// Only for findings that the user is shown, so that saving leaves those in a baseline alone.
fn safe_fixes(snapshot: &Snapshot, file: &SourceFile) -> Vec<FileEdit> {
    let before = &snapshot.analysis.project;
    let identity =
        |project: &Project, finding: &Finding| Fingerprint::of(project, finding, &file.path);
    let here = snapshot.findings_in(&[file.id].into_iter().collect());
    let shown: BTreeSet<_> = here.iter().map(|finding| identity(before, finding)).collect();
    let is_shown =
        |project: &Project, finding: &Finding| shown.contains(&identity(project, finding));
    let selection = Selection { file: Some(file.id), ..Selection::default() };
    let after = fixes::fix_all_where(&snapshot.analysis, &selection, &is_shown).analysis;
    fixes::changes(before, &after.project)
}
