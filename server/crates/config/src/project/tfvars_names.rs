//! What the name of a file says about the variable values in it.

use std::path::Path;

pub fn is_variable_file(path: &Path) -> bool {
    stem(path).ends_with(".tfvars")
}

/// Whether the engines load it without being told to.
pub fn is_automatic(path: &Path) -> bool {
    stem(path) == "terraform.tfvars" || stem(path).ends_with(".auto.tfvars")
}

/// The file's name without `.json`.
pub fn stem(path: &Path) -> &str {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or("");
    name.strip_suffix(".json").unwrap_or(name)
}

/// Whether it is for `init -backend-config`, as `prod.tfbackend` and `backends/prod.hcl` are.
pub fn is_for_backend(path: &Path) -> bool {
    let has_word = |path: &Path| {
        let mut words = stem(path).split(|c: char| !c.is_alphanumeric());
        words.any(|word| matches!(word, "backend" | "backends" | "tfbackend"))
    };
    let ending = stem(path).rsplit_once('.').map_or("", |it| it.1);
    let is_settings =
        matches!(ending, "backend" | "conf" | "config" | "hcl" | "tfbackend" | "tfvars");
    is_settings && (has_word(path) || path.parent().is_some_and(has_word))
}
