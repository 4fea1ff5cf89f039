//! Picks the other callers of a project's modules out of a repository, and adds them to the project.
//!
//! This runs on the scratch workspace of a `CallerSearch`, whose survey covers the repository and
//! whose project starts as a copy of the user's, called `own` here.

pub(super) mod caller_search;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use hcl_deps_config::project::{Access, Directory, Project, Setup, Standing};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Workspace;

impl Workspace {
    /// The directories that no root of `own` analyses, and that call into it, directly or through
    /// others. One that shares a file with it through a symlink counts as well.
    fn callers_among(&mut self, mut modules: Vec<Arc<Path>>, own: &Project) -> Vec<Directory> {
        modules.retain(|path| own.directory(path).is_none());
        let (mut drafts, _) =
            self.read_with_callees(modules, &BTreeMap::new(), &|_| false, &|_, _| {});
        // The project's own version of a directory also has the files that were never saved.
        let copies =
            own.directories().map(|known| known.with(known.files.clone(), known.setup.clone()));
        drafts.extend(copies.map(|copy| (copy.path.clone(), copy)));

        let mut callers_of = FxHashMap::<Arc<Path>, Vec<Arc<Path>>>::default();
        for draft in drafts.values() {
            for callee in draft.local_calls.iter().filter_map(|path| self.survey.follow(path)) {
                callers_of.entry(callee).or_default().push(draft.path.clone());
            }
        }
        let is_in_project = |draft: &&Directory| {
            draft.files.iter().any(|file| own.files_kept_at(&file.real_path).next().is_some())
        };
        let mut pending = Vec::from_iter(drafts.values().filter(is_in_project).map(|d| &d.path));
        let mut calling = FxHashSet::from_iter(pending.iter().map(|&path| path.clone()));
        while let Some(callee) = pending.pop() {
            let callers = callers_of.get(callee).into_iter().flatten();
            pending.extend(callers.filter(|&caller| calling.insert(caller.clone())));
        }

        // An excluded file that is open in an editor is loaded, and yet no root may analyse it.
        let called = FxHashSet::from_iter(own.directories().flat_map(|known| {
            let installs = known.setup.installs.values().map(|install| &*install.directory);
            let callees = known.local_calls.iter().map(|path| &**path).chain(installs);
            callees.filter_map(|path| Some(&own.directory(path)?.path))
        }));
        let is_analysed = |path: &Arc<Path>| {
            own.directory(path).is_some_and(|known| {
                known.setup.standing != Standing::Library
                    || known.setup.access == Access::Downloaded
                    || known.local_calls.is_empty()
                    || called.contains(path)
            })
        };
        drafts.retain(|path, _| calling.contains(path) && !is_analysed(path));
        drafts.into_values().collect()
    }

    /// Puts the callers into the project, with the modules that they call. Returns all of those.
    fn add_callers(&mut self, callers: Vec<Directory>, own: &Project) -> BTreeSet<Arc<Path>> {
        let (mut starts, mut first) = (BTreeMap::new(), BTreeSet::new());
        for caller in callers {
            let declaring = caller.setup.unit.as_ref().and_then(|it| it.declared_in.parent());
            first.insert(declaring.map_or_else(|| caller.path.clone(), Arc::from));
            let listed = self.survey.folder(&caller.path).context.config.lists_root(&caller.path);
            let standing = if listed == Some(true) { Standing::Root } else { Standing::Candidate };
            starts.insert(caller.path.clone(), standing);
            // The second reading, which adds the downloads, then finds its files parsed.
            self.project.set_directory(caller);
        }
        let (mut drafts, _) =
            self.read_with_callees(first.into_iter().collect(), &starts, &|_| false, &|_, _| {});
        starts.extend(
            drafts
                .values()
                .filter(|it| it.setup.unit.is_some())
                .map(|it| (it.path.clone(), Standing::Root)),
        );
        self.set_up(&mut drafts, &starts);
        drafts.retain(|path, _| starts.contains_key(path) || own.directory(path).is_none());
        for draft in drafts.values() {
            let known = own.directory(&draft.path);
            let access = known.map_or_else(|| self.access_to_added(draft), |old| old.setup.access);
            let setup = Arc::new(Setup { access, ..Setup::clone(&draft.setup) });
            let own = known.map_or(draft, Arc::as_ref);
            self.project.set_directory(own.with(own.files.clone(), setup));
        }
        for (called, target) in &self.survey.detours {
            self.project.set_detour(called.clone(), target.clone());
        }
        self.keep_roots_of(own);
        drafts.into_keys().collect()
    }

    /// This workspace has no paths, so `set_up` has made nothing editable.
    fn access_to_added(&self, directory: &Directory) -> Access {
        let config = &self.survey.folders[&directory.path].context.config;
        match directory.setup.access {
            Access::OutsideWorkspace if config.excludes(&directory.path, true) => Access::ReadOnly,
            access => access,
        }
    }

    /// A root that an added directory calls would otherwise lose its findings.
    fn keep_roots_of(&mut self, own: &Project) {
        let roots = FxHashSet::from_iter(self.project.roots().iter().map(|root| root.path.clone()));
        for former in own.roots().into_iter().filter(|root| !roots.contains(&root.path)) {
            let setup = Setup { standing: Standing::Root, ..Setup::clone(&former.setup) };
            self.project.set_directory(former.with(former.files.clone(), Arc::new(setup)));
        }
    }
}
