//! The configuration files of one directory, which each engine reads as a module.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::{Deployment, Setup, SourceFile, StateAddress};
use crate::Engine;
use crate::model::{Item, Module};

#[derive(Debug)]
pub struct Directory {
    /// Absolute, with symlinks resolved.
    pub path: Arc<Path>,
    /// Sorted by name.
    pub files: Vec<Arc<SourceFile>>,
    pub setup: Arc<Setup>,
    /// The directories that its module calls name by a local path.
    pub local_calls: Vec<Arc<Path>>,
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
        Self { path, files, setup, local_calls, modules, deployments }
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
        StateAddress::of_module(&self.path, self.own_module())
    }

    /// As its own engine reads it.
    pub fn own_module(&self) -> &Arc<Module> {
        self.module(self.setup.engine)
    }

    /// Those of all its files, for questions that need no engine and no overrides.
    pub fn items(&self) -> impl Iterator<Item = &Arc<Item>> {
        self.files.iter().flat_map(|file| &file.lowered.items)
    }

    pub fn has_backend(&self) -> bool {
        let blocks = self.files.iter().flat_map(|file| &file.facts.blocks);
        let mut nested = blocks.filter(|it| it.kind == "terraform").flat_map(|it| &it.body.blocks);
        nested.any(|block| matches!(&*block.kind, "backend" | "cloud"))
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
        Module::new(&Vec::from_iter(self.files.iter().map(|file| &file.lowered)), engine, earlier)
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
