//! A sparse checkout with the files that it leaves out, read from git's objects. A root there still
//! calls the module that is edited.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use git2::{FileMode, IndexEntryExtendedFlag, Oid, Repository, TreeWalkMode, TreeWalkResult};
use hcl_deps_config::project::joined;
use hcl_deps_syntax::limits::FILE_BYTES;
use rustc_hash::FxHashMap;

use super::work_tree::WorkTree;
use crate::workspace::vfs::disk::{Disk, os_string, real_path};
use crate::workspace::vfs::files::{Content, DirectoryEntry, Files, ReadError};

pub(crate) struct WholeCheckout {
    work_tree: WorkTree,
    /// What is left out of each folder; a blob for a file.
    folders: FxHashMap<PathBuf, BTreeMap<OsString, Option<Oid>>>,
    /// The files that a partial clone has not fetched, and that stay left out.
    pub unfetched: Vec<PathBuf>,
}

impl WholeCheckout {
    /// `None` unless the path lies in a sparse checkout.
    pub fn around(path: &Path) -> Option<Self> {
        let start = real_path(path);
        let repository = Repository::discover(start.ancestors().find(|it| it.is_dir())?).ok()?;
        let top = real_path(repository.workdir()?);
        let work_tree = WorkTree::open(&top, repository.head().ok()?.target()?)
            .ok()
            .filter(|it| it.is_sparse)?;
        let mut whole = Self { work_tree, folders: FxHashMap::default(), unfetched: Vec::new() };
        let objects = repository.odb().ok()?;
        for (name, blob) in left_out(&repository).ok()? {
            let path = top.join(name);
            if path.symlink_metadata().is_ok() {
                continue;
            } else if !objects.exists(blob) {
                whole.unfetched.push(path);
                continue;
            }
            for (depth, at) in path.ancestors().take_while(|&at| at != top).enumerate() {
                let folder = whole.folders.entry(at.parent()?.to_owned()).or_default();
                folder.insert(at.file_name()?.to_owned(), (depth == 0).then_some(blob));
            }
        }
        Some(whole)
    }

    fn blob(&self, path: &Path) -> Option<Oid> {
        *self.folders.get(path.parent()?)?.get(path.file_name()?)?
    }

    /// The real path of something that is left out.
    fn find(&self, path: &Path) -> Option<PathBuf> {
        let path = real_path(&joined(Path::new(""), &std::path::absolute(path).ok()?));
        (self.folders.contains_key(&path) || self.blob(&path).is_some()).then_some(path)
    }
}

/// libgit2 cannot read an index that holds whole folders, and `HEAD` is the next best.
fn left_out(repository: &Repository) -> Result<Vec<(OsString, Oid)>, git2::Error> {
    let is_file =
        |mode: i32| [FileMode::Blob, FileMode::BlobExecutable].map(i32::from).contains(&mode);
    if let Ok(index) = repository.index() {
        let is_skipped =
            |flags| IndexEntryExtendedFlag::from_bits_truncate(flags).is_skip_worktree();
        let entries =
            index.iter().filter(|it| is_skipped(it.flags_extended) && is_file(it.mode as i32));
        return Ok(entries.map(|it| (os_string(&it.path), it.id)).collect());
    }
    let mut files = Vec::new();
    repository.head()?.peel_to_tree()?.walk(TreeWalkMode::PreOrder, |folder, entry| {
        let name = os_string(&[folder.as_bytes(), entry.name_bytes()].concat());
        files.extend(is_file(entry.filemode()).then(|| (name, entry.id())));
        TreeWalkResult::Ok
    })?;
    Ok(files)
}

impl Files for WholeCheckout {
    fn list(&self, directory: &Path) -> io::Result<Vec<DirectoryEntry>> {
        let Some(left_out) = self.folders.get(directory) else { return Disk.list(directory) };
        let mut entries = Disk.list(directory).unwrap_or_default();
        entries.retain(|it| !left_out.contains_key(&it.name));
        let entry = |(name, blob): (&OsString, &Option<Oid>)| DirectoryEntry {
            name: name.clone(),
            is_directory: blob.is_none(),
            is_symlink: false,
        };
        entries.extend(left_out.iter().map(entry));
        Ok(entries)
    }

    fn read(&self, path: &Path) -> Result<Content, ReadError> {
        let Some(blob) = self.blob(path) else { return Disk.read(path) };
        if self.work_tree.size(blob).is_ok_and(|size| size > FILE_BYTES) {
            return Err(ReadError::TooLarge);
        }
        Ok(Content::decode(&self.work_tree.bytes(blob).map_err(io::Error::other)?))
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        Disk.resolve(path).or_else(|error| self.find(path).ok_or(error))
    }

    fn is_directory(&self, path: &Path) -> bool {
        self.folders.contains_key(path) || Disk.is_directory(path)
    }
}
