//! Tells whether a value is the same in two versions of a configuration, even if we do not know it.
//!
//! A symbol names what a value's shape leaves open, by where that comes from:
//!
//! ```hcl
//! aws_vpc.a.id             # the id of one object, in both versions unless that is replaced
//! "${var.free}-a"          # the same as "${local.start}a", where start = "${var.free}-"
//! merge(var.free, {a = 1}) # the shape holds `a`, and the symbol stands for the further keys
//! ```
//!
//! Shape and symbol together give the identity. Values of one identity are equal. Values of two may
//! be equal or not, which `difference` looks into. Only the results of `Evaluator::with_symbols`
//! have a symbol wherever one is needed.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use hcl_deps_syntax::Name;

use super::{Form, Shape, Value};
use crate::sorted_set::fingerprint;

/// A template can double its pieces at every step.
const MAX_PIECES: usize = 256;
/// Values share their parts, so going deep into a larger one could take for ever.
pub(super) const MAX_COMPARED_SIZE: u32 = 200_000;

/// Empty for nearly every value.
#[derive(Clone, Debug, Default)]
pub(crate) struct Symbol(Option<Arc<Details>>);

#[derive(Clone, Debug, Default)]
struct Details {
    /// Zero where there is only the flag below.
    name: u64,
    /// For the text of a template.
    pieces: Box<[Piece]>,
    /// Whatever the values that we do not know, the plan does not know this one.
    is_surely_unknown: bool,
    /// It decides which keys a collection has, but not what any of them holds.
    names_only_keys: bool,
    /// It is an id that was just made up, and so is in no value that was applied before.
    is_fresh: bool,
    /// For an id that is a path which ends in its object's name.
    last_segment: Option<Value>,
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub(super) enum Piece {
    Text(Name),
    /// By its identity.
    Other(u64),
    /// The same, for an id that was just made up.
    Fresh(u64),
}

impl Hash for Symbol {
    fn hash<H: Hasher>(&self, state: &mut H) {
        if let Some(details) = &self.0 {
            (details.name, details.is_surely_unknown).hash(state);
        }
    }
}

impl Symbol {
    pub fn name(&self) -> u64 {
        self.0.as_ref().map_or(0, |details| details.name)
    }

    pub fn is_named(&self) -> bool {
        self.name() != 0
    }

    fn is_surely_unknown(&self) -> bool {
        self.0.as_ref().is_some_and(|details| details.is_surely_unknown)
    }

    /// Adds one more thing that the value depends on.
    pub fn mix(&mut self, more: impl Hash) {
        let (name, is_surely_unknown) =
            (fingerprint((self.name(), more)), self.is_surely_unknown());
        self.0 = Some(Arc::new(Details { name, is_surely_unknown, ..Details::default() }));
    }

    pub fn set_surely_unknown(&mut self, is_sure: bool) {
        if is_sure != self.is_surely_unknown() {
            Arc::make_mut(self.0.get_or_insert_default()).is_surely_unknown = is_sure;
        }
    }

    pub fn set_fresh(&mut self, is_fresh: bool) {
        if is_fresh {
            Arc::make_mut(self.0.get_or_insert_default()).is_fresh = true;
        }
    }

    pub fn last_segment(&self) -> Option<&Value> {
        self.0.as_ref()?.last_segment.as_ref()
    }

    pub fn set_last_segment(&mut self, name: Value) {
        Arc::make_mut(self.0.get_or_insert_default()).last_segment = Some(name);
    }

    /// Of a value in the outputs of a state. A text keeps its pieces.
    pub(super) fn of_stored(state: impl Hash + Copy, value: &Value) -> Self {
        let piece = |piece| match piece {
            Piece::Other(own) => Piece::Other(fingerprint((state, own))),
            Piece::Fresh(own) => Piece::Fresh(fingerprint((state, own))),
            text => text,
        };
        Self::of_pieces(value.pieces().into_iter().map(piece).collect())
    }

    /// For an element of the value that has `whole`.
    pub fn inherit_as_part(&mut self, whole: &Self) {
        if whole.0.as_ref().is_some_and(|details| !details.names_only_keys) {
            self.inherit(whole);
        }
    }

    /// For a conversion of the value that has `whole`.
    pub fn inherit(&mut self, whole: &Self) {
        match (&self.0, &whole.0) {
            (_, None) => {}
            (None, Some(_)) => *self = whole.clone(),
            (Some(_), Some(details)) => {
                if whole.is_named() {
                    self.mix(details.name);
                }
                self.set_surely_unknown(self.is_surely_unknown() || details.is_surely_unknown);
            }
        }
    }

    /// Of the text that joins these, however it was split over templates.
    pub fn of_joined(parts: &[Value]) -> Self {
        let mut pieces = Vec::new();
        for piece in parts.iter().flat_map(Value::pieces) {
            match (pieces.last_mut(), piece) {
                (_, Piece::Text(text)) if text.is_empty() => {}
                (Some(Piece::Text(last)), Piece::Text(text)) => {
                    *last = [last.as_str(), &text].concat().into();
                }
                (_, piece) => pieces.push(piece),
            }
        }
        Self::of_pieces(pieces)
    }

    fn of_pieces(pieces: Vec<Piece>) -> Self {
        let name = match *pieces {
            [Piece::Other(only) | Piece::Fresh(only)] => only,
            _ => fingerprint(&pieces),
        };
        let pieces = if pieces.len() > MAX_PIECES { Box::default() } else { pieces.into() };
        Self(Some(Arc::new(Details { name, pieces, ..Details::default() })))
    }
}

/// Gathers the symbol of a value that is any one of several.
#[derive(Default)]
pub(super) struct Choice {
    name: u64,
    options: u32,
    surely_unknown: u32,
}

impl Choice {
    pub fn add(&mut self, option: &Value, is_dropped: bool) {
        if option.is_error() {
            return;
        }
        self.options += 1;
        if option.symbol.0.is_some() || self.name != 0 {
            self.surely_unknown += u32::from(option.is_surely_unknown());
            let own = if is_dropped { option.identity() } else { option.symbol.name() };
            self.name = fingerprint((self.name, self.options, own));
        }
    }

    /// For each alternative of the last option: the earlier one that it repeats. Without this,
    /// `a ? 1 : b ? 1 : 2` would pass for `a ? 1 : b ? 2 : 1`.
    pub fn note_place(&mut self, repeated: Option<usize>) {
        if self.name != 0 {
            self.name = fingerprint((self.name, repeated));
        }
    }

    pub fn finish(self) -> Symbol {
        let is_surely_unknown = self.surely_unknown == self.options;
        let details = || Details { name: self.name, is_surely_unknown, ..Details::default() };
        Symbol((self.name != 0).then(|| Arc::new(details())))
    }
}

/// The keys that a `for_each` is sure to have, by their identities.
#[derive(Debug, PartialEq)]
pub struct KeysInSight {
    pub sure: BTreeSet<u64>,
    /// It can have no others.
    pub are_all: bool,
}

impl Value {
    /// Names a value that comes from outside the configuration.
    pub fn with_symbol(mut self, name: impl Hash) -> Self {
        self.symbol.mix(name);
        self
    }

    /// Names what decides on the instances of a block, which are the same whatever others there are.
    pub fn with_keys_symbol(mut self, name: u64) -> Self {
        self.symbol.mix(name);
        Arc::make_mut(self.symbol.0.get_or_insert_default()).names_only_keys =
            self.shape.collection().is_some();
        self
    }

    /// Equal for values that are sure to be equal, apart from their types.
    pub fn identity(&self) -> u64 {
        match &self.shape {
            shape if shape.is_spelled_out() => shape.content(),
            shape if shape.summary().is_some() => {
                fingerprint((shape.content(), self.symbol.name()))
            }
            _ => self.symbol.name(),
        }
    }

    /// The identity of its keys or length, whatever the elements are.
    pub fn outline(&self) -> u64 {
        let of_shape = |shape: &Shape| match shape {
            Shape::Collection(all) if all.form != Form::Set => {
                let optional = Vec::from_iter(all.values.iter().map(|one| one.may_fail));
                fingerprint((&all.keys, optional, all.rest.is_some()))
            }
            Shape::Instance(_) => 0,
            other => other.content(),
        };
        let shapes = Vec::from_iter(self.shape.alternatives().iter().map(of_shape));
        fingerprint((shapes, (!self.is_closed()).then(|| self.symbol.name())))
    }

    /// Whether it is a written-out scalar, or a collection of which we see every key.
    pub(crate) fn is_closed(&self) -> bool {
        self.shape.is_spelled_out()
            || self.shape.collection().is_some_and(|all| all.len().is_some())
    }

    /// Whether something in this plan may make the value as a whole unknown.
    pub(crate) fn has_events(&self) -> bool {
        !self.cause.events().is_empty()
    }

    pub fn is_surely_unknown(&self) -> bool {
        self.symbol.is_surely_unknown() && self.has_events()
    }

    pub fn has_surely_unknown_keys(&self) -> bool {
        let is_set = self.shape.collection().is_some_and(|all| all.form == Form::Set);
        self.is_surely_unknown() || (is_set && self.has_surely_unknown_part())
    }

    /// The value itself counts as a part.
    pub fn has_surely_unknown_part(&self) -> bool {
        let holds_one = |shape: &Shape| match shape {
            Shape::Collection(all) => {
                all.values.iter().any(|one| !one.may_fail && one.has_surely_unknown_part())
            }
            Shape::Instance(instance) => {
                instance.is_surely_new() || instance.arguments().has_surely_unknown_part()
            }
            _ => false,
        };
        self.is_surely_unknown()
            || (!self.cause_within().events().is_empty()
                && self.shape.size() <= MAX_COMPARED_SIZE
                && self.shape.alternatives().iter().all(holds_one))
    }

    pub fn keys_in_sight(&self) -> KeysInSight {
        let Some(all) = self.shape.collection() else {
            return KeysInSight { sure: BTreeSet::new(), are_all: false };
        };
        let key = |(place, element): (usize, &Self)| match all.keys.get(place) {
            Some(key) => Self::text(key.clone()).identity(),
            None => self.owning(element.clone()).identity(),
        };
        let sure = all.values.iter().enumerate().filter(|(_, element)| !element.may_fail);
        let are_all = all.rest.is_none() && all.values.iter().all(|element| !element.may_fail);
        KeysInSight { sure: sure.map(key).collect(), are_all }
    }

    /// The key and element of an instance that stands for any, as one that is there in both
    /// versions sees them: its key is the same, whatever happens to the others.
    pub fn lasting_entry(&self, name: impl Hash) -> (Self, Self) {
        let key = Self::from(Shape::AnyOf(super::Primitive::Text));
        let key = key.with_symbol(("key", name));
        let element = match self.shape.collection() {
            Some(all) if all.form == Form::Set => key.clone(),
            Some(all) if all.values.is_empty() => all.rest.clone().unwrap_or_default(),
            _ => self.element(),
        };
        let is_nameless = !element.symbol.is_named() && element.shape.summary().is_none();
        (key, if is_nameless { self.element() } else { element })
    }

    /// With a number in place of each part that we do not know, the same for the same part.
    pub fn text_with_stand_ins(&self) -> String {
        let text = |piece| match piece {
            Piece::Text(text) => text.to_string(),
            Piece::Other(identity) | Piece::Fresh(identity) => identity.to_string(),
        };
        self.pieces().into_iter().map(text).collect()
    }

    pub(super) fn pieces(&self) -> Vec<Piece> {
        let own = self.symbol.0.as_ref().filter(|_| self.shape.summary().is_none());
        match (self.shape.text(), own.map(|details| &*details.pieces)) {
            (Some(text), _) => vec![Piece::Text(text)],
            (None, Some(pieces @ [_, ..])) => pieces.to_vec(),
            _ if own.is_some_and(|details| details.is_fresh) => vec![Piece::Fresh(self.identity())],
            _ => vec![Piece::Other(self.identity())],
        }
    }
}

impl Shape {
    /// What the shape itself says of a value's identity.
    fn content(&self) -> u64 {
        let Some(summary) = self.summary() else {
            return fingerprint((self.text(), matches!(self, Self::Null)));
        };
        *summary.content.get_or_init(|| match self {
            Self::Collection(all) => {
                let parts = all.values.iter().chain(&all.rest);
                let parts = Vec::from_iter(parts.map(|one| (one.identity(), one.may_fail)));
                fingerprint((all.form.has_keys(), &all.keys, parts, all.rest.is_some()))
            }
            Self::Instance(instance) => instance.content(),
            _ => fingerprint(Vec::from_iter(self.alternatives().iter().map(Self::content))),
        })
    }
}
