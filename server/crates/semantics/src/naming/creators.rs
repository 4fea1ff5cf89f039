//! Finds the blocks that make what a mention names.

use hcl_deps_config::model::Kind;
use hcl_deps_syntax::Name;
use rustc_hash::FxHashSet;

use super::Mentions;
use super::coexistence::{Coexistence, coexistence};
use super::existence::is_cured_by_order;
use super::files::{Writer, likely_builders, writer_of};
use super::mentions::{Mention, Subject};
use super::name_index::{Creator, NameIndex};
use crate::Semantics;
use crate::evidence::Terms;
use crate::graph::{Graph, NodeId};
use crate::ordering::CountInputs;

/// A mention, and the blocks that make an object or a file of that name.
pub struct Named<'a> {
    pub user: NodeId,
    pub mention: &'a Mention,
    /// Never empty. Several may stand for one another, each under its own condition.
    pub creators: Vec<Creator>,
}

/// In the order of the users.
pub fn named_creators<'a>(
    semantics: &'a Semantics,
    terms: &Terms,
    mentions: &'a Mentions,
    name_index: &mut NameIndex,
) -> Vec<Named<'a>> {
    let mut counts = CountInputs::new(semantics);
    let mut found = Vec::new();
    for (user, mention) in mentions.all(&semantics.flow) {
        let mut candidates = name_index.creators_of(user, mention);
        if candidates.is_empty() {
            let builders = likely_builders(terms, user, mention).into_iter();
            candidates.extend(builders.map(|node| Creator::new(node, Name::default(), false)));
        }
        let is_known = match &mention.subject {
            Subject::Object(naming) | Subject::Sought(naming) => naming.is_known,
            Subject::Prepared(preparation) => preparation.is_known,
            _ => true,
        };
        for creator in &mut candidates {
            let both = coexistence(terms, &mut counts, user, creator.node);
            let key = &semantics.graph.item(creator.node).key;
            let is_script = writer_of(&key.type_name, key.kind) == Some(Writer::Script);
            creator.is_sure &= is_known && both == Coexistence::Sure && !is_script;
            creator.coexists = both != Coexistence::Doubtful;
        }
        if !candidates.is_empty() {
            found.push(Named { user, mention, creators: candidates });
        }
    }
    note_order(&semantics.graph, &mut found);
    for Named { user, mention, creators } in &mut found {
        let is_late =
            |it: &&mut Creator| !it.is_followed || semantics.graph.kind(*user) == Kind::Data;
        for creator in creators.iter_mut().filter(is_late) {
            creator.is_sure = creator.is_sure && is_cured_by_order(terms, *user, mention, creator);
        }
    }
    // A creator that may never exist beside the user is no ground for a claim, but may well serve it.
    found.retain_mut(|Named { creators, .. }| {
        let serving = creators.iter().filter(|it| !it.coexists && it.is_followed);
        let served = FxHashSet::from_iter(serving.map(|creator| creator.name));
        creators.retain(|creator| creator.coexists && !served.contains(&creator.name));
        !creators.is_empty()
    });
    found
}

/// A creator that follows its user cannot be what the user needs, as where a lookup asks whether
/// there is anything to make.
fn note_order(graph: &Graph, all: &mut Vec<Named>) {
    let pairs = all.iter().flat_map(|it| it.creators.iter().map(|creator| (it.user, creator.node)));
    let followed = graph.ordered_pairs(pairs.clone(), |creator| vec![creator]);
    let others =
        pairs.filter(|pair| !followed.contains(pair)).map(|(user, creator)| (creator, user));
    let following = graph.ordered_pairs(others, |user| vec![user]);
    all.retain_mut(|Named { user, creators, .. }| {
        creators.iter_mut().for_each(|it| it.is_followed = followed.contains(&(*user, it.node)));
        !creators.iter().any(|creator| following.contains(&(creator.node, *user)))
    });
}
