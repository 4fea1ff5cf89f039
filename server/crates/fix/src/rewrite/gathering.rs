//! The expression that gathers an attribute from the instances of a block, and the other ways in
//! which an existing output may spell it.

use hcl_deps_config::model::{Expr, Item, Kind};
use hcl_deps_config::project::Project;
use hcl_deps_semantics::evidence::{Pick, types};
use hcl_deps_syntax::ExprKind;

/// An expression for `member` of the picked instances. If a key picks one, it gives all of them by
/// key, to be indexed later.
pub(super) fn gathered(item: &Item, pick: &Pick, member: &str) -> String {
    let (block, counts) = (&item.key, item.meta("count").is_some());
    let each = if block.kind == Kind::Call { "instance" } else { types::noun(&block.type_name) };
    let each = if matches!(each, "key" | "data" | "resource" | "for" | "in" | "if") {
        "instance"
    } else {
        each
    };
    match pick {
        Pick::Only => format!("{block}{member}"),
        Pick::IfAny => format!("one({block}[*]{member})"),
        _ if counts => format!("{block}[*]{member}"),
        Pick::All => format!("[for {each} in {block} : {each}{member}]"),
        Pick::At { .. } => format!("{{ for key, {each} in {block} : key => {each}{member} }}"),
    }
}

/// If an output's `expr` holds what `gathered` would write, the steps that lead to it: `.id` for a
/// whole resource, or nothing for the value itself.
pub(super) fn exposure(
    project: &Project,
    expr: &Expr,
    item: &Item,
    pick: &Pick,
    member: &str,
) -> Option<String> {
    let text = |expr: &Expr| without_blanks(project.text(expr.at));
    let (block, written) = (item.key.to_string(), text(expr));
    let is_same = match (&expr.kind, pick) {
        (ExprKind::Object(items), _) => {
            return items.iter().find_map(|(key, value)| {
                let is_name = |key: &&hcl_deps_syntax::Name| {
                    key.starts_with(char::is_alphabetic)
                        && key.chars().all(|c| c.is_alphanumeric() || c == '_')
                };
                Some(format!(
                    ".{}{}",
                    key.as_text().filter(is_name)?,
                    exposure(project, value, item, pick, member)?
                ))
            });
        }
        (_, Pick::Only) if written == block => return Some(member.to_owned()),
        (ExprKind::For(each), Pick::All | Pick::At { .. }) => {
            let is_keyed = matches!(pick, Pick::At { .. }) && item.meta("for_each").is_some();
            let key = each.key_name.as_ref().filter(|_| is_keyed).map(ToString::to_string);
            text(&each.collection) == block
                && text(&each.value) == format!("{}{member}", each.value_name)
                && each.key.as_ref().map(text) == key
                && key.is_some() == is_keyed
                && each.condition.is_none()
                && !each.groups
        }
        (_, Pick::IfAny) => [
            format!("{block}[0]{member}"),
            format!("try({block}[0]{member},null)"),
            format!("try({block}[0]{member},\"\")"),
            format!("join(\"\",{block}[*]{member})"),
            format!("concat({block}[*]{member},[\"\"])[0]"),
            format!("element(concat({block}[*]{member},[\"\"]),0)"),
        ]
        .contains(&written),
        (_, Pick::All) => written == format!("values({block})[*]{member}"),
        _ => false,
    };
    (is_same || written == without_blanks(&gathered(item, pick, member))).then(String::new)
}

fn without_blanks(text: &str) -> String {
    text.split_whitespace().collect::<String>().replace(".*", "[*]")
}
