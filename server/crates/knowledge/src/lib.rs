//! What is known of providers and their types. It knows no configuration.
//!
//! `hcl-deps-measure` writes the tables; `docs/dev/tables.md` gives the method and the format.

mod children;
mod conditional;
mod facts;
mod harm;
pub mod known_pairs;
pub mod lists;
pub mod lookups;
pub mod named_by;
mod preparations;
mod records;
mod table;
pub mod type_names;
pub mod version;

pub use children::Parentage;
pub use facts::{
    Basis, LockedProvider, OwnTables, ProviderTables, TypeFacts, covers, locked_providers,
    top_level,
};
pub use harm::Harm;
pub use preparations::Preparation;
pub use table::{Attribute, Kind, Schema, Table, TableError, Transition, Verdict, versions};
pub use version::Version;
