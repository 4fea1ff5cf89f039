//! The module releases that only an earlier revision calls. `hcl-deps get --since` has the engine
//! download each into a folder of its own in the user's cache.

use std::path::{Path, PathBuf};

use hcl_deps_config::project::{Directory, Install, Project, local_source};
use rustc_hash::FxHashSet;
use sha2::{Digest, Sha256};

use super::downloads::{DEFAULT_DATA_DIR, installs};
use crate::workspace::vfs::disk::{Disk, real_path};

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

    /// A root module that calls only this. A source may hold a password, so it names no folder.
    pub fn folder(&self) -> Option<PathBuf> {
        let digest =
            Sha256::digest(format!("{}\n{}", self.source, self.version.as_deref().unwrap_or("")));
        let name: String = digest[..12].iter().map(|byte| format!("{byte:02x}")).collect();
        Some(real_path(&dirs::cache_dir()?.join("hcl-deps/modules")).join(name))
    }

    /// With the modules that it calls.
    pub fn installs(&self) -> Vec<Install> {
        let of =
            |root: PathBuf| installs(&Disk, &root, &root.join(DEFAULT_DATA_DIR), &mut Vec::new());
        self.folder().into_iter().flat_map(|root| of(root).into_values()).collect()
    }
}

/// The default, for the present version, uses none.
#[derive(Default)]
pub struct OldReleases {
    /// One that both versions call must be read from one place for both, or from none.
    present: Option<FxHashSet<Release>>,
    /// What has been found so far.
    pub(crate) installs: Vec<Install>,
}

impl OldReleases {
    pub fn beside(present: &Project) -> Self {
        let called = present.directories().flat_map(|it| Release::called_in(it));
        Self { present: Some(called.collect()), installs: Vec::new() }
    }

    /// Each only once.
    pub fn take_from(&mut self, directory: &Directory) -> Vec<Release> {
        let Some(known) = &mut self.present else { return Vec::new() };
        Release::called_in(directory).filter(|it| known.insert(it.clone())).collect()
    }
}
