//! The settings in force for a directory: the nearest configuration file, below the overrides.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hcl_deps_config::Engine;
use hcl_deps_config::project::RuleSettings;
use hcl_deps_knowledge::Version;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use rustc_hash::FxHashSet;

use super::baseline::Baseline;
use super::environments::List;
use super::{CONFIG_FILE, EnvironmentSetting};
use crate::workspace::vfs::disk::line_at;
use crate::workspace::vfs::files::Files;
use crate::workspace::{Problem, Settings};

/// Flags or editor settings, with the folders that their relative paths start from.
#[derive(Clone, Debug, Default)]
pub(crate) struct Overrides {
    pub settings: Settings,
    pub bases: Vec<PathBuf>,
}

#[derive(Debug, Default)]
pub(crate) struct Config {
    /// The folder of its file, if it has one.
    pub folder: Option<PathBuf>,
    pub engine: Option<Engine>,
    pub engine_version: Option<Version>,
    pub rules: Arc<RuleSettings>,
    pub read_only: Vec<PathBuf>,
    pub state: Option<PathBuf>,
    pub baseline: Option<Baseline>,
    /// The files that it was made from or names.
    pub inputs: Vec<PathBuf>,
    pub problems: Vec<Problem>,
    excludes: Vec<Gitignore>,
    roots: Vec<Roots>,
    /// Each with its `root` pattern, once for each base.
    environments: Vec<(EnvironmentSetting, Vec<Roots>)>,
    baseline_path: Option<PathBuf>,
}

#[derive(Debug)]
struct Roots {
    below: Gitignore,
    /// The folder of the patterns is listed too, as `.`.
    itself: bool,
}

impl Config {
    /// For directories with no configuration file above them.
    pub fn without_file(files: &dyn Files, overrides: &Overrides) -> Self {
        Self::default().overridden(files, overrides)
    }

    /// `None` if `folder` has no configuration file.
    pub fn read(files: &dyn Files, folder: &Path, overrides: &Overrides) -> Option<Self> {
        let path = folder.join(CONFIG_FILE);
        let inputs = vec![path.clone(), files.real_path(&path)];
        let mut config = Self { folder: Some(folder.to_owned()), inputs, ..Self::default() };
        match files.text(&path) {
            Err(error) if error.is_absence() => return None,
            Err(error) => config.problems.push(Problem::error(&path, error)),
            Ok(text) => match Settings::parse(&path, &text) {
                Ok(settings) => {
                    config.problems.extend(missing_folders(files, &settings, folder, &text));
                    config.apply(files, &settings, &[folder.to_owned()]);
                }
                Err(problem) => config.problems.push(problem),
            },
        }
        Some(config.overridden(files, overrides))
    }

    fn overridden(mut self, files: &dyn Files, overrides: &Overrides) -> Self {
        self.apply(files, &overrides.settings, &overrides.bases);
        if let Some(path) = self.baseline_path.take().filter(|_| !overrides.settings.no_baseline) {
            match Baseline::read(files, &path) {
                Ok(baseline) => self.baseline = Some(baseline),
                Err(problem) => self.problems.push(problem),
            }
            self.inputs.push(path);
        }
        self
    }

    fn apply(&mut self, files: &dyn Files, settings: &Settings, bases: &[PathBuf]) {
        // A version means nothing for the other engine.
        if settings.engine.zip(self.engine).is_some_and(|(new, old)| new != old) {
            self.engine_version = None;
        }
        self.engine = settings.engine.or(self.engine);
        self.engine_version = settings.engine_version.or(self.engine_version);

        let rules = Arc::make_mut(&mut self.rules);
        rules.severities.extend(settings.rules.iter().map(|(&code, to)| (code, to.severity())));
        rules.forces_replacement.extend(settings.forces_replacement.clone());
        rules.harm.extend(settings.harm.clone());

        let file = |path: &Option<PathBuf>| path.as_ref().map(|path| locate(files, path, bases));
        self.state = file(&settings.state).or(self.state.take());
        self.baseline_path = file(&settings.baseline).or(self.baseline_path.take());
        self.read_only
            .extend(settings.read_only.iter().flat_map(|path| anchored(files, path, bases)));

        if !settings.exclude.is_empty() {
            let patterns = || settings.exclude.iter().map(|pattern| from_dot(pattern).to_owned());
            self.excludes.extend(bases.iter().map(|base| matcher(base, patterns())));
        }
        if !settings.roots.is_empty() {
            self.roots = bases.iter().map(|base| Roots::new(base, &settings.roots)).collect();
        }
        if !settings.environments.is_empty() {
            let with_roots = |environment: &EnvironmentSetting| {
                let roots = bases.iter().map(|base| Roots::new(base, environment.root.as_slice()));
                (environment.clone(), roots.collect())
            };
            self.environments = settings.environments.iter().map(with_roots).collect();
        }
    }

    pub fn excludes(&self, path: &Path, is_dir: bool) -> bool {
        self.excludes.iter().any(|patterns| {
            below(path, patterns).is_some_and(|relative| {
                patterns.matched_path_or_any_parents(relative, is_dir).is_ignore()
            })
        })
    }

    /// `None` where roots are not listed.
    pub fn lists_root(&self, directory: &Path) -> Option<bool> {
        (!self.roots.is_empty()).then(|| self.roots.iter().any(|roots| roots.hold(directory)))
    }

    /// Of two with one name the later counts, so that one root can be an exception.
    pub fn environments_of(&self, root: &Path, list: List) -> Vec<(String, Vec<PathBuf>)> {
        let mut found = Vec::new();
        for (environment, roots) in &self.environments {
            let applies = match environment.root {
                Some(_) => roots.iter().any(|roots| roots.hold(root)),
                // A module that is analysed only because it is open has no such files.
                None => self.lists_root(root) != Some(false),
            };
            if applies {
                found.extend(environment.expanded(root, list));
            }
        }
        let mut names = FxHashSet::default();
        found.reverse();
        found.retain(|(name, _)| names.insert(name.clone()));
        found.reverse();
        found
    }
}

impl Roots {
    fn new(base: &Path, patterns: &[String]) -> Self {
        let from_base = |pattern: &String| {
            let (sign, rest) = pattern.split_at(usize::from(pattern.starts_with('!')));
            format!("{sign}/{}", from_dot(rest).trim_start_matches('/'))
        };
        Self {
            below: matcher(base, patterns.iter().map(from_base)),
            itself: patterns.iter().any(|pattern| matches!(&**pattern, "." | "./")),
        }
    }

    fn hold(&self, directory: &Path) -> bool {
        match below(directory, &self.below) {
            Some(relative) => self.below.matched(relative, true).is_ignore(),
            None => self.itself && directory == self.below.path(),
        }
    }
}

/// People write `./legacy`, which `.gitignore` spells `/legacy`.
fn from_dot(pattern: &str) -> &str {
    if pattern.starts_with("./") { &pattern[1..] } else { pattern }
}

fn matcher(base: &Path, patterns: impl Iterator<Item = String>) -> Gitignore {
    let mut builder = GitignoreBuilder::new(base);
    for pattern in patterns {
        // Patterns were checked when the settings were read.
        let _ = builder.add_line(None, &pattern);
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

fn below<'a>(path: &'a Path, patterns: &Gitignore) -> Option<&'a Path> {
    path.strip_prefix(patterns.path()).ok().filter(|rest| !rest.as_os_str().is_empty())
}

fn anchored(files: &dyn Files, path: &Path, bases: &[PathBuf]) -> Vec<PathBuf> {
    match bases {
        [] => vec![files.real_path(path)],
        _ => bases.iter().map(|base| files.real_path(&base.join(path))).collect(),
    }
}

/// The file in the first base that has it.
fn locate(files: &dyn Files, path: &Path, bases: &[PathBuf]) -> PathBuf {
    let mut candidates = anchored(files, path, bases);
    candidates.swap_remove(candidates.iter().position(|path| files.exists(path)).unwrap_or(0))
}

/// A misspelt root would go unchecked, and a misspelt read-only folder unprotected.
fn missing_folders(
    files: &dyn Files,
    settings: &Settings,
    folder: &Path,
    text: &str,
) -> Vec<Problem> {
    let literal = |pattern: &&str| !pattern.contains(['*', '?', '[', '{', '!']);
    let roots = settings.roots.iter().chain(settings.environments.iter().flat_map(|e| &e.root));
    let roots = roots.map(|root| root.trim_start_matches('/')).filter(literal);
    let read_only = settings.read_only.iter().filter_map(|path| path.to_str());
    let missing = roots.chain(read_only).filter(|name| !files.is_directory(&folder.join(name)));
    let problem = |name| Problem {
        line: (['"', '\''].iter().find_map(|quote| text.find(&format!("{name}{quote}"))))
            .map(|offset| line_at(text.as_bytes(), offset)),
        ..Problem::warning(&folder.join(CONFIG_FILE), format!("there is no folder `{name}`"))
    };
    missing.map(problem).collect()
}
