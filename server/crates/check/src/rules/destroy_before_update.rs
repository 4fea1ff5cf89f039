//! `destroy-before-update`: a removed instance is destroyed while another resource still lists it.

use hcl_deps_config::model::{Attribute, Expr, Index, Key, Reference, Role, is_at_most_one};
use hcl_deps_config::{Code, Severity};
use hcl_deps_knowledge::known_pairs::{KnownPair, known_pair};
use hcl_deps_semantics::Semantics;
use hcl_deps_semantics::explanation::Note;
use hcl_deps_semantics::flow::InstanceList;
use hcl_deps_semantics::graph::{Graph, NodeId};
use hcl_deps_semantics::ordering::CountInputs;
use hcl_deps_semantics::sources::definition;
use hcl_deps_semantics::wording::listed;
use hcl_deps_syntax::{Anchor, BinaryOperator, ExprKind, Name};
use rustc_hash::{FxHashMap, FxHashSet};

use super::concerned::Concerned;
use crate::Finding;

const MAX_NOTES: usize = 5;
/// How many locals and inputs are followed to see that a `count` is a mere switch.
const MAX_ALIASES: usize = 8;

pub(super) fn check(semantics: &Semantics, concerned: &Concerned) -> Vec<Finding> {
    let graph = &semantics.graph;
    let mut all = Vec::from_iter(&semantics.flow.instance_lists);
    all.retain(|InstanceList { resource, consumer, argument, .. }| {
        concerned.contains(*resource)
            && semantics.flow.is_live(*resource)
            && semantics.create_first.of(*resource).is_none()
            && semantics.flow.is_live(*consumer)
            && !graph.item(*consumer).ignores_changes_to(argument)
    });
    all.sort_by_key(|list| (list.resource, list.consumer, list.repeated));

    let mut counts = CountInputs::new(semantics);
    // One argument often lists many resources, and asking a provider's table takes time.
    let mut answers = FxHashMap::default();
    let mut forces = |consumer: NodeId, argument: &Name| {
        let ask = || graph.type_facts(consumer).forces_replacement(argument);
        *answers.entry((consumer, argument.clone())).or_insert_with(ask)
    };
    let mut findings = Vec::new();
    for of_resource in all.chunk_by(|a, b| a.resource == b.resource) {
        let consumers: FxHashSet<_> = of_resource.iter().map(|list| list.consumer).collect();
        let mut updated: Vec<&InstanceList> = of_resource
            .chunk_by(|a, b| a.consumer == b.consumer)
            .filter(|uses| {
                !uses.iter().any(|list| is_replaced(graph, list, &consumers, &mut forces))
            })
            .filter_map(|uses| {
                uses.iter().copied().find(|list| outlives_a_key(graph, &mut counts, list))
            })
            .collect();
        updated.sort_by_cached_key(|list| pair_of(graph, list).is_none());
        findings.extend(updated.first().map(|worst| finding(graph, worst, &updated)));
    }
    findings
}

fn pair_of(graph: &Graph, list: &InstanceList) -> Option<&'static KnownPair> {
    known_pair(graph.type_name(list.resource), graph.type_name(list.consumer))
}

/// A consumer that is replaced is destroyed before the instance is.
fn is_replaced(
    graph: &Graph,
    list: &InstanceList,
    consumers: &FxHashSet<NodeId>,
    forces: &mut impl FnMut(NodeId, &Name) -> bool,
) -> bool {
    let InstanceList { resource, repeated, consumer, .. } = *list;
    if forces(consumer, &list.argument) {
        return true;
    }
    let sources: Vec<_> =
        graph.references(repeated).filter(|(r, _)| r.role == Role::Instances).collect();
    // Such as `keys(resource)`, or the one variable that the keys come from.
    let follows_the_keys = |(reference, target): (&Reference, Option<NodeId>)| {
        let is_named =
            |node, attribute| target == node && reference.attribute.as_ref() == attribute;
        let is_source =
            matches!(sources[..], [(only, node)] if is_named(node, only.attribute.as_ref()));
        reference.role == Role::Argument
            && reference.index == Index::None
            && (is_source || is_named(Some(repeated), None))
    };
    let replaces =
        |(reference, target): (&Reference, Option<NodeId>)| match (reference.role, target) {
            // The removal of an instance triggers nothing by itself.
            (Role::ReplaceTrigger, Some(trigger)) if trigger != resource => {
                consumers.contains(&trigger) || graph.references(trigger).any(follows_the_keys)
            }
            _ => follows_the_keys((reference, target)) && forces(consumer, &reference.member),
        };
    graph.references(consumer).any(replaces)
}

/// A block with at most one instance loses it only when it is switched off, and then so may the
/// consumer be.
fn outlives_a_key(graph: &Graph, counts: &mut CountInputs, list: &InstanceList) -> bool {
    let InstanceList { repeated, consumer, .. } = *list;
    let instances = graph.item(repeated).repetition();
    !instances.is_some_and(|instances| is_switch(graph, repeated, &instances.value, MAX_ALIASES))
        || counts.can_be_empty_beside(repeated, &[consumer])
}

fn is_switch(graph: &Graph, block: NodeId, instances: &Expr, aliases: usize) -> bool {
    is_at_most_one(instances, &|key| {
        let Some(named) = graph.find(graph.scope_of(block), key).filter(|_| aliases > 0) else {
            return false;
        };
        let is_given_one =
            |(writer, given): (_, &Attribute)| is_switch(graph, writer, &given.value, aliases - 1);
        let validations = graph.item(named).body().blocks_of("validation");
        validations
            .filter_map(|it| it.body.value("condition"))
            .any(|it| allows_one_at_most(it, key))
            || (!graph.is_input(named) && definition(graph, named).is_some_and(is_given_one))
    })
}

/// Such as `contains([0, 1], var.replicas)` or `var.replicas <= 1`.
fn allows_one_at_most(condition: &Expr, variable: &Key) -> bool {
    let is_it = |it: &Expr| it.to_string() == variable.to_string();
    let is_below =
        |it: &Expr, limit: f64| matches!(it.kind, ExprKind::Number(number) if number < limit);
    let allows = |part: &Expr| allows_one_at_most(part, variable);
    match &condition.kind {
        ExprKind::Binary(BinaryOperator::And, both) => both.iter().any(allows),
        ExprKind::Binary(BinaryOperator::Or, both) => both.iter().all(allows),
        ExprKind::Binary(BinaryOperator::Equal | BinaryOperator::LessOrEqual, both) => {
            is_it(&both[0]) && is_below(&both[1], 2.0)
        }
        ExprKind::Binary(BinaryOperator::Less, both) => is_it(&both[0]) && is_below(&both[1], 3.0),
        ExprKind::Call(call) if let ("contains", [all, it]) = (&*call.name, &*call.arguments) => {
            is_it(it)
                && !all.elements().is_empty()
                && all.elements().iter().all(|it| is_below(it, 2.0))
        }
        _ => false,
    }
}

fn finding(graph: &Graph, worst: &InstanceList, updated: &[&InstanceList]) -> Finding {
    let InstanceList { resource, repeated, consumer, .. } = *worst;
    let (address, key) = (graph.address(repeated), &graph.item(resource).key);
    let removed = match repeated == resource {
        true => format!("an instance removed from {address}"),
        false => format!("when an instance is removed from {address}, its {key}"),
    };
    let code = Code::DestroyBeforeUpdate;
    let mut help = format!(
        "set create_before_destroy on {key}, and apply that before removing one (hcl-deps fix --rule {code})"
    );
    let (severity, outcome) = match pair_of(graph, worst) {
        Some(pair) => {
            help += &format!("; reported in {}", pair.source);
            let consumer = graph.address(consumer);
            (Severity::Warning, format!("{consumer} still lists it, and the API refuses that"))
        }
        None => {
            let consumers = listed(updated.iter().map(|list| graph.address(list.consumer)), "and");
            let verb = if updated.len() == 1 { "lists" } else { "list" };
            (Severity::Hint, format!("{consumers} still {verb} it, which some APIs refuse"))
        }
    };
    let message = format!("{removed} is destroyed while {outcome}");
    let mut finding = Finding::new(graph, resource, code, severity, message).with_help(help);
    finding.label = "destroyed first".to_owned();
    if let Some(instances) = graph.item(repeated).repetition().filter(|_| repeated != resource) {
        finding =
            finding.with_note(instances.at, format!("each key of {address} has its own instance"));
    }
    let uses = updated.iter().map(|it| (it.consumer, &it.argument, it.at));
    finding.with_notes(updated_afterwards(graph, uses))
}

/// A note at each of the first few arguments that hold the destroyed object.
pub(super) fn updated_afterwards<'a>(
    graph: &Graph,
    uses: impl Iterator<Item = (NodeId, &'a Name, Anchor)>,
) -> impl Iterator<Item = Note> {
    uses.take(MAX_NOTES).map(|(user, argument, at)| Note {
        at,
        message: format!("{argument} of {} is updated afterwards", graph.address(user)),
    })
}
