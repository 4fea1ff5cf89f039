//! Decides what each lookup under a `depends_on` gets in its place. It edits nothing.
//!
//! `candidates` ranks the upstream resources that a lookup may find, and the best decide its
//! `Treatment`. In a module whose call waits for an `aws_vpc` with the tag `Name = "main"`:
//!
//! ```hcl
//! # Free: it finds nothing from upstream, and may read during the plan.
//! data "aws_region" "here" {}
//!
//! # Hold: it gets the VPC's id. Or Substitute: it is deleted, if the VPC has all that is read.
//! data "aws_vpc" "main" {
//!   tags = { Name = "main" }
//! }
//!
//! # Follows: it already waits whenever the lookup above does.
//! data "aws_route_tables" "all" {
//!   vpc_id = data.aws_vpc.main.id
//! }
//! ```
//!
//! Where the evidence is too weak the plan is refused, and a `Preference` lets the user decide.

use super::candidates::{Evidence, is_indirect};
use super::plan::{Need, Plan, Treatment, order_targets};
use super::upstream::{Target, Upstream};
use super::{Site, substitute};
use crate::evidence::{Match, Source, Substitution, Term, Terms, has_provisioner, types};
use crate::fixes::{Refusal, refuse};
use crate::flow::Harm;
use crate::graph::NodeId;
use crate::model::Kind;
use crate::waits::Reason;
use crate::wording::counted;

/// A lookup waits for the values of at most this many resources.
const MAX_SOURCES: usize = 3;
/// Every lookup is weighed against every upstream resource.
const MAX_LOOKUPS: usize = 500;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Preference {
    Substitute,
    Hold,
    /// The user says that this lookup finds this resource.
    Find(NodeId, NodeId),
    /// The user says that lookups without evidence find nothing from upstream.
    FreeTheDoubtful,
    /// The user says that lookups without evidence need what the entries name, however unlikely
    /// that looks.
    HoldTheFree,
}

pub(super) struct Planner<'a> {
    site: Site<'a>,
    terms: Terms<'a>,
    upstream: Upstream,
    /// A lookup comes after those that it takes arguments from.
    lookups: Vec<Evidence>,
}

impl<'a> Planner<'a> {
    pub fn new(site: Site<'a>) -> Result<Self, Refusal> {
        let (graph, wait_source) = (site.graph(), site.wait_source);
        if graph.item(wait_source).is_in_check {
            refuse!("a lookup in a check block is meant to see every change");
        }
        let (terms, upstream) = (site.terms(), Upstream::new(site));
        let is_lookup =
            |&node: &NodeId| graph.kind(node) == Kind::Data && upstream.may_exist(site, node);
        let mut nodes: Vec<NodeId> =
            graph.below(wait_source).chain([wait_source]).filter(is_lookup).collect();
        if nodes.len() > MAX_LOOKUPS {
            refuse!("it covers more than {MAX_LOOKUPS} lookups");
        }
        if nodes.len() > 1 {
            let order = graph.dependency_order().iter().copied();
            nodes = order.filter(|node| nodes.binary_search(node).is_ok()).collect();
        }
        let mut lookups: Vec<Evidence> =
            nodes.into_iter().map(|node| Evidence::new(site, &terms, &upstream, node)).collect();
        let taken: Vec<NodeId> = lookups.iter().filter_map(Evidence::identified).collect();
        lookups.iter_mut().for_each(|evidence| evidence.concede(&taken));
        Ok(Self { site, terms, upstream, lookups })
    }

    /// Lookups with a resource that they may find instead of what the plan picks.
    pub fn alternatives(&self) -> impl Iterator<Item = (NodeId, NodeId)> {
        const TRIED: usize = 6;
        let graph = self.site.graph();
        let pairs = self.lookups.iter().flat_map(move |evidence| {
            let resources: Vec<NodeId> = match evidence.best(graph) {
                [] => evidence
                    .makers
                    .iter()
                    .copied()
                    .filter(|_| evidence.makers.len() > 1 && self.is_doubtful(evidence))
                    .collect(),
                [_] if evidence.is_clear(graph) => Vec::new(),
                best => evidence.candidates[usize::from(best.len() == 1)..]
                    .iter()
                    .map(|c| c.found.resource)
                    .collect(),
            };
            resources.into_iter().map(|resource| (evidence.lookup.node, resource))
        });
        pairs
            .filter(|&(_, resource)| self.site.graph().kind(resource) == Kind::Resource)
            .take(TRIED)
    }

    pub fn has_doubts(&self) -> bool {
        self.lookups.iter().any(|evidence| self.is_doubtful(evidence))
    }

    pub fn plan(&self, preference: Preference) -> Result<Plan, Refusal> {
        let mut treatments: Vec<(NodeId, Treatment)> = Vec::new();
        // Held lookups on whose deferral a later one relies.
        let mut leaders = Vec::new();
        for evidence in &self.lookups {
            let waiting =
                treatments.iter().filter(|(_, treatment)| !matches!(treatment, Treatment::Free));
            let earlier: Vec<NodeId> = waiting
                .map(|pair| pair.0)
                .filter(|&first| self.takes_from(evidence, first))
                .collect();
            let treatment = self.treat(evidence, !earlier.is_empty(), preference)?;
            if matches!(treatment, Treatment::Follows) {
                leaders.extend(earlier);
            }
            treatments.push((evidence.lookup.node, treatment));
        }
        let claimed: Vec<NodeId> = treatments.iter().flat_map(|(_, each)| found_by(each)).collect();
        for (evidence, (lookup, treatment)) in self.lookups.iter().zip(&mut treatments) {
            let Treatment::Hold(need) = treatment else { continue };
            let is_leader = leaders.contains(lookup);
            let keeps_all =
                is_leader || !self.site.is_call() || !evidence.is_clear(self.site.graph());
            need.order = self.order(evidence, &need.sources, &claimed, keeps_all);
            let claims = |source: &Source| {
                claimed.iter().filter(|&&each| each == source.found.resource).count()
            };
            need.is_shared = need.sources.iter().any(|source| claims(source) > 1);
            let may_delete = preference == Preference::Substitute && !is_leader;
            if let Some(substitution) =
                may_delete.then(|| self.substitution(evidence, need)).flatten()
            {
                *treatment = Treatment::Substitute(substitution);
            } else if self.is_held_already(evidence, need) {
                *treatment = Treatment::Follows;
            } else {
                self.check_holdable(*lookup)?;
            }
        }
        Ok(Plan {
            treatments,
            removes_depends_on: true,
            targets: order_targets(self.site, self.upstream.targets()),
        })
    }

    fn treat(
        &self,
        evidence: &Evidence,
        is_chained: bool,
        preference: Preference,
    ) -> Result<Treatment, Refusal> {
        let (graph, node) = (self.site.graph(), evidence.lookup.node);
        let best = evidence.best(graph);
        let found: Vec<Match> = match preference {
            Preference::Find(lookup, resource) if lookup == node => {
                let known = evidence.candidates.iter().find(|each| each.found.resource == resource);
                vec![known.map_or(Match::unproven(resource), |each| each.found.clone())]
            }
            _ if types::finds_nothing(&graph.item(node).key.type_name) => {
                return Ok(Treatment::Free);
            }
            _ if !evidence.is_clear(graph) && (is_chained || self.waits_inside(node)) => {
                self.check_unconditional(node)?;
                return Ok(Treatment::Follows);
            }
            _ if best.len() > MAX_SOURCES => {
                refuse!(
                    "{} could find any of {}",
                    graph.address(node),
                    counted(best.len(), "resource")
                )
            }
            _ if !best.is_empty() => best.iter().map(|candidate| candidate.found.clone()).collect(),
            Preference::FreeTheDoubtful => return Ok(Treatment::Free),
            Preference::HoldTheFree => {
                self.without_evidence(node, self.upstream.named_resources())?
            }
            _ if !self.is_doubtful(evidence) => return Ok(Treatment::Free),
            _ => self.without_evidence(node, evidence.makers.iter().copied())?,
        };
        let source =
            |found| Source::new(&self.terms, self.site.wait_source, &evidence.lookup, found);
        let sources = found.into_iter().map(source).collect::<Result<_, _>>()?;
        Ok(Treatment::Hold(Need { sources, order: Vec::new(), is_chained, is_shared: false }))
    }

    /// Whether a lookup that matches nothing upstream may need it all the same.
    fn is_doubtful(&self, evidence: &Evidence) -> bool {
        let graph = self.site.graph();
        let sought = &graph.item(evidence.lookup.node).key.type_name;
        if !evidence.candidates.is_empty() || types::finds_nothing(sought) {
            return false;
        }
        let orders_resources =
            graph.below(self.site.wait_source).any(|node| graph.kind(node) == Kind::Resource);
        let is_explained =
            orders_resources || self.lookups.iter().any(|other| !other.candidates.is_empty());
        // If upstream made what it seeks, a resource of that type would be there, unless a script
        // or another resource makes it as a side effect.
        let finds_resource = !types::uses_files(sought)
            && [sought.as_str(), sought.strip_suffix('s').unwrap_or(sought)]
                .iter()
                .any(|name| hcl_deps_providers::resource(name).is_some());
        self.variable_entry().is_some()
            || self.upstream.writer_for(graph, evidence.lookup.node).is_some()
            || evidence
                .makers
                .iter()
                .any(|&maker| is_indirect(graph, maker) || !(is_explained && finds_resource))
    }

    fn variable_entry(&self) -> Option<&Target> {
        self.upstream
            .entries
            .iter()
            .map(|entry| &entry.target)
            .find(|target| target.key.kind == Kind::Variable)
    }

    /// With no evidence for any, the lookup waits for every resource that could make what it finds,
    /// if those are few.
    fn without_evidence(
        &self,
        lookup: NodeId,
        makers: impl Iterator<Item = NodeId>,
    ) -> Result<Vec<Match>, Refusal> {
        let graph = self.site.graph();
        let (read, makers) = (graph.address(lookup), Vec::from_iter(makers));
        if let Some(Target { key, .. }) = self.variable_entry() {
            refuse!("what {read} needs comes through {key}, and so depends on the caller");
        }
        if let Some(writer) = self.upstream.writer_for(graph, lookup) {
            refuse!(
                "{read} may read what {} writes, which no value can order",
                graph.address(writer)
            );
        }
        if let Some(&unseen) = makers.iter().find(|&&maker| graph.kind(maker) == Kind::Unseen) {
            let module = graph.address(unseen);
            refuse!("{read} may need something in {module}, whose source is not on disk");
        }
        if !(1..=MAX_SOURCES).contains(&makers.len()) {
            let count = counted(makers.len(), "resource");
            refuse!("nothing shows which of {count} upstream {read} needs");
        }
        Ok(makers.into_iter().map(Match::unproven).collect())
    }

    fn takes_from(&self, evidence: &Evidence, first: NodeId) -> bool {
        let is_result = |part: &&Term| matches!(part, Term::Attribute(of, ..) if *of == first);
        let is_deferred = || {
            let impact = self.site.root.flow.impact(self.site.graph(), [first]);
            impact
                .of(Harm::ReadDeferred)
                .any(|each| each.node == evidence.lookup.node && each.after.is_none())
        };
        evidence.lookup.parts().iter().any(is_result) || is_deferred()
    }

    /// Whether a lookup waits for a resource of the called module, which keeps its own order.
    fn waits_inside(&self, lookup: NodeId) -> bool {
        let (graph, wait_source) = (self.site.graph(), self.site.wait_source);
        let waits = self.site.root.waits.of(graph, lookup);
        let mut inner = waits.filter(|wait| {
            wait.reason != Reason::Condition && graph.is_below(wait.wait_source, wait_source)
        });
        inner.any(|wait| {
            self.site
                .root
                .flow
                .trigger(wait)
                .is_some_and(|trigger| graph.is_below(trigger, wait_source))
        })
    }

    /// The entries that a read must still follow: those with something that may complete what it
    /// finds, as a policy or a script does.
    fn order(
        &self,
        evidence: &Evidence,
        sources: &[Source],
        claimed: &[NodeId],
        keeps_all: bool,
    ) -> Vec<Target> {
        let graph = self.site.graph();
        let found = || sources.iter().map(|source| source.found.resource);
        let (earlier, later) = (graph.with_ancestors(found()), graph.with_descendants(found()));
        let type_of = |node| graph.item(node).key.type_name.as_str();
        let completes = |maker: NodeId| {
            let is_related =
                found().any(|other| types::are_related(type_of(maker), type_of(other)));
            (later.contains(maker.index()) && (is_related || is_indirect(graph, maker)))
                || ((has_provisioner(graph, maker) || type_of(maker).ends_with("_tag"))
                    && evidence.lookup.shared_words(&self.terms, maker) > 0)
        };
        let entries = self.upstream.entries.iter().filter(|entry| {
            let is_claimed = entry.resources.iter().any(|resource| claimed.contains(resource));
            let mut open =
                entry.resources.iter().filter(|resource| !earlier.contains(resource.index()));
            open.any(|&each| {
                keeps_all || (evidence.makers.contains(&each) && (!is_claimed || completes(each)))
            })
        });
        entries.map(|entry| entry.target.clone()).collect()
    }

    fn substitution(&self, evidence: &Evidence, need: &Need) -> Option<Substitution> {
        let [source] = &need.sources[..] else { return None };
        let substitution =
            Substitution::new(self.site.root, &self.terms, &evidence.lookup, source.clone())?;
        let is_planned = |other| self.lookups.iter().any(|each| each.lookup.node == other);
        let is_possible = substitute::check_defers_no_other(self.site, &substitution, is_planned)
            .is_ok()
            && (substitution.has_configured_value(self.site.graph())
                || self.check_holdable(substitution.lookup).is_ok())
            && substitute::check_deletable(self.site, &substitution).is_ok();
        is_possible.then_some(substitution)
    }

    fn is_held_already(&self, evidence: &Evidence, need: &Need) -> bool {
        let graph = self.site.graph();
        need.order.is_empty()
            && need.sources.iter().all(|source| evidence.is_held_by(graph, source.found.resource))
            && self.check_holdable(evidence.lookup.node).is_ok()
    }

    fn check_unconditional(&self, lookup: NodeId) -> Result<(), Refusal> {
        let graph = self.site.graph();
        match graph.item(lookup).condition() {
            Some(condition) => refuse!(
                "{} has a {}, which makes it wait for everything upstream with or without depends_on",
                graph.address(lookup),
                condition.kind
            ),
            None => Ok(()),
        }
    }

    fn check_holdable(&self, lookup: NodeId) -> Result<(), Refusal> {
        self.check_unconditional(lookup)?;
        self.site.check_feeds_no_instances(lookup)
    }
}

fn found_by(treatment: &Treatment) -> Vec<NodeId> {
    match treatment {
        Treatment::Hold(need) => need.sources.iter().map(|source| source.found.resource).collect(),
        _ => Vec::new(),
    }
}
