//! Finds the provider block behind a resource, through `providers` maps and inheritance.

use rustc_hash::FxHashMap;

use super::{Graph, NodeId, ScopeId};
use crate::model::ProviderName;

pub(super) struct ProviderResolver<'a> {
    graph: &'a Graph,
    resolved: FxHashMap<(ScopeId, ProviderName), Option<NodeId>>,
}

impl<'a> ProviderResolver<'a> {
    pub(super) fn new(graph: &'a Graph) -> Self {
        Self { graph, resolved: FxHashMap::default() }
    }

    /// `None` where the engine supplies an empty configuration.
    pub(super) fn resolve(&mut self, scope: ScopeId, provider: ProviderName) -> Option<NodeId> {
        let key = (scope, provider);
        if let Some(&known) = self.resolved.get(&key) {
            return known;
        }
        let found = self.search(scope, &key.1);
        self.resolved.insert(key, found);
        found
    }

    /// Modules may call one provider by different names, so its source is what is looked for.
    fn search(&mut self, mut scope: ScopeId, provider: &ProviderName) -> Option<NodeId> {
        let graph = self.graph;
        let source = graph.scope(scope).module.provider_source(&provider.name);
        loop {
            let names = graph.scope(scope).module.provider_names(&source);
            let names: Vec<_> =
                names.map(|name| ProviderName { name, alias: provider.alias.clone() }).collect();
            let own = names.iter().find_map(|name| graph.find(scope, &name.key()));
            let Some(call) = graph.scope(scope).call else { return own };
            scope = graph.scope_of(call);
            match graph.item(call).passed_providers().find(|(inner, ..)| names.contains(inner)) {
                Some((_, outer)) => return self.resolve(scope, outer),
                None if own.is_some() || !provider.alias.is_empty() => return own,
                None => {}
            }
        }
    }

    /// The providers that a scope's call lists in its map.
    pub(super) fn passed_to(&mut self, scope: ScopeId) -> Vec<NodeId> {
        let graph = self.graph;
        let Some(call) = graph.scope(scope).call else { return Vec::new() };
        let passed = graph.item(call).passed_providers();
        passed.filter_map(|(_, outer)| self.resolve(graph.scope_of(call), outer)).collect()
    }
}
