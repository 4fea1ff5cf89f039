//! What a block's `depends_on` names, and the managed resources behind that.

use fixedbitset::FixedBitSet;
use hcl_deps_syntax::Name;
use rustc_hash::FxHashSet;

use super::Site;
use crate::evidence::types;
use crate::fixes::{Refusal, refuse};
use crate::graph::{Graph, NodeId, ScopeId, Via};
use crate::model::{Key, Kind, Reference};

/// Something to follow, in a form that is valid both in `depends_on` and as a value. An entry's
/// instance key is left out, since that instance may not exist.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Target {
    pub key: Key,
    output: Option<Name>,
}

impl Target {
    pub fn new(graph: &Graph, reference: &Reference, named: NodeId) -> Self {
        let is_single_call =
            graph.kind(named) == Kind::Call && graph.item(named).repetition().is_none();
        Self {
            key: reference.target.clone(),
            output: reference.attribute.clone().filter(|_| is_single_call),
        }
    }

    /// Each once, in source order.
    pub fn all(graph: &Graph, node: NodeId, wanted: impl Fn(&Reference) -> bool) -> Vec<Self> {
        let mut targets = Vec::new();
        for (reference, named) in graph.references(node).filter(|(reference, _)| wanted(reference))
        {
            targets.extend(
                named
                    .map(|named| Self::new(graph, reference, named))
                    .filter(|t| !targets.contains(t)),
            );
        }
        targets
    }

    /// The node that a reference to it waits for.
    pub fn node(&self, graph: &Graph, scope: ScopeId) -> Option<NodeId> {
        let named = graph.find(scope, &self.key)?;
        let Some(callee) = graph.callee(named) else { return Some(named) };
        let output = self
            .output
            .as_ref()
            .and_then(|name| graph.find(callee, &Key::named(Kind::Output, name.clone())));
        output.or(graph.end(callee))
    }

    pub fn text(&self) -> String {
        self.output.iter().fold(self.key.to_string(), |text, output| format!("{text}.{output}"))
    }

    /// The texts of targets that are to be used as values.
    pub fn values(graph: &Graph, scope: ScopeId, targets: &[Self]) -> Result<Vec<String>, Refusal> {
        let is_ephemeral = |node| {
            graph.kind(node) == Kind::Ephemeral
                || (matches!(graph.kind(node), Kind::Variable | Kind::Output)
                    && graph.item(node).meta("ephemeral").is_some())
        };
        for node in targets.iter().filter_map(|target| target.node(graph, scope)) {
            let members = graph.dependencies(node).iter().filter(|edge| edge.via == Via::Member);
            let outputs =
                members.map(|edge| edge.node).filter(|&member| graph.kind(member) == Kind::Output);
            if let Some(ephemeral) = outputs.chain([node]).find(|&each| is_ephemeral(each)) {
                refuse!(
                    "{} is ephemeral, so no input can carry the order after it",
                    graph.address(ephemeral)
                );
            }
        }
        Ok(targets.iter().map(Target::text).collect())
    }
}

pub(super) struct Entry {
    pub target: Target,
    /// The resources, and modules that were not analysed, that it names or stands for.
    pub resources: Vec<NodeId>,
}

pub(super) struct Upstream {
    pub entries: Vec<Entry>,
    /// The entries and all that they follow.
    pub reach: FixedBitSet,
    /// The wait source is in one root and one call only, so a block that is switched off here is
    /// switched off for every user of the edited source.
    trusts_constants: bool,
}

impl Upstream {
    pub fn new(site: Site) -> Self {
        let (graph, scope) = (site.graph(), site.graph().scope_of(site.wait_source));
        let targets =
            Target::all(graph, site.wait_source, |r| r.role == crate::model::Role::DependsOn);
        let reach =
            graph.with_ancestors(targets.iter().filter_map(|target| target.node(graph, scope)));
        let trusts_constants = site.instances().nth(1).is_none();
        let mut upstream = Self { entries: Vec::new(), reach, trusts_constants };
        for target in targets {
            let mut resources = nearest_resources(graph, target.node(graph, scope));
            resources.retain(|&resource| upstream.may_exist(site, resource));
            upstream.entries.push(Entry { target, resources });
        }
        upstream
    }

    pub fn may_exist(&self, site: Site, node: NodeId) -> bool {
        !self.trusts_constants || site.root.flow.is_live(node)
    }

    pub fn named_resources(&self) -> impl Iterator<Item = NodeId> {
        self.entries.iter().flat_map(|entry| entry.resources.iter().copied())
    }

    /// A data source upstream whose read may write the file that a lookup reads.
    pub fn writer_for(&self, graph: &Graph, lookup: NodeId) -> Option<NodeId> {
        let type_of = |node| graph.item(node).key.type_name.as_str();
        let reached = self.reach.ones().map(|index| NodeId(index as u32));
        let mut reads = reached.filter(|&node| graph.kind(node) == Kind::Data);
        types::uses_files(type_of(lookup))
            .then(|| reads.find(|&read| types::may_write(type_of(read))))?
    }

    pub fn targets(&self) -> Vec<Target> {
        self.entries.iter().map(|entry| entry.target.clone()).collect()
    }
}

/// All resources of a module; for a value, the first ones on each path behind it.
fn nearest_resources(graph: &Graph, start: Option<NodeId>) -> Vec<NodeId> {
    let is_managed = |&node: &NodeId| matches!(graph.kind(node), Kind::Resource | Kind::Unseen);
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    let mut pending: Vec<NodeId> = start.into_iter().collect();
    while let Some(node) = pending.pop() {
        if is_managed(&node) {
            found.push(node);
        } else if graph.kind(node) == Kind::CallEnd {
            found.extend(graph.below(graph.declared(node)).filter(is_managed));
        } else {
            let values = graph
                .dependencies(node)
                .iter()
                .filter(|edge| graph.reference(node, edge.via).is_some());
            pending.extend(values.map(|edge| edge.node).filter(|&next| seen.insert(next)));
        }
    }
    found.sort();
    found.dedup();
    found
}
