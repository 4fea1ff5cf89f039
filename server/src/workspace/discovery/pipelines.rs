//! Teams pass secrets to their roots as `TF_VAR_` variables of a pipeline. Only the names are kept.

use std::collections::BTreeSet;
use std::path::Path;

use hcl_deps_syntax::Name;

use crate::workspace::vfs::files::Files;

const FOLDERS: [&str; 3] = [".buildkite", ".circleci", ".github/workflows"];
const FILES: [&str; 8] = [
    ".envrc",
    ".gitlab-ci.yml",
    "Jenkinsfile",
    "Makefile",
    "Taskfile.yml",
    "atlantis.yaml",
    "azure-pipelines.yml",
    "bitbucket-pipelines.yml",
];

pub(crate) fn variables(files: &dyn Files, repository: &Path) -> BTreeSet<Name> {
    let listed = FOLDERS.into_iter().map(|it| repository.join(it)).flat_map(|folder| {
        files.list(&folder).unwrap_or_default().into_iter().map(move |it| folder.join(it.name))
    });
    let mut names = BTreeSet::new();
    for path in listed.chain(FILES.map(|it| repository.join(it))) {
        let text = files.text(&path).unwrap_or_default();
        let is_outside = |c: char| !c.is_alphanumeric() && c != '_';
        names.extend(
            text.split(is_outside).filter_map(|it| it.strip_prefix("TF_VAR_")).map(Name::from),
        );
    }
    names
}

/// If the file is a pipeline: the variables that are set, by `TF_VAR_` or `-var`, on a line that only one
/// version has.
pub(crate) fn changed_variables(versions: [&dyn Files; 2], path: &Path) -> Vec<Name> {
    let is_in_folder = path.parent().is_some_and(|own| FOLDERS.iter().any(|it| own.ends_with(it)));
    if !is_in_folder && !FILES.iter().any(|it| path.ends_with(it)) {
        return Vec::new();
    }
    let texts = versions.map(|files| files.text(path).unwrap_or_default());
    let [old, new] = texts.each_ref().map(|text| BTreeSet::from_iter(text.lines().map(str::trim)));
    let name = |rest: &str| {
        let rest = rest.trim_start_matches([' ', '=', '"', '\'']);
        Some(rest.split(|c: char| !c.is_alphanumeric() && c != '_').next()?.into())
    };
    let marked = old
        .symmetric_difference(&new)
        .flat_map(|line| ["TF_VAR_", "-var"].map(|mark| line.split(mark).skip(1)));
    marked.flatten().filter_map(name).collect()
}
