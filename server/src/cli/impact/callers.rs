//! Widens a PATH to the roots that call it, if it is a shared module, and to those whose state it reads.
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
use crate::workspace::{Workspace, real_path};

#[derive(Default)]
pub(super) struct Callers {
    /// The roots that no PATH holds.
    roots: BTreeSet<Arc<Path>>,
    /// The modules of the PATHs, and all that those call.
    asked_for: BTreeSet<Arc<Path>>,
    /// The real PATHs, where the rest of the repository is loaded only for its outputs.
    within: Option<Vec<PathBuf>>,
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
            within: None,
        };
        if !roots.is_empty() {
            // A file stands for its module alone, where a folder would bring all that is below it.
            let files = roots.iter().map(|root| match &root.setup.unit {
                Some(unit) => unit.declared_in.clone(),
                None => root.files[0].path.to_path_buf(),
            });
            workspace.set_paths(given.iter().cloned().chain(files).collect());
        }
        callers
    }

    /// Loads the whole repository if a root reads a state, since any root there may keep that.
    pub fn add_producers(&mut self, workspace: &mut Workspace, given: &[PathBuf]) {
        let reads_state =
            workspace.project().directories().any(|it| it.items().any(|item| item.reads_state()));
        if !reads_state {
            return;
        }
        let asked = Vec::from_iter(
            given
                .iter()
                .map(|it| real_path(it))
                .map(|it| if it.is_file() { it.with_file_name("") } else { it }),
        );
        let tops =
            Vec::from_iter(workspace.history().repositories().iter().map(|it| it.to_path_buf()));
        if !tops.iter().all(|top| asked.contains(top)) {
            workspace.set_paths(given.iter().cloned().chain(tops).collect());
            self.within = Some(asked);
        }
    }

    /// An added root counts only if the change reaches it through what was asked about.
    pub fn is_asked_for(&self, forecast: &Forecast, places: &Places) -> bool {
        let predictions = forecast.predictions.iter().chain(&forecast.with_other_values);
        let stages = predictions.flat_map(|prediction| &prediction.chain).map(|stage| &stage.at);
        let blind = forecast.blind_spots.iter().map(|blind| &blind.at);
        let mut spots = stages.chain(blind).chain(forecast.moved.iter().map(|it| &it.at));
        match self.roots.contains(&forecast.root) {
            // An output has no chain to tell by.
            true => {
                !forecast.outputs.is_empty()
                    || spots.any(|spot| {
                        places.path(spot).ancestors().any(|at| self.asked_for.contains(at))
                    })
            }
            false => self
                .within
                .as_ref()
                .is_none_or(|all| all.iter().any(|it| forecast.root.starts_with(it))),
        }
    }

    /// `fix` edits only below its paths, and a rewrite may need to edit the callers.
    pub fn paths_to_fix(&self, mut given: Vec<PathBuf>, paths: &Paths) -> Vec<PathBuf> {
        given.retain(|path| path.exists());
        given.extend(self.roots.iter().map(|root| paths.show(root).into()));
        given
    }
}

fn is_surely_a_root(directory: &Directory) -> bool {
    directory.setup.standing == Standing::Root || directory.has_backend()
}
