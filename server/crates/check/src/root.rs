//! The result for one root module: its deployments, and the findings of all of them.

use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use hcl_deps_config::model::Kind;
use hcl_deps_config::project::{Deployment, Directory, Project, StateAddress};
use hcl_deps_semantics::Semantics;
use hcl_deps_semantics::evaluation::Inputs;
use hcl_deps_semantics::evidence::Edits;
use hcl_deps_semantics::graph::{Calls, Delta, Graph};

use hcl_deps_syntax::FileId;

use crate::Finding;
use crate::rules::{self, Checked, CheckedValues, Reads};

/// Dereferences to what holds with free variables, and so for every way to deploy the root.
#[derive(Debug)]
pub struct Root {
    free: Checked,
    deployments: Vec<Checked>,
    of_values: CheckedValues,
    pub(crate) reads: Reads,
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
            || Checked::new(semantics.clone(), old_free.zip(delta.as_ref()), None),
            || CheckedValues::new(&semantics, mentions, kept, keeps_flow),
        );
        let mut deployments = Vec::<Checked>::new();
        // A plan without flags stands for the environments that were not found.
        let found = graph.deployments.iter().find(|it| it.evidence.is_some());
        let given = graph.deployments.iter().map(as_checked).filter(|it| !it.is_free());
        for deployment in found.map(Deployment::automatic).into_iter().chain(given) {
            let old = earlier.and_then(|old| old.deployments.get(deployments.len()));
            let sibling = deployments.last().unwrap_or(&free);
            let semantics = evaluated(deployment, old, Some(&sibling.semantics));
            deployments.push(Checked::new(semantics, old.zip(delta.as_ref()), Some(sibling)));
        }
        let reads = Reads::of(&graph, &**project.data_files());
        let is_same = |old: &&Self| {
            graph.unit().or(old.graph.unit()).is_none()
                && deployments.is_empty()
                && old.deployments.is_empty()
                && keeps_flow
                && old.of_values.findings == of_values.findings
        };
        let findings =
            earlier.filter(is_same).map(|old| old.findings.clone()).unwrap_or_else(|| {
                let merged = rules::merged_findings(&free, &deployments);
                let of_unit = rules::units::check(&graph, &reads.outputs);
                merged
                    .into_iter()
                    .chain(of_values.findings.iter().cloned())
                    .chain(of_unit)
                    .collect()
            });
        Self { free, deployments, findings, of_values, reads, calls: graph.calls() }
    }

    pub fn path(&self) -> &Path {
        &self.graph.root.path
    }

    /// Whether other roots find the same state and outputs in both.
    pub(crate) fn has_interface_of(&self, other: &Self) -> bool {
        let interface = |root: &'_ Self| {
            let module = &root.graph.root.module;
            let outputs =
                Vec::from_iter(module.items_of(Kind::Output).map(|it| it.key.name.clone()));
            (StateAddress::of_module(root.path(), module), outputs, module.is_whole())
        };
        Arc::ptr_eq(&self.graph.root.module, &other.graph.root.module)
            || interface(self) == interface(other)
    }

    /// Those whose findings depend on the outputs of other roots.
    pub fn files_reading_outputs(&self) -> impl Iterator<Item = FileId> {
        self.reads.outputs.iter().flat_map(|it| [it.at.file, self.graph.item(it.reader).at().file])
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

/// A guess about which files are passed must neither raise a warning nor lower one.
fn as_checked(deployment: &Deployment) -> Deployment {
    match deployment.inputs.iter().all(|it| it.is_automatic()) {
        true => deployment.clone(),
        false => deployment.without_guesses(),
    }
}
