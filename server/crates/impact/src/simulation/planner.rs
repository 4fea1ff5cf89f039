//! Decides what the plan does to each instance of a resource or data source.

use hcl_deps_config::model::{Key, Kind};
use hcl_deps_config::{Engine, InstanceKey};
use hcl_deps_eval::{Difference, Event, NodeKey, Value, constant};
use hcl_deps_semantics::graph::{Graph, NodeId};
use hcl_deps_semantics::policy::{lost_in_update, without_ignored_changes};
use hcl_deps_semantics::waits::Waits;
use rustc_hash::FxHashMap;

use super::causes::{Cause, strongest};
use super::change::{Action, Change, Changes, Reason};
use super::comparison::{ChangedArgument, changed_arguments};
use super::instance::Slot;
use super::lookups::{BlockInstance, Lookups, provider_of};
use super::moves::Moves;
use super::objects::{Object, Objects, pair};
use super::pending::{Awaited, Pending};
use super::values::{block_type, either_of, pending_for, planned_instance, settled_instance};

/// The calls that lead to one instance of a module.
type ModulePath = Vec<(Key, InstanceKey)>;

pub(super) struct Planner<'a> {
    pub graph: &'a Graph,
    pub waits: &'a Waits,
    pub moves: &'a Moves,
    pub objects: &'a Objects<'a>,
    pub lookups: &'a Lookups,
    pub so_far: Progress,
    /// Each instance of this resource is taken to be replaced.
    pub supposed: Option<NodeId>,
    /// The value of a block's `prevent_destroy` in each instance of its module, if we know it.
    pub protected: FxHashMap<(NodeId, ModulePath), Option<bool>>,
}

/// What the nodes so far have added to a plan.
#[derive(Clone)]
pub(super) struct Progress {
    pub changes: Changes,
    pub pending: Pending,
    /// The providers whose argument of the first name changes their resources' attribute of the second.
    pub retagging: Vec<(NodeId, &'static str, &'static str)>,
    /// The arguments that are taken to be updated in place, although no table says so.
    pub unanswered: Vec<(NodeId, String)>,
    /// The value of each changed instance before and after, by the key of its address.
    pub versions: FxHashMap<NodeKey, [Value; 2]>,
}

/// One instance of the present version.
pub(super) struct Given<'g> {
    pub node: NodeId,
    pub slot: &'g Slot,
    pub arguments: Value,
    /// The entry of `replace_triggered_by` that fires.
    pub trigger: Option<Cause>,
    /// How sure it is that an `import` block names it.
    pub import: Difference,
}

impl Planner<'_> {
    /// The value of each instance of a block. Also plans what happens to its other objects. The end
    /// of a module that was not analysed counts as one resource, with the inputs as its arguments.
    pub fn block(&mut self, node: NodeId, slots: &[Slot], instances: Vec<Given>) -> Vec<Value> {
        let (graph, key) = (self.graph, self.graph.key(self.graph.declared(node)));
        let objects = self.objects.of(key);
        let pairs = pair(slots, objects, !self.moves.names(key));
        if matches!(graph.kind(node), Kind::Data | Kind::Ephemeral) {
            let awaited = self.so_far.pending.awaited_by(graph, self.waits, node);
            let plan = |(given, paired): (Given, &Vec<usize>)| {
                self.read(given, paired.first().map(|&index| &objects[index]), &awaited)
            };
            return instances.into_iter().zip(&pairs).map(plan).collect();
        }
        // How sure it is that each object is destroyed.
        let mut losses = vec![Difference::Certain; objects.len()];
        let mut values = Vec::new();
        for (given, paired) in instances.into_iter().zip(&pairs) {
            let slot = given.slot;
            let is_alike = |index: &usize| objects[*index].slot.condition == slot.condition;
            for index in paired {
                let is_gone =
                    objects[*index].address.stands_for_several() || slot.condition.is_some();
                let stays = is_alike(index) || slot.keeps_keys_of(objects[*index].slot);
                let may_go = is_gone && !stays && !slot.is_unreachable;
                losses[*index] = if may_go { Difference::Possible } else { Difference::None };
            }
            let object = paired.first().map(|&index| &objects[index]);
            if let Some(at) = self.moves.leaving(&slot.address).filter(|_| slot.condition.is_none())
            {
                let cause = Cause { reason: Reason::MovedAway(at), ..Cause::of_instances(true) };
                self.add(Action::Reject, node, slot, None, cause);
            }
            values.push(self.managed(given, object));
            let was_sure = |object: &Object| {
                object.slot.condition.is_none() && !slot.address.stands_for_several()
            };
            if object.is_some_and(|one| !was_sure(one)) && !paired.iter().all(is_alike) {
                self.add(Action::Create, node, slot, None, Cause::of_instances(false));
            }
        }
        let is_cut_off = slots.iter().any(|slot| slot.is_unreachable);
        for (object, loss) in objects.iter().zip(losses).filter(|_| !is_cut_off) {
            if loss != Difference::None {
                let slot = Slot { address: object.address.clone(), ..object.slot.clone() };
                let cause = Cause::of_instances(loss == Difference::Certain);
                let is_kept = graph.item(node).outlives_its_instance();
                let action = if is_kept { Action::Forget } else { Action::Destroy };
                self.add(action, node, &slot, Some(object), cause);
            }
        }
        values
    }

    /// Gives whether the change is certain.
    pub fn add(
        &mut self,
        action: Action,
        node: NodeId,
        slot: &Slot,
        object: Option<&Object>,
        Cause { difference, reason, after }: Cause,
    ) -> bool {
        let is_there = |slot: &Slot| slot.condition.is_none();
        let is_unseen = action == Action::Update && self.graph.kind(node) != Kind::Resource;
        let is_certain = difference == Difference::Certain
            && !is_unseen
            && is_there(slot)
            && object.is_none_or(|object| is_there(object.slot));
        if slot.is_unreachable {
            return false;
        }
        let (applied, slot) = (object.map(|object| object.node), slot.clone());
        let change = Change { action, node: Some(node), applied, slot, is_certain, reason, after };
        let id = self.so_far.changes.add(change.clone());
        // A release that we have not compared is no ground for a claim, not even through a wait.
        let is_seen = !matches!(change.reason, Reason::OtherRelease(_));
        if !action.fails_the_plan() && action != Action::Defer && is_seen {
            self.so_far.pending.add(node, self.so_far.changes.turn, id);
        }
        let is_prevented = matches!(action, Action::Replace | Action::Destroy)
            .then(|| self.prevents_destroy(node, &change.slot));
        if let Some(truth @ (Some(true) | None)) = is_prevented {
            let (reason, after) = (Reason::PreventDestroy, Some(id));
            let is_certain = is_certain && truth.is_some();
            self.so_far.changes.add(Change {
                action: Action::Fail,
                reason,
                after,
                is_certain,
                ..change
            });
        }
        is_certain
    }

    /// `None` if that depends on a value that we do not know.
    fn prevents_destroy(&self, node: NodeId, slot: &Slot) -> Option<bool> {
        let item = self.graph.item(node);
        let flag = item.lifecycle("prevent_destroy");
        let is_kept = item.outlives_its_instance() && self.graph.engine == Engine::Tofu;
        let Some(flag) = flag.filter(|_| !is_kept) else { return Some(false) };
        let evaluated = self.protected.get(&(node, slot.address.module().to_vec()));
        evaluated.copied().unwrap_or_else(|| constant(&flag.value).truth())
    }

    fn managed(&mut self, given: Given, object: Option<&Object>) -> Value {
        let Given { node, slot, arguments: written, trigger, import } = given;
        let (graph, item, event) = (self.graph, self.graph.item(node), slot.address.key());
        let (new, of_type) = (event.child("new"), graph.type_facts(node));
        let of = block_type(graph, node);
        if slot.is_unreachable {
            return settled_instance(&of, slot, written);
        }
        let Some(object) = object else {
            let is_imported = import == Difference::Certain;
            let action = if is_imported { Action::Import } else { Action::Create };
            let cause = Cause::of_instances(import != Difference::Possible);
            let is_certain = self.add(action, node, slot, None, cause);
            let pending = pending_for([(!is_imported).then_some(Event::Replaced(event)), None]);
            return planned_instance(&of, written, pending, [new; 2], is_certain);
        };
        let kept = object.slot.address.key();
        let converted = object.arguments_as(&item.key.type_name);
        let applied = converted.as_ref().unwrap_or(object.arguments);
        let heeded = without_ignored_changes(item, &of_type, applied, &written);
        let mut changed = changed_arguments(&of_type, applied, &heeded);
        for one in changed.iter_mut().filter(|_| converted.is_none()) {
            one.difference = one.difference.min(Difference::Possible);
            (one.replacement, one.is_answered) = (Difference::None, true);
        }
        let supposed = (self.supposed == Some(node)).then_some(Cause {
            difference: Difference::Certain,
            reason: Reason::Supposed,
            after: None,
        });
        let forcing = changed.iter().map(|one| self.cause(one, one.replacement));
        let replacement = strongest(forcing.chain(trigger).chain(supposed));
        let updating = changed.iter().map(|one| self.cause(one, one.difference));
        let update = strongest(updating.chain(self.new_tags(node)));
        // The output of a `terraform_data` is its input, which no table can say.
        let has_other_output =
            changed.iter().any(|one| one.path == "input") && item.key.type_name == "terraform_data";
        let update_event = has_other_output.then_some(Event::Changed(event));
        let mut events = [None, update_event];
        let (mut arguments, mut is_certain) = (heeded, false);
        if let Some(cause) = replacement {
            is_certain = self.add(Action::Replace, node, slot, Some(object), cause);
            events[0] = Some(Event::Replaced(event));
            // A new object gets every argument, ignored or not.
            arguments = if is_certain { written } else { either_of(&arguments, &written) };
        }
        let mut lost = Vec::new();
        let unanswered = changed.iter().find(|it| !it.is_answered).filter(|_| events[0].is_none());
        self.so_far.unanswered.extend(unanswered.map(|it| (node, it.path.clone())));
        // Where the replacement is in doubt, the update may still be certain.
        if let Some(cause) = update.filter(|_| !is_certain) {
            let is_updated = self.add(Action::Update, node, slot, Some(object), cause);
            is_certain = is_updated && events[0].is_none();
            let at_most = Difference::certain_if(is_updated);
            let updates = changed
                .iter()
                .map(|it| (&*it.path, it.difference.min(at_most), Event::Changed(event)));
            lost =
                lost_in_update(&of_type, &Vec::from_iter(updates), &mut |it| arguments.field(it));
        }
        let planned = if events == [None; 2] && lost.is_empty() { kept } else { new };
        let pending = pending_for(events).losing(lost);
        let value = planned_instance(&of, arguments, pending, [kept, planned], is_certain);
        if !self.so_far.pending.of(node).is_empty() {
            let old = settled_instance(&of, object.slot, object.arguments.clone());
            self.so_far.versions.insert(event, [old, value.clone()]);
        }
        value
    }

    fn read(&mut self, given: Given, object: Option<&Object>, awaited: &[Awaited]) -> Value {
        let Given { node, slot, arguments, .. } = given;
        let of = &block_type(self.graph, node);
        let fields = arguments.shape.collection().into_iter().flat_map(|all| all.fields());
        let by_argument = fields.map(|(name, value)| Cause {
            difference: value.unknown_part(),
            reason: Reason::Argument(name.to_string()),
            after: self.so_far.changes.behind(&value.cause_within()),
        });
        let causes = self.by_wait(awaited, slot).into_iter().chain(by_argument);
        let cause = strongest(causes).filter(|_| !slot.is_unreachable);
        let read = BlockInstance { of, provider: provider_of(self.graph, node), slot, arguments };
        let Some(cause) = cause else { return self.lookups.read(read) };
        let is_certain = self.add(Action::Defer, node, slot, object, cause);
        let (event, (known, kept)) = (slot.address.key(), self.lookups.known_of(&read, true));
        let pending = pending_for([Some(Event::Deferred(event)), None]);
        planned_instance(of, known, pending, [kept, event.child("new")], is_certain)
    }

    pub fn by_wait(&self, awaited: &[Awaited], slot: &Slot) -> Option<Cause> {
        let (wait_source, changed, id) =
            self.so_far.pending.deferring(&self.so_far.changes, awaited, &slot.address)?;
        Some(Cause {
            difference: Difference::certain_if(self.so_far.changes.all[id].is_certain),
            reason: Reason::Wait { wait_source, changed },
            after: Some(id),
        })
    }

    fn cause(&self, changed: &ChangedArgument, difference: Difference) -> Cause {
        let reason = Reason::Argument(changed.path.clone());
        Cause { difference, reason, after: self.so_far.changes.behind(&changed.cause) }
    }

    /// A resource may set the same tags itself, so this is never certain.
    fn new_tags(&self, node: NodeId) -> Option<Cause> {
        let edges = self.graph.dependencies(node);
        let uses = |provider| edges.iter().any(|edge| edge.node == provider);
        let &(provider, argument, attribute) =
            self.so_far.retagging.iter().find(|one| uses(one.0))?;
        self.graph.type_facts(node).attribute(attribute)?;
        let reason = Reason::ProviderTags(provider, argument);
        Some(Cause { difference: Difference::Possible, reason, after: None })
    }
}
