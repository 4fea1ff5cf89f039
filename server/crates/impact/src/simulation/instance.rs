//! Gives each instance of a block its address, and says whether it is sure to exist.
//!
//! ```hcl
//! for_each = { a = 1 }         # x["a"], for certain
//! count    = var.free ? 1 : 0  # x[0], on a condition
//! for_each = var.free          # one instance with any key, on a condition
//! ```

use std::sync::Arc;

use hcl_deps_config::model::Key;
use hcl_deps_config::{Address, InstanceKey};
use hcl_deps_eval::{Form, KeysInSight, NodeKey, Primitive, Shape, Value};
use hcl_deps_semantics::evaluation::{Instances, Keys, Presence, counted, each};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Slot {
    pub address: Address,
    /// The identity of the values, not known to us, that decide whether the instance exists.
    pub condition: Option<NodeKey>,
    /// Its keys, or those of a call above it, are unknown, so the plan never gets here.
    pub is_unreachable: bool,
    /// For one that stands for any key, in a module that is sure to exist.
    pub keys: Option<Arc<KeysInSight>>,
}

/// What an outcome does not keep of a resource or call.
#[derive(Default, PartialEq)]
pub(super) struct Instantiated {
    /// For each instance.
    pub slots: Vec<Slot>,
    /// The same; an object of what the instance sets. A call has none, but the end of one whose
    /// module was not analysed has its inputs.
    pub arguments: Vec<Value>,
    /// The same; what other blocks see of the instance in a plan. Empty in an applied version.
    pub planned: Vec<Value>,
}

impl Slot {
    /// A block as a whole, in this instance of its module.
    pub fn of_block(&self, block: &Key) -> Self {
        Self { address: self.address.child(block, InstanceKey::None), keys: None, ..self.clone() }
    }

    /// Whether this one, which stands for any key, is sure to have the keys of an applied one:
    ///
    /// ```hcl
    /// for_each = toset([var.free, "a", "b"]) # keeps all of toset([var.free, "a"])
    /// ```
    pub fn keeps_keys_of(&self, applied: &Self) -> bool {
        self.keys.as_ref().is_some_and(|keys| {
            match (applied.address.instance_key(), &applied.keys) {
                (InstanceKey::Key(key), _) => {
                    keys.sure.contains(&Value::text(key.clone()).identity())
                }
                (_, Some(old)) => old.are_all && old.sure.is_subset(&keys.sure),
                _ => false,
            }
        })
    }
}

/// The slot of each of `instances`, whose bindings and groups get their symbols on the way.
/// `modules` and `switches` have an element for each instance of the block's module.
pub(super) fn slots_of(
    block: &Key,
    modules: &[Slot],
    switches: &[Value],
    instances: &mut Instances,
) -> Vec<Slot> {
    let mut slots = Vec::with_capacity(instances.all.len());
    for ((group, module), switch) in instances.groups.iter_mut().zip(modules).zip(switches) {
        let depth = module.address.0.len();
        let subscripts = match &group.keys {
            Keys::Single(_) => vec![InstanceKey::None],
            Keys::Count(count) if *count == group.members.len() => {
                (0..*count).map(InstanceKey::Index).collect()
            }
            Keys::Names(names) if names.len() == group.members.len() => {
                names.iter().cloned().map(InstanceKey::Key).collect()
            }
            Keys::Open(Form::Tuple) if is_zero_or_one(switch) => vec![InstanceKey::Index(0)],
            Keys::Count(_) | Keys::Open(Form::Tuple) => vec![InstanceKey::AnyIndex],
            Keys::Names(_) | Keys::Open(_) => vec![InstanceKey::AnyKey],
        };
        let is_open = matches!(group.keys, Keys::Open(_) | Keys::Single(Presence::Maybe));
        let is_vague = subscripts.first().is_some_and(InstanceKey::stands_for_several);
        group.symbol = (is_open || is_vague).then(|| switch.outline());
        for (member, subscript) in group.members.clone().zip(subscripts) {
            let binding = &mut instances.all[member].binding;
            match &subscript {
                InstanceKey::Index(index) => *binding = counted(Value::number(*index as f64)),
                InstanceKey::AnyIndex => {
                    let index = Value::from(Shape::AnyOf(Primitive::Number));
                    *binding = counted(index.with_symbol(("index", depth)));
                }
                InstanceKey::AnyKey => {
                    let (key, value) = switch.lasting_entry(depth);
                    *binding = each(key, value);
                }
                _ => {}
            }
            let own = group.symbol.map(|own| module.condition.unwrap_or_default().child(own));
            let is_keyed = subscript == InstanceKey::AnyKey && module.condition.is_none();
            slots.push(Slot {
                keys: is_keyed.then(|| switch.keys_in_sight().into()),
                address: module.address.child(block, subscript),
                condition: own.or(module.condition),
                is_unreachable: module.is_unreachable || switch.has_surely_unknown_keys(),
            });
        }
    }
    slots
}

fn is_zero_or_one(count: &Value) -> bool {
    count.agreed(|shape| Some(shape.number()? <= 1.0)) == Some(true)
}
