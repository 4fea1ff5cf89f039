//! Joins the parts of a template.

use hcl_deps_syntax::ExprKind;

use super::{Evaluator, Names};
use crate::value::MAX_TEXT;
use crate::{Expr, Primitive, Shape, Type, Value};

impl<N: Names> Evaluator<N> {
    pub(super) fn template(&mut self, parts: &[Expr]) -> Value {
        if let [only] = parts {
            return self.evaluate(only);
        }
        let mut values = Vec::with_capacity(parts.len());
        for part in parts {
            let value = self.evaluate(part);
            match (&part.kind, value.entries()) {
                // `%{ for }` gives the list of its repetitions.
                (ExprKind::For(_), Some(entries)) => {
                    values.extend(entries.map(|(_, one)| one.unknown_for(&value.cause)));
                }
                (ExprKind::For(_), None) if !value.is_error() => {
                    let all = Value::from(Shape::AnyOf(Primitive::Text));
                    let all = all.unknown_for(&value.cause_within());
                    values.push(all.computed_from(std::slice::from_ref(&value)));
                }
                _ => values.push(value.clone()),
            }
        }
        let text = joined(&values);
        self.spend(text.shape.size());
        text.computed_from(&values)
    }
}

fn joined(parts: &[Value]) -> Value {
    let (mut start, mut is_whole, mut is_word) = (String::new(), true, false);
    let mut result = Value::default();
    for part in parts {
        let part = part.converted(&Type::TEXT);
        if part.is_error() || part.is_null() == Some(true) {
            return Value::error();
        }
        result.cause.add(&part.cause);
        result.may_fail |= part.may_fail || (part.is_null().is_none() && !part.cause.is_unknown());
        is_word |= part.agreed(|shape| match shape {
            Shape::Text(text) => Some(!text.is_empty()),
            shape => Some(matches!(shape, Shape::Word(_))),
        }) == Some(true);
        match &part.shape {
            Shape::Text(text) if start.len() + text.len() > MAX_TEXT => {
                (is_whole, result.cause.is_beyond_us) = (false, true);
            }
            Shape::Text(text) if is_whole => start.push_str(text),
            _ => is_whole = false,
        }
    }
    result.shape = match is_whole {
        true => Value::text(start).shape,
        false if is_word => Shape::starting_with(&start),
        false => Shape::AnyOf(Primitive::Text),
    };
    result
}
