//! The forms that a remedy for a deferred read can take.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

/// Best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    Value,
    ReadAtPlan,
    ComputedInput,
    Gate,
    UseGate,
}

impl Form {
    pub const ALL: [Self; 5] =
        [Self::Value, Self::ReadAtPlan, Self::ComputedInput, Self::Gate, Self::UseGate];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Value => "value",
            Self::ReadAtPlan => "read-at-plan",
            Self::ComputedInput => "computed-input",
            Self::Gate => "gate",
            Self::UseGate => "use-gate",
        }
    }

    /// As the titles of its fixes start, since an editor's user never types a form.
    pub fn title(self) -> &'static str {
        match self {
            Self::Value => "\"Pass the value\"",
            Self::ReadAtPlan => "\"Read at plan\"",
            Self::ComputedInput => "\"Wait only for a computed value\"",
            Self::Gate => "\"Add a gate\"",
            Self::UseGate => "\"Wait only for the gate\"",
        }
    }

    /// One line for a command's help.
    pub fn summary(self) -> &'static str {
        match self {
            Self::Value => "Pass the value, and delete the lookup",
            Self::ReadAtPlan => "Read the lookups at plan, and move the order to the resources",
            Self::ComputedInput => {
                "Give the lookup a value that is unknown until its object exists"
            }
            Self::Gate => "Step 1 of 2: add a terraform_data, to be applied before use-gate",
            Self::UseGate => "Step 2 of 2: make the lookup wait for that terraform_data alone",
        }
    }
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl FromStr for Form {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let form = Self::ALL.into_iter().find(|form| form.as_str() == name);
        form.ok_or_else(|| format!("`{name}` is no form of a remedy"))
    }
}
