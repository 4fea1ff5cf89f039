//! A planned value as it is once the plan is applied, and as another root reads it from the state.
//!
//! ```hcl
//! output "id" { value = aws_vpc.a.id } # unknown while the VPC is replaced; then new, but known
//! ```

use std::hash::Hash;

use hcl_deps_syntax::Name;

use super::symbol::MAX_COMPARED_SIZE;
use super::{Form, Instance, Shape, Symbol, Value};

impl Value {
    /// For a planned instance. `arguments` are evaluated from applied values, and take the place of
    /// those that the plan did not know. The others stay, since some changes are ignored.
    pub fn once_applied(&self, arguments: &Self) -> Self {
        let Shape::Instance(planned) = &self.shape else { return self.clone() };
        let known = |(name, value): (Name, Self)| match value.cause_within().events() {
            [] => (name, value),
            _ => (name.clone(), arguments.field(&name).unwrap_or_else(Self::null)),
        };
        planned.applied_with(Self::object(self.fields().into_iter().map(known).collect()))
    }

    /// Two roots may have blocks and variables of one name, so what is not spelt out also gets the
    /// name of its state.
    pub fn stored_in(&self, state: impl Hash + Copy) -> Self {
        let named = |shape: Shape| {
            let symbol = Symbol::of_stored(state, self);
            Self { shape, symbol, type_is_unsure: self.type_is_unsure, ..Self::default() }
        };
        match &self.shape {
            _ if self.shape.size() > MAX_COMPARED_SIZE => named(Shape::Any),
            shape if shape.is_spelled_out() => Self {
                shape: shape.clone(),
                type_is_unsure: self.type_is_unsure,
                ..Self::default()
            },
            Shape::Collection(all) if all.len().is_some() => {
                all.rebuilt(all.form, |part| self.owning(part.clone()).stored_in(state))
            }
            Shape::Instance(instance) => self.stored_instance(instance, state, named(Shape::Any)),
            Shape::Word(_) | Shape::AnyOf(_) => named(self.shape.clone()),
            _ => named(Shape::Any),
        }
    }

    fn stored_instance(&self, instance: &Instance, state: impl Hash + Copy, rest: Self) -> Self {
        let fields = instance.as_object().fields().into_iter();
        let fields = fields.map(|(name, field)| (name, self.owning(field).stored_in(state)));
        Self::keyed(Form::Object, fields.collect(), Some(rest))
    }
}
