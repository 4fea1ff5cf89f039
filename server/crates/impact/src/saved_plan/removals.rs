//! Why a plan destroys something, and whether that looks like a rename.

use hcl_deps_semantics::graph::without_keys;
use hcl_deps_syntax::Anchor;

use super::planned::{Changes, Home, Planned};
use crate::forecast::{Action, Remedy};

/// The reason in words, and the argument that decides it.
pub(super) fn why_destroyed(
    changes: &Changes,
    planned: &Planned,
) -> (&'static str, Option<Anchor>) {
    let graph = &changes.root.graph;
    let node = planned.home.node(graph);
    let switch = |node| graph.item(node).switch().map(|attribute| attribute.at);
    let own = node.filter(|&node| planned.home == Home::Block(node)).and_then(switch);
    let of_call = || graph.enclosing_calls(node?).find_map(switch);
    match (planned.reason(), planned.home) {
        _ if planned.instances[0].deposed.is_some() => {
            ("an earlier replacement left the old object behind", None)
        }
        ("delete_because_count_index", _) => ("count has become smaller", own),
        ("delete_because_each_key", _) => ("for_each has lost keys", own),
        ("delete_because_wrong_repetition", _) => {
            ("count or for_each was added, removed or exchanged", own)
        }
        ("delete_because_enabled_false", _) => ("it is no longer enabled", own),
        ("delete_because_no_move_target", _) => {
            ("a moved block moves it to an address that is not in the configuration", None)
        }
        ("delete_because_no_module", Home::Block(_) | Home::Unseen(_)) => {
            ("a module call above it has lost instances", of_call())
        }
        ("delete_because_no_resource_config", _) | (_, Home::Missing(_)) => {
            ("its block is no longer in the configuration", None)
        }
        _ => ("the plan destroys it without giving a reason", None),
    }
}

/// For either half of a rename: the one block of a type that a module loses, and the one it gains.
pub(super) fn rename(changes: &Changes, planned: &Planned) -> Option<Remedy> {
    let (module, _) = split(planned)?;
    let only = |is_wanted: &dyn Fn(&Planned) -> bool| {
        let mut alike = changes.all.iter().filter(|other| {
            other.instances[0].type_name == planned.instances[0].type_name
                && is_wanted(other)
                && split(other).is_some_and(|(its_module, _)| its_module == module)
        });
        alike.next().filter(|_| alike.next().is_none())
    };
    let old = only(&|one| one.action == Action::Destroy && matches!(one.home, Home::Missing(_)))?;
    let new = only(&|one| one.action == Action::Create)?;
    let Home::Block(node) = new.home else { return None };
    let all = changes.plan.resource_changes.iter();
    let instances = all.filter(|change| without_keys(&change.address) == new.address).count();
    let is_half = [old, new].iter().any(|half| half.address == planned.address);
    (is_half && instances == new.instances.len()).then_some(Remedy::Moved {
        from: split(old)?.1.to_owned(),
        to: split(new)?.1.to_owned(),
        after: changes.root.graph.item(node).at(),
    })
}

/// The module's part of the address, and the block's.
fn split<'a>(planned: &'a Planned) -> Option<(&'a str, &'a str)> {
    let (rest, _name) = planned.address.rsplit_once('.')?;
    Some(planned.address.split_at(rest.rfind('.').map_or(0, |dot| dot + 1)))
}
