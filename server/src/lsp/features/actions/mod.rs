//! Code actions. Only a verified fix gets an edit. The edits follow on request, unless the client
//! cannot ask for them later.

mod build;
mod edit;
mod for_each;
mod gates;
mod ignore;
mod moved;
mod words;

use std::sync::Arc;

use hcl_deps_check::{Finding, grouped};
use hcl_deps_config::Code;
use hcl_deps_config::project::SourceFile;
use hcl_deps_fix::{Fix, Form};
use hcl_deps_impact::forecast::Remedy;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{self, Error};
use tower_lsp::lsp_types::*;

use crate::lsp::client::from_proto;
use crate::lsp::client::names::{EXPLAIN_RULE, FIX_ALL, GET_MODULES, REPORT_ACTION, SHOW_REASON};
use crate::lsp::convert::impact_view::ImpactView;
use crate::lsp::convert::to_proto;
use crate::lsp::session::Session;
use crate::lsp::session::code_action_data::{CodeActionData, Digest, Task};
use crate::lsp::session::remedies::Search;
use crate::lsp::state::snapshot::Snapshot;
use crate::plain_text::clean;
use build::build;
use edit::Refused;
pub use edit::refactoring_edit;
pub use words::as_message;

/// A selection may hold a whole file, and each finding's fixes cost analyses. The worst get theirs.
const FINDINGS_WITH_FIXES: usize = 8;

pub fn list(
    session: &Session,
    snapshot: &Arc<Snapshot>,
    params: &CodeActionParams,
) -> CodeActionResponse {
    let Some(path) = from_proto::path(&params.text_document.uri) else { return Vec::new() };
    let (_, real_path) = snapshot.places.resolve(&path);
    let is_automatic = params.context.trigger_kind == Some(CodeActionTriggerKind::AUTOMATIC);
    // Where the edits go out with the list, there is no later chance to look at the disk.
    let is_final = !snapshot.abilities.resolves_edits && !is_automatic;
    let search = if is_final { Search::Afresh } else { Search::Cached };
    let mut actions = Vec::new();
    if snapshot.places.held(&real_path).is_none() {
        if is_asked_for(&params.context, &CodeActionKind::QUICKFIX) {
            actions.extend(moved::actions(session, snapshot, &real_path, params.range));
            actions.extend(of_edits(session, snapshot, &real_path, params.range, search));
        }
        let file = snapshot.files_at(&params.text_document.uri).first().copied();
        actions
            .extend(file.into_iter().flat_map(|it| in_file(session, snapshot, it, params, search)));
    }
    actions.retain(|action| action.disabled.is_none() || snapshot.abilities.disabled_actions);
    without_repeats(actions).into_iter().map(CodeActionOrCommand::CodeAction).collect()
}

/// The fixes of the findings through which the edits on some lines do harm, in whatever file those are.
fn of_edits(
    session: &Session,
    snapshot: &Arc<Snapshot>,
    real_path: &std::path::Path,
    asked: Range,
    search: Search,
) -> Vec<CodeAction> {
    let (view, mut seen, mut actions) =
        (ImpactView::new(snapshot), FxHashSet::default(), Vec::new());
    let lines = asked.start.line..=asked.end.line;
    for notice in snapshot
        .impact
        .notices_in(real_path)
        .filter(|it| lines.contains(&view.range(&it.at).start.line))
    {
        for remedy in snapshot.current_remedies(notice) {
            let &Remedy::Rewrite { at, .. } = remedy else { continue };
            let file = snapshot.analysis.project.file(at.file);
            let (uri, findings) = (&snapshot.places.uri(file), snapshot.findings_at(file));
            let menu = Menu { session, snapshot, uri, text: Digest::of_text(file), search };
            let groups = grouped(&snapshot.analysis.project, &findings);
            let group = groups.iter().find(|it| it[0].at == at && it[0].code == Code::DeferredRead);
            // On its own line, the finding offers them itself.
            let is_here = |it: &Finding| *file.real_path == *real_path && menu.is_on(it, asked);
            let Some(group) = group.filter(|it| !is_here(it[0]) && seen.insert(at)) else {
                continue;
            };
            let place =
                format!("{}:{}", snapshot.places.label(&file.path), menu.line_of(group[0]) + 1);
            actions.extend(menu.fixes(group).into_iter().map(|action| CodeAction {
                title: clean(&format!("At {place}: {}", action.title)).into(),
                diagnostics: view.diagnostic(notice).map(|it| vec![it]),
                is_preferred: None,
                ..action
            }));
        }
    }
    actions
}

fn in_file(
    session: &Session,
    snapshot: &Arc<Snapshot>,
    file: &SourceFile,
    params: &CodeActionParams,
    search: Search,
) -> Vec<CodeAction> {
    let uri = &params.text_document.uri;
    let menu = Menu { session, snapshot, uri, text: Digest::of_text(file), search };
    let findings = snapshot.findings_at(file);
    let groups = grouped(&snapshot.analysis.project, &findings);

    let mut actions = Vec::new();
    if is_asked_for(&params.context, &CodeActionKind::QUICKFIX) {
        let mut here: Vec<_> = groups.iter().filter(|g| menu.is_on(g[0], params.range)).collect();
        here.sort_by_key(|group| std::cmp::Reverse(group[0].severity));
        actions.extend(here.iter().find_map(|group| menu.download(group)));
        actions.extend(here.iter().take(FINDINGS_WITH_FIXES).flat_map(|group| menu.fixes(group)));
        // The findings of one rule share their explanation, and on one line their comment.
        let (mut lines, mut codes) = (FxHashSet::default(), FxHashSet::default());
        here.retain(|group| lines.insert((group[0].code, menu.line_of(group[0]))));
        actions.extend(here.iter().filter_map(|group| menu.ignore(group)));
        here.retain(|group| codes.insert(group[0].code));
        actions.extend(here.iter().map(|group| menu.explain(group)));
    }
    // Editors ask on every cursor move, which is no time for a source action or a forecast.
    let is_idle = params.context.only.is_none()
        && params.context.trigger_kind == Some(CodeActionTriggerKind::AUTOMATIC);
    if !is_idle && is_asked_for(&params.context, &CodeActionKind::REFACTOR_REWRITE) {
        actions.extend(for_each::actions(session, snapshot, file, params.range));
    }
    if !is_idle && is_asked_for(&params.context, &FIX_ALL) {
        let has_safe_fix =
            |group: &Vec<&Finding>| hcl_deps_fix::has_safe_fix(&snapshot.analysis, group[0]);
        actions.extend(groups.iter().any(has_safe_fix).then(|| menu.fix_all()));
    }
    actions
}

pub fn resolve(
    session: &Session,
    snapshot: &Arc<Snapshot>,
    action: CodeAction,
) -> jsonrpc::Result<CodeAction> {
    let data = action.data.as_ref().and_then(|data| CodeActionData::deserialize(data).ok());
    let Some(data) = data else { return Ok(action) };
    match build(session, snapshot, &action.title, data, Search::Afresh) {
        Ok(edit) => {
            let mut data = action.data.clone().unwrap_or_default();
            let mut annotations = edit.change_annotations.iter().flat_map(|it| it.values());
            if let Some(ChangeAnnotation { label, description: Some(assumes), .. }) =
                annotations.next()
            {
                data["preview"] = json!(as_message(&format!(
                    "{label}. Assumes: {assumes} Tick all edits to apply it."
                )));
            }
            Ok(CodeAction { edit: Some(edit), data: Some(data), ..action })
        }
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
    actions.retain(|CodeAction { title, data, edit, command, .. }| {
        let shown = command.as_ref().filter(|command| command.command == SHOW_REASON);
        let reason = shown.and_then(|command| command.arguments.clone());
        let edits = kept.entry((title.clone(), data.clone(), reason)).or_default();
        let is_new = !edits.contains(edit);
        edits.extend(is_new.then(|| edit.clone()));
        is_new
    });
    actions
}

fn running(action: CodeAction, command: &str, argument: Option<Value>) -> CodeAction {
    let command = Command::new(action.title.clone(), command.into(), argument.map(|it| vec![it]));
    CodeAction { command: Some(command), ..action }
}

fn disabled(action: CodeAction, reason: String) -> CodeAction {
    let disabled = Some(CodeActionDisabled { reason: words::as_message(&reason) });
    CodeAction { disabled, edit: None, is_preferred: None, ..action }
}

/// Most editors hide a disabled action, so the reason needs an action of its own.
fn refused_with_reason(action: CodeAction, question: &str, reason: &str) -> Vec<CodeAction> {
    let asking = CodeAction { title: question.to_owned(), ..action.clone() };
    let answer = json!(as_message(&format!("It is not on offer: {reason}.")));
    vec![disabled(action, reason.to_owned()), running(asking, SHOW_REASON, Some(answer))]
}

struct Menu<'a> {
    session: &'a Session,
    snapshot: &'a Arc<Snapshot>,
    uri: &'a Url,
    text: Digest,
    search: Search,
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
        let remedies = self.session.remedies.of(self.snapshot, group[0], self.search);
        let second_step = remedies.fixes.iter().find(|it| it.form == Some(Form::UseGate));
        if let Some(fix) = second_step
            && let Some(reason) = gates::not_yet_applied(self.snapshot, group[0])
        {
            return refused_with_reason(
                self.quick_fix(fix.title.clone(), group),
                "Why is step 2 not on offer?",
                &reason,
            );
        }
        let action = |(index, fix): (usize, &Fix)| {
            let (title, form) = (fix.title.clone(), fix.form.map(|form| form.to_string()));
            // Editors apply a preferred action unasked, and a choice is the user's to make.
            let is_preferred =
                (index == 0 && fix.is_proven() && !remedies.are_drafts).then_some(true);
            let action = CodeAction { is_preferred, ..self.quick_fix(clean(&title).into(), group) };
            self.with_task(action, Task::Fix { finding: Digest::of_finding(group[0]), title, form })
        };
        let mut actions = Vec::from_iter(remedies.fixes.iter().enumerate().map(action));
        if let Some(reason) = remedies.refusal() {
            let action = self.quick_fix(format!("Fix {}", group[0].code), group);
            actions.push(disabled(action, reason.to_string()));
        }
        // VS Code hides disabled actions, so the reason needs an action of its own.
        if let Some((title, answer)) = words::question_and_answer(&remedies, group[0]) {
            let action = self.quick_fix(title.to_owned(), group);
            actions.push(running(action, SHOW_REASON, Some(json!(words::as_message(&answer)))));
        }
        actions
    }

    fn download(&self, group: &[&Finding]) -> Option<CodeAction> {
        let would_help = |finding: &&Finding| {
            let root = self.snapshot.analysis.root(&finding.root);
            finding.code == Code::ModuleNotAnalysed
                && root.is_some_and(|root| root.calls.counts().downloadable > 0)
        };
        let action = || self.quick_fix("Download missing modules".to_owned(), group);
        (self.session.is_trusted && group.iter().any(would_help))
            .then(|| running(action(), GET_MODULES, None))
    }

    fn fix_all(&self) -> CodeAction {
        let title = "Apply all safe hcl-deps fixes in this file".into();
        let action = CodeAction { title, kind: Some(FIX_ALL), ..Default::default() };
        self.with_task(action, Task::FixAll)
    }

    fn ignore(&self, group: &[&Finding]) -> Option<CodeAction> {
        let comment = ignore::edit(&self.snapshot.analysis.project, group[0])?;
        let edit = edit::workspace_edit(self.session, self.snapshot, &[comment], None).ok()?;
        let action = self.quick_fix(format!("Ignore {} here", group[0].code), group);
        Some(CodeAction { edit: Some(edit), ..action })
    }

    fn explain(&self, group: &[&Finding]) -> CodeAction {
        let code = group[0].code;
        running(self.quick_fix(format!("Explain {code}"), group), EXPLAIN_RULE, Some(json!(code)))
    }

    fn with_task(&self, action: CodeAction, task: Task) -> CodeAction {
        let data = CodeActionData { uri: self.uri.clone(), text: self.text.clone(), task };
        let reporting = |action| running(action, REPORT_ACTION, Some(json!(data)));
        if self.snapshot.abilities.resolves_edits {
            return reporting(CodeAction { data: Some(json!(data)), ..action });
        }
        match build(self.session, self.snapshot, &action.title, data.clone(), Search::Cached) {
            Ok(edit) => reporting(CodeAction { edit: Some(edit), ..action }),
            Err(refused) => disabled(action, refused.to_string()),
        }
    }
}
