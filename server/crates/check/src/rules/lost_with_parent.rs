//! `lost-with-parent`: a replacement of the parent deletes a child, and no plan shows it. `check`
//! cannot know whether one is coming, so `impact` is where this is loud.

use hcl_deps_config::model::{Kind, Role};
use hcl_deps_config::{Code, Severity};
use hcl_deps_knowledge::Parentage;
use hcl_deps_semantics::Semantics;
use hcl_deps_semantics::evidence::Terms;
use hcl_deps_semantics::graph::{Graph, NodeId};
use hcl_deps_semantics::naming::{Mentions, Named, remedy_for_child};
use hcl_deps_syntax::{Anchor, Name};

use crate::{Awaited, Finding};

pub(super) fn check(
    semantics: &Semantics,
    terms: &Terms,
    mentions: &Mentions,
    named: &[Named],
) -> Vec<Finding> {
    let graph = &semantics.graph;
    let referred = mentions.parents(&semantics.flow);
    let referred =
        referred.filter_map(|(child, it)| Some((child, graph.node_with(it.block)?, it.at)));
    let spelt =
        named.iter().filter(|it| graph.kind(it.user) == Kind::Resource).filter_map(|named| {
            let is_parent = |node| {
                let mut all = Parentage::of_child(graph.type_name(named.user));
                all.any(|it| {
                    it.argument == named.mention.argument && it.parent == graph.type_name(node)
                })
            };
            let parent = named.creators.iter().find(|it| it.is_sure && is_parent(it.node))?;
            Some((named.user, parent.node, named.mention.at))
        });
    let mut all = Vec::from_iter(referred.chain(spelt));
    all.retain(|&(child, parent, _)| {
        semantics.flow.is_live(parent)
            && !graph.item(parent).prevents_destroy()
            && !is_renewed(graph, child, parent)
    });
    all.sort_by_key(|&(child, ..)| child);
    all.dedup_by_key(|&mut (child, ..)| child);
    all.into_iter().map(|(child, parent, at)| finding(terms, child, parent, at)).collect()
}

/// By a trigger, or by an argument that the parent's replacement makes unknown.
fn is_renewed(graph: &Graph, child: NodeId, parent: NodeId) -> bool {
    let is_computed = |name: &Name| {
        graph.type_facts(parent).attribute(name).is_some_and(|it| !it.configurable || name == "id")
    };
    graph.references(child).any(|(reference, named)| match reference.role {
        // A trigger in another module than the parent's can only stand in for it.
        Role::ReplaceTrigger => {
            named.is_some_and(|it| graph.with_ancestors([it]).contains(parent.index()))
        }
        Role::Argument => {
            named == Some(parent) && reference.attribute.as_ref().is_some_and(is_computed)
        }
        _ => false,
    })
}

fn finding(terms: &Terms, child: NodeId, parent: NodeId, at: Anchor) -> Finding {
    let graph = terms.graph;
    let (own, theirs) = (graph.address(child), graph.address(parent));
    let message = format!(
        "if {theirs} is replaced and keeps its name, {own} is deleted with it, and that plan does not show it"
    );
    Finding::new(graph, child, Code::LostWithParent, Severity::Hint, message)
        .pointing_at(at, "the same after a replacement")
        .awaiting(Awaited::new(parent, at, Name::default()))
        .with_note(graph.item(parent).header(), format!("{theirs} is the parent"))
        .with_help(remedy_for_child(terms, child, parent))
}
