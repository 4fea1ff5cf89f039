//! The source that is quoted for a finding.
//!
//! The renderer reads all the text that it is given, even what it then leaves out. So that many
//! findings in one file are not quadratic, it gets no long line and no long gap between two marks.

use annotate_snippets::{Annotation, AnnotationKind, Element, Origin, Snippet};
use anstream::adapter::strip_str;
use hcl_deps_check::Finding;
use hcl_deps_config::project::SourceFile;
use hcl_deps_syntax::{Anchor, Span};

use crate::cli::output::clean;
use crate::cli::shared::Analysed;

/// A cycle can have any number of related places; JSON lists them all.
pub(super) const MAX_RELATED: usize = 50;
/// Marks that are more bytes apart get a snippet each.
const NEAR: u32 = 4096;
/// Of a line with more bytes, only a window is quoted.
const LONG_LINE: usize = 1000;
/// A window holds this many bytes of its mark at most, and this many on each side.
const WINDOW_MARK: usize = 80;
const WINDOW_MARGIN: usize = 24;

pub(super) fn of<'a>(loaded: &'a Analysed, finding: &'a Finding) -> Vec<Element<'a>> {
    let mark = |kind, at: Anchor, label| Mark {
        kind,
        file: loaded.analysis.project.file(at.file),
        span: loaded.analysis.project.span(at),
        label,
    };
    let related = (finding.related.iter().take(MAX_RELATED))
        .map(|note| mark(AnnotationKind::Context, note.at, &note.message));
    let primary = mark(AnnotationKind::Primary, finding.at, &finding.label);
    let marks: Vec<Mark> = std::iter::once(primary).chain(related).collect();

    let mut elements = Vec::new();
    for run in marks.chunk_by(Mark::shares_snippet_with) {
        let first = &run[0];
        let path = clean(&loaded.paths.show(&first.file.path)).into_owned();
        if first.file.text.is_empty() {
            elements.push(Origin::path(path).into());
        } else if first.is_on_long_line() {
            elements.extend(window(path, first));
        } else {
            elements.push(whole_lines(path, run));
        }
    }
    elements
}

/// `marks` lie in one file, in order.
fn whole_lines<'a>(path: String, marks: &[Mark<'a>]) -> Element<'a> {
    let file = marks[0].file;
    let first_line = file.line_of(marks[0].span.start);
    let start = file.line_starts()[first_line] as usize;
    let limit = |mark: &Mark| line_end(file, mark.last_shown());
    let end = marks.iter().map(limit).max().unwrap_or(start);
    let annotation = |mark: &Mark<'a>| {
        let range = mark.span.range();
        mark.annotation(range.start.min(limit(mark)) - start..range.end.min(limit(mark)) - start)
    };
    (Snippet::source(&file.text[start..end]).path(path).line_start(first_line + 1))
        .annotations(marks.iter().map(annotation))
        .into()
}

/// The place is given apart, since the renderer would count its column from the window's edge.
fn window<'a>(path: String, mark: &Mark<'a>) -> [Element<'a>; 2] {
    let (file, line) = (mark.file, mark.file.line_of(mark.span.start));
    let (text, line_start) = (file.line(line), file.line_starts()[line] as usize);
    let start = text.floor_char_boundary(mark.span.start as usize - line_start);
    let end = text.floor_char_boundary(start + mark.span.range().len().min(WINDOW_MARK));
    let from = text.ceil_char_boundary(start.saturating_sub(WINDOW_MARGIN));
    let to = text.floor_char_boundary(end + WINDOW_MARGIN);
    let [before, after] = [from > 0, to < text.len()].map(|is_cut| if is_cut { "..." } else { "" });
    let shown = |offset| before.len() + offset - from;

    let column = file.column_of(mark.span.start).characters as usize;
    let snippet = Snippet::source([before, &text[from..to], after].concat())
        .line_start(line + 1)
        .annotation(mark.annotation(shown(start)..shown(end)));
    [Origin::path(path).line(line + 1).char_column(column + 1).into(), snippet.into()]
}

/// The renderer gives a window, which has no path of its own, an empty heading.
pub(super) fn without_empty_headings(rendered: &str) -> String {
    let is_empty_heading =
        |line: &str| line.contains(":::") && strip_str(line).to_string().trim() == ":::";
    rendered.split_inclusive('\n').filter(|line| !is_empty_heading(line)).collect()
}

struct Mark<'a> {
    kind: AnnotationKind,
    file: &'a SourceFile,
    span: Span,
    label: &'a str,
}

impl<'a> Mark<'a> {
    /// Only while they read downwards, so that the explanation keeps its order.
    fn shares_snippet_with(&self, next: &Self) -> bool {
        self.span.file == next.span.file
            && next.span.start.checked_sub(self.span.start).is_some_and(|gap| gap <= NEAR)
            && !self.is_on_long_line()
            && !next.is_on_long_line()
    }

    fn is_on_long_line(&self) -> bool {
        let is_long = |offset| self.file.line(self.file.line_of(offset)).len() > LONG_LINE;
        is_long(self.span.start) || is_long(self.last_shown())
    }

    /// Of a related place, the first line is enough.
    fn last_shown(&self) -> u32 {
        if self.kind == AnnotationKind::Primary { self.span.end } else { self.span.start }
    }

    fn annotation(&self, range: std::ops::Range<usize>) -> Annotation<'a> {
        self.kind.span(range).label((!self.label.is_empty()).then(|| clean(self.label)))
    }
}

fn line_end(file: &SourceFile, offset: u32) -> usize {
    let line = file.line_of(offset);
    file.line_starts()[line] as usize + file.line(line).len()
}
