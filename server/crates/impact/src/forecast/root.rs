//! The forecast for one root, over all of its deployments.

use std::rc::Rc;
use std::sync::Arc;

use hcl_deps_config::model::{Item, Kind};
use hcl_deps_config::project::Deployment;
use hcl_deps_config::{Address, InstanceKey};
use hcl_deps_semantics::graph::{Delta, Graph, NodeId};
use hcl_deps_semantics::waits::Waits;
use hcl_deps_syntax::Anchor;
use rustc_hash::{FxHashMap, FxHashSet};

use super::account::{Entries, RootAccount};
use super::applied::{AppliedRoot, Variant};
use super::chains::Chains;
use super::counterparts::{Counterpart, counterparts};
use super::merged::Merged;
use super::outputs::{Export, changed_outputs, exports};
use super::predictions::predictions;
use super::rejections::{mended, rejections, unreadable_input, unset_variables};
use super::upstream::Producers;
use super::{blind_spots, unplanned};
use crate::report::{BlindSpot, Forecast, Prediction, Spot};
use crate::simulation::{Action, Edit, Plan, Run, Slot};

#[derive(Default)]
pub(super) struct Outcome {
    /// `None` if the change does not reach the root.
    pub forecast: Option<Arc<Forecast>>,
    pub entries: Entries,
    /// By deployment. Only a root that others read has any.
    exports: FxHashMap<(usize, Variant), Vec<Export>>,
}

impl Outcome {
    pub fn exports_of(&self, deployment: usize, variant: Variant) -> &[Export] {
        let of = |variant| self.exports.get(&(deployment, variant));
        of(variant).or_else(|| of(Variant::Defaults)).map_or(&[], Vec::as_slice)
    }
}

struct Forecaster<'a> {
    /// `None` for a new root.
    applied: Option<&'a AppliedRoot>,
    graph: &'a Graph,
    producers: Producers<'a>,
    account: RootAccount<'a>,
    forecast: Forecast,
    merged: Merged,
    exports: FxHashMap<(usize, Variant), Vec<Export>>,
    /// For the deployments that rest on a guess, the changes that do not.
    sure: FxHashMap<usize, FxHashSet<(Action, Address)>>,
    /// A reason for a plan that is worth telling only where there is no other.
    last_reason: Option<BlindSpot>,
}

pub(super) fn outcome(
    applied: Option<&AppliedRoot>,
    graph: &Graph,
    producers: Producers,
) -> Outcome {
    let comparison = producers.comparison;
    let versions = applied
        .map(|it| (&it.graph, comparison.applied.project()))
        .into_iter()
        .chain([(graph, comparison.now)]);
    let (merged, exports, sure, last_reason) = Default::default();
    let account = RootAccount::new(comparison.changes, &comparison.other_files, versions);
    let forecast = Forecast::empty(graph.root.path.clone(), graph.deployments.len());
    let mut forecaster = Forecaster {
        applied,
        graph,
        producers,
        account,
        forecast,
        merged,
        exports,
        sure,
        last_reason,
    };
    let is_edited = forecaster.compare();

    let Forecaster { account, mut forecast, merged, mut exports, last_reason, .. } = forecaster;
    let entries = account.close(graph, &mut forecast.blind_spots);
    merged.fill(&mut forecast);
    let last_reason = last_reason.filter(|_| !forecast.needs_plan());
    forecast.blind_spots.extend(last_reason);
    // A plan that fails is not applied.
    let failures =
        forecast.predictions.iter().filter(|it| it.action.fails_the_plan() && it.is_certain);
    for Prediction { environments, .. } in failures {
        exports.retain(|&(index, _), _| {
            graph.deployments[index]
                .environment
                .as_ref()
                .is_some_and(|it| !environments.contains(it))
        });
    }
    // Most roots are not reached, and their calls need no counting.
    let forecast = (is_edited || forecast.needs_plan())
        .then(|| Forecast { calls: graph.calls(), ..forecast }.into());
    Outcome { forecast, entries, exports }
}

impl Forecaster<'_> {
    /// Whether the configuration or the inputs are edited.
    fn compare(&mut self) -> bool {
        let (graph, old, comparison) =
            (self.graph, self.applied.map(|it| &it.graph), self.producers.comparison);
        let (data_files, spots) = (comparison.now.data_files(), &mut self.forecast.blind_spots);
        let mut reached = counterparts(old, graph, spots);
        if let Some((from, is_sure)) = comparison.renamed.get(&graph.root.path) {
            spots.extend(renamed_root(
                graph,
                from.file_name().unwrap_or_default().display(),
                *is_sure,
            ));
            reached.iter_mut().for_each(|it| it.is_guess |= !is_sure);
        }
        spots.extend(self.applied.into_iter().flat_map(|it| {
            unplanned::versions(&it.graph, graph, [&*it.data_files, &**data_files])
        }));

        let delta = old.map(|old| Delta::new(old, graph));
        let has_edits = delta.as_ref().is_none_or(has_edits);
        let has_other_inputs = |it: &Counterpart| {
            it.before.as_ref().is_none_or(|old| !old.has_inputs_of(&graph.deployments[it.index]))
        };
        let is_edited = has_edits || reached.iter().any(has_other_inputs);
        if !has_edits
            && !self.account.has_unread()
            && !graph.nodes().any(|it| graph.item(it).reads_files)
        {
            reached.retain(|it| {
                has_other_inputs(it)
                    || !self.producers.imports(&graph.root.path, it.index).is_empty()
            });
        }
        for now in graph.deployments.iter() {
            self.merged.add(
                now,
                Vec::from_iter(old.and_then(|old| unreadable_input(old, now)).map(Rc::new)),
            );
        }
        if reached.is_empty() || (is_edited && self.note_faults()) {
            return is_edited;
        }

        let refused = has_edits.then(|| rejections(old, graph, &comparison.changes.is_withheld));
        let refused = Vec::from_iter(refused.into_iter().flatten().map(Rc::new));
        for Counterpart { index, before, .. } in &reached {
            let now = &graph.deployments[*index];
            let unset = old.zip(before.as_ref()).map(|(old, before)| {
                unset_variables(old, graph, [before, now], &mut self.forecast.blind_spots)
            });
            self.merged.add(
                now,
                refused.iter().cloned().chain(unset.into_iter().flatten().map(Rc::new)).collect(),
            );
        }
        let edit = Edit {
            graph,
            waits: &Waits::new(graph),
            delta: delta.as_ref(),
            data_files,
            touched: self.account.touched().into(),
            supposed: None,
        };
        for variant in [Variant::Sure, Variant::Defaults, Variant::OtherValues] {
            self.plan(&edit, &reached, variant);
        }
        if self.last_reason.is_none() && has_edits {
            self.last_reason = match old {
                Some(old) => mended(old, graph, &comparison.changes.is_withheld),
                None => graph.root.module.backend().map(|it| {
                    BlindSpot::new(
                        Spot::Now(it.header),
                        "this root is new, and has no state yet".to_owned(),
                    )
                }),
            };
        }
        let unplanned = old
            .filter(|_| has_edits)
            .map(|old| unplanned::edits(old, graph, !self.merged.moved.is_empty()));
        self.forecast.blind_spots.splice(..0, unplanned.into_iter().flatten());
        is_edited
    }

    /// Both versions of a deployment, with the outputs that they read.
    fn versions(
        &self,
        counterpart: &Counterpart,
        variant: Variant,
    ) -> (Option<Deployment>, Deployment) {
        let (old, now) = (
            self.applied.map(|it| (&*it.graph.root.path, counterpart.index_before)),
            &self.graph.deployments[counterpart.index],
        );
        // A single variable file is often a sample of those that are kept elsewhere.
        let is_sample = variant == Variant::OtherValues
            && self.graph.deployments.len() == 1
            && now.evidence.is_some()
            && counterpart.before.as_ref().is_some_and(|it| it.has_inputs_of(now));
        let variant_of = |it: &Deployment| if is_sample { it.automatic() } else { variant.of(it) };
        let [before, upstream] =
            self.producers.upstreams(old, (&self.graph.root.path, counterpart.index), variant);
        let before =
            counterpart.before.as_ref().map(|it| Deployment { upstream: before, ..variant_of(it) });
        (before, Deployment { upstream, ..variant_of(now) })
    }

    /// The deployments of one variant differ least, and so share most.
    fn plan(&mut self, edit: &Edit, reached: &[Counterpart], variant: Variant) {
        let mut wanted = Vec::new();
        for counterpart in reached {
            let (own, index) = (self.versions(counterpart, variant), counterpart.index);
            let is_wanted = match variant {
                Variant::Sure if counterpart.is_guess => {
                    self.sure.insert(index, FxHashSet::default());
                    self.exports.insert((index, variant), Vec::new());
                    false
                }
                Variant::Sure => {
                    let (before, now) = self.versions(counterpart, Variant::Defaults);
                    !own.1.has_inputs_of(&now)
                        || own.0.as_ref().zip(before).is_some_and(|(a, b)| !a.has_inputs_of(&b))
                }
                Variant::Defaults => true,
                Variant::OtherValues => {
                    let is_open = own.1.environment != self.graph.deployments[index].environment
                        || own.1.workspace != self.graph.deployments[index].workspace;
                    self.applied.is_some() && (is_open || rests_on_defaults(self.graph, &own.1))
                }
            };
            if is_wanted {
                wanted.push((
                    index,
                    self.applied.zip(own.0).map(|(root, it)| root.state(variant, it)),
                    own.1,
                ));
            }
        }
        let runs = Vec::from_iter(
            wanted
                .iter()
                .map(|(_, state, now)| Run { applied: state.as_deref(), deployment: now.clone() }),
        );
        let (root, comparison) = (&self.graph.root.path, self.producers.comparison);
        let (mut known_chains, mut known) = Default::default();
        for (&(index, ..), mut plan) in wanted.iter().zip(edit.plans(&runs)) {
            self.account.enter_read(&plan);
            self.sure
                .get(&index)
                .filter(|_| variant == Variant::Defaults)
                .into_iter()
                .for_each(|it| plan.doubt_all_but(it));
            let (imports, outputs) = (self.producers.imports(root, index), changed_outputs(&plan));
            let (mut chains, deployment) =
                (Chains::new(&plan, None, &imports, known_chains), &plan.now.deployment);
            if variant != Variant::OtherValues && comparison.links.is_read(root) {
                self.exports.insert((index, variant), exports(&plan, &outputs, &mut chains));
            }
            let mut outputs = outputs.into_iter().map(|it| (it.address, it.at));
            match variant {
                Variant::Sure => drop(self.sure.insert(index, plan.certain_changes())),
                Variant::Defaults => {
                    let predictions = predictions(&plan, Action::Create, &mut chains, &mut known);
                    self.forecast.blind_spots.extend(blind_spots::of_plan(
                        &plan,
                        &chains,
                        &predictions,
                    ));
                    if predictions.is_empty() && self.last_reason.is_none() {
                        self.last_reason = blind_spots::retested(&plan)
                            .or_else(|| blind_spots::not_evaluated(&plan));
                    }
                    self.merged.outputs.add(deployment, outputs);
                    self.merged.moved.add(deployment, moved_blocks(&plan));
                    self.merged.add(deployment, predictions);
                }
                Variant::OtherValues => {
                    let first =
                        plan.changes.first().map(|it| (chains.address(it), chains.place(it)));
                    let first =
                        first.or_else(|| outputs.next()).or_else(|| moved_blocks(&plan).pop());
                    let spot = first.map(|(address, at)| {
                        BlindSpot::new(at, format!("{address} may change if variables have other values than their defaults"))
                    });
                    self.last_reason = self.last_reason.take().or(spot);
                    self.merged.add_with_other_values(
                        deployment,
                        predictions(&plan, Action::Destroy, &mut chains, &mut known),
                    );
                }
            }
            known_chains = chains.known;
        }
    }

    /// True if a file cannot be read whole in just one version: its blocks would seem to come or go.
    fn note_faults(&mut self) -> bool {
        let (forecast, applied, graph) = (&mut self.forecast, self.applied, self.graph);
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
            let failure = Prediction::of_failure(Action::Reject, false, Spot::Now(at), reason);
            self.merged.add(&graph.deployments[0].freed(), vec![failure.into()]);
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
}

fn renamed_root(graph: &Graph, from: impl std::fmt::Display, is_sure: bool) -> Option<BlindSpot> {
    let at = graph.root.module.backend().map(|it| it.header).or(graph
        .root
        .module
        .items
        .first()
        .map(|it| it.header()))?;
    let message = match is_sure {
        true => format!(
            "this root has the backend of {from}, which is deleted, and is compared with that"
        ),
        false => format!(
            "this root is compared with {from}, which is deleted; without the state of that, all of it is new"
        ),
    };
    Some(BlindSpot::new(Spot::Now(at), message))
}

/// By a `moved` block, or by the engine itself between `a` and `a[0]`.
fn moved_blocks(plan: &Plan) -> Vec<(Address, Spot)> {
    let (Some(old), graph) = (plan.applied, &plan.now.graph) else { return Vec::new() };
    let is_moved = |&node: &NodeId| {
        let is_counted_anew = |was| {
            let is_first = |slots: &[Slot]| {
                slots.first().is_some_and(|it| {
                    matches!(it.address.instance_key(), InstanceKey::None | InstanceKey::Index(0))
                })
            };
            old.graph.head(was).repeats != graph.head(node).repeats
                && is_first(old.slots(was))
                && is_first(plan.now.slots(node))
        };
        plan.moved.contains(&graph.key(node))
            || (graph.kind(node) == Kind::Resource
                && old.graph.node_with(graph.key(node)).is_some_and(is_counted_anew))
    };
    let blocks = graph.nodes().filter(|&it| matches!(graph.kind(it), Kind::Resource | Kind::Call));
    blocks
        .filter(is_moved)
        .map(|it| (graph.address_of(it), Spot::Now(graph.item(it).header())))
        .collect()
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
