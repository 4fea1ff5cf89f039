//! A file that is read by its name, not found by the walk, and what tells that it has changed.

use std::path::{Path, PathBuf};

use super::files::{Files, Stale};
use super::unsaved::Unsaved;

#[derive(Clone)]
pub(crate) struct TrackedFile {
    /// Perhaps through symlinked directories.
    named: PathBuf,
    pub project_path: PathBuf,
    pub real_path: PathBuf,
    pub is_unsaved: bool,
}

impl TrackedFile {
    pub fn find(files: &Unsaved, path: &Path) -> Self {
        let real_path = files.real_path(path);
        let (project_path, is_unsaved) = (files.project_path(path), files.hides(&real_path));
        Self { named: path.to_owned(), project_path, real_path, is_unsaved }
    }

    /// A change at or above any of these may change the file.
    pub fn paths(&self) -> [&Path; 3] {
        [&self.named, &self.project_path, &self.real_path]
    }

    /// Real directories, since one that is watched under two names reports under one of them only.
    pub fn directories(&self) -> impl Iterator<Item = &Path> {
        [&self.project_path, &self.real_path].into_iter().filter_map(|path| path.parent())
    }

    pub fn may_have_changed(&self, files: &Unsaved, stale: Stale) -> bool {
        self.is_unsaved || files.hides(&self.real_path) || self.paths().into_iter().any(stale)
    }
}
