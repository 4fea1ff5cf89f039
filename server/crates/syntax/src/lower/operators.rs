//! Gives a flat run of operands and operators the shape that HCL defines.

use crate::{BinaryOperator, Expr, ExprKind, Span, UnaryOperator, limits};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operator {
    /// With the offset of its sign.
    Unary(UnaryOperator, u32),
    Binary(BinaryOperator),
    Question,
    Colon,
}

impl Operator {
    fn precedence(self) -> u8 {
        use BinaryOperator::*;
        match self {
            Self::Question => 0,
            Self::Colon => 1,
            Self::Binary(Or) => 2,
            Self::Binary(And) => 3,
            Self::Binary(Equal | NotEqual) => 4,
            Self::Binary(Less | LessOrEqual | Greater | GreaterOrEqual) => 5,
            Self::Binary(Add | Subtract) => 6,
            Self::Binary(Multiply | Divide | Modulo) => 7,
            Self::Unary(..) => 8,
        }
    }
}

/// The shunting-yard algorithm.
#[derive(Default)]
pub(super) struct Shaper {
    /// Each with its height.
    operands: Vec<(Expr, usize)>,
    operators: Vec<Operator>,
}

impl Shaper {
    /// Adds an operator and the operand before it.
    pub fn push(&mut self, operand: Option<Expr>, operator: Operator) {
        if let Some(operand) = operand {
            self.push_operand(operand);
        }
        match operator {
            Operator::Unary(..) => {}
            Operator::Binary(_) => self.reduce_from(operator.precedence()),
            // An earlier `:` keeps waiting, which makes conditionals chain to the right.
            Operator::Question => self.reduce_from(Operator::Colon.precedence() + 1),
            Operator::Colon => {
                self.reduce_from(operator.precedence());
                self.operators.pop();
            }
        }
        self.operators.push(operator);
    }

    pub fn finish(mut self, last: Expr) -> Option<Expr> {
        if self.operators.is_empty() {
            return Some(last);
        }
        self.push_operand(last);
        self.reduce_from(0);
        let (whole, height) = self.operands.pop()?;
        Some(if height > limits::OPERATOR_DEPTH { flatten(whole) } else { whole })
    }

    fn push_operand(&mut self, operand: Expr) {
        let height = height(&operand);
        self.operands.push((operand, height));
    }

    fn reduce_from(&mut self, precedence: u8) {
        while let Some(operator) = self.operators.pop_if(|top| top.precedence() >= precedence) {
            self.reduce(operator);
        }
    }

    fn reduce(&mut self, operator: Operator) -> Option<()> {
        let mut tallest = 0;
        let mut pop = || {
            let (operand, height) = self.operands.pop()?;
            tallest = tallest.max(height);
            Some(operand)
        };
        let last = pop()?;
        let end = last.at;
        let (start, kind) = match operator {
            Operator::Unary(sign, start) => (start, ExprKind::Unary(sign, Box::new(last))),
            Operator::Binary(operator) => {
                let left = pop()?;
                (left.at.start, ExprKind::Binary(operator, Box::new([left, last])))
            }
            Operator::Question | Operator::Colon => {
                let (when_true, condition) = (pop()?, pop()?);
                let start = condition.at.start;
                (start, ExprKind::Conditional(Box::new([condition, when_true, last])))
            }
        };
        self.operands.push((Expr { at: Span { start, ..end }, kind }, tallest + 1));
        Some(())
    }
}

fn height(expression: &Expr) -> usize {
    let mut tallest = 0;
    expression.for_each_child(&mut |child| tallest = tallest.max(height(child)));
    tallest + 1
}

/// Keeps every operand, and so every reference, at a depth that is safe to walk and to drop.
fn flatten(whole: Expr) -> Expr {
    let span = whole.at;
    let (mut operands, mut waiting) = (Vec::new(), vec![whole]);
    while let Some(next) = waiting.pop() {
        match next.kind {
            ExprKind::Unary(_, operand) => waiting.push(*operand),
            ExprKind::Binary(_, parts) => waiting.extend((*parts).into_iter().rev()),
            ExprKind::Conditional(parts) => waiting.extend((*parts).into_iter().rev()),
            _ => operands.push(next),
        }
    }
    Expr { at: span, kind: ExprKind::Invalid(operands.into()) }
}
