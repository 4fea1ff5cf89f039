//! Lowers JSON values to expressions.

use jsonc_parser::ast::{ObjectProp, Value};

use super::Reader;
use super::schema::{self, Strings};
use crate::source::Source;
use crate::{Expr, ExprKind, Span, limits, offsets};

impl Reader<'_> {
    pub(super) fn value(&mut self, value: &Value, block: &str, strings: Strings) -> Expr {
        let span = self.span(value);
        let kind = match value {
            Value::StringLit(string) => return self.string(&string.value, span, strings),
            Value::NullKeyword(_) => Some(ExprKind::Null),
            Value::BooleanLit(boolean) => Some(ExprKind::Bool(boolean.value)),
            Value::NumberLit(number) => number.value.parse().ok().map(ExprKind::Number),
            Value::Array(array) => self.nested(array, |reader| {
                let elements = array.elements.iter();
                ExprKind::Tuple(elements.map(|each| reader.value(each, block, strings)).collect())
            }),
            Value::Object(object) => self.nested(object, |reader| {
                let items = object.properties.iter();
                ExprKind::Object(items.map(|each| reader.item(each, block, strings)).collect())
            }),
        };
        kind.map_or(Expr::invalid(span), |kind| Expr { at: span, kind })
    }

    fn item(&mut self, item: &ObjectProp, block: &str, strings: Strings) -> (Expr, Expr) {
        let name = item.name.as_str();
        let mut key = self.string(name, self.span(&item.name), strings);
        // As in the native syntax, a key that is one word is text.
        if let ExprKind::Traversal(word, steps) = &key.kind
            && steps.is_empty()
        {
            key.kind = ExprKind::Text(word.clone());
        }
        (key, self.value(&item.value, block, schema::strings_under(name, block, strings)))
    }

    /// `text` has its escapes resolved, and `span` includes the quotes.
    fn string(&mut self, text: &str, span: Span, strings: Strings) -> Expr {
        let has_sequence = || text.contains("${") || text.contains("%{");
        let parse = match strings {
            Strings::Expressions if !text.starts_with("${") => Source::expression,
            Strings::Expressions | Strings::Templates if has_sequence() => Source::template,
            _ => return Expr { at: span, kind: ExprKind::Text(text.into()) },
        };
        if self.faults > limits::SYNTAX_ERRORS {
            // Counted, so that its block is known to be damaged.
            self.faults += 1;
            return Expr::invalid(span);
        }
        let escapes = Escapes::of(&self.source.text[span.range()], text);
        let in_file = |offset: usize| span.start as usize + escapes.written_offset(offset);
        match parse(&Source { text, ..self.source }) {
            Ok(mut expression) => {
                offsets::in_expr(&mut expression, &mut |offset| in_file(offset as usize) as u32);
                if matches!(expression.kind, ExprKind::Template(_) | ExprKind::Text(_)) {
                    expression.at = span;
                }
                expression
            }
            Err(fault) => {
                let range = in_file(fault.range.start)..in_file(fault.range.end);
                self.report(fault.cause.at(range), "the string was left out");
                Expr::invalid(span)
            }
        }
    }
}

/// The offset after each escape sequence: in a string's value, and as it is written.
struct Escapes(Vec<(usize, usize)>);

impl Escapes {
    fn of(written: &str, value: &str) -> Self {
        let (mut ends, mut position) = (vec![(0, 1)], 1);
        for (offset, character) in value.char_indices() {
            let escape_length = match written.as_bytes().get(position..) {
                Some([b'\\', b'u', ..]) => 6 * character.len_utf16(),
                Some([b'\\', ..]) => 2,
                _ => {
                    position += character.len_utf8();
                    continue;
                }
            };
            position += escape_length;
            ends.push((offset + character.len_utf8(), position));
        }
        Self(ends)
    }

    fn written_offset(&self, offset: usize) -> usize {
        let (in_value, written) = self.0[self.0.partition_point(|end| end.0 <= offset) - 1];
        written + (offset - in_value)
    }
}
