//! The codes of the rules, and the severities of their findings.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

macro_rules! codes {
    ($($variant:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum Code {
            $(#[serde(rename = $name)] $variant,)*
        }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// The rule's page in Markdown.
            pub fn page(self) -> &'static str {
                match self {
                    $(Self::$variant => include_str!(concat!("../../../../docs/rules/", $name, ".md")),)*
                }
            }

            /// One sentence of Markdown: the line below the page's title.
            pub fn summary(self) -> &'static str {
                self.page().lines().skip(1).find(|line| !line.is_empty()).unwrap_or_default()
            }
        }
    };
}

codes! {
    DeferredRead = "deferred-read",
    LookupOfManagedResource = "lookup-of-managed-resource",
    InstancesUnknownAtPlan = "instances-unknown-at-plan",
    ProviderConfigDeferred = "provider-config-deferred",
    IneffectiveDependsOn = "ineffective-depends-on",
    MissingDependency = "missing-dependency",
    OrderLostThroughEmptyBlock = "order-lost-through-empty-block",
    DestroyBeforeUpdate = "destroy-before-update",
    LostWithParent = "lost-with-parent",
    CreateBeforeDestroyInherited = "create-before-destroy-inherited",
    CreateBeforeDestroyNotInState = "create-before-destroy-not-in-state",
    RedundantDependsOn = "redundant-depends-on",
    DependencyCycle = "dependency-cycle",
    UndeclaredDependsOn = "undeclared-depends-on",
    MissingOutput = "missing-output",
    MissingInput = "missing-input",
    MissingUnit = "missing-unit",
    MissingMock = "missing-mock",
    MockReachesApply = "mock-reaches-apply",
    ModuleNotAnalysed = "module-not-analysed",
    SyntaxError = "syntax-error",
    LimitExceeded = "limit-exceeded",
    UnreadableInput = "unreadable-input",
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not a rule; {advice}", advice = self.advice())]
pub struct UnknownRule(String);

impl UnknownRule {
    fn advice(&self) -> String {
        const LEAST_LIKENESS: f32 = 0.6;
        let names = Vec::from_iter(Code::ALL.iter().map(|code| code.as_str()));
        let typed = self.0.to_lowercase();
        let alike = similar::get_close_matches(&*typed, &names, 1, LEAST_LIKENESS);
        match alike.first() {
            Some(name) => format!("did you mean `{name}`?"),
            None => format!("the rules are {}", names.join(", ")),
        }
    }
}

impl FromStr for Code {
    type Err = UnknownRule;

    fn from_str(text: &str) -> Result<Self, UnknownRule> {
        let known = Self::ALL.iter().find(|code| code.as_str() == text);
        known.copied().ok_or_else(|| UnknownRule(text.to_owned()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Hint,
    Info,
    Warning,
    Error,
}

impl Severity {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Hint => "hint",
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}
