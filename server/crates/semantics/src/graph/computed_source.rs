//! The `source` of a call that is made from variables and locals, as the engines work it out before
//! they load any module:
//!
//! ```hcl
//! source = "./modules/${var.release}"
//! ```

use std::sync::Arc;

use hcl_deps_config::model::{Expr, Item, Kind, Step, split_target};
use hcl_deps_config::project::{Deployment, LocatedModule, given};
use hcl_deps_eval::{Evaluator, Names, Value, constant};
use hcl_deps_syntax::{ExprKind, Name};

/// Ends a circle of locals, and a chain in which each doubles the last.
const MAX_NAMES: usize = 64;

/// `modules` start with the root and end with the caller, and `calls` lie between them. `None`
/// unless all deployments agree, since they share one graph.
pub(super) fn computed_source(
    call: &Item,
    (modules, calls): (&[LocatedModule], &[Arc<Item>]),
    deployments: &[Deployment],
) -> Option<Name> {
    let written = &call.meta("source")?.value;
    let of = |deployment: &Deployment| {
        let (deployment, names_left) = (&deployment.with_defaults(), &mut { MAX_NAMES });
        let value = Early { modules, calls, deployment, names_left }.evaluate(written);
        value.shape.text().filter(|_| value.is_literal())
    };
    let mut all = deployments.iter().map(of);
    all.next()?.filter(|first| all.all(|other| other.as_ref() == Some(first)))
}

struct Early<'a> {
    modules: &'a [LocatedModule],
    calls: &'a [Arc<Item>],
    deployment: &'a Deployment,
    names_left: &'a mut usize,
}

impl Early<'_> {
    fn evaluate(self, expr: &Expr) -> Value {
        Evaluator::new(self).evaluate(expr).settled()
    }

    /// In the module at that depth.
    fn at(&mut self, depth: usize) -> Early<'_> {
        Early { modules: &self.modules[..=depth], names_left: self.names_left, ..*self }
    }
}

impl Names for Early<'_> {
    fn resolve<'e>(&mut self, traversal: &'e Expr) -> Option<(Value, &'e [Step])> {
        let ExprKind::Traversal(root, steps) = &traversal.kind else { return None };
        let ((key, rest), depth) = (split_target(root, steps)?, self.modules.len() - 1);
        let item = self.modules[depth].module.get(&key)?;
        *self.names_left = self.names_left.checked_sub(1)?;
        let value = match (key.kind, depth.checked_sub(1)) {
            (Kind::Local, _) => self.at(depth).evaluate(&item.definition()?.value),
            (Kind::Variable, None) => given(item, self.deployment)?.0,
            (Kind::Variable, Some(caller)) => match self.calls[caller].meta(&key.name) {
                Some(argument) => self.at(caller).evaluate(&argument.value),
                None => constant(&item.meta("default")?.value),
            },
            _ => return None,
        };
        Some((value, rest))
    }

    fn file(&mut self, _: &str) -> Option<Arc<str>> {
        None
    }
}
