//! Says which parts of a change have effects that the files do not show.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use hcl_deps_config::model::{Kind, Module};
use hcl_deps_config::project::DataFiles;
use hcl_deps_knowledge::type_names::is_connection;
use hcl_deps_knowledge::{LockedProvider, locked_providers};
use hcl_deps_semantics::evaluation::given;
use hcl_deps_semantics::graph::{Graph, NodeId, ScopeId};
use hcl_deps_semantics::wording::listed;
use hcl_deps_syntax::Anchor;
use rustc_hash::FxHashSet;

use super::chains::Chains;
use super::written::{all_of, first_edited};
use crate::report::{BlindSpot, Prediction, Spot};
use crate::simulation::{Action, Plan, Reason, SimulatedState, changed_arguments};

const LOCK_FILE: &str = ".terraform.lock.hcl";

/// The first problem of each file that has one.
pub(super) fn faulty_files(graph: &Graph) -> Vec<(Anchor, &str)> {
    let mut seen = FxHashSet::default();
    let files = graph.scopes().flat_map(|(_, scope)| &scope.module.files);
    let faults =
        files.filter_map(|file| Some((Anchor::of_problem(file.id, 0), &*file.problems.first()?.1)));
    faults.filter(|(at, _)| seen.insert(*at)).collect()
}

/// Those that hold in every deployment: of settings, versions and backends.
pub(super) fn of_settings(
    old: &Graph,
    new: &Graph,
    [applied, now]: [&dyn DataFiles; 2],
) -> Vec<BlindSpot> {
    let mut spots = Vec::new();
    for (_, scope) in new.scopes() {
        let earlier = match scope.call {
            Some(call) => old.node_with(new.key(call)).and_then(|call| old.callee(call)),
            None => Some(ScopeId::ROOT),
        };
        let earlier =
            earlier.map(|it| &old.scope(it).module).filter(|it| !Arc::ptr_eq(it, &scope.module));
        spots.extend(earlier.into_iter().flat_map(|old| edited_settings(old, &scope.module)));
    }
    let path = new.root.path.join(LOCK_FILE);
    if let Some((old, new)) = applied.read(&path).zip(now.read(&path)) {
        let old = locked_providers(&old);
        let is_other = |new: &LockedProvider| {
            old.iter().any(|old| old.name == new.name && old.version != new.version)
        };
        let others = locked_providers(&new).into_iter().filter(is_other);
        spots.extend(others.map(|LockedProvider { name, line, .. }| {
            BlindSpot::new(
                Spot::Line(path.as_path().into(), line),
                format!(
                    "the provider {name} is locked at another version, which may plan differently"
                ),
            )
        }));
    }
    spots
}

fn edited_settings(old: &Module, new: &Module) -> Vec<BlindSpot> {
    let [olds, news] =
        [old, new].map(|it| Vec::from_iter(it.blocks_of("terraform").flat_map(all_of)));
    let edited = news.iter().filter(|one| {
        !matches!(first_edited(&olds, std::slice::from_ref(one)), Ok(None) | Err(()))
    });
    let spot = |one: &super::written::Written| {
        let message = match one.path.split_once('.')? {
            // A provider that is new has only new resources.
            ("required_providers", name) if olds.iter().any(|old| old.path == one.path) => {
                format!("the provider {name} may get another version, which may plan differently")
            }
            ("backend" | "cloud", _) => {
                "the backend is edited, so the plan may start from another state".to_owned()
            }
            _ => return None,
        };
        Some(BlindSpot::new(Spot::Now(one.at), message))
    };
    let mut spots = Vec::from_iter(edited.filter_map(spot));
    spots.dedup_by(|a, b| a.message == b.message);
    spots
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
            (Kind::Resource, Action::Update, Reason::Argument(path))
                if !graph.type_facts(node).is_measured() =>
            {
                format!(
                    "whether {path} replaces {} is not known: its type is not measured",
                    address()
                )
            }
            _ => continue,
        };
        told.insert((node, change.action));
        spots.push(BlindSpot::new(chains.place(change), message));
    }
    if let Some(applied) = plan.applied {
        spots.extend(graph.nodes().filter_map(|node| other_provider(applied, &plan.now, node)));
    }
    spots.extend(values_not_given(plan, predictions));
    spots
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
    let earlier = applied.graph.node_with(graph.key(node))?;
    let (old, new) = (applied.graph.item(earlier), graph.item(node));
    let (at, what) = if kind == Kind::Provider {
        let (olds, news) =
            applied.outcome(earlier).values.first().zip(now.outcome(node).values.first())?;
        let changed = changed_arguments(&Default::default(), olds, news);
        let path = changed.into_iter().map(|one| one.path).find(|path| is_connection(path))?;
        let at = super::written::argument(new, &path).first().map_or(new.header(), |it| it.at);
        (at, format!("{path} of {} changes", graph.address(node)))
    } else {
        (!std::ptr::eq(old, new)).then_some(())?;
        let name = if kind == Kind::Call { "providers" } else { "provider" };
        let pairs = |item: &hcl_deps_config::model::Item| match item.meta(name).map(|it| &it.value)
        {
            Some(hcl_deps_config::model::Expr {
                kind: hcl_deps_syntax::ExprKind::Object(items),
                ..
            }) => Vec::from_iter(
                items.iter().map(|(key, value)| (key.to_string(), value.to_string())),
            ),
            other => vec![(String::new(), other.map(ToString::to_string).unwrap_or_default())],
        };
        let news = pairs(new);
        // Passing one more provider to a module moves nothing that exists.
        pairs(old)
            .iter()
            .any(|old| news.iter().any(|new| new.0 == old.0 && new.1 != old.1))
            .then_some(())?;
        (
            new.meta(name).map_or(new.header(), |it| it.at),
            format!("{} uses another provider", graph.address(node)),
        )
    };
    let message = format!("{what}, so the plan may look for its objects in another place");
    Some(BlindSpot::new(Spot::Now(at), message))
}

/// The root's variables without a value that lie behind harm which is in doubt.
fn values_not_given(plan: &Plan, predictions: &[Rc<Prediction>]) -> Option<BlindSpot> {
    let graph = &plan.now.graph;
    predictions.iter().find(|one| !one.is_certain && one.action <= Action::Destroy)?;
    let doubtful = plan.changes.iter().filter(|it| !it.is_certain && it.after.is_none());
    let behind =
        graph.with_ancestors(BTreeSet::from_iter(doubtful.filter_map(|change| change.node)));
    let is_free = |&node: &NodeId| {
        behind[node.index()] && given(graph.item(node), &plan.now.deployment).is_none()
    };
    let free = Vec::from_iter(graph.inputs().filter(is_free));
    let names = listed(free.iter().map(|&node| graph.address(node)), "and");
    let (at, advice) = (
        Spot::Now(graph.item(*free.first()?).header()),
        Some("--var-file or --var may settle what is in doubt"),
    );
    Some(BlindSpot { at, message: format!("no value is given for {names}"), advice })
}
