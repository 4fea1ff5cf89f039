//! What the name of a file says about the variable values in it.

use std::path::Path;

pub(crate) fn is_variable_file(path: &Path) -> bool {
    stem(path).ends_with(".tfvars")
}

/// Whether the engines load it without being told to.
pub(crate) fn is_automatic(path: &Path) -> bool {
    stem(path) == "terraform.tfvars" || stem(path).ends_with(".auto.tfvars")
}

/// The file's name without `.json`.
pub(crate) fn stem(path: &Path) -> &str {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or("");
    name.strip_suffix(".json").unwrap_or(name)
}
