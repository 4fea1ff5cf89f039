//! The forecast for an edit that nobody has made, which `explain` asks about.

use std::rc::Rc;

use hcl_deps_semantics::Semantics;
use hcl_deps_semantics::graph::{Delta, NodeId};

use super::chains::Chains;
use super::predictions;
use crate::report::Prediction;
use crate::simulation::{Action, Edit, Run, SimulatedState};

/// What follows if a resource is replaced, or if a variable, local or output gets another value.
/// The root's variables are free, so it holds for any way to run the root.
pub fn following_from(semantics: &Semantics, node: NodeId) -> Vec<Prediction> {
    let (graph, data_files) = (&semantics.graph, &semantics.evaluation.inputs.data_files);
    let (deployment, same) = (semantics.deployment().freed(), Delta::new(graph, graph));
    let applied = SimulatedState::applied(graph, deployment.clone(), data_files.clone(), None);
    let runs = [Run { applied: Some(&applied), deployment }];
    let edit = Edit {
        graph,
        waits: &semantics.waits,
        delta: Some(&same),
        data_files,
        touched: Default::default(),
        supposed: Some(node),
    };
    let of_plan = |plan| {
        let chains = &mut Chains::new(&plan, Some(node), &[], Default::default());
        predictions::predictions(&plan, Action::Create, chains, &mut Default::default())
    };
    let mut all = Vec::from_iter(edit.plans(&runs).flat_map(of_plan).map(Rc::unwrap_or_clone));
    all.sort_by_cached_key(|it| (it.action, it.address.to_string()));
    all
}
