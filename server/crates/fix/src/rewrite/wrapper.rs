//! The expressions that make a value wait without changing it.
//!
//! A map is unknown for as long as one of its keys is. So this is the same path as before, but it
//! defers the lookup until the id is known. It is the last resort, and stands once, in a local:
//!
//! ```hcl
//! locals {
//!   record_filename = values({
//!     (jsonencode(var.record_id)) = "out/record.txt"
//!   })[0]
//! }
//! ```

use hcl_deps_config::model::{Attribute, Expr, Key, Kind, split_target};
use hcl_deps_semantics::evidence::Terms;
use hcl_deps_semantics::graph::NodeId;
use hcl_deps_syntax::{ExprKind, FileId, parse_expression};

use super::Rewrite;
use super::declare::{subject, value_name};
use crate::edit::layout;
use crate::{Refusal, refuse};

const COMMENT: &str =
    "The same value, but unknown until the key is known. The lookup waits only for that.";

/// A longer key gets a local of its own, as does one that is a wrapper itself.
const MAX_INLINE_KEY: usize = 80;

impl Rewrite<'_> {
    /// Makes an argument of a lookup, or an input of a call, unknown for as long as `key` is.
    pub(super) fn wrap(
        &mut self,
        user: NodeId,
        attribute: &Attribute,
        key: &str,
    ) -> Result<(), Refusal> {
        let graph = self.site.graph();
        let item = graph.item(user);
        let terms = Terms::new(graph, graph.scope_of(user));
        terms.of(user, &attribute.value);
        if terms.saw_hold() {
            refuse!(
                "{} of {} is held by another value already",
                attribute.name,
                graph.address(user)
            );
        }
        if item.lifecycle("enabled").is_some() {
            refuse!("a local cannot follow the enabled of {}", graph.address(user));
        }
        if !self.is_first(attribute.at, key)? {
            return Ok(());
        }
        let owner = subject(graph, user);
        let value = self.draft.cut(attribute.value.at);
        let instances = match is_same_everywhere(key) && is_same_everywhere(&value) {
            true => Instances::Single,
            false => Instances::of(self, user, &value),
        };
        let mut declare = |suffix: &str| {
            let wanted = Key::named(Kind::Local, value_name(&owner, suffix, false));
            let purpose = format!("{} {:?} {suffix}", item.key, attribute.at);
            self.declarations.reserve(self.draft.project, item, &wanted, &purpose).0
        };
        let (mut locals, mut key) = (Vec::new(), key.to_owned());
        if key.len() > MAX_INLINE_KEY || key.contains("][0]") {
            let name = declare("waits_for");
            let instances = if is_same_everywhere(&key) { &Instances::Single } else { &instances };
            locals.push((name.clone(), instances.each(&key)));
            key = format!("local.{name}{}", instances.index());
        }
        let head = format!("(jsonencode({key}))");
        let wrapper =
            format!("values({})[0]", layout::braced("", &layout::assignment(&head, &value)));
        let name = declare(&attribute.name);
        let held = layout::comment(COMMENT) + &format!("{name} = {}", instances.each(&wrapper));
        let body = locals.iter().map(|(name, value)| layout::assignment(name, value) + "\n\n");
        self.draft.add_block_before(
            item.block.at,
            &layout::braced("locals", &(String::from_iter(body) + &held)),
        );
        self.draft.replace_value(attribute, &format!("local.{name}{}", instances.index()));
        Ok(())
    }
}

/// The instances of a block, which a local must run over since it has no `each` or `count`.
enum Instances {
    Single,
    Counted(String),
    /// The collection, and the names for its key and value.
    Keyed(String, [&'static str; 2]),
}

impl Instances {
    fn of(rewrite: &Rewrite, block: NodeId, value: &str) -> Self {
        let Some(repetition) = rewrite.site.graph().item(block).repetition() else {
            return Self::Single;
        };
        let collection = rewrite.draft.copy_edited(repetition.value.at);
        match repetition.name.as_str() {
            "count" => Self::Counted(collection),
            // A loop in the value may use the usual names.
            _ if value.contains("for ") => Self::Keyed(collection, ["each_key", "each_value"]),
            _ => Self::Keyed(collection, ["key", "value"]),
        }
    }

    fn index(&self) -> &'static str {
        match self {
            Self::Single => "",
            Self::Counted(_) => "[count.index]",
            Self::Keyed(..) => "[each.key]",
        }
    }

    /// An expression of the block, for each of its instances.
    fn each(&self, expression: &str) -> String {
        let (open, head, element, close) = match self {
            Self::Single => return expression.to_owned(),
            Self::Counted(count) => {
                let element = renamed(expression, &[("count.index", "count_index")]);
                (
                    '[',
                    format!("for count_index in range({count}) :"),
                    layout::fitted(10, &element),
                    ']',
                )
            }
            Self::Keyed(collection, names) => {
                let [key, value] =
                    if expression.contains("for ") { ["each_key", "each_value"] } else { *names };
                let element = renamed(expression, &[("each.key", key), ("each.value", value)]);
                let head = format!("for {key}, {value} in {} :", layout::fitted(25, collection));
                ('{', head, format!("{key} => {}", layout::fitted(20, &element)), '}')
            }
        };
        format!("{open}\n{}\n{close}", layout::nested(&format!("{head}\n{element}")))
    }
}

/// Whether an expression is the same for every instance, and cannot fail where there is none, as
/// `var.settings.name` or `var.names[0]` may.
fn is_same_everywhere(expression: &str) -> bool {
    fn is_safe(expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Null | ExprKind::Text(_) => true,
            ExprKind::Traversal(root, steps) => {
                split_target(root, steps).is_some_and(|(key, rest)| {
                    // A block without `count` or `for_each` has its attributes whatever the inputs.
                    let is_block = !matches!(key.kind, Kind::Variable | Kind::Local);
                    rest.len() <= usize::from(is_block)
                        && rest.iter().all(|it| it.attribute().is_some())
                })
            }
            ExprKind::Tuple(items) => items.iter().all(is_safe),
            ExprKind::Access(list, steps) => {
                let first = Some(&ExprKind::Number(0.0));
                matches!(&**steps, [only] if only.key().map(|key| &key.kind) == first)
                    && !list.elements().is_empty()
                    && is_safe(list)
            }
            ExprKind::Call(call) => {
                call.name == "try" && call.arguments.last().is_some_and(is_safe)
            }
            _ => false,
        }
    }
    !expression.contains("each.")
        && !expression.contains("count.")
        && parse_expression(FileId::default(), expression, 0)
            .is_some_and(|it| is_safe(&it.anchored()))
}

/// Replaces the start of each traversal that begins with one of the names.
fn renamed(expression: &str, names: &[(&str, &str)]) -> String {
    let Some(parsed) = parse_expression(FileId::default(), expression, 0) else {
        return expression.to_owned();
    };
    let (mut pending, mut found) = (vec![&parsed], Vec::new());
    while let Some(expr) = pending.pop() {
        expr.for_each_child(&mut |child| pending.push(child));
        let text = &expression[expr.at.range()];
        let start = text.trim_start_matches(['(', ' ', '\n']);
        let name = names.iter().find(|(old, _)| start.starts_with(old));
        if let (ExprKind::Traversal(..), Some(name)) = (&expr.kind, name) {
            found.push((expr.at.end as usize - start.len(), name));
        }
    }
    found.sort_by_key(|(at, _)| std::cmp::Reverse(*at));
    let mut result = expression.to_owned();
    found.into_iter().for_each(|(at, (old, new))| result.replace_range(at..at + old.len(), new));
    result
}

/// A heredoc must end its line, and indenting it may change it.
pub(super) fn can_move(text: &str) -> bool {
    !text.contains("<<")
}

/// `value`, evaluated only after each of `others`.
pub(super) fn following(value: &str, others: &[String]) -> String {
    if others.is_empty() {
        value.to_owned()
    } else {
        format!("[{value}, {}][0]", others.join(", "))
    }
}
