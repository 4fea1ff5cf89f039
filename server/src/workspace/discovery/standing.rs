//! Tells which directories are deployed where "nothing calls it" gives the wrong answer.
//!
//! ```text
//! main.tf, with a backend      a root, although its example calls it
//! examples/basic
//! vendor/iam/modules/role      called
//! vendor/iam/modules/user      not called, and yet nobody's root
//! ```

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hcl_deps_config::project::{Directory, Standing};
use hcl_deps_knowledge::lists;
use rustc_hash::FxHashMap;

use super::environments::names::{holds_folder, is_named};
use super::survey::Survey;

impl Survey {
    pub fn settle_standings(
        &self,
        drafts: &FxHashMap<Arc<Path>, Directory>,
        starts: &mut BTreeMap<Arc<Path>, Standing>,
    ) {
        let mut callers = FxHashMap::<&Path, Vec<&Path>>::default();
        for caller in drafts.values() {
            for callee in caller.local_calls.iter().map(|path| self.followed(path)) {
                callers.entry(callee).or_default().push(&caller.path);
            }
        }
        // The folders that a module is called in from outside, and whether each is surely a copy.
        let mut packages = FxHashMap::default();
        for (&module, callers) in &callers {
            let is_entered = |top: &&Path| callers.iter().any(|caller| !caller.starts_with(top));
            for top in module.ancestors().take_while(is_entered) {
                let is_nested = module.parent().is_some_and(|all| all == top.join("modules"))
                    && top.parent().is_some_and(|all| all.ends_with("modules"));
                let is_copy = self.is_copy(top);
                packages.extend((is_copy || top == module || is_nested).then_some((top, is_copy)));
            }
        }
        for (path, standing) in starts.iter_mut().filter(|it| *it.1 == Standing::Candidate) {
            let directory = &drafts[path];
            let is_extra_of = |top: &Path| {
                let (is_copy, below) = (packages.get(top), path.strip_prefix(top).unwrap_or(path));
                is_copy
                    .is_some_and(|&is_copy| is_copy || holds_folder(below, &lists::MODULE_EXTRAS))
                    && (!directory.has_backend() || holds_folder(below, &lists::EXAMPLE_FOLDERS))
            };
            if path.ancestors().any(is_extra_of) {
                *standing = Standing::Extra;
            } else if callers.get(&**path).is_some_and(|all| self.is_also_deployed(directory, all))
            {
                *standing = Standing::Root;
            }
        }
    }

    /// Whether a folder is the top of someone else's module.
    pub fn is_copy(&self, top: &Path) -> bool {
        top.parent().is_some_and(|parent| is_named(parent, &lists::VENDOR_FOLDERS))
            || self.folders.get(top).is_some_and(|folder| {
                folder.has_licence && !self.entries.iter().any(|it| it.directory.starts_with(top))
            })
    }

    /// Modules keep an empty backend for Terragrunt and variable files for their linters, so those
    /// count only where nothing but examples call them.
    fn is_also_deployed(&self, directory: &Directory, callers: &[&Path]) -> bool {
        let is_example = |caller: &&Path| {
            let shared = caller.iter().zip(directory.path.iter()).take_while(|(a, b)| a == b);
            let own = PathBuf::from_iter(caller.iter().skip(shared.count()));
            holds_folder(&own, &lists::EXAMPLE_FOLDERS) || holds_folder(&own, &["test", "tests"])
        };
        let mut files = self.folders[&directory.path].variable_files.iter();
        match callers.iter().all(is_example) {
            true => directory.has_backend() || files.any(|file| !self.is_example(file)),
            false => directory.has_backend() && directory.state().is_surely(&directory.state()),
        }
    }
}
