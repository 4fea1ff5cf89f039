//! Weighs the reasons for which one instance may change.

use hcl_deps_eval::Difference;

use super::change::{ChangeId, Reason};

/// A reason for a change, and how sure it is.
pub(super) struct Ground {
    pub difference: Difference,
    pub reason: Reason,
    pub after: Option<ChangeId>,
}

impl Ground {
    pub fn of_instances(is_certain: bool) -> Self {
        Self {
            difference: Difference::certain_if(is_certain),
            reason: Reason::Instances,
            after: None,
        }
    }
}

/// The first of the surest. What the edit does by itself comes before what follows from others.
pub(super) fn strongest(grounds: impl IntoIterator<Item = Ground>) -> Option<Ground> {
    let real = grounds.into_iter().filter(|ground| ground.difference != Difference::None);
    real.min_by_key(|ground| (std::cmp::Reverse(ground.difference), ground.after.is_some()))
}
