//! The configuration files of one directory, which each engine reads as a module.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::{Deployment, Setup, SourceFile, StateAddress, UnitFiles};
use crate::Engine;
use crate::model::{Block, Item, LoweredFile, Module, backend_among, loaded_by};

#[derive(Debug)]
pub struct Directory {
    /// Absolute, with symlinks resolved.
    pub path: Arc<Path>,
    /// Sorted by name.
    pub files: Vec<Arc<SourceFile>>,
    pub setup: Arc<Setup>,
    /// The directories that its module calls name by a local path.
    pub local_calls: Vec<Arc<Path>>,
    pub unit_files: UnitFiles,
    modules: [OnceLock<Arc<Module>>; 2],
    deployments: OnceLock<Arc<[Deployment]>>,
}

impl Directory {
    pub fn new(path: Arc<Path>, mut files: Vec<Arc<SourceFile>>, setup: Arc<Setup>) -> Self {
        files.sort_by(|a, b| a.path.file_name().cmp(&b.path.file_name()));
        let mut local_calls =
            Vec::from_iter(files.iter().flat_map(|file| file.local_calls.iter().cloned()));
        local_calls.dedup();
        let (modules, deployments) = Default::default();
        local_calls.extend(setup.unit.iter().flat_map(|unit| unit.copies.iter().cloned()));
        Self {
            path,
            files,
            setup,
            local_calls,
            unit_files: UnitFiles::default(),
            modules,
            deployments,
        }
    }

    /// The same directory with other files or another setup.
    pub fn with(&self, files: Vec<Arc<SourceFile>>, setup: Arc<Setup>) -> Self {
        Self { unit_files: self.unit_files.clone(), ..Self::new(self.path.clone(), files, setup) }
    }

    /// Whether an engine would find anything to load.
    pub fn has_module(&self) -> bool {
        !self.files.is_empty() || self.setup.unit.is_some()
    }

    /// Whether both hold the very same versions of files.
    pub fn has_files_of(&self, other: &Self) -> bool {
        fn all(it: &Directory) -> impl Iterator<Item = *const SourceFile> {
            it.files.iter().chain(&it.unit_files.copied).chain(&it.unit_files.own).map(Arc::as_ptr)
        }
        all(self).eq(all(other))
    }

    pub fn module(&self, engine: Engine) -> &Arc<Module> {
        self.modules[engine as usize].get_or_init(|| self.read_by(engine, None))
    }

    /// Where it is a root.
    pub fn deployments(&self) -> &Arc<[Deployment]> {
        let all = || Deployment::all_of(&self.path, &self.setup, self.own_module());
        self.deployments.get_or_init(all)
    }

    /// Where it is a root.
    pub fn state(&self) -> StateAddress {
        let of_unit = self.setup.unit.as_ref().and_then(|unit| unit.state.clone());
        of_unit.unwrap_or_else(|| StateAddress::of_module(&self.path, self.own_module()))
    }

    /// As its own engine reads it.
    pub fn own_module(&self) -> &Arc<Module> {
        self.module(self.setup.engine)
    }

    /// Those of all its files, for questions that need no engine and no overrides.
    pub fn items(&self) -> impl Iterator<Item = &Arc<Item>> {
        let of_unit = self.setup.unit.iter().flat_map(|unit| &unit.configuration);
        let files = self.files.iter().chain(&self.unit_files.copied).map(|file| &file.lowered);
        files.chain(of_unit).flat_map(|file| &file.items)
    }

    /// That of `own_module`, without the cost of making the module.
    pub fn backend(&self) -> Option<&Block> {
        backend_among(loaded_by(self.setup.engine, &self.working_copy()))
    }

    pub fn has_backend(&self) -> bool {
        backend_among(self.files.iter().map(|file| &file.lowered)).is_some()
            || self.setup.unit.as_ref().is_some_and(|unit| unit.state.is_some())
    }

    pub fn located(&self, engine: Engine) -> LocatedModule {
        let (path, setup) = (self.path.clone(), self.setup.clone());
        LocatedModule { path, setup, module: self.module(engine).clone() }
    }

    /// Takes over from an earlier version what its modules have in common with that one's.
    pub(super) fn succeed(&mut self, earlier: &Self) {
        for engine in [Engine::Terraform, Engine::Tofu] {
            if let Some(old) = earlier.modules[engine as usize].get() {
                self.modules[engine as usize] = self.read_by(engine, Some(old)).into();
            }
        }
    }

    /// Whether each module that was made of `earlier` is this one's too.
    pub fn means_the_same_as(&self, earlier: Option<&Arc<Self>>) -> bool {
        let pointer = |module: &OnceLock<Arc<Module>>| module.get().map(Arc::as_ptr);
        earlier
            .is_some_and(|old| self.modules.iter().map(pointer).eq(old.modules.iter().map(pointer)))
    }

    fn read_by(&self, engine: Engine, earlier: Option<&Arc<Module>>) -> Arc<Module> {
        Module::new(&self.working_copy(), engine, earlier)
    }

    fn working_copy(&self) -> Vec<&Arc<LoweredFile>> {
        match &self.setup.unit {
            Some(unit) => unit.working_copy(&self.unit_files, &self.files),
            None => self.files.iter().map(|file| &file.lowered).collect(),
        }
    }
}

/// A directory without its texts, as one engine reads it. This is all that a graph keeps of it.
#[derive(Clone, Debug)]
pub struct LocatedModule {
    pub path: Arc<Path>,
    pub setup: Arc<Setup>,
    pub module: Arc<Module>,
}

impl LocatedModule {
    pub fn is_at(&self, directory: &Directory) -> bool {
        self.path.as_os_str() == directory.path.as_os_str()
            && (Arc::ptr_eq(&self.setup, &directory.setup) || self.setup == directory.setup)
    }
}
