//! The workspace as it was at a git revision.

mod changes;
pub(super) mod earlier;
pub(super) mod git;
