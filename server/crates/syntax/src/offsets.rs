//! Rewrites every offset in a piece of facts.

use std::ops::Range;

use crate::{Block, Expr, ExprKind, FileId, Span, Step, StepKind};

impl Span {
    pub(crate) fn of(file: FileId, range: Range<usize>) -> Self {
        Self { file, start: range.start as u32, end: range.end as u32 }
    }
}

pub(crate) fn in_block(block: &mut Block, map: &mut impl FnMut(u32) -> u32) {
    for span in [&mut block.at, &mut block.header, &mut block.braces] {
        in_span(span, map);
    }
    for attribute in &mut block.body.attributes {
        in_span(&mut attribute.at, map);
        in_expr(&mut attribute.value, map);
    }
    for nested in &mut block.body.blocks {
        in_block(nested, map);
    }
}

pub(crate) fn in_expr(expression: &mut Expr, map: &mut impl FnMut(u32) -> u32) {
    in_span(&mut expression.at, map);
    let mut visit = |child: &mut Expr| in_expr(child, map);
    match &mut expression.kind {
        ExprKind::Null | ExprKind::Bool(_) | ExprKind::Number(_) | ExprKind::Text(_) => {}
        ExprKind::Template(parts) | ExprKind::Tuple(parts) | ExprKind::Invalid(parts) => {
            parts.iter_mut().for_each(visit);
        }
        ExprKind::Traversal(_, steps) => in_steps(steps, map),
        ExprKind::Access(base, steps) => {
            visit(base);
            in_steps(steps, map);
        }
        ExprKind::Call(call) => call.arguments.iter_mut().for_each(visit),
        ExprKind::Object(items) => items.iter_mut().flat_map(|(k, v)| [k, v]).for_each(visit),
        ExprKind::For(each) => {
            visit(&mut each.collection);
            each.key.iter_mut().chain([&mut each.value]).chain(&mut each.condition).for_each(visit);
        }
        ExprKind::Conditional(parts) => parts.iter_mut().for_each(visit),
        ExprKind::Unary(_, operand) => visit(operand),
        ExprKind::Binary(_, operands) => operands.iter_mut().for_each(visit),
    }
}

fn in_steps(steps: &mut [Step], map: &mut impl FnMut(u32) -> u32) {
    for step in steps {
        let end = map(step.end.end);
        step.end = Span { start: end, end, ..step.end };
        if let StepKind::Index(key) = &mut step.kind {
            in_expr(key, map);
        }
    }
}

fn in_span(span: &mut Span, map: &mut impl FnMut(u32) -> u32) {
    span.start = map(span.start);
    span.end = map(span.end);
}
