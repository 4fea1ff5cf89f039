//! Tells the objects that no order could bring about any sooner.
//!
//! ```hcl
//! network = "default"                                   # every project starts with it
//! data "google_secret_manager_secret_version" "key" {}  # someone fills the secret by hand
//! ```

use hcl_deps_config::model::Kind;
use hcl_deps_knowledge::{lists, type_names};

use super::kinds::plain_type;
use super::mentions::{Mention, Subject};
use super::name_index::Creator;
use crate::evidence::{Lookup, Term, Terms};
use crate::graph::{NodeId, ScopeId};

/// Whether to wait for the creator is what the user needs, as far as the files show.
pub(super) fn is_cured_by_order(
    terms: &Terms,
    user: NodeId,
    mention: &Mention,
    creator: &Creator,
) -> bool {
    let (Subject::Object(naming) | Subject::Sought(naming)) = &mention.subject else { return true };
    let Some(name) = mention.names.all().nth(creator.name) else { return true };
    let is_built_in =
        lists::BUILT_IN_NAMES.chunks_exact(2).any(|it| it == [&*naming.type_name, name]);
    let reads_within =
        terms.graph.kind(user) == Kind::Data && matches!(mention.subject, Subject::Object(_));
    !is_built_in
        && !is_needed_by_settings(terms, creator.node, name)
        && (!reads_within || has_maker(terms, user, creator.node))
}

/// Such as the bucket of the backend, or the project that the provider bills.
fn is_needed_by_settings(terms: &Terms, creator: NodeId, name: &str) -> bool {
    let graph = terms.graph;
    let rows = lists::NEEDED_BY_SETTINGS.chunks_exact(2);
    rows.filter(|row| row[0] == graph.type_name(creator)).any(|row| {
        let backend = graph.scope(ScopeId::ROOT).module.backend();
        let of_backend = backend.and_then(|it| it.body.value(row[1])?.as_text()).map(Term::text);
        let of_provider = graph.provider_block(creator).map(|it| terms.values(it, row[1]));
        of_backend
            .into_iter()
            .chain(of_provider.into_iter().flatten())
            .any(|it| terms.symbolic(&it) == name)
    })
}

/// Whether the configuration makes, within `container`, something that the lookup may find. One that
/// tells of the container itself, as a cluster's token does, needs nothing more.
fn has_maker(terms: &Terms, lookup: NodeId, container: NodeId) -> bool {
    let (graph, conditions) = (terms.graph, Lookup::new(terms, lookup));
    let sought = graph.type_name(lookup);
    let is_maker = |node| {
        graph.kind(node) == Kind::Resource
            && plain_type(graph.type_name(node)) == plain_type(sought)
            && conditions.compare(terms, node).is_some()
    };
    let is_no_resource = graph.type_facts(lookup).as_resource().schema.is_none();
    (is_no_resource && type_names::is_part_of(sought, graph.type_name(container)))
        || NodeId::all_in(&graph.with_descendants([container])).any(is_maker)
}
