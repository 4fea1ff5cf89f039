//! Finds the directories below a path that could be roots, with one listing for each.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::coverage::PassedOver;
use super::folder::{Context, Folder, GIT_DIR, Globals};
use crate::workspace::vfs::files::Files;

pub(crate) const IGNORE_FILE: &str = ".gitignore";

#[derive(Default)]
pub(super) struct Walked {
    pub folders: Vec<(Arc<Path>, Folder)>,
    /// The folders with a configuration file that is neither ignored nor excluded.
    pub modules: Vec<Arc<Path>>,
    /// Symlinks to directories, which the walk does not follow.
    pub links: Vec<PathBuf>,
    /// Something was passed over because it is excluded.
    pub excluded: bool,
    pub passed_over: PassedOver,
}

pub(super) struct Walk<'a> {
    pub globals: &'a Globals,
    /// Folders that an earlier walk has passed are not entered again.
    pub known: &'a FxHashMap<Arc<Path>, Folder>,
    /// Without it, excluded folders and those whose names start with a dot are entered too.
    pub is_selective: bool,
}

impl Walk<'_> {
    /// `top` was asked for, so it is entered even if it is hidden or ignored.
    pub fn from(&self, top: &Path, above: &Context) -> Walked {
        self.visit(top, above, &Ignores::above(&*self.globals.files, top), false)
    }

    /// With `is_hidden`, the folder or one above it is entered only for what git tracks there.
    fn visit(&self, path: &Path, above: &Context, ignores: &Ignores, is_hidden: bool) -> Walked {
        if self.known.get(path).is_some_and(|folder| folder.walked) {
            return Walked::default();
        }
        let (folder, listing) = Folder::read(path, above, self.globals);
        let files = &*self.globals.files;
        let ignores = ignores.within(files, path, |name| listing.holds_hidden(name));
        let mut excluded = false;
        let hides = |path: &Path, is_dir: bool| {
            let has_dot =
                path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            is_hidden || (has_dot && self.is_selective) || ignores.hide(path, is_dir)
        };
        let is_tracked = |path: &Path| {
            let repository = folder.context.repository.as_ref();
            files.is_committed(path)
                || repository.is_some_and(|top| self.globals.tracked.holds(top, path))
        };
        let mut is_wanted = |path: &Path, is_dir: bool| {
            let is_excluded = self.is_selective && folder.context.config.excludes(path, is_dir);
            excluded |= is_excluded;
            !is_excluded && (!hides(path, is_dir) || is_tracked(path))
        };
        let is_module = (folder.files.iter().map(|it| &it.path).chain(&folder.terragrunt_files))
            .any(|it| is_wanted(it, false));
        let foreign = listing.passed_over.iter().filter(|file| is_wanted(file, false));
        let passed_over = (foreign.filter_map(|file| PassedOver::of_file(file)))
            .fold(PassedOver::default(), PassedOver::plus);
        let (mut subfolders, mut links) = (listing.subfolders, listing.links);
        subfolders.extend(listing.hidden_subfolders);
        for paths in [&mut subfolders, &mut links] {
            paths.retain(|path| {
                !self.globals.data_dir.is_cache(files, path) && is_wanted(path, true)
            });
        }

        let below = (subfolders.par_iter())
            .map(|subfolder| {
                self.visit(subfolder, &folder.context, &ignores, hides(subfolder, true))
            })
            .reduce(Walked::default, Walked::joined);
        let path: Arc<Path> = path.into();
        let modules = Vec::from_iter(is_module.then(|| path.clone()));
        let folders = vec![(path, Folder { walked: true, ..folder })];
        below.joined(Walked { folders, modules, links, excluded, passed_over })
    }
}

impl Walked {
    fn joined(mut self, mut other: Self) -> Self {
        self.folders.append(&mut other.folders);
        self.modules.append(&mut other.modules);
        self.links.append(&mut other.links);
        self.excluded |= other.excluded;
        self.passed_over = self.passed_over.plus(other.passed_over);
        self
    }
}

/// The `.gitignore` files in force, outermost first.
#[derive(Clone, Default)]
struct Ignores(Vec<Arc<Gitignore>>);

impl Ignores {
    fn above(files: &dyn Files, top: &Path) -> Self {
        let ancestors: Vec<&Path> = top.ancestors().collect();
        let mut ignores = Self::default();
        for pair in ancestors.windows(2).rev() {
            let (inner, outer) = (pair[0], pair[1]);
            ignores = ignores.within(files, outer, |name| files.exists(&outer.join(name)));
            // Rules that hide what was asked for would hide all that is in it, too.
            if ignores.hide(inner, true) {
                ignores = Self::default();
            }
        }
        ignores
    }

    fn within(&self, files: &dyn Files, folder: &Path, holds: impl Fn(&str) -> bool) -> Self {
        // A repository is not bound by the rules of one around it.
        let mut inner = if holds(GIT_DIR) { Self::default() } else { self.clone() };
        if holds(IGNORE_FILE)
            && let Ok(text) = files.text(&folder.join(IGNORE_FILE))
        {
            let mut builder = GitignoreBuilder::new(folder);
            for line in text.lines() {
                // Git, too, passes over a line that is no pattern.
                let _ = builder.add_line(None, line);
            }
            inner.0.extend(builder.build().map(Arc::new));
        }
        inner
    }

    fn hide(&self, path: &Path, is_dir: bool) -> bool {
        let mut verdicts = self.0.iter().rev().map(|rules| rules.matched(path, is_dir));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}
