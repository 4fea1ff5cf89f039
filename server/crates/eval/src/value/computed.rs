//! The attributes of an instance that its block does not set, and when a plan does not know them.
//!
//! ```hcl
//! aws_vpc.a.id                                    # when the VPC is created or replaced
//! aws_launch_template.a.latest_version            # also when the template is updated
//! aws_acm_certificate.a.domain_validation_options # only parts of each element
//! ```

use hcl_deps_knowledge::lookups::{self, Handle};
use hcl_deps_knowledge::{Attribute, Kind, lists};

use super::symbol::MAX_COMPARED_SIZE;
use super::{Form, Instance, ObjectSymbols, Primitive, Shape, Value};
use crate::UnknownCause;

impl Instance {
    pub(super) fn computed_attribute(&self, path: &str, facts: Option<Attribute>) -> Value {
        if let Some(value) = facts.and_then(|facts| self.partly_known(path, facts)) {
            return value;
        }
        let identifies = matches!(path, "id" | "arn");
        let is_output = self.of.name == "terraform_data" && path == "output";
        let is_computed = match self.of.is_data {
            true => facts.is_none_or(|facts| facts.computed),
            false => facts.is_some_and(|facts| facts.unknown_until_created),
        };
        let shape = match facts.map(|facts| facts.kind) {
            _ if identifies => Shape::Word(None),
            _ if is_output => self.type_of_input(),
            Some(Kind::String) => Shape::AnyOf(Primitive::Text),
            Some(Kind::Number) => Shape::AnyOf(Primitive::Number),
            Some(Kind::Bool) => Shape::AnyOf(Primitive::Bool),
            _ => Shape::Any,
        };
        let mut cause = match identifies || is_computed {
            // Unlike most computed attributes, this one is unknown during an update too.
            _ if is_output => self.pending.changed.and(&self.pending.computed),
            true => self.pending.computed.clone(),
            false => UnknownCause::default(),
        };
        self.pending.lost(path).iter().for_each(|lost| cause.add(&lost.cause));
        // The engine makes up the result of a deferred read, and promises nothing of it.
        let hides_null =
            cause.is_unknown() && (self.of.is_data || facts.is_some_and(|facts| !facts.never_null));
        let value = Value { shape, cause, hides_null, ..Value::default() };
        match self.symbols {
            Some(symbols) if is_output => self.planned_output(value, symbols),
            Some(symbols) if path == "id" => self.with_name(self.named(value, path, symbols)),
            Some(symbols) => self.named(value, path, symbols),
            None => value,
        }
    }

    /// A rewrite takes an object's name from its id, which a plan that knows the id sees no change in.
    fn with_name(&self, mut id: Value) -> Value {
        match lookups::handle(&self.of.name).filter(|_| !self.of.is_data && !id.cause.is_unknown())
        {
            Some(Handle::Name(argument)) => id = self.attribute(argument),
            Some(Handle::Tail(argument)) => id.symbol.set_last_segment(self.attribute(argument)),
            Some(Handle::Id(_)) | None => {}
        }
        id
    }

    /// A collection of objects whose fields are known or not, each as its own entry says.
    fn partly_known(&self, path: &str, facts: Attribute) -> Option<Value> {
        (facts.partly_known && !self.of.is_data).then_some(())?;
        // The known parts come from the arguments, so those of a new object may be others.
        let is_new = self.pending.computed.is_unknown();
        let symbols = self
            .symbols
            .map(|old| ObjectSymbols { kept: if is_new { old.planned } else { old.kept }, ..old });
        let block = self.nested_at(path, Value::object(Vec::new()), symbols);
        let entries = self.schema()?.attributes_in(path);
        let fields = Vec::from_iter(entries.map(|(name, _)| (name.into(), block.attribute(name))));
        let element = (!fields.is_empty()).then(|| Value::object(fields))?;
        let mut value = match facts.kind {
            Kind::Map => Value::many(Form::Map, element),
            Kind::Object => element,
            // A set too. A plan knows its length if it has one element, which we cannot tell.
            _ => Value::many(Form::List, element),
        };
        value.type_is_unsure = true;
        symbols.iter().for_each(|symbols| value.symbol.mix((symbols.kept, path)));
        Some(value)
    }

    fn named(&self, mut value: Value, path: &str, symbols: ObjectSymbols) -> Value {
        let is_new = value.cause.is_unknown();
        // Without a table, any attribute of a new object may be one that its provider computes.
        let may_be_new = !is_new && !self.of.is_data && self.schema().is_none();
        let is_certain = match self.pending.lost(path) {
            Some(lost) if !self.is_surely_new() => lost.is_certain,
            _ => symbols.is_certain,
        };
        value.symbol.mix((if is_new || may_be_new { symbols.planned } else { symbols.kept }, path));
        if symbols.is_applied {
            let is_made_up =
                path == "id" && !self.of.is_data && lists::NEW_IDS.contains(&&*self.of.name);
            value.symbol.set_fresh(is_new && is_certain && is_made_up);
            return Value { cause: UnknownCause::default(), hides_null: false, ..value };
        }
        value.symbol.set_surely_unknown(is_new && is_certain);
        if may_be_new { value.unknown_for(&self.pending.computed) } else { value }
    }

    /// The output of a `terraform_data` is its input, once that is applied.
    fn planned_output(&self, unknown: Value, symbols: ObjectSymbols) -> Value {
        let input = self.arguments.shape.collection().and_then(|all| all.field("input"));
        match input.cloned().unwrap_or_else(Value::null) {
            input if symbols.is_applied || !unknown.cause.is_unknown() => input,
            input if input.is_null() == Some(true) && !self.pending.changed.is_unknown() => input,
            input => {
                let shape = fixed_parts(&input).unwrap_or(unknown.shape);
                self.named(Value { shape, ..unknown }, "output", symbols)
            }
        }
    }

    /// A plan knows that the output of a `terraform_data` has the type of its input.
    fn type_of_input(&self) -> Shape {
        let input = self.arguments.attribute("input");
        match input.shape.collection().map(|all| all.form) {
            _ if input.type_is_unsure => Shape::Any,
            Some(form @ (Form::List | Form::Set | Form::Map)) => {
                Value::many(form, Value::free()).shape
            }
            _ => input.shape.primitive().map_or(Shape::Any, Shape::AnyOf),
        }
    }
}

/// The keys of an object and the length of a tuple are in its type. So a plan finds the error in
/// `output.missing` while `output` is unknown, and a `try` around it has a known result.
fn fixed_parts(value: &Value) -> Option<Shape> {
    let all = value.shape.collection().filter(|all| all.len().is_some())?;
    let is_fixed = matches!(all.form, Form::Object | Form::Tuple) && !value.type_is_unsure;
    let part = |one: &Value| fixed_parts(one).map_or_else(Value::free, Value::from);
    (is_fixed && value.shape.size() <= MAX_COMPARED_SIZE).then(|| all.rebuilt(all.form, part).shape)
}
