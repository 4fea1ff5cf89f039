//! `instances-unknown-at-plan`: a `count` or `for_each` that a plan may not know.

use hcl_deps_config::{Code, Severity};
use hcl_deps_semantics::Semantics;
use hcl_deps_semantics::explanation::basis_note;
use hcl_deps_semantics::flow::{Harm, Origin, UnknownInput};
use hcl_deps_semantics::graph::{Graph, NodeId};

use super::deferred_read::retold;
use crate::Finding;

pub(super) fn check(semantics: &Semantics) -> Vec<Finding> {
    let graph = &semantics.graph;
    let mut findings =
        retold(semantics, Harm::InstancesUnknown, Code::InstancesUnknownAtPlan, |effect| {
            let block = graph.address(effect.node);
            format!("which fails the plan because {} of {block} becomes unknown", effect.argument)
        });
    let without_read =
        semantics.flow.unknown_instances.iter().filter(|(_, input)| input.read.is_none());
    findings.extend(without_read.filter_map(|(node, input)| by_origin(graph, *node, input)));
    findings
}

fn by_origin(graph: &Graph, node: NodeId, input: &UnknownInput) -> Option<Finding> {
    let argument = graph.item(node).repetition().map_or("enabled", |attribute| &attribute.name);
    let subject = format!("{argument} of {}", graph.address(node));
    let help = match argument {
        "for_each" => {
            "derive the keys from configuration, and keep computed values in the map's values"
        }
        _ => {
            "decide by a value from the configuration, such as a separate boolean; \
              even a test for null of a computed value is unknown"
        }
    };
    let finding = |severity, message| {
        Finding::new(graph, node, Code::InstancesUnknownAtPlan, severity, message)
            .pointing_at(input.at, "must be known during the plan")
            .with_help(help)
    };
    Some(match input.origin? {
        Origin::Function(name) => finding(
            Severity::Warning,
            format!(
                "every plan fails, because {subject} depends on {name}(), which is unknown until apply"
            ),
        ),
        Origin::Creation(resource) => {
            let (address, basis) = (graph.address(resource), graph.type_facts(resource).basis());
            let message = format!(
                "a plan that creates {address} fails, because {subject} is unknown until it exists{}",
                basis.caveat()
            );
            let note =
                format!("the computed attributes of {address} are unknown until it is created");
            finding(Severity::Info, message)
                .with_note(graph.item(resource).header(), note)
                .with_notes(basis_note(graph, resource, basis))
        }
    })
}
