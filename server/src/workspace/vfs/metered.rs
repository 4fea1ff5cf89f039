//! Files that count how often they are listed or read, and refuse once a limit is passed.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::files::{Content, DirectoryEntry, Files, ReadError};

pub(crate) struct Metered {
    files: Arc<dyn Files>,
    limit: usize,
    used: AtomicUsize,
}

impl Metered {
    pub fn new(files: Arc<dyn Files>, limit: usize) -> Self {
        Self { files, limit, used: AtomicUsize::new(0) }
    }

    /// Whether it has refused nothing so far, and would allow this many more.
    pub fn allows(&self, more: usize) -> bool {
        self.used.load(Ordering::Relaxed) + more <= self.limit
    }

    fn spend(&self) -> io::Result<()> {
        match self.used.fetch_add(1, Ordering::Relaxed) < self.limit {
            true => Ok(()),
            false => Err(io::ErrorKind::QuotaExceeded.into()),
        }
    }
}

impl Files for Metered {
    fn list(&self, directory: &Path) -> io::Result<Vec<DirectoryEntry>> {
        self.spend()?;
        self.files.list(directory)
    }

    fn read(&self, path: &Path) -> Result<Content, ReadError> {
        self.spend()?;
        self.files.read(path)
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        self.files.resolve(path)
    }

    fn is_directory(&self, path: &Path) -> bool {
        self.files.is_directory(path)
    }
}
