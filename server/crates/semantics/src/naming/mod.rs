//! Works out which managed objects and files a block names by value, where no reference need say so.
//!
//! ```hcl
//! resource "github_repository" "docs" { name = "handbook" }
//! resource "github_branch" "next" { repository = "handbook" } # the graph has no edge
//! ```
//!
//! Each block has its *mentions*: the arguments that take such a name. They are kept over edits,
//! block by block. `creators` then finds the resources that have those names, in the `name_index`.

mod coexistence;
mod connections;
mod creators;
mod disambiguation;
mod existence;
mod files;
mod kinds;
mod mentions;
mod name_index;
mod parents;
mod preparations;
mod scripts;
mod timing;
mod uses;

use std::iter::repeat;
use std::sync::Arc;

use hcl_deps_config::model::Kind;
use hcl_deps_eval::NodeKey;
use hcl_deps_syntax::Name;
use rustc_hash::FxHashMap;

use crate::evidence::{Edits, Reads, Terms};
use crate::flow::Flow;
use crate::graph::{Graph, NodeId, ScopeId};
pub use connections::connection_unknown_at_first;
pub use creators::{Named, named_creators};
use kinds::{Types, plain_type};
pub use mentions::{Mention, Subject};
pub use name_index::{Creator, NameCache, NameIndex};
pub use parents::{Parent, known_parents, remedy_for_child};
pub use timing::{has_unknown_part, is_read_at_plan};
pub use uses::{Use, fixed_name, is_replaced_with, remedy_for_replacement, uses_by};

/// What each block of a root names.
#[derive(Debug)]
pub struct Mentions {
    types: Arc<Types>,
    /// By plain type.
    resources: Arc<FxHashMap<Name, Vec<NodeKey>>>,
    by_node: Vec<Option<Arc<OfBlock>>>,
    /// No block's differ from those that these were made from.
    pub are_kept: bool,
}

#[derive(Debug)]
struct OfBlock {
    mentions: Vec<Mention>,
    uses: Vec<Use>,
    parents: Vec<Parent>,
    reads: Reads,
}

impl Mentions {
    /// Gives the same whatever `earlier` is, but takes over each block that no edit touches.
    pub fn new(graph: &Graph, earlier: Option<(&Self, &Edits)>) -> Self {
        let (types, resources) =
            match earlier.filter(|(_, edits)| edits.delta.keeps_all(Kind::Resource)) {
                Some((old, ..)) => (old.types.clone(), old.resources.clone()),
                None => {
                    let resources = resources_by_type(graph);
                    (Arc::new(Types::new(resources.keys().cloned().collect())), Arc::new(resources))
                }
            };
        let earlier =
            earlier.filter(|(old, ..)| Arc::ptr_eq(&old.types, &types) || old.types == types);
        let (terms, mut are_kept) = (Terms::new(graph, ScopeId::ROOT), earlier.is_some());
        let of_block = |node: NodeId| {
            let old =
                earlier.and_then(|(old, it)| Some(&old.by_node[it.delta.earlier(node)?.index()]));
            if let Some((old, (_, edits))) = old.zip(earlier)
                && !edits.delta.is_changed(node)
                && old.as_ref().is_none_or(|old| !edits.touch(&old.reads))
            {
                return old.clone();
            }
            let new = OfBlock::new(&terms, &types, node);
            are_kept &=
                OfBlock::content(old.and_then(Option::as_deref)) == OfBlock::content(new.as_ref());
            new.map(Arc::new)
        };
        let by_node = graph.nodes().map(of_block).collect();
        Self { types, resources, by_node, are_kept }
    }

    fn of_live_blocks(&self, flow: &Flow) -> impl Iterator<Item = (NodeId, &OfBlock)> {
        let all = (0..).map(NodeId).zip(&self.by_node);
        all.filter_map(|(node, own)| Some((node, own.as_deref()?))).filter(|it| flow.is_live(it.0))
    }

    /// Those of the live blocks, in node order.
    fn all(&self, flow: &Flow) -> impl Iterator<Item = (NodeId, &Mention)> {
        self.of_live_blocks(flow).flat_map(|(node, own)| repeat(node).zip(&own.mentions))
    }

    /// In the order of the children.
    pub fn parents(&self, flow: &Flow) -> impl Iterator<Item = (NodeId, &Parent)> {
        self.of_live_blocks(flow).flat_map(|(node, own)| repeat(node).zip(&own.parents))
    }

    /// What the live resources keep in use, in node order.
    pub fn uses(&self, flow: &Flow) -> impl Iterator<Item = (NodeId, &Use)> {
        self.of_live_blocks(flow).flat_map(|(node, own)| repeat(node).zip(&own.uses))
    }
}

fn resources_by_type(graph: &Graph) -> FxHashMap<Name, Vec<NodeKey>> {
    let mut as_written = FxHashMap::<&Name, Vec<NodeKey>>::default();
    for node in graph.nodes_of(Kind::Resource) {
        as_written.entry(graph.type_name(node)).or_default().push(graph.key(node));
    }
    let mut by_type = FxHashMap::<Name, Vec<NodeKey>>::default();
    for (type_name, keys) in as_written {
        by_type.entry(plain_type(type_name)).or_default().extend(keys);
    }
    by_type
}

impl OfBlock {
    /// `None` for a block that names nothing, whatever the other blocks say.
    fn new(terms: &Terms, types: &Types, node: NodeId) -> Option<Self> {
        let graph = terms.graph;
        if graph.declared(node) != node {
            return None;
        }
        let mut mentions = files::mentions(terms, node);
        if matches!(graph.kind(node), Kind::Resource | Kind::Data) {
            mentions.extend(mentions::of_objects(terms, types, node));
        }
        if graph.kind(node) == Kind::Resource {
            mentions.extend(mentions::of_prepared_objects(terms, node));
        }
        let (uses, parents) = (uses_by(terms, node), known_parents(terms, node));
        let reads = terms.take_reads();
        let is_empty = reads.is_empty() && mentions.is_empty() && uses.is_empty();
        (!is_empty).then_some(Self { mentions, uses, parents, reads })
    }

    fn content(block: Option<&Self>) -> (&[Mention], &[Use], &[Parent]) {
        block.map_or((&[], &[], &[]), |block| (&block.mentions, &block.uses, &block.parents))
    }
}
