//! One repository: its objects, and what its settings say about the files that are checked out.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use git2::{AttrCheckFlags, AttrValue, FileMode, IndexEntryExtendedFlag, Oid, Repository};
use hcl_deps_config::project::portable;

use crate::workspace::vfs::disk::os_string;

pub(super) struct WorkTree {
    pub top: PathBuf,
    pub commit: Oid,
    /// libgit2 lets one thread at a time use a repository.
    repository: Mutex<Repository>,
    converts_line_endings: bool,
    has_symlinks: bool,
    pub is_sparse: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Stored {
    File(Oid),
    Symlink(Oid),
    Folder(Oid),
    Submodule(Oid),
}

impl WorkTree {
    pub fn open(top: &Path, commit: Oid) -> Result<Self, git2::Error> {
        let repository = Repository::open(top)?;
        let config = repository.config()?;
        let is_on = |name, default| config.get_bool(name).unwrap_or(default);
        Ok(Self {
            top: top.to_owned(),
            commit,
            converts_line_endings: is_on("core.autocrlf", false)
                || config.get_string("core.autocrlf").is_ok_and(|value| value == "input"),
            has_symlinks: is_on("core.symlinks", true),
            is_sparse: is_on("core.sparseCheckout", false),
            repository: Mutex::new(repository),
        })
    }

    pub fn repository(&self) -> MutexGuard<'_, Repository> {
        self.repository.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn inner<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.top).unwrap_or(path)
    }

    pub fn top_folder(&self) -> Result<Oid, git2::Error> {
        Ok(self.repository().find_commit(self.commit)?.tree_id())
    }

    pub fn entries(&self, folder: Oid) -> Result<Vec<(OsString, Stored)>, git2::Error> {
        let repository = self.repository();
        let tree = repository.find_tree(folder)?;
        let entries = tree.iter().filter_map(|entry| {
            let is = |mode: FileMode| entry.filemode() == i32::from(mode);
            let stored = match entry.id() {
                id if is(FileMode::Tree) => Stored::Folder(id),
                id if is(FileMode::Commit) => Stored::Submodule(id),
                id if is(FileMode::Link) && self.has_symlinks => Stored::Symlink(id),
                id => Stored::File(id),
            };
            // Git refuses to check out a name such as `..`, which would lead a walk in a circle.
            let name = os_string(entry.name_bytes());
            (Path::new(&name).file_name() == Some(&name)).then_some((name, stored))
        });
        Ok(entries.collect())
    }

    pub fn size(&self, blob: Oid) -> Result<usize, git2::Error> {
        Ok(self.repository().odb()?.read_header(blob)?.0)
    }

    pub fn bytes(&self, blob: Oid) -> Result<Vec<u8>, git2::Error> {
        Ok(self.repository().find_blob(blob)?.content().to_vec())
    }

    /// A file that was added in spite of the rules is not ignored.
    pub fn ignores(&self, path: &Path) -> bool {
        let is_ignored = self.repository().is_path_ignored(self.inner(path)).unwrap_or(false);
        is_ignored && !self.has_staged(path)
    }

    pub fn has_staged(&self, path: &Path) -> bool {
        self.index_flags(path).is_ok_and(|flags| flags.is_some())
    }

    /// Whether a sparse checkout has left it out, so that it only looks deleted.
    pub fn leaves_out(&self, path: &Path) -> bool {
        let is_skipped = |flags: IndexEntryExtendedFlag| flags.is_skip_worktree();
        // libgit2 cannot read the index that holds whole folders of a sparse checkout.
        self.is_sparse
            && path.symlink_metadata().is_err()
            && self.index_flags(path).map_or(true, |flags| flags.is_some_and(is_skipped))
    }

    /// Those of the entry at `path`, or of the first below it.
    fn index_flags(&self, path: &Path) -> Result<Option<IndexEntryExtendedFlag>, git2::Error> {
        let repository = self.repository();
        let index = repository.index()?;
        let name = portable(self.inner(path));
        let first = |prefix: &str| index.get(index.find_prefix(prefix).ok()?);
        let entry = first(&name).filter(|entry| entry.path == name.as_bytes());
        let entry = entry.or_else(|| first(&format!("{name}/")));
        Ok(entry.map(|entry| IndexEntryExtendedFlag::from_bits_truncate(entry.flags_extended)))
    }

    /// Whether git stores the file with LF, whatever line endings it has on disk.
    pub fn normalises_line_endings(&self, path: &Path) -> bool {
        self.has_attribute(path, "text")
            .or_else(|| self.has_attribute(path, "eol"))
            .unwrap_or(self.converts_line_endings)
    }

    /// Whether a program such as Git LFS or git-crypt stands between the file and what is stored.
    pub fn filters(&self, path: &Path) -> bool {
        self.has_attribute(path, "filter") == Some(true)
    }

    fn has_attribute(&self, path: &Path, name: &str) -> Option<bool> {
        let repository = self.repository();
        let value = repository.get_attr_bytes(self.inner(path), name, AttrCheckFlags::default());
        match AttrValue::from_bytes(value.ok()?) {
            AttrValue::Unspecified => None,
            value => Some(value != AttrValue::False),
        }
    }
}
