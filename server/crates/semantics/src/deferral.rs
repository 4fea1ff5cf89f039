//! A deferral is one cause of deferred reads, with all that follows from it.

use hcl_deps_config::model::Kind;
use hcl_deps_config::project::Access;
use hcl_deps_syntax::Anchor;
use rayon::prelude::*;

use crate::flow::{Effects, Flow, Harm};
use crate::graph::{Graph, NodeId};
use crate::waits::gates::is_gate_of;
use crate::waits::{Wait, WaitKind, Waits, reads_of};
use crate::wording::listed;

/// The causes of one root share this many effects, since each may reach all that follows it ...
const MAX_EFFECTS: usize = 400_000;
/// ... but each gets at least this many.
const MIN_EFFECTS_EACH: usize = 50;

#[derive(Clone, Debug)]
pub struct Deferral {
    /// The call or data source that is the cause.
    pub wait_source: NodeId,
    /// Its waits that can fire, each with its nearest trigger. The first is the one to blame.
    pub waits: Vec<(Wait, NodeId)>,
    /// The live data sources that it defers.
    pub reads: Vec<NodeId>,
    pub effects: Effects,
}

impl Deferral {
    /// In node order.
    pub(crate) fn all(graph: &Graph, waits: &Waits, flow: &Flow) -> Vec<Self> {
        let of_wait_source = |wait_source| {
            let fired = |&wait| Some((wait, flow.trigger(&wait)?));
            let waits: Vec<_> = waits.held_by(wait_source).iter().filter_map(fired).collect();
            waits.first()?;
            let mut reads = reads_of(graph, wait_source);
            reads.retain(|&read| flow.is_live(read));
            reads.first()?;
            Some(Self { wait_source, waits, reads, effects: Effects::default() })
        };
        let wait_sources =
            graph.nodes().filter(|&node| matches!(graph.kind(node), Kind::Data | Kind::Call));
        let mut all: Vec<Self> = wait_sources.filter_map(of_wait_source).collect();
        let limit = (MAX_EFFECTS / all.len().max(1)).max(MIN_EFFECTS_EACH);
        all.par_iter_mut().for_each(|deferral| {
            deferral.effects = flow.effects_up_to(graph, deferral.reads.iter().copied(), limit);
            // A gate has changes only when the lookup's result is due to change anyway.
            if deferral.is_gated(graph) {
                deferral.effects.all.retain(|effect| effect.harm == Harm::InstancesUnknown);
            }
        });
        all
    }

    /// What can be said of one wait that a change to `trigger` fires, without its reads.
    pub fn of_wait(wait: Wait, trigger: NodeId) -> Self {
        let (waits, reads) = (vec![(wait, trigger)], Vec::new());
        Self { wait_source: wait.wait_source, waits, reads, effects: Effects::default() }
    }

    /// The reads outside a call that wait with it, because they refer to the whole module.
    pub fn outside_reads(&self, graph: &Graph) -> impl Iterator<Item = NodeId> {
        self.reads.iter().copied().filter(|&read| !graph.is_within(read, self.wait_source))
    }

    /// Whether it is a lookup that waits for nothing but its gate.
    pub fn is_gated(&self, graph: &Graph) -> bool {
        let is_on_gate = |(wait, _): &(Wait, NodeId)| {
            !wait.transitive && is_gate_of(graph, wait.edge.node, self.wait_source)
        };
        self.waits.iter().all(is_on_gate)
    }

    /// Whether it is an archive that waits for what builds its content, and harms nothing by that.
    pub fn packs_a_build(&self, graph: &Graph) -> bool {
        let builds = |(wait, _): &(Wait, NodeId)| {
            let item = graph.item(wait.edge.node);
            item.creation_provisioners().next().is_some()
                || item.key.type_name.starts_with("local_")
        };
        graph.item(self.wait_source).key.type_name == "archive_file"
            && self.waits.iter().all(builds)
            && self.effects.harmful().next().is_none()
    }

    pub fn reason(&self) -> WaitKind {
        self.waits[0].0.reason
    }

    /// The waits of that kind, each with its trigger.
    pub fn blamed(&self) -> impl Iterator<Item = &(Wait, NodeId)> {
        self.waits.iter().filter(|(wait, _)| wait.reason == self.reason())
    }

    /// The `depends_on`, reference or condition that is to blame.
    pub fn at(&self, graph: &Graph) -> Anchor {
        let item = graph.item(self.wait_source);
        let at = match self.reason() {
            WaitKind::DependsOn => item.depends_on().map(|attribute| attribute.at),
            WaitKind::Reference => Some(graph.edge_anchor(self.wait_source, self.waits[0].0.edge)),
            WaitKind::Condition => item.condition().map(|block| block.header),
        };
        at.unwrap_or(item.header())
    }

    /// The ephemeral resource for which OpenTofu defers the reads on every plan.
    pub(crate) fn ephemeral(&self, graph: &Graph) -> Option<NodeId> {
        self.waits.iter().map(|it| it.1).find(|&trigger| graph.kind(trigger) == Kind::Ephemeral)
    }

    /// What the reads wait for, as a user would name it: the module that an entry names, and
    /// otherwise the nearest resource that has instances.
    fn awaited(&self, graph: &Graph) -> impl Iterator<Item = NodeId> {
        self.blamed().map(|&(wait, trigger)| match graph.kind(wait.edge.node) {
            Kind::CallEnd => graph.declared(wait.edge.node),
            _ => graph.declared(trigger),
        })
    }

    fn awaited_names(&self, graph: &Graph, conjunction: &str) -> String {
        listed(self.awaited(graph).map(|node| self.name(graph, node)), conjunction)
    }

    /// A node as the wait source's own module writes it, so that every call of that module reads alike.
    pub fn name(&self, graph: &Graph, node: NodeId) -> String {
        graph.address_in(graph.scope_of(self.wait_source), node)
    }

    /// `any change in module.vpc`, as the subject of a sentence.
    pub fn occasion(&self, graph: &Graph) -> String {
        if self.ephemeral(graph).is_some() {
            return "every OpenTofu plan".to_owned();
        }
        let is_call = self.awaited(graph).next().is_some_and(|it| graph.kind(it) == Kind::Call);
        let preposition = if is_call { "in" } else { "to" };
        format!("any change {preposition} {}", self.awaited_names(graph, "or"))
    }

    /// `when module.vpc has changes`, as the end of a sentence.
    pub fn condition(&self, graph: &Graph) -> String {
        match self.ephemeral(graph) {
            Some(it) => format!("on every plan, because of {}", self.name(graph, it)),
            None => format!("when {} has changes", self.awaited_names(graph, "or")),
        }
    }

    /// Whether the cause is written where the user cannot mend it.
    pub fn is_downloaded(&self, graph: &Graph) -> bool {
        graph.access(self.wait_source) == Access::Downloaded
    }

    /// What to do about it.
    pub fn help(&self, graph: &Graph) -> String {
        let sources = self.awaited_names(graph, "and");
        match (self.reason(), graph.kind(self.wait_source)) {
            _ if self.is_gated(graph) => format!("nothing: {sources} is the lookup's gate"),
            _ if self.packs_a_build(graph) => format!("nothing: the archive must follow {sources}"),
            _ if self.is_downloaded(graph) => {
                let targets =
                    self.awaited(graph).map(|it| format!("-target={}", graph.address(it)));
                format!(
                    "the cause is in a downloaded module: apply such a change alone first, with {}; to be rid of it, take another release of the module or a copy of your own",
                    listed(targets, "or")
                )
            }
            (WaitKind::DependsOn, _)
                if self.effects.of(Harm::InstancesUnknown).next().is_some() =>
            {
                format!("read the lookups at plan, and make only resources wait for {sources}")
            }
            (WaitKind::DependsOn, Kind::Call) => {
                format!("make only the module's resources wait for {sources}, not its lookups")
            }
            (WaitKind::DependsOn, _) => {
                format!("make the lookup wait for what it finds, not for every change to {sources}")
            }
            (WaitKind::Reference, _) => format!(
                "use the attributes of {sources} directly, or pass the value through a local: \
                 then only an unknown value defers the read"
            ),
            (WaitKind::Condition, _) => String::from(
                "a condition makes a read wait for everything upstream: move it to the resource \
                 that uses the result, or to a check block",
            ),
        }
    }
}
