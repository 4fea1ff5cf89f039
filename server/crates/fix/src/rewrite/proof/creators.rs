//! Finds all that may make what a lookup finds. A resource counts unless it is known not to.
//!
//! That is more than the `depends_on` names. Deferring a read also puts it behind everything else
//! that it follows, such as a script behind an empty resource, or the writer of a path:
//!
//! ```hcl
//! module "app" {
//!   path       = module.files.path # known at plan, though the file is not there yet
//!   depends_on = [terraform_data.barrier]
//! }
//! ```

use fixedbitset::FixedBitSet;
use hcl_deps_config::model::{Kind, Reference};
use hcl_deps_knowledge::lookups::{self, Handle};
use hcl_deps_knowledge::{lists, type_names};
use hcl_deps_semantics::evidence::{Lookup, Match, Terms, path_from};
use hcl_deps_semantics::graph::{Graph, NodeId, Via};
use hcl_deps_semantics::waits::wait_sources_of;
use hcl_deps_syntax::Name;

use crate::rewrite::Site;
use crate::rewrite::site::uses;

/// A type of lookup that may find anything at all.
pub const ANYTHING: &str = "http";

pub struct Creator {
    pub node: NodeId,
    /// How it compares with the lookup, if it is of the type that the lookup finds.
    pub found: Option<Match>,
}

/// Whether a block is, or stands for, something that can do anything during an apply.
pub fn is_script(graph: &Graph, node: NodeId) -> bool {
    graph.kind(node) == Kind::Unseen || graph.item(node).creation_provisioners().next().is_some()
}

/// By the types alone.
pub fn may_make(graph: &Graph, node: NodeId, sought: &str) -> bool {
    let type_name = || graph.item(node).key.type_name.as_str();
    match graph.kind(node) {
        Kind::Resource | Kind::Unseen if is_script(graph, node) => !lookups::finds_nothing(sought),
        Kind::Resource => lookups::may_make(type_name(), sought),
        Kind::Data => lookups::may_write_for(type_name(), sought),
        _ => false,
    }
}

/// What a read goes on waiting for whatever becomes of the wait source. A `depends_on` on a call in
/// between is left out, since it reaches upstream only through the wait source.
pub fn awaited_anyway(site: Site, read: NodeId) -> FixedBitSet {
    let (graph, waits) = (site.graph(), &site.root.waits);
    let mut awaited = FixedBitSet::with_capacity(graph.node_count());
    for other in wait_sources_of(graph, read).filter(|&other| other != site.wait_source) {
        if graph.is_below(other, site.wait_source) {
            let direct = waits.held_by(other).iter().filter(|wait| !wait.transitive);
            awaited.extend(direct.map(|wait| wait.edge.node.index()));
        } else if let Some(set) = waits.awaited_through(graph, other) {
            awaited.union_with(set);
        }
    }
    awaited
}

/// What a read follows but would no longer wait for.
pub fn no_longer_awaited(site: Site, read: NodeId) -> Vec<NodeId> {
    let mut followed = site.graph().with_ancestors([read]);
    followed.difference_with(&awaited_anyway(site, read));
    followed.remove(read.index());
    NodeId::all_in(&followed).collect()
}

/// `may_exist` rules out blocks that are switched off.
pub fn of(
    site: Site,
    terms: &Terms,
    lookup: &Lookup,
    may_exist: impl Fn(NodeId) -> bool,
) -> Vec<Creator> {
    let graph = site.graph();
    let sought = graph.type_name(lookup.node);
    // Without these the read has no provider to ask, whatever it finds.
    let provider = graph.dependencies(lookup.node).iter().filter(|edge| edge.via == Via::Provider);
    let configuring = graph.with_ancestors(provider.map(|edge| edge.node));
    let creator = |node: NodeId| {
        let is_resource = graph.kind(node) == Kind::Resource;
        let has_type = is_resource && type_names::finds(sought, graph.type_name(node));
        let found = has_type.then(|| lookup.compare(terms, node)).flatten();
        let counts = match has_type {
            true => {
                found.is_some()
                    || is_script(graph, node)
                    || ignores_a_condition(graph, lookup, node)
            }
            false => may_make(graph, node, sought),
        };
        let configures =
            configuring.contains(node.index()) && is_resource && may_make(graph, node, ANYTHING);
        ((counts && !was_given_it(site, lookup, node)) || configures)
            .then_some(Creator { node, found })
    };
    let candidates =
        no_longer_awaited(site, lookup.node).into_iter().filter(|&node| may_exist(node));
    candidates.filter_map(creator).collect()
}

/// Whether the lookup reads back from a resource the path or id that this was given. What has that
/// existed before the resource, and stays the same in all that is used.
fn was_given_it(site: Site, lookup: &Lookup, resource: NodeId) -> bool {
    let graph = site.graph();
    let (read, given) = (graph.item(lookup.node), graph.item(resource));
    let holds_what_exists = |reference: &Reference| {
        let Some(argument) = reference.attribute.as_ref().filter(|it| given.meta(it).is_some())
        else {
            return false;
        };
        match lookups::handle(&read.key.type_name) {
            Some(Handle::Id(name)) => {
                reference.member == name && argument.trim_end_matches('s').ends_with("_id")
            }
            _ => {
                // A path that is made from it may be another.
                let is_whole =
                    read.body().value("filename").is_some_and(|it| it.at == reference.at);
                is_whole
                    && lists::FILE_ARGUMENTS
                        .contains(&&*format!("{}.{argument}", given.key.type_name))
            }
        }
    };
    let mut references = graph.references(lookup.node).filter(|it| it.1 == Some(resource));
    let is_given = references.any(|(it, _)| holds_what_exists(it)) && !is_script(graph, resource);
    is_given && reads_only_its_own(graph, lookup.node)
}

/// Whether all that is used of a lookup is settled when what it finds is created.
pub fn reads_only_its_own(graph: &Graph, lookup: NodeId) -> bool {
    let is_own = |name: &Name| lookups::returns_the_same(graph.type_name(lookup), name);
    uses(graph, lookup).all(|used| used.attribute.as_ref().is_some_and(is_own))
}

/// With `ignore_changes`, the real object may differ from its configuration in what is compared.
pub fn ignores_a_condition(graph: &Graph, lookup: &Lookup, resource: NodeId) -> bool {
    let item = graph.item(resource);
    let is_ignored = |name: &str| !name.is_empty() && name != "id" && item.ignores_changes_to(name);
    lookup.conditions().any(|(name, _)| is_ignored(name))
}

/// The blocks that the wait source follows in other roots and at other calls of its module, from
/// outside that module.
pub struct OtherCallers<'a>(Vec<(&'a Graph, Vec<NodeId>)>);

impl<'a> OtherCallers<'a> {
    pub fn new(site: Site<'a>) -> Self {
        let outside = |other: Site<'a>| {
            let (graph, block) = (other.graph(), other.wait_source);
            let end = graph.callee(block).and_then(|callee| graph.end(callee)).unwrap_or(block);
            let mut followed = graph.with_ancestors([end]);
            followed.difference_with(&awaited_anyway(other, block));
            let nodes = NodeId::all_in(&followed);
            let is_outside =
                |&node: &NodeId| path_from(graph, graph.scope_of(block), node).is_none();
            let acts = |&node: &NodeId| {
                matches!(graph.kind(node), Kind::Resource | Kind::Unseen | Kind::Data)
            };
            (graph, nodes.filter(acts).filter(is_outside).collect())
        };
        Self(site.instances().filter(|other| !other.is(site)).map(outside).collect())
    }

    pub fn has_creator(&self, sought: &str) -> bool {
        self.0.iter().any(|(graph, nodes)| nodes.iter().any(|&node| may_make(graph, node, sought)))
    }
}
