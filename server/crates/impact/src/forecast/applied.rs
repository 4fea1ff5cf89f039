//! The version that is taken to be applied. Each of its deployments is evaluated once, when first needed.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use hcl_deps_config::project::{DataFiles, Deployment, Directory, Project};
use hcl_deps_semantics::graph::Graph;
use hcl_deps_semantics::links::Links;
use rustc_hash::FxHashMap;

use crate::simulation::SimulatedState;

/// Keep it for as long as that version stands.
pub struct Applied {
    pub(super) project: Project,
    links: OnceLock<Links>,
    roots: Mutex<FxHashMap<Arc<Path>, Arc<AppliedRoot>>>,
}

/// One of the plans that are made of a deployment.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Variant {
    /// What holds however our guesses about its files and its producers turn out.
    Sure,
    /// As in a plan without further flags.
    Defaults,
    /// Variables that nothing sets may have any value.
    OtherValues,
}

impl Variant {
    pub fn of(self, deployment: &Deployment) -> Deployment {
        match self {
            Self::Sure => deployment.without_guesses().with_defaults(),
            Self::Defaults => deployment.with_defaults(),
            Self::OtherValues => deployment.with_other_values(),
        }
    }
}

type States = BTreeMap<(Variant, Option<String>), Arc<SimulatedState>>;

pub(super) struct AppliedRoot {
    pub graph: Graph,
    pub data_files: Arc<dyn DataFiles>,
    states: Mutex<States>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Applied {
    /// `project` should be made from a clone of the present one, so that both share the files that
    /// are the same. That only saves time.
    pub fn new(project: Project) -> Self {
        Self { project, links: OnceLock::new(), roots: Mutex::default() }
    }

    /// Resolves a `Spot::Before`.
    pub fn project(&self) -> &Project {
        &self.project
    }

    /// Made in parallel, so the first call must not come from a parallel task.
    pub(super) fn links(&self) -> &Links {
        self.links.get_or_init(|| Links::new(&self.project, &|_| None))
    }

    /// Another provider table is no change to the configuration, so the present ones read both
    /// versions. A root that nobody asks for again need not be kept.
    pub(super) fn root(
        &self,
        path: &Path,
        present: Option<&Arc<Directory>>,
        keeps: bool,
    ) -> Option<Arc<AppliedRoot>> {
        let tables = present.map(|it| &it.setup.own_tables);
        let is_current =
            |old: &Arc<AppliedRoot>| tables.is_none_or(|it| it == old.graph.tables().own());
        if let Some(known) = locked(&self.roots).get(path).cloned().filter(is_current) {
            return Some(known);
        }
        let mut graph = Graph::new(&self.project, module_at(&self.project, path)?, None);
        tables.into_iter().for_each(|it| graph.use_own_tables(it.clone()));
        let data_files = self.project.data_files().clone();
        let root = Arc::new(AppliedRoot { graph, data_files, states: Mutex::default() });
        if keeps || self.links().is_read(path) {
            locked(&self.roots).insert(path.into(), root.clone());
        }
        Some(root)
    }
}

/// Values may be secrets.
impl fmt::Debug for Applied {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Applied")
    }
}

impl AppliedRoot {
    pub fn state(&self, variant: Variant, wanted: Deployment) -> Arc<SimulatedState> {
        let (key, mut states) = ((variant, wanted.environment.clone()), locked(&self.states));
        let own =
            [variant, Variant::Sure, Variant::Defaults].map(|it| states.get(&(it, key.1.clone())));
        if let Some(known) =
            own.into_iter().flatten().find(|it| it.deployment.has_inputs_of(&wanted))
        {
            return known.clone();
        }
        let sibling =
            states.range((variant, None)..).next().or(states.iter().next()).map(|it| &**it.1);
        let state = Arc::new(SimulatedState::applied(
            &self.graph,
            wanted,
            self.data_files.clone(),
            sibling,
        ));
        states.insert(key, state.clone());
        state
    }
}

pub(super) fn module_at<'a>(project: &'a Project, path: &Path) -> Option<&'a Arc<Directory>> {
    project.directory(path).filter(|directory| directory.has_module())
}
