//! Evaluates one node, in every instance of its module.

use hcl_deps_config::model::{Expr, Kind};
use hcl_deps_config::project::{Deployment, given};
use hcl_deps_eval::{Evaluator, Value, constant};
use hcl_deps_knowledge::{Basis, TypeFacts};

use super::arguments::Arguments;
use super::binder::{Constraint, through_environment};
use super::instances::Repetition;
use super::outcome::{About, Harm, Instances, Outcome, Presence};
use super::scope::ModuleInstance;
use crate::graph::{Graph, NodeId};
use crate::sources::definition;
use crate::waits::Waits;

/// Every block of a module is evaluated for each of its instances, so those get the lower limit.
/// Both count over all instances of the calls above.
const MAX_MODULE_INSTANCES: usize = 32;
const MAX_RESOURCE_INSTANCES: usize = 256;

pub struct NodeEvaluation<'a> {
    pub graph: &'a Graph,
    pub waits: &'a Waits,
    pub deployment: &'a Deployment,
    pub node: NodeId,
    pub evaluator: Evaluator<ModuleInstance<'a>>,
    pub outcome: Outcome,
}

impl<'a> NodeEvaluation<'a> {
    pub fn run(mut self) -> Outcome {
        let (graph, node) = (self.graph, self.node);
        self.outcome.facts.presence = Presence::Always;
        match graph.kind(node) {
            Kind::Call => drop(self.expand(MAX_MODULE_INSTANCES)),
            kind if kind.has_type() => self.resource(),
            Kind::Variable => self.variable(),
            Kind::CallEnd => self.end_of_call(),
            Kind::Provider => self.in_each_module(|this| this.observe_all(node)),
            Kind::Local | Kind::Output => {
                let written = definition(graph, node).map(|(_, attribute)| attribute);
                let constraint =
                    graph.item(node).meta("type").map(|_| Constraint::of(graph.item(node)));
                self.in_each_module(|this| {
                    let value = written.map_or_else(Value::free, |one| this.value_of(&one.value));
                    constraint.iter().fold(value, |value, it| it.applied_to(value.settled()))
                });
            }
            _ => {}
        }
        self.finish()
    }

    pub fn finish(self) -> Outcome {
        let mut outcome = self.outcome;
        outcome.files = self.evaluator.names.files_read;
        outcome.is_notable = outcome.values.iter().any(Value::is_notable);
        outcome
    }

    fn value_of(&mut self, expr: &Expr) -> Value {
        let value = self.evaluator.evaluate(expr);
        if value.is_error() {
            self.outcome.error.get_or_insert(expr.at);
        }
        value
    }

    /// The instances of the call above the node; `None` in the root.
    pub fn calls(&self) -> Option<&'a Instances> {
        let call = self.graph.enclosing_calls(self.node).next()?;
        self.evaluator.names.outcome(call).map(|outcome| &outcome.instances)
    }

    fn module_count(&self) -> usize {
        self.calls().map_or(1, |calls| calls.all.len())
    }

    pub fn in_each_module(&mut self, mut evaluate: impl FnMut(&mut Self) -> Value) {
        for index in 0..self.module_count() {
            self.evaluator.names.index = index;
            let value = evaluate(self).settled();
            self.outcome.values.push(value);
        }
    }

    /// Evaluates what is written in `block`, for each of its instances.
    pub fn in_each_instance(
        &mut self,
        block: NodeId,
        instances: &Instances,
        mut evaluate: impl FnMut(&mut Self, Option<&Value>) -> Value,
    ) -> Vec<Value> {
        self.evaluator.names.scope = self.graph.scope_of(block);
        let values = instances.all.iter().map(|instance| {
            self.evaluator.names.index = instance.group;
            self.evaluator.bind(instance.binding.clone());
            evaluate(self, instance.binding.as_ref().map(|(_, each)| each)).settled()
        });
        values.collect()
    }

    /// For a block that has arguments but no value of its own.
    fn observe_all(&mut self, block: NodeId) -> Value {
        Arguments::new(self.graph, block, TypeFacts::default(), &mut self.outcome)
            .observe_all(&mut self.evaluator);
        Value::free()
    }

    /// Gives the value of `count`, `for_each` or `enabled` in each instance of the module.
    pub fn expand(&mut self, limit: usize) -> Vec<Value> {
        let written = self.graph.item(self.node).switch();
        let switch =
            written.map_or(Repetition::Enabled, |attribute| Repetition::named(&attribute.name));
        self.in_each_module(|this| {
            written.map_or(Value::bool(true), |one| this.value_of(&one.value))
        });
        let switches = std::mem::take(&mut self.outcome.values);
        let facts = &mut self.outcome.facts;
        for (value, written) in switches.iter().zip(written.into_iter().cycle()) {
            let about = About::Unknown(Harm::InstancesUnknown, Basis::Measured);
            let cause = value.cause_of_keys();
            if cause.is_unknown() {
                facts.observe(about, written.name.clone(), written.at, &cause);
            }
        }
        let presences = switches.iter().map(|value| switch.presence(value));
        let agreed = presences.reduce(|a, b| if a == b { a } else { Presence::Maybe });
        facts.presence = agreed.unwrap_or(Presence::Maybe);
        self.outcome.instances = Instances::new(switch, &switches, limit);
        switches.into_vec()
    }

    fn resource(&mut self) {
        self.expand(MAX_RESOURCE_INSTANCES);
        let (node, instances) = (self.node, std::mem::take(&mut self.outcome.instances));
        let facts = self.graph.type_facts(node);
        let values = self.in_each_instance(node, &instances, |this, each| {
            let arguments = Arguments::new(this.graph, node, facts, &mut this.outcome);
            arguments.instance(&mut this.evaluator, this.waits, each)
        });
        self.gather(instances, &values);
    }

    /// Makes a resource's values from those of its instances.
    pub fn gather(&mut self, instances: Instances, values: &[Value]) {
        let key = self.graph.key(self.node);
        let gathered =
            instances.groups.iter().map(|group| group.gathered(key, |one| values[one].clone()));
        self.outcome.values = gathered.collect();
        self.outcome.instances = instances;
    }

    /// What a variable of the root is given, before its constraint. Any file or flag beats a unit's inputs.
    pub fn input(&mut self) -> Option<Value> {
        let item = self.graph.item(self.node);
        match item.input().filter(|_| self.deployment.given(&item.key.name).is_none()) {
            Some(input) => Some(through_environment(item, self.value_of(&input.value).settled())),
            None => Some(given(item, self.deployment)?.0),
        }
    }

    fn variable(&mut self) {
        let (item, count) = (self.graph.item(self.node), self.module_count());
        if count == 0 {
            return;
        }
        let constraint = Constraint::of(item);
        let value = match (definition(self.graph, self.node), self.calls()) {
            (Some((call, argument)), Some(calls)) if call != self.node => {
                let values = self.in_each_instance(call, calls, |this, _| {
                    constraint.applied_to(this.value_of(&argument.value).settled())
                });
                return self.outcome.values = values.into();
            }
            (Some((_, default)), Some(_)) => constant(&default.value),
            (_, None) => self.input().unwrap_or_default(),
            _ => Value::free(),
        };
        self.outcome.values.resize(count, constraint.applied_to(value));
    }

    /// Its values are those of the whole call, one for each instance of the calling module.
    fn end_of_call(&mut self) {
        let (graph, scope) = (self.graph, self.graph.scope_of(self.node));
        let (call, Some(calls)) = (graph.declared(self.node), self.calls()) else { return };
        if graph.scope(scope).directory.is_err() {
            self.in_each_instance(call, calls, |this, _| this.observe_all(call));
            return;
        }
        let outputs =
            Vec::from_iter(graph.members(scope).filter(|&n| graph.kind(n) == Kind::Output));
        for index in 0..calls.groups.len() {
            self.evaluator.names.index = index;
            self.outcome.values.push(self.evaluator.names.called(call, &outputs));
        }
    }
}
