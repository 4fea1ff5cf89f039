//! The files of `terraform test`. They are not analysed, but a fix must not break them.

use std::path::Path;
use std::sync::Arc;

/// A `.tftest.hcl` or `.tofutest.hcl` file, or its JSON form.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestFile {
    pub path: Arc<Path>,
    /// The real directories of the modules that it runs: its own, and those that a `run` names.
    pub modules: Vec<Arc<Path>>,
    pub text: String,
}
