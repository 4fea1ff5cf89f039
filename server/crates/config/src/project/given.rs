//! What a deployment gives to a variable of its root.

use hcl_deps_eval::{Type, Value, constant};
use hcl_deps_syntax::{FileId, parse_expression};

use super::{Deployment, Given};
use crate::model::Item;

/// The value of a root's variable before its constraint, with the name of its source, which is
/// `None` for the default. Nothing where the variable stays free, or takes a unit's input.
pub fn given<'a>(variable: &Item, deployment: &'a Deployment) -> Option<(Value, Option<&'a str>)> {
    let Some((source, given)) = deployment.given(&variable.key.name) else {
        let default = variable
            .body()
            .value("default")
            .filter(|_| variable.input().is_none())
            .filter(|_| deployment.takes_defaults || variable.keeps_default())?;
        return Some((constant(default), None));
    };
    let is_text = |written| matches!(Type::written(written), Type::Primitive(_));
    let value = match given {
        Given::Unreadable => return None,
        Given::Expression(_) => source.value(&variable.key.name)?,
        // The engines parse a flag's text only for a variable of another type.
        Given::Flag(text) if variable.body().value("type").is_none_or(is_text) => Value::text(text),
        Given::Flag(text) => constant(&parse_expression(FileId::default(), text, 0)?.anchored()),
    };
    Some((value, Some(&source.name)))
}
