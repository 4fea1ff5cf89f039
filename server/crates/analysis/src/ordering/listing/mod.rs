//! Finds the arguments that list every instance of a resource, rather than pick one by its key.

mod evaluator;
mod kept;
mod value;

use bumpalo::Bump;
use fixedbitset::FixedBitSet;
use hcl_deps_syntax::{Block, Body, Span};

use crate::graph::{Graph, NodeId};
use crate::model::{Spans, block_type, iterator_name};
use evaluator::Evaluator;
pub(crate) use kept::KeptListings;

#[derive(Clone, Debug)]
pub(crate) struct Listing {
    pub resource: NodeId,
    /// The resource itself, or the call above it, whose keys the list follows.
    pub repeated: NodeId,
    pub consumer: NodeId,
    /// A dotted path.
    pub argument: String,
    pub span: Span,
}

/// In the order of `consumers`, and whether that order has mattered.
fn listings(graph: &Graph, carries: &FixedBitSet, consumers: &[NodeId]) -> (Vec<Listing>, bool) {
    let arena = Bump::new();
    let evaluator = Evaluator::new(graph, &arena, carries);
    let mut walk =
        Walk { graph, evaluator, carrying: Spans::default(), path: Vec::new(), found: Vec::new() };
    for &consumer in consumers {
        walk.carrying = graph.uses(consumer, |used| carries[used.index()]);
        if !walk.carrying.is_empty() {
            walk.evaluator.enter(consumer);
            walk.body(consumer, graph.item(consumer).body());
        }
    }
    (walk.found, walk.evaluator.was_cut)
}

struct Walk<'a> {
    graph: &'a Graph,
    evaluator: Evaluator<'a>,
    /// The consumer's references to a carrier.
    carrying: Spans,
    path: Vec<&'a str>,
    found: Vec<Listing>,
}

impl<'a> Walk<'a> {
    fn body(&mut self, consumer: NodeId, body: &'a Body) {
        for attribute in &body.attributes {
            if !self.may_list(consumer, &attribute.name, attribute.at) {
                continue;
            }
            self.path.push(&attribute.name);
            for (resource, repeated) in self.evaluator.listed_by(&attribute.value) {
                let (argument, span) = (self.path.join("."), attribute.at);
                self.found.push(Listing { resource, repeated, consumer, argument, span });
            }
            self.path.pop();
        }
        for block in &body.blocks {
            let name = block_type(block);
            if !self.may_list(consumer, name, block.at) {
                continue;
            }
            self.path.push(name);
            match block.kind.as_str() {
                "dynamic" => self.dynamic_block(consumer, block),
                _ => self.body(consumer, &block.body),
            }
            self.path.pop();
        }
    }

    fn may_list(&self, consumer: NodeId, name: &str, span: Span) -> bool {
        let item = self.graph.item(consumer);
        let carries = self.carrying.any_within(span)
            || item.repetition().is_some_and(|each| self.carrying.any_within(each.at))
            || self.evaluator.iterates_instances();
        carries && !(self.path.is_empty() && item.is_meta(name))
    }

    fn dynamic_block(&mut self, consumer: NodeId, block: &'a Block) {
        let Some((collection, name)) = block.body.value("for_each").zip(iterator_name(block))
        else {
            return;
        };
        self.evaluator.open_dynamic(name, collection);
        block.body.blocks_of("content").for_each(|content| self.body(consumer, &content.body));
        self.evaluator.close_loop();
    }
}
