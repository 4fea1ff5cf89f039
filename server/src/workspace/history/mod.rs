//! The workspace as it was at a git revision.

pub(super) mod earlier;
pub(super) mod git;
