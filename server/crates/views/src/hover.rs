//! Hovers on a block's header and on `depends_on`: why it waits and what it sets off.

use hcl_deps_check::{Analysis, Root};
use hcl_deps_config::model::{Kind, Reference};
use hcl_deps_semantics::explanation::{Section, abridged};
use hcl_deps_semantics::graph::NodeId;
use hcl_deps_semantics::ordering::describe::{create_first, through_empty_block};
use hcl_deps_semantics::waits::WaitKind;
use hcl_deps_syntax::{Anchor, FileId};

use crate::explain;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hover {
    pub at: Anchor,
    pub sections: Vec<Section>,
}

/// `None` where there is nothing to add to what the text says.
pub fn hover(analysis: &Analysis, file: FileId, offset: u32) -> Option<Hover> {
    let is_here = |at: Anchor| at.file == file && analysis.project.span(at).touches(offset);
    let mut span = None;
    let sections = analysis.nodes_at(file, offset).flat_map(|(root, node)| {
        let (place, sections) = at(root, node, is_here).unzip();
        span = span.or(place);
        sections.unwrap_or_default()
    });
    let sections = abridged(sections);
    Some(Hover { at: span.filter(|_| !sections.is_empty())?, sections })
}

fn at(
    root: &Root,
    node: NodeId,
    is_here: impl Fn(Anchor) -> bool,
) -> Option<(Anchor, Vec<Section>)> {
    let item = root.graph.item(node);
    if is_here(item.header()) {
        let is_block = item.key.kind.has_type() || item.key.kind == Kind::Call;
        let sections = || [explain::consequences(root, node), create_first(root, node)].concat();
        return is_block.then(|| (item.header(), sections()));
    }
    if let Some(entry) = item.entries().find(|entry| is_here(entry.at)) {
        let order = through_empty_block(root, node, entry.at);
        return Some((entry.at, order.into_iter().chain(on_entry(root, node, entry)).collect()));
    }
    if let Some(flag) = item.lifecycle("create_before_destroy").filter(|flag| is_here(flag.at)) {
        return Some((flag.at, create_first(root, node)));
    }
    let attribute = item.depends_on().filter(|attribute| is_here(attribute.at))?;
    let deferral =
        root.deferral(node).filter(|deferral| deferral.reason() == WaitKind::DependsOn)?;
    Some((attribute.at, explain::deferred_by(root, deferral)))
}

fn on_entry(root: &Root, wait_source: NodeId, entry: &Reference) -> Vec<Section> {
    let Some(mut deferral) = root.deferral(wait_source).cloned() else { return Vec::new() };
    deferral.waits.retain(|(wait, _)| {
        wait.reason == WaitKind::DependsOn
            && root.graph.edge_anchor(wait_source, wait.edge) == entry.at
    });
    if deferral.waits.is_empty() { Vec::new() } else { explain::deferred_by(root, &deferral) }
}
