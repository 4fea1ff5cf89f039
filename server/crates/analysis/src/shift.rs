//! Carries a root's result over a cosmetic edit: one to whitespace, comments, or a string that
//! no reference reads. The spans move, and at most one rule runs again.

use std::sync::Arc;

use hcl_deps_syntax::{Block, FileId, Name, Span, SpanMap, span_map};
use rustc_hash::FxHashMap;

use crate::graph::Graph;
use crate::model::{Kind, block_type};
use crate::{Directory, Project, Root, rules};

/// The directories of a project that differ from an earlier one by such edits alone.
pub(crate) struct Shift<'a> {
    project: &'a Project,
    /// By the address of the older version.
    newer: FxHashMap<usize, &'a Arc<Directory>>,
    maps: FxHashMap<FileId, SpanMap>,
}

/// Which rules can see the strings of an attribute.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Readers {
    None,
    /// Only the one that matches lookups with resources.
    Lookups,
    Any,
}

impl<'a> Shift<'a> {
    pub(crate) fn between(before: &'a Project, project: &'a Project) -> Self {
        let mut shift = Self { project, newer: FxHashMap::default(), maps: FxHashMap::default() };
        for new in project.directories() {
            let old = before
                .directory(&new.path)
                .filter(|old| old.path == new.path && !Arc::ptr_eq(old, new));
            if let Some((old, maps)) = old.and_then(|old| Some((old, span_maps(old, new)?))) {
                shift.newer.insert(Arc::as_ptr(old).addr(), new);
                shift.maps.extend(maps);
            }
        }
        shift
    }

    /// `None` when the root has to be analysed again.
    pub(crate) fn applied_to(&self, root: &Root) -> Option<Root> {
        let graph = root
            .graph
            .rebound(|old| self.newer.get(&Arc::as_ptr(old).addr()).map(|&new| new.clone()));
        if !graph.is_current(self.project) {
            return None;
        }
        let retyped = self.maps.values().flat_map(|map| &map.retyped);
        let readers = retyped.map(|&span| self.readers(&graph, span)).max();
        if readers == Some(Readers::Any) {
            return None;
        }
        let mut root = Root { graph, ..root.clone() };
        let effects = root.deferrals.iter_mut().flat_map(|deferral| &mut deferral.impact.effects);
        let findings = root.findings.iter_mut().flat_map(|finding| {
            finding.related.iter_mut().map(|note| &mut note.span).chain([&mut finding.span])
        });
        for span in
            effects.map(|effect| &mut effect.span).chain(findings).chain(root.flow.spans_mut())
        {
            *span = self.maps.get(&span.file).map_or(*span, |map| map.span(*span));
        }
        if readers == Some(Readers::Lookups) {
            rules::check_lookups_again(self.project, &mut root);
        }
        Some(root)
    }

    fn readers(&self, graph: &Graph, attribute: Span) -> Readers {
        let module = self.project.directory_of(attribute.file).module(graph.engine);
        let Some(item) = module.items.iter().find(|item| item.span().contains(attribute)) else {
            return Readers::Any;
        };
        let Some(member) = plain_member(&item.block, attribute) else { return Readers::Any };
        let is_read = || module.find(&item.key).is_none_or(|id| module.reads_argument(id, member));
        match item.key.kind {
            Kind::Variable | Kind::Output if member == "description" => Readers::None,
            Kind::Resource if !item.is_meta(member) && !is_read() => {
                let mut lookups = graph.nodes_of(Kind::Data).map(|data| &graph.item(data).key);
                match lookups.any(|lookup| lookup.type_name == item.key.type_name) {
                    true => Readers::Lookups,
                    false => Readers::None,
                }
            }
            _ => Readers::Any,
        }
    }
}

/// A map for each changed file, if nothing else has changed.
fn span_maps(old: &Directory, new: &Directory) -> Option<Vec<(FileId, SpanMap)>> {
    let pairs = || old.files.iter().zip(&new.files);
    let same_files = old.files.len() == new.files.len()
        && pairs().all(|(old, new)| old.id == new.id && old.real_path == new.real_path);
    if !same_files || old.setup != new.setup {
        return None;
    }
    let changed = pairs().filter(|(old, new)| !Arc::ptr_eq(old, new));
    changed.map(|(old, new)| Some((new.id, span_map(&old.facts, &new.facts)?))).collect()
}

/// The top-level attribute or block around an attribute, unless that drives a `dynamic` block.
fn plain_member(block: &Block, attribute: Span) -> Option<&Name> {
    if let Some(own) = block.body.attributes.iter().find(|own| own.at == attribute) {
        return (block.kind != "dynamic").then_some(&own.name);
    }
    let nested = block.body.blocks.iter().find(|nested| nested.at.contains(attribute))?;
    plain_member(nested, attribute)?;
    Some(block_type(nested))
}
