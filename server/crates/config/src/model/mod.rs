//! Terraform's meaning of a file: named items, their references, and modules of them.
//!
//! Nothing here or in the layers built on it holds a span. Places are anchors, which a comment or
//! a change of layout does not move, and only output turns them into lines and columns.

pub mod arguments;
mod file;
pub mod file_functions;
mod ignore_changes;
mod item;
mod key;
mod module;
mod outline;
mod overrides;
mod provider;
mod reference;
mod unit_inputs;

use hcl_deps_syntax::Anchor;

pub use file::{FileKind, LoweredFile};
pub use ignore_changes::IgnoredPath;
pub use item::{Head, Item, as_path, dotted_names, is_at_most_one};
pub use key::{DEPENDENCY, Key, KeyHash, Kind};
pub use module::Module;
pub(crate) use module::{backend_among, loaded_by};
pub use outline::ItemId;
pub use provider::ProviderName;
pub use reference::{
    Index, Link, Reference, Role, block_type, is_workspace, iterator_name, split_target,
};
pub use unit_inputs::{InputLayer, UnitInputs};

pub type Attribute = hcl_deps_syntax::Attribute<Anchor>;
pub type Block = hcl_deps_syntax::Block<Anchor>;
pub type Body = hcl_deps_syntax::Body<Anchor>;
pub type Call = hcl_deps_syntax::Call<Anchor>;
pub type Expr = hcl_deps_syntax::Expr<Anchor>;
pub type For = hcl_deps_syntax::For<Anchor>;
pub type Step = hcl_deps_syntax::Step<Anchor>;
