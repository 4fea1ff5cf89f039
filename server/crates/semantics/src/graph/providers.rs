//! Finds the provider block behind a resource, through `providers` maps and inheritance.

use hcl_deps_config::model::{KeyHash, ProviderName};
use rustc_hash::FxHashMap;

use super::{Graph, NodeId, ScopeId, Via};

impl Graph {
    /// The provider block of a resource or data source; `None` where the engine supplies an empty one.
    pub fn provider_block(&self, node: NodeId) -> Option<NodeId> {
        self.dependencies(node).iter().find(|edge| edge.via == Via::Provider).map(|edge| edge.node)
    }
}

pub(super) struct ProviderResolver<'a> {
    graph: &'a Graph,
    /// By the name that a module uses, and by a provider's source with an alias.
    by_name: FxHashMap<(ScopeId, KeyHash), Option<NodeId>>,
    by_source: FxHashMap<(ScopeId, ProviderName), Option<NodeId>>,
}

impl<'a> ProviderResolver<'a> {
    pub(super) fn new(graph: &'a Graph) -> Self {
        Self { graph, by_name: FxHashMap::default(), by_source: FxHashMap::default() }
    }

    pub(super) fn of_resource(&mut self, node: NodeId) -> Option<NodeId> {
        let (graph, scope) = (self.graph, self.graph.scope_of(node));
        let key = (scope, graph.head(node).provider?);
        self.by_name.get(&key).copied().unwrap_or_else(|| {
            let found = self.resolve(scope, graph.item(node).provider());
            *self.by_name.entry(key).or_insert(found)
        })
    }

    /// `None` where the engine supplies an empty configuration.
    pub(super) fn resolve(&mut self, scope: ScopeId, provider: ProviderName) -> Option<NodeId> {
        // Modules may call one provider by different names, so its source is what is looked for.
        let name = self.graph.scope(scope).module.provider_source(&provider.name);
        self.search(scope, ProviderName { name, ..provider })
    }

    fn search(&mut self, scope: ScopeId, source: ProviderName) -> Option<NodeId> {
        let graph = self.graph;
        // Most modules just inherit.
        if let Some(call) = graph.scope(scope).call
            && source.alias.is_empty()
            && !graph.head(call).picks_provider
            && !graph.scope(scope).module.has_provider_blocks()
        {
            return self.search(graph.scope_of(call), source);
        }
        let key = (scope, source.clone());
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
