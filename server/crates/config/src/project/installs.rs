//! Downloaded modules, and which of them a call may use.

use std::path::PathBuf;

use hcl_deps_knowledge::Version;
use hcl_deps_knowledge::version::meets;

use super::ModuleSource;
use crate::model::Item;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Install {
    /// `None` for a local path, which the engines record too.
    pub source: Option<ModuleSource>,
    /// Only a module from a registry has one.
    pub version: Option<String>,
    /// Absolute.
    pub directory: PathBuf,
}

impl Install {
    /// Whether a call's `version` allows this download. One that is computed allows any.
    pub fn has_version_for(&self, call: &Item) -> bool {
        let constraints = call.meta("version").and_then(|version| version.value.as_text());
        self.version.as_ref().zip(constraints).is_none_or(|(version, all)| meets(version, all))
    }
}

/// The downloads of all roots. A root that lacks one of its own reads a copy from here.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct SharedInstalls(Vec<Install>);

impl SharedInstalls {
    /// Keeps one copy of each source and version, the first by path.
    pub fn new(mut installs: Vec<Install>) -> Self {
        installs.retain(|install| install.source.is_some());
        installs.sort_by_cached_key(|it| {
            let release = it.version.as_ref().and_then(|text| text.parse::<Version>().ok());
            (it.source.clone(), release, it.version.clone(), it.directory.clone())
        });
        installs.dedup_by(|a, b| (&a.source, &a.version) == (&b.source, &b.version));
        Self(installs)
    }

    /// The newest that the call allows, as the engine would choose among the releases.
    pub fn for_call(&self, source: &ModuleSource, call: &Item) -> Option<&Install> {
        let first = self.0.partition_point(|install| install.source.as_ref() < Some(source));
        let copies =
            self.0[first..].iter().take_while(|install| install.source.as_ref() == Some(source));
        // Without the value of a computed version, another root's copy may be of any release.
        let is_computed = call.meta("version").is_some_and(|it| it.value.as_text().is_none());
        copies.filter(|install| !is_computed && install.has_version_for(call)).last()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Install> {
        self.0.iter()
    }
}
