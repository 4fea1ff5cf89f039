//! The order of operations in words, for findings, hints, hovers and `explain`.

use hcl_deps_config::model::Kind;
use hcl_deps_syntax::Anchor;

use super::{Chain, Chains, CreateFirst, Pruning, Releases, outward, written_flag};
use crate::Semantics;
use crate::explanation::{Note, Section, chain};
use crate::flow::Presence;
use crate::graph::{Graph, NodeId};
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
        CreateFirst::Inherited(declarer) => {
            let source = graph.address(declarer);
            let title = format!("{address} inherits create_before_destroy from {source}: {effect}");
            Section::new(title, inheritance(semantics, node))
        }
        CreateFirst::Declared => {
            let all = semantics.create_first.resources();
            let heirs = all.filter(|&(_, flag)| flag == CreateFirst::Inherited(node));
            let steps = heirs.map(|(heir, _)| Note::on(graph, heir, "inherits it")).collect();
            Section::new(format!("{address} sets create_before_destroy: {effect}"), steps)
        }
    };
    std::iter::once(own).chain(recorded(semantics, node)).collect()
}

fn recorded(semantics: &Semantics, node: NodeId) -> Option<Section> {
    let graph = &semantics.graph;
    graph.repeating(node).next()?;
    let last = "a removed instance is destroyed after its dependents are updated";
    let Some((input, Ok(state))) = graph.root.setup.state.as_ref().map(|it| (it, it.state.get()))
    else {
        let title = format!("Once an apply has put the flag in state, {last}; no state was read");
        return Some(Section::line(title));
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
    Some(Section::line(title))
}

/// The create and destroy order of a resource or call.
pub fn order(semantics: &Semantics, node: NodeId) -> Vec<Section> {
    let graph = &semantics.graph;
    if !matches!(graph.kind(node), Kind::Resource | Kind::Call) || !semantics.flow.is_live(node) {
        return Vec::new();
    }
    let address = graph.address(node);
    let nearest = |next| {
        let reached =
            outward(graph, graph.with_contents(node), next, |it| !semantics.can_change(it));
        Vec::from_iter(reached.filter(|&it| semantics.can_change(it)))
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
    let mut sections = Vec::from_iter(title(&earlier, "after", "before").map(Section::line));
    let followers = later.iter().map(|&it| Note::on(graph, it, "follows it")).collect();
    sections.extend(title(&later, "before", "after").map(|title| Section::new(title, followers)));
    if graph.kind(node) == Kind::Resource && semantics.create_first.of(node).is_none() {
        let rest = if later.is_empty() { "" } else { ", before its dependents are updated" };
        let title = format!("When {subject} is replaced or removed, it is destroyed first{rest}");
        sections.push(Section::line(title));
    }
    sections.extend(create_first(semantics, node));
    sections
}

/// Answers for one `depends_on` entry whether the order survives when the block it names is empty.
pub fn through_empty_block(
    semantics: &Semantics,
    dependent: NodeId,
    written: Anchor,
) -> Option<Section> {
    let graph = &semantics.graph;
    let entry =
        graph.hops_from(dependent).find(|it| graph.edge_anchor(dependent, it.edge) == written)?;
    let mut chains = Chains::new(semantics);
    let releases = chains.releases;
    let lost = chains.lost_if_empty(entry, releases);
    let kept_from = chains.kept_from(entry);
    if !lost.is_empty() {
        let repair =
            kept_from.map(|version| format!("; it does from {version}")).unwrap_or_default();
        let title = format!("No: {}{repair}", lost_order(semantics, releases, &lost));
        return Some(Section::new(title, chain_steps(semantics, &lost)));
    }
    let kept = chains.behind(entry);
    let (dependent, resources, condition) =
        (graph.address(entry.from), resources(graph, &kept), condition(semantics, kept.first()?));
    let answer = format!("Yes: {dependent} still waits for {resources} {condition}");
    let is_unseen = graph.scope(graph.scope_of(entry.edge.node)).directory.is_err();
    let title = match kept_from.filter(|&version| releases.any_before(version)) {
        _ if is_unseen && Pruning::of(releases).contents => {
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
