//! What follows when a value changes or a resource is replaced, with or without a deferred read.

use hcl_deps_check::Root;
use hcl_deps_config::model::Kind;
use hcl_deps_impact::forecast::{Action, Prediction, Spot, following_from};
use hcl_deps_semantics::explanation::{Note, Section};
use hcl_deps_semantics::graph::NodeId;
use hcl_deps_semantics::wording::counted;

/// Empty for a block that has neither a value to edit nor an object to replace.
pub(super) fn cascade(root: &Root, node: NodeId) -> Vec<Section> {
    let address = root.graph.address_of(node);
    let subject = match root.graph.kind(node) {
        _ if !root.flow.is_live(node) => return Vec::new(),
        Kind::Resource => format!("Replacing {address}"),
        Kind::Variable | Kind::Local | Kind::Output => format!("A change to {address}"),
        _ => return Vec::new(),
    };
    let mut predictions = following_from(root, node);
    predictions.retain(|prediction| prediction.address != address);
    // Each block comes after the one that sets it off.
    predictions.sort_by_key(|prediction| prediction.chain.len());
    let outcomes = [
        (Action::Fail, "fail the plan at", "block"),
        (Action::Replace, "replace", "resource"),
        (Action::Destroy, "destroy instances of", "resource"),
        (Action::Defer, "defer", "data read"),
        (Action::Update, "update", "resource"),
    ];
    let section = |(action, verb, noun)| {
        let steps = predictions.iter().filter(|one| one.action == action).filter_map(note);
        let steps = Vec::from_iter(steps);
        let title = format!("{subject} may {verb} {}", counted(steps.len(), noun));
        (!steps.is_empty()).then(|| Section::new(title, steps))
    };
    let sections = Vec::from_iter(outcomes.into_iter().filter_map(section));
    match sections.is_empty() {
        true => vec![Section::line(format!("{subject} changes no other resource"))],
        false => sections,
    }
}

fn note(prediction: &Prediction) -> Option<Note> {
    let Spot::Now(at) = prediction.at else { return None };
    let cause = prediction.chain.iter().rev().find(|stage| stage.address != prediction.address);
    let through = cause.filter(|cause| cause.address != prediction.edit().address);
    let through = through.map(|cause| format!(" (through {})", cause.address)).unwrap_or_default();
    Some(Note { at, message: format!("{}{through}", prediction.message()) })
}
