//! The objects that a resource keeps in use, so that their API refuses to delete them.
//!
//! ```hcl
//! resource "aws_lb_listener" "web" {
//!   default_action { target_group_arn = aws_lb_target_group.web.arn }
//! }
//! ```

use hcl_deps_config::model::{Expr, Kind, Role, Step};
use hcl_deps_eval::NodeKey;
use hcl_deps_knowledge::known_pairs::{KnownPair, known_pair, pairs_of_consumer};
use hcl_deps_syntax::{Anchor, ExprKind, Name};

use crate::evidence::{Term, Terms};
use crate::graph::{Graph, NodeId};
use crate::sources::{definition, output};

#[derive(Clone, Debug, PartialEq)]
pub struct Use {
    pub used: NodeKey,
    pub pair: &'static KnownPair,
    /// A dotted path.
    pub argument: Name,
    pub at: Anchor,
}

/// One for each resource that `consumer` has in an argument of a known pair.
pub fn uses_by(terms: &Terms, consumer: NodeId) -> Vec<Use> {
    let (graph, mut found) = (terms.graph, Vec::<Use>::new());
    if graph.kind(consumer) != Kind::Resource {
        return found;
    }
    let item = graph.item(consumer);
    for pair in pairs_of_consumer(&item.key.type_name) {
        let arguments = pair.arguments.iter().filter(|name| !item.ignores_changes_to(name));
        let written = arguments
            .flat_map(|&name| terms.written(consumer, name).into_iter().map(move |it| (name, it)));
        for (argument, expr) in written {
            let is_used = |&node: &NodeId| {
                graph.kind(node) == Kind::Resource
                    && known_pair(graph.type_name(node), pair.consumer) == Some(pair)
            };
            for used in
                sources(terms, consumer, expr).into_iter().filter(is_used).map(|it| graph.key(it))
            {
                if found.iter().all(|known| known.used != used) {
                    found.push(Use { used, pair, argument: argument.into(), at: expr.at });
                }
            }
        }
    }
    found
}

/// The blocks whose attributes an expression is made of. A term ends at a conditional or a splat, so
/// the parts of those are followed one by one.
pub(super) fn sources(terms: &Terms, node: NodeId, expr: &Expr) -> Vec<NodeId> {
    const MAX_FOLLOWED: usize = 200;
    let (graph, mut pending, mut found) = (terms.graph, vec![(node, expr)], Vec::new());
    for _ in 0..MAX_FOLLOWED {
        let Some((node, expr)) = pending.pop() else { break };
        let mut parts = Vec::new();
        match &expr.kind {
            ExprKind::Traversal(..) => {
                let named = graph.named(graph.scope_of(node), expr);
                found.extend(named.map(|(named, _)| named));
                terms.of(node, expr);
                found.extend(terms.take_visits().iter().map(|visit| visit.block));
                pending.extend(named.and_then(|(named, rest)| whole_value(graph, named, rest)));
            }
            ExprKind::Conditional(all) => parts.extend(match terms.of(node, &all[0]) {
                Term::Text(test) if test == "true" => &all[1..2],
                Term::Text(test) if test == "false" => &all[2..],
                _ => &all[1..],
            }),
            // These keep only some of what they are given.
            ExprKind::For(each) if each.condition.is_some() => {}
            ExprKind::Call(call) if call.name == "lookup" => {}
            _ => expr.for_each_child(&mut |child| parts.push(child)),
        }
        pending.extend(parts.into_iter().map(|part| (node, part)));
    }
    found
}

/// The expression behind a local, an input or an output that is taken whole.
fn whole_value<'a>(graph: &'a Graph, named: NodeId, rest: &[Step]) -> Option<(NodeId, &'a Expr)> {
    let defined = match rest {
        [] => named,
        [name] => output(graph, named, name.attribute()?)?,
        _ => return None,
    };
    definition(graph, defined).map(|(writer, attribute)| (writer, &attribute.value))
}

/// The `name` of a resource of a known pair, which no second object can have, if it stays the same
/// when the resource is replaced.
pub fn fixed_name(terms: &Terms, resource: NodeId) -> Option<Anchor> {
    let name = *terms.written(resource, "name").first()?;
    let term = terms.of(resource, name);
    // A suffix from `random_id` or from a hash may well change with the replacement.
    let may_change = term.any(|part| match part {
        Term::Attribute(block, ..) => terms.graph.kind(*block) != Kind::Data,
        Term::Apply(name, _) => ["md5", "sha", "uuid", "time"].iter().any(|it| name.contains(it)),
        Term::Opaque(..) => true,
        _ => false,
    });
    (!may_change && term != Term::Null).then_some(name.at)
}

/// What makes the replacement of a resource that is in use succeed.
pub fn remedy_for_replacement(
    graph: &Graph,
    used: NodeId,
    creates_first: bool,
    has_fixed_name: bool,
) -> String {
    let key = &graph.item(used).key;
    let has_prefix = graph.type_facts(used).attribute("name_prefix").is_some();
    let rename = match has_prefix {
        true => "use name_prefix instead of name",
        false => "change its name along with whatever replaces it",
    };
    match (creates_first, has_fixed_name) {
        (true, _) => rename.to_owned(),
        (false, true) => format!(
            "set create_before_destroy on {key}, and {rename}, or the new object collides with the old"
        ),
        (false, false) => format!("set create_before_destroy on {key}"),
    }
}

/// Whether `replace_triggered_by` has the user destroyed before what it uses.
pub fn is_replaced_with(graph: &Graph, user: NodeId, used: NodeId) -> bool {
    graph.references(user).any(|(it, to)| it.role == Role::ReplaceTrigger && to == Some(used))
}
