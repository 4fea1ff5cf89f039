//! Weighs the reasons for which one instance may change.

use hcl_deps_eval::Difference;

use super::change::{ChangeId, Reason};

/// A reason for a change, and how sure it is.
pub(super) struct Cause {
    pub difference: Difference,
    pub reason: Reason,
    pub after: Option<ChangeId>,
}

impl Cause {
    pub fn of_instances(is_certain: bool) -> Self {
        Self {
            difference: Difference::certain_if(is_certain),
            reason: Reason::Instances,
            after: None,
        }
    }
}

/// The first of the surest. What the edit does by itself comes before what follows from others.
pub(super) fn strongest(causes: impl IntoIterator<Item = Cause>) -> Option<Cause> {
    let real = causes.into_iter().filter(|cause| cause.difference != Difference::None);
    real.min_by_key(|cause| (std::cmp::Reverse(cause.difference), cause.after.is_some()))
}
