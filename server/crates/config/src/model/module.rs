//! A directory as one engine reads it: overrides merged and references resolved.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use hcl_deps_syntax::{Anchor, Name};
use rustc_hash::FxHashMap;

use super::outline::{ItemId, Outline};
use super::overrides::overridden;
use super::{Block, Head, Item, Key, KeyHash, Kind, Link, LoweredFile};
use crate::Engine;

#[derive(Debug, Default)]
pub struct Module {
    /// The files that the engine loads, with override files last.
    pub files: Vec<Arc<LoweredFile>>,
    pub items: Vec<Arc<Item>>,
    ids: FxHashMap<KeyHash, ItemId>,
    outline: Arc<Outline>,
}

impl Module {
    /// Gives `earlier` itself if the files say the same, so one pointer stands for one meaning.
    pub(crate) fn new(
        files: &[&Arc<LoweredFile>],
        engine: Engine,
        earlier: Option<&Arc<Self>>,
    ) -> Arc<Self> {
        let loaded = Vec::from_iter(loaded_by(engine, files).cloned());
        if let Some(same) = earlier.filter(|old| are_alike(&old.files, &loaded, LoweredFile::eq)) {
            return same.clone();
        }
        let mut module = Self::default();
        module.ids.reserve(loaded.iter().map(|file| file.items.len()).sum());
        for file in &loaded {
            let items = file.items.iter().filter(|item| !is_passed_over(item, file, engine));
            items.for_each(|item| module.declare(item, file.kind.overrides));
        }
        for inputs in loaded.iter().filter_map(|file| file.unit.as_ref()) {
            let is_own =
                |it: &&mut Arc<Item>| it.key.kind == Kind::Variable && !it.key.is_of_terragrunt();
            module.items.iter_mut().filter(is_own).for_each(|it| *it = inputs.given_to(it));
        }
        module.files = loaded;
        let alike = earlier.filter(|old| {
            are_alike(&old.files, &module.files, LoweredFile::has_frame_of)
                && are_alike(&old.items, &module.items, Item::has_outline_of)
        });
        let outline = || Arc::new(Outline::of(&module.files, &module.items, &module.ids));
        module.outline = alike.map_or_else(outline, |old| old.outline.clone());
        Arc::new(module)
    }

    /// Whether the two have the same items and references, and differ only in values.
    pub fn has_outline_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.outline, &other.outline)
    }

    /// Whether the two call the same modules in the same order.
    pub fn has_calls_of(&self, other: &Self) -> bool {
        let is_alike = |(own, theirs): (&Arc<Item>, &Arc<Item>)| {
            Arc::ptr_eq(own, theirs)
                || (own.key == theirs.key
                    && ["source", "version"].iter().all(|it| own.meta(it) == theirs.meta(it)))
        };
        let [own, theirs] = [self, other].map(|it| Vec::from_iter(it.items_of(Kind::Call)));
        own.len() == theirs.len() && own.into_iter().zip(theirs).all(is_alike)
    }

    /// Whether its callers find the same variables and outputs in both, and its calls the same providers.
    pub fn has_interface_of(&self, other: &Self) -> bool {
        let [own, theirs] = [self, other].map(|module| {
            let is_seen = |kind| matches!(kind, Kind::Variable | Kind::Output | Kind::Provider);
            let names = module.heads().filter(|it| is_seen(it.kind)).map(|it| it.key);
            let passed = module
                .items_of(Kind::Call)
                .map(|it| it.head.picks_provider.then(|| it.meta("providers")));
            (Vec::from_iter(names), Vec::from_iter(passed), &module.outline.provider_sources)
        });
        own == theirs
    }

    /// Of two declarations of one name the first counts; the engine's own error covers the second.
    fn declare(&mut self, item: &Arc<Item>, overrides: bool) {
        match self.ids.entry(item.head.key) {
            Entry::Vacant(free) => {
                free.insert(self.items.len() as ItemId);
                self.items.push(item.clone());
            }
            Entry::Occupied(taken) if overrides => {
                let base = &mut self.items[*taken.get() as usize];
                *base = overridden(base, item);
            }
            Entry::Occupied(_) if item.key.kind.shares_its_address() => {
                self.items.push(item.clone())
            }
            Entry::Occupied(_) => {}
        }
    }

    /// Whether any expression may read this argument of a managed resource.
    pub fn reads_argument(&self, resource: ItemId, argument: &Name) -> bool {
        self.outline.read.contains(&(resource, None))
            || self.outline.read.contains(&(resource, Some(argument.clone())))
    }

    pub fn find(&self, key: &Key) -> Option<ItemId> {
        self.find_hashed(KeyHash::of(key))
    }

    pub fn find_hashed(&self, key: KeyHash) -> Option<ItemId> {
        self.ids.get(&key).copied()
    }

    /// In the order of `items`.
    pub fn heads(&self) -> impl Iterator<Item = &Head> {
        self.outline.heads.iter().map(|(head, _)| head)
    }

    pub fn head(&self, item: ItemId) -> &Head {
        &self.outline.heads[item as usize].0
    }

    pub fn get(&self, key: &Key) -> Option<&Item> {
        self.find(key).map(|id| &*self.items[id as usize])
    }

    /// What each reference of an item names, in the order of `Item::references`.
    pub fn targets(&self, item: ItemId) -> &[Option<ItemId>] {
        &self.outline.targets[self.outline.references_of(item)]
    }

    /// In the same order.
    pub fn links(&self, item: ItemId) -> &[Link] {
        &self.outline.links[self.outline.references_of(item)]
    }

    pub fn has_provider_blocks(&self) -> bool {
        self.outline.has_provider_blocks
    }

    /// The constraints on the engine's version.
    pub fn required_versions(&self) -> &[Name] {
        &self.outline.required_versions
    }

    /// The constraints on providers' versions, each after its provider's source.
    pub fn provider_constraints(&self) -> &[(Name, Name)] {
        &self.outline.provider_constraints
    }

    pub fn target_at(&self, reference: Anchor) -> Option<ItemId> {
        self.outline.targets_at.get(&reference).copied()
    }

    /// Top-level blocks that are no items, such as `terraform` and `moved`.
    pub fn blocks_of<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Block> {
        self.other_blocks().filter(move |block| block.kind == kind)
    }

    /// Top-level blocks that are no items, of any kind.
    pub fn other_blocks(&self) -> impl Iterator<Item = &Block> {
        self.files.iter().flat_map(|file| &file.other_blocks)
    }

    pub fn items_of(&self, kind: Kind) -> impl Iterator<Item = &Arc<Item>> {
        self.heads().zip(&self.items).filter(move |(head, _)| head.kind == kind).map(|it| it.1)
    }

    /// Whether every file could be read whole, so that what it lacks is surely not declared.
    pub fn is_whole(&self) -> bool {
        self.files.iter().all(|file| file.problems.is_empty()) && !self.is_partial()
    }

    /// Whether it is a unit's working copy, of which some files cannot be had.
    pub fn is_partial(&self) -> bool {
        self.files.iter().any(|file| file.unit.as_ref().is_some_and(|it| it.is_partial))
    }

    /// Its `backend` or `cloud` block.
    pub fn backend(&self) -> Option<&Block> {
        backend_among(self.files.iter())
    }

    /// The names under which this module knows a provider: those declared, then the implied one.
    pub fn provider_names<'a>(&'a self, source: &'a str) -> impl Iterator<Item = Name> {
        let declared = self.outline.provider_sources.iter().map(|(name, _)| name.clone());
        let names = declared.chain(source.strip_prefix("hashicorp/").map(Name::from));
        names.filter(move |name| self.provider_source(name) == source)
    }

    /// `namespace/type` in lower case.
    pub fn provider_source(&self, name: &str) -> Name {
        let declared = self.outline.provider_sources.iter().rfind(|(local, _)| local == name);
        declared.map_or_else(|| Name::from_iter(["hashicorp/", name]), |(_, source)| source.clone())
    }
}

fn are_alike<T>(old: &[Arc<T>], new: &[Arc<T>], test: fn(&T, &T) -> bool) -> bool {
    old.len() == new.len() && old.iter().zip(new).all(|(a, b)| Arc::ptr_eq(a, b) || test(a, b))
}

/// The last counts, since override files come last.
pub(crate) fn backend_among<'a>(
    loaded: impl Iterator<Item = &'a Arc<LoweredFile>>,
) -> Option<&'a Block> {
    let settings = loaded.flat_map(|file| &file.other_blocks).filter(|it| it.kind == "terraform");
    let nested = settings.flat_map(|block| &block.body.blocks);
    nested.filter(|block| matches!(&*block.kind, "backend" | "cloud")).last()
}

/// With override files last.
pub(crate) fn loaded_by<'a>(
    engine: Engine,
    files: &[&'a Arc<LoweredFile>],
) -> impl Iterator<Item = &'a Arc<LoweredFile>> + use<'a> {
    let mut loaded =
        Vec::from_iter(files.iter().copied().filter(|file| is_loaded(file, files, engine)));
    loaded.sort_by_key(|file| file.kind.overrides);
    loaded.into_iter()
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
