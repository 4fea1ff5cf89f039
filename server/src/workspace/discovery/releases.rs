//! The module releases that no root's own `.terraform` can hold: those that only an earlier revision
//! calls, and those of Terragrunt units. `hcl-deps get` has the engine download each into a folder of
//! its own in the user's cache.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use hcl_deps_config::project::{Directory, Install, Project, local_source};
use hcl_deps_syntax::escaped;
use rustc_hash::FxHashSet;
use sha2::{Digest, Sha256};

use super::downloads::{DEFAULT_DATA_DIR, installs};
use crate::workspace::vfs::disk::{Disk, real_path};

const CALL: &str = "release";

/// As a call writes it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Release {
    pub source: String,
    pub version: Option<String>,
}

impl Release {
    pub fn called_in(directory: &Directory) -> impl Iterator<Item = Self> {
        directory.items().filter_map(|call| {
            let source = call.source().filter(|it| local_source(Path::new(""), it).is_none())?;
            let version = match call.meta("version") {
                Some(version) => Some(version.value.as_text()?.to_string()),
                None => None,
            };
            Some(Self { source: source.to_string(), version })
        })
    }

    /// Terragrunt writes a module of a registry as `tfr://HOST/NAME?version=1.0.0`.
    pub fn of_unit(source: &str) -> Self {
        let Some(address) = source.strip_prefix("tfr://") else {
            return Self { source: source.to_owned(), version: None };
        };
        let (name, query) = address.split_once('?').unwrap_or((address, ""));
        let version = query.split('&').find_map(|it| it.strip_prefix("version="));
        Self {
            source: name.trim_start_matches('/').to_owned(),
            version: version.map(str::to_owned),
        }
    }

    /// Whether it may be another text tomorrow: it names a branch, a range of versions, or neither.
    pub fn may_move(&self) -> bool {
        let named = self.source.split_once("ref=").and_then(|it| it.1.split('&').next());
        match (&self.version, named) {
            (Some(version), _) => version.contains(['<', '>', '~']),
            (None, Some(name)) => !name.contains(|c: char| c.is_ascii_digit()),
            (None, None) => {
                !self.source.contains(|c: char| c.is_ascii_digit()) || self.source.contains("git")
            }
        }
    }

    /// The folder of the module itself.
    pub fn module(&self) -> Option<PathBuf> {
        Some(self.manifest().remove(CALL)?.directory)
    }

    /// A root module that calls only this. A source may hold a password, so it names no folder.
    pub fn folder(&self) -> Option<PathBuf> {
        let digest =
            Sha256::digest(format!("{}\n{}", self.source, self.version.as_deref().unwrap_or("")));
        let name: String = digest[..12].iter().map(|byte| format!("{byte:02x}")).collect();
        Some(real_path(&dirs::cache_dir()?.join("hcl-deps/modules")).join(name))
    }

    /// With the modules that it calls.
    pub fn installs(&self) -> Vec<Install> {
        self.manifest().into_values().collect()
    }

    fn manifest(&self) -> BTreeMap<String, Install> {
        let of =
            |root: PathBuf| installs(&Disk, &root, &root.join(DEFAULT_DATA_DIR), &mut Vec::new());
        self.folder().map(of).unwrap_or_default()
    }

    /// The text of the root module in its folder.
    pub fn caller(&self, null_arguments: &[&str]) -> String {
        let version = self.version.iter().map(|it| format!("  version = \"{}\"\n", escaped(it)));
        format!(
            "module \"{CALL}\" {{\n  source = \"{}\"\n{}}}\n",
            escaped(&self.source),
            String::from_iter(
                version.chain(null_arguments.iter().map(|it| format!("  {it} = null\n")))
            )
        )
    }
}

/// The default, for the present version, uses none until it meets a unit.
#[derive(Default)]
pub struct CachedReleases {
    /// For an earlier version, those of the present one. One that both call must be read from one
    /// place for both, or from none.
    present: Option<FxHashSet<Release>>,
    has_units: bool,
    taken: FxHashSet<Release>,
    /// What has been found so far.
    pub(crate) installs: Vec<Install>,
}

impl CachedReleases {
    pub fn beside(present: &Project) -> Self {
        let called = present.directories().flat_map(|it| Release::called_in(it));
        Self { present: Some(called.collect()), ..Self::default() }
    }

    /// Forgets what was found.
    pub fn restart(&mut self, has_units: bool) {
        *self = Self { present: self.present.take(), has_units, ..Self::default() };
    }

    /// Each only once.
    pub fn take_from(&mut self, directory: &Directory) -> Vec<Release> {
        if self.present.is_none() && !self.has_units {
            return Vec::new();
        }
        let is_wanted = |it: &Release| {
            self.has_units || self.present.as_ref().is_some_and(|all| !all.contains(it))
        };
        let source = directory
            .setup
            .unit
            .as_ref()
            .and_then(|it| it.source.remote.as_deref())
            .map(Release::of_unit);
        Release::called_in(directory)
            .chain(source)
            .filter(is_wanted)
            .filter(|it| self.taken.insert(it.clone()))
            .collect()
    }
}
