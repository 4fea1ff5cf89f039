//! Computes the edit of an action that was listed earlier.

use std::collections::BTreeSet;
use std::sync::Arc;

use hcl_deps_check::Finding;
use hcl_deps_config::project::{Project, SourceFile};
use hcl_deps_fix::{FileEdit, Fix, Selection};
use tower_lsp::lsp_types::{ChangeAnnotation, MessageType, WorkspaceEdit};

use super::edit::{Refused, workspace_edit};
use super::words::{self, Words};
use crate::lsp::client::messages::in_one_line;
use crate::lsp::session::Session;
use crate::lsp::session::action_reports::Report;
use crate::lsp::session::code_action_data::{CodeActionData, Digest, Task};
use crate::lsp::session::remedies::Search;
use crate::lsp::state::snapshot::Snapshot;
use crate::plain_text::clean;
use crate::refusals;
use crate::workspace::Fingerprint;

/// Builds an action's edit, and notes what to tell the user if they choose it.
pub fn build(
    session: &Session,
    snapshot: &Arc<Snapshot>,
    title: &str,
    data: CodeActionData,
    search: Search,
) -> Result<WorkspaceEdit, Refused> {
    let built = edit_and_message(session, snapshot, &data, search);
    let told = match &built {
        Ok((_, words)) => words.clone().map(|words| (MessageType::INFO, words)),
        Err(refused) => Some((MessageType::WARNING, words::refusal(refused, title))),
    };
    let report = told.map(|(kind, Words { text, summaries })| {
        let has_room = snapshot.abilities.shows_long_messages;
        let shown = if has_room { text.clone() } else { in_one_line(&text, &summaries) };
        Report { kind, text: words::as_message(&text), shown: words::as_message(&shown) }
    });
    session.reports.note(data, report);
    built.map(|(edit, _)| edit)
}

/// The edit is computed from the present text of every file, so only the document that the user
/// chose in must be as it was.
fn edit_and_message(
    session: &Session,
    snapshot: &Arc<Snapshot>,
    data: &CodeActionData,
    search: Search,
) -> Result<(WorkspaceEdit, Option<Words>), Refused> {
    let mut files = snapshot.files_at(&data.uri).into_iter();
    let file =
        files.next().filter(|file| Digest::of_text(file) == data.text).ok_or(Refused::Outdated)?;
    let Task::Fix { finding, title, form } = &data.task else {
        return Ok((workspace_edit(session, snapshot, &safe_fixes(snapshot, file), None)?, None));
    };
    let findings = snapshot.findings_at(file);
    let finding = findings.iter().find(|candidate| Digest::of_finding(candidate) == *finding);
    let finding = finding.ok_or(Refused::Outdated)?;
    let remedies = session.remedies.of(snapshot, finding, search);
    let listed = remedies.fixes.iter().find(|fix| fix.title == *title).cloned().map(Ok);
    let refused = || refusals::of_form(&remedies, form.as_ref().and_then(|form| form.parse().ok()));
    let chosen = match remedies.are_drafts {
        true => session.remedies.verify_draft(snapshot, finding, title),
        false => listed.or_else(|| refused().cloned().map(Err)),
    };
    let fix = &chosen.ok_or(Refused::Withdrawn)?.map_err(Refused::Unsound)?;
    Ok((workspace_edit(session, snapshot, &fix.files, annotation(fix))?, words::after(fix)))
}

/// Lets an editor show an edit over several files before it makes it.
fn annotation(fix: &Fix) -> Option<ChangeAnnotation> {
    (fix.files.len() > 1).then(|| ChangeAnnotation {
        label: clean(&fix.title).into_owned(),
        description: fix.assumes.as_deref().map(|text| clean(text).into_owned()),
        needs_confirmation: Some(!fix.is_proven()),
    })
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
    let after = hcl_deps_fix::fix_all_where(&snapshot.analysis, &selection, &is_shown).analysis;
    hcl_deps_fix::changes(before, &after.project)
}
