//! Whether the engine may mark a value as sensitive. A rewrite that adds or drops such a mark plans
//! an update, or fails on an output.

use hcl_deps_config::model::Kind;
use hcl_deps_knowledge::lists;
use hcl_deps_syntax::ExprKind;

use crate::graph::{Graph, NodeId};
use crate::sources::{Part, Source, Trace};

/// For what goes into one top-level argument or block of a resource or lookup, or with `None` for
/// the value of a variable.
pub fn may_be_sensitive(graph: &Graph, start: NodeId, argument: Option<&str>) -> bool {
    let part = argument.map_or(Part::Value(Vec::new()), |name| Part::Argument(name.to_owned()));
    let mut trace = Trace::new(graph, [(start, part)]);
    while let Some(index) = trace.advance() {
        let Source { node, part, attribute, reader, .. } = &trace.sources[index];
        let is_marked = match part {
            // No key can be marked, but the elements of a `for_each` keep their marks.
            Part::Instances => continue,
            Part::Element(_) => false,
            Part::Argument(_) if reader.is_none() => false,
            Part::Argument(path) if !path.is_empty() => is_secret(graph, *node, Some(path)),
            _ => is_secret(graph, *node, attribute.as_deref()),
        };
        if is_marked {
            return true;
        }
        // What a lookup finds is not marked for what it searches by.
        if *part != Part::Argument(String::new()) {
            trace.follow(index);
        }
    }
    trace
        .functions
        .iter()
        .any(|&name| !hcl_deps_eval::is_pure(name) && !lists::UNKNOWN_FUNCTIONS.contains(&&**name))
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
        (Kind::Local, _) => false,
        // A whole resource, or a module that was not analysed.
        _ => true,
    }
}
