//! Explains one block: why it waits, and what a change to it sets off.

mod cascade;

use fixedbitset::FixedBitSet;
use hcl_deps_check::Root;
use hcl_deps_config::Code;
use hcl_deps_config::model::Kind;
use hcl_deps_semantics::deferral::Deferral;
use hcl_deps_semantics::explanation::{Note, Section, chain, effect_note};
use hcl_deps_semantics::flow::{Harm, Impact, Origin};
use hcl_deps_semantics::graph::{Graph, Hop, NodeId};
use hcl_deps_semantics::order_explanation;
use hcl_deps_semantics::waits::{Wait, Waits};
use hcl_deps_semantics::wording::counted;

/// All that is known about a node; never empty.
pub fn explain(root: &Root, node: NodeId) -> Vec<Section> {
    let (graph, address) = (&root.graph, root.graph.address(node));
    let mut sections = Vec::new();
    if !root.flow.is_live(node) {
        sections.push(Section::new(
            format!("{address} has no instances in this configuration"),
            Vec::new(),
        ));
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
        sections.push(Section::new(title, Vec::new()));
    }
    sections.extend(order_explanation::order(root, node));
    if matches!(graph.kind(node), Kind::Resource | Kind::Call) && root.flow.is_live(node) {
        sections.extend(exceptions(root, node));
    }
    sections.extend(consequences(root, node));
    if matches!(graph.kind(node), Kind::Resource | Kind::Call) && set_off_by(root, node).is_empty()
    {
        sections
            .push(Section::new(format!("A change to {address} defers no data read"), Vec::new()));
    }
    sections.extend(cascade);
    sections
}

/// The part of an explanation that concerns deferred reads; empty for most blocks.
pub fn consequences(root: &Root, node: NodeId) -> Vec<Section> {
    let graph = &root.graph;
    if graph.kind(node) == Kind::Data {
        let mut sections = why_deferred(root, node);
        sections.extend(harm_sections(graph, "Deferring it", &root.flow.impact(graph, [node])));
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
        let nodes =
            awaited.into_iter().flat_map(FixedBitSet::ones).map(|index| NodeId(index as u32));
        let size = match nodes.filter(|&node| graph.kind(node) == Kind::Resource).count() {
            0 | 1 => String::new(),
            count => format!(" (it waits for {count} resources)"),
        };
        let title = format!("{address} is read during apply {}{size}", deferral.condition(graph));
        let mut steps =
            hcl_deps_semantics::explanation::borrowing_notes(graph, data, deferral.wait_source);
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
    let blamed = deferral.waits.iter().filter(|(wait, _)| wait.reason == deferral.reason());
    let paths =
        blamed.filter_map(|(wait, trigger)| Waits::chain(graph, wait, |node| node == *trigger));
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
    let inner = deferral.reads.iter().filter(|&&read| read != deferral.wait_source);
    steps.extend(inner.map(|&read| read_note(graph, read)));
    let cause =
        Section::new(format!("{wait_source} defers {reads} {}", deferral.condition(graph)), steps);
    std::iter::once(cause).chain(harm_sections(graph, "That", &deferral.impact)).collect()
}

pub(crate) fn read_note(graph: &Graph, read: NodeId) -> Note {
    Note { at: graph.item(read).header(), message: format!("{} is deferred", graph.address(read)) }
}

fn harm_sections(graph: &Graph, subject: &str, impact: &Impact) -> Vec<Section> {
    let section = |harm, predicate: &dyn Fn(usize) -> String| {
        let steps: Vec<Note> = impact.of(harm).map(|effect| effect_note(graph, effect)).collect();
        (!steps.is_empty())
            .then(|| Section::new(format!("{subject} {}", predicate(steps.len())), steps))
    };
    let sections = [
        section(Harm::InstancesUnknown, &|_| "may fail the plan".to_owned()),
        section(Harm::Replaced, &|count| {
            format!("may replace {}{}", counted(count, "resource"), impact.caveat())
        }),
        section(Harm::ProviderUnknown, &|count| {
            format!("leaves {} unconfigured", counted(count, "provider"))
        }),
        section(Harm::ReadDeferred, &|count| {
            format!("passes unknown values to {}", counted(count, "data read"))
        }),
        section(Harm::BecomesUnknown, &|count| {
            format!("makes arguments of {} unknown", counted(count, "block"))
        }),
    ];
    sections.into_iter().flatten().collect()
}

/// The causes that can replace this node, or fail the plan at it.
fn threats_to(root: &Root, node: NodeId) -> Vec<Section> {
    let graph = &root.graph;
    let threat = |deferral: &Deferral| {
        let effect = deferral.impact.harmful().find(|effect| effect.node == node)?;
        let verb =
            if effect.harm == Harm::Replaced { "may be replaced" } else { "may fail the plan" };
        let mut steps = chains(graph, deferral);
        steps.extend([read_note(graph, effect.read), effect_note(graph, effect)]);
        Some(Section::new(
            format!("{} {verb} on {}", graph.address(node), deferral.occasion(graph)),
            steps,
        ))
    };
    root.deferrals.iter().filter_map(threat).collect()
}

/// The reads that a change to a resource, or to any resource of a call, defers.
fn set_off_by(root: &Root, node: NodeId) -> Vec<Section> {
    let graph = &root.graph;
    let is_changeable = |&node: &NodeId| {
        matches!(graph.kind(node), Kind::Resource | Kind::Unseen) && root.flow.is_live(node)
    };
    let is_changed =
        |other| (other == node || graph.is_below(other, node)) && is_changeable(&other);
    let downstream = graph.with_descendants(graph.below(node).chain([node]).filter(is_changeable));
    let fires = |wait: &&Wait| match wait.transitive {
        true => downstream.contains(wait.edge.node.index()),
        false => is_changed(wait.edge.node),
    };
    let (mut steps, mut reads) = (Vec::new(), Vec::new());
    for deferral in root.deferrals.iter() {
        let Some(wait) = deferral.waits.iter().map(|(wait, _)| wait).find(fires) else { continue };
        steps.extend(chain(graph, &[wait.hop()]));
        let inner = deferral.reads.iter().filter(|&&read| read != deferral.wait_source);
        steps.extend(inner.map(|&read| read_note(graph, read)));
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
    let harm = harm_sections(graph, &subject, &root.flow.impact(graph, reads));
    std::iter::once(deferred).chain(harm).collect()
}

/// The resources that a node waits for with only plain values between, each by its shortest chain.
fn nearest_dependencies(graph: &Graph, node: NodeId) -> Vec<Section> {
    let is_stop = |node| {
        graph.kind(node).has_type() || matches!(graph.kind(node), Kind::CallEnd | Kind::Unseen)
    };
    let paths = graph.paths_to_nearest(node, is_stop);
    if paths.is_empty() {
        return vec![Section::new(
            format!("{} waits for nothing", graph.address(node)),
            Vec::new(),
        )];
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
