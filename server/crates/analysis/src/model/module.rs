//! A directory as one engine reads it: overrides merged and references resolved.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use hcl_deps_syntax::{Anchor, Name};
use rustc_hash::{FxHashMap, FxHashSet};

use super::overrides::overridden;
use super::provider::provider_sources;
use super::{Block, Index, Item, Key, Kind, LoweredFile, Reference, Role};
use crate::engine::Engine;

/// An index into `Module::items`.
pub type ItemId = u32;

#[derive(Debug, Default)]
pub struct Module {
    /// The files that the engine loads, with override files last.
    pub files: Vec<Arc<LoweredFile>>,
    pub items: Vec<Arc<Item>>,
    ids: FxHashMap<Key, ItemId>,
    links: Arc<Links>,
}

/// What the references of a module name. Its versions share this while only values change.
#[derive(Debug, Default)]
struct Links {
    /// For each item, what each of its references names.
    targets: Vec<Box<[Option<ItemId>]>>,
    /// The same by the reference's anchor, which spares an evaluation the hashing of names.
    targets_at: FxHashMap<Anchor, ItemId>,
    /// The attributes of resources that references read; `None` for a resource as a whole.
    read: FxHashSet<(ItemId, Option<Name>)>,
    provider_sources: Vec<(Name, Name)>,
}

impl Module {
    /// Gives `earlier` itself if the files say the same, so one pointer stands for one meaning.
    pub(crate) fn new(
        files: &[&Arc<LoweredFile>],
        engine: Engine,
        earlier: Option<&Arc<Self>>,
    ) -> Arc<Self> {
        let loaded = files.iter().filter(|file| is_loaded(file, files, engine));
        let mut loaded: Vec<_> = loaded.map(|&file| file.clone()).collect();
        loaded.sort_by_key(|file| file.kind.overrides);
        if let Some(same) = earlier.filter(|old| are_alike(&old.files, &loaded, LoweredFile::eq)) {
            return same.clone();
        }
        let mut module = Self::default();
        module.ids.reserve(loaded.iter().map(|file| file.items.len()).sum());
        for file in &loaded {
            let items = file.items.iter().filter(|item| !is_passed_over(item, file, engine));
            items.for_each(|item| module.declare(item, file.kind.overrides));
        }
        module.files = loaded;
        let alike = earlier.filter(|old| {
            are_alike(&old.files, &module.files, LoweredFile::has_frame_of)
                && are_alike(&old.items, &module.items, Item::has_outline_of)
        });
        module.links = alike.map_or_else(|| Arc::new(module.link()), |old| old.links.clone());
        Arc::new(module)
    }

    /// Whether the two have the same items and references, and differ only in values.
    pub(crate) fn has_outline_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.links, &other.links)
    }

    fn link(&self) -> Links {
        let provider_sources = self.blocks_of("terraform").flat_map(provider_sources).collect();
        let mut links = Links { provider_sources, ..Links::default() };
        links.targets_at.reserve(self.items.iter().map(|item| item.references.len()).sum());
        for item in &self.items {
            let targets: Box<[_]> = item.references.iter().map(|r| self.named_by(r)).collect();
            for (reference, target) in item.references.iter().zip(&targets) {
                let Some(target) = *target else { continue };
                links.targets_at.insert(reference.at, target);
                if reference.target.kind == Kind::Resource && reference.role != Role::DependsOn {
                    // In `resource.key.name` the first attribute is an instance key.
                    let is_key =
                        reference.index == Index::None && self.items[target as usize].repeats();
                    links.read.insert((target, reference.attribute.clone().filter(|_| !is_key)));
                }
            }
            links.targets.push(targets);
        }
        links
    }

    /// Of two declarations of one name the first counts; the engine's own error covers the second.
    fn declare(&mut self, item: &Arc<Item>, overrides: bool) {
        match self.ids.entry(item.key.clone()) {
            Entry::Vacant(free) => {
                free.insert(self.items.len() as ItemId);
                self.items.push(item.clone());
            }
            Entry::Occupied(taken) if overrides => {
                let base = &mut self.items[*taken.get() as usize];
                *base = overridden(base, item);
            }
            // Several blocks may import instances of one resource.
            Entry::Occupied(_) if item.key.kind == Kind::Import => self.items.push(item.clone()),
            Entry::Occupied(_) => {}
        }
    }

    /// Whether any expression may read this argument of a managed resource.
    pub fn reads_argument(&self, resource: ItemId, argument: &Name) -> bool {
        self.links.read.contains(&(resource, None))
            || self.links.read.contains(&(resource, Some(argument.clone())))
    }

    /// Which block serves a provider's function depends on the call, and so on the graph.
    fn named_by(&self, reference: &Reference) -> Option<ItemId> {
        (reference.target.kind != Kind::Provider).then(|| self.find(&reference.target))?
    }

    pub fn find(&self, key: &Key) -> Option<ItemId> {
        self.ids.get(key).copied()
    }

    pub fn get(&self, key: &Key) -> Option<&Item> {
        self.find(key).map(|id| &*self.items[id as usize])
    }

    /// What each reference of an item names, in the order of `Item::references`.
    pub fn targets(&self, item: ItemId) -> &[Option<ItemId>] {
        &self.links.targets[item as usize]
    }

    pub(crate) fn target_at(&self, reference: Anchor) -> Option<ItemId> {
        self.links.targets_at.get(&reference).copied()
    }

    /// Top-level blocks that are no items, such as `terraform` and `moved`.
    pub fn blocks_of<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Block> {
        let blocks = self.files.iter().flat_map(|file| &file.other_blocks);
        blocks.filter(move |block| block.kind == kind)
    }

    /// The names under which this module knows a provider: those declared, then the implied one.
    pub(crate) fn provider_names<'a>(&'a self, source: &'a str) -> impl Iterator<Item = Name> {
        let declared = self.links.provider_sources.iter().map(|(name, _)| name.clone());
        let names = declared.chain(source.strip_prefix("hashicorp/").map(Name::from));
        names.filter(move |name| self.provider_source(name) == source)
    }

    /// `namespace/type` in lower case.
    pub(crate) fn provider_source(&self, name: &str) -> Name {
        let declared = self.links.provider_sources.iter().rfind(|(local, _)| local == name);
        declared.map_or_else(|| Name::from_iter(["hashicorp/", name]), |(_, source)| source.clone())
    }
}

fn are_alike<T>(old: &[Arc<T>], new: &[Arc<T>], test: fn(&T, &T) -> bool) -> bool {
    old.len() == new.len() && old.iter().zip(new).all(|(a, b)| Arc::ptr_eq(a, b) || test(a, b))
}

fn is_loaded(file: &LoweredFile, siblings: &[&Arc<LoweredFile>], engine: Engine) -> bool {
    match engine {
        Engine::Terraform => !file.kind.tofu_only,
        Engine::Tofu => file.kind.tofu_only || !siblings.iter().any(|other| hides(other, file)),
    }
}

/// Terraform accepts an ephemeral resource in an override file and then ignores it.
fn is_passed_over(item: &Item, file: &LoweredFile, engine: Engine) -> bool {
    file.kind.overrides && item.key.kind == Kind::Ephemeral && engine == Engine::Terraform
}

/// `x.tofu` hides `x.tf`, and `x.tofu.json` hides `x.tf.json`.
fn hides(tofu: &LoweredFile, plain: &LoweredFile) -> bool {
    fn stem(file: &LoweredFile) -> Option<&str> {
        let name = file.path.file_name()?.to_str()?;
        Some(name.strip_suffix(".json").unwrap_or(name).rsplit_once('.')?.0)
    }
    tofu.kind.tofu_only && tofu.kind.format == plain.kind.format && stem(tofu) == stem(plain)
}
