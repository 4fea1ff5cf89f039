//! Whether the engine may mark a value as sensitive. A rewrite that adds or drops such a mark plans
//! an update, or fails on an output.

use hcl_deps_config::model::{Expr, Kind, Role};
use hcl_deps_syntax::{ExprKind, Name};
use rustc_hash::FxHashSet;

use crate::graph::{Graph, NodeId, Via};

/// For what goes into one top-level argument or block of a resource or lookup, or with `None` for
/// the value of a variable.
pub fn may_be_sensitive(graph: &Graph, start: NodeId, argument: Option<&str>) -> bool {
    let mut pending = vec![(start, argument.map(Name::from))];
    let mut seen = FxHashSet::default();
    while let Some((node, member)) = pending.pop() {
        // The output of a `terraform_data` is its input.
        let is_echo = graph.item(node).key.type_name == "terraform_data"
            && member.as_deref() == Some("output");
        let member = if is_echo { Some("input".into()) } else { member };
        let is_given = node == start && argument.is_some() && member.as_deref() == argument;
        if !is_given && is_secret(graph, node, member.as_deref()) {
            return true;
        }
        let (writer, values) = written(graph, node, member.as_deref());
        if values.iter().any(|value| holds(value, &is_sensitive_call)) {
            return true;
        }
        let mut follow = |next: NodeId, attribute: Option<Name>| {
            let step = (next, attribute.filter(|_| graph.kind(next).has_type()));
            pending.extend(Some(step).filter(|step| seen.insert(step.clone())));
        };
        // The elements of a `for_each` keep their marks in `each.value`.
        if values.iter().any(|value| holds(value, &is_each_value)) {
            let collection = graph.item(writer).repetition();
            if collection.is_some_and(|each| holds(&each.value, &is_sensitive_call)) {
                return true;
            }
            for edge in graph.dependencies(writer) {
                let used = graph.reference(writer, edge.via);
                if let Some(reference) = used.filter(|used| used.role == Role::Instances) {
                    follow(edge.node, reference.attribute.clone());
                }
            }
        }
        for edge in graph.dependencies(node) {
            match graph.reference(node, edge.via) {
                Some(reference) if member.as_ref().is_some_and(|m| *m != reference.member) => {}
                Some(reference) if reference.role == Role::Argument => {
                    follow(edge.node, reference.attribute.clone());
                }
                None if edge.via == Via::Member
                    && matches!(graph.kind(edge.node), Kind::Output | Kind::Unseen) =>
                {
                    follow(edge.node, None);
                }
                _ => {}
            }
        }
    }
    false
}

fn is_secret(graph: &Graph, node: NodeId, member: Option<&str>) -> bool {
    let (kind, item) = (graph.kind(node), graph.item(node));
    match (kind, member) {
        (Kind::Resource | Kind::Data, Some(name)) => {
            let known = graph.type_facts(node).attribute(name);
            known.map_or(name != "id", |attribute| attribute.sensitive)
        }
        (Kind::Variable | Kind::Output, _) => {
            item.meta("sensitive").is_some_and(|flag| flag.value.kind != ExprKind::Bool(false))
        }
        (Kind::Local | Kind::CallEnd, _) => false,
        // A whole resource, or a module that was not analysed.
        _ => true,
    }
}

/// The block in which a value is written, and its expressions.
fn written<'a>(graph: &'a Graph, node: NodeId, member: Option<&str>) -> (NodeId, Vec<&'a Expr>) {
    let item = graph.item(node);
    let (writer, name) = match (graph.kind(node), graph.enclosing_calls(node).next()) {
        (Kind::Variable, Some(call)) => (call, item.key.name.as_str()),
        (Kind::Local, _) => (node, item.key.name.as_str()),
        _ => (node, member.unwrap_or("value")),
    };
    let body = graph.item(writer).body();
    let nested = body.blocks.iter().filter(|block| block.kind == name);
    let nested = nested.flat_map(|block| &block.body.attributes).map(|each| &each.value);
    (writer, body.value(name).into_iter().chain(nested).collect())
}

fn holds(expr: &Expr, is_it: &dyn Fn(&Expr) -> bool) -> bool {
    let mut found = is_it(expr);
    expr.for_each_child(&mut |child| found = found || holds(child, is_it));
    found
}

fn is_sensitive_call(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Call(call) if call.name == "sensitive")
}

fn is_each_value(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Traversal(root, steps)
        if root == "each" && steps.first().and_then(|step| step.attribute()).is_none_or(|name| name != "key"))
}
