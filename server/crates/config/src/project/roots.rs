//! Finds the root modules: the directories that nothing calls.

use std::borrow::Borrow;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Directory, Project, Standing};

type DirectorySet = FxHashSet<*const Directory>;

impl Project {
    /// Sorted by path.
    pub fn roots(&self) -> Vec<&Arc<Directory>> {
        roots_among(self.directories().collect(), |path| self.directory(path))
    }

    /// The roots that someone may deploy.
    pub fn deployed_roots(&self) -> Vec<&Arc<Directory>> {
        self.roots().into_iter().filter(|root| root.setup.standing != Standing::Extra).collect()
    }

    /// A root's own directory, the downloads that it may use, and all that those call. Its graph reads no others.
    pub fn within_reach<'a>(&'a self, root: &'a Arc<Directory>) -> Vec<&'a Arc<Directory>> {
        let installs = root.setup.installs.values().chain(root.setup.shared_installs.iter());
        let downloads = installs.filter_map(|install| self.directory(&install.directory));
        let find = |path: &Path| self.directory(path);
        let mut covered = DirectorySet::default();
        let mut all = cover(downloads.chain([root]).collect(), &find, &mut covered);
        let of_unit = root.unit_files.own.iter().map(|file| self.directory_of(file.id));
        all.extend(of_unit.filter(|&it| covered.insert(&**it)));
        all
    }
}

/// Sorted by path. `find` gives the directory that a call's path leads to.
pub fn roots_among<'a, D: Borrow<Directory>>(
    mut rest: Vec<&'a D>,
    find: impl Fn(&Path) -> Option<&'a D>,
) -> Vec<&'a D> {
    let own = |directory: &'a D| -> &'a Directory { directory.borrow() };
    let callees = rest.iter().flat_map(|&it| &own(it).local_calls).filter_map(|path| find(path));
    let called: DirectorySet = callees.map(|it| std::ptr::from_ref(own(it))).collect();
    rest.retain(|&it| own(it).setup.standing != Standing::Library && own(it).has_module());
    let is_root = |it: &mut &'a D| {
        own(it).setup.standing == Standing::Root || !called.contains(&std::ptr::from_ref(own(it)))
    };
    let mut roots = Vec::from_iter(rest.extract_if(.., is_root));

    // Modules that only call each other would otherwise never be analysed.
    let mut covered = DirectorySet::default();
    cover(roots.clone(), &find, &mut covered);
    rest.retain(|&it| !covered.contains(&std::ptr::from_ref(own(it))));
    rest.sort_by_key(|&it| &own(it).path);
    roots.extend(rest.into_iter().filter(|&it| !cover(vec![it], &find, &mut covered).is_empty()));
    roots.sort_by_key(|&it| &own(it).path);
    roots
}

/// Returns the directories that were not covered before.
fn cover<'a, D: Borrow<Directory>>(
    mut pending: Vec<&'a D>,
    find: &impl Fn(&Path) -> Option<&'a D>,
    covered: &mut DirectorySet,
) -> Vec<&'a D> {
    let mut added = Vec::new();
    while let Some(next) = pending.pop() {
        let directory: &Directory = next.borrow();
        if covered.insert(directory) {
            pending.extend(directory.local_calls.iter().filter_map(|path| find(path)));
            added.push(next);
        }
    }
    added
}
