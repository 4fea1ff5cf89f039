//! Puts one change into a sentence.

use hcl_deps_config::model::Kind;
use hcl_deps_knowledge::Basis;
use hcl_deps_semantics::graph::Graph;

use crate::simulation::{Action, Change, Reason};

/// Such as `aws_subnet.a will be replaced, because vpc_id becomes unknown`. `subject` names the
/// block, or some of its instances.
pub(super) fn message(
    graph: &Graph,
    change: &Change,
    cause: Option<&Change>,
    subject: &str,
) -> String {
    let will = if change.is_certain { "will" } else { "may" };
    let switch = change.node.and_then(|node| graph.item(node).switch());
    let switch = switch.map_or("count", |attribute| &attribute.name);
    let because = match &change.reason {
        Reason::PreventDestroy => {
            let is_replaced = cause.is_some_and(|cause| cause.action == Action::Replace);
            let fate = if is_replaced { "replaced" } else { "destroyed" };
            format!("{subject} has prevent_destroy and would be {fate}")
        }
        Reason::UnknownInstances => format!("{switch} of {subject} becomes unknown"),
        Reason::UnknownConnection(argument) => format!("{argument} of {subject} becomes unknown"),
        Reason::Error(_) => format!("an expression in {subject} is an error with these values"),
        Reason::Undeclared(_, name) => format!("{subject} refers to {name}, which is not declared"),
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
    };
    let is_unseen = change.node.is_some_and(|node| graph.kind(node) != Kind::Resource);
    let claim = match change.action {
        _ if matches!(change.reason, Reason::Supposed) => format!("{subject} is replaced"),
        Action::Reject | Action::Fail => format!("the plan {will} fail"),
        Action::Replace => format!("{subject} {will} be replaced"),
        Action::Destroy => format!("{subject} {will} be destroyed"),
        Action::Defer => format!("{subject} {will} be read during apply"),
        Action::Forget => format!("{subject} {will} be dropped from the state"),
        Action::Update if is_unseen => format!("{subject} may have changes"),
        Action::Update => format!("{subject} {will} be updated"),
        Action::Import => format!("{subject} {will} be imported"),
        Action::Create => format!("{subject} {will} be created"),
    };
    let caveat = basis(graph, change).caveat();
    if because.is_empty() { claim } else { format!("{claim}, because {because}{caveat}") }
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
