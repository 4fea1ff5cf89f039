//! Compares what a lookup asks for with the arguments of a resource.

use hcl_deps_config::model::{Block, Body, Expr};
use hcl_deps_knowledge::{lists, lookups, type_names};
use rustc_hash::FxHashSet;

use super::term::{Likeness, Unifier};
use super::terms::Visit;
use super::{Term, Terms};
use crate::graph::NodeId;

/// The conditions of a data source.
pub struct Lookup {
    pub node: NodeId,
    pub(super) criteria: Vec<(String, Term)>,
    /// No nested block holds a further condition.
    is_complete: bool,
    pub(super) visits: Vec<Visit>,
    /// A rewrite has made it wait for what it finds, and so it was kept on purpose.
    pub is_held: bool,
}

/// A resource that a lookup's conditions do not rule out.
#[derive(Clone, Debug)]
pub struct Match {
    pub resource: NodeId,
    /// A name, path or id is the same.
    pub is_identified: bool,
    /// It meets every condition, and has the same provider.
    pub meets_all: bool,
    /// Both, so that the lookup can find nothing else.
    pub is_exact: bool,
    /// The instance keys that make it so.
    pub keys: Vec<(NodeId, Term)>,
    /// No other keys do.
    pub has_unique_keys: bool,
    /// The lookup asks for one version of it.
    pub is_selected_from: bool,
}

impl Match {
    /// A resource of which nothing is known.
    pub fn unproven(resource: NodeId) -> Self {
        let (is_identified, meets_all, is_exact, keys, has_unique_keys, is_selected_from) =
            Default::default();
        Self {
            resource,
            is_identified,
            meets_all,
            is_exact,
            keys,
            has_unique_keys,
            is_selected_from,
        }
    }

    /// Whether an instance is searched for, which fits any value and so shows no identity.
    pub fn searches(&self) -> bool {
        self.keys.iter().any(|(_, key)| matches!(key, Term::KeyWhere(_)))
    }
}

impl Lookup {
    pub fn new(terms: &Terms, node: NodeId) -> Self {
        let item = terms.graph.item(node);
        let (criteria, visits) = Default::default();
        let mut lookup = Self { node, criteria, is_complete: true, visits, is_held: false };
        for attribute in item.body().attributes.iter().filter(|each| !item.is_meta(&each.name)) {
            let term = lookup.evaluate(terms, &attribute.value);
            lookup.criteria.push((attribute.name.to_string(), term));
        }
        let is_condition = |block: &&Block| !item.is_meta(&block.kind) && block.kind != "timeouts";
        for block in item.body().blocks.iter().filter(is_condition) {
            lookup.add_block(terms, block);
        }
        lookup.criteria.retain(|(_, term)| *term != Term::Null);
        lookup
    }

    fn evaluate(&mut self, terms: &Terms, expr: &Expr) -> Term {
        let term = terms.of(self.node, expr);
        self.visits.extend(terms.take_visits());
        self.is_held |= terms.saw_hold();
        term
    }

    fn add_block(&mut self, terms: &Terms, block: &Block) {
        let mut filter = Some(&block.body).filter(|_| block.kind == "filter");
        if block.kind == "dynamic" && block.labels.first().is_some_and(|label| label == "filter") {
            match block.body.value("for_each").map(|each| self.evaluate(terms, each)) {
                Some(Term::List(all)) if all.is_empty() => return,
                Some(Term::List(all)) if all.len() == 1 => {
                    filter = block.body.blocks_of("content").next().map(|content| &content.body);
                }
                _ => {}
            }
        }
        match filter.and_then(|filter| self.filter(terms, filter)) {
            Some(criterion) => self.criteria.push(criterion),
            None => self.add_unnamed(terms, block),
        }
    }

    /// An EC2 filter with one value, as the argument of the resource that it tests.
    fn filter(&mut self, terms: &Terms, filter: &Body) -> Option<(String, Term)> {
        let name = filter.value("name")?.as_text()?;
        let [value] = filter.value("values")?.elements() else { return None };
        let (argument, tag) = tested_by_filter(name)?;
        let sought = self.evaluate(terms, value);
        Some(match tag {
            Some(tag) => (argument, Term::Object(vec![(tag.to_owned(), sought)])),
            None => (argument, sought),
        })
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

    /// The arguments of a resource that its conditions test, each with the value that is sought.
    pub fn conditions(&self) -> impl Iterator<Item = (&str, &Term)> {
        self.criteria.iter().map(|(name, term)| (name.as_str(), term))
    }

    pub(crate) fn is_null(&self, argument: &str) -> bool {
        self.criteria.iter().all(|(name, _)| name != argument)
    }

    pub fn refers_to(&self, resource: NodeId) -> bool {
        self.visits.iter().any(|visit| visit.block == resource)
    }

    /// `None` if the resource, whose type the lookup finds, is provably not what it finds.
    pub fn compare(&self, terms: &Terms, resource: NodeId) -> Option<Match> {
        let attribute = |name: &str| terms.attribute(resource, name);
        let (graph, open) = (terms.graph, terms.repeated_blocks(resource));
        let type_name = graph.type_name(resource);
        let mut unifier = Unifier::new(&open);
        let (mut is_identified, mut is_selected_from, mut meets_all) =
            (false, false, self.is_complete);
        for (name, sought) in self.criteria.iter().filter(|(name, _)| !name.is_empty()) {
            // `key_id = aws_kms_key.a.arn` names the key by another attribute.
            let name = match sought {
                Term::Attribute(of, own, _)
                    if *of == resource && type_names::identifies(type_name, name) =>
                {
                    own
                }
                _ => name.as_str(),
            };
            let likeness = match name {
                "filename" => compare_paths(&mut unifier, sought, &attribute(name)),
                _ => unifier.compare(sought, &attribute(name)),
            };
            match likeness {
                Likeness::Differs | Likeness::Unknown
                    if selects_within(sought, || attribute(name)) =>
                {
                    (is_selected_from, meets_all) = (true, false);
                }
                Likeness::Differs if may_be_spelled_otherwise(name, sought) => meets_all = false,
                Likeness::Differs => return None,
                Likeness::Unknown => meets_all = false,
                Likeness::Same if type_names::identifies(type_name, name) => is_identified = true,
                Likeness::Same => is_identified |= sought.name_tag().is_some(),
            }
        }
        for hiding in lookups::hidden_by(type_name) {
            let is_written = !terms.written_below(resource, hiding).is_empty();
            let is_plain = graph.item(resource).body().blocks_of(hiding).next().is_some();
            // A lookup that asks for it has a condition which the resource does not meet.
            if is_plain && meets_all {
                return None;
            }
            meets_all &= !is_written;
        }
        let is_elsewhere = |place| self.is_null(place) && terms.sets(resource, place);
        meets_all &= !lists::SCOPES.iter().copied().any(is_elsewhere)
            && same_provider(terms, self.node, resource);
        let Unifier { keys, has_unique_keys, .. } = unifier;
        let found = Match {
            meets_all,
            keys,
            has_unique_keys,
            is_selected_from,
            ..Match::unproven(resource)
        };
        is_identified &= !found.searches();
        Some(Match { is_identified, is_exact: is_identified && meets_all, ..found })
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

/// The argument of the resource that an EC2 filter of this name tests, and for `tags` the key.
pub fn tested_by_filter(name: &str) -> Option<(String, Option<&str>)> {
    match name.strip_prefix("tag:") {
        Some(tag) => Some(("tags".to_owned(), Some(tag))),
        None => lists::EC2_FILTERS.contains(&name).then(|| (name.replace('-', "_"), None)),
    }
}

/// An id may be an ARN or an alias, a name may be a full path, a version may be a stage, and a place
/// may be a link or a display name.
fn may_be_spelled_otherwise(name: &str, sought: &Term) -> bool {
    let is_full_name = |start: &Term| matches!(start, Term::Text(text) if text.starts_with("arn:") || text.starts_with("projects/"));
    name.ends_with("_id")
        || name.contains("version")
        || lists::SPELLED_OTHERWISE.contains(&name)
        || *sought == Term::text("latest")
        || sought.clone().into_parts().first().is_some_and(is_full_name)
}

/// `NAME:1` or `NAME@latest` asks for a version of the object that is called `NAME`.
fn selects_within(sought: &Term, made: impl Fn() -> Term) -> bool {
    let parts = sought.clone().into_parts();
    parts.iter().enumerate().any(|(index, part)| {
        let Term::Text(text) = part else { return false };
        text.match_indices([':', '@', '#', '?']).any(|(at, _)| {
            let name = Term::join(parts[..index].iter().cloned().chain([Term::text(&text[..at])]));
            Unifier::new(&[]).compare(&name, &made()) != Likeness::Differs
        })
    })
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

pub fn same_provider(terms: &Terms, a: NodeId, b: NodeId) -> bool {
    let graph = terms.graph;
    let provider = |node| {
        // Without a block, as in a module that is analysed alone, only the alias tells.
        graph.provider_block(node).ok_or_else(|| graph.item(node).provider().alias)
    };
    let is_keyed =
        |node| graph.item(node).meta("provider").is_some_and(|p| p.value.to_string().contains('['));
    provider(a) == provider(b) && !is_keyed(a) && !is_keyed(b)
}

/// Paths that start differently may lead to one file, unless both are plainly relative.
fn compare_paths(unifier: &mut Unifier, sought: &Term, made: &Term) -> Likeness {
    let (sought, made) = (normal_path(sought), normal_path(made));
    let is_relative = |path: &Term| {
        let parts = path.clone().into_parts();
        let climbs = |part: &Term| matches!(part, Term::Text(text) if text.contains("../"));
        let is_plain = |start: &str| !start.starts_with(['/', '~', '.']) && !start.contains(':');
        matches!(&parts[0], Term::Text(start) if is_plain(start)) && !parts.iter().any(climbs)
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
            let mut names = Unifier::new(&[]);
            names.compare(&last_name(&sought), &last_name(&made)).min(Likeness::Unknown)
        }
        likeness => likeness,
    }
}

/// Without `abspath`, `.` and doubled slashes, and without `..` in its constant start.
pub fn normal_path(path: &Term) -> Term {
    let mut parts = path.clone().into_parts();
    if let Term::Apply(function, arguments) = &parts[0]
        && let ("abspath", [inner]) = (function.as_str(), &arguments[..])
    {
        parts[0] = inner.clone();
        return normal_path(&Term::join(parts));
    }
    for part in &mut parts {
        while let Term::Text(text) = part
            && (text.contains("//") || text.contains("/./"))
        {
            *text = text.replace("//", "/").replace("/./", "/");
        }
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
