//! Takes values apart: attributes, indexes, and the elements that a loop sees.

use crate::{Collection, Form, Primitive, Shape, UnknownCause, Value};

/// A larger object is a catalogue of unrelated things, and which one a free key picks is a guess.
pub(crate) const MAX_GUESSED_FIELDS: usize = 24;

impl Value {
    pub fn attribute(&self, name: &str) -> Self {
        self.part(|shape| attribute(shape, name)).unknown_for(&self.cause)
    }

    pub fn index(&self, key: &Self) -> Self {
        let is_repeated = self.followed().next().is_some();
        let pick = |shape: &Shape, key_shape: &Shape| match (shape, key_shape) {
            (_, Shape::Null | Shape::Error | Shape::Collection(_) | Shape::Instance(_)) => {
                Self::error()
            }
            (Shape::Collection(all), _) if all.form == Form::Set => Self::error(),
            (Shape::Collection(all), Shape::Number(_) | Shape::Text(_) | Shape::Bool(_))
                if !all.form.has_keys() =>
            {
                key_shape.number().map_or_else(Self::error, |at| position(all, at))
            }
            _ if let Some(name) = key_shape.text() => attribute(shape, &name),
            (Shape::Collection(all), _) if all.keys.len() > MAX_GUESSED_FIELDS && !is_repeated => {
                Self::free().failing_if(true)
            }
            (Shape::Collection(all), _) => {
                Self::chosen(all.parts().cloned(), &key.cause).failing_if(true)
            }
            (Shape::Any | Shape::Instance(_), _) => Self::free().failing_if(true),
            _ => Self::error(),
        };
        let keys = key.shape.alternatives();
        let picked =
            self.part(|shape| Self::chosen(keys.iter().map(|k| pick(shape, k)), &key.cause));
        let mut picked =
            if self.hides_elements() { picked.unclaimed_unless(&key.cause) } else { picked };
        picked.type_is_unsure |= key.cause.is_unknown();
        picked.unknown_for(&self.cause)
    }

    /// Whether it is a list whose elements are fixed, though we see only what any of them may be.
    pub(crate) fn hides_elements(&self) -> bool {
        let is_open =
            |all: &Collection| !all.form.has_keys() && all.values.is_empty() && all.rest.is_some();
        self.cause.is_not_known_to_us()
            && self.shape.alternatives().iter().filter_map(Shape::collection).any(is_open)
    }

    /// For a pick from hidden elements, which may well be one of the known ones.
    pub(crate) fn unclaimed_unless(self, key: &UnknownCause) -> Self {
        if key.is_unknown() { self } else { self.unclaimed() }
    }

    /// Any one element, leaving aside whether the collection itself is known.
    pub fn element(&self) -> Self {
        let element = self.part(|shape| match shape {
            Shape::Collection(all) => Self::either(all.parts().cloned()),
            Shape::Any | Shape::Instance(_) => Self::free(),
            _ => Self::error(),
        });
        Self { may_fail: false, ..element }
    }

    /// Any one key. In a set the elements are the keys.
    pub fn key(&self) -> Self {
        let mut key = Self::either(self.shape.alternatives().iter().map(|shape| match shape {
            Shape::Collection(all) if all.form == Form::Set => Self::either(all.parts().cloned()),
            Shape::Collection(all) if all.form.has_keys() => {
                let rest = all.rest.iter().filter(|rest| !rest.is_error());
                let further = rest.map(|_| Shape::AnyOf(Primitive::Text).into());
                Self::either(all.keys.iter().cloned().map(Self::text).chain(further))
            }
            Shape::Collection(_) => Shape::AnyOf(Primitive::Number).into(),
            _ => Self::free(),
        }));
        key.cause.is_beyond_us |= self.cause.is_beyond_us;
        if self.symbol.is_named() {
            key.symbol.mix(("key", self.outline()));
        }
        Self { may_fail: false, ..key }
    }

    /// Each key and element, in the engines' order. `None` unless we see them all.
    pub fn entries(&self) -> Option<impl ExactSizeIterator<Item = (Self, Self)>> {
        let all = self.shape.collection().filter(|all| all.len().is_some())?;
        Some(all.values.iter().enumerate().map(|(index, value)| {
            let mut value = self.owning(value.clone());
            if self.symbol.is_named() {
                value.symbol.mix(all.keys.get(index).ok_or(index));
            }
            let key = match all.form {
                Form::Set => value.clone(),
                Form::Object | Form::Map => Shape::Text(all.keys[index].clone()).into(),
                Form::Tuple | Form::List => Self::number(index as f64),
            };
            (key, value)
        }))
    }
}

fn attribute(shape: &Shape, name: &str) -> Value {
    match shape {
        Shape::Collection(all) if all.form.has_keys() => {
            all.field(name).cloned().unwrap_or_else(|| further(all))
        }
        Shape::Instance(instance) => instance.attribute(name),
        // A table does not say which nested blocks are one object, and which a list.
        Shape::Collection(all)
            if let [only] = &Vec::from_iter(all.parts().take(2))[..]
                && matches!(&only.shape, Shape::Instance(it) if it.is_nested()) =>
        {
            if all.len().is_some() { only.attribute(name) } else { Value::free().failing_if(true) }
        }
        Shape::Any => Value::free().failing_if(true),
        _ => Value::error(),
    }
}

fn position(all: &Collection, at: f64) -> Value {
    if at < 0.0 || at.fract() != 0.0 {
        return Value::error();
    }
    all.values.get(at as usize).cloned().unwrap_or_else(|| further(all))
}

fn further(all: &Collection) -> Value {
    all.rest.clone().map_or_else(Value::error, |rest| rest.failing_if(true))
}
