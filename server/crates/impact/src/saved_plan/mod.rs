//! Traces all that a real plan does back to the lines that cause it.
//!
//! The plan says what happens, which arguments force it, and which values are unknown or differ. The
//! configuration says where each argument takes its value from. So for
//!
//! ```hcl
//! resource "aws_subnet" "a" { vpc_id = local.vpc }
//! locals { vpc = aws_vpc.main.id }
//! ```
//!
//! the subnet's unknown `vpc_id` leads to `aws_vpc.main`, if the plan has its `id` unknown too, and
//! then on to whatever replaces that. The plan has the last word on what happens, so nothing here can
//! contradict it.

mod causes;
mod file;
mod planned;
mod predictions;
mod reasons;
mod removals;
mod triggers;

use hcl_deps_config::Address;
use hcl_deps_config::project::Project;
use hcl_deps_semantics::Semantics;

use crate::forecast::{Action, Forecast};
pub use causes::PlanCause;
pub use file::{PlanError, SavedPlan};
use planned::Changes;

#[derive(Debug)]
pub struct PlanExplanation {
    /// All that the plan does, by configuration address.
    pub forecast: Forecast,
    /// Of the deferred reads alone. Those that replace the most come first.
    pub causes: Vec<PlanCause>,
    /// Deferred reads that this configuration does not account for.
    pub other_reads: Vec<Address>,
    /// Replacements that no deferred read causes.
    pub other_replacements: Vec<Address>,
}

pub fn explain_plan(project: &Project, root: &Semantics, plan: &SavedPlan) -> PlanExplanation {
    let changes = Changes::new(project, root, plan);
    let reasons = reasons::of_all(&changes);
    let causes = causes::of_reads(&changes, &reasons);
    let others = |action, told: Vec<&Address>| {
        let told = rustc_hash::FxHashSet::from_iter(told);
        let wanted = plan.resource_changes.iter().filter(|change| change.action() == Some(action));
        wanted.map(|change| &change.address).filter(|a| !told.contains(a)).cloned().collect()
    };
    let reads = causes.iter().flat_map(|cause| &cause.reads);
    let replaced = causes.iter().flat_map(|cause| &cause.replaces).map(|(address, _)| address);
    PlanExplanation {
        forecast: predictions::forecast(&changes, &reasons),
        other_reads: others(Action::Defer, reads.collect()),
        other_replacements: others(Action::Replace, replaced.collect()),
        causes,
    }
}
