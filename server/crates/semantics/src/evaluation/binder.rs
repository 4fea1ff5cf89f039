//! What a variable makes of its value.

use hcl_deps_config::model::Item;
use hcl_deps_eval::{Shape, Type, Value, call, constant};
use hcl_deps_syntax::{ExprKind, FileId, parse_expression};

/// What a variable or a typed output does to the value that it is given.
pub struct Constraint {
    pub type_of: Type,
    /// With `nullable = false`, the default also stands in for a null.
    pub(crate) instead_of_null: Option<Value>,
}

impl Constraint {
    pub fn of(variable: &Item) -> Self {
        let body = variable.body();
        let refuses_null = body.value("nullable").is_some_and(|e| e.kind == ExprKind::Bool(false));
        Self {
            type_of: body.value("type").map(Type::written).unwrap_or_default(),
            instead_of_null: body.value("default").filter(|_| refuses_null).map(constant),
        }
    }

    pub fn applied_to(&self, given: Value) -> Value {
        let given = self.instead_of_null.as_ref().map(|d| given.or_default(d)).unwrap_or(given);
        // A value that does not fit is most likely half typed, and its warnings should stay.
        match given.converted(&self.type_of) {
            unfit if unfit.is_error() => given.converted(&Type::Unsure).settled(),
            converted => converted.settled(),
        }
    }
}

/// Terragrunt passes an input as the text of `TF_VAR_NAME`, which only a variable of a type other
/// than a primitive one parses again.
pub(super) fn through_environment(variable: &Item, value: Value) -> Value {
    let default = variable.body().value("default").map(constant);
    let is_parsed = variable
        .body()
        .value("type")
        .is_some_and(|it| !matches!(Type::written(it), Type::Primitive(_)));
    match &value.shape {
        _ if default.is_some_and(|it| it.identity() == value.identity()) => value,
        Shape::Text(text) if is_parsed => parse_expression(FileId::default(), text, 0)
            .map_or_else(|| Value::free().with_symbol(text), |it| constant(&it.anchored())),
        Shape::Collection(_) if !is_parsed => {
            call("jsonencode", std::slice::from_ref(&value)).with_symbol(value.identity())
        }
        Shape::Number(_) | Shape::Bool(_) if !is_parsed => value.converted(&Type::TEXT),
        _ => value,
    }
}
