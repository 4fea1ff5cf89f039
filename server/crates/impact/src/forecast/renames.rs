//! Spots a block that is deleted and added again under another address, which a `moved` block would
//! keep from being destroyed.
//!
//! ```hcl
//! resource "aws_subnet" "private" { cidr_block = "10.0.1.0/24" } # was aws_subnet.a, all else equal
//! ```

use hcl_deps_config::model::{Item, Kind};
use hcl_deps_semantics::graph::{Graph, NodeId, ScopeId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::report::Remedy;
use super::written;
use crate::simulation::{Action, Plan, SimulatedState};

/// More deleted or added blocks of one type are not compared with each other.
const MAX_CANDIDATES: usize = 200;

#[derive(Default)]
pub(super) struct Renames {
    /// By the node in the applied graph.
    from: FxHashMap<NodeId, Remedy>,
    /// By the node in the present graph.
    to: FxHashMap<NodeId, Remedy>,
}

impl Renames {
    pub fn of(plan: &Plan) -> Self {
        let mut renames = Self::default();
        let Some(applied) = plan.applied else { return renames };
        let (old, new) = (&applied.graph, &plan.now.graph);
        let destroyed =
            plan.changes.iter().filter(|it| it.action == Action::Destroy && it.node.is_none());
        let created = plan.changes.iter().filter(|it| it.action == Action::Create);
        let gone = lacking(old, new, destroyed.filter_map(|change| change.applied));
        let come = lacking(new, old, created.filter_map(|change| change.node));
        // Calls first, since their rename covers all that they hold.
        for kind in [Kind::Call, Kind::Resource] {
            let is_open = |graph: &Graph, taken: &FxHashMap<_, _>, node| {
                graph.kind(node) == kind
                    && graph.with_calls(node).all(|it| !taken.contains_key(&it))
            };
            let mut by_type = FxHashMap::<_, [Vec<NodeId>; 2]>::default();
            for (side, graph, nodes, taken) in
                [(0, old, &gone, &renames.from), (1, new, &come, &renames.to)]
            {
                for &node in nodes.iter().filter(|&&node| is_open(graph, taken, node)) {
                    by_type.entry(type_of(graph, node)).or_default()[side].push(node);
                }
            }
            let few =
                by_type.values().filter(|sides| sides.iter().all(|it| it.len() <= MAX_CANDIDATES));
            for (from, to) in
                few.flat_map(|[gone, come]| likely_pairs(applied, &plan.now, gone, come))
            {
                if let Some(remedy) = moved_block(old, from, new, to) {
                    renames.from.insert(from, remedy.clone());
                    renames.to.insert(to, remedy);
                }
            }
        }
        renames
    }

    pub fn of_deleted(&self, applied: &Graph, node: NodeId) -> Option<&Remedy> {
        applied.with_calls(node).find_map(|block| self.from.get(&block))
    }

    pub fn of_added(&self, now: &Graph, node: NodeId) -> Option<&Remedy> {
        now.with_calls(node).find_map(|block| self.to.get(&block))
    }
}

/// These nodes of `own` and the calls above them, as far as `other` lacks them. In node order.
fn lacking(own: &Graph, other: &Graph, nodes: impl Iterator<Item = NodeId>) -> Vec<NodeId> {
    let blocks = nodes.flat_map(|node| own.with_calls(own.declared(node)));
    let blocks = FxHashSet::from_iter(blocks.filter(|&it| other.node_with(own.key(it)).is_none()));
    let mut blocks = Vec::from_iter(blocks);
    blocks.sort_unstable();
    blocks
}

/// A resource's type, or where a call's module is.
fn type_of(graph: &Graph, node: NodeId) -> String {
    let item = graph.item(node);
    let directory = graph.callee(node).and_then(|callee| graph.scope(callee).path());
    let local = directory.filter(|_| item.source().is_some_and(|source| source.starts_with('.')));
    let written = || item.source().unwrap_or(&item.key.type_name).to_string();
    local.map_or_else(written, |path| path.to_string_lossy().into_owned())
}

/// The pairs in which each block is more like the other than any third, and like it at all.
fn likely_pairs(
    old: &SimulatedState,
    new: &SimulatedState,
    gone: &[NodeId],
    come: &[NodeId],
) -> Vec<(NodeId, NodeId)> {
    let traits =
        |state, nodes: &[NodeId]| Vec::from_iter(nodes.iter().map(|&it| traits(state, it)));
    let (olds, news) = (traits(old, gone), traits(new, come));
    let likeness = |a: usize, b: usize| {
        let (own, other) = (&olds[a], &news[b]);
        let is_shared = |one: &&Trait| {
            other.iter().any(|it| {
                it.name == one.name
                    && (it.text == one.text || (it.value.is_some() && it.value == one.value))
            })
        };
        let percent =
            (100 * own.iter().filter(is_shared).count()).checked_div(own.len().max(other.len()));
        let has_same_name = old.graph.item(gone[a]).key == new.graph.item(come[b]).key;
        (percent.unwrap_or(100), has_same_name)
    };
    let scores = Vec::from_iter(
        (0..gone.len()).map(|a| Vec::from_iter((0..come.len()).map(|b| likeness(a, b)))),
    );
    let is_best = |&(a, b): &(usize, usize)| {
        let rivals = (0..gone.len()).map(|it| (it, b)).chain((0..come.len()).map(|it| (a, it)));
        scores[a][b].0 > 50
            && rivals.filter(|&it| it != (a, b)).all(|(x, y)| scores[x][y] < scores[a][b])
    };
    let all = (0..gone.len()).flat_map(|a| (0..come.len()).map(move |b| (a, b)));
    let pairs = all.filter(is_best).map(|(a, b)| (gone[a], come[b]));
    pairs.filter(|&(from, to)| keeps_identity(old, from, new, to)).collect()
}

/// An argument as it is written, and its identity in the first instance.
struct Trait {
    name: String,
    text: String,
    value: Option<u64>,
}

fn traits(state: &SimulatedState, block: NodeId) -> Vec<Trait> {
    let first = state.arguments(block).first().and_then(|object| object.shape.collection());
    let describe = |one: written::Written| Trait {
        value: first.and_then(|all| all.field(&one.path)).map(|value| value.identity()),
        text: one.value.to_string(),
        name: one.path,
    };
    written::argument(state.graph.item(block), "").into_iter().map(describe).collect()
}

/// A resource that would be replaced anyway, as one of another name is, gains nothing by a move.
fn keeps_identity(old: &SimulatedState, from: NodeId, new: &SimulatedState, to: NodeId) -> bool {
    let Some((applied, given)) = old.arguments(from).first().zip(new.arguments(to).first()) else {
        return true;
    };
    let changed = crate::simulation::changed_arguments(&new.graph.type_facts(to), applied, given);
    let is_edited = |one: &crate::simulation::ChangedArgument| one.cause.events().is_empty();
    !changed
        .iter()
        .any(|one| is_edited(one) && one.replacement == hcl_deps_eval::Difference::Certain)
}

/// Written in the innermost module that holds both. `None` if an address would need a key.
fn moved_block(old: &Graph, from: NodeId, new: &Graph, to: NodeId) -> Option<Remedy> {
    let holds_both =
        |&call: &NodeId| old.enclosing_calls(from).any(|it| old.key(it) == new.key(call));
    let call = new.enclosing_calls(to).find(holds_both);
    let scope = call.map_or(Some(ScopeId::ROOT), |call| new.callee(call))?;
    let old_scope =
        call.map_or(Some(ScopeId::ROOT), |call| old.callee(old.node_with(new.key(call))?))?;
    let way = |graph: &Graph, node, scope| {
        let below = graph.with_calls(node).position(|block| graph.scope_of(block) == scope)?;
        let blocks = Vec::from_iter(graph.with_calls(node).take(below + 1));
        blocks[1..].iter().all(|&call| !graph.item(call).repeats()).then_some(blocks)
    };
    let (_, blocks) = way(old, from, old_scope).zip(way(new, to, scope))?;
    let repetition = |item: &Item| item.repetition().map(|attribute| attribute.name.clone());
    let (mut old_address, mut new_address) =
        (old.address_in(old_scope, from), new.address_in(scope, to));
    match (repetition(old.item(from)).as_deref(), repetition(new.item(to)).as_deref()) {
        (None, Some("count")) => new_address += "[0]",
        (Some("count"), None) => old_address += "[0]",
        (before, now) if before == now => {}
        _ => return None,
    }
    Some(Remedy::Moved {
        from: old_address,
        to: new_address,
        after: new.item(*blocks.last()?).at(),
    })
}

/// For a block that keeps its name, and gains or loses `count`. `old` is the repetition that it had.
pub(super) fn first_index(graph: &Graph, block: NodeId, old: Option<&str>) -> Option<Remedy> {
    let (item, scope) = (graph.item(block), graph.scope_of(block));
    let whole = graph.address_in(scope, block);
    let first = format!("{whole}[0]");
    // The engines refuse two moves from one address, or to one.
    let moves = graph.scope(scope).module.blocks_of("moved");
    if moves.flat_map(written::all_of).any(|end| end.value.to_string() == first) {
        return None;
    }
    let (from, to) = match (old, item.repetition().map(|it| it.name.as_str())) {
        (None, Some("count")) => (whole, first),
        (Some("count"), None) => (first, whole),
        _ => return None,
    };
    Some(Remedy::Moved { from, to, after: item.at() })
}
