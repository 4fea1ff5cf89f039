//! Foresees the objects that an API deletes with a replaced parent, although the plan leaves them alone.

use std::cell::OnceCell;

use hcl_deps_config::Address;
use hcl_deps_config::model::Kind;
use hcl_deps_knowledge::Parentage;
use hcl_deps_semantics::evidence::{Terms, same_provider};
use hcl_deps_semantics::graph::{NodeId, ScopeId};
use hcl_deps_semantics::naming::{known_parents, remedy_for_child};
use hcl_deps_syntax::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::simulation::{Action, Change, ChangeId, Plan};

/// The addresses of some blocks, and what to do.
#[derive(Clone, PartialEq)]
pub(super) struct LostChildren {
    pub blocks: Vec<String>,
    pub remedy: String,
}

pub(super) struct Children<'a> {
    plan: &'a Plan<'a>,
    by_type: OnceCell<FxHashMap<&'a Name, Vec<NodeId>>>,
    changed: OnceCell<FxHashSet<&'a Address>>,
}

impl<'a> Children<'a> {
    pub fn new(plan: &'a Plan<'a>) -> Self {
        Self { plan, by_type: OnceCell::new(), changed: OnceCell::new() }
    }

    /// For the changes of one action to one block.
    pub fn lost_in(&self, ids: &[ChangeId]) -> Option<LostChildren> {
        let graph = &self.plan.now.graph;
        let changes = Vec::from_iter(ids.iter().map(|&id| &self.plan.changes[id]));
        let parent = changes[0].node.filter(|_| changes[0].action == Action::Replace)?;
        let terms = Terms::new(graph, ScopeId::ROOT);
        let mut lost = Vec::new();
        for parentage in Parentage::of_parent(graph.type_name(parent)) {
            let names = self.kept_names(parentage, &changes);
            let types =
                self.by_type().iter().filter(|it| !names.is_empty() && parentage.has_child(it.0));
            let candidates = types.flat_map(|(_, nodes)| nodes.iter().copied());
            lost.extend(
                candidates
                    .filter(|&child| self.is_lost(&terms, parentage, [child, parent], &names)),
            );
        }
        lost.sort_unstable();
        lost.dedup();
        let remedy = remedy_for_child(&terms, *lost.first()?, parent);
        Some(LostChildren { blocks: lost.iter().map(|&it| graph.address(it)).collect(), remedy })
    }

    fn by_type(&self) -> &FxHashMap<&'a Name, Vec<NodeId>> {
        self.by_type.get_or_init(|| {
            let (graph, mut all) = (&self.plan.now.graph, FxHashMap::<_, Vec<_>>::default());
            graph
                .nodes_of(Kind::Resource)
                .for_each(|it| all.entry(graph.type_name(it)).or_default().push(it));
            all
        })
    }

    /// Of the replaced instances. A new name changes the children too, which the plan then shows.
    fn kept_names(&self, parentage: &Parentage, changes: &[&Change]) -> FxHashSet<u64> {
        let kept = changes.iter().filter_map(|change| {
            let [was, is] = [(self.plan.applied?, change.applied?), (&self.plan.now, change.node?)]
                .map(|(state, node)| {
                    Some(state.arguments_at(node, &change.slot)?.field(parentage.name)?.identity())
                });
            is.filter(|_| was == is)
        });
        kept.collect()
    }

    fn is_lost(
        &self,
        terms: &Terms,
        parentage: &Parentage,
        [child, parent]: [NodeId; 2],
        names: &FxHashSet<u64>,
    ) -> bool {
        let (now, graph) = (&self.plan.now, terms.graph);
        let changed = self
            .changed
            .get_or_init(|| self.plan.changes.iter().map(|it| &it.slot.address).collect());
        let mut kept = now.slots(child).iter().filter(|slot| !changed.contains(&slot.address));
        let parents = known_parents(terms, child);
        // A name may stand within a longer value, which tells no instance from another.
        let is_referred_to = parents.iter().any(|it| it.block == graph.key(parent));
        let is_only_one = is_referred_to && now.slots(parent).len() == 1;
        (is_referred_to || (parents.is_empty() && same_provider(terms, child, parent)))
            && kept.any(|slot| {
                let held =
                    now.arguments_at(child, slot).and_then(|all| all.field(parentage.argument));
                is_only_one || held.is_some_and(|it| names.contains(&it.identity()))
            })
    }
}
