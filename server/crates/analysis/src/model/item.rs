//! An item is one thing that a module declares and that the graph orders.

use std::fmt;
use std::sync::Arc;

use hcl_deps_syntax::{Attribute, Block, Body, Expr, ExprKind, FileFacts, Name, Span, Step};

use super::reference::{Reference, Role, references_of};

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
            Self::CallEnd => "module-end",
            Self::Unseen => "module-contents",
        }
    }

    /// Managed, data and ephemeral resources, which have a type and a provider.
    pub fn has_type(self) -> bool {
        matches!(self, Self::Resource | Self::Data | Self::Ephemeral)
    }
}

/// Identifies an item within its module, and displays as its address there.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub kind: Kind,
    /// A resource's type or a provider's name; empty for the rest.
    pub type_name: Name,
    /// For a provider, its alias, which may be empty.
    pub name: Name,
}

impl Key {
    pub fn named(kind: Kind, name: impl Into<Name>) -> Self {
        Self { kind, type_name: Name::default(), name: name.into() }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let keyword = match self.kind {
            Kind::Resource => "",
            Kind::Variable => "var",
            kind => kind.as_str(),
        };
        let mut parts =
            [keyword, &self.type_name, &self.name].into_iter().filter(|p| !p.is_empty());
        f.write_str(parts.next().unwrap_or(""))?;
        parts.try_for_each(|part| write!(f, ".{part}"))
    }
}

#[derive(Debug)]
pub struct Item {
    pub key: Key,
    /// For a local, the whole `locals` block.
    pub block: Arc<Block>,
    /// For a local, its place among the block's attributes.
    local: Option<usize>,
    /// The places of the meta-arguments that every rule asks for.
    repetition: Option<usize>,
    depends_on: Option<usize>,
    pub references: Box<[Reference]>,
}

impl Item {
    pub(super) fn new(key: Key, block: Arc<Block>, local: Option<usize>) -> Self {
        let references = references_of(key.kind, &block, local);
        let place = |names: &[&str]| {
            let attributes = if local.is_none() { &*block.body.attributes } else { &[] };
            attributes.iter().position(|attribute| names.contains(&attribute.name.as_str()))
        };
        let (repetition, depends_on) = (place(&["count", "for_each"]), place(&["depends_on"]));
        Self { key, block, local, repetition, depends_on, references }
    }

    pub fn body(&self) -> &Body {
        &self.block.body
    }

    /// The attribute that defines a local.
    pub fn definition(&self) -> Option<&Attribute> {
        self.local.map(|index| &self.body().attributes[index])
    }

    pub fn span(&self) -> Span {
        self.definition().map_or(self.block.at, |attribute| attribute.at)
    }

    /// The block's keyword and labels, or a local's name.
    pub fn header(&self) -> Span {
        self.definition().map_or(self.block.header, |attribute| Span {
            end: (attribute.at.start + attribute.name.len() as u32).min(attribute.at.end),
            ..attribute.at
        })
    }

    /// A meta-argument such as `count`, which a local of that name is not.
    pub fn meta(&self, name: &str) -> Option<&Attribute> {
        self.body().attribute(name).filter(|_| self.local.is_none())
    }

    pub fn depends_on(&self) -> Option<&Attribute> {
        self.depends_on.map(|index| &self.body().attributes[index])
    }

    /// The references in `depends_on`.
    pub fn entries(&self) -> impl Iterator<Item = &Reference> {
        self.references.iter().filter(|reference| reference.role == Role::DependsOn)
    }

    /// The `count` or `for_each` of a resource or call.
    pub fn repetition(&self) -> Option<&Attribute> {
        self.repetition.map(|index| &self.body().attributes[index])
    }

    pub fn repeats(&self) -> bool {
        self.repetition.is_some()
    }

    /// An attribute of the `lifecycle` block.
    pub fn lifecycle(&self, name: &str) -> Option<&Attribute> {
        self.body().blocks_of("lifecycle").find_map(|block| block.body.attribute(name))
    }

    /// An entry for one key of a map counts for the whole map: better silent than wrong.
    pub fn ignores_changes_to(&self, argument: &str) -> bool {
        let Some(ignored) = self.lifecycle("ignore_changes") else { return false };
        match &ignored.value.kind {
            ExprKind::Tuple(entries) => (entries.iter().filter_map(dotted_names))
                .any(|entry| entry == "*" || covers(&entry, argument) || covers(argument, &entry)),
            _ => dotted_names(&ignored.value).is_some_and(|keyword| keyword == "all"),
        }
    }

    /// The first precondition or postcondition.
    pub fn condition(&self) -> Option<&Block> {
        let mut nested = self.body().blocks_of("lifecycle").flat_map(|block| &block.body.blocks);
        nested.find(|block| matches!(&*block.kind, "precondition" | "postcondition"))
    }

    /// A call's source, if it is written as a constant.
    pub fn source(&self) -> Option<&Name> {
        (self.key.kind == Kind::Call).then(|| self.body().value("source")?.as_text())?
    }

    /// Whether a top-level attribute or block is the engine's own, not an argument.
    pub fn is_meta(&self, name: &str) -> bool {
        Role::of_member(self.key.kind, name) != Some(Role::Argument)
    }
}

pub(crate) fn items_of(facts: &FileFacts) -> Vec<Arc<Item>> {
    let mut items = Vec::with_capacity(facts.blocks.len());
    let mut add = |key, block, local| items.push(Arc::new(Item::new(key, block, local)));
    for block in &facts.blocks {
        if block.kind == "locals" {
            for (index, attribute) in block.body.attributes.iter().enumerate() {
                add(Key::named(Kind::Local, attribute.name.clone()), block.clone(), Some(index));
            }
        } else if let Some(key) = key_of(block) {
            if key.kind == Kind::Check {
                for data in block.body.blocks_of("data") {
                    key_of(data).into_iter().for_each(|key| add(key, Arc::new(data.clone()), None));
                }
            }
            add(key, block.clone(), None);
        }
    }
    items
}

fn key_of(block: &Block) -> Option<Key> {
    let typed = |kind, type_name: &Name, name: &Name| Key {
        kind,
        type_name: type_name.clone(),
        name: name.clone(),
    };
    Some(match (&*block.kind, &*block.labels) {
        ("resource", [type_name, name]) => typed(Kind::Resource, type_name, name),
        ("data", [type_name, name]) => typed(Kind::Data, type_name, name),
        ("ephemeral", [type_name, name]) => typed(Kind::Ephemeral, type_name, name),
        ("module", [name]) => Key::named(Kind::Call, name.clone()),
        ("variable", [name]) => Key::named(Kind::Variable, name.clone()),
        ("output", [name]) => Key::named(Kind::Output, name.clone()),
        ("check", [name]) => Key::named(Kind::Check, name.clone()),
        ("provider", [name]) => {
            let alias = block.body.value("alias").and_then(Expr::as_text);
            typed(Kind::Provider, name, alias.unwrap_or(&Name::default()))
        }
        ("import", []) => Key::named(Kind::Import, dotted_names(block.body.value("to")?)?),
        _ => return None,
    })
}

/// A traversal without its indexes, such as `module.a.aws_vpc.main`. Older code quotes it.
pub fn dotted_names(expr: &Expr) -> Option<String> {
    match &expr.kind {
        ExprKind::Text(text) => Some(text.to_string()),
        ExprKind::Traversal(root, steps) => {
            let names = std::iter::once(root).chain(steps.iter().filter_map(Step::attribute));
            Some(names.map(Name::as_str).collect::<Vec<_>>().join("."))
        }
        _ => None,
    }
}

/// Whether the argument at the dotted path `outer` is `inner` or a block around it.
pub(crate) fn covers(outer: &str, inner: &str) -> bool {
    inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
