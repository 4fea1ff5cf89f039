//! Which parts of a plan may differ between the deployments of one module.
//!
//! ```hcl
//! resource "aws_s3_bucket" "a" { bucket = var.name } # planned for each deployment, as are its readers
//! resource "aws_kms_key" "b" {}                      # planned once for all
//! ```

use fixedbitset::FixedBitSet;
use hcl_deps_config::model::Kind;
use hcl_deps_config::project::{Deployment, given};
use hcl_deps_eval::NodeKey;
use hcl_deps_semantics::graph::{Delta, Graph, NodeId};
use rustc_hash::FxHashSet;

use super::lookups::is_searched;
use super::objects::Objects;
use super::orphans::remaining_calls;
use super::state::SimulatedState;

/// A deployment of the present version, and what it has applied unless its root is new.
pub struct Run<'a> {
    pub applied: Option<&'a SimulatedState>,
    pub deployment: Deployment,
}

#[derive(Default)]
pub(super) struct Varying {
    /// With all that depends on them, so the other nodes depend only on each other.
    pub nodes: FixedBitSet,
    /// The blocks, declared or not, whose applied objects differ.
    pub blocks: FxHashSet<NodeKey>,
}

impl Varying {
    /// `objects` are those of each run.
    pub fn of(graph: &Graph, delta: Option<&Delta>, runs: &[Run], objects: &[Objects]) -> Self {
        let [first, others @ ..] = runs else { return Self::default() };
        if others.is_empty() {
            return Self::default();
        }
        let has_other_input = |&node: &NodeId| {
            let own = input(graph, node, first);
            others.iter().any(|run| input(graph, node, run) != own)
        };
        let mut starts = Vec::from_iter(graph.inputs().filter(has_other_input));
        let context = |run: &Run| {
            [Some(&run.deployment), run.applied.map(|it| &it.deployment)]
                .map(|it| it.map(|it| (it.workspace.clone(), it.upstream.clone())))
        };
        if others.iter().any(|run| context(run) != context(first)) {
            starts.extend(
                graph.nodes().filter(|&it| graph.reads_deployment(it) && !graph.is_input(it)),
            );
        }
        // Within a cycle, a value depends on where the evaluation enters.
        starts.extend(graph.nodes().filter(|_| graph.has_cycle()));
        let mut blocks = FxHashSet::default();
        if let Some((applied, delta)) = first.applied.zip(delta) {
            let states = || others.iter().filter_map(|run| run.applied);
            let old =
                delta.old.nodes().filter(|&node| !states().all(|it| it.agrees_with(applied, node)));
            let old = FxHashSet::from_iter(old);
            starts.extend(old.iter().filter_map(|&node| delta.later(node)));

            // A lookup finds objects without an edge to them.
            let searched = old.iter().filter(|&&node| is_searched(delta.old, node));
            let types = FxHashSet::from_iter(searched.map(|&it| &delta.old.item(it).key.type_name));
            starts.extend(
                graph
                    .nodes_of(Kind::Data)
                    .filter(|&it| types.contains(&graph.item(it).key.type_name)),
            );

            let pairs =
                objects[1..].iter().flat_map(|other| [(&objects[0], other), (other, &objects[0])]);
            for (block, address) in pairs.flat_map(|(a, b)| a.unlike(b, |node| old.contains(&node)))
            {
                if blocks.insert(block) {
                    // An object without a block counts for the end of its module.
                    let end = || graph.end(remaining_calls(graph, address).1?);
                    starts.extend(graph.node_with(block).or_else(end));
                }
            }
        }
        Self { nodes: graph.with_descendants(starts), blocks }
    }
}

/// The value of a root's variable and, if it is edited, the files where a chain would start.
fn input<'a>(graph: &Graph, node: NodeId, run: &'a Run) -> impl PartialEq + use<'a> {
    let item = graph.item(node);
    let versions = [Some(&run.deployment), run.applied.map(|it| &it.deployment)];
    let [now, before] = versions.map(|it| Some(given(item, it?)?.0));
    let files =
        (now != before).then(|| versions.map(|it| it?.given(&item.key.name)?.0.path.as_ref()));
    (now, files)
}
