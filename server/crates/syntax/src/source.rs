//! Parses pieces of one text, each on its own.

use std::ops::Range;

use crate::fault::{Cause, Fault};
use crate::grammar::{self, Kind};
use crate::lower::{Item, Lowerer};
use crate::scan::{Scanner, token_at};
use crate::{Expr, ExprKind, FileId, Span, offsets};

#[derive(Clone, Copy, Default)]
pub(crate) struct Source<'a> {
    pub file: FileId,
    pub text: &'a str,
}

impl<'a> Source<'a> {
    pub fn new(file: FileId, text: &'a str) -> Self {
        Self { file, text }
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        Span::of(self.file, range)
    }

    /// Parses the attribute or block that `scanner` went over.
    pub fn item(&self, scanner: &Scanner, range: Range<usize>) -> Result<Item, Fault> {
        let mut respelled = Vec::new();
        scanner.respell(range.clone(), &mut respelled);
        self.respelled_item(&respelled, range.start)
    }

    pub fn respelled_item(&self, respelled: &[u8], start: usize) -> Result<Item, Fault> {
        let unexpected = |offset| Cause::Unexpected.at(token_at(self.text, start + offset));
        let error_at = |error: usize| {
            let gap = respelled[error..].iter().take_while(|b| b.is_ascii_whitespace()).count();
            unexpected((error + gap).min(respelled.len() - 1))
        };
        let tree = grammar::parse(respelled, None).map_err(error_at)?;
        let root = tree.root_node();
        if root.has_error() {
            return Err(error_at(grammar::first_error(root)));
        }
        let body = root.child(0).filter(|body| Kind::of(*body) == Kind::Body);
        body.and_then(|body| body.child(0))
            .filter(|node| node.byte_range() == (0..respelled.len()))
            .and_then(|node| Lowerer::new(self.file, self.text, start, node).item())
            .ok_or_else(|| unexpected(0))
    }

    /// Parses the whole text as one expression.
    pub fn expression(&self) -> Result<Expr, Fault> {
        // Brackets let it span lines, and the comma refuses an empty text or a second comma.
        let list = self.wrapped("x=[", "\n,]", |scanner| scanner.item().map(drop))?;
        match list.kind {
            ExprKind::Tuple(elements) if elements.len() == 1 => Ok(elements.into_vec().remove(0)),
            _ => Err(Cause::Unexpected.at(0..self.text.len())),
        }
    }

    /// Parses the whole text as a template without quotes or backslash escapes.
    pub fn template(&self) -> Result<Expr, Fault> {
        self.wrapped("x='", "'", |scanner| {
            scanner.opening()?;
            scanner.bare_template()
        })
    }

    /// Parses the text inside an attribute, since the grammar has no other entry point.
    fn wrapped(
        &self,
        before: &str,
        after: &str,
        scan: impl FnOnce(&mut Scanner) -> Result<(), Fault>,
    ) -> Result<Expr, Fault> {
        let text = &[before, self.text, after].concat();
        let inside = |offset: usize| offset.saturating_sub(before.len()).min(self.text.len());
        let mut scanner = Scanner::new(text, 0, 0);
        let item = scan(&mut scanner)
            .and_then(|()| Source { text, ..*self }.item(&scanner, 0..text.len()))
            .map_err(|fault| fault.cause.at(inside(fault.range.start)..inside(fault.range.end)))?;
        let Item::Attribute(mut attribute) = item else {
            return Err(Cause::Unexpected.at(0..self.text.len()));
        };
        offsets::in_expr(&mut attribute.value, &mut |offset| inside(offset as usize) as u32);
        Ok(attribute.value)
    }
}
