//! What a root variable is given, and what any variable makes of its value.

use hcl_deps_config::model::Item;
use hcl_deps_config::project::{Deployment, Given};
use hcl_deps_eval::{Type, Value, constant};
use hcl_deps_syntax::{ExprKind, FileId, parse_expression};

/// What a variable does to the value that it is given.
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

/// The value of a root's variable before its constraint, with the name of its source, which is
/// `None` for the default. Nothing where the variable stays free.
pub fn given<'a>(variable: &Item, deployment: &'a Deployment) -> Option<(Value, Option<&'a str>)> {
    let Some((source, given)) = deployment.given(&variable.key.name) else {
        let default = variable.body().value("default").filter(|_| deployment.takes_defaults)?;
        return Some((constant(default), None));
    };
    let is_text = |written| matches!(Type::written(written), Type::Primitive(_));
    let value = match given {
        Given::Unreadable => return None,
        Given::Expression(_) => source.value(&variable.key.name)?,
        // The engines parse a flag's text only for a variable of another type.
        Given::Flag(text) if variable.body().value("type").is_none_or(is_text) => Value::text(text),
        Given::Flag(text) => constant(&parse_expression(FileId::default(), text, 0)?.anchored()),
    };
    Some((value, Some(&source.name)))
}
