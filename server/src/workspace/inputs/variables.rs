//! Gives each root its environments: the variable files that the engine loads by itself, and on top
//! of them the flags or else the files of each environment in the settings.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hcl_deps_config::model::Kind;
use hcl_deps_config::project::{Environment, Standing, VariableSource, joined};
use hcl_deps_semantics::wording::counted;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::workspace::discovery::tfvars_names::{is_automatic, is_variable_file, stem};
use crate::workspace::index::Drafts;
use crate::workspace::settings::config::Config;
use crate::workspace::vfs::disk::portable;
use crate::workspace::vfs::files::{Files, Stale};
use crate::workspace::vfs::tracked::TrackedFile;
use crate::workspace::vfs::unsaved::Unsaved;
use crate::workspace::{Problem, VariableFlag, Workspace};

#[derive(Default)]
pub(crate) struct VariableFiles {
    /// By path and by the name that messages use.
    read: FxHashMap<(PathBuf, String), VariableFile>,
    /// With the directory that each was met for, which may turn out to be no root.
    problems: Vec<(Arc<Path>, Trouble)>,
}

struct VariableFile {
    tracked: TrackedFile,
    source: Arc<VariableSource>,
    fault: Option<Fault>,
}

enum Fault {
    Missing,
    Unreadable(Problem),
}

enum Trouble {
    InFile(Problem),
    /// One `root` pattern that is too wide causes this in many roots, with the same message.
    MissingFromEnvironment(Problem),
}

/// Why a file is read, which decides what its faults mean.
#[derive(Clone, Copy)]
enum Purpose<'a> {
    Automatic,
    Flag,
    Environment(&'a str),
    /// The state may have been made with it.
    BesideState,
}

impl VariableFiles {
    pub fn tracked(&self) -> impl Iterator<Item = &TrackedFile> {
        self.read.values().map(|file| &file.tracked)
    }
}

impl Workspace {
    /// Comes after `attach_states`.
    pub(crate) fn attach_variables(&mut self, drafts: &mut Drafts, stale: Stale) {
        let mut earlier = std::mem::take(&mut self.variables).read;
        earlier.retain(|_, file| !file.tracked.may_have_changed(&self.unsaved, stale));
        let mut now = VariableFiles::default();
        for draft in drafts.values_mut().filter(|draft| draft.setup.standing != Standing::Library) {
            let root = &draft.path;
            let mut reader =
                Reader { files: &self.unsaved, root, earlier: &mut earlier, now: &mut now };
            let (automatic, others): (Vec<_>, Vec<_>) =
                self.variable_files_in(root).into_iter().partition(|path| is_automatic(path));
            let automatic = reader.beside_root(&automatic, Purpose::Automatic);
            let config = &self.survey.folders[root].context.config;
            let setup = Arc::make_mut(&mut draft.setup);
            setup.environments = reader.environments(automatic, &self.overrides.variables, config);
            if let Some(state) = &mut setup.state {
                state.other_variable_files = reader.beside_root(&others, Purpose::BesideState);
            }
        }
        self.variables = now;
    }

    /// In the engines' order: `terraform.tfvars`, its JSON form, then the others by name.
    fn variable_files_in(&self, root: &Path) -> Vec<&Path> {
        let open = self.open.values().map(|document| &document.path);
        let open = open.filter(|path| path.parent() == Some(root) && is_variable_file(path));
        let listed = &self.survey.folders[root].variable_files;
        let mut paths: Vec<&Path> = listed.iter().chain(open).map(PathBuf::as_path).collect();
        paths.sort_by_key(|&path| (stem(path) != "terraform.tfvars", path));
        paths.dedup();
        paths
    }

    /// Any flag gives the variables that nothing sets their defaults, so one with a mistyped name
    /// could lower warnings.
    pub(crate) fn undeclared_flags(&self) -> Vec<Problem> {
        let flags = self.overrides.variables.iter().filter_map(|flag| match flag {
            VariableFlag::Value { variable, .. } => Some(variable.as_str()),
            VariableFlag::File { .. } => None,
        });
        let mut names: FxHashSet<&str> = flags.collect();
        let roots = if names.is_empty() { Vec::new() } else { self.project.roots() };
        let Some(first) = roots.first() else { return Vec::new() };
        let items = roots.iter().flat_map(|root| &root.files).flat_map(|file| &file.lowered.items);
        for item in items.filter(|item| item.key.kind == Kind::Variable) {
            names.remove(item.key.name.as_str());
        }
        let subject = match roots.len() {
            1 => "this root does not declare",
            _ => "neither this root nor any other declares",
        };
        let message = |name| format!("{subject} the variable `{name}`, which --var sets");
        names.into_iter().map(|name| Problem::error(&first.path, message(name))).collect()
    }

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

/// Reads the files of one root, unless an earlier index or another root has.
struct Reader<'a> {
    files: &'a Unsaved,
    root: &'a Arc<Path>,
    earlier: &'a mut FxHashMap<(PathBuf, String), VariableFile>,
    now: &'a mut VariableFiles,
}

impl Reader<'_> {
    fn environments(
        &mut self,
        automatic: Vec<Arc<VariableSource>>,
        flags: &[VariableFlag],
        config: &Config,
    ) -> Vec<Environment> {
        let complete = |name, own: Vec<_>| Environment {
            name,
            sources: [automatic.clone(), own].concat(),
            is_complete: true,
        };
        if !flags.is_empty() {
            let sources = flags.iter().filter_map(|flag| match flag {
                VariableFlag::File { name, path } => self.source(path, name.clone(), Purpose::Flag),
                VariableFlag::Value { source, .. } => Some(source.clone()),
            });
            return vec![complete(None, sources.collect())];
        }
        let mut environments = Vec::new();
        for named in config.environments_of(self.root) {
            let sources = named.var_files.iter().filter_map(|file| {
                self.source(
                    &joined(self.root, file),
                    portable(file),
                    Purpose::Environment(&named.name),
                )
            });
            environments.push(complete(Some(named.name.clone()), sources.collect()));
        }
        if environments.is_empty() && !automatic.is_empty() {
            environments.push(Environment { name: None, sources: automatic, is_complete: false });
        }
        environments
    }

    fn beside_root(&mut self, paths: &[&Path], purpose: Purpose) -> Vec<Arc<VariableSource>> {
        let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into();
        paths.iter().filter_map(|path| self.source(path, name(path), purpose)).collect()
    }

    /// `None` for a listed file that is not there, such as the dangling link that locks a file in Emacs.
    fn source(
        &mut self,
        path: &Path,
        name: String,
        purpose: Purpose,
    ) -> Option<Arc<VariableSource>> {
        let file = self.now.read.entry((path.to_owned(), name)).or_insert_with_key(|key| {
            self.earlier.remove(key).unwrap_or_else(|| VariableFile::read(self.files, path, &key.1))
        });
        let missing = |message| Problem::error(&file.tracked.project_path, message);
        let trouble = match (&file.fault, purpose) {
            (Some(Fault::Missing), Purpose::Automatic | Purpose::BesideState) => return None,
            (None, _) | (_, Purpose::BesideState) => return Some(file.source.clone()),
            (Some(Fault::Missing), Purpose::Flag) => {
                Trouble::InFile(missing("no such variable file, which --var-file names".to_owned()))
            }
            (Some(Fault::Missing), Purpose::Environment(name)) => {
                Trouble::MissingFromEnvironment(missing(format!(
                    "no such variable file, which the environment `{name}` names; \
                     its `root` says which roots it is for"
                )))
            }
            (Some(Fault::Unreadable(problem)), Purpose::Automatic) => {
                let message = format!("{}; its values count as not known", problem.message);
                Trouble::InFile(Problem { message, ..problem.clone() })
            }
            // Text that is being typed is often malformed, and needs no more than a diagnostic.
            (Some(Fault::Unreadable(problem)), _) => {
                Trouble::InFile(Problem { fatal: !file.tracked.is_unsaved, ..problem.clone() })
            }
        };
        self.now.problems.push((self.root.clone(), trouble));
        Some(file.source.clone())
    }
}

impl VariableFile {
    fn read(files: &Unsaved, path: &Path, name: &str) -> Self {
        let tracked = TrackedFile::find(files, path);
        let problem = |message| Problem::warning(&tracked.project_path, message);
        let source = match files.read(&tracked.real_path) {
            Ok(file) => VariableSource::stored_file(name, &file.text, file.storage.encoding)
                .map_err(|error| Fault::Unreadable(problem(error.to_string()).at_line(error.line))),
            Err(error) if error.is_absence() => Err(Fault::Missing),
            Err(error) => Err(Fault::Unreadable(problem(format!("the variable file {error}")))),
        };
        let (source, fault) = match source {
            Ok(source) => (source, None),
            Err(fault) => (VariableSource::unreadable(name), Some(fault)),
        };
        Self { source: Arc::new(source.kept_at(&tracked.project_path)), tracked, fault }
    }
}
