//! Says what a change will do to the next plan, from two versions of the files alone.
//!
//! `simulation` works the plan out. This layer traces each of its changes back to an edit, and puts
//! it into words.

mod blind_spots;
mod chains;
mod holders;
mod in_use;
mod messages;
mod named_files;
mod origin;
mod parts;
mod predictions;
mod renames;
mod report;
mod root;
mod written;

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use hcl_deps_config::project::{Directory, Environment, Project};
use hcl_deps_semantics::Semantics;
use hcl_deps_semantics::graph::{Delta, Graph, NodeId};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use crate::simulation::Action;
use crate::simulation::{Plan, SimulatedState};
use chains::Chains;
pub use report::{BlindSpot, Forecast, Prediction, Remedy, Spot, Stage};
use root::AppliedRoot;

/// The version that is taken to be applied. Keep it for as long as that version stands: each root
/// of it is evaluated once, when first needed.
pub struct Applied {
    project: Project,
    other_changed_files: Vec<PathBuf>,
    roots: Mutex<FxHashMap<Arc<Path>, Arc<AppliedRoot>>>,
}

impl Applied {
    /// `project` should be made from a clone of the present one, so that both share the files that
    /// are the same. That only saves time.
    pub fn new(project: Project) -> Self {
        Self { project, other_changed_files: Vec::new(), roots: Mutex::default() }
    }

    /// The files that were added, edited or deleted since, by absolute paths. One that a root names,
    /// but whose text we do not evaluate, becomes a blind spot.
    pub fn with_changed_files(mut self, paths: Vec<PathBuf>, now: &Project) -> Self {
        let is_configuration = |path: &PathBuf| {
            [&self.project, now].iter().any(|project| project.files_kept_at(path).next().is_some())
        };
        self.other_changed_files = paths.into_iter().filter(|it| !is_configuration(it)).collect();
        self
    }

    /// Resolves a `Spot::Before`.
    pub fn project(&self) -> &Project {
        &self.project
    }

    /// For each root of either version that the change reaches, sorted by path.
    pub fn forecasts(&self, now: &Project) -> Vec<Forecast> {
        let deleted =
            self.project.roots().into_iter().filter(|it| module_at(now, &it.path).is_none());
        let paths = BTreeSet::from_iter(now.roots().into_iter().chain(deleted).map(|it| &it.path));
        // Nothing is kept, since no root is asked for again.
        let forecast =
            |path: &Arc<Path>| self.compare(self.read_root(path, now).as_ref(), now, path);
        Vec::from_iter(paths).into_par_iter().with_max_len(1).filter_map(forecast).collect()
    }

    /// `None` if the change does not reach this root.
    pub fn forecast(&self, now: &Project, root: &Path) -> Option<Forecast> {
        let roots = || self.roots.lock().unwrap_or_else(PoisonError::into_inner);
        let is_current = |old: &Arc<AppliedRoot>| {
            module_at(now, root).is_none_or(|it| it.setup.own_tables == *old.graph.tables().own())
        };
        let known = roots().get(root).cloned().filter(is_current);
        let applied = known.or_else(|| {
            let applied = Arc::new(self.read_root(root, now)?);
            roots().insert(root.into(), applied.clone());
            Some(applied)
        });
        self.compare(applied.as_deref(), now, root)
    }

    /// Another provider table is no change to the configuration, so the present ones read both versions.
    fn read_root(&self, path: &Path, now: &Project) -> Option<AppliedRoot> {
        let mut graph = Graph::new(&self.project, module_at(&self.project, path)?, None);
        if let Some(present) = module_at(now, path) {
            graph.use_own_tables(present.setup.own_tables.clone());
        }
        Some(AppliedRoot::new(graph, self.project.data_files().clone()))
    }

    fn compare(
        &self,
        applied: Option<&AppliedRoot>,
        now: &Project,
        path: &Path,
    ) -> Option<Forecast> {
        let Some(directory) = module_at(now, path) else { return deleted_root(&applied?.graph) };
        let earlier = applied.map(|old| &old.graph).filter(|old| old.root.is_at(directory));
        let graph = Graph::new(now, directory, earlier);
        let forecast =
            root::forecast(applied, &graph, now.data_files(), &self.other_changed_files)?;
        // Most roots are not reached, and their calls need no counting.
        Some(Forecast { calls: graph.calls(), ..forecast })
    }
}

/// Values may be secrets.
impl fmt::Debug for Applied {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Applied")
    }
}

fn module_at<'a>(project: &'a Project, path: &Path) -> Option<&'a Arc<Directory>> {
    project.directory(path).filter(|directory| !directory.files.is_empty())
}

fn deleted_root(graph: &Graph) -> Option<Forecast> {
    let at = Spot::Before(graph.root.module.items.first()?.header());
    let message = "this root is deleted, so no plan will destroy what it has applied".to_owned();
    let (root, blind_spots) = (graph.root.path.clone(), vec![BlindSpot { at, message }]);
    let (predictions, with_other_values, calls) = Default::default();
    Some(Forecast { root, predictions, with_other_values, blind_spots, calls })
}

/// What follows if a resource is replaced, or if a variable, local or output gets another value.
/// The root's variables are free, so it holds for any way to run the root.
pub fn following_from(semantics: &Semantics, node: NodeId) -> Vec<Prediction> {
    let (graph, data_files) = (&semantics.graph, &semantics.evaluation.inputs.data_files);
    let applied =
        SimulatedState::applied(graph.clone(), Environment::default(), data_files.clone());
    let plan = Plan::new(
        Some((&applied, &Delta::new(graph, graph))),
        (graph, &semantics.waits),
        Environment::default(),
        data_files.clone(),
        Some(node),
    );
    predictions::predictions(&plan, &mut Chains::new(&plan, Some(node)))
}
