//! The edits that make the engine refuse a configuration, whatever the resources are.
//!
//! ```hcl
//! variable "size" {}                    # is added, and a call does not set it
//! module "a" { sise = 1 }               # the module has no such variable
//! module "b" { source = "./deleted" }
//! ```
//!
//! A fault that the applied version has too is not the doing of this change.

use std::path::Path;

use hcl_deps_config::Address;
use hcl_deps_config::model::{Key, Kind};
use hcl_deps_config::project::{Deployment, Given, local_source};
use hcl_deps_semantics::graph::{Graph, Hop, NodeId, NotAnalysed, ScopeId};
use hcl_deps_semantics::ordering::shortest_cycles;
use hcl_deps_syntax::Anchor;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::report::{BlindSpot, Prediction, Spot, Stage};
use crate::simulation::Action;

struct Fault {
    address: Address,
    at: Anchor,
    reason: String,
    is_certain: bool,
    /// The variable of a called module that it is about.
    variable: Option<(NodeId, Key)>,
}

/// `is_withheld` says whether a folder may be missing only from this checkout.
pub(super) fn rejections(
    old: Option<&Graph>,
    new: &Graph,
    is_withheld: &dyn Fn(&Path) -> bool,
) -> Vec<Prediction> {
    let mut found = faults(new, is_withheld);
    if let Some(old) = old.filter(|_| !found.is_empty()) {
        let known = FxHashSet::from_iter(faults(old, is_withheld).into_iter().map(|it| it.reason));
        found.retain(|it| !known.contains(&it.reason));
    }
    let tell = |fault: Fault| {
        let edit =
            fault.variable.as_ref().and_then(|(call, key)| edit_of_variable(old?, new, *call, key));
        rejection(fault.address, Spot::Now(fault.at), fault.is_certain, fault.reason, edit)
    };
    found.into_iter().chain(new_cycle(old, new)).map(tell).collect()
}

/// A fault that the change mends. The earlier version was then never applied, so more may be pending.
pub(super) fn mended(
    old: &Graph,
    new: &Graph,
    is_withheld: &dyn Fn(&Path) -> bool,
) -> Option<BlindSpot> {
    let all = |graph| {
        faults(graph, is_withheld)
            .into_iter()
            .chain(new_cycle(None, graph))
            .filter(|it| it.is_certain)
    };
    let Fault { at, reason, .. } =
        all(old).next().filter(|_| all(new).count() < all(old).count())?;
    Some(BlindSpot::new(
        Spot::Before(at),
        format!("the earlier version cannot have been applied, because {reason}"),
    ))
}

/// At a reference that the applied version does not have.
fn new_cycle(old: Option<&Graph>, new: &Graph) -> Option<Fault> {
    let cycle =
        shortest_cycles(new).into_iter().next().filter(|_| old.is_none_or(|it| !it.has_cycle()))?;
    let is_known = |hop: &&Hop| {
        let same = |node| old?.node_with(new.key(node));
        let (from, to) = (same(hop.from), same(hop.edge.node));
        old.zip(from)
            .is_some_and(|(old, from)| old.dependencies(from).iter().any(|it| Some(it.node) == to))
    };
    let &hop = cycle.iter().min_by_key(|hop| (new.role(**hop).is_none(), is_known(hop)))?;
    let (address, at) = (new.address_of(new.writer(hop)), new.edge_anchor(hop.from, hop.edge));
    Some(Fault {
        reason: format!("{address} is in a cycle of dependencies"),
        address,
        at,
        is_certain: true,
        variable: None,
    })
}

fn rejection(
    address: Address,
    at: Spot,
    is_certain: bool,
    reason: String,
    edit: Option<Stage>,
) -> Prediction {
    let message = Action::Reject.sentence("", is_certain, &reason);
    let chain = edit.into_iter().chain([Stage { at, address, message }]).collect();
    Prediction { reason, ..Prediction::new(Action::Reject, is_certain, chain) }
}

/// Where the fault comes from an edit to the module, and not to its call.
fn edit_of_variable(old: &Graph, new: &Graph, call: NodeId, key: &Key) -> Option<Stage> {
    let before = old.find(old.callee(old.node_with(new.key(call))?)?, key);
    let (at, address, verb) = match (before, new.find(new.callee(call)?, key)) {
        (Some(was), None) => {
            (Spot::Before(old.item(was).header()), old.address_of(was), "is deleted")
        }
        (was, Some(now)) if was.is_none_or(|it| !old.item(it).is_required_variable()) => {
            (Spot::Now(new.item(now).header()), new.address_of(now), "is now required")
        }
        _ => return None,
    };
    Some(Stage { at, message: format!("{address} {verb}"), address })
}

fn faults(graph: &Graph, is_withheld: &dyn Fn(&Path) -> bool) -> Vec<Fault> {
    let mut faults = Vec::new();
    for (id, scope) in graph.scopes() {
        let Some(call) = scope.call else { continue };
        let (item, caller) = (graph.item(call), graph.scope(graph.scope_of(call)));
        let folder = item
            .source()
            .zip(caller.path())
            .and_then(|(source, path)| local_source(path.as_ref(), source));
        let mut add = |at, fault: String, variable: Option<Key>| {
            let (address, variable) = (graph.address_of(call), variable.map(|key| (call, key)));
            // A download may be of another release than the one that the engine will choose.
            faults.push(Fault {
                reason: format!("{address} {fault}"),
                address,
                at,
                is_certain: folder.is_some(),
                variable,
            });
        };
        match &scope.directory {
            Err(NotAnalysed::MissingDirectory)
                if folder.as_deref().is_some_and(|it| !is_withheld(it)) =>
            {
                add(
                    item.meta("source").map_or(item.header(), |it| it.at),
                    "calls a folder that holds no module".to_owned(),
                    None,
                );
            }
            Ok(_) if scope.module.is_whole() && caller.module.is_whole() => {
                for given in item.body().attributes.iter().filter(|it| !item.is_meta(&it.name)) {
                    let key = Key::named(Kind::Variable, given.name.clone());
                    if graph.find(id, &key).is_none() {
                        add(
                            given.at,
                            format!("passes {}, which its module does not declare", given.name),
                            Some(key),
                        );
                    }
                }
                let required = scope.module.items.iter().filter(|it| it.is_required_variable());
                for lacking in required.filter(|it| item.body().attribute(&it.key.name).is_none()) {
                    add(
                        item.header(),
                        format!("does not set the required variable {}", lacking.key.name),
                        Some(lacking.key.clone()),
                    );
                }
            }
            _ => {}
        }
    }
    for (id, _) in graph.distinct_modules() {
        faults.extend(repeated_blocks(graph, id).chain(ambiguous_moves(graph, id)));
    }
    faults
}

fn repeated_blocks(graph: &Graph, scope: ScopeId) -> impl Iterator<Item = Fault> {
    let module = &graph.scope(scope).module;
    let declared = module.files.iter().filter(|it| !it.kind.overrides).flat_map(|it| &it.items);
    let mut seen = FxHashSet::default();
    let repeated =
        declared.filter(move |&it| !it.key.kind.shares_its_address() && !seen.insert(&it.key));
    repeated.filter_map(move |item| {
        let address = graph.address_of(graph.find(scope, &item.key)?);
        Some(Fault {
            reason: format!("{address} is declared twice"),
            address,
            at: item.header(),
            is_certain: true,
            variable: None,
        })
    })
}

/// Two blocks that say the same are accepted. The engines check only modules that have instances.
fn ambiguous_moves(graph: &Graph, scope: ScopeId) -> Vec<Fault> {
    let call = graph.scope(scope).call;
    let (mut others, mut faults) = (FxHashMap::default(), Vec::new());
    for (block, ends) in graph
        .scope(scope)
        .module
        .blocks_of("moved")
        .filter_map(|it| Some((it, Address::ends_of(it)?)))
    {
        for (own, word) in [(0, "from"), (1, "to")] {
            let (end, other) = (&ends[own], &ends[1 - own]);
            if others.entry((word, end.clone())).or_insert(other.clone()) != other {
                faults.push(Fault {
                    address: call.map_or_else(|| end.without_keys(), |it| graph.address_of(it)),
                    at: block.header,
                    reason: format!(
                        "two moved blocks have {} as their `{word}`, which is ambiguous",
                        end.without_keys()
                    ),
                    is_certain: call.is_none_or(|it| graph.repeating(it).next().is_none()),
                    variable: None,
                });
            }
        }
    }
    faults
}

/// A variable file of a deployment that could be read before, and now cannot.
pub(super) fn unreadable_input(old: &Graph, now: &Deployment) -> Option<Prediction> {
    let was_readable = |path| {
        old.deployments
            .iter()
            .flat_map(|it| &it.inputs)
            .any(|it| it.path.as_ref() == Some(path) && !it.is_unreadable())
    };
    let unreadable = now.inputs.iter().filter(|it| it.is_unreadable());
    let path = unreadable.filter_map(|it| it.path.as_ref()).find(|&it| was_readable(it))?;
    let reason = "a variable file cannot be read".to_owned();
    Some(Prediction::of_failure(Action::Reject, false, Spot::Line(path.clone(), 1), reason))
}

/// The required variables of the root that a deployment had a value for, or did not need, and now lacks.
/// A flag or the environment may set one, which is likely where they set others already.
pub(super) fn unset_variables(
    old: &Graph,
    new: &Graph,
    [before, now]: [&Deployment; 2],
    spots: &mut Vec<BlindSpot>,
) -> Vec<Prediction> {
    let is_unset = |graph: &Graph, node, deployment: &Deployment| {
        graph.item(node).is_required_variable()
            && deployment.given(&graph.item(node).key.name).is_none()
    };
    let has_other_source =
        || new.root.module.is_partial() || old.inputs().any(|it| is_unset(old, it, before));
    let mut rejections = Vec::new();
    for node in new.inputs().filter(|&it| is_unset(new, it, now)) {
        if old.node_with(new.key(node)).is_some_and(|was| is_unset(old, was, before)) {
            continue;
        }
        let (at, address) = (Spot::Now(new.item(node).header()), new.address_of(node));
        let reason = format!("nothing that we see sets the required {address}");
        if has_other_source() {
            spots.push(BlindSpot::new(
                at,
                format!("{reason}, so the plan fails unless a flag or the environment does"),
            ));
            continue;
        }
        let file = before.given(&new.item(node).key.name).and_then(|(source, given)| match given {
            Given::Expression(value) => {
                Some(Spot::Line(source.path.clone()?, source.line_of(value.at)))
            }
            _ => None,
        });
        let edit = file.map(|at| Stage {
            at,
            address: address.clone(),
            message: format!("{address} is no longer given a value"),
        });
        rejections.push(rejection(address, at, now.takes_defaults, reason, edit));
    }
    rejections
}
