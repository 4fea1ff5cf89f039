//! Evaluates one node of either version. Only blocks with instances, providers and the root's
//! variables need more than the ordinary evaluation does.

use hcl_deps_config::model::{Attribute, Kind};
use hcl_deps_eval::{Difference, Form, Value, constant};
use hcl_deps_semantics::evaluation::{
    Constraint, Eval, Nesting, NodeEvaluation, Observer, Outcome, evaluate_body,
};
use hcl_deps_semantics::graph::NodeId;
use hcl_deps_syntax::{Anchor, Name};
use rustc_hash::FxHashMap;

use super::causes::Cause;
use super::change::{Action, Reason};
use super::imports::{self, Imports};
use super::instance::{Instantiated, Slot, slots_of};
use super::lookups::Lookups;
use super::objects::pair;
use super::planner::{Given, Planner};
use super::triggers;
use super::values::{block_type, settled_instance};

/// Both count over all instances of the calls above. Beyond them one instance stands for all.
const MAX_MODULE_INSTANCES: usize = 1024;
const MAX_RESOURCE_INSTANCES: usize = 8192;

pub(super) struct SimulatedNode<'a, 'p, 'w> {
    pub evaluation: NodeEvaluation<'a>,
    /// The instances of the node's module.
    pub modules: &'a [Slot],
    /// `None` in the applied version.
    pub planner: Option<&'p mut Planner<'w>>,
    /// What was planned for the node, where the plan is being applied.
    pub applying: Option<&'a Instantiated>,
    pub is_given_other_file: bool,
    pub imports: Imports<'a>,
    /// Filled only in the applied version.
    pub lookups: &'a mut Lookups,
}

/// Keeps the first argument that is an error.
struct Errors<'e>(&'e mut Option<Anchor>);

impl Observer for Errors<'_> {
    fn argument(&mut self, _: &Eval, _: &Nesting, written: &Attribute, value: Value) -> Value {
        if value.is_error() {
            self.0.get_or_insert(written.at);
        }
        value.settled()
    }
}

impl SimulatedNode<'_, '_, '_> {
    pub fn run(mut self) -> (Outcome, Instantiated) {
        let (graph, node) = (self.evaluation.graph, self.evaluation.node);
        let (scope, mut block) = (graph.scope_of(node), Instantiated::default());
        match graph.kind(node) {
            Kind::Call => block.slots = self.expand(MAX_MODULE_INSTANCES),
            kind if kind.has_type() => block = self.resource(),
            _ if graph.is_input(node) => self.input(),
            Kind::Provider => {
                block.slots = self.expand(MAX_MODULE_INSTANCES);
                self.evaluation.in_each_module(|this| arguments(this, node));
            }
            Kind::Import => block.slots = self.import_targets(),
            Kind::Unseen => self.unseen_outputs(),
            Kind::CallEnd if graph.scope(scope).directory.is_err() => block = self.unseen_inputs(),
            _ => return (self.evaluation.run(), block),
        }
        (self.evaluation.finish(), block)
    }

    fn expand(&mut self, limit: usize) -> Vec<Slot> {
        let (graph, node) = (self.evaluation.graph, self.evaluation.node);
        let (switches, key) = (self.evaluation.expand(limit), &graph.item(node).key);
        let slots = slots_of(key, self.modules, &switches, &mut self.evaluation.outcome.instances);
        let Some(planner) = &mut self.planner else { return slots };
        for (module, switch) in self.modules.iter().zip(&switches) {
            if let Some(after) = planner.so_far.changes.behind(&switch.cause_of_keys()) {
                let difference = Difference::certain_if(switch.has_surely_unknown_keys());
                let cause =
                    Cause { difference, reason: Reason::UnknownInstances, after: Some(after) };
                planner.add(Action::Fail, node, &module.of_block(key), None, cause);
            }
        }
        slots
    }

    fn import_targets(&mut self) -> Vec<Slot> {
        let (slots, node) = (self.expand(MAX_RESOURCE_INSTANCES), self.evaluation.node);
        let Some(to) = self.evaluation.graph.item(node).meta("to") else { return Vec::new() };
        let instances = std::mem::take(&mut self.evaluation.outcome.instances);
        let mut targets = Vec::new();
        self.evaluation.in_each_instance(node, &instances, |this, _| {
            targets.push(imports::target(&mut this.evaluator, &to.value, &slots[targets.len()]));
            Value::null()
        });
        targets.into_iter().flatten().collect()
    }

    /// OpenTofu takes an expression for `prevent_destroy`, of the module and not of an instance.
    fn note_protection(&mut self) {
        let flag = self.evaluation.graph.item(self.evaluation.node).lifecycle("prevent_destroy");
        let Some((flag, planner)) = flag.zip(self.planner.as_mut()) else { return };
        for (index, module) in self.modules.iter().enumerate() {
            self.evaluation.evaluator.names.index = index;
            let truth = self.evaluation.evaluator.evaluate(&flag.value).truth();
            planner.protected.insert((self.evaluation.node, module.address.0.to_vec()), truth);
        }
    }

    fn resource(&mut self) -> Instantiated {
        self.note_protection();
        let slots = self.expand(MAX_RESOURCE_INSTANCES);
        let (node, planner) = (self.evaluation.node, self.planner.as_deref());
        let instances = std::mem::take(&mut self.evaluation.outcome.instances);
        let reads_other_file =
            self.is_given_other_file && self.evaluation.graph.kind(node) == Kind::Data;
        let mut fired = Vec::new();
        let arguments = self.evaluation.in_each_instance(node, &instances, |this, _| {
            let slot = &slots[fired.len()];
            fired.push(planner.and_then(|it| triggers::fired(it, &mut this.evaluator, node, slot)));
            let given = arguments(this, node);
            // A read gives the same for the same arguments, so the file has to be one of them.
            let file = (Name::default(), Value::free().with_symbol("changed file"));
            if reads_other_file {
                Value::object([given.fields(), vec![file]].concat())
            } else {
                given
            }
        });
        let mut block = Instantiated { slots, arguments, planned: Vec::new() };
        let mut values = self.planned(&block, fired);
        self.read_states(&block, &mut values);
        self.evaluation.gather(instances, &values);
        block.planned.extend(self.planner.is_some().then_some(values).into_iter().flatten());
        block
    }

    /// Gives a data source that reads the state of another deployment the outputs of that.
    fn read_states(&self, block: &Instantiated, values: &mut [Value]) {
        let NodeEvaluation { graph, node, deployment, .. } = self.evaluation;
        let Some((_, all)) = deployment.upstream.0.iter().find(|it| it.0 == graph.key(node)) else {
            return;
        };
        let is_one_state = all.iter().all(|it| *it == all[0]);
        for (index, value) in values.iter_mut().enumerate() {
            let own = if is_one_state {
                all.first()
            } else {
                all.get(index).filter(|_| all.len() == block.slots.len())
            };
            let is_deferred = !value.cause_within().events().is_empty();
            let Some(Some(outputs)) = own.filter(|_| !is_deferred) else { continue };
            let mut fields = block.arguments[index].fields();
            let outputs = with_defaults(outputs, block.arguments[index].field("defaults"));
            fields.extend(
                graph.item(node).output_attributes().iter().map(|&it| (it.into(), outputs.clone())),
            );
            *value = settled_instance(
                &block_type(graph, node),
                &block.slots[index],
                Value::object(fields),
            );
        }
    }

    fn planned<'s>(
        &mut self,
        block: &'s Instantiated,
        mut fired: Vec<Option<Cause>>,
    ) -> Vec<Value> {
        let (graph, node) = (self.evaluation.graph, self.evaluation.node);
        let instances = block.slots.iter().zip(block.arguments.iter().cloned());
        if let Some(plan) = self.applying {
            let planned =
                FxHashMap::from_iter(plan.slots.iter().map(|it| &it.address).zip(&plan.planned));
            let applied = |(slot, arguments): (&Slot, Value)| match planned.get(&slot.address) {
                Some(value) => value.once_applied(&arguments),
                None => settled_instance(&block_type(graph, node), slot, arguments),
            };
            return instances.map(applied).collect();
        }
        let Some(planner) = &mut self.planner else {
            return self.lookups.apply(graph, node, block);
        };
        fired.resize_with(block.slots.len(), || None);
        let given = |((slot, arguments), trigger): ((&'s Slot, _), _)| Given {
            node,
            slot,
            arguments,
            trigger,
            import: self.imports.of(&slot.address),
        };
        planner.block(node, &block.slots, instances.zip(fired).map(given).collect())
    }

    /// A variable without a value is the same in both versions, unless its default is edited.
    fn input(&mut self) {
        let item = self.evaluation.graph.item(self.evaluation.node);
        let value = match self.evaluation.input() {
            Some(value) => value,
            None => {
                let default = item.body().value("default").map(|one| constant(one).identity());
                Value::free().with_symbol((&item.key, default))
            }
        };
        self.evaluation.outcome.values.push(Constraint::of(item).applied_to(value));
    }

    /// The outputs of a module that we cannot see are taken to stay, and a blind spot says so.
    fn unseen_outputs(&mut self) {
        let graph = self.evaluation.graph;
        let call = graph.key(graph.declared(self.evaluation.node));
        let objects = self.planner.as_ref().map_or(&[][..], |planner| planner.objects.of(call));
        for (slot, paired) in self.modules.iter().zip(pair(self.modules, objects, false)) {
            let applied = paired.first().map_or(slot, |&index| objects[index].slot);
            self.evaluation.outcome.values.push(Value::free().with_symbol(&applied.address));
        }
    }

    fn unseen_inputs(&mut self) -> Instantiated {
        let call = self.evaluation.graph.declared(self.evaluation.node);
        let Some(calls) = self.evaluation.calls() else { return Instantiated::default() };
        let arguments =
            self.evaluation.in_each_instance(call, calls, |this, _| arguments(this, call));
        let block = Instantiated { slots: self.modules.to_vec(), arguments, planned: Vec::new() };
        self.planned(&block, Vec::new());
        block
    }
}

/// Defaults that we cannot list may fill any name.
fn with_defaults(outputs: &Value, defaults: Option<Value>) -> Value {
    let Some(defaults) = defaults.filter(|it| it.is_null() != Some(true)) else {
        return outputs.clone();
    };
    let is_listed = defaults.shape.collection().is_some_and(|all| all.len().is_some());
    let rest = (!is_listed).then(|| Value::free().with_symbol(defaults.identity()));
    Value::keyed(Form::Object, [defaults.fields(), outputs.fields()].concat(), rest)
}

fn arguments(evaluation: &mut NodeEvaluation, block: NodeId) -> Value {
    let (item, mut errors) = (evaluation.graph.item(block), Errors(&mut evaluation.outcome.error));
    let is_argument = |name: &Name| !item.is_meta(name);
    Value::object(evaluate_body(&mut evaluation.evaluator, item.body(), &is_argument, &mut errors))
}
