//! From a read of another root's output to that output, and back.

use hcl_deps_check::{Analysis, Root};
use hcl_deps_config::model::{Key, Kind};
use hcl_deps_semantics::graph::{NodeId, ScopeId};
use hcl_deps_semantics::links::Links;
use hcl_deps_semantics::states::{OutputRead, output_reads};
use hcl_deps_syntax::{Anchor, FileId};

use crate::neighbourhood::{Neighbour, Side};

/// The output that the expression at an offset reads, in each root that may be its producer. On a
/// `config_path`, or where the unit's module is not on disk, the unit itself.
pub fn definitions(analysis: &Analysis, file: FileId, offset: u32) -> Vec<Anchor> {
    let (mut links, mut found) = (None, Vec::new());
    let is_touched = |at: Anchor| at.file == file && analysis.project.span(at).touches(offset);
    for root in analysis.roots_reading([file]) {
        let read = output_reads(&root.graph).into_iter().find(|it| is_touched(it.at));
        let dependencies = root.graph.unit().into_iter().flat_map(|it| &it.dependencies);
        let named = dependencies.filter(|it| is_touched(it.path_at));
        let named = named.filter_map(|it| root.graph.find(ScopeId::ROOT, &it.key));
        for reader in named.chain(read.iter().map(|it| it.reader)) {
            let links = links.get_or_insert_with(|| analysis.links());
            found.extend(producers(analysis, links, root, reader).filter_map(|producer| {
                let output = read.as_ref().and_then(|it| output(producer, it));
                let header = output.map(|it| producer.graph.item(it).header());
                header.or_else(|| Some(producer.graph.unit()?.at))
            }));
        }
    }
    found.sort();
    found.dedup();
    found
}

/// The outputs of other roots that a block reads, or the blocks in other roots that read an output.
pub fn neighbours<'a>(
    analysis: &'a Analysis,
    root: &'a Root,
    node: NodeId,
    side: Side,
) -> Vec<(&'a Root, Neighbour)> {
    let graph = &root.graph;
    let is_exported = graph.kind(node) == Kind::Output && graph.scope_of(node) == ScopeId::ROOT;
    let readers = match side {
        Side::Dependencies => vec![root],
        Side::Dependents if is_exported => analysis.roots.iter().map(|it| &**it).collect(),
        Side::Dependents => Vec::new(),
    };
    let (mut links, mut found) = (None, Vec::new());
    for reader in readers {
        let reads = output_reads(&reader.graph).into_iter();
        for read in reads.filter(|it| side == Side::Dependents || it.node == node) {
            let links = links.get_or_insert_with(|| analysis.links());
            for producer in producers(analysis, links, reader, read.reader) {
                let far = match (side, output(producer, &read)) {
                    (Side::Dependencies, output) => output.map(|it| (producer, it)),
                    // An expression that takes all outputs takes this one too.
                    (Side::Dependents, output) => {
                        let takes_it = read.output.is_none() || output == Some(node);
                        (producer.path() == root.path() && takes_it).then_some((reader, read.node))
                    }
                };
                let neighbour = |node| Neighbour { node, through: None, anchors: vec![read.at] };
                found.extend(far.map(|(root, node)| (root, neighbour(node))));
            }
        }
    }
    found
}

fn producers<'a>(
    analysis: &'a Analysis,
    links: &Links,
    root: &Root,
    reader: NodeId,
) -> impl Iterator<Item = &'a Root> + use<'a> {
    let own = links.all_of(root.path()).filter(|it| it.read.key == root.graph.key(reader));
    let all = own.flat_map(|it| it.producers.iter().flatten());
    Vec::from_iter(all.filter_map(|it| Some(&**analysis.root(&it.root.path)?))).into_iter()
}

fn output(producer: &Root, read: &OutputRead) -> Option<NodeId> {
    producer.graph.find(ScopeId::ROOT, &Key::named(Kind::Output, read.output.clone()?))
}
