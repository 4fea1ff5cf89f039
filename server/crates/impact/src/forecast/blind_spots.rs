//! Says which parts of a change have effects that the files do not show.

use std::rc::Rc;

use hcl_deps_config::model::{Expr, Item, Kind, Role, split_target};
use hcl_deps_knowledge::type_names::is_connection;
use hcl_deps_semantics::graph::{Edge, Graph, NodeId};
use hcl_deps_semantics::sources::Part;
use hcl_deps_syntax::{Anchor, ExprKind};
use rustc_hash::FxHashSet;

use super::chains::Chains;
use super::doubts::values_not_given;
use super::parts::{Pair, differs};
use super::unanswered::unanswered;
use crate::report::{BlindSpot, Prediction, Spot};
use crate::simulation::{Action, Plan, Reason, SimulatedState, changed_arguments, is_default_tags};

/// The first problem of each file that has one.
pub(super) fn faulty_files(graph: &Graph) -> Vec<(Anchor, &str)> {
    let mut seen = FxHashSet::default();
    let files = graph.scopes().flat_map(|(_, scope)| &scope.module.files);
    let faults =
        files.filter_map(|file| Some((Anchor::of_problem(file.id, 0), &*file.problems.first()?.1)));
    faults.filter(|(at, _)| seen.insert(*at)).collect()
}

pub(super) fn of_plan(
    plan: &Plan,
    chains: &Chains,
    predictions: &[Rc<Prediction>],
) -> Vec<BlindSpot> {
    let graph = &plan.now.graph;
    let mut spots = Vec::new();
    let mut told = FxHashSet::default();
    for change in &plan.changes {
        let Some(node) = change.node.filter(|&node| !told.contains(&(node, change.action))) else {
            continue;
        };
        let address = || graph.address(node);
        let message = match (graph.kind(node), change.action, &change.reason) {
            (_, _, Reason::OtherRelease(argument)) => {
                format!(
                    "{} has another {argument}, and what that release changes is not seen",
                    address()
                )
            }
            (Kind::CallEnd, Action::Update, Reason::Argument(input)) => {
                format!(
                    "{} is not on disk, so what the change to its {input} does is not seen",
                    address()
                )
            }
            (Kind::CallEnd, Action::Create, _) => {
                format!("{} is not on disk, so what it creates is not seen", address())
            }
            (Kind::Unseen, Action::Defer, _) => format!(
                "{} is not on disk, and any lookup in it is deferred, because it waits for {}",
                address(),
                change.after.map(|id| chains.address(&plan.changes[id])).unwrap_or_default()
            ),
            _ => continue,
        };
        told.insert((node, change.action));
        let advice = matches!(change.reason, Reason::OtherRelease(_))
            .then_some("`hcl-deps get --since REV` downloads both releases");
        spots.push(BlindSpot { at: chains.place(change), message, advice });
    }
    spots.extend(unanswered(plan));
    spots.extend(super::units::other_settings(plan));
    if let Some(applied) = plan.applied {
        spots.extend(graph.nodes().filter_map(|node| other_provider(applied, &plan.now, node)));
    }
    if let Some(SimulatedState { graph: old, .. }) = plan.applied {
        let is_in_use = |it: &Edge| graph.node_with(old.key(it.node)).is_some();
        let gone = old.nodes_of(Kind::Provider).filter(|&it| {
            graph.node_with(old.key(it)).is_none()
                && old.dependents(it).iter().any(|it| old.kind(it.node).has_type() && is_in_use(it))
        });
        spots.extend(gone.map(|it| {
            let message = format!(
                "{} is deleted, so the plan may look for objects in another place",
                old.address(it)
            );
            BlindSpot::new(Spot::Before(old.item(it).header()), message)
        }));
    }
    spots.extend(plan.applied.into_iter().flat_map(|it| {
        graph.nodes_of(Kind::Call).filter_map(|call| computed_source(it, &plan.now, call))
    }));
    spots.extend(values_not_given(plan, predictions));
    spots
}

/// An expression that the change reaches, and that is an error in both versions. It can be none with
/// the real values, since one of those was applied.
pub(super) fn not_evaluated(plan: &Plan) -> Option<BlindSpot> {
    let (applied, graph) = (plan.applied?, &plan.now.graph);
    graph.nodes().find_map(|node| {
        let (at, was) = (plan.now.outcome(node).error?, applied.graph.node_with(graph.key(node))?);
        (!std::ptr::eq(applied.outcome(was), plan.now.outcome(node))).then_some(())?;
        let message = format!(
            "an expression in {} cannot be evaluated, so what the change does to it is not seen",
            graph.address(node)
        );
        Some(BlindSpot::new(Spot::Now(at), message))
    })
}

/// A block with a validation or a condition that tests a value which changes.
pub(super) fn retested(plan: &Plan) -> Option<BlindSpot> {
    let (applied, graph) = (plan.applied?, &plan.now.graph);
    let has_other_value = |now: NodeId| {
        applied.graph.node_with(graph.key(now)).is_none_or(|was| {
            !std::ptr::eq(applied.outcome(was), plan.now.outcome(now))
                && differs(
                    [applied, &plan.now],
                    Pair { now, before: Some(was) },
                    &Part::Value(Vec::new()),
                )
        })
    };
    let mut blocks =
        graph.nodes().filter(|&it| graph.kind(it) != Kind::Check && graph.declared(it) == it);
    blocks.find_map(|node| {
        let mut tested = graph
            .references(node)
            .filter(|it| it.0.role == Role::Condition && it.0.member != "prevent_destroy");
        let (reference, _) = tested.find(|it| it.1.is_some_and(has_other_value))?;
        let message =
            format!("a condition of {} tests another value, and may fail", graph.address(node));
        Some(BlindSpot::new(Spot::Now(reference.at), message))
    })
}

/// A call whose `source` or `version` is made from a variable or local that gets another value.
fn computed_source(
    applied: &SimulatedState,
    now: &SimulatedState,
    call: NodeId,
) -> Option<BlindSpot> {
    let graph = &now.graph;
    let is_changed = |expr: &Expr| {
        let ExprKind::Traversal(root, steps) = &expr.kind else { return false };
        let named =
            split_target(root, steps).and_then(|(key, _)| graph.find(graph.scope_of(call), &key));
        named.is_some_and(|node| {
            let pair = Pair { now: node, before: applied.graph.node_with(graph.key(node)) };
            differs([applied, now], pair, &Part::Value(Vec::new()))
        })
    };
    // Where both modules are on disk, the plan has compared them.
    let module =
        |graph: &Graph, call| graph.scope(graph.callee(call)?).path().map(ToOwned::to_owned);
    let earlier =
        applied.graph.node_with(graph.key(call)).and_then(|it| module(&applied.graph, it));
    earlier.zip(module(graph, call)).is_none_or(|(old, new)| old == new).then_some(())?;
    let mut written =
        ["source", "version"].into_iter().filter_map(|name| graph.item(call).meta(name));
    let edited = written.find(|it| it.value.any(&is_changed))?;
    let message = format!(
        "{} may have another {}, and what that changes is not seen",
        graph.address(call),
        edited.name
    );
    Some(BlindSpot::new(Spot::Now(edited.at), message))
}

/// A provider that connects elsewhere, or a block that picks another one.
fn other_provider(
    applied: &SimulatedState,
    now: &SimulatedState,
    node: NodeId,
) -> Option<BlindSpot> {
    let graph = &now.graph;
    let kind = graph.kind(node);
    (kind == Kind::Provider
        || (matches!(kind, Kind::Resource | Kind::Call) && !now.slots(node).is_empty()))
    .then_some(())?;
    let Some(earlier) = applied.graph.node_with(graph.key(node)) else {
        // Blocks that were applied without it had the provider's defaults.
        let is_applied = |it: &Edge| applied.graph.node_with(graph.key(it.node)).is_some();
        (kind == Kind::Provider && graph.dependents(node).iter().any(is_applied)).then_some(())?;
        let message = format!(
            "{} is added, so the plan may look for objects in another place",
            graph.address(node)
        );
        return Some(BlindSpot::new(Spot::Now(graph.item(node).header()), message));
    };
    let (old, new) = (applied.graph.item(earlier), graph.item(node));
    let (at, what) = if kind == Kind::Provider {
        let (olds, news) =
            applied.outcome(earlier).values.first().zip(now.outcome(node).values.first())?;
        let changed = changed_arguments(&Default::default(), olds, news);
        let paths = changed.into_iter().map(|one| one.path).filter(|it| !is_default_tags(it));
        let path = paths.min_by_key(|path| !is_connection(path))?;
        let at = super::written::argument(new, &path).first().map_or(new.header(), |it| it.at);
        if !is_connection(&path) {
            let message = format!(
                "{path} of {} changes, and what that does is not seen",
                graph.address(node)
            );
            return Some(BlindSpot::new(Spot::Now(at), message));
        }
        (at, format!("{path} of {} changes", graph.address(node)))
    } else {
        (!std::ptr::eq(old, new)).then_some(())?;
        let name = if kind == Kind::Call { "providers" } else { "provider" };
        let pairs = |item: &Item| match item.meta(name).map(|it| &it.value) {
            Some(Expr { kind: ExprKind::Object(items), .. }) => Vec::from_iter(
                items.iter().map(|(key, value)| (key.to_string(), value.to_string())),
            ),
            other => vec![(String::new(), other.map(ToString::to_string).unwrap_or_default())],
        };
        let (olds, news) = (pairs(old), pairs(new));
        // Passing one more provider to a module moves nothing that exists.
        let has_other_source = |(name, source): &(String, String)| {
            let before = olds.iter().find(|it| it.0 == *name).map_or(name, |it| &it.1);
            before != source && !(name.contains('.') && before == name)
        };
        let is_dropped =
            |old: &(String, String)| old.0 != old.1 && news.iter().all(|new| new.0 != old.0);
        (news.iter().any(has_other_source) || olds.iter().any(is_dropped)).then_some(())?;
        (
            new.meta(name).map_or(new.header(), |it| it.at),
            format!("{} uses another provider", graph.address(node)),
        )
    };
    let message = format!("{what}, so the plan may look for its objects in another place");
    Some(BlindSpot::new(Spot::Now(at), message))
}
