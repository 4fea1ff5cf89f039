//! One `apply` or `plan` of one case, with all that decides its outcome.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::rewrites::address::without_keys;
use crate::rewrites::case::{Case, Files, Variables, below, data_folder};

#[derive(Hash)]
pub struct Step {
    pub seed: u64,
    pub configuration: Files,
    pub variables: Variables,
    pub targets: Vec<String>,
    pub from: Deployment,
    /// A plan leaves the deployment as it was.
    pub only_plans: bool,
}

/// All that exists of a case between two applies.
#[derive(Clone, Hash, Serialize, Deserialize)]
pub struct Deployment {
    /// Its entries in the batch's state file.
    pub resources: Vec<Value>,
    pub files: Files,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Applied {
    /// The planned action for each managed instance that has one, by its address in the case.
    pub changes: BTreeMap<String, String>,
    /// Each instance of a data source that is read during apply, with its address before any move.
    pub deferred: BTreeMap<String, String>,
    pub deployment: Deployment,
}

/// The error is the engine's own, from the plan or from the apply.
pub type StepResult = Result<Applied, String>;

/// What the name of a case's call, folder and file in a batch begins with. The seed follows.
pub const CALL_PREFIX: &str = "case_";

impl Step {
    pub fn apply(seed: u64, configuration: Files, variables: Variables, from: Deployment) -> Self {
        Self { seed, configuration, variables, targets: Vec::new(), from, only_plans: false }
    }

    pub fn call(&self) -> String {
        format!("{CALL_PREFIX}{}", self.seed)
    }

    pub fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.hash(&mut hasher);
        hasher.finish()
    }
}

/// The seed of the case that holds an address of the batch, and the address within that case.
pub fn split_address(address: &str) -> Option<(u64, &str)> {
    let rest = address.strip_prefix("module.")?.strip_prefix(CALL_PREFIX)?;
    let (seed, within) = rest.split_once('.').unwrap_or((rest, ""));
    Some((seed.parse().ok()?, within))
}

impl Deployment {
    /// No state, and only the files that exist before any apply.
    pub fn empty(case: &Case) -> Self {
        Self { resources: Vec::new(), files: below(&data_folder(case.seed), &case.files) }
    }

    /// The address in the case of each instance of a data source.
    pub fn lookups(&self) -> BTreeSet<String> {
        let mut addresses = BTreeSet::new();
        for entry in self.resources.iter().filter(|entry| entry["mode"] == "data") {
            let parts = ["module", "mode", "type", "name"].map(|part| entry[part].as_str());
            let address = parts.map(Option::unwrap_or_default).join(".");
            let address = split_address(&address).map_or("", |(_, within)| within);
            for instance in entry["instances"].as_array().into_iter().flatten() {
                let key = instance.get("index_key").map(|key| format!("[{key}]"));
                addresses.insert(format!("{address}{}", key.unwrap_or_default()));
            }
        }
        addresses
    }

    /// Pairs of managed resources, the later one first, as the state records them.
    pub fn order(&self) -> BTreeSet<(String, String)> {
        let managed: BTreeSet<String> = self.managed().map(|(address, _)| address).collect();
        let mut pairs = BTreeSet::new();
        for (later, instance) in self.managed() {
            let dependencies = instance["dependencies"].as_array().into_iter().flatten();
            let earlier = dependencies.filter_map(|address| split_address(address.as_str()?));
            let earlier = earlier.filter(|(_, address)| managed.contains(*address));
            pairs.extend(earlier.map(|(_, address)| (later.clone(), address.to_owned())));
        }
        pairs
    }

    /// Each managed instance, with the address of its resource in the case.
    pub fn managed(&self) -> impl Iterator<Item = (String, &Value)> {
        self.resources.iter().filter(|entry| entry["mode"] == "managed").flat_map(|entry| {
            let parts = ["module", "type", "name"].map(|part| entry[part].as_str().unwrap_or(""));
            let address = without_keys(&parts.join("."));
            let address = split_address(&address).map_or("", |(_, within)| within).to_owned();
            let instances = entry["instances"].as_array().into_iter().flatten();
            instances.map(move |instance| (address.clone(), instance))
        })
    }
}
