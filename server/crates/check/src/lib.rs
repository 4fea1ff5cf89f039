//! The rules, and the analysis that keeps their findings current from edit to edit.

mod analysis;
mod finding;
mod ignores;
mod root;
mod root_list;
mod rules;

pub use analysis::{Analysis, grouped};
pub use finding::{Awaited, Finding, Mending, Replacement, Victim};
pub use ignores::ignore_comment;
pub use root::Root;
pub use root_list::RootList;
