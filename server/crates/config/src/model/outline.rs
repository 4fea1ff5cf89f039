//! What a graph is built from: the items of a module and what their references name.
//!
//! A new block in one module has the graph of a whole root built again. That would spend its time
//! fetching thousands of scattered blocks from memory, so each module keeps the few facts that are
//! needed side by side. Its versions share them while only the values of arguments change.

use std::ops::Range;
use std::sync::Arc;

use hcl_deps_syntax::{Anchor, Name};
use rustc_hash::{FxHashMap, FxHashSet};

use super::item::Head;
use super::provider::{provider_constraints, provider_sources};
use super::{Expr, Index, Item, KeyHash, Kind, Link, LoweredFile, Role};

/// An index into `Module::items`.
pub type ItemId = u32;

#[derive(Debug, Default)]
pub(super) struct Outline {
    /// For each item, with its part of `links` and `targets`.
    pub heads: Vec<(Head, Range<u32>)>,
    pub links: Vec<Link>,
    /// What each reference names. Which block serves a provider's function depends on the call, and
    /// so on the graph.
    pub targets: Vec<Option<ItemId>>,
    /// The same by the reference's anchor, which spares an evaluation the hashing of names.
    pub targets_at: FxHashMap<Anchor, ItemId>,
    /// The attributes of resources that references read; `None` for a resource as a whole.
    pub read: FxHashSet<(ItemId, Option<Name>)>,
    pub has_provider_blocks: bool,
    pub provider_sources: Vec<(Name, Name)>,
    pub provider_constraints: Vec<(Name, Name)>,
    pub required_versions: Vec<Name>,
}

impl Outline {
    pub fn of(
        files: &[Arc<LoweredFile>],
        items: &[Arc<Item>],
        ids: &FxHashMap<KeyHash, ItemId>,
    ) -> Self {
        let settings = files
            .iter()
            .flat_map(|file| &file.other_blocks)
            .filter(|block| block.kind == "terraform");
        let count = items.iter().map(|item| item.references.len()).sum();
        let mut outline = Self {
            heads: Vec::with_capacity(items.len()),
            links: Vec::with_capacity(count),
            targets: Vec::with_capacity(count),
            targets_at: FxHashMap::with_capacity_and_hasher(count, Default::default()),
            read: FxHashSet::default(),
            has_provider_blocks: items.iter().any(|item| item.head.kind == Kind::Provider),
            provider_sources: settings.clone().flat_map(provider_sources).collect(),
            provider_constraints: settings.flat_map(provider_constraints).collect(),
            required_versions: required_versions(files),
        };
        for item in items {
            let first = outline.links.len() as u32;
            for reference in &item.references {
                let target = ids.get(&reference.target_hash).copied();
                let target = target.filter(|_| !reference.link.names_provider);
                outline.links.push(reference.link);
                outline.targets.push(target);
                let Some(target) = target else { continue };
                outline.targets_at.insert(reference.at, target);
                if reference.target.kind == Kind::Resource && reference.role != Role::DependsOn {
                    // In `resource.key.name` the first attribute is an instance key.
                    let is_key = reference.index == Index::None && items[target as usize].repeats();
                    outline.read.insert((target, reference.attribute.clone().filter(|_| !is_key)));
                }
            }
            outline.heads.push((item.head, first..outline.links.len() as u32));
        }
        outline
    }

    pub fn references_of(&self, item: ItemId) -> Range<usize> {
        let range = &self.heads[item as usize].1;
        range.start as usize..range.end as usize
    }
}

/// Those of an override file replace all before them.
fn required_versions(files: &[Arc<LoweredFile>]) -> Vec<Name> {
    let mut written = Vec::new();
    for file in files {
        let blocks = file.other_blocks.iter().filter(|block| block.kind == "terraform");
        let own: Vec<_> = blocks.filter_map(|block| block.body.value("required_version")).collect();
        if file.kind.overrides && !own.is_empty() {
            written.clear();
        }
        written.extend(own.into_iter().filter_map(Expr::as_text).cloned());
    }
    written
}
