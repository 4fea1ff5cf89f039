//! Functions whose result is unknown when any part of an argument is.

use crate::{Primitive, Shape, Type, Value};

/// `None` for a function that we lack.
pub(super) fn call(name: &str, arguments: &[Value]) -> Option<Value> {
    let result = match (name, arguments) {
        ("upper", [text]) => match text.converted(&Type::TEXT).shape {
            Shape::Text(text) => Value::text(text.to_uppercase()),
            _ => Value::from(Shape::AnyOf(Primitive::Text)).failing_if(true),
        },
        _ if name.contains("::") => return None,
        _ => Value::free().failing_if(true),
    };
    let cause = arguments.iter().map(Value::cause_within).collect();
    Some(result.unknown_for(&cause).computed_from(arguments))
}
