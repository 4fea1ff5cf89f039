//! Finds the root modules: the directories that nothing calls.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Directory, Project, Standing};

type DirectorySet = FxHashSet<*const Directory>;

impl Project {
    /// Sorted by path.
    pub fn roots(&self) -> Vec<&Arc<Directory>> {
        let callees = self.directories().flat_map(|directory| self.callees(directory));
        let called: DirectorySet = callees.map(Arc::as_ptr).collect();
        let mut rest = Vec::from_iter(self.directories());
        rest.retain(|it| it.setup.standing != Standing::Library && !it.files.is_empty());
        let is_root = |it: &mut &Arc<Directory>| {
            it.setup.standing == Standing::Root || !called.contains(&Arc::as_ptr(it))
        };
        let mut roots = Vec::from_iter(rest.extract_if(.., is_root));

        // Modules that only call each other would otherwise never be analysed.
        let mut covered = DirectorySet::default();
        self.cover(roots.clone(), &mut covered);
        rest.retain(|directory| !covered.contains(&Arc::as_ptr(directory)));
        rest.sort_by_key(|directory| &directory.path);
        for directory in rest {
            if !covered.contains(&Arc::as_ptr(directory)) {
                self.cover(vec![directory], &mut covered);
                roots.push(directory);
            }
        }
        roots.sort_by_key(|directory| &directory.path);
        roots
    }

    /// A root's own directory, the downloads that it may use, and all that those call. Its graph reads no others.
    pub fn within_reach<'a>(&'a self, root: &'a Arc<Directory>) -> Vec<&'a Arc<Directory>> {
        let installs = root.setup.installs.values().chain(root.setup.shared_installs.iter());
        let downloads = installs.filter_map(|install| self.directory(&install.directory));
        self.cover(downloads.chain([root]).collect(), &mut DirectorySet::default())
    }

    fn callees<'a>(&'a self, caller: &'a Directory) -> impl Iterator<Item = &'a Arc<Directory>> {
        caller.local_calls.iter().filter_map(|path| self.directory(path))
    }

    /// Returns the directories that were not covered before.
    fn cover<'a>(
        &'a self,
        mut pending: Vec<&'a Arc<Directory>>,
        covered: &mut DirectorySet,
    ) -> Vec<&'a Arc<Directory>> {
        let mut added = Vec::new();
        while let Some(directory) = pending.pop() {
            if covered.insert(Arc::as_ptr(directory)) {
                pending.extend(self.callees(directory));
                added.push(directory);
            }
        }
        added
    }
}
