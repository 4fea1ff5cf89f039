//! What it costs a team to lose an object of a type, from `data/harms.txt`.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::records::{Record, records};

/// The worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Harm {
    /// It holds what the configuration cannot make again.
    DataLoss,
    Disruption,
    /// Replacing it is the usual way to update it.
    Routine,
}

static LISTED: LazyLock<FxHashMap<&str, Harm>> = LazyLock::new(|| {
    let row = |Record { head, body }| {
        let harm = match head[..] {
            ["data-loss"] => Harm::DataLoss,
            ["routine"] => Harm::Routine,
            _ => return None,
        };
        Some(body.into_iter().map(move |type_name| (type_name, harm)))
    };
    records!("harms", row).into_iter().flatten().collect()
});

impl Harm {
    pub fn of_type(type_name: &str) -> Self {
        LISTED.get(type_name).copied().unwrap_or(Self::Disruption)
    }
}
