//! Chooses among a repository's own tables and the embedded ones.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::version::{VersionRange, Versioned};
use crate::{Basis, Table, Version};

/// The contents of a `.hcl-deps/providers` folder. A provider's name is always the last part of its
/// source, such as `google-beta`.
#[derive(Debug, Default, PartialEq)]
pub struct OwnTables {
    pub tables: Vec<Table>,
    /// By provider, what is wrong with its file.
    pub unreadable: BTreeMap<String, String>,
}

/// The tables of one root.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ProviderTables {
    pub own: Arc<OwnTables>,
    /// The versions that the root may use, for each provider of which anything says so.
    versions: BTreeMap<String, VersionRange>,
}

impl ProviderTables {
    /// `constraints` are those of all modules, each after its provider. The lock file has the last word.
    pub fn new<'a>(
        own: Arc<OwnTables>,
        locked: &BTreeMap<String, Version>,
        constraints: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> Self {
        let mut written = BTreeMap::<&str, Vec<&str>>::new();
        constraints.for_each(|(provider, text)| written.entry(provider).or_default().push(text));
        let allowed = written.into_iter().map(|(provider, texts)| {
            (provider.to_owned(), VersionRange::allowed_by(Versioned::Provider, texts.into_iter()))
        });
        let locked = locked.iter().map(|(name, &at)| (name.clone(), VersionRange::exactly(at)));
        Self { own, versions: allowed.chain(locked).collect() }
    }

    pub fn own(&self) -> &Arc<OwnTables> {
        &self.own
    }

    /// The tables that may describe a provider's types. For each type, the first that has it counts.
    /// A variant such as `google-beta` falls back on the tables of `google`.
    pub fn of(&self, provider: &str) -> impl Iterator<Item = &Table> {
        let names = std::iter::once(provider).chain(provider.split_once('-').map(|(base, _)| base));
        names.flat_map(|name| {
            let own = self.own.tables.iter().find(|table| table.provider() == name);
            own.into_iter().chain(Table::embedded(name))
        })
    }

    /// How far one of those holds for the version that the root uses. All releases before 1.0 count
    /// as one major version, since such providers raise the minor one with every feature.
    pub fn basis(&self, provider: &str, table: &Table) -> Basis {
        let is_excluded = |range: &VersionRange| {
            table.version().parse().is_ok_and(|Version(major, ..)| !range.has_major(major))
        };
        match self.versions.get(provider).is_some_and(is_excluded) {
            _ if table.is_documented() => Basis::Documented,
            true => Basis::OtherVersion,
            false => Basis::Measured,
        }
    }
}
