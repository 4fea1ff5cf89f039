//! The open documents, and what was last worked out from them.

pub(super) mod comparison;
pub(super) mod documents;
pub(super) mod snapshot;
