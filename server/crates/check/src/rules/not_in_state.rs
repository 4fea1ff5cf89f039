//! `create-before-destroy-not-in-state`: a removed instance takes the flag from state, which lacks it.

use std::cell::LazyCell;

use hcl_deps_config::project::StateInput;
use hcl_deps_config::state::{Instance, State, StateError};
use hcl_deps_config::{Address, Code, Engine, Severity};
use hcl_deps_semantics::Semantics;
use hcl_deps_semantics::flow::Presence;
use hcl_deps_semantics::graph::{Graph, NodeId};
use hcl_deps_semantics::ordering::{CreateFirst, written_flag};
use hcl_deps_semantics::wording::listed;

use super::removed_keys::{as_applied, removed_keys};
use crate::Finding;

pub(super) fn check(semantics: &Semantics) -> Vec<Finding> {
    let graph = &semantics.graph;
    let Some(input) = &graph.root.setup.state else { return Vec::new() };
    // A block without keys is only ever replaced, which follows the configuration.
    let flagged = semantics.create_first.resources();
    let mut flagged = flagged.filter(|it| graph.repeating(it.0).next().is_some()).peekable();
    let first = flagged.peek().map(|&(node, _)| node);
    if first.is_none() && !input.is_requested {
        return Vec::new();
    }
    let state = match input.state.get() {
        Ok(state) => state,
        Err(error) => return Vec::from_iter(unreadable(graph, input, error, first)),
    };
    let applied = LazyCell::new(|| as_applied(semantics, input));
    flagged
        .filter_map(|(node, flag)| finding(semantics, &applied, input, state, node, flag))
        .collect()
}

fn finding(
    semantics: &Semantics,
    applied: &LazyCell<Semantics, impl FnOnce() -> Semantics>,
    input: &StateInput,
    state: &State,
    node: NodeId,
    flag: CreateFirst,
) -> Option<Finding> {
    let graph = &semantics.graph;
    let address = graph.address(node);
    let instances = state.instances(&address);
    let unflagged: Vec<_> = instances.iter().filter(|instance| !instance.creates_first).collect();
    if unflagged.is_empty() {
        return None;
    }
    let mut gone = removed_keys(applied, node, instances);
    gone.instances.retain(|instance| !instance.creates_first);

    let names = |instances: &[&Instance]| {
        listed(instances.iter().map(|i| instance_address(graph, node, i)), "and")
    };
    let order = match state.dependents(&address).collect::<Vec<_>>()[..] {
        [] => "destroyed first".to_owned(),
        [only] => format!("destroyed before {only} is updated"),
        [first, ..] => format!("destroyed before its dependents, such as {first}, are updated"),
    };
    let (file, record) = (&input.name, format!("`{} apply -refresh-only`", graph.engine.command()));
    let (severity, message, mut help) = if gone.instances.is_empty() {
        let message = format!(
            "{file} lacks create_before_destroy for {}: one that is removed now is still {order}",
            names(&unflagged)
        );
        (Severity::Hint, message, format!("run {record} before you remove a key"))
    } else {
        let (has, is) =
            if gone.instances.len() == 1 { ("has", "it is") } else { ("have", "each is") };
        let message = format!(
            "{} {has} left the configuration without create_before_destroy in {file}: {is} still {order}",
            names(&gone.instances)
        );
        let mut help = format!("restore the key, run {record}, then remove the key again");
        if !gone.premises.is_empty() {
            help += &format!(" (the keys are those of {})", listed(gone.premises, "and"));
        }
        (Severity::Warning, message, help)
    };
    if let CreateFirst::Inherited(declarer) = flag
        && semantics.flow.presence(declarer) != Presence::Always
    {
        let source = graph.address(declarer);
        help += &format!(
            "; while {source} has no instances, OpenTofu and Terraform before 1.10 need one more apply"
        );
    }
    let finding = Finding::new(graph, node, Code::CreateBeforeDestroyNotInState, severity, message)
        .with_help(help);
    let declarer = if let CreateFirst::Inherited(declarer) = flag { declarer } else { node };
    let (written, _) = written_flag(graph.item(declarer))?;
    Some(match flag {
        CreateFirst::Declared => finding.pointing_at(written.at, "not in state"),
        CreateFirst::Inherited(_) => {
            let note = format!("the flag is inherited from {}", graph.address(declarer));
            finding.with_note(written.at, note)
        }
    })
}

fn instance_address(graph: &Graph, resource: NodeId, instance: &Instance) -> String {
    let blocks = graph.address_of(resource).0;
    let steps =
        blocks.iter().zip(&instance.keys).map(|((block, _), key)| (block.clone(), key.clone()));
    Address(steps.collect()).to_string()
}

/// Shown at a resource that could not be checked, else at the root's first block.
fn unreadable(
    graph: &Graph,
    input: &StateInput,
    error: &StateError,
    unchecked: Option<NodeId>,
) -> Option<Finding> {
    let outermost = |node| graph.enclosing_calls(node).last().unwrap_or(node);
    let node = unchecked.map(outermost).or_else(|| graph.nodes().next())?;
    let message =
        format!("create_before_destroy was not checked against {}, because {error}", input.name);
    let engine = if *error == StateError::Encrypted { Engine::Tofu } else { graph.engine };
    let help =
        format!("save the output of `{} state pull` and pass it as --state FILE", engine.command());
    // Encrypted local state is nothing wrong, so it fails a run only where the user asked for it.
    let severity = if input.is_requested { Severity::Warning } else { Severity::Info };
    Some(Finding::new(graph, node, Code::UnreadableInput, severity, message).with_help(help))
}
