//! What a variable makes of its value.

use hcl_deps_config::model::Item;
use hcl_deps_eval::{Type, Value, constant};
use hcl_deps_syntax::ExprKind;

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
