//! What a wait source names, in a form that a rewrite can name again.

use fixedbitset::FixedBitSet;
use hcl_deps_config::model::{Key, Kind, Reference, Role};
use hcl_deps_semantics::graph::{Edge, Graph, NodeId, ScopeId, Via};
use hcl_deps_syntax::Name;

use super::Site;
use crate::{Refusal, refuse};

/// Something to follow, in a form that is valid both in `depends_on` and as a value. An entry's
/// instance key is left out, since that instance may not exist.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Target {
    pub key: Key,
    output: Option<Name>,
}

impl Target {
    fn new(graph: &Graph, reference: &Reference, named: NodeId) -> Self {
        let is_single_call = graph.kind(named) == Kind::Call && !graph.item(named).repeats();
        let output = reference.attribute.clone().filter(|_| is_single_call);
        Self { key: reference.target.clone(), output }
    }

    /// The entries of the wait source's `depends_on`.
    pub fn entries(site: Site) -> Vec<Self> {
        Self::all(site, |reference| reference.role == Role::DependsOn)
    }

    /// What makes it wait: those, and for a lookup the resources that it refers to.
    pub fn awaited(site: Site) -> Vec<Self> {
        Self::all(site, |it| {
            it.role == Role::DependsOn || (!site.is_call() && it.target.kind == Kind::Resource)
        })
    }

    /// What a rewrite may name to give order back: the entries, then whatever else it refers to.
    pub fn followed(site: Site) -> Vec<Self> {
        let (mut entries, mut others) = (Self::entries(site), Self::all(site, |_| true));
        others.retain(|other| !entries.contains(other));
        entries.append(&mut others);
        entries
    }

    /// The first of `targets` that together lead to all of the `missing` nodes that they can.
    pub fn leading_to(
        graph: &Graph,
        scope: ScopeId,
        targets: &[Self],
        mut missing: FixedBitSet,
    ) -> Vec<Self> {
        let is_needed = |target: &&Self| {
            let behind = graph.with_ancestors(target.node(graph, scope));
            let helps = !behind.is_disjoint(&missing);
            missing.difference_with(&behind);
            helps
        };
        targets.iter().filter(is_needed).cloned().collect()
    }

    /// The resources, and modules that were not analysed, that it names or stands for: all those of
    /// a module, and for a value the first on each path behind it.
    pub fn resources(&self, site: Site) -> Vec<NodeId> {
        let graph = site.graph();
        let is_managed = |&node: &NodeId| matches!(graph.kind(node), Kind::Resource | Kind::Unseen);
        let is_end = |&node: &NodeId| graph.kind(node) == Kind::CallEnd;
        let goes_on = |node, edge: Edge| {
            !is_managed(&node) && !is_end(&node) && graph.reference(node, edge.via).is_some()
        };
        let reached = graph.reach(self.node(graph, site.scope()), Graph::dependencies, goes_on);
        let nodes = || NodeId::all_in(&reached);
        let in_modules = nodes().filter(is_end).flat_map(|end| graph.below(graph.declared(end)));
        nodes().chain(in_modules).filter(is_managed).collect()
    }

    /// Each once, in source order.
    fn all(site: Site, wanted: impl Fn(&Reference) -> bool) -> Vec<Self> {
        let (graph, node, mut targets) = (site.graph(), site.wait_source, Vec::new());
        for (reference, named) in graph.references(node).filter(|(reference, _)| wanted(reference))
        {
            let target = named.map(|named| Self::new(graph, reference, named));
            targets.extend(target.filter(|new| !targets.contains(new)));
        }
        targets
    }

    /// The node that a reference to it waits for.
    pub fn node(&self, graph: &Graph, scope: ScopeId) -> Option<NodeId> {
        let named = graph.find(scope, &self.key)?;
        let Some(callee) = graph.callee(named) else { return Some(named) };
        let output = self.output.clone().map(|name| Key::named(Kind::Output, name));
        output.and_then(|key| graph.find(callee, &key)).or(graph.end(callee))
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
                let name = graph.address(ephemeral);
                refuse!("{name} is ephemeral, so no input can carry the order after it");
            }
        }
        Ok(targets.iter().map(Target::text).collect())
    }
}
