//! Awkward HCL, recovery, limits, and the known faults of the grammar.

mod anchors;
mod expressions;
mod incremental;
mod json;
mod limits;
mod recovery;
mod show;
mod structure;
mod support;
mod templates;
mod traps;
