//! Finds the blocks that make what a mention names.

use hcl_deps_syntax::Name;
use rustc_hash::FxHashSet;

use super::Mentions;
use super::coexistence::{Coexistence, coexistence};
use super::files::{Writer, likely_builders, writer_of};
use super::mentions::{Mention, Subject};
use super::namesakes::may_be_meant;
use super::shelves::{Maker, Shelves};
use crate::evidence::Terms;
use crate::graph::{Graph, NodeId};
use crate::ordering::Switches;
use crate::unit::Unit;

/// A mention, and the blocks that make an object or a file of that name.
pub struct Named<'a> {
    pub user: NodeId,
    pub mention: &'a Mention,
    /// Never empty. Several may stand for one another, each under its own condition.
    pub makers: Vec<Maker>,
}

/// In the order of the users.
pub fn named_makers<'a>(
    unit: &'a Unit,
    terms: &Terms,
    mentions: &'a Mentions,
    shelves: &mut Shelves,
) -> Vec<Named<'a>> {
    let mut switches = Switches::new(unit.plan_graph());
    let mut found = Vec::new();
    for (user, mention) in mentions.all(unit) {
        let mut candidates = shelves.namesakes(mention);
        candidates.retain(|it| it.node != user && may_be_meant(terms, user, mention, it.node));
        if candidates.is_empty() {
            let builders = likely_builders(terms, user, mention).into_iter();
            candidates.extend(builders.map(|node| Maker::new(node, Name::default(), false)));
        }
        let is_known = match &mention.subject {
            Subject::Object(naming) | Subject::Sought(naming) => naming.is_known,
            Subject::Prepared(preparation) => preparation.is_known,
            _ => true,
        };
        for maker in &mut candidates {
            let both = coexistence(unit, terms, &mut switches, user, maker.node);
            let key = &unit.graph.item(maker.node).key;
            let is_script = writer_of(&key.type_name, key.kind) == Some(Writer::Script);
            maker.is_sure &= is_known && both == Coexistence::Sure && !is_script;
            maker.coexists = both != Coexistence::Doubtful;
        }
        found.extend((!candidates.is_empty()).then_some(Named {
            user,
            mention,
            makers: candidates,
        }));
    }
    note_order(&unit.graph, &mut found);
    // A maker that may never exist beside the user is no ground for a claim, but may well serve it.
    found.retain_mut(|Named { makers, .. }| {
        let serving = makers.iter().filter(|it| !it.coexists && it.is_followed);
        let served = FxHashSet::from_iter(serving.map(|maker| maker.name));
        makers.retain(|maker| maker.coexists && !served.contains(&maker.name));
        !makers.is_empty()
    });
    found
}

/// A maker that follows its user cannot be what the user needs, as where a lookup asks whether
/// there is anything to make.
fn note_order(graph: &Graph, all: &mut Vec<Named>) {
    let pairs =
        all.iter().flat_map(|named| named.makers.iter().map(|maker| (named.user, maker.node)));
    let followed = graph.ordered_pairs(pairs.clone(), |maker| vec![maker]);
    let others = pairs.filter(|pair| !followed.contains(pair)).map(|(user, maker)| (maker, user));
    let following = graph.ordered_pairs(others, |user| vec![user]);
    all.retain_mut(|Named { user, makers, .. }| {
        makers
            .iter_mut()
            .for_each(|maker| maker.is_followed = followed.contains(&(*user, maker.node)));
        !makers.iter().any(|maker| following.contains(&(maker.node, *user)))
    });
}
