//! Where `moved` blocks take the applied objects, and which ones `removed` blocks let go.

use hcl_deps_config::model::{Block, Expr, Key, KeyHash};
use hcl_deps_config::{Address, Engine, InstanceKey};
use hcl_deps_eval::NodeKey;
use hcl_deps_knowledge::Version;
use hcl_deps_semantics::graph::{Graph, ScopeId};
use hcl_deps_semantics::ordering::Releases;
use hcl_deps_syntax::{Anchor, ExprKind};
use rustc_hash::{FxHashMap, FxHashSet};

/// Relative to the module that holds the block.
type Endpoint = Vec<(Key, InstanceKey)>;

struct Move {
    from: Endpoint,
    to: Endpoint,
    /// Of `from`.
    at: Anchor,
}

#[derive(Default)]
pub(super) struct Moves {
    /// By the node key of the block that they move from.
    by_origin: FxHashMap<NodeKey, Vec<Move>>,
    count: usize,
    /// The blocks at either end of a move.
    named: FxHashSet<NodeKey>,
    forgotten: FxHashSet<NodeKey>,
    /// For a call that the engine moves by itself: the subscript that it moves from, and to.
    implied: FxHashMap<NodeKey, [InstanceKey; 2]>,
}

/// OpenTofu 1.11 moves between `module.a` and `module.a[0]`. OpenTofu 1.9 and Terraform do not.
const FIRST_TO_MOVE_CALLS: Version = Version(1, 11, 0);

impl Moves {
    pub fn of(graph: &Graph) -> Self {
        let mut moves = Self::default();
        for (id, scope) in graph.scopes() {
            let end = |block: &Block, name| endpoint(block.body.value(name)?);
            for block in scope.module.blocks_of("moved") {
                let Some((from, to)) = end(block, "from").zip(end(block, "to")) else { continue };
                let at = block.body.value("from").expect("it has an endpoint").at;
                let origin = node_key(graph, id, &from);
                moves.named.extend([origin, node_key(graph, id, &to)]);
                moves.by_origin.entry(origin).or_default().push(Move { from, to, at });
                moves.count += 1;
            }
            let kept =
                scope.module.blocks_of("removed").filter(|block| keeps_object(block, graph.engine));
            let kept = kept.filter_map(|block| end(block, "from"));
            moves.forgotten.extend(kept.map(|from| node_key(graph, id, &from)));
        }
        if graph.engine == Engine::Tofu && !Releases::of(graph).all_before(FIRST_TO_MOVE_CALLS) {
            let calls = graph.scopes().filter_map(|(_, scope)| scope.call);
            let implied = |call| {
                let ends = match graph.item(call).repetition().map(|it| it.name.as_str()) {
                    _ if moves.names(graph.key(call)) => return None,
                    None => [InstanceKey::Index(0), InstanceKey::None],
                    Some("count") => [InstanceKey::None, InstanceKey::Index(0)],
                    Some(_) => return None,
                };
                Some((graph.key(call), ends))
            };
            moves.implied = calls.filter_map(implied).collect();
        }
        moves
    }

    /// `None` where it stays.
    pub fn destination(&self, address: &Address) -> Option<Address> {
        let written = self.written_destination(address);
        self.implied_destination(written.as_ref().unwrap_or(address)).or(written)
    }

    /// If two calls above an object gain or lose `count` at once, the engine loses it.
    fn implied_destination(&self, address: &Address) -> Option<Address> {
        (!self.implied.is_empty()).then_some(())?;
        let mut steps = address.node_keys().enumerate().filter_map(|(step, key)| {
            let [from, to] = self.implied.get(&key)?;
            (address.0[step].1 == *from).then_some((step, to))
        });
        let (step, to) = steps.next().filter(|_| steps.next().is_none())?;
        let mut moved = address.0.to_vec();
        moved[step].1 = to.clone();
        Some(Address(moved.into()))
    }

    /// The `from` of a block that moves an address away.
    pub fn leaving(&self, address: &Address) -> Option<Anchor> {
        self.first_move(address).map(|(at, _)| at)
    }

    fn first_move(&self, address: &Address) -> Option<(Anchor, Address)> {
        (self.count > 0).then_some(())?;
        let applying = address.node_keys().enumerate().flat_map(|(last, key)| {
            let moves = self.by_origin.get(&key).into_iter().flatten();
            moves.filter_map(move |one| Some((last, one, one.applied_to(address, last)?)))
        });
        // A move within a module is written for the module's new name, so those of outer modules go
        // first. Of those in one module, a part moves before the whole does.
        let first = applying.min_by_key(|(last, one, _)| {
            (last + 1 - one.from.len(), std::cmp::Reverse(*last), one.is_whole())
        });
        first.map(|(_, one, to)| (one.at, to))
    }

    fn written_destination(&self, address: &Address) -> Option<Address> {
        let next = |address: &Address| self.first_move(address).map(|(_, to)| to);
        // The engines refuse a circle of moves.
        std::iter::successors(next(address), next).take(self.count).last()
    }

    /// The engines move between `a` and `a[0]` by themselves, unless a block says otherwise.
    pub fn names(&self, block: NodeKey) -> bool {
        self.named.contains(&block)
    }

    pub fn forgets(&self, address: &Address) -> bool {
        address.node_keys().any(|key| self.forgotten.contains(&key))
    }
}

impl Move {
    /// Without a key at either end, every instance moves and keeps its key.
    fn is_whole(&self) -> bool {
        [&self.from, &self.to]
            .iter()
            .all(|end| end.last().is_some_and(|it| it.1 == InstanceKey::None))
    }

    /// `last` is the step of `address` at which `from` ends.
    fn applied_to(&self, address: &Address, last: usize) -> Option<Address> {
        let first = last + 1 - self.from.len();
        let is_whole = self.is_whole();
        let compared = self.from.len() - usize::from(is_whole);
        let mut pairs = self.from.iter().zip(&address.0[first..]).take(compared);
        pairs.all(|(written, own)| written.1.may_be(&own.1)).then_some(())?;
        // One key of a block whose keys we cannot tell says nothing of the others.
        (is_whole || !address.0[last].1.stands_for_several()).then_some(())?;
        let mut to = self.to.clone();
        if is_whole {
            to.last_mut()?.1 = address.0[last].1.clone();
        }
        Some(Address([&address.0[..first], &to, &address.0[last + 1..]].concat().into()))
    }
}

fn keeps_object(removed: &Block, engine: Engine) -> bool {
    let flag = removed.body.blocks_of("lifecycle").find_map(|block| block.body.value("destroy"));
    // Without the flag, Terraform destroys and OpenTofu forgets.
    flag.map_or(engine == Engine::Tofu, |flag| flag.kind == ExprKind::Bool(false))
}

fn node_key(graph: &Graph, scope: ScopeId, endpoint: &Endpoint) -> NodeKey {
    let call = graph.scope(scope).call.map_or(NodeKey::default(), |call| graph.key(call));
    endpoint.iter().fold(call, |outer, (key, _)| outer.child(KeyHash::of(key)))
}

fn endpoint(expr: &Expr) -> Option<Endpoint> {
    let is_whole = |it: &Address| it.block().is_some() && !it.stands_for_several();
    Some(Address::written(expr).filter(is_whole)?.0.to_vec())
}
