//! All that is known of the disk besides the text of configuration files. It is made anew when
//! the layout changes, and added to when a call or an open file leads somewhere else.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hcl_deps_config::model::FileKind;
use hcl_deps_config::project::Standing;
use hcl_deps_config::terragrunt::is_terragrunt_file;
use rustc_hash::{FxHashMap, FxHashSet};

use super::coverage::PassedOver;
use super::folder::{Context, Folder, Globals};
use super::walk::Walk;
use crate::workspace::settings::config::{Config, Overrides};
use crate::workspace::vfs::files::Files;
use crate::workspace::{Problem, Settings};

/// One of the workspace's paths, resolved.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub directory: Arc<Path>,
    /// The path named this file in the directory.
    pub file: Option<PathBuf>,
}

#[derive(Default)]
pub(crate) struct Survey {
    pub globals: Globals,
    pub entries: Vec<Entry>,
    /// The directories that are loaded whether or not something calls them.
    pub starts: BTreeMap<Arc<Path>, Standing>,
    pub folders: FxHashMap<Arc<Path>, Folder>,
    /// Contexts of the directories above listed ones.
    pub ancestors: FxHashMap<PathBuf, Context>,
    /// Called paths that are symlinks, or that lead nowhere.
    pub detours: FxHashMap<PathBuf, Option<Arc<Path>>>,
    /// Beyond the given paths, and so in no listed folder.
    pub nearby_variable_files: Vec<PathBuf>,
    /// Something was passed over because it is excluded.
    pub excluded: bool,
    pub passed_over: PassedOver,
    pub problems: Vec<Problem>,
}

impl Survey {
    /// With `as_roots`, each path is one root, and nothing below it is searched.
    pub fn new(
        files: Arc<dyn Files>,
        paths: &[PathBuf],
        as_roots: bool,
        settings: &Settings,
    ) -> Self {
        let (mut entries, mut problems) = (Vec::new(), Vec::new());
        for path in paths {
            match Entry::resolve(&*files, path) {
                Ok(entry) => entries.push(entry),
                Err(problem) => problems.push(problem),
            }
        }
        let mut bases = Vec::from_iter(entries.iter().map(|entry| entry.directory.to_path_buf()));
        bases.sort();
        bases.dedup();
        let overrides = Overrides { settings: settings.clone(), bases };
        Self { problems, ..Self::of_entries(files, entries, as_roots, overrides) }
    }

    pub fn of_entries(
        files: Arc<dyn Files>,
        mut entries: Vec<Entry>,
        as_roots: bool,
        overrides: Overrides,
    ) -> Self {
        let mut survey = Self::default();
        (survey.globals.files, survey.globals.overrides) = (files, overrides);
        // Outer paths first, so that an inner one finds its folders walked.
        entries.sort_by(|a, b| a.directory.cmp(&b.directory));
        for Entry { directory, file } in &entries {
            match file {
                _ if as_roots => drop(survey.starts.insert(directory.clone(), Standing::Root)),
                Some(file) => survey.add_module_of(file, directory),
                None => survey.add_tree(directory),
            }
        }
        survey.entries = entries;
        survey.find_nearby_variable_files();
        survey
    }

    fn add_module_of(&mut self, file: &Path, directory: &Arc<Path>) {
        match self.standing_of_module_with(file) {
            Some(standing) => drop(self.starts.insert(directory.clone(), standing)),
            None => self.excluded = true,
        }
    }

    /// For a file that was named or opened; `None` if it is excluded.
    pub fn standing_of_module_with(&mut self, file: &Path) -> Option<Standing> {
        let directory = file.parent()?;
        let config = &self.folder(directory).context.config;
        let standing = match config.lists_root(directory) {
            Some(true) => Standing::Root,
            _ => Standing::Candidate,
        };
        (!config.excludes(file, false)).then_some(standing)
    }

    /// Lists the folders from `top` down, and returns those that hold a module.
    pub fn walk(&mut self, top: &Path, is_selective: bool) -> Vec<Arc<Path>> {
        let mut modules = Vec::new();
        let mut pending = vec![top.to_owned()];
        while let Some(next) = pending.pop() {
            let above = self.context_above(&next);
            let walk = Walk { globals: &self.globals, known: &self.folders, is_selective };
            let walked = walk.from(&next, &above);
            self.folders.extend(walked.folders);
            self.excluded |= walked.excluded;
            self.passed_over = self.passed_over.plus(walked.passed_over);
            modules.extend(walked.modules);
            // A link to a folder above would loop, or drag in everything beside the workspace.
            let targets = walked.links.iter().map(|link| self.globals.files.real_path(link));
            let leads_on = |target: &PathBuf| !next.starts_with(target) && !top.starts_with(target);
            pending.extend(targets.filter(leads_on));
        }
        modules
    }

    fn add_tree(&mut self, top: &Path) {
        let modules = self.walk(top, true);
        let listed = |path: &Path| self.folders[path].context.config.lists_root(path);
        // Someone who asks for a tree that holds no listed root still wants it checked.
        let any_listed = modules.iter().any(|path| listed(path) == Some(true));
        self.starts.extend(modules.into_iter().filter_map(|path| match listed(&path) {
            Some(true) => Some((path, Standing::Root)),
            Some(false) if any_listed => None,
            _ => Some((path, Standing::Candidate)),
        }));
    }

    /// Lists a real directory unless that has been done.
    pub fn folder(&mut self, path: &Path) -> &Folder {
        if !self.folders.contains_key(path) {
            let above = self.context_above(path);
            let (folder, _) = Folder::read(path, &above, &self.globals);
            self.folders.insert(path.into(), folder);
        }
        &self.folders[path]
    }

    fn context_above(&mut self, path: &Path) -> Context {
        let Some(parent) = path.parent() else { return Context::outermost(&self.globals) };
        let listed = self.folders.get(parent).map(|folder| &folder.context);
        if let Some(known) = listed.or_else(|| self.ancestors.get(parent)) {
            return known.clone();
        }
        let context = self.context_above(parent).within(parent, &self.globals, |_| true);
        self.ancestors.insert(parent.to_owned(), context.clone());
        context
    }

    /// The real directory that a call's path leads to.
    pub fn follow(&mut self, called: &Path) -> Option<Arc<Path>> {
        if let Some((known, _)) = self.folders.get_key_value(called) {
            return Some(known.clone());
        }
        if let Some(known) = self.detours.get(called) {
            return known.clone();
        }
        let files = &self.globals.files;
        let real =
            files.resolve(called).ok().filter(|real| files.is_directory(real)).map(Arc::from);
        if real.as_deref() != Some(called) {
            self.detours.insert(called.to_owned(), real.clone());
        }
        real
    }

    /// Where `follow` has found a path to lead; the path itself unless it is a symlink.
    pub fn followed<'a>(&'a self, called: &'a Path) -> &'a Path {
        self.detours.get(called).and_then(Option::as_deref).unwrap_or(called)
    }

    /// The entries in one directory. pre-commit passes thousands, so they are kept sorted.
    pub fn entries_at(&self, directory: &Path) -> impl Iterator<Item = &Entry> {
        let first = self.entries.partition_point(|entry| *entry.directory < *directory);
        self.entries[first..].iter().take_while(move |entry| *entry.directory == *directory)
    }

    /// The distinct configurations of the listed folders.
    pub fn configs(&self) -> impl Iterator<Item = &Config> {
        let mut seen = FxHashSet::default();
        let configs = self.folders.values().map(|folder| &folder.context.config);
        configs.filter(move |config| seen.insert(Arc::as_ptr(config))).map(Arc::as_ref)
    }
}

impl Entry {
    pub fn resolve(files: &dyn Files, path: &Path) -> Result<Self, Problem> {
        let file = files.project_path(path);
        let unreadable = |error| Problem::error(&file, format!("cannot be read: {error}"));
        let real = files.resolve(path).map_err(unreadable)?;
        if files.is_directory(&real) {
            files.list(&real).map_err(unreadable)?;
            return Ok(Self { directory: real.into(), file: None });
        }
        match file.parent().filter(|_| FileKind::of(&file).is_some() || is_terragrunt_file(&file)) {
            Some(directory) => Ok(Self { directory: directory.into(), file: Some(file) }),
            None => Err(Problem::error(
                &file,
                "is not a .tf, .tf.json, .tofu or .tofu.json file, or one of a unit or stack",
            )),
        }
    }
}
