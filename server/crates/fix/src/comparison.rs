//! Compares a root's graph before and after an edit, to find the order that the edit lost.
//!
//! Nodes are paired by address. One *follows* another if any path of dependencies leads there, so
//! removing an edge need not lose order:
//!
//! ```hcl
//! resource "aws_instance" "web" {
//!   subnet_id  = aws_subnet.a.id # which refers to aws_vpc.main
//!   depends_on = [aws_vpc.main, aws_iam_role.web]
//! }
//! ```
//!
//! Without the `depends_on`, `web` still follows the VPC but no longer the role. Only resources
//! behind a removed edge are examined, 128 at a time, as bits that spread along both graphs.

use fixedbitset::FixedBitSet;
use hcl_deps_config::model::Kind;
use hcl_deps_semantics::graph::{Delta, Graph, NodeId, ScopeId};
use hcl_deps_semantics::ordering::{is_plumbing, outward};

pub(super) struct Comparison<'a> {
    pub old: &'a Graph,
    pub new: &'a Graph,
    delta: Delta<'a>,
}

/// Nodes of the new graph: each of `later` has stopped following some of `earlier`.
#[derive(Default)]
pub(super) struct LostOrder {
    pub later: FixedBitSet,
    pub earlier: FixedBitSet,
    /// One such pair.
    pub example: Option<(NodeId, NodeId)>,
}

impl<'a> Comparison<'a> {
    pub fn new(old: &'a Graph, new: &'a Graph) -> Self {
        Self { old, new, delta: Delta::new(old, new) }
    }

    pub fn successor(&self, old: NodeId) -> Option<NodeId> {
        self.delta.later(old)
    }

    pub fn scope(&self, old: ScopeId) -> Option<ScopeId> {
        match self.old.scope(old).call {
            Some(call) => self.new.callee(self.successor(call)?),
            None => Some(ScopeId::ROOT),
        }
    }

    pub fn pairs(&self) -> impl Iterator<Item = (NodeId, NodeId)> {
        self.old.nodes().filter_map(|old| Some((old, self.successor(old)?)))
    }

    /// Which of the new nodes that `matters` picks no longer follow a managed resource as they did.
    pub fn lost_order(&self, matters: impl Fn(NodeId) -> bool) -> LostOrder {
        let at_risk = self.at_risk();
        if at_risk.is_empty() {
            return LostOrder::default();
        }
        let empty = FixedBitSet::with_capacity(self.new.node_count());
        let mut lost = LostOrder { later: empty.clone(), earlier: empty, example: None };
        let watched: Vec<_> = self.pairs().filter(|&(_, new)| matters(new)).collect();
        for batch in at_risk.chunks(u128::BITS as usize) {
            let before = self.old.followed(batch.iter().map(|pair| pair.0).enumerate());
            let after = self.new.followed(batch.iter().map(|pair| pair.1).enumerate());
            let mut all_missing = 0;
            for &(old, new) in &watched {
                let missing = before[old.index()] & !after[new.index()];
                if missing != 0 {
                    lost.later.insert(new.index());
                    lost.example.get_or_insert((new, batch[missing.trailing_zeros() as usize].1));
                    all_missing |= missing;
                }
            }
            let missed = batch.iter().enumerate().filter(|(bit, _)| all_missing >> bit & 1 == 1);
            lost.earlier.extend(missed.map(|(_, pair)| pair.1.index()));
        }
        lost
    }

    /// The managed resources behind every edge that is gone and that no other path replaces, as old
    /// and new nodes. Order after any other resource cannot have been lost.
    fn at_risk(&self) -> Vec<(NodeId, NodeId)> {
        let mut cut = Vec::new();
        for node in self.old.nodes() {
            let stays = |at: usize, target| {
                self.successor(node).zip(self.successor(target)).is_some_and(|(from, to)| {
                    self.new.dependencies(from).get(at).is_some_and(|edge| edge.node == to)
                        || follows_closely(self.new, from, to)
                })
            };
            let targets = self.old.dependencies(node).iter().map(|edge| edge.node);
            cut.extend(targets.enumerate().filter(|&(at, to)| !stays(at, to)).map(|(_, to)| to));
        }
        let behind = self.old.with_ancestors(cut);
        let managed = |old| matches!(self.old.kind(old), Kind::Resource | Kind::Unseen);
        self.pairs().filter(|&(old, _)| behind.contains(old.index()) && managed(old)).collect()
    }
}

/// Whether an edge, or a short search through locals, variables and outputs, leads to `to`.
fn follows_closely(graph: &Graph, from: NodeId, to: NodeId) -> bool {
    const MAX_SEARCHED: usize = 500;
    let nearby = outward(graph, [from], Graph::dependencies, |node| is_plumbing(graph.kind(node)));
    graph.dependencies(from).iter().any(|edge| edge.node == to)
        || nearby.take(MAX_SEARCHED).any(|node| node == to)
}

/// Whether a node is a resource, or stands for those of a module that was not analysed.
pub(super) fn holds_resources(graph: &Graph, node: NodeId) -> bool {
    graph.kind(node) == Kind::Resource || graph.scope(graph.scope_of(node)).directory.is_err()
}
