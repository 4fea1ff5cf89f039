//! A Terragrunt unit: a root whose module is the working copy that Terragrunt would build.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hcl_deps_syntax::{Anchor, Name};

use super::{Project, SourceFile, StateAddress, VariableSource};
use crate::model::{Key, LoweredFile};

/// The locals of this prefix hold what the simulation does not weigh, such as hooks.
pub const UNWEIGHED: &str = "setting.";

#[derive(Debug, Default, PartialEq)]
pub struct Unit {
    /// The file on disk that declares it: its own, or that of its outermost stack.
    pub declared_in: PathBuf,
    /// Its `source`, or else the top of its file.
    pub at: Anchor,
    pub source: Source,
    /// The folders that go into its working copy besides its own, the weakest first.
    pub copies: Vec<Arc<Path>>,
    /// The configuration files that it generates, each with whether it overwrites one of its name.
    pub generated: Vec<(Arc<LoweredFile>, bool)>,
    /// Its Terragrunt files, as locals, variables and data sources of the module.
    pub configuration: Vec<Arc<LoweredFile>>,
    /// Those that it generates or passes, the weakest first.
    pub variable_files: Vec<UnitVariables>,
    /// The variables that some pipeline of its repository sets through `TF_VAR_`.
    pub set_by_pipelines: Arc<BTreeSet<Name>>,
    pub state: Option<StateAddress>,
    /// Only the enabled ones.
    pub dependencies: Vec<Dependency>,
    /// Why Terragrunt would refuse it.
    pub faults: Vec<(Anchor, String)>,
}

// With this, a unit that was not read again is compared by its pointer. No literal is a NaN.
impl Eq for Unit {}

#[derive(Debug, Default, PartialEq)]
pub struct Source {
    /// For one that has to be downloaded.
    pub remote: Option<Name>,
    /// The unit has a source, and we do not have its files.
    pub is_missing: bool,
    /// The environment chooses, and we took the only local folder that it can choose.
    pub is_guess: bool,
}

#[derive(Debug, PartialEq)]
pub enum UnitVariables {
    File { path: PathBuf, is_required: bool },
    Given(Arc<VariableSource>),
}

/// A `dependency` block, or a path of `dependencies`.
#[derive(Debug, PartialEq)]
pub struct Dependency {
    /// Of its data source.
    pub key: Key,
    pub path_at: Anchor,
    /// `None` where the environment has a say in it.
    pub path: Option<PathBuf>,
    pub is_on_disk: bool,
    pub skips_outputs: bool,
    pub mocks: Option<Mocks>,
    pub is_read: bool,
}

#[derive(Debug, PartialEq)]
pub struct Mocks {
    pub at: Anchor,
    /// `None` where we cannot list them.
    pub names: Option<Vec<Name>>,
    pub are_allowed_on_apply: bool,
    /// The block says for which commands they are allowed.
    pub have_commands: bool,
}

/// The files of a unit that are not in its own folder. Their texts are no part of its setup, so that
/// a comment there changes nothing.
#[derive(Clone, Debug, Default)]
pub struct UnitFiles {
    /// The configuration files of `Unit::copies`.
    pub copied: Vec<Arc<SourceFile>>,
    /// Its Terragrunt files, and the generated ones.
    pub own: Vec<Arc<SourceFile>>,
    pub replay: Option<Arc<dyn Replay>>,
}

/// Reads a unit again without a disk. A path that it did not ask for before is taken to be missing.
pub trait Replay: std::fmt::Debug + Send + Sync {
    /// The unit with one file edited, and its `UnitFiles::own`.
    fn with(
        &self,
        project: &Project,
        edited: &Arc<SourceFile>,
    ) -> Option<(Arc<Unit>, Vec<Arc<SourceFile>>)>;
}

impl Unit {
    /// `own` are the files in its folder. Of two with one name, the later one wins.
    pub(super) fn working_copy<'a>(
        &'a self,
        files: &'a UnitFiles,
        own: &'a [Arc<SourceFile>],
    ) -> Vec<&'a Arc<LoweredFile>> {
        let generated =
            |wanted| self.generated.iter().filter(move |it| it.1 == wanted).map(|it| &it.0);
        let copied = files.copied.iter().chain(own).map(|it| &it.lowered);
        let mut all = Vec::from_iter(generated(false).chain(copied).chain(generated(true)).rev());
        all.sort_by_key(|it| it.path.file_name());
        all.dedup_by_key(|it| it.path.file_name().map(ToOwned::to_owned));
        all.extend(&self.configuration);
        all
    }
}
