//! Instance keys, and the module paths of a state that hold them.

use std::fmt;

use hcl_deps_syntax::Name;
use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(untagged)]
pub enum InstanceKey {
    Index(u64),
    Key(String),
}

/// With its brackets, as in an address.
impl fmt::Display for InstanceKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Index(index) => write!(f, "[{index}]"),
            Self::Key(key) => write!(f, "[{key:?}]"),
        }
    }
}

/// The calls in a path such as `module.a["x.y"].module.b`, each with its key.
pub(super) fn split_module_path(mut path: &str) -> Option<Vec<(Name, Option<InstanceKey>)>> {
    let mut calls = Vec::new();
    while let Some(rest) = path.strip_prefix("module.") {
        let (name, mut rest) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
        let mut key = None;
        if let Some(inside) = rest.strip_prefix('[') {
            // HCL quotes a key as JSON does, apart from doubling the sign of a template.
            let mut keys = serde_json::Deserializer::from_str(inside).into_iter();
            key = Some(match keys.next()?.ok()? {
                InstanceKey::Key(key) => {
                    InstanceKey::Key(key.replace("$${", "${").replace("%%{", "%{"))
                }
                index => index,
            });
            rest = inside[keys.byte_offset()..].strip_prefix(']')?;
        }
        calls.push((name.into(), key));
        path = rest.strip_prefix('.').unwrap_or(rest);
    }
    path.is_empty().then_some(calls)
}
