//! Whether one block can be empty while others have instances.
//!
//! Conditions are not solved. A block counts as switched on its own when its `count` or `for_each`
//! reads an input that none of the others read, which errs towards silence.

use std::rc::Rc;

use hcl_deps_config::model::{Kind, Role};
use hcl_deps_syntax::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Semantics;
use crate::flow::Presence;
use crate::graph::NodeId;

/// Something outside the configuration's constants that can switch a block.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Input {
    /// A root variable, a lookup or a module that was not analysed, and the attribute that is read.
    Node(NodeId, Option<Name>),
    /// The workspace's name, a file, `each` and the like, which are not told apart.
    Other,
}

impl Input {
    fn overlaps(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Node(a, Some(x)), Self::Node(b, Some(y))) => a == b && x == y,
            (Self::Node(a, _), Self::Node(b, _)) => a == b,
            _ => self == other,
        }
    }
}

pub struct CountInputs<'a> {
    pub(crate) semantics: &'a Semantics,
    inputs: FxHashMap<NodeId, Rc<[Input]>>,
}

impl<'a> CountInputs<'a> {
    pub fn new(semantics: &'a Semantics) -> Self {
        Self { semantics, inputs: FxHashMap::default() }
    }

    /// Whether `block` itself can have no instances while all of `present` have some.
    pub fn can_be_empty_beside(&mut self, block: NodeId, present: &[NodeId]) -> bool {
        let semantics = self.semantics;
        if semantics.flow.presence(block) != Presence::Maybe {
            return semantics.flow.presence(block) == Presence::Never;
        }
        let guards = present.iter().flat_map(|&node| semantics.graph.with_calls(node));
        let taken: Vec<_> = guards.map(|guard| self.inputs(guard)).collect();
        let is_taken = |input: &Input| taken.iter().flat_map(|t| &**t).any(|t| t.overlaps(input));
        !self.inputs(block).iter().all(is_taken)
    }

    /// The nodes that a block's inputs come from; `None` stands for all that are no nodes.
    pub(super) fn sources(&mut self, block: NodeId) -> Vec<Option<NodeId>> {
        let source =
            |input: &Input| if let Input::Node(node, _) = input { Some(*node) } else { None };
        self.inputs(block).iter().map(source).collect()
    }

    pub(crate) fn share_an_input(&mut self, a: NodeId, b: NodeId) -> bool {
        let (a, b) = (self.inputs(a), self.inputs(b));
        a.iter().any(|input| b.iter().any(|other| input.overlaps(other)))
    }

    pub(super) fn inputs(&mut self, block: NodeId) -> Rc<[Input]> {
        let semantics = self.semantics;
        self.inputs.entry(block).or_insert_with(|| inputs_of(semantics, block).into()).clone()
    }
}

fn inputs_of(semantics: &Semantics, block: NodeId) -> Vec<Input> {
    let graph = &semantics.graph;
    if semantics.flow.presence(block) != Presence::Maybe {
        return Vec::new();
    }
    let mut inputs = FxHashSet::default();
    let mut seen = FxHashSet::from_iter([block]);
    let mut pending = vec![block];
    while let Some(node) = pending.pop() {
        let is_block = graph.kind(node).has_type() || graph.kind(node) == Kind::Call;
        for edge in graph.dependencies(node) {
            let reference = graph.reference(node, edge.via);
            let follows = match reference.map(|reference| reference.role) {
                Some(role) => role == if is_block { Role::Instances } else { Role::Argument },
                None => {
                    graph.kind(node) == Kind::CallEnd
                        && matches!(graph.kind(edge.node), Kind::Call | Kind::Output | Kind::Unseen)
                }
            };
            let is_input = graph.is_input(edge.node)
                || matches!(graph.kind(edge.node), Kind::Data | Kind::Unseen);
            if follows && is_input {
                inputs.insert(Input::Node(edge.node, reference.and_then(|r| r.attribute.clone())));
            } else if follows && seen.insert(edge.node) {
                pending.push(edge.node);
            }
        }
    }
    if inputs.is_empty() { vec![Input::Other] } else { inputs.into_iter().collect() }
}
