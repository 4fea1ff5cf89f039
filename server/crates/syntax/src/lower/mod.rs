//! Turns an error-free syntax tree into facts. The tree comes from respelled text, so names and
//! literals are read from the original. Every method leaves the cursor on the node it started on.

mod expression;
mod operators;
mod template;

use tree_sitter::{Node, TreeCursor};

use crate::grammar::Kind;
use crate::{Attribute, Block, Body, Expr, ExprKind, FileId, Name, Span, escape};

pub(crate) enum Item {
    Attribute(Attribute),
    Block(Block),
}

pub(crate) struct Lowerer<'a> {
    file: FileId,
    text: &'a str,
    /// Where the parsed piece starts in `text`.
    base: usize,
    cursor: TreeCursor<'a>,
}

impl<'a> Lowerer<'a> {
    pub fn new(file: FileId, text: &'a str, base: usize, node: Node<'a>) -> Self {
        Self { file, text, base, cursor: node.walk() }
    }

    pub fn item(&mut self) -> Option<Item> {
        let node = self.cursor.node();
        match Kind::of(node) {
            Kind::Attribute => Some(Item::Attribute(self.attribute(node))),
            Kind::Block => Some(Item::Block(self.block(node))),
            _ => None,
        }
    }

    fn block(&mut self, node: Node) -> Block {
        let span = self.span(node);
        let (mut header, mut braces) = (span, span);
        let (mut name, mut labels, mut body) = (None, Vec::new(), Body::default());
        self.children(|this, kind, child| match kind {
            Kind::Identifier if name.is_none() => {
                header = this.span(child);
                name = Some(this.source(header).into());
            }
            Kind::Identifier | Kind::QuotedLabel => {
                let label = this.span(child);
                header.end = label.end;
                labels.push(unquote(this.source(label)));
            }
            Kind::BlockStart => braces.start = this.span(child).start,
            Kind::Body => body = this.body(),
            _ => {}
        });
        let kind = name.unwrap_or_default();
        Block { kind, labels: labels.into(), at: span, header, braces, body, damaged: false }
    }

    fn body(&mut self) -> Body {
        let (mut attributes, mut blocks) = (Vec::new(), Vec::new());
        self.children(|this, kind, child| match kind {
            Kind::Attribute => attributes.push(this.attribute(child)),
            Kind::Block => blocks.push(this.block(child)),
            _ => {}
        });
        Body { attributes: attributes.into(), blocks: blocks.into() }
    }

    fn attribute(&mut self, node: Node) -> Attribute {
        let span = self.span(node);
        let (mut name, mut value) = (Name::default(), Expr::invalid(span));
        self.children(|this, kind, child| match kind {
            Kind::Identifier => name = this.name(child),
            Kind::Expression => value = this.expression(),
            _ => {}
        });
        Attribute { name, at: span, value }
    }

    fn children(&mut self, mut visit: impl FnMut(&mut Self, Kind, Node<'a>)) {
        if !self.cursor.goto_first_child() {
            return;
        }
        loop {
            let node = self.cursor.node();
            visit(self, Kind::of(node), node);
            if !self.cursor.goto_next_sibling() {
                break;
            }
        }
        self.cursor.goto_parent();
    }

    /// Like `children`, but looks through wrappers, without recursion: a chain of operators
    /// nests them as deep as it is long. `visit` returns true to look through any other node.
    fn flattened(&mut self, mut visit: impl FnMut(&mut Self, Kind, Node<'a>) -> bool) {
        let mut depth = usize::from(self.cursor.goto_first_child());
        while depth > 0 {
            let node = self.cursor.node();
            let kind = Kind::of(node);
            if (kind == Kind::Wrapper || visit(self, kind, node)) && self.cursor.goto_first_child()
            {
                depth += 1;
                continue;
            }
            while depth > 0 && !self.cursor.goto_next_sibling() {
                self.cursor.goto_parent();
                depth -= 1;
            }
        }
    }

    fn span(&self, node: Node) -> Span {
        Span::of(self.file, self.base + node.start_byte()..self.base + node.end_byte())
    }

    fn source(&self, span: Span) -> &'a str {
        &self.text[span.range()]
    }

    fn name(&self, node: Node) -> Name {
        self.source(self.span(node)).into()
    }
}

fn unquote(label: &str) -> Name {
    match label.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inside) => escape::unescape(inside, true).into(),
        None => label.into(),
    }
}

impl Expr {
    pub(crate) fn invalid(span: Span) -> Self {
        Self { at: span, kind: ExprKind::Invalid(Box::default()) }
    }
}
