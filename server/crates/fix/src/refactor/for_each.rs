//! Turns `count` over a list into `for_each`, so that taking an element out shifts no other.
//!
//! ```hcl
//! count = length(var.names)      # for_each = toset(var.names)
//! name  = var.names[count.index] # name     = each.value
//! ```

use std::path::Path;
use std::sync::Arc;

use hcl_deps_check::Analysis;
use hcl_deps_config::model::{Block, Expr, Item, Kind, Role, Step, dotted_names, split_target};
use hcl_deps_config::project::{Directory, Project};
use hcl_deps_config::{Address, InstanceKey};
use hcl_deps_eval::{Shape, Value};
use hcl_deps_semantics::evidence::may_be_sensitive;
use hcl_deps_semantics::states::values_beside;
use hcl_deps_syntax::{ExprKind, Name, Span, StepKind};
use rustc_hash::FxHashSet;

use super::Use;
use super::edits::Edits;
use super::moves::{self, Move};
use super::occurrences::occurrences;
use super::{Refactoring, ensure_harmless, is_identifier};
use crate::edit::file_name;
use crate::interfaces::check_names;
use crate::scoping::each_expression;
use crate::{Draft, Refusal, refuse};

/// The fields that are likeliest to name an object, best first.
const NAMING: [&str; 3] = ["name", "key", "id"];

/// `length(list)`, or `condition ? length(list) : 0`.
fn counted(item: &Item) -> Option<(&Expr, Option<&Expr>)> {
    let count =
        &item.meta("count").filter(|_| matches!(item.key.kind, Kind::Resource | Kind::Call))?.value;
    let (length, condition) = match &count.kind {
        ExprKind::Conditional(parts) if parts[2].kind == ExprKind::Number(0.0) => {
            (&parts[1], Some(&parts[0]))
        }
        _ => (count, None),
    };
    let ExprKind::Call(call) = &length.kind else { return None };
    let list = call.arguments.first().filter(|_| call.name == "length")?;
    matches!(list.kind, ExprKind::Traversal(..)).then_some((list, condition))
}

pub fn counts_over_a_list(item: &Item) -> bool {
    counted(item).is_some()
}

pub fn to_for_each(analysis: &Analysis, item: &Item) -> Result<Refactoring, Refusal> {
    let project = &analysis.project;
    let Some((list, condition)) = counted(item) else { refuse!("its count is no list's length") };
    let (field, keys) = keys_of(analysis, item, list)?;
    let condition = condition.map(|it| project.text(it.at));
    let change =
        Conversion { project, item, list, text: project.text(list.at), condition, field, keys };
    let (directory, mut edits) = (project.directory_of(item.at().file), Edits::new(project));
    change.own_block(&mut edits.draft)?;
    change.users(&mut edits.draft, directory)?;
    change.addresses(analysis, &directory.path, &mut edits)?;
    for (index, key) in change.keys.iter().enumerate() {
        let ends = [InstanceKey::Index(index), InstanceKey::Key(key.clone())];
        let [from, to] = ends.map(|it| Address::default().child(&item.key, it));
        moves::write(&mut edits.draft, directory, &Move { from, to, after: item.at() })?;
    }
    edits.draft = edits.draft.checked()?;
    let (refactoring, after) = edits.finish()?;
    check_names(project, &after)?;
    let forecasts = ensure_harmless(project, &after, |_| false)?;
    let rests_on_defaults = forecasts.iter().any(|it| !it.with_other_values.is_empty());
    let note = format!("The moves hold only if nothing outside the files sets {}.", change.text);
    Ok(Refactoring { notes: Vec::from_iter(rests_on_defaults.then_some(note)), ..refactoring })
}

/// The key for each index, and for a list of objects the field that holds it.
fn keys_of(
    analysis: &Analysis,
    item: &Item,
    list: &Expr,
) -> Result<(Option<Name>, Vec<Name>), Refusal> {
    let (mut lists, text) = (Vec::new(), analysis.project.text(list.at));
    let nodes = analysis.nodes_in(item.at().file);
    for (root, node) in nodes.filter(|(root, it)| {
        root.graph.declared(*it) == *it && root.graph.item(*it).key == item.key
    }) {
        let source = root.graph.named(root.graph.scope_of(node), list);
        if source.is_none_or(|it| may_be_sensitive(&root.graph, it.0, None)) {
            refuse!("{text} may be sensitive, and no key can be");
        }
        for value in values_beside(&root.graph, node, list, &**analysis.project.data_files()) {
            let Some(all) = value.entries() else {
                refuse!("the files do not tell what {text} holds")
            };
            lists.push(Vec::from_iter(all.map(|it| it.1)));
        }
    }
    let Some(longest) = lists.iter().max_by_key(|it| it.len()).filter(|it| !it.is_empty()) else {
        refuse!("the files give {text} no element, so they do not tell the keys");
    };
    let keys = |list: &[Value], field: &Option<Name>| {
        let key = |it: &Value| match field
            .as_ref()
            .map_or_else(|| it.clone(), |name| it.attribute(name))
            .shape
        {
            Shape::Text(key) => Some(key),
            _ => None,
        };
        let keys: Vec<_> = list.iter().map(key).collect::<Option<_>>()?;
        (FxHashSet::from_iter(&keys).len() == keys.len()).then_some(keys)
    };
    // Any other field might hold a password, which must not end up in an address.
    let is_naming = |name: &Name| is_identifier(name) && name.ends_with("_name");
    let own = longest[0].fields().into_iter().map(|it| it.0).filter(is_naming);
    let mut fields =
        [None].into_iter().chain(NAMING.map(Name::from).into_iter().chain(own).map(Some));
    let Some(field) = fields.find(|field| lists.iter().all(|it| keys(it, field).is_some())) else {
        refuse!("the elements of {text} have no names that are known and all differ");
    };
    let all = keys(longest, &field).unwrap_or_default();
    if !lists.iter().filter_map(|it| keys(it, &field)).all(|it| all.starts_with(&it)) {
        refuse!(
            "{text} differs between deployments or calls, and a moved block holds for all of them"
        );
    }
    Ok((field, all))
}

struct Conversion<'a> {
    project: &'a Project,
    item: &'a Item,
    list: &'a Expr,
    /// Of the list.
    text: &'a str,
    condition: Option<&'a str>,
    field: Option<Name>,
    keys: Vec<Name>,
}

fn is_index(expr: &Expr) -> bool {
    dotted_names(expr).is_some_and(|it| it == "count.index") && expr.as_text().is_none()
}

impl Conversion<'_> {
    fn key_of(&self, element: &str) -> String {
        self.field.iter().fold(element.to_owned(), |element, field| format!("{element}.{field}"))
    }

    /// What `count.index` was.
    fn index(&self) -> String {
        match &self.field {
            Some(field) => format!("index({}[*].{field}, each.key)", self.text),
            None => format!("index({}, each.key)", self.text),
        }
    }

    fn filter(&self) -> String {
        self.condition.map(|it| format!(" if {it}")).unwrap_or_default()
    }

    fn own_block(&self, draft: &mut Draft) -> Result<(), Refusal> {
        let (Self { text, item, .. }, filter) = (self, self.filter());
        let value = match (&self.field, self.condition) {
            (None, None) => format!("toset({text})"),
            (None, Some(condition)) => format!("toset({condition} ? {text} : [])"),
            (Some(field), _) => format!("{{ for item in {text} : item.{field} => item{filter} }}"),
        };
        let count = item.repetition().expect("it has a count");
        draft.replace(count.at, &format!("for_each = {value}"));
        let (mut replaced, mut indexes) = (Vec::<Span>::new(), Vec::new());
        each_expression(item.body(), &mut Vec::new(), &mut |expr, _| {
            replaced.extend(self.element_in(expr));
            let span = self.project.span(expr.at);
            indexes.extend(
                Some(span)
                    .filter(|&it| is_index(expr) && !replaced.iter().any(|all| all.contains(it))),
            );
        });
        let late =
            item.body().blocks_of("provisioner").filter(|it| it.body.value("when").is_some());
        let fixed =
            late.map(|it| it.at).chain(item.lifecycle("replace_triggered_by").map(|it| it.at));
        if fixed
            .map(|it| self.project.span(it))
            .any(|all| indexes.iter().any(|&it| all.contains(it)))
        {
            refuse!("it uses count.index where no function may stand in for that");
        }
        replaced.into_iter().for_each(|it| draft.replace(it, "each.value"));
        indexes.into_iter().for_each(|it| draft.replace(it, &self.index()));
        Ok(())
    }

    /// The `list[count.index]` that an expression starts with, or the like with `element`.
    fn element_in(&self, expr: &Expr) -> Option<Span> {
        let span = self.project.span(expr.at);
        match (&expr.kind, &self.list.kind) {
            (ExprKind::Call(call), _) if call.name == "element" => match &*call.arguments {
                [list, index] if list.to_string() == self.list.to_string() && is_index(index) => {
                    Some(span)
                }
                _ => None,
            },
            (ExprKind::Traversal(_, steps), ExprKind::Traversal(_, own)) => {
                let step = steps.get(own.len()).filter(|it| it.key().is_some_and(is_index))?;
                let is_list = expr.to_string().starts_with(&format!("{}[", self.list));
                is_list.then(|| Span { start: self.start_of(span), end: self.end_of(step), ..span })
            }
            _ => None,
        }
    }

    /// The span of an expression takes in the parentheses around it.
    fn start_of(&self, span: Span) -> u32 {
        span.end
            - self
                .project
                .text(span)
                .trim_start_matches(|c: char| c == '(' || c.is_whitespace())
                .len() as u32
    }

    fn end_of(&self, step: &Step) -> u32 {
        self.project.span(step.end).end
    }

    fn users(&self, draft: &mut Draft, directory: &Arc<Directory>) -> Result<(), Refusal> {
        let mut outcome = Ok(());
        for user in directory.files.iter().flat_map(|it| &it.lowered.items) {
            let own =
                Vec::from_iter(user.references.iter().filter(|it| it.target == self.item.key));
            let mut lengths = Vec::new();
            let Block { body, .. } = &user.block;
            each_expression(body, &mut Vec::new(), &mut |expr, bound| {
                if let ExprKind::Call(call) = &expr.kind {
                    lengths.extend(
                        call.arguments.iter().filter(|_| call.name == "length").map(|it| it.at),
                    );
                }
                let Some(reference) = own.iter().find(|it| it.at == expr.at) else { return };
                let is_free = |name: &&str| bound.iter().all(|it| it.name != name);
                let name =
                    ["item", "element", "entry"].into_iter().find(is_free).unwrap_or("instance");
                let is_named = matches!(reference.role, Role::DependsOn | Role::ReplaceTrigger);
                let user = self.user(draft, expr, name, is_named, lengths.contains(&expr.at));
                outcome = outcome.clone().and(user);
            });
        }
        outcome
    }

    /// `is_named` where it must stay an address, and `is_counted` where only its length is taken.
    fn user(
        &self,
        draft: &mut Draft,
        expr: &Expr,
        name: &str,
        is_named: bool,
        is_counted: bool,
    ) -> Result<(), Refusal> {
        let ExprKind::Traversal(root, steps) = &expr.kind else { return Ok(()) };
        let rest = split_target(root, steps).map_or(&[][..], |it| it.1);
        let (span, address) = (self.project.span(expr.at), &self.item.key);
        let at = |start, end| Span { start, end, ..span };
        let own_end = self.end_of(&steps[steps.len() - rest.len() - 1]);
        let Some(step) = rest.first().filter(|it| it.key().is_some()) else {
            if rest.is_empty() && (is_named || is_counted) {
                return Ok(());
            }
            // Its users rely on the order of the list, which a map does not keep.
            let (end, last) = match rest.first().map(|it| &it.kind) {
                Some(StepKind::AttributeSplat) => {
                    (rest.first(), rest.iter().take_while(|it| it.key().is_none()).last())
                }
                _ => (rest.first(), rest.last()),
            };
            let [end, last] = [end, last].map(|it| it.map_or(own_end, |it| self.end_of(it)));
            let head = format!("[for {name} in {} : {address}[{}]", self.text, self.key_of(name));
            draft.replace(at(self.start_of(span), end), &head);
            draft.replace(at(last, last), &format!("{}]", self.filter()));
            return Ok(());
        };
        let (index, whole) = (step.key().expect("it has one"), at(own_end, self.end_of(step)));
        let written = self.project.text(index.at);
        match index.kind {
            _ if written == self.index() => draft.replace(whole, "[each.key]"),
            _ if is_named => draft.replace(whole, &self.literal_key(written)?),
            ExprKind::Number(number) => {
                draft.replace(
                    whole,
                    &format!("[{}]", self.key_of(&format!("{}[{number}]", self.text))),
                );
            }
            _ => {
                let Span { start, end, .. } = self.project.span(index.at);
                draft.replace(at(start, start), &format!("{}[", self.text));
                draft.replace(at(end, end), &self.key_of("]"));
            }
        }
        Ok(())
    }

    fn literal_key(&self, index: &str) -> Result<String, Refusal> {
        match index.parse().ok().and_then(|it: usize| self.keys.get(it)) {
            Some(key) => Ok(InstanceKey::Key(key.clone()).to_string()),
            None => refuse!("{}[{index}] stands where only an address may", self.item.key),
        }
    }

    /// In `import` blocks and tests.
    fn addresses(
        &self,
        analysis: &Analysis,
        directory: &Path,
        edits: &mut Edits,
    ) -> Result<(), Refusal> {
        for one in occurrences(analysis, &self.item.key.name, &|_| None) {
            let is_test = self.project.files_kept_at(&one.file.real_path).next().is_none();
            let is_own = *one.symbol.directory == *directory && one.symbol.key == self.item.key;
            if !is_own || !(is_test || one.role == Use::Address) {
                continue;
            }
            let rest = one.file.text[one.span.end as usize..].strip_prefix('[');
            match rest.and_then(|it| it.split_once(']')) {
                Some((index, _)) => {
                    let (start, end) = (one.span.end, one.span.end + index.len() as u32 + 2);
                    edits.replace(
                        &one.file,
                        Span { start, end, ..one.span },
                        &self.literal_key(index)?,
                    );
                }
                None if is_test => refuse!("the test {} names it", file_name(&one.file.path)),
                None => {}
            }
        }
        Ok(())
    }
}
