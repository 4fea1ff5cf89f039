//! Code actions. Listing builds no rewrite, unless the client cannot ask for one later.

mod build;
mod edit;
mod ignore;
mod refused;

use hcl_deps_analysis::fixes::{self, Offer, Safety};
use hcl_deps_analysis::{Finding, grouped};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use serde_json::json;
use tower_lsp::jsonrpc::{self, Error};
use tower_lsp::lsp_types::*;

use super::code_action_data::{CodeActionData, Digest, Task};
use super::names::{EXPLAIN_RULE, FIX_ALL, REPORT_ACTION};
use super::session::Session;
use super::snapshot::Snapshot;
use super::to_proto;
use build::build;
use refused::Refused;

pub fn list(
    session: &Session,
    snapshot: &Snapshot,
    params: &CodeActionParams,
) -> CodeActionResponse {
    let uri = &params.text_document.uri;
    let Some(file) = snapshot.files_at(uri).first().copied() else { return Vec::new() };
    let menu = Menu { session, snapshot, uri, text: Digest::of_text(file) };
    let findings = snapshot.findings_at(file);
    let groups = grouped(&snapshot.analysis.project, &findings);

    let mut actions = Vec::new();
    if is_asked_for(&params.context, &CodeActionKind::QUICKFIX) {
        let mut here: Vec<_> = groups.iter().filter(|g| menu.is_on(g[0], params.range)).collect();
        here.sort_by_key(|group| std::cmp::Reverse(group[0].severity));
        actions.extend(here.iter().flat_map(|group| menu.fixes(group)));
        // The findings of one rule share their explanation, and on one line their comment.
        let (mut lines, mut codes) = (FxHashSet::default(), FxHashSet::default());
        here.retain(|group| lines.insert((group[0].code, menu.line_of(group[0]))));
        actions.extend(here.iter().filter_map(|group| menu.ignore(group)));
        here.retain(|group| codes.insert(group[0].code));
        actions.extend(here.iter().map(|group| menu.explain(group)));
    }
    // Editors ask on every cursor move, and show no source action then.
    let is_idle = params.context.only.is_none()
        && params.context.trigger_kind == Some(CodeActionTriggerKind::AUTOMATIC);
    if !is_idle && is_asked_for(&params.context, &FIX_ALL) {
        actions
            .extend(groups.iter().any(|group| menu.has_safe_fix(group[0])).then(|| menu.fix_all()));
    }
    actions.retain(|action| action.disabled.is_none() || snapshot.abilities.disabled_actions);
    without_repeats(actions).into_iter().map(CodeActionOrCommand::CodeAction).collect()
}

pub fn resolve(
    session: &Session,
    snapshot: &Snapshot,
    action: CodeAction,
) -> jsonrpc::Result<CodeAction> {
    let data = action.data.as_ref().and_then(|data| CodeActionData::deserialize(data).ok());
    let Some(data) = data else { return Ok(action) };
    match build(session, snapshot, &action.title, data) {
        Ok(edit) => Ok(CodeAction { edit: Some(edit), ..action }),
        Err(refused @ Refused::Outdated) => {
            Err(Error { message: refused.to_string().into(), ..Error::content_modified() })
        }
        Err(refused) => Ok(disabled(action, refused.to_string())),
    }
}

/// Kinds are dotted paths, and asking for one asks for all below it.
fn is_asked_for(context: &CodeActionContext, kind: &CodeActionKind) -> bool {
    let covers = |asked: &CodeActionKind| {
        let rest = kind.as_str().strip_prefix(asked.as_str());
        asked.as_str().is_empty()
            || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    context.only.as_ref().is_none_or(|only| only.is_empty() || only.iter().any(covers))
}

/// Several findings may lead to the same edit, or to the same refusal.
fn without_repeats(mut actions: Vec<CodeAction>) -> Vec<CodeAction> {
    // An edit has no hash, so only those of actions that are otherwise alike are compared.
    let mut kept = FxHashMap::<_, Vec<Option<WorkspaceEdit>>>::default();
    actions.retain(|CodeAction { title, data, edit, .. }| {
        let edits = kept.entry((title.clone(), data.clone())).or_default();
        let is_new = !edits.contains(edit);
        edits.extend(is_new.then(|| edit.clone()));
        is_new
    });
    actions
}

fn disabled(action: CodeAction, reason: String) -> CodeAction {
    let disabled = Some(CodeActionDisabled { reason });
    CodeAction { disabled, edit: None, is_preferred: None, ..action }
}

struct Menu<'a> {
    session: &'a Session,
    snapshot: &'a Snapshot,
    uri: &'a Url,
    text: Digest,
}

impl Menu<'_> {
    /// By lines, since a terminal editor's cursor may rest anywhere on one.
    fn is_on(&self, finding: &Finding, asked: Range) -> bool {
        let found = to_proto::range(self.snapshot, finding.at);
        found.start.line <= asked.end.line && asked.start.line <= found.end.line
    }

    fn line_of(&self, finding: &Finding) -> u32 {
        to_proto::range(self.snapshot, finding.at).start.line
    }

    fn quick_fix(&self, title: String, group: &[&Finding]) -> CodeAction {
        let diagnostics = Some(vec![to_proto::diagnostic(self.snapshot, group)]);
        CodeAction {
            title,
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics,
            ..Default::default()
        }
    }

    fn fixes(&self, group: &[&Finding]) -> Vec<CodeAction> {
        let action = |Offer { title, refusal, choice, .. }| {
            let action = self.quick_fix(title.clone(), group);
            let task = Task::Fix { finding: Digest::of_finding(group[0]), title, choice };
            match refusal {
                Some(reason) => disabled(action, reason),
                None => self.with_task(action, task),
            }
        };
        let offers = fixes::offers(&self.snapshot.analysis, group[0]);
        let mut actions: Vec<_> = offers.into_iter().map(action).collect();
        // What follows a refused fix is a last resort, which no editor should apply unasked.
        if let Some(best) = actions.first_mut().filter(|action| action.disabled.is_none()) {
            best.is_preferred = Some(true);
        }
        actions
    }

    fn has_safe_fix(&self, finding: &Finding) -> bool {
        let offers = fixes::offers(&self.snapshot.analysis, finding);
        offers.iter().any(|offer| offer.safety == Safety::Safe && offer.refusal.is_none())
    }

    fn fix_all(&self) -> CodeAction {
        let title = "Apply all safe hcl-deps fixes in this file".into();
        self.with_task(
            CodeAction { title, kind: Some(FIX_ALL), ..Default::default() },
            Task::FixAll,
        )
    }

    fn ignore(&self, group: &[&Finding]) -> Option<CodeAction> {
        let comment = ignore::edit(&self.snapshot.analysis.project, group[0])?;
        let edit = edit::workspace_edit(self.session, self.snapshot, &[comment]).ok()?;
        let action = self.quick_fix(format!("Ignore {} here", group[0].code), group);
        Some(CodeAction { edit: Some(edit), ..action })
    }

    fn explain(&self, group: &[&Finding]) -> CodeAction {
        let (code, name) = (group[0].code, EXPLAIN_RULE.into());
        let action = self.quick_fix(format!("Explain {code}"), group);
        let command = Command::new(action.title.clone(), name, Some(vec![json!(code)]));
        CodeAction { command: Some(command), ..action }
    }

    fn with_task(&self, action: CodeAction, task: Task) -> CodeAction {
        let data = CodeActionData { uri: self.uri.clone(), text: self.text.clone(), task };
        let (title, name) = (action.title.clone(), REPORT_ACTION.into());
        let command = Some(Command::new(title, name, Some(vec![json!(data)])));
        if self.snapshot.abilities.resolves_edits {
            return CodeAction { command, data: Some(json!(data)), ..action };
        }
        match build(self.session, self.snapshot, &action.title, data) {
            Ok(edit) => CodeAction { command, edit: Some(edit), ..action },
            Err(refused) => disabled(action, refused.to_string()),
        }
    }
}
