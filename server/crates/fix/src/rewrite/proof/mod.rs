//! What is certain about each lookup of a wait source. Nothing here guesses or edits.
//!
//! In a module whose call waits for one `aws_vpc` with the tag `Name = "main"`:
//!
//! ```hcl
//! # It has no creator, so it may be read at plan.
//! data "aws_region" "here" {}
//!
//! # The VPC meets its every condition, so it finds that or fails.
//! data "aws_vpc" "main" {
//!   tags = { Name = "main" }
//! }
//!
//! # The VPC may be its creator, as each has a default group, and nothing more is certain.
//! data "aws_security_group" "default" {
//!   name = "default"
//! }
//! ```

pub mod callers;
pub mod creators;
pub mod timing;

use hcl_deps_config::model::Kind;
use hcl_deps_knowledge::lookups::{self, Handle};
use hcl_deps_knowledge::type_names;
use hcl_deps_semantics::evidence::{
    Lookup, Match, Pick, Source, Substitution, Term, Terms, path_from,
};
use hcl_deps_semantics::flow::Presence;
use hcl_deps_semantics::graph::{Graph, NodeId};

use super::Site;
use crate::{Refusal, refuse};
use creators::{Creator, OtherCallers};

/// Every lookup is weighed against every upstream resource.
const MAX_LOOKUPS: usize = 500;

pub struct Proof {
    pub lookup: Lookup,
    pub creators: Vec<Creator>,
    /// Another caller of the wait source's module, seen or not, may bring a further creator.
    pub has_unseen_creators: bool,
    /// The instance that it is sure to find.
    pub found: Option<Source>,
    /// Every plan that defers it fails, so reading it at plan loses no plan that worked.
    pub is_needed_at_plan: bool,
}

pub struct Proofs<'a> {
    pub site: Site<'a>,
    pub terms: Terms<'a>,
    /// A lookup comes after those that it takes arguments from.
    pub all: Vec<Proof>,
    /// The wait source is in one root and one call only, so a block that is switched on or off here
    /// is so for every user of the edited source.
    trusts_switches: bool,
}

impl<'a> Proofs<'a> {
    pub fn new(site: Site<'a>) -> Result<Self, Refusal> {
        let (graph, wait_source) = (site.graph(), site.wait_source);
        let trusts_switches = site.instances().nth(1).is_none();
        let terms = Terms::new(graph, site.scope());
        let mut proofs = Self { site, terms, all: Vec::new(), trusts_switches };
        let is_lookup = |&node: &NodeId| graph.kind(node) == Kind::Data && proofs.may_exist(node);
        let mut nodes = Vec::from_iter(graph.with_contents(wait_source).filter(is_lookup));
        if nodes.len() > MAX_LOOKUPS {
            refuse!("it covers more than {MAX_LOOKUPS} lookups");
        }
        if nodes.len() > 1 {
            let order = graph.dependency_order().iter().copied();
            nodes = order.filter(|node| nodes.binary_search(node).is_ok()).collect();
        }
        let elsewhere = OtherCallers::new(site);
        let names_variable =
            graph.item(wait_source).entries().any(|e| e.target.kind == Kind::Variable);
        let mut fed_blocks = Vec::new();
        for node in nodes {
            let (lookup, sought) = (Lookup::new(&proofs.terms, node), graph.type_name(node));
            let mut fed = timing::always_unknown_instances(site.root, node);
            // A block outside the module needs it for this caller, but perhaps not for the next.
            let is_fed_by = |(other, same): (Site, _)| {
                !timing::always_unknown_instances(other.root, same).is_empty()
            };
            let is_inside = |&block: &NodeId| path_from(graph, proofs.terms.base, block).is_some();
            if !fed.is_empty()
                && !fed.iter().any(is_inside)
                && !site.counterparts(node).all(is_fed_by)
            {
                fed.clear();
            }
            let is_fed = |&block: &NodeId| graph.is_within(node, block);
            let mut proof = Proof {
                creators: creators::of(site, &proofs.terms, &lookup, |each| proofs.may_exist(each)),
                has_unseen_creators: elsewhere.has_creator(sought)
                    || (names_variable && !lookups::finds_nothing(sought)),
                is_needed_at_plan: !fed.is_empty() || fed_blocks.iter().any(is_fed),
                found: None,
                lookup,
            };
            fed_blocks.extend(fed);
            proof.found = proofs.sure_match(&proof);
            let has_same_id = lookups::returns_the_same(sought, "id");
            if let Some(source) = proof.found.as_ref().filter(|_| has_same_id) {
                proofs.terms.identify(node, source.found.resource, &source.found.keys);
            }
            proofs.all.push(proof);
        }
        Ok(proofs)
    }

    fn may_exist(&self, node: NodeId) -> bool {
        !self.trusts_switches || self.site.root.flow.is_live(node)
    }

    /// The way to the instances of a resource that a lookup needs.
    pub fn source(&self, proof: &Proof, found: Match) -> Result<Source, Refusal> {
        let (graph, wait_source) = (self.site.graph(), self.site.wait_source);
        if graph.is_below(found.resource, wait_source) {
            let (read, resource) =
                (graph.address(proof.lookup.node), graph.address(found.resource));
            refuse!("{read} may find {resource}, for which it does not wait");
        }
        let mut source =
            Source::new(&self.terms, wait_source, &proof.lookup, found).map_err(Refusal)?;
        let is_on = |(block, pick): &(NodeId, Pick)| {
            *pick != Pick::IfAny || self.site.root.flow.presence(*block) == Presence::Always
        };
        source.is_switched_on = self.trusts_switches && source.steps.iter().all(is_on);
        Ok(source)
    }

    /// A match that leaves the lookup nothing else to find, if the instance exists.
    fn settles(&self, proof: &Proof, found: &Match) -> bool {
        let graph = self.site.graph();
        let sought = graph.type_name(proof.lookup.node);
        let fails_on_two = matches!(lookups::handle(sought), Some(Handle::Id(_)))
            && proof.lookup.conditions().next().is_some();
        found.meets_all
            && (found.is_identified || found.searches() || fails_on_two || self.lists(proof, found))
            && !creators::ignores_a_condition(graph, &proof.lookup, found.resource)
    }

    pub fn lists(&self, proof: &Proof, found: &Match) -> bool {
        let type_of = |node| &self.site.graph().item(node).key.type_name;
        type_names::finds_several(type_of(proof.lookup.node), type_of(found.resource))
    }

    fn sure_match(&self, proof: &Proof) -> Option<Source> {
        let mut matches = Vec::from_iter(proof.creators.iter().filter_map(|it| it.found.clone()));
        if matches.is_empty() {
            matches = self.matching_siblings(proof);
        }
        matches.retain(|found| self.settles(proof, found) && !self.lists(proof, found));
        let exact = matches.into_iter().map(|found| Match { is_exact: true, ..found });
        let mut sure = exact.filter_map(|it| self.source(proof, it).ok()).filter(Source::is_sure);
        sure.next().filter(|_| sure.next().is_none())
    }

    /// The resources beside a lookup that it may find, although it does not wait for them. Those that
    /// it finds by name are for `lookup-of-managed-resource`.
    fn matching_siblings(&self, proof: &Proof) -> Vec<Match> {
        let (graph, lookup) = (self.site.graph(), proof.lookup.node);
        let sought = graph.type_name(lookup);
        if self.site.is_call() || !matches!(lookups::handle(sought), Some(Handle::Id(_))) {
            return Vec::new();
        }
        let later = graph.with_descendants([lookup]);
        let siblings = graph.members(self.site.scope()).filter(|&node| {
            graph.kind(node) == Kind::Resource
                && graph.type_name(node) == sought
                && !later.contains(node.index())
                && self.may_exist(node)
        });
        siblings.filter_map(|node| proof.lookup.compare(&self.terms, node)).collect()
    }

    /// The resource whose creation assigns the id by which alone a lookup searches.
    fn assigner_of_its_id(&self, proof: &Proof) -> Option<Source> {
        let graph = self.site.graph();
        let Handle::Id(argument) = lookups::handle(graph.type_name(proof.lookup.node))? else {
            return None;
        };
        let conditions = Vec::from_iter(proof.lookup.conditions());
        let [(tested, Term::Attribute(resource, name, _))] = conditions[..] else { return None };
        (tested == argument && is_assigned(graph, *resource, name)).then_some(())?;
        self.source(proof, Match::unproven(*resource)).ok()
    }

    /// The one resource of its own type that a lookup seems to find, where that is not sure.
    pub fn likely_match(&self, proof: &Proof) -> Option<Source> {
        let is_named = |found: &&Match| {
            found.meets_all || found.is_identified || proof.lookup.refers_to(found.resource)
        };
        let mut named = proof.creators.iter().filter_map(|it| it.found.as_ref()).filter(is_named);
        let found = named.next().filter(|it| named.next().is_none() && !it.is_selected_from)?;
        self.source(proof, found.clone()).ok()
    }

    /// The instances whose creation is all that a lookup can be waiting for: the one that it is sure
    /// to find, or else those of each of its creators that would meet its conditions.
    pub fn needed(&self, proof: &Proof) -> Result<Vec<Source>, Refusal> {
        let graph = self.site.graph();
        let read = graph.address(proof.lookup.node);
        if let Some(found) = proof.found.clone().or_else(|| self.assigner_of_its_id(proof)) {
            return Ok(vec![found]);
        }
        if proof.has_unseen_creators || proof.creators.is_empty() {
            refuse!("nothing here is known to make what {read} finds");
        }
        let source = |creator: &Creator| {
            let name = graph.address(creator.node);
            if graph.kind(creator.node) == Kind::Unseen {
                refuse!("{read} may need something in {name}, whose source is not on disk");
            }
            let is_plain = !creators::is_script(graph, creator.node);
            let Some(found) =
                creator.found.clone().filter(|it| is_plain && self.settles(proof, it))
            else {
                refuse!("nothing shows whether {name} makes what {read} finds");
            };
            match self.source(proof, found)? {
                source if source.is_paired_by_proof => Ok(source),
                _ => refuse!("nothing shows which instance of {name} {read} finds"),
            }
        };
        proof.creators.iter().map(source).collect()
    }

    pub fn substitution(
        &self,
        proof: &Proof,
        found: Option<Source>,
    ) -> Result<Substitution, Refusal> {
        let graph = self.site.graph();
        let read = graph.address(proof.lookup.node);
        let Some(found) = found else {
            refuse!("{read} is not sure to find one managed resource");
        };
        let resource = graph.address(found.found.resource);
        Substitution::new(self.site.root, &self.terms, &proof.lookup, found)
            .ok_or_else(|| Refusal(format!("{resource} may not have all that is read from {read}")))
    }
}

/// Whether an attribute is unknown until its resource is created, unless it is configured.
pub fn is_assigned(graph: &Graph, resource: NodeId, name: &str) -> bool {
    graph.kind(resource) == Kind::Resource
        && match graph.type_facts(resource).schema {
            Some(schema) => schema.attribute(name).is_some_and(|it| it.unknown_until_created),
            None => name == "id",
        }
}
