//! Puts the reason for one change into words.

use hcl_deps_config::model::Kind;
use hcl_deps_knowledge::Basis;
use hcl_deps_semantics::graph::Graph;

use crate::simulation::{Action, Change, Reason};

/// For a step of a chain. `subject` names the block.
pub(super) fn statement(
    graph: &Graph,
    change: &Change,
    cause: Option<&Change>,
    subject: &str,
) -> String {
    let reason = reason(graph, change, cause, subject) + &basis(graph, change).caveat();
    match change.node.map(|node| graph.kind(node)) {
        _ if matches!(change.reason, Reason::Supposed) => format!("{subject} is replaced"),
        Some(Kind::CallEnd) if change.action == Action::Update => {
            format!("{subject} may have changes, because {reason}")
        }
        _ => change.action.sentence(subject, change.is_certain, &reason),
    }
}

/// What follows `because`; empty where the action says it all.
pub(super) fn reason(
    graph: &Graph,
    change: &Change,
    cause: Option<&Change>,
    subject: &str,
) -> String {
    let switch = change.node.and_then(|node| graph.item(node).switch());
    let switch = switch.map_or("count", |attribute| &attribute.name);
    match &change.reason {
        Reason::PreventDestroy => {
            let fate = cause.map_or(Action::Destroy, |cause| cause.action).participle();
            format!("{subject} has prevent_destroy and would be {fate}")
        }
        Reason::MissingProvider(provider) => {
            format!("it takes {provider} to destroy {subject}, and that is gone too")
        }
        Reason::UnknownInstances => format!("{switch} of {subject} becomes unknown"),
        Reason::UnknownConnection(argument) => format!("{argument} of {subject} becomes unknown"),
        Reason::Error(_) => format!("an expression in {subject} is an error with these values"),
        Reason::Undeclared(_, name) => format!("{subject} refers to {name}, which is not declared"),
        Reason::MissingOutput(_, name) => {
            format!("{subject} reads the output {name}, which the other root does not have")
        }
        Reason::MovedAway(_) => {
            format!("a moved block moves {subject} away, but it is still declared")
        }
        Reason::Argument(path) if change.after.is_some() => format!("{path} becomes unknown"),
        Reason::Argument(path) if change.is_certain => format!("{path} changes"),
        Reason::Argument(path) => format!("{path} may change"),
        Reason::OtherRelease(argument) => format!("its {argument} changes"),
        Reason::ProviderTags(_, argument) => format!("the {argument} of its provider change"),
        Reason::Trigger(_) => "replace_triggered_by fires".to_owned(),
        Reason::Wait { .. } => match cause {
            Some(cause) => format!("it waits for {}", cause.slot.address.without_keys()),
            None => String::new(),
        },
        Reason::Instances | Reason::Supposed => String::new(),
    }
}

/// Only that an argument forces a replacement rests on a provider's table.
pub(super) fn basis(graph: &Graph, change: &Change) -> Basis {
    match (change.action, &change.reason, change.node) {
        (Action::Replace, Reason::Argument(path), Some(node)) => {
            graph.type_facts(node).basis_of(path)
        }
        _ => Basis::Measured,
    }
}
