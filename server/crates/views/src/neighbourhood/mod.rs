//! A bounded part of a root's graph around one block, small enough to draw.
//!
//! It holds the chains from a change to a deferred read to its harm that involve the block, and
//! then the block's nearest dependencies and dependents.

mod chains;
mod edits;
mod links;
mod nearest;
mod neighbours;
mod pruning;
mod ways;

use std::collections::BTreeMap;

use hcl_deps_check::{Analysis, Root};
use hcl_deps_config::model::Kind;
use hcl_deps_impact::forecast::Prediction;
use hcl_deps_semantics::graph::NodeId;
use hcl_deps_syntax::{Anchor, FileId, Span};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use nearest::nearest;
pub use neighbours::{Neighbour, neighbours};
pub use ways::Side;
use ways::Walker;

#[derive(Clone, Debug)]
pub struct Neighbourhood {
    /// In node order. A call above one of them, even the focus, is listed only if it has a part.
    pub blocks: Vec<Block>,
    pub links: Vec<Link>,
    /// Whether a higher limit would show more.
    pub has_more: bool,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub node: NodeId,
    pub part: Option<Part>,
    /// How many of its neighbours are left out.
    pub hidden: usize,
}

/// What a block does in a chain.
#[derive(Clone, Debug)]
pub struct Part {
    pub role: Role,
    pub detail: String,
}

/// A block that plays several is shown with the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Unknown,
    Trigger,
    Cause,
    Deferred,
    Replaced,
    Fails,
    Edited,
}

/// `from` depends on `to`, perhaps through variables, locals and outputs. Each is a block, or a
/// call above one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    pub from: NodeId,
    pub to: NodeId,
    pub kind: LinkKind,
    pub at: Anchor,
    pub label: Option<String>,
    pub in_chain: bool,
}

impl Link {
    fn ends(&self) -> [NodeId; 2] {
        [self.from, self.to]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LinkKind {
    DependsOn,
    Reference,
    Provider,
    Defers,
    Unknown,
    Replaces,
    Fails,
}

impl Neighbourhood {
    /// Holds at most `limit` blocks, unless the worst chain alone needs more. The chains of what
    /// edits will do take the place of those of what any change might do.
    pub fn new(root: &Root, focus: NodeId, limit: usize, predictions: &[Prediction]) -> Self {
        let walker = Walker { root, focus };
        // Beyond their first third, the chains get only the room that the direct neighbours leave.
        let direct = [Side::Dependencies, Side::Dependents].map(|it| walker.links(focus, it).len());
        let budget =
            limit.saturating_sub(1 + direct[0] + direct[1]).clamp(limit / 3, limit * 2 / 3);
        let mut chains = edits::involving(&root.graph, focus, predictions, budget);
        if chains.parts.is_empty() {
            chains = chains::involving(root, focus, budget);
        }
        let mut shown: BTreeMap<NodeId, Option<Part>> = BTreeMap::from([(focus, None)]);
        shown.extend(chains.parts.into_iter().map(|(node, part)| (node, Some(part))));

        let mut has_more = chains.has_more;
        for node in nearest(walker) {
            if !shown.contains_key(&node) {
                if shown.len() >= limit {
                    has_more = true;
                    break;
                }
                shown.insert(node, None);
            }
        }
        // A read that another chain than those drawn defers must not look as if none did.
        for (&node, part) in shown.iter_mut().filter(|it| it.1.is_none()) {
            if root.graph.kind(node) == Kind::Data && root.deferrals_of(node).next().is_some() {
                *part = Some(Part {
                    role: Role::Deferred,
                    detail: "read deferred until apply".to_owned(),
                });
            }
        }

        let mut links = chains.links;
        let mut hidden = FxHashMap::default();
        for &node in shown.keys() {
            let mut absent: FxHashSet<NodeId> = walker.members(node).collect();
            let is_linked = node == focus || !walker.is_root_value(node);
            for side in [Side::Dependencies, Side::Dependents] {
                for link in walker.links(node, side) {
                    match side.far_end(&link) {
                        // The focus's own links say all that there is between the two.
                        far if far == focus => {}
                        far if shown.contains_key(&far) => links.extend(is_linked.then_some(link)),
                        far if root.graph.is_below(focus, far) => {}
                        far => _ = absent.insert(far),
                    }
                }
            }
            hidden.insert(node, absent.iter().filter(|far| !shown.contains_key(far)).count());
        }

        // The frame around a call's contents stands for a call that plays no part of its own. But a
        // frame has no count of hidden neighbours, which the focus needs.
        let frames: FxHashSet<_> =
            shown.keys().flat_map(|&node| root.graph.enclosing_calls(node)).collect();
        shown.retain(|node, part| {
            part.is_some() || !frames.contains(node) || (*node == focus && hidden[node] > 0)
        });
        let links = pruning::without_repeats(&root.graph, links, focus, |n| shown.contains_key(&n));
        let block = |(node, part)| Block { node, part, hidden: hidden[&node] };
        Self { blocks: shown.into_iter().map(block).collect(), links, has_more }
    }
}

/// The block to draw for a cursor: the innermost one there, or else the nearest in the file.
/// Of the calls that share it, that of its lens, or else one in which it takes part in some harm.
pub fn subject_at(analysis: &Analysis, file: FileId, offset: u32) -> Option<(&Root, NodeId)> {
    let nearness = |&(root, node): &(&Root, NodeId)| {
        let Span { start, end, .. } = analysis.project.span(root.graph.item(node).at());
        (offset.abs_diff(offset.clamp(start, end)), end - start)
    };
    let nearest = analysis.nodes_in(file).map(|place| nearness(&place)).min()?;
    let places = Vec::from_iter(analysis.nodes_in(file).filter(|place| nearness(place) == nearest));
    let of_lens = crate::lenses::cause(analysis, &places).map(|(root, it)| (root, it.wait_source));
    of_lens
        .or_else(|| places.into_iter().min_by_key(|&(root, node)| !takes_part_in_harm(root, node)))
}

fn takes_part_in_harm(root: &Root, node: NodeId) -> bool {
    root.deferrals.iter().any(|deferral| {
        let mut harmful = deferral.effects.harmful();
        harmful.any(|effect| [deferral.wait_source, effect.read, effect.node].contains(&node))
    })
}
