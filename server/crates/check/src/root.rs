//! The result for one root module: its units, and the findings of all of them.

use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use hcl_deps_config::project::{Directory, Environment, Project};
use hcl_deps_semantics::Semantics;
use hcl_deps_semantics::evaluation::Inputs;
use hcl_deps_semantics::evidence::Edits;
use hcl_deps_semantics::graph::{Calls, Delta, Graph};

use crate::Finding;
use crate::rules::{self, Checked, CheckedValues};

/// Dereferences to the semantics whose variables are free, which holds for every way to run the root.
#[derive(Debug)]
pub struct Root {
    free: Checked,
    environments: Vec<Checked>,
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
    pub fn new(project: &Project, directory: &Directory, earlier: Option<&Self>) -> Self {
        let graph = Graph::new(project, directory, earlier.map(|old| &old.graph));
        let earlier = earlier.filter(|old| {
            (old.graph.engine, &old.graph.root.setup.rules, old.graph.tables())
                == (graph.engine, &graph.root.setup.rules, graph.tables())
        });
        let delta = earlier.map(|old| Delta::new(&old.graph, &graph));
        let inputs = |environment: Option<&Environment>| Inputs {
            environment: environment.cloned(),
            data_files: project.data_files().clone(),
        };
        let revised = |old: Option<&Checked>, environment| {
            let earlier = old.map(|old| &old.semantics).zip(delta.as_ref());
            Semantics::new(graph.clone(), inputs(environment), earlier)
        };
        let old_free = earlier.map(|old| &old.free);
        let edits = delta.as_ref().map(Edits::new);
        let kept = earlier.and_then(|old| Some((&old.of_values, delta.as_ref()?, edits.as_ref()?)));
        let (semantics, mentions) =
            rayon::join(|| revised(old_free, None), || CheckedValues::mentions(&graph, kept));
        let keeps_flow = earlier.is_some_and(|old| old.has_flow_of(&semantics));
        let (free, of_values) = rayon::join(
            || Checked::new(semantics.clone(), old_free),
            || CheckedValues::new(&semantics, mentions, kept, keeps_flow),
        );
        let in_environment =
            |(index, environment)| match earlier.and_then(|old| old.environments.get(index)) {
                Some(old) => Checked::new(revised(Some(old), Some(environment)), Some(old)),
                None => {
                    Checked::new(free.semantics.with_inputs(inputs(Some(environment))), Some(&free))
                }
            };
        let environments: Vec<Checked> =
            graph.root.setup.environments.iter().enumerate().map(in_environment).collect();

        let is_same = |old: &&Self| {
            environments.is_empty()
                && old.environments.is_empty()
                && keeps_flow
                && old.of_values.findings == of_values.findings
        };
        let findings =
            earlier.filter(is_same).map(|old| old.findings.clone()).unwrap_or_else(|| {
                let weighed = rules::weighed(&free, &environments);
                weighed.into_iter().chain(of_values.findings.iter().cloned()).collect()
            });
        Self { free, environments, findings, of_values, calls: graph.calls() }
    }

    pub fn path(&self) -> &Path {
        &self.graph.root.path
    }

    /// What holds for any values of the variables, before environments rule anything out.
    pub fn free_findings(&self) -> impl Iterator<Item = &Finding> {
        self.free.findings.iter().chain(&self.of_values.findings)
    }

    /// Whether every file that its expressions read is still the same.
    pub fn has_files_of(&self, project: &Project) -> bool {
        let mut all = self.environments.iter().chain([&self.free]);
        all.all(|checked| checked.semantics.evaluation.has_files(project.data_files()))
    }
}
