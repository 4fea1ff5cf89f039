//! Answers `file()`, `fileset()` and their like from the workspace's files, and remembers what was asked.
//!
//! A configuration is anyone's text, so it must not make us read `~/.ssh` or a state's secrets.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hcl_deps_config::project::{DataFiles, Encoding, LISTING, joined};
use hcl_deps_syntax::limits::FILE_BYTES;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::workspace::Workspace;
use crate::workspace::discovery::downloads::DEFAULT_DATA_DIR;
use crate::workspace::vfs::files::{DirectoryEntry, Files, Stale};
use crate::workspace::vfs::tracked::TrackedFile;
use crate::workspace::vfs::unsaved::Unsaved;

#[derive(Default)]
pub(crate) struct DataFileCache {
    files: Arc<Unsaved>,
    /// Held while a file is read, so that no answer is stored after the change that outdates it.
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    bounds: Arc<Bounds>,
    answers: FxHashMap<PathBuf, Answer>,
    /// The paths of the answers and all that lie above them.
    on_the_way: FxHashSet<PathBuf>,
    /// To be watched. Some may not exist.
    directories: FxHashSet<PathBuf>,
    has_new_directories: bool,
}

#[derive(Clone)]
struct Answer {
    tracked: TrackedFile,
    is_allowed: bool,
    text: Option<Arc<str>>,
}

/// What may be read, by real paths.
#[derive(Default)]
struct Bounds {
    folders: FxHashSet<Arc<Path>>,
    states: FxHashSet<PathBuf>,
}

impl Bounds {
    fn contain(&self, path: &Path) -> bool {
        path.ancestors().any(|folder| self.folders.contains(folder))
    }

    fn allow(&self, file: &TrackedFile) -> bool {
        // Backups are named like `terraform.tfstate.1700000000.backup`.
        let is_state = |path: &Path| {
            path.file_name().is_some_and(|name| name.to_string_lossy().contains(".tfstate"))
                || self.states.contains(path)
        };
        self.contain(&file.real_path) && !file.paths().into_iter().any(is_state)
    }
}

impl Known {
    fn read(&self, files: &Unsaved, path: &Path) -> Answer {
        let tracked = TrackedFile::find(files, path);
        let is_allowed = self.bounds.allow(&tracked);
        if path.ends_with(LISTING) {
            let text = tracked.real_path.parent().filter(|_| is_allowed);
            let text = text.and_then(|folder| listing(files, folder));
            return Answer { tracked, is_allowed, text };
        }
        let content = is_allowed.then(|| files.read(&tracked.real_path).ok()).flatten();
        // The engines' `file()` fails on anything else, and a hash of the decoded text would be wrong.
        let text = content.filter(|it| it.storage.encoding == Encoding::Utf8).map(|it| it.text);
        // Unsaved text has not met the limit yet.
        let text = text.filter(|text| text.len() <= FILE_BYTES);
        Answer { tracked, is_allowed, text: text.map(Arc::from) }
    }

    fn remember(&mut self, path: PathBuf, answer: Answer) {
        let ways = answer.tracked.paths().into_iter().flat_map(Path::ancestors);
        self.on_the_way.extend(ways.map(Path::to_owned));
        for start in answer.tracked.directories().filter(|start| self.bounds.contain(start)) {
            // Those above it are watched too, since one of them may be renamed.
            for directory in start.ancestors() {
                self.has_new_directories |= self.directories.insert(directory.to_owned());
                if self.bounds.folders.contains(directory) {
                    break;
                }
            }
        }
        self.answers.insert(path, answer);
    }
}

/// Without the folders that git and the engine fill, which differ from one checkout to the next.
fn listing(files: &Unsaved, folder: &Path) -> Option<Arc<str>> {
    let entries = files.list(folder).ok()?.into_iter();
    let own = entries.filter(|it| it.name != ".git" && it.name != DEFAULT_DATA_DIR);
    let line = |it: DirectoryEntry| {
        let name = it.name.into_string().ok().filter(|name| !name.contains('\n'))?;
        Some(name + if it.is_directory { "/\n" } else { "\n" })
    };
    let mut lines: Vec<String> = own.map(line).collect::<Option<_>>()?;
    lines.sort();
    Some(lines.concat().into())
}

impl DataFileCache {
    pub fn new(files: Arc<Unsaved>) -> Self {
        Self { files, known: Mutex::default() }
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether a file that was asked for lies at or below `path`, or its folder was listed.
    pub fn depends_on(&self, path: &Path) -> bool {
        let known = &self.known().on_the_way;
        known.contains(path) || known.contains(&path.with_file_name(LISTING))
    }

    pub fn directories(&self) -> Vec<PathBuf> {
        self.known().directories.iter().cloned().collect()
    }

    /// The cache that takes this one's place, if an answer has changed.
    fn successor(&self, stale: Stale) -> Option<Self> {
        let mut known = self.known();
        let mut next = Known { bounds: known.bounds.clone(), ..Known::default() };
        let mut has_changed = false;
        for (path, old) in &known.answers {
            let mut answer = old.clone();
            if path.ends_with(LISTING)
                || old.tracked.may_have_changed(&self.files, stale)
                || old.is_allowed != next.bounds.allow(&old.tracked)
            {
                answer = next.read(&self.files, path);
                has_changed |= answer.text != old.text;
            }
            next.remember(path.clone(), answer);
        }
        next.has_new_directories =
            known.has_new_directories || !next.directories.is_subset(&known.directories);
        if has_changed {
            return Some(Self { files: self.files.clone(), known: Mutex::new(next) });
        }
        *known = next;
        None
    }
}

impl DataFiles for DataFileCache {
    fn read(&self, path: &Path) -> Option<Arc<str>> {
        // The engines drop `..` by the path's text, before they follow any symlink.
        let path = joined(Path::new(""), path);
        let mut known = self.known();
        if let Some(answer) = known.answers.get(&path) {
            return answer.text.clone();
        }
        let answer = known.read(&self.files, &path);
        let text = answer.text.clone();
        known.remember(path, answer);
        text
    }
}

impl fmt::Debug for DataFileCache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("DataFileCache")
    }
}

impl Workspace {
    /// Whether an analysis has asked for files in other directories since the last call, so that
    /// `watched_directories` has grown.
    pub fn take_new_data_directories(&self) -> bool {
        std::mem::take(&mut self.data_files.known().has_new_directories)
    }

    /// Comes after the project has its directories.
    pub(crate) fn bound_data_files(&mut self) {
        let given = self.given_folders();
        let repository = |path: &&Path| self.survey.folders.get(*path)?.context.repository.clone();
        // A call to a directory that holds no module, such as `../../..`, opens nothing up.
        let modules = self.project.directories().filter(|directory| !directory.files.is_empty());
        let folders = (given.iter().map(|&path| path.into()))
            .chain(given.iter().filter_map(repository))
            .chain(modules.map(|module| module.path.clone()))
            .collect();
        let states = self.states.elsewhere.iter().cloned().collect();
        self.data_files.known().bounds = Arc::new(Bounds { folders, states });
    }

    pub(crate) fn refresh_data_files(&mut self, stale: Stale) {
        if let Some(successor) = self.data_files.successor(stale) {
            self.data_files = Arc::new(successor);
        }
        self.project.set_data_files(self.data_files.clone());
    }
}
