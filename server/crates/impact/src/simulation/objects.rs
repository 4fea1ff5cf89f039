//! The applied objects, at the addresses where the present version looks for them.

use std::sync::Arc;

use hcl_deps_config::model::Kind;
use hcl_deps_config::{Address, InstanceKey};
use hcl_deps_eval::{Form, NodeKey, Type, Value};
use hcl_deps_semantics::graph::{Graph, NodeId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::instance::{Instantiated, Slot};
use super::moves::Moves;

/// An instance of a resource or data source, or of a call whose module was not analysed.
#[derive(Clone)]
pub(super) struct Object<'a> {
    /// In the applied graph.
    pub node: NodeId,
    pub slot: &'a Slot,
    pub arguments: &'a Value,
    /// After any moves.
    pub address: Address,
}

impl Object<'_> {
    /// `None` after a move to another type, where only the provider knows what it makes of them.
    pub fn arguments_as(&self, type_name: &str) -> Option<Value> {
        match self.slot.address.block().map(|it| it.type_name.as_str()) {
            Some("null_resource") if type_name == "terraform_data" => {
                let texts = Type::collection(Form::Map, Type::TEXT);
                let triggers = self.arguments.field("triggers").map(|it| it.converted(&texts));
                let is_listed =
                    |it: &Value| it.shape.collection().is_some_and(|all| all.len().is_some());
                let object =
                    |it: Value| if is_listed(&it) { Value::object(it.fields()) } else { it };
                let field = triggers.map(|it| ("triggers_replace".into(), object(it)));
                Some(Value::object(Vec::from_iter(field)))
            }
            own => (own == Some(type_name)).then(|| self.arguments.clone()),
        }
    }
}

#[derive(Default)]
pub(super) struct Objects<'a> {
    /// By the node key of their block in the present version.
    by_block: FxHashMap<NodeKey, Vec<Object<'a>>>,
    /// The blocks that an object has left or come to.
    pub moved: FxHashSet<NodeKey>,
}

impl<'a> Objects<'a> {
    /// `blocks` holds those of the applied graph, by node.
    pub fn new(applied: &Graph, blocks: &'a [Arc<Instantiated>], moves: &Moves) -> Self {
        let all = || {
            applied.nodes().zip(blocks).flat_map(|(node, block)| {
                block.slots.iter().zip(&block.arguments).map(move |pair| (node, pair))
            })
        };
        let destinations =
            Vec::from_iter(all().map(|(_, (slot, _))| moves.destination(&slot.address)));
        let staying = all().zip(&destinations).filter(|(_, destination)| destination.is_none());
        let taken: FxHashSet<&Address> = match destinations.iter().any(Option::is_some) {
            true => staying.map(|((_, (slot, _)), _)| &slot.address).collect(),
            false => FxHashSet::default(),
        };
        let mut objects = Self::default();
        for ((node, (slot, arguments)), destination) in all().zip(destinations) {
            let mut block = applied.key(applied.declared(node));
            // The engines do not move an object onto another.
            let destination = destination.filter(|address| !taken.contains(address));
            if let Some(address) = &destination {
                objects.moved.extend([std::mem::replace(&mut block, address.node_key()), block]);
            }
            let address = destination.unwrap_or_else(|| slot.address.clone());
            objects.by_block.entry(block).or_default().push(Object {
                node,
                slot,
                arguments,
                address,
            });
        }
        objects
    }

    pub fn of(&self, block: NodeKey) -> &[Object<'a>] {
        self.by_block.get(&block).map_or(&[], Vec::as_slice)
    }

    /// The blocks for which `other` has other objects, with an address of each.
    pub fn unlike<'o>(
        &'o self,
        other: &'o Self,
        varies: impl Fn(NodeId) -> bool,
    ) -> impl Iterator<Item = (NodeKey, &'o Address)> {
        let place = |it: &'o Object| (it.node, &it.address);
        let differs = move |(block, own): &(&NodeKey, &'o Vec<Object>)| {
            own.iter().any(|it| varies(it.node))
                || !own.iter().map(place).eq(other.of(**block).iter().map(place))
        };
        self.by_block.iter().filter(differs).map(|(&block, own)| (block, &own[0].address))
    }

    /// In the order of the applied graph.
    pub fn of_blocks(&self, is_wanted: impl Fn(NodeKey) -> bool) -> Vec<Object<'a>> {
        let blocks = self.by_block.iter().filter(|&(&block, _)| is_wanted(block));
        let mut objects = Vec::from_iter(blocks.flat_map(|(_, own)| own).cloned());
        objects.sort_by_key(|object| object.node);
        objects
    }
}

/// For each slot of a block, the indexes of the objects that may be there. There are several only
/// for an instance that stands for any key.
pub(super) fn pair(slots: &[Slot], objects: &[Object], moves_by_itself: bool) -> Vec<Vec<usize>> {
    let by_address: FxHashMap<&Address, usize> =
        objects.iter().enumerate().map(|(index, object)| (&object.address, index)).collect();
    let is_vague = objects.iter().any(|object| object.address.stands_for_several());
    let of_slot = |Slot { address, .. }: &Slot| {
        let spellings = std::iter::once(address.clone());
        let spellings =
            Vec::from_iter(spellings.chain(counterpart(address).filter(|_| moves_by_itself)));
        if let Some(&index) = spellings.iter().find_map(|one| by_address.get(one)) {
            return vec![index];
        }
        let may_be = |object: &Object| {
            let steps =
                |one: &Address| one.0.iter().zip(&*object.address.0).all(|(a, b)| a.1.may_be(&b.1));
            spellings.iter().any(steps)
                || (moves_by_itself
                    && counterpart(&object.address).is_some_and(|other| {
                        other.0.iter().zip(&*address.0).all(|(a, b)| a.1.may_be(&b.1))
                    }))
        };
        match is_vague || address.stands_for_several() {
            true => (0..objects.len()).filter(|&index| may_be(&objects[index])).collect(),
            false => Vec::new(),
        }
    };
    slots.iter().map(of_slot).collect()
}

/// `a[0]` for `a`, and the other way round.
fn counterpart(address: &Address) -> Option<Address> {
    Some(address.with_key(match address.instance_key() {
        _ if address.block()?.kind == Kind::Call => return None,
        InstanceKey::None => InstanceKey::Index(0),
        InstanceKey::Index(0) => InstanceKey::None,
        _ => return None,
    }))
}
