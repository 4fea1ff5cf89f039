//! What the files of a workspace declare: directories, items and references, variable values, state
//! and settings. All of it is held in memory, and nothing here evaluates a module.

mod address;
mod code;
mod engine;
pub mod model;
pub mod project;
pub mod state;
pub mod terragrunt;

pub use address::{Address, InstanceKey};
pub use code::{Code, Severity};
pub use engine::Engine;
