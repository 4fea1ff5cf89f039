//! Gathers the changes of one plan by block, and says which are surprises and what would mend them.

use std::collections::BTreeMap;
use std::rc::Rc;

use hcl_deps_config::model::{Expr, Kind};
use hcl_deps_knowledge::Harm;
use hcl_deps_semantics::graph::NodeId;
use hcl_deps_semantics::policy::harm_of_losing;
use hcl_deps_syntax::ExprKind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::chains::{Chain, Chains};
use super::children::{Children, LostChildren};
use super::in_use::{InUse, Obstacle};
use super::messages::{basis, reason};
use super::renames::{Renames, first_index};
use super::{rekeys, written};
use crate::report::{Instances, Prediction, Remedy};
use crate::simulation::{Action, Change, ChangeId, Plan, Reason};

/// The predictions for changes that all deployments have, by the first change of each.
pub(super) type KnownPredictions = FxHashMap<ChangeId, (Context, Rc<Prediction>)>;

/// The part of a prediction that depends on other blocks too.
#[derive(Clone, PartialEq)]
pub(super) struct Context {
    rename: Option<Remedy>,
    obstacle: Option<Obstacle>,
    children: Option<LostChildren>,
}

/// Without their environments, and for no action that is less grave than `mildest`.
pub(super) fn predictions(
    plan: &Plan,
    mildest: Action,
    chains: &mut Chains,
    known: &mut KnownPredictions,
) -> Vec<Rc<Prediction>> {
    let replaced = plan.changes.iter().filter(|change| change.action == Action::Replace);
    let replaced = FxHashSet::from_iter(replaced.map(|change| &change.slot.address));
    let mut by_block = BTreeMap::<_, Vec<ChangeId>>::new();
    for (id, change) in plan.changes.iter().enumerate() {
        let kind = change.node.map(|node| plan.now.graph.kind(node));
        let is_told = match change.action {
            Action::Defer => {
                let is_in_check =
                    change.node.is_some_and(|node| plan.now.graph.item(node).is_in_check);
                kind == Some(Kind::Data) && change.applied.is_some() && !is_in_check
            }
            // A change within a module that we cannot see is a blind spot.
            Action::Update => {
                kind == Some(Kind::Resource) && !replaced.contains(&change.slot.address)
            }
            _ => true,
        };
        if is_told && change.action <= mildest {
            let block = change.node.map(|node| plan.now.graph.key(plan.now.graph.declared(node)));
            let block = block.unwrap_or_else(|| change.slot.address.node_key());
            // Instances that may be lost are told beside those that will be.
            let is_loss = matches!(change.action, Action::Replace | Action::Destroy);
            by_block
                .entry((change.action, block, is_loss && !change.is_certain))
                .or_default()
                .push(id);
        }
    }
    let blocks_with = |action| {
        let changes = plan.changes.iter().filter(move |it| it.action == action);
        changes.filter_map(|change| change.node).collect()
    };
    let (growing, shrinking) = (blocks_with(Action::Create), blocks_with(Action::Destroy));
    let predictor = Predictor {
        plan,
        renames: Renames::of(plan),
        in_use: InUse::new(plan),
        children: Children::new(plan),
        growing,
        shrinking,
    };
    by_block.into_values().map(|ids| predictor.prediction(chains, known, &ids)).collect()
}

struct Predictor<'a> {
    plan: &'a Plan<'a>,
    renames: Renames,
    in_use: InUse<'a>,
    children: Children<'a>,
    /// The blocks that may gain instances, and those that may lose some.
    growing: FxHashSet<NodeId>,
    shrinking: FxHashSet<NodeId>,
}

impl Predictor<'_> {
    fn prediction(
        &self,
        chains: &mut Chains,
        known: &mut KnownPredictions,
        ids: &[ChangeId],
    ) -> Rc<Prediction> {
        let changes = &self.plan.changes;
        // The instance that makes the strongest case speaks for the block.
        let weakness = |&id: &ChangeId| (!changes[id].is_certain, changes[id].after.is_none());
        let id = ids.iter().copied().min_by_key(weakness).expect("a block has a change");
        let (change, chain) = (&changes[id], chains.of(id));
        let context = Context {
            rename: self.rename_behind(&changes[chain.first]).cloned(),
            obstacle: self.in_use.obstacle(change, ids),
            children: self.children.lost_in(ids),
        };
        let is_shared = ids.iter().all(|&id| id < self.plan.first_own);
        match known.get(&ids[0]).filter(|it| is_shared && it.0 == context) {
            Some((_, same)) => same.clone(),
            None => {
                let new = Rc::new(self.tell(chains, id, ids, context.clone()));
                known.extend(is_shared.then(|| (ids[0], (context, new.clone()))));
                new
            }
        }
    }

    fn tell(
        &self,
        chains: &mut Chains,
        id: ChangeId,
        ids: &[ChangeId],
        Context { rename, obstacle, children }: Context,
    ) -> Prediction {
        let (graph, changes, chain) = (&self.plan.now.graph, &self.plan.changes, chains.of(id));
        let (change, address) = (&changes[id], chains.address(&changes[id]).to_string());
        let alike =
            ids.iter().map(|&id| &changes[id]).filter(|it| it.is_certain == change.is_certain);
        let mut seen = FxHashSet::default();
        let alike = Vec::from_iter(alike.filter(|it| seen.insert(&it.slot.address)));
        let addresses = alike.iter().map(|it| it.slot.address.clone());
        let rekeyed = self.rekeyed(change);
        let is_surprise = match change.action {
            _ if obstacle.is_some() || children.is_some() => true,
            Action::Reject | Action::Fail => true,
            Action::Replace | Action::Destroy if chain.is_from_upgrade => true,
            Action::Replace => rename.is_some() || !self.is_asked_for(chains, change, &chain),
            Action::Destroy => rename.is_some() || rekeyed.is_some(),
            Action::Defer => matches!(change.reason, Reason::Wait { .. }),
            _ => false,
        };
        let is_harm = change.action <= Action::Defer;
        let moved =
            rename.or_else(|| rekeyed.and_then(|(block, old)| first_index(graph, block, old)));
        let is_rekeyed = change.action == Action::Destroy
            && change.is_certain
            && change.node.is_some_and(|it| self.growing.contains(&it));
        let moved = moved.or_else(|| {
            is_rekeyed.then(|| rekeys::moves(self.plan, &alike, &chain.stages[0].at))?
        });
        let remedy = moved.or_else(|| chain.rewrite.clone()).or_else(|| self.advice(change));
        let remedy = remedy.or_else(|| Some(Remedy::Advice(obstacle.as_ref()?.remedy.clone())));
        let remedy = remedy.or_else(|| Some(Remedy::Advice(children.as_ref()?.remedy.clone())));
        let plain = Prediction::new(change.action, change.is_certain, chain.stages.clone());
        Prediction {
            harm: self.harm(&alike).unwrap_or(plain.harm),
            is_direct: chain.is_direct,
            is_surprise,
            argument: self.argument(change),
            basis: basis(graph, change),
            instances: vec![Instances::new(addresses, self.instances_of_block(change))],
            reason: reason(graph, change, change.after.map(|id| &changes[id]), &address),
            obstacle: obstacle.map(|it| it.reason),
            lost_children: children.map(|it| it.blocks).unwrap_or_default(),
            remedy: remedy.filter(|_| is_harm),
            ..plain
        }
    }

    /// The worst among the objects that these changes of one block replace or destroy.
    fn harm(&self, changes: &[&Change]) -> Option<Harm> {
        let (applied, first) = (self.plan.applied?, changes[0]);
        let was =
            first.applied.filter(|_| matches!(first.action, Action::Replace | Action::Destroy))?;
        let (graph, node) =
            first.node.map_or((&applied.graph, was), |it| (&self.plan.now.graph, it));
        applied.arguments(was).iter().map(|it| harm_of_losing(graph, node, Some(it))).min()
    }

    /// In whichever version has more.
    fn instances_of_block(&self, change: &Change) -> usize {
        let applied = self.plan.applied.zip(change.applied).map(|(old, it)| old.slots(it).len());
        applied.max(change.node.map(|node| self.plan.now.slots(node).len())).unwrap_or(0)
    }

    fn argument(&self, change: &Change) -> Option<String> {
        match &change.reason {
            Reason::Argument(path) | Reason::UnknownConnection(path) => Some(path.clone()),
            Reason::Trigger(_) => Some("replace_triggered_by".to_owned()),
            Reason::PreventDestroy => Some("prevent_destroy".to_owned()),
            Reason::UnknownInstances => {
                Some(self.plan.now.graph.item(change.node?).switch()?.name.to_string())
            }
            _ => None,
        }
    }

    /// The author has edited the argument that forces the replacement, and no read comes between.
    fn is_asked_for(&self, chains: &Chains, change: &Change, chain: &Chain) -> bool {
        match change.after.map(|cause| self.plan.changes[cause].action) {
            None => chain.is_own && chains.has_edited_argument(change),
            Some(Action::Create) => chains.has_edited_argument(change),
            Some(_) => false,
        }
    }

    /// The block of a destroyed instance, or a call above it, that has gained or lost `count` or
    /// `for_each` and goes on; with the one of those that it had.
    fn rekeyed(&self, change: &Change) -> Option<(NodeId, Option<&'static str>)> {
        let graph = &self.plan.now.graph;
        let node = change
            .node
            .filter(|it| change.action == Action::Destroy && self.growing.contains(it))?;
        let olds = change.slot.address.0.iter().rev().map(|(_, subscript)| subscript.repetition());
        graph
            .with_calls(graph.declared(node))
            .zip(olds)
            .find(|&(block, old)| old != graph.item(block).repetition().map(|it| it.name.as_str()))
    }

    fn rename_behind(&self, first: &Change) -> Option<&Remedy> {
        match (first.action, first.node) {
            (Action::Create, Some(node)) => self.renames.of_added(&self.plan.now.graph, node),
            (Action::Destroy, None) => {
                self.renames.of_deleted(&self.plan.applied?.graph, first.applied?)
            }
            _ => None,
        }
    }

    fn advice(&self, change: &Change) -> Option<Remedy> {
        if matches!(change.reason, Reason::MissingProvider(_)) {
            let advice =
                "keep the provider until its objects are destroyed, and drop it afterwards";
            return Some(Remedy::Advice(advice.to_owned()));
        }
        let (node, item) = change.node.map(|node| (node, self.plan.now.graph.item(node)))?;
        let has_other_length = self.growing.contains(&node) || self.shrinking.contains(&node);
        let advice = match (&change.reason, change.action) {
            (Reason::UnknownInstances, _) => {
                "make the keys from values that the plan knows, or apply what they come from first, \
                 with -target"
            }
            (Reason::Instances, Action::Destroy)
                if change.is_certain && self.growing.contains(&node) =>
            {
                "if an instance only has another key now, add a moved block from its old address to the new"
            }
            (Reason::Argument(path), Action::Replace)
                if has_other_length
                    && change.is_certain
                    && change.after.is_none()
                    && written::argument(item, path).iter().any(|one| uses_index(one.value)) =>
            {
                "the list has shifted under count: switch to for_each, with a moved block from each \
                 old index to its key"
            }
            _ => return None,
        };
        Some(Remedy::Advice(advice.to_owned()))
    }
}

fn uses_index(expr: &Expr) -> bool {
    expr.any(&|it| matches!(&it.kind, ExprKind::Traversal(root, _) if root == "count"))
}
