//! `missing-output`: a root reads an output that the root which keeps the state does not declare.

use std::sync::Arc;

use hcl_deps_config::model::{Item, Key, Kind};
use hcl_deps_config::project::{DataFiles, Keepers, Project, StateAddress};
use hcl_deps_config::{Code, Severity};
use hcl_deps_semantics::graph::Graph;
use hcl_deps_semantics::states::{OutputRead, StateRead, output_reads, state_reads};

use super::deployments::in_environments;
use super::undeclared::MAX_SLIPS;
use crate::{Finding, Mending};

/// What a root reads of others. The findings depend on those too, and so are made when asked for.
#[derive(Debug, Default)]
pub struct Reads {
    /// By deployment.
    states: Vec<Vec<StateRead>>,
    pub outputs: Vec<OutputRead>,
}

impl Reads {
    pub fn of(graph: &Graph, data_files: &dyn DataFiles) -> Self {
        let mut outputs = output_reads(graph);
        outputs.retain(|read| read.is_strict && read.output.is_some());
        let states = if outputs.is_empty() { Vec::new() } else { state_reads(graph, data_files) };
        Self { states, outputs }
    }

    pub fn findings(&self, graph: &Graph, project: &Project, keepers: &Keepers) -> Vec<Finding> {
        self.outputs.iter().filter_map(|read| self.finding(graph, project, keepers, read)).collect()
    }

    fn finding(
        &self,
        graph: &Graph,
        project: &Project,
        keepers: &Keepers,
        read: &OutputRead,
    ) -> Option<Finding> {
        let name = read.output.as_ref()?;
        let output = Key::named(Kind::Output, name.clone());
        let failing =
            graph.deployments.iter().zip(&self.states).filter_map(|(deployment, states)| {
                let state = states.iter().find(|it| it.key == graph.key(read.reader))?;
                let lacking = |address: &StateAddress| {
                    let producer =
                        keepers.producer(address, deployment).filter(|it| it.is_root_sure)?;
                    let root = project.directory(&producer.root.path)?;
                    let is_sure = root.setup.unit.as_ref().is_none_or(|it| !it.source.is_guess);
                    (is_sure
                        && root.own_module().is_whole()
                        && root.own_module().get(&output).is_none())
                    .then_some(root)
                };
                // The expression may pick any instance, so each must lack the output.
                let roots = state.addresses.iter().map(lacking).collect::<Option<Vec<_>>>()?;
                let root = *roots
                    .first()
                    .filter(|_| deployment.sure_inputs.is_none() || self.is_alike_in_all(state))?;
                read.needs_output(graph, deployment, &**project.data_files())
                    .then_some((deployment, root))
            });
        let (deployments, roots): (Vec<_>, Vec<_>) = failing.unzip();
        let (root, module) = roots.first().map(|root| (root, root.own_module()))?;
        let folder = root.path.file_name().unwrap_or_default().to_string_lossy();
        let message = format!(
            "{} has no output {name}, because the root {folder} declares none, so the plan fails{}",
            graph.address(read.reader),
            in_environments(graph, &deployments)
        );
        let slips =
            module.items_of(Kind::Output).map(|it| (strsim::osa_distance(&it.key.name, name), it));
        let meant = slips.filter(|&(slips, _)| slips <= MAX_SLIPS).min_by_key(|&(slips, _)| slips);
        let help = match meant {
            Some((_, meant)) => format!("did you mean {}?", meant.key.name),
            None if graph.item(read.reader).key.is_of_terragrunt() => {
                format!("declare the output in the module of {folder}")
            }
            None => format!(
                "declare the output in {folder} and apply that first, or give it in `defaults`"
            ),
        };
        let finding =
            Finding::new(graph, read.node, Code::MissingOutput, Severity::Warning, message);
        let respell = |(_, it): (_, &Arc<Item>)| Mending::Respell {
            at: read.at,
            written: name.clone(),
            meant: it.key.name.clone(),
        };
        let finding = finding.pointing_at(read.at, "no such output").with_help(help);
        let finding = finding.mended_by(meant.map(respell));
        Some(finding.with_note(
            graph.item(read.reader).header(),
            format!("{} reads the state of {folder}", graph.address(read.reader)),
        ))
    }

    /// Then it does not rest on a guess about which files are passed.
    fn is_alike_in_all(&self, state: &StateRead) -> bool {
        self.states.iter().all(|others| others.contains(state))
    }
}
