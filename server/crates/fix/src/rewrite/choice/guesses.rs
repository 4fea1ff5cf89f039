//! Ranks the creators of a lookup by how likely it is to need each. A guess only suggests a choice.

use hcl_deps_config::model::Kind;
use hcl_deps_knowledge::type_names;
use hcl_deps_semantics::evidence::{Match, Source};
use hcl_deps_semantics::graph::NodeId;

use crate::rewrite::proof::creators::is_script;
use crate::rewrite::proof::{Proof, Proofs};
use crate::rewrite::upstream::Target;

/// The weights of the kinds of evidence.
const MEETS_ALL: u32 = 200;
const REFERRED_TO: u32 = 40;
const SHARED_WORD: u32 = 30;
const SAME_TYPE: u32 = 20;
const NAMED_BY_ENTRY: u32 = 8;
const SCRIPT: u32 = 2;
const SAME_NAME: u32 = 1;

/// Of the creators, so many are compared word by word.
const MAX_WEIGHED: usize = 200;

pub struct Guess {
    pub source: Source,
    /// More than its type or its place speaks for it.
    pub is_likely: bool,
    /// The lookup has its name, or refers to it.
    pub is_named: bool,
}

/// Best first. Only creators that an entry names, or that have the lookup's type.
pub fn ranked(proofs: &Proofs, proof: &Proof) -> Vec<Guess> {
    let (graph, lookup) = (proofs.site.graph(), &proof.lookup);
    let named: Vec<NodeId> =
        Target::awaited(proofs.site).iter().flat_map(|t| t.resources(proofs.site)).collect();
    let sought = &graph.item(lookup.node).key;
    let creators =
        proof.creators.iter().filter(|creator| graph.kind(creator.node) == Kind::Resource);
    let near = creators.filter(|creator| creator.found.is_some() || named.contains(&creator.node));
    let weighed = near.take(MAX_WEIGHED).filter_map(|creator| {
        let made = &graph.item(creator.node).key;
        let is_related = creator.found.is_some()
            || is_script(graph, creator.node)
            || type_names::uses_files(&made.type_name)
            || (!proofs.site.is_call()
                && type_names::are_related(&sought.type_name, &made.type_name));
        let words =
            if is_related { lookup.shared_words(&proofs.terms, creator.node).min(3) } else { 0 };
        let found = creator.found.clone().unwrap_or(Match::unproven(creator.node));
        let weight = |applies: bool, weight: u32| u32::from(applies) * weight;
        let evidence = weight(found.meets_all || found.is_identified, MEETS_ALL)
            + weight(is_related && lookup.refers_to(creator.node), REFERRED_TO)
            + words as u32 * SHARED_WORD;
        let is_named = found.meets_all
            || found.is_identified
            || (creator.found.is_some() && lookup.refers_to(creator.node));
        let score = evidence
            + weight(creator.found.is_some(), SAME_TYPE)
            + weight(named.contains(&creator.node), NAMED_BY_ENTRY)
            + weight(is_script(graph, creator.node), SCRIPT)
            + weight(sought.name == made.name, SAME_NAME);
        // In a module, something of another kind is as likely to be there for the resources.
        (is_related || !proofs.site.is_call()).then_some(())?;
        let source = proofs.source(proof, found).ok()?;
        Some((score, Guess { source, is_likely: evidence > 0, is_named }))
    });
    let mut weighed = Vec::from_iter(weighed);
    weighed.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
    weighed.into_iter().map(|(_, guess)| guess).collect()
}
