//! The blocks about which an edit may change what a local rule finds.

use fixedbitset::FixedBitSet;
use hcl_deps_semantics::Semantics;
use hcl_deps_semantics::graph::{Delta, NodeId};

pub struct Concerned(Option<FixedBitSet>);

impl Concerned {
    pub const ALL: Self = Self(None);

    /// The blocks that take a value from one which was evaluated again, the resources whose instances
    /// those list or listed, and the resources whose `create_before_destroy` differs.
    pub fn new(new: &Semantics, old: &Semantics, delta: &Delta) -> Self {
        let mut blocks = new.graph.with_readers(new.evaluation.evaluated().iter().copied());
        let is_reached = |consumer: Option<NodeId>| consumer.is_none_or(|it| blocks[it.index()]);
        let (before, now) = (old.flow.instance_lists.iter(), new.flow.instance_lists.iter());
        let before = before.filter(|it| is_reached(delta.later(it.consumer)));
        let listed = (before.filter_map(|it| delta.later(it.resource)))
            .chain(now.filter(|it| is_reached(Some(it.consumer))).map(|it| it.resource));
        let flagged = (old.create_first.resources().filter_map(|(it, _)| delta.later(it)))
            .chain(new.create_first.resources().map(|(it, _)| it));
        let is_flipped = |&it: &NodeId| {
            let was_flagged =
                delta.earlier(it).is_some_and(|was| old.create_first.of(was).is_some());
            was_flagged != new.create_first.of(it).is_some()
        };
        let others = Vec::from_iter(listed.chain(flagged.filter(is_flipped)));
        blocks.extend(others.into_iter().map(NodeId::index));
        Self(Some(blocks))
    }

    pub fn contains(&self, block: NodeId) -> bool {
        self.0.as_ref().is_none_or(|blocks| blocks[block.index()])
    }
}
