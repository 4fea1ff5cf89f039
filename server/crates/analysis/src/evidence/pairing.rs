//! Picks the one instance of an upstream resource that each instance of a lookup needs.

use hcl_deps_syntax::{ExprKind, Name, escaped};

use super::terms::path_below;
use super::{Lookup, Match, Term, Terms, compact, path_from, types};
use crate::evaluation::{Binding, binding};
use crate::graph::{NodeId, ScopeId};
use crate::model::{Expr, Index, Kind, is_at_most_one, split_target};

/// A longer expression is not worth repeating in a rewrite.
const MAX_KEY_LENGTH: usize = 200;

/// Why a lookup has no source: a clause in lower case.
pub(crate) struct Unpaired(pub String);

/// A resource, and the way to the wanted instances from the module that is rewritten.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub found: Match,
    /// The calls above the resource, outermost first, then the resource.
    pub steps: Vec<(NodeId, Pick)>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Pick {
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

impl Source {
    /// `wait_source` is the lookup, or the call above it, in the base module of `terms`.
    pub fn new(
        terms: &Terms,
        wait_source: NodeId,
        lookup: &Lookup,
        found: Match,
    ) -> Result<Self, Unpaired> {
        let graph = terms.graph;
        let (read, resource) = (|| graph.address(lookup.node), found.resource);
        let Some(path) = path_from(graph, terms.base, resource) else {
            return Err(Unpaired(format!(
                "{} may need {}, which is outside this module",
                read(),
                graph.address(resource)
            )));
        };
        let pairing = Pairing { terms, wait_source, lookup, found: &found };
        let mut steps = Vec::new();
        for block in path {
            let Some(pick) = pairing.pick(block) else {
                return Err(Unpaired(format!(
                    "{} cannot be paired with one instance of {}, and a value of every instance would still defer it",
                    read(),
                    graph.address(block)
                )));
            };
            steps.push((block, pick));
        }
        Ok(Self { found, steps })
    }

    /// Whether exactly one instance is picked, and exists.
    pub fn is_sure(&self) -> bool {
        self.steps
            .iter()
            .all(|(_, pick)| matches!(pick, Pick::Only | Pick::At { is_sure: true, .. }))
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
        let lookup_type = &graph.item(self.lookup.node).key.type_name;
        let lists = types::finds_several(lookup_type, &item.key.type_name);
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
    fn search(
        &self,
        block: NodeId,
        (all, path, value): &(Term, Vec<String>, Term),
    ) -> Option<String> {
        let is_name = |name: &String| {
            name.starts_with(char::is_alphabetic)
                && name.chars().all(|c| c.is_alphanumeric() || c == '_')
        };
        let all = self
            .spell(block, all)
            .filter(|text| !text.contains("each.") && !text.contains("count."))?;
        let value = match value {
            // The element may be a number or a string, which never equal each other.
            Term::Text(text) if text.parse::<f64>().is_ok() => return None,
            Term::Text(text) => quoted(text),
            _ => self.spell(self.wait_source, value)?,
        };
        let path: String = path
            .iter()
            .map(|name| is_name(name).then(|| format!(".{name}")))
            .collect::<Option<_>>()?;
        (self.terms.graph.scope_of(block) == self.terms.base && !value.contains('?'))
            .then(|| format!("one([for key, item in {all} : key if item{path} == {value}])"))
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
        if !matches!(expr.kind, ExprKind::For(_)) {
            expr.for_each_child(&mut |child| found.push(child));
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

/// Whether every key of `follower` is a key of `block`.
pub(super) fn follows(terms: &Terms, follower: NodeId, block: NodeId) -> bool {
    let meta = |node| terms.graph.item(node).repetition().map(|attribute| &attribute.name);
    let theirs = collections(terms, block, false);
    let mut ours =
        [true, false].into_iter().flat_map(|or_more| collections(terms, follower, or_more));
    meta(follower) == meta(block) && ours.any(|ours| theirs.contains(&ours))
}

/// An expression as written, with what it needs to mean the same.
type Spelling = (ScopeId, Option<NodeId>, String);

/// Ways to write the keys of a block. With `or_more`, also collections that have further keys.
fn collections(terms: &Terms, block: NodeId, or_more: bool) -> Vec<Spelling> {
    const MAX_STEPS: usize = 16;
    let graph = terms.graph;
    let start = graph.item(block).repetition().map(|attribute| (block, &attribute.value));
    let chain = std::iter::successors(start, |&(node, expr)| origin(terms, node, expr, or_more));
    let spell = |(node, expr): (NodeId, &Expr)| {
        let text = keys_as_written(expr, or_more);
        let is_per_instance = text.contains("each.") || text.contains("count.");
        (graph.scope_of(node), is_per_instance.then_some(node), text)
    };
    chain.take(MAX_STEPS).map(spell).collect()
}

/// `{ for a in X : a.name => ... }` has the same keys whatever its names and values are.
fn keys_as_written(expr: &Expr, or_more: bool) -> String {
    if let ExprKind::For(each) = &expr.kind
        && (or_more || each.condition.is_none())
        && let Some(path) = each.key.as_ref().and_then(|key| path_below(key, &each.value_name))
    {
        return format!("{path:?} of {}", compact(&each.collection));
    }
    compact(expr)
}

/// The expression from which another takes its keys.
fn origin<'a>(
    terms: &Terms<'a>,
    node: NodeId,
    expr: &'a Expr,
    or_more: bool,
) -> Option<(NodeId, &'a Expr)> {
    let graph = terms.graph;
    let is_name = |expr: &Expr, name: &Name| expr.to_string() == name.as_str();
    match &expr.kind {
        ExprKind::Call(call)
            if ["toset", "tomap", "keys", "length"].contains(&call.name.as_str()) =>
        {
            Some((node, call.arguments.first()?))
        }
        ExprKind::For(each) if or_more || each.condition.is_none() => {
            is_name(each.key.as_ref()?, each.key_name.as_ref()?).then_some((node, &each.collection))
        }
        // What a rewrite at a call leaves: `[KEYS, module.upstream][0]`.
        ExprKind::Access(list, _) if compact(expr).ends_with("][0]") => {
            Some((node, list.elements().first()?))
        }
        ExprKind::Traversal(root, steps) => {
            let (key, _) = split_target(root, steps).filter(|(_, rest)| rest.is_empty())?;
            let scope = graph.scope_of(node);
            let target = graph.find(scope, &key)?;
            match key.kind {
                Kind::Local => Some((target, &graph.item(target).definition()?.value)),
                Kind::Variable => match binding(graph, target) {
                    Binding::Argument(call, value) if scope != terms.base => Some((call, value)),
                    _ => None,
                },
                _ => Some((target, &graph.item(target).repetition()?.value)),
            }
        }
        _ => None,
    }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", escaped(text))
}
