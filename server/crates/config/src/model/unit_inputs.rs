//! Gives the variables of a Terragrunt unit's module what `inputs` sets for them.
//!
//! Each such variable gets one more attribute, `input`, whose references are edges like any others.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use hcl_deps_syntax::{ExprKind, Name};

use super::{Attribute, Expr, Item};

pub(super) const INPUT: &str = "input";
/// Marks a variable that the unit leaves alone. A unit is planned without further flags.
pub(super) const KEEPS_DEFAULT: &str = "keeps_default";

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
        let (name, mut found) = (&variable.key.name, None::<(Expr, bool)>);
        for InputLayer { sure, open, is_deep } in &self.layers {
            let value = match (sure.get(name).cloned(), open, found.take()) {
                (Some(own), _, Some((weak, true))) => {
                    Expr::call(own.at, "deep_merge", vec![weak, own])
                }
                (Some(own), ..) => own,
                (None, Some(all), weak) => {
                    let otherwise =
                        weak.map(|it| it.0).or_else(|| variable.body().value("default").cloned());
                    let otherwise = otherwise.unwrap_or(Expr { at: all.at, kind: ExprKind::Null });
                    Expr::call(
                        all.at,
                        "lookup",
                        vec![all.clone(), Expr::text(all.at, name.clone()), otherwise],
                    )
                }
                (None, None, weak) => {
                    found = weak;
                    continue;
                }
            };
            found = Some((value, *is_deep));
        }
        let (name, value) = match (found, variable.body().value("default")) {
            (Some((value, _)), _) => (INPUT, value),
            (None, Some(default)) if self.is_left_alone(name) => {
                (KEEPS_DEFAULT, Expr { at: default.at, kind: ExprKind::Null })
            }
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
