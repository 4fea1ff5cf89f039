//! Picks the one instance of an upstream resource that each instance of a lookup needs.

use hcl_deps_config::model::{Expr, Index, is_at_most_one, split_target};
use hcl_deps_knowledge::type_names;
use hcl_deps_syntax::{ExprKind, escaped};

use super::keys::{follows, varies_by_instance};
use super::{Lookup, Match, Term, Terms, path_from};
use crate::graph::NodeId;

/// A longer expression is not worth repeating in a rewrite.
const MAX_KEY_LENGTH: usize = 200;

/// A resource, and the way to the wanted instances from the module that is rewritten.
#[derive(Clone, Debug)]
pub struct Source {
    pub found: Match,
    /// The calls above the resource, outermost first, then the resource.
    pub steps: Vec<(NodeId, Pick)>,
    /// The lookup's own conditions pick these instances, and could be met by no other.
    pub is_paired_by_proof: bool,
    /// Each block with a switch is known to be switched on.
    pub is_switched_on: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Pick {
    /// The block has no `count` or `for_each`.
    Only,
    /// Its `count` is 0 or 1.
    IfAny,
    /// The lookup lists all of them.
    All,
    At {
        /// An expression for the block that is rewritten, or with `in_lookup` for the lookup.
        key: String,
        in_lookup: bool,
        /// That instance exists whenever the key is evaluated.
        is_sure: bool,
    },
}

impl Pick {
    pub fn is_in_lookup(&self) -> bool {
        matches!(self, Self::At { in_lookup: true, .. })
    }
}

impl Source {
    /// `wait_source` is the lookup, or the call above it, in the base module of `terms`. The error
    /// is a clause in lower case.
    pub fn new(
        terms: &Terms,
        wait_source: NodeId,
        lookup: &Lookup,
        found: Match,
    ) -> Result<Self, String> {
        let graph = terms.graph;
        let names = |block| (graph.address(lookup.node), graph.address(block));
        let Some(path) = path_from(graph, terms.base, found.resource) else {
            let (read, resource) = names(found.resource);
            return Err(format!("{read} may need {resource}, which is outside this module"));
        };
        let pairing = Pairing { terms, wait_source, lookup, found: &found };
        let mut steps = Vec::new();
        for block in path {
            let Some(pick) = pairing.pick(block) else {
                let (read, block) = names(block);
                return Err(format!(
                    "{read} cannot be paired with one instance of {block}, and a value of every instance would still defer it"
                ));
            };
            steps.push((block, pick));
        }
        let is_proven = |(block, pick): &(NodeId, Pick)| match pick {
            Pick::At { is_sure, .. } => {
                let is_bound = found.keys.iter().any(|(bound, _)| bound == block);
                is_bound && (*is_sure || found.has_unique_keys)
            }
            _ => true,
        };
        let is_paired_by_proof = steps.iter().all(is_proven);
        Ok(Self { found, steps, is_paired_by_proof, is_switched_on: false })
    }

    /// Whether it stands for all instances of one block, in calls that have one each.
    pub fn is_whole_block(&self) -> bool {
        let mut picks = self.steps.iter().rev().map(|(_, pick)| pick);
        picks.next() == Some(&Pick::All) && picks.all(|pick| *pick == Pick::Only)
    }

    /// Whether exactly one instance is picked, and exists.
    pub fn is_sure(&self) -> bool {
        self.steps.iter().all(|(_, pick)| match pick {
            Pick::Only => true,
            Pick::IfAny => self.is_switched_on,
            Pick::At { is_sure, .. } => *is_sure,
            Pick::All => false,
        })
    }
}

struct Pairing<'a> {
    terms: &'a Terms<'a>,
    wait_source: NodeId,
    lookup: &'a Lookup,
    found: &'a Match,
}

impl Pairing<'_> {
    fn pick(&self, block: NodeId) -> Option<Pick> {
        let (graph, item) = (self.terms.graph, self.terms.graph.item(block));
        if item.repetition().is_none() {
            return item.lifecycle("enabled").is_none().then_some(Pick::Only);
        }
        let lookup_type = graph.type_name(self.lookup.node);
        let lists = type_names::finds_several(lookup_type, &item.key.type_name);
        let visited = self.lookup.visits.iter().filter(|visit| visit.block == block);
        let visited = only(visited.filter_map(|visit| visit.key.clone()));
        match self.found.keys.iter().find(|(bound, _)| *bound == block) {
            Some((_, Term::KeyWhere(search))) if visited.is_none() => {
                if let Some(key) = self.search(block, search) {
                    return Some(Pick::At { key, in_lookup: false, is_sure: false });
                }
            }
            None | Some((_, Term::KeyWhere(_))) => {}
            Some((_, key)) => return self.at(block, key).or_else(|| self.if_any(block)),
        }
        let mut followers = self.terms.repeated_blocks(self.lookup.node).into_iter().rev();
        visited
            .or_else(|| self.key_in_wait_source(block))
            .or_else(|| followers.find(|&each| follows(self.terms, each, block)).map(Term::Key))
            .and_then(|key| self.at(block, &key))
            .or_else(|| self.if_any(block))
            .or(lists.then_some(Pick::All))
    }

    /// An expression for the key of the instance that was made from the element with a value.
    fn search(&self, block: NodeId, search: &(Term, Vec<String>, Term)) -> Option<String> {
        let (all, path, value) = search;
        let is_name = |name: &String| {
            name.starts_with(char::is_alphabetic)
                && name.chars().all(|c| c.is_alphanumeric() || c == '_')
        };
        let all = self.spell(block, all).filter(|text| !varies_by_instance(text))?;
        let has_named_keys = self.terms.graph.item(self.wait_source).meta("for_each").is_some();
        // The element may be a number and the value a string, which never equal each other.
        let value = match value {
            Term::Text(text) => quoted(text),
            _ if *value == Term::Key(self.wait_source) && has_named_keys => "each.key".into(),
            _ => format!("tostring({})", self.spell(self.wait_source, value)?),
        };
        let steps = path.iter().map(|name| is_name(name).then(|| format!(".{name}")));
        let path: String = steps.collect::<Option<_>>()?;
        (self.terms.graph.scope_of(block) == self.terms.base).then(|| {
            format!("one([for key, item in {all} : key if tostring(item{path}) == {value}])")
        })
    }

    fn if_any(&self, block: NodeId) -> Option<Pick> {
        is_at_most_one(&self.terms.graph.item(block).meta("count")?.value, &|_| false)
            .then_some(Pick::IfAny)
    }

    /// The key by which the wait source itself refers to a block, if it uses just one.
    fn key_in_wait_source(&self, block: NodeId) -> Option<Term> {
        let references = self.terms.graph.references(self.wait_source);
        let keyed = references.filter(|(reference, named)| {
            *named == Some(block) && matches!(reference.index, Index::Literal | Index::Computed)
        });
        let spans: Vec<_> = keyed.map(|(reference, _)| reference.at).collect();
        let keys = expressions(self.terms, self.wait_source).into_iter().filter_map(|expr| {
            let ExprKind::Traversal(root, steps) = &expr.kind else { return None };
            let key = split_target(root, steps)?.1.first()?.key()?;
            spans.contains(&expr.at).then(|| self.terms.of(self.wait_source, key))
        });
        only(keys)
    }

    fn at(&self, block: NodeId, key: &Term) -> Option<Pick> {
        let is_sure = match key {
            Term::Key(follower) if follows(self.terms, *follower, block) => true,
            Term::Text(text) if has_constant_key(self.terms, block, text) => true,
            _ => (self.lookup.visits.iter()).any(|visit| {
                visit.block == block && visit.is_sure && visit.key.as_ref() == Some(key)
            }),
        };
        let counts = self.terms.graph.item(block).meta("count").is_some();
        let (key, in_lookup) = match key {
            Term::Text(text) if counts => (text.parse::<u32>().ok()?.to_string(), false),
            Term::Text(text) => (quoted(text), false),
            _ => (self.spell(self.wait_source, key).map(|key| (key, false)))
                .or_else(|| self.spell(self.lookup.node, key).map(|key| (key, true)))?,
        };
        Some(Pick::At { key, in_lookup, is_sure })
    }

    /// An expression for `term` in the block of `node`.
    fn spell(&self, node: NodeId, term: &Term) -> Option<String> {
        if *term == Term::Key(node) {
            let counts = self.terms.graph.item(node).meta("count").is_some();
            return Some(if counts { "count.index" } else { "each.key" }.to_owned());
        }
        let equal =
            expressions(self.terms, node).into_iter().filter(|e| self.terms.of(node, e) == *term);
        let texts = equal.map(Expr::to_string).filter(|text| text.len() <= MAX_KEY_LENGTH);
        texts.min_by_key(String::len).or_else(|| {
            // A template of parts that each have an expression here.
            let Term::Join(parts) = term else { return None };
            let part = |part: &Term| match part {
                Term::Text(text) => Some(escaped(text)).filter(|text| !text.ends_with('$')),
                _ => Some(format!("${{{}}}", self.spell(node, part)?)),
            };
            Some(format!("\"{}\"", parts.iter().map(part).collect::<Option<String>>()?))
        })
    }
}

/// The expressions in a block that mean the same anywhere in it.
fn expressions<'a>(terms: &Terms<'a>, node: NodeId) -> Vec<&'a Expr> {
    let body = terms.graph.item(node).body();
    let nested =
        body.blocks.iter().filter(|block| block.kind != "dynamic").map(|block| &block.body);
    let attributes = std::iter::once(body).chain(nested).flat_map(|body| &body.attributes);
    let mut found: Vec<&Expr> = attributes.map(|attribute| &attribute.value).collect();
    let mut next = 0;
    while let Some(&expr) = found.get(next) {
        match &expr.kind {
            ExprKind::For(each) => found.push(&each.collection),
            _ => expr.for_each_child(&mut |child| found.push(child)),
        }
        next += 1;
    }
    found
}

fn only(mut terms: impl Iterator<Item = Term>) -> Option<Term> {
    let first = terms.next()?;
    terms.all(|other| other == first).then_some(first)
}

fn has_constant_key(terms: &Terms, block: NodeId, key: &str) -> bool {
    let Some(repetition) = terms.graph.item(block).repetition() else { return false };
    match terms.of(block, &repetition.value) {
        Term::Text(count) => {
            matches!((key.parse::<u32>(), count.parse::<u32>()), (Ok(key), Ok(count)) if key < count)
        }
        Term::List(keys) => keys.contains(&Term::text(key)),
        Term::Object(items) => items.iter().any(|(name, _)| name == key),
        _ => false,
    }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", escaped(text))
}
