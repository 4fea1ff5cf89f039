//! All I/O of an analysis: finds, reads and parses a workspace, and keeps it current.
//!
//! `discovery` lists the folders, `settings` and `inputs` read what lies beside the configuration,
//! and `index` makes a project of it all. They read through `vfs`, and so serve `history` and
//! `callers` too. `documents` and `changes` take in edits, and `report` picks the findings to show.

mod callers;
mod changes;
mod discovery;
mod documents;
mod history;
mod index;
mod inputs;
mod problem;
mod report;
mod settings;
mod units;
mod vfs;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hcl_deps_config::project::Project;
use hcl_deps_config::terragrunt::RecordedUnit;
use rustc_hash::{FxHashMap, FxHashSet};

pub use callers::caller_search::{CallerSearch, WithCallers};
pub use discovery::coverage::{Coverage, PassedOver};
pub use discovery::provider_tables::table_file;
pub(crate) use discovery::releases::{CachedReleases, Release};
use discovery::survey::Survey;
use documents::Document;
pub use documents::listed_path;
pub use history::earlier::{Earlier, Gaps, History};
pub use history::git::{Revision, RevisionError, reference_directories};
use inputs::data_files::DataFileCache;
use inputs::state::States;
use inputs::variable_files::VariableFiles;
pub use problem::Problem;
pub use report::{Report, ReportFilter, reach};
pub use settings::baseline::Fingerprint;
pub use settings::{CONFIG_FILE, EnvironmentSetting, Level, Settings, VariableFlag};
pub use vfs::disk::{project_path, read_text, real_path, resolved};
pub use vfs::files::{Content, ReadError};
use vfs::unsaved::Unsaved;
pub use vfs::write::{Change, WriteError, WriteFault, write_all, write_file};

/// For every thread that analyses: expressions are walked recursively, down to the limit on nesting.
pub(crate) const STACK_SIZE: usize = 32 << 20;

/// Told how many files are read and how many are known so far, from several threads.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

#[derive(Default)]
pub struct Workspace {
    paths: Vec<PathBuf>,
    paths_are_roots: bool,
    overrides: Settings,
    survey: Survey,
    cached_releases: CachedReleases,
    project: Project,
    report_filter: Arc<ReportFilter>,
    states: States,
    variables: VariableFiles,
    /// By folder, as they were last read.
    units: FxHashMap<Arc<Path>, Arc<RecordedUnit>>,
    /// The paths that were read or looked for to make the units.
    unit_inputs: FxHashSet<PathBuf>,
    /// The folders that only hold what units include or generate from.
    unit_parts: Vec<Arc<Path>>,
    data_files: Arc<DataFileCache>,
    /// By the path that the editor uses.
    open: FxHashMap<PathBuf, Document>,
    edits: u64,
    /// The saved files with the texts of `open` laid over them.
    unsaved: Arc<Unsaved>,
}

impl Workspace {
    /// Every root below the folders in `paths`, and the module of each file in it.
    /// Reads nothing until `load`.
    pub fn new(paths: Vec<PathBuf>, overrides: Settings) -> Self {
        let unsaved = Arc::<Unsaved>::default();
        let data_files = Arc::new(DataFileCache::new(unsaved.clone()));
        Self { paths, overrides, unsaved, data_files, ..Self::default() }
    }

    /// One directory, taken as a root, and what it calls.
    pub fn of_root(directory: PathBuf, overrides: Settings) -> Self {
        Self { paths_are_roots: true, ..Self::new(vec![directory], overrides) }
    }

    /// Reads everything. When repeated, directories that are still the same keep their `Arc`.
    pub fn load(&mut self, progress: Progress) {
        self.survey_again();
        self.index(&|_| true, progress);
    }

    pub fn set_paths(&mut self, paths: Vec<PathBuf>) {
        self.paths = paths;
        self.load(&|_, _| {});
    }

    /// False if they are the same as before.
    pub fn set_overrides(&mut self, overrides: Settings) -> bool {
        let changed = overrides != self.overrides;
        if changed {
            self.overrides = overrides;
            self.load(&|_, _| {});
        }
        changed
    }

    fn survey_again(&mut self) {
        let saved = self.unsaved.saved.clone();
        self.survey = Survey::new(saved, &self.paths, self.paths_are_roots, &self.overrides);
        self.open.iter_mut().for_each(|(opened_as, document)| document.locate(opened_as));
        self.show_unsaved();
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    /// The folders of the paths. An editor without folders works in those of its open files.
    fn given_folders(&self) -> Vec<&Path> {
        match self.paths.is_empty() {
            true => self.open_configuration().filter_map(|open| open.path.parent()).collect(),
            false => self.survey.entries.iter().map(|entry| &*entry.directory).collect(),
        }
    }

    /// Whether `exclude` kept something out.
    pub fn has_excluded(&self) -> bool {
        self.survey.excluded
    }

    pub fn passed_over(&self) -> PassedOver {
        self.survey.passed_over
    }

    /// Trouble with paths, settings, baselines, variable files and module manifests, sorted by path.
    pub fn problems(&self) -> Vec<Problem> {
        let is_own = |path| !self.survey.globals.is_in_cache(path);
        let of_folders = (self.survey.folders.iter())
            .filter(|(path, _)| self.survey.starts.contains_key(*path) || is_own(path))
            .flat_map(|(_, folder)| folder.problems.iter().chain(&folder.context.config.problems));
        let of_variables = [self.variable_problems(), self.undeclared_flags()].concat();
        let problems: BTreeSet<&Problem> =
            self.survey.problems.iter().chain(of_folders).chain(&of_variables).collect();
        problems.into_iter().cloned().collect()
    }
}
