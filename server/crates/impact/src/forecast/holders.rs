//! Finds the resources that hold a removed object until their own update, which comes too late.
//!
//! ```hcl
//! resource "azurerm_network_interface" "card" { count = 1 } # was 2
//! resource "azurerm_linux_virtual_machine" "router" {       # updated after card[1] is destroyed
//!   network_interface_ids = azurerm_network_interface.card[*].id
//! }
//! ```
//!
//! This goes by values, so a machine that has only `card[0]` does not count.

use std::collections::BTreeSet;

use hcl_deps_eval::{Shape, Value};
use hcl_deps_knowledge::known_pairs::{KnownPair, known_pair, pairs_of_consumer};
use hcl_deps_knowledge::lists;
use hcl_deps_semantics::graph::NodeId;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::simulation::{Change, Plan, SimulatedState, Slot};

struct Holder {
    pair: &'static KnownPair,
    applied: NodeId,
    present: NodeId,
}

/// By the identity of each value that an update takes out of an argument of a known pair.
pub(super) struct Holders(FxHashMap<u64, Vec<Holder>>);

impl Holders {
    /// `updates` are of instances that are not also replaced.
    pub fn new<'a>(
        plan: &Plan,
        old: &SimulatedState,
        updates: impl Iterator<Item = &'a Change>,
    ) -> Self {
        let mut holders = FxHashMap::<u64, Vec<Holder>>::default();
        for update in updates.filter(|it| it.slot.condition.is_none()) {
            let Some((applied, present)) = update.applied.zip(update.node) else { continue };
            for pair in pairs_of_consumer(&old.graph.item(applied).key.type_name) {
                let [before, after] =
                    [(old, applied), (&plan.now, present)].map(|(state, node)| {
                        let arguments = state.arguments_at(node, &update.slot);
                        arguments.map(|arguments| held(arguments, pair)).unwrap_or_default()
                    });
                for &released in before.difference(&after) {
                    holders.entry(released).or_default().push(Holder { pair, applied, present });
                }
            }
        }
        Self(holders)
    }

    /// The present nodes of the resources that still hold one of these instances of `used` when it
    /// is destroyed.
    pub fn of<'a>(
        &self,
        old: &SimulatedState,
        used: NodeId,
        gone: impl Iterator<Item = &'a Slot>,
    ) -> Vec<NodeId> {
        let objects = gone.filter_map(|slot| old.object_at(used, slot));
        let identities = objects.flat_map(|object| {
            lists::HANDLES.iter().map(move |it| object.attribute(it).identity())
        });
        let holders = identities.filter_map(|identity| self.0.get(&identity)).flatten();
        // An equal name alone may be that of another object.
        let dependents = old.graph.with_descendants([used]);
        let type_name = &old.graph.item(used).key.type_name;
        let is_tied = |holder: &&Holder| {
            dependents.contains(holder.applied.index())
                && known_pair(type_name, holder.pair.consumer) == Some(holder.pair)
        };
        Vec::from_iter(BTreeSet::from_iter(holders.filter(is_tied).map(|holder| holder.present)))
    }
}

fn held(arguments: &Value, pair: &KnownPair) -> FxHashSet<u64> {
    let mut found = FxHashSet::default();
    for path in &pair.arguments {
        collect(arguments, &Vec::from_iter(path.split('.')), &mut found);
    }
    found
}

/// Takes each element of the lists and of the nested blocks on the way.
fn collect(value: &Value, path: &[&str], found: &mut FxHashSet<u64>) {
    match (&value.shape, path) {
        (Shape::Null, _) => {}
        (Shape::Instance(block), _) => collect(block.arguments(), path, found),
        (Shape::Collection(all), _) if !all.form.has_keys() => {
            all.values.iter().for_each(|one| collect(one, path, found));
        }
        (Shape::Collection(all), [name, rest @ ..]) => {
            all.field(name).into_iter().for_each(|field| collect(field, rest, found));
        }
        (_, []) => drop(found.insert(value.identity())),
        _ => {}
    }
}
