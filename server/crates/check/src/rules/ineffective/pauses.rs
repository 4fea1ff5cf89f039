//! A pause or a script that runs once, although it is there for a resource that may be replaced.
//!
//! ```hcl
//! resource "time_sleep" "propagation" {
//!   create_duration = "30s"
//!   depends_on      = [aws_iam_role.app] # a new role gets no pause
//! }
//! ```

use hcl_deps_config::model::{Item, Kind, Role};
use hcl_deps_config::{Code, Severity};
use hcl_deps_knowledge::lists;
use hcl_deps_semantics::Semantics;
use hcl_deps_semantics::evidence::{Term, Terms};
use hcl_deps_semantics::graph::{Edge, NodeId};
use hcl_deps_semantics::wording::listed;

use crate::{Awaited, Finding};

pub(in crate::rules) fn check(semantics: &Semantics, terms: &Terms) -> Vec<Finding> {
    let graph = &semantics.graph;
    let blocks = graph.nodes().filter(|&node| graph.has_entries(node, &[Kind::Resource]));
    blocks
        .filter(|&node| semantics.flow.is_live(node))
        .filter_map(|node| judge(semantics, terms, node))
        .collect()
}

/// What the block does when it is created, if that is all that it is for.
fn purpose(terms: &Terms, block: NodeId, item: &Item) -> Option<&'static str> {
    match item.key.type_name.as_str() {
        "time_sleep" => terms.sets(block, "create_duration").then_some("pause"),
        "null_resource" | "terraform_data" => item.creation_provisioners().next().map(|_| "run"),
        _ => None,
    }
}

fn judge(semantics: &Semantics, terms: &Terms, block: NodeId) -> Option<Finding> {
    let (graph, item) = (&semantics.graph, semantics.graph.item(block));
    let verb = purpose(terms, block, item)?;
    let edges = || {
        graph
            .dependencies(block)
            .iter()
            .filter_map(|edge| Some((edge, graph.reference(block, edge.via)?)))
    };
    let is_tied = edges().any(|(edge, reference)| {
        (reference.role == Role::ReplaceTrigger
            || lists::TRIGGERS.contains(&reference.member.as_str()))
            && semantics.flow.reaches_managed(edge.node)
    });
    let is_replaceable = |edge: &Edge| {
        let target = graph.declared(edge.node);
        graph.below(target).chain([target]).any(|node| {
            matches!(graph.kind(node), Kind::Resource | Kind::Unseen)
                && semantics.flow.is_live(node)
                && !is_made_once(terms, node)
        })
    };
    let entries =
        edges().filter(|(edge, entry)| entry.role == Role::DependsOn && is_replaceable(edge));
    let entries = Vec::from_iter(entries);
    if entries.is_empty() || is_tied || runs_every_time(terms, block) {
        return None;
    }
    let targets = listed(entries.iter().map(|(_, entry)| entry.target.to_string()), "or");
    let message = format!(
        "{} does not {verb} again when {targets} is replaced, because depends_on only sets the order",
        graph.address(block)
    );
    let at = item.depends_on()?.at;
    let awaited = Awaited::new(graph.declared(entries[0].0.node), at, Default::default());
    let finding = Finding::new(graph, block, Code::IneffectiveDependsOn, Severity::Info, message);
    Some(
        Finding { awaited: Some(awaited), ..finding }
            .pointing_at(at, "triggers nothing")
            .with_help(format!(
                "if it should {verb} again then, make an id of {targets} one of its triggers"
            )),
    )
}

/// Without triggers, nothing replaces a pause or a script.
fn is_made_once(terms: &Terms, block: NodeId) -> bool {
    let item = terms.graph.item(block);
    matches!(item.key.type_name.as_str(), "null_resource" | "terraform_data" | "time_sleep")
        && item.lifecycle("replace_triggered_by").is_none()
        && !lists::TRIGGERS.iter().any(|name| terms.sets(block, name))
}

fn runs_every_time(terms: &Terms, block: NodeId) -> bool {
    let mut is_ever_changing = false;
    for trigger in lists::TRIGGERS.iter().flat_map(|name| terms.written(block, name)) {
        let text = trigger.to_string();
        is_ever_changing |=
            lists::EVER_CHANGING.iter().any(|function| text.contains(&format!("{function}()")));
        terms.of(block, trigger).walk(&mut |part| {
            is_ever_changing |=
                matches!(part, Term::Apply(name, _) if lists::EVER_CHANGING.contains(&name.as_str()));
        });
    }
    is_ever_changing
}
