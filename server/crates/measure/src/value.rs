//! The engine's values and their MessagePack encoding.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::schema::{Field, Type};
use crate::wire::Packed;

#[derive(Clone, Debug, PartialEq)]
pub enum WireValue {
    Null,
    Unknown,
    Scalar(rmpv::Value),
    /// A list or a set.
    Items(Vec<WireValue>),
    /// A map or an object.
    Members(BTreeMap<String, WireValue>),
}

impl WireValue {
    pub fn scalar(value: impl Into<rmpv::Value>) -> Self {
        Self::Scalar(value.into())
    }

    /// What the engine sends for a field that the configuration leaves out.
    pub fn omitted(field: &Field) -> Self {
        match field.ty {
            Type::List(_) | Type::Set(_) if field.traits.block => Self::Items(Vec::new()),
            Type::Map(_) if field.traits.block => Self::Members(BTreeMap::new()),
            _ => Self::Null,
        }
    }

    pub fn object(fields: &[Field], mut member: impl FnMut(&Field) -> Self) -> Self {
        Self::Members(fields.iter().map(|field| (field.name().to_owned(), member(field))).collect())
    }

    pub fn member(&self, name: &str) -> &Self {
        match self {
            Self::Members(members) => members.get(name).unwrap_or(&Self::Null),
            _ => &Self::Null,
        }
    }

    /// The elements of a collection, or any other value alone.
    pub fn elements(&self, ty: &Type) -> Vec<&Self> {
        match (self, ty) {
            (Self::Items(items), Type::List(element) | Type::Set(element)) => {
                items.iter().flat_map(|item| item.elements(element)).collect()
            }
            (Self::Members(members), Type::Map(element)) => {
                members.values().flat_map(|item| item.elements(element)).collect()
            }
            _ => vec![self],
        }
    }

    /// The values at a dotted path, through all elements. An unknown parent stands for its fields.
    pub fn at(&self, ty: &Type, path: &str) -> Vec<&Self> {
        let (name, rest) = path.split_once('.').unwrap_or((path, ""));
        match ty.fields().iter().find(|field| field.name() == name) {
            Some(field) if *self != Self::Unknown => {
                let objects = self.elements(ty).into_iter();
                objects.flat_map(|object| object.member(name).at(&field.ty, rest)).collect()
            }
            _ => vec![self],
        }
    }

    /// With `value` at a dotted path, in all elements on the way.
    pub fn with(&self, ty: &Type, path: &str, value: &Self) -> Self {
        let (name, rest) = path.split_once('.').unwrap_or((path, ""));
        match (self, ty) {
            _ if path.is_empty() => value.clone(),
            (_, Type::List(element) | Type::Set(element) | Type::Map(element)) => {
                self.map_elements(|item| item.with(element, path, value))
            }
            (Self::Members(_), Type::Object(fields)) => Self::object(fields, |field| {
                let own = self.member(field.name());
                if field.name() == name { own.with(&field.ty, rest, value) } else { own.clone() }
            }),
            _ => self.clone(),
        }
    }

    /// A string, number or boolean as HCL would convert it to a string.
    pub fn text(&self) -> Option<String> {
        let Self::Scalar(scalar) = self else { return None };
        Some(scalar.as_str().map_or_else(|| scalar.to_string(), str::to_owned))
    }

    /// A collection with each element changed. Any other value stays.
    pub fn map_elements(&self, change: impl Fn(&Self) -> Self) -> Self {
        match self {
            Self::Items(items) => Self::Items(items.iter().map(change).collect()),
            Self::Members(members) => Self::Members(
                members.iter().map(|(key, item)| (key.clone(), change(item))).collect(),
            ),
            _ => self.clone(),
        }
    }

    /// A different value that `field` might have had. None at all is the least likely to be refused.
    pub fn other(&self, field: &Field) -> Self {
        let is_plain = field.ty.fields().is_empty();
        if is_plain && (field.traits.required || matches!(field.ty, Type::Bool)) {
            self.altered()
        } else {
            Self::omitted(field)
        }
    }

    fn altered(&self) -> Self {
        use rmpv::Value::{Boolean, Integer, String};
        match self {
            Self::Scalar(Boolean(flag)) => Self::scalar(!flag),
            Self::Scalar(Integer(number)) => Self::scalar(number.as_i64().unwrap_or(0) ^ 1),
            Self::Scalar(String(text)) => Self::scalar(format!("{}0", text.as_str().unwrap_or(""))),
            _ => self.map_elements(Self::altered),
        }
    }

    pub fn is_wholly_known(&self) -> bool {
        match self {
            Self::Unknown => false,
            Self::Items(items) => items.iter().all(Self::is_wholly_known),
            Self::Members(members) => members.values().all(Self::is_wholly_known),
            _ => true,
        }
    }

    pub fn pack(&self) -> Packed {
        let mut msgpack = Vec::new();
        rmpv::encode::write_value(&mut msgpack, &self.to_msgpack()).expect("a Vec takes any bytes");
        Packed { msgpack }
    }

    /// The value, and the dotted paths of those unknowns in it that are promised not to be null.
    pub fn unpack(packed: &Packed) -> Result<(Self, Vec<String>)> {
        let value = rmpv::decode::read_value(&mut packed.msgpack.as_slice())?;
        let not_null = not_null_paths(&value);
        Ok((Self::from_msgpack(value), not_null))
    }

    fn to_msgpack(&self) -> rmpv::Value {
        match self {
            Self::Null => rmpv::Value::Nil,
            Self::Unknown => rmpv::Value::Ext(0, vec![0]),
            Self::Scalar(scalar) => scalar.clone(),
            Self::Items(items) => items.iter().map(Self::to_msgpack).collect(),
            Self::Members(members) => {
                let member =
                    |(key, item): (&String, &Self)| (key.as_str().into(), item.to_msgpack());
                rmpv::Value::Map(members.iter().map(member).collect())
            }
        }
    }

    fn from_msgpack(value: rmpv::Value) -> Self {
        match value {
            rmpv::Value::Nil => Self::Null,
            rmpv::Value::Ext(..) => Self::Unknown,
            rmpv::Value::Array(items) => {
                Self::Items(items.into_iter().map(Self::from_msgpack).collect())
            }
            rmpv::Value::Map(members) => {
                let member = |(key, item): (rmpv::Value, _)| {
                    Some((key.as_str()?.into(), Self::from_msgpack(item)))
                };
                Self::Members(members.into_iter().filter_map(member).collect())
            }
            scalar => Self::Scalar(scalar),
        }
    }
}

/// An unknown with refinements is this extension, around a map of them.
const REFINED_UNKNOWN: i8 = 12;
const IS_NULL_REFINEMENT: u64 = 1;

fn not_null_paths(value: &rmpv::Value) -> Vec<String> {
    match value {
        rmpv::Value::Ext(REFINED_UNKNOWN, bytes) => {
            let refinements = rmpv::decode::read_value(&mut bytes.as_slice()).ok();
            let promise = (IS_NULL_REFINEMENT.into(), false.into());
            let has =
                refinements.is_some_and(|it| it.as_map().is_some_and(|it| it.contains(&promise)));
            if has { vec![String::new()] } else { Vec::new() }
        }
        rmpv::Value::Array(items) => items.iter().flat_map(not_null_paths).collect(),
        rmpv::Value::Map(members) => members
            .iter()
            .flat_map(|(key, item)| {
                let key = key.as_str().unwrap_or_default();
                let below = not_null_paths(item).into_iter();
                below.map(move |rest| format!("{key}.{rest}").trim_end_matches('.').to_owned())
            })
            .collect(),
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refinement_tells_which_unknown_is_not_null() {
        // {"a": unknown, "b": [{"c": unknown but not null}], "d": unknown with the prefix "x"}
        let msgpack = b"\x83\xa1a\xd4\0\0\xa1b\x91\x81\xa1c\xc7\x03\x0c\x81\x01\xc2\
                        \xa1d\xd6\x0c\x81\x02\xa1x";
        let (value, not_null) = WireValue::unpack(&Packed { msgpack: msgpack.to_vec() }).unwrap();
        assert_eq!(not_null, ["b.c"]);
        assert_eq!([value.member("a"), value.member("d")], [&WireValue::Unknown; 2]);
    }
}
