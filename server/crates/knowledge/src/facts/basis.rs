//! What a claim about a provider's behaviour rests on.

use serde::Serialize;

/// The surest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    /// A measurement of the major version in use, the engine's own rules, or the user's setting.
    #[default]
    Measured,
    /// A table that was written from the provider's documentation.
    Documented,
    /// A table of another major version than the root uses.
    OtherVersion,
    /// No table has the answer, so a replacement is a guess from the argument's name.
    NotMeasured,
}

impl Basis {
    pub fn is_measured(&self) -> bool {
        *self == Self::Measured
    }

    /// Whether a "no" that rests on it is an answer.
    pub fn answers_for_this_version(self) -> bool {
        self <= Self::Documented
    }

    pub fn is_guess(self) -> bool {
        self == Self::NotMeasured
    }

    /// A caveat for `count` of several claims, such as ` (2 of them not measured)`.
    pub fn caveat_for(self, count: usize) -> String {
        format!(" ({count} of them {})", self.words())
    }

    /// A few words to end a claim with, such as ` (not measured)`. None for a measured one.
    pub fn caveat(self) -> String {
        if self.is_measured() { String::new() } else { format!(" ({})", self.words()) }
    }

    fn words(self) -> &'static str {
        match self {
            Self::Measured => "measured",
            Self::Documented => "from documentation",
            Self::OtherVersion => "measured on another major version",
            Self::NotMeasured => "not measured",
        }
    }
}
