//! What a result was worked out from, so that it can outlive an edit to anything else.

use std::sync::Arc;

use hcl_deps_config::model::{Body, Kind, block_type};
use hcl_deps_eval::NodeKey;
use hcl_deps_syntax::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{Delta, Graph, NodeId};

/// Stands for every member of a block.
pub(super) const ANY_MEMBER: &str = "*";

/// The keys of nodes, and of their top-level members as children of those.
#[derive(Clone, Debug, Default)]
pub struct Reads(Vec<NodeKey>);

impl Reads {
    pub(super) fn new(graph: &Graph, read: impl Iterator<Item = (NodeId, Option<Name>)>) -> Self {
        let keys = |(node, member): (NodeId, Option<Name>)| {
            let key = graph.key(node);
            member.map(|name| key.child(name)).into_iter().chain([key])
        };
        Self(read.flat_map(keys).collect())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// What a delta has changed, in the keys of `Reads`.
pub struct Edits<'a> {
    pub delta: &'a Delta<'a>,
    keys: FxHashSet<NodeKey>,
}

impl<'a> Edits<'a> {
    /// An edit that keeps the structure counts only for the members of a resource that it changes.
    /// Most edits are to such a member, and most of those are never read.
    pub fn new(delta: &'a Delta<'a>) -> Self {
        let mut keys = FxHashSet::default();
        for node in NodeId::all_in(&delta.changed) {
            let key = delta.new.key(node);
            if delta.keeps_structure() && delta.new.kind(node) == Kind::Resource {
                let [was, is] = [delta.old, delta.new].map(|graph| graph.item(node).body());
                keys.extend(edited_members(was, is).map(|name| key.child(name)));
                keys.insert(key.child(Name::from(ANY_MEMBER)));
            } else {
                keys.insert(key);
            }
        }
        Self { delta, keys }
    }

    pub fn touch(&self, reads: &Reads) -> bool {
        !self.keys.is_empty() && reads.0.iter().any(|key| self.keys.contains(key))
    }
}

/// Answers by the keys of their questions, each kept until an edit touches what went into it.
#[derive(Debug)]
pub(crate) struct Memo<Answer>(FxHashMap<NodeKey, Arc<(Answer, Reads)>>);

impl<Answer> Memo<Answer> {
    /// With room for as many as `earlier` has.
    pub fn after(earlier: Option<&Self>) -> Self {
        Self(FxHashMap::with_capacity_and_hasher(
            earlier.map_or(0, |it| it.0.len()),
            Default::default(),
        ))
    }

    pub fn answer(
        &mut self,
        question: NodeKey,
        earlier: Option<(&Self, &Edits)>,
        work_out: impl FnOnce() -> (Answer, Reads),
    ) -> &Answer {
        let kept = || {
            earlier.and_then(|(old, edits)| old.0.get(&question).filter(|it| !edits.touch(&it.1)))
        };
        &self
            .0
            .entry(question)
            .or_insert_with(|| kept().cloned().unwrap_or_else(|| work_out().into()))
            .0
    }

    pub fn is_touched_by(&self, edits: &Edits) -> bool {
        self.0.values().any(|it| edits.touch(&it.1))
    }
}

fn edited_members<'a>(was: &'a Body, is: &'a Body) -> impl Iterator<Item = &'a Name> {
    let attributes = was.attributes.iter().chain(&is.attributes).map(|one| &one.name);
    let blocks = was.blocks.iter().chain(&is.blocks).map(block_type);
    let of_type =
        |body: &'a Body, name: &'a Name| body.blocks.iter().filter(move |b| block_type(b) == name);
    (attributes.filter(|name| was.value(name) != is.value(name)))
        .chain(blocks.filter(move |name| !of_type(was, name).eq(of_type(is, name))))
}
