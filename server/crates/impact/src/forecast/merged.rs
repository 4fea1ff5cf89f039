//! Tells once what happens in several deployments of a root.

use std::rc::Rc;

use hcl_deps_config::Address;
use hcl_deps_config::project::Deployment;
use hcl_deps_knowledge::type_names::holds_data;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::report::{Forecast, OutputChange, Prediction, Spot};
use crate::simulation::Action;

/// Each is told as in the first deployment where it is certain.
type Predictions = FxHashMap<(Action, Address), Prediction>;

#[derive(Default)]
pub(super) struct Merged {
    with_defaults: Predictions,
    with_other_values: Predictions,
    outputs: FxHashMap<Address, OutputChange>,
}

impl Merged {
    pub fn add(&mut self, deployment: &Deployment, predictions: Vec<Rc<Prediction>>) {
        let all = if deployment.takes_defaults {
            &mut self.with_defaults
        } else {
            &mut self.with_other_values
        };
        for one in predictions {
            let first =
                all.entry((one.action, one.address.clone())).or_insert_with(|| (*one).clone());
            let is_surprise = first.is_surprise || one.is_surprise;
            if one.is_certain && !first.is_certain {
                *first = (*one).clone();
            }
            first.is_surprise = is_surprise;
            if one.is_certain == first.is_certain
                && first.environments.last() != deployment.environment.as_ref()
            {
                first.environments.extend(deployment.environment.clone());
            }
        }
    }

    pub fn add_outputs(&mut self, deployment: &Deployment, outputs: Vec<(Address, Spot)>) {
        for (address, at) in outputs {
            let new = OutputChange { address: address.clone(), at, environments: Vec::new() };
            self.outputs
                .entry(address)
                .or_insert(new)
                .environments
                .extend(deployment.environment.clone());
        }
    }

    pub fn fill(mut self, forecast: &mut Forecast) {
        self.with_other_values.retain(|key, _| !self.with_defaults.contains_key(key));
        forecast.predictions = worst_first(self.with_defaults);
        forecast.with_other_values = worst_first(self.with_other_values);
        forecast.with_other_values.iter_mut().for_each(|it| it.is_certain = false);
        forecast.outputs.extend(self.outputs.into_values());
        forecast.outputs.sort_by_cached_key(|it| it.address.to_string());
        let mut seen = FxHashSet::default();
        forecast.blind_spots.retain(|spot| seen.insert((spot.at.clone(), spot.message.clone())));
    }
}

fn worst_first(all: Predictions) -> Vec<Prediction> {
    let mut all = Vec::from_iter(all.into_values());
    all.sort_by_cached_key(|it| {
        let is_stateless = !it.address.block().is_some_and(|block| holds_data(&block.type_name));
        let gravity = (it.action, it.obstacle.is_none(), !it.is_surprise, !it.is_certain);
        (gravity, is_stateless, it.chain.len(), it.address.to_string())
    });
    all
}
