//! Turns expressions into terms, through variables, locals, outputs and configured arguments.

use std::cell::{Cell, RefCell};

use hcl_deps_config::model::{Call, Expr, For, Kind, Step, arguments, split_target};
use hcl_deps_eval::{Form, Type, Value, held_value, is_pure};
use hcl_deps_knowledge::top_level;
use hcl_deps_syntax::{Anchor, BinaryOperator, ExprKind, Name, StepKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::reads::ANY_MEMBER;
use super::{Reads, Term, path_from};
use crate::evaluation::Constraint;
use crate::graph::{Graph, NodeId, ScopeId};
use crate::sources::{definition, output};

/// Expressions followed for one term. It ends cycles too.
const FUEL: u32 = 120;

/// The instances that an evaluation is in; the last entry for a block counts.
type Keys = [(NodeId, Term)];

/// A resource or call whose attribute was read on the way to a term.
#[derive(Clone, Debug)]
pub struct Visit {
    pub block: NodeId,
    pub key: Option<Term>,
    /// Not under `try`, so the instance exists.
    pub is_sure: bool,
}

/// What becomes of an input that has a default, and to which no deployment gives a value.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Defaults {
    #[default]
    NoneMet,
    /// It stays free, and there was one.
    Met,
    Taken,
}

pub struct Terms<'a> {
    pub graph: &'a Graph,
    /// Its variables are not followed, so an answer holds for every caller of this module.
    pub base: ScopeId,
    fuel: Cell<u32>,
    visits: RefCell<Vec<Visit>>,
    saw_hold: Cell<bool>,
    pub(super) defaults: Cell<Defaults>,
    /// The lookups that are proven to find a resource, with the term of that resource's id.
    found_ids: RefCell<FxHashMap<NodeId, Term>>,
    /// Every node whose item was looked at, and every argument of a resource, over all terms.
    read: RefCell<FxHashSet<(NodeId, Option<Name>)>>,
}

impl<'a> Terms<'a> {
    pub fn new(graph: &'a Graph, base: ScopeId) -> Self {
        let (fuel, visits, saw_hold, defaults, found_ids, read) = Default::default();
        Self { graph, base, fuel, visits, saw_hold, defaults, found_ids, read }
    }

    /// An expression in the block of `node`.
    pub fn of(&self, node: NodeId, expr: &Expr) -> Term {
        self.of_instance(node, expr, &[])
    }

    /// The same in the instance that has these keys.
    pub(crate) fn of_instance(&self, node: NodeId, expr: &Expr, keys: &Keys) -> Term {
        self.restart();
        self.expression(node, expr, keys, &[])
    }

    /// What a block writes for the argument at a dotted path.
    pub fn written(&self, block: NodeId, path: &str) -> Vec<&'a Expr> {
        let all = self.written_below(block, path).into_iter();
        all.filter(|one| one.path == path).map(|one| one.value).collect()
    }

    /// The same, with all that is nested in it.
    pub fn written_below(&self, block: NodeId, path: &str) -> Vec<arguments::Written<'a>> {
        self.read.borrow_mut().insert((block, Some(top_level(path).into())));
        arguments::argument(self.graph.item(block), path)
    }

    pub fn attribute(&self, resource: NodeId, name: &str) -> Term {
        self.restart();
        self.member(resource, name, &[], &[])
    }

    pub fn sets(&self, resource: NodeId, argument: &str) -> bool {
        self.argument(resource, argument).is_some()
    }

    fn argument(&self, block: NodeId, name: &str) -> Option<&'a Expr> {
        let item = self.graph.item(block);
        self.read.borrow_mut().insert((block, Some(name.into())));
        item.body().value(name).filter(|_| item.key.kind.has_type() && !item.is_meta(name))
    }

    /// Those of the latest term.
    pub(crate) fn take_visits(&self) -> Vec<Visit> {
        self.visits.take()
    }

    /// Whether the latest term passed through one of the expressions that hold a lookup.
    pub fn saw_hold(&self) -> bool {
        self.saw_hold.get()
    }

    /// From now on a lookup's `id` is that of the resource which it is proven to find.
    pub fn identify(&self, lookup: NodeId, resource: NodeId, keys: &Keys) {
        let id = Term::Attribute(resource, "id".into(), self.instance(resource, keys));
        self.found_ids.borrow_mut().insert(lookup, id);
    }

    /// All that was read since the last call.
    pub fn take_reads(&self) -> Reads {
        Reads::new(self.graph, self.read.borrow_mut().drain())
    }

    /// Records that an answer rests on every member of a block, also on those that it lacks.
    pub(crate) fn note_whole(&self, block: NodeId) {
        self.read.borrow_mut().insert((block, Some(ANY_MEMBER.into())));
    }

    /// Records that an answer rests on a node's item.
    pub(crate) fn note(&self, node: NodeId) {
        self.read.borrow_mut().insert((node, None));
    }

    /// The blocks with `count` or `for_each` from the base down to a node.
    pub fn repeated_blocks(&self, node: NodeId) -> Vec<NodeId> {
        let mut path = path_from(self.graph, self.base, node).unwrap_or_default();
        path.iter().for_each(|&block| self.note(block));
        path.retain(|&block| self.graph.item(block).repeats());
        path
    }

    fn restart(&self) {
        self.fuel.set(FUEL);
        self.visits.borrow_mut().clear();
        self.saw_hold.set(false);
    }

    fn expression(&self, node: NodeId, expr: &Expr, keys: &Keys, steps: &[Term]) -> Term {
        let has_fuel = self.fuel.replace(self.fuel.get().saturating_sub(1)) > 0;
        has_fuel.then(|| self.followed(node, expr, keys, steps)).flatten().unwrap_or_else(|| {
            let instance = self.instance(node, keys);
            Term::Opaque(self.graph.scope_of(node), expr.at, instance).select(steps)
        })
    }

    fn followed(&self, node: NodeId, expr: &Expr, keys: &Keys, steps: &[Term]) -> Option<Term> {
        if let Some((_, value)) = held_value(expr) {
            self.saw_hold.set(true);
            return Some(self.expression(node, value, keys, steps));
        }
        let part = |part: &Expr| self.expression(node, part, keys, &[]);
        let select = |whole: &Expr, steps: &[Term]| Some(self.expression(node, whole, keys, steps));
        let term = match &expr.kind {
            ExprKind::Null => Term::Null,
            ExprKind::Bool(value) => Term::text(value),
            ExprKind::Number(value) => Term::text(value),
            ExprKind::Text(value) => Term::text(value),
            ExprKind::Template(parts) => Term::join(parts.iter().map(part)),
            ExprKind::Tuple(items) => match steps {
                [Term::Text(at), rest @ ..] => {
                    return select(items.get(at.parse::<usize>().ok()?)?, rest);
                }
                _ => Term::List(items.iter().map(part).collect()),
            },
            ExprKind::Object(items) => {
                if let [Term::Text(name), rest @ ..] = steps {
                    let is_named = |key: &Expr| key.as_text().is_some_and(|key| key == name);
                    // Of two equal keys the later counts, and a computed one may be equal.
                    let (key, value) =
                        items.iter().rfind(|(key, _)| is_named(key) || key.as_text().is_none())?;
                    key.as_text()?;
                    return select(value, rest);
                }
                let name = |key: &Expr| key.as_text().map(Name::to_string).unwrap_or_default();
                Term::Object(items.iter().map(|(key, value)| (name(key), part(value))).collect())
            }
            ExprKind::Access(base, own) => {
                return select(base, &self.steps(node, own, keys, steps)?);
            }
            ExprKind::Traversal(root, own) => return self.traversal(node, root, own, keys, steps),
            ExprKind::Call(call) => return self.call(node, (call, expr.at), keys, steps),
            ExprKind::For(each) => return self.element(node, each, keys, steps),
            ExprKind::Conditional(parts) => return select(self.arm(node, parts, keys)?, steps),
            _ => return None,
        };
        Some(term.select(steps))
    }

    /// The result of a test that compares constants.
    fn constant_test(&self, node: NodeId, test: &Expr, keys: &Keys) -> Option<bool> {
        use BinaryOperator::{Equal, NotEqual};
        let text = |part| match self.expression(node, part, keys, &[]) {
            Term::Text(text) => Some(text),
            _ => None,
        };
        match &test.kind {
            ExprKind::Binary(operator @ (Equal | NotEqual), both) => {
                let (right, left) = (text(&both[1])?, text(&both[0])?);
                // A term does not say whether "1" or "true" is a string.
                let is_string = left.parse::<f64>().is_err() && left.parse::<bool>().is_err();
                (is_string || left != right).then_some((left == right) == (*operator == Equal))
            }
            ExprKind::Traversal(..) | ExprKind::Bool(_) => text(test)?.parse().ok(),
            _ => None,
        }
    }

    /// The arm that a constant test picks, or that `var.id == null ? search : null` takes, as a rewrite
    /// writes it in a module that has several callers.
    fn arm<'e>(&self, node: NodeId, parts: &'e [Expr; 3], keys: &Keys) -> Option<&'e Expr> {
        let tested = match &parts[0].kind {
            ExprKind::Binary(BinaryOperator::Equal, both) if both[1].kind == ExprKind::Null => {
                &both[0]
            }
            _ => return Some(&parts[2 - usize::from(self.constant_test(node, &parts[0], keys)?)]),
        };
        let arm = match self.expression(node, tested, keys, &[]) {
            Term::Null => &parts[1],
            Term::Attribute(_, name, _) if name == "id" => &parts[2],
            _ => return None,
        };
        self.saw_hold.set(true);
        Some(arm)
    }

    /// Selects from `{ for ... }` that keeps its elements unchanged, under their keys or names.
    fn element(&self, node: NodeId, each: &For, keys: &Keys, steps: &[Term]) -> Option<Term> {
        let (key, rest) = steps.split_first()?;
        self.saw_hold.set(self.saw_hold.get() || held_value(&each.value).is_some());
        path_below(&each.value, &each.value_name).filter(Vec::is_empty)?;
        if let Some(path) = path_below(each.key.as_ref()?, &each.value_name) {
            return Some(key.clone().select(rest.strip_prefix(&path[..])?));
        }
        path_below(each.key.as_ref()?, each.key_name.as_ref()?).filter(Vec::is_empty)?;
        Some(self.expression(node, &each.collection, keys, steps))
    }

    /// `None` for a splat.
    fn steps(&self, node: NodeId, own: &[Step], keys: &Keys, later: &[Term]) -> Option<Vec<Term>> {
        let step = |step: &Step| match &step.kind {
            StepKind::Attribute(name) => Some(Term::text(name)),
            StepKind::Index(key) => Some(self.expression(node, key, keys, &[])),
            StepKind::Splat | StepKind::AttributeSplat => None,
        };
        own.iter().map(step).chain(later.iter().cloned().map(Some)).collect()
    }

    fn call(
        &self,
        node: NodeId,
        (call, at): (&Call, Anchor),
        keys: &Keys,
        steps: &[Term],
    ) -> Option<Term> {
        let arguments = || call.arguments.iter().map(|each| self.expression(node, each, keys, &[]));
        let term = match (call.name.as_str(), &*call.arguments, steps) {
            ("toset", _, [element, rest @ ..]) => return Some(element.clone().select(rest)),
            // The position in a list is no key of the set that it may be made from.
            ("tolist", [only], _) => self.expression(node, only, keys, &[]),
            ("tostring" | "tomap" | "toset", [only], _) => {
                return Some(self.expression(node, only, keys, steps));
            }
            ("try", [first, Expr { kind: ExprKind::Null, .. }], _) => {
                let sure = self.visits.borrow().len();
                let term = self.expression(node, first, keys, steps);
                self.visits.borrow_mut()[sure..].iter_mut().for_each(|visit| visit.is_sure = false);
                return Some(term);
            }
            ("try" | "can", ..) => return None,
            _ if call.expands_last => return None,
            // Two calls of such a function may differ, though their arguments are the same.
            (name, ..) if !is_pure(name) && name != "sensitive" => {
                let place = Term::Opaque(self.graph.scope_of(node), at, self.instance(node, keys));
                Term::Apply(call.name.clone(), arguments().chain([place]).collect())
            }
            ("merge", ..) => Term::Object(
                arguments()
                    .flat_map(|argument| match argument {
                        Term::Object(items) => items,
                        Term::Null => Vec::new(),
                        other => vec![(String::new(), other)],
                    })
                    .collect(),
            ),
            ("format", ..) => formatted(arguments().collect()),
            _ => applied(&call.name, arguments().collect()),
        };
        Some(term.select(steps))
    }

    fn traversal(
        &self,
        node: NodeId,
        root: &Name,
        own: &[Step],
        keys: &Keys,
        later: &[Term],
    ) -> Option<Term> {
        let graph = self.graph;
        let scope = graph.scope_of(node);
        if let Some((key, rest)) = split_target(root, own) {
            let target = graph.find(scope, &key)?;
            return self.named(target, keys, &self.steps(node, rest, keys, later)?);
        }
        let steps = self.steps(node, own.get(1..)?, keys, later)?;
        match (root.as_str(), own[0].attribute()?.as_str()) {
            ("each", "key") | ("count", "index") => Some(key_of(node, keys)),
            ("each", "value") => {
                let collection = &graph.item(node).meta("for_each")?.value;
                let steps = [vec![key_of(node, keys)], steps].concat();
                Some(self.expression(node, collection, keys, &steps))
            }
            ("path", name) => Some(Term::Text(graph.path_named(scope, name).unwrap_or(".".into()))),
            ("terraform" | "tofu", name) => Some(Term::Apply(name.into(), Vec::new())),
            _ => None,
        }
    }

    fn named(&self, target: NodeId, keys: &Keys, steps: &[Term]) -> Option<Term> {
        let (graph, item) = (self.graph, self.graph.item(target));
        self.note(target);
        // The end of a call changes when its module gains or loses an output.
        graph.callee(target).and_then(|callee| graph.end(callee)).inspect(|&end| self.note(end));
        match item.key.kind {
            Kind::Local => return self.defined(target, keys, steps),
            Kind::Variable => return self.variable(target, keys, steps),
            _ => {}
        }
        let (key, steps) = steps.split_at_checked(usize::from(item.repeats()))?;
        let key = key.first().cloned();
        let [Term::Text(name), steps @ ..] = steps else { return None };
        self.visits.borrow_mut().push(Visit { block: target, key: key.clone(), is_sure: true });
        let keys: Vec<_> = keys.iter().cloned().chain(key.map(|key| (target, key))).collect();
        match output(graph, target, name).inspect(|&output| self.note(output)) {
            Some(output) => self.defined(output, &keys, steps),
            None => Some(self.member(target, name, &keys, steps)),
        }
    }

    fn defined(&self, node: NodeId, keys: &Keys, steps: &[Term]) -> Option<Term> {
        let (writer, attribute) = definition(self.graph, node)?;
        Some(self.expression(writer, &attribute.value, keys, steps))
    }

    fn member(&self, block: NodeId, name: &str, keys: &Keys, steps: &[Term]) -> Term {
        match self.argument(block, name) {
            Some(value) => self.expression(block, value, keys, steps),
            None => {
                let instance = self.instance(block, keys);
                let found = self.found_ids.borrow().get(&block).cloned();
                // The proof is about the lookup's instance in general, not about a picked one.
                let found = found.filter(|_| name == "id" && instance == self.instance(block, &[]));
                found.unwrap_or_else(|| Term::Attribute(block, name.into(), instance)).select(steps)
            }
        }
    }

    fn variable(&self, variable: NodeId, keys: &Keys, steps: &[Term]) -> Option<Term> {
        let Constraint { type_of, instead_of_null } = Constraint::of(self.graph.item(variable));
        match (&type_of, steps) {
            (Type::Of(Form::Set, _), [element, rest @ ..]) => {
                return Some(element.clone().select(rest));
            }
            (Type::Of(Form::List, _), [_, ..]) => {
                return Some(self.variable(variable, keys, &[])?.select(steps));
            }
            _ => {}
        }
        if self.graph.scope_of(variable) == self.base {
            return Some(self.input(variable, keys, steps));
        }
        // In a root, the default may be overridden.
        self.graph.enclosing_calls(variable).next()?;
        let term = self.defined(variable, keys, steps)?;
        // The variable may put a default in the place of a null.
        let has_defaults = instead_of_null.is_some() || !steps.is_empty();
        (term != Term::Null || !has_defaults).then_some(term)
    }

    fn input(&self, variable: NodeId, keys: &Keys, steps: &[Term]) -> Term {
        let (item, deployments) = (self.graph.item(variable), &self.graph.deployments);
        let is_given = deployments.iter().any(|one| one.given(&item.key.name).is_some());
        match (item.meta("default").filter(|_| !is_given), self.defaults.get()) {
            (Some(default), Defaults::Taken) => {
                return self.expression(variable, &default.value, keys, steps);
            }
            (Some(_), _) => self.defaults.set(Defaults::Met),
            (None, _) => {}
        }
        Term::Input(variable).select(steps)
    }

    fn instance(&self, node: NodeId, keys: &Keys) -> Vec<Term> {
        self.repeated_blocks(node).into_iter().map(|block| key_of(block, keys)).collect()
    }
}

/// The attributes that follow `name` in a traversal such as `item.network.id`.
pub(super) fn path_below(expr: &Expr, name: &Name) -> Option<Vec<Term>> {
    let ExprKind::Traversal(root, steps) = &expr.kind else { return None };
    (root == name).then(|| steps.iter().map(|step| step.attribute().map(Term::text)).collect())?
}

fn key_of(block: NodeId, keys: &Keys) -> Term {
    keys.iter().rfind(|(bound, _)| *bound == block).map_or(Term::Key(block), |(_, key)| key.clone())
}

/// A `format` with only `%s` is a template.
fn formatted(arguments: Vec<Term>) -> Term {
    if let [Term::Text(pattern), values @ ..] = &arguments[..]
        && pattern.matches('%').count() == values.len()
        && pattern.matches("%s").count() == values.len()
    {
        let values = values.iter().cloned().chain([Term::text("")]);
        return Term::join(
            pattern.split("%s").zip(values).flat_map(|(text, value)| [Term::text(text), value]),
        );
    }
    applied("format", arguments)
}

/// A function of constant texts is its result, as the evaluator computes it.
fn applied(function: &str, arguments: Vec<Term>) -> Term {
    let constant = |term: &Term| match term {
        // A term does not say whether "1" or "true" is a string, which some functions ask.
        Term::Text(text) if text.parse::<f64>().is_err() && text.parse::<bool>().is_err() => {
            Some(Value::text(text))
        }
        _ => None,
    };
    let values: Option<Vec<Value>> = arguments.iter().map(constant).collect();
    let result = values.map(|values| hcl_deps_eval::call(function, &values));
    let text = result.filter(|one| !one.cause.is_unknown()).and_then(|one| one.shape.text());
    text.map_or_else(|| Term::Apply(function.into(), arguments), Term::text)
}
