//! Tells once what happens in several deployments of a root.

use std::rc::Rc;

use hcl_deps_config::Address;
use hcl_deps_config::project::Deployment;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::report::{Forecast, Prediction, Spot, StateChange};
use crate::simulation::Action;

/// Also by whether it is certain. Each is told as in the first deployment that has it.
type Predictions = FxHashMap<(Action, Address, bool), Prediction>;

#[derive(Default)]
pub(super) struct Merged {
    with_defaults: Predictions,
    with_other_values: Predictions,
    pub outputs: StateChanges,
    pub moved: StateChanges,
}

#[derive(Default)]
pub(super) struct StateChanges(FxHashMap<Address, StateChange>);

impl StateChanges {
    pub fn add(
        &mut self,
        deployment: &Deployment,
        changes: impl IntoIterator<Item = (Address, Spot)>,
    ) {
        for (address, at) in changes {
            let new = StateChange { address: address.clone(), at, environments: Vec::new() };
            self.0
                .entry(address)
                .or_insert(new)
                .environments
                .extend(deployment.environment.clone());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn sorted(self) -> Vec<StateChange> {
        let mut all = Vec::from_iter(self.0.into_values());
        all.sort_by_cached_key(|it| it.address.to_string());
        all
    }
}

impl Merged {
    pub fn add(&mut self, deployment: &Deployment, predictions: Vec<Rc<Prediction>>) {
        predictions
            .iter()
            .for_each(|one| add(&mut self.with_defaults, deployment, one, one.is_certain));
    }

    /// Keeps what a plan with the defaults has not shown.
    pub fn add_with_other_values(
        &mut self,
        deployment: &Deployment,
        predictions: Vec<Rc<Prediction>>,
    ) {
        let is_told = |one: &Prediction, is_certain| {
            self.with_defaults.contains_key(&(one.action, one.address.clone(), is_certain))
        };
        for one in predictions.iter().filter(|it| !is_told(it, true) && !is_told(it, false)) {
            add(&mut self.with_other_values, deployment, one, false);
        }
    }

    pub fn fill(self, forecast: &mut Forecast) {
        forecast.predictions = worst_first(self.with_defaults);
        forecast.with_other_values = worst_first(self.with_other_values);
        (forecast.outputs, forecast.moved) = (self.outputs.sorted(), self.moved.sorted());
        let mut seen = FxHashSet::default();
        forecast.blind_spots.retain(|spot| seen.insert((spot.at.clone(), spot.message.clone())));
    }
}

fn add(all: &mut Predictions, deployment: &Deployment, one: &Prediction, is_certain: bool) {
    let first = all.entry((one.action, one.address.clone(), is_certain));
    let first =
        first.or_insert_with(|| Prediction { is_certain, instances: Vec::new(), ..one.clone() });
    first.is_surprise |= one.is_surprise;
    first.harm = first.harm.min(one.harm);
    for own in &one.instances {
        let same = first.instances.iter().position(|it| it.addresses == own.addresses);
        let same = same.unwrap_or_else(|| {
            first.instances.push(own.clone());
            first.instances.len() - 1
        });
        first.instances[same].environments.extend(deployment.environment.clone());
    }
    if let Some(name) =
        deployment.environment.as_ref().filter(|&it| first.environments.last() != Some(it))
    {
        first.environments.push(name.clone());
        if one.edit().at != first.edit().at {
            first.other_edits.push((one.edit().at.clone(), name.clone()));
        }
    }
}

fn worst_first(all: Predictions) -> Vec<Prediction> {
    let mut all = Vec::from_iter(all.into_values());
    all.sort_by_cached_key(|it| (it.gravity(), it.chain.len(), it.address.to_string()));
    all
}
