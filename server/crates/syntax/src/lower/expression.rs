//! Lowers expressions. The grammar tears `!a.b` into `(!a).b`, so operands, steps and operators
//! are read as a flat run and put together again.

use tree_sitter::Node;

use super::Lowerer;
use super::operators::{Operator, Shaper};
use crate::grammar::Kind;
use crate::scan::{Scanner, token_at};
use crate::{BinaryOperator, Call, Expr, ExprKind, For, Name, Span, Step, StepKind, UnaryOperator};

/// The operand being read, with the steps seen after it.
#[derive(Default)]
struct Term {
    base: Option<Expr>,
    is_bare_name: bool,
    steps: Vec<Step>,
}

impl Term {
    fn take(&mut self) -> Option<Expr> {
        let base = self.base.take()?;
        let Some(last) = self.steps.last() else { return Some(base) };
        let span = Span { end: last.end.end, ..base.at };
        let steps = std::mem::take(&mut self.steps).into();
        let kind = match base.kind {
            ExprKind::Traversal(root, _) if self.is_bare_name => ExprKind::Traversal(root, steps),
            _ => ExprKind::Access(Box::new(base), steps),
        };
        Some(Expr { at: span, kind })
    }
}

impl Lowerer<'_> {
    pub(super) fn expression(&mut self) -> Expr {
        let (mut term, mut shaper) = (Term::default(), Shaper::default());
        self.flattened(|this, kind, node| {
            if let Some(operator) = this.operator(kind, node, term.base.is_some()) {
                shaper.push(term.take(), operator);
            } else if let Some(step) = this.step(kind, node) {
                term.steps.push(step);
            } else if let Some(operand) = this.operand(kind, node) {
                term.base = Some(operand);
                term.is_bare_name = kind == Kind::Variable;
            }
            kind == Kind::Expression
        });
        let whole = term.take().and_then(|last| shaper.finish(last));
        whole.unwrap_or_else(|| Expr::invalid(self.span(self.cursor.node())))
    }

    fn operator(&self, kind: Kind, node: Node, follows_operand: bool) -> Option<Operator> {
        Some(match kind {
            Kind::Operator(BinaryOperator::Subtract) if !follows_operand => {
                Operator::Unary(UnaryOperator::Negate, self.span(node).start)
            }
            Kind::Not => Operator::Unary(UnaryOperator::Not, self.span(node).start),
            Kind::Operator(operator) => Operator::Binary(operator),
            Kind::Question => Operator::Question,
            Kind::Colon => Operator::Colon,
            _ => return None,
        })
    }

    fn step(&mut self, kind: Kind, node: Node) -> Option<Step> {
        let kind = match kind {
            Kind::GetAttribute => StepKind::Attribute(self.source(self.after_dot(node)).into()),
            Kind::LegacyIndex => StepKind::Index(Box::new(self.literal(self.after_dot(node)))),
            Kind::Index => StepKind::Index(Box::new(self.index_key()?)),
            Kind::Splat => StepKind::Splat,
            Kind::AttributeSplat => StepKind::AttributeSplat,
            _ => return None,
        };
        let span = self.span(node);
        Some(Step { end: Span { start: span.end, ..span }, kind })
    }

    /// The engines take `a[(0)]` and `a["${"b"}"]` for computed indexes, so these stay templates.
    fn index_key(&mut self) -> Option<Expr> {
        let key = self.only_expression()?;
        let is_constant = matches!(key.kind, ExprKind::Number(_) | ExprKind::Text(_));
        let is_wrapped =
            |text: &str| text.starts_with('(') || text.replace("$${", "").contains("${");
        Some(match is_constant && is_wrapped(self.source(key.at)) {
            true => Expr { at: key.at, kind: ExprKind::Template([key].into()) },
            false => key,
        })
    }

    /// Cheaper than visiting the children. A gap or comment may follow the dot.
    fn after_dot(&self, node: Node) -> Span {
        let span = self.span(node);
        let in_gap = |byte: &u8| byte.is_ascii_whitespace() || matches!(byte, b'.' | b'/');
        let length = self.source(span).bytes().rev().take_while(|byte| !in_gap(byte)).count();
        Span { start: span.end - length as u32, ..span }
    }

    fn operand(&mut self, kind: Kind, node: Node) -> Option<Expr> {
        let kind = match kind {
            Kind::Literal => return Some(self.literal(self.span(node))),
            Kind::Template => return Some(self.template(self.span(node))),
            Kind::OpenParenthesis => return self.parenthesised(node),
            Kind::Variable => ExprKind::Traversal(self.name(node), Box::default()),
            Kind::Call => self.call(),
            Kind::Tuple => ExprKind::Tuple(self.expressions().0.into()),
            Kind::Object => self.object(),
            Kind::For => self.for_expression()?,
            _ => return None,
        };
        Some(Expr { at: self.span(node), kind })
    }

    fn literal(&self, span: Span) -> Expr {
        let kind = match self.source(span) {
            "null" => ExprKind::Null,
            "true" => ExprKind::Bool(true),
            "false" => ExprKind::Bool(false),
            digits if digits.starts_with(|first: char| first.is_ascii_digit()) => {
                ExprKind::Number(digits.parse().unwrap_or_default())
            }
            _ => return self.plain_string(span),
        };
        Expr { at: span, kind }
    }

    /// Parentheses have no node of their own, so this moves on to the closing one.
    fn parenthesised(&mut self, opening: Node) -> Option<Expr> {
        let mut inner = None;
        while self.cursor.goto_next_sibling() {
            let node = self.cursor.node();
            if Kind::of(node) == Kind::Expression {
                inner = Some(self.expression());
            } else if !node.is_extra() {
                let span = Span { end: self.span(node).end, ..self.span(opening) };
                return Some(Expr { at: span, kind: inner?.kind });
            }
        }
        None
    }

    fn call(&mut self) -> ExprKind {
        let (mut name, mut arguments, mut expands_last) = (Name::default(), Vec::new(), false);
        self.children(|this, kind, node| match kind {
            Kind::Identifier => name = function_name(this.source(this.span(node))),
            Kind::Arguments => (arguments, expands_last) = this.expressions(),
            _ => {}
        });
        ExprKind::Call(Box::new(Call { name, arguments: arguments.into(), expands_last }))
    }

    /// The expressions among the children, and whether `...` is among them too.
    fn expressions(&mut self) -> (Vec<Expr>, bool) {
        let (mut expressions, mut has_ellipsis) = (Vec::new(), false);
        self.children(|this, kind, _| match kind {
            Kind::Expression => expressions.push(this.expression()),
            Kind::Ellipsis => has_ellipsis = true,
            _ => {}
        });
        (expressions, has_ellipsis)
    }

    pub(super) fn only_expression(&mut self) -> Option<Expr> {
        let mut found = None;
        self.children(|this, kind, _| {
            if kind == Kind::Expression {
                found = Some(this.expression());
            }
        });
        found
    }

    fn object(&mut self) -> ExprKind {
        let (mut items, mut key) = (Vec::new(), None);
        self.flattened(|this, kind, _| {
            if kind == Kind::Expression {
                let expression = this.expression();
                match key.take() {
                    Some(key) => items.push((key, expression)),
                    None => key = Some(this.object_key(expression)),
                }
            }
            kind == Kind::ObjectItem
        });
        ExprKind::Object(items.into())
    }

    /// A bare word is the key itself; in parentheses it is evaluated.
    fn object_key(&self, key: Expr) -> Expr {
        let is_word = match &key.kind {
            ExprKind::Traversal(_, steps) => steps.is_empty(),
            kind => matches!(kind, ExprKind::Null | ExprKind::Bool(_)),
        };
        match self.source(key.at) {
            word if is_word && !word.starts_with('(') => {
                Expr { at: key.at, kind: ExprKind::Text(word.into()) }
            }
            _ => key,
        }
    }

    fn for_expression(&mut self) -> Option<ExprKind> {
        let (mut intro, mut key, mut value) = (None, None, None);
        let (mut condition, mut groups) = (None, false);
        self.children(|this, kind, _| match kind {
            Kind::ForIntro => intro = this.for_intro(),
            Kind::Expression => key = value.replace(this.expression()),
            Kind::ForCondition => condition = this.only_expression(),
            Kind::Ellipsis => groups = true,
            _ => {}
        });
        Some(ExprKind::For(Box::new(For { key, value: value?, condition, groups, ..*intro? })))
    }

    /// The names and the collection; the caller fills in the rest.
    pub(super) fn for_intro(&mut self) -> Option<Box<For>> {
        let (mut key_name, mut value_name, mut collection) = (None, None, None);
        self.children(|this, kind, node| match kind {
            Kind::Identifier => key_name = value_name.replace(this.name(node)),
            Kind::Expression => collection = Some(this.expression()),
            _ => {}
        });
        Some(Box::new(For {
            key_name,
            value_name: value_name?,
            collection: collection?,
            key: None,
            value: Expr::invalid(Span::default()),
            condition: None,
            groups: false,
        }))
    }
}

/// Drops gaps and comments from around each `::`.
fn function_name(source: &str) -> Name {
    if !source.contains(':') {
        return source.into();
    }
    let (mut name, mut scanner) = (String::new(), Scanner::new(source, 0, 0));
    while scanner.skip_trivia().is_ok() && scanner.peek().is_some() {
        let token = token_at(source, scanner.position);
        scanner.position = token.end;
        name.push_str(&source[token]);
    }
    name.into()
}
