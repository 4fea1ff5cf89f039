//! Works out the plan that takes one version of a root to another, without state or providers.
//!
//! The applied version is evaluated first, and stands in for the state. What only a provider knows
//! gets a symbol there. The present version is then evaluated in dependency order, and each
//! instance is compared with its applied object before anything reads it:
//!
//! ```hcl
//! resource "aws_vpc" "a"    { cidr_block = "10.1.0.0/16" } # edited, which replaces it
//! resource "aws_subnet" "b" { vpc_id = aws_vpc.a.id }      # so this is unknown, and replaces too
//! ```
//!
//! Nodes that the change does not reach keep their applied values, and are not evaluated again.
//! Nodes that are the same in all deployments of the root are evaluated and planned for one of them.

mod causes;
mod change;
mod comparison;
mod imports;
mod instance;
mod lookups;
mod moves;
mod node;
mod objects;
mod orphans;
mod outside_resources;
mod pending;
mod plan;
mod planner;
mod providers;
mod releases;
mod state;
mod triggers;
mod values;
mod varying;

pub use change::{Action, Change, ChangeId, Reason};
pub use comparison::changed_arguments;
pub use instance::Slot;
pub use plan::{Edit, Plan};
pub use providers::is_default_tags;
pub use releases::other_release;
pub use state::{SimulatedState, Touched};
pub use varying::Run;
