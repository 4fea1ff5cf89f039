//! Tuples, lists, sets, objects and maps. One may be open, which means that we see only some of it:
//!
//! ```hcl
//! concat(["a"], var.free)    # starts with "a", and has any number of further elements
//! merge(var.free, { a = 1 }) # has the key `a`, and any number of further keys
//! ```

use std::sync::Arc;

use hcl_deps_syntax::Name;

use super::{Shape, Summary, Value};
use crate::sorted_set::fingerprint;

/// Spelling out the elements of a larger set to find their order is not worth the time.
const MAX_RANKED_SIZE: u32 = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Tuple,
    List,
    Set,
    Object,
    Map,
}

impl Form {
    pub fn has_keys(self) -> bool {
        matches!(self, Self::Object | Self::Map)
    }
}

#[derive(Debug)]
pub struct Collection {
    pub form: Form,
    /// Sorted; empty unless the form has keys.
    pub keys: Box<[Name]>,
    pub values: Box<[Value]>,
    /// For an open collection, what any further element may be. An error if there are no further
    /// ones, but those that we see may be missing or, in a set, equal.
    pub rest: Option<Value>,
    /// For a large map, the length of the chain of `merge` calls that made it.
    pub(crate) merges: u8,
    pub(super) summary: Summary,
}

impl Collection {
    /// `None` for an open one.
    pub fn len(&self) -> Option<usize> {
        self.rest.is_none().then_some(self.values.len())
    }

    pub fn is_empty(&self) -> Option<bool> {
        let has_one = self.values.iter().any(|value| !value.may_fail);
        (has_one || self.rest.is_none()).then_some(!has_one)
    }

    pub fn fields(&self) -> impl Iterator<Item = (&Name, &Value)> {
        self.keys.iter().zip(&self.values)
    }

    pub fn field(&self, key: &str) -> Option<&Value> {
        let index = self.keys.binary_search_by(|own| own.as_str().cmp(key)).ok()?;
        Some(&self.values[index])
    }

    /// Every element that we see, then the rest.
    pub fn parts(&self) -> impl Iterator<Item = &Value> {
        self.values.iter().chain(self.rest.iter().filter(|rest| !rest.is_error()))
    }

    /// A plan goes through a set with unknown elements as it stands, the known ones first. We do
    /// not follow it, since the order and length change once they are known.
    pub(crate) fn has_passing_order(&self) -> bool {
        self.form == Form::Set && self.rest.is_some() && self.summary.within.is_unknown()
    }

    /// The same keys in another form, with each element converted.
    pub(crate) fn rebuilt(&self, form: Form, mut convert: impl FnMut(&Value) -> Value) -> Value {
        let rest = self.rest.as_ref().map(|rest| match rest.is_error() {
            true => rest.clone(),
            false => convert(rest),
        });
        let mut may_fail = false;
        let mut values = Vec::with_capacity(self.values.len());
        for old in &self.values {
            let new = convert(&Value { may_fail: false, ..old.clone() });
            if new.is_error() && !old.may_fail {
                return new;
            }
            may_fail |= new.may_fail;
            values.push(Value { may_fail: old.may_fail, ..new });
        }
        let all = match form {
            _ if form.has_keys() => Value::collection(form, self.keys.clone(), values, rest),
            // A set that is open has no order.
            Form::List | Form::Tuple if self.form == Form::Set && rest.is_some() => {
                let mut list = Value::many(form, Value::either(values.into_iter().chain(rest)));
                list.cause.is_beyond_us = self.has_passing_order();
                list
            }
            _ => Value::sequence(form, values, rest),
        };
        all.failing_if(may_fail)
    }
}

impl Value {
    fn collection(form: Form, keys: Box<[Name]>, values: Vec<Self>, rest: Option<Self>) -> Self {
        let is_open = rest.is_some() || values.iter().any(|value| value.may_fail);
        let rest = is_open.then(|| Self { may_fail: false, ..rest.unwrap_or_else(Self::error) });
        let mut summary = Summary::of(values.iter().chain(&rest), (form, &keys, &values, &rest));
        summary.is_literal &= !is_open;
        let all = Collection { form, keys, values: values.into(), rest, merges: 0, summary };
        Shape::Collection(Arc::new(all)).into()
    }

    /// For a collection that has just been made.
    pub(crate) fn after_merges(mut self, merges: u8) -> Self {
        if let Shape::Collection(all) = &mut self.shape
            && let Some(all) = Arc::get_mut(all)
        {
            all.merges = merges;
            all.summary.fingerprint = fingerprint((all.summary.fingerprint, merges));
        }
        self
    }

    pub fn tuple(values: Vec<Self>) -> Self {
        Self::sequence(Form::Tuple, values, None)
    }

    /// A tuple, list or set. The elements of a list or set must have one type already.
    pub fn sequence(form: Form, mut values: Vec<Self>, mut rest: Option<Self>) -> Self {
        let may_fail = values.iter().any(|value| value.may_fail);
        values.iter_mut().for_each(|value| value.may_fail = false);
        let mut is_beyond_us = false;
        if form == Form::Set && values.len() > 1 {
            let size = values.iter().map(|one| one.shape.size()).fold(0, u32::saturating_add);
            if size <= MAX_RANKED_SIZE && values.iter().all(Self::is_literal) {
                let mut ranked = Vec::from_iter(values.drain(..).map(|one| (rank(&one), one)));
                ranked.sort_by(|a, b| a.0.partial_cmp(&b.0).expect("no number is NaN"));
                ranked.dedup_by(|a, b| a.0 == b.0 && !a.1.cause_within().is_unknown());
                values.extend(ranked.into_iter().map(|(_, value)| value));
                if values.iter().any(|one| one.cause_within().is_unknown()) {
                    rest.get_or_insert_with(Self::error);
                }
            } else {
                rest.get_or_insert_with(Self::error);
                is_beyond_us = values.iter().all(|one| one.shape.is_spelled_out());
            }
        }
        let mut all = Self::collection(form, Box::default(), values, rest);
        all.cause.is_beyond_us |= is_beyond_us;
        all.failing_if(may_fail)
    }

    pub fn object(fields: Vec<(Name, Self)>) -> Self {
        Self::keyed(Form::Object, fields, None)
    }

    /// An object or map. Of two fields with one key, the later counts.
    pub fn keyed(form: Form, mut fields: Vec<(Name, Self)>, rest: Option<Self>) -> Self {
        if !fields.is_sorted_by(|a, b| a.0 < b.0) {
            fields.reverse();
            fields.sort_by(|a, b| a.0.cmp(&b.0));
            fields.dedup_by(|a, b| a.0 == b.0);
        }
        let (keys, values): (Vec<_>, _) = fields.into_iter().unzip();
        Self::collection(form, keys.into(), values, rest)
    }

    /// Whether a plan that knows only its length makes of it a collection of unknown elements.
    pub(crate) fn has_telling_length(&self) -> bool {
        let length = |all: &Collection| match (all.form, all.len()?) {
            (Form::List, len) | (Form::Set, len @ ..=1) | (Form::Map, len @ 0) => Some(len),
            _ => None,
        };
        self.agreed(|shape| length(shape.collection()?)).is_some()
    }

    /// For an unknown collection whose outline a plan may know: only its elements are claimed.
    pub(crate) fn with_unknown_elements(self) -> Self {
        let outline = self.clone().without_claim();
        outline.mapped(|shape| match shape.collection() {
            Some(all) => all.rebuilt(all.form, |part| part.clone().unknown_for(&self.cause)),
            None => shape.clone().into(),
        })
    }

    /// Any number of elements like this one.
    pub fn many(form: Form, element: Self) -> Self {
        Self::collection(form, Box::default(), Vec::new(), Some(element))
    }
}

/// The order in which the engines go through a set: nulls last, numbers and strings by value, and
/// anything else by a text that spells it out.
fn rank(value: &Value) -> (bool, f64, String) {
    fn spell(value: &Value) -> String {
        match &value.shape {
            Shape::Text(text) => format!("{text:?}"),
            Shape::Number(number) => number.to_string(),
            Shape::Bool(truth) => (if *truth { "T" } else { "F" }).to_owned(),
            Shape::Collection(all) => {
                let part = |(index, part)| match all.form {
                    Form::Map => format!("{:?}:{};", all.keys[index], spell(part)),
                    _ => spell(part) + ";",
                };
                let end = match all.form {
                    Form::Tuple | Form::Object => '>',
                    Form::List | Form::Set => ']',
                    Form::Map => '}',
                };
                format!("<{}{end}", all.values.iter().enumerate().map(part).collect::<String>())
            }
            _ => "~".to_owned(),
        }
    }
    match &value.shape {
        Shape::Null => (true, 0.0, String::new()),
        Shape::Number(number) => (false, *number, String::new()),
        Shape::Text(text) => (false, 0.0, text.to_string()),
        _ => (false, 0.0, spell(value)),
    }
}
