//! What hcl-deps says about a root, loaded from disk as the CLI loads it.

use std::path::Path;

use anyhow::Context;
use hcl_deps::workspace::{Settings, Workspace};
use hcl_deps_check::{Analysis, Root};
use hcl_deps_config::model::Kind;
use hcl_deps_config::{Code, Engine};
use hcl_deps_semantics::graph::NodeId;

use super::verdict::{Addresses, Verdict};

pub struct Answer {
    pub verdict: Verdict,
    /// The data sources with a precondition or postcondition.
    pub has_condition: Addresses,
}

pub fn load(directory: &Path, engine: Engine) -> Analysis {
    let settings = Settings { engine: Some(engine), no_baseline: true, ..Settings::default() };
    let mut workspace = Workspace::of_root(directory.to_owned(), settings);
    workspace.load(&|_, _| {});
    Analysis::new(workspace.project().clone())
}

pub fn analyse(directory: &Path, engine: Engine) -> anyhow::Result<Answer> {
    let analysis = load(directory, engine);
    let no_root = || format!("{} holds no root module", directory.display());
    let root = analysis.roots.iter().next().with_context(no_root)?;
    let graph = &root.graph;
    let conditional = graph.nodes_of(Kind::Data).filter(|&d| graph.item(d).condition().is_some());
    let has_condition = conditional.map(|data| graph.address(data)).collect();
    Ok(Answer { verdict: verdict(root), has_condition })
}

fn verdict(root: &Root) -> Verdict {
    let graph = &root.graph;
    let names: Vec<String> = graph.nodes().map(|node| graph.address(node)).collect();
    let name = |node: NodeId| names[node.index()].clone();
    let resources = || graph.nodes().filter(|&node| graph.kind(node).has_type());
    let waits = |data| {
        let managed = root.waits.waits_for(graph, data).into_iter();
        (name(data), managed.chain(root.waits.ephemerals(graph, data)).map(name).collect())
    };
    let ancestors = |node| {
        let reached = graph.with_ancestors([node]);
        let others = resources().filter(|&other| other != node && reached.contains(other.index()));
        (name(node), others.map(name).collect())
    };
    let flags = root.create_first.resources().map(|(node, origin)| (name(node), origin.as_str()));
    let cycles = root.findings.iter().filter(|finding| finding.code == Code::DependencyCycle);
    let component = |address: &str| {
        let member = graph.at_address(address);
        let both = &graph.with_ancestors(member) & &graph.with_descendants(member);
        both.ones().map(|index| names[index].clone()).collect()
    };
    Verdict {
        waits: graph.nodes_of(Kind::Data).map(waits).collect(),
        ancestors: resources().map(ancestors).collect(),
        create_first: flags.collect(),
        cycles: cycles.map(|finding| component(&finding.address)).collect(),
    }
}
