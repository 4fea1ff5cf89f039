//! How much of a workspace an analysis covers, so that "no findings" is never taken for more than
//! it says.

use std::path::Path;

use hcl_deps_semantics::graph::CallCounts;
use hcl_deps_semantics::wording::{counted, listed};

const STACKS_ENDINGS: [&str; 6] = [
    ".tfcomponent.hcl",
    ".tfcomponent.json",
    ".tfdeploy.hcl",
    ".tfdeploy.json",
    ".tfstack.hcl",
    ".tfstack.json",
];

/// Files that wire modules together in a language that we do not read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PassedOver {
    pub terragrunt_units: usize,
    pub stacks_files: usize,
}

impl PassedOver {
    /// `None` for any other file.
    pub(crate) fn of_file(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        let found = Self {
            terragrunt_units: (name == "terragrunt.hcl.json").into(),
            stacks_files: STACKS_ENDINGS.iter().any(|ending| name.ends_with(ending)).into(),
        };
        (found != Self::default()).then_some(found)
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self {
            terragrunt_units: self.terragrunt_units + other.terragrunt_units,
            stacks_files: self.stacks_files + other.stacks_files,
        }
    }

    /// Such as `2 Terragrunt units and 1 Stacks file`.
    pub fn phrase(self) -> Option<String> {
        let kinds =
            [(self.terragrunt_units, "Terragrunt unit"), (self.stacks_files, "Stacks file")];
        let present = kinds.into_iter().filter(|&(count, _)| count > 0);
        Some(listed(present.map(|(count, noun)| counted(count, noun)), "and"))
            .filter(|phrase| !phrase.is_empty())
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Coverage {
    pub calls: CallCounts,
    pub passed_over: PassedOver,
}

impl Coverage {
    pub fn has_gaps(&self) -> bool {
        self.calls.analysed < self.calls.all || self.passed_over != PassedOver::default()
    }

    /// `None` where there are no calls, and nothing was passed over.
    pub fn sentence(&self) -> Option<String> {
        let CallCounts { all, analysed, .. } = self.calls;
        let calls = (all > 0).then(|| format!("{analysed} of {}", counted(all, "module call")));
        match (calls, self.passed_over.phrase()) {
            (Some(calls), Some(files)) => Some(format!("Analysed {calls}; passed over {files}.")),
            (Some(calls), None) => Some(format!("Analysed {calls}.")),
            (None, files) => files.map(|files| format!("Passed over {files}.")),
        }
    }
}
