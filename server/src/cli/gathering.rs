//! Puts like things together, so that a report can tell them once.

use std::hash::Hash;

use hcl_deps_semantics::wording::{counted, listed};
use rustc_hash::FxHashMap;

/// Gathers the items with equal keys, in the order in which the keys first come.
pub(super) fn gathered<T, K: Eq + Hash>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let (mut groups, mut index_of) = (Vec::<Vec<T>>::new(), FxHashMap::default());
    for item in items {
        let index = *index_of.entry(key(&item)).or_insert(groups.len());
        if index == groups.len() {
            groups.push(Vec::new());
        }
        groups[index].push(item);
    }
    groups
}

/// The note that stands for the copies that are not shown.
pub(super) fn other_places(places: Vec<String>) -> Option<String> {
    let count = counted(places.len(), "other place");
    (!places.is_empty()).then(|| format!("the same in {count}: {}", listed(places, "and")))
}
