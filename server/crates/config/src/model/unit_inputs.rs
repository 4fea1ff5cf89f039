//! Gives the variables of a Terragrunt unit's module what `inputs` sets for them.
//!
//! Each such variable gets one more attribute, `input`, whose references are edges like any others.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use hcl_deps_syntax::{ExprKind, Name};

use super::key::{INPUT, KEEPS_DEFAULT};
use super::{Attribute, Expr, Item};

/// What a unit adds to its module besides items.
#[derive(Debug, Default, PartialEq)]
pub struct UnitInputs {
    /// The weakest first.
    pub layers: Vec<InputLayer>,
    /// The working copy may have blocks that we do not see.
    pub is_partial: bool,
    /// As `Unit::set_by_pipelines`.
    pub set_by_pipelines: Arc<BTreeSet<Name>>,
}

/// The `inputs` of one file.
#[derive(Debug, Default, PartialEq)]
pub struct InputLayer {
    pub sure: BTreeMap<Name, Expr>,
    /// A map that may set any other variable.
    pub open: Option<Expr>,
    /// A stronger value is merged into its own.
    pub is_deep: bool,
}

impl UnitInputs {
    pub(super) fn given_to(&self, variable: &Arc<Item>) -> Arc<Item> {
        let (name, default) = (&variable.key.name, variable.body().value("default"));
        let null = |at| Expr { at, kind: ExprKind::Null };
        let lookup = |all: &Expr, otherwise: Option<Expr>| {
            let (key, otherwise) =
                (Expr::text(all.at, name.clone()), otherwise.unwrap_or(null(all.at)));
            Expr::call(all.at, "lookup", vec![all.clone(), key, otherwise])
        };
        // Terragrunt starts from the unit, and merges each weaker file in by that file's strategy.
        let (mut found, mut stronger_maps) = (None::<Expr>, Vec::new());
        for InputLayer { sure, open, is_deep } in self.layers.iter().rev() {
            let own = sure.get(name).cloned();
            found = match (found, own, open) {
                (None, None, Some(all)) => {
                    stronger_maps.push(all);
                    None
                }
                (Some(strong), own, _) if *is_deep => {
                    let weak = own.or_else(|| Some(lookup(open.as_ref()?, None)));
                    let merged = |it| Expr::call(strong.at, "deep_merge", vec![it, strong.clone()]);
                    Some(weak.map_or_else(|| strong.clone(), merged))
                }
                (strong, own, _) => strong.or(own),
            };
        }
        for all in stronger_maps.into_iter().rev() {
            found = Some(lookup(all, found.or_else(|| default.cloned())));
        }
        let (name, value) = match (found, default) {
            (Some(value), _) => (INPUT, value),
            (None, Some(default)) if self.is_left_alone(name) => (KEEPS_DEFAULT, null(default.at)),
            _ => return variable.clone(),
        };
        let (mut block, added) =
            (variable.block.clone(), Attribute { name: name.into(), at: value.at, value });
        block.body.attributes = block.body.attributes.into_iter().chain([added]).collect();
        Item::new(variable.key.clone(), block).into()
    }

    /// A name with a dot, such as `env.STAGE`, is not the module's and stands for the environment.
    fn is_left_alone(&self, variable: &Name) -> bool {
        !self.is_partial && !variable.contains('.') && !self.set_by_pipelines.contains(variable)
    }
}
