//! Inlay hints. A block has one answer for each call path, and one hint for all of them.

use std::collections::{BTreeMap, BTreeSet};

use hcl_deps_check::{Analysis, Root};
use hcl_deps_config::model::Kind;
use hcl_deps_impact::forecast::{Action, Forecast, Prediction, Spot};
use hcl_deps_semantics::deferral::Deferral;
use hcl_deps_semantics::explanation::{Section, abridged};
use hcl_deps_semantics::flow::Origin;
use hcl_deps_semantics::graph::NodeId;
use hcl_deps_semantics::ordering::CreateFirst;
use hcl_deps_semantics::ordering::describe::create_first;
use hcl_deps_semantics::waits::WaitKind;
use hcl_deps_semantics::wording::{counted, in_short, listed};
use hcl_deps_syntax::{Anchor, FileId};

use crate::explain;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hint {
    /// The hint is shown at its end.
    pub anchor: Anchor,
    pub label: String,
    pub tooltip: Vec<Section>,
}

/// The nodes of one block, over all call paths and roots.
type Block<'a> = [(&'a Root, NodeId)];

/// In source order.
pub fn hints(analysis: &Analysis, file: FileId) -> Vec<Hint> {
    let of_block = |block: &Block| [deferred_read(block), depends_on(block), inherited_flag(block)];
    let mut hints: Vec<Hint> =
        analysis.blocks_in(file).iter().flat_map(|b| of_block(b)).flatten().collect();
    // An override file can hold the depends_on of a block in this one.
    hints.retain(|hint| hint.anchor.file == file);
    hints
}

/// What an edit elsewhere does to a block.
#[derive(Debug)]
pub struct EditHint<'a> {
    pub anchor: Anchor,
    pub label: String,
    pub predictions: Vec<&'a Prediction>,
}

/// One for each block that the edits defer, or replace through something else.
pub fn hints_of_edits<'a>(
    analysis: &Analysis,
    forecasts: &[(&Root, &'a Forecast)],
) -> Vec<EditHint<'a>> {
    let is_reached = |prediction: &&Prediction| {
        prediction.action == Action::Defer
            || (prediction.action == Action::Replace && !prediction.is_direct)
    };
    let mut blocks = BTreeMap::<Anchor, (Vec<_>, Vec<_>)>::new();
    for &(root, forecast) in forecasts {
        for prediction in forecast.predictions.iter().filter(is_reached) {
            let Some(node) = root.graph.node_at(&prediction.address) else { continue };
            let (nodes, predictions) = blocks.entry(root.graph.item(node).header()).or_default();
            nodes.push((root, node));
            predictions.push(prediction);
        }
    }
    let mut all_calls = BTreeMap::<Anchor, Vec<_>>::new();
    for file in BTreeSet::from_iter(blocks.keys().map(|header| header.file)) {
        for (root, node) in
            analysis.nodes_in(file).filter(|(root, node)| root.graph.kind(*node).has_type())
        {
            all_calls.entry(root.graph.item(node).header()).or_default().push((root, node));
        }
    }
    let hint = |(anchor, (nodes, predictions)): (Anchor, (Vec<_>, Vec<&'a Prediction>))| {
        let what = match (predictions[0].action, predictions.iter().any(|p| p.is_certain)) {
            (Action::Defer, true) => "data read deferred",
            (Action::Defer, false) => "data read may be deferred",
            (_, true) => "replaced",
            (_, false) => "may be replaced",
        };
        let edits =
            listed(nodes.iter().zip(&predictions).map(|(&at, of)| edited_name(at, of)), "and");
        let all = all_calls.get(&anchor).filter(|all| all.len() > nodes.len());
        let calls = all.map(|all| which_calls(&nodes, all)).unwrap_or_default();
        let is_named = predictions.iter().all(|it| !it.environments.is_empty());
        let places = in_short(
            predictions.iter().flat_map(|it| &it.environments).filter(|_| is_named).cloned(),
        );
        EditHint {
            anchor,
            label: format!("{what} by your edit to {edits}{calls}{places}"),
            predictions,
        }
    };
    blocks.into_iter().map(hint).collect()
}

/// As the module of the reached block would call it, which is the same in all of its calls.
fn edited_name((root, reached): (&Root, NodeId), prediction: &Prediction) -> String {
    let (graph, edit) = (&root.graph, prediction.edit());
    match (&edit.at, graph.node_at(&edit.address)) {
        (Spot::Line(path, _), _) => path.file_name().unwrap_or_default().to_string_lossy().into(),
        (_, Some(edited)) => graph.address_in(graph.scope_of(reached), edited),
        (_, None) => edit.address.to_string(),
    }
}

fn deferred_read(block: &Block) -> Option<Hint> {
    let waiting: Vec<_> = (block.iter())
        .filter_map(|&(root, node)| Some(((root, node), read_condition(root, node)?)))
        .collect();
    let ((root, node), condition) = waiting.first()?;
    let is_shared = waiting.iter().all(|(_, other)| other == condition);
    let condition = if is_shared { condition } else { "when what the call waits for has changes" };
    let nodes: Vec<_> = waiting.iter().map(|&(node, _)| node).collect();
    Some(Hint {
        anchor: root.graph.item(*node).header(),
        label: format!("data read deferred: {condition}{}", which_calls(&nodes, block)),
        tooltip: abridged(nodes.iter().flat_map(|&(root, node)| explain::why_deferred(root, node))),
    })
}

fn read_condition(root: &Root, data: NodeId) -> Option<String> {
    let graph = &root.graph;
    if graph.kind(data) != Kind::Data {
        return None;
    }
    let argument = root.flow.unknown_argument(data);
    if let Some(Origin::Function(name)) = argument.and_then(|input| input.origin) {
        return Some(format!("on every plan, because of {name}()"));
    }
    // A depends_on is what the user least expects, so it is named before a plain reference.
    let blamed = |read| root.deferrals_of(read).min_by_key(|deferral| deferral.reason());
    if let Some(deferral) = blamed(data) {
        return Some(deferral.condition(graph));
    }
    let read = argument?.read?;
    let through = graph.address_in(graph.scope_of(data), read);
    Some(format!("{}, through {through}", blamed(read)?.condition(graph)))
}

fn depends_on(block: &Block) -> Option<Hint> {
    let causes: Vec<(&Root, &Deferral)> = (block.iter())
        .filter_map(|&(root, node)| Some((root, root.deferral(node)?)))
        .filter(|(_, deferral)| deferral.reason() == WaitKind::DependsOn)
        .collect();
    let (root, widest) = causes.iter().max_by_key(|(_, deferral)| deferral.reads.len())?;
    let is_even = causes.iter().all(|(_, deferral)| deferral.reads.len() == widest.reads.len());
    let (bound, reads) =
        (if is_even { "" } else { "up to " }, counted(widest.reads.len(), "data read"));
    let nodes: Vec<_> =
        causes.iter().map(|&(root, deferral)| (root, deferral.wait_source)).collect();
    Some(Hint {
        anchor: widest.at(&root.graph),
        label: format!("defers {bound}{reads}{}", which_calls(&nodes, block)),
        tooltip: abridged(
            causes.iter().flat_map(|(root, deferral)| explain::deferred_by(root, deferral)),
        ),
    })
}

fn inherited_flag(block: &Block) -> Option<Hint> {
    let declarer = |&(root, node): &(&Root, NodeId)| match root.create_first.of(node)? {
        CreateFirst::Inherited(declarer) => {
            Some(root.graph.address_in(root.graph.scope_of(node), declarer))
        }
        CreateFirst::Declared => None,
    };
    let (heirs, declarers): (Vec<_>, Vec<_>) =
        block.iter().filter_map(|heir| Some((*heir, declarer(heir)?))).unzip();
    let &(root, node) = heirs.first()?;
    let (declarers, calls) = (listed(declarers, "and"), which_calls(&heirs, block));
    Some(Hint {
        anchor: root.graph.item(node).header(),
        label: format!("create_before_destroy: inherited from {declarers}{calls}"),
        tooltip: abridged(heirs.iter().flat_map(|&(root, node)| create_first(root, node))),
    })
}

/// Nothing for a module with one call; else the calls by name, or by number where names repeat.
pub(crate) fn which_calls(affected: &Block, all: &Block) -> String {
    let call = |&(root, node): &(&Root, NodeId)| {
        root.graph.enclosing_calls(node).next().map(|call| root.graph.address(call))
    };
    if all.len() == 1 {
        return String::new();
    }
    let mut names: Vec<String> = affected.iter().filter_map(call).collect();
    names.sort();
    names.dedup();
    let named = all.iter().filter_map(call).filter(|name| names.binary_search(name).is_ok());
    if named.count() == affected.len() && names.len() == affected.len() {
        format!(" (in {})", listed(names, "and"))
    } else {
        format!(" (in {} of {} calls)", affected.len(), all.len())
    }
}
