use hcl_deps_syntax::{Block, Expr, ExprKind, FileFacts, FileId, Format, Span, parse};

use crate::show;

pub const FILE: FileId = FileId(7);

pub fn native(text: &str) -> FileFacts {
    parse(FILE, Format::Native, text)
}

pub fn in_locals(value: &str) -> String {
    format!("locals {{\n  x = {value}\n}}\n")
}

/// The facts of a valid file, which must say the same with CRLF.
#[track_caller]
pub fn healthy(text: &str) -> FileFacts {
    let (facts, with_crlf) = (native(text), native(&text.replace('\n', "\r\n")));
    assert_eq!(facts.problems, [], "in {text}");
    assert_eq!(with_crlf.problems, [], "with CRLF in {text}");
    assert_eq!(show::file(&facts), show::file(&with_crlf), "with CRLF");
    facts
}

#[track_caller]
pub fn value(source: &str) -> Expr {
    healthy(&in_locals(source)).blocks[0].body.attributes[0].value.clone()
}

#[track_caller]
pub fn assert_values(cases: &[(&str, &str)]) {
    for (source, expected) in cases {
        assert_eq!(show::expr(&value(source)), *expected, "for {source}");
    }
}

pub fn messages(facts: &FileFacts) -> Vec<&str> {
    facts.problems.iter().map(|problem| problem.message.as_str()).collect()
}

/// Visits each expression with the span of whatever holds it.
pub fn for_each_expr(facts: &FileFacts, visit: &mut dyn FnMut(&Expr, Span)) {
    fn in_expr(expr: &Expr, parent: Span, visit: &mut dyn FnMut(&Expr, Span)) {
        visit(expr, parent);
        expr.for_each_child(&mut |child| in_expr(child, expr.at, visit));
    }
    fn in_block(block: &Block, visit: &mut dyn FnMut(&Expr, Span)) {
        block.body.attributes.iter().for_each(|it| in_expr(&it.value, it.at, visit));
        block.body.blocks.iter().for_each(|nested| in_block(nested, visit));
    }
    facts.blocks.iter().for_each(|block| in_block(block, visit));
}

/// The text under each traversal's span.
pub fn references<'a>(facts: &FileFacts, text: &'a str) -> Vec<&'a str> {
    let mut found = Vec::new();
    for_each_expr(facts, &mut |expr, _| {
        if matches!(expr.kind, ExprKind::Traversal(..)) {
            found.push(&text[expr.at.range()]);
        }
    });
    found
}
