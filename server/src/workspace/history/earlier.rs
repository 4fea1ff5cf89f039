//! Loads the workspace as it was at a git revision, to compare the present one with.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hcl_deps_config::project::{Project, Standing};
use hcl_deps_config::terragrunt::RecordedUnit;
use rustc_hash::FxHashMap;

use super::git::{Revision, RevisionError, RevisionFiles};
use crate::workspace::discovery::releases::CachedReleases;
use crate::workspace::discovery::survey::{Entry, Survey};
use crate::workspace::discovery::walk::IGNORE_FILE;
use crate::workspace::inputs::data_files::DataFileCache;
use crate::workspace::inputs::state::States;
use crate::workspace::inputs::variable_files::VariableFiles;
use crate::workspace::settings::CONFIG_FILE;
use crate::workspace::settings::config::Overrides;
use crate::workspace::vfs::files::Files;
use crate::workspace::vfs::unsaved::Unsaved;
use crate::workspace::{Problem, Workspace};

pub struct Earlier {
    /// It shares file ids, and the files that are the same, with the present project.
    pub project: Project,
    pub revision: Revision,
    /// Those that the present version does not have too. None is fatal, since the past cannot be
    /// mended.
    pub problems: Vec<Problem>,
    pub gaps: Gaps,
}

/// What could not be had from git. Expressions read their files late, so ask after evaluating.
pub type Gaps = Arc<RevisionFiles>;

/// All that loading an earlier version needs of a workspace, so that it can run on another thread.
pub struct History {
    /// The paths that cannot be read now, perhaps because the change deletes them.
    lost_paths: Vec<PathBuf>,
    paths_are_roots: bool,
    entries: Vec<Entry>,
    overrides: Overrides,
    present: Arc<dyn Files>,
    states: States,
    variables: VariableFiles,
    units: FxHashMap<Arc<Path>, Arc<RecordedUnit>>,
    problems: Vec<Problem>,
    repositories: BTreeSet<Arc<Path>>,
}

impl Workspace {
    /// `revision` is what git takes for a commit, or `A...` for the merge base of A and HEAD. Each
    /// repository that holds one of the paths resolves it for itself.
    pub fn at_revision(&self, revision: &str) -> Result<Earlier, RevisionError> {
        let mut resolved = Revision::default();
        let paths = self.paths.iter();
        let named = paths.map(|path| if path.is_file() { path.parent() } else { Some(&**path) });
        let mut folders = Vec::from_iter(named.flatten());
        folders.sort();
        folders.dedup();
        for folder in folders {
            resolved.add(&Path::new(".").join(folder), revision)?;
        }
        self.history().load(&resolved, &self.project)
    }

    pub fn history(&self) -> History {
        let mut overrides = self.survey.globals.overrides.clone();
        overrides.settings.no_baseline = true;
        let open = self.open_configuration().filter(|_| self.paths.is_empty());
        let open = open.filter_map(|open| {
            Some(Entry { directory: open.path.parent()?.into(), file: Some(open.path.clone()) })
        });
        History {
            lost_paths: self.survey.problems.iter().map(|problem| problem.path.clone()).collect(),
            paths_are_roots: self.paths_are_roots,
            entries: self.survey.entries.iter().cloned().chain(open).collect(),
            overrides,
            present: self.unsaved.saved.clone(),
            states: self.states.clone(),
            variables: self.variables.clone(),
            units: self.units.clone(),
            problems: self.problems(),
            repositories: self.repositories(),
        }
    }

    /// Those around the given folders, and around the modules beside them. One that lies within
    /// another is taken for a submodule, which is read at the commit that the outer one records.
    fn repositories(&self) -> BTreeSet<Arc<Path>> {
        let around = |path: &Path| self.survey.folders.get(path)?.context.repository.clone();
        let mut found = BTreeSet::from_iter(self.given_folders().into_iter().filter_map(around));
        let starts = self.project.directories().filter(|d| d.setup.standing != Standing::Library);
        for other in BTreeSet::from_iter(starts.filter_map(|start| around(&start.path))) {
            if !other.ancestors().any(|outer| found.contains(outer)) {
                found.insert(other);
            }
        }
        found
    }
}

impl History {
    /// The tops of the work trees that hold the workspace.
    pub fn repositories(&self) -> &BTreeSet<Arc<Path>> {
        &self.repositories
    }

    pub fn load(&self, revision: &Revision, present: &Project) -> Result<Earlier, RevisionError> {
        self.load_beside(revision, present, present)
    }

    /// The result shares its file ids with `other`, and so can be compared with that.
    pub fn load_beside(
        &self,
        revision: &Revision,
        present: &Project,
        other: &Project,
    ) -> Result<Earlier, RevisionError> {
        // Settings say what to look at, so a change to them must not look like one to the
        // infrastructure. Yet they may name variable files that had other names then.
        let (mut workspace, mut files) =
            self.read(revision, [present, other], &[CONFIG_FILE, IGNORE_FILE])?;
        if workspace.variable_problems().iter().any(|new| new.fatal && !self.problems.contains(new))
        {
            let (of_then, its_files) = self.read(revision, [present, other], &[IGNORE_FILE])?;
            if of_then.survey.configs().any(|config| config.folder.is_some()) {
                (workspace, files) = (of_then, its_files);
            }
        }
        let is_expected = |problem: &Problem| problem.path.ends_with(CONFIG_FILE) && !problem.fatal;
        let new_flags = workspace.undeclared_flags();
        let mut problems = workspace.problems();
        problems.retain(|problem| {
            !is_expected(problem)
                && !new_flags.contains(problem)
                && !self.problems.contains(problem)
        });
        problems.iter_mut().for_each(|problem| problem.fatal = false);
        Ok(Earlier {
            project: workspace.project,
            revision: revision.clone(),
            problems,
            gaps: files,
        })
    }

    fn read(
        &self,
        revision: &Revision,
        [present, other]: [&Project; 2],
        present_names: &'static [&'static str],
    ) -> Result<(Workspace, Arc<RevisionFiles>), RevisionError> {
        let files = Arc::new(RevisionFiles::new(revision, self.present.clone(), present_names)?);
        let deleted = self.lost_paths.iter().filter_map(|path| Entry::resolve(&*files, path).ok());
        let entries = Vec::from_iter(self.entries.iter().cloned().chain(deleted));
        let unsaved = Arc::new(Unsaved::default().laid_over(files.clone()));
        let (as_roots, overrides) = (self.paths_are_roots, self.overrides.clone());
        let mut workspace = Workspace {
            paths: entries.iter().map(|entry| entry.directory.to_path_buf()).collect(),
            overrides: self.overrides.settings.clone(),
            survey: Survey::of_entries(files.clone(), entries, as_roots, overrides),
            project: other.clone(),
            cached_releases: CachedReleases::beside(present),
            states: self.states.clone(),
            variables: self.variables.clone(),
            units: self.units.clone(),
            data_files: Arc::new(DataFileCache::new(unsaved.clone())),
            unsaved,
            ..Workspace::default()
        };
        // A module that is analysed only because it is open was there before, too.
        let starts = present.directories().map(|known| (known.path.clone(), known.setup.standing));
        let mut starts = BTreeMap::from_iter(starts.filter(|(_, is)| *is != Standing::Library));
        starts.append(&mut workspace.survey.starts);
        workspace.survey.starts = starts;
        workspace.index(&|_| true, &|_, _| {});
        files.ensure_none_missing()?;
        Ok((workspace, files))
    }
}
