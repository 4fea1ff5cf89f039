//! From nodes to the engine's configuration addresses, and back.

use hcl_deps_config::model::Key;
use hcl_deps_config::{Address, InstanceKey};
use smallvec::SmallVec;

use super::{Graph, NodeId, ScopeId};

impl Graph {
    /// The engine's configuration address. A call's start, end and contents share the call's.
    pub fn address(&self, node: NodeId) -> String {
        self.address_in(ScopeId::ROOT, node)
    }

    /// The address as written from within `scope`, for a node in or below it.
    pub fn address_in(&self, scope: ScopeId, node: NodeId) -> String {
        let node = self.declared(node);
        let is_within = self.scope(scope).call.is_some_and(|call| self.is_below(node, call));
        let left_out = if is_within { self.call_address(scope).len() } else { 0 };
        let (calls, key) =
            (&self.call_address(self.scope_of(node))[left_out..], &self.item(node).key);
        let length = calls.len() + key.parts().map(|part| part.len() + 1).sum::<usize>();
        let mut address = String::with_capacity(length);
        address.push_str(calls);
        key.parts().for_each(|part| address.extend([part, "."]));
        address.pop();
        address
    }

    /// With a dot after it; empty for the root.
    fn call_address(&self, scope: ScopeId) -> &str {
        self.call_addresses[scope.0 as usize].get_or_init(|| {
            self.scope(scope).call.map(|call| self.address(call) + ".").unwrap_or_default().into()
        })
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
