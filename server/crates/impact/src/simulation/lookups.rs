//! What a read gives. Where a lookup finds an object that the root manages, both have the same id:
//!
//! ```hcl
//! resource "aws_vpc" "a" { tags = { Name = "main" } }
//! data "aws_vpc" "a" { tags = { Name = "main" } }
//! ```
//!
//! So an edit from `data.aws_vpc.a.id` to `aws_vpc.a.id`, as our own rewrites make, changes nothing.
//! Only the types in `known_types.txt` are matched. Their lookups fail unless they find exactly one
//! object, so an applied object that meets every condition is the one.

use hcl_deps_eval::{BlockType, Difference, NodeKey, PendingChange, Value};
use hcl_deps_knowledge::lists;
use hcl_deps_knowledge::lookups::{self, Handle};
use hcl_deps_semantics::evidence::tested_by_filter;
use hcl_deps_semantics::graph::{Graph, NodeId};
use hcl_deps_syntax::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use super::instance::{Instantiated, Slot};
use super::values::{block_type, planned_instance, result_of_read, settled_instance};

/// Each lookup is compared with every object of its type, so a type with more is not searched.
const MAX_OBJECTS_OF_A_TYPE: usize = 256;

/// The applied objects that a lookup could find, and what the applied lookups have found.
#[derive(Clone, Default)]
pub(super) struct Lookups {
    objects: FxHashMap<Name, Vec<Findable>>,
    /// By the read and its provider; an index into the objects of its type.
    found: FxHashMap<(NodeKey, NodeKey), usize>,
    /// An applied read may be evaluated before its object is, and so miss it. It must then miss it
    /// in the present version too, or it would seem to have changed.
    missed: FxHashSet<NodeKey>,
}

#[derive(Clone)]
struct Findable {
    address: NodeKey,
    provider: NodeKey,
    arguments: Value,
    value: Value,
}

/// One instance of a resource or data source.
pub(super) struct BlockInstance<'a> {
    pub of: &'a BlockType,
    /// From `provider_of`.
    pub provider: Option<NodeKey>,
    pub slot: &'a Slot,
    pub arguments: Value,
}

/// An attribute of the object, or one key of it, and the value that is sought there.
struct Condition {
    attribute: Name,
    key: Option<Name>,
    sought: Value,
}

/// The same in both versions. `None` for a provider with `for_each`, whose instances we mix up.
pub(super) fn provider_of(graph: &Graph, node: NodeId) -> Option<NodeKey> {
    match graph.provider_block(node) {
        Some(provider) => (!graph.item(provider).repeats()).then(|| graph.key(provider)),
        None => Some(NodeKey::default().child(graph.item(node).provider().alias)),
    }
}

/// Whether it is a resource or data source of a type whose lookups are matched with its objects.
pub(super) fn is_searched(graph: &Graph, node: NodeId) -> bool {
    graph.kind(node).has_type()
        && lookups::same_attributes(&graph.item(node).key.type_name).is_some()
}

impl Lookups {
    /// The values of a block's instances in the applied version, which are remembered for later reads.
    pub fn apply(&mut self, graph: &Graph, node: NodeId, block: &Instantiated) -> Vec<Value> {
        let (of, provider) = (&block_type(graph, node), provider_of(graph, node));
        let instances = block.slots.iter().zip(block.arguments.iter().cloned());
        instances
            .map(|(slot, arguments)| {
                self.apply_one(BlockInstance { of, provider, slot, arguments })
            })
            .collect()
    }

    fn apply_one(&mut self, instance: BlockInstance) -> Value {
        let BlockInstance { of, provider, slot, .. } = instance;
        let Some(provider) = provider.filter(|_| lookups::same_attributes(&of.name).is_some())
        else {
            return settled_instance(of, slot, instance.arguments);
        };
        if of.is_data {
            let read = result_of_read(of, &instance.arguments);
            match self.object_for(&instance) {
                Some(index) => drop(self.found.insert((read, provider), index)),
                None => drop(self.missed.insert(read)),
            }
            return self.read(instance);
        }
        let (address, arguments) = (slot.address.key(), instance.arguments);
        let value = settled_instance(of, slot, arguments.clone());
        if slot.condition.is_none() && !slot.address.stands_for_several() {
            let object = Findable { address, provider, arguments, value: value.clone() };
            self.objects.entry(of.name.clone()).or_default().push(object);
        }
        value
    }

    /// The value of an instance that is read during the plan.
    pub fn read(&self, read: BlockInstance) -> Value {
        let (known, result) = self.known_of(&read, false);
        planned_instance(read.of, known, PendingChange::default(), [result; 2], true)
    }

    /// An object of the attributes that are known of a read, and the symbol for all others. One
    /// that is deferred knows only its own arguments.
    pub fn known_of(&self, read: &BlockInstance, is_deferred: bool) -> (Value, NodeKey) {
        let Some(index) = self.object_for(read) else {
            return (read.arguments.clone(), result_of_read(read.of, &read.arguments));
        };
        let object = &self.objects[&read.of.name][index];
        let mut fields = read.arguments.fields();
        for &name in lookups::same_attributes(&read.of.name).unwrap_or_default() {
            if !is_deferred || is_set(&read.arguments, name) {
                fields.retain(|(own, _)| own != name);
                fields.push((name.into(), object.value.attribute(name)));
            }
        }
        // Its other attributes are those of any other lookup that finds this object.
        (Value::object(fields), object.address.child("read"))
    }

    fn object_for(&self, read: &BlockInstance) -> Option<usize> {
        let (objects, provider) = (self.objects.get(&read.of.name)?, read.provider?);
        let key = result_of_read(read.of, &read.arguments);
        if let Some(&index) = self.found.get(&(key, provider)) {
            return Some(index);
        }
        if self.missed.contains(&key) || objects.len() > MAX_OBJECTS_OF_A_TYPE {
            return None;
        }
        let conditions = conditions(&read.arguments).filter(|all| !all.is_empty())?;
        let is_found = |object: &Findable| {
            let is_elsewhere =
                |place| is_set(&object.arguments, place) && !is_set(&read.arguments, place);
            object.provider == provider
                && !lists::SCOPES.iter().copied().any(is_elsewhere)
                && conditions.iter().all(|one| one.is_met_by(&read.of.name, &object.value))
        };
        let mut found = (0..objects.len()).filter(|&index| is_found(&objects[index]));
        found.next().filter(|_| found.next().is_none())
    }
}

fn is_set(arguments: &Value, name: &str) -> bool {
    arguments.field(name).is_some_and(|value| value.is_null() != Some(true))
}

/// `None` if one of them cannot be told.
fn conditions(arguments: &Value) -> Option<Vec<Condition>> {
    let mut all = Vec::new();
    for (attribute, sought) in arguments.fields() {
        let parts = sought.shape.collection().filter(|parts| parts.len().is_some());
        match attribute.as_str() {
            _ if sought.is_null() == Some(true) => {}
            "timeouts" => {}
            "tags" => all.extend(parts?.fields().map(|(key, sought)| Condition {
                attribute: attribute.clone(),
                key: Some(key.clone()),
                sought: sought.clone(),
            })),
            "filter" => all.extend(parts?.parts().map(of_filter).collect::<Option<Vec<_>>>()?),
            _ => all.push(Condition { attribute, key: None, sought }),
        }
    }
    Some(all)
}

fn of_filter(filter: &Value) -> Option<Condition> {
    let (name, values) = (filter.attribute("name"), filter.attribute("values"));
    let name = name.shape.text()?;
    let (attribute, key) = tested_by_filter(&name)?;
    let sought = values.shape.collection().filter(|all| all.len() == Some(1))?.parts().next()?;
    Some(Condition {
        attribute: attribute.into(),
        key: key.map(Name::from),
        sought: sought.clone(),
    })
}

impl Condition {
    fn is_met_by(&self, type_name: &str, object: &Value) -> bool {
        let holds = |attribute: &str| {
            let whole = object.attribute(attribute);
            let own = self.key.iter().fold(whole, |whole, key| whole.attribute(key));
            !own.is_error() && self.sought.difference_from(&own) == Difference::None
        };
        let takes_id = matches!(
            lookups::handle(type_name),
            Some(Handle::Id(argument) | Handle::Name(argument)) if self.attribute == argument
        );
        holds(&self.attribute) || (takes_id && holds("id"))
    }
}
