//! Says whose output a field is, however far from the call it is read.
//!
//! ```hcl
//! locals { nets = merge(module.net, var.more) }
//! ids = [for net in local.nets : net.vpc_id] # an output of module.net, or a field of var.more
//! ```
//!
//! It follows the expression backwards, with the steps that are still to be taken from its value.

use std::cell::OnceCell;
use std::path::Path;

use hcl_deps_check::Analysis;
use hcl_deps_config::model::{Block, Call, Expr, Item, Key, Kind, Step, split_target};
use hcl_deps_config::project::{Directory, Project};
use hcl_deps_semantics::links::Links;
use hcl_deps_syntax::{ExprKind, Name};
use rustc_hash::FxHashMap;

use super::Use;
use crate::scoping::{Binding, Bound};

/// The functions whose result is one of their arguments, or holds their fields or elements.
const PASSING: [&str; 12] = [
    "coalesce",
    "coalescelist",
    "concat",
    "distinct",
    "merge",
    "nonsensitive",
    "sensitive",
    "slice",
    "tolist",
    "tomap",
    "toset",
    "try",
];
/// A value that is built from itself would otherwise be followed for ever.
const MOST_STEPS: usize = 16;

/// Where an expression stands.
#[derive(Clone, Copy)]
pub(super) struct Frame<'a, 'b> {
    pub directory: &'a Directory,
    pub block: &'a Block,
    pub bound: &'b [Binding<'a>],
}

impl Frame<'_, '_> {
    pub fn binding(&self, name: &str) -> Option<usize> {
        self.bound.iter().rposition(|it| it.name == name)
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Way {
    Field(Name),
    Element,
    /// Any number of steps, within a function that we do not follow.
    Lost,
}

#[derive(Clone, Default)]
struct Found<'a> {
    /// Each with whether it was reached by a way that is known.
    modules: Vec<(&'a Directory, bool)>,
    has_other: bool,
}

impl<'a> Found<'a> {
    fn other() -> Self {
        Self { modules: Vec::new(), has_other: true }
    }

    fn of_all(all: impl IntoIterator<Item = Self>) -> Self {
        let mut sum = Self::default();
        for Self { modules, has_other } in all {
            sum.modules.extend(modules);
            sum.has_other |= has_other;
        }
        sum.modules.sort_by_key(|it| (std::ptr::from_ref(it.0), it.1));
        sum.modules.dedup_by_key(|it| std::ptr::from_ref(it.0));
        sum
    }
}

type Callers<'a> = FxHashMap<&'a Path, Vec<(&'a Directory, &'a Item)>>;

pub(super) struct Origins<'a> {
    analysis: &'a Analysis,
    output: Key,
    links: OnceCell<Links>,
    callers: OnceCell<Callers<'a>>,
    known: FxHashMap<(&'a Path, Key, Vec<Way>), Found<'a>>,
}

/// The module of a call, if it has a local source.
pub(super) fn callee<'a>(project: &'a Project, call: &Item) -> Option<&'a Directory> {
    project.called_by(project.file(call.at().file).path.parent()?, call)
}

impl<'a> Origins<'a> {
    pub fn new(analysis: &'a Analysis, name: &str) -> Self {
        let (links, callers, known) = Default::default();
        Self { analysis, output: Key::named(Kind::Output, name), links, callers, known }
    }

    /// The modules whose output a step of `expr` may take.
    pub fn of_step(
        &mut self,
        frame: Frame<'a, '_>,
        expr: &'a Expr,
        step: &Step,
    ) -> Vec<(&'a Directory, Use)> {
        let (ExprKind::Traversal(_, steps) | ExprKind::Access(_, steps)) = &expr.kind else {
            return Vec::new();
        };
        let before = steps.iter().take_while(|it| !std::ptr::eq(*it, step)).count();
        let ways = match steps[..before].iter().any(Step::is_splat) {
            true => vec![Way::Element, Way::Field(self.output.name.clone())],
            false => vec![Way::Field(self.output.name.clone())],
        };
        uses(self.through_steps(frame, expr, &steps[..before], &ways))
    }

    pub fn of_field(&mut self, frame: Frame<'a, '_>, all: &'a Expr) -> Vec<(&'a Directory, Use)> {
        uses(self.follow(frame, all, &[Way::Field(self.output.name.clone())]))
    }

    /// The roots whose state a data source reads.
    pub fn producers(&self, directory: &Directory, reader: &Key) -> Vec<&'a Directory> {
        let (analysis, mut found) = (self.analysis, Vec::new());
        let links = self.links.get_or_init(|| analysis.links());
        let here = analysis.roots_reading(directory.files.first().map(|it| it.id));
        for root in here.chain(analysis.root(&directory.path)) {
            let is_reader = |&node: &_| {
                root.graph.item(node).key == *reader
                    && root.graph.scope(root.graph.scope_of(node)).path()
                        == Some(directory.path.as_os_str())
            };
            let own = links.all_of(root.path());
            let own =
                own.filter(|it| root.graph.node_with(it.read.key).as_ref().is_some_and(is_reader));
            let producers = own.flat_map(|it| it.producers.iter().flatten());
            found.extend(
                producers.filter_map(|it| Some(&**analysis.project.directory(&it.root.path)?)),
            );
        }
        found
    }

    fn follow(&mut self, frame: Frame<'a, '_>, expr: &'a Expr, ways: &[Way]) -> Found<'a> {
        let (first, rest) = match ways {
            [Way::Lost, ..] => (&Way::Lost, ways),
            [first, rest @ ..] if ways.len() <= MOST_STEPS => (first, rest),
            [_, ..] => return self.follow(frame, expr, &[Way::Lost]),
            [] => return Found::other(),
        };
        match &expr.kind {
            ExprKind::Null => Found::default(),
            ExprKind::Traversal(_, steps) | ExprKind::Access(_, steps) => {
                self.through_steps(frame, expr, steps, ways)
            }
            ExprKind::Template(parts) if parts.len() == 1 => self.each(frame, &**parts, ways),
            ExprKind::Conditional(parts) => self.each(frame, &parts[1..], ways),
            ExprKind::Tuple(parts) => self.each(frame, &**parts, rest),
            ExprKind::Object(items) => {
                let may_match = |key: &Expr| match (first, key.as_text()) {
                    (Way::Field(name), Some(key)) => name == key,
                    _ => true,
                };
                self.each(frame, items.iter().filter(|it| may_match(&it.0)).map(|it| &it.1), rest)
            }
            // Its keys may be the names of outputs.
            ExprKind::For(each) if rest.is_empty() => {
                self.follow(frame, &each.collection, &[Way::Lost])
            }
            ExprKind::For(each) => {
                let bound =
                    &Vec::from_iter(frame.bound.iter().copied().chain(Binding::of_loop(each)));
                let rest = &rest[usize::from(each.groups && rest[0] != Way::Lost)..];
                self.follow(Frame { bound, ..frame }, &each.value, rest)
            }
            ExprKind::Call(call) => self.through_function(frame, call, ways),
            _ => Found::other(),
        }
    }

    fn each(
        &mut self,
        frame: Frame<'a, '_>,
        all: impl IntoIterator<Item = &'a Expr>,
        ways: &[Way],
    ) -> Found<'a> {
        Found::of_all(all.into_iter().map(|it| self.follow(frame, it, ways)))
    }

    fn through_function(
        &mut self,
        frame: Frame<'a, '_>,
        call: &'a Call,
        ways: &[Way],
    ) -> Found<'a> {
        let after = |first: Way, rest: &[Way]| [&[first], rest].concat();
        match (call.name.as_str(), &*call.arguments) {
            (_, all) if ways[0] == Way::Lost => self.each(frame, all, ways),
            (name, [all]) if PASSING.contains(&name) && call.expands_last => {
                self.follow(frame, all, &after(Way::Element, ways))
            }
            (name, all) if PASSING.contains(&name) && !call.expands_last => {
                self.each(frame, all, ways)
            }
            ("values", [all]) => self.follow(frame, all, &after(Way::Element, &ways[1..])),
            ("one" | "element", [all, ..]) => self.follow(frame, all, &after(Way::Element, ways)),
            ("lookup", [all, key, default @ ..]) => {
                let way = key.as_text().cloned().map_or(Way::Element, Way::Field);
                Found::of_all([
                    self.follow(frame, all, &after(way, ways)),
                    self.each(frame, default, ways),
                ])
            }
            (_, all) => Found { has_other: true, ..self.each(frame, all, &[Way::Lost]) },
        }
    }

    /// `steps` are the first ones of `expr`.
    fn through_steps(
        &mut self,
        frame: Frame<'a, '_>,
        expr: &'a Expr,
        steps: &[Step],
        ways: &[Way],
    ) -> Found<'a> {
        // A splat gives a list, whose element is then taken already.
        let is_taken = steps.iter().any(Step::is_splat) && ways[0] != Way::Lost;
        let joined = |steps: &[Step]| {
            let way = |step: &Step| step.name().cloned().map_or(Way::Element, Way::Field);
            Vec::from_iter(
                steps.iter().map(way).chain(ways[usize::from(is_taken)..].iter().cloned()),
            )
        };
        let root = match &expr.kind {
            ExprKind::Traversal(root, _) => root,
            ExprKind::Access(base, _) => return self.follow(frame, base, &joined(steps)),
            _ => return Found::other(),
        };
        let (outer, collection, kind) = match frame.binding(root) {
            Some(at) => (&frame.bound[..at], frame.bound[at].collection, frame.bound[at].kind),
            None if root == "each" => (&[][..], frame.block.body.value("for_each"), Bound::Entry),
            None => {
                let Some((key, rest)) = split_target(root, steps) else { return Found::other() };
                return self.of_item(frame.directory, key, joined(rest));
            }
        };
        let ways = joined(steps);
        let rest = match (kind, &ways[..]) {
            (Bound::Value, rest) | (Bound::Entry, rest @ [Way::Lost, ..]) => rest,
            (Bound::Entry, [Way::Field(name), rest @ ..]) if name == "value" => rest,
            _ => return Found::other(),
        };
        self.each(Frame { bound: outer, ..frame }, collection, &[&[Way::Element], rest].concat())
    }

    fn of_item(&mut self, directory: &'a Directory, key: Key, ways: Vec<Way>) -> Found<'a> {
        let Some(item) = directory.own_module().get(&key) else { return Found::other() };
        let question = (&*directory.path, key, ways);
        if let Some(known) = self.known.get(&question) {
            return known.clone();
        }
        self.known.insert(question.clone(), Found::default());
        let found = self.within(directory, item, &question.2);
        self.known.insert(question, found.clone());
        found
    }

    fn within(&mut self, directory: &'a Directory, item: &'a Item, ways: &[Way]) -> Found<'a> {
        let frame = Frame { directory, block: &item.block, bound: &[] };
        fn past(count: usize, ways: &[Way]) -> &[Way] {
            &ways[ways.iter().take(count).take_while(|it| **it != Way::Lost).count()..]
        }
        let keys = usize::from(item.repeats());
        let (modules, ways) = match item.key.kind {
            Kind::Local => return self.each(frame, item.definition().map(|it| &it.value), ways),
            Kind::Output => return self.each(frame, item.body().value("value"), ways),
            Kind::Variable => return self.of_variable(frame, item, ways),
            Kind::Call => (Vec::from_iter(callee(&self.analysis.project, item)), past(keys, ways)),
            _ if item.reads_state() => (self.producers(directory, &item.key), past(keys + 1, ways)),
            _ => return Found::other(),
        };
        let other = modules.is_empty().then(Found::other);
        Found::of_all(modules.into_iter().map(|it| self.of_outputs(it, ways)).chain(other))
    }

    fn of_outputs(&mut self, module: &'a Directory, ways: &[Way]) -> Found<'a> {
        let has_it = module.own_module().find(&self.output).is_some();
        let own = |is_sure| Found {
            modules: Vec::from_iter(has_it.then_some((module, is_sure))),
            has_other: false,
        };
        let (first, rest) = match ways {
            [] => return Found::other(),
            [Way::Field(_)] => return own(true),
            [Way::Field(name), rest @ ..] => {
                return self.of_item(module, Key::named(Kind::Output, name.clone()), rest.to_vec());
            }
            [Way::Element, rest @ ..] => (Found::default(), rest),
            [Way::Lost, ..] => (own(false), ways),
        };
        let outputs = module.own_module().items_of(Kind::Output);
        Found::of_all(
            outputs.map(|it| self.of_item(module, it.key.clone(), rest.to_vec())).chain([first]),
        )
    }

    fn of_variable(&mut self, frame: Frame<'a, '_>, variable: &'a Item, ways: &[Way]) -> Found<'a> {
        let project = &self.analysis.project;
        let callers = self.callers.get_or_init(|| {
            let mut callers = Callers::default();
            for directory in project.directories() {
                for call in directory.own_module().items_of(Kind::Call) {
                    let Some(called) = callee(project, call) else { continue };
                    callers.entry(&called.path).or_default().push((directory, call));
                }
            }
            callers
        });
        let callers = callers.get(&*frame.directory.path).cloned().unwrap_or_default();
        let own = variable.input().map(|it| &it.value).or(variable.body().value("default"));
        let mut all = vec![self.each(frame, own, ways)];
        for (directory, call) in callers {
            let frame = Frame { directory, block: &call.block, bound: &[] };
            all.push(self.each(frame, call.body().value(&variable.key.name), ways));
        }
        // A type that lists the field would have to change with it.
        let is_name = |it: &Expr| it.as_text() == Some(&self.output.name);
        all.extend(
            variable.body().value("type").filter(|it| it.any(&is_name)).map(|_| Found::other()),
        );
        Found::of_all(all)
    }
}

fn uses(Found { modules, has_other }: Found<'_>) -> Vec<(&Directory, Use)> {
    let role = |is_sure| if is_sure && !has_other { Use::Plain } else { Use::Doubtful };
    modules.into_iter().map(|(module, is_sure)| (module, role(is_sure))).collect()
}
