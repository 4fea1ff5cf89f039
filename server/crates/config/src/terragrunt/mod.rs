//! Reads Terragrunt's files as parts of a module, so that nothing later needs to know Terragrunt.
//!
//! ```text
//! locals { a = 1 }              a local named `local.a`
//! dependency "vpc" { ... }      a data source that reads the state of that unit
//! inputs = { id = local.a }     a local named `inputs.id`, which the variable `id` refers to
//! get_env("STAGE", "dev")       a variable named `env.STAGE`, with that default
//! find_in_parent_folders("x")   the path that it finds
//! run_cmd("date")               stays a call of a function that we lack
//! ```
//!
//! What decides which files there are, such as a source, is worked out here. Values are left to
//! the ordinary evaluation.

mod arguments;
mod dependencies;
mod files;
mod functions;
mod generate;
mod inputs;
mod lowering;
mod recording;
mod references;
mod stack;
mod unit;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use hcl_deps_syntax::{FileFacts, FileId, Format, Name};

use crate::project::{Project, SourceFile};
pub use recording::{RecordedUnit, unit};
pub use stack::{Placement, placements};
pub use unit::Read;

pub const UNIT_FILE: &str = "terragrunt.hcl";
pub const STACK_FILE: &str = "terragrunt.stack.hcl";

pub fn is_terragrunt_file(path: &Path) -> bool {
    path.ends_with(UNIT_FILE) || path.ends_with(STACK_FILE)
}

fn is_remote(source: &str) -> bool {
    let has_host = source.split('/').next().is_some_and(|it| it.contains('.'));
    !source.starts_with(['.', '/'])
        && !Path::new(source).is_absolute()
        && (source.contains(':') || has_host)
}

/// The files around the units. Paths are absolute.
pub trait Tree {
    /// Parsed as Terragrunt does; `None` if it is not there.
    fn configuration(&mut self, path: &Path) -> Option<Arc<SourceFile>>;

    /// As `DataFiles::read`.
    fn text(&mut self, path: &Path) -> Option<Arc<str>>;

    fn exists(&mut self, path: &Path) -> bool;

    /// The real path of a folder.
    fn folder(&mut self, path: &Path) -> Option<Arc<Path>>;

    /// The folder of a remote module, if it is downloaded.
    fn download(&mut self, source: &str) -> Option<Arc<Path>>;

    /// The top of the git repository around a folder.
    fn repository(&mut self, folder: &Path) -> Option<Arc<Path>>;

    /// The variables that the pipelines of a repository set through `TF_VAR_`.
    fn pipeline_variables(&mut self, repository: &Path) -> Arc<BTreeSet<Name>>;

    /// Spares the parsing of generated files that it has already.
    fn project(&self) -> &Project;

    /// For a generated file, which many units have alike.
    fn parse(&mut self, format: Format, text: &str) -> Arc<FileFacts>;

    /// An id that stays the same for a file that is not on disk.
    fn id_for(&mut self, path: &Path) -> Option<FileId>;
}
