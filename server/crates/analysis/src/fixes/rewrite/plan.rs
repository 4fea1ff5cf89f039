//! What each lookup under a `depends_on` gets in its place.

use super::upstream::Target;
use super::{Site, substitute};
use crate::evidence::{Source, Substitution};
use crate::fixes::Refusal;
use crate::graph::NodeId;

pub(super) enum Treatment {
    /// It finds nothing from upstream.
    Free,
    /// Its arguments or its own `depends_on` already make it wait for enough.
    Follows,
    /// It gets values that are unknown until upstream exists.
    Hold(Need),
    /// It is deleted.
    Substitute(Substitution),
}

pub(super) struct Need {
    pub sources: Vec<Source>,
    /// What the read must still follow during apply, without being deferred by it.
    pub order: Vec<Target>,
    /// It also takes an argument from a lookup that is held.
    pub is_chained: bool,
    /// Another lookup needs one of the same resources.
    pub is_shared: bool,
}

pub(super) struct Plan {
    pub treatments: Vec<(NodeId, Treatment)>,
    pub removes_depends_on: bool,
    /// What may be named to give back order that the edits lose, best first.
    pub targets: Vec<Target>,
}

impl Plan {
    pub(crate) fn of_substitution(site: Site, substitution: Substitution) -> Result<Self, Refusal> {
        substitute::check_deletable(site, &substitution)?;
        substitute::check_defers_no_other(site, &substitution, |_| false)?;
        let lookup = substitution.lookup;
        let treatments = vec![(lookup, Treatment::Substitute(substitution))];
        Ok(Self { treatments, removes_depends_on: false, targets: order_targets(site, Vec::new()) })
    }

    pub(crate) fn substitutes(&self) -> bool {
        self.treatments.iter().any(|(_, treatment)| matches!(treatment, Treatment::Substitute(_)))
    }

    pub(crate) fn frees_all(&self) -> bool {
        self.treatments.iter().all(|(_, each)| matches!(each, Treatment::Free | Treatment::Follows))
    }
}

/// What a rewrite may name to give order back: the entries of the `depends_on`, then whatever else
/// the wait source refers to.
pub(super) fn order_targets(site: Site, mut entries: Vec<Target>) -> Vec<Target> {
    let mut others = Target::all(site.graph(), site.wait_source, |_| true);
    others.retain(|other| !entries.contains(other));
    entries.append(&mut others);
    entries
}
