//! What the names of variable files and their folders suggest.

use std::path::Path;

use hcl_deps_config::project::tfvars_names;
use hcl_deps_knowledge::lists;

/// `prod` for `env/prod.auto.tfvars.json`.
pub(crate) fn stem(file: &Path) -> &str {
    tfvars_names::stem(file).trim_end_matches(".tfvars").trim_end_matches(".auto")
}

pub(crate) fn name(folder: &Path) -> &str {
    folder.file_name().and_then(|name| name.to_str()).unwrap_or("")
}

pub(crate) fn folder(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

pub(crate) fn words(name: &str) -> impl Iterator<Item = &str> + Clone {
    name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

pub(crate) fn is_named(folder: &Path, any_of: &[&str]) -> bool {
    any_of.contains(&name(folder))
}

pub(crate) fn holds_folder(path: &Path, any_of: &[&str]) -> bool {
    path.ancestors().any(|folder| is_named(folder, any_of))
}

/// Such as `prod` in `eu-prod`.
pub(crate) fn stage(name: &str) -> Option<&str> {
    words(name).find(|word| lists::ENVIRONMENT_WORDS.iter().any(|it| it.eq_ignore_ascii_case(word)))
}

pub(crate) fn is_generic(name: &str) -> bool {
    lists::GENERIC_NAMES.contains(&name) || name.is_empty()
}

/// As `common.tfvars` and `_global/terraform.tfvars` are, but not `shared-services.tfvars`.
pub(crate) fn is_common(file: &Path) -> bool {
    let own = if is_generic(stem(file)) { name(folder(file)) } else { stem(file) };
    let mut telling = words(own).filter(|word| !is_generic(word)).peekable();
    telling.peek().is_some() && telling.all(|word| lists::COMMON_WORDS.contains(&word))
}

/// As `prod.example.tfvars` and `sample-dev.tfvars` have, but not `sample-service.tfvars`.
pub(crate) fn has_example_name(file: &Path) -> bool {
    stem(file).split('.').any(|part| {
        let mut telling =
            words(part).filter(|&it| !is_generic(it) && stage(it).is_none()).peekable();
        telling.peek().is_some() && telling.all(|word| lists::EXAMPLE_WORDS.contains(&word))
    })
}
