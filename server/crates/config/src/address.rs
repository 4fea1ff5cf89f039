//! The address of a block or of one of its instances, such as `module.app["blue"].aws_instance.web[0]`.
//!
//! Text becomes an address where it enters, and an address becomes text where it is shown.

use std::fmt;
use std::sync::Arc;

use hcl_deps_eval::NodeKey;
use hcl_deps_syntax::{FileId, Name, escaped, parse_expression};
use serde::{Deserialize, Serialize, Serializer};

use crate::model::{Block, Expr, Key, KeyHash, Kind};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(untagged)]
pub enum InstanceKey {
    #[default]
    None,
    Index(usize),
    Key(Name),
    /// We cannot tell the `count`, and this instance stands for each index.
    #[serde(skip)]
    AnyIndex,
    /// The same for the keys of a `for_each`.
    #[serde(skip)]
    AnyKey,
}

/// The calls above a block, outermost first, and then the block. The default is the root module.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Address(pub Arc<[(Key, InstanceKey)]>);

impl InstanceKey {
    /// The argument that makes such keys.
    pub fn repetition(&self) -> Option<&'static str> {
        match self {
            Self::None => None,
            Self::Index(_) | Self::AnyIndex => Some("count"),
            Self::Key(_) | Self::AnyKey => Some("for_each"),
        }
    }

    pub fn stands_for_several(&self) -> bool {
        matches!(self, Self::AnyIndex | Self::AnyKey)
    }

    pub fn may_be(&self, other: &Self) -> bool {
        match self.stands_for_several() || other.stands_for_several() {
            true => self.repetition() == other.repetition(),
            false => self == other,
        }
    }
}

impl Address {
    pub fn child(&self, block: &Key, key: InstanceKey) -> Self {
        Self(self.0.iter().cloned().chain([(block.clone(), key)]).collect())
    }

    pub fn key(&self) -> NodeKey {
        NodeKey::default().child(self)
    }

    /// The node keys of the calls above it, and then of its own block.
    pub fn node_keys(&self) -> impl Iterator<Item = NodeKey> {
        self.0.iter().scan(NodeKey::default(), |outer, (key, _)| {
            *outer = outer.child(KeyHash::of(key));
            Some(*outer)
        })
    }

    pub fn node_key(&self) -> NodeKey {
        self.node_keys().last().unwrap_or_default()
    }

    pub fn module(&self) -> &[(Key, InstanceKey)] {
        self.0.split_last().map_or(&[], |(_, calls)| calls)
    }

    pub fn instance_key(&self) -> &InstanceKey {
        self.0.last().map_or(&InstanceKey::None, |(_, key)| key)
    }

    pub fn stands_for_several(&self) -> bool {
        self.0.iter().any(|(_, key)| key.stands_for_several())
    }

    /// `None` for the root module.
    pub fn block(&self) -> Option<&Key> {
        self.0.last().map(|(block, _)| block)
    }

    /// The configuration address.
    pub fn without_keys(&self) -> Self {
        Self(self.0.iter().map(|(block, _)| (block.clone(), InstanceKey::None)).collect())
    }

    /// Whether `other` is this or lies within it, as for `-target`. No key stands for any.
    pub fn covers(&self, other: &Self) -> bool {
        let is_within = |(own, theirs): (&(Key, InstanceKey), &(Key, InstanceKey))| {
            own.0 == theirs.0 && (own.1 == InstanceKey::None || own.1 == theirs.1)
        };
        self.0.len() <= other.0.len() && self.0.iter().zip(&*other.0).all(is_within)
    }

    /// The same block with another key.
    pub fn with_key(&self, key: InstanceKey) -> Self {
        let own = self.block().map(|block| (block.clone(), key));
        Self(self.module().iter().cloned().chain(own).collect())
    }

    /// The `from` and the `to` of a `moved` block.
    pub fn ends_of(moved: &Block) -> Option<[Self; 2]> {
        let end = |name| Self::written(moved.body.value(name)?);
        Some([end("from")?, end("to")?])
    }

    /// As `moved`, `removed` and `import` blocks write one. Older code and JSON quote it.
    pub fn written(expr: &Expr) -> Option<Self> {
        Self::parse(&expr.as_text().map_or_else(|| expr.to_string(), Name::to_string))
    }

    /// A key that is no literal stands for any.
    pub fn parse(mut text: &str) -> Option<Self> {
        let (mut steps, mut names) = (Vec::new(), Vec::new());
        while !text.is_empty() {
            let (name, rest) = text.split_at(text.find(['.', '[']).unwrap_or(text.len()));
            let (key, rest) =
                rest.strip_prefix('[').map_or(Some((InstanceKey::None, rest)), split_key)?;
            text = rest.strip_prefix('.').unwrap_or(rest);
            names.push(name);
            let (kind, type_name, name) = match names[..] {
                ["import"] => (Kind::Import, "", std::mem::take(&mut text)),
                ["action_trigger"] => (Kind::ActionTrigger, "", std::mem::take(&mut text)),
                ["provider", type_name] if text.is_empty() => (Kind::Provider, type_name, ""),
                [_] | ["action" | "data" | "ephemeral" | "provider" | "resource", _] => continue,
                ["module", name] => (Kind::Call, "", name),
                ["var", name] => (Kind::Variable, "", name),
                ["local", name] => (Kind::Local, "", name),
                ["output", name] => (Kind::Output, "", name),
                ["check", name] => (Kind::Check, "", name),
                ["action", type_name, name] => (Kind::Action, type_name, name),
                ["data", type_name, name] => (Kind::Data, type_name, name),
                ["ephemeral", type_name, name] => (Kind::Ephemeral, type_name, name),
                ["provider", type_name, alias] => (Kind::Provider, type_name, alias),
                [.., type_name, name] => (Kind::Resource, type_name, name),
                [] => return None,
            };
            steps.push((Key::new(kind, type_name, name), key));
            names.clear();
        }
        names.is_empty().then(|| Self(steps.into()))
    }
}

/// The key that `text` starts with, and what follows its closing bracket.
fn split_key(text: &str) -> Option<(InstanceKey, &str)> {
    let (mut depth, mut in_string, mut is_escaped) = (1, false, false);
    let (end, _) = text.char_indices().find(|&(_, c)| {
        match c {
            _ if std::mem::take(&mut is_escaped) => {}
            '\\' => is_escaped = true,
            '"' => in_string = !in_string,
            '[' if !in_string => depth += 1,
            ']' if !in_string => depth -= 1,
            _ => {}
        }
        depth == 0
    })?;
    let written = &text[..end];
    // A plan may have very many keys, and few of them need the parser.
    let plain = written.strip_prefix('"').and_then(|it| it.strip_suffix('"'));
    let name = plain.filter(|it| !it.contains(['\\', '"', '{'])).map(Name::from);
    let parsed = || parse_expression(FileId::default(), written, 0)?.as_text().cloned();
    let key = match written.parse() {
        Ok(index) => InstanceKey::Index(index),
        Err(_) => name.or_else(parsed).map_or(InstanceKey::AnyKey, InstanceKey::Key),
    };
    Some((key, &text[end + 1..]))
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (block, key)) in self.0.iter().enumerate() {
            write!(f, "{}{block}{key}", if index == 0 { "" } else { "." })?;
        }
        Ok(())
    }
}

impl fmt::Display for InstanceKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => Ok(()),
            Self::Index(index) => write!(f, "[{index}]"),
            Self::Key(key) => write!(f, "[\"{}\"]", escaped(key)),
            Self::AnyIndex | Self::AnyKey => f.write_str("[*]"),
        }
    }
}

impl Serialize for Address {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_shown_as_it_was_written() {
        let all = [
            r#"module.a["x.y"].module.b[0].data.aws_vpc.main["é\"]$${x}"]"#,
            "aws_vpc.main",
            "module.a.var.name",
            "ephemeral.random_password.a",
            "provider.aws",
            "module.a.provider.aws.west",
            "import.module.a.aws_vpc.main",
        ];
        for text in all {
            assert_eq!(Address::parse(text).unwrap().to_string(), text);
        }
        let key = InstanceKey::Key("é\"]${x}".into());
        assert_eq!(Address::parse(all[0]).unwrap().instance_key(), &key);
    }

    #[test]
    fn a_computed_key_stands_for_any_and_half_an_address_is_none() {
        assert_eq!(Address::parse(r#"a.b[local.c["]"]]"#).unwrap().to_string(), "a.b[*]");
        for text in ["a", "data.a", "module.a.b", "a.b[0"] {
            assert_eq!(Address::parse(text), None, "{text}");
        }
    }
}
