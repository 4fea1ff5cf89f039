//! Reads variable files, each once however many roots take it, and keeps what is wrong with them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hcl_deps_config::project::{Encoding, VariableSource, relative};
use hcl_deps_semantics::wording::counted;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::workspace::vfs::files::{DirectoryEntry, Files, Stale};
use crate::workspace::vfs::tracked::TrackedFile;
use crate::workspace::vfs::unsaved::Unsaved;
use crate::workspace::{Problem, Workspace};

#[derive(Clone, Default)]
pub(crate) struct VariableFiles {
    read: FxHashMap<PathBuf, VariableFile>,
    /// With the directory that each was met for, which may turn out to be no root.
    problems: Vec<(Arc<Path>, Trouble)>,
    /// The folders that a pattern in the settings has looked into.
    pub listed: FxHashSet<PathBuf>,
    /// Some files were weighed for which roots they belong to.
    pub has_candidates: bool,
}

#[derive(Clone)]
struct VariableFile {
    tracked: TrackedFile,
    /// Spares parsing it again.
    content: Option<(Arc<str>, Encoding)>,
    /// One for each name that messages use, which depends on the root. Never empty.
    sources: Vec<Arc<VariableSource>>,
    fault: Option<Fault>,
}

#[derive(Clone)]
enum Fault {
    Missing,
    Unreadable(Problem),
}

#[derive(Clone)]
enum Trouble {
    InFile(Problem),
    /// One `root` pattern that is too wide causes this in many roots, with the same message.
    MissingFromEnvironment(Problem),
}

/// Why a file is read, which decides what its faults mean.
#[derive(Clone, Copy)]
pub(super) enum Purpose<'a> {
    Automatic,
    Flag,
    Environment(&'a str),
    Found,
    /// The state may have been made with it.
    BesideState,
}

impl VariableFiles {
    pub fn tracked(&self) -> impl Iterator<Item = &TrackedFile> {
        self.read.values().map(|file| &file.tracked)
    }
}

impl Workspace {
    pub(crate) fn variable_problems(&self) -> Vec<Problem> {
        if self.variables.problems.is_empty() {
            return Vec::new();
        }
        let roots: FxHashSet<_> = self.project.roots().iter().map(|root| &root.path).collect();
        let (mut problems, mut missing) = (Vec::new(), BTreeMap::<_, Vec<&Problem>>::new());
        for (_, trouble) in self.variables.problems.iter().filter(|(at, _)| roots.contains(at)) {
            match trouble {
                Trouble::InFile(problem) => problems.push(problem.clone()),
                Trouble::MissingFromEnvironment(problem) => {
                    let alike = (&problem.message, problem.path.file_name());
                    missing.entry(alike).or_default().push(problem);
                }
            }
        }
        for mut alike in missing.into_values() {
            alike.sort();
            alike.dedup();
            let mut first = alike[0].clone();
            if alike.len() > 1 {
                first.message += &format!(" (also in {})", counted(alike.len() - 1, "other root"));
            }
            problems.push(first);
        }
        problems
    }
}

pub(super) struct Reader<'a> {
    files: &'a Unsaved,
    /// What an earlier index has read, and is still the same.
    earlier: FxHashMap<PathBuf, VariableFile>,
    /// What it has read that may differ now.
    stale: FxHashMap<PathBuf, VariableFile>,
    now: VariableFiles,
}

impl<'a> Reader<'a> {
    pub fn new(files: &'a Unsaved, earlier: VariableFiles, stale: Stale) -> Self {
        let (stale, earlier) =
            earlier.read.into_iter().partition(|it| it.1.tracked.may_have_changed(files, stale));
        Self { files, earlier, stale, now: VariableFiles::default() }
    }

    pub fn finish(self) -> VariableFiles {
        self.now
    }

    pub fn list(&mut self, folder: &Path) -> Vec<DirectoryEntry> {
        self.now.listed.insert(self.files.real_path(folder));
        self.files.list(folder).unwrap_or_default()
    }

    /// Those that exist, for a look at what they set.
    pub fn candidates(&mut self, paths: Vec<&Path>) -> Vec<(PathBuf, Arc<VariableSource>)> {
        self.now.has_candidates = true;
        let unread = paths
            .par_iter()
            .filter(|&&it| !self.earlier.contains_key(it) && !self.now.read.contains_key(it));
        let read: Vec<_> = unread
            .map(|&it| (it.to_owned(), VariableFile::read(self.files, it, self.stale.get(it))))
            .collect();
        self.earlier.extend(read);
        let candidate = |path: &Path| {
            let file = self.file(path);
            (!matches!(file.fault, Some(Fault::Missing)))
                .then(|| (path.to_owned(), file.sources[0].clone()))
        };
        paths.into_iter().filter_map(candidate).collect()
    }

    fn file(&mut self, path: &Path) -> &mut VariableFile {
        let read = || {
            self.earlier
                .remove(path)
                .unwrap_or_else(|| VariableFile::read(self.files, path, self.stale.get(path)))
        };
        self.now.read.entry(path.to_owned()).or_insert_with(read)
    }

    pub fn relative_source(
        &mut self,
        root: &Arc<Path>,
        path: &Path,
        purpose: Purpose,
    ) -> Option<Arc<VariableSource>> {
        self.source(root, path, relative(root, path), purpose)
    }

    /// `None` for a listed file that is not there, such as the dangling link that locks a file in Emacs.
    pub fn source(
        &mut self,
        root: &Arc<Path>,
        path: &Path,
        name: String,
        purpose: Purpose,
    ) -> Option<Arc<VariableSource>> {
        let file = self.file(path);
        let source = file.named(name);
        let missing = |message| Problem::error(&file.tracked.project_path, message);
        let trouble = match (&file.fault, purpose) {
            (Some(Fault::Missing), Purpose::Automatic | Purpose::BesideState | Purpose::Found) => {
                return None;
            }
            (None, _) | (_, Purpose::BesideState) => return Some(source),
            (Some(Fault::Missing), Purpose::Flag) => {
                Trouble::InFile(missing("no such variable file, which --var-file names".to_owned()))
            }
            (Some(Fault::Missing), Purpose::Environment(name)) => {
                Trouble::MissingFromEnvironment(missing(format!(
                    "no such variable file, which the environment `{name}` names; \
                     its `root` says which roots it is for"
                )))
            }
            (Some(Fault::Unreadable(problem)), Purpose::Automatic | Purpose::Found) => {
                let message = format!("{}; its values count as not known", problem.message);
                Trouble::InFile(Problem { message, ..problem.clone() })
            }
            // Text that is being typed is often malformed, and needs no more than a diagnostic.
            (Some(Fault::Unreadable(problem)), _) => {
                Trouble::InFile(Problem { fatal: !file.tracked.is_unsaved, ..problem.clone() })
            }
        };
        self.now.problems.push((root.clone(), trouble));
        Some(source)
    }
}

impl VariableFile {
    fn named(&mut self, name: String) -> Arc<VariableSource> {
        self.sources.iter().find(|it| it.name == name).cloned().unwrap_or_else(|| {
            let mut source = VariableSource::clone(&self.sources[0]);
            source.name = name;
            self.sources.push_mut(source.into()).clone()
        })
    }

    fn read(files: &Unsaved, path: &Path, old: Option<&Self>) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let tracked = TrackedFile::find(files, path);
        let problem = |message| Problem::warning(&tracked.project_path, message);
        let read = files.read(&tracked.real_path);
        let content = read.as_ref().ok().map(|it| (Arc::from(&*it.text), it.storage.encoding));
        if let Some(old) = old.filter(|it| {
            content.is_some() && it.content == content && it.tracked.paths() == tracked.paths()
        }) {
            return Self { tracked, ..old.clone() };
        }
        let source = match read {
            Ok(file) => VariableSource::stored_file(&*name, &file.text, file.storage.encoding)
                .map_err(|error| Fault::Unreadable(problem(error.to_string()).at_line(error.line))),
            Err(error) if error.is_absence() => Err(Fault::Missing),
            Err(error) => Err(Fault::Unreadable(problem(format!("the variable file {error}")))),
        };
        let (source, fault) = match source {
            Ok(source) => (source, None),
            Err(fault) => (VariableSource::unreadable(name), Some(fault)),
        };
        let mut source = source.kept_at(&tracked.project_path);
        source.real_path =
            (tracked.real_path != tracked.project_path).then(|| tracked.real_path.as_path().into());
        Self { sources: vec![source.into()], tracked, content, fault }
    }
}
