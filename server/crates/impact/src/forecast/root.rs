//! The forecast for one root: which of its deployments the change reaches, and what is known
//! before any is planned.

use std::rc::Rc;
use std::sync::Arc;

use hcl_deps_config::project::Deployment;
use hcl_deps_semantics::graph::{Delta, Graph};
use hcl_deps_semantics::waits::Waits;
use hcl_deps_syntax::Anchor;

use super::account::{Entries, RootAccount};
use super::applied::{AppliedRoot, Variant};
use super::counterparts::{Counterpart, counterparts, renamed_root};
use super::outputs::Export;
use super::plans::{Exports, Gathered, Plans};
use super::rejections::{mended, rejections, unreadable_input, unset_variables};
use super::upstream::Producers;
use super::{blind_spots, units, unplanned};
use crate::report::{BlindSpot, Forecast, Prediction, Spot};
use crate::simulation::{Action, Edit};

pub(super) struct Outcome {
    /// `None` if the change does not reach the root.
    pub forecast: Option<Arc<Forecast>>,
    pub entries: Entries,
    exports: Exports,
}

impl Outcome {
    pub fn exports_of(&self, deployment: usize, variant: Variant) -> &[Export] {
        let of = |variant| self.exports.get(&(deployment, variant));
        of(variant).or_else(|| of(Variant::Defaults)).map_or(&[], Vec::as_slice)
    }
}

/// `applied` is `None` for a new root.
pub(super) fn outcome(
    applied: Option<&AppliedRoot>,
    graph: &Graph,
    producers: Producers,
) -> Outcome {
    let comparison = producers.comparison;
    let old = applied.map(|it| (&it.graph, comparison.applied.project()));
    let versions = old.into_iter().chain([(graph, comparison.now)]);
    let mut account = RootAccount::new(comparison.changes, &comparison.other_files, versions);
    let mut all = Gathered::default();
    let is_edited = compare(applied, graph, producers, &mut account, &mut all);

    let Gathered { merged, mut blind_spots, last_reason, mut exports, .. } = all;
    let entries = account.close(graph, &mut blind_spots);
    let mut forecast = Forecast {
        blind_spots,
        ..Forecast::empty(graph.root.path.clone(), graph.deployments.len())
    };
    merged.fill(&mut forecast);
    let last_reason = last_reason.filter(|_| !forecast.needs_plan());
    forecast.blind_spots.extend(last_reason);

    // A plan that fails is not applied.
    for failure in
        forecast.predictions.iter().filter(|it| it.action.fails_the_plan() && it.is_certain)
    {
        let is_spared = |it: &Deployment| {
            it.environment.as_ref().is_some_and(|name| !failure.environments.contains(name))
        };
        exports.retain(|&(index, _), _| is_spared(&graph.deployments[index]));
    }
    // Most roots are not reached, and their calls need no counting.
    let is_reached = is_edited || forecast.needs_plan();
    let forecast = is_reached.then(|| Forecast { calls: graph.calls(), ..forecast }.into());
    Outcome { forecast, entries, exports }
}

/// Whether the configuration or the inputs are edited.
fn compare(
    applied: Option<&AppliedRoot>,
    graph: &Graph,
    producers: Producers,
    account: &mut RootAccount,
    all: &mut Gathered,
) -> bool {
    let (old, comparison) = (applied.map(|it| &it.graph), producers.comparison);
    let (data_files, is_withheld) = (comparison.now.data_files(), &*comparison.changes.is_withheld);
    let mut reached = counterparts(old, graph, &mut all.blind_spots);
    if let Some((from, is_sure)) = comparison.renamed.get(&graph.root.path) {
        all.blind_spots.extend(renamed_root(graph, from, *is_sure));
        reached.iter_mut().for_each(|it| it.is_guess |= !is_sure);
    }
    let is_guess =
        old.into_iter().chain([graph]).any(|it| it.unit().is_some_and(|it| it.source.is_guess));
    reached.iter_mut().for_each(|it| it.is_guess |= is_guess);
    if let Some(AppliedRoot { graph: old, data_files: old_files, .. }) = applied {
        all.blind_spots.extend(unplanned::versions(old, graph, [&**old_files, &**data_files]));
        for now in graph.deployments.iter() {
            all.merged.add(now, Vec::from_iter(unreadable_input(old, now).map(Rc::new)));
        }
    }

    let delta = old.map(|old| Delta::new(old, graph));
    let has_edits = delta.as_ref().is_none_or(has_edits);
    let has_other_inputs = |it: &Counterpart| {
        it.before.as_ref().is_none_or(|old| !old.has_inputs_of(&graph.deployments[it.index]))
    };
    let is_edited = has_edits || reached.iter().any(has_other_inputs);
    if !has_edits && !account.has_unread() && !graph.nodes().any(|it| graph.item(it).reads_files) {
        let has_imports =
            |it: &Counterpart| !producers.imports(&graph.root.path, it.index).is_empty();
        reached.retain(|it| has_other_inputs(it) || has_imports(it));
    }
    if reached.is_empty() || (is_edited && note_faults(old, graph, all)) {
        return is_edited;
    }
    all.merged
        .add(&graph.deployments[0], units::refusals(old, graph).into_iter().map(Rc::new).collect());
    if let Some(spot) = old.and_then(|old| units::not_comparable(old, graph)) {
        all.blind_spots.push(spot);
        return true;
    }

    let mut refused = if has_edits { rejections(old, graph, is_withheld) } else { Vec::new() };
    refused.iter_mut().for_each(|it| it.is_certain &= !is_guess);
    for Counterpart { index, before, .. } in &reached {
        let (now, mut own) = (&graph.deployments[*index], refused.clone());
        if let Some((old, before)) = old.zip(before.as_ref()) {
            own.extend(unset_variables(old, graph, [before, now], &mut all.blind_spots));
        }
        all.merged.add(now, own.into_iter().map(Rc::new).collect());
    }
    let (waits, touched) = (&Waits::new(graph), account.touched().into());
    let edit = Edit { graph, waits, delta: delta.as_ref(), data_files, touched, supposed: None };
    Plans { applied, edit, producers }.gather(&reached, account, all);

    let reason = match old {
        Some(old) if has_edits => {
            all.blind_spots.splice(..0, unplanned::edits(old, graph, !all.merged.moved.is_empty()));
            mended(old, graph, is_withheld)
        }
        Some(_) => None,
        None => {
            let at =
                graph.unit().map(|it| it.at).or_else(|| Some(graph.root.module.backend()?.header));
            at.map(|at| {
                BlindSpot::new(Spot::Now(at), "this root is new, and has no state yet".to_owned())
            })
        }
    };
    all.last_reason = reason.or(all.last_reason.take());
    is_edited
}

/// In the configuration.
fn has_edits(delta: &Delta) -> bool {
    let (old, new) = (delta.old, delta.new);
    let same_modules = old.scopes().zip(new.scopes()).all(|((_, a), (_, b))| {
        Arc::ptr_eq(&a.module, &b.module) || a.module.files == b.module.files
    });
    !(same_modules && old.node_count() == new.node_count() && delta.changed.is_clear())
}

/// True if a file cannot be read whole in just one version: its blocks would seem to come or go.
fn note_faults(old: Option<&Graph>, graph: &Graph, all: &mut Gathered) -> bool {
    let now = blind_spots::faulty_files(graph);
    let before = old.map(blind_spots::faulty_files).unwrap_or_default();
    let spot = |at, message: &str, version| {
        BlindSpot::new(
            at,
            format!("a file has a fault{version}, so the root cannot be compared: {message}"),
        )
    };
    let only_in = |own: &[(Anchor, &str)], other: &[(Anchor, &str)]| {
        own.iter()
            .find(|fault| !other.contains(fault))
            .map(|&(at, message)| (at, message.to_owned()))
    };
    if let Some((at, message)) = only_in(&now, &before) {
        let reason = format!("a file has a fault: {message}");
        let failure = Prediction::of_failure(Action::Reject, false, Spot::Now(at), reason);
        all.merged.add(&graph.deployments[0].freed(), vec![failure.into()]);
    } else if let Some((at, message)) = only_in(&before, &now) {
        all.blind_spots.push(spot(Spot::Before(at), &message, " at that revision"));
    } else {
        let partly = |&(at, _): &(Anchor, &str)| {
            BlindSpot::new(
                Spot::Now(at),
                "this file cannot be read whole, so a change to it may be missed".to_owned(),
            )
        };
        all.blind_spots.extend(now.iter().map(partly));
        return false;
    }
    true
}
