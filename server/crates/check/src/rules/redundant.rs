//! `redundant-depends-on`: an entry for something that the block already refers to as a whole.

use std::collections::VecDeque;

use hcl_deps_config::model::{Index, Kind, Reference, Role};
use hcl_deps_config::{Code, Severity};
use hcl_deps_semantics::Semantics;
use hcl_deps_semantics::graph::{Edge, Graph, Hop, NodeId, Via};
use hcl_deps_semantics::ordering::is_plumbing;
use rustc_hash::FxHashMap;

use super::concerned::Concerned;
use crate::Finding;

/// How many locals, variables and outputs are searched for one block, which keeps the rule linear.
const MAX_SEARCHED: usize = 500;

pub(super) fn check(semantics: &Semantics, concerned: &Concerned) -> Vec<Finding> {
    let graph = &semantics.graph;
    let mut findings = Vec::new();
    let blocks = graph.with_depends_on(&[Kind::Resource, Kind::Data]);
    for dependent in blocks.filter(|&it| concerned.contains(it) && !graph.item(it).block.damaged) {
        let references = whole_references(graph, dependent);
        for (edge, entry) in graph.entries(dependent) {
            if can_be_redundant(graph, dependent, edge, entry)
                && let Some(&reference) = references.get(&edge.node)
            {
                findings.push(finding(graph, dependent, entry, reference));
            }
        }
    }
    findings
}

/// On a data source, only an entry for a resource waits for no more than a reference does.
fn can_be_redundant(graph: &Graph, dependent: NodeId, edge: Edge, entry: &Reference) -> bool {
    let target = graph.kind(edge.node);
    entry.index != Index::Literal
        && target != Kind::Unseen
        && (graph.kind(dependent) == Kind::Resource || target == Kind::Resource)
}

/// What a block refers to as a whole, each with the block's own reference that leads there.
/// A path through the caller does not count, since another call may lack it.
fn whole_references(graph: &Graph, dependent: NodeId) -> FxHashMap<NodeId, Hop> {
    let mut found = FxHashMap::default();
    let mut pending = VecDeque::from([(dependent, None)]);
    for _ in 0..MAX_SEARCHED {
        let Some((from, first)) = pending.pop_front() else { break };
        for &edge in graph.dependencies(from) {
            let (hop, kind) = (Hop { from, edge }, graph.kind(edge.node));
            if !is_whole_value(graph, dependent, hop) || found.contains_key(&edge.node) {
                continue;
            }
            let first = first.unwrap_or(hop);
            found.insert(edge.node, first);
            let is_own_input =
                kind == Kind::Variable && graph.scope_of(edge.node) == graph.scope_of(dependent);
            if graph.kind(dependent) == Kind::Resource && is_plumbing(kind) && !is_own_input {
                pending.push_back((edge.node, Some(first)));
            }
        }
    }
    found
}

fn is_whole_value(graph: &Graph, dependent: NodeId, Hop { from, edge }: Hop) -> bool {
    let target = graph.kind(edge.node);
    let Some(reference) = graph.reference(from, edge.via) else {
        return edge.via == Via::Member && target == Kind::Output;
    };
    let picks_instance =
        reference.index == Index::Literal && (target.has_type() || target == Kind::CallEnd);
    let counts = match reference.role {
        Role::Argument => graph.kind(from) != Kind::CallEnd,
        Role::DependsOn | Role::ProviderKey => false,
        // Only a provisioner that runs on creation orders anything, and only it may name others.
        Role::Provisioner | Role::Instances | Role::Condition | Role::ReplaceTrigger => {
            from == dependent
        }
    };
    counts && !picks_instance
}

fn finding(graph: &Graph, dependent: NodeId, entry: &Reference, reference: Hop) -> Finding {
    let (target, address) = (entry.target_with_output(), graph.address(dependent));
    let message = format!("depends_on {target} changes nothing: {address} already refers to it");
    let note = format!("{address} already waits for {target} here");
    Finding::new(graph, dependent, Code::RedundantDependsOn, Severity::Hint, message)
        .pointing_at(entry.at, "redundant")
        .with_note(graph.edge_anchor(dependent, reference.edge), note)
        .with_help("remove the entry (hcl-deps fix)")
}
