//! What a configuration means to the engines: its graph, its values, and what waits for what.
//! It reports nothing and does no I/O.

pub mod deferral;
pub mod evaluation;
pub mod evidence;
pub mod explanation;
pub mod flow;
pub mod gates;
pub mod graph;
pub mod naming;
pub mod order_explanation;
pub mod ordering;
pub mod policy;
mod semantics;
pub mod sources;
pub mod waits;
pub mod wording;

pub use semantics::Semantics;
