//! The result for one root module: its deployments, and the findings of all of them.

use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use hcl_deps_config::project::{Deployment, Directory, Project};
use hcl_deps_semantics::Semantics;
use hcl_deps_semantics::evaluation::Inputs;
use hcl_deps_semantics::evidence::Edits;
use hcl_deps_semantics::graph::{Calls, Delta, Graph};

use crate::Finding;
use crate::rules::{self, Checked, CheckedValues};

/// Dereferences to what holds with free variables, and so for every way to deploy the root.
#[derive(Debug)]
pub struct Root {
    free: Checked,
    deployments: Vec<Checked>,
    of_values: CheckedValues,
    /// Before the user's severities and ignore comments; see `Analysis::findings`.
    pub findings: Arc<[Finding]>,
    pub calls: Calls,
}

impl Deref for Root {
    type Target = Semantics;

    fn deref(&self) -> &Semantics {
        &self.free.semantics
    }
}

impl Root {
    /// Gives the same whatever `earlier` is, but takes over from it all that still holds.
    pub(crate) fn new(project: &Project, directory: &Directory, earlier: Option<&Self>) -> Self {
        let graph = Graph::new(project, directory, earlier.map(|old| &old.graph));
        let earlier = earlier.filter(|old| {
            (old.graph.engine, &old.graph.root.setup.rules, old.graph.tables())
                == (graph.engine, &graph.root.setup.rules, graph.tables())
        });
        let delta = earlier.map(|old| Delta::new(&old.graph, &graph));
        let evaluated =
            |deployment: Deployment, old: Option<&Checked>, sibling: Option<&Semantics>| {
                let inputs = Inputs { deployment, data_files: project.data_files().clone() };
                let earlier = old.map(|old| &old.semantics).zip(delta.as_ref());
                Semantics::new(graph.clone(), inputs, earlier, sibling)
            };
        let old_free = earlier.map(|old| &old.free);
        let edits = delta.as_ref().map(Edits::new);
        let kept = earlier.map(|old| &old.of_values).zip(edits.as_ref());
        let (semantics, mentions) = rayon::join(
            || evaluated(graph.deployments[0].freed(), old_free, None),
            || CheckedValues::mentions(&graph, kept),
        );
        let keeps_flow = earlier.is_some_and(|old| old.has_flow_of(&semantics));
        let (free, of_values) = rayon::join(
            || Checked::new(semantics.clone(), [old_free, None]),
            || CheckedValues::new(&semantics, mentions, kept, keeps_flow),
        );
        let mut deployments = Vec::<Checked>::new();
        for deployment in graph.deployments.iter().filter(|it| !it.is_free()) {
            let old = earlier.and_then(|old| old.deployments.get(deployments.len()));
            let sibling = deployments.last().unwrap_or(&free);
            let semantics = evaluated(deployment.clone(), old, Some(&sibling.semantics));
            deployments.push(Checked::new(semantics, [old, Some(sibling)]));
        }
        let is_same = |old: &&Self| {
            deployments.is_empty()
                && old.deployments.is_empty()
                && keeps_flow
                && old.of_values.findings == of_values.findings
        };
        let findings =
            earlier.filter(is_same).map(|old| old.findings.clone()).unwrap_or_else(|| {
                let merged = rules::merged_findings(&free, &deployments);
                merged.into_iter().chain(of_values.findings.iter().cloned()).collect()
            });
        Self { free, deployments, findings, of_values, calls: graph.calls() }
    }

    pub fn path(&self) -> &Path {
        &self.graph.root.path
    }

    /// Those that are given any value.
    pub fn deployments(&self) -> impl Iterator<Item = &Semantics> {
        self.deployments.iter().map(|checked| &checked.semantics)
    }

    /// What holds for any values of the variables, before deployments rule anything out.
    pub fn free_findings(&self) -> impl Iterator<Item = &Finding> {
        self.free.findings.iter().chain(&self.of_values.findings)
    }

    /// Whether every file that its expressions read is still the same.
    pub(crate) fn has_files_of(&self, project: &Project) -> bool {
        self.deployments().chain([&**self]).all(|it| it.evaluation.has_files(project.data_files()))
    }
}
