//! Finds the one managed resource that a lookup is sure to find, without comparing every pair.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};

use super::identity::normal_path;
use super::{Lookup, Match, Source, Substitution, Term, Terms, path_from, types};
use crate::Unit;
use crate::graph::{NodeId, ScopeId};
use crate::model::Kind;

/// For each of `lookups` that finds one resource of the root and reads only what that has: the
/// lookup or call that shares a module with the way to that resource, and the substitution.
pub(crate) fn matching_resources(
    unit: &Unit,
    lookups: impl Iterator<Item = NodeId>,
) -> Vec<(NodeId, Substitution)> {
    let graph = &unit.graph;
    let lookups: Vec<NodeId> = lookups.collect();
    let type_of = |node| graph.item(node).key.type_name.as_str();
    let mut by_type: FxHashMap<&str, Catalogue> =
        lookups.iter().map(|&lookup| (type_of(lookup), Catalogue::default())).collect();
    for resource in graph.nodes_of(Kind::Resource).filter(|&node| unit.flow.is_live(node)) {
        by_type
            .get_mut(type_of(resource))
            .into_iter()
            .for_each(|same| same.resources.push(resource));
    }
    let terms = Terms::new(graph, ScopeId::ROOT);
    let mut twin = |node: NodeId| {
        let catalogue = by_type.get_mut(type_of(node)).filter(|same| !same.resources.is_empty())?;
        let lookup = Lookup::new(&terms, node);
        let mut exact = (catalogue.candidates(&terms, &lookup).into_iter())
            .filter_map(|resource| lookup.compare(&terms, resource).filter(|found| found.is_exact));
        match (exact.next()?, exact.next()) {
            (Match { resource, .. }, None) => in_common_module(unit, node, resource),
            _ => None,
        }
    };
    lookups.iter().filter_map(|&node| twin(node)).collect()
}

/// The live resources of one type.
#[derive(Default)]
struct Catalogue {
    resources: Vec<NodeId>,
    /// For an argument, or one key of it: the resources by the outline of their value there.
    shelves: FxHashMap<(String, Option<String>), Shelf>,
}

type Shelf = FxHashMap<Option<u64>, Vec<NodeId>>;

impl Catalogue {
    /// An exact match meets every condition, among them one that names the resource.
    fn candidates(&mut self, terms: &Terms, lookup: &Lookup) -> Vec<NodeId> {
        let type_name = &terms.graph.item(lookup.node).key.type_name;
        let naming = lookup.criteria.iter().filter(|(name, _)| !name.is_empty()).find_map(
            |(name, sought)| match sought {
                Term::Object(tags) => tags
                    .iter()
                    .find(|(tag, _)| tag == "Name")
                    .map(|(tag, value)| (name, Some(tag), value)),
                _ => types::identifies(type_name, name).then_some((name, None, sought)),
            },
        );
        naming.map_or(Vec::new(), |(name, key, sought)| {
            self.meeting(terms, name, key.cloned(), sought)
        })
    }

    fn meeting(
        &mut self,
        terms: &Terms,
        name: &str,
        key: Option<String>,
        sought: &Term,
    ) -> Vec<NodeId> {
        let outline = |term: &Term| match name {
            "filename" => outline(&normal_path(term)),
            _ => outline(term),
        };
        let shelf = self.shelves.entry((name.to_owned(), key)).or_insert_with_key(|(name, key)| {
            let mut shelf = Shelf::default();
            for &resource in &self.resources {
                let steps = Vec::from_iter(key.iter().map(Term::text));
                let value = terms.attribute(resource, name).select(&steps);
                shelf.entry(outline(&value)).or_default().push(resource);
            }
            shelf
        });
        let outlines = outline(sought).map(Some).into_iter().chain([None]);
        let mut found: Vec<NodeId> =
            outlines.filter_map(|outline| shelf.get(&outline)).flatten().copied().collect();
        if let Term::Attribute(named, ..) = sought {
            found.extend(self.resources.binary_search(named).is_ok().then_some(named));
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}

/// A hash that terms share if they can be the same; `None` for one that may fit several outlines.
fn outline(mut term: &Term) -> Option<u64> {
    let mut hasher = FxHasher::default();
    while let Term::Apply(function, operands) = term {
        function.hash(&mut hasher);
        term = operands.first()?;
    }
    for part in if let Term::Join(parts) = term { parts } else { std::slice::from_ref(term) } {
        match part {
            Term::Text(text) => text.hash(&mut hasher),
            Term::Input(node) => node.hash(&mut hasher),
            Term::Attribute(node, name, _) => (node, name).hash(&mut hasher),
            Term::Opaque(scope, at, _) => (scope, at).hash(&mut hasher),
            Term::Key(_) => return None,
            _ => {}
        }
    }
    Some(hasher.finish())
}

/// Proves the match again in the innermost module that holds both, and so for all its callers.
fn in_common_module(unit: &Unit, node: NodeId, resource: NodeId) -> Option<(NodeId, Substitution)> {
    let graph = &unit.graph;
    let mut above = std::iter::once(node).chain(graph.enclosing_calls(node));
    let holder = above.find(|&each| path_from(graph, graph.scope_of(each), resource).is_some())?;
    let terms = Terms::new(graph, graph.scope_of(holder));
    let lookup = Lookup::new(&terms, node);
    let source = Source::new(&terms, holder, &lookup, lookup.compare(&terms, resource)?).ok()?;
    let substitution = Substitution::new(unit, &terms, &lookup, source)?;
    let feeds_resource = graph.with_descendants([node]).contains(resource.index());
    (!feeds_resource).then_some((holder, substitution))
}
