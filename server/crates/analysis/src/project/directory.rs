//! The configuration files of one directory, which each engine reads as a module.

use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::{Setup, SourceFile};
use crate::Engine;
use crate::model::Module;

/// Immutable, so that an unchanged pointer proves an unchanged module.
#[derive(Debug)]
pub struct Directory {
    /// Absolute, with symlinks resolved.
    pub path: Arc<Path>,
    /// Sorted by name.
    pub files: Vec<Arc<SourceFile>>,
    pub setup: Arc<Setup>,
    /// The directories that its module calls name by a local path.
    pub local_calls: Vec<PathBuf>,
    modules: [OnceLock<Arc<Module>>; 2],
}

impl Directory {
    pub fn new(path: Arc<Path>, mut files: Vec<Arc<SourceFile>>, setup: Arc<Setup>) -> Self {
        files.sort_by(|a, b| a.path.file_name().cmp(&b.path.file_name()));
        let sources = files.iter().flat_map(|file| &file.items).filter_map(|item| item.source());
        let mut local_calls: Vec<_> =
            sources.filter_map(|source| local_source(&path, source)).collect();
        local_calls.dedup();
        Self { path, files, setup, local_calls, modules: Default::default() }
    }

    pub fn module(&self, engine: Engine) -> &Arc<Module> {
        self.modules[engine as usize].get_or_init(|| Arc::new(Module::new(&self.files, engine)))
    }
}

/// The directory that `source` names from `caller`, or `None` for a source that is downloaded.
pub(crate) fn local_source(caller: &Path, source: &str) -> Option<PathBuf> {
    let source = source.replace('\\', "/");
    if !source.starts_with("./") && !source.starts_with("../") {
        return None;
    }
    Some(joined(caller, Path::new(&source)))
}

/// Joins without leaving `.` or `..` in the result, by the text of the paths alone as the engines do.
pub fn joined(base: &Path, path: &Path) -> PathBuf {
    let mut result = base.to_owned();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(result.pop()),
            other => result.push(other),
        }
    }
    result
}
