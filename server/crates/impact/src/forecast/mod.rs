//! Says what a change will do to the next plan, from two versions of the files alone.
//!
//! `simulation` works the plan out. This layer traces each of its changes back to an edit, and puts
//! it into words.

mod blind_spots;
mod chains;
mod holders;
mod in_use;
mod merged;
mod messages;
mod named_files;
mod origin;
mod outputs;
mod parts;
mod predictions;
mod renames;
mod root;
mod written;

use std::fmt;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::{Arc, Mutex, PoisonError};

use hcl_deps_config::project::{Directory, Project, in_dependency_order};
use hcl_deps_semantics::Semantics;
use hcl_deps_semantics::graph::{Delta, Graph, NodeId};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use crate::report::{BlindSpot, Forecast, OutputChange, Prediction, Remedy, Spot, Stage};
pub use crate::simulation::Action;
use crate::simulation::{Edit, Run, SimulatedState};
use chains::Chains;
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

    /// For each root of either version that the change reaches, in the order of applying, and
    /// otherwise by path.
    pub fn forecasts(&self, now: &Project) -> Vec<Forecast> {
        let mut roots = now.roots();
        roots.extend(
            self.project.roots().into_iter().filter(|it| module_at(now, &it.path).is_none()),
        );
        roots.sort_by_key(|root| &root.path);
        // Nothing is kept, since no root is asked for again.
        let forecast = |root: &Arc<Directory>| {
            self.compare(self.read_root(&root.path, now).as_ref(), now, &root.path)
        };
        let of_stage = |stage: Vec<_>| {
            stage.into_par_iter().with_max_len(1).filter_map(forecast).collect::<Vec<_>>()
        };
        in_dependency_order(&roots).into_iter().flat_map(of_stage).collect()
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
    Some(Forecast { blind_spots: vec![BlindSpot::new(at, message)], ..Forecast::empty(graph) })
}

/// What follows if a resource is replaced, or if a variable, local or output gets another value.
/// The root's variables are free, so it holds for any way to run the root.
pub fn following_from(semantics: &Semantics, node: NodeId) -> Vec<Prediction> {
    let (graph, data_files) = (&semantics.graph, &semantics.evaluation.inputs.data_files);
    let (deployment, same) = (semantics.deployment().freed(), Delta::new(graph, graph));
    let applied = SimulatedState::applied(graph, deployment.clone(), data_files.clone(), None);
    let runs = [Run { applied: Some(&applied), deployment }];
    let edit = Edit {
        graph,
        waits: &semantics.waits,
        delta: Some(&same),
        data_files,
        supposed: Some(node),
    };
    let of_plan = |plan| {
        let chains = &mut Chains::new(&plan, Some(node), Default::default());
        predictions::predictions(&plan, Action::Create, chains, &mut Default::default())
    };
    let mut all = Vec::from_iter(edit.plans(&runs).flat_map(of_plan).map(Rc::unwrap_or_clone));
    all.sort_by_cached_key(|it| (it.action, it.address.to_string()));
    all
}
