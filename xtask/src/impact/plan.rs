//! What an engine planned for a change, in the terms that `impact` uses.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::rewrites::address::without_keys;
use crate::rewrites::batch::{Deployment, StepResult};

/// The lists of `impact` for the harm to what exists.
pub const HARMS: [&str; 3] = ["replaced", "destroyed", "deferred"];

/// The engines' actions, each with the list of `impact` that it belongs in.
const LISTS: [(&str, &str); 5] = [
    ("remove", "forgotten"),
    ("replace", "replaced"),
    ("delete", "destroyed"),
    ("create", "created"),
    ("update", "updated"),
];

/// How the errors begin that come from the change's effect, and not from a mistake in its text.
const FAILURES: [&str; 4] = [
    "Invalid count argument",
    "Invalid for_each argument",
    "Instance cannot be destroyed",
    "Resource instance cannot be destroyed",
];

pub enum EnginePlan {
    /// How many instances there are for each list and configuration address.
    Succeeds(BTreeMap<(&'static str, String), usize>),
    /// For an unknown `count` or `for_each`, or for `prevent_destroy`.
    Fails(String),
    /// For any other error, such as an index that no longer exists.
    Rejected(String),
}

impl EnginePlan {
    pub fn new(outcome: StepResult, applied: &Deployment) -> Self {
        let planned = match outcome {
            Ok(planned) => planned,
            Err(error) if FAILURES.iter().any(|start| error.starts_with(start)) => {
                return Self::Fails(error);
            }
            Err(error) => return Self::Rejected(error),
        };
        let changes = planned.changes.iter().filter_map(|(address, action)| {
            Some((LISTS.iter().find(|(known, _)| known == action)?.1, address))
        });
        let existing = applied.lookups();
        let deferred = planned.deferred.iter().filter(|(_, previous)| existing.contains(*previous));
        let mut counts = BTreeMap::new();
        for (list, address) in changes.chain(deferred.map(|(address, _)| ("deferred", address))) {
            *counts.entry((list, without_keys(address))).or_default() += 1;
        }
        Self::Succeeds(counts)
    }

    pub fn to_json(&self) -> Value {
        let counts = match self {
            Self::Succeeds(counts) => counts,
            Self::Fails(error) | Self::Rejected(error) => {
                return json!({"fails": true, "error": error});
            }
        };
        let mut plan = json!({"fails": false});
        for list in HARMS.into_iter().chain(["created", "updated", "forgotten"]) {
            let own = counts.keys().filter(|(own, _)| *own == list);
            plan[list] = own.map(|(_, address)| address.as_str()).collect();
        }
        plan
    }
}
