//! The model, graph, rules and rewrites of hcl-deps. This crate does no I/O and knows no protocol.

pub mod deferral;
mod engine;
pub mod explain;
mod finding;
pub mod fixes;
pub mod flow;
pub mod graph;
pub mod hints;
pub mod hover;
mod ignores;
pub mod lenses;
mod memo;
pub mod model;
pub mod neighbourhood;
pub mod ordering;
mod project;
mod rules;
mod shift;
mod snapshot;
pub mod state;
pub mod story;
pub mod waits;
pub mod wording;

pub use engine::{Engine, Version};
pub use finding::{Code, Finding, Note, Replacement, Severity};
pub use ignores::ignore_comment;
pub use project::{
    Access, DataFiles, Directory, Environment, FileKind, FileName, Install, MemoryFiles, Project,
    RuleSettings, Setup, SourceFile, Standing, VariableFileError, VariableSource, joined,
};
pub use snapshot::{Analysis, Root, grouped};
