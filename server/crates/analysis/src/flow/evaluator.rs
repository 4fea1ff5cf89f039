//! Gives one node its value, and finds whether it has instances.

use bumpalo::Bump;
use hcl_deps_syntax::Span;

use super::doubt::{Doubt, Link};
use super::ledger::{Ledger, Note, Outcome, Situation, Slot};
use super::value::{Field, Shape, Value};
use super::{Harm, Presence};
use crate::graph::{Graph, NodeId, ScopeId};
use crate::model::Kind;
use crate::waits::Waits;

/// Values outlive the graph, so they hold nothing of `'g`.
pub(super) struct Evaluator<'a, 'g> {
    pub graph: &'g Graph,
    pub waits: &'g Waits,
    pub arena: &'a Bump,
    pub ledger: &'g mut Ledger<'a>,
    pub trace: Trace<'a>,
    /// The scope and the names (`each`, iterators) of the expression being evaluated.
    pub scope: ScopeId,
    pub bound: Vec<(&'g str, Value<'a>)>,
    /// Set by any step that may fail, which `try` and `can` need to know.
    pub may_fail: bool,
    /// How many times the enclosing `for` expressions evaluate the current one.
    pub repeats: usize,
}

/// The parts of an `Outcome` that are gathered on the way.
#[derive(Default)]
pub(super) struct Trace<'a> {
    inputs: Vec<Slot>,
    met_cycle: bool,
    pub links: Vec<Link>,
    pub notes: Vec<Note<'a>>,
}

impl<'a, 'g> Evaluator<'a, 'g> {
    pub(super) fn new(
        graph: &'g Graph,
        waits: &'g Waits,
        arena: &'a Bump,
        ledger: &'g mut Ledger<'a>,
    ) -> Self {
        let (trace, bound, scope) = (Trace::default(), Vec::new(), ScopeId::ROOT);
        Self { graph, waits, arena, ledger, trace, scope, bound, may_fail: false, repeats: 1 }
    }

    /// The value of a call's start is its `each` object, and that of its end its outputs.
    pub(super) fn outcome(&mut self, node: NodeId, situation: Situation) -> Outcome<'a> {
        self.scope = self.graph.scope_of(node);
        let (value, presence) = match (situation.is_reached, self.graph.kind(node)) {
            (false, Kind::CallEnd) => (Shape::Tuple(&[]).into(), Presence::Maybe),
            (false, _) => (Shape::Absent.into(), Presence::Maybe),
            (true, Kind::Call) => self.instances(node),
            (true, kind) if kind.has_type() => self.resource(node, situation.is_deferred),
            (true, _) => (self.plain_value(node), Presence::Always),
        };
        self.finish(value, presence, situation)
    }

    /// What the arguments of a provider do to it.
    pub(super) fn provider(&mut self, node: NodeId) -> Outcome<'a> {
        self.scope = self.graph.scope_of(node);
        self.arguments_of(node);
        self.finish(Shape::Opaque.into(), Presence::Always, Situation::default())
    }

    fn finish(
        &mut self,
        value: Value<'a>,
        presence: Presence,
        situation: Situation,
    ) -> Outcome<'a> {
        let (Trace { inputs, met_cycle, links, notes }, arena) = (&mut self.trace, self.arena);
        self.bound.clear();
        inputs.dedup();
        let inputs = &*arena.alloc_slice_fill_iter(inputs.drain(..));
        Outcome {
            value,
            presence,
            situation,
            inputs: (!std::mem::take(met_cycle)).then_some(inputs),
            links: arena.alloc_slice_fill_iter(links.drain(..)),
            notes: arena.alloc_slice_fill_iter(notes.drain(..)),
        }
    }

    /// The only way to learn of another node, so that the ledger knows who has read what.
    fn input(&mut self, node: NodeId) -> Option<&Outcome<'a>> {
        let slot = self.ledger.slot(node);
        let outcome = self.ledger.outcome(slot);
        self.trace.inputs.push(slot);
        self.trace.met_cycle |= outcome.is_none();
        outcome
    }

    pub(super) fn value_of(&mut self, node: NodeId) -> Value<'a> {
        self.input(node).map_or(Shape::Opaque.into(), |outcome| outcome.value)
    }

    pub(super) fn text(&self, text: &str) -> &'a str {
        self.arena.alloc_str(text)
    }

    /// Notes what a link does to the block that is being evaluated.
    pub(super) fn drain(&mut self, link: Link, harm: Harm, argument: &str, span: Span) {
        self.trace.notes.push(Note::Harm { link, harm, argument: self.text(argument), span });
    }

    fn plain_value(&mut self, node: NodeId) -> Value<'a> {
        let item = self.graph.item(node);
        match self.graph.kind(node) {
            Kind::Variable => self.variable(node),
            Kind::Local | Kind::Output => {
                let definition = item.definition().or_else(|| item.body().attribute("value"));
                definition
                    .map_or(Shape::Opaque.into(), |attribute| self.expression(&attribute.value))
            }
            Kind::CallEnd => self.outputs(node),
            _ => Shape::Opaque.into(),
        }
    }

    fn resource(&mut self, node: NodeId, is_deferred: bool) -> (Value<'a>, Presence) {
        let (each, presence) = self.instances(node);
        if presence == Presence::Never {
            let repeats = self.graph.item(node).repeats();
            return (if repeats { Shape::Tuple(&[]) } else { Shape::Null }.into(), presence);
        }
        self.bound.push(("each", each));
        let instance = self.instance(node, is_deferred);
        (self.repeated(node, presence, instance), presence)
    }

    /// Prepares to evaluate the arguments of a call, which belong to the calling scope.
    pub(super) fn enter(&mut self, call: NodeId) {
        self.scope = self.graph.scope_of(call);
        let each = self.value_of(call);
        self.bound.push(("each", each));
    }

    fn repeated(&mut self, block: NodeId, presence: Presence, instance: Value<'a>) -> Value<'a> {
        match (self.graph.item(block).repetition(), presence) {
            (Some(_), _) => self.many(instance),
            (None, Presence::Maybe) => self.either(&[instance, Shape::Null.into()]),
            (None, _) => instance,
        }
    }

    fn outputs(&mut self, end: NodeId) -> Value<'a> {
        let graph = self.graph;
        let call = graph.declared(end);
        if graph.scope(self.scope).directory.is_err() {
            self.enter(call);
            self.arguments_of(call);
            return Shape::Opaque.into();
        }
        let outputs = graph.members(self.scope).filter(|&node| graph.kind(node) == Kind::Output);
        let fields: Vec<Field<'a>> = outputs
            .map(|node| (self.text(&graph.item(node).key.name), self.value_of(node)))
            .collect();
        let instance = self.object(&fields);
        let presence = self.input(call).map_or(Presence::Always, |outcome| outcome.presence);
        self.repeated(call, presence, instance)
    }

    /// Evaluates `count`, `for_each` or `enabled`, and gives the block's `each`.
    fn instances(&mut self, node: NodeId) -> (Value<'a>, Presence) {
        let item = self.graph.item(node);
        let Some(attribute) = item.repetition().or_else(|| item.lifecycle("enabled")) else {
            return (Shape::Opaque.into(), Presence::Always);
        };
        let value = self.expression(&attribute.value);
        let is_empty = match attribute.name.as_str() {
            "count" => value.agreed(|shape| shape.number().map(|count| count == 0.0)),
            "for_each" => value.is_empty(),
            _ => value.truth().map(|enabled| !enabled),
        };
        let presence = match is_empty {
            Some(true) => Presence::Never,
            Some(false) => Presence::Always,
            None => Presence::Maybe,
        };
        if value.whole != Doubt::default() {
            self.trace.notes.push(Note::Instances(attribute.at, value.whole));
            if let Some(link) = value.whole.link {
                self.drain(link, Harm::InstancesUnknown, &attribute.name, attribute.at);
            }
            // The plan stops here, so nothing inside is harmed in another way.
            return (Shape::Opaque.into(), presence);
        }
        let each = [("key", self.key(value)), ("value", self.element(value))];
        (self.object(&each), presence)
    }
}
