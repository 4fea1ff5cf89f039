//! Reads a variable's `type`.

use hcl_deps_syntax::ExprKind;

use super::constant;
use crate::types::Attribute;
use crate::{Expr, Form, Type, Value};

impl Type {
    /// What the engines would refuse counts as `any`.
    pub fn written(expr: &Expr) -> Self {
        match &expr.kind {
            ExprKind::Traversal(name, _) | ExprKind::Text(name) => match name.as_str() {
                "bool" => Self::BOOL,
                "number" => Self::NUMBER,
                "string" => Self::TEXT,
                "list" => Self::collection(Form::List, Self::Any),
                "map" => Self::collection(Form::Map, Self::Any),
                _ => Self::Any,
            },
            ExprKind::Call(call) => match (call.name.as_str(), &*call.arguments) {
                ("list", [element]) => Self::collection(Form::List, Self::written(element)),
                ("set", [element]) => Self::collection(Form::Set, Self::written(element)),
                ("map", [element]) => Self::collection(Form::Map, Self::written(element)),
                ("tuple", [all]) => Self::Tuple(all.elements().iter().map(Self::written).collect()),
                ("object", [Expr { kind: ExprKind::Object(items), .. }]) => {
                    let mut attributes: Vec<_> = items.iter().filter_map(attribute).collect();
                    attributes.sort_by(|a, b| a.name.cmp(&b.name));
                    Self::Object(attributes)
                }
                _ => Self::Any,
            },
            _ => Self::Any,
        }
    }
}

fn attribute((name, declared): &(Expr, Expr)) -> Option<Attribute> {
    let (declared, default) = match &declared.kind {
        ExprKind::Call(call) if call.name == "optional" => {
            (call.arguments.first()?, Some(call.arguments.get(1).map_or(Value::null(), constant)))
        }
        _ => (declared, None),
    };
    Some(Attribute { name: name.as_text()?.clone(), type_of: Type::written(declared), default })
}
