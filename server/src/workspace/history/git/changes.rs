//! The files that differ between a commit and its work tree, also where the checkout lacks them.

use std::path::{Path, PathBuf};

use git2::{Diff, DiffOptions, FileMode, Oid, Repository};

use super::work_tree::WorkTree;
use crate::workspace::vfs::disk::os_string;

/// With whether git alone cannot give both of its versions.
pub(super) type Changed = (PathBuf, bool);

/// With its commit before and now.
type Submodule = (PathBuf, [Option<Oid>; 2]);

impl WorkTree {
    /// Those that `git status` would list if the commit were `HEAD`, new ones too. Gives what it can
    /// of them even with an error.
    pub fn changed_files(&self, changed: &mut Vec<Changed>) -> Result<(), git2::Error> {
        let (mut on_disk, mut stored) = (Vec::new(), Vec::new());
        let outcome = self.differences(&mut on_disk, &mut stored);
        // What a sparse checkout leaves out only looks deleted on disk.
        on_disk.retain(|path| !self.leaves_out(path));
        stored.retain(|path| outcome.is_err() || self.leaves_out(path));
        changed.extend(on_disk.into_iter().chain(stored).map(|path| {
            let is_filtered = self.filters(&path);
            (path, is_filtered)
        }));
        outcome?;
        for (path, [before, now]) in self.submodules()? {
            let own = before.and_then(|commit| Self::open(&path, commit).ok());
            if own.is_none_or(|own| own.changed_files(changed).is_err()) && before != now {
                changed.push((path, true));
            }
        }
        Ok(())
    }

    fn differences(
        &self,
        on_disk: &mut Vec<PathBuf>,
        stored: &mut Vec<PathBuf>,
    ) -> Result<(), git2::Error> {
        let paths = |diff: Diff| {
            let files = diff.deltas().filter(|it| {
                ![it.old_file().mode(), it.new_file().mode()].contains(&FileMode::Commit)
            });
            Vec::from_iter(files.filter_map(|it| Some(self.top.join(it.new_file().path()?))))
        };
        let repository = self.repository();
        let tree = repository.find_commit(self.commit)?.tree()?;
        if let Err(unreadable) = repository.index() {
            *stored = paths(repository.diff_tree_to_tree(
                Some(&tree),
                Some(&repository.head()?.peel_to_tree()?),
                None,
            )?);
            return Err(unreadable);
        }
        if self.is_sparse {
            *stored = paths(repository.diff_tree_to_index(Some(&tree), None, None)?);
        }
        let mut options = DiffOptions::new();
        options.include_untracked(true).recurse_untracked_dirs(true).ignore_submodules(true);
        *on_disk =
            paths(repository.diff_tree_to_workdir_with_index(Some(&tree), Some(&mut options))?);
        Ok(())
    }

    fn submodules(&self) -> Result<Vec<Submodule>, git2::Error> {
        let repository = self.repository();
        let (tree, index) = (repository.find_commit(self.commit)?.tree()?, repository.index()?);
        let links = index.iter().filter(|entry| entry.mode == u32::from(FileMode::Commit));
        let commits = links.map(|entry| {
            let name = PathBuf::from(os_string(&entry.path));
            let path = self.top.join(&name);
            let head = Repository::open(&path).ok().and_then(|own| own.head().ok()?.target());
            (path, [tree.get_path(&name).ok().map(|it| it.id()), head.or(Some(entry.id))])
        });
        Ok(commits.collect())
    }

    /// Whether a folder that is not on disk may be there in another checkout.
    pub fn withholds(&self, folder: &Path) -> bool {
        let is_empty_submodule =
            |(path, _): &(PathBuf, _)| folder.starts_with(path) && Repository::open(path).is_err();
        self.leaves_out(folder)
            || self.ignores(&folder.join("main.tf"))
            || self.submodules().is_ok_and(|all| all.iter().any(is_empty_submodule))
    }
}
