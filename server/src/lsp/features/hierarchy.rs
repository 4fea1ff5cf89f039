//! The call hierarchy: a block's dependencies are its outgoing calls, its dependents the incoming.
//!
//! VS Code shows no children if it is given several items to start from. So the first item stands
//! for its block in every root and call, and has the neighbours of them all.

use std::path::PathBuf;

use hcl_deps_check::{Analysis, Root};
use hcl_deps_config::model::Kind;
use hcl_deps_semantics::graph::NodeId;
use hcl_deps_semantics::wording::listed;
use hcl_deps_syntax::FileId;
use hcl_deps_views::across_roots;
use hcl_deps_views::neighbourhood::{Neighbour, Side, neighbours};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tower_lsp::lsp_types::*;

use crate::lsp::convert::{positions, to_proto};
use crate::lsp::state::snapshot::Snapshot;

type Node<'a> = (&'a Root, NodeId);

/// How an item names a node, in a way that outlasts edits.
#[derive(Serialize, Deserialize)]
struct Place {
    root: PathBuf,
    address: String,
}

pub fn prepare(snapshot: &Snapshot, at: &TextDocumentPositionParams) -> Option<CallHierarchyItem> {
    let files = snapshot.files_at(&at.text_document.uri).into_iter();
    let subjects = files.flat_map(|file| {
        subjects(&snapshot.analysis, file.id, positions::offset(snapshot, file, at.position))
    });
    let subjects = Vec::from_iter(subjects);
    (!subjects.is_empty()).then(|| item(snapshot, &subjects, Vec::new()))
}

pub fn dependencies(
    snapshot: &Snapshot,
    item: &CallHierarchyItem,
) -> Option<Vec<CallHierarchyOutgoingCall>> {
    let rows = rows(snapshot, item, Side::Dependencies)?.into_iter();
    Some(rows.map(|(to, from_ranges)| CallHierarchyOutgoingCall { to, from_ranges }).collect())
}

pub fn dependents(
    snapshot: &Snapshot,
    item: &CallHierarchyItem,
) -> Option<Vec<CallHierarchyIncomingCall>> {
    let rows = rows(snapshot, item, Side::Dependents)?.into_iter();
    Some(rows.map(|(from, from_ranges)| CallHierarchyIncomingCall { from, from_ranges }).collect())
}

/// What the reference at `offset` names, or else the innermost block there; once for each call path.
fn subjects(analysis: &Analysis, file: FileId, offset: u32) -> Vec<Node<'_>> {
    let span = |at| analysis.project.span(at);
    let start = |&(root, node): &Node| span(root.graph.item(node).at()).start;
    let blocks = Vec::from_iter(analysis.nodes_at(file, offset));
    let innermost = blocks.iter().map(start).max();
    let blocks = blocks.into_iter().filter(|block| Some(start(block)) == innermost);
    let subjects = blocks.map(|(root, node)| {
        let touched = root.graph.references(node).filter(|(r, _)| span(r.at).touches(offset));
        let innermost = touched.max_by_key(|(reference, _)| span(reference.at).start);
        (root, innermost.and_then(|(_, named)| named).unwrap_or(node))
    });
    subjects.collect()
}

/// A neighbour that several calls share has one row. `None` if the item's block is gone.
fn rows(
    snapshot: &Snapshot,
    parent: &CallHierarchyItem,
    side: Side,
) -> Option<Vec<(CallHierarchyItem, Vec<Range>)>> {
    let find = |Place { root, address }| {
        let root = snapshot.analysis.root(&root)?;
        Some((&**root, root.graph.at_address(&address)?))
    };
    let places = Vec::<Place>::deserialize(parent.data.as_ref()?).ok()?;
    let subjects: Vec<Node> = places.into_iter().filter_map(find).collect();
    let (mut found, mut indexes) = (Vec::<(&Root, Vec<Neighbour>)>::new(), FxHashMap::default());
    for &(root, subject) in &subjects {
        let own = neighbours(root, subject, side).into_iter().map(|it| (root, it));
        for (root, neighbour) in
            own.chain(across_roots::neighbours(&snapshot.analysis, root, subject, side))
        {
            let index = *indexes.entry((root.path(), neighbour.node)).or_insert(found.len());
            if index == found.len() {
                found.push((root, Vec::new()));
            }
            found[index].1.push(neighbour);
        }
    }
    // The direct ones come first, then those of the calls above, and the contents of a call last.
    found.sort_by_cached_key(|(root, copies)| {
        let (graph, node) = (&root.graph, copies[0].node);
        let is_inside =
            subjects.iter().any(|it| it.0.path() == root.path() && graph.is_below(node, it.1));
        let distance = copies.iter().map(|it| Some(graph.kind(it.through?) == Kind::Call)).min();
        (
            is_inside,
            distance,
            !graph.kind(node).has_type(),
            graph.item(node).key.to_string(),
            graph.address(node),
        )
    });
    let row = |(root, copies): (&Root, Vec<Neighbour>)| {
        let through = copies.iter().filter_map(|copy| Some(root.graph.address(copy.through?)));
        let anchors = copies.iter().flat_map(|copy| &copy.anchors);
        let mut seen = FxHashSet::default();
        let ranges = anchors.filter(|&at| seen.insert(at)).map(|&at| to_proto::range(snapshot, at));
        (item(snapshot, &[(root, copies[0].node)], through.collect()), ranges.collect())
    };
    (!subjects.is_empty()).then(|| found.into_iter().map(row).collect())
}

/// The name is the block's own, since a narrow panel cuts off the end of a row.
fn item(snapshot: &Snapshot, nodes: &[Node], through: Vec<String>) -> CallHierarchyItem {
    let block = nodes[0].0.graph.item(nodes[0].1);
    let Location { uri, range } = to_proto::location(snapshot, block.at());
    let homes = listed(nodes.iter().filter_map(|&node| home(snapshot, node)), "and");
    let parts = [("in", homes), ("through", listed(through, "and"))].into_iter();
    let parts = parts.filter(|(_, names)| !names.is_empty());
    let place = |&(root, node): &Node| Place {
        root: root.path().to_string_lossy().as_ref().into(),
        address: root.graph.address(node),
    };
    CallHierarchyItem {
        name: block.key.to_string(),
        kind: symbol_kind(block.key.kind),
        tags: None,
        detail: parts.map(|(word, names)| format!("{word} {names}")).reduce(|a, b| a + ", " + &b),
        uri,
        range,
        selection_range: to_proto::range(snapshot, block.header()),
        data: Some(json!(Vec::from_iter(nodes.iter().map(place)))),
    }
}

/// The call that holds a node, and its root if there are several.
fn home(snapshot: &Snapshot, (root, node): Node) -> Option<String> {
    let call = root.graph.enclosing_calls(node).next().map(|call| root.graph.address(call));
    let root = (snapshot.analysis.roots.len() > 1).then(|| snapshot.places.label(root.path()));
    call.into_iter().chain(root).reduce(|call, root| format!("{call} of {root}"))
}

fn symbol_kind(kind: Kind) -> SymbolKind {
    match kind {
        Kind::Resource | Kind::Ephemeral => SymbolKind::CLASS,
        Kind::Data => SymbolKind::INTERFACE,
        Kind::Call | Kind::CallEnd | Kind::Unseen => SymbolKind::MODULE,
        Kind::Local | Kind::Variable => SymbolKind::VARIABLE,
        Kind::Output => SymbolKind::PROPERTY,
        Kind::Provider => SymbolKind::PACKAGE,
        Kind::Check | Kind::Import | Kind::Action | Kind::ActionTrigger => SymbolKind::EVENT,
    }
}
