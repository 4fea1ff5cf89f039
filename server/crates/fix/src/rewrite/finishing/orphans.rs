//! Removes the locals and inputs that only served what a rewrite has deleted.

use hcl_deps_check::Analysis;
use hcl_deps_config::model::Kind;
use hcl_deps_semantics::graph::{Graph, NodeId};
use hcl_deps_semantics::ordering::outward;

use crate::Draft;
use crate::rewrite::Site;
use crate::rewrite::proof::callers;
use crate::rewrite::site::{instances_of, uses};

/// One round: removing an orphan may leave another. `lookups` are nodes of the site's own graph.
pub fn remove<'a>(site: Site, lookups: &[NodeId], after: &'a Analysis) -> Draft<'a> {
    let (old, mut draft) = (site.graph(), Draft::new(&after.project));
    let Some(new) = after.root(site.root.path()).map(|root| &root.graph) else { return draft };
    // The variables of the wait source's own module are its callers' business.
    let may_go = |node: NodeId| match old.kind(node) {
        Kind::Local => true,
        Kind::Variable => old.is_below(node, site.wait_source),
        _ => false,
    };
    let is_used = |graph, node| uses(graph, node).next().is_some();
    let served =
        outward(old, lookups.iter().copied(), Graph::dependencies, may_go).filter(|&n| may_go(n));
    for node in served.filter_map(|node| new.node_with(old.key(node))).filter(|&n| !is_used(new, n))
    {
        let item = new.item(node);
        let instances = || instances_of(after, item);
        if instances().any(|(root, same)| is_used(&root.graph, same)) {
            continue;
        }
        match (new.kind(node), new.enclosing_calls(node).next()) {
            (Kind::Local, _) => {
                let file = after.project.file(item.at().file);
                let block = file.blocks.iter().find(|block| block.at == draft.span(item.block.at));
                match block.is_some_and(|block| block.attributes.len() == 1) {
                    true => draft.remove_block(&item.block),
                    false => draft.remove_with_comments(item.at()),
                }
            }
            // A validation still guards the caller's value.
            (_, Some(call))
                if item.body().blocks.is_empty()
                    && callers::check_owned(after, new, call).is_ok() =>
            {
                draft.remove_block(&item.block);
                for (root, same) in instances() {
                    let call = root.graph.enclosing_calls(same).next();
                    let input = call.and_then(|call| root.graph.item(call).meta(&item.key.name));
                    input.into_iter().for_each(|input| draft.remove_with_comments(input.at));
                }
            }
            _ => {}
        }
    }
    draft
}
