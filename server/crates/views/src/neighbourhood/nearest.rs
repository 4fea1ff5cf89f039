//! The order in which blocks earn a place around the focus.

use std::collections::VecDeque;

use hcl_deps_config::model::Kind;
use hcl_deps_semantics::graph::NodeId;
use rustc_hash::FxHashSet;

use super::ways::{Side, Walker};

/// May repeat a block. The root's variables and outputs come last, as they tell the least.
pub(super) fn nearest(walker: Walker) -> impl Iterator<Item = NodeId> {
    let far_ends = move |side: Side| {
        walker.links(walker.focus, side).into_iter().map(move |link| side.far_end(&link))
    };
    let neighbours = [Side::Dependents, Side::Dependencies].into_iter().flat_map(far_ends);
    Nearest::new(walker).chain(neighbours.filter(move |&node| walker.is_root_value(node)))
}

/// The focus's ancestors and descendants, nearest first. Blocks at one distance take turns to name
/// a neighbour, so that one with hundreds does not crowd out the rest.
struct Nearest<'a> {
    walker: Walker<'a>,
    turns: VecDeque<Turn>,
    /// The blocks whose neighbours lie one step further out.
    further: Vec<(NodeId, Side)>,
    seen: FxHashSet<(NodeId, Option<Side>)>,
}

struct Turn {
    /// `None` for blocks from which the search does not go on.
    side: Option<Side>,
    blocks: VecDeque<NodeId>,
}

impl<'a> Nearest<'a> {
    fn new(walker: Walker<'a>) -> Self {
        let (graph, focus) = (&walker.root.graph, walker.focus);
        let mut turns = VecDeque::new();
        for side in [Side::Dependencies, Side::Dependents] {
            turns.push_back(Turn::of(walker, focus, side));
            // What orders a call above the focus is shown, but leads no further.
            let of_calls = walker.links(focus, side).into_iter();
            let blocks = of_calls.filter(|link| !link.ends().contains(&focus));
            let blocks = blocks.map(|link| side.far_end(&link));
            let blocks = blocks.filter(|&block| !walker.is_root_value(block)).collect();
            turns.push_back(Turn { side: None, blocks });
        }
        let mut members: Vec<NodeId> = walker.members(focus).collect();
        members.sort_by_key(|&member| {
            (!walker.root.flow.is_live(member), graph.kind(member) != Kind::Resource)
        });
        turns.push_back(Turn { side: None, blocks: members.into() });
        Self { walker, turns, further: Vec::new(), seen: FxHashSet::default() }
    }
}

impl Turn {
    fn of(walker: Walker, block: NodeId, side: Side) -> Self {
        let own = walker.links(block, side).into_iter().filter(|link| link.ends().contains(&block));
        let mut blocks = Vec::from_iter(own.map(|link| side.far_end(&link)));
        blocks.retain(|&block| !walker.is_root_value(block));
        blocks.sort_by_key(|&block| !walker.root.flow.is_live(block));
        Self { side: Some(side), blocks: blocks.into() }
    }
}

impl Iterator for Nearest<'_> {
    type Item = NodeId;

    fn next(&mut self) -> Option<NodeId> {
        loop {
            if self.turns.is_empty() {
                let turn = |(block, side)| Turn::of(self.walker, block, side);
                self.turns.extend(self.further.drain(..).map(turn));
            }
            let mut turn = self.turns.pop_front()?;
            let mut blocks = std::iter::from_fn(|| turn.blocks.pop_front());
            if let Some(block) = blocks.find(|&block| self.seen.insert((block, turn.side))) {
                self.further.extend(turn.side.map(|side| (block, side)));
                self.turns.push_back(turn);
                return Some(block);
            }
        }
    }
}
