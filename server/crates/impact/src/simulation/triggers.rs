//! Whether an entry of `replace_triggered_by` fires.
//!
//! A resource fires it by being updated or replaced, but not by being created or destroyed. An
//! attribute fires it if it also comes out differently.

use hcl_deps_config::InstanceKey;
use hcl_deps_config::model::{Expr, Step};
use hcl_deps_eval::{Difference, Value};
use hcl_deps_semantics::evaluation::Eval;
use hcl_deps_semantics::graph::NodeId;
use hcl_deps_syntax::StepKind;

use super::causes::{Cause, strongest};
use super::change::{Action, Reason};
use super::instance::Slot;
use super::planner::Planner;

pub(super) fn fired(
    planner: &Planner,
    eval: &mut Eval,
    node: NodeId,
    slot: &Slot,
) -> Option<Cause> {
    let entries = planner.graph.item(node).lifecycle("replace_triggered_by")?.value.elements();
    strongest(entries.iter().filter_map(|entry| by_entry(planner, eval, entry, slot)))
}

fn by_entry(planner: &Planner, eval: &mut Eval, entry: &Expr, slot: &Slot) -> Option<Cause> {
    let (target, steps) = planner.graph.named(eval.names.scope, entry)?;
    let (wanted, steps) = match steps.split_first() {
        Some((first, rest)) if let Some(key) = first.key() => (Some(eval.evaluate(key)), rest),
        _ => (None, steps),
    };
    let causes = planner.so_far.pending.of(target).iter().filter_map(|&id| {
        let change = &planner.so_far.changes.all[id];
        let address = &change.slot.address;
        let is_update = matches!(change.action, Action::Update | Action::Replace);
        (is_update && address.module() == slot.address.module()).then_some(())?;
        let own = match address.instance_key() {
            InstanceKey::Index(index) => Some(index.to_string().into()),
            InstanceKey::Key(key) => Some(key.clone()),
            InstanceKey::None | InstanceKey::AnyIndex | InstanceKey::AnyKey => None,
        };
        let of_key = match wanted.as_ref().map(|key| key.shape.text().zip(own)) {
            Some(Some((wanted, own))) if wanted != own => Difference::None,
            Some(None) => Difference::Possible,
            _ => Difference::Certain,
        };
        let of_value = match steps {
            [] => Difference::Certain,
            steps => {
                let [old, new] = planner.so_far.versions.get(&address.key())?;
                part(eval, new, steps).difference_with_type_from(&part(eval, old, steps))
            }
        };
        let difference = Difference::certain_if(change.is_certain).min(of_key).min(of_value);
        Some(Cause { difference, reason: Reason::Trigger(entry.at), after: Some(id) })
    });
    strongest(causes)
}

fn part(eval: &mut Eval, instance: &Value, steps: &[Step]) -> Value {
    steps.iter().fold(instance.clone(), |value, step| match &step.kind {
        StepKind::Attribute(name) => value.attribute(name),
        StepKind::Index(key) => value.index(&eval.evaluate(key)),
        _ => value,
    })
}
