//! A value has a shape, which is what it looks like once it is known, and a cause for which a plan
//! may not know it yet. The two are independent:
//!
//! ```hcl
//! data.x.a.on ? 1 : 2 # is 1 or 2, so as a count never 0; unknown when data.x.a is deferred
//! ```
//!
//! Values are immutable, share their parts and compare by structure.

mod collection;
mod computed;
mod difference;
mod instance;
mod listing;
mod pending;
mod sketch;
mod stored;
mod symbol;

use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use hcl_deps_syntax::Name;
use smallvec::SmallVec;
use unicode_normalization::UnicodeNormalization;

use crate::UnknownCause;
use crate::provenance::Provenance;
use crate::sorted_set::fingerprint;
pub use collection::{Collection, Form};
pub use difference::Difference;
pub use instance::{BlockType, Instance, ObjectSymbols};
pub use pending::{LostAttribute, PendingChange};
pub use symbol::KeysInSight;
pub(crate) use symbol::Symbol;

/// More alternatives are dropped, which can lose a warning but never invents one.
const MAX_ALTERNATIVES: usize = 64;
/// A deeper value is not known to us, so that walks over values may recurse.
const MAX_DEPTH: u8 = 100;
/// The engines compute with 512 bits. Ours have 53, which hold any number of 15 digits.
const MAX_DIGITS: usize = 15;
/// A template can double its length at every step, and no longer text is a key or a switch.
pub(crate) const MAX_TEXT: usize = 1 << 16;
/// The engines remember this much of the start of an unknown string.
const MAX_START: usize = 128;

#[derive(Clone, Debug, Default, Hash)]
pub struct Value {
    pub shape: Shape,
    /// Why the value as a whole may be unknown; see `cause_within` for its parts.
    pub cause: UnknownCause,
    pub(crate) provenance: Provenance,
    /// Computing it may be an error. For a field of a collection: the key may be missing.
    pub(crate) may_fail: bool,
    /// A conversion that we could not follow may have made `1` into `"1"`, or a tuple into a list.
    pub(crate) type_is_unsure: bool,
    /// While it is unknown, a plan does not even know whether it is null. That holds for most
    /// attributes and what is picked from them, but not for the result of a template or operator.
    pub(crate) hides_null: bool,
    pub(crate) symbol: Symbol,
}

#[derive(Clone, Debug, Default)]
pub enum Shape {
    /// Anything, null too.
    #[default]
    Any,
    /// Anything of this type, or null.
    AnyOf(Primitive),
    /// Evaluating it is an error, as a missing attribute is.
    Error,
    Null,
    Bool(bool),
    /// Whether an unknown value is null, where we cannot tell if it hides that. A plan either
    /// leaves that unknown or gives this answer.
    Presumed(bool),
    Number(f64),
    Text(Name),
    /// Some string that is not empty, such as an id, with its constant start.
    Word(Option<Arc<str>>),
    Collection(Arc<Collection>),
    Instance(Arc<Instance>),
    /// One of several shapes, none of which is an `Either` or an `Error`.
    Either(Arc<Alternatives>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Primitive {
    Bool,
    Number,
    Text,
}

#[derive(Debug)]
pub struct Alternatives {
    shapes: Box<[Shape]>,
    summary: Summary,
}

/// What a composite shape knows of all its parts, so that nothing has to walk them.
#[derive(Debug, Default)]
struct Summary {
    fingerprint: u64,
    within: UnknownCause,
    depth: u8,
    /// The number of parts, counting shared ones each time.
    size: u32,
    holds_instances: bool,
    is_literal: bool,
    /// Some part has a shape that stands for several values.
    has_gaps: bool,
    /// Its share of `Value::identity`, which only a comparison of two versions asks for.
    content: OnceLock<u64>,
}

impl Summary {
    fn of<'a>(parts: impl IntoIterator<Item = &'a Value>, structure: impl Hash) -> Self {
        let mut all =
            Self { fingerprint: fingerprint(structure), is_literal: true, ..Self::default() };
        for part in parts {
            all.within.add(&part.cause);
            all.holds_instances |= part.provenance.instances().next().is_some();
            all.is_literal &= part.is_literal();
            all.has_gaps |= !part.shape.is_spelled_out();
            all.include(&part.shape);
        }
        all
    }

    fn include(&mut self, shape: &Shape) {
        self.size = self.size.saturating_add(shape.size());
        if let Some(inner) = shape.summary() {
            self.within.add(&inner.within);
            self.depth = self.depth.max(inner.depth + 1);
            self.holds_instances |= inner.holds_instances;
        }
    }
}

impl Hash for Shape {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Self::AnyOf(primitive) => primitive.hash(state),
            Self::Bool(truth) | Self::Presumed(truth) => truth.hash(state),
            Self::Number(number) => number.to_bits().hash(state),
            Self::Text(text) => text.hash(state),
            Self::Word(start) => start.hash(state),
            other => other.summary().map(|summary| summary.fingerprint).hash(state),
        }
    }
}

impl PartialEq for Value {
    /// Whether no evaluation can tell the two apart. HCL's `==` is in `operators`.
    fn eq(&self, other: &Self) -> bool {
        fingerprint(self) == fingerprint(other)
    }
}

impl From<Shape> for Value {
    fn from(shape: Shape) -> Self {
        match shape.summary() {
            Some(summary) if summary.depth > MAX_DEPTH => Self::not_known_to_us(),
            _ => Self { shape, ..Self::default() },
        }
    }
}

impl Shape {
    /// Some text that is not empty.
    pub(crate) fn starting_with(start: &str) -> Self {
        let start = &start[..start.floor_char_boundary(MAX_START)];
        Self::Word((!start.is_empty()).then(|| start.into()))
    }

    pub fn alternatives(&self) -> &[Self] {
        match self {
            Self::Either(either) => &either.shapes,
            single => std::slice::from_ref(single),
        }
    }

    fn summary(&self) -> Option<&Summary> {
        match self {
            Self::Collection(collection) => Some(&collection.summary),
            Self::Instance(instance) => Some(&instance.summary),
            Self::Either(either) => Some(&either.summary),
            _ => None,
        }
    }

    fn is_spelled_out(&self) -> bool {
        match self {
            Self::Null | Self::Bool(_) | Self::Number(_) | Self::Text(_) => true,
            Self::Collection(all) => all.rest.is_none() && !all.summary.has_gaps,
            _ => false,
        }
    }

    /// A measure of the work that reading all of it takes.
    pub(crate) fn size(&self) -> u32 {
        match self {
            Self::Text(text) => 1 + (text.len() / 64) as u32,
            other => other.summary().map_or(1, |summary| summary.size.saturating_add(1)),
        }
    }

    /// The number of its elements, without theirs.
    pub(crate) fn breadth(&self) -> u32 {
        let lengths = self.alternatives().iter().filter_map(Self::collection);
        lengths.map(|all| all.values.len() as u32).sum()
    }

    pub(crate) fn primitive(&self) -> Option<Primitive> {
        match self {
            Self::AnyOf(primitive) => Some(*primitive),
            Self::Bool(_) | Self::Presumed(_) => Some(Primitive::Bool),
            Self::Number(_) => Some(Primitive::Number),
            Self::Text(_) | Self::Word(_) => Some(Primitive::Text),
            _ => None,
        }
    }

    /// This and the next two convert as the engines do.
    pub fn truth(&self) -> Option<bool> {
        match self {
            Self::Bool(truth) => Some(*truth),
            Self::Text(text) if text == "true" || text == "1" => Some(true),
            Self::Text(text) if text == "false" || text == "0" => Some(false),
            _ => None,
        }
    }

    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Text(text) if text.len() <= MAX_DIGITS => {
                text.parse().ok().filter(|&number| is_exact(number))
            }
            _ => None,
        }
    }

    pub fn text(&self) -> Option<Name> {
        match self {
            Self::Text(text) => Some(text.clone()),
            Self::Number(number) => Some(number.to_string().into()),
            Self::Bool(truth) => Some(truth.to_string().into()),
            _ => None,
        }
    }

    pub fn collection(&self) -> Option<&Collection> {
        if let Self::Collection(collection) = self { Some(collection) } else { None }
    }
}

fn is_exact(number: f64) -> bool {
    let digits = || number.to_string().trim_start_matches(['-', '0', '.']).len();
    number.abs() < 1e15 && (number.fract() == 0.0 || digits() <= MAX_DIGITS)
}

/// A decimal such as 0.1 is rounded otherwise in our 53 bits than in the engines' 512, so we compute
/// only with numbers that need no rounding.
pub(crate) fn is_binary_fraction(number: f64) -> bool {
    (number * 1024.0).fract() == 0.0
}

/// The engines keep every string in Unicode's composed form.
pub(crate) fn composed(text: impl Into<Name>) -> Name {
    let text: Name = text.into();
    if text.is_ascii() { text } else { text.nfc().collect() }
}

impl Value {
    /// What may be anything, such as a root variable that has no value.
    pub fn free() -> Self {
        Self::default()
    }

    /// What we cannot compute. Unlike a free value, it does not make both arms of a conditional
    /// possible: one of them is certain, and we cannot say which.
    pub(crate) fn not_known_to_us() -> Self {
        Self { cause: UnknownCause::BEYOND_US, ..Self::default() }
    }

    pub fn error() -> Self {
        Shape::Error.into()
    }

    pub fn null() -> Self {
        Shape::Null.into()
    }

    pub fn bool(truth: bool) -> Self {
        Shape::Bool(truth).into()
    }

    pub fn number(number: f64) -> Self {
        match is_exact(number) {
            true => Shape::Number(number).into(),
            false => Self { shape: Shape::AnyOf(Primitive::Number), ..Self::not_known_to_us() }
                .with_symbol(number.to_bits()),
        }
    }

    pub fn text(text: impl Into<Name>) -> Self {
        Shape::Text(composed(text)).into()
    }

    pub fn is_error(&self) -> bool {
        matches!(self.shape, Shape::Error)
    }

    /// Whether a conversion that we could not follow may have changed its type.
    pub fn type_is_unsure(&self) -> bool {
        self.type_is_unsure
    }

    /// Whether all of its shape is there, as if it were written out.
    pub fn is_literal(&self) -> bool {
        match &self.shape {
            Shape::Null | Shape::Text(_) => true,
            Shape::Bool(_) | Shape::Number(_) => !self.type_is_unsure,
            Shape::Collection(all) => {
                all.summary.is_literal && (!self.type_is_unsure || all.len() == Some(0))
            }
            _ => false,
        }
    }

    pub(crate) fn holds_collections(&self) -> bool {
        let mut parts = self.shape.collection().into_iter().flat_map(Collection::parts);
        parts.any(|part| part.shape.collection().is_some())
    }

    /// The literal `null`, which has no type, unlike a variable that is null.
    pub(crate) fn is_bare_null(&self) -> bool {
        matches!(self.shape, Shape::Null) && !self.type_is_unsure
    }

    /// Whether we lack only the types of some parts, which no input could change.
    pub(crate) fn is_literal_but_for_types(&self) -> bool {
        !self.is_literal() && self.shape.is_spelled_out()
    }

    /// Why the value or any part of it may be unknown.
    pub fn cause_within(&self) -> UnknownCause {
        self.shape.summary().map_or_else(|| self.cause.clone(), |all| self.cause.and(&all.within))
    }

    /// Why its length or keys may be unknown. Unknown elements of a set may turn out to be equal.
    pub fn cause_of_keys(&self) -> UnknownCause {
        let sets = self.shape.alternatives().iter().filter_map(Shape::collection);
        let sets = sets.filter(|all| all.form == Form::Set).map(|set| set.summary.within.clone());
        sets.chain([self.cause.clone()]).collect()
    }

    /// The events that make an element unknown, but leave the collection itself known.
    pub fn cause_of_elements_alone(&self) -> UnknownCause {
        let within = self.shape.summary().map_or(&[][..], |all| all.within.events());
        let own = within.iter().filter(|event| self.cause.events().binary_search(event).is_err());
        own.map(|&event| UnknownCause::new(Some(event), None)).collect()
    }

    /// Like `cause_of_keys`, but a set of one has that length whatever it holds.
    pub(crate) fn cause_of_length(&self) -> UnknownCause {
        let is_closed = self.agreed(|shape| Some(shape.collection()?.len().is_some()));
        if is_closed == Some(true) { self.cause.clone() } else { self.cause_of_keys() }
    }

    /// Like `unknown_for`, where a plan does not know the type of the unknown value either.
    pub(crate) fn untyped_for(mut self, cause: &UnknownCause) -> Self {
        self.type_is_unsure |= cause.is_unknown();
        self.unknown_for(cause)
    }

    /// The same value, wholly unknown for one more reason.
    pub fn unknown_for(mut self, cause: &UnknownCause) -> Self {
        // Whether a plan meets an error in what it does not know depends on the types involved.
        if self.is_error() && (cause.is_unknown() || cause.is_beyond_us) {
            return Self::not_known_to_us().failing_if(true);
        }
        self.cause.add(cause);
        self
    }

    pub(crate) fn failing_if(mut self, may_fail: bool) -> Self {
        self.may_fail |= may_fail;
        self
    }

    /// For a value that the engines may refuse, for all we know.
    pub(crate) fn in_doubt(self) -> Self {
        self.unknown_for(&UnknownCause::BEYOND_US).failing_if(true)
    }

    /// Like `in_doubt`, and nothing in it is said to be unknown.
    pub(crate) fn in_doubt_if(self, is_doubtful: bool) -> Self {
        if is_doubtful { self.unclaimed().in_doubt() } else { self }
    }

    /// Keeps the shape, but says nothing on whether a plan knows it.
    pub(crate) fn without_claim(self) -> Self {
        Self { cause: UnknownCause::BEYOND_US, hides_null: false, ..self }
    }

    /// What every alternative agrees on.
    pub fn agreed<T: PartialEq>(&self, test: impl Fn(&Shape) -> Option<T>) -> Option<T> {
        let mut answers = self.shape.alternatives().iter().map(test);
        let first = answers.next()??;
        answers.all(|answer| answer.as_ref() == Some(&first)).then_some(first)
    }

    pub fn truth(&self) -> Option<bool> {
        self.agreed(Shape::truth)
    }

    pub fn is_empty(&self) -> Option<bool> {
        self.agreed(|shape| shape.collection()?.is_empty())
    }

    pub fn is_null(&self) -> Option<bool> {
        self.agreed(|shape| match shape {
            Shape::Any | Shape::AnyOf(_) | Shape::Error => None,
            shape => Some(matches!(shape, Shape::Null)),
        })
    }

    /// Whether `null` itself is one of its alternatives.
    pub(crate) fn has_null_alternative(&self) -> bool {
        self.shape.alternatives().iter().any(|shape| matches!(shape, Shape::Null))
    }

    /// Any one of `values`, where each can come about.
    pub fn either(values: impl IntoIterator<Item = Self>) -> Self {
        let mut values = values.into_iter();
        let Some(first) = values.next() else { return Self::error() };
        let Some(second) = values.next() else { return first };
        let mut all = Self::default();
        let mut shapes = SmallVec::<[Shape; 4]>::new();
        let mut seen = SmallVec::<[u64; 8]>::new();
        let mut symbols = symbol::Choice::default();
        for value in [first, second].into_iter().chain(values) {
            symbols.add(&value, shapes.len() >= MAX_ALTERNATIVES);
            all.may_fail |= value.may_fail || value.is_error();
            all.type_is_unsure |= value.type_is_unsure;
            all.hides_null |= value.hides_null;
            all.cause.add(&value.cause);
            all.provenance.add(&value.provenance);
            for shape in value.shape.alternatives().iter().filter(|_| !value.is_error()) {
                let shape = if shapes.len() < MAX_ALTERNATIVES { shape } else { &Shape::Any };
                let print = fingerprint(shape);
                let place = seen.iter().position(|other| *other == print);
                symbols.note_place(place);
                if place.is_none() {
                    seen.push(print);
                    shapes.push(shape.clone());
                }
            }
        }
        all.symbol = symbols.finish();
        all.shape = match shapes.len() {
            0 => return Self::error(),
            1 => shapes.remove(0),
            _ => {
                let mut summary = Summary { fingerprint: fingerprint(seen), ..Summary::default() };
                shapes.iter().for_each(|shape| summary.include(shape));
                Shape::Either(Arc::new(Alternatives { shapes: shapes.into_boxed_slice(), summary }))
            }
        };
        all
    }

    /// The one of `options` that a value with the cause `by` picks.
    pub(crate) fn chosen(options: impl IntoIterator<Item = Self>, by: &UnknownCause) -> Self {
        let mut options = SmallVec::<[Self; 2]>::from_iter(options);
        // Which one it is makes no difference among unknown values, or instances of one block.
        let is_alike =
            |one: &Self| one.cause.is_unknown() || matches!(one.shape, Shape::Instance(_));
        if by.is_not_known_to_us() && options.len() > 1 && !options.iter().all(is_alike) {
            options.iter_mut().for_each(|option| *option = std::mem::take(option).unclaimed());
        }
        Self::either(options).unknown_for(by)
    }

    /// For a value that may well not come about: nothing in it is said to be unknown.
    pub(crate) fn unclaimed(self) -> Self {
        match self.cause_within().is_unknown() {
            true => Self::not_known_to_us().failing_if(self.may_fail),
            false => self,
        }
    }

    /// Converts each alternative, and keeps all else that is known of the value.
    pub(crate) fn mapped(&self, convert: impl FnMut(&Shape) -> Self) -> Self {
        if self.is_error() {
            return Self::error();
        }
        let mut result = Self::either(self.shape.alternatives().iter().map(convert));
        result.provenance.add(&self.provenance);
        result.symbol.inherit(&self.symbol);
        result.unknown_for(&self.cause).failing_if(self.may_fail)
    }

    /// Takes a part out of each alternative, leaving aside whether the whole is known.
    pub(crate) fn part(&self, pick: impl FnMut(&Shape) -> Self) -> Self {
        self.owning(Self::either(self.shape.alternatives().iter().map(pick)))
    }

    /// Gives a part what holds for the whole.
    pub fn owning(&self, mut part: Self) -> Self {
        part.provenance.add(&self.provenance.of_part());
        part.type_is_unsure |= self.type_is_unsure;
        part.hides_null |= self.hides_null;
        part.symbol.inherit_as_part(&self.symbol);
        part.cause.is_beyond_us |= self.cause.is_beyond_us;
        part
    }

    /// For the value of a block, in which an error would end the plan and so tells us nothing.
    pub fn settled(self) -> Self {
        if self.is_error() { Self::not_known_to_us() } else { Self { may_fail: false, ..self } }
    }
}
