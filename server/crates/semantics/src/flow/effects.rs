//! Follows deferred reads to all that they set off.
//!
//! Each argument that may be unknown says which events make it so, and brings about events in turn:
//! a deferred lookup makes `vpc_id` unknown, which replaces a subnet, whose `id` is then unknown.

use std::collections::VecDeque;

use hcl_deps_config::model::Kind;
use hcl_deps_eval::Event;
use hcl_deps_knowledge::{Basis, top_level};
use hcl_deps_syntax::{Anchor, Name};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Flow, Harm};
use crate::graph::{Graph, NodeId};

/// An argument that may be unknown.
#[derive(Clone, Debug)]
pub(super) struct UnknownArgument {
    pub node: NodeId,
    pub harm: Harm,
    pub basis: Basis,
    pub argument: Name,
    pub at: Anchor,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Effect {
    pub node: NodeId,
    pub harm: Harm,
    /// What it rests on that the argument does this harm, and no worse one.
    pub basis: Basis,
    /// A dotted path through nested blocks.
    pub argument: String,
    pub at: Anchor,
    /// The deferred read that it starts from.
    pub read: NodeId,
    /// The resource through whose planned change it comes about, unless it is direct.
    pub after: Option<NodeId>,
    /// The resource would be replaced but forbids it, so the plan fails.
    pub prevented: bool,
}

/// One effect for each node reached, worst first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Effects {
    pub all: Vec<Effect>,
    /// There are more effects than were followed.
    pub is_cut: bool,
}

impl Effect {
    /// It is a replacement that only the argument's name suggests.
    pub fn is_guess(&self) -> bool {
        self.harm == Harm::Replaced && self.basis.is_guess()
    }
}

impl Effects {
    pub fn of(&self, harm: Harm) -> impl Iterator<Item = &Effect> {
        self.all.iter().filter(move |effect| effect.harm == harm)
    }

    /// A few words to follow the number of replacements, such as ` (2 of them not measured)`.
    pub fn caveat(&self) -> String {
        let bases = || self.of(Harm::Replaced).map(|effect| effect.basis);
        let weakest = bases().max().unwrap_or_default();
        match bases().filter(|&basis| basis == weakest).count() {
            count if count == bases().count() => weakest.caveat(),
            count => weakest.caveat_for(count),
        }
    }

    /// Those that replace a resource or break the plan.
    pub fn harmful(&self) -> impl Iterator<Item = &Effect> {
        self.all.iter().filter(|effect| effect.harm <= Harm::ProviderUnknown)
    }
}

impl Flow {
    /// What follows when these reads are deferred.
    pub fn effects_of(&self, graph: &Graph, reads: impl IntoIterator<Item = NodeId>) -> Effects {
        self.effects_up_to(graph, reads, usize::MAX)
    }

    /// Stops at about `limit` effects, having taken the direct ones first.
    pub(crate) fn effects_up_to(
        &self,
        graph: &Graph,
        reads: impl IntoIterator<Item = NodeId>,
        limit: usize,
    ) -> Effects {
        let start = |read| (Event::Deferred(graph.key(read)), read, None);
        let mut pending: VecDeque<_> = reads.into_iter().map(start).collect();
        let given: FxHashSet<NodeId> = pending.iter().map(|&(_, read, _)| read).collect();
        let mut visited = FxHashSet::default();
        let mut worst = FxHashMap::<NodeId, (&UnknownArgument, NodeId, Option<NodeId>)>::default();
        while worst.len() < limit
            && let Some((event, read, after)) = pending.pop_front()
        {
            let Some(reached) = self.reached.get(&event).filter(|_| visited.insert(event)) else {
                continue;
            };
            for unknown in reached.iter().map(|&index| &self.arguments[index]) {
                let (node, key) = (unknown.node, graph.key(unknown.node));
                if unknown.harm == Harm::ReadDeferred && given.contains(&node) {
                    continue;
                }
                let known = worst.entry(node).or_insert((unknown, read, after));
                if (unknown.harm, unknown.basis) < (known.0.harm, known.0.basis) {
                    *known = (unknown, read, after);
                }
                // Direct effects first, so that each is told by its simplest route.
                match (unknown.harm, graph.kind(node)) {
                    (Harm::InstancesUnknown, _) => {}
                    (harm, Kind::Resource) => {
                        let is_replaced = harm == Harm::Replaced && !unknown.basis.is_guess();
                        let updated = Event::argument_changed(key, top_level(&unknown.argument));
                        let events = (is_replaced.then_some(Event::Replaced(key)).into_iter())
                            .chain([Event::Changed(key), updated]);
                        pending.extend(events.map(|event| (event, read, Some(node))));
                    }
                    _ => pending.push_front((Event::Deferred(key), read, after)),
                }
            }
        }
        let is_cut = pending.iter().any(|(event, ..)| self.reached.contains_key(event));
        let effect = |(unknown, read, after): (&UnknownArgument, _, _)| {
            let UnknownArgument { node, harm, basis, argument, at } = unknown.clone();
            let prevented = harm == Harm::Replaced && graph.item(node).prevents_destroy();
            Effect { node, harm, basis, argument: argument.into(), at, read, after, prevented }
        };
        let mut effects: Vec<Effect> = worst.into_values().map(effect).collect();
        effects.sort_by_cached_key(|e| {
            let stateless = (e.harm == Harm::Replaced)
                .then(|| crate::policy::harm_of_losing(graph, e.node, None));
            let stateless = stateless.unwrap_or(hcl_deps_knowledge::Harm::DataLoss);
            let gravity = (!e.prevented || e.is_guess(), e.harm, e.is_guess(), stateless);
            (gravity, e.after.is_some(), e.node)
        });
        Effects { all: effects, is_cut }
    }
}
