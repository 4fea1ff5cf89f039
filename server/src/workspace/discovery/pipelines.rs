//! Teams pass secrets to their units as `TF_VAR_` variables of a pipeline. Only the names are kept.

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
