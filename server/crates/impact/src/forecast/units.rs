//! What the simulation does not show of a Terragrunt unit.

use std::path::Path;
use std::sync::Arc;

use hcl_deps_config::model::{Key, Kind};
use hcl_deps_config::project::UNWEIGHED;
use hcl_deps_semantics::graph::{Graph, NodeId, ScopeId};
use hcl_deps_semantics::links::Links;
use hcl_deps_semantics::sources::Part;
use rustc_hash::FxHashSet;

use super::parts::{Pair, differs};
use crate::report::{BlindSpot, Prediction, Spot};
use crate::simulation::{Action, Plan};

fn setting(key: &Key) -> Option<&str> {
    // The locals of a file such as `setting.hcl` have a colon.
    key.name.strip_prefix(UNWEIGHED).filter(|it| key.kind == Kind::Local && !it.contains(':'))
}

/// One for each setting that gets another value, such as a hook, or the inputs of a module that is
/// not on disk.
pub(super) fn other_settings(plan: &Plan) -> Vec<BlindSpot> {
    let (Some(applied), new) = (plan.applied, &plan.now.graph) else { return Vec::new() };
    let settings = |graph: &Graph| {
        let members = graph.members(ScopeId::ROOT).take_while(|_| graph.unit().is_some());
        Vec::from_iter(members.filter(|&it| setting(&graph.item(it).key).is_some()))
    };
    let spot = |graph: &Graph, node: NodeId, place: fn(_) -> Spot| {
        let (message, advice) = match setting(&graph.item(node).key).unwrap_or_default() {
            "source" => (
                "the unit gets another source, and what that changes is not seen".to_owned(),
                Some("`hcl-deps get --since REV` downloads both releases"),
            ),
            "inputs" => (
                "the unit's inputs change, and not all of its module is on disk".to_owned(),
                Some("`hcl-deps get` downloads a remote source"),
            ),
            "remote_state" => {
                ("remote_state changes, so the plan may start from another state".to_owned(), None)
            }
            name => (format!("{name} of the unit changes, and what that does is not seen"), None),
        };
        BlindSpot { at: place(graph.item(node).header()), message, advice }
    };
    let is_changed = |&now: &NodeId| {
        differs(
            [applied, &plan.now],
            Pair { now, before: applied.graph.node_with(new.key(now)) },
            &Part::Value(Vec::new()),
        )
    };
    let changed = settings(new).into_iter().filter(is_changed).map(|it| spot(new, it, Spot::Now));
    let gone = settings(&applied.graph)
        .into_iter()
        .filter(|&it| new.node_with(applied.graph.key(it)).is_none());
    changed.chain(gone.map(|it| spot(&applied.graph, it, Spot::Before))).collect()
}

/// Where just one version has all of its working copy, the other's blocks would seem to come or go.
pub(super) fn not_comparable(old: &Graph, new: &Graph) -> Option<BlindSpot> {
    (old.root.module.is_partial() != new.root.module.is_partial()).then_some(())?;
    Some(BlindSpot {
        at: new.unit().map(|it| Spot::Now(it.at)).or_else(|| Some(Spot::Before(old.unit()?.at)))?,
        message:
            "only one version of this unit's module is on disk, so what the change does is not seen"
                .to_owned(),
        advice: Some("`hcl-deps get --since REV` downloads both releases"),
    })
}

/// The faults that the change brings. A script may still write a file that is missing.
pub(super) fn refusals(old: Option<&Graph>, new: &Graph) -> Vec<Prediction> {
    let was_there = |why: &String| {
        old.and_then(Graph::unit).is_some_and(|it| it.faults.iter().any(|it| it.1 == *why))
    };
    let faults = new.unit().into_iter().flat_map(|it| &it.faults).filter(|it| !was_there(&it.1));
    faults
        .map(|(at, why)| Prediction::of_failure(Action::Reject, false, Spot::Now(*at), why.clone()))
        .collect()
}

/// For a reader of a root whose outputs may change in a way that we cannot see. `unseen` has those.
pub(super) fn unseen_producers(
    links: &Links,
    graph: impl FnOnce() -> Graph,
    root: &Path,
    unseen: &FxHashSet<Arc<Path>>,
) -> Vec<BlindSpot> {
    let reads = links.all_of(root).filter_map(|link| {
        Some((
            link.read.key,
            link.producers.iter().flatten().find(|it| unseen.contains(&it.root.path))?,
        ))
    });
    let reads = Vec::from_iter(reads);
    let Some(graph) = (!reads.is_empty()).then(graph) else { return Vec::new() };
    let spots = reads.into_iter().filter_map(|(key, producer)| {
        let reader = graph.node_with(key).filter(|&it| !graph.dependents(it).is_empty())?;
        let name = producer.root.path.file_name()?.to_string_lossy();
        let message = format!(
            "{} reads {name}, whose outputs may change in a way that is not seen",
            graph.address(reader)
        );
        Some(BlindSpot::new(Spot::Now(graph.item(reader).header()), message))
    });
    spots.collect()
}
