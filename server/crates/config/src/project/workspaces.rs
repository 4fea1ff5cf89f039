//! The workspaces of a root, which no file lists but its code may give away.
//!
//! ```hcl
//! locals { sizes = { dev = 1, prod = 3 } }
//! size = local.sizes[terraform.workspace]            # dev and prod, since any other fails
//! size = lookup(local.sizes, terraform.workspace, 1) # those, and `default` for all others
//! ```

use std::collections::BTreeSet;
use std::sync::Arc;

use hcl_deps_syntax::{BinaryOperator, ExprKind, Name, StepKind};

use super::state_address::DEFAULT_WORKSPACE;
use super::{Given, VariableSource};
use crate::model::{Expr, Kind, Module, Step, is_workspace, split_target};

/// Locals may name each other in a circle.
const MAX_STEPS: usize = 8;

pub(super) fn indexed_workspaces(
    module: &Module,
    inputs: &[Arc<VariableSource>],
) -> BTreeSet<Name> {
    let (keys, compared) = Default::default();
    let mut search = Search { module, inputs, keys, compared, is_closed: false };
    if module.items.iter().any(|item| item.reads_workspace) {
        for item in &module.items {
            let mut bodies = vec![item.body()];
            while let Some(body) = bodies.pop() {
                bodies.extend(body.blocks.iter().map(|block| &block.body));
                body.attributes.iter().for_each(|it| search.visit(&it.value, true));
            }
        }
    }
    if !search.keys.is_empty() && !search.is_closed {
        search.keys.extend(search.compared.into_iter().chain([DEFAULT_WORKSPACE.into()]));
    }
    search.keys
}

struct Search<'a> {
    module: &'a Module,
    inputs: &'a [Arc<VariableSource>],
    keys: BTreeSet<Name>,
    compared: BTreeSet<Name>,
    /// Some index fails in any other workspace.
    is_closed: bool,
}

impl<'a> Search<'a> {
    /// `is_strict` where an error in the expression fails the plan.
    fn visit(&mut self, expr: &'a Expr, mut is_strict: bool) {
        match &expr.kind {
            ExprKind::Traversal(root, steps) => {
                let is_key = |step: &Step| match &step.kind {
                    StepKind::Index(key) => self.is_workspace(key),
                    _ => false,
                };
                let keys = steps
                    .iter()
                    .position(is_key)
                    .and_then(|at| self.keys_at(root, &steps[..at], MAX_STEPS));
                self.is_closed |= is_strict && keys.is_some();
                self.keys.extend(keys.into_iter().flatten());
            }
            ExprKind::Call(call) => match (call.name.as_str(), &*call.arguments) {
                ("lookup", [map, key, default @ ..]) if self.is_workspace(key) => {
                    let keys = self.keys_of(map, &[], MAX_STEPS);
                    self.is_closed |= is_strict && default.is_empty() && keys.is_some();
                    self.keys.extend(keys.into_iter().flatten());
                }
                (name, _) => is_strict &= !matches!(name, "try" | "can"),
            },
            ExprKind::Binary(BinaryOperator::Equal | BinaryOperator::NotEqual, both)
                if both.iter().any(|side| self.is_workspace(side)) =>
            {
                self.compared.extend(both.iter().filter_map(Expr::as_text).cloned());
            }
            ExprKind::Conditional(_) | ExprKind::For(_) => is_strict = false,
            _ => {}
        }
        expr.for_each_child(&mut |child| self.visit(child, is_strict));
    }

    fn is_workspace(&self, expr: &'a Expr) -> bool {
        let next = |expr: &&'a Expr| match &expr.kind {
            ExprKind::Template(parts) if parts.len() == 1 => Some(&parts[0]),
            ExprKind::Traversal(root, steps) => {
                let (key, _) = split_target(root, steps).filter(|(_, rest)| rest.is_empty())?;
                Some(&self.module.get(&key)?.definition()?.value)
            }
            _ => None,
        };
        std::iter::successors(Some(expr), next).take(MAX_STEPS).any(is_workspace)
    }

    /// Those of the object that a traversal names.
    fn keys_at(&self, root: &Name, steps: &[Step], allowance: usize) -> Option<Vec<Name>> {
        let (key, rest) = split_target(root, steps)?;
        let (item, allowance) = (self.module.get(&key)?, allowance.checked_sub(1)?);
        match (key.kind, self.inputs.iter().rev().find_map(|it| it.given(&key.name))) {
            (Kind::Local, _) => self.keys_of(&item.definition()?.value, rest, allowance),
            (Kind::Variable, None) => self.keys_of(&item.meta("default")?.value, rest, allowance),
            (Kind::Variable, Some(Given::Expression(given))) => {
                self.keys_of(&given.anchored(), rest, allowance)
            }
            _ => None,
        }
    }

    fn keys_of(&self, expr: &Expr, steps: &[Step], allowance: usize) -> Option<Vec<Name>> {
        match (&expr.kind, steps) {
            (ExprKind::Object(items), []) => {
                items.iter().map(|it| it.0.as_text().cloned()).collect()
            }
            (ExprKind::Object(items), [step, rest @ ..]) => {
                let name = step.attribute().or_else(|| step.key()?.as_text())?;
                self.keys_of(
                    &items.iter().rfind(|it| it.0.as_text() == Some(name))?.1,
                    rest,
                    allowance,
                )
            }
            (ExprKind::Call(call), _) if call.name == "tomap" => {
                self.keys_of(call.arguments.first()?, steps, allowance)
            }
            (ExprKind::Traversal(root, own), _) => {
                self.keys_at(root, &[own, steps].concat(), allowance)
            }
            _ => None,
        }
    }
}
