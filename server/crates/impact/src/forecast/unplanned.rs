//! The edits that the simulation does not weigh. Each may change a plan, and so is a blind spot.
//!
//! The lists here name what is known to change no plan. A block or a setting that the engines add
//! later is on none of them, so an edit to it needs a plan.

use std::sync::Arc;

use hcl_deps_config::Address;
use hcl_deps_config::model::{Block, Item, Kind, Module, block_type, dotted_names};
use hcl_deps_config::project::DataFiles;
use hcl_deps_knowledge::{LockedProvider, locked_providers};
use hcl_deps_semantics::graph::{Graph, ScopeId};
use hcl_deps_syntax::Name;
use rustc_hash::FxHashSet;

use super::written::{Written, all_of, first_edited};
use crate::report::{BlindSpot, Spot};

pub(super) const LOCK_FILE: &str = ".terraform.lock.hcl";

/// By their dotted paths. The simulation weighs these, or they only order or describe.
fn is_weighed(item: &Item, path: &str) -> bool {
    let (first, rest) = path.split_once('.').unwrap_or((path, ""));
    match (item.key.kind, first) {
        (Kind::Local | Kind::Check, _) | (_, "description" | "depends_on") => true,
        // Its resource has the same text, and tells of it.
        (Kind::ActionTrigger, _) => true,
        (Kind::Variable, _) => {
            matches!(first, "type" | "default" | "nullable" | "input" | "keeps_default")
                || rest == "error_message"
        }
        (Kind::Output, _) => matches!(first, "value" | "type") || rest == "error_message",
        (Kind::Import | Kind::Action, _) | (Kind::Provider, "version") => false,
        (_, "lifecycle") => {
            matches!(
                rest,
                "create_before_destroy" | "prevent_destroy" | "replace_triggered_by" | "enabled"
            ) || rest.ends_with("error_message")
        }
        _ => true,
    }
}

/// With `has_moves`, new `moved` blocks are taken to be those that the plan follows.
pub(super) fn edits(old: &Graph, new: &Graph, has_moves: bool) -> Vec<BlindSpot> {
    let mut spots = Vec::new();
    for (_, scope) in new.distinct_modules() {
        let earlier = match scope.call {
            Some(call) => old.node_with(new.key(call)).and_then(|call| old.callee(call)),
            None => Some(ScopeId::ROOT),
        };
        let earlier = earlier
            .map(|it| old.scope(it))
            .filter(|it| it.directory.is_ok() && scope.directory.is_ok());
        if let Some(old) = earlier.map(|it| &it.module).filter(|it| !Arc::ptr_eq(it, &scope.module))
        {
            spots.extend(of_settings(old, &scope.module));
            spots.extend(of_other_blocks(old, &scope.module, has_moves));
            spots.extend(scope.module.items.iter().filter_map(|item| of_item(old, item)));
        }
    }
    spots
}

fn of_item(module: &Module, new: &Arc<Item>) -> Option<BlindSpot> {
    let Some(old) = module.get(&new.key) else {
        // The plan tells of an import into a new resource.
        let is_applied = new.key.kind == Kind::Import
            && module.items.iter().any(|it| it.key.to_string() == new.key.name);
        return is_applied.then(|| {
            BlindSpot::new(
                Spot::Now(new.header()),
                "what this import block does depends on the state".to_owned(),
            )
        });
    };
    (!std::ptr::eq(old, &**new)).then_some(())?;
    let [olds, news] = [old, &**new].map(|item| {
        Vec::from_iter(all_of(&item.block).into_iter().filter(|it| !is_weighed(item, &it.path)))
    });
    // To check less changes no plan.
    let (at, path) = match first_edited(&olds, &news) {
        Ok(Some((edited, _))) => (Spot::Now(edited.at), &edited.path),
        Err(()) => {
            let is_dropped = |it: &&Written| {
                !it.path.ends_with("condition") && news.iter().all(|new| new.path != it.path)
            };
            olds.iter().find(is_dropped).map(|it| (Spot::Before(it.at), &it.path))?
        }
        Ok(None) => return None,
    };
    let what = path.trim_start_matches("lifecycle.").trim_end_matches(".condition");
    Some(BlindSpot::new(
        at,
        format!("{what} of {} is edited, and what that does is not seen", new.key),
    ))
}

/// Such as `moved` and `removed`, which may be meant for something that only the state has.
fn of_other_blocks(old: &Module, new: &Module, has_moves: bool) -> Vec<BlindSpot> {
    let spelt = |block: &Block| {
        let attributes =
            Vec::from_iter(all_of(block).into_iter().map(|it| (it.path, it.value.to_string())));
        (block.kind.clone(), block.labels.clone(), attributes)
    };
    let known = FxHashSet::from_iter(old.other_blocks().map(spelt));
    let is_planned = |block: &Block| match block.kind.as_str() {
        "terraform" => true,
        "moved" => has_moves && other_type(block).is_none(),
        "removed" => block
            .body
            .value("from")
            .and_then(dotted_names)
            .is_some_and(|from| old.items.iter().any(|it| it.key.to_string() == from)),
        _ => false,
    };
    let mut added = Vec::from_iter(
        new.other_blocks().filter(|it| !is_planned(it) && !known.contains(&spelt(it))),
    );
    added.dedup_by_key(|it| (it.header.file, it.kind.clone(), other_type(it)));
    let spot = |it: &Block| {
        let message = match (other_type(it), endpoint(it, "from")) {
            (Some([from, to]), _) => {
                format!("only the provider knows what a move from {from} to {to} does")
            }
            (_, Some(from)) => {
                format!("what the {} block for {from} does depends on the state", it.kind)
            }
            _ => format!("what this {} block does depends on the state", block_type(it)),
        };
        BlindSpot::new(Spot::Now(it.header), message)
    };
    added.into_iter().map(spot).collect()
}

fn endpoint(block: &Block, name: &str) -> Option<Address> {
    Address::written(block.body.value(name)?)
}

/// The two types of a move that a provider has to carry out.
fn other_type(moved: &Block) -> Option<[Name; 2]> {
    let [from, to] = ["from", "to"].map(|it| Some(endpoint(moved, it)?.block()?.type_name.clone()));
    Some([from?, to?]).filter(|it| it[0] != it[1] && *it != ["null_resource", "terraform_data"])
}

fn of_settings(old: &Module, new: &Module) -> Vec<BlindSpot> {
    let [olds, news] =
        [old, new].map(|it| Vec::from_iter(it.blocks_of("terraform").flat_map(all_of)));
    let lacks = |all: &[Written], one: &Written| {
        !matches!(first_edited(all, std::slice::from_ref(one)), Ok(None) | Err(()))
    };
    let edited = news.iter().filter(|it| lacks(&olds, it)).map(|it| (it, Spot::Now(it.at)));
    let dropped = olds.iter().filter(|it| lacks(&news, it)).map(|it| (it, Spot::Before(it.at)));
    let spot = |(one, at): (&Written, Spot)| {
        let message = match one.path.split_once('.').unwrap_or((&one.path, "")) {
            ("required_providers", name) => {
                // A provider that is new has only new resources, and one that is gone has none.
                let uses = |module: &Module| {
                    module
                        .items
                        .iter()
                        .any(|it| it.key.kind.has_type() && it.provider().name == name)
                };
                let is_in = |all: &[Written], module| {
                    all.iter().any(|it| it.path == one.path) || uses(module)
                };
                (is_in(&olds, old) && is_in(&news, new)).then_some(())?;
                format!("the provider {name} may get another version, which may plan differently")
            }
            ("backend" | "cloud", _) => return Some(other_backend(at)),
            ("required_version", _) => {
                "another version of the engine is required, which may plan differently".to_owned()
            }
            (name, _) => format!("{name} is edited, and what that does is not seen"),
        };
        Some(BlindSpot::new(at, message))
    };
    let mut spots = Vec::from_iter(edited.chain(dropped).filter_map(spot));
    let kind = |module: &'_ Module| module.backend().map(|it| (it.kind.clone(), it.labels.clone()));
    if kind(old) != kind(new) {
        let at = new
            .backend()
            .map(|it| Spot::Now(it.header))
            .or(old.backend().map(|it| Spot::Before(it.header)));
        spots.extend(at.map(other_backend));
    }
    let mut seen = FxHashSet::default();
    spots.retain(|it| seen.insert(it.message.clone()));
    spots
}

fn other_backend(at: Spot) -> BlindSpot {
    BlindSpot::new(at, "the backend is edited, so the plan may start from another state".to_owned())
}

/// Those of the lock file and of the files that pin the engine.
pub(super) fn versions(
    old: &Graph,
    new: &Graph,
    [applied, now]: [&dyn DataFiles; 2],
) -> Vec<BlindSpot> {
    let (path, mut spots) = (new.root.path.join(LOCK_FILE), Vec::new());
    let mut add = |line, message| {
        spots.push(BlindSpot::new(Spot::Line(path.as_path().into(), line), message))
    };
    match (applied.read(&old.root.path.join(LOCK_FILE)), now.read(&path)) {
        (Some(old), Some(new)) => {
            let old = locked_providers(&old);
            let is_other = |new: &LockedProvider| {
                old.iter().any(|old| old.name == new.name && old.version != new.version)
            };
            for LockedProvider { name, line, .. } in
                locked_providers(&new).into_iter().filter(is_other)
            {
                add(
                    line,
                    format!(
                        "the provider {name} is locked at another version, \
                         which may plan differently"
                    ),
                );
            }
        }
        (None, None) => {}
        _ => {
            add(1, "the lock file has come or gone, so providers may get other versions".to_owned())
        }
    }
    let engine = |graph: &'_ Graph| {
        (graph.engine, graph.root.setup.engine_version, graph.root.setup.engine_constraint.clone())
    };
    if let Some(first) = new.root.module.items.first().filter(|_| engine(old) != engine(new)) {
        spots.push(BlindSpot::new(
            Spot::Now(first.header()),
            "the root gets another engine or version, which may plan differently".to_owned(),
        ));
    }
    spots
}
