//! The files that `file()` and `templatefile()` read. Which ones those are is only known during
//! evaluation, so they are asked for then and not loaded beforehand.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::paths::joined;

/// To read this name in a folder lists that: a line for each entry, with `/` after a subfolder.
pub const LISTING: &str = "*";

/// One `Arc<dyn DataFiles>` always gives the same answer for a path. A project gets a new one when
/// the answer for a path that was asked for has changed, and only then.
pub trait DataFiles: Send + Sync + Debug {
    /// `path` is absolute and may hold `..`. `None` if the file is missing, is no text or is not
    /// ours to read, so `None` does not prove that the engine would find no file.
    fn read(&self, path: &Path) -> Option<Arc<str>>;
}

/// Lets a project derive `Default`, with files of which none can be read.
#[derive(Clone, Debug)]
pub(super) struct SharedDataFiles(pub Arc<dyn DataFiles>);

impl Default for SharedDataFiles {
    fn default() -> Self {
        Self(Arc::new(MemoryFiles::default()))
    }
}

/// Fixed texts by their absolute paths.
#[derive(Debug, Default)]
pub struct MemoryFiles(BTreeMap<PathBuf, Arc<str>>);

impl<P: Into<PathBuf>, T: Into<Arc<str>>> FromIterator<(P, T)> for MemoryFiles {
    fn from_iter<I: IntoIterator<Item = (P, T)>>(files: I) -> Self {
        Self(files.into_iter().map(|(path, text)| (path.into(), text.into())).collect())
    }
}

impl DataFiles for MemoryFiles {
    fn read(&self, path: &Path) -> Option<Arc<str>> {
        self.0.get(&joined(Path::new(""), path)).cloned()
    }
}
