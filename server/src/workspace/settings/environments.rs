//! An entry of `environments`, which a `*` in its files makes stand for many.
//!
//! ```toml
//! [[environments]]
//! var-files = ["env/common.tfvars", "env/*.tfvars"] # dev and prod, each on top of the first
//! ```

use std::path::{Path, PathBuf};

use hcl_deps_config::project::joined;
use serde::Deserialize;

use super::optional_pattern;
use crate::workspace::vfs::files::DirectoryEntry;

pub(crate) type List<'a> = &'a mut dyn FnMut(&Path) -> Vec<DirectoryEntry>;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Written")]
pub struct EnvironmentSetting {
    /// A pattern as in `roots`; `None` for every root.
    pub root: Option<String>,
    /// A `*` stands for what the one in the files has matched.
    pub name: String,
    /// Relative to the root.
    pub var_files: Vec<PathBuf>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "an environment with a `name`")]
struct Written {
    #[serde(default, deserialize_with = "optional_pattern")]
    root: Option<String>,
    name: Option<String>,
    #[serde(default, alias = "varFiles")]
    var_files: Vec<String>,
}

impl TryFrom<Written> for EnvironmentSetting {
    type Error = &'static str;

    fn try_from(Written { root, name, var_files }: Written) -> Result<Self, &'static str> {
        let name = match (name, var_files.iter().any(|file| file.contains('*'))) {
            (Some(name), true) if !name.contains('*') => name + "-*",
            (Some(name), _) => name,
            (None, true) => "*".to_owned(),
            (None, false) => return Err("missing key `name`"),
        };
        Ok(Self { root, name, var_files: var_files.into_iter().map(PathBuf::from).collect() })
    }
}

impl EnvironmentSetting {
    /// The name and the files of each environment that it stands for. The first pattern says which
    /// there are, and a later one adds its file where that exists.
    pub(crate) fn expanded(&self, root: &Path, list: List) -> Vec<(String, Vec<PathBuf>)> {
        let is_pattern = |file: &&PathBuf| file.to_string_lossy().contains('*');
        let matched = |file: &PathBuf| is_pattern(&file).then(|| matches(root, file, list));
        let all = Vec::from_iter(self.var_files.iter().map(matched));
        let Some(first) = all.iter().flatten().next() else {
            return vec![(self.name.clone(), self.var_files.clone())];
        };
        let environment = |(text, _): &(String, PathBuf)| {
            let files = self.var_files.iter().zip(&all).filter_map(|(file, found)| match found {
                Some(found) => Some(&found[found.binary_search_by_key(&text, |it| &it.0).ok()?].1),
                None => Some(file),
            });
            (self.name.replace('*', text), files.cloned().collect())
        };
        first.iter().filter(|(_, file)| !self.var_files.contains(file)).map(environment).collect()
    }
}

/// Each file with the text that the `*` stands for, sorted by that. Several are joined by `/`.
fn matches(root: &Path, pattern: &Path, list: List) -> Vec<(String, PathBuf)> {
    let mut found = vec![(Vec::new(), PathBuf::new())];
    let mut steps = pattern.iter().map(|step| step.to_string_lossy()).peekable();
    while let Some(step) = steps.next() {
        let (is_last, mut next) = (steps.peek().is_none(), Vec::new());
        for (texts, path) in found {
            if !step.contains('*') && !is_last {
                next.push((texts, path.join(&*step)));
                continue;
            }
            for entry in list(&joined(root, &path)).iter().filter(|it| it.is_directory != is_last) {
                let name = entry.name.to_string_lossy();
                let text = match step.split_once('*') {
                    Some((start, end)) => name
                        .strip_prefix(start)
                        .and_then(|it| it.strip_suffix(end))
                        .filter(|_| !name.starts_with('.')),
                    None => (name == step).then_some(""),
                };
                next.extend(
                    text.map(|it| ([&texts[..], &[it.to_owned()]].concat(), path.join(&*name))),
                );
            }
        }
        found = next;
    }
    let text = |mut texts: Vec<String>| {
        texts.retain(|it| !it.is_empty());
        texts.dedup();
        texts.join("/")
    };
    let mut found = Vec::from_iter(found.into_iter().map(|(texts, path)| (text(texts), path)));
    found.sort();
    found
}
