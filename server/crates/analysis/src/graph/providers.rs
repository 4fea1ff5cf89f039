//! Finds the provider block behind a resource, through `providers` maps and inheritance.

use rustc_hash::FxHashMap;

use super::{Graph, NodeId, ScopeId};
use crate::model::ProviderName;

pub(super) struct ProviderResolver<'a> {
    graph: &'a Graph,
    /// By the name that a module uses, and by a provider's source with an alias.
    by_name: FxHashMap<(ScopeId, ProviderName), Option<NodeId>>,
    by_source: FxHashMap<(ScopeId, ProviderName), Option<NodeId>>,
}

impl<'a> ProviderResolver<'a> {
    pub(super) fn new(graph: &'a Graph) -> Self {
        Self { graph, by_name: FxHashMap::default(), by_source: FxHashMap::default() }
    }

    /// `None` where the engine supplies an empty configuration.
    pub(super) fn resolve(&mut self, scope: ScopeId, provider: ProviderName) -> Option<NodeId> {
        let key = (scope, provider);
        if let Some(&known) = self.by_name.get(&key) {
            return known;
        }
        // Modules may call one provider by different names, so its source is what is looked for.
        let name = self.graph.scope(scope).module.provider_source(&key.1.name);
        let found = self.search(scope, ProviderName { name, alias: key.1.alias.clone() });
        self.by_name.insert(key, found);
        found
    }

    fn search(&mut self, scope: ScopeId, source: ProviderName) -> Option<NodeId> {
        let (graph, key) = (self.graph, (scope, source.clone()));
        if let Some(&known) = self.by_source.get(&key) {
            return known;
        }
        let names = || {
            let names = graph.scope(scope).module.provider_names(&key.1.name);
            names.map(|name| ProviderName { name, alias: key.1.alias.clone() })
        };
        let own = names().find_map(|name| graph.find(scope, &name.key()));
        let found = graph.scope(scope).call.map_or(own, |call| {
            let mut passed = graph.item(call).passed_providers();
            match passed.find(|(inner, _)| names().any(|name| name == *inner)) {
                Some((_, outer)) => self.resolve(graph.scope_of(call), outer),
                None if own.is_some() || !source.alias.is_empty() => own,
                None => self.search(graph.scope_of(call), source),
            }
        });
        self.by_source.insert(key, found);
        found
    }

    /// The providers that a scope's call lists in its map.
    pub(super) fn passed_to(&mut self, scope: ScopeId) -> Vec<NodeId> {
        let graph = self.graph;
        let Some(call) = graph.scope(scope).call else { return Vec::new() };
        let passed = graph.item(call).passed_providers();
        passed.filter_map(|(_, outer)| self.resolve(graph.scope_of(call), outer)).collect()
    }
}
