//! The request `hcl-deps/graph`: the part of a root's graph around one block, for a client to draw.

mod roots;

use std::collections::BTreeSet;
use std::path::PathBuf;

use hcl_deps_check::Root;
use hcl_deps_config::Address;
use hcl_deps_config::model::Kind;
use hcl_deps_semantics::graph::NodeId;
use hcl_deps_views::neighbourhood::{Block, Link, LinkKind, Neighbourhood, Role, subject_at};
use serde::{Deserialize, Serialize};
use tower_lsp::lsp_types::{Location, TextDocumentPositionParams};

use crate::lsp::convert::{positions, to_proto};
use crate::lsp::state::snapshot::Snapshot;

const USUAL_LIMIT: usize = 12;
/// More blocks than this can be neither read nor laid out in a moment.
const HIGHEST_LIMIT: usize = 96;

#[derive(Deserialize)]
pub struct Query {
    #[serde(flatten)]
    subject: Subject,
    limit: Option<usize>,
    /// For a cursor: a block in the root and the call to stay in, where that is possible.
    near: Option<Near>,
}

#[derive(Deserialize)]
struct Near {
    root: PathBuf,
    address: String,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "give a textDocument and a position, or a root and an address")]
enum Subject {
    Cursor(TextDocumentPositionParams),
    /// Outlasts edits. An empty root stands for the graph of the roots themselves.
    Address {
        root: PathBuf,
        address: String,
    },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct View {
    root: PathBuf,
    focus: String,
    /// Every root and call in which the focused block appears.
    places: Vec<Place>,
    limit: usize,
    has_more: bool,
    /// The calls that hold nodes, each after its parent.
    modules: Vec<Module>,
    nodes: Vec<Node>,
    edges: Vec<Edge>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Place {
    root: PathBuf,
    root_name: String,
    address: String,
}

#[derive(Serialize)]
struct Module {
    address: String,
    label: String,
    parent: Option<String>,
    location: Location,
}

#[derive(Serialize)]
struct Node {
    address: String,
    label: String,
    kind: &'static str,
    module: Option<String>,
    location: Location,
    role: Option<Role>,
    detail: Option<String>,
    hidden: usize,
}

/// `from` depends on `to`. An address without a node is that of a module.
#[derive(Serialize)]
struct Edge {
    from: String,
    to: String,
    kind: LinkKind,
    label: Option<String>,
    location: Location,
    chain: bool,
}

pub fn view(snapshot: &Snapshot, query: &Query) -> Option<View> {
    let limit = query.limit.unwrap_or(USUAL_LIMIT).clamp(1, HIGHEST_LIMIT);
    if let Subject::Address { root, address } = &query.subject
        && root.as_os_str().is_empty()
    {
        return roots::view(snapshot, address, limit);
    }
    let found = find(snapshot, &query.subject)?;
    let (root, focus) =
        query.near.as_ref().and_then(|it| nearest_use(snapshot, found, it)).unwrap_or(found);
    let predictions = snapshot.impact.forecast_of(root).map_or(&[][..], |of| &of.predictions);
    let Neighbourhood { blocks, links, has_more } =
        Neighbourhood::new(root, focus, limit, predictions);
    let mut frames: BTreeSet<NodeId> =
        blocks.iter().flat_map(|block| root.graph.enclosing_calls(block.node)).collect();
    // A frame around everything would only take room.
    let is_outside = |node, call| !root.graph.is_below(node, call);
    frames
        .retain(|&call| is_outside(focus, call) || blocks.iter().any(|b| is_outside(b.node, call)));
    let drawing = Drawing { snapshot, root, frames };
    Some(View {
        root: root.path().to_owned(),
        focus: root.graph.address(focus),
        places: places(snapshot, root, focus),
        limit,
        has_more: has_more && limit < HIGHEST_LIMIT,
        modules: drawing.frames.iter().map(|&call| drawing.module(call)).collect(),
        nodes: blocks.into_iter().map(|block| drawing.node(block)).collect(),
        edges: links.into_iter().map(|link| drawing.edge(link)).collect(),
    })
}

fn find<'a>(snapshot: &'a Snapshot, subject: &Subject) -> Option<(&'a Root, NodeId)> {
    match subject {
        Subject::Cursor(at) => snapshot.files_at(&at.text_document.uri).iter().find_map(|file| {
            subject_at(&snapshot.analysis, file.id, positions::offset(snapshot, file, at.position))
        }),
        Subject::Address { root, address } => {
            let root = snapshot.analysis.root(root)?;
            Some((root, root.graph.at_address(address)?))
        }
    }
}

/// The same block in every root and call.
fn uses<'a>(
    snapshot: &'a Snapshot,
    root: &Root,
    block: NodeId,
) -> impl Iterator<Item = (&'a Root, NodeId)> + use<'a> {
    let header = root.graph.item(block).header();
    let in_file = snapshot.analysis.nodes_in(header.file);
    in_file.filter(move |(root, node)| root.graph.item(*node).header() == header)
}

fn nearest_use<'a>(
    snapshot: &'a Snapshot,
    (root, block): (&Root, NodeId),
    near: &Near,
) -> Option<(&'a Root, NodeId)> {
    let chosen = Address::parse(&near.address)?;
    let shared = |&(root, node): &(&Root, NodeId)| {
        root.graph
            .address_of(node)
            .module()
            .iter()
            .zip(chosen.module())
            .take_while(|(a, b)| a == b)
            .count()
    };
    uses(snapshot, root, block).filter(|it| it.0.path() == near.root).max_by_key(shared)
}

fn places(snapshot: &Snapshot, root: &Root, focus: NodeId) -> Vec<Place> {
    let place = |(root, node): (&Root, NodeId)| Place {
        root: root.path().to_owned(),
        root_name: snapshot.places.label(root.path()),
        address: root.graph.address(node),
    };
    uses(snapshot, root, focus).map(place).collect()
}

struct Drawing<'a> {
    snapshot: &'a Snapshot,
    root: &'a Root,
    frames: BTreeSet<NodeId>,
}

impl Drawing<'_> {
    fn module(&self, call: NodeId) -> Module {
        let graph = &self.root.graph;
        Module {
            address: graph.address(call),
            label: graph.item(call).key.to_string(),
            parent: self.caller(call),
            location: to_proto::location(self.snapshot, graph.item(call).header()),
        }
    }

    fn node(&self, Block { node, part, hidden }: Block) -> Node {
        let Module { address, label, parent, location } = self.module(node);
        Node {
            // A call is drawn at the head of its own contents.
            module: if self.frames.contains(&node) { Some(address.clone()) } else { parent },
            address,
            label,
            kind: self.root.graph.kind(node).as_str(),
            location,
            role: part.as_ref().map(|part| part.role),
            detail: part.map(|part| part.detail).or_else(|| self.remark(node).map(String::from)),
            hidden,
        }
    }

    fn remark(&self, node: NodeId) -> Option<&'static str> {
        let (graph, flow) = (&self.root.graph, &self.root.flow);
        if graph.callee(node).is_some_and(|callee| graph.scope(callee).directory.is_err()) {
            return Some("contents not analysed");
        }
        (graph.kind(node) != Kind::Provider && !flow.is_live(node)).then_some("has no instances")
    }

    fn edge(&self, Link { from, to, kind, at: span, label, in_chain }: Link) -> Edge {
        let [from, to] = [from, to].map(|node| self.root.graph.address(node));
        let location = to_proto::location(self.snapshot, span);
        Edge { from, to, kind, label, location, chain: in_chain }
    }

    fn caller(&self, node: NodeId) -> Option<String> {
        let graph = &self.root.graph;
        let call = graph.enclosing_calls(node).next()?;
        self.frames.contains(&call).then(|| graph.address(call))
    }
}
