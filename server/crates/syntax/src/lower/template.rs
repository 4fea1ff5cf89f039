//! Lowers strings and heredocs. Literal text is whatever lies between the sequences in the tree.

use std::borrow::Cow;
use std::iter::Peekable;

use super::Lowerer;
use crate::escape::unescape;
use crate::grammar::Kind;
use crate::scan::line_end;
use crate::{Expr, ExprKind, For, Name, Span};

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Quoted,
    /// A JSON string, whose escapes are already resolved.
    Bare,
    Heredoc,
    IndentedHeredoc,
}

enum Piece<'a> {
    /// In a heredoc at most one line, which is as far as a strip marker reaches.
    Literal(Cow<'a, str>),
    Interpolation(Expr),
    If(Expr),
    For(Box<For>),
    Else,
    End,
}

type Pieces<'a> = Vec<(Span, Piece<'a>)>;
type Remaining<'a> = Peekable<std::vec::IntoIter<(Span, Piece<'a>)>>;

impl<'a> Lowerer<'a> {
    pub(super) fn plain_string(&self, span: Span) -> Expr {
        let (style, content) = self.content(span);
        if style == Style::IndentedHeredoc {
            let mut pieces = Vec::new();
            self.push_literal(&mut pieces, content, style);
            return assemble(span, pieces, style);
        }
        let text = unescape(self.source(content), style == Style::Quoted);
        Expr { at: span, kind: ExprKind::Text(text.into()) }
    }

    pub(super) fn template(&mut self, span: Span) -> Expr {
        let (style, mut rest) = self.content(span);
        let (mut pieces, mut stripping) = (Vec::new(), Vec::new());
        self.flattened(|this, kind, node| {
            if let Some(piece) = this.sequence(kind) {
                let sequence = this.span(node);
                this.push_literal(&mut pieces, Span { end: sequence.start, ..rest }, style);
                if this.source(sequence).contains('~') {
                    stripping.push((pieces.len(), this.source(sequence)));
                }
                pieces.push((sequence, piece));
                rest.start = sequence.end;
            }
            false
        });
        self.push_literal(&mut pieces, rest, style);
        for (index, source) in stripping {
            apply_strip_markers(&mut pieces, index, source);
        }
        assemble(span, pieces, style)
    }

    fn sequence(&mut self, kind: Kind) -> Option<Piece<'a>> {
        match kind {
            Kind::Interpolation => self.only_expression().map(Piece::Interpolation),
            Kind::IfStart => self.only_expression().map(Piece::If),
            Kind::ForStart => self.for_intro().map(Piece::For),
            Kind::Else => Some(Piece::Else),
            Kind::DirectiveEnd => Some(Piece::End),
            _ => None,
        }
    }

    /// What lies between the quotes or the marker lines.
    fn content(&self, span: Span) -> (Style, Span) {
        let source = self.source(span);
        let style = match source.as_bytes() {
            [b'"', ..] => Style::Quoted,
            [b'<', b'<', b'-', ..] => Style::IndentedHeredoc,
            [b'<', ..] => Style::Heredoc,
            _ => Style::Bare,
        };
        let (start, end) = match style {
            Style::Quoted | Style::Bare => (1, source.len() - 1),
            _ => (line_end(source, 0) + 1, source.rfind('\n').map_or(0, |last| last + 1)),
        };
        (style, Span { start: span.start + start as u32, end: span.start + end as u32, ..span })
    }

    fn push_literal(&self, pieces: &mut Pieces<'a>, span: Span, style: Style) {
        let mut start = span.start;
        let by_line = matches!(style, Style::Heredoc | Style::IndentedHeredoc);
        for line in self.source(span).split_inclusive(|character| by_line && character == '\n') {
            let end = start + line.len() as u32;
            let text = unescape(line, style == Style::Quoted);
            pieces.push((Span { start, end, ..span }, Piece::Literal(text)));
            start = end;
        }
    }
}

fn apply_strip_markers(pieces: &mut Pieces, index: usize, source: &str) {
    if source[2..].starts_with('~')
        && let Some((_, Piece::Literal(text))) = pieces[..index].last_mut()
    {
        *text = text.trim_end().to_owned().into();
    }
    if source.ends_with("~}")
        && let Some((_, Piece::Literal(text))) = pieces.get_mut(index + 1)
    {
        *text = text.trim_start().to_owned().into();
    }
}

/// Removes the indentation that all lines share. Blank lines neither count nor change.
fn remove_indentation(pieces: &mut Pieces) {
    let (mut shared, mut starts_line, mut lines) = (usize::MAX, true, Vec::new());
    for (_, piece) in pieces {
        let Piece::Literal(text) = piece else {
            if std::mem::take(&mut starts_line) {
                return;
            }
            continue;
        };
        let ends_line = text.ends_with('\n');
        if starts_line && !(ends_line && text.trim_start().is_empty()) {
            shared = shared.min(text.chars().take_while(|c| c.is_whitespace()).count());
            lines.push(text);
        }
        starts_line = ends_line;
    }
    for text in lines {
        let indentation = text.chars().take(shared).map(char::len_utf8).sum();
        match text {
            Cow::Borrowed(line) => *line = &line[indentation..],
            Cow::Owned(line) => line.replace_range(..indentation, ""),
        }
    }
}

fn assemble(span: Span, mut pieces: Pieces, style: Style) -> Expr {
    if style == Style::IndentedHeredoc {
        remove_indentation(&mut pieces);
    }
    Expr { at: span, kind: section(&mut pieces.into_iter().peekable()) }
}

/// Takes pieces up to the `else` or the end of the enclosing directive.
fn section(pieces: &mut Remaining) -> ExprKind {
    let mut parts = Vec::new();
    while let Some((span, piece)) = pieces.next_if(|(_, p)| !matches!(p, Piece::Else | Piece::End))
    {
        match piece {
            Piece::Literal(text) => parts.push(text_part(span, text, pieces)),
            Piece::Interpolation(expression) => parts.push(expression),
            opening => {
                let directive = directive(span, opening, pieces);
                let after = Span { start: directive.at.end, ..directive.at };
                parts.extend([directive, text_part(after, "".into(), pieces)]);
            }
        }
    }
    match parts.as_slice() {
        [] => ExprKind::Text(Name::default()),
        [Expr { kind: text @ ExprKind::Text(_), .. }] => text.clone(),
        _ => ExprKind::Template(parts.into()),
    }
}

/// Joins `text` with the literals that follow it.
fn text_part(mut span: Span, mut text: Cow<str>, pieces: &mut Remaining) -> Expr {
    while let Some((next, Piece::Literal(more))) = pieces.peek() {
        text.to_mut().push_str(more);
        span.end = next.end;
        pieces.next();
    }
    Expr { at: span, kind: ExprKind::Text(text.into()) }
}

fn directive(start: Span, opening: Piece, pieces: &mut Remaining) -> Expr {
    let (first, mut closing, has_else) = arm(start, pieces);
    let kind = match opening {
        Piece::If(condition) => {
            let nothing = Span { end: closing.start, ..closing };
            let mut second = Expr { at: nothing, kind: ExprKind::Text(Name::default()) };
            if has_else {
                (second, closing, _) = arm(closing, pieces);
            }
            ExprKind::Conditional(Box::new([condition, first, second]))
        }
        Piece::For(intro) => ExprKind::For(Box::new(For { value: first, ..*intro })),
        _ => first.kind,
    };
    Expr { at: Span { end: closing.end, ..start }, kind }
}

/// The section after `opening`, the sequence that closes it, and whether that is an `else`.
fn arm(opening: Span, pieces: &mut Remaining) -> (Expr, Span, bool) {
    let kind = section(pieces);
    let (closing, piece) = pieces.next().unwrap_or((opening, Piece::End));
    let span = Span { start: opening.end, end: closing.start, ..opening };
    (Expr { at: span, kind }, closing, matches!(piece, Piece::Else))
}
