//! An entry that is meant to hold a read back, and defers nothing.

use hcl_deps_config::model::{Kind, Reference};
use hcl_deps_config::{Code, Engine, Severity};
use hcl_deps_semantics::Semantics;
use hcl_deps_semantics::graph::{Edge, NodeId, ScopeId};
use hcl_deps_semantics::waits::is_dropped_for_its_key;
use rustc_hash::FxHashSet;

use crate::Finding;

pub(in crate::rules) fn check(semantics: &Semantics) -> Vec<Finding> {
    let graph = &semantics.graph;
    let (mut findings, mut effective) = (Vec::new(), FxHashSet::default());
    let blocks = graph.with_depends_on(&[Kind::Data, Kind::Call]);
    for block in blocks.filter(|&block| semantics.flow.is_live(block)) {
        for (edge, entry) in graph.entries(block) {
            match judge(semantics, block, edge, entry) {
                Some(finding) if holds_a_read(semantics, block) => findings.push(finding),
                _ => drop(effective.insert(entry.at)),
            }
        }
    }
    // An entry on a variable may be there for another caller of the module.
    findings.retain(|finding| !effective.contains(&finding.at));
    findings
}

fn holds_a_read(semantics: &Semantics, block: NodeId) -> bool {
    let mut nodes = semantics.graph.with_contents(block);
    nodes.any(|node| semantics.graph.kind(node) == Kind::Data && semantics.flow.is_live(node))
}

fn judge(semantics: &Semantics, block: NodeId, edge: Edge, entry: &Reference) -> Option<Finding> {
    let graph = &semantics.graph;
    let (target, kind) = (&entry.target, entry.target.kind);
    let on_data = graph.kind(block) == Kind::Data;
    let is_managed = semantics.flow.reaches_managed(edge.node);
    // A shared module looks like a root, and its callers may pass a resource here.
    let is_open_input = kind == Kind::Variable && graph.scope_of(block) == ScopeId::ROOT;
    let (severity, why, help) = if is_dropped_for_its_key(graph, block, entry) && is_managed {
        let why = "OpenTofu defers no read for an entry with an instance key, so the lookup can run too early";
        let help = format!("name {target} without a key, or pass in one of its computed values");
        (Severity::Warning, why, help)
    } else if kind == Kind::Ephemeral && graph.engine == Engine::Tofu {
        return None;
    } else if on_data && matches!(kind, Kind::Data | Kind::Ephemeral) {
        let why = "a read waits for managed resources only, even when this one is itself deferred";
        let help = format!(
            "use a value of {target} in an argument, or name the resource that it waits for"
        );
        (Severity::Info, why, help)
    } else if !is_managed && !is_open_input {
        let help = "name the resource that must exist first, or remove the entry";
        (Severity::Info, "no managed resource lies behind it", help.to_owned())
    } else {
        return None;
    };
    // The rest of a module may well hold resources, so an entry on one output is named in full.
    let is_output = graph.kind(edge.node) == Kind::Output;
    let named = if is_output { entry.target_with_output() } else { target.to_string() };
    let message = format!("depends_on {named} defers nothing in {}: {why}", graph.address(block));
    let finding = Finding::new(graph, block, Code::IneffectiveDependsOn, severity, message);
    Some(finding.pointing_at(entry.at, "defers nothing").with_help(help))
}
