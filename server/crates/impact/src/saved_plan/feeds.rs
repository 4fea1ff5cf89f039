//! Follows expressions back to the resources and data sources that they take values from.
//!
//! The way leads through locals, inputs, outputs and `each.value`. It keeps the names that were
//! asked for, so `local.ids.vpc` leads to that entry alone, and there to one attribute.

use std::collections::VecDeque;

use hcl_deps_config::model::{Expr, Kind, Step};
use hcl_deps_semantics::graph::{Edge, Graph, Hop, NodeId, Via};
use hcl_deps_syntax::{ExprKind, Name, StepKind};
use rustc_hash::FxHashSet;

const UNKNOWN_FUNCTIONS: [&str; 3] = ["bcrypt", "timestamp", "uuid"];
/// More names than this are dropped, so that a cycle of locals ends.
const MAX_NAMES: usize = 6;

#[derive(Default)]
pub(super) struct Feeds<'a> {
    /// The nearest come first.
    pub sources: Vec<Source<'a>>,
    /// A function that no plan knows the result of.
    pub function: Option<&'a str>,
}

pub(super) struct Source<'a> {
    /// A resource, a data source, or the stand-in for a module that is not on disk.
    pub node: NodeId,
    /// `None` where any may be meant.
    pub attribute: Option<&'a str>,
    /// From the consumer to the source.
    pub way: Vec<Hop>,
}

/// An expression whose value is wanted, or the part of it at `names`.
#[derive(Clone)]
struct Wanted<'a> {
    /// The node in whose block it is written.
    writer: NodeId,
    /// The node that gets the value: the variable for an input, and otherwise the writer.
    receiver: NodeId,
    expression: &'a Expr,
    names: Vec<&'a Name>,
    way: Vec<Hop>,
}

struct Search<'a> {
    graph: &'a Graph,
    pending: VecDeque<Wanted<'a>>,
    seen: FxHashSet<(NodeId, Vec<&'a Name>)>,
    found: Feeds<'a>,
}

pub(super) fn of<'a>(graph: &'a Graph, node: NodeId, expressions: &[&'a Expr]) -> Feeds<'a> {
    let (writer, receiver) = (node, node);
    let wanted =
        |&expression| Wanted { writer, receiver, expression, names: Vec::new(), way: Vec::new() };
    let pending = expressions.iter().map(wanted).collect();
    let mut search = Search { graph, pending, seen: FxHashSet::default(), found: Feeds::default() };
    while let Some(wanted) = search.pending.pop_front() {
        search.expression(&wanted, wanted.expression, &wanted.names);
    }
    search.found
}

impl<'a> Search<'a> {
    fn expression(&mut self, within: &Wanted<'a>, expression: &'a Expr, names: &[&'a Name]) {
        match &expression.kind {
            ExprKind::Object(entries) if !names.is_empty() => {
                let may_match = |key: &Expr| key.as_text().is_none_or(|key| key == names[0]);
                let values = entries.iter().filter(|(key, _)| may_match(key));
                return values.for_each(|(_, value)| self.expression(within, value, &names[1..]));
            }
            ExprKind::Conditional(parts) => {
                self.expression(within, &parts[0], &[]);
                return parts[1..].iter().for_each(|arm| self.expression(within, arm, names));
            }
            ExprKind::Traversal(root, steps) if root == "each" => self.each(within, steps, names),
            ExprKind::Traversal(..) => self.reference(within, expression, names),
            ExprKind::Call(call) if UNKNOWN_FUNCTIONS.contains(&call.name.as_str()) => {
                self.found.function.get_or_insert(&call.name);
            }
            _ => {}
        }
        expression.for_each_child(&mut |child| self.expression(within, child, &[]));
    }

    /// The keys are always known, so only `each.value` can bring anything.
    fn each(&mut self, within: &Wanted<'a>, steps: &'a [Step], names: &[&'a Name]) {
        let Some(each) = self.graph.item(within.writer).meta("for_each") else { return };
        let names = joined(steps, names);
        let is_own = |step: &Step| step.attribute().is_some_and(|name| name == "value");
        // A `for_each` that mentions `each` is an error, and must not be followed for ever.
        if !steps.first().is_some_and(is_own) || std::ptr::eq(within.expression, &each.value) {
            return;
        }
        // Each element of a resource is an instance, whose attributes go by the same names.
        let named = self.graph.named(self.graph.scope_of(within.writer), &each.value);
        let is_block =
            named.is_some_and(|(node, rest)| rest.is_empty() && self.has_instances(node));
        let names = if is_block { names[1..].to_vec() } else { Vec::new() };
        let (receiver, expression) = (within.writer, &each.value);
        self.pending.push_back(Wanted { receiver, expression, names, ..within.clone() });
    }

    fn has_instances(&self, node: NodeId) -> bool {
        self.graph.kind(node).has_type() || self.graph.kind(node) == Kind::Call
    }

    fn reference(&mut self, within: &Wanted<'a>, traversal: &'a Expr, names: &[&'a Name]) {
        let graph = self.graph;
        let references = &graph.item(within.writer).references;
        let index = references.iter().position(|reference| reference.at == traversal.at);
        let named = graph.named(graph.scope_of(within.writer), traversal);
        let Some((index, (node, mut steps))) = index.zip(named) else { return };
        if let [
            Step { kind: StepKind::Index(_) | StepKind::Splat | StepKind::AttributeSplat, .. },
            rest @ ..,
        ] = steps
            && self.has_instances(node)
        {
            steps = rest;
        }
        let via = match within.receiver == within.writer {
            true => Via::Reference(index as u32),
            false => Via::Input(index as u32),
        };
        let way = |node| {
            let hop = Hop { from: within.receiver, edge: Edge { node, via } };
            [&within.way[..], &[hop]].concat()
        };
        let names = joined(steps, names);
        let Some(callee) = graph.callee(node) else { return self.arrive(node, names, way(node)) };
        let outputs =
            Vec::from_iter(graph.members(callee).filter(|&n| graph.kind(n) == Kind::Output));
        let is_named = |&&output: &&NodeId| names.first() == Some(&&graph.item(output).key.name);
        match (outputs.iter().find(is_named), graph.below(node).next()) {
            (Some(&output), _) => self.arrive(output, names[1..].to_vec(), way(output)),
            (_, Some(unseen)) if graph.kind(unseen) == Kind::Unseen => {
                self.arrive(unseen, Vec::new(), way(unseen));
            }
            _ => outputs.iter().for_each(|&output| self.arrive(output, Vec::new(), way(output))),
        }
    }

    fn arrive(&mut self, node: NodeId, mut names: Vec<&'a Name>, way: Vec<Hop>) {
        let (graph, item) = (self.graph, self.graph.item(node));
        if !self.seen.insert((node, names.clone())) {
            return;
        }
        let call = graph.enclosing_calls(node).next();
        let (writer, expressions) = match (graph.kind(node), call) {
            (Kind::Local, _) => (node, Vec::from_iter(item.definition().map(|a| &a.value))),
            (Kind::Output, _) => (node, Vec::from_iter(item.body().value("value"))),
            (Kind::Variable, Some(call)) => {
                (call, Vec::from_iter(graph.item(call).body().value(&item.key.name)))
            }
            (Kind::Variable, None) => return,
            (kind, _) => {
                let attribute = names.first().map(|name| name.as_str());
                self.found.sources.push(Source { node, attribute, way: way.clone() });
                // A module that we cannot see may hand on any of its inputs.
                let Some(call) = call.filter(|_| kind == Kind::Unseen) else { return };
                names.clear();
                (call, inputs(graph, call))
            }
        };
        for expression in expressions {
            let (names, way) = (names.clone(), way.clone());
            self.pending.push_back(Wanted { writer, receiver: node, expression, names, way });
        }
    }
}

/// The expressions that a call hands to its module.
pub(super) fn inputs(graph: &Graph, call: NodeId) -> Vec<&Expr> {
    let item = graph.item(call);
    let arguments =
        item.body().attributes.iter().filter(|attribute| !item.is_meta(&attribute.name));
    arguments.map(|attribute| &attribute.value).collect()
}

/// The names that `steps` ask for, followed by `later` unless a computed step comes between.
fn joined<'a>(steps: &'a [Step], later: &[&'a Name]) -> Vec<&'a Name> {
    let name = |step: &'a Step| match &step.kind {
        StepKind::Index(key) => key.as_text(),
        _ => step.attribute(),
    };
    let mut names = Vec::from_iter(steps.iter().map_while(name));
    if names.len() == steps.len() {
        names.extend(later);
    }
    names.truncate(MAX_NAMES);
    names
}
