//! The rules, one to a file. Each has a page in `docs/rules`.

mod by_names;
mod concerned;
mod create_first_inherited;
mod cycle;
mod deferred_read;
mod deployments;
mod destroy_before_update;
mod file_problems;
mod ineffective;
mod instances_unknown;
mod lookup_of_managed;
mod lost_with_parent;
mod missing_dependency;
mod missing_output;
mod not_analysed;
mod not_in_state;
mod order_lost;
mod provider_deferred;
mod redundant;
mod removed_keys;
mod replaced_in_use;
mod undeclared;
mod unit_order;
pub mod units;

use std::sync::Arc;

use hcl_deps_config::project::Access;
use hcl_deps_config::{Code, Severity};
use hcl_deps_semantics::Semantics;
use hcl_deps_semantics::evidence::{Edits, MatchingResources};
use hcl_deps_semantics::explanation::Note;
use hcl_deps_semantics::graph::{Delta, Graph, NodeId};
use hcl_deps_semantics::naming::Mentions;
use hcl_deps_syntax::FileId;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::Finding;
use by_names::CheckedNames;
use concerned::Concerned;
pub use deployments::merged_findings;
pub use missing_output::Reads;
pub use unit_order::{UnitFindings, between_units};

type Rule = fn(&Semantics) -> Vec<Finding>;

/// These may read the structure and the flow, but no argument and no value. So their
/// findings outlive any edit that leaves those two alone.
const RULES: &[Rule] = &[
    deferred_read::check,
    instances_unknown::check,
    provider_deferred::check,
    ineffective::reads::check,
    order_lost::check,
    create_first_inherited::check,
    cycle::check,
    undeclared::check,
    not_analysed::check,
    file_problems::check,
];

type LocalRule = fn(&Semantics, &Concerned) -> Vec<Finding>;

/// What these find about a block rests only on what `Concerned` follows, and names no other node. So
/// they judge only the blocks that an edit concerns, in node order.
const LOCAL_RULES: &[(Code, LocalRule)] = &[
    (Code::DestroyBeforeUpdate, destroy_before_update::check),
    (Code::RedundantDependsOn, redundant::check),
];

/// One deployment with the findings of `RULES` and `LOCAL_RULES`.
#[derive(Debug)]
pub struct Checked {
    pub semantics: Semantics,
    pub findings: Arc<[Finding]>,
}

impl Checked {
    /// Takes the findings of an earlier version or of another deployment that has the same flow.
    pub(crate) fn new(
        semantics: Semantics,
        earlier: Option<(&Self, &Delta)>,
        sibling: Option<&Self>,
    ) -> Self {
        let mut others = earlier.map(|(old, _)| old).into_iter().chain(sibling);
        let kept = others.find(|other| other.semantics.has_flow_of(&semantics));
        let findings = kept.map(|other| other.findings.clone()).unwrap_or_else(|| {
            let all = RULES.par_iter().with_max_len(1).flat_map_iter(|rule| rule(&semantics));
            let (mut all, local): (Vec<_>, _) =
                rayon::join(|| all.collect(), || local_findings(&semantics, earlier));
            all.extend(local);
            reachable(&semantics, all).into()
        });
        Self { semantics, findings }
    }
}

fn local_findings(semantics: &Semantics, earlier: Option<(&Checked, &Delta)>) -> Vec<Finding> {
    let earlier = earlier.filter(|(_, delta)| delta.new.has_calls_of(delta.old));
    let concerned = earlier
        .map_or(Concerned::ALL, |(old, delta)| Concerned::new(semantics, &old.semantics, delta));
    let of_rule = |&(code, rule): &(Code, LocalRule)| {
        let mut findings = rule(semantics, &concerned);
        if let Some((old, delta)) = earlier {
            findings.extend(old.findings.iter().filter(|it| it.code == code).filter_map(|it| {
                let node = delta.later(it.node?).filter(|&node| !concerned.contains(node))?;
                Some(Finding { node: Some(node), ..it.clone() })
            }));
            findings.sort_by_key(|finding| finding.node);
        }
        findings
    };
    LOCAL_RULES.par_iter().flat_map_iter(of_rule).collect()
}

/// The findings of the rules that also read arguments or instance keys, and so run on every edit.
#[derive(Debug)]
pub struct CheckedValues {
    matches: MatchingResources,
    names: CheckedNames,
    pub findings: Vec<Finding>,
}

impl CheckedValues {
    /// The part that needs no value, and so can be done while the graph is evaluated.
    pub(crate) fn mentions(graph: &Graph, earlier: Option<(&Self, &Edits)>) -> Mentions {
        let kept = earlier.filter(|(_, edits)| keeps_defaults(edits));
        Mentions::new(graph, kept.map(|(old, edits)| (&old.names.mentions, edits)))
    }

    pub(crate) fn new(
        semantics: &Semantics,
        mentions: Mentions,
        earlier: Option<(&Self, &Edits)>,
        keeps_flow: bool,
    ) -> Self {
        let kept = earlier.map(|(old, edits)| (&old.matches, edits));
        let matches = lookup_of_managed::matches(semantics, kept, keeps_flow);
        let kept =
            earlier.map(|(old, edits)| (&old.names, edits)).filter(|it| keeps_defaults(it.1));
        let names = CheckedNames::new(semantics, mentions, kept, keeps_flow);
        let findings = [
            lookup_of_managed::check(semantics, &matches),
            not_in_state::check(semantics),
            names.findings.to_vec(),
        ];
        Self { findings: reachable(semantics, findings.concat()), matches, names }
    }
}

/// Whether a variable keeps its default is in no node.
fn keeps_defaults(edits: &Edits) -> bool {
    edits.delta.old.deployments == edits.delta.new.deployments
}

pub(crate) fn reachable(semantics: &Semantics, findings: Vec<Finding>) -> Vec<Finding> {
    let graph = &semantics.graph;
    let modules = graph.scopes().filter_map(|(_, scope)| scope.directory.as_ref().ok());
    let closed =
        modules.filter(|it| matches!(it.setup.access, Access::Downloaded | Access::ReadOnly));
    let closed =
        closed.flat_map(|it| it.module.files.iter().map(|file| (file.id, it.setup.access)));
    let closed = closed.collect();
    findings.into_iter().filter_map(|finding| within_reach(graph, &closed, finding)).collect()
}

/// Moves a finding in a downloaded module to the call, where the user can act on it. One that
/// names no harm is the module author's business. A missing dependency is the caller's to add in a
/// read-only module too.
fn within_reach(
    graph: &Graph,
    closed: &FxHashMap<FileId, Access>,
    finding: Finding,
) -> Option<Finding> {
    let adjective = |file| match closed.get(&file)? {
        Access::Downloaded => Some("downloaded"),
        _ => (finding.code == Code::MissingDependency).then_some("read-only"),
    };
    let Some((node, kind)) = finding.node.zip(adjective(finding.at.file)) else {
        return Some(finding);
    };
    let mut calls = graph.enclosing_calls(node).map(|call: NodeId| graph.item(call).header());
    let Some(call) = calls.find(|call| adjective(call.file).is_none()) else {
        return Some(finding);
    };
    let mut moved = finding.clone().pointing_at(call, format!("in this {kind} module"));
    let message = match finding.label {
        label if label.is_empty() => finding.address,
        label if label.contains(&finding.address) => label,
        label => format!("{}: {label}", finding.address),
    };
    moved.related.insert(0, Note { at: finding.at, message });
    (moved.severity >= Severity::Warning).then_some(moved)
}
