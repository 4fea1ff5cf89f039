//! Explains one block: why it waits, and what a change to it sets off.

mod cascade;

use hcl_deps_check::Root;
use hcl_deps_config::Code;
use hcl_deps_config::model::Kind;
use hcl_deps_semantics::deferral::Deferral;
use hcl_deps_semantics::explanation::{Note, Section, chain, effect_note, inherited_wait_notes};
use hcl_deps_semantics::flow::{Effect, Effects, Harm, Origin};
use hcl_deps_semantics::graph::{Graph, Hop, NodeId};
use hcl_deps_semantics::ordering::describe;
use hcl_deps_semantics::waits::{Wait, Waits};
use hcl_deps_semantics::wording::counted;

/// All that is known about a node; never empty.
pub fn explain(root: &Root, node: NodeId) -> Vec<Section> {
    let (graph, address) = (&root.graph, root.graph.address(node));
    let mut sections = Vec::new();
    if !root.flow.is_live(node) {
        sections.push(Section::line(format!("{address} has no instances in this configuration")));
    }
    // Of a plain value, people want to know what editing it does; of a block, what it waits for.
    let is_value = matches!(graph.kind(node), Kind::Variable | Kind::Local | Kind::Output);
    let mut cascade = cascade::cascade(root, node);
    if is_value {
        sections.append(&mut cascade);
    }
    if graph.kind(node) != Kind::Data {
        sections.extend(nearest_dependencies(graph, node));
    } else if sections.is_empty() && why_deferred(root, node).is_empty() {
        let title = format!("{address} waits for nothing: it is read during the plan");
        sections.push(Section::line(title));
    }
    sections.extend(describe::order(root, node));
    if matches!(graph.kind(node), Kind::Resource | Kind::Call) && root.flow.is_live(node) {
        sections.extend(exceptions(root, node));
    }
    sections.extend(consequences(root, node));
    if matches!(graph.kind(node), Kind::Resource | Kind::Call) && set_off_by(root, node).is_empty()
    {
        sections.push(Section::line(format!("A change to {address} defers no data read")));
    }
    sections.extend(cascade);
    sections
}

/// The part of an explanation that concerns deferred reads; empty for most blocks.
pub(crate) fn consequences(root: &Root, node: NodeId) -> Vec<Section> {
    let graph = &root.graph;
    if graph.kind(node) == Kind::Data {
        let mut sections = why_deferred(root, node);
        sections.extend(harm_sections(graph, "Deferring it", &root.flow.effects_of(graph, [node])));
        return sections;
    }
    let mut sections = root.deferral(node).map(|own| deferred_by(root, own)).unwrap_or_default();
    sections.extend(threats_to(root, node));
    sections.extend(set_off_by(root, node));
    sections
}

/// One section for each reason why a data source may be read during apply.
pub(crate) fn why_deferred(root: &Root, data: NodeId) -> Vec<Section> {
    let (graph, address) = (&root.graph, root.graph.address(data));
    let by_wait = root.deferrals_of(data).map(|deferral| {
        let awaited = root.waits.awaited_through(graph, deferral.wait_source);
        let nodes = awaited.into_iter().flat_map(NodeId::all_in);
        let size = match nodes.filter(|&node| graph.kind(node) == Kind::Resource).count() {
            0 | 1 => String::new(),
            count => format!(" (it waits for {count} resources)"),
        };
        let title = format!("{address} is read during apply {}{size}", deferral.condition(graph));
        let mut steps = inherited_wait_notes(graph, data, deferral.wait_source);
        steps.extend(chains(graph, deferral));
        Section::new(title, steps)
    });
    let by_argument = root.flow.unknown_argument(data).and_then(|input| {
        let (condition, source) = match (input.origin, input.read) {
            (Some(Origin::Function(name)), _) => {
                (format!("on every plan, because of {name}()"), None)
            }
            (_, Some(read)) => {
                (format!("when {} is", graph.address(read)), Some(read_note(graph, read)))
            }
            (Some(Origin::Creation(resource)), None) => {
                (format!("when {} is created or replaced", graph.address(resource)), None)
            }
            (None, None) => return None,
        };
        let argument = Note { at: input.at, message: "this argument is then unknown".to_owned() };
        let steps = std::iter::once(argument).chain(source).collect();
        Some(Section::new(format!("{address} is read during apply {condition}"), steps))
    });
    by_wait.chain(by_argument).collect()
}

/// The shortest chain from each blamed entry or reference to a resource.
fn chains(graph: &Graph, deferral: &Deferral) -> Vec<Note> {
    let paths = deferral
        .blamed()
        .filter_map(|(wait, trigger)| Waits::chain(graph, wait, |node| node == *trigger));
    let mut notes: Vec<Note> = paths.flat_map(|path| chain(graph, &path)).collect();
    notes.dedup_by(|a, b| a.message == b.message);
    notes
}

/// What one cause defers, and the harm.
pub(crate) fn deferred_by(root: &Root, deferral: &Deferral) -> Vec<Section> {
    let graph = &root.graph;
    let (wait_source, reads) =
        (graph.address(deferral.wait_source), counted(deferral.reads.len(), "data read"));
    let mut steps = chains(graph, deferral);
    steps.extend(read_notes(graph, deferral));
    let cause =
        Section::new(format!("{wait_source} defers {reads} {}", deferral.condition(graph)), steps);
    std::iter::once(cause).chain(harm_sections(graph, "That", &deferral.effects)).collect()
}

pub(crate) fn read_note(graph: &Graph, read: NodeId) -> Note {
    Note::on(graph, read, "is deferred")
}

/// Leaves out the read that is itself the cause.
fn read_notes(graph: &Graph, deferral: &Deferral) -> impl Iterator<Item = Note> {
    let inner = deferral.reads.iter().filter(|&&read| read != deferral.wait_source);
    inner.map(|&read| read_note(graph, read))
}

fn harm_sections(graph: &Graph, subject: &str, effects: &Effects) -> Vec<Section> {
    let section = |of_one_harm: &[&Effect]| {
        let all = |noun| counted(of_one_harm.len(), noun);
        let predicate = match of_one_harm[0].harm {
            Harm::InstancesUnknown => "may fail the plan".to_owned(),
            Harm::Replaced => format!("may replace {}{}", all("resource"), effects.caveat()),
            Harm::ProviderUnknown => format!("leaves {} unconfigured", all("provider")),
            Harm::ReadDeferred => format!("passes unknown values to {}", all("data read")),
            Harm::BecomesUnknown => format!("makes arguments of {} unknown", all("block")),
        };
        let steps = of_one_harm.iter().map(|effect| effect_note(graph, effect)).collect();
        Section::new(format!("{subject} {predicate}"), steps)
    };
    let mut effects = Vec::from_iter(&effects.all);
    effects.sort_by_key(|effect| effect.harm);
    effects.chunk_by(|a, b| a.harm == b.harm).map(section).collect()
}

/// The causes that can replace this node, or fail the plan at it.
fn threats_to(root: &Root, node: NodeId) -> Vec<Section> {
    let graph = &root.graph;
    let threat = |deferral: &Deferral| {
        let effect = deferral.effects.harmful().find(|effect| effect.node == node)?;
        let verb =
            if effect.harm == Harm::Replaced { "may be replaced" } else { "may fail the plan" };
        let mut steps = chains(graph, deferral);
        steps.extend([read_note(graph, effect.read), effect_note(graph, effect)]);
        let title = format!("{} {verb} on {}", graph.address(node), deferral.occasion(graph));
        Some(Section::new(title, steps))
    };
    root.deferrals.iter().filter_map(threat).collect()
}

/// The reads that a change to a resource, or to any resource of a call, defers.
fn set_off_by(root: &Root, node: NodeId) -> Vec<Section> {
    let graph = &root.graph;
    let downstream = root.downstream_of(node);
    let fires = |wait: &&Wait| match wait.transitive {
        true => downstream.contains(wait.edge.node.index()),
        false => graph.is_within(wait.edge.node, node) && root.can_change(wait.edge.node),
    };
    let (mut steps, mut reads) = (Vec::new(), Vec::new());
    for deferral in root.deferrals.iter() {
        let Some(wait) = deferral.waits.iter().map(|(wait, _)| wait).find(fires) else { continue };
        steps.extend(chain(graph, &[wait.hop()]));
        steps.extend(read_notes(graph, deferral));
        reads.extend(&deferral.reads);
    }
    reads.sort();
    reads.dedup();
    if reads.is_empty() {
        return Vec::new();
    }
    let subject = format!("A change to {}", graph.address(node));
    let deferred =
        Section::new(format!("{subject} defers {}", counted(reads.len(), "data read")), steps);
    let harm = harm_sections(graph, &subject, &root.flow.effects_of(graph, reads));
    std::iter::once(deferred).chain(harm).collect()
}

/// The resources that a node waits for with only plain values between, each by its shortest chain.
fn nearest_dependencies(graph: &Graph, node: NodeId) -> Vec<Section> {
    let is_stop = |node| {
        graph.kind(node).has_type() || matches!(graph.kind(node), Kind::CallEnd | Kind::Unseen)
    };
    let paths = Vec::from_iter(graph.shortest_paths(node, |hop| hop.edge.node != node, is_stop));
    if paths.is_empty() {
        return vec![Section::line(format!("{} waits for nothing", graph.address(node)))];
    }
    let section = |path: &Vec<Hop>| {
        let target = graph.address(path.last().map_or(node, |hop| hop.edge.node));
        Section::new(format!("{} waits for {target}", graph.address(node)), chain(graph, path))
    };
    paths.iter().map(section).collect()
}

/// The findings that qualify the order of a block.
fn exceptions(root: &Root, node: NodeId) -> impl Iterator<Item = Section> {
    let codes = [
        Code::MissingDependency,
        Code::OrderLostThroughEmptyBlock,
        Code::DestroyBeforeUpdate,
        Code::CreateBeforeDestroyNotInState,
        Code::DependencyCycle,
    ];
    let findings =
        root.findings.iter().filter(move |f| f.node == Some(node) && codes.contains(&f.code));
    findings.map(|finding| {
        Section::new(format!("Note that {}", finding.message), finding.related.clone())
    })
}
