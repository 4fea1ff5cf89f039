//! `condition ? then : otherwise`.

use hcl_deps_syntax::ExprKind;

use super::{Evaluator, Names};
use crate::convert::{common_type, may_have_no_common_type};
use crate::types::MAX_TYPED_SIZE;
use crate::{Expr, Shape, Type, UnknownCause, Value};

impl<N: Names> Evaluator<N> {
    pub(super) fn conditional(&mut self, [condition, then, otherwise]: &[Expr; 3]) -> Value {
        let condition = self.evaluate(condition).converted(&Type::BOOL);
        let condition = self.absorb(condition);
        if condition.is_error() || condition.is_null() == Some(true) {
            return Value::error().unknown_for(&condition.cause);
        }
        match condition.truth() {
            Some(true) => return self.one_arm(then, otherwise, &condition.cause),
            Some(false) => return self.one_arm(otherwise, then, &condition.cause),
            None => {}
        }
        let arms = [self.evaluate(then), self.evaluate(otherwise)];
        let lends_type = |arm: &Value, expr| arm.is_error() && keeps_type_in_error(expr);
        let may_clash = (self.catches_errors && condition.cause.is_unknown())
            && (lends_type(&arms[0], then) || lends_type(&arms[1], otherwise));
        let Some(common) = self.type_of_arms(&arms[0], &arms[1]) else { return Value::error() };
        let arms = arms.map(|arm| arm.converted(&common));
        let [then, otherwise] = arms.clone();
        let result = match condition.shape {
            Shape::Presumed(true) => Value::either([then, otherwise.unclaimed()]),
            Shape::Presumed(false) => Value::either([then.unclaimed(), otherwise]),
            _ => Value::chosen([then, otherwise], &condition.cause),
        };
        decided_by(result, &condition.cause, &arms).in_doubt_if(may_clash)
    }

    fn type_of_arms(&mut self, first: &Value, second: &Value) -> Option<Type> {
        self.spend(first.shape.size().max(second.shape.size()).min(MAX_TYPED_SIZE) / 16);
        common_type([first, second])
    }

    fn one_arm(&mut self, taken: &Expr, other: &Expr, cause: &UnknownCause) -> Value {
        let taken = self.evaluate(taken);
        // The other arm only lends its type. That changes no string, unless it makes it an error.
        let is_text = matches!(taken.shape, Shape::Text(_) | Shape::Word(_));
        if matches!(taken.shape, Shape::Any | Shape::Error) || (is_text && !self.catches_errors) {
            return taken.unknown_for(cause);
        }
        let (lender, risks) = self.attempt(other);
        if lender.is_error() {
            let is_typed = keeps_type_in_error(other);
            let taken = taken.converted(if is_typed { &Type::Unsure } else { &Type::Any });
            // The two types clash or they do not, but we do not keep the type of an error.
            return taken.unknown_for(cause).in_doubt_if(is_typed && self.catches_errors);
        }
        let common = match self.type_of_arms(&taken, &lender) {
            _ if risks.beyond_us => Type::Unsure,
            Some(common) => common,
            None => return Value::error(),
        };
        let arms = [taken, lender];
        let may_clash = self.catches_errors && may_have_no_common_type(&arms, &common);
        decided_by(arms[0].converted(&common), cause, &arms).in_doubt_if(may_clash)
    }
}

/// `"a${error}"` is still a string and `[error]` a tuple, but a failed call has no type.
fn keeps_type_in_error(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Call(_) => false,
        ExprKind::Traversal(_, steps) | ExprKind::Access(_, steps) => {
            steps.iter().any(|step| step.is_splat())
        }
        _ => true,
    }
}

/// Under an unknown condition a plan still knows what both arms have in common, if that is a
/// number, null, or the length of a list.
fn decided_by(result: Value, cause: &UnknownCause, arms: &[Value; 2]) -> Value {
    if !cause.is_unknown() || arms.iter().any(Value::is_error) {
        return result.unknown_for(cause);
    }
    let both = Value::either(arms.clone());
    match both.shape {
        Shape::Number(_) | Shape::Null => {
            let is_sure = |arm: &Value| arm.is_literal() && arm.cause == UnknownCause::default();
            let is_sure = arms.iter().all(is_sure);
            Value { cause: if is_sure { both.cause } else { UnknownCause::BEYOND_US }, ..result }
        }
        _ if both.has_telling_length() => result.unknown_for(cause).with_unknown_elements(),
        _ => result.unknown_for(cause),
    }
}
