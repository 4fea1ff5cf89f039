//! Most edits to a graph stay within their module: a new resource, a new reference, a `depends_on`.
//! Every other module then has the same edges as before, but for the numbers of their nodes.

use fixedbitset::FixedBitSet;
use hcl_deps_config::model::Kind;

use super::{Graph, ScopeId};

/// Two graphs with the same scopes. `new` need not have its edges yet.
pub(super) struct LocalEdit<'a> {
    pub old: &'a Graph,
    pub new: &'a Graph,
    /// The scopes whose module has another outline.
    edited: FixedBitSet,
}

impl<'a> LocalEdit<'a> {
    /// `None` if an edge that is written in an unedited module may differ.
    pub fn between(old: &'a Graph, new: &'a Graph) -> Option<Self> {
        // An import gives an edge to a resource at any depth.
        let has_imports = [old, new].iter().any(|it| it.nodes_of(Kind::Import).next().is_some());
        (new.has_calls_of(old) && !has_imports).then_some(())?;
        let mut edited = FixedBitSet::with_capacity(new.scopes.len());
        for (index, (was, is)) in old.scopes.iter().zip(&*new.scopes).enumerate() {
            if is.directory.is_ok() && !is.module.has_outline_of(&was.module) {
                is.module.has_interface_of(&was.module).then(|| edited.insert(index))?;
            }
        }
        Some(Self { old, new, edited })
    }

    pub fn is_edited(&self, scope: ScopeId) -> bool {
        self.edited[scope.0 as usize]
    }

    /// Whether the dependencies of a scope's nodes may differ.
    pub fn reaches(&self, scope: ScopeId) -> bool {
        self.is_edited(scope) || self.new.caller(scope).is_some_and(|it| self.is_edited(it))
    }
}
