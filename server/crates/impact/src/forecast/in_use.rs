//! Foresees the replacements and removals that an API refuses, although the plan looks fine.
//!
//! ```hcl
//! resource "aws_lb_target_group" "web" { port = 8443 } # was 8080
//! resource "aws_lb_listener" "web" {                   # updated only after the old group is gone
//!   default_action { target_group_arn = aws_lb_target_group.web.arn }
//! }
//! ```

use std::cell::OnceCell;

use hcl_deps_config::model::Kind;
use hcl_deps_knowledge::known_pairs::{is_used_in_pair, known_pair};
use hcl_deps_knowledge::{covers, lists};
use hcl_deps_semantics::evidence::Terms;
use hcl_deps_semantics::graph::{NodeId, ScopeId};
use hcl_deps_semantics::naming::{Use, fixed_name, remedy_for_replacement, uses_by};
use hcl_deps_semantics::ordering::CreateFirstFlags;
use hcl_deps_semantics::wording::listed;
use rustc_hash::{FxHashMap, FxHashSet};

use super::holders::Holders;
use crate::simulation::{Action, Change, ChangeId, Plan, Reason};

/// Why the apply of a change fails, as a clause, and what to do.
#[derive(Clone, PartialEq)]
pub(super) struct Obstacle {
    pub reason: String,
    pub remedy: String,
}

pub(super) struct InUse<'a> {
    plan: &'a Plan<'a>,
    /// By the applied node of each used resource: the present nodes of its users that stay.
    users: OnceCell<FxHashMap<NodeId, Vec<NodeId>>>,
    flags: OnceCell<CreateFirstFlags>,
    holders: OnceCell<Holders>,
    applied_flags: OnceCell<CreateFirstFlags>,
}

impl<'a> InUse<'a> {
    pub fn new(plan: &'a Plan<'a>) -> Self {
        let (users, flags, holders, applied_flags) = Default::default();
        Self { plan, users, flags, holders, applied_flags }
    }

    /// `representative` stands for `all` the changes of one action to one block.
    pub fn obstacle(&self, representative: &Change, all: &[ChangeId]) -> Option<Obstacle> {
        match representative.action {
            Action::Replace => self.to_replacement(representative),
            Action::Destroy => self.to_removal(representative.applied?, all),
            _ => None,
        }
    }

    fn to_removal(&self, applied: NodeId, destructions: &[ChangeId]) -> Option<Obstacle> {
        let old = self.plan.applied?;
        let key = &old.graph.item(applied).key;
        // A removed instance takes the flag from state, so it is too late to add it in this change.
        let flags = || self.applied_flags.get_or_init(|| CreateFirstFlags::new(&old.graph));
        if !is_used_in_pair(&key.type_name) || flags().of(applied).is_some() {
            return None;
        }
        let holders = self.holders.get_or_init(|| Holders::new(self.plan, old, self.updates()));
        let certain =
            destructions.iter().map(|&id| &self.plan.changes[id]).filter(|it| it.is_certain);
        let users = holders.of(old, applied, certain.map(|it| &it.slot));
        (!users.is_empty()).then(|| Obstacle {
            reason: self.still_used_by(&users),
            remedy: format!(
                "set create_before_destroy on {key} and apply that before this change; or first \
                 apply a change that only stops using it"
            ),
        })
    }

    fn still_used_by(&self, users: &[NodeId]) -> String {
        let verb = if users.len() == 1 { "uses" } else { "use" };
        let users = listed(users.iter().map(|&user| self.plan.now.graph.address(user)), "and");
        format!("it is destroyed while {users} still {verb} it")
    }

    fn with(&self, action: Action) -> impl Iterator<Item = &'a Change> {
        self.plan.changes.iter().filter(move |it| it.action == action)
    }

    /// Those of instances that are not also replaced.
    fn updates(&self) -> impl Iterator<Item = &'a Change> {
        let replaced = FxHashSet::from_iter(self.with(Action::Replace).map(|it| &it.slot.address));
        self.with(Action::Update).filter(move |it| !replaced.contains(&it.slot.address))
    }

    fn to_replacement(&self, change: &Change) -> Option<Obstacle> {
        let graph = &self.plan.now.graph;
        let (node, applied) = change.node.zip(change.applied)?;
        is_used_in_pair(&graph.item(node).key.type_name).then_some(())?;
        let creates_first =
            self.flags.get_or_init(|| CreateFirstFlags::new(graph)).of(node).is_some();
        let keeps_name = self.keeps_name(change, node, applied);
        let reason = match creates_first {
            true => keeps_name.then(|| {
                "the new object is created first, and the old one still has its name".to_owned()
            })?,
            false => {
                self.still_used_by(self.users.get_or_init(|| self.remaining_users()).get(&applied)?)
            }
        };
        Some(Obstacle {
            reason,
            remedy: remedy_for_replacement(graph, node, creates_first, keeps_name),
        })
    }

    /// A name need be unique only within its parent, which a replacement may leave.
    fn keeps_name(&self, change: &Change, node: NodeId, applied: NodeId) -> bool {
        let (Some(old), Reason::Argument(argument)) = (self.plan.applied, &change.reason) else {
            return false;
        };
        let has_same = |name: &str| {
            let [was, is] = [(old, applied), (&self.plan.now, node)].map(|(state, node)| {
                state
                    .arguments_at(node, &change.slot)
                    .map(|all| all.field(name).map(|it| it.identity()))
            });
            was.is_some() && was == is
        };
        fixed_name(&Terms::new(&self.plan.now.graph, ScopeId::ROOT), node).is_some()
            && lists::NAME_SCOPES.iter().all(|name| name != argument && has_same(name))
    }

    /// A user that is replaced or destroyed goes before what it uses. One that holds a name has no
    /// change at all while the name stays.
    fn remaining_users(&self) -> FxHashMap<NodeId, Vec<NodeId>> {
        let (now, mut users) = (&self.plan.now, FxHashMap::<NodeId, Vec<NodeId>>::default());
        let Some(old) = self.plan.applied else { return users };
        let mut updated = FxHashMap::<NodeId, Vec<&Change>>::default();
        for (was, update) in self.updates().filter_map(|it| Some((it.applied?, it))) {
            updated.entry(was).or_default().push(update);
        }
        let gone = self
            .with(Action::Replace)
            .chain(self.with(Action::Destroy))
            .filter_map(|it| it.applied);
        let (gone, terms) = (FxHashSet::from_iter(gone), Terms::new(&old.graph, ScopeId::ROOT));
        for was in old.graph.nodes_of(Kind::Resource).filter(|&it| !old.slots(it).is_empty()) {
            let Some(user) = now.graph.node_with(old.graph.key(was)) else { continue };
            let updates = updated.get(&was).map_or(&[][..], Vec::as_slice);
            let stays = |it: &Use| {
                !updates.is_empty() || it.argument.ends_with("name") && !gone.contains(&was)
            };
            let written = uses_by(&terms, was).into_iter().filter(stays);
            let written = written.filter_map(|it| old.graph.node_with(it.used));
            let found = written.chain(updates.iter().filter_map(|it| self.replaced_within(it)));
            found.for_each(|used| users.entry(used).or_default().push(user));
        }
        users.values_mut().for_each(Vec::dedup);
        users
    }

    /// The resource whose replacement makes the argument of a known pair unknown, by whatever way.
    fn replaced_within(&self, update: &Change) -> Option<NodeId> {
        let (graph, cause) = (&self.plan.now.graph, &self.plan.changes[update.after?]);
        let Reason::Argument(path) = &update.reason else { return None };
        let type_of = |node: Option<NodeId>| Some(graph.item(node?).key.type_name.as_str());
        let pair = known_pair(type_of(cause.node)?, type_of(update.node)?)?;
        pair.arguments.iter().any(|argument| covers(path, argument)).then_some(cause.applied?)
    }
}
