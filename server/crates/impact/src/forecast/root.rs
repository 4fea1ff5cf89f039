//! The forecast for one root, over each way to run it.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use hcl_deps_config::model::Kind;
use hcl_deps_config::project::{DataFiles, Environment};
use hcl_deps_knowledge::type_names::holds_data;
use hcl_deps_semantics::graph::{Delta, Graph, ScopeId};
use hcl_deps_semantics::waits::Waits;
use hcl_deps_syntax::Anchor;
use rustc_hash::{FxHashMap, FxHashSet};

use super::blind_spots;
use super::chains::Chains;
use super::named_files::{self, named_files};
use super::report::{BlindSpot, Forecast, Prediction, Spot, Stage};
use crate::simulation::{Action, Plan, SimulatedState};

/// A root of the applied version.
pub(super) struct AppliedRoot {
    pub graph: Graph,
    pub data_files: Arc<dyn DataFiles>,
    /// Those that were needed so far.
    states: Mutex<Vec<Arc<SimulatedState>>>,
}

impl AppliedRoot {
    pub fn new(graph: Graph, data_files: Arc<dyn DataFiles>) -> Self {
        Self { graph, data_files, states: Mutex::default() }
    }

    /// The applied counterpart of an environment. One that the settings have only just named is
    /// taken to have had the same values.
    fn state(&self, now: &Environment) -> Arc<SimulatedState> {
        let namesake = self.graph.root.setup.environments.iter().find(|it| it.name == now.name);
        let environment = match namesake {
            Some(old) => Environment { is_complete: now.is_complete, ..old.clone() },
            None if now.name.is_some() => now.clone(),
            None => Environment { is_complete: now.is_complete, ..Environment::default() },
        };
        let states = || self.states.lock().unwrap_or_else(PoisonError::into_inner);
        let known = states().iter().find(|state| state.environment == environment).cloned();
        known.unwrap_or_else(|| {
            let state = Arc::new(SimulatedState::applied(
                self.graph.clone(),
                environment,
                self.data_files.clone(),
            ));
            let is_rival = |old: &SimulatedState| {
                (&old.environment.name, old.environment.is_complete) == (&now.name, now.is_complete)
            };
            states().retain(|old| !is_rival(old));
            states().push(state.clone());
            state
        })
    }
}

/// `applied` is `None` for a new root. Gives `None` if the change does not reach the root.
pub(super) fn forecast(
    applied: Option<&AppliedRoot>,
    graph: &Graph,
    data_files: &Arc<dyn DataFiles>,
    changed_files: &[PathBuf],
) -> Option<Forecast> {
    let (predictions, with_other_values, blind_spots, calls) = Default::default();
    let root = graph.root.path.clone();
    let mut forecast = Forecast { root, predictions, with_other_values, blind_spots, calls };
    let delta = applied.map(|old| Delta::new(&old.graph, graph));
    let (mut is_edited, mut unread) = (true, Vec::new());
    if let Some((old, delta)) = applied.zip(delta.as_ref()) {
        forecast.blind_spots =
            blind_spots::of_settings(&old.graph, graph, [&*old.data_files, &**data_files]);
        is_edited = has_edits(delta);
        unread = named_files(graph, changed_files);
        if !is_edited && unread.is_empty() && !graph.nodes().any(|it| graph.item(it).reads_files) {
            return forecast.needs_plan().then_some(forecast);
        }
    }
    if is_edited && note_faults(&mut forecast, applied, graph) {
        return Some(forecast);
    }
    let waits = Waits::new(graph);
    let mut plan = |environment: Environment| {
        let state = applied.map(|old| old.state(&environment));
        let applied = state.as_deref().zip(delta.as_ref());
        let plan = Plan::new(applied, (graph, &waits), environment, data_files.clone(), None);
        unread.retain(|file| {
            !(plan.applied.into_iter().chain([&plan.now])).any(|it| it.has_read(file.path))
        });
        let mut chains = Chains::new(&plan, None);
        let predictions = super::predictions::predictions(&plan, &mut chains);
        let blind_spots = blind_spots::of_plan(&plan, &chains, &predictions);
        (predictions, blind_spots, plan.has_moves)
    };
    let unset = [Environment::default()];
    let given = &graph.root.setup.environments;
    for environment in if given.is_empty() { &unset[..] } else { given } {
        // A plan without flags takes the defaults. Only harm is told of other values.
        let (predictions, blind_spots, has_moves) =
            plan(Environment { is_complete: true, ..environment.clone() });
        forecast.predictions.extend(predictions);
        forecast.blind_spots.extend(blind_spots);
        is_edited |= has_moves;
        if applied.is_some() && rests_on_defaults(graph, environment) {
            forecast.with_other_values.extend(plan(environment.clone()).0);
        }
    }
    forecast.blind_spots.extend(named_files::blind_spots(graph, &unread));
    tidy(&mut forecast);
    (is_edited || forecast.needs_plan() || !forecast.with_other_values.is_empty())
        .then_some(forecast)
}

/// In the configuration or the variable files.
fn has_edits(delta: &Delta) -> bool {
    let (old, new) = (delta.old, delta.new);
    let same_modules = old.scopes().zip(new.scopes()).all(|((_, a), (_, b))| {
        Arc::ptr_eq(&a.module, &b.module) || a.module.files == b.module.files
    });
    !(same_modules && old.node_count() == new.node_count() && delta.changed.is_clear())
        || old.root.setup.environments != new.root.setup.environments
}

/// Whether some variable takes its default only because nothing that we see sets it.
fn rests_on_defaults(graph: &Graph, environment: &Environment) -> bool {
    let variables = graph.members(ScopeId::ROOT).filter(|&node| graph.kind(node) == Kind::Variable);
    let mut variables = variables.map(|node| graph.item(node));
    !environment.is_complete
        && variables
            .any(|it| it.meta("default").is_some() && environment.given(&it.key.name).is_none())
}

/// True if a file cannot be read whole in just one version: its blocks would seem to come or go.
fn note_faults(forecast: &mut Forecast, applied: Option<&AppliedRoot>, graph: &Graph) -> bool {
    let now = blind_spots::faulty_files(graph);
    let before = applied.map(|old| blind_spots::faulty_files(&old.graph)).unwrap_or_default();
    let spot = |at, message: &str, version| BlindSpot {
        at,
        message: format!("a file has a fault{version}, so the root cannot be compared: {message}"),
    };
    let only_in = |own: &[(Anchor, &str)], other: &[(Anchor, &str)]| {
        own.iter()
            .find(|fault| !other.contains(fault))
            .map(|&(at, message)| (at, message.to_owned()))
    };
    if let Some((at, message)) = only_in(&now, &before) {
        let (at, address) = (Spot::Now(at), String::new());
        let message = format!("the plan may fail, because a file has a fault: {message}");
        forecast.predictions.push(Prediction {
            action: Action::Reject,
            address: address.clone(),
            is_certain: false,
            is_direct: true,
            is_surprise: true,
            fails_the_apply: false,
            argument: None,
            basis: Default::default(),
            instances: None,
            environments: Vec::new(),
            chain: vec![Stage { at: at.clone(), address, message: message.clone() }],
            at,
            message,
            remedy: None,
        });
    } else if let Some((at, message)) = only_in(&before, &now) {
        forecast.blind_spots.push(spot(Spot::Before(at), &message, " at that revision"));
    } else {
        let partly = |&(at, _): &(Anchor, &str)| BlindSpot {
            at: Spot::Now(at),
            message: "this file cannot be read whole, so a change to it may be missed".to_owned(),
        };
        forecast.blind_spots.extend(now.iter().map(partly));
        return false;
    }
    true
}

fn tidy(forecast: &mut Forecast) {
    forecast.predictions = merged(std::mem::take(&mut forecast.predictions));
    let told = FxHashSet::from_iter(forecast.predictions.iter().map(|it| (it.action, &it.address)));
    let mut others = merged(std::mem::take(&mut forecast.with_other_values));
    others.retain(|it| it.action <= Action::Destroy && !told.contains(&(it.action, &it.address)));
    for other in &mut others {
        other.is_certain = false;
        other.message = other.message.replacen(" will ", " may ", 1);
    }
    forecast.with_other_values = others;
    let mut seen = FxHashSet::default();
    forecast.blind_spots.retain(|spot| seen.insert((spot.at.clone(), spot.message.clone())));
}

/// One for each action and address, told as in the first environment where it is certain.
fn merged(mut all: Vec<Prediction>) -> Vec<Prediction> {
    all.sort_by_key(|one| !one.is_certain);
    let (mut merged, mut places) = (Vec::<Prediction>::new(), FxHashMap::default());
    for one in all {
        let place = *places.entry((one.action, one.address.clone())).or_insert(merged.len());
        match merged.get_mut(place) {
            Some(first) if first.is_certain == one.is_certain => {
                first.environments.extend(one.environments)
            }
            Some(first) => first.is_surprise |= one.is_surprise,
            None => merged.push(one),
        }
    }
    let is_stateless = |one: &Prediction| !one.address.rsplit('.').nth(1).is_some_and(holds_data);
    merged.sort_by_cached_key(|it| {
        (
            it.action,
            !it.fails_the_apply,
            !it.is_surprise,
            !it.is_certain,
            is_stateless(it),
            it.chain.len(),
        )
    });
    merged
}
