//! Connects the nodes as the engines do when they plan.

use hcl_deps_config::model::{Key, Kind, Link, ProviderName, Role};
use hcl_deps_config::{Address, Engine};

use super::providers::ProviderResolver;
use super::{Edge, Graph, NodeId, ScopeId, Via};

/// The edges that are written in these nodes, each after the node that it leaves.
pub(super) fn written_in(graph: &Graph, nodes: &[NodeId]) -> Vec<(NodeId, Edge)> {
    let providers = ProviderResolver::new(graph);
    let mut wiring = Wiring { graph, providers, pairs: Vec::with_capacity(nodes.len() * 8) };
    nodes.iter().for_each(|&node| wiring.connect(node));
    wiring.pairs
}

struct Wiring<'a> {
    graph: &'a Graph,
    providers: ProviderResolver<'a>,
    pairs: Vec<(NodeId, Edge)>,
}

impl Wiring<'_> {
    fn add(&mut self, from: NodeId, to: impl Into<Option<NodeId>>, via: Via) {
        // The engines drop a node's references to itself.
        if let Some(node) = to.into().filter(|&to| to != from) {
            self.pairs.push((from, Edge { node, via }));
        }
    }

    fn connect(&mut self, node: NodeId) {
        let graph = self.graph;
        let (kind, scope) = (graph.kind(node), graph.scope_of(node));
        match kind {
            Kind::CallEnd => self.connect_end(node, scope),
            Kind::Unseen => {
                for provider in self.providers.passed_to(scope) {
                    self.add(node, provider, Via::Provider);
                }
            }
            Kind::Import => {
                let to = Address::parse(&graph.item(node).key.name);
                let imported = to.and_then(|to| graph.node_in(scope, &to));
                imported.into_iter().for_each(|resource| self.add(resource, node, Via::Import));
                // To the engines the block is part of the resource, which may refer to itself.
                let first = self.pairs.len();
                self.connect_references(node);
                self.pairs.extract_if(first.., |(_, to)| Some(to.node) == imported).for_each(drop);
            }
            _ => self.connect_references(node),
        }
        if kind.has_type() {
            let provider = self.providers.of_resource(node);
            self.add(node, provider, Via::Provider);
        }
        self.add(node, graph.scope(scope).call, Via::Enclosing);
    }

    fn connect_references(&mut self, node: NodeId) {
        let (graph, scope) = (self.graph, self.graph.scope_of(node));
        let (module, item) = (&graph.scope(scope).module, graph.item_id(node));
        for (index, (link, named)) in (0..).zip(module.links(item).iter().zip(module.targets(item)))
        {
            // Only OpenTofu configures a provider before it calls one of its functions, and only it
            // follows a reference in the key of a provider or of an import's target.
            let target = match graph.engine {
                Engine::Terraform if link.names_provider || link.role == Role::ProviderKey => None,
                _ if link.names_provider => self.provider_of_function(node, index),
                _ => named.and_then(|named| awaited(graph, link, graph.node(scope, named))),
            };
            match graph.callee(node).zip(link.input) {
                None => self.add(node, target, Via::Reference(index)),
                Some((callee, variable)) => {
                    let receiver = match graph.scope(callee).directory {
                        Ok(_) => graph.find_hashed(callee, variable),
                        // Which of its resources and outputs use the input is unknown.
                        Err(_) => graph.end(callee),
                    };
                    receiver.into_iter().for_each(|from| self.add(from, target, Via::Input(index)));
                }
            }
        }
    }

    fn provider_of_function(&mut self, node: NodeId, reference: u32) -> Option<NodeId> {
        let Key { type_name, name, .. } =
            &self.graph.item(node).references[reference as usize].target;
        let provider = ProviderName { name: type_name.clone(), alias: name.clone() };
        self.providers.resolve(self.graph.scope_of(node), provider)
    }

    fn connect_end(&mut self, end: NodeId, scope: ScopeId) {
        let graph = self.graph;
        if graph.scope(scope).directory.is_err() {
            self.add(end, graph.node(scope, 0), Via::Member);
        }
        // A provider counts only through the resources that use it.
        for member in graph.members(scope).filter(|&member| graph.kind(member) != Kind::Provider) {
            let last = graph.callee(member).and_then(|callee| graph.end(callee));
            self.add(end, last.unwrap_or(member), Via::Member);
        }
    }
}

/// The node that a reference to `named` waits for: of a module, one output or its end.
fn awaited(graph: &Graph, link: &Link, named: NodeId) -> Option<NodeId> {
    let Some(callee) = graph.callee(named) else { return Some(named) };
    let Some(output) = link.output else { return graph.end(callee) };
    if graph.scope(callee).directory.is_err() {
        return Some(graph.node(callee, 0));
    }
    // A name that is no output is an instance's key, as in `module.m.key`, or a typing mistake.
    // Terraform then waits for the whole module, and OpenTofu for nothing.
    let whole = graph.end(callee).filter(|_| graph.engine == Engine::Terraform);
    graph.find_hashed(callee, output).or(whole)
}
