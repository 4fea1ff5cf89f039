//! One file that git says has changed.

use std::path::PathBuf;

use hcl_deps_config::model::FileKind;
use hcl_deps_config::project::tfvars_names::is_variable_file;
use hcl_deps_knowledge::lists;
use hcl_deps_syntax::Name;

/// A file that was added, edited or deleted, or a submodule that points elsewhere.
#[derive(Clone, Debug)]
pub struct ChangedFile {
    /// Absolute.
    pub path: PathBuf,
    /// One of its versions cannot be had, as behind a filter or in a submodule that is not there.
    pub is_opaque: bool,
    /// It is configuration of what was asked about, whether or not we can read that.
    pub is_configuration: bool,
    /// For a pipeline, the variables that its changed lines set.
    pub variables: Vec<Name>,
}

impl ChangedFile {
    /// It lies in modules for other ends than to be read by a provider.
    pub(super) fn is_aside(&self) -> bool {
        let has_ending =
            |it: &&str| self.path.extension().is_some_and(|own| own.eq_ignore_ascii_case(it));
        let is_hidden =
            self.path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"."));
        lists::DOCUMENTS.iter().any(has_ending)
            || is_hidden
            || is_variable_file(&self.path)
            || FileKind::of(&self.path).is_some()
    }

    pub(super) fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into()
    }
}
