//! The files as they were at a revision, under the paths that they have in the work tree.
//!
//! What git does not hold cannot have changed as far as we can tell, so it comes from the disk:
//! ignored files, downloads, and everything outside the work trees. Any other file that the commit
//! lacks is new, and so does not exist here.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::{fs, io};

use git2::{ObjectType, Oid};
use hcl_deps_syntax::limits::FILE_BYTES;
use rustc_hash::FxHashMap;

use super::revision::{short_id, unreadable};
use super::work_tree::{Stored, WorkTree};
use super::{Revision, RevisionError};
use crate::workspace::discovery::downloads::DataDir;
use crate::workspace::discovery::engine::LOCK_FILE;
use crate::workspace::discovery::folder::GIT_DIR;
use crate::workspace::problem::Problem;
use crate::workspace::vfs::disk::{Disk, os_string, read_bytes};
use crate::workspace::vfs::files::{Content, DirectoryEntry, Files, ReadError};

/// As on Linux.
const MOST_SYMLINKS: usize = 40;

pub struct RevisionFiles {
    /// Files with these names come from the disk, whatever the commit holds.
    present_names: &'static [&'static str],
    /// What a sparse checkout leaves out of these is left out of the revision too.
    present: Arc<dyn Files>,
    data_dir: DataDir,
    work_trees: Vec<Arc<WorkTree>>,
    /// By real path. It starts with the top of each work tree.
    folders: Mutex<FxHashMap<PathBuf, Arc<Folder>>>,
    missing: OnceLock<RevisionError>,
    problems: Mutex<BTreeSet<Problem>>,
}

struct Folder {
    work_tree: Arc<WorkTree>,
    /// Empty for a folder that the commit lacks, which may still hold ignored files.
    entries: FxHashMap<OsString, Stored>,
}

/// What a real path names.
enum Node {
    Folder(Arc<Folder>),
    File(Arc<WorkTree>, Oid),
    Symlink(PathBuf),
    OnDisk,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl RevisionFiles {
    pub(crate) fn new(
        revision: &Revision,
        present: Arc<dyn Files>,
        present_names: &'static [&'static str],
    ) -> Result<Self, RevisionError> {
        let data_dir = DataDir::from_environment();
        let (work_trees, folders, missing, problems) = Default::default();
        let mut files =
            Self { present_names, present, data_dir, work_trees, folders, missing, problems };
        for (top, &commit) in &revision.commits {
            let work_tree = Arc::new(WorkTree::open(top, commit).map_err(|e| unreadable(top, &e))?);
            let tree = work_tree.top_folder().map_err(|error| unreadable(top, &error))?;
            files.folder(top, &work_tree, Some(tree)).ok();
            files.work_trees.push(work_tree);
        }
        files.ensure_none_missing()?;
        Ok(files)
    }

    /// Fails if anything that was read so far is not among git's objects, as in a partial clone.
    pub fn ensure_none_missing(&self) -> Result<(), RevisionError> {
        self.missing.get().cloned().map_or(Ok(()), Err)
    }

    /// What keeps changes from being seen.
    pub fn unseen(&self) -> Vec<Problem> {
        locked(&self.problems).iter().cloned().collect()
    }

    /// Every file that differs from the revision, but for downloads, with whether git alone cannot
    /// give both of its versions. It walks the whole work tree.
    pub fn changed_files(&self) -> Vec<(PathBuf, bool)> {
        let mut changed = Vec::new();
        for work_tree in &self.work_trees {
            if let Err(error) = work_tree.changed_files(&mut changed) {
                let message =
                    "uncommitted changes to files that only a provider reads are not seen";
                let message = format!("{message}: {}", error.message());
                locked(&self.problems).insert(Problem::warning(&work_tree.top, message));
            }
        }
        changed.retain(|(path, _)| !path.ancestors().any(|at| self.data_dir.is_cache(&Disk, at)));
        for (path, is_opaque) in &mut changed {
            let is_unfetched =
                |it: &Arc<WorkTree>| it.leaves_out(path) && !self.present.exists(path);
            *is_opaque |= self.work_trees.iter().any(is_unfetched);
        }
        changed
    }

    /// Whether a folder that is not on disk may be there in another checkout.
    pub fn withholds(&self, folder: &Path) -> bool {
        self.work_trees
            .iter()
            .find(|it| folder.starts_with(&it.top))
            .is_none_or(|it| it.withholds(folder))
    }

    /// Whether a change on disk at this path may change the revision's files too.
    pub fn may_include(&self, path: &Path) -> bool {
        match self.find(path) {
            Ok((real, Node::File(work_tree, _))) => work_tree.filters(&real),
            Ok(_) => true,
            // What is gone may have been an ignored file.
            Err(_) => !path.is_file(),
        }
    }

    fn note_missing(&self, path: &Path, work_tree: &WorkTree) -> io::Error {
        let (path, commit) = (path.to_owned(), short_id(work_tree.commit));
        self.missing.get_or_init(|| RevisionError::MissingObject { path, commit });
        io::Error::other("git does not have it")
    }

    fn known_folder(&self, path: &Path) -> Option<Node> {
        locked(&self.folders).get(path).cloned().map(Node::Folder)
    }

    fn folder(&self, path: &Path, of: &Arc<WorkTree>, tree: Option<Oid>) -> io::Result<Node> {
        let entries = tree.map(|tree| of.entries(tree)).transpose();
        let entries = entries.map_err(|_| self.note_missing(path, of))?.into_iter().flatten();
        let is_left_out = |path: PathBuf| of.leaves_out(&path) && !self.present.exists(&path);
        let entries = entries.filter(|(name, _)| !is_left_out(path.join(name))).collect();
        let folder = Arc::new(Folder { work_tree: of.clone(), entries });
        locked(&self.folders).insert(path.to_owned(), folder.clone());
        Ok(Node::Folder(folder))
    }

    /// Follows symlinks, which lead to other files of the revision where they stay in its work tree.
    fn find(&self, path: &Path) -> io::Result<(PathBuf, Node)> {
        let mut rest = std::path::absolute(path)?;
        'symlinks: for _ in 0..MOST_SYMLINKS {
            let known = |above: &Path| Some((above.to_owned(), self.known_folder(above)?));
            let (mut real, mut node) =
                rest.ancestors().find_map(known).unwrap_or((PathBuf::new(), Node::OnDisk));
            let mut components = rest.strip_prefix(&real).unwrap_or(&rest).components();
            while let Some(component) = components.next() {
                match component {
                    Component::CurDir => {}
                    Component::Prefix(_) | Component::RootDir => real.push(component),
                    Component::ParentDir => {
                        real.pop();
                        node = self.known_folder(&real).unwrap_or(Node::OnDisk);
                    }
                    Component::Normal(name) => {
                        real.push(name);
                        node = self.child(&node, name, &real)?;
                    }
                }
                if let Node::Symlink(target) = node {
                    real.pop();
                    rest = real.join(target).components().chain(components).collect();
                    continue 'symlinks;
                }
            }
            return Ok((real, node));
        }
        Err(io::Error::other("too many levels of symbolic links"))
    }

    fn child(&self, parent: &Node, name: &OsStr, path: &Path) -> io::Result<Node> {
        if let Some(known) = self.known_folder(path) {
            return Ok(known);
        }
        let folder = match parent {
            Node::Folder(folder) => folder,
            Node::OnDisk => return on_disk(path),
            Node::File(..) | Node::Symlink(_) => return Err(io::ErrorKind::NotADirectory.into()),
        };
        let work_tree = &folder.work_tree;
        match folder.entries.get(name) {
            _ if self.present_names.iter().any(|present| name == *present) => on_disk(path),
            Some(&Stored::File(blob)) => Ok(Node::File(work_tree.clone(), blob)),
            Some(&Stored::Folder(tree)) => self.folder(path, work_tree, Some(tree)),
            Some(&Stored::Submodule(commit)) => self.submodule(path, commit),
            Some(&Stored::Symlink(blob)) => match work_tree.bytes(blob) {
                Ok(target) => Ok(Node::Symlink(os_string(&target).into())),
                Err(_) => Err(self.note_missing(path, work_tree)),
            },
            None => self.not_in_commit(work_tree, name, path),
        }
    }

    fn submodule(&self, path: &Path, commit: Oid) -> io::Result<Node> {
        let Ok(work_tree) = WorkTree::open(path, commit) else { return on_disk(path) };
        let Ok(tree) = work_tree.top_folder() else {
            let message = format!(
                "changes to this submodule are not seen, since it lacks its earlier commit {}; \
                 run `git fetch` in it",
                short_id(commit)
            );
            locked(&self.problems).insert(Problem::warning(path, message));
            return on_disk(path);
        };
        self.folder(path, &Arc::new(work_tree), Some(tree))
    }

    fn not_in_commit(&self, of: &Arc<WorkTree>, name: &OsStr, path: &Path) -> io::Result<Node> {
        let is_folder = path.symlink_metadata()?.is_dir();
        let is_own_repository = is_folder && path.join(GIT_DIR).exists();
        // `init` writes a lock file where none is committed, which is no change by the author.
        if name == GIT_DIR
            || path.ancestors().any(|folder| self.data_dir.is_cache(&Disk, folder))
            || ((name == LOCK_FILE || is_own_repository) && !of.has_staged(path))
            || of.ignores(path)
        {
            on_disk(path)
        } else if is_folder {
            self.folder(path, of, None)
        } else {
            Err(io::ErrorKind::NotFound.into())
        }
    }

    /// What a checkout of the blob would hold.
    fn checked_out(&self, path: &Path, of: &WorkTree, blob: Oid) -> Result<Vec<u8>, ReadError> {
        // Most files are unchanged, and hashing those is quicker than unpacking them in turn.
        let hash =
            |bytes: &[u8]| Oid::hash_object_ext(ObjectType::Blob, bytes, blob.object_format());
        let present = match read_bytes(path) {
            Ok(present) if hash(&present) == Ok(blob) => return Ok(present),
            // The stored text is not the file's. If it has changed, `changed_files` says so.
            Ok(present) if of.filters(path) => return Ok(present),
            present => present.unwrap_or_default(),
        };
        if of.size(blob).is_ok_and(|size| size > FILE_BYTES) {
            return Err(ReadError::TooLarge);
        }
        let stored = of.bytes(blob).map_err(|_| self.note_missing(path, of))?;
        if !present.contains(&b'\r') || stored.contains(&b'\r') || !of.normalises_line_endings(path)
        {
            return Ok(stored);
        }
        // The line endings on disk may be mixed, which git does not take for a change either.
        let (stored, converted) = (with_crlf(&stored), with_crlf(&present));
        Ok(if stored == converted { present } else { stored })
    }
}

fn on_disk(path: &Path) -> io::Result<Node> {
    match path.symlink_metadata()?.is_symlink() {
        true => fs::read_link(path).map(|target| Node::Symlink(dunce::simplified(&target).into())),
        false => Ok(Node::OnDisk),
    }
}

fn with_crlf(bytes: &[u8]) -> Vec<u8> {
    let mut converted = Vec::with_capacity(bytes.len());
    for &byte in bytes {
        if byte == b'\n' && converted.last() != Some(&b'\r') {
            converted.push(b'\r');
        }
        converted.push(byte);
    }
    converted
}

impl Files for RevisionFiles {
    fn list(&self, directory: &Path) -> io::Result<Vec<DirectoryEntry>> {
        let (directory, node) = self.find(directory)?;
        let folder = match &node {
            Node::Folder(folder) => folder,
            Node::OnDisk => return Disk.list(&directory),
            Node::File(..) | Node::Symlink(_) => return Err(io::ErrorKind::NotADirectory.into()),
        };
        // Subfolders are not opened here, since a partial clone may lack those that nothing needs.
        let stored = folder.entries.iter().map(|(name, stored)| {
            let is_symlink = matches!(stored, Stored::Symlink(_));
            let is_directory = matches!(stored, Stored::Folder(_) | Stored::Submodule(_))
                || (is_symlink && self.is_directory(&directory.join(name)));
            DirectoryEntry { name: name.clone(), is_directory, is_symlink }
        });
        let others = Disk.list(&directory).into_iter().flatten().filter(|entry| {
            !folder.entries.contains_key(&entry.name)
                && self.child(&node, &entry.name, &directory.join(&entry.name)).is_ok()
        });
        Ok(stored.chain(others).collect())
    }

    fn read(&self, path: &Path) -> Result<Content, ReadError> {
        match self.find(path)? {
            (real, Node::File(work_tree, blob)) => {
                Ok(Content::decode(&self.checked_out(&real, &work_tree, blob)?))
            }
            (real, Node::OnDisk) => Disk.read(&real),
            (_, Node::Folder(_) | Node::Symlink(_)) => Err(ReadError::Special),
        }
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        self.find(path).map(|(real, _)| real)
    }

    fn is_committed(&self, path: &Path) -> bool {
        let folder = path.parent().and_then(|parent| locked(&self.folders).get(parent).cloned());
        folder.zip(path.file_name()).is_some_and(|(folder, name)| folder.entries.contains_key(name))
    }

    fn is_directory(&self, path: &Path) -> bool {
        self.find(path).is_ok_and(|(real, node)| match node {
            Node::Folder(_) => true,
            Node::OnDisk => real.is_dir(),
            Node::File(..) | Node::Symlink(_) => false,
        })
    }
}
