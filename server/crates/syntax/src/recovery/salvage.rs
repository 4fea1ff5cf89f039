//! Picks the references out of a value that did not parse.

use crate::fault::Cause;
use crate::scan::{Scanner, line_end};
use crate::source::Source;
use crate::{Expr, ExprKind, Span, Step, StepKind};

/// An invalid expression for the text from `start` on, holding its dotted names.
pub(super) fn references(source: Source, start: usize) -> Expr {
    let text = source.text;
    let start = text.len() - text[start..].trim_ascii_start().len();
    let (mut position, mut saved) = (start, Vec::new());
    while position < text.len() {
        // A fault looks back for the start of a name, which would be quadratic in `a..a..a..`.
        let rest = &text[position..];
        let mut scanner = Scanner::new(rest, 0, 0);
        scanner.dotted_names = Some(Vec::new());
        let fault = scanner.value().err();
        let names = scanner.dotted_names.into_iter().flatten();
        let names = names.map(|range| position + range.start..position + range.end);
        saved.extend(names.map(|range| traversal(&text[range.clone()], source.span(range))));
        // Going on inside a heredoc or a string would read its words as names.
        let (passed, reached) = (&rest[..scanner.position], position + scanner.position);
        position = match fault.map(|fault| fault.cause) {
            Some(cause) if cause.is_limit() || passed.contains("<<") => break,
            Some(Cause::Unclosed) => break,
            Some(_) if passed.rsplit('\n').next().is_some_and(|line| line.contains('"')) => {
                line_end(text, reached)
            }
            _ => reached.max(text.ceil_char_boundary(position + 1)),
        };
    }
    Expr { at: source.span(start..text.len()), kind: ExprKind::Invalid(saved.into()) }
}

fn traversal(dotted: &str, span: Span) -> Expr {
    let mut names = dotted.split('.');
    let root = names.next().unwrap_or_default();
    let mut end = span.start + root.len() as u32;
    let steps = names.map(|name| {
        end += 1 + name.len() as u32;
        Step { end: Span { start: end, end, ..span }, kind: StepKind::Attribute(name.into()) }
    });
    Expr { at: span, kind: ExprKind::Traversal(root.into(), steps.collect()) }
}
