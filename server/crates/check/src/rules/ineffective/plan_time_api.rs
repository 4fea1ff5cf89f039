//! A resource whose provider asks its API during the plan, for something that the apply is yet to
//! make. `kubernetes_manifest` asks the cluster for the schema of its kind.

use hcl_deps_config::model::{Kind, Role};
use hcl_deps_config::{Code, Severity};
use hcl_deps_knowledge::lists;
use hcl_deps_semantics::Semantics;
use hcl_deps_semantics::evidence::{Term, Terms};
use hcl_deps_semantics::explanation::Note;
use hcl_deps_semantics::graph::{Graph, NodeId};
use hcl_deps_semantics::naming::connection_unknown_at_first;
use rustc_hash::FxHashMap;

use crate::Finding;

const MANIFEST: &str = "kubernetes_manifest";
const HELP: &str = "apply what it needs first, with -target or in a root of its own; or use a type that asks \
                    only during apply, such as kubectl_manifest or a helm_release";

pub(in crate::rules) fn check(semantics: &Semantics, terms: &Terms) -> Vec<Finding> {
    let is_manifest = |&node: &NodeId| semantics.graph.type_name(node) == MANIFEST;
    let manifests = Vec::from_iter(semantics.live(Kind::Resource).filter(is_manifest));
    let defines = |&node: &NodeId| {
        field(terms, node, &["kind"]).filter(|kind| kind == "CustomResourceDefinition")?;
        Some((field(terms, node, &["spec", "group"])?, node))
    };
    let definitions = FxHashMap::from_iter(manifests.iter().filter_map(defines));
    let judge = |&node: &NodeId| {
        without_cluster(semantics, terms, node)
            .or_else(|| without_kind(semantics, terms, &definitions, node))
    };
    manifests.iter().filter_map(judge).collect()
}

fn without_cluster(semantics: &Semantics, terms: &Terms, manifest: NodeId) -> Option<Finding> {
    let (graph, connection) =
        (&semantics.graph, connection_unknown_at_first(semantics, terms, manifest)?);
    let message = format!(
        "{} asks the cluster during the plan, so a plan that creates {} fails, whatever the order{}",
        graph.address(manifest),
        graph.address(connection.resource),
        connection.basis.caveat()
    );
    let finding = finding(graph, manifest, connection.severity(), message);
    Some(finding.with_note(connection.at, connection.note(graph)))
}

fn without_kind(
    semantics: &Semantics,
    terms: &Terms,
    definitions: &FxHashMap<String, NodeId>,
    manifest: NodeId,
) -> Option<Finding> {
    let graph = &semantics.graph;
    let awaited = installers(semantics, manifest);
    // A manifest in a file does not show its kind.
    let named = match field(terms, manifest, &["apiVersion"]) {
        Some(version) => {
            let (group, _) = version.split_once('/').filter(|(group, _)| group.contains('.'))?;
            (!lists::BUILT_IN_GROUPS.contains(&group)).then_some(())?;
            let chart = || awaited.iter().copied().find(|&it| is_named_for(terms, it, group));
            definitions.get(group).copied().or_else(chart)
        }
        None => None,
    };
    let installer = named.or(awaited.first().copied())?;
    let (address, source) = (graph.address(manifest), graph.address(installer));
    let (severity, outcome) = match named {
        Some(_) => (Severity::Warning, format!("until {source} is applied")),
        None => (Severity::Info, format!("if {source} installs that kind and is not yet applied")),
    };
    let message =
        format!("{address} asks the cluster for its kind during the plan, which fails {outcome}");
    let note = Note::on(graph, installer, "is applied after the plan");
    Some(finding(graph, manifest, severity, message).with_notes([note]))
}

fn finding(graph: &Graph, manifest: NodeId, severity: Severity, message: String) -> Finding {
    let item = graph.item(manifest);
    let finding = Finding::new(graph, manifest, Code::IneffectiveDependsOn, severity, message)
        .with_help(HELP);
    match item.depends_on() {
        Some(entries) => finding.pointing_at(entries.at, "does not delay the plan"),
        None => finding.pointing_at(item.header(), "needs the cluster during the plan"),
    }
}

/// What may install a kind, among the blocks that a manifest or a call above it names.
fn installers(semantics: &Semantics, manifest: NodeId) -> Vec<NodeId> {
    let graph = &semantics.graph;
    let named = graph.with_calls(manifest).flat_map(|block| {
        graph.references(block).filter_map(move |(reference, target)| {
            let is_used = |&it: &NodeId| block == manifest && graph.kind(it) == Kind::Resource;
            target.filter(|it| reference.role == Role::DependsOn || is_used(it))
        })
    });
    let may_install = |&node: &NodeId| {
        graph.kind(node) == Kind::Resource
            && matches!(graph.type_name(node).as_str(), "helm_release" | "kubectl_manifest")
            && semantics.flow.is_live(node)
    };
    named.flat_map(|target| graph.with_contents(target)).filter(may_install).collect()
}

/// Whether a chart is called after an API group, as `cert-manager` is after `cert-manager.io`.
fn is_named_for(terms: &Terms, chart: NodeId, group: &str) -> bool {
    const MIN_LETTERS: usize = 4;
    let values = ["chart", "name"].into_iter().flat_map(|argument| terms.values(chart, argument));
    let names = Vec::from_iter(
        values.map(|value| terms.symbolic(&value)).chain([terms.graph.address(chart)]),
    );
    let words = names.iter().flat_map(|name| name.split(|c: char| !c.is_alphanumeric()));
    let mut telling =
        words.filter(|word| word.len() >= MIN_LETTERS && !lists::COMMON_CHART_WORDS.contains(word));
    telling.any(|word| group.split(['.', '-']).any(|part| part.starts_with(word)))
}

/// A constant field of a manifest that is an object, or YAML in a string.
fn field(terms: &Terms, resource: NodeId, path: &[&str]) -> Option<String> {
    let manifest = terms.values(resource, "manifest").into_iter().next()?;
    if let Term::Apply(function, text) = &manifest
        && function == "yamldecode"
    {
        let key = format!("{}{}:", "  ".repeat(path.len() - 1), path.last()?);
        let text = terms.symbolic(text.first()?);
        let value = text.lines().find_map(|line| line.strip_prefix(&key))?;
        return Some(value.trim().trim_matches(['"', '\'']).to_owned());
    }
    match manifest.select(&Vec::from_iter(path.iter().map(Term::text))) {
        Term::Text(text) => Some(text),
        _ => None,
    }
}
