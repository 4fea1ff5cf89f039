//! Brings a graph up to date with a project, and keeps as much of it as the edits allow.

use std::path::Path;
use std::sync::Arc;

use hcl_deps_config::project::{Directory, LocatedModule, Project};

use super::expand::expand;
use super::{Graph, MAX_NODES, NotAnalysed};

impl Graph {
    /// Shares the nodes and edges of `earlier` if only the values of arguments have changed, and
    /// does not look for modules again if no call has.
    pub fn new(project: &Project, root: &Directory, earlier: Option<&Self>) -> Self {
        earlier.and_then(|old| old.revised(project)).unwrap_or_else(|| expand(project, root))
    }

    /// Whether one was made from the other, with every call still leading to the same directory and
    /// every directory keeping its setup.
    pub fn has_calls_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.call_addresses, &other.call_addresses)
    }

    /// Whether building it again from `project` would give the same graph.
    pub fn is_current(&self, project: &Project) -> bool {
        self.looked_up.iter().all(|(path, seen)| self.still_finds(seen, project.directory(path)))
    }

    pub fn is_current_at(&self, project: &Project, path: &Path) -> bool {
        self.looked_up.get(path).is_none_or(|seen| self.still_finds(seen, project.directory(path)))
    }

    fn still_finds(&self, seen: &Option<LocatedModule>, now: Option<&Arc<Directory>>) -> bool {
        match (seen, now) {
            (Some(seen), Some(now)) => {
                seen.is_at(now) && Arc::ptr_eq(&seen.module, now.module(self.engine))
            }
            (seen, now) => seen.is_none() && now.is_none(),
        }
    }

    /// `None` if some call may lead elsewhere now.
    fn revised(&self, project: &Project) -> Option<Self> {
        let (mut graph, mut keeps_structure) = (self.clone(), true);
        for (path, seen) in self.looked_up.iter() {
            let directory = project.directory(path);
            if self.still_finds(seen, directory) {
                continue;
            }
            let (seen, directory) = seen.as_ref().zip(directory)?;
            let now = seen.is_at(directory).then(|| directory.located(self.engine))?;
            (!self.has_computed_source).then_some(())?;
            if !now.module.has_outline_of(&seen.module) {
                // A folder without files is no module.
                let has_files = [seen, &now].iter().all(|it| !it.module.files.is_empty());
                (has_files && now.module.has_calls_of(&seen.module)).then_some(())?;
                keeps_structure = false;
            }
            let scopes = Arc::make_mut(&mut graph.scopes).iter_mut();
            for scope in scopes.filter(|scope| Arc::ptr_eq(&scope.module, &seen.module)) {
                (scope.module, scope.directory) = (now.module.clone(), Ok(now.clone()));
            }
            if Arc::ptr_eq(&graph.root.module, &seen.module) {
                (graph.root, graph.deployments) = (now.clone(), directory.deployments().clone());
            }
            Arc::make_mut(&mut graph.looked_up).insert(path.clone(), Some(now));
        }
        if keeps_structure {
            return Some(graph);
        }
        let scopes = Arc::unwrap_or_clone(std::mem::take(&mut graph.scopes));
        let directories = Vec::from_iter(scopes.into_iter().map(|scope| scope.directory));
        let was_too_large = directories.iter().any(|it| matches!(it, Err(NotAnalysed::TooLarge)));
        (!was_too_large)
            .then(|| graph.built_from(directories, Some(self)))
            .filter(|it| it.node_count() <= MAX_NODES)
    }
}
