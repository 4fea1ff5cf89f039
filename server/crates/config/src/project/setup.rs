//! What the workspace knows about a directory besides its configuration files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hcl_deps_knowledge::{Harm, OwnTables, Version};

use super::{Environment, Install, SharedInstalls, Unit, VariableSource};
use crate::state::LazyState;
use crate::{Code, Engine, Severity};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Setup {
    pub standing: Standing,
    pub access: Access,
    /// It lies within a copy of someone else's module.
    pub is_vendored: bool,
    /// A variable file lies in it, so someone may deploy it although others call it.
    pub has_variable_files: bool,
    /// This and the fields below apply where the directory is a root.
    pub engine: Engine,
    /// A setting or a file names the engine, which is otherwise only the default.
    pub is_engine_named: bool,
    pub engine_version: Option<Version>,
    /// Such as `~> 1.9.0`, where a version file names a series and not one release.
    pub engine_constraint: Option<String>,
    pub rules: Arc<RuleSettings>,
    /// Downloaded modules by their key in `modules.json`, such as `eks.kms`.
    pub installs: BTreeMap<String, Install>,
    pub shared_installs: Arc<SharedInstalls>,
    pub unit: Option<Arc<Unit>>,
    pub state: Option<StateInput>,
    /// Empty where no values are given.
    pub environments: Vec<Environment>,
    /// Variable files that are in no environment, and yet may be passed to the engine here.
    pub stray_variable_files: Vec<PathBuf>,
    pub own_tables: Arc<OwnTables>,
    /// From the lock file, by the last part of each provider's source.
    pub locked_versions: BTreeMap<String, Version>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Standing {
    /// A root unless another directory calls it.
    #[default]
    Candidate,
    Root,
    /// An example or a spare submodule of a module. It is checked like a root unless something
    /// calls it, but nobody deploys it.
    Extra,
    /// Analysed only where it is called.
    Library,
}

/// Whether a fix may edit a directory, and if not, why.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Access {
    #[default]
    Editable,
    ReadOnly,
    Downloaded,
    OutsideWorkspace,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RuleSettings {
    /// `None` turns a rule off.
    pub severities: BTreeMap<Code, Option<Severity>>,
    /// Dotted argument paths that force replacement, by resource type, beside the measured ones.
    pub forces_replacement: BTreeMap<String, BTreeSet<String>>,
    /// By resource type, in place of the built-in answer.
    pub harm: BTreeMap<String, Harm>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct StateInput {
    /// The file, as messages call it.
    pub name: String,
    /// The user named it, and so is told if it is unreadable even where no rule needs it.
    pub is_requested: bool,
    pub state: LazyState,
    /// The variable files beside the root that the engine does not load by itself. The state may
    /// have been made with any of them.
    pub other_variable_files: Vec<Arc<VariableSource>>,
}

impl Setup {
    /// The real paths of those that a run here may be given. One may come more than once.
    pub fn variable_files(&self) -> impl Iterator<Item = &Path> {
        let sources = self.environments.iter().flat_map(|it| &it.sources);
        let known = sources.filter_map(|it| it.real_path.as_deref().or(it.path.as_deref()));
        known.chain(self.stray_variable_files.iter().map(PathBuf::as_path))
    }

    /// The same with another text in a variable file.
    pub(super) fn with_variable_file(&self, real_path: &Path, text: &str) -> Self {
        let mut new = self.clone();
        for Environment { sources, sure_sources, .. } in &mut new.environments {
            let own = sources.iter().filter(|it| {
                it.real_path.as_ref().or(it.path.as_ref()).is_some_and(|it| **it == *real_path)
            });
            for old in Vec::from_iter(own.cloned()) {
                let edited = Arc::new(old.with_text(text));
                for source in sources.iter_mut().chain(sure_sources.iter_mut().flatten()) {
                    if source.name == old.name {
                        *source = if source.path.is_some() {
                            edited.clone()
                        } else {
                            edited.withheld().into()
                        };
                    }
                }
            }
        }
        new
    }
}
