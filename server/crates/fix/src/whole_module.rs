//! A new output changes the value of its module, and so whatever takes that value whole.
//!
//! ```hcl
//! ids      = [for each in module.network : each.id] # picks an output, and stays the same
//! input    = jsonencode(module.network)             # changes
//! for_each = module.network                         # gains an instance, if the call is single
//! ```
//!
//! The module's value is followed through locals, inputs and outputs. Any use that is not known to
//! pick an output counts as taking it whole.

use hcl_deps_config::model::{Body, Call, Expr, For, Kind, Role, Step, split_target};
use hcl_deps_semantics::graph::{Graph, Hop, NodeId, ScopeId, Via};
use hcl_deps_syntax::{Anchor, BinaryOperator, ExprKind, Name};
use rustc_hash::FxHashSet;

use super::comparison::Comparison;
use super::{Refusal, refuse};

/// How many collections lie around the module's outputs in a value; `None` if it does not hold them.
type Depth = Option<u8>;

/// The outputs are used as a whole.
struct TakenWhole;

/// Deeper than this, a value is no longer followed.
const MAX_DEPTH: u8 = 8;

/// The calls whose modules have gained an output, as nodes of the old graph.
pub(super) fn calls_with_new_outputs(comparison: &Comparison) -> Vec<NodeId> {
    let Comparison { old, new, .. } = *comparison;
    let outputs = |graph: &Graph, end| {
        graph.members(graph.scope_of(end)).filter(|&node| graph.kind(node) == Kind::Output).count()
    };
    let ends = comparison.pairs().filter(|&(node, _)| old.kind(node) == Kind::CallEnd);
    let grown = ends.filter(|&(before, after)| outputs(new, after) > outputs(old, before));
    grown.map(|(before, _)| old.declared(before)).collect()
}

pub(super) fn check_new_outputs(comparison: &Comparison) -> Result<(), Refusal> {
    let (graph, new) = (comparison.old, comparison.new);
    for call in calls_with_new_outputs(comparison) {
        let Some(callee) = comparison.successor(call).and_then(|same| new.callee(same)) else {
            continue;
        };
        let is_new = |&output: &NodeId| graph.node_with(new.key(output)).is_none();
        let mut outputs =
            new.members(callee).filter(|&node| new.kind(node) == Kind::Output).filter(is_new);
        let is_sensitive = outputs.any(|output| new.item(output).meta("sensitive").is_some());
        if let Some(user) = whole_user(graph, call, is_sensitive) {
            let (module, user) = (graph.address(call), graph.address(user));
            refuse!("{user} takes all of {module} as a value, which a new output would change");
        }
    }
    Ok(())
}

/// An output of the root may show one more value, but fails on a sensitive one.
fn whole_user(graph: &Graph, call: NodeId, is_sensitive: bool) -> Option<NodeId> {
    let end = graph.end(graph.callee(call)?)?;
    let mut pending = vec![(end, u8::from(graph.item(call).repeats()))];
    let mut seen = FxHashSet::default();
    while let Some((holder, depth)) = pending.pop() {
        for &edge in graph.dependents(holder) {
            let user = edge.node;
            // An output that holds the value is a part of its own module's value.
            if edge.via == Via::Member && graph.kind(holder) == Kind::Output {
                let around = 1 + u8::from(graph.item(user).repeats());
                pending.extend(Some((user, depth + around)).filter(|next| seen.insert(*next)));
            }
            let reference = graph.reference(user, edge.via);
            let Some(reference) = reference.filter(|used| used.role != Role::DependsOn) else {
                continue;
            };
            // A reference to one output takes the steps that lead to it.
            let depth = match graph.kind(holder) {
                Kind::Output => {
                    depth
                        + 1
                        + u8::from(graph.item(graph.scope(graph.scope_of(holder)).call?).repeats())
                }
                _ => depth,
            };
            let writer = graph.writer(Hop { from: user, edge });
            let mut walk = Walk { reference: reference.at, depth, names: Vec::new() };
            match walk.block(graph, writer, user) {
                Ok(None) => {}
                Ok(Some(_)) if is_sensitive && is_shown(graph, user) => return Some(writer),
                Ok(Some(held)) if held < MAX_DEPTH => {
                    pending.extend(Some((user, held)).filter(|next| seen.insert(*next)));
                }
                _ => return Some(writer),
            }
        }
    }
    None
}

fn is_shown(graph: &Graph, node: NodeId) -> bool {
    graph.kind(node) == Kind::Output
        && graph.scope_of(node) == ScopeId::ROOT
        && graph.item(node).meta("sensitive").is_none()
}

/// Follows one reference through the block that holds it.
struct Walk {
    reference: Anchor,
    depth: u8,
    /// The names that `for` expressions and `each.value` bind; the last of a name counts.
    names: Vec<(Name, Depth)>,
}

impl Walk {
    /// The depth in the value of `user`, which is a local, output or variable if there is any.
    fn block(&mut self, graph: &Graph, writer: NodeId, user: NodeId) -> Result<Depth, TakenWhole> {
        let (item, own) = (graph.item(writer), graph.item(user));
        let value = match graph.kind(user) {
            Kind::Local => own.definition(),
            Kind::Output => own.meta("value"),
            Kind::Variable => item.meta(&own.key.name).filter(|_| writer != user),
            _ => None,
        };
        if let Some(value) = value {
            let held = self.expression(&value.value)?;
            // A map or list of strings could not take an output of another type.
            let kind = own.meta("type").map(|kind| kind.value.to_string());
            let takes_more = kind.is_none_or(|kind| kind == "any" || kind.contains("object("));
            return if held.is_none() || takes_more { Ok(held) } else { Err(TakenWhole) };
        }
        if let Some(instances) = item.repetition() {
            let element = element_of(self.expression(&instances.value)?)?;
            // `each` is an object around the element.
            self.names.push(("each".into(), element.map(|depth| depth + 1)));
        }
        self.body(item.body(), item.repetition().map(|instances| instances.at)).map(|()| None)
    }

    fn body(&mut self, body: &Body, skipped: Option<Anchor>) -> Result<(), TakenWhole> {
        for attribute in &body.attributes {
            if Some(attribute.at) != skipped && attribute.name != "depends_on" {
                self.none(&attribute.value)?;
            }
        }
        body.blocks.iter().try_for_each(|block| self.body(&block.body, None))
    }

    fn none(&mut self, expr: &Expr) -> Result<(), TakenWhole> {
        self.expression(expr)?.map_or(Ok(()), |_| Err(TakenWhole))
    }

    fn expression(&mut self, expr: &Expr) -> Result<Depth, TakenWhole> {
        let around = |depth: Depth| depth.map(|depth| depth + 1);
        match &expr.kind {
            ExprKind::Traversal(root, steps) if expr.at == self.reference => {
                let rest = split_target(root, steps).map_or(&[][..], |(_, rest)| rest);
                self.steps(Some(self.depth), rest)
            }
            ExprKind::Traversal(root, steps) => {
                let is_key = root == "each"
                    && steps.first().and_then(Step::attribute).is_some_and(|name| name == "key");
                let bound = self.names.iter().rfind(|(name, _)| name == root && !is_key);
                self.steps(bound.and_then(|(_, depth)| *depth), steps)
            }
            ExprKind::Access(base, steps) => {
                match (base.elements(), steps.first().and_then(Step::key)) {
                    // `[value, module.upstream][0]` only orders.
                    ([first, ..], Some(Expr { kind: ExprKind::Number(0.0), .. })) => {
                        let depth = self.expression(first)?;
                        self.steps(depth, &steps[1..])
                    }
                    _ => {
                        let depth = self.expression(base)?;
                        self.steps(depth, steps)
                    }
                }
            }
            ExprKind::Tuple(items) => self.common(items.iter()).map(around),
            ExprKind::Object(items) => {
                items.iter().try_for_each(|(key, _)| self.none(key))?;
                self.common(items.iter().map(|(_, value)| value)).map(around)
            }
            ExprKind::Call(call) => self.call(call),
            ExprKind::For(each) => self.repeated(each).map(around),
            ExprKind::Binary(BinaryOperator::Equal | BinaryOperator::NotEqual, operands)
                if operands[1].kind == ExprKind::Null =>
            {
                self.expression(&operands[0]).map(|_| None)
            }
            _ => {
                let mut children = Vec::new();
                expr.for_each_child(&mut |child| children.push(child));
                children.into_iter().try_for_each(|child| self.none(child)).map(|()| None)
            }
        }
    }

    /// The depth in those of the expressions that hold the outputs, which must agree.
    fn common<'e>(&mut self, all: impl Iterator<Item = &'e Expr>) -> Result<Depth, TakenWhole> {
        let mut common = None;
        for expr in all {
            match (self.expression(expr)?, common) {
                (Some(own), Some(other)) if own != other => return Err(TakenWhole),
                (own, _) => common = own.or(common),
            }
        }
        Ok(common)
    }

    fn steps(&mut self, mut depth: Depth, steps: &[Step]) -> Result<Depth, TakenWhole> {
        let mut splats = 0;
        for step in steps {
            step.key().map_or(Ok(()), |key| self.none(key))?;
            let is_splat = step.is_splat();
            splats += u8::from(is_splat);
            depth = depth.and_then(|depth| depth.checked_sub(1).or(is_splat.then_some(0)));
        }
        Ok(depth.map(|depth| depth + splats))
    }

    fn call(&mut self, call: &Call) -> Result<Depth, TakenWhole> {
        let Some(depth) = self.common(call.arguments.iter())? else { return Ok(None) };
        match (call.name.as_str(), depth.checked_sub(u8::from(call.expands_last))) {
            ("can", _) | ("keys" | "length", Some(1..)) => Ok(None),
            ("try" | "coalesce" | "sensitive" | "nonsensitive", Some(depth))
            | ("concat" | "merge" | "tolist" | "tomap" | "values", Some(depth @ 1..)) => {
                Ok(Some(depth))
            }
            ("element" | "lookup" | "one", Some(depth)) => Ok(depth.checked_sub(1)),
            _ => Err(TakenWhole),
        }
    }

    fn repeated(&mut self, each: &For) -> Result<Depth, TakenWhole> {
        let (element, outer) = (element_of(self.expression(&each.collection)?)?, self.names.len());
        self.names.extend(each.key_name.iter().map(|name| (name.clone(), None)));
        self.names.push((each.value_name.clone(), element));
        each.key.iter().chain(&each.condition).try_for_each(|expr| self.none(expr))?;
        let value = self.expression(&each.value)?;
        self.names.truncate(outer);
        Ok(value.map(|depth| depth + u8::from(each.groups)))
    }
}

/// Running over the outputs themselves meets the new one too.
fn element_of(collection: Depth) -> Result<Depth, TakenWhole> {
    collection.map(|depth| depth.checked_sub(1).ok_or(TakenWhole)).transpose()
}
