//! Weighs the findings of a root with free variables against those with the values that are given.
//!
//! ```hcl
//! resource "aws_instance" "a" {
//!   count     = var.on ? 1 : 0     # on = false in terraform.tfvars
//!   subnet_id = data.aws_subnet.a.id
//! }
//! ```
//!
//! A deferred read of that subnet cannot replace the instance today, but will once someone switches
//! it on. So the warning is not dropped: it becomes info and says why. Environments that we have only
//! found may not be all there are, so they never lower a warning.

use hcl_deps_config::model::Role;
use hcl_deps_config::project::{Deployment, given};
use hcl_deps_config::{Code, Severity};
use hcl_deps_semantics::Semantics;
use hcl_deps_semantics::flow::Presence;
use hcl_deps_semantics::graph::{Graph, Hop, NodeId, Via};
use hcl_deps_semantics::wording::{environments, listed};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Checked;
use crate::Finding;

/// Finding the variables behind a warning walks the graph, so later warnings name only the sources.
const MAX_EXPLAINED: usize = 200;

pub fn merged_findings(free: &Checked, deployments: &[Checked]) -> Vec<Finding> {
    let mut findings = free.findings.to_vec();
    if deployments.is_empty() {
        return findings;
    }
    let is_warning = |finding: &&Finding| finding.severity == Severity::Warning;
    let mut standing = FxHashMap::<(Code, Option<NodeId>), Vec<&Finding>>::default();
    let with_values = || deployments.iter().flat_map(|one| one.findings.iter().filter(is_warning));
    let mut places = FxHashMap::<_, Vec<&Deployment>>::default();
    for one in deployments {
        for finding in one.findings.iter().filter(is_warning) {
            places
                .entry((finding.code, finding.node))
                .or_default()
                .push(one.semantics.deployment());
        }
    }
    with_values().for_each(|one| standing.entry((one.code, one.node)).or_default().push(one));

    let (mut reported, mut explained) = (FxHashSet::default(), 0);
    for finding in &mut findings {
        let subject = (finding.code, finding.node);
        match (finding.severity, standing.get(&subject).map(Vec::as_slice)) {
            (Severity::Warning, None) => {
                explained += 1;
                let why = |one: &Checked| {
                    reason(&free.semantics, &one.semantics, finding, explained <= MAX_EXPLAINED)
                };
                let reasons = listed(deployments.iter().map(why), "and");
                finding.message += &format!("; the given values rule that out ({reasons})");
                finding.severity = Severity::Info;
            }
            // The values show a harm that a free variable hid, or leave only a part of it.
            (severity, Some([first, others @ ..]))
                if first.at == finding.at
                    && (severity < Severity::Warning || others.iter().all(|one| one == first)) =>
            {
                *finding = Finding::clone(first);
            }
            _ => {}
        }
        reported.extend((finding.severity >= Severity::Warning).then_some(subject));
    }
    findings.extend(with_values().filter(|one| reported.insert((one.code, one.node))).cloned());
    for finding in findings.iter_mut().filter(|it| it.severity == Severity::Warning) {
        let own = places.get(&(finding.code, finding.node)).map_or(&[][..], Vec::as_slice);
        finding.message += &in_environments(&free.semantics.graph, own);
    }
    findings
}

/// Such as `; in the environment prod`. Nothing where these are all that the root has.
pub(super) fn in_environments(graph: &Graph, deployments: &[&Deployment]) -> String {
    let mut names = Vec::from_iter(deployments.iter().filter_map(|it| it.environment.clone()));
    names.dedup();
    let phrase = environments(&names, 0).filter(|_| names.len() < graph.deployments.len());
    phrase.map(|phrase| format!("; {phrase}")).unwrap_or_default()
}

/// Such as `aws_instance.a has no instances with var.on from terraform.tfvars`. Names no value.
fn reason(free: &Semantics, bound: &Semantics, finding: &Finding, names_variables: bool) -> String {
    let deployment = bound.deployment();
    let graph = &free.graph;
    let blocks = if names_variables { involved(free, finding) } else { Vec::new() };
    let empty = blocks.iter().flat_map(|&block| graph.with_calls(block)).find(|&block| {
        bound.flow.presence(block) == Presence::Never
            && free.flow.presence(block) != Presence::Never
    });
    let variables = match empty {
        Some(block) => variables_behind_instances(graph, [block]),
        None => root_variables(graph, blocks),
    };
    let source = |variable| source_of(bound, variable, "from");
    let mut sources = listed(variables.into_iter().filter_map(source), "and");
    if sources.is_empty() {
        sources = listed(deployment.inputs.iter().map(|one| one.name.clone()), "and");
    }
    let name =
        deployment.environment.as_ref().map(|name| format!("in {name}, ")).unwrap_or_default();
    match empty {
        Some(block) => format!("{name}{} has no instances with {sources}", graph.address(block)),
        None => format!("{name}with {sources}"),
    }
}

/// Such as `var.on from terraform.tfvars`; `None` for a variable that stays free.
pub(super) fn source_of(bound: &Semantics, variable: NodeId, preposition: &str) -> Option<String> {
    let item = bound.graph.item(variable);
    Some(match given(item, bound.deployment())? {
        (_, Some(source)) => format!("{} {preposition} {source}", item.key),
        (_, None) => format!("the default of {}", item.key),
    })
}

/// The blocks whose values or instances a warning rests on.
fn involved(free: &Semantics, finding: &Finding) -> Vec<NodeId> {
    let mut blocks = Vec::from_iter(finding.node);
    let is_about =
        |wait_source| finding.node == Some(wait_source) && finding.code == Code::DeferredRead;
    for deferral in free.deferrals.iter() {
        let mut harms = deferral.effects.harmful().peekable();
        if is_about(deferral.wait_source)
            || (finding.retold && deferral.at(&free.graph) == finding.at)
        {
            blocks.extend(harms.peek().map(|worst| worst.read));
            blocks.extend(harms.map(|effect| effect.node));
            blocks.extend(deferral.waits.iter().map(|&(_, trigger)| trigger));
        }
    }
    let consumers =
        free.flow.instance_lists.iter().filter(|one| Some(one.resource) == finding.node);
    blocks.extend(consumers.map(|list| list.consumer));
    blocks
}

/// The root's variables whose values can reach the `count` or `for_each` of these blocks.
pub(super) fn variables_behind_instances(
    graph: &Graph,
    blocks: impl IntoIterator<Item = NodeId>,
) -> Vec<NodeId> {
    let hops = blocks.into_iter().flat_map(|block| graph.hops_from(block));
    let hops = hops.filter(|&hop| graph.role(hop) == Some(Role::Instances));
    root_variables(graph, hops.map(|hop| hop.edge.node))
}

fn root_variables(graph: &Graph, nodes: impl IntoIterator<Item = NodeId>) -> Vec<NodeId> {
    let reached = graph.reach(nodes, Graph::dependencies, |from, edge| {
        !graph.is_depends_on(Hop { from, edge }) && edge.via != Via::Provider
    });
    graph.inputs().filter(|variable| reached[variable.index()]).collect()
}
