//! Where a state is kept, as its own deployment says and as one that reads it does.
//!
//! ```hcl
//! data "terraform_remote_state" "network" {
//!   backend = "s3"
//!   config  = { bucket = "states", key = "network" } # as in the backend block of that root
//! }
//! ```

use std::path::Path;

use hcl_deps_knowledge::lists;
use hcl_deps_syntax::{ExprKind, Name};

use super::joined;
use crate::model::{Expr, Item, Kind, Module};

pub const DEFAULT_STATE_FILE: &str = "terraform.tfstate";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StateAddress {
    /// The backend, and the key, prefix or absolute path of the state there.
    pub(super) key: (Name, Name),
    /// The bucket and the like, which may be left to `init`.
    pub(super) places: Vec<Option<Name>>,
}

impl StateAddress {
    pub(super) fn of_module(root: &Path, module: &Module) -> Option<Self> {
        match module.backend() {
            Some(block) => Self::new(root, block.labels.first()?, |name| block.body.value(name)),
            None => Self::new(root, "local", |_| None),
        }
    }

    pub(super) fn read_by(root: &Path, item: &Item) -> Option<Self> {
        let is_reader =
            item.key.kind == Kind::Data && item.key.type_name == "terraform_remote_state";
        let config = is_reader.then(|| item.body().value("config"))??;
        let ExprKind::Object(settings) = &config.kind else { return None };
        let setting = |name: &str| {
            settings.iter().rfind(|(key, _)| key.as_text().is_some_and(|key| key == name))
        };
        Self::new(root, item.body().value("backend")?.as_text()?, |name| Some(&setting(name)?.1))
    }

    fn new<'a>(
        root: &Path,
        backend: &str,
        setting: impl Fn(&str) -> Option<&'a Expr>,
    ) -> Option<Self> {
        let names = lists::STATE_SETTINGS
            .iter()
            .filter_map(|it| it.strip_prefix(backend)?.strip_prefix('.'));
        let mut values = names.map(setting);
        let key = match (backend, values.next()?) {
            ("local", path) => {
                let path = path.map_or(Some(DEFAULT_STATE_FILE.into()), constant)?;
                joined(root, Path::new(&path)).to_string_lossy().into()
            }
            (_, key) => constant(key?)?,
        };
        Some(Self { key: (backend.into(), key), places: values.map(|it| constant(it?)).collect() })
    }
}

/// A text, perhaps after `path.module` or the like, which in a root are all its own directory.
fn constant(expr: &Expr) -> Option<Name> {
    match &expr.kind {
        ExprKind::Template(parts) => {
            Some(parts.iter().map(constant).collect::<Option<Vec<_>>>()?.concat().into())
        }
        ExprKind::Traversal(root, _) if root == "path" => Some(".".into()),
        _ => expr.as_text().cloned(),
    }
}
