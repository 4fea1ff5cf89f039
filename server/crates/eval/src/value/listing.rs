//! Sets and reads the marks that `provenance` describes.

use smallvec::SmallVec;

use super::{Shape, Value};
use crate::provenance::Provenance;
use crate::{Listed, NodeKey};

/// Values share their parts, so one could otherwise hold exponentially many.
const MAX_PARTS: usize = 500;

impl Value {
    /// Marks an instance of a resource.
    pub fn made_from(mut self, instances: impl IntoIterator<Item = Listed>) -> Self {
        self.provenance.add(&Provenance::new(instances, []));
        self
    }

    /// Marks a collection that has an element for each key of these blocks.
    pub fn following(mut self, blocks: impl IntoIterator<Item = NodeKey>) -> Self {
        self.provenance.add(&Provenance::new([], blocks));
        self
    }

    pub(crate) fn followed(&self) -> impl Iterator<Item = NodeKey> {
        self.provenance.followed()
    }

    /// The resources of which it holds every instance, given the keys that enclosing loops follow.
    pub(crate) fn listed(&self, loops: &[NodeKey]) -> Vec<Listed> {
        let mut listed = Vec::new();
        self.visit_instances(loops, &mut |one, is_listed| listed.extend(is_listed.then_some(one)));
        listed.sort_unstable();
        listed.dedup();
        listed
    }

    /// Marks a result such as that of `join`, which is made from all that `arguments` hold.
    pub(crate) fn computed_from(mut self, arguments: &[Self]) -> Self {
        let (mut instances, mut followed) = (Vec::new(), Vec::new());
        for argument in arguments {
            argument.visit_instances(&[], &mut |one, is_listed| {
                instances.push(one);
                followed.extend(is_listed.then_some(one.repeated));
            });
        }
        self.provenance.add(&Provenance::new(instances, followed));
        self
    }

    /// Whether a deferred read reaches it, or it holds an instance of a repeated resource.
    pub fn is_notable(&self) -> bool {
        self.holds_instances() || !self.cause_within().events().is_empty()
    }

    fn holds_instances(&self) -> bool {
        self.provenance.instances().next().is_some()
            || self.shape.summary().is_some_and(|summary| summary.holds_instances)
    }

    fn visit_instances(&self, loops: &[NodeKey], visit: &mut impl FnMut(Listed, bool)) {
        if !self.holds_instances() {
            return;
        }
        let mut pending = vec![(self, SmallVec::<[NodeKey; 4]>::from_slice(loops))];
        for _ in 0..MAX_PARTS {
            let Some((value, mut followed)) = pending.pop() else { break };
            followed.extend(value.followed());
            let instances = value.provenance.instances();
            instances.for_each(|one| visit(one, followed.contains(&one.repeated)));
            let collections = value.shape.alternatives().iter().filter_map(Shape::collection);
            let parts = collections.flat_map(|all| all.parts()).filter(|one| one.holds_instances());
            pending.extend(parts.take(MAX_PARTS).map(|part| (part, followed.clone())));
        }
    }
}
