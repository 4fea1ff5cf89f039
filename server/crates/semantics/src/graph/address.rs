//! From nodes to the engine's configuration addresses, and back.

use hcl_deps_config::model::Key;
use hcl_deps_config::{Address, InstanceKey};
use smallvec::SmallVec;

use super::{Graph, NodeId, ScopeId};

impl Graph {
    /// The engine's configuration address. A call's start, end and contents share the call's.
    pub fn address(&self, node: NodeId) -> String {
        let node = self.declared(node);
        let path = self.with_calls(node);
        let keys = SmallVec::<[&Key; 8]>::from_iter(path.map(|node| &self.item(node).key));
        let parts = keys.iter().rev().flat_map(|key| key.parts());
        SmallVec::<[&str; 16]>::from_iter(parts).join(".")
    }

    /// The address as written from within `scope`, for a node in or below it.
    pub fn address_in(&self, scope: ScopeId, node: NodeId) -> String {
        let mut address = self.address(node);
        match self.scope(scope).call.filter(|&call| self.is_below(self.declared(node), call)) {
            Some(call) => address.split_off(self.address(call).len() + 1),
            None => address,
        }
    }

    /// The configuration address as data. `address` gives its text.
    pub fn address_of(&self, node: NodeId) -> Address {
        let blocks = SmallVec::<[NodeId; 8]>::from_iter(self.with_calls(self.declared(node)));
        let step = |&block: &NodeId| (self.item(block).key.clone(), InstanceKey::None);
        Address(blocks.iter().rev().map(step).collect())
    }

    /// The block at an address, whatever its instance keys are.
    pub fn node_at(&self, address: &Address) -> Option<NodeId> {
        self.node_in(ScopeId::ROOT, address)
    }

    /// For an address as the module of `scope` writes it.
    pub fn node_in(&self, scope: ScopeId, address: &Address) -> Option<NodeId> {
        let (last, calls) = address.0.split_last()?;
        let enter = |scope, (call, _): &(Key, _)| self.callee(self.find(scope, call)?);
        self.find(calls.iter().try_fold(scope, enter)?, &last.0)
    }

    /// For an address that a user or a client has written.
    pub fn at_address(&self, text: &str) -> Option<NodeId> {
        self.node_at(&Address::parse(text)?)
    }
}
