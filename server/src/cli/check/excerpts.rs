//! Findings as source excerpts, the default format.

use std::io::{self, Write};

use annotate_snippets::{Annotation, AnnotationKind, Element, Level, Origin, Renderer, Snippet};
use hcl_deps_analysis::fixes::{Safety, offers};
use hcl_deps_analysis::wording::{counted, listed};
use hcl_deps_analysis::{Analysis, Code, Finding, Severity, SourceFile};
use hcl_deps_syntax::Span;
use rayon::prelude::*;

use super::groups::{Group, by_copy};
use crate::cli::output::{Output, clean, clean_except};
use crate::cli::shared::Analysed;

/// More excerpts than this would bury the warnings among them.
const READABLE: usize = 10;

/// A cycle can have any number of related places; JSON lists them all.
const MAX_RELATED: usize = 50;
/// Looking for a rewrite costs a walk over the root, so only this many of the worst get one.
const SEARCHED_FOR_REWRITES: usize = 20;

/// The least severity to show unasked.
pub(super) fn least_readable(groups: &[Group]) -> Severity {
    let from_info = groups.iter().filter(|group| group.first().severity >= Severity::Info);
    if from_info.count() <= READABLE { Severity::Info } else { Severity::Warning }
}

/// The worst come last, where a terminal leaves them in sight.
pub(super) fn write<'a>(
    out: &mut Output,
    loaded: &Analysed,
    groups: impl Iterator<Item = &'a Group<'a>>,
    joins_copies: bool,
) -> io::Result<()> {
    let mut copies = match joins_copies {
        true => by_copy(&loaded.analysis.project, groups),
        false => groups.map(|group| vec![group]).collect(),
    };
    copies.sort_by_key(|copies| copies[0].first().severity);
    let renderer = if out.colour { Renderer::styled() } else { Renderer::plain() };
    let first_searched = copies.len().saturating_sub(SEARCHED_FOR_REWRITES);
    let render = |(index, copies): (usize, &Vec<&Group<'a>>)| {
        let help = help(&loaded.analysis, copies[0].first(), index >= first_searched);
        let help = help.map(|help| Level::HELP.message(help));
        renderer.render(&[report(loaded, copies[0], &copies[1..]).elements(help)])
    };
    for text in copies.par_iter().enumerate().map(render).collect::<Vec<_>>() {
        // The renderer has replaced any escape in the source, but lets rarer controls through.
        writeln!(out, "{}\n", clean_except(&text, &['\n', '\x1b']))?;
    }
    Ok(())
}

fn report<'a>(
    loaded: &'a Analysed,
    group: &Group<'a>,
    copies: &[&Group],
) -> annotate_snippets::Group<'a> {
    let (project, paths, finding) = (&loaded.analysis.project, &loaded.paths, group.first());
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
        Severity::Hint => Level::NOTE.with_name("hint"),
    };
    let copied = (!copies.is_empty()).then(|| {
        let places =
            listed(copies.iter().map(|copy| paths.line(project, copy.first().span)), "and");
        format!("the same in {}: {places}", counted(copies.len(), "other place"))
    });
    let cut = (finding.related.len() > MAX_RELATED)
        .then(|| format!("--format json lists all {} related places", finding.related.len()));
    let notes = group.reach(project, paths).into_iter().chain(copied).chain(cut);
    let marks = marks(finding);
    // Marks share an excerpt while they read downwards, so that the explanation keeps its order.
    let runs = marks.chunk_by(|a, b| a.span.file == b.span.file && a.span.start <= b.span.start);
    (level.primary_title(clean(&finding.message)).id(finding.code.as_str()))
        .elements(runs.map(|run| excerpt(loaded, run)))
        .elements(notes.map(|note| Level::NOTE.message(clean(&note).into_owned())))
}

/// Many shapes have no rewrite, so the command is named only where one is on offer.
fn help(analysis: &Analysis, finding: &Finding, searches: bool) -> Option<String> {
    let is_rewritten = matches!(
        finding.code,
        Code::DeferredRead | Code::LookupOfManagedResource | Code::OrderLostThroughEmptyBlock
    );
    let offers = if is_rewritten && searches { offers(analysis, finding) } else { Vec::new() };
    let command = match offers.iter().find(|offer| offer.refusal.is_none()) {
        Some(offer) if offer.safety == Safety::Unsafe => " (hcl-deps fix --unsafe)",
        Some(_) => " (hcl-deps fix)",
        None => "",
    };
    Some(format!("{}{command}", clean(finding.help.as_ref()?)))
}

struct Mark<'a> {
    kind: AnnotationKind,
    span: Span,
    label: &'a str,
}

fn marks(finding: &Finding) -> Vec<Mark<'_>> {
    let primary = Mark { kind: AnnotationKind::Primary, span: finding.span, label: &finding.label };
    let related = (finding.related.iter().take(MAX_RELATED)).map(|note| Mark {
        kind: AnnotationKind::Context,
        span: note.span,
        label: &note.message,
    });
    std::iter::once(primary).chain(related).collect()
}

/// `marks` lie in one file, in order.
fn excerpt<'a>(loaded: &'a Analysed, marks: &[Mark<'a>]) -> Element<'a> {
    let file = loaded.analysis.project.file(marks[0].span.file);
    let path = clean(&loaded.paths.show(&file.path)).into_owned();
    if file.text.is_empty() {
        return Origin::path(path).into();
    }
    let first_line = file.line_of(marks[0].span.start);
    let start = file.line_starts()[first_line] as usize;
    let end = marks.iter().map(|mark| line_end(file, mark.last_shown())).max().unwrap_or(start);
    Snippet::source(&file.text[start..end])
        .path(path)
        .line_start(first_line + 1)
        .annotations(
            marks.iter().map(|mark| mark.annotation(start, line_end(file, mark.last_shown()))),
        )
        .into()
}

impl<'a> Mark<'a> {
    /// Of a related place, the first line is enough.
    fn last_shown(&self) -> u32 {
        if self.kind == AnnotationKind::Primary { self.span.end } else { self.span.start }
    }

    fn annotation(&self, origin: usize, limit: usize) -> Annotation<'a> {
        let within = |offset: u32| (offset as usize).min(limit) - origin;
        let label = (!self.label.is_empty()).then(|| clean(self.label));
        self.kind.span(within(self.span.start)..within(self.span.end)).label(label)
    }
}

fn line_end(file: &SourceFile, offset: u32) -> usize {
    let line = file.line_of(offset);
    file.line_starts()[line] as usize + file.line(line).len()
}
