//! The modules that `init` has downloaded, as its `modules.json` lists them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use hcl_deps_config::project::{Install, ModuleSource, joined, local_source};
use serde::Deserialize;

use crate::workspace::Problem;
use crate::workspace::problem::read_optional;
use crate::workspace::vfs::files::Files;

pub(crate) const DEFAULT_DATA_DIR: &str = ".terraform";
pub(crate) const MANIFEST: &str = "modules/modules.json";

/// Where the engines keep their downloads, from a root.
#[derive(Debug, Default)]
pub(crate) struct DataDir {
    chosen: Option<PathBuf>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Manifest {
    modules: Option<Vec<Record>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Record {
    key: String,
    #[serde(default)]
    source: String,
    version: Option<String>,
    dir: String,
}

impl DataDir {
    pub fn from_environment() -> Self {
        let chosen = std::env::var_os("TF_DATA_DIR").filter(|value| !value.is_empty());
        Self { chosen: chosen.map(PathBuf::from) }
    }

    /// `None` where the listing of `root` rules one out.
    pub fn of(&self, root: &Path, may_hold: impl Fn(&str) -> bool) -> Option<PathBuf> {
        match &self.chosen {
            Some(chosen) => Some(joined(root, chosen)),
            None => may_hold(DEFAULT_DATA_DIR).then(|| root.join(DEFAULT_DATA_DIR)),
        }
    }

    /// Whether a tool, not the user, fills this very folder.
    pub fn is_cache(&self, files: &dyn Files, folder: &Path) -> bool {
        let name = folder.file_name();
        name.is_some_and(|name| name == DEFAULT_DATA_DIR || name == ".terragrunt-cache")
            || self.chosen.as_ref().is_some_and(|chosen| {
                name == chosen.file_name() && files.exists(&folder.join(MANIFEST))
            })
    }
}

pub(crate) fn installs(
    files: &dyn Files,
    root: &Path,
    data_dir: &Path,
    problems: &mut Vec<Problem>,
) -> BTreeMap<String, Install> {
    let path = data_dir.join(MANIFEST);
    let text = read_optional(files, &path, problems).filter(|text| !text.trim().is_empty());
    let records = match text.map(|text| serde_json::from_str::<Manifest>(&text)) {
        None => None,
        Some(Ok(manifest)) => manifest.modules,
        Some(Err(error)) => {
            let message = format!("downloaded modules are left out until `init` is run: {error}");
            problems.push(Problem::warning(&path, message).at_line(error.line()));
            None
        }
    };
    let install = |Record { key, source, version, dir }| {
        let directory = joined(root, Path::new(&dir.replace('\\', "/")));
        let source = local_source(root, &source).is_none().then(|| ModuleSource::new(&source));
        let version = version.filter(|version| !version.is_empty());
        (key, Install { source, version, directory })
    };
    records.into_iter().flatten().filter(|record| !record.key.is_empty()).map(install).collect()
}
