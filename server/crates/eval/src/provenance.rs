//! Which instances of repeated resources a value is made from.
//!
//! That tells an argument that lists a whole collection from one that picks an instance by its key:
//!
//! ```hcl
//! items = [for key in aws_key.all : key.id] # lists aws_key.all: removing a key updates it
//! item  = aws_key.all[each.key].id          # does not
//! ```
//!
//! An instance is marked with each block that repeats it, and a collection with each block for
//! whose keys it has an element. A value lists a resource where one mark lies within the other.

use crate::NodeKey;
use crate::sorted_set::SortedSet;

/// A resource, with the block whose `count` or `for_each` repeats it: itself or a call above it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Listed {
    pub resource: NodeKey,
    pub repeated: NodeKey,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Mark {
    Instance(Listed),
    EachKeyOf(NodeKey),
}

#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct Provenance(SortedSet<Mark>);

impl Provenance {
    pub fn new(
        instances: impl IntoIterator<Item = Listed>,
        followed: impl IntoIterator<Item = NodeKey>,
    ) -> Self {
        let instances = instances.into_iter().map(Mark::Instance);
        Self(instances.chain(followed.into_iter().map(Mark::EachKeyOf)).collect())
    }

    pub fn instances(&self) -> impl Iterator<Item = Listed> {
        let instance = |mark: &Mark| if let Mark::Instance(one) = *mark { Some(one) } else { None };
        self.0.members().iter().map_while(instance)
    }

    /// The blocks for each of whose keys the value has an element.
    pub fn followed(&self) -> impl Iterator<Item = NodeKey> {
        let block = |mark: &Mark| if let Mark::EachKeyOf(one) = *mark { Some(one) } else { None };
        self.0.members().iter().rev().map_while(block)
    }

    /// What holds for one element or attribute of the value.
    pub fn of_part(&self) -> Self {
        match self.followed().next() {
            Some(_) => Self::new(self.instances(), []),
            None => self.clone(),
        }
    }

    pub fn add(&mut self, other: &Self) {
        if let Some(wider) = self.0.widened(&other.0) {
            self.0 = wider;
        }
    }
}
