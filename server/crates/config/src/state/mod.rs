//! What a state says about `create_before_destroy`: addresses, flags and dependencies, no values.

mod lazy;
mod read;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::InstanceKey;
pub use lazy::LazyState;
pub use read::StateError;

/// A state lists every ancestor of every instance, so keeping all would be quadratic.
const KEPT_DEPENDENTS: usize = 16;

#[derive(Debug, Default, PartialEq)]
pub struct State {
    /// By configuration address.
    ids: FxHashMap<Arc<str>, usize>,
    records: Vec<Record>,
}

#[derive(Debug, PartialEq)]
struct Record {
    address: Arc<str>,
    instances: Vec<Instance>,
    dependents: Vec<usize>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Instance {
    /// The key of each enclosing call, outermost first, and then its own.
    pub keys: Box<[InstanceKey]>,
    /// It was last applied with `create_before_destroy`.
    pub creates_first: bool,
}

impl State {
    pub fn instances(&self, address: &str) -> &[Instance] {
        self.record(address).map_or(&[], |record| &record.instances)
    }

    /// The first few managed resources that are recorded as depending on `address`.
    pub fn dependents(&self, address: &str) -> impl Iterator<Item = &str> {
        let ids = self.record(address).into_iter().flat_map(|record| &record.dependents);
        ids.map(|&id| &*self.records[id].address)
    }

    fn record(&self, address: &str) -> Option<&Record> {
        self.ids.get(address).map(|&id| &self.records[id])
    }

    fn intern(&mut self, address: String) -> usize {
        if let Some(&id) = self.ids.get(address.as_str()) {
            return id;
        }
        let (id, address) = (self.records.len(), Arc::<str>::from(address));
        self.ids.insert(address.clone(), id);
        self.records.push(Record { address, instances: Vec::new(), dependents: Vec::new() });
        id
    }
}

impl Record {
    fn add_dependent(&mut self, id: usize) {
        if self.dependents.len() < KEPT_DEPENDENTS && !self.dependents.contains(&id) {
            self.dependents.push(id);
        }
    }
}
