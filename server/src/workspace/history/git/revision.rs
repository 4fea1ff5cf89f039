//! Finds the commit that a revision such as `HEAD~2` or `main...` names in each repository.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use git2::{Commit, ErrorCode, Oid, Repository, RepositoryOpenFlags};

use super::RevisionError;
use crate::workspace::vfs::disk::{Disk, real_path};
use crate::workspace::vfs::files::Files;

/// A revision, resolved. It is equal to a later one while no branch that it names has moved.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Revision {
    /// By the real path of the work tree.
    pub(super) commits: BTreeMap<PathBuf, Oid>,
    short_ids: Vec<String>,
}

impl Revision {
    /// Resolves `name` in the repository around `path` too. The path need not exist any more.
    pub fn add(&mut self, path: &Path, name: &str) -> Result<(), RevisionError> {
        let (repository, work_tree) = repository_around(path)?;
        if !self.commits.contains_key(&work_tree) {
            let commit = Lookup { repository: &repository, work_tree: &work_tree }.commit(name)?;
            self.short_ids.push(short_id(commit.id()));
            self.commits.insert(work_tree, commit.id());
        }
        Ok(())
    }

    /// Whether a real path lies in one of its work trees.
    pub fn covers(&self, path: &Path) -> bool {
        path.ancestors().any(|folder| self.commits.contains_key(folder))
    }

    /// The commits after this one, up to `HEAD`, that have lines `KEY: VALUE`, with those values.
    /// A squashed commit has them in the middle of its message, where git takes none for a trailer.
    pub fn later_trailers(&self, key: &str) -> Result<Vec<(Self, Vec<String>)>, RevisionError> {
        let value = |line: &str| {
            let (own, value) = line.trim_start().split_once(':')?;
            own.eq_ignore_ascii_case(key).then(|| value.to_owned())
        };
        let mut found = Vec::new();
        for (top, &since) in &self.commits {
            let (repository, _) = repository_around(top)?;
            let mut read = || {
                let mut walk = repository.revwalk()?;
                walk.push_head().and_then(|()| walk.hide(since))?;
                for id in walk {
                    let commit = repository.find_commit(id?)?;
                    let message = String::from_utf8_lossy(commit.message_bytes());
                    let values = Vec::from_iter(message.lines().filter_map(value));
                    if !values.is_empty() {
                        let mut commits = self.commits.clone();
                        commits.insert(top.clone(), commit.id());
                        found.push((
                            Self { commits, short_ids: vec![short_id(commit.id())] },
                            values,
                        ));
                    }
                }
                Ok(())
            };
            read().map_err(|error| unreadable(top, &error))?;
        }
        Ok(found)
    }

    /// One id for each repository, with commas between.
    pub fn short_ids(&self) -> String {
        self.short_ids.join(", ")
    }
}

/// The directories in which git records where `HEAD` and the branches point. A linked work tree
/// has its own `HEAD`, and shares the branches.
pub fn reference_directories(path: &Path) -> Vec<PathBuf> {
    let Ok((repository, _)) = repository_around(path) else { return Vec::new() };
    let [own, common] = [repository.path(), repository.commondir()].map(real_path);
    let mut pending = vec![common.join("refs"), common.join("reftable"), own.join("reftable")];
    let mut found = vec![own, common];
    while let Some(directory) = pending.pop() {
        let Ok(entries) = Disk.list(&directory) else { continue };
        let folders = entries.into_iter().filter(|entry| entry.is_directory && !entry.is_symlink);
        pending.extend(folders.map(|folder| directory.join(folder.name)));
        found.push(directory);
    }
    found
}

pub(super) fn short_id(commit: Oid) -> String {
    format!("{:.9}", commit.to_string())
}

fn repository_around(path: &Path) -> Result<(Repository, PathBuf), RevisionError> {
    let path = real_path(path);
    let folder = path.ancestors().find(|folder| folder.is_dir()).unwrap_or(&path);
    let opened = Repository::open_ext(folder, RepositoryOpenFlags::CROSS_FS, [""; 0]);
    let repository = opened.map_err(|error| match error.code() {
        ErrorCode::NotFound => RevisionError::OutsideGit(path.clone()),
        ErrorCode::Owner => RevisionError::OtherOwner(path.clone()),
        _ => unreadable(&path, &error),
    })?;
    let work_tree = repository.workdir().map(real_path).filter(|top| path.starts_with(top));
    Ok((repository, work_tree.ok_or(RevisionError::OutsideGit(path))?))
}

pub(super) fn unreadable(path: &Path, error: &git2::Error) -> RevisionError {
    RevisionError::Unreadable { path: path.to_owned(), message: error.message().to_owned() }
}

struct Lookup<'a, 'p> {
    repository: &'a Repository,
    work_tree: &'p Path,
}

impl<'a> Lookup<'a, '_> {
    fn commit(&self, name: &str) -> Result<Commit<'a>, RevisionError> {
        let Some((left, right)) = name.split_once("...") else { return self.single(name) };
        let side = |name: &str| self.single(if name.is_empty() { "HEAD" } else { name });
        let base = self.repository.merge_base(side(left)?.id(), side(right)?.id());
        base.and_then(|base| self.repository.find_commit(base)).map_err(|error| {
            match error.code() {
                _ if self.repository.is_shallow() => {
                    RevisionError::ShallowMergeBase(name.to_owned())
                }
                ErrorCode::NotFound => RevisionError::Unrelated(name.to_owned()),
                _ => unreadable(self.work_tree, &error),
            }
        })
    }

    fn single(&self, name: &str) -> Result<Commit<'a>, RevisionError> {
        let commit = self.repository.revparse_single(name).and_then(|found| found.peel_to_commit());
        commit.map_err(|error| self.why_not_found(name, &error))
    }

    fn why_not_found(&self, name: &str, error: &git2::Error) -> RevisionError {
        let (revision, repository) = (name.to_owned(), self.work_tree.to_owned());
        let is_unborn = |error: git2::Error| error.code() == ErrorCode::UnbornBranch;
        // A checkout in CI has the branch of the pull request's base only under its remote's name.
        let remote = format!("origin/{name}");
        if name.contains("..") {
            RevisionError::Range(revision)
        } else if error.code() == ErrorCode::Ambiguous {
            RevisionError::Ambiguous(revision)
        } else if name.starts_with("HEAD") && self.repository.head().err().is_some_and(is_unborn) {
            RevisionError::NoCommit(repository)
        } else if !name.starts_with("HEAD") && self.repository.revparse_single(&remote).is_ok() {
            RevisionError::OnlyRemote { revision, remote }
        } else if self.repository.is_shallow() {
            RevisionError::Shallow(revision)
        } else {
            RevisionError::Unknown { revision, repository }
        }
    }
}
