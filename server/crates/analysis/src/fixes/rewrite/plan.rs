//! What each lookup under a `depends_on` gets in its place.

use super::upstream::Target;
use super::{Site, substitute};
use crate::evidence::{Source, Substitution};
use crate::fixes::{Refusal, refuse};
use crate::flow::Harm;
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
    /// What may carry order that the edits lose, best first.
    pub targets: Vec<Target>,
}

impl Plan {
    pub fn of_substitution(site: Site, substitution: Substitution) -> Result<Self, Refusal> {
        substitute::check_deletable(site, &substitution)?;
        substitute::check_defers_no_other(site, &substitution, |_| false)?;
        let lookup = substitution.lookup;
        let treatments = vec![(lookup, Treatment::Substitute(substitution))];
        Ok(Self {
            treatments,
            removes_depends_on: false,
            targets: candidate_sources(site, Vec::new()),
        })
    }

    pub fn substitutes(&self) -> bool {
        self.treatments.iter().any(|(_, treatment)| matches!(treatment, Treatment::Substitute(_)))
    }

    pub fn frees_all(&self) -> bool {
        self.treatments.iter().all(|(_, each)| matches!(each, Treatment::Free | Treatment::Follows))
    }
}

/// The entries, then whatever else the holder refers to.
pub(super) fn candidate_sources(site: Site, mut entries: Vec<Target>) -> Vec<Target> {
    let mut others = Target::all(site.graph(), site.holder, |_| true);
    others.retain(|other| !entries.contains(other));
    entries.append(&mut others);
    entries
}

pub(super) fn check_feeds_no_instances(site: Site, lookup: NodeId) -> Result<(), Refusal> {
    let graph = site.graph();
    match site
        .root
        .flow
        .impact(graph, [lookup])
        .of(Harm::InstancesUnknown)
        .find(|each| each.after.is_none())
    {
        Some(effect) => refuse!(
            "{} feeds {} of {}, so the first plan would still fail",
            graph.address(lookup),
            effect.argument,
            graph.address(effect.node)
        ),
        None => Ok(()),
    }
}
