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

use hcl_deps_config::model::{Attribute, Expr, Item, Key, Kind, split_target};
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
    pub fn wrap(&mut self, user: NodeId, attribute: &Attribute, key: &str) -> Result<(), Refusal> {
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
        self.has_wrapper = true;
        let owner = subject(graph, user);
        let value = self.draft.cut(attribute.value.at);
        // A local has no `each` or `count`, so it runs over the instances where they differ.
        let repeats = !is_same_everywhere(key) || !is_same_everywhere(&value);
        let repetition = item.repetition().filter(|_| repeats);
        let instances =
            repetition.map(|it| (it.name == "count", self.draft.copy_edited(it.value.at)));
        let define = |name: &str, expression: &str, repeats: bool| match &instances {
            Some((counts, over)) if repeats => {
                // A loop in the value may use the usual names.
                let has_loop = value.contains("for ") || expression.contains("for ");
                let all = for_each_instance(*counts, over, expression, has_loop);
                (all, format!("local.{name}{}", own_index(item)))
            }
            _ => (expression.to_owned(), format!("local.{name}")),
        };
        let mut declare = |suffix: &str| {
            let wanted = Key::named(Kind::Local, value_name(&owner, suffix, false));
            let purpose = format!("{} {:?} {suffix}", item.key, attribute.at);
            self.reserve(item, &wanted, &purpose).0
        };
        let (mut body, mut key) = (String::new(), key.to_owned());
        if key.len() > MAX_INLINE_KEY || key.contains("][0]") {
            let name = declare("waits_for");
            let (definition, reference) = define(&name, &key, !is_same_everywhere(&key));
            (body, key) = (layout::assignment(&name, &definition) + "\n\n", reference);
        }
        let head = format!("(jsonencode({key}))");
        let wrapper =
            format!("values({})[0]", layout::braced("", &layout::assignment(&head, &value)));
        let name = declare(&attribute.name);
        let (definition, reference) = define(&name, &wrapper, true);
        body += &format!("{}{name} = {definition}", layout::comment(COMMENT));
        self.draft.add_block_before(item.block.at, &layout::braced("locals", &body));
        self.draft.replace_value(attribute, &reference);
        Ok(())
    }
}

/// How an instance of a block picks its own element from a collection with the same keys.
pub fn own_index(item: &Item) -> &'static str {
    match item.repetition() {
        Some(repetition) if repetition.name == "count" => "[count.index]",
        Some(_) => "[each.key]",
        None => "",
    }
}

/// An expression of a block for each of its instances, whose `count` or `for_each` is `over`.
fn for_each_instance(counts: bool, over: &str, expression: &str, has_loop: bool) -> String {
    if counts {
        let element = layout::fitted(10, &renamed(expression, &[("count.index", "count_index")]));
        let body = format!("for count_index in range({over}) :\n{element}");
        return format!("[\n{}\n]", layout::nested(&body));
    }
    let [key, value] = if has_loop { ["each_key", "each_value"] } else { ["key", "value"] };
    let element = renamed(expression, &[("each.key", key), ("each.value", value)]);
    let (over, element) = (layout::fitted(25, over), layout::fitted(20, &element));
    layout::braced("", &format!("for {key}, {value} in {over} :\n{key} => {element}"))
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
pub fn can_move(text: &str) -> bool {
    !text.contains("<<")
}

/// `value`, evaluated only after each of `others`.
pub fn following(value: &str, others: &[String]) -> String {
    match others {
        [] => value.to_owned(),
        _ => format!("[{value}, {}][0]", others.join(", ")),
    }
}
