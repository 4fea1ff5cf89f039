//! The editor's unsaved texts, laid over the saved files.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};

use rustc_hash::FxHashMap;

use super::disk::Disk;
use super::files::{Content, DirectoryEntry, Files, ReadError};

/// An unsaved text is found by its real path alone, and a file that was never saved is in no listing.
pub(crate) struct Unsaved {
    pub saved: Arc<dyn Files>,
    texts: RwLock<FxHashMap<PathBuf, Arc<str>>>,
}

impl Default for Unsaved {
    fn default() -> Self {
        Self { saved: Arc::new(Disk), texts: RwLock::default() }
    }
}

impl Unsaved {
    /// The texts as they are now, laid over other saved files.
    pub fn laid_over(&self, saved: Arc<dyn Files>) -> Self {
        let texts = self.texts.read().unwrap_or_else(PoisonError::into_inner).clone();
        Self { saved, texts: RwLock::new(texts) }
    }

    pub fn set_texts(&self, by_real_path: FxHashMap<PathBuf, Arc<str>>) {
        *self.texts.write().unwrap_or_else(PoisonError::into_inner) = by_real_path;
    }

    pub fn hides(&self, real_path: &Path) -> bool {
        self.unsaved_text(real_path).is_some()
    }

    fn unsaved_text(&self, real_path: &Path) -> Option<Arc<str>> {
        self.texts.read().unwrap_or_else(PoisonError::into_inner).get(real_path).cloned()
    }
}

impl Files for Unsaved {
    fn list(&self, directory: &Path) -> io::Result<Vec<DirectoryEntry>> {
        self.saved.list(directory)
    }

    fn read(&self, path: &Path) -> Result<Content, ReadError> {
        self.unsaved_text(path)
            .map_or_else(|| self.saved.read(path), |text| Ok(text.to_string().into()))
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        self.saved.resolve(path)
    }

    fn is_directory(&self, path: &Path) -> bool {
        self.saved.is_directory(path)
    }
}
