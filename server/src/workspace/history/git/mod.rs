//! Reads a revision from git's objects. No program is run, and nothing is written.

mod changes;
mod error;
mod revision;
mod sparse;
mod tree;
mod work_tree;

pub use error::RevisionError;
pub use revision::{Revision, reference_directories};
pub(crate) use sparse::WholeCheckout;
pub use tree::RevisionFiles;
