//! Where a state is kept, as its own root says and as one that reads it does.
//!
//! ```hcl
//! data "terraform_remote_state" "network" {
//!   backend = "s3"
//!   config  = { bucket = "states", key = "network" } # as in the backend block of that root
//! }
//! ```

use std::path::Path;

use hcl_deps_eval::{Shape, Value, constant};
use hcl_deps_knowledge::lists;
use hcl_deps_syntax::Name;

use super::joined;
use crate::model::{Body, DEPENDENCY, Module};

pub const DEFAULT_STATE_FILE: &str = "terraform.tfstate";
pub(super) const DEFAULT_WORKSPACE: &str = "default";
const LOCAL_WORKSPACES: &str = "terraform.tfstate.d";
const S3_WORKSPACES: &str = "env:";
/// Stands for the backend of a `tfe_outputs`, whose key is a workspace's name or the start of one.
pub(super) const TFE_OUTPUTS: &str = "tfe_outputs";

/// A part is `None` where it is not known, as when it is left to `init`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StateAddress {
    pub(super) backend: Option<Name>,
    /// The key, prefix or absolute path of the default workspace's state.
    pub(super) key: Option<Name>,
    /// The bucket and the like.
    pub(super) places: Vec<Option<Name>>,
    /// What S3 puts before the name of any other workspace.
    pub(super) prefix: Option<Name>,
    /// The one that is read.
    pub(super) workspace: Option<Name>,
}

impl StateAddress {
    pub fn of_module(root: &Path, module: &Module) -> Self {
        let Some(block) = module.backend() else {
            return Self::new(root, "local", &Value::object(Vec::new()));
        };
        let backend = block.labels.first().map_or("remote", Name::as_str);
        let (address, is_partial) =
            (Self::new(root, backend, &settings(&block.body)), block.body.value("key").is_none());
        Self { prefix: address.prefix.clone().filter(|_| !is_partial), ..address }
    }

    /// `arguments` is an object of what an instance of a data source sets.
    pub fn read_by(root: &Path, type_name: &str, arguments: &Value) -> Self {
        if type_name == TFE_OUTPUTS {
            let key = match arguments.attribute("workspace").shape {
                Shape::Word(start) => start.as_deref().map(Name::from),
                other => other.text(),
            };
            return Self { backend: Some(TFE_OUTPUTS.into()), key, ..Self::default() };
        }
        if type_name == DEPENDENCY {
            let key = arguments.attribute("config_path").shape.text();
            return Self { backend: Some(DEPENDENCY.into()), key, ..Self::default() };
        }
        let Some(backend) = arguments.attribute("backend").shape.text() else {
            return Self::default();
        };
        let workspace = setting(arguments, "workspace", Some(DEFAULT_WORKSPACE));
        Self { workspace, ..Self::new(root, &backend, &arguments.attribute("config")) }
    }

    pub(crate) fn new(root: &Path, backend: &str, config: &Value) -> Self {
        let names = lists::STATE_SETTINGS.iter();
        let mut names = names.filter_map(|it| it.strip_prefix(backend)?.strip_prefix('.'));
        let key = names.next().and_then(|name| match backend {
            "local" => {
                let path = setting(config, name, Some(DEFAULT_STATE_FILE))?;
                Some(joined(root, Path::new(&path)).to_string_lossy().into())
            }
            "gcs" => Some(setting(config, name, None)?.trim_matches('/').into()),
            _ => setting(config, name, None),
        });
        Self {
            backend: Some(backend.into()),
            key,
            places: names.map(|name| setting(config, name, None)).collect(),
            prefix: setting(config, "workspace_key_prefix", Some(S3_WORKSPACES)),
            workspace: None,
        }
    }

    /// Whether two roots surely keep the same state. A relative local path moves with its folder.
    pub fn is_surely(&self, other: &Self) -> bool {
        self.key.is_some() && self.places.iter().all(Option::is_some) && self == other
    }

    /// Whether nothing that is known of a root's address rules out that this read is of its state.
    pub fn may_be_kept_at(&self, kept: &Self) -> bool {
        let is_kept = |read: &Self| {
            [(&read.backend, &kept.backend), (&read.key, &kept.key)].into_iter().all(agree)
                && read.places.iter().zip(&kept.places).all(agree)
                && (read.is_of_default_workspace() || agree((&read.prefix, &kept.prefix)))
        };
        match self.backend.as_deref() {
            Some(TFE_OUTPUTS) => {
                kept.backend.as_deref() == Some("remote")
                    && (self.key.is_none() || kept.key.is_none())
            }
            Some(DEPENDENCY) => self.key.is_none(),
            _ => self.spellings().iter().any(is_kept),
        }
    }

    pub(super) fn is_of_default_workspace(&self) -> bool {
        self.workspace.as_ref().is_none_or(|name| name == DEFAULT_WORKSPACE)
    }

    /// A reader may spell out where a workspace is stored, as in the key `env:/prod/network`.
    pub(super) fn spellings(&self) -> Vec<Self> {
        let mut all = vec![self.clone()];
        let (Some(key), true) = (&self.key, self.is_of_default_workspace()) else { return all };
        let mut add = |key: &str, prefix: Option<&str>, workspace: &str| {
            let (key, workspace) = (Some(key.into()), Some(workspace.into()));
            all.push(Self { key, prefix: prefix.map(Name::from), workspace, ..self.clone() });
        };
        match self.backend.as_deref() {
            Some("s3") => {
                for (at, _) in key.match_indices('/') {
                    if let Some((prefix, workspace)) = key[..at].rsplit_once('/') {
                        add(&key[at + 1..], Some(prefix), workspace);
                    }
                }
            }
            Some("azurerm") => {
                key.rsplit_once("env:").into_iter().for_each(|(key, name)| add(key, None, name))
            }
            Some("local") => {
                let folder = Path::new(key).parent().unwrap_or(Path::new(""));
                if let Some(all) = folder.parent().filter(|it| it.ends_with(LOCAL_WORKSPACES)) {
                    let name = folder.file_name().unwrap_or_default().to_string_lossy();
                    add(&all.with_file_name(DEFAULT_STATE_FILE).to_string_lossy(), None, &name);
                }
            }
            _ => {}
        }
        all
    }
}

fn agree((a, b): (&Option<Name>, &Option<Name>)) -> bool {
    a.is_none() || b.is_none() || a == b
}

/// A backend's block, as a reader's `config` would spell it.
fn settings(body: &Body) -> Value {
    let attributes = body.attributes.iter().map(|it| (it.name.clone(), constant(&it.value)));
    let blocks = body.blocks.iter().map(|it| (it.kind.clone(), settings(&it.body)));
    Value::object(attributes.chain(blocks).collect())
}

/// The text at a dotted path, or `default` if that is surely not set.
fn setting(object: &Value, path: &str, default: Option<&str>) -> Option<Name> {
    let value = path.split('.').fold(object.clone(), |value, name| value.attribute(name));
    match value.shape {
        Shape::Error | Shape::Null => default.map(Name::from),
        shape => shape.text(),
    }
}
