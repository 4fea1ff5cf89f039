//! `lookup-of-managed-resource`: a data source that finds what this configuration manages.

use hcl_deps_config::model::Kind;
use hcl_deps_config::project::Access;
use hcl_deps_config::{Code, Severity};
use hcl_deps_semantics::Semantics;
use hcl_deps_semantics::evidence::{Edits, MatchingResources};
use hcl_deps_semantics::graph::NodeId;
use hcl_deps_semantics::wording::listed;

use crate::Finding;

pub(super) fn matches(
    semantics: &Semantics,
    earlier: Option<(&MatchingResources, &Edits)>,
    keeps_flow: bool,
) -> MatchingResources {
    let graph = &semantics.graph;
    if let Some((old, edits)) = earlier.filter(|_| keeps_flow)
        && graph.nodes_of(Kind::Data).all(|lookup| !edits.delta.is_changed(lookup))
    {
        return old.revised(graph, edits);
    }
    let is_own =
        |&node: &NodeId| !matches!(graph.access(node), Access::ReadOnly | Access::Downloaded);
    MatchingResources::new(semantics, semantics.live(Kind::Data).filter(is_own), earlier)
}

pub(super) fn check(semantics: &Semantics, matches: &MatchingResources) -> Vec<Finding> {
    let (graph, found) = (&semantics.graph, matches.substitutions(semantics));
    let findings = found.iter().map(|(_, substitution)| {
        let (lookup, resource) = (substitution.lookup, substitution.source.found.resource);
        let (read, managed) = (graph.address(lookup), graph.address(resource));
        let attributes = listed(substitution.attributes().iter().map(|name| name.to_string()), "and");
        let message = format!(
            "{read} looks up {managed}, which this configuration manages, so the read can come too early or be deferred"
        );
        Finding::new(graph, lookup, Code::LookupOfManagedResource, Severity::Info, message)
            .pointing_at(graph.item(lookup).header(), "finds a managed resource")
            .with_note(graph.item(resource).header(), format!("{managed} has the same {attributes}"))
            .with_help(format!("take {attributes} from {managed} and delete the lookup"))
    });
    findings.collect()
}
