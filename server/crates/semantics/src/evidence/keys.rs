//! Proves that one block has an instance for every key of another.
//!
//! Each `count` or `for_each` is traced back to the collections that it comes from, noting what it
//! takes from each. These two start from one list, but have different keys:
//!
//! ```hcl
//! for_each = toset(var.names)                            # its elements
//! for_each = { for i, name in var.names : i => name }    # its keys, which are positions
//! ```

use hcl_deps_config::model::{Expr, Kind, split_target};
use hcl_deps_eval::{Form, Type};
use hcl_deps_syntax::{ExprKind, Name};

use super::terms::path_below;
use super::{Terms, compact};
use crate::evaluation::Constraint;
use crate::graph::{NodeId, ScopeId};
use crate::sources::definition;

const MAX_STEPS: usize = 16;

/// What a block's keys are of an expression.
#[derive(Clone, Copy, PartialEq)]
enum Taken {
    Keys,
    Elements,
    /// The numbers below its value.
    Number,
    /// The numbers below its length.
    Length,
}

/// An expression in the block of a node.
type Origin<'a> = (Taken, NodeId, &'a Expr);

/// An expression as written, with what it needs to mean the same.
type WrittenKeys = (Taken, ScopeId, Option<NodeId>, String);

/// Whether every key of `follower` is a key of `block`.
pub fn follows(terms: &Terms, follower: NodeId, block: NodeId) -> bool {
    let theirs = written_keys(terms, block, false);
    let mut ours = [true, false].into_iter().flat_map(|more| written_keys(terms, follower, more));
    ours.any(|ours| theirs.contains(&ours))
}

fn own_origin<'a>(terms: &Terms<'a>, block: NodeId) -> Option<Origin<'a>> {
    terms.note(block);
    let repetition = terms.graph.item(block).repetition()?;
    let taken = if repetition.name == "count" { Taken::Number } else { Taken::Keys };
    Some((taken, block, &repetition.value))
}

/// Ways to write the keys of a block. With `or_more`, also collections that have further keys.
fn written_keys(terms: &Terms, block: NodeId, or_more: bool) -> Vec<WrittenKeys> {
    let chain = std::iter::successors(own_origin(terms, block), |&at| origin(terms, at, or_more));
    let spell = |(taken, node, expr): Origin| {
        let taken =
            if taken == Taken::Keys && is_set(terms, node, expr) { Taken::Elements } else { taken };
        let text = keys_as_written(expr, taken, or_more);
        (taken, terms.graph.scope_of(node), varies_by_instance(&text).then_some(node), text)
    };
    chain.take(MAX_STEPS).map(spell).collect()
}

pub(super) fn varies_by_instance(written: &str) -> bool {
    written.contains("each.") || written.contains("count.")
}

/// Whether it is a variable of a set type, whose keys are its elements.
fn is_set(terms: &Terms, node: NodeId, expr: &Expr) -> bool {
    let graph = terms.graph;
    graph.named(graph.scope_of(node), expr).is_some_and(|(named, rest)| {
        rest.is_empty()
            && graph.kind(named) == Kind::Variable
            && matches!(Constraint::of(graph.item(named)).type_of, Type::Of(Form::Set, _))
    })
}

/// `{ for a in X : a.name => ... }` has the same keys whatever its names and values are.
fn keys_as_written(expr: &Expr, taken: Taken, or_more: bool) -> String {
    if let ExprKind::For(each) = &expr.kind
        && taken != Taken::Elements
        && (or_more || each.condition.is_none())
        && let Some(path) = each.key.as_ref().and_then(|key| path_below(key, &each.value_name))
    {
        return format!("{path:?} of {}", compact(&each.collection));
    }
    compact(expr)
}

/// The expression from which another takes its keys.
fn origin<'a>(terms: &Terms<'a>, at: Origin<'a>, or_more: bool) -> Option<Origin<'a>> {
    let (graph, (taken, node, expr)) = (terms.graph, at);
    let is_name = |expr: &Expr, name: &Name| expr.to_string() == name.as_str();
    match &expr.kind {
        ExprKind::Call(call) => {
            let inner = match (call.name.as_str(), taken) {
                ("toset", Taken::Keys | Taken::Elements) | ("tolist", Taken::Elements) => {
                    Taken::Elements
                }
                ("keys", Taken::Elements) | ("tomap", Taken::Keys) => Taken::Keys,
                ("length", Taken::Number) | ("keys" | "tomap" | "tolist", Taken::Length) => {
                    Taken::Length
                }
                _ => return None,
            };
            Some((inner, node, call.arguments.first()?))
        }
        ExprKind::For(each) if or_more || each.condition.is_none() => {
            let key = each.key.as_ref().filter(|_| taken == Taken::Keys)?;
            if is_name(key, &each.value_name) {
                return Some((Taken::Elements, node, &each.collection));
            }
            is_name(key, each.key_name.as_ref()?).then_some((taken, node, &each.collection))
        }
        // What a rewrite at a call leaves: `[KEYS, module.upstream][0]`.
        ExprKind::Access(list, _) if compact(expr).ends_with("][0]") => {
            Some((taken, node, list.elements().first()?))
        }
        ExprKind::Traversal(root, steps) => {
            let (key, _) = split_target(root, steps).filter(|(_, rest)| rest.is_empty())?;
            let scope = graph.scope_of(node);
            let target = graph.find(scope, &key)?;
            terms.note(target);
            match (key.kind, taken) {
                (Kind::Local, _) => Some((taken, target, &graph.item(target).definition()?.value)),
                (Kind::Variable, _) => {
                    let (call, passed) = definition(graph, target).filter(|it| it.0 != target)?;
                    let kind = Constraint::of(graph.item(target)).type_of;
                    let taken = match (kind, taken) {
                        _ if scope == terms.base => return None,
                        (Type::Of(Form::Set, _), Taken::Keys) => Taken::Elements,
                        // A set drops repeats, and a list made of a set gets positions as keys.
                        (Type::Of(Form::Set, _), Taken::Length)
                        | (Type::Of(Form::List, _), Taken::Keys) => return None,
                        _ => taken,
                    };
                    Some((taken, call, &passed.value))
                }
                (_, Taken::Keys | Taken::Length) => own_origin(terms, target)
                    .filter(|(own, ..)| (*own == Taken::Number) == (taken == Taken::Length)),
                _ => None,
            }
        }
        _ => None,
    }
}
