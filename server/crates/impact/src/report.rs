//! What a change will do, as plain data for every format and the editor.
//!
//! Texts are plain, and hold no line numbers and no values.

use std::path::Path;
use std::sync::Arc;

use hcl_deps_config::{Address, InstanceKey};
use hcl_deps_knowledge::{Basis, Harm};
use hcl_deps_semantics::deferral::Deferral;
use hcl_deps_semantics::graph::{Calls, Graph};
use hcl_deps_semantics::wording::listed;
use hcl_deps_syntax::Anchor;
use rustc_hash::FxHashSet;

use crate::simulation::Action;

/// The answer for one root, over all of its deployments.
#[derive(Clone, Debug, PartialEq)]
pub struct Forecast {
    pub root: Arc<Path>,
    /// One for each action and address, worst first; or two, if it is certain in only some environments.
    pub predictions: Vec<Prediction>,
    /// Further harm that needs other values than the defaults of variables that nothing sets.
    /// None of these is certain.
    pub with_other_values: Vec<Prediction>,
    /// Other deployments may read these, and only an apply stores them.
    pub outputs: Vec<StateChange>,
    /// The blocks whose objects get another address, which also takes an apply.
    pub moved: Vec<StateChange>,
    pub blind_spots: Vec<BlindSpot>,
    /// Of the present version.
    pub calls: Calls,
    /// How many deployments it has now. None if it is deleted, or is no root that an engine plans.
    pub deployments: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    pub action: Action,
    /// The configuration address.
    pub address: Address,
    /// It will happen. Otherwise it may, depending on a value that we do not know.
    pub is_certain: bool,
    /// The edited values reach it without a change to another resource or a deferred read between.
    pub is_direct: bool,
    /// The author did not plainly ask for it.
    pub is_surprise: bool,
    /// Routine for whatever replaces and destroys nothing, unless it fails the plan.
    pub harm: Harm,
    /// The user has said that it is meant.
    pub is_accepted: bool,
    /// Why the API is known to refuse it, although the plan succeeds.
    pub obstacle: Option<String>,
    /// The blocks that the API deletes with it, and that the plan leaves alone.
    pub lost_children: Vec<String>,
    /// The argument that is the reason, as a dotted path.
    pub argument: Option<String>,
    /// For a replacement, what it rests on that the argument forces one.
    pub basis: Basis,
    /// The instances that it concerns, once for each set of them that some environment has.
    pub instances: Vec<Instances>,
    /// The named environments in which it happens.
    pub environments: Vec<String>,
    /// Those of them in which it follows from another edit than that of `chain`, such as one in
    /// their own variable file.
    pub other_edits: Vec<(Spot, String)>,
    /// The argument, or else the block's header.
    pub at: Spot,
    /// Where a saved plan has moved it from.
    pub moved_from: Option<String>,
    /// Such as `vpc_id becomes unknown`; empty where the action says it all.
    pub reason: String,
    /// Never empty. It starts at the edited line and ends at `at`.
    pub chain: Vec<Stage>,
    pub remedy: Option<Remedy>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Instances {
    /// Those whose keys are not known have a key that stands for any.
    pub addresses: Arc<[Address]>,
    /// Their block has others, so that its address would not do for them.
    pub has_siblings: bool,
    pub environments: Vec<String>,
}

/// An output of the root that is new or gone or may get another value, or a block that objects move to.
#[derive(Clone, Debug, PartialEq)]
pub struct StateChange {
    pub address: Address,
    pub at: Spot,
    /// The named environments in which it does.
    pub environments: Vec<String>,
}

/// One step from an edit towards what it does.
#[derive(Clone, Debug, PartialEq)]
pub struct Stage {
    pub at: Spot,
    /// The configuration address of the block that the step is about.
    pub address: Address,
    pub message: String,
}

/// A place in either of the two versions.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Spot {
    Now(Anchor),
    /// In the applied version, for what the change deletes.
    Before(Anchor),
    /// A line, counted from 1, of a variable file or of a file that an expression reads.
    Line(Arc<Path>, usize),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Remedy {
    /// The `deferred-read` finding at this place of the present version has the rewrites.
    Rewrite {
        at: Anchor,
        help: String,
    },
    /// A `moved` block, to be written after the block at `after` in the present version.
    Moved {
        from: Address,
        to: Address,
        /// Those for further instances of the block.
        more: Vec<[Address; 2]>,
        after: Anchor,
    },
    Advice(String),
}

/// A part of the change whose effect cannot be seen from the files.
#[derive(Clone, Debug, PartialEq)]
pub struct BlindSpot {
    pub at: Spot,
    pub message: String,
    pub advice: Option<&'static str>,
}

impl BlindSpot {
    pub(crate) fn new(at: Spot, message: String) -> Self {
        Self { at, message, advice: None }
    }

    /// With its advice.
    pub fn text(&self) -> String {
        self.advice.iter().fold(self.message.clone(), |text, advice| text + "; " + advice)
    }
}

impl Forecast {
    /// That nothing changes.
    pub(crate) fn empty(root: Arc<Path>, deployments: usize) -> Self {
        let (predictions, with_other_values, outputs, moved, blind_spots, calls) =
            Default::default();
        Self {
            root,
            predictions,
            with_other_values,
            outputs,
            moved,
            blind_spots,
            calls,
            deployments,
        }
    }

    /// As `needs_plan`, for one of its environments. A blind spot holds for all.
    pub fn needs_plan_in(&self, environment: Option<&String>) -> bool {
        let predicted =
            self.predictions.iter().chain(&self.with_other_values).map(|it| &it.environments);
        let mut all =
            predicted.chain(self.outputs.iter().chain(&self.moved).map(|it| &it.environments));
        let is_among = |names: &Vec<String>| {
            names.is_empty() || environment.is_none_or(|it| names.contains(it))
        };
        !self.blind_spots.is_empty() || all.any(is_among)
    }

    /// Whether the engine's plan of this root may differ from an empty one.
    pub fn needs_plan(&self) -> bool {
        let Self {
            root: _,
            calls: _,
            deployments: _,
            predictions,
            with_other_values,
            outputs,
            moved,
            blind_spots,
        } = self;
        predictions.len()
            + with_other_values.len()
            + outputs.len()
            + moved.len()
            + blind_spots.len()
            > 0
    }
}

impl Prediction {
    /// For the block at which `chain` ends.
    pub(crate) fn new(action: Action, is_certain: bool, chain: Vec<Stage>) -> Self {
        let Stage { at, address, .. } = chain.last().expect("a change has a stage").clone();
        Self {
            action,
            address,
            is_certain,
            is_direct: true,
            is_surprise: true,
            harm: if action <= Action::Destroy { Harm::Disruption } else { Harm::Routine },
            is_accepted: false,
            obstacle: None,
            lost_children: Vec::new(),
            argument: None,
            basis: Basis::Measured,
            instances: Vec::new(),
            environments: Vec::new(),
            other_edits: Vec::new(),
            at,
            moved_from: None,
            reason: String::new(),
            chain,
            remedy: None,
        }
    }

    /// That the plan fails, for a reason that concerns no block.
    pub(crate) fn of_failure(action: Action, is_certain: bool, at: Spot, reason: String) -> Self {
        let message = action.sentence("", is_certain, &reason);
        let chain = vec![Stage { at, address: Address::default(), message }];
        Self { reason, ..Self::new(action, is_certain, chain) }
    }

    /// Of all environments, each once.
    pub fn instance_addresses(&self) -> Vec<&Address> {
        let mut seen = FxHashSet::default();
        let all = self.instances.iter().flat_map(|it| &*it.addresses);
        all.filter(|&it| seen.insert(it)).collect()
    }

    /// The block or some of its instances, such as `aws_subnet.a[0] and aws_subnet.a[1]`.
    pub fn subject(&self) -> String {
        let (address, all) = (&self.address, self.instance_addresses());
        let has_key = |it: &Address| it.0.iter().any(|step| matches!(step.1, InstanceKey::Key(_)));
        let subject = match all[..] {
            _ if self.action.fails_the_plan() => address.to_string(),
            _ if all.iter().any(|it| it.stands_for_several()) => format!("instances of {address}"),
            [only] if !has_key(only) && !self.instances[0].has_siblings => address.to_string(),
            [] => address.to_string(),
            [_] | [_, _] => listed(all.iter().map(ToString::to_string), "and"),
            _ => format!(
                "{} instances of {address} ({})",
                all.len(),
                listed(all.iter().map(|it| keys(it)), "and")
            ),
        };
        self.moved_from.iter().fold(subject, |subject, it| format!("{subject} (moved from {it})"))
    }

    /// Whether a merge should wait for it: a failure, lost data, or a surprise that is not routine.
    pub fn is_harm(&self) -> bool {
        self.action.fails_the_plan()
            || self.obstacle.is_some()
            || !self.lost_children.is_empty()
            || self.harm == Harm::DataLoss
            || (self.harm == Harm::Disruption && self.is_surprise)
    }

    /// The worst sorts first.
    pub fn gravity(&self) -> impl Ord + use<> {
        let is_loss = matches!(self.action, Action::Replace | Action::Destroy);
        let class = if is_loss { Action::Replace } else { self.action };
        (
            class,
            self.harm,
            self.obstacle.is_none(),
            !self.is_surprise,
            self.action,
            !self.is_certain,
        )
    }

    /// Such as `aws_subnet.a will be replaced, because vpc_id becomes unknown`.
    pub fn message(&self) -> String {
        let claim = self.action.sentence(&self.subject(), self.is_certain, &self.reason);
        let apply =
            self.obstacle.as_ref().map(|it| format!("; the apply then fails, because {it}"));
        let loss = if self.harm == Harm::DataLoss { " (data loss)" } else { "" };
        let children =
            Some(listed(self.lost_children.iter().cloned(), "and")).filter(|it| !it.is_empty());
        let children =
            children.map(|it| format!("; that also deletes {it}, which the plan does not show"));
        claim + loss + &self.basis.caveat() + &String::from_iter(apply.into_iter().chain(children))
    }

    /// The edited line that it follows from.
    pub fn edit(&self) -> &Stage {
        &self.chain[0]
    }
}

impl Instances {
    pub(crate) fn new(addresses: impl Iterator<Item = Address>, of_block: usize) -> Self {
        let addresses: Arc<[Address]> = addresses.collect();
        Self { has_siblings: of_block > 1, addresses, environments: Vec::new() }
    }

    /// `None` where `count` or `for_each` is not known.
    pub fn known(&self) -> Option<&[Address]> {
        (!self.addresses.iter().any(Address::stands_for_several)).then_some(&self.addresses)
    }
}

/// Such as `["blue"][0]`, of the calls and of the block.
fn keys(address: &Address) -> String {
    address.0.iter().map(|(_, key)| key.to_string()).collect()
}

impl Remedy {
    pub(crate) fn of_deferral(graph: &Graph, deferral: &Deferral) -> Self {
        match deferral.is_downloaded(graph) {
            true => Self::Advice(deferral.help(graph)),
            false => Self::Rewrite { at: deferral.at(graph), help: deferral.help(graph) },
        }
    }

    /// What to do, in one sentence.
    pub fn help(&self) -> String {
        match self {
            Self::Rewrite { help, .. } | Self::Advice(help) => help.clone(),
            Self::Moved { from, to, more, .. } if !more.is_empty() => {
                format!(
                    "to keep the objects, add a moved block from {from} to {to}, and {} more",
                    more.len()
                )
            }
            Self::Moved { from, to, .. } if from.without_keys() == to.without_keys() => {
                format!("to keep the object, add a moved block from {from} to {to}")
            }
            Self::Moved { from, to, .. } => {
                format!("if this is a rename, add a moved block from {from} to {to}")
            }
        }
    }
}
