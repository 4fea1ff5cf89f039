//! Whether an entry of `replace_triggered_by` fires.
//!
//! A resource fires it by being updated or replaced, and from OpenTofu 1.12 on also by being created.
//! An attribute fires it if it also comes out differently.

use hcl_deps_config::model::{Expr, Step};
use hcl_deps_config::{Engine, InstanceKey};
use hcl_deps_eval::{Difference, Value};
use hcl_deps_knowledge::Version;
use hcl_deps_semantics::evaluation::Eval;
use hcl_deps_semantics::graph::{Graph, NodeId};
use hcl_deps_semantics::ordering::Releases;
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
        let of_action = match change.action {
            Action::Update | Action::Replace => Difference::Certain,
            Action::Create => fires_on_creation(planner.graph)?,
            _ => return None,
        };
        (address.module() == slot.address.module()).then_some(())?;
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
            _ if steps.is_empty() || change.action == Action::Create => of_action,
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

fn fires_on_creation(graph: &Graph) -> Option<Difference> {
    const FIRST: Version = Version(1, 12, 0);
    let releases = (graph.engine == Engine::Tofu).then(|| Releases::of(graph))?;
    (!releases.all_before(FIRST)).then(|| Difference::certain_if(!releases.any_before(FIRST)))
}

fn part(eval: &mut Eval, instance: &Value, steps: &[Step]) -> Value {
    steps.iter().fold(instance.clone(), |value, step| match &step.kind {
        StepKind::Attribute(name) => value.attribute(name),
        StepKind::Index(key) => value.index(&eval.evaluate(key)),
        _ => value,
    })
}
