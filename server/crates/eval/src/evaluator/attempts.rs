//! `try` and `can`, and the record of possible errors that they need.

use super::{Evaluator, Names};
use crate::{Expr, Primitive, Shape, UnknownCause, Value};

/// Why the steps so far may be an error.
#[derive(Clone, Copy, Default)]
pub(super) struct Risks {
    /// Some input makes one an error, so what follows in a `try` can come about.
    of_input: bool,
    /// An unknown value may turn out wrong, which a plan does not see.
    of_unknown: bool,
    /// It is an error or it is not, and we cannot say which.
    pub beyond_us: bool,
}

impl Risks {
    pub fn any(self) -> bool {
        self.of_input || self.of_unknown || self.beyond_us
    }

    /// Notes that the step which gave `value` may be an error.
    pub fn add(&mut self, value: &Value) {
        if value.cause.is_not_known_to_us() {
            self.beyond_us = true;
        } else if value.cause_within().is_unknown() {
            self.of_unknown = true;
        } else {
            self.of_input = true;
        }
    }
}

impl<N: Names> Evaluator<N> {
    /// An expression whose errors do not count by themselves.
    pub(super) fn attempt(&mut self, expr: &Expr) -> (Value, Risks) {
        let outer = std::mem::take(&mut self.risks);
        let value = self.evaluate(expr);
        (value, std::mem::replace(&mut self.risks, outer))
    }

    fn caught(&mut self, expr: &Expr) -> (Value, Risks) {
        let outer = std::mem::replace(&mut self.catches_errors, true);
        let outcome = self.attempt(expr);
        self.catches_errors = outer;
        outcome
    }

    /// `try` gives up on the whole value, and on its type, when any part of an attempt is unknown.
    pub(super) fn first_success(&mut self, attempts: &[Expr]) -> Value {
        let (mut outcomes, mut is_hidden) = (Vec::new(), false);
        for attempt in attempts {
            let (mut value, risks) = self.caught(attempt);
            if value.is_error() {
                continue;
            }
            let within = value.cause_within();
            value = value.untyped_for(&within);
            value.cause.is_beyond_us |= risks.beyond_us;
            outcomes.push(match (is_hidden, risks.beyond_us && within.is_unknown()) {
                (true, _) => value.unclaimed(),
                // It is evaluated for certain, so it still lists the instances that it is made from.
                (false, true) => value.clone().unclaimed().computed_from(&[value]),
                (false, false) => value,
            });
            if !risks.any() {
                return Value::either(outcomes);
            }
            is_hidden |= risks.beyond_us || within.is_not_known_to_us();
            is_hidden |= !risks.of_input && !within.is_unknown();
        }
        Value::either(outcomes).failing_if(true)
    }

    pub(super) fn can(&mut self, attempt: &Expr) -> Value {
        let (value, risks) = self.caught(attempt);
        let (shape, cause) = match &value.shape {
            Shape::Error => (Shape::Bool(false), UnknownCause::default()),
            _ if risks.beyond_us => (Shape::AnyOf(Primitive::Bool), UnknownCause::BEYOND_US),
            _ if risks.any() => (Shape::AnyOf(Primitive::Bool), value.cause_within()),
            _ => (Shape::Bool(true), value.cause_within()),
        };
        let mut result = Value::from(shape).unknown_for(&cause);
        result.cause.is_beyond_us |= risks.of_unknown && !risks.of_input && !cause.is_unknown();
        result
    }
}
