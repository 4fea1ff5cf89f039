//! Turns `count`, `for_each` and `enabled` into instances.
//!
//! ```hcl
//! for_each = { a = 1, b = 2 } # two instances, each evaluated with its own `each`
//! for_each = var.free         # one abstract instance, whose `each.value` may be any element
//! ```

use hcl_deps_eval::{Form, NodeKey, Primitive, Shape, Value};
use hcl_deps_syntax::Name;

use super::outcome::{Group, Instance, Instances, Keys, Presence};

/// More keys than this are not told apart at all.
const MAX_KEYS: usize = 8192;

/// Which argument decides on a block's instances.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Repetition {
    Count,
    ForEach,
    Enabled,
}

impl Repetition {
    pub fn named(name: &str) -> Self {
        match name {
            "count" => Self::Count,
            "for_each" => Self::ForEach,
            _ => Self::Enabled,
        }
    }

    pub fn presence(self, value: &Value) -> Presence {
        let is_empty = match self {
            Self::Count => value.agreed(|shape| shape.number().map(|count| count == 0.0)),
            Self::ForEach => value.is_empty(),
            Self::Enabled => value.truth().map(|enabled| !enabled),
        };
        is_empty.map_or(Presence::Maybe, |is| if is { Presence::Never } else { Presence::Always })
    }

    fn keys(self, value: &Value) -> Keys {
        let is_never = self.presence(value) == Presence::Never;
        match self {
            Self::Enabled => Keys::Single(self.presence(value)),
            Self::Count => {
                let count = value.shape.number().filter(|n| *n >= 0.0 && n.fract() == 0.0);
                let count = count.map(|count| count as usize).or(is_never.then_some(0));
                count.filter(|&it| it <= MAX_KEYS).map_or(Keys::Open(Form::Tuple), Keys::Count)
            }
            Self::ForEach if is_never => Keys::Names([].into()),
            Self::ForEach => {
                let entries = value.entries().filter(|all| all.len() <= MAX_KEYS);
                let name = |(key, _): (Value, Value)| match key.shape {
                    Shape::Text(name) => Some(name),
                    _ => None,
                };
                let names = entries.and_then(|all| all.map(name).collect());
                names.map_or(Keys::Open(Form::Object), Keys::Names)
            }
        }
    }
}

impl Keys {
    /// `None` if they are open.
    fn len(&self) -> Option<usize> {
        match self {
            Self::Single(presence) => Some(usize::from(*presence != Presence::Never)),
            Self::Count(count) => Some(*count),
            Self::Names(names) => Some(names.len()),
            Self::Open(_) => None,
        }
    }
}

impl Instances {
    /// `switches` holds the value of the argument in each instance of the module. If that makes
    /// more than `limit` instances, each instance of the module gets one abstract instance.
    pub(super) fn new(switch: Repetition, switches: &[Value], limit: usize) -> Self {
        let keys: Vec<Keys> = switches.iter().map(|value| switch.keys(value)).collect();
        let are_few = keys.iter().map(|keys| keys.len().unwrap_or(1)).sum::<usize>() <= limit;
        let mut instances =
            Self { groups: Vec::with_capacity(keys.len()), all: Vec::with_capacity(keys.len()) };
        for (group, (keys, value)) in keys.into_iter().zip(switches).enumerate() {
            let first = instances.all.len();
            let mut add = |binding| instances.all.push(Instance { group, binding });
            match (switch, keys.len()) {
                (_, Some(0)) => {}
                (Repetition::Enabled, _) => add(None),
                (Repetition::Count, Some(count)) if are_few => {
                    (0..count).for_each(|index| add(counted(Value::number(index as f64))));
                }
                (Repetition::Count, _) => add(counted(Shape::AnyOf(Primitive::Number).into())),
                // The plan stops at unknown keys, so nothing inside is harmed in another way.
                _ if value.cause_of_keys().is_unknown() => add(each(Value::free(), Value::free())),
                (_, Some(_)) if are_few => {
                    value.entries().into_iter().flatten().for_each(|(k, v)| add(each(k, v)));
                }
                _ => add(each(value.key(), value.element())),
            }
            let members = first..instances.all.len();
            instances.groups.push(Group { keys, members, symbol: None });
        }
        instances
    }
}

pub fn counted(index: Value) -> Option<(Name, Value)> {
    Some(("count".into(), Value::object(vec![("index".into(), index)])))
}

pub fn each(key: Value, value: Value) -> Option<(Name, Value)> {
    let fields = vec![("key".into(), key.settled()), ("value".into(), value.settled())];
    Some(("each".into(), Value::object(fields)))
}

impl Group {
    /// What a reference to `block` gives, from the value of each member.
    pub(super) fn gathered(&self, block: NodeKey, member: impl FnMut(usize) -> Value) -> Value {
        let mut members: Vec<Value> = self.members.clone().map(member).collect();
        if let (Some(count), Some(any)) = (self.keys.len(), members.first()) {
            members.resize(count, any.clone());
        }
        let named = |all: Value| self.symbol.into_iter().fold(all, Value::with_keys_symbol);
        let all = match &self.keys {
            Keys::Single(Presence::Always) => return Value::either(members),
            Keys::Single(_) => {
                return named(Value::either(members.into_iter().chain([Value::null()])));
            }
            Keys::Count(_) => Value::tuple(members),
            Keys::Names(names) => Value::object(names.iter().cloned().zip(members).collect()),
            Keys::Open(form) => Value::many(*form, Value::either(members)),
        };
        named(all).following([block])
    }
}
