//! Widens a PATH that is a shared module to the roots that call it.
//!
//! Nobody plans `modules/vpc`. What its change does is decided in `live/dev` and `live/prod`, with
//! their values and with whatever they build on it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hcl_deps_config::project::{Directory, Standing};
use hcl_deps_impact::forecast::Forecast;

use crate::cli::forecast::Places;
use crate::cli::paths::Paths;
use crate::workspace::Workspace;

#[derive(Default)]
pub(super) struct Callers {
    /// The roots that no PATH holds.
    roots: BTreeSet<Arc<Path>>,
    /// The modules of the PATHs, and all that those call.
    asked_for: BTreeSet<Arc<Path>>,
}

impl Callers {
    /// Loads the workspace again if there are any.
    pub fn add_to(workspace: &mut Workspace, given: &[PathBuf], current: &Path) -> Self {
        let own = workspace.project();
        // The search reads the whole repository, so it is spared where it is plainly of no use.
        let is_whole_repository = given.iter().all(|path| path.join(".git").exists());
        if is_whole_repository || own.roots().iter().all(|root| is_surely_a_root(root)) {
            return Self::default();
        }
        let whole = workspace.caller_search(Some(current)).without_analysis(own);
        let is_given = |directory: &Directory| {
            own.directory(&directory.path).is_some_and(|d| d.setup.standing != Standing::Library)
        };
        let mut roots = whole.roots();
        roots
            .retain(|root| !is_given(root) && whole.within_reach(root).iter().any(|d| is_given(d)));
        let callers = Self {
            roots: roots.iter().map(|root| root.path.clone()).collect(),
            asked_for: own.directories().map(|directory| directory.path.clone()).collect(),
        };
        if !roots.is_empty() {
            // A file stands for its module alone, where a folder would bring all that is below it.
            let files = roots.iter().map(|root| root.files[0].path.to_path_buf());
            workspace.set_paths(given.iter().cloned().chain(files).collect());
        }
        callers
    }

    /// An added root counts only if the change reaches it through what was asked about.
    pub fn is_asked_for(&self, forecast: &Forecast, places: &Places) -> bool {
        let predictions = forecast.predictions.iter().chain(&forecast.with_other_values);
        let stages = predictions.flat_map(|prediction| &prediction.chain).map(|stage| &stage.at);
        let mut spots = stages.chain(forecast.blind_spots.iter().map(|blind| &blind.at));
        !self.roots.contains(&forecast.root)
            || spots.any(|spot| places.path(spot).ancestors().any(|at| self.asked_for.contains(at)))
    }

    /// `fix` edits only below its paths, and a rewrite may need to edit the callers.
    pub fn paths_to_fix(&self, mut given: Vec<PathBuf>, paths: &Paths) -> Vec<PathBuf> {
        given.retain(|path| path.exists());
        given.extend(self.roots.iter().map(|root| paths.show(root).into()));
        given
    }
}

fn is_surely_a_root(directory: &Directory) -> bool {
    directory.setup.standing == Standing::Root
        || directory.module(directory.setup.engine).backend().is_some()
}
