//! Deletes a `null_data_source`, whose outputs are its inputs, and writes those where they are used.

use hcl_deps_config::model::{Expr, Kind};
use hcl_deps_semantics::evidence::may_be_sensitive;
use hcl_deps_semantics::graph::{Hop, NodeId, Via};
use hcl_deps_syntax::{Anchor, ExprKind};

use super::Rewrite;
use super::wrapper::can_move;
use crate::rewrite::Site;

/// Each use, with the input that it reads. `None` unless all of those are sure to be plain strings.
pub fn texts(site: Site, lookup: NodeId) -> Option<Vec<[Anchor; 2]>> {
    let (graph, item) = (site.graph(), site.graph().item(lookup));
    let is_plain = lookup == site.wait_source
        && item.key.type_name == "null_data_source"
        && item.switch().is_none()
        && item.condition().is_none()
        // Its outputs lack the marks of its inputs.
        && site.instances().all(|it| !may_be_sensitive(it.graph(), it.wait_source, Some("inputs")));
    let ExprKind::Object(inputs) = &item.body().value("inputs").filter(|_| is_plain)?.kind else {
        return None;
    };
    inputs.iter().all(|(key, _)| key.as_text().is_some()).then_some(())?;
    let is_string = |value: &&Expr| match &value.kind {
        ExprKind::Template(parts) => parts.len() > 1,
        kind => matches!(kind, ExprKind::Text(_)),
    };
    let text = |hop: Hop| {
        (graph.kind(hop.from) != Kind::Check).then_some(())?;
        let at = graph.reference(hop.from, hop.edge.via)?.at;
        let used = graph.item(graph.writer(hop)).expression_at(at)?;
        let (_, [map, key]) = graph.named(graph.scope_of(lookup), used)? else { return None };
        let key = key.name().filter(|_| map.name().is_some_and(|it| it == "outputs"))?;
        let (_, value) = inputs.iter().rfind(|it| it.0.as_text() == Some(key))?;
        let value = Some(value).filter(is_string)?;
        can_move(site.analysis.project.text(value.at)).then_some([at, value.at])
    };
    graph.hops_to(lookup).filter(|hop| hop.edge.via != Via::Member).map(text).collect()
}

impl Rewrite<'_> {
    pub fn inline(&mut self, lookup: NodeId, texts: &[[Anchor; 2]]) {
        for &[used, value] in texts {
            self.draft.replace_reference(used, &self.draft.copy(value));
        }
        self.draft.remove_block(&self.site.graph().item(lookup).block);
        let name = self.site.name(lookup);
        self.effects.push(format!("{name} is deleted, and its users have its texts themselves."));
    }
}
