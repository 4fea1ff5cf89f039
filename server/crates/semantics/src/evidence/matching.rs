//! Finds the one managed resource that a lookup is sure to find, without comparing every pair.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use hcl_deps_config::model::Kind;
use hcl_deps_eval::NodeKey;
use hcl_deps_knowledge::type_names;
use hcl_deps_syntax::Name;
use rustc_hash::{FxHashMap, FxHasher};

use super::identity::normal_path;
use super::{Edits, Lookup, Reads, Source, Substitution, Term, Terms, path_from};
use crate::Semantics;
use crate::graph::{Graph, NodeId, ScopeId};

/// The lookups that each find one resource, by their type.
#[derive(Debug, Default)]
pub struct MatchingResources(FxHashMap<Name, Arc<OfType>>);

#[derive(Debug)]
struct OfType {
    compared: Compared<NodeKey>,
    reads: Reads,
    /// A lookup and its resource.
    pairs: Vec<[NodeKey; 2]>,
}

/// The lookups of a type, and its live resources.
type Compared<Node> = [Vec<Node>; 2];

impl MatchingResources {
    /// Takes over from `earlier` each type for which the edits have changed nothing that was read.
    pub fn new(
        semantics: &Semantics,
        lookups: impl Iterator<Item = NodeId>,
        earlier: Option<(&Self, &Edits)>,
    ) -> Self {
        let graph = &semantics.graph;
        let type_of = |node| graph.type_name(node);
        let mut by_type = FxHashMap::<&Name, Compared<NodeKey>>::default();
        lookups.for_each(|node| by_type.entry(type_of(node)).or_default()[0].push(graph.key(node)));
        for resource in semantics.live(Kind::Resource) {
            if let Some([_, same]) = by_type.get_mut(type_of(resource)) {
                same.push(graph.key(resource));
            }
        }
        by_type.retain(|_, [_, resources]| !resources.is_empty());
        let of_type = |(name, compared): (&Name, Compared<NodeKey>)| {
            let kept = earlier.and_then(|(old, edits)| {
                old.0.get(name).filter(|old| old.compared == compared && !edits.touch(&old.reads))
            });
            (name.clone(), kept.cloned().unwrap_or_else(|| OfType::new(graph, compared).into()))
        };
        Self(by_type.into_iter().map(of_type).collect())
    }

    /// A shortcut for `new` where the lookups and the live resources are the same as before.
    pub fn revised(&self, graph: &Graph, edits: &Edits) -> Self {
        let of_type = |(name, old): (&Name, &Arc<OfType>)| {
            let new =
                edits.touch(&old.reads).then(|| OfType::new(graph, old.compared.clone()).into());
            (name.clone(), new.unwrap_or_else(|| old.clone()))
        };
        Self(self.0.iter().map(of_type).collect())
    }

    /// For each lookup that reads only what its resource has: the lookup or call that shares a
    /// module with the way to that resource, and the substitution. In the order of the lookups.
    pub fn substitutions(&self, semantics: &Semantics) -> Vec<(NodeId, Substitution)> {
        let pairs = self.0.values().flat_map(|of_type| &of_type.pairs);
        let mut pairs =
            Vec::from_iter(pairs.map(|pair| pair.map(|key| semantics.graph.node_with(key))));
        pairs.sort_unstable();
        let proven = |[lookup, found]: [_; 2]| in_common_module(semantics, lookup?, found?);
        pairs.into_iter().filter_map(proven).collect()
    }
}

/// The substitutions for some lookups.
pub fn matching_resources(
    semantics: &Semantics,
    lookups: impl Iterator<Item = NodeId>,
) -> Vec<(NodeId, Substitution)> {
    MatchingResources::new(semantics, lookups, None).substitutions(semantics)
}

/// The live resources of one type.
struct ResourceIndex {
    resources: Vec<NodeId>,
    /// For an argument, or one key of it: the resources by the outline of their value there.
    tables: FxHashMap<(String, Option<String>), NameTable>,
}

type NameTable = FxHashMap<Option<u64>, Vec<NodeId>>;

impl OfType {
    fn new(graph: &Graph, compared: Compared<NodeKey>) -> Self {
        let nodes = |keys: &Vec<_>| Vec::from_iter(keys.iter().filter_map(|&k| graph.node_with(k)));
        let [lookups, resources] = compared.each_ref().map(nodes);
        let mut index = ResourceIndex { resources, tables: FxHashMap::default() };
        let terms = Terms::new(graph, ScopeId::ROOT);
        lookups.iter().chain(&index.resources).for_each(|&node| terms.note(node));
        let pair = |node: NodeId| {
            let lookup = Some(Lookup::new(&terms, node)).filter(|lookup| !lookup.is_held)?;
            let candidates = index.candidates(&terms, &lookup).into_iter();
            let mut exact = candidates
                .filter_map(|resource| lookup.compare(&terms, resource).filter(|one| one.is_exact));
            let only = exact.next().filter(|_| exact.next().is_none())?;
            Some([graph.key(node), graph.key(only.resource)])
        };
        let pairs = lookups.into_iter().filter_map(pair).collect();
        Self { compared, reads: terms.take_reads(), pairs }
    }
}

impl ResourceIndex {
    /// An exact match meets every condition, among them one that names the resource.
    fn candidates(&mut self, terms: &Terms, lookup: &Lookup) -> Vec<NodeId> {
        let type_name = terms.graph.type_name(lookup.node);
        let mut criteria = lookup.criteria.iter().filter(|(name, _)| !name.is_empty());
        let naming = criteria.find_map(|(name, sought)| match sought {
            Term::Object(tags) => {
                let (tag, value) = tags.iter().find(|(tag, _)| tag == "Name")?;
                Some((name.as_str(), Some(tag.clone()), value))
            }
            _ => type_names::identifies(type_name, name).then_some((name.as_str(), None, sought)),
        });
        let Some((name, key, sought)) = naming else { return Vec::new() };
        let outline = |term: &Term| match name {
            "filename" => outline(&normal_path(term)),
            _ => outline(term),
        };
        let table = self.tables.entry((name.to_owned(), key)).or_insert_with_key(|(name, key)| {
            let mut table = NameTable::default();
            for &resource in &self.resources {
                let steps = Vec::from_iter(key.iter().map(Term::text));
                let value = terms.attribute(resource, name).select(&steps);
                table.entry(outline(&value)).or_default().push(resource);
            }
            table
        });
        let outlines = outline(sought).map(Some).into_iter().chain([None]);
        let mut found: Vec<NodeId> =
            outlines.filter_map(|outline| table.get(&outline)).flatten().copied().collect();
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
fn in_common_module(
    semantics: &Semantics,
    node: NodeId,
    resource: NodeId,
) -> Option<(NodeId, Substitution)> {
    let graph = &semantics.graph;
    let mut above = graph.with_calls(node);
    let wait_source =
        above.find(|&each| path_from(graph, graph.scope_of(each), resource).is_some())?;
    let terms = Terms::new(graph, graph.scope_of(wait_source));
    let lookup = Lookup::new(&terms, node);
    let found = lookup.compare(&terms, resource).filter(|it| it.is_exact)?;
    let source = Source::new(&terms, wait_source, &lookup, found).ok()?;
    let substitution = Substitution::new(semantics, &terms, &lookup, source)?;
    let feeds_resource = graph.with_descendants([node]).contains(resource.index());
    (!feeds_resource).then_some((wait_source, substitution))
}
