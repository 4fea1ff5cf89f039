//! What a plan does to one instance, and why.

use hcl_deps_eval::{NodeKey, UnknownCause};
use hcl_deps_semantics::graph::NodeId;
use hcl_deps_syntax::{Anchor, Name};
use rustc_hash::FxHashMap;

use super::instance::Slot;

/// In order of gravity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Action {
    /// The configuration is in error, as one that is being typed often is, so the plan fails.
    Reject,
    /// The plan fails, for an unknown `count` or `for_each`, or for `prevent_destroy`.
    Fail,
    Replace,
    Destroy,
    /// A data source that was read before is now read during apply.
    Defer,
    /// A `removed` block or `destroy = false` drops it from the state and leaves the object alone.
    Forget,
    Update,
    Import,
    Create,
}

impl Action {
    /// As JSON spells it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Reject => "reject",
            Self::Fail => "fail",
            Self::Replace => "replace",
            Self::Destroy => "destroy",
            Self::Defer => "defer",
            Self::Forget => "forget",
            Self::Update => "update",
            Self::Import => "import",
            Self::Create => "create",
        }
    }

    /// As in `aws_vpc.main is replaced`.
    pub fn participle(self) -> &'static str {
        match self {
            Self::Reject | Self::Fail => "failing",
            Self::Replace => "replaced",
            Self::Destroy => "destroyed",
            Self::Defer => "read during apply",
            Self::Forget => "dropped from the state",
            Self::Update => "updated",
            Self::Import => "imported",
            Self::Create => "created",
        }
    }

    /// Such as `will be replaced` or `may fail`.
    pub fn predicate(self, is_certain: bool) -> String {
        let will = if is_certain { "will" } else { "may" };
        match self.fails_the_plan() {
            true => format!("{will} fail"),
            false => format!("{will} be {}", self.participle()),
        }
    }

    /// Such as `aws_vpc.main will be replaced, because cidr_block changes`. The reason may be empty.
    pub fn sentence(self, subject: &str, is_certain: bool, reason: &str) -> String {
        let subject = if self.fails_the_plan() { "the plan" } else { subject };
        let because = if reason.is_empty() { "" } else { ", because " };
        format!("{subject} {}{because}{reason}", self.predicate(is_certain))
    }

    pub fn fails_the_plan(self) -> bool {
        matches!(self, Self::Reject | Self::Fail)
    }
}

/// When a block is planned if its deployment is the only one. Of several causes the earliest is told,
/// and that must not depend on what was planned ahead for other deployments.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Turn {
    /// Blocks that are gone come first.
    pub is_declared: bool,
    /// In the dependency order, or for those in the applied graph.
    pub position: usize,
}

/// An index into `Changes::all`. The cause of a change always comes before it.
pub type ChangeId = usize;

#[derive(Clone, Debug)]
pub struct Change {
    pub action: Action,
    /// In the present graph; `None` if its block is gone.
    pub node: Option<NodeId>,
    /// In the applied graph; `None` if the instance is new.
    pub applied: Option<NodeId>,
    pub slot: Slot,
    pub is_certain: bool,
    pub reason: Reason,
    /// The change that brings this one about, unless the edited values do.
    pub after: Option<ChangeId>,
}

#[derive(Clone, Debug)]
pub enum Reason {
    /// The block, or a call above it, has come or gone or has other instances.
    Instances,
    /// The argument at this dotted path has another value or, after another change, an unknown one.
    Argument(String),
    /// The entry of `replace_triggered_by` at this place.
    Trigger(Anchor),
    /// The waits of the first node reach the second, which has the change.
    Wait {
        wait_source: NodeId,
        changed: NodeId,
    },
    /// The `source` or `version` of a module from elsewhere, by that name.
    OtherRelease(&'static str),
    /// This argument of this provider, which goes into every resource's tags.
    ProviderTags(NodeId, &'static str),
    PreventDestroy,
    /// The provider block at this address, or that instance of it, is gone.
    MissingProvider(String),
    UnknownInstances,
    /// This argument of a provider is unknown.
    UnknownConnection(String),
    Error(Anchor),
    Undeclared(Anchor, String),
    /// The expression at this place reads an output of that name, which the other root lacks.
    MissingOutput(Anchor, Name),
    /// The `from` of a `moved` block, at this place, names it.
    MovedAway(Anchor),
    /// It is what `explain` asks about.
    Supposed,
}

#[derive(Clone, Default)]
pub struct Changes {
    pub all: Vec<Change>,
    /// Of the changes that are being added.
    pub(super) turn: Turn,
    by_instance: FxHashMap<NodeKey, (Turn, ChangeId)>,
}

impl Changes {
    pub(super) fn add(&mut self, change: Change) -> ChangeId {
        let id = self.all.len();
        if matches!(
            change.action,
            Action::Replace | Action::Defer | Action::Update | Action::Create
        ) {
            // An instance that stands for several may be replaced and have new siblings too.
            self.by_instance.entry(change.slot.address.key()).or_insert((self.turn, id));
        }
        self.all.push(change);
        id
    }

    /// A change that makes a value unknown: a certain one if there is any, else the first.
    pub(super) fn behind(&self, cause: &UnknownCause) -> Option<ChangeId> {
        let ids = cause.events().iter().filter_map(|event| self.by_instance.get(&event.subject()));
        ids.copied().min_by_key(|&(turn, id)| (!self.all[id].is_certain, turn, id)).map(|it| it.1)
    }
}
