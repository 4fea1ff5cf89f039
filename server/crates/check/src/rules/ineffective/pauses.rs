//! A pause or a script that runs once, although it is there for a resource that may be replaced.
//!
//! ```hcl
//! resource "time_sleep" "propagation" {
//!   create_duration = "30s"
//!   depends_on      = [aws_iam_role.app] # a new role gets no pause
//! }
//! ```

use hcl_deps_config::model::{Item, Kind, Reference, Role};
use hcl_deps_config::{Code, Severity};
use hcl_deps_knowledge::lists;
use hcl_deps_semantics::Semantics;
use hcl_deps_semantics::evidence::{Term, Terms};
use hcl_deps_semantics::graph::NodeId;
use hcl_deps_semantics::wording::listed;

use crate::{Awaited, Finding};

pub(in crate::rules) fn check(semantics: &Semantics, terms: &Terms) -> Vec<Finding> {
    let blocks = semantics.graph.with_depends_on(&[Kind::Resource]);
    let live = blocks.filter(|&node| semantics.flow.is_live(node));
    live.filter_map(|node| judge(semantics, terms, node)).collect()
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
    let is_trigger = |it: &Reference| {
        it.role == Role::ReplaceTrigger || lists::TRIGGERS.contains(&it.member.as_str())
    };
    let is_tied = graph.dependencies(block).iter().any(|edge| {
        graph.reference(block, edge.via).is_some_and(is_trigger)
            && semantics.flow.reaches_managed(edge.node)
    });
    let is_replaceable = |node| semantics.can_change(node) && !is_made_once(terms, node);
    let mut entries = Vec::from_iter(graph.entries(block));
    entries.retain(|(edge, _)| graph.with_contents(graph.declared(edge.node)).any(is_replaceable));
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
    let help =
        format!("if it should {verb} again then, make an id of {targets} one of its triggers");
    Some(finding.awaiting(awaited).pointing_at(at, "triggers nothing").with_help(help))
}

/// Without triggers, nothing replaces a pause or a script.
fn is_made_once(terms: &Terms, block: NodeId) -> bool {
    let item = terms.graph.item(block);
    lists::MADE_ONCE.contains(&item.key.type_name.as_str())
        && item.lifecycle("replace_triggered_by").is_none()
        && !lists::TRIGGERS.iter().any(|name| terms.sets(block, name))
}

fn runs_every_time(terms: &Terms, block: NodeId) -> bool {
    let functions = &*lists::EVER_CHANGING;
    let changes = |part: &Term| matches!(part, Term::Apply(it, _) if functions.contains(&&**it));
    lists::TRIGGERS.iter().flat_map(|name| terms.written(block, name)).any(|trigger| {
        let text = trigger.to_string();
        functions.iter().any(|function| text.contains(&format!("{function}()")))
            || terms.of(block, trigger).any(changes)
    })
}
