//! Evaluates the arguments of one instance of a block, and observes what may be unknown in them and
//! what they list.

use hcl_deps_config::model::{Kind, Role};
use hcl_deps_eval::{
    BlockType, Event, Instance, Listed, Origin, PendingChange, Shape, UnknownCause, Value,
};
use hcl_deps_knowledge::{Basis, TypeFacts};
use hcl_deps_syntax::{Anchor, Name};

use super::body::{Eval, Observer, evaluate_body};
use super::harm::harm;
use super::outcome::{About, Harm, Outcome};
use super::updates::{Update, lost_in};
use crate::graph::{Graph, NodeId, Via};
use crate::waits::Waits;

pub(super) struct Arguments<'a, 'o> {
    graph: &'a Graph,
    block: NodeId,
    facts: TypeFacts<'a>,
    outcome: &'o mut Outcome,
    /// Why any argument may be unknown.
    any: UnknownCause,
    /// A deferred read can make an argument unknown that forces replacement. A guess does not count,
    /// so that nothing further is built on it.
    is_replaced: bool,
    updates: Vec<Update>,
}

impl<'a, 'o> Arguments<'a, 'o> {
    pub fn new(
        graph: &'a Graph,
        block: NodeId,
        facts: TypeFacts<'a>,
        outcome: &'o mut Outcome,
    ) -> Self {
        let (any, is_replaced, updates) = Default::default();
        Self { graph, block, facts, outcome, any, is_replaced, updates }
    }

    /// The instance of a resource of any mode. `each` is what its `for_each` gives it.
    pub fn instance(mut self, eval: &mut Eval<'a>, waits: &Waits, each: Option<&Value>) -> Value {
        let (graph, block) = (self.graph, self.block);
        let (item, key) = (graph.item(block), graph.key(block));
        let notable = self.notable_members(eval, each);
        let is_wanted = |name: &Name| {
            !item.is_meta(name)
                && (notable.as_ref().is_none_or(|members| members.contains(&name))
                    || graph.reads_argument(block, name))
        };
        let mut fields = evaluate_body(eval, item.body(), &is_wanted, &mut self);
        // An argument that nothing reads is left out, so that an edit to it changes no value.
        let is_managed = item.key.kind == Kind::Resource;
        fields.retain(|(name, _)| !is_managed || graph.reads_argument(block, name));

        let pending = if is_managed {
            let updates = std::mem::take(&mut self.updates);
            for update in &updates {
                if update.is_switched_to_replace(item, &self.facts, eval) {
                    self.replace_for(update.argument.clone(), update.at, &update.cause);
                }
            }
            self.replace_triggers(eval);
            let replaced = self.is_replaced.then_some(Event::Replaced(key));
            let changed = (!self.any.events().is_empty()).then_some(Event::Changed(key));
            let computed = UnknownCause::new(replaced, Some(Origin::Creation(key)));
            PendingChange {
                computed,
                changed: UnknownCause::new(changed, None),
                lost_in_update: None,
            }
            .losing(lost_in(&updates, (item, key), &self.facts, eval))
        } else {
            self.awaited_changes(eval, waits);
            let is_deferred = self.outcome.is_deferred || !self.any.events().is_empty();
            let deferred = is_deferred.then_some(Event::Deferred(key));
            let computed = UnknownCause::new(deferred, self.any.origin());
            PendingChange { computed, ..PendingChange::default() }
        };
        let repeated = graph.repeating(block).filter(|_| is_managed).map(|one| graph.key(one));
        let of = BlockType::new(&self.facts, item.key.kind == Kind::Data);
        Instance::value(of, Value::object(fields), pending)
            .made_from(repeated.map(|repeated| Listed { resource: key, repeated }))
    }

    /// For a provider, or a call whose module was not analysed.
    pub fn observe_all(mut self, eval: &mut Eval<'a>) {
        let item = self.graph.item(self.block);
        evaluate_body(eval, item.body(), &|name| !item.is_meta(name), &mut self);
    }

    /// The members of a managed resource that refer to a notable value; `None` stands for all. Most
    /// of a real configuration is other arguments, which are not worth evaluating.
    fn notable_members(&self, eval: &Eval<'a>, each: Option<&Value>) -> Option<Vec<&'a Name>> {
        let (graph, block) = (self.graph, self.block);
        let edges = graph.dependencies(block).iter().filter(|edge| {
            matches!(edge.via, Via::Reference(_))
                && eval.names.outcome(edge.node).is_some_and(|outcome| outcome.is_notable)
        });
        let members = edges.filter_map(|edge| Some(&graph.reference(block, edge.via)?.member));
        (graph.kind(block) == Kind::Resource && !each.is_some_and(Value::is_notable))
            .then(|| members.collect())
    }

    /// Looks inside an object where the schema does. False when `ignore_changes` covers it.
    fn assign(&mut self, argument: &str, value: &Value, at: Anchor) -> bool {
        let within = value.cause_within();
        let parts =
            if within.events().is_empty() { Vec::new() } else { self.as_block(argument, value) };
        for (path, part) in &parts {
            self.assign(path, part, at);
        }
        let is_heeded =
            self.record(argument, if parts.is_empty() { &within } else { &value.cause }, at);
        // Some collections are only updated when wholly unknown, but replaced for an unknown element.
        if is_heeded
            && !within.events().is_empty()
            && self.facts.attribute(argument).is_some_and(|entry| entry.elements_force_replacement)
        {
            self.replace_for(argument.into(), at, &value.cause_of_elements_alone());
        }
        is_heeded
    }

    fn replace_for(&mut self, argument: Name, at: Anchor, cause: &UnknownCause) {
        if !cause.events().is_empty() {
            self.add_harm((Harm::Replaced, self.facts.basis()), argument, at, cause);
        }
    }

    /// The fields of an object that stands for a nested block, by path; none for any other value.
    fn as_block(&self, argument: &str, value: &Value) -> Vec<(String, Value)> {
        let is_list = value.shape.collection().is_some_and(|all| !all.form.has_keys());
        let objects = if is_list { value.element() } else { value.clone() };
        let objects = objects.shape.alternatives().iter().filter_map(Shape::collection);
        let fields = objects.flat_map(|object| object.fields());
        let fields =
            Vec::from_iter(fields.map(|(name, one)| (format!("{argument}.{name}"), one.clone())));
        let is_nested = |(path, _): &(String, _)| self.facts.attribute(path).is_some();
        if fields.iter().any(is_nested) { fields } else { Vec::new() }
    }

    /// Notes that an argument may be unknown. False when that is ignored.
    fn record(&mut self, argument: &str, cause: &UnknownCause, at: Anchor) -> bool {
        let acts_at_plan = matches!(self.graph.kind(self.block), Kind::Data | Kind::Provider);
        if cause.events().is_empty() && !(acts_at_plan && cause.is_unknown()) {
            return true;
        }
        let Some(harm) = harm(self.graph.item(self.block), &self.facts, argument) else {
            return false;
        };
        if harm.0 == Harm::BecomesUnknown {
            self.updates.push(Update { argument: argument.into(), at, cause: cause.clone() });
        }
        self.add_harm(harm, argument.into(), at, cause);
        true
    }

    fn add_harm(
        &mut self,
        (harm, basis): (Harm, Basis),
        argument: Name,
        at: Anchor,
        cause: &UnknownCause,
    ) {
        self.is_replaced |= harm == Harm::Replaced && !basis.is_guess();
        self.any.add(cause);
        self.outcome.facts.observe(About::Unknown(harm, basis), argument, at, cause);
    }

    /// A whole resource triggers on any change, and an attribute when it becomes unknown.
    fn replace_triggers(&mut self, eval: &Eval<'a>) {
        let references = self.graph.references(self.block);
        for (reference, target) in references.filter(|(r, _)| r.role == Role::ReplaceTrigger) {
            let instances = target.map(|target| instances_of(eval, target)).unwrap_or_default();
            let cause = match &reference.attribute {
                Some(name) => instances.attribute(name).cause_within(),
                None => changes(&instances),
            };
            if !cause.events().is_empty() {
                let harm = (Harm::Replaced, Basis::Measured);
                self.add_harm(harm, reference.member.clone(), reference.at, &cause);
            }
        }
    }

    /// An unknown argument is a pending change, which defers the reads that name that resource.
    fn awaited_changes(&mut self, eval: &Eval<'a>, waits: &Waits) {
        for wait in waits.held_by(self.block).iter().filter(|wait| !wait.transitive) {
            let cause = changes(&instances_of(eval, wait.edge.node));
            let reference = self.graph.reference(self.block, wait.edge.via);
            if let Some(reference) = reference.filter(|_| cause.is_unknown()) {
                let harm = (Harm::ReadDeferred, Basis::Measured);
                self.add_harm(harm, reference.member.clone(), reference.at, &cause);
            }
        }
    }
}

impl Observer for Arguments<'_, '_> {
    fn argument(&mut self, eval: &Eval, path: &str, value: Value, at: Anchor) -> Value {
        let value = value.settled();
        if self.graph.kind(self.block) == Kind::Resource {
            for listed in eval.listed_by(&value) {
                let (about, no_cause) = (About::Lists(listed), UnknownCause::default());
                self.outcome.facts.observe(about, path.into(), at, &no_cause);
            }
        }
        if self.assign(path, &value, at) { value } else { Value::free() }
    }

    fn dynamic_block(&mut self, path: &str, collection: &Value, at: Anchor) {
        self.record(path, &collection.cause_of_keys(), at);
    }
}

/// Any instance of a resource of the current module.
fn instances_of(eval: &Eval, resource: NodeId) -> Value {
    let all = eval.names.value_of(resource);
    if all.shape.collection().is_some() { all.element() } else { all }
}

fn changes(instances: &Value) -> UnknownCause {
    let changed = |shape: &Shape| match shape {
        Shape::Instance(instance) => Some(instance.changed().clone()),
        _ => None,
    };
    instances.shape.alternatives().iter().filter_map(changed).collect()
}
