//! Finds what a rewrite must not break although the user did not ask about it: the other callers of
//! the project's modules, and their test files.
//!
//! With `exclude = ["legacy/"]`, nothing loads `legacy`. Yet if it calls `modules/app`, a new
//! required variable in that module would break it. So before a rewrite, the whole repository is
//! read, and such callers are added to the project as roots that no fix may edit.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hcl_deps_check::Analysis;
use hcl_deps_config::project::{Directory, Project, TestFile};

use crate::workspace::Workspace;
use crate::workspace::discovery::survey::Survey;
use crate::workspace::history::git::WholeCheckout;
use crate::workspace::settings::config::Overrides;
use crate::workspace::vfs::files::Files;
use crate::workspace::vfs::metered::Metered;
use crate::workspace::vfs::unsaved::Unsaved;

/// All that the search needs of a workspace, so that it can run on another thread.
#[derive(Default)]
pub struct CallerSearch {
    given: Vec<PathBuf>,
    current: Option<PathBuf>,
    overrides: Overrides,
    files: Arc<Unsaved>,
}

/// The analysis to hand to `fixes`. Its further roots have findings too, which are not the user's.
pub struct WithCallers {
    pub analysis: Analysis,
    /// The project that it was made from.
    own: Project,
    added: BTreeSet<Arc<Path>>,
    test_files: Arc<[TestFile]>,
}

impl Workspace {
    /// Outside git, the repository reaches up to `current` if that lies above a path.
    pub fn caller_search(&self, current: Option<&Path>) -> CallerSearch {
        let mut overrides = self.survey.globals.overrides.clone();
        overrides.settings.no_baseline = true;
        let mut given = Vec::from_iter(self.given_folders().into_iter().map(Path::to_owned));
        given.dedup();
        let (current, files) = (current.map(Path::to_owned), self.unsaved.clone());
        CallerSearch { given, current, overrides, files }
    }
}

impl CallerSearch {
    pub fn run(&self, own: &Analysis) -> WithCallers {
        self.find(&own.project).analysed(own)
    }

    pub fn without_analysis(&self, own: &Project) -> Project {
        self.find(own).project
    }

    /// `None` if it would take more than `limit` listings and reads of files.
    pub fn run_within(&self, own: &Analysis, limit: usize) -> Option<WithCallers> {
        let files = Arc::new(Metered::new(self.files.saved.clone(), limit));
        let found = self.search(&own.project, files.clone(), |unread| files.allows(unread))?;
        files.allows(0).then(|| found.analysed(own))
    }

    /// Searches afresh. `None` if that finds just what `earlier`, which was made from `own`, holds.
    pub fn run_again(&self, own: &Analysis, earlier: &WithCallers) -> Option<WithCallers> {
        let found = self.find(&own.project);
        let is_same = |path: &Arc<Path>| {
            let (old, new) =
                (earlier.analysis.project.directory(path), found.project.directory(path));
            old.zip(new).is_some_and(|(old, new)| has_same_content(old, new))
        };
        let is_unchanged = (&found.added, &found.test_files)
            == (&earlier.added, &earlier.test_files)
            && found.added.iter().all(is_same);
        (!is_unchanged).then(|| found.analysed(own))
    }

    fn find(&self, own: &Project) -> Found {
        // A sparse checkout leaves out callers too.
        let whole = self.given.first().and_then(|it| WholeCheckout::around(it));
        let saved = whole.map_or_else(|| self.files.saved.clone(), |it| Arc::new(it));
        self.search(own, saved, |_| true).expect("any number may be read")
    }

    /// The folders to walk for the whole repository, outermost first. They include the given ones,
    /// which may lie in a hidden or ignored folder that a walk from above would pass over.
    fn tops(&self, survey: &mut Survey) -> BTreeSet<PathBuf> {
        // Containers often start in `/`, and the whole disk is nobody's repository.
        let current = self.current.as_ref().filter(|current| current.parent().is_some());
        let mut tops = BTreeSet::from_iter(self.given.iter().cloned());
        for folder in &self.given {
            let context = &survey.folder(folder).context;
            if let Some(work_tree) = &context.repository {
                tops.insert(work_tree.to_path_buf());
            } else {
                tops.extend(context.config.folder.clone());
                tops.extend(current.filter(|current| folder.starts_with(current)).cloned());
            }
        }
        tops
    }

    /// Lists the repository, and reads it if `may_read` agrees to the number of its unread files.
    fn search(
        &self,
        own: &Project,
        saved: Arc<dyn Files>,
        may_read: impl Fn(usize) -> bool,
    ) -> Option<Found> {
        let unsaved = Arc::new(self.files.laid_over(saved.clone()));
        let mut whole = Workspace { project: own.clone(), unsaved, ..Workspace::default() };
        whole.survey.globals.files = saved;
        whole.survey.globals.overrides = self.overrides.clone();
        let tops = self.tops(&mut whole.survey);
        let modules = Vec::from_iter(tops.iter().flat_map(|top| whole.survey.walk(top, false)));
        let unread = modules.iter().filter(|path| own.directory(path).is_none());
        may_read(unread.map(|path| whole.survey.folders[path].files.len()).sum()).then_some(())?;

        let callers = whole.callers_among(modules, own);
        let added = whole.add_callers(callers, own);
        let test_files = whole.test_files();
        // Naming the files that were read has changed the layout, which would cost an analysis.
        let mut project = if added.is_empty() { own.clone() } else { whole.project };
        project.set_test_files(test_files.clone());
        Some(Found { project, added, test_files })
    }
}

struct Found {
    project: Project,
    /// The directories that are new to the project, or newly analysed.
    added: BTreeSet<Arc<Path>>,
    test_files: Arc<[TestFile]>,
}

impl Found {
    fn analysed(self, own: &Analysis) -> WithCallers {
        let Self { project, added, test_files } = self;
        WithCallers { analysis: own.update(project), own: own.project.clone(), added, test_files }
    }
}

impl WithCallers {
    /// The same callers around a later analysis, without a look at the disk. `None` if more than
    /// the text of files has changed.
    pub fn after_edits(&self, own: &Analysis) -> Option<Self> {
        let edited = own.project.edited_since(&self.own)?;
        let analysis = if self.added.is_empty() {
            let mut project = own.project.clone();
            project.set_test_files(self.test_files.clone());
            own.update(project)
        } else {
            let mut project = self.analysis.project.clone();
            for file in edited {
                project.set_shared_file(file.clone());
            }
            project.set_data_files(own.project.data_files().clone());
            self.analysis.update(project)
        };
        let (added, test_files) = (self.added.clone(), self.test_files.clone());
        Some(Self { analysis, own: own.project.clone(), added, test_files })
    }
}

fn has_same_content(old: &Directory, new: &Directory) -> bool {
    fn content(directory: &Directory) -> impl Iterator<Item = (&Path, &Path, &str)> {
        directory.files.iter().map(|file| (&*file.path, &*file.real_path, &*file.text))
    }
    old.setup == new.setup && content(old).eq(content(new))
}
