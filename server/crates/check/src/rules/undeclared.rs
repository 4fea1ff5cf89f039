//! `undeclared-depends-on`: an entry that names nothing in its module.

use hcl_deps_config::model::{Item, Key, Kind, Module, dotted_names, split_target};
use hcl_deps_config::{Code, Severity};
use hcl_deps_semantics::Semantics;
use hcl_deps_syntax::{Anchor, ExprKind};

use crate::Finding;

/// A suggestion looks at every item of a module, so only this many are sought in each.
const MAX_SUGGESTIONS: usize = 50;
/// An address that is more edits away is no slip of the keys.
pub(super) const MAX_SLIPS: usize = 2;
/// What the language itself provides.
const KEYWORDS: [&str; 6] = ["count", "each", "path", "self", "terraform", "tofu"];

pub(super) fn check(semantics: &Semantics) -> Vec<Finding> {
    let graph = &semantics.graph;
    let mut findings = Vec::new();
    for (id, scope) in graph.distinct_modules() {
        let module = &*scope.module;
        // The name may be declared in the part that could not be read.
        if scope.directory.is_err() || !module.is_whole() {
            continue;
        }
        let dependents = graph.members(id).filter(|&node| graph.head(node).has_depends_on);
        let entries = dependents.flat_map(|node| {
            undeclared_entries(module, graph.item(node)).into_iter().map(move |entry| (node, entry))
        });
        for (index, (node, (at, name))) in entries.enumerate() {
            let message =
                format!("depends_on names {name}, which is not declared, so every plan fails");
            let meant =
                (index < MAX_SUGGESTIONS).then(|| likeliest(module, graph.item(node), &name));
            let help = match meant.flatten() {
                Some(meant) => format!("did you mean {meant}?"),
                None => "name a block of this module, or remove the entry".to_owned(),
            };
            let finding =
                Finding::new(graph, node, Code::UndeclaredDependsOn, Severity::Error, message);
            findings.push(finding.pointing_at(at, "not declared in this module").with_help(help));
        }
    }
    findings
}

/// Each with the name that it gives.
fn undeclared_entries(module: &Module, item: &Item) -> Vec<(Anchor, String)> {
    let Some(ExprKind::Tuple(entries)) = item.depends_on().map(|list| &list.value.kind) else {
        return Vec::new();
    };
    let unresolved = item.entries().filter(|entry| {
        module.target_at(entry.at).is_none() && !KEYWORDS.contains(&&*entry.target.type_name)
    });
    // Half an address, such as `network` for `module.network`, is no reference at all.
    let partial = entries.iter().filter_map(|entry| {
        let ExprKind::Traversal(root, steps) = &entry.kind else { return None };
        let is_partial = split_target(root, steps).is_none() && !KEYWORDS.contains(&&**root);
        Some((entry.at, dotted_names(entry).filter(|_| is_partial)?))
    });
    unresolved.map(|entry| (entry.at, entry.target.to_string())).chain(partial).collect()
}

/// The block whose address is a slip away from `written`, or else one that has the same last name.
fn likeliest<'a>(module: &'a Module, dependent: &Item, written: &str) -> Option<&'a Key> {
    let last_name = written.rsplit('.').next()?;
    let can_be_named =
        |key: &&Key| **key != dependent.key && (key.kind.has_type() || key.kind == Kind::Call);
    let distance = |key: &'a Key| {
        let address = key.to_string();
        let slips = match address.strip_prefix("data.") == Some(written) {
            true => 0,
            false => strsim::osa_distance(&address, written),
        };
        (slips <= MAX_SLIPS || key.name == last_name).then_some((slips, key))
    };
    let candidates = module.items.iter().map(|item| &item.key).filter(can_be_named);
    candidates.filter_map(distance).min_by_key(|&(slips, _)| slips).map(|(_, key)| key)
}
