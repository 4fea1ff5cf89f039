//! Reads a revision from git's objects. No program is run, and nothing is written.

mod error;
mod revision;
mod tree;
mod work_tree;

pub use error::RevisionError;
pub use revision::{Revision, reference_directories};
pub use tree::RevisionFiles;
