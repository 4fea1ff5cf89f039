//! Plans the deployments of one root that a change reaches, and gathers what they do.
//!
//! Each is planned with its defaults. One that rests on a guess is planned without that first, and
//! one with variables that nothing sets is planned once more with those free.

use hcl_deps_config::model::{Item, Kind};
use hcl_deps_config::project::Deployment;
use hcl_deps_config::{Address, InstanceKey};
use hcl_deps_semantics::graph::{Graph, NodeId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::account::RootAccount;
use super::applied::{AppliedRoot, Variant};
use super::blind_spots;
use super::chains::Chains;
use super::counterparts::Counterpart;
use super::merged::Merged;
use super::outputs::{Export, changed_outputs, exports};
use super::predictions::{KnownPredictions, predictions};
use super::upstream::Producers;
use crate::report::{BlindSpot, Spot};
use crate::simulation::{Action, Edit, Plan, Run, Slot};

pub(super) type Exports = FxHashMap<(usize, Variant), Vec<Export>>;

/// What is known of a root so far.
#[derive(Default)]
pub(super) struct Gathered {
    pub merged: Merged,
    pub blind_spots: Vec<BlindSpot>,
    /// A reason for a plan that is worth telling only where there is no other.
    pub last_reason: Option<BlindSpot>,
    /// By deployment. Only a root that others read has any.
    pub exports: Exports,
    /// For the deployments that rest on a guess, the changes that do not.
    sure: FxHashMap<usize, FxHashSet<(Action, Address)>>,
}

pub(super) struct Plans<'a> {
    /// `None` for a new root.
    pub applied: Option<&'a AppliedRoot>,
    pub edit: Edit<'a>,
    pub producers: Producers<'a>,
}

/// A deployment before and now, with the outputs that it reads.
type Versions = (Option<Deployment>, Deployment);

impl Plans<'_> {
    pub fn gather(&self, reached: &[Counterpart], account: &mut RootAccount, all: &mut Gathered) {
        for guess in reached.iter().filter(|it| it.is_guess) {
            all.sure.insert(guess.index, FxHashSet::default());
            all.exports.insert((guess.index, Variant::Sure), Vec::new());
        }
        // The deployments of one variant differ least, and so share most.
        for variant in [Variant::Sure, Variant::Defaults, Variant::OtherValues] {
            self.gather_variant(reached, variant, account, all);
        }
    }

    fn gather_variant(
        &self,
        reached: &[Counterpart],
        variant: Variant,
        account: &mut RootAccount,
        all: &mut Gathered,
    ) {
        let (mut indexes, mut states, mut deployments) = (Vec::new(), Vec::new(), Vec::new());
        for counterpart in reached {
            let Some((before, now)) = self.wanted(counterpart, variant) else { continue };
            indexes.push(counterpart.index);
            states.push(self.applied.zip(before).map(|(root, it)| root.state(variant, it)));
            deployments.push(now);
        }
        let run = |(state, deployment)| Run { applied: Option::as_deref(state), deployment };
        let runs = Vec::from_iter(states.iter().zip(deployments).map(run));
        let root = &self.edit.graph.root.path;
        let is_read = self.producers.comparison.links.is_read(root);
        let (mut known_chains, mut known) = Default::default();
        for (index, mut plan) in indexes.into_iter().zip(self.edit.plans(&runs)) {
            account.enter_read(&plan);
            // Only the plan whose values are the most open can show that a file is not meant.
            let is_open =
                || rests_on_defaults(self.edit.graph, &self.edit.graph.deployments[index]);
            if account.has_unread() && (variant == Variant::OtherValues || !is_open()) {
                account.rule_out(&plan);
            }
            if let Some(sure) = all.sure.get(&index).filter(|_| variant == Variant::Defaults) {
                plan.doubt_all_but(sure);
            }
            let (imports, outputs) = (self.producers.imports(root, index), changed_outputs(&plan));
            let mut chains = Chains::new(&plan, None, &imports, known_chains);
            if is_read && variant != Variant::OtherValues {
                all.exports.insert((index, variant), exports(&plan, &outputs, &mut chains));
            }
            let outputs = outputs.into_iter().map(|it| (it.address, it.at)).collect();
            match variant {
                Variant::Sure => drop(all.sure.insert(index, plan.certain_changes())),
                Variant::Defaults => all.add(&plan, outputs, &mut chains, &mut known),
                Variant::OtherValues => {
                    all.add_other_values(&plan, outputs, &mut chains, &mut known)
                }
            }
            known_chains = chains.known;
        }
    }

    /// `None` where the plan with the defaults says all that this variant would.
    fn wanted(&self, counterpart: &Counterpart, variant: Variant) -> Option<Versions> {
        let (graph, own) = (self.edit.graph, &self.edit.graph.deployments[counterpart.index]);
        let versions = || self.versions(counterpart, variant, &|it| variant.of(it));
        match variant {
            Variant::Defaults => Some(versions()),
            Variant::Sure if counterpart.is_guess => None,
            Variant::Sure => {
                let (sure, usual) = (versions(), self.wanted(counterpart, Variant::Defaults)?);
                let was_alike = sure.0.iter().zip(&usual.0).all(|(a, b)| a.has_inputs_of(b));
                (!was_alike || !sure.1.has_inputs_of(&usual.1)).then_some(sure)
            }
            Variant::OtherValues => {
                let is_unedited = counterpart.before.as_ref()?.has_inputs_of(own);
                // A single variable file is often a sample of those that are kept elsewhere.
                if is_unedited && graph.deployments.len() == 1 && own.evidence.is_some() {
                    return Some(self.versions(counterpart, variant, &Deployment::automatic));
                }
                let is_open = variant.of(own).workspace != own.workspace;
                (is_open || rests_on_defaults(graph, own)).then(versions)
            }
        }
    }

    fn versions(
        &self,
        counterpart: &Counterpart,
        variant: Variant,
        adjusted: &dyn Fn(&Deployment) -> Deployment,
    ) -> Versions {
        let (graph, index) = (self.edit.graph, counterpart.index);
        let old = self.applied.map(|it| (&*it.graph.root.path, counterpart.index_before));
        let [stored, applied] = self.producers.upstreams(old, (&graph.root.path, index), variant);
        let reading = |upstream, deployment| Deployment { upstream, ..adjusted(deployment) };
        let before = counterpart.before.as_ref().map(|it| reading(stored, it));
        (before, reading(applied, &graph.deployments[index]))
    }
}

impl Gathered {
    fn add(
        &mut self,
        plan: &Plan,
        outputs: Vec<(Address, Spot)>,
        chains: &mut Chains,
        known: &mut KnownPredictions,
    ) {
        let predictions = predictions(plan, Action::Create, chains, known);
        self.blind_spots.extend(blind_spots::of_plan(plan, chains, &predictions));
        if predictions.is_empty() && self.last_reason.is_none() {
            self.last_reason =
                blind_spots::retested(plan).or_else(|| blind_spots::not_evaluated(plan));
        }
        self.merged.outputs.add(&plan.now.deployment, outputs);
        self.merged.moved.add(&plan.now.deployment, moved_blocks(plan));
        self.merged.add(&plan.now.deployment, predictions);
    }

    /// Only harm is told of these, but any change needs a plan.
    fn add_other_values(
        &mut self,
        plan: &Plan,
        mut outputs: Vec<(Address, Spot)>,
        chains: &mut Chains,
        known: &mut KnownPredictions,
    ) {
        if self.last_reason.is_none() {
            let first = plan.changes.first().map(|it| (chains.address(it), chains.place(it)));
            let first = first.or_else(|| outputs.pop()).or_else(|| moved_blocks(plan).pop());
            let condition = "if variables have other values than their defaults";
            self.last_reason = first
                .map(|(it, at)| BlindSpot::new(at, format!("{it} may change {condition}")))
                .or_else(|| super::units::other_settings(plan).pop());
        }
        let harm = predictions(plan, Action::Destroy, chains, known);
        self.merged.add_with_other_values(&plan.now.deployment, harm);
    }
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

/// Whether some variable takes its default only because nothing that we see sets it.
fn rests_on_defaults(graph: &Graph, deployment: &Deployment) -> bool {
    let is_unset = |it: &Item| {
        it.meta("default").is_some()
            && it.input().is_none()
            && !it.keeps_default()
            && deployment.given(&it.key.name).is_none()
    };
    !deployment.takes_defaults && graph.inputs().any(|node| is_unset(graph.item(node)))
}
