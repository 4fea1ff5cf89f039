//! From our types to the protocol's.

use hcl_deps_check::Finding;
use hcl_deps_config::project::SourceFile;
use hcl_deps_config::{Code, Severity};
use hcl_deps_syntax::Anchor;
use hcl_deps_views::hints::Hint;
use hcl_deps_views::hover;
use hcl_deps_views::lenses::Lens;
use serde_json::json;
use tower_lsp::lsp_types::*;

use super::markdown;
use super::positions::{as_shown, position};
use crate::lsp::client::held::HeldBack;
use crate::lsp::client::names::{SHOW_EXPLANATION, SHOW_GRAPH};
use crate::lsp::state::snapshot::Snapshot;
use crate::workspace::{Problem, reach};

type DocumentEdit = (OptionalVersionedTextDocumentIdentifier, Vec<TextEdit>);

pub const SOURCE: &str = "hcl-deps";

pub fn range(snapshot: &Snapshot, at: Anchor) -> Range {
    let span = snapshot.analysis.project.span(at);
    let file = snapshot.analysis.project.file(span.file);
    Range::new(position(snapshot, file, span.start), position(snapshot, file, span.end))
}

pub fn location(snapshot: &Snapshot, at: Anchor) -> Location {
    Location::new(snapshot.places.uri(snapshot.analysis.project.file(at.file)), range(snapshot, at))
}

/// One diagnostic for a group of findings, told by the worst of them.
pub fn diagnostic(snapshot: &Snapshot, group: &[&Finding]) -> Diagnostic {
    let finding = group[0];
    let related = finding.related.iter().map(|note| DiagnosticRelatedInformation {
        location: location(snapshot, note.at),
        message: note.message.clone(),
    });
    let is_unnecessary = finding.code == Code::RedundantDependsOn;
    Diagnostic {
        range: range(snapshot, finding.at),
        severity: Some(severity(finding)),
        code: Some(NumberOrString::String(finding.code.to_string())),
        source: Some(SOURCE.into()),
        message: message(snapshot, group),
        related_information: (!finding.related.is_empty()).then(|| related.collect()),
        tags: is_unnecessary.then(|| vec![DiagnosticTag::UNNECESSARY]),
        ..Default::default()
    }
}

/// Says all that is essential, since Helix shows no related information.
fn message(snapshot: &Snapshot, group: &[&Finding]) -> String {
    let reach = reach(&snapshot.analysis.project, group, |root| snapshot.places.label(root));
    let reach = reach.map(|reach| format!("\nnote: {reach}")).unwrap_or_default();
    let help = group[0].help.as_ref().map(|help| format!("\nhelp: {help}")).unwrap_or_default();
    format!("{}{reach}{help}", group[0].message)
}

fn severity(finding: &Finding) -> DiagnosticSeverity {
    match finding.severity {
        Severity::Hint => DiagnosticSeverity::HINT,
        Severity::Info => DiagnosticSeverity::INFORMATION,
        Severity::Warning => DiagnosticSeverity::WARNING,
        Severity::Error => DiagnosticSeverity::ERROR,
    }
}

/// Only a hint, since the user is typing, and terraform-ls may say it already.
pub fn half_typed(snapshot: &Snapshot, HeldBack { typed, at, fault, .. }: &HeldBack) -> Diagnostic {
    let [start, end] = [at.start, at.end].map(|it| as_shown(snapshot, typed, it as u32));
    let code = if typed.problems.is_empty() { "half-typed" } else { Code::SyntaxError.as_str() };
    Diagnostic {
        range: Range::new(start, end),
        severity: Some(DiagnosticSeverity::HINT),
        code: Some(NumberOrString::String(code.into())),
        source: Some(SOURCE.into()),
        message: format!(
            "{fault}\nnote: until this is mended or saved, the results are those of the text before"
        ),
        ..Default::default()
    }
}

pub fn problem(problem: &Problem) -> Diagnostic {
    let line = problem.line.map_or(0, |line| line.saturating_sub(1) as u32);
    let severity =
        if problem.fatal { DiagnosticSeverity::ERROR } else { DiagnosticSeverity::WARNING };
    Diagnostic {
        range: Range::new(Position::new(line, 0), Position::new(line + 1, 0)),
        severity: Some(severity),
        source: Some(SOURCE.into()),
        message: problem.message.clone(),
        ..Default::default()
    }
}

/// A file that is open is edited in the document whose text was analysed.
pub fn document_edit(
    snapshot: &Snapshot,
    file: &SourceFile,
    edits: &[hcl_deps_fix::TextEdit],
) -> DocumentEdit {
    let open = snapshot.places.showing(&file.real_path).next();
    let uri =
        open.map_or_else(|| snapshot.places.path_uri(&file.real_path), |open| open.uri.clone());
    let edit = |hcl_deps_fix::TextEdit { range, text }: &hcl_deps_fix::TextEdit| {
        let [start, end] = [range.start, range.end].map(|at| position(snapshot, file, at as u32));
        TextEdit::new(Range::new(start, end), text.clone())
    };
    let version = open.map(|open| open.version);
    (OptionalVersionedTextDocumentIdentifier { uri, version }, edits.iter().map(edit).collect())
}

/// The annotation, which covers all of the edit, is left out for a client that cannot show it.
pub fn workspace_edit(
    snapshot: &Snapshot,
    documents: Vec<DocumentEdit>,
    annotation: Option<ChangeAnnotation>,
) -> WorkspaceEdit {
    const ID: &str = "fix";
    let documents = documents.into_iter();
    if !snapshot.abilities.versioned_edits {
        return WorkspaceEdit::new(documents.map(|(name, edits)| (name.uri, edits)).collect());
    }
    let annotation = annotation.filter(|_| snapshot.abilities.annotated_edits);
    let annotated = |text_edit| match annotation {
        Some(_) => OneOf::Right(AnnotatedTextEdit { text_edit, annotation_id: ID.to_owned() }),
        None => OneOf::Left(text_edit),
    };
    let versioned = |(text_document, edits): DocumentEdit| TextDocumentEdit {
        text_document,
        edits: edits.into_iter().map(annotated).collect(),
    };
    let document_changes = Some(DocumentChanges::Edits(documents.map(versioned).collect()));
    let change_annotations = annotation.map(|annotation| [(ID.to_owned(), annotation)].into());
    WorkspaceEdit { document_changes, change_annotations, changes: None }
}

pub fn inlay_hint(snapshot: &Snapshot, hint: &Hint) -> InlayHint {
    let tooltip = markdown::render(snapshot, &hint.tooltip);
    hint_at(range(snapshot, hint.anchor).end, hint.label.clone(), tooltip)
}

pub fn hint_at(position: Position, label: String, tooltip: MarkupContent) -> InlayHint {
    InlayHint {
        position,
        label: label.into(),
        tooltip: (!tooltip.value.is_empty()).then(|| tooltip.into()),
        padding_left: Some(true),
        padding_right: None,
        kind: None,
        text_edits: None,
        data: None,
    }
}

pub fn hover(snapshot: &Snapshot, hover: &hover::Hover) -> Hover {
    let contents = HoverContents::Markup(markdown::render(snapshot, &hover.sections));
    Hover { contents, range: Some(range(snapshot, hover.at)) }
}

pub fn code_lens(snapshot: &Snapshot, uri: &Url, lens: &Lens) -> CodeLens {
    let range = range(snapshot, lens.at);
    let name = if snapshot.abilities.graph_view { SHOW_GRAPH } else { SHOW_EXPLANATION };
    let arguments = vec![json!(uri), json!(range.start)];
    let command = Command::new(lens.title.clone(), name.into(), Some(arguments));
    CodeLens { range, command: Some(command), data: None }
}
