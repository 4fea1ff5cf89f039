//! A small set that nearly every value carries, and that is nearly always empty or shared.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use smallvec::SmallVec;

/// More members are dropped, which can lose a finding but never invents one.
const MAX_MEMBERS: usize = 1024;

/// Stands for a structure in comparisons, so that comparing costs the same at any size.
pub(crate) fn fingerprint(structure: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(structure)
}

#[derive(Clone, Debug)]
pub(crate) struct SortedSet<T>(Option<Arc<(u64, SmallVec<[T; 2]>)>>);

impl<T> Default for SortedSet<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> Hash for SortedSet<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.as_ref().map(|set| set.0).hash(state);
    }
}

impl<T: Copy + Ord + Hash> SortedSet<T> {
    pub fn members(&self) -> &[T] {
        self.0.as_ref().map_or(&[], |set| &set.1)
    }

    /// `None` if `other` adds nothing.
    pub fn widened(&self, other: &Self) -> Option<Self> {
        let (Some(own), Some(others)) = (&self.0, &other.0) else {
            return other.0.is_some().then(|| other.clone());
        };
        let is_within = |inner: &[T], outer: &[T]| {
            inner.len() <= outer.len() && inner.iter().all(|one| outer.binary_search(one).is_ok())
        };
        if own.0 == others.0 || own.1.len() == MAX_MEMBERS || is_within(&others.1, &own.1) {
            None
        } else if is_within(&own.1, &others.1) {
            Some(other.clone())
        } else {
            Some(own.1.iter().chain(&others.1).copied().collect())
        }
    }
}

impl<T: Ord + Hash> FromIterator<T> for SortedSet<T> {
    fn from_iter<All: IntoIterator<Item = T>>(all: All) -> Self {
        let mut members = SmallVec::<[T; 2]>::from_iter(all);
        members.sort();
        members.dedup();
        members.truncate(MAX_MEMBERS);
        Self((!members.is_empty()).then(|| Arc::new((fingerprint(&members), members))))
    }
}
