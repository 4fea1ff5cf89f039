//! The forecast for one root, over all of its deployments.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use hcl_deps_config::model::Item;
use hcl_deps_config::project::{DataFiles, Deployment};
use hcl_deps_semantics::graph::{Delta, Graph};
use hcl_deps_semantics::waits::Waits;
use hcl_deps_syntax::Anchor;

use super::blind_spots;
use super::chains::Chains;
use super::merged::Merged;
use super::named_files::{self, named_files};
use super::outputs::changed_outputs;
use super::predictions::predictions;
use crate::report::{BlindSpot, Forecast, Prediction, Spot};
use crate::simulation::{Action, Edit, Run, SimulatedState};

type States = BTreeMap<(Option<String>, bool), Arc<SimulatedState>>;

/// A root of the applied version.
pub(super) struct AppliedRoot {
    pub graph: Graph,
    pub data_files: Arc<dyn DataFiles>,
    /// Those that were needed so far, by the environment and whether it takes defaults.
    states: Mutex<States>,
}

impl AppliedRoot {
    pub fn new(graph: Graph, data_files: Arc<dyn DataFiles>) -> Self {
        Self { graph, data_files, states: Mutex::default() }
    }

    /// The applied counterpart of a deployment. One that the settings have only just named is
    /// taken to have had the same values.
    fn counterpart(&self, now: &Deployment) -> Deployment {
        let inputs =
            match self.graph.deployments.iter().find(|it| it.environment == now.environment) {
                Some(old) => old.inputs.clone(),
                None if now.environment.is_some() => now.inputs.clone(),
                None => Vec::new(),
            };
        Deployment { inputs, ..now.clone() }
    }

    fn state(&self, now: &Deployment) -> Arc<SimulatedState> {
        let (wanted, key) = (self.counterpart(now), (now.environment.clone(), now.takes_defaults));
        let mut states = self.states.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = states.get(&key).filter(|it| it.deployment.has_inputs_of(&wanted)) {
            return known.clone();
        }
        let sibling = states.values().next().map(Arc::as_ref);
        let state = Arc::new(SimulatedState::applied(
            &self.graph,
            wanted,
            self.data_files.clone(),
            sibling,
        ));
        states.insert(key, state.clone());
        state
    }
}

/// `applied` is `None` for a new root. Gives `None` if the change does not reach the root.
pub(super) fn forecast(
    applied: Option<&AppliedRoot>,
    graph: &Graph,
    data_files: &Arc<dyn DataFiles>,
    changed_files: &[PathBuf],
) -> Option<Forecast> {
    let (mut forecast, mut unread) = (Forecast::empty(graph), Vec::new());
    let delta = applied.map(|old| Delta::new(&old.graph, graph));
    let (mut is_edited, mut reached) = (true, Vec::from_iter(&*graph.deployments));
    if let Some((old, delta)) = applied.zip(delta.as_ref()) {
        forecast.blind_spots =
            blind_spots::of_settings(&old.graph, graph, [&*old.data_files, &**data_files]);
        unread = named_files(graph, changed_files);
        if !has_edits(delta) {
            let has_other_inputs = |it: &&Deployment| !old.counterpart(it).has_inputs_of(it);
            is_edited = reached.iter().any(has_other_inputs);
            if unread.is_empty() && !graph.nodes().any(|it| graph.item(it).reads_files) {
                reached.retain(has_other_inputs);
            }
        }
    }
    if reached.is_empty() || (is_edited && note_faults(&mut forecast, applied, graph)) {
        return forecast.needs_plan().then_some(forecast);
    }

    // A plan without flags takes the defaults. Only harm is told of other values.
    let with_defaults = reached.iter().map(|&it| Deployment { takes_defaults: true, ..it.clone() });
    let with_others = reached.iter().filter(|it| applied.is_some() && rests_on_defaults(graph, it));
    let deployments = Vec::from_iter(with_defaults.chain(with_others.map(|&it| it.clone())));
    let states = Vec::from_iter(deployments.iter().map(|it| applied.map(|old| old.state(it))));
    let runs = states
        .iter()
        .zip(deployments)
        .map(|(state, deployment)| Run { applied: state.as_deref(), deployment });
    let (runs, waits) = (Vec::from_iter(runs), &Waits::new(graph));
    let edit = Edit { graph, waits, delta: delta.as_ref(), data_files, supposed: None };

    let (mut known_chains, mut known, mut merged) = <(_, _, Merged)>::default();
    for plan in edit.plans(&runs) {
        unread.retain(|file| {
            !plan.applied.into_iter().chain([&plan.now]).any(|it| it.has_read(file.path))
        });
        let mut chains = Chains::new(&plan, None, known_chains);
        let deployment = &plan.now.deployment;
        let mildest = if deployment.takes_defaults { Action::Create } else { Action::Destroy };
        let predictions = predictions(&plan, mildest, &mut chains, &mut known);
        if deployment.takes_defaults {
            forecast.blind_spots.extend(blind_spots::of_plan(&plan, &chains, &predictions));
            merged.add_outputs(deployment, changed_outputs(&plan));
            is_edited |= plan.has_moves;
        }
        merged.add(deployment, predictions);
        known_chains = chains.known;
    }
    forecast.blind_spots.extend(named_files::blind_spots(graph, &unread));
    merged.fill(&mut forecast);
    (is_edited || forecast.needs_plan() || !forecast.with_other_values.is_empty())
        .then_some(forecast)
}

/// In the configuration.
fn has_edits(delta: &Delta) -> bool {
    let (old, new) = (delta.old, delta.new);
    let same_modules = old.scopes().zip(new.scopes()).all(|((_, a), (_, b))| {
        Arc::ptr_eq(&a.module, &b.module) || a.module.files == b.module.files
    });
    !(same_modules && old.node_count() == new.node_count() && delta.changed.is_clear())
}

/// Whether some variable takes its default only because nothing that we see sets it.
fn rests_on_defaults(graph: &Graph, deployment: &Deployment) -> bool {
    let is_unset =
        |it: &Item| it.meta("default").is_some() && deployment.given(&it.key.name).is_none();
    !deployment.takes_defaults && graph.inputs().any(|node| is_unset(graph.item(node)))
}

/// True if a file cannot be read whole in just one version: its blocks would seem to come or go.
fn note_faults(forecast: &mut Forecast, applied: Option<&AppliedRoot>, graph: &Graph) -> bool {
    let now = blind_spots::faulty_files(graph);
    let before = applied.map(|old| blind_spots::faulty_files(&old.graph)).unwrap_or_default();
    let spot = |at, message: &str, version| {
        BlindSpot::new(
            at,
            format!("a file has a fault{version}, so the root cannot be compared: {message}"),
        )
    };
    let only_in = |own: &[(Anchor, &str)], other: &[(Anchor, &str)]| {
        own.iter()
            .find(|fault| !other.contains(fault))
            .map(|&(at, message)| (at, message.to_owned()))
    };
    if let Some((at, message)) = only_in(&now, &before) {
        let reason = format!("a file has a fault: {message}");
        forecast.predictions.push(Prediction::of_failure(
            Action::Reject,
            false,
            Spot::Now(at),
            reason,
        ));
    } else if let Some((at, message)) = only_in(&before, &now) {
        forecast.blind_spots.push(spot(Spot::Before(at), &message, " at that revision"));
    } else {
        let partly = |&(at, _): &(Anchor, &str)| {
            BlindSpot::new(
                Spot::Now(at),
                "this file cannot be read whole, so a change to it may be missed".to_owned(),
            )
        };
        forecast.blind_spots.extend(now.iter().map(partly));
        return false;
    }
    true
}
