//! The expression that gathers an attribute from the instances of a block, and the other ways in
//! which an existing output may spell it.

use hcl_deps_config::model::{Expr, Item, Kind};
use hcl_deps_knowledge::type_names;
use hcl_deps_semantics::evidence::{Pick, compact};
use hcl_deps_syntax::{ExprKind, Name};

/// An expression for `member` of the picked instances. If a key picks one, it gives all of them by
/// key, to be indexed later.
pub fn over_instances(item: &Item, pick: &Pick, member: &str) -> String {
    let (block, counts) = (&item.key, item.meta("count").is_some());
    let each = match type_names::noun(&block.type_name) {
        _ if block.kind == Kind::Call => "instance",
        "key" | "data" | "resource" | "for" | "in" | "if" => "instance",
        noun => noun,
    };
    match pick {
        Pick::Only => format!("{block}{member}"),
        Pick::IfAny => format!("one({block}[*]{member})"),
        _ if counts => format!("{block}[*]{member}"),
        Pick::All => format!("[for {each} in {block} : {each}{member}]"),
        Pick::At { .. } => format!("{{ for key, {each} in {block} : key => {each}{member} }}"),
    }
}

/// If an output's `expr` holds what `over_instances` would write, the steps that lead to it: `.id`
/// for a whole resource, or nothing for the value itself.
pub fn steps_to_value(expr: &Expr, item: &Item, pick: &Pick, member: &str) -> Option<String> {
    let (block, written) = (item.key.to_string(), compact(expr));
    let is_same = match (&expr.kind, pick) {
        (ExprKind::Object(items), _) => {
            return items.iter().find_map(|(key, value)| {
                let is_name = |key: &&Name| {
                    key.starts_with(char::is_alphabetic)
                        && key.chars().all(|c| c.is_alphanumeric() || c == '_')
                };
                let name = key.as_text().filter(is_name)?;
                Some(format!(".{name}{}", steps_to_value(value, item, pick, member)?))
            });
        }
        (_, Pick::Only) if written == block => return Some(member.to_owned()),
        (ExprKind::For(each), Pick::All | Pick::At { .. }) => {
            let is_keyed = matches!(pick, Pick::At { .. }) && item.meta("for_each").is_some();
            let key = each.key_name.as_ref().filter(|_| is_keyed).map(ToString::to_string);
            compact(&each.collection) == block
                && compact(&each.value) == format!("{}{member}", each.value_name)
                && each.key.as_ref().map(compact) == key
                && key.is_some() == is_keyed
                && each.condition.is_none()
                && !each.groups
        }
        (_, Pick::IfAny) => [
            format!("{block}[0]{member}"),
            format!("try({block}[0]{member}, null)"),
            format!("try({block}[0]{member}, \"\")"),
            format!("join(\"\", {block}[*]{member})"),
            format!("concat({block}[*]{member}, [\"\"])[0]"),
            format!("element(concat({block}[*]{member}, [\"\"]), 0)"),
        ]
        .contains(&written),
        (_, Pick::All) => written == format!("values({block})[*]{member}"),
        _ => false,
    };
    (is_same || written == over_instances(item, pick, member)).then(String::new)
}
