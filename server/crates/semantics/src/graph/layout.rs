//! Numbers the nodes of a root, once it is known where each call leads.

use std::sync::Arc;

use hcl_deps_config::model::Kind;
use hcl_deps_config::project::LocatedModule;
use hcl_deps_eval::NodeKey;

use super::{Node, NodeId, NotAnalysed, Scope, ScopeId};

pub(super) type Located = Result<LocatedModule, NotAnalysed>;

/// Those of the scope of a call, without the scopes below it.
pub(super) fn node_count(directory: &Located) -> usize {
    1 + directory.as_ref().map_or(1, |found| found.module.items.len())
}

pub(super) struct Layout {
    pub scopes: Vec<Scope>,
    pub nodes: Vec<Node>,
}

impl Layout {
    /// `directories` start with the root's, and each is followed by those of its calls, depth first.
    pub fn new(directories: Vec<Located>) -> Self {
        let mut layout = Self {
            scopes: Vec::with_capacity(directories.len()),
            nodes: Vec::with_capacity(directories.iter().map(node_count).sum()),
        };
        layout.open(None, &mut directories.into_iter());
        layout
    }

    fn open(&mut self, call: Option<NodeId>, directories: &mut impl Iterator<Item = Located>) {
        let directory = directories.next().expect("every call is located");
        let scope = ScopeId(self.scopes.len() as u32);
        let module = directory.as_ref().map_or_else(|_| Arc::default(), |it| it.module.clone());
        let first = self.nodes.len() as u32;
        let outer = call.map_or(NodeKey::default(), |call| self.nodes[call.index()].key);
        let items = module.heads().zip(&module.items).map(|(head, item)| match head.kind {
            kind if kind.shares_its_address() => (kind, outer.child(item.at())),
            kind => (kind, outer.child(head.key)),
        });
        let others = [directory.is_err().then_some(Kind::Unseen), call.map(|_| Kind::CallEnd)];
        let all = items.chain(others.into_iter().flatten().map(|kind| (kind, outer.child(kind))));
        self.nodes.extend(all.map(|(kind, key)| Node { key, kind, scope, callee: None }));
        self.scopes.push(Scope { call, directory, module, nodes: first..first });
        for node in (first..self.nodes.len() as u32).map(NodeId) {
            if self.nodes[node.index()].kind == Kind::Call {
                self.nodes[node.index()].callee = Some(ScopeId(self.scopes.len() as u32));
                self.open(Some(node), directories);
            }
        }
        self.scopes[scope.0 as usize].nodes.end = self.nodes.len() as u32;
    }
}
