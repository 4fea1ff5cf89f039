//! The call hierarchy: a block's dependencies are its outgoing calls, its dependents the incoming.
//!
//! Locals, and the variables and outputs of called modules, only pass dependencies on, so they are
//! seen through. A module call stands for its arguments and its contents.

use std::collections::VecDeque;

use hcl_deps_analysis::graph::{Edge, Graph, Hop, NodeId, ScopeId, Via};
use hcl_deps_analysis::model::Kind;
use hcl_deps_analysis::{Analysis, Root};
use hcl_deps_syntax::{Anchor, FileId};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Neighbour {
    pub node: NodeId,
    /// The first node that was seen through on the way.
    pub through: Option<NodeId>,
    /// Where the dependent states the dependency; always in its own block.
    pub anchors: Vec<Anchor>,
}

/// What the reference at `offset` names, or else the block there; once for each call path.
pub fn subjects(analysis: &Analysis, file: FileId, offset: u32) -> Vec<(&Root, NodeId)> {
    let mut subjects: Vec<_> = (analysis.nodes_at(file, offset))
        .map(|(root, node)| {
            let span = |at| analysis.project.span(at);
            let touched = root.graph.references(node).filter(|(r, _)| span(r.at).touches(offset));
            let innermost = touched.max_by_key(|(reference, _)| span(reference.at).start);
            (root, innermost.and_then(|(_, named)| named).unwrap_or(node))
        })
        .collect();
    subjects.dedup_by_key(|(root, node)| (std::ptr::from_ref(*root), *node));
    subjects
}

pub fn dependencies(graph: &Graph, subject: NodeId) -> Vec<Neighbour> {
    let mut found = Found::new(graph, subject);
    let own = |node| graph.dependencies(node).iter().map(move |&edge| (node, edge));
    let inner =
        parts_of_call(graph, subject).flat_map(own).filter(|&(part, edge)| match edge.via {
            Via::Input(_) => true,
            Via::Member => !is_plumbing(graph, edge.node) && graph.kind(part) == Kind::CallEnd,
            _ => false,
        });
    for (block, first) in own(subject).chain(inner) {
        let passes_on = |edge: Edge| edge.via == Via::Enclosing || is_plumbing(graph, edge.node);
        let through = passes_on(first).then_some(first.node);
        // A variable is inside the same calls as the block that uses it.
        let follows = |(from, edge): (NodeId, Edge)| {
            edge.via != Via::Enclosing
                || graph.kind(from) == Kind::Call
                || !graph.is_below(subject, edge.node)
        };
        for (_, edge) in ends((block, first), passes_on, |node| graph.dependencies(node), follows) {
            found.add(edge.node, through, subject, Hop { from: block, edge: first });
        }
    }
    found.neighbours
}

pub fn dependents(graph: &Graph, subject: NodeId) -> Vec<Neighbour> {
    let mut found = Found::new(graph, subject);
    let own = |node| graph.dependents(node).iter().map(move |&edge| (node, edge));
    let from_outside = |(_, edge): &(NodeId, Edge)| !graph.is_below(edge.node, subject);
    let results = parts_of_call(graph, subject).filter(|&part| graph.kind(part) != Kind::Variable);
    for (block, first) in own(subject).chain(results.flat_map(own)).filter(from_outside) {
        // The end of a call that was not analysed receives its inputs, and so is a dependent.
        let passes_on = |edge: Edge| edge.via == Via::Member || is_plumbing(graph, edge.node);
        // Whatever lies in a module leads to its end, but only its resources are worth the detour.
        let follows =
            |(from, edge): (NodeId, Edge)| edge.via != Via::Member || !is_plumbing(graph, from);
        let through = passes_on(first).then_some(first.node);
        for (from, edge) in ends((block, first), passes_on, |node| graph.dependents(node), follows)
        {
            let hop = Hop { from: edge.node, edge: Edge { node: from, via: edge.via } };
            found.add(edge.node, through, edge.node, hop);
        }
    }
    found.neighbours
}

fn is_plumbing(graph: &Graph, node: NodeId) -> bool {
    match graph.kind(node) {
        Kind::Local => true,
        Kind::Variable | Kind::Output => graph.scope_of(node) != ScopeId::ROOT,
        _ => false,
    }
}

/// The nodes through which a call takes and gives: variables, outputs, unseen contents and its end.
fn parts_of_call(graph: &Graph, call: NodeId) -> impl Iterator<Item = NodeId> {
    let is_own = move |&node: &NodeId| Some(graph.scope_of(node)) == graph.callee(call);
    graph.below(call).take_while(is_own).filter(|&node| {
        matches!(graph.kind(node), Kind::Variable | Kind::Output | Kind::Unseen | Kind::CallEnd)
    })
}

/// The last step of each way that begins with `first` and runs on while edges pass it on.
fn ends<'a>(
    first: (NodeId, Edge),
    passes_on: impl Fn(Edge) -> bool,
    next: impl Fn(NodeId) -> &'a [Edge],
    follows: impl Fn((NodeId, Edge)) -> bool,
) -> Vec<(NodeId, Edge)> {
    let (mut pending, mut seen, mut ends) = (VecDeque::from([first]), FxHashSet::default(), vec![]);
    while let Some((from, edge)) = pending.pop_front() {
        if !passes_on(edge) {
            ends.push((from, edge));
        } else if seen.insert(edge.node) {
            let steps = next(edge.node).iter().map(|&onward| (edge.node, onward));
            pending.extend(steps.filter(|&step| follows(step)));
        }
    }
    ends
}

struct Found<'a> {
    graph: &'a Graph,
    subject: NodeId,
    neighbours: Vec<Neighbour>,
    places: FxHashMap<NodeId, usize>,
}

impl<'a> Found<'a> {
    fn new(graph: &'a Graph, subject: NodeId) -> Self {
        Self { graph, subject, neighbours: Vec::new(), places: FxHashMap::default() }
    }

    fn add(&mut self, node: NodeId, through: Option<NodeId>, dependent: NodeId, hop: Hop) {
        let node = self.graph.declared(node);
        if node == self.subject {
            return;
        }
        let place = *self.places.entry(node).or_insert(self.neighbours.len());
        if place == self.neighbours.len() {
            self.neighbours.push(Neighbour { node, through, anchors: Vec::new() });
        }
        let (neighbour, block) = (&mut self.neighbours[place], self.graph.item(dependent));
        neighbour.through = through.and(neighbour.through);
        let written = self.graph.edge_anchor(hop.from, hop.edge);
        let is_own = self.graph.item(self.graph.writer(hop)).at() == block.at();
        let at = if is_own && written.file == block.at().file { written } else { block.header() };
        if !neighbour.anchors.contains(&at) {
            neighbour.anchors.push(at);
        }
    }
}
