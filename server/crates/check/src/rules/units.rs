//! What is wrong with a Terragrunt unit itself: `missing-input`, `missing-mock`, `mock-reaches-apply`,
//! a source that is not on disk, and files that cannot be found.

use hcl_deps_config::project::{Dependency, Unit};
use hcl_deps_config::{Code, Severity};
use hcl_deps_semantics::graph::{Graph, ScopeId};
use hcl_deps_semantics::states::OutputRead;
use hcl_deps_semantics::wording::listed;

use super::undeclared::MAX_SLIPS;
use crate::{Finding, Mending};

/// `reads` are those that fail without their output.
pub fn check(graph: &Graph, reads: &[OutputRead]) -> Vec<Finding> {
    let Some(unit) = graph.unit() else { return Vec::new() };
    let finding = |at, code, severity, message| {
        Finding::in_file(graph.root.path.clone(), at, code, severity, message)
    };
    let fault = |(at, why): &(_, String)| {
        finding(
            *at,
            Code::UnreadableInput,
            Severity::Error,
            format!("Terragrunt refuses this unit, because {why}"),
        )
    };
    let mut findings = Vec::from_iter(unit.faults.iter().map(fault));
    if unit.source.is_missing && unit.faults.is_empty() {
        let message =
            "this unit's module was not analysed, because its source is not on disk".to_owned();
        let help =
            if unit.source.remote.is_some() { "run `hcl-deps get`" } else { "check the source" };
        findings.push(
            finding(unit.at, Code::ModuleNotAnalysed, Severity::Hint, message).with_help(help),
        );
    }
    findings.extend(missing_inputs(graph, unit));
    findings.extend(unit.dependencies.iter().flat_map(|it| of_mocks(graph, it, reads)));
    findings
}

fn missing_inputs(graph: &Graph, unit: &Unit) -> Option<Finding> {
    (graph.root.module.is_whole() && !unit.source.is_guess).then_some(())?;
    let is_unset = |&node: &_| {
        let item = graph.item(node);
        item.is_required_variable()
            && !unit.set_by_pipelines.contains(&item.key.name)
            && graph.deployments.iter().any(|it| it.given(&item.key.name).is_none())
    };
    let unset = Vec::from_iter(graph.inputs().filter(is_unset));
    let (&first, names) =
        (unset.first()?, listed(unset.iter().map(|&it| graph.address(it)), "and"));
    let message =
        format!("nothing sets the required {names}, so the plan fails unless the environment does");
    let wanted = &graph.item(first).key.name;
    let written = graph.members(ScopeId::ROOT).map(|it| graph.item(it));
    let written =
        written.filter_map(|it| Some((it.key.name.rsplit_once("inputs.")?.1, it.header())));
    let is_declared = |name: &str| graph.inputs().any(|it| graph.item(it).key.name == name);
    let slip = written
        .filter(|it| strsim::osa_distance(it.0, wanted) <= MAX_SLIPS)
        .find(|it| !is_declared(it.0));
    let help = slip.map_or_else(
        || "add it to `inputs`".to_owned(),
        |it| format!("did you mean {wanted} by the input {}?", it.0),
    );
    // Another unit may have a variable for an input of a shared file.
    let mending = slip.filter(|it| it.1.file == unit.at.file && unset.len() == 1);
    let mending =
        mending.map(|(it, at)| Mending::Respell { at, written: it.into(), meant: wanted.clone() });
    let finding = Finding::new(graph, first, Code::MissingInput, Severity::Warning, message);
    let notes = unset
        .iter()
        .map(|&it| (graph.item(it).header(), format!("{} has no default", graph.address(it))));
    Some(notes.fold(
        finding.pointing_at(unit.at, "").with_help(help).mended_by(mending),
        |finding, (at, it)| finding.with_note(at, it),
    ))
}

fn of_mocks(graph: &Graph, dependency: &Dependency, reads: &[OutputRead]) -> Vec<Finding> {
    let (key, mut findings) = (&dependency.key, Vec::new());
    let Some((mocks, node)) = dependency.mocks.as_ref().zip(graph.find(ScopeId::ROOT, key)) else {
        return findings;
    };
    if mocks.are_allowed_on_apply && dependency.is_read {
        let when = if dependency.skips_outputs {
            "always, since it skips the outputs"
        } else {
            "whenever its unit lacks the outputs"
        };
        let message = format!("an apply can use the mocks of {key}, and does so {when}");
        let help = "list only init, validate and plan in mock_outputs_allowed_terraform_commands";
        let finding = Finding::new(graph, node, Code::MockReachesApply, Severity::Warning, message);
        let is_plain = !mocks.have_commands && !dependency.skips_outputs;
        let finding = finding.pointing_at(mocks.at, "allowed on apply").with_help(help);
        findings.push(finding.mended_by(is_plain.then_some(Mending::LimitMocks)));
    }
    for read in reads.iter().filter(|it| it.reader == node) {
        let is_lacking = |name: &&_| mocks.names.as_ref().is_some_and(|all| !all.contains(name));
        let Some(name) = read.output.as_ref().filter(is_lacking) else { continue };
        let message =
            format!("the mocks of {key} lack {name}, so a plan fails until its unit is applied");
        let finding = Finding::new(graph, read.node, Code::MissingMock, Severity::Warning, message);
        let finding = finding
            .pointing_at(read.at, "not mocked")
            .with_note(mocks.at, format!("the mocks of {key}"));
        findings.push(finding.with_help(format!("add {name} to mock_outputs")));
    }
    findings
}
