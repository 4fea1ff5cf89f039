//! From the results of an analysis to the protocol's types.

pub(super) mod diagnostics;
pub(super) mod impact_view;
pub(super) mod markdown;
pub(super) mod outdated;
pub(super) mod positions;
pub(super) mod to_proto;
