//! One change: the applied version of a configuration, and the edited one.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::json;
use similar::TextDiff;

use super::plan::EnginePlan;
use crate::rewrites::case::{Files, Variables, write_files};

#[derive(Debug, PartialEq)]
pub struct Case {
    pub seed: u64,
    /// What to apply first, where `count` or `for_each` is not known until something exists.
    pub groundwork: Version,
    pub before: Version,
    pub after: Version,
    pub edits: Vec<&'static str>,
    /// Values that the engine gets and hcl-deps does not.
    pub withheld: Variables,
}

#[derive(Debug, PartialEq)]
pub struct Version {
    pub files: Files,
    /// What `terraform.tfvars` holds, and the withheld values.
    pub variables: Variables,
}

impl Case {
    pub fn about(&self) -> String {
        let withheld = if self.withheld.is_empty() { "" } else { " (values withheld)" };
        format!("{}{withheld}", self.edits.join(", "))
    }

    pub fn edited_files(&self) -> BTreeSet<&str> {
        let (before, after) = (&self.before.files, &self.after.files);
        let paths = before.keys().chain(after.keys());
        paths.filter(|&path| before.get(path) != after.get(path)).map(String::as_str).collect()
    }

    pub fn diff(&self) -> String {
        let of_file = |path: &str| {
            let [old, new] = [&self.before, &self.after]
                .map(|version| version.files.get(path).map_or("", String::as_str));
            let hunks = TextDiff::from_lines(old, new).unified_diff().context_radius(2).to_string();
            format!("--- {path}\n{hunks}")
        };
        self.edited_files().into_iter().map(of_file).collect()
    }

    /// Writes `before`, the files to lay over it as `after`, and the plan as `expected.json`.
    pub fn write(&self, directory: &Path, plan: &EnginePlan) -> anyhow::Result<()> {
        let folder = directory.join(self.seed.to_string());
        if folder.join("expected.json").exists() {
            fs::remove_dir_all(&folder)?;
        }
        write_files(&folder.join("before"), &self.before.files)?;
        write_files(&folder.join("after"), &self.overlay())?;
        let mut expected = json!({"about": self.about(), "plan": plan.to_json()});
        if !self.withheld.is_empty() {
            expected["withheld"] = json!(self.withheld);
        }
        Ok(fs::write(folder.join("expected.json"), format!("{expected:#}\n"))?)
    }

    /// The edited files. One that has lost all its blocks stays, and is empty.
    pub fn overlay(&self) -> Files {
        let text = |path: &str| self.after.files.get(path).cloned().unwrap_or_default();
        self.edited_files().into_iter().map(|path| (path.to_owned(), text(path))).collect()
    }
}
