//! Measured facts about provider resource types: which arguments force replacement, and which
//! attributes a plan leaves unknown.

mod attribute;
mod embedded;
mod format;
mod known_values;
mod schema;
mod validation;

pub use attribute::{Attribute, Kind};
use embedded::TABLES;
pub use format::Table;
pub use known_values::{Transition, Verdict};
pub use schema::Schema;
pub use validation::TableError;

/// The name and measured version of each embedded table. `terraform` is the built-in one.
pub fn versions() -> impl Iterator<Item = (&'static str, &'static str)> {
    TABLES.iter().map(|table| (table.provider(), table.version()))
}

#[cfg(test)]
pub(crate) mod tests;
