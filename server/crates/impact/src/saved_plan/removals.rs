//! Why a plan destroys something, and whether that looks like a rename.

use std::collections::BTreeSet;

use hcl_deps_config::Address;
use hcl_deps_config::model::arguments::argument;
use hcl_deps_knowledge::top_level;
use hcl_deps_syntax::Anchor;
use rustc_hash::FxHashMap;

use super::planned::{ChangeId, Changes, Home, Planned};
use crate::forecast::{Action, Remedy};
use crate::rename::{Argument, Candidate, likely_renames, moved};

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

/// For both halves of each likely rename within a module.
pub(super) fn renames(changes: &Changes) -> FxHashMap<ChangeId, Remedy> {
    let graph = &changes.root.graph;
    let mut counts = FxHashMap::<Address, usize>::default();
    changes
        .plan
        .resource_changes
        .iter()
        .for_each(|it| *counts.entry(it.address.without_keys()).or_default() += 1);
    let mut by_type = FxHashMap::<_, [Vec<ChangeId>; 2]>::default();
    for (id, Planned { action, address, home, instances }) in changes.all.iter().enumerate() {
        let side = match (action, home) {
            (Action::Destroy, Home::Missing(_)) => 0,
            (Action::Create, Home::Block(_)) if counts[address] == instances.len() => 1,
            _ => continue,
        };
        by_type.entry((address.module(), address.block().map(|it| &it.type_name))).or_default()
            [side]
            .push(id);
    }
    let mut found = FxHashMap::default();
    for [gone, come] in by_type.values() {
        let first = |id: ChangeId| changes.all[id].instances[0];
        let node = |id: ChangeId| changes.all[id].home.declared().expect("it has a block");
        // A plan also holds what providers compute, so only what the new blocks set is compared.
        let written = come.iter().flat_map(|&id| {
            let names = argument(graph.item(node(id)), "")
                .into_iter()
                .map(|it| top_level(&it.path).to_owned());
            names.filter(move |name| !first(id).is_unknown(Some(name)))
        });
        let names = BTreeSet::from_iter(written);
        let candidate = |&id: &ChangeId| {
            let argument =
                |it: &String| Some(Argument::new(it, None, Some(first(id).value_of(it)?)));
            let name =
                changes.all[id].address.block().map(|it| it.name.clone()).unwrap_or_default();
            Candidate { name, arguments: names.iter().filter_map(argument).collect() }
        };
        let stays = |a: usize, b: usize| {
            let (facts, [old, new]) =
                (graph.type_facts(node(come[b])), [gone[a], come[b]].map(first));
            names.iter().all(|it| {
                new.value_of(it).is_none()
                    || old.value_of(it) == new.value_of(it)
                    || !facts.forces_replacement(it)
            })
        };
        for (a, b) in likely_renames(gone.iter().map(candidate), come.iter().map(candidate), stays)
        {
            let ids = [gone[a], come[b]];
            let ends = ids
                .map(|id| Address(changes.all[id].address.0.last().cloned().into_iter().collect()));
            let repetitions = ids.map(|id| first(id).address.instance_key().repetition());
            let remedy = moved(ends, repetitions, graph.item(node(come[b])).at());
            found.extend(remedy.iter().flat_map(|remedy| ids.map(|id| (id, remedy.clone()))));
        }
    }
    found
}
