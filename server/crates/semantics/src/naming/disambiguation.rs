//! Tells the object that a block means from another that merely has the same name.

use hcl_deps_knowledge::lists;
use hcl_deps_knowledge::type_names::provider;
use hcl_deps_syntax::Name;

use super::files::takes_in;
use super::mentions::{Mention, Subject};
use crate::evidence::{Lookup, Terms, same_provider};
use crate::graph::NodeId;

/// False for an object of the same name in another account, region or parent.
pub(super) fn may_be_meant(
    terms: &Terms,
    user: NodeId,
    mention: &Mention,
    creator: NodeId,
) -> bool {
    let graph = terms.graph;
    let [own, theirs] = [user, creator].map(|node| graph.item(node));
    if matches!(mention.subject, Subject::Prepared(_)) {
        return true;
    }
    if let Subject::File { is_folder } | Subject::FunctionInput { is_folder, .. } = mention.subject
    {
        return !is_folder || takes_in(terms, user, mention, creator);
    }
    terms.note_whole(user);
    // Helm and Kubernetes have a provider each, and an alias stands for the cluster.
    let has_same_provider = match provider(&own.key.type_name) == provider(&theirs.key.type_name) {
        true => same_provider(terms, user, creator),
        false => alias(terms, user) == alias(terms, creator),
    };
    let meets_conditions = || Lookup::new(terms, user).compare(terms, creator).is_some();
    has_same_provider
        && are_in_one_place(terms, user, &mention.argument, creator)
        && (!matches!(mention.subject, Subject::Sought(_)) || meets_conditions())
}

fn alias(terms: &Terms, node: NodeId) -> Name {
    let graph = terms.graph;
    graph.provider_block(node).map_or_else(
        || graph.item(node).provider().alias,
        |provider| graph.item(provider).key.name.clone(),
    )
}

/// Whatever both say of their place must be the same, in some instance of each.
fn are_in_one_place(terms: &Terms, user: NodeId, mentioning: &str, creator: NodeId) -> bool {
    let item = terms.graph.item(user);
    let values = |node, argument: &str| {
        Vec::from_iter(terms.values(node, argument).iter().map(|one| terms.symbolic(one)))
    };
    let parents = item.body().attributes.iter().map(|attribute| attribute.name.as_str());
    let parents = parents.filter(|name| {
        (name.ends_with("_name") || name.ends_with("_id")) && *name != "display_name"
    });
    let agrees = |place: &str| {
        let (own, theirs) = (values(user, place), values(creator, place));
        // An AWS resource without a region is in its provider's, which the other has left.
        let is_optional = place != "region" || provider(&item.key.type_name) != "aws";
        match (own.is_empty(), theirs.is_empty()) {
            (true, true) => true,
            (false, false) => own.iter().any(|one| theirs.contains(one)),
            _ => is_optional,
        }
    };
    lists::PLACES.iter().copied().chain(parents).filter(|place| *place != mentioning).all(agrees)
}
