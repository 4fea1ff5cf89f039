//! Keeps the outcome of every node so that a new version costs little to make or drop.
//!
//! Outcomes lie in pages, which versions share until one writes to them. A new block renumbers the
//! nodes after it, so each node has a slot of its own, which it keeps.

use std::sync::{Arc, LazyLock};

use super::outcome::{Facts, Outcome, Presence};
use crate::graph::{Delta, NodeId};

const PAGE: usize = 64;

/// Repeats what the passes over all nodes ask, which spares them a visit to each outcome.
#[derive(Clone)]
pub struct Stored {
    pub outcome: Arc<Outcome>,
    pub presence: Presence,
    pub is_deferred: bool,
    pub(crate) has_observations: bool,
}

#[derive(Clone)]
pub struct Outcomes {
    /// By node.
    slots: Arc<[u32]>,
    pages: Vec<Arc<[Option<Stored>; PAGE]>>,
}

impl Outcomes {
    pub fn new(nodes: usize) -> Self {
        let mut new = Self { slots: (0..nodes as u32).collect(), pages: Vec::new() };
        new.make_room(nodes);
        new
    }

    /// The same outcomes for the nodes of the new graph, with none for a node that is new.
    pub fn carried_over(&self, delta: &Delta) -> Self {
        let mut new = self.clone();
        if delta.keeps_structure() {
            return new;
        }
        new.make_room(delta.new.node_count());
        let kept = |node| Some(self.slots[delta.earlier(node)?.index()]);
        let mut is_taken = vec![false; new.pages.len() * PAGE];
        delta.new.nodes().filter_map(kept).for_each(|slot| is_taken[slot as usize] = true);
        for &slot in self.slots.iter().filter(|&&slot| !is_taken[slot as usize]) {
            *new.slot_mut(slot) = None;
        }
        let mut free = (0..).filter(|&slot| !is_taken[slot as usize]);
        let slot = |node| kept(node).or_else(|| free.next()).expect("there is room for every node");
        new.slots = delta.new.nodes().map(slot).collect();
        new
    }

    fn make_room(&mut self, nodes: usize) {
        let pages = self.pages.len().max(nodes.div_ceil(PAGE));
        self.pages.resize_with(pages, || Arc::new([const { None }; PAGE]));
    }

    /// `None` until the node is evaluated, which only a cycle lets another node see.
    pub fn get(&self, node: NodeId) -> Option<&Stored> {
        let slot = self.slots[node.index()] as usize;
        self.pages[slot / PAGE][slot % PAGE].as_ref()
    }

    pub fn set(&mut self, node: NodeId, outcome: Outcome) {
        // The variables, locals and outputs of a module without instances all have this one.
        static BLANK: LazyLock<Arc<Outcome>> = LazyLock::new(|| {
            let facts = Facts { presence: Presence::Always, ..Facts::default() };
            Arc::new(Outcome { facts, ..Outcome::default() })
        });
        self.share(node, if outcome == **BLANK { BLANK.clone() } else { outcome.into() });
    }

    pub fn share(&mut self, node: NodeId, outcome: Arc<Outcome>) {
        *self.slot_mut(self.slots[node.index()]) = Some(Stored {
            presence: outcome.facts.presence,
            is_deferred: outcome.is_deferred,
            has_observations: !outcome.facts.observations.is_empty(),
            outcome,
        });
    }

    pub fn forget(&mut self, node: NodeId) {
        *self.slot_mut(self.slots[node.index()]) = None;
    }

    fn slot_mut(&mut self, slot: u32) -> &mut Option<Stored> {
        &mut Arc::make_mut(&mut self.pages[slot as usize / PAGE])[slot as usize % PAGE]
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Outcome> {
        self.pages.iter().flat_map(|page| page.iter().flatten()).map(|stored| &*stored.outcome)
    }
}
