//! Tells each change of a plan as a chain of places, from the edit to the change.

use std::rc::Rc;

use hcl_deps_config::Address;
use hcl_deps_eval::Value;
use hcl_deps_semantics::deferral::Deferral;
use hcl_deps_semantics::explanation::{Note, chain as hop_notes};
use hcl_deps_semantics::graph::{Graph, Hop, NodeId};
use hcl_deps_semantics::sources::Part;
use hcl_deps_semantics::waits::{Wait, Waits};
use hcl_deps_syntax::Anchor;
use rustc_hash::FxHashMap;

use super::messages::statement;
use super::origin::{Import, Origin, Tracer};
use super::parts::{Pair, differs};
use super::upgrades::upgrade;
use super::written;
use crate::report::{Remedy, Spot, Stage};
use crate::simulation::{Action, Change, ChangeId, Plan, Reason};

/// A longer chain keeps this many stages of either end.
const KEPT_STAGES: usize = 12;

#[derive(Clone)]
pub(super) struct Chain {
    pub stages: Vec<Stage>,
    /// The change that the edit makes by itself, which may be this one.
    pub first: ChangeId,
    /// The edit is in the block of that first change.
    pub is_own: bool,
    pub is_direct: bool,
    /// That edit is in another release of a module, which the author did not write.
    pub is_from_upgrade: bool,
    /// For the last wait on the way.
    pub rewrite: Option<Remedy>,
}

pub(super) type KnownChains = FxHashMap<ChangeId, Rc<Chain>>;

pub(super) struct Chains<'a> {
    plan: &'a Plan<'a>,
    tracer: Option<Tracer<'a>>,
    pub known: KnownChains,
}

impl<'a> Chains<'a> {
    /// `known` may be those of another deployment.
    pub fn new(
        plan: &'a Plan<'a>,
        supposed: Option<NodeId>,
        imports: &'a [Import],
        mut known: KnownChains,
    ) -> Self {
        known.retain(|&id, _| id < plan.first_own);
        let tracer =
            plan.applied.map(|applied| Tracer { applied, now: &plan.now, supposed, imports });
        Self { plan, tracer, known }
    }

    fn graph(&self) -> &'a Graph {
        &self.plan.now.graph
    }

    pub fn of(&mut self, id: ChangeId) -> Rc<Chain> {
        let causes = std::iter::successors(Some(id), |&id| self.plan.changes[id].after);
        let untold = Vec::from_iter(causes.take_while(|id| !self.known.contains_key(id)));
        for id in untold.into_iter().rev() {
            let chain = self.extended(id);
            self.known.insert(id, chain.into());
        }
        self.known[&id].clone()
    }

    /// From an edit to an output of the root that it changes.
    pub fn of_output(&mut self, node: NodeId) -> Vec<Stage> {
        let (graph, plan) = (self.graph(), self.plan);
        let pair = Pair {
            now: node,
            before: plan.applied.and_then(|it| it.graph.node_with(graph.key(node))),
        };
        let origin = self
            .tracer
            .as_ref()
            .and_then(|it| it.origin(pair, vec![(pair, Part::Value(Vec::new()))]));
        if origin.as_ref().is_some_and(|it| it.is_own) {
            return origin.map(|it| it.stages).unwrap_or_default();
        }
        let unknown =
            plan.now.outcome(node).values.first().map(Value::cause_within).unwrap_or_default();
        let is_behind = |it: &Change| {
            unknown.events().iter().any(|event| event.subject() == it.slot.address.key())
        };
        let mut stages = match plan.changes.iter().position(is_behind) {
            Some(cause) => self.of(cause).stages.clone(),
            None => origin.map(|it| it.stages).unwrap_or_default(),
        };
        let (at, address) = (Spot::Now(graph.item(node).header()), graph.address_of(node));
        stages.push(Stage { at, message: format!("{address} changes"), address });
        stages
    }

    /// Whether the argument that is the reason for a change is edited itself.
    pub fn has_edited_argument(&self, change: &Change) -> bool {
        let (Reason::Argument(path), Some(tracer)) = (&change.reason, &self.tracer) else {
            return false;
        };
        change.node.zip(change.applied).is_some_and(|(now, before)| {
            let olds = written::argument(tracer.applied.graph.item(before), path);
            let news = written::argument(self.graph().item(now), path);
            !matches!(written::first_edited(&olds, &news), Ok(None))
        })
    }

    fn extended(&mut self, id: ChangeId) -> Chain {
        let change = &self.plan.changes[id];
        let mut chain = match change.after {
            Some(cause) => Chain { is_direct: false, ..Chain::clone(&self.known[&cause]) },
            None => match self.origin(change).ok_or_else(|| self.failure_upstream(id)) {
                Err(Some(cause)) => Chain { is_direct: false, ..Chain::clone(&self.of(cause)) },
                origin => {
                    let none = Origin { stages: Vec::new(), is_own: true, is_direct: true };
                    let Origin { mut stages, is_own, is_direct } = origin.unwrap_or(none);
                    let edited =
                        stages.first().map_or(self.address(change), |it| it.address.clone());
                    let upgrade =
                        self.plan.applied.and_then(|it| upgrade(&it.graph, self.graph(), &edited));
                    let is_from_upgrade = upgrade.is_some();
                    stages.splice(..0, upgrade);
                    Chain { stages, first: id, is_own, is_direct, is_from_upgrade, rewrite: None }
                }
            },
        };
        if let Reason::Wait { wait_source, changed } = change.reason
            && let Some((wait, hops)) = self.way_of_wait(wait_source, changed)
        {
            chain.stages.extend(self.stages_of_wait(&hops));
            chain.rewrite = self.rewrite(wait, changed);
        }
        let (address, cause) =
            (self.address(change), change.after.map(|id| &self.plan.changes[id]));
        let message = statement(self.graph(), change, cause, &address.to_string());
        chain.stages.push(Stage { at: self.place(change), address, message });
        if chain.stages.len() > 2 * KEPT_STAGES + 1 {
            chain.stages.drain(KEPT_STAGES + 1..chain.stages.len() - KEPT_STAGES);
            chain.stages[KEPT_STAGES].message = "and so on, in further steps".to_owned();
        }
        chain
    }

    /// A block whose instances are unknown changes the values that read it, although no edit does.
    fn failure_upstream(&self, id: ChangeId) -> Option<ChangeId> {
        let (earlier, change) = (&self.plan.changes[..id], &self.plan.changes[id]);
        let is_failure = |one: &Change| matches!(one.reason, Reason::UnknownInstances);
        (matches!(change.reason, Reason::Argument(_)) && earlier.iter().any(is_failure))
            .then_some(())?;
        let upstream = self.graph().with_ancestors(change.node);
        earlier.iter().position(|it| is_failure(it) && it.node.is_some_and(|n| upstream[n.index()]))
    }

    pub fn address(&self, change: &Change) -> Address {
        match change.node {
            Some(node) => self.graph().address_of(node),
            None => change.slot.address.without_keys(),
        }
    }

    /// The argument that is the reason, or else the block's header.
    pub fn place(&self, change: &Change) -> Spot {
        let Some(node) = change.node else {
            let header =
                self.plan.applied.zip(change.applied).map(|(old, it)| old.graph.item(it).header());
            return Spot::Before(header.expect("a change has a block in one version"));
        };
        let item = self.graph().item(node);
        let at: Option<Anchor> = match &change.reason {
            Reason::Argument(path) | Reason::UnknownConnection(path) => {
                written::argument(item, path).first().map(|first| first.at)
            }
            Reason::Trigger(at)
            | Reason::MovedAway(at)
            | Reason::Error(at)
            | Reason::MissingOutput(at, _)
            | Reason::Undeclared(at, _) => Some(*at),
            Reason::OtherRelease(name) => item.meta(name).map(|attribute| attribute.at),
            Reason::UnknownInstances => item.switch().map(|attribute| attribute.at),
            Reason::PreventDestroy => {
                item.lifecycle("prevent_destroy").map(|attribute| attribute.at)
            }
            _ => None,
        };
        Spot::Now(at.unwrap_or(item.header()))
    }

    fn origin(&self, change: &Change) -> Option<Origin> {
        let (tracer, graph) = (self.tracer.as_ref()?, self.graph());
        let Some(now) = change.node else { return self.deletion(tracer, change.applied?) };
        let same = |node| tracer.applied.graph.node_with(graph.key(node));
        let block = Pair { now, before: change.applied.or_else(|| same(now)) };
        let starts = match &change.reason {
            Reason::Argument(path) => vec![(block, Part::Argument(path.clone()))],
            &Reason::ProviderTags(now, argument) => {
                vec![(Pair { now, before: same(now) }, Part::Argument(argument.to_owned()))]
            }
            Reason::Instances => {
                let blocks = tracer.with_calls(block).into_iter().rev();
                let switches = blocks.map(|one| (one, Part::Instances));
                switches.filter(|(one, part)| differs(tracer.states(), *one, part)).collect()
            }
            Reason::Error(_) | Reason::MissingOutput(..) if graph.kind(now).has_type() => {
                vec![(block, Part::Instances), (block, Part::Argument(String::new()))]
            }
            Reason::Error(_) | Reason::MissingOutput(..) => {
                vec![(block, Part::Value(Vec::new())), (block, Part::Instances)]
            }
            _ => return None,
        };
        let mut origin =
            tracer.origin(block, starts).or_else(|| self.other_module(tracer, block))?;
        // The change's own stage says that already.
        if change.action == Action::Create && origin.is_own && block.before.is_none() {
            origin.stages.clear();
        }
        Some(origin)
    }

    /// A call with another `source` changes what no expression shows, such as `path.module`.
    fn other_module(&self, tracer: &Tracer, block: Pair) -> Option<Origin> {
        let (old, new) = (&tracer.applied.graph, self.graph());
        let is_edited = |call: &Pair| {
            call.before.is_some_and(|it| old.item(it).source() != new.item(call.now).source())
        };
        let call = tracer.with_calls(block).into_iter().find(is_edited)?.now;
        let (at, address) = (Spot::Now(new.item(call).meta("source")?.at), new.address_of(call));
        let stages = vec![Stage { at, message: format!("source of {address} is edited"), address }];
        Some(Origin { stages, is_own: false, is_direct: true })
    }

    /// The outermost block around an orphan that is gone.
    fn deletion(&self, tracer: &Tracer, orphan: NodeId) -> Option<Origin> {
        let (old, new) = (&tracer.applied.graph, self.graph());
        let orphan = old.declared(orphan);
        let gone =
            old.with_calls(orphan).filter(|&it| new.node_with(old.key(it)).is_none()).last()?;
        let (at, address) = (Spot::Before(old.item(gone).header()), old.address_of(gone));
        let stage = Stage { at, message: format!("{address} is deleted"), address };
        let stages = (gone != orphan).then_some(stage).into_iter().collect();
        Some(Origin { stages, is_own: gone == orphan, is_direct: true })
    }

    fn way_of_wait(&self, wait_source: NodeId, changed: NodeId) -> Option<(Wait, Vec<Hop>)> {
        let way =
            |wait: &Wait| Some((*wait, Waits::chain(self.graph(), wait, |it| it == changed)?));
        self.plan
            .waits
            .held_by(wait_source)
            .iter()
            .filter_map(way)
            .min_by_key(|(_, hops)| hops.len())
    }

    /// Only the references on the way: that a module holds its blocks goes without saying.
    fn stages_of_wait(&self, hops: &[Hop]) -> Vec<Stage> {
        let graph = self.graph();
        let is_told = |&(index, hop): &(usize, &Hop)| {
            index == 0 || graph.reference(hop.from, hop.edge.via).is_some()
        };
        let told =
            Vec::from_iter(hops.iter().enumerate().filter(is_told).map(|(_, &hop)| hop).rev());
        let stage = |(note, hop): (Note, &Hop)| Stage {
            at: Spot::Now(note.at),
            address: graph.address_of(hop.from),
            message: note.message,
        };
        hop_notes(graph, &told).into_iter().zip(&told).map(stage).collect()
    }

    fn rewrite(&self, wait: Wait, changed: NodeId) -> Option<Remedy> {
        let (graph, deferral) = (self.graph(), Deferral::of_wait(wait, changed));
        (!deferral.is_gated(graph)).then(|| Remedy::of_deferral(graph, &deferral))
    }
}
