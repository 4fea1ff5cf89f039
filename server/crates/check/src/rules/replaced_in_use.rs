//! `destroy-before-update` for a replacement: the old object is destroyed while another resource
//! still uses it. `check` cannot know whether one is coming, so `impact` is where this is loud.

use hcl_deps_config::{Code, Severity};
use hcl_deps_semantics::Semantics;
use hcl_deps_semantics::evidence::Terms;
use hcl_deps_semantics::explanation::Note;
use hcl_deps_semantics::graph::NodeId;
use hcl_deps_semantics::naming::{
    Mentions, Use, fixed_name, is_replaced_with, remedy_for_replacement,
};
use hcl_deps_semantics::wording::listed;

use super::destroy_before_update::updated_afterwards;
use crate::Finding;

pub(super) fn check(semantics: &Semantics, terms: &Terms, mentions: &Mentions) -> Vec<Finding> {
    let graph = &semantics.graph;
    let uses = mentions.uses(&semantics.flow);
    let mut all =
        Vec::from_iter(uses.filter_map(|(user, it)| Some((graph.node_with(it.used)?, user, it))));
    all.retain(|&(used, user, _)| {
        semantics.flow.is_live(used) && !is_replaced_with(graph, user, used)
    });
    all.sort_by_key(|&(used, user, _)| (used, user));
    all.chunk_by(|a, b| a.0 == b.0).filter_map(|uses| judge(semantics, terms, uses)).collect()
}

fn judge(semantics: &Semantics, terms: &Terms, uses: &[(NodeId, NodeId, &Use)]) -> Option<Finding> {
    let (graph, &(used, _, first)) = (&semantics.graph, uses.first()?);
    // A resource that cannot be destroyed fails its plan, and so never gets this far.
    if graph.item(used).prevents_destroy() {
        return None;
    }
    let (address, name) = (graph.address(used), fixed_name(terms, used));
    let creates_first = semantics.create_first.of(used).is_some();
    let users = listed(uses.iter().map(|&(_, user, _)| graph.address(user)), "and");
    let verb = if uses.len() == 1 { "uses" } else { "use" };
    let message = match creates_first {
        true if name.is_none() => return None,
        true => format!(
            "a replacement of {address} that keeps its name fails: create_before_destroy makes the new object while the old one still has its name"
        ),
        false => format!(
            "if {address} is replaced, it is destroyed while {users} still {verb} it, and the API refuses that"
        ),
    };
    let remedy = remedy_for_replacement(graph, used, creates_first, name.is_some());
    let label = if creates_first { "created first" } else { "destroyed first" };
    let updated =
        uses.iter().filter(|_| !creates_first).map(|&(_, user, it)| (user, &it.argument, it.at));
    let clash =
        |at| Note { at, message: format!("two objects of {address} cannot have this name") };
    let finding = Finding::new(graph, used, Code::DestroyBeforeUpdate, Severity::Info, message)
        .pointing_at(graph.item(used).header(), label)
        .with_notes(updated_afterwards(graph, updated).chain(name.map(clash)));
    Some(finding.with_help(format!("{remedy}; reported in {}", first.pair.source)))
}
