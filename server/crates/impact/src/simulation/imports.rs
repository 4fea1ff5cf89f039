//! Which instances the `import` blocks adopt. The others of the same resource are created.
//!
//! ```hcl
//! import { to = aws_s3_bucket.logs["eu"] }
//! ```

use hcl_deps_config::model::{Expr, Step};
use hcl_deps_config::{Address, InstanceKey};
use hcl_deps_eval::{Difference, Shape};
use hcl_deps_semantics::evaluation::Eval;
use hcl_deps_syntax::ExprKind;
use rustc_hash::FxHashSet;

use super::instance::Slot;

/// What one instance of an `import` block adopts, given the slot of that instance.
pub(super) fn target(eval: &mut Eval, to: &Expr, own: &Slot) -> Option<Slot> {
    let mut steps = Address::written(to)?.0.to_vec();
    let written = if let ExprKind::Traversal(_, steps) = &to.kind { &**steps } else { &[] };
    let keyed = steps.iter_mut().filter(|step| step.1 != InstanceKey::None);
    for (step, key) in keyed.zip(written.iter().filter_map(Step::key)) {
        step.1 = match eval.evaluate(key).shape {
            Shape::Number(index) => InstanceKey::Index(index as usize),
            Shape::Text(key) => InstanceKey::Key(key),
            _ => InstanceKey::AnyKey,
        };
    }
    Some(Slot { address: Address([own.address.module(), &steps].concat().into()), ..own.clone() })
}

/// The targets of the blocks that name one resource.
#[derive(Default)]
pub(super) struct Imports<'a> {
    sure: FxHashSet<&'a Address>,
    others: Vec<&'a Address>,
}

impl<'a> Imports<'a> {
    pub fn new(targets: impl Iterator<Item = &'a Slot>) -> Self {
        let is_sure = |it: &&Slot| it.condition.is_none() && !it.address.stands_for_several();
        let (sure, others): (Vec<_>, Vec<_>) = targets.partition(is_sure);
        let address = |slot: &'a Slot| &slot.address;
        Self {
            sure: sure.into_iter().map(address).collect(),
            others: others.into_iter().map(address).collect(),
        }
    }

    /// How sure it is that an instance is adopted.
    pub fn of(&self, instance: &Address) -> Difference {
        let may_be = |target: &&Address| {
            let mut keys = target.0.iter().zip(&*instance.0).map(|(a, b)| (&a.1, &b.1));
            keys.all(|(a, b)| a.stands_for_several() || a.may_be(b))
        };
        let is_vague = instance.stands_for_several() && !self.sure.is_empty();
        match self.sure.contains(instance) {
            true => Difference::Certain,
            false if is_vague || self.others.iter().any(may_be) => Difference::Possible,
            false => Difference::None,
        }
    }
}
