//! Takes the present version through the planner, node by node.

use std::sync::Arc;

use hcl_deps_config::Address;
use hcl_deps_config::model::Kind;
use hcl_deps_config::project::DataFiles;
use hcl_deps_eval::{NodeKey, Value};
use hcl_deps_semantics::evaluation::Worklist;
use hcl_deps_semantics::graph::{Delta, Graph, NodeId};
use hcl_deps_semantics::waits::Waits;
use rustc_hash::FxHashSet;

use super::change::{Action, Change, ChangeId, Turn};
use super::lookups::Lookups;
use super::moves::Moves;
use super::objects::Objects;
use super::orphans::plan_orphans;
use super::outside_resources::{plan_unseen_reads, review};
use super::pending::Pending;
use super::planner::{Planner, Progress};
use super::providers::missing_providers;
use super::releases::keep_outputs;
use super::state::{SimulatedState, Touched};
use super::varying::{Run, Varying};

/// What all deployments of a root have in common.
pub struct Edit<'a> {
    pub graph: &'a Graph,
    pub waits: &'a Waits,
    /// From the applied graph; `None` for a new root.
    pub delta: Option<&'a Delta<'a>>,
    pub data_files: &'a Arc<dyn DataFiles>,
    pub touched: Arc<Touched>,
    /// It is taken to have another value, or to be replaced if it is a resource.
    pub supposed: Option<NodeId>,
}

pub struct Plan<'a> {
    /// `None` for a new root.
    pub applied: Option<&'a SimulatedState>,
    pub now: SimulatedState,
    pub waits: &'a Waits,
    pub changes: Vec<Change>,
    /// The changes before this one are the same in every deployment.
    pub first_own: ChangeId,
    /// The blocks that an object has left or come to by a move.
    pub moved: FxHashSet<NodeKey>,
    /// The arguments that are taken to be updated in place, although no table says so.
    pub unanswered: Vec<(NodeId, String)>,
}

impl Plan<'_> {
    pub fn certain_changes(&self) -> FxHashSet<(Action, Address)> {
        self.changes
            .iter()
            .filter(|it| it.is_certain)
            .map(|it| (it.action, it.slot.address.clone()))
            .collect()
    }

    /// For a plan that rests on a guess. `sure` are the changes that do not.
    pub fn doubt_all_but(&mut self, sure: &FxHashSet<(Action, Address)>) {
        for (id, change) in self.changes.iter_mut().enumerate().filter(|it| it.1.is_certain) {
            if !sure.contains(&(change.action, change.slot.address.clone())) {
                (change.is_certain, self.first_own) = (false, self.first_own.min(id));
            }
        }
    }
}

/// A plan of some of the nodes.
#[derive(Clone)]
struct Partial<'a> {
    now: SimulatedState,
    worklist: Worklist<'a>,
    progress: Progress,
}

impl<'a> Edit<'a> {
    /// One for each run. What is the same in all is planned first, and once.
    pub fn plans(&self, runs: &'a [Run<'a>]) -> impl Iterator<Item = Plan<'a>> {
        let (graph, moves) = (self.graph, Moves::of(self.graph));
        let objects = |old: &'a SimulatedState| Objects::new(&old.graph, &old.blocks, &moves);
        let objects =
            Vec::from_iter(runs.iter().map(|run| run.applied.map(objects).unwrap_or_default()));
        let varying = Varying::of(graph, self.delta, runs, &objects);
        let (own, shared): (Vec<_>, Vec<_>) = graph
            .dependency_order()
            .iter()
            .copied()
            .enumerate()
            .partition(|it| varying.nodes.contains(it.1.index()));
        let mut common = None;
        runs.iter().zip(objects).enumerate().map(move |(index, (run, objects))| {
            let applied = run.applied.zip(self.delta);
            let mut plan = common.take().unwrap_or_else(|| {
                let (changes, retagging, unanswered, versions) = Default::default();
                let mut start = Partial {
                    now: SimulatedState::carried_over(
                        applied,
                        graph,
                        run.deployment.clone(),
                        self.data_files.clone(),
                    ),
                    worklist: Worklist::new(graph, self.delta),
                    progress: Progress {
                        changes,
                        pending: Pending::new(graph),
                        retagging,
                        unanswered,
                        versions,
                    },
                };
                start.now.touched = self.touched.clone();
                self.extend(start, run, (&moves, &objects), &shared, &|it| {
                    !varying.blocks.contains(&it)
                })
            });
            common = (index + 1 < runs.len()).then(|| plan.clone());
            let first_own = plan.progress.changes.all.len();
            plan.now.deployment = run.deployment.clone();
            for (&(_, node), (old, delta)) in own.iter().zip(applied.into_iter().cycle()) {
                delta.earlier(node).into_iter().for_each(|was| plan.now.copy(node, old, was));
            }
            let plan = self
                .extend(plan, run, (&moves, &objects), &own, &|it| varying.blocks.contains(&it));
            let (mut changes, moved) = (plan.progress.changes.all, objects.moved);
            let failures = run.applied.map(|old| missing_providers(old, &plan.now, &changes));
            changes.extend(failures.into_iter().flatten());
            Plan {
                applied: run.applied,
                now: plan.now,
                waits: self.waits,
                changes,
                first_own,
                moved,
                unanswered: plan.progress.unanswered,
            }
        })
    }

    /// Plans the objects of some blocks that are gone, and then some nodes.
    fn extend(
        &self,
        Partial { mut now, mut worklist, progress }: Partial<'a>,
        run: &Run,
        (moves, objects): (&Moves, &Objects),
        nodes: &[(usize, NodeId)],
        is_orphan_wanted: &dyn Fn(NodeKey) -> bool,
    ) -> Partial<'a> {
        let (&Self { graph, waits, delta, supposed, .. }, none) = (self, Lookups::default());
        let lookups = run.applied.map_or(&none, |old| &old.lookups);
        let mut planner = Planner {
            graph,
            waits,
            moves,
            objects,
            lookups,
            so_far: progress,
            supposed,
            protected: Default::default(),
        };
        run.applied.iter().for_each(|old| plan_orphans(&mut planner, &old.graph, is_orphan_wanted));
        for &(position, node) in nodes {
            planner.so_far.changes.turn = Turn { is_declared: true, position };
            planner.so_far.pending.visit(graph, node);
            let earlier = run.applied.zip(delta.and_then(|delta| delta.earlier(node)));
            if !now.keeps(earlier, node, &worklist) || is_affected_by_plan(&planner, node) {
                let (mut outcome, mut block) = now.evaluate(waits, node, Some(&mut planner));
                if supposed == Some(node) && graph.kind(node) != Kind::Resource {
                    outcome.values.fill(Value::free().with_symbol("supposed"));
                }
                run.applied.and_then(|old| keep_outputs(old, &now, node, &mut outcome.values));
                review(&mut planner, &now, earlier, node, &outcome, &mut block);
                now.store(node, (outcome, block), earlier, &mut worklist);
            }
            plan_unseen_reads(&mut planner, &now, node);
        }
        Partial { now, worklist, progress: planner.so_far }
    }
}

/// Whether the plan concerns a node in some way that no value carries.
fn is_affected_by_plan(planner: &Planner, node: NodeId) -> bool {
    let (graph, pending) = (planner.graph, &planner.so_far.pending);
    planner.supposed == Some(node)
        || planner.objects.moved.contains(&graph.key(graph.declared(node)))
        || match graph.kind(node) {
            Kind::Data => planner.waits.of(graph, node).any(|wait| pending.may_fire(wait)),
            Kind::Resource => {
                graph.dependencies(node).iter().any(|it| !pending.of(it.node).is_empty())
            }
            _ => false,
        }
}
