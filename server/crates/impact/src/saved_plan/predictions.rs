//! Joins the reasons into chains, and words them as the predictions of a forecast.

use hcl_deps_knowledge::Harm;
use hcl_deps_semantics::explanation::{chain, inherited_wait_notes};
use hcl_deps_semantics::graph::{Hop, Via};
use hcl_deps_semantics::policy::{harm_of_losing, harm_of_type};
use hcl_deps_semantics::wording::listed;
use rustc_hash::FxHashSet;

use super::planned::{ChangeId, Changes, Home, Planned};
use super::reasons::Explanation;
use crate::forecast::{Action, BlindSpot, Forecast, Instances, Prediction, Remedy, Spot, Stage};

pub(super) fn forecast(changes: &Changes, reasons: &[Vec<Explanation>]) -> Forecast {
    let stages =
        |(planned, reasons): (&Planned, &Vec<Explanation>)| stages(changes, planned, reasons);
    let stages = Vec::from_iter(changes.all.iter().zip(reasons).map(stages));
    let lineages = Vec::from_iter((0..reasons.len()).map(|id| lineage(reasons, id)));
    let replacements = (0..reasons.len()).filter(|&id| changes.all[id].action == Action::Replace);
    let causes_of_harm = with_upstream(reasons, replacements);

    let prediction = |(id, planned): (ChangeId, &Planned)| {
        let (reason, lineage) = (&reasons[id][0], &lineages[id]);
        let chain = Vec::from_iter(lineage.iter().rev().flat_map(|&id| stages[id].iter().cloned()));
        // Advice concerns one block, while a rewrite or a moved block also saves all that follows.
        let inherited = lineage.iter().filter_map(|&id| reasons[id][0].remedy.as_ref());
        let inherited = inherited.into_iter().find(|remedy| !matches!(remedy, Remedy::Advice(_)));
        let addresses = planned.instances.iter().map(|it| it.address.clone());
        let plain = Prediction::new(planned.action, true, chain);
        Prediction {
            harm: harm(changes, planned).unwrap_or(plain.harm),
            is_direct: reason.upstream.is_empty(),
            is_surprise: match planned.action {
                Action::Defer => causes_of_harm.contains(&id),
                _ => !reason.is_asked_for,
            },
            argument: reason.argument.clone(),
            instances: vec![Instances::new(addresses, planned.instances.len())],
            moved_from: planned.moved_from().map(|it| it.to_string()),
            reason: because(&reasons[id]),
            remedy: reason.remedy.as_ref().or(inherited).cloned(),
            ..plain
        }
    };
    let mut predictions = Vec::from_iter(changes.all.iter().enumerate().map(prediction));
    predictions.extend(changes.plan.errored.then(|| failure(changes)));
    predictions.sort_by_key(Prediction::gravity);
    Forecast {
        predictions,
        blind_spots: Vec::from_iter(strangers(changes)),
        calls: changes.root.graph.calls(),
        ..Forecast::empty(changes.root.graph.root.path.clone(), 1)
    }
}

/// A change, the one that it mainly follows from, and so on back to the first.
fn lineage(reasons: &[Vec<Explanation>], id: ChangeId) -> Vec<ChangeId> {
    // A plan of another configuration may lead in a circle.
    let mut seen = FxHashSet::default();
    let earlier = |&id: &ChangeId| reasons[id][0].upstream.first().copied();
    std::iter::successors(Some(id), earlier).take_while(|&id| seen.insert(id)).collect()
}

/// These changes, and all that any of their reasons lead back to.
fn with_upstream(
    reasons: &[Vec<Explanation>],
    ids: impl Iterator<Item = ChangeId>,
) -> FxHashSet<ChangeId> {
    let mut pending = Vec::from_iter(ids);
    let mut reached = FxHashSet::from_iter(pending.iter().copied());
    while let Some(id) = pending.pop() {
        let upstream = reasons[id].iter().flat_map(|reason| &reason.upstream);
        pending.extend(upstream.filter(|&&id| reached.insert(id)));
    }
    reached
}

/// From just after the change that it mainly follows from, to the change itself.
fn stages(changes: &Changes, planned: &Planned, reasons: &[Explanation]) -> Vec<Stage> {
    let (graph, reason) = (&changes.root.graph, &reasons[0]);
    let own = planned.home.node(graph);
    // The last stage tells the block's own argument, and nobody wrote that a module holds a block.
    let is_worth_telling =
        |hop: &Hop| hop.edge.via != Via::Member && (reason.wait.is_some() || Some(hop.from) != own);
    let hops = Vec::from_iter(reason.way.iter().rev().copied().filter(is_worth_telling));
    let writers = hops.iter().map(|hop| graph.address_of(hop.from));
    let mut notes = Vec::from_iter(chain(graph, &hops).into_iter().zip(writers));
    if let Some((wait, read)) = reason.wait.zip(own) {
        let borrowings = inherited_wait_notes(graph, read, wait.wait_source).into_iter().rev();
        notes.extend(borrowings.map(|note| (note, planned.address.clone())));
    }
    let stages = notes.into_iter().map(|(note, address)| Stage {
        at: Spot::Now(note.at),
        address,
        message: note.message,
    });
    let last = Stage {
        at: reason.at.map_or_else(|| changes.header(planned), Spot::Now),
        address: planned.address.clone(),
        message: planned.action.sentence(&planned.address.to_string(), true, &because(reasons)),
    };
    stages.chain([last]).collect()
}

fn harm(changes: &Changes, planned: &Planned) -> Option<Harm> {
    let graph = &changes.root.graph;
    // One that is forgotten and created anew loses nothing.
    planned.instances.iter().any(|it| it.has("delete")).then_some(())?;
    Some(match planned.home {
        Home::Block(node) => harm_of_losing(graph, node, None),
        _ => harm_of_type(graph, &planned.address.block()?.type_name),
    })
}

fn because(reasons: &[Explanation]) -> String {
    let mut texts = Vec::new();
    for text in reasons.iter().map(|reason| &*reason.text).filter(|text| !text.is_empty()) {
        if !texts.contains(&text) {
            texts.push(text);
        }
    }
    texts.join(", and because ")
}

fn failure(changes: &Changes) -> Prediction {
    let reason = "the engine could not finish it, so it shows only part of the changes".to_owned();
    let remedy = Some(Remedy::Advice("mend the error that the engine printed".to_owned()));
    Prediction {
        remedy,
        ..Prediction::of_failure(Action::Fail, true, changes.top_of_root.clone(), reason)
    }
}

/// What the plan keeps or makes, although the configuration has no such block.
fn strangers(changes: &Changes) -> Option<BlindSpot> {
    let is_stranger = |planned: &&Planned| {
        matches!(planned.home, Home::Missing(_))
            && !matches!(planned.action, Action::Destroy | Action::Forget)
    };
    let names = listed(changes.all.iter().filter(is_stranger).map(|p| p.address.to_string()), "or");
    (!names.is_empty()).then(|| {
        BlindSpot::new(
            changes.top_of_root.clone(),
            format!("this configuration has no {names}; is it the one that was planned?"),
        )
    })
}
