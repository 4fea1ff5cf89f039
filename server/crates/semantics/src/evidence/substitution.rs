//! Decides whether a lookup's users could take the same values from the resource itself.

use hcl_deps_config::model::{Item, Kind, Role, Step};
use hcl_deps_knowledge::{self as providers, lists, lookups, type_names};
use hcl_deps_syntax::{Anchor, ExprKind, Name};
use rustc_hash::FxHashSet;

use super::keys::follows;
use super::term::{Likeness, Unifier};
use super::{Lookup, Pick, Source, Terms, has_provisioner, may_be_sensitive};
use crate::Semantics;
use crate::graph::{Graph, Hop, NodeId, Via};

/// A lookup, and the resource that has everything that is read from it.
#[derive(Clone, Debug)]
pub struct Substitution {
    pub lookup: NodeId,
    pub source: Source,
    pub uses: Vec<Use>,
    /// The attributes that are used and only likely to have the same value.
    pub unproven: Vec<Name>,
}

/// A reference such as `data.aws_vpc.main[each.key].id`.
#[derive(Clone, Debug)]
pub struct Use {
    pub user: NodeId,
    /// The resource's: `id` for the `ids` of a listing.
    pub attribute: Name,
    pub reference: Anchor,
    /// Where `data.aws_vpc.main` ends, and where `.id` starts and ends.
    pub block_end: Anchor,
    pub member: [Anchor; 2],
}

impl Substitution {
    pub fn new(
        semantics: &Semantics,
        terms: &Terms,
        lookup: &Lookup,
        source: Source,
    ) -> Option<Self> {
        let (graph, resource) = (terms.graph, source.found.resource);
        let (item, made) = (graph.item(lookup.node), graph.item(resource));
        let lists = type_names::finds_several(&item.key.type_name, &made.key.type_name);
        let is_sound = match lists {
            true => source.is_whole_block() && item.repetition().is_none(),
            false => source.is_sure() && item.key.type_name == made.key.type_name,
        } && item.condition().is_none()
            && item.lifecycle("enabled").is_none()
            && !item.is_in_check
            && (item.repetition().is_none() || has_same_instances(terms, lookup.node, &source));
        if !is_sound {
            return None;
        }
        let hops = graph.hops_to(lookup.node).filter(|hop| hop.edge.via != Via::Member);
        let uses = hops.map(|hop| read(graph, lookup.node, resource, hop));
        let uses: Vec<Use> = uses.collect::<Option<_>>()?;
        let mut substitution = Self { lookup: lookup.node, source, uses, unproven: Vec::new() };
        let attributes = substitution.attributes().into_iter();
        let unproven = attributes.filter(|name| !is_known_same(terms, lookup, resource, name));
        substitution.unproven = unproven.cloned().collect();
        (!substitution.uses.is_empty()
            && !substitution.may_be_altered(semantics, terms, lookup)
            && !substitution.may_add_sensitivity(graph, resource)
            && !reads_sensitive_argument(graph, lookup.node))
        .then_some(substitution)
    }

    /// Each once, in the order of first use.
    pub fn attributes(&self) -> Vec<&Name> {
        let mut seen = FxHashSet::default();
        self.uses.iter().map(|each| &each.attribute).filter(|name| seen.insert(*name)).collect()
    }

    /// Whether an attribute that is used is one that the configuration sets.
    pub fn has_configured_value(&self, graph: &Graph) -> bool {
        let resource = graph.item(self.source.found.resource);
        self.uses.iter().any(|each| resource.meta(&each.attribute).is_some())
    }

    /// A lookup's result is never marked sensitive for what went into the resource; an argument is.
    /// `resource` is the one that is found, in this graph or another.
    pub fn may_add_sensitivity(&self, graph: &Graph, resource: NodeId) -> bool {
        let schema = graph.type_facts(resource).schema;
        let is_marked =
            |name: &str| schema.and_then(|it| it.attribute(name)).is_some_and(|it| it.sensitive);
        let mut names = self.attributes().into_iter();
        names.any(|name| !is_marked(name) && may_be_sensitive(graph, resource, Some(name)))
    }

    /// Whether the lookup may exist to see what happens to the thing after its creation.
    fn may_be_altered(&self, semantics: &Semantics, terms: &Terms, lookup: &Lookup) -> bool {
        let (graph, resource) = (terms.graph, self.source.found.resource);
        let item = graph.item(resource);
        let is_ignored = |name: &&Name| item.ignores_changes_to(name);
        let (type_name, mut changing) = (&item.key.type_name, self.attributes());
        let is_file = type_names::uses_files(type_name);
        changing.retain(|name| is_file || !lists::FIXED_ATTRIBUTES.contains(&name.as_str()));
        if changing.is_empty() {
            return false;
        }
        let descendants = graph.with_descendants([resource]);
        let alters = |other: NodeId| {
            let is_later = descendants.contains(other.index());
            match has_provisioner(graph, other) {
                true => is_later || lookup.shared_words(terms, other) > 0,
                false => is_later && type_names::is_part_of(graph.type_name(other), type_name),
            }
        };
        changing.iter().any(is_ignored)
            || descendants.contains(self.lookup.index()) && has_provisioner(graph, resource)
            || semantics.waits.waits_for(graph, self.lookup).into_iter().any(alters)
    }
}

/// A lookup returns its own arguments with their marks, which a value from elsewhere would lack.
pub fn reads_sensitive_argument(graph: &Graph, lookup: NodeId) -> bool {
    let item = graph.item(lookup);
    let uses = graph.dependents(lookup).iter().filter_map(|it| graph.reference(it.node, it.via));
    let is_marked =
        |name: &Name| !item.is_meta(name) && may_be_sensitive(graph, lookup, Some(name));
    uses.filter(|used| used.role != Role::DependsOn).any(|used| {
        let mut names = item.body().attributes.iter().map(|it| &it.name);
        names.any(|name| used.attribute.as_ref().is_none_or(|it| it == name) && is_marked(name))
    })
}

/// A repeated lookup gives way only to a block of its own module with the very same keys.
fn has_same_instances(terms: &Terms, lookup: NodeId, source: &Source) -> bool {
    let [(top, Pick::At { key, in_lookup: false, .. }), rest @ ..] = &source.steps[..] else {
        return false;
    };
    terms.graph.scope_of(lookup) == terms.base
        && matches!(key.as_str(), "each.key" | "count.index")
        && rest.iter().all(|(_, pick)| *pick == Pick::Only)
        && follows(terms, *top, lookup)
}

/// `None` unless the reference reads an attribute that the resource has too, with the same value.
fn read(graph: &Graph, lookup: NodeId, resource: NodeId, hop: Hop) -> Option<Use> {
    let reference = graph.reference(hop.from, hop.edge.via)?;
    let attribute = reference.attribute.clone().filter(|_| reference.role != Role::DependsOn)?;
    // A check is there to see the real object.
    (graph.kind(hop.from) != Kind::Check).then_some(())?;
    let written = graph.item(graph.writer(hop)).expression_at(reference.at)?;
    let ExprKind::Traversal(_, steps) = &written.kind else { return None };
    let at = 2 + usize::from(graph.item(lookup).repeats());
    let path: Vec<&str> =
        steps.get(at..)?.iter().filter_map(Step::attribute).map(Name::as_str).collect();
    let (block_end, member) = (steps[1].end, [steps[at - 1].end, steps.get(at)?.end]);
    let used = Use { user: hop.from, attribute, reference: reference.at, block_end, member };
    if graph.type_name(lookup) == graph.type_name(resource) {
        return has_same_value(graph, resource, &path).then_some(used);
    }
    // An index after a splat would go to each element.
    let own = used.attribute.strip_suffix('s').filter(|_| steps.len() == at + 1)?;
    lists::FIXED_ATTRIBUTES.contains(&own).then(|| Use { attribute: own.into(), ..used.clone() })
}

fn has_same_value(graph: &Graph, resource: NodeId, path: &[&str]) -> bool {
    let item = graph.item(resource);
    let of_type = graph.type_facts(resource);
    let schemas =
        of_type.table.and_then(|it| it.data_source(of_type.type_name)).zip(of_type.schema);
    let (Some((data, managed)), Some(&name)) = (schemas, path.first()) else { return false };
    let Some((theirs, ours)) = data.attribute(name).zip(managed.attribute(name)) else {
        return false;
    };
    let is_set = item.meta(name).is_some() || item.body().blocks_of(name).next().is_some();
    let is_nested = |kind| matches!(kind, providers::Kind::List | providers::Kind::Block);
    let deep = path.join(".");
    (theirs.kind == ours.kind || (is_nested(theirs.kind) && is_nested(ours.kind) && path.len() > 1))
        && (data.attribute(&deep).is_none() || managed.attribute(&deep).is_some())
        && theirs.sensitive == ours.sensitive
        && (is_set || ours.computed && !(ours.configurable && gives_otherwise(item, name)))
        && !lists::REPORTED_OTHERWISE.contains(&name)
}

/// As by `insecure_value` or `value_wo` in the place of `value`, or by the `source` of a file.
fn gives_otherwise(resource: &Item, argument: &str) -> bool {
    let mut others =
        resource.body().attributes.iter().map(|it| &it.name).filter(|it| *it != argument);
    let is_payload = matches!(argument, "content" | "value");
    is_payload && others.any(|it| it == "source" || it.split('_').any(|word| word == argument))
}

/// The pair must be measured, and an argument must hold what the lookup would return: not null, and
/// not another spelling of what the lookup was given.
fn is_known_same(terms: &Terms, lookup: &Lookup, resource: NodeId, name: &str) -> bool {
    let item = terms.graph.item(resource);
    let known = terms.graph.type_facts(resource).attribute(name);
    let has_value = known.is_some_and(|it| it.computed && !it.configurable)
        || name.ends_with("name")
        || lists::NEVER_NULL.contains(&name)
        || (terms.sets(resource, name) && !gives_otherwise(item, name));
    lookups::is_measured_same(terms.graph.type_name(lookup.node), name)
        && match lookup.conditions().find(|(tested, _)| *tested == name) {
            Some((_, sought)) => {
                let (open, value) =
                    (terms.repeated_blocks(resource), terms.attribute(resource, name));
                Unifier::new(&open).compare(sought, &value) == Likeness::Same
            }
            None => has_value,
        }
}
