//! The configurations and states of an imagined resource, built as the engine would build them.

use std::collections::BTreeMap;

use crate::placeholders::Placeholders;
use crate::schema::{Field, Type, is_within};
use crate::value::WireValue;

/// Whether each argument forces replacement, or else why that is not known.
pub type Verdicts = BTreeMap<String, Result<bool, String>>;

/// What is set beside the arguments under test. Later styles are tried where earlier ones fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// What the schema requires.
    Required,
    /// That, with no invented values for what the provider computes.
    Bare,
    /// Also every optional attribute inside blocks.
    FullBlocks,
    /// Also every optional attribute at the top level.
    Full,
}

impl Style {
    pub const ALL: [Self; 4] = [Self::Required, Self::Bare, Self::FullBlocks, Self::Full];
}

/// What surrounds the subjects of an experiment.
#[derive(Clone)]
pub struct Setting<'a> {
    pub style: Style,
    /// Further fields to set: switches, and those without which the provider refuses to plan.
    pub companions: Vec<&'a Field>,
}

impl<'a> Setting<'a> {
    pub fn with(&self, more: &[&'a Field]) -> Self {
        Self { style: self.style, companions: [&self.companions, more].concat() }
    }
}

/// How much of a subject is unknown.
#[derive(Clone, Copy)]
pub enum Blank {
    Whole,
    /// The elements of a collection, but not their number or keys.
    Elements,
}

pub struct Scenario<'a> {
    pub schema: &'a Type,
    pub placeholders: &'a Placeholders,
    pub verdicts: &'a Verdicts,
    pub setting: &'a Setting<'a>,
    /// The arguments under test.
    pub subjects: &'a [&'a Field],
}

impl Scenario<'_> {
    /// The configuration with a placeholder for each subject.
    pub fn known_config(&self) -> WireValue {
        WireValue::object(self.schema.fields(), |field| self.argument(field, None))
    }

    /// The same, with the subjects unknown.
    pub fn unknown_config(&self, blank: Blank) -> WireValue {
        WireValue::object(self.schema.fields(), |field| self.argument(field, Some(blank)))
    }

    fn argument(&self, field: &Field, blank: Option<Blank>) -> WireValue {
        match blank.filter(|_| self.subjects.iter().any(|subject| subject.path == field.path)) {
            Some(Blank::Whole) => WireValue::Unknown,
            Some(Blank::Elements) => {
                self.placeholder(field, None).map_elements(|_| WireValue::Unknown)
            }
            None if self.sets(field) => self.placeholder(field, blank),
            None => WireValue::omitted(field),
        }
    }

    fn placeholder(&self, field: &Field, blank: Option<Blank>) -> WireValue {
        let filler = self.filler(field.ty.fields());
        self.placeholders.value(field, &field.ty, &|inner| match filler {
            Some(filler) if filler.path == inner.path => self.placeholder(inner, blank),
            _ => self.argument(inner, blank),
        })
    }

    /// What to put in a block that would be empty, which crashes many providers. An argument that
    /// forces replacement is the last choice, since it would make the whole block seem to.
    fn filler<'f>(&self, fields: &'f [Field]) -> Option<&'f Field> {
        let forces = |field: &Field| self.verdicts.get(&field.path) == Some(&Ok(true));
        let is_empty = !fields.iter().any(|field| self.sets(field));
        let candidates = fields.iter().filter(|field| is_empty && is_argument(field));
        candidates.min_by_key(|field| (forces(field), field.traits.block))
    }

    fn sets(&self, field: &Field) -> bool {
        let is_plain = is_argument(field) && field.ty.fields().is_empty();
        let by_style = match self.setting.style {
            Style::Required | Style::Bare => false,
            Style::FullBlocks => is_plain && field.depth() > 0,
            Style::Full => is_plain,
        };
        let mut wanted = self.subjects.iter().chain(&self.setting.companions);
        field.traits.required && !field.traits.write_only
            || by_style
            || wanted.any(|wanted| is_within(&wanted.path, &field.path))
    }

    /// The state that applying `planned` might leave.
    pub fn applied(&self, planned: &WireValue) -> WireValue {
        WireValue::object(self.schema.fields(), |field| {
            self.resolve(field, &field.ty, planned.member(field.name()))
        })
    }

    fn resolve(&self, field: &Field, ty: &Type, planned: &WireValue) -> WireValue {
        match (planned, ty) {
            (WireValue::Unknown | WireValue::Null, Type::String) if field.path == "id" => {
                self.invent(field, ty)
            }
            (WireValue::Unknown, _) if field.traits.block => WireValue::omitted(field),
            (WireValue::Unknown, _) if self.setting.style == Style::Bare => WireValue::Null,
            (WireValue::Unknown, _) => self.invent(field, ty),
            (WireValue::Items(_), Type::List(element) | Type::Set(element))
            | (WireValue::Members(_), Type::Map(element)) => {
                planned.map_elements(|item| self.resolve(field, element, item))
            }
            (WireValue::Members(_), Type::Object(fields)) => WireValue::object(fields, |inner| {
                self.resolve(inner, &inner.ty, planned.member(inner.name()))
            }),
            _ => planned.clone(),
        }
    }

    /// Computed collections stay empty: invented elements upset more providers than they please.
    fn invent(&self, field: &Field, ty: &Type) -> WireValue {
        match ty {
            Type::List(_) | Type::Set(_) => WireValue::Items(Vec::new()),
            Type::Map(_) => WireValue::Members(Default::default()),
            _ => self.placeholders.value(field, ty, &|_| WireValue::Null),
        }
    }
}

/// Whether `field` can be given a value that the state keeps.
pub fn is_argument(field: &Field) -> bool {
    let is_implicit_id = field.path == "id" && field.traits.computed;
    let is_meta = is_implicit_id || is_within(&field.path, "timeouts");
    field.traits.configurable && !field.traits.write_only && !is_meta
}

/// What the engine proposes to a provider: `config`, with computed gaps filled from `prior`.
/// An unknown `prior` leaves those gaps unknown.
pub fn proposed(ty: &Type, prior: &WireValue, config: &WireValue) -> WireValue {
    let first_prior = || prior.elements(ty).first().copied().unwrap_or(&WireValue::Null);
    match (config, ty) {
        // An element that is not wholly known matches none of the old set's.
        (WireValue::Items(_), Type::Set(_)) if !config.is_wholly_known() => config.clone(),
        (WireValue::Items(_), Type::List(element) | Type::Set(element))
        | (WireValue::Members(_), Type::Map(element)) => {
            config.map_elements(|item| proposed(element, first_prior(), item))
        }
        (WireValue::Members(_), Type::Object(fields)) => WireValue::object(fields, |field| {
            let prior =
                if *prior == WireValue::Unknown { prior } else { prior.member(field.name()) };
            match config.member(field.name()) {
                _ if field.traits.write_only => WireValue::Null,
                WireValue::Null if field.traits.computed => prior.clone(),
                config => proposed(&field.ty, prior, config),
            }
        }),
        _ => config.clone(),
    }
}
