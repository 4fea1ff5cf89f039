//! Compares what a lookup asks for with the arguments of a resource.

use rustc_hash::FxHashSet;

use super::term::{Likeness, Unifier};
use super::terms::Visit;
use super::{Term, Terms, types};
use crate::graph::{NodeId, Via};
use crate::model::{Block, Expr};

/// The conditions of a data source.
pub(crate) struct Lookup {
    pub node: NodeId,
    pub(super) criteria: Vec<(String, Term)>,
    /// No nested block holds a further condition.
    is_complete: bool,
    pub(super) visits: Vec<Visit>,
}

/// A resource that a lookup's conditions do not rule out.
#[derive(Clone, Debug)]
pub(crate) struct Match {
    pub resource: NodeId,
    /// A name, path or id is the same.
    pub is_identified: bool,
    /// So is every other condition, and the provider.
    pub is_exact: bool,
    /// The instance keys that make it so.
    pub keys: Vec<(NodeId, Term)>,
}

impl Match {
    /// A resource of which nothing is known.
    pub fn unproven(resource: NodeId) -> Self {
        Self { resource, is_identified: false, is_exact: false, keys: Vec::new() }
    }
}

impl Lookup {
    pub fn new(terms: &Terms, node: NodeId) -> Self {
        let item = terms.graph.item(node);
        let mut lookup = Self { node, criteria: Vec::new(), is_complete: true, visits: Vec::new() };
        for attribute in item.body().attributes.iter().filter(|each| !item.is_meta(&each.name)) {
            let term = lookup.evaluate(terms, &attribute.value);
            lookup.criteria.push((attribute.name.to_string(), term));
        }
        for block in item.body().blocks.iter().filter(|block| !item.is_meta(&block.kind)) {
            match lookup.filter(terms, block) {
                Some(criterion) => lookup.criteria.push(criterion),
                None => lookup.add_unnamed(terms, block),
            }
        }
        lookup.criteria.retain(|(_, term)| *term != Term::Null);
        lookup
    }

    fn evaluate(&mut self, terms: &Terms, expr: &Expr) -> Term {
        let term = terms.of(self.node, expr);
        self.visits.extend(terms.take_visits());
        term
    }

    /// An EC2 filter on a tag, with one value.
    fn filter(&mut self, terms: &Terms, block: &Block) -> Option<(String, Term)> {
        let tag = block.body.value("name")?.as_text()?.strip_prefix("tag:")?;
        let [value] = block.body.value("values")?.elements() else { return None };
        let tags = Term::Object(vec![(tag.to_owned(), self.evaluate(terms, value))]);
        (block.kind == "filter").then(|| ("tags".to_owned(), tags))
    }

    fn add_unnamed(&mut self, terms: &Terms, block: &Block) {
        self.is_complete = false;
        for attribute in block.body.attributes.iter().filter(|_| block.kind != "dynamic") {
            let term = self.evaluate(terms, &attribute.value);
            self.criteria.push((String::new(), term));
        }
    }

    /// Every term in its conditions.
    pub fn parts(&self) -> Vec<&Term> {
        let mut parts = Vec::new();
        self.criteria.iter().for_each(|(_, term)| term.walk(&mut |part| parts.push(part)));
        parts
    }

    pub fn is_null(&self, argument: &str) -> bool {
        self.criteria.iter().all(|(name, _)| name != argument)
    }

    pub fn refers_to(&self, resource: NodeId) -> bool {
        self.visits.iter().any(|visit| visit.block == resource)
    }

    /// `None` if the resource, whose type the lookup finds, is provably not what it finds.
    pub fn compare(&self, terms: &Terms, resource: NodeId) -> Option<Match> {
        let attribute = |name: &str| terms.attribute(resource, name);
        let (graph, open) = (terms.graph, terms.repeated_blocks(resource));
        let type_name = &graph.item(resource).key.type_name;
        let mut unifier = Unifier { open: &open, keys: Vec::new() };
        let (mut is_identified, mut is_exact) = (false, self.is_complete);
        for (name, sought) in self.criteria.iter().filter(|(name, _)| !name.is_empty()) {
            // `key_id = aws_kms_key.a.arn` names the key by another attribute.
            let name = match sought {
                Term::Attribute(of, own, _)
                    if *of == resource && types::identifies(type_name, name) =>
                {
                    own
                }
                _ => name.as_str(),
            };
            let likeness = match name {
                "filename" => compare_paths(&mut unifier, sought, &attribute(name)),
                _ => unifier.compare(sought, &attribute(name)),
            };
            let has_name_tag =
                matches!(sought, Term::Object(tags) if tags.iter().any(|(tag, _)| tag == "Name"));
            match likeness {
                Likeness::Differs if may_be_spelled_otherwise(name, sought) => is_exact = false,
                Likeness::Differs => return None,
                Likeness::Unknown => is_exact = false,
                Likeness::Same => {
                    is_identified |= has_name_tag || types::identifies(type_name, name)
                }
            }
        }
        // A search for the instance fits any value, and so proves nothing.
        is_identified &= !unifier.keys.iter().any(|(_, key)| matches!(key, Term::KeyWhere(_)));
        let is_elsewhere = |place| self.is_null(place) && terms.sets(resource, place);
        is_exact &= is_identified
            && !["region", "project", "namespace"].into_iter().any(is_elsewhere)
            && same_provider(terms, self.node, resource);
        Some(Match { resource, is_identified, is_exact, keys: unifier.keys })
    }

    /// How many words of its constant texts, and how many of its computed names, a resource has too.
    pub fn shared_words(&self, terms: &Terms, resource: NodeId) -> usize {
        let (mut values, mut bodies) = (Vec::new(), vec![terms.graph.item(resource).body()]);
        while let Some(body) = bodies.pop() {
            bodies.extend(body.blocks.iter().map(|block| &block.body));
            values.extend(body.attributes.iter().map(|each| terms.of(resource, &each.value)));
        }
        let own = || self.criteria.iter().map(|(_, term)| term);
        let is_shared_name = |term: &&Term| matches!(term, Term::Join(_)) && values.contains(term);
        words(own()).intersection(&words(&values)).count() + own().filter(is_shared_name).count()
    }
}

/// An id may be an ARN or an alias, and a version may be a stage.
fn may_be_spelled_otherwise(name: &str, sought: &Term) -> bool {
    name.ends_with("_id") || name.contains("version") || *sought == Term::text("latest")
}

/// Of a path only the last name is a word, since many files share a directory.
fn words<'a>(terms: impl IntoIterator<Item = &'a Term>) -> FxHashSet<&'a str> {
    let mut words = FxHashSet::default();
    for term in terms {
        term.walk(&mut |part| {
            let Term::Text(text) = part else { return };
            let all = text.split(|c: char| !c.is_alphanumeric() && !"._-/".contains(c));
            let names = all.filter_map(|path| path.rsplit('/').next());
            words
                .extend(names.filter(|word| word.len() >= 4 && !matches!(*word, "true" | "false")));
        });
    }
    words
}

fn same_provider(terms: &Terms, a: NodeId, b: NodeId) -> bool {
    let graph = terms.graph;
    let provider = |node| {
        let edge = graph.dependencies(node).iter().find(|edge| edge.via == Via::Provider);
        // Without a block, as in a module that is analysed alone, only the alias tells.
        edge.map(|edge| edge.node).ok_or_else(|| graph.item(node).provider().alias)
    };
    let is_keyed =
        |node| graph.item(node).meta("provider").is_some_and(|p| p.value.to_string().contains('['));
    provider(a) == provider(b) && !is_keyed(a) && !is_keyed(b)
}

/// Paths that start differently may lead to one file, unless both are plainly relative.
fn compare_paths(unifier: &mut Unifier, sought: &Term, made: &Term) -> Likeness {
    let (sought, made) = (normal_path(sought), normal_path(made));
    let is_relative = |path: &Term| match path.clone().into_parts().first() {
        Some(Term::Text(start)) => !start.starts_with(['/', '~', '.']) && !start.contains(':'),
        _ => false,
    };
    let last_name = |path: &Term| {
        let mut parts = path.clone().into_parts();
        let is_divided = |part: &Term| matches!(part, Term::Text(text) if text.contains('/'));
        parts.drain(..parts.iter().rposition(is_divided).unwrap_or(0));
        if let Some(Term::Text(first)) = parts.first_mut() {
            first.drain(..first.rfind('/').map_or(0, |slash| slash + 1));
        }
        Term::join(parts)
    };
    match unifier.compare(&sought, &made) {
        Likeness::Differs if !is_relative(&sought) || !is_relative(&made) => {
            let mut names = Unifier { open: &[], keys: Vec::new() };
            names.compare(&last_name(&sought), &last_name(&made)).min(Likeness::Unknown)
        }
        likeness => likeness,
    }
}

/// Without `abspath`, and without `.` and `..` in its constant start.
pub(super) fn normal_path(path: &Term) -> Term {
    let mut parts = path.clone().into_parts();
    if let Term::Apply(function, arguments) = &parts[0]
        && let ("abspath", [inner]) = (function.as_str(), &arguments[..])
    {
        parts[0] = inner.clone();
        return normal_path(&Term::join(parts));
    }
    if let Term::Text(start) = &mut parts[0]
        && let Some((directory, rest)) = start.rsplit_once('/')
    {
        let mut names: Vec<&str> = Vec::new();
        for name in directory.split('/').filter(|name| *name != ".") {
            match names.last() {
                Some(&last) if name == ".." && last != ".." => drop(names.pop()),
                _ => names.push(name),
            }
        }
        names.push(rest);
        *start = names.join("/");
    }
    Term::join(parts)
}
