//! Whether two blocks with the same name in them can have instances at once. These two cannot:
//!
//! ```hcl
//! resource "aws_s3_bucket" "logs" { count = var.create ? 1 : 0 }
//! data "aws_s3_bucket" "logs" { count = var.create ? 0 : 1 }
//! ```
//!
//! Conditions are not solved. Two that read one input coexist only if one plainly implies the other.

use hcl_deps_config::model::{Expr, Kind};
use hcl_deps_syntax::{BinaryOperator, ExprKind};

use crate::Semantics;
use crate::evidence::{SymbolicName, Term, Terms, compact, follows};
use crate::flow::Presence;
use crate::graph::{NodeId, ScopeId};
use crate::ordering::CountInputs;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Coexistence {
    Sure,
    /// The lookup has a switch of its own, which its callers may set only where they make nothing.
    Possible,
    Doubtful,
}

pub(super) fn coexistence(
    terms: &Terms,
    counts: &mut CountInputs,
    user: NodeId,
    creator: NodeId,
) -> Coexistence {
    let Semantics { graph, flow, .. } = counts.semantics;
    let guards = |node: NodeId, other: NodeId| {
        let own = graph.with_calls(node).filter(move |&block| !graph.is_below(other, block));
        Vec::from_iter(own.filter(|&block| flow.presence(block) == Presence::Maybe))
    };
    let (own, theirs) = (guards(user, creator), guards(creator, user));
    let mut have_one_switch = false;
    for (&a, &b) in own.iter().flat_map(|a| theirs.iter().map(move |b| (a, b))) {
        if implies(terms, a, b) || implies(terms, b, a) {
            have_one_switch = true;
        } else if counts.share_an_input(a, b) {
            return Coexistence::Doubtful;
        }
    }
    let are_independent = !own.is_empty() && !theirs.is_empty() && !have_one_switch;
    match are_independent && graph.kind(user) == Kind::Data {
        true => Coexistence::Possible,
        false => Coexistence::Sure,
    }
}

/// Whether `b` has instances wherever `a` has.
fn implies(terms: &Terms, a: NodeId, b: NodeId) -> bool {
    let [own, theirs] = [a, b].map(|block| conditions(terms, block));
    follows(terms, a, b)
        || own.zip(theirs).is_some_and(|(own, theirs)| theirs.iter().all(|one| own.contains(one)))
}

/// One part of a condition: by its value, or else as a module writes it.
#[derive(PartialEq)]
enum Condition {
    Value(SymbolicName),
    Written(ScopeId, String),
}

/// The parts of `A && B ? 1 : 0`, and the like for `for_each`.
fn conditions(terms: &Terms, block: NodeId) -> Option<Vec<Condition>> {
    let ExprKind::Conditional(parts) = &terms.graph.item(block).switch()?.value.kind else {
        return None;
    };
    matches!(compact(&parts[2]).as_str(), "0" | "[]" | "{}" | "toset([])").then_some(())?;
    let (mut pending, mut found): (Vec<&Expr>, _) = (vec![&parts[0]], Vec::new());
    while let Some(part) = pending.pop() {
        match (&part.kind, terms.of(block, part)) {
            (ExprKind::Binary(BinaryOperator::And, both), _) => pending.extend(both.iter()),
            (ExprKind::Binary(..) | ExprKind::Unary(..), Term::Opaque(scope, ..)) => {
                found.push(Condition::Written(scope, compact(part)));
            }
            (_, term) => found.push(Condition::Value(terms.symbolic(&term))),
        }
    }
    Some(found)
}
