//! The kinds of item, and the name of one within its module.

use std::fmt;

use hcl_deps_eval::NodeKey;
use hcl_deps_syntax::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    Resource,
    Data,
    Ephemeral,
    /// A module call. Its node is the call's start: `count`, `for_each` and `depends_on`.
    Call,
    Local,
    Variable,
    Output,
    Provider,
    Check,
    Import,
    Action,
    /// An `action_trigger` of a resource. It waits for what it refers to, and the resource does not.
    ActionTrigger,
    /// A node only: follows everything in a called module.
    CallEnd,
    /// A node only: stands for the contents of a module that was not analysed.
    Unseen,
}

impl Kind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Resource => "resource",
            Self::Data => "data",
            Self::Ephemeral => "ephemeral",
            Self::Call => "module",
            Self::Local => "local",
            Self::Variable => "variable",
            Self::Output => "output",
            Self::Provider => "provider",
            Self::Check => "check",
            Self::Import => "import",
            Self::Action => "action",
            Self::ActionTrigger => "action_trigger",
            Self::CallEnd => "module-end",
            Self::Unseen => "module-contents",
        }
    }

    /// Such a block is named after a resource, which may have several.
    pub fn shares_its_address(self) -> bool {
        matches!(self, Self::Import | Self::ActionTrigger)
    }

    /// Managed, data and ephemeral resources, which have a type and a provider.
    pub fn has_type(self) -> bool {
        matches!(self, Self::Resource | Self::Data | Self::Ephemeral)
    }
}

/// The type of the data source that stands for a `dependency` block of Terragrunt.
pub const DEPENDENCY: &str = "dependency";
/// The attribute that holds what a unit gives to a variable.
pub(super) const INPUT: &str = "input";
/// Marks a variable that its unit leaves alone. A unit is planned without further flags.
pub(super) const KEEPS_DEFAULT: &str = "keeps_default";

/// Identifies an item within its module, and displays as its address there.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub kind: Kind,
    /// A resource's type or a provider's name; empty for the rest.
    pub type_name: Name,
    /// For a provider, its alias, which may be empty.
    pub name: Name,
}

/// Stands for a key where there are too many to compare their texts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct KeyHash(NodeKey);

impl KeyHash {
    pub fn of(parts: impl std::hash::Hash) -> Self {
        Self(NodeKey::default().child(parts))
    }
}

impl Key {
    pub(crate) fn new(kind: Kind, type_name: impl Into<Name>, name: impl Into<Name>) -> Self {
        Self { kind, type_name: type_name.into(), name: name.into() }
    }

    pub fn named(kind: Kind, name: impl Into<Name>) -> Self {
        Self { kind, type_name: Name::default(), name: name.into() }
    }

    /// Whether it stands for a part of a Terragrunt file. Such a local or variable is named by its
    /// whole address, as in `inputs.cidr`, which no module can declare.
    pub fn is_of_terragrunt(&self) -> bool {
        match self.kind {
            Kind::Local | Kind::Variable => self.name.contains('.'),
            kind => kind == Kind::Data && self.type_name == DEPENDENCY,
        }
    }

    /// Of its address.
    pub fn parts(&self) -> impl Iterator<Item = &str> {
        let keyword = match self.kind {
            Kind::Resource => "",
            _ if self.is_of_terragrunt() => "",
            Kind::Variable => "var",
            kind => kind.as_str(),
        };
        [keyword, &self.type_name, &self.name].into_iter().filter(|part| !part.is_empty())
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = self.parts();
        f.write_str(parts.next().unwrap_or(""))?;
        parts.try_for_each(|part| write!(f, ".{part}"))
    }
}
