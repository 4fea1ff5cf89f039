//! Connects the nodes as the engines do when they plan.

use hcl_deps_config::model::{Key, Kind, Link, ProviderName, Role};
use hcl_deps_config::{Address, Engine};
use rayon::prelude::*;

use super::providers::ProviderResolver;
use super::{Edge, Graph, NodeId, ScopeId, Via};

/// How many nodes are worth a task of their own.
const BATCH: usize = 1024;

/// The edges of every node, in one allocation.
#[derive(Debug, Default)]
pub(super) struct Adjacency {
    starts: Vec<u32>,
    edges: Vec<Edge>,
}

impl Adjacency {
    fn new(nodes: usize, pairs: impl DoubleEndedIterator<Item = (NodeId, Edge)> + Clone) -> Self {
        let mut starts = vec![0_u32; nodes + 1];
        pairs.clone().for_each(|(from, _)| starts[from.index()] += 1);
        for node in 1..=nodes {
            starts[node] += starts[node - 1];
        }
        let mut edges = vec![Edge { node: NodeId(0), via: Via::Member }; starts[nodes] as usize];
        for (from, edge) in pairs.rev() {
            starts[from.index()] -= 1;
            edges[starts[from.index()] as usize] = edge;
        }
        Self { starts, edges }
    }

    pub(super) fn of(&self, node: NodeId) -> &[Edge] {
        &self.edges[self.starts[node.index()] as usize..self.starts[node.index() + 1] as usize]
    }
}

#[derive(Debug, Default)]
pub(super) struct Edges {
    pub dependencies: Adjacency,
    pub dependents: Adjacency,
    /// Every node, after its dependencies wherever no cycle prevents that.
    pub order: Vec<NodeId>,
    pub has_cycle: bool,
}

impl Edges {
    pub(super) fn of(graph: &Graph) -> Self {
        let wire = |nodes: &[NodeId]| {
            let providers = ProviderResolver::new(graph);
            let mut wiring =
                Wiring { graph, providers, pairs: Vec::with_capacity(nodes.len() * 8) };
            nodes.iter().for_each(|&node| wiring.connect(node));
            wiring.pairs
        };
        let batches: Vec<_> = Vec::from_iter(graph.nodes()).par_chunks(BATCH).map(wire).collect();
        let (count, pairs) = (graph.node_count(), batches.iter().flatten().copied());
        let reversed = pairs.clone().map(|(from, edge)| (edge.node, Edge { node: from, ..edge }));
        let sorted = || {
            let mut edges = Self { dependencies: Adjacency::new(count, pairs), ..Self::default() };
            edges.sort(count);
            edges
        };
        let (edges, dependents) = rayon::join(sorted, || Adjacency::new(count, reversed));
        Self { dependents, ..edges }
    }

    /// Depth first, without recursion.
    fn sort(&mut self, count: usize) {
        let (mut entered, mut left) = (vec![false; count], vec![false; count]);
        let mut stack = Vec::new();
        self.order.reserve(count);
        for start in (0..count as u32).map(NodeId) {
            if !std::mem::replace(&mut entered[start.index()], true) {
                stack.push((start, self.dependencies.of(start).iter()));
            }
            while let Some((node, edges)) = stack.last_mut() {
                match edges.find(|edge| !left[edge.node.index()]).map(|edge| edge.node) {
                    Some(next) if std::mem::replace(&mut entered[next.index()], true) => {
                        self.has_cycle = true
                    }
                    Some(next) => stack.push((next, self.dependencies.of(next).iter())),
                    None => {
                        left[node.index()] = true;
                        self.order.push(*node);
                        stack.pop();
                    }
                }
            }
        }
    }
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
