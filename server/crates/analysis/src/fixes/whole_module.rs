//! A new output changes the value of its module, and so any resource that stores that whole.

use hcl_deps_syntax::{Anchor, ExprKind};
use rustc_hash::FxHashSet;

use super::comparison::Comparison;
use super::{Refusal, refuse};
use crate::graph::{Graph, NodeId, Via};
use crate::model::{Expr, Index, Kind, Role};

/// Functions whose result changes with any attribute of their argument.
const KEEP_ALL: &[&str] =
    &["base64encode", "jsonencode", "md5", "merge", "sha1", "sha256", "values", "yamlencode"];

pub(super) fn check_new_outputs(comparison: &Comparison) -> Result<(), Refusal> {
    let Comparison { old, new, .. } = *comparison;
    let outputs = |graph: &Graph, end| {
        graph.members(graph.scope_of(end)).filter(|&node| graph.kind(node) == Kind::Output).count()
    };
    for (before, after) in comparison.pairs().filter(|&(node, _)| old.kind(node) == Kind::CallEnd) {
        if outputs(new, after) > outputs(old, before)
            && let Some(resource) = storing_resource(old, before)
        {
            let (module, resource) = (old.address(before), old.address(resource));
            refuse!("{resource} takes all of {module} as a value, which a new output would change");
        }
    }
    Ok(())
}

fn storing_resource(graph: &Graph, end: NodeId) -> Option<NodeId> {
    let (mut pending, mut seen) = (vec![end], FxHashSet::default());
    while let Some(node) = pending.pop() {
        for edge in graph.dependents(node) {
            let Some(reference) = graph.reference(edge.node, edge.via) else { continue };
            let call = graph
                .enclosing_calls(edge.node)
                .next()
                .filter(|_| matches!(edge.via, Via::Input(_)));
            let item = graph.item(call.unwrap_or(edge.node));
            let value = item.definition().or(item.meta(&reference.member));
            let is_whole = reference.role == Role::Argument
                && reference.attribute.is_none()
                && (node == end || reference.index == Index::None)
                && value.is_some_and(|each| keeps_whole(&each.value, reference.at));
            match graph.kind(edge.node) {
                Kind::Resource if is_whole => return Some(edge.node),
                Kind::Local | Kind::Variable if is_whole && seen.insert(edge.node) => {
                    pending.push(edge.node);
                }
                _ => {}
            }
        }
    }
    None
}

/// Whether all of the value at `at` ends up in that of `expr`.
fn keeps_whole(expr: &Expr, at: Anchor) -> bool {
    let passes = match &expr.kind {
        ExprKind::Tuple(_) | ExprKind::Object(_) | ExprKind::Template(_) => true,
        ExprKind::Call(call) => KEEP_ALL.contains(&call.name.as_str()),
        _ => false,
    };
    let mut found = expr.at == at;
    expr.for_each_child(&mut |child| found |= passes && keeps_whole(child, at));
    found
}
