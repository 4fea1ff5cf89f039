//! Reads the output of `terraform show -json`: addresses, actions, and what is unknown or differs.
//!
//! Values may be secrets. Each is reduced to a hash as it is read, so that none can be shown.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use hcl_deps_config::Address;
use serde::de::{Error, IgnoredAny};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::forecast::Action;

#[derive(Debug, Deserialize)]
pub struct SavedPlan {
    #[serde(default)]
    pub(super) resource_changes: Vec<ResourceChange>,
    /// What has changed outside the engine since the last apply.
    #[serde(default)]
    pub(super) resource_drift: Vec<ResourceChange>,
    #[serde(default)]
    pub(super) errored: bool,
    planned_values: Option<IgnoredAny>,
}

#[derive(Debug, Deserialize)]
pub(super) struct ResourceChange {
    #[serde(deserialize_with = "address")]
    pub address: Address,
    /// Where the state has it, if a `moved` block applies; otherwise empty.
    #[serde(default, deserialize_with = "address")]
    pub previous_address: Address,
    pub mode: String,
    /// Set for the old object that an unfinished replacement has left behind.
    pub deposed: Option<IgnoredAny>,
    change: Change,
    action_reason: Option<String>,
}

#[derive(Debug, Deserialize)]
struct Change {
    actions: Vec<String>,
    #[serde(default)]
    replace_paths: Vec<Vec<Value>>,
    #[serde(default, deserialize_with = "hashes")]
    before: Hashes,
    #[serde(default, deserialize_with = "hashes")]
    after: Hashes,
    /// The shape of the new object, with `true` for each unknown part.
    #[serde(default)]
    after_unknown: Value,
    importing: Option<IgnoredAny>,
}

fn address<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Address, D::Error> {
    let text = Option::<String>::deserialize(deserializer)?.unwrap_or_default();
    Address::parse(&text).ok_or_else(|| D::Error::custom("not an address"))
}

/// Of each top-level attribute that is not null.
type Hashes = BTreeMap<String, u64>;

fn hashes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Hashes, D::Error> {
    let Value::Object(attributes) = Value::deserialize(deserializer)? else {
        return Ok(Hashes::new());
    };
    let hashed = |(name, value): (String, Value)| {
        let mut hasher = DefaultHasher::new();
        value.hash(&mut hasher);
        (name, hasher.finish())
    };
    Ok(attributes.into_iter().filter(|(_, value)| !value.is_null()).map(hashed).collect())
}

/// An argument that forces a replacement.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Forcing<'a> {
    /// The names on its path, which is never empty. Those past the argument are keys of a value.
    pub names: Vec<&'a str>,
    /// Wholly or in part.
    pub is_unknown: bool,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum PlanError {
    #[error(
        "this is a saved plan in binary form; convert it with `terraform show -json PLAN > plan.json`"
    )]
    Binary,
    #[error(
        "this is not a plan in JSON form; make one with `terraform plan -out=PLAN`, then `terraform show -json PLAN > plan.json`"
    )]
    NotAPlan,
    /// The parser's own message could quote a value.
    #[error(
        "this JSON is cut short or malformed at line {0}, column {1}; write it again with `terraform show -json PLAN > plan.json`"
    )]
    Malformed(usize, usize),
}

impl SavedPlan {
    /// JSON must be in UTF-8, without a byte order mark.
    pub fn parse(bytes: &[u8]) -> Result<Self, PlanError> {
        if bytes.starts_with(b"PK") {
            return Err(PlanError::Binary);
        }
        let json = bytes.trim_ascii_start();
        if !json.starts_with(b"{") {
            return Err(PlanError::NotAPlan);
        }
        // Only the first value, so that the event stream of `plan -json` is told apart from damage.
        match Self::deserialize(&mut serde_json::Deserializer::from_slice(json)) {
            Ok(plan) if plan.planned_values.is_some() || !plan.resource_changes.is_empty() => {
                Ok(plan)
            }
            Ok(_) => Err(PlanError::NotAPlan),
            Err(error) => Err(PlanError::Malformed(error.line(), error.column())),
        }
    }
}

impl ResourceChange {
    pub(super) fn has(&self, action: &str) -> bool {
        self.change.actions.iter().any(|planned| planned == action)
    }

    /// The engine's own word for why, such as `replace_because_tainted`.
    pub(super) fn reason(&self) -> &str {
        self.action_reason.as_deref().unwrap_or("")
    }

    /// `None` when nothing happens.
    pub(super) fn action(&self) -> Option<Action> {
        if self.mode != "managed" {
            // A data source in a `check` block is always read again, which is no deferral.
            let is_deferred = self.has("read") && self.reason() != "read_because_check_nested";
            return (self.mode == "data" && is_deferred).then_some(Action::Defer);
        }
        Some(match ["create", "delete", "forget", "update"].map(|action| self.has(action)) {
            [true, false, false, _] => Action::Create,
            [true, ..] => Action::Replace,
            [_, true, ..] => Action::Destroy,
            [_, _, true, _] => Action::Forget,
            [.., true] => Action::Update,
            _ => self.change.importing.map(|_| Action::Import)?,
        })
    }

    pub(super) fn forcing_arguments(&self) -> impl Iterator<Item = Forcing<'_>> {
        let all = self.change.replace_paths.iter().map(|path| Forcing {
            names: path.iter().filter_map(Value::as_str).collect(),
            is_unknown: is_unknown_at(&self.change.after_unknown, path),
        });
        all.filter(|forcing| !forcing.names.is_empty())
    }

    /// The hash of a top-level attribute of an object that is only created or only destroyed.
    pub(super) fn value_of(&self, name: &str) -> Option<u64> {
        self.change.after.get(name).or(self.change.before.get(name)).copied()
    }

    /// Whether the plan lacks any part of a top-level attribute, or of the object for `None`.
    pub(super) fn is_unknown(&self, attribute: Option<&str>) -> bool {
        is_unknown_at(&self.change.after_unknown, attribute.map(Value::from).as_slice())
    }

    /// The same, but true for a change that does not say what is unknown.
    pub(super) fn may_be_unknown(&self, attribute: Option<&str>) -> bool {
        self.change.after_unknown.is_null() || self.is_unknown(attribute)
    }

    /// Whether a top-level attribute, or any for `None`, is known to get another value.
    pub(super) fn has_new_value(&self, attribute: Option<&str>) -> bool {
        let Change { before, after, .. } = &self.change;
        let is_new = |name: &str| {
            before.get(name) != after.get(name)
                && (after.contains_key(name) || !self.is_unknown(Some(name)))
        };
        attribute.map_or_else(|| before.keys().chain(after.keys()).any(|name| is_new(name)), is_new)
    }

    /// Whether a top-level attribute, or the object for `None`, is not known to stay as it was.
    pub(super) fn differs(&self, attribute: Option<&str>) -> bool {
        let Change { before, after, .. } = &self.change;
        self.is_unknown(attribute)
            || attribute.map_or(before != after, |name| before.get(name) != after.get(name))
    }
}

fn is_unknown_at(unknown: &Value, path: &[Value]) -> bool {
    match (unknown, path) {
        (Value::Bool(is_unknown), _) => *is_unknown,
        (Value::Object(fields), [Value::String(name), rest @ ..]) => {
            fields.get(name).is_some_and(|field| is_unknown_at(field, rest))
        }
        (Value::Object(fields), _) => fields.values().any(|field| is_unknown_at(field, &[])),
        // An element of a set has no stable index, so any element counts.
        (Value::Array(elements), _) => {
            elements.iter().any(|element| is_unknown_at(element, path.get(1..).unwrap_or(&[])))
        }
        _ => false,
    }
}
