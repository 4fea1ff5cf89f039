//! Has a child replaced whenever its parent is.

use hcl_deps_check::Awaited;
use hcl_deps_config::model::Expr;
use hcl_deps_knowledge::lookups::{self, Handle};
use hcl_deps_semantics::graph::{Graph, NodeId};
use hcl_deps_syntax::ExprKind;

use super::{Draft, Proposal, Refusal, Safety, Subject, refuse};

pub fn proposal<'a>(subject: Subject<'a>, awaited: &Awaited) -> Proposal<'a> {
    let Subject { project, graph, block, .. } = subject;
    let (child, parent) = (graph.item(block), graph.item(awaited.block));
    let (mut draft, written) = (Draft::new(project), child.expression_at(awaited.at));
    let instance = match instance(graph, block, awaited.block, written) {
        Ok(instance) => instance,
        Err(refusal) => return Proposal::new("", Safety::Unsafe, Err(refusal)),
    };
    let (id, text) = (format!("{instance}.id"), written.map(Expr::to_string));
    let title = match lookups::handle(&parent.key.type_name) {
        Some(Handle::Name(name)) if text == Some(format!("{instance}.{name}")) => {
            draft.replace(awaited.at, &id);
            format!("Use {id}, which is the same name")
        }
        _ => {
            match child.lifecycle("replace_triggered_by") {
                Some(triggers) => draft.add_entries(&triggers.value, std::slice::from_ref(&id)),
                None => draft.add_to_lifecycle(child, &format!("replace_triggered_by = [{id}]")),
            }
            format!("Add {id} to replace_triggered_by")
        }
    };
    let mut proposal = Proposal::new(title, Safety::Unsafe, Ok(draft));
    proposal
        .fix
        .effects
        .push(format!("A plan that replaces {} now makes {} again.", parent.key, child.key));
    // The new reference may repeat an entry.
    proposal.tolerates.push(hcl_deps_config::Code::RedundantDependsOn);
    proposal
}

/// The parent as a trigger may name it: with a constant key or the child's own.
fn instance(
    graph: &Graph,
    child: NodeId,
    parent: NodeId,
    written: Option<&Expr>,
) -> Result<String, Refusal> {
    let key = &graph.item(parent).key;
    if graph.scope_of(child) != graph.scope_of(parent) {
        refuse!("{} is in another module, which a trigger cannot name", graph.address(parent));
    }
    if graph.item(parent).switch().is_none() {
        return Ok(key.to_string());
    }
    let named = written.and_then(|it| graph.named(graph.scope_of(child), it));
    let index = named.filter(|it| it.0 == parent).and_then(|(_, steps)| steps.first()?.key());
    let is_allowed = |index: &&Expr| {
        matches!(index.kind, ExprKind::Number(_) | ExprKind::Text(_))
            || matches!(&*index.to_string(), "each.key" | "count.index")
    };
    match index.filter(is_allowed) {
        Some(index) => Ok(format!("{key}[{index}]")),
        None => refuse!(
            "a trigger can pick an instance of {key} only by a constant or by the child's own key"
        ),
    }
}
