//! Ranks the upstream resources by the evidence that a lookup needs them.

use super::Site;
use super::upstream::Upstream;
use crate::evidence::{
    Lookup, Match, Source, Term, Terms, has_provisioner, held_value, path_from, types,
};
use crate::graph::{Graph, NodeId, ScopeId};
use crate::model::Kind;

/// The weights of the kinds of evidence.
const IDENTIFIED: u32 = 200;
const SAME_TYPE: u32 = 60;
const REFERRED_TO: u32 = 20;
const SHARED_WORD: u32 = 15;
const NAMED_BY_ENTRY: u32 = 12;
const SAME_NAME: u32 = 5;

/// Candidates this close to the best are as good as it.
const MARGIN: u32 = 10;

pub(super) struct Candidate {
    pub found: Match,
    score: u32,
}

/// What is known about one lookup.
pub(super) struct Evidence {
    pub lookup: Lookup,
    /// Best first.
    pub candidates: Vec<Candidate>,
    /// The resources that the entries name and that could change its result, evidence or not.
    pub makers: Vec<NodeId>,
}

impl Evidence {
    pub fn new(site: Site, terms: &Terms, upstream: &Upstream, node: NodeId) -> Self {
        let graph = site.graph();
        let mut evidence =
            Self { lookup: Lookup::new(terms, node), candidates: Vec::new(), makers: Vec::new() };
        let sought = &graph.item(node).key.type_name;
        if types::finds_nothing(sought) {
            return evidence;
        }
        let mut named: Vec<NodeId> = upstream.named_resources().collect();
        named.sort();
        let held_for = gate_sources(site, node);
        for resource in upstream.reach.ones().map(|index| NodeId(index as u32)) {
            let is_named = named.binary_search(&resource).is_ok();
            // Skip a resource outside the wait source's module if a data source's own entry never
            // waited for it, or if a rewrite of an outer call already holds the lookup for it.
            if !is_named
                && (!site.is_call() || held_for.contains(&resource))
                && path_from(graph, terms.base, resource).is_none()
            {
                continue;
            }
            match graph.kind(resource) {
                Kind::Unseen if is_named => evidence.makers.push(resource),
                Kind::Resource if upstream.may_exist(site, resource) => {
                    evidence.weigh(site, terms, resource, is_named);
                }
                _ => {}
            }
        }
        evidence.candidates.sort_by_key(|candidate| std::cmp::Reverse(candidate.score));
        evidence
    }

    fn weigh(&mut self, site: Site, terms: &Terms, resource: NodeId, is_named: bool) {
        let (graph, lookup) = (site.graph(), &self.lookup);
        let (sought, made) = (&graph.item(lookup.node).key, &graph.item(resource).key);
        let has_type = types::finds(&sought.type_name, &made.type_name);
        let found = if has_type { lookup.compare(terms, resource) } else { None };
        let runs_commands = has_provisioner(graph, resource);
        let is_maker = runs_commands
            || if has_type {
                found.is_some()
            } else {
                types::can_affect(&made.type_name, &sought.type_name)
            };
        if !is_maker || !(is_named || found.is_some()) {
            return;
        }
        let may_share_words = found.is_some()
            || is_indirect(graph, resource)
            || types::uses_files(&made.type_name)
            || types::are_related(&sought.type_name, &made.type_name);
        let words =
            if may_share_words { lookup.shared_words(terms, resource).min(3) as u32 } else { 0 };
        let is_identified =
            found.as_ref().is_some_and(|found| is_certain(site, terms, lookup, found));
        let weight = |applies: bool, weight: u32| u32::from(applies) * weight;
        let evidence = weight(is_identified, IDENTIFIED)
            + weight(lookup.refers_to(resource), REFERRED_TO)
            + words * SHARED_WORD;
        if is_named {
            self.makers.push(resource);
        }
        // Far upstream, a type alone says little.
        if evidence > 0 || (is_named && found.is_some()) {
            let score = evidence
                + weight(found.is_some(), SAME_TYPE)
                + weight(is_named, NAMED_BY_ENTRY)
                + weight(sought.name == made.name, SAME_NAME);
            self.candidates
                .push(Candidate { found: found.unwrap_or(Match::unproven(resource)), score });
        }
    }

    /// The best candidate and those that are as good. For a listing, all of its type.
    pub fn best(&self, graph: &Graph) -> &[Candidate] {
        let Some(first) = self.candidates.first() else { return &[] };
        let sought = &graph.item(self.lookup.node).key.type_name;
        let is_listed = |other: &Candidate| {
            types::finds_several(sought, &graph.item(other.found.resource).key.type_name)
        };
        let as_good = |other: &&Candidate| other.score + MARGIN > first.score || is_listed(other);
        &self.candidates[..self.candidates.iter().take_while(as_good).count()]
    }

    /// Whether the best candidate is proven, or has the lookup's type while nothing else has and
    /// no script could make such a thing.
    pub fn is_clear(&self, graph: &Graph) -> bool {
        let best = self.best(graph).len();
        let is_rival = |&maker: &NodeId| {
            has_provisioner(graph, maker)
                && self.best(graph).iter().all(|each| each.found.resource != maker)
        };
        let has_type = |candidate: &Candidate| candidate.score >= SAME_TYPE + NAMED_BY_ENTRY;
        self.candidates.first().is_some_and(|first| {
            first.score >= IDENTIFIED
                || (has_type(first)
                    && !self.candidates[best..].iter().any(has_type)
                    && !self.makers.iter().any(is_rival))
        })
    }

    /// The resource that it provably finds.
    pub fn identified(&self) -> Option<NodeId> {
        self.candidates
            .first()
            .filter(|best| best.score >= IDENTIFIED)
            .map(|best| best.found.resource)
    }

    /// Drops the candidates that have only their type to show, and that another lookup finds.
    pub fn concede(&mut self, taken: &[NodeId]) {
        let is_weak = |candidate: &Candidate| candidate.score <= SAME_TYPE + NAMED_BY_ENTRY;
        let has_others = self.makers.iter().any(|maker| !taken.contains(maker));
        self.candidates
            .retain(|each| !(has_others && is_weak(each) && taken.contains(&each.found.resource)));
    }

    /// Whether its arguments already hold a value that the creation of `resource` assigns.
    pub fn is_held_by(&self, graph: &Graph, resource: NodeId) -> bool {
        let schema = hcl_deps_providers::resource(&graph.item(resource).key.type_name);
        let is_assigned = |name: &str| match schema {
            Some(schema) => schema.attribute(name).is_some_and(|known| known.unknown_until_created),
            None => name == "id",
        };
        let holds = |part: &&Term| matches!(part, Term::Attribute(of, name, _) if *of == resource && is_assigned(name));
        self.lookup.parts().iter().any(holds)
    }
}

/// The resources whose values a lookup's wrapper already waits for.
fn gate_sources(site: Site, lookup: NodeId) -> Vec<NodeId> {
    let terms = Terms::new(site.graph(), ScopeId::ROOT);
    let mut sources = Vec::new();
    for (gate, _) in site
        .graph()
        .item(lookup)
        .body()
        .attributes
        .iter()
        .filter_map(|each| held_value(&each.value))
    {
        terms.of(lookup, gate).walk(&mut |part| {
            if let Term::Attribute(resource, ..) = part {
                sources.push(*resource);
            }
        });
    }
    sources
}

/// A name that is just `each.key` equals any name, so it counts only for a key that exists.
fn is_certain(site: Site, terms: &Terms, lookup: &Lookup, found: &Match) -> bool {
    let has_keys = || {
        Source::new(terms, site.wait_source, lookup, found.clone())
            .is_ok_and(|source| source.is_sure())
    };
    found.is_identified && (found.keys.is_empty() || has_keys())
}

/// Whether a resource may create things that have no block of their own.
pub(super) fn is_indirect(graph: &Graph, resource: NodeId) -> bool {
    graph.kind(resource) == Kind::Unseen
        || has_provisioner(graph, resource)
        || types::acts_indirectly(&graph.item(resource).key.type_name)
}
