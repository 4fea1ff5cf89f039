//! What a workspace reads through, so that it does not depend on where the files are kept.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use hcl_deps_config::project::{Encoding, Storage};
use hcl_deps_syntax::limits::FILE_BYTES;

pub(crate) trait Files: Send + Sync {
    /// In no particular order.
    fn list(&self, directory: &Path) -> io::Result<Vec<DirectoryEntry>>;

    fn read(&self, path: &Path) -> Result<Content, ReadError>;

    /// For a reader to whom it does not matter how the file is stored.
    fn text(&self, path: &Path) -> Result<String, ReadError> {
        self.read(path).map(|content| content.text)
    }

    /// Absolute and without symlinks; an error unless the path exists.
    fn resolve(&self, path: &Path) -> io::Result<PathBuf>;

    fn is_directory(&self, path: &Path) -> bool;

    /// Whether these are the files of a commit that holds the path.
    fn is_committed(&self, _: &Path) -> bool {
        false
    }

    fn exists(&self, path: &Path) -> bool {
        self.resolve(path).is_ok()
    }

    /// Absolute and without symlinks, as far as the path exists.
    fn real_path(&self, path: &Path) -> PathBuf {
        self.resolve(path).unwrap_or_else(|_| self.project_path(path))
    }

    /// The path by which a project knows a file: its own name, in its real directory.
    fn project_path(&self, path: &Path) -> PathBuf {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) => self.real_path(parent).join(name),
            _ => path,
        }
    }
}

pub struct Content {
    /// Without a byte order mark.
    pub text: String,
    pub storage: Storage,
}

impl Content {
    /// UTF-8, or UTF-16 where a byte order mark says so.
    pub fn decode(bytes: &[u8]) -> Self {
        let (text, used, is_lossy) = encoding_rs::UTF_8.decode(bytes);
        let encoding = match (used == encoding_rs::UTF_8, is_lossy) {
            (true, false) => Encoding::Utf8,
            (true, true) => Encoding::StrayBytes,
            (false, _) => Encoding::Utf16,
        };
        Self { text: text.into_owned(), storage: Storage { encoding, is_read_only: false } }
    }
}

impl From<String> for Content {
    fn from(text: String) -> Self {
        Self { text, storage: Storage::default() }
    }
}

pub(crate) struct DirectoryEntry {
    pub name: OsString,
    /// Also for a symlink to one.
    pub is_directory: bool,
    pub is_symlink: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("cannot be read: {0}")]
    Io(#[from] io::Error),
    #[error("is not a regular file")]
    Special,
    #[error("is larger than the limit of {} MiB", FILE_BYTES >> 20)]
    TooLarge,
}

impl ReadError {
    pub fn is_absence(&self) -> bool {
        use io::ErrorKind::{NotADirectory, NotFound};
        matches!(self, Self::Io(error) if matches!(error.kind(), NotFound | NotADirectory))
    }
}

/// Whether the file at a path may differ from what was read before.
pub(crate) type Stale<'a> = &'a (dyn Fn(&Path) -> bool + Sync);
