//! The order of operations in words, for findings, hints, hovers and `explain`.

use hcl_deps_config::model::Kind;
use hcl_deps_syntax::Anchor;

use crate::Semantics;
use crate::explanation::{Note, Section, chain};
use crate::flow::Presence;
use crate::graph::{Graph, Hop, NodeId};
use crate::ordering::{Chain, Chains, CreateFirst, Pruning, Releases, outward, written_flag};
use crate::wording::{counted, listed};

/// Of a longer way from a declarer, only the last steps are shown.
const MAX_INHERITANCE_STEPS: usize = 7;

/// From the `create_before_destroy` that a resource inherits to the resource.
pub fn inheritance(semantics: &Semantics, node: NodeId) -> Vec<Note> {
    let graph = &semantics.graph;
    let Some(CreateFirst::Inherited(declarer)) = semantics.create_first.of(node) else {
        return Vec::new();
    };
    let mut hops: Vec<_> =
        semantics.create_first.hops_back(node).take(MAX_INHERITANCE_STEPS).collect();
    hops.reverse();
    let declaration = written_flag(graph.item(declarer)).map(|(attribute, _)| Note {
        at: attribute.at,
        message: format!("{} sets create_before_destroy", graph.address(declarer)),
    });
    declaration.into_iter().chain(chain(graph, &hops)).collect()
}

/// Whether `create_before_destroy` is in effect, and what state says; nothing where it is not.
pub fn create_first(semantics: &Semantics, node: NodeId) -> Vec<Section> {
    let Some(flag) = semantics.create_first.of(node) else { return Vec::new() };
    let graph = &semantics.graph;
    let (address, effect) =
        (graph.address(node), "a replacement is created before the old one is destroyed");
    let own = match flag {
        CreateFirst::Inherited(declarer) => Section::new(
            format!(
                "{address} inherits create_before_destroy from {}: {effect}",
                graph.address(declarer)
            ),
            inheritance(semantics, node),
        ),
        CreateFirst::Declared => {
            let heirs = semantics
                .create_first
                .resources()
                .filter(|&(_, flag)| flag == CreateFirst::Inherited(node));
            let steps = notes(graph, heirs.map(|(heir, _)| heir), "inherits it");
            Section::new(format!("{address} sets create_before_destroy: {effect}"), steps)
        }
    };
    std::iter::once(own).chain(recorded(semantics, node)).collect()
}

fn recorded(semantics: &Semantics, node: NodeId) -> Option<Section> {
    let graph = &semantics.graph;
    graph.repeating(node).next()?;
    let last = "a removed instance is destroyed after its dependents are updated";
    let Some((input, Ok(state))) =
        graph.root.setup.state.as_ref().map(|input| (input, input.state.get()))
    else {
        return Some(Section::new(
            format!("Once an apply has put the flag in state, {last}; no state was read"),
            Vec::new(),
        ));
    };
    let (instances, file) = (state.instances(&graph.address(node)), &input.name);
    let all = counted(instances.len(), "instance");
    let title = match instances.iter().filter(|instance| !instance.creates_first).count() {
        _ if instances.is_empty() => format!("{file} holds no instance of it yet"),
        0 => format!("The flag is in {file} for every instance: {last}"),
        lacking => format!(
            "The flag is missing from {file} for {lacking} of {all}: if removed, those are still destroyed first"
        ),
    };
    Some(Section::new(title, Vec::new()))
}

/// The create and destroy order of a resource or call.
pub fn order(semantics: &Semantics, node: NodeId) -> Vec<Section> {
    let graph = &semantics.graph;
    if !matches!(graph.kind(node), Kind::Resource | Kind::Call) || !semantics.flow.is_live(node) {
        return Vec::new();
    }
    let address = graph.address(node);
    let is_own = |other| other == node || graph.is_below(other, node);
    let is_managed = |other| {
        matches!(graph.kind(other), Kind::Resource | Kind::Unseen) && semantics.flow.is_live(other)
    };
    let nearest = |next| {
        let reached =
            outward(graph, graph.below(node).chain([node]), next, |other| !is_managed(other));
        reached.filter(|&other| is_managed(other) && !is_own(other)).collect::<Vec<_>>()
    };
    let (earlier, later) = (nearest(Graph::dependencies), nearest(Graph::dependents));
    let subject =
        if graph.kind(node) == Kind::Call { format!("Something in {address}") } else { address };
    let title = |others: &[NodeId], created: &str, destroyed: &str| {
        let names = listed(others.iter().map(|&other| graph.address(other)), "and");
        let title = format!("{subject} is created {created}, and destroyed {destroyed}, {names}");
        (!others.is_empty()).then_some(title)
    };
    // The explanation has already shown the way to each earlier resource.
    let mut sections = Vec::from_iter(
        title(&earlier, "after", "before").map(|title| Section::new(title, Vec::new())),
    );
    sections.extend(
        title(&later, "before", "after")
            .map(|title| Section::new(title, notes(graph, later.clone(), "follows it"))),
    );
    if graph.kind(node) == Kind::Resource && semantics.create_first.of(node).is_none() {
        let rest = if later.is_empty() { "" } else { ", before its dependents are updated" };
        let title = format!("When {subject} is replaced or removed, it is destroyed first{rest}");
        sections.push(Section::new(title, Vec::new()));
    }
    sections.extend(create_first(semantics, node));
    sections
}

fn notes(graph: &Graph, nodes: impl IntoIterator<Item = NodeId>, predicate: &str) -> Vec<Note> {
    let note = |node| Note {
        at: graph.item(node).header(),
        message: format!("{} {predicate}", graph.address(node)),
    };
    nodes.into_iter().map(note).collect()
}

/// Answers for one `depends_on` entry whether the order survives when the block it names is empty.
pub fn through_empty_block(
    semantics: &Semantics,
    dependent: NodeId,
    written: Anchor,
) -> Option<Section> {
    let graph = &semantics.graph;
    let mut edges = graph.dependencies(dependent).iter();
    let edge = *edges.find(|&&edge| graph.edge_anchor(dependent, edge) == written)?;
    let entry = Hop { from: dependent, edge };
    let mut chains = Chains::new(semantics.plan_graph());
    let releases = chains.releases;
    let lost = chains.lost_if_empty(entry, releases);
    let kept_from = chains.kept_from(entry);
    if !lost.is_empty() {
        let repair =
            kept_from.map(|version| format!("; it does from {version}")).unwrap_or_default();
        return Some(Section::new(
            format!("No: {}{repair}", lost_order(semantics, releases, &lost)),
            chain_steps(semantics, &lost),
        ));
    }
    let kept = chains.behind(entry);
    let (dependent, resources, condition) =
        (graph.address(entry.from), resources(graph, &kept), condition(semantics, kept.first()?));
    let answer = format!("Yes: {dependent} still waits for {resources} {condition}");
    let title = match kept_from.filter(|&version| releases.any_before(version)) {
        _ if is_unseen(graph, entry) && Pruning::of(releases).contents => {
            format!(
                "Unknown: on {releases}, whether {dependent} still waits for {resources} {condition} depends on the module's outputs, and it was not analysed"
            )
        }
        Some(version) => format!(
            "{answer}, on {}; older releases, which nothing here rules out, do not",
            releases.from(version)
        ),
        None => format!("{answer}, on {releases}"),
    };
    Some(Section::new(title, chain_steps(semantics, &kept)))
}

fn is_unseen(graph: &Graph, entry: Hop) -> bool {
    graph.scope(graph.scope_of(entry.edge.node)).directory.is_err()
}

/// One sentence for chains of one dependent, of which there is at least one.
pub fn lost_order(semantics: &Semantics, releases: Releases, lost: &[Chain]) -> String {
    let (graph, chain) = (&semantics.graph, &lost[0]);
    let (dependent, resources, condition) =
        (graph.address(chain.first.from), resources(graph, lost), condition(semantics, chain));
    match chain.is_read_at_plan {
        true => format!(
            "{dependent} is read during the plan, without waiting for {resources}, {condition}"
        ),
        false => format!("on {releases}, {dependent} does not wait for {resources} {condition}"),
    }
}

fn resources(graph: &Graph, chains: &[Chain]) -> String {
    listed(chains.iter().map(|chain| graph.address(chain.resource)), "and")
}

fn condition(semantics: &Semantics, chain: &Chain) -> String {
    let word =
        if semantics.flow.presence(chain.empty) == Presence::Never { "while" } else { "when" };
    format!("{word} {} has no instances", semantics.graph.address(chain.empty))
}

/// Where each chain's block is switched off, and where the chain goes on from there.
pub fn chain_steps(semantics: &Semantics, chains: &[Chain]) -> Vec<Note> {
    let graph = &semantics.graph;
    let mut steps: Vec<Note> = Vec::new();
    for each in chains {
        let verb =
            if semantics.flow.presence(each.empty) == Presence::Never { "has" } else { "can have" };
        let message = format!("{} {verb} no instances", graph.address(each.empty));
        let switch = Note { at: each.switch(graph), message };
        steps.extend((!steps.contains(&switch)).then_some(switch));
        steps.extend(chain(graph, &[each.onward]));
    }
    steps
}
