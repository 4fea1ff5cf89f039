//! Evaluates the arguments of one instance of a block, and observes what may be unknown in them and
//! what they list.

use hcl_deps_config::model::{Attribute, Kind, Role};
use hcl_deps_eval::{
    BlockType, Difference, Event, Instance, Listed, LostAttribute, Origin, PendingChange, Shape,
    UnknownCause, Value,
};
use hcl_deps_knowledge::type_names::is_connection;
use hcl_deps_knowledge::{Basis, TypeFacts, top_level};
use hcl_deps_syntax::{Anchor, Name};

use super::body::{Eval, Nesting, Observer, evaluate_body};
use super::outcome::{About, Harm, Outcome};
use crate::graph::{Graph, NodeId, Via};
use crate::policy::{self, heeded_part};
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
    unknown: Vec<Unknown>,
}

/// An argument of a managed resource that may be unknown. What that does can depend on other
/// arguments, and so is settled once all have been seen.
struct Unknown {
    argument: Name,
    at: Anchor,
    value: Value,
    cause: UnknownCause,
}

impl<'a, 'o> Arguments<'a, 'o> {
    pub fn new(
        graph: &'a Graph,
        block: NodeId,
        facts: TypeFacts<'a>,
        outcome: &'o mut Outcome,
    ) -> Self {
        let (any, is_replaced, unknown) = Default::default();
        Self { graph, block, facts, outcome, any, is_replaced, unknown }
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
            let lost = self.settle_unknown(eval);
            self.replace_triggers(eval);
            let replaced = self.is_replaced.then_some(Event::Replaced(key));
            let changed = (!self.any.events().is_empty()).then_some(Event::Changed(key));
            let computed = UnknownCause::new(replaced, Some(Origin::Creation(key)));
            let changed = UnknownCause::new(changed, None);
            PendingChange { computed, changed, lost_in_update: None }.losing(lost)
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

    /// Looks inside an object where the schema does.
    fn assign(&mut self, argument: &str, value: &Value, at: Anchor) {
        let within = value.cause_within();
        let parts =
            if within.events().is_empty() { Vec::new() } else { self.as_block(argument, value) };
        parts.iter().for_each(|(path, part)| self.assign(path, part, at));
        let cause = if parts.is_empty() { within } else { value.cause.clone() };
        self.record(argument, value, cause, at);
    }

    /// Gives the attributes that the updates make unknown.
    fn settle_unknown(&mut self, eval: &mut Eval) -> Vec<LostAttribute> {
        let (body, key) = (self.graph.item(self.block).body(), self.graph.key(self.block));
        // A free variable may turn a switch on. What we cannot compute is no ground for a claim.
        let mut other = |name: &str| {
            let value = eval.evaluate(body.value(name)?).settled();
            (!value.cause.is_not_known_to_us()).then_some(value)
        };
        let (all, mut updates) = (std::mem::take(&mut self.unknown), Vec::new());
        for Unknown { argument, at, value, cause } in &all {
            let (facts, applied) = (&self.facts, Value::free());
            let replacement = policy::replacement(facts, argument, [&applied, value], &mut other);
            let basis = facts.basis_of(argument);
            let replaces = replacement.likelihood != Difference::None;
            if !replaces || replacement.needs_element {
                let event = Event::argument_changed(key, top_level(argument));
                if cause.is_unknown() {
                    updates.push((&**argument, Difference::Possible, event));
                }
                self.add_harm((Harm::BecomesUnknown, basis), argument.clone(), *at, cause);
            }
            if replaces {
                let elements = replacement.needs_element.then(|| value.cause_of_elements_alone());
                let cause = elements.as_ref().unwrap_or(cause);
                self.add_harm((Harm::Replaced, basis), argument.clone(), *at, cause);
            }
        }
        policy::lost_in_update(&self.facts, &updates, &mut other)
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

    fn record(&mut self, argument: &str, value: &Value, cause: UnknownCause, at: Anchor) {
        let harm = match self.graph.kind(self.block) {
            Kind::Resource if value.cause_within().events().is_empty() => return,
            Kind::Resource => {
                let (argument, value) = (argument.into(), value.clone());
                return self.unknown.push(Unknown { argument, at, value, cause });
            }
            _ if !cause.is_unknown() => return,
            Kind::Data => Harm::ReadDeferred,
            Kind::Provider if is_connection(argument) => Harm::ProviderUnknown,
            _ => Harm::BecomesUnknown,
        };
        self.add_harm((harm, Basis::Measured), argument.into(), at, &cause);
    }

    /// `None` where `ignore_changes` covers all of a value that may be unknown.
    fn heeded(&self, nesting: &Nesting, name: &str, value: Value) -> Option<Value> {
        match self.graph.kind(self.block) {
            Kind::Resource if !value.cause_within().events().is_empty() => {
                heeded_part(self.graph.item(self.block), &self.facts, nesting, (name, value))
            }
            _ => Some(value),
        }
    }

    fn add_harm(
        &mut self,
        (harm, basis): (Harm, Basis),
        argument: Name,
        at: Anchor,
        cause: &UnknownCause,
    ) {
        // A read or a provider acts during the plan, so for it even the first plan counts.
        let acts_at_plan = matches!(self.graph.kind(self.block), Kind::Data | Kind::Provider);
        if cause.events().is_empty() && !(acts_at_plan && cause.is_unknown()) {
            return;
        }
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
            let harm = (Harm::Replaced, Basis::Measured);
            self.add_harm(harm, reference.member.clone(), reference.at, &cause);
        }
    }

    /// An unknown argument is a pending change, which defers the reads that name that resource.
    fn awaited_changes(&mut self, eval: &Eval<'a>, waits: &Waits) {
        for wait in waits.held_by(self.block).iter().filter(|wait| !wait.transitive) {
            let cause = changes(&instances_of(eval, wait.edge.node));
            if let Some(reference) = self.graph.reference(self.block, wait.edge.via) {
                let harm = (Harm::ReadDeferred, Basis::Measured);
                self.add_harm(harm, reference.member.clone(), reference.at, &cause);
            }
        }
    }
}

impl Observer for Arguments<'_, '_> {
    fn argument(
        &mut self,
        eval: &Eval,
        nesting: &Nesting,
        written: &Attribute,
        value: Value,
    ) -> Value {
        let (value, path, at) = (value.settled(), dotted(nesting, &written.name), written.at);
        if self.graph.kind(self.block) == Kind::Resource {
            for listed in eval.listed_by(&value) {
                let (about, no_cause) = (About::Lists(listed), UnknownCause::default());
                self.outcome.facts.observe(about, path.as_str().into(), at, &no_cause);
            }
        }
        let value = self.heeded(nesting, &written.name, value).unwrap_or_default();
        self.assign(&path, &value, at);
        value
    }

    fn dynamic_block(&mut self, nesting: &Nesting, collection: &Value, at: Anchor) {
        let Some((&(name, _), outer)) = nesting.split_last() else { return };
        let mut blocks = Value::free();
        blocks.cause = collection.cause_of_keys();
        if let Some(blocks) = self.heeded(outer, name, blocks) {
            self.record(&dotted(outer, name), &blocks, blocks.cause.clone(), at);
        }
    }
}

fn dotted(nesting: &Nesting, name: &str) -> String {
    nesting.iter().flat_map(|&(block, _)| [block, "."]).chain([name]).collect()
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
