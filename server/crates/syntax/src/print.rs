//! Writes an expression as HCL on one line. Expressions that differ only in layout and comments
//! are written alike, so the text also serves to compare them.

use std::fmt::{Display, Formatter, Result};

use crate::{Expr, ExprKind, For, Step, StepKind, UnaryOperator};

/// Text as it must be written between quotes.
pub fn escaped(text: &str) -> String {
    let character = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        c if c.is_control() => format!("\\u{:04x}", c as u32),
        c => c.to_string(),
    };
    text.chars().map(character).collect::<String>().replace("${", "$${").replace("%{", "%%{")
}

impl<At> Display for Expr<At> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match &self.kind {
            ExprKind::Null => f.write_str("null"),
            ExprKind::Bool(truth) => write!(f, "{truth}"),
            ExprKind::Number(number) => write!(f, "{number}"),
            ExprKind::Text(text) => write!(f, "\"{}\"", escaped(text)),
            ExprKind::Template(parts) => {
                write!(f, "\"{}\"", joined(parts, "", |part| template_part(part, parts.len())))
            }
            ExprKind::Traversal(root, steps) => write!(f, "{root}{}", joined(steps, "", step)),
            ExprKind::Access(base, steps) => {
                let is_bare = matches!(base.kind, ExprKind::Traversal(..) | ExprKind::Access(..));
                let base = if is_bare { format!("({base})") } else { operand(base) };
                write!(f, "{base}{}", joined(steps, "", step))
            }
            ExprKind::Call(call) => {
                let dots = if call.expands_last { "..." } else { "" };
                write!(f, "{}({}{dots})", call.name, joined(&call.arguments, ", ", Self::to_string))
            }
            ExprKind::Tuple(parts) | ExprKind::Invalid(parts) => {
                write!(f, "[{}]", joined(parts, ", ", Self::to_string))
            }
            ExprKind::Object(items) => {
                let items = joined(items, ", ", |(key, value)| format!("({key}) = {value}"));
                write!(f, "{{ {items} }}")
            }
            ExprKind::For(each) => for_expression(f, each),
            ExprKind::Conditional(parts) => {
                let [condition, then, otherwise] = parts.each_ref().map(operand);
                write!(f, "{condition} ? {then} : {otherwise}")
            }
            ExprKind::Unary(UnaryOperator::Not, one) => write!(f, "!{}", operand(one)),
            ExprKind::Unary(UnaryOperator::Negate, one) => write!(f, "-{}", operand(one)),
            ExprKind::Binary(operator, both) => {
                write!(f, "{} {} {}", operand(&both[0]), operator.sign(), operand(&both[1]))
            }
        }
    }
}

fn joined<T>(parts: &[T], separator: &str, write: impl Fn(&T) -> String) -> String {
    Vec::from_iter(parts.iter().map(write)).join(separator)
}

fn operand<At>(expr: &Expr<At>) -> String {
    match expr.kind {
        ExprKind::Conditional(_) | ExprKind::Unary(..) | ExprKind::Binary(..) => {
            format!("({expr})")
        }
        _ => expr.to_string(),
    }
}

fn template_part<At>(part: &Expr<At>, parts: usize) -> String {
    match &part.kind {
        // Such an end could join with what follows into the start of a sequence.
        ExprKind::Text(text) if !text.ends_with(['$', '%']) => escaped(text),
        ExprKind::For(_) if parts > 1 => format!("${{join(\"\", {part})}}"),
        _ => format!("${{{part}}}"),
    }
}

fn step<At>(step: &Step<At>) -> String {
    match &step.kind {
        StepKind::Attribute(name) => format!(".{name}"),
        StepKind::Index(key) => format!("[{key}]"),
        StepKind::Splat => "[*]".to_owned(),
        StepKind::AttributeSplat => ".*".to_owned(),
    }
}

fn for_expression<At>(f: &mut Formatter<'_>, each: &For<At>) -> Result {
    let names = Vec::from_iter(each.key_name.iter().chain([&each.value_name]).map(|name| &**name));
    let intro = format!("for {} in {}", names.join(", "), operand(&each.collection));
    let filter = each.condition.as_ref().map(|test| format!(" if {test}")).unwrap_or_default();
    let (value, dots) = (operand(&each.value), if each.groups { " ..." } else { "" });
    match &each.key {
        Some(key) => write!(f, "{{ {intro} : {key} => {value}{dots}{filter} }}"),
        None => write!(f, "[{intro} : {value}{filter}]"),
    }
}
