//! From nodes to the engine's configuration addresses, and back.

use hcl_deps_config::model::{Key, Kind};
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

    /// `path.module` or `path.root`, which are relative to the root as in the engines.
    pub fn path_named(&self, scope: ScopeId, name: &str) -> Option<String> {
        let (root, own) = match name {
            "root" => return Some(".".to_owned()),
            "module" => (&self.root.path, &self.scope(scope).directory.as_ref().ok()?.path),
            _ => return None,
        };
        let shared = root.iter().zip(own.iter()).take_while(|(a, b)| a == b).count();
        let up = root.iter().skip(shared).map(|_| "..".into());
        let down = own.iter().skip(shared).map(|name| name.to_string_lossy());
        let path = up.chain(down).collect::<Vec<_>>().join("/");
        Some(if path.is_empty() { ".".to_owned() } else { path })
    }

    /// The node at a configuration address without instance keys.
    pub fn at_address(&self, address: &str) -> Option<NodeId> {
        let (mut scope, mut rest) = (ScopeId::ROOT, address);
        while let Some((name, inner)) = rest.strip_prefix("module.").and_then(|r| r.split_once('.'))
        {
            scope = self.callee(self.find(scope, &Key::named(Kind::Call, name))?)?;
            rest = inner;
        }
        self.members(scope).find(|&node| {
            let key = &self.item(node).key;
            rest.ends_with(key.name.as_str()) && key.to_string() == rest
        })
    }
}

/// The configuration address of an instance, as a plan prints it.
pub fn without_keys(address: &str) -> String {
    let (mut in_key, mut in_string, mut escaped) = (false, false, false);
    let is_kept = |&c: &char| {
        let was_in_key = in_key;
        match c {
            _ if std::mem::take(&mut escaped) => {}
            '\\' => escaped = in_string,
            '"' => in_string = in_key && !in_string,
            '[' | ']' if !in_string => in_key = c == '[',
            _ => {}
        }
        !was_in_key && !in_key
    };
    address.chars().filter(is_kept).collect()
}
