//! What is known of the types in one root: which table applies to each provider, and how far a
//! claim that rests on it can be trusted.

mod basis;
mod guess;
mod lock_file;
mod tables;
mod type_facts;

pub use basis::Basis;
pub use lock_file::{LockedProvider, locked_providers};
pub use tables::{OwnTables, ProviderTables};
pub use type_facts::{TypeFacts, covers, top_level};
