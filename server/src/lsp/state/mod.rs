//! The open documents, the snapshot of their last analysis, and its comparison with git.

pub(super) mod comparison;
pub(super) mod documents;
pub(super) mod snapshot;
