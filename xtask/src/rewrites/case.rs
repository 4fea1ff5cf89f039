//! One configuration with a `depends_on` that defers a lookup, and what is needed to judge it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::Serialize;
use serde_json::Value;

/// Text by path, with `/` between folders.
pub type Files = BTreeMap<String, String>;
/// Values for the root's variables.
pub type Variables = BTreeMap<String, Value>;

#[derive(Debug, PartialEq, Serialize)]
pub struct Case {
    pub seed: u64,
    #[serde(skip)]
    pub files: Files,
    pub initial: Variables,
    /// The initial values, with a change that has nothing to do with what is looked up.
    pub changed: Variables,
    /// The initial values, with a new name for what is looked up.
    pub renamed: Option<Variables>,
    pub protected: Vec<Protected>,
    /// What to apply with `-target` first, where a lookup feeds `count` or `for_each`.
    pub first_targets: Vec<String>,
    pub read_only: Vec<String>,
    /// The folders of modules whose other users could not follow a change of their inputs.
    pub fixed_interfaces: Vec<String>,
}

/// A resource whose instances the unrelated change touches only because a lookup is deferred.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Protected {
    /// Its address, without instance keys.
    pub resource: String,
    /// The calls and data blocks whose `depends_on` must all be mended to leave it alone.
    pub behind: Vec<String>,
}

/// The folder for all that a case reads and makes. Its name lets cases share a working directory.
pub fn data_folder(seed: u64) -> String {
    format!("files-{seed}")
}

pub fn write_files(folder: &Path, files: &Files) -> anyhow::Result<()> {
    for (path, text) in files {
        let path = folder.join(path);
        fs::create_dir_all(path.parent().expect("a file lies in a folder"))?;
        fs::write(path, text)?;
    }
    Ok(())
}

/// Every file below `folder`, which need not exist.
pub fn read_files(folder: &Path) -> anyhow::Result<Files> {
    let mut files = Files::new();
    if !folder.exists() {
        return Ok(files);
    }
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.file_type()?.is_dir() {
            files.extend(inside(&name, read_files(&entry.path())?));
        } else {
            files.insert(name, fs::read_to_string(entry.path())?);
        }
    }
    Ok(files)
}

/// The same files, moved into `folder`.
pub fn inside(folder: &str, files: Files) -> Files {
    files.into_iter().map(|(path, text)| (format!("{folder}/{path}"), text)).collect()
}

/// The files that lie below `folder`.
pub fn below(folder: &str, files: &Files) -> Files {
    let is_below = |path: &str| Path::new(path).starts_with(folder);
    files.iter().filter(|(path, _)| is_below(path)).map(|(p, t)| (p.clone(), t.clone())).collect()
}
