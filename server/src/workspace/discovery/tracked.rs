//! What git tracks. A hidden or ignored folder is searched only for that.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use git2::Repository;
use hcl_deps_config::model::FileKind;
use hcl_deps_config::project::tfvars_names::is_variable_file;
use hcl_deps_config::terragrunt::is_terragrunt_file;
use rustc_hash::FxHashMap;

use crate::workspace::vfs::disk::os_string;

/// For each repository that was asked about, its configuration and variable files.
#[derive(Default)]
pub(crate) struct Tracked(Mutex<FxHashMap<Arc<Path>, BTreeSet<PathBuf>>>);

impl Tracked {
    /// Whether such a file lies at or below `path`.
    pub fn holds(&self, repository: &Arc<Path>, path: &Path) -> bool {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let files = known.entry(repository.clone()).or_insert_with(|| {
            staged_files(repository, |path| {
                FileKind::of(path).is_some() || is_variable_file(path) || is_terragrunt_file(path)
            })
        });
        files.range(path.to_owned()..).next().is_some_and(|file| file.starts_with(path))
    }
}

/// Those of the index whose names are wanted. None if it cannot be read.
fn staged_files(top: &Path, is_wanted: impl Fn(&Path) -> bool) -> BTreeSet<PathBuf> {
    let index = git2::Index::open(&top.join(".git/index")).ok().filter(|it| !it.is_empty());
    // A linked work tree keeps its index elsewhere, which takes longer to find.
    let Some(index) = index.or_else(|| Repository::open(top).ok()?.index().ok()) else {
        return BTreeSet::new();
    };
    let paths = index.iter().map(|entry| PathBuf::from(os_string(&entry.path)));
    paths.filter(|path| is_wanted(path)).map(|path| top.join(path)).collect()
}
