//! Finds the environments of each root among the variable files of a repository.
//!
//! ```text
//! terraform/main.tf        declares `zone` and `size`
//! config/common.tfvars     sets `zone`: lies under both of the others
//! config/dev.tfvars        sets `size`: the environment dev
//! config/prod.tfvars
//! config/example.tfvars    is left out
//! ```
//!
//! `owners` says which roots take a file, and `layers` makes environments of a root's files.

pub(crate) mod layers;
pub(crate) mod names;
pub(crate) mod owners;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use hcl_deps_config::project::tfvars_names::is_automatic;
use hcl_deps_knowledge::lists;

use super::folder::Listing;
use super::survey::Survey;
use names::{has_example_name, holds_folder, is_named};

/// How far above a given path, and then how far down again, its variable files are sought.
const MAX_STEPS: usize = 3;

impl Survey {
    /// Those that a root may be given by a flag, sorted.
    pub fn variable_files(&self) -> BTreeSet<&Path> {
        let listed = self.folders.values().flat_map(|folder| {
            let is_loaded = |file: &Path| is_automatic(file) && !folder.files.is_empty();
            let files = folder.variable_files.iter().filter(move |file| !is_loaded(file));
            files.filter(|file| {
                !self.is_example(file) && !folder.context.config.excludes(file, false)
            })
        });
        let all = listed.chain(&self.nearby_variable_files).map(PathBuf::as_path);
        all.filter(|file| !self.globals.is_in_cache(file)).collect()
    }

    pub fn is_example(&self, file: &Path) -> bool {
        let folder = file.parent().and_then(|parent| self.folders.get(parent));
        // The folders above a repository say nothing about what it holds.
        let top = folder.and_then(|it| it.context.repository.as_deref());
        let given = || file.ancestors().filter(|at| self.entries_at(at).next().is_some()).last();
        let below = top.or_else(given).and_then(|top| file.parent()?.strip_prefix(top).ok());
        below.is_some_and(|it| holds_folder(it, &lists::EXAMPLE_FOLDERS) || it.ends_with("tests"))
            || has_example_name(file)
            || folder.is_some_and(|it| it.files.is_empty() && !it.test_files.is_empty())
    }

    /// For someone who names `terraform`, those in `config` beside it. No walk passes there.
    pub(super) fn find_nearby_variable_files(&mut self) {
        let mut pending = BTreeSet::new();
        for given in BTreeSet::from_iter(self.entries.iter().map(|it| it.directory.clone())) {
            let context = self.folder(&given).context.clone();
            let top = context.repository.as_deref().or(context.config.folder.as_deref());
            let near = given.ancestors().take(1 + MAX_STEPS);
            let within =
                near.filter(|at| *at == &*given || top.is_some_and(|top| at.starts_with(top)));
            pending.extend(within.map(|at| (0, at.to_owned())));
        }
        while let Some((depth, path)) = pending.pop_first() {
            if self.folders.get(&*path).is_some_and(|folder| folder.walked) {
                continue;
            }
            let listing = Listing::read(&*self.globals.files, &path).unwrap_or_default();
            let is_near = |it: &PathBuf| {
                depth < MAX_STEPS && (depth > 0 || is_named(it, &lists::GENERIC_NAMES))
            };
            // The files of another root are that root's.
            if listing.files.is_empty() || self.entries_at(&path).next().is_some() {
                let is_wanted = |it: &PathBuf| {
                    !is_named(&path, &lists::EXAMPLE_FOLDERS) && !self.is_example(it)
                };
                let files = listing
                    .variable_files
                    .into_iter()
                    .filter(|it| listing.files.is_empty() && is_wanted(it));
                self.nearby_variable_files.extend(Vec::from_iter(files));
                pending.extend(
                    listing.subfolders.into_iter().filter(is_near).map(|it| (depth + 1, it)),
                );
            }
        }
    }
}
