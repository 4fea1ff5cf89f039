//! One instance of a resource or data source, or a nested block of one.
//!
//! ```hcl
//! resource "aws_vpc" "a" { cidr_block = "10.0.0.0/16" }
//! aws_vpc.a.cidr_block # configured, so known even while the VPC is replaced
//! aws_vpc.a.id         # computed by the provider, so unknown then
//! ```

use std::sync::Arc;

use hcl_deps_knowledge::{Kind, Schema, Table, TypeFacts};
use hcl_deps_syntax::Name;

use super::{Form, PendingChange, Shape, Summary, Value};
use crate::sorted_set::fingerprint;
use crate::{NodeKey, UnknownCause};

#[derive(Debug)]
pub struct Instance {
    pub(super) of: BlockType,
    /// The nested blocks that lead here, each followed by a dot.
    path: Name,
    /// An object of what the block sets, with a list of instances for each type of nested block.
    pub(super) arguments: Value,
    pub(super) pending: PendingChange,
    /// Only where two versions are compared.
    pub(super) symbols: Option<ObjectSymbols>,
    pub(super) summary: Summary,
}

/// The type of a resource or data source.
#[derive(Clone, Debug, Default, Hash)]
pub struct BlockType {
    pub name: Name,
    pub is_data: bool,
    /// The table that describes it in this root.
    pub table: Option<Table>,
}

impl BlockType {
    pub fn new(facts: &TypeFacts, is_data: bool) -> Self {
        Self { name: facts.type_name.into(), is_data, table: facts.table.cloned() }
    }
}

/// Names the real object behind an instance, and so the attributes that only its provider knows.
#[derive(Clone, Copy, Debug, Hash)]
pub struct ObjectSymbols {
    /// The object as it was applied. A replacement still has its defaults.
    pub kept: NodeKey,
    /// The object after the plan, which is another one if it is created, replaced or read later.
    pub planned: NodeKey,
    /// The plan is sure to do that.
    pub is_certain: bool,
    /// The plan is applied, so what it did not know is known.
    pub is_applied: bool,
}

impl Instance {
    pub fn value(of: BlockType, arguments: Value, pending: PendingChange) -> Value {
        Self::at(of, Name::default(), arguments, pending, None)
    }

    /// As `value`, in one particular plan.
    pub fn planned(
        of: BlockType,
        arguments: Value,
        pending: PendingChange,
        symbols: ObjectSymbols,
    ) -> Value {
        Self::at(of, Name::default(), arguments, pending, Some(symbols))
    }

    pub(super) fn applied_with(&self, arguments: Value) -> Value {
        let symbols = self.symbols.map(|symbols| ObjectSymbols { is_applied: true, ..symbols });
        Self::at(self.of.clone(), self.path.clone(), arguments, self.pending.clone(), symbols)
    }

    /// Why the resource may have a pending change.
    pub fn changed(&self) -> &UnknownCause {
        &self.pending.changed
    }

    /// An object of what the block sets.
    pub fn arguments(&self) -> &Value {
        &self.arguments
    }

    pub(super) fn content(&self) -> u64 {
        fingerprint((self.arguments.identity(), self.symbols.map(|symbols| symbols.planned)))
    }

    pub(super) fn is_surely_new(&self) -> bool {
        self.symbols.is_some_and(|symbols| symbols.is_certain) && self.pending.computed.is_unknown()
    }

    /// A nested block. It learns of its resource when it is read, since whether that is replaced
    /// is known only after all its arguments are.
    pub fn nested(arguments: Value) -> Value {
        Self::value(BlockType::default(), arguments, PendingChange::default())
    }

    pub(crate) fn is_nested(&self) -> bool {
        !self.path.is_empty()
    }

    fn at(
        of: BlockType,
        path: Name,
        arguments: Value,
        pending: PendingChange,
        symbols: Option<ObjectSymbols>,
    ) -> Value {
        let mut summary = Summary::of([&arguments], (&of, &path, &arguments, &pending, symbols));
        // An unknown argument is what changes a resource.
        if path.is_empty() && !symbols.is_some_and(|symbols| symbols.is_applied) {
            summary.within.add(&pending.any_cause());
        }
        Shape::Instance(Arc::new(Self { of, path, arguments, pending, symbols, summary })).into()
    }

    pub(super) fn schema(&self) -> Option<Schema<'_>> {
        let BlockType { name, is_data, table } = &self.of;
        if *is_data { table.as_ref()?.data_source(name) } else { table.as_ref()?.resource(name) }
    }

    pub(crate) fn attribute(&self, name: &str) -> Value {
        let path = [&self.path, name].concat();
        let facts = self.schema().and_then(|schema| schema.attribute(&path));
        let configured = self.arguments.shape.collection().and_then(|all| all.field(name));
        let Some(configured) = configured else { return self.computed_attribute(&path, facts) };
        let mut value = configured.mapped(|shape| match (shape, facts.map(|facts| facts.kind)) {
            (Shape::Null, _) => self.computed_attribute(&path, facts),
            (Shape::Collection(all), _) if all.parts().any(is_nested_block) => {
                all.rebuilt(all.form, |block| block.mapped(|one| self.adopted(one, &path)))
            }
            (Shape::Collection(all), Some(Kind::Set)) if !all.form.has_keys() => {
                all.rebuilt(Form::Set, Value::clone)
            }
            (shape, _) => shape.clone().into(),
        });
        // What lists this attribute lists this resource, not those that the argument came from.
        value.provenance = Default::default();
        value.hides_null |= configured.hides_null;
        value.type_is_unsure |= facts.is_none_or(|facts| facts.kind != Kind::Dynamic);
        value
    }

    fn adopted(&self, block: &Shape, path: &str) -> Value {
        let Shape::Instance(block) = block else { return block.clone().into() };
        self.nested_at(path, block.arguments.clone(), self.symbols)
    }

    pub(super) fn nested_at(
        &self,
        path: &str,
        arguments: Value,
        symbols: Option<ObjectSymbols>,
    ) -> Value {
        Self::at(
            self.of.clone(),
            format!("{path}.").into(),
            arguments,
            self.pending.clone(),
            symbols,
        )
    }

    /// As an open object, for functions such as `merge`.
    pub(crate) fn as_object(&self) -> Value {
        let schema = self.schema().filter(|_| self.path.is_empty());
        let declared = schema.into_iter().flat_map(Schema::attributes).map(|(name, _)| name);
        let configured = self.arguments.shape.collection().into_iter().flat_map(|all| &all.keys);
        let id = self.path.is_empty().then_some("id");
        let names = declared.map(Name::from).chain(configured.cloned()).chain(id.map(Name::from));
        let fields = names.map(|name| (name.clone(), self.attribute(&name)));
        Value::keyed(Form::Object, fields.collect(), Some(Value::free()))
    }
}

fn is_nested_block(value: &Value) -> bool {
    matches!(value.shape.alternatives(), [Shape::Instance(block), ..] if block.of.name.is_empty())
}

impl Value {
    /// `None` unless it is an object that has the field.
    pub fn field(&self, name: &str) -> Option<Value> {
        Some(self.owning(self.shape.collection()?.field(name)?.clone()))
    }

    /// Of an object or a nested block, sorted.
    pub fn fields(&self) -> Vec<(Name, Value)> {
        let object =
            if let Shape::Instance(block) = &self.shape { block.arguments() } else { self };
        let fields = object.shape.collection().into_iter().flat_map(|all| all.fields());
        fields.map(|(name, one)| (name.clone(), object.owning(one.clone()))).collect()
    }
}
