//! The chains that involve a block: a change, the `depends_on` that waits for it, the read that
//! is deferred, and the harm that follows.

use std::borrow::Cow;

use fixedbitset::FixedBitSet;
use hcl_deps_check::Root;
use hcl_deps_config::model::Kind;
use hcl_deps_semantics::deferral::Deferral;
use hcl_deps_semantics::flow::{Effect, Effects, Harm};
use hcl_deps_semantics::graph::{Graph, NodeId};
use hcl_deps_semantics::waits::{Wait, WaitKind};
use hcl_deps_semantics::wording::counted;
use rustc_hash::FxHashMap;

use super::{Link, LinkKind, Part, Role};

/// A longer run of replacements that cause each other is drawn without its beginning.
const MAX_KNOCK_ONS: usize = 3;

#[derive(Default)]
pub(super) struct Chains {
    pub parts: FxHashMap<NodeId, Part>,
    pub links: Vec<Link>,
    pub has_more: bool,
}

/// Adds whole chains, worst first and taking the causes in turn, while they fit in `budget` blocks.
pub(super) fn involving(root: &Root, focus: NodeId, budget: usize) -> Chains {
    let subject = Subject { root, focus, downstream: root.downstream_of(focus) };
    let mut explanations: Vec<Explanation> =
        root.deferrals.iter().filter_map(|d| subject.explanation(d)).collect();
    explanations.sort_by_key(|explanation| (explanation.is_remote, !explanation.is_harmful()));
    let mut ends: Vec<_> = (explanations.iter())
        .flat_map(|explanation| {
            explanation.ends().enumerate().map(move |(turn, s)| (turn, explanation, s))
        })
        .collect();
    ends.sort_by_key(|&(turn, explanation, end)| {
        let is_elsewhere = explanation.deferral.wait_source != focus;
        // The focus's own finding comes first, even where another is worse.
        (is_elsewhere || turn > 0, explanation.is_remote, !end.is_harmful(), is_elsewhere, turn)
    });

    let mut chains = Chains::default();
    for (_, explanation, end) in ends {
        if !chains.add_within(explanation.chain(&root.graph, end), budget) {
            break;
        }
    }
    chains
}

impl Chains {
    /// False if it would take more than `budget` blocks in all. The first chain always fits.
    pub fn add_within(&mut self, chain: Self, budget: usize) -> bool {
        let added = chain.parts.keys().filter(|node| !self.parts.contains_key(node)).count();
        if !self.parts.is_empty() && self.parts.len() + added > budget {
            self.has_more = true;
            return false;
        }
        self.links.extend(chain.links);
        chain.parts.into_iter().for_each(|(node, it)| self.set_role(node, it.role, it.detail));
        true
    }

    pub fn set_role(&mut self, node: NodeId, role: Role, detail: String) {
        if self.parts.get(&node).is_none_or(|part| part.role < role) {
            self.parts.insert(node, Part { role, detail });
        }
    }

    fn add_trigger(&mut self, graph: &Graph, wait: &Wait, trigger: NodeId) {
        let named = graph.declared(wait.edge.node);
        let (name, trigger) = (&graph.item(named).key, graph.declared(trigger));
        let detail = match graph.kind(trigger) {
            Kind::Ephemeral => "on every plan".to_owned(),
            _ if graph.is_below(trigger, named) && graph.kind(wait.edge.node) == Kind::CallEnd => {
                match graph.enclosing_calls(trigger).next() == Some(named) {
                    true => "any change in this module".to_owned(),
                    false => format!("any change in {name}"),
                }
            }
            _ => "any change".to_owned(),
        };
        self.set_role(trigger, Role::Trigger, detail);
        let (kind, word) = match wait.reason {
            WaitKind::DependsOn => (LinkKind::DependsOn, "depends_on"),
            WaitKind::Reference => (LinkKind::Reference, "reference"),
            WaitKind::Condition => (LinkKind::Reference, "condition"),
        };
        let is_direct = graph.is_within(trigger, named);
        let label = Some(if is_direct { word.to_owned() } else { format!("{word}, indirect") });
        let at = graph.edge_anchor(wait.wait_source, wait.edge);
        let (from, to) = (wait.wait_source, trigger);
        self.links.push(Link { from, to, kind, at, label, in_chain: true });
    }

    fn add_read(&mut self, graph: &Graph, deferral: &Deferral, read: NodeId) {
        self.set_role(read, Role::Deferred, "read deferred until apply".to_owned());
        if read != deferral.wait_source {
            let mut detail = format!("defers {}", counted(deferral.reads.len(), "read"));
            if let replaced @ 1.. = deferral.effects.of(Harm::Replaced).count() {
                detail += &format!(", may replace {replaced}");
            }
            self.set_role(deferral.wait_source, Role::Cause, detail);
            let (to, kind, at) = (deferral.wait_source, LinkKind::Defers, deferral.at(graph));
            self.links.push(Link { from: read, to, kind, at, label: None, in_chain: true });
        }
    }

    fn add_effect(&mut self, effect: &Effect, to: NodeId) {
        let (role, kind, result) = match effect.harm {
            _ if effect.is_guess() => (Role::Replaced, LinkKind::Replaces, "may force replacement"),
            Harm::Replaced if effect.prevented => {
                (Role::Fails, LinkKind::Fails, "trips prevent_destroy")
            }
            Harm::Replaced => (Role::Replaced, LinkKind::Replaces, "forces replacement"),
            Harm::InstancesUnknown => (Role::Fails, LinkKind::Fails, "is unknown: the plan fails"),
            Harm::ProviderUnknown => (Role::Fails, LinkKind::Fails, "is missing during the plan"),
            Harm::ReadDeferred => (Role::Deferred, LinkKind::Defers, "defers this read too"),
            Harm::BecomesUnknown => (Role::Unknown, LinkKind::Unknown, "becomes unknown"),
        };
        let detail = format!("{} {result}{}", effect.argument, effect.basis.caveat());
        self.set_role(effect.node, role, detail);
        let (from, at) = (effect.node, effect.at);
        self.links.push(Link { from, to, kind, at, label: None, in_chain: true });
    }
}

struct Subject<'a> {
    root: &'a Root,
    focus: NodeId,
    /// All that a change to the focus, or to anything in it, reaches.
    downstream: FixedBitSet,
}

impl<'a> Subject<'a> {
    fn holds(&self, node: NodeId) -> bool {
        self.root.graph.is_within(node, self.focus)
    }

    /// The part of a deferral that concerns the focus.
    fn explanation(&self, deferral: &'a Deferral) -> Option<Explanation<'a>> {
        let (graph, flow) = (&self.root.graph, &self.root.flow);
        let whole = |triggers| Explanation {
            deferral,
            triggers,
            reads: Cow::Borrowed(&deferral.reads),
            effects: Cow::Borrowed(&deferral.effects),
            shown: deferral.effects.all.clone(),
            is_remote: false,
        };
        let blamed = || deferral.blamed().take(2).copied().collect();
        if self.holds(deferral.wait_source) {
            return Some(whole(blamed()));
        }
        let reads: Vec<_> =
            deferral.reads.iter().copied().filter(|&read| self.holds(read)).collect();
        if !reads.is_empty() {
            let effects = flow.effects_of(graph, reads.iter().copied());
            let (shown, effects) = (effects.all.clone(), Cow::Owned(effects));
            return Some(Explanation { reads: reads.into(), effects, shown, ..whole(blamed()) });
        }
        let is_hit = |effect: &&Effect| self.holds(effect.node) || effect.after == Some(self.focus);
        let mut shown: Vec<Effect> = deferral.effects.all.iter().filter(is_hit).cloned().collect();
        if !shown.is_empty() {
            shown.sort_by_key(|effect| effect.node != self.focus);
            return Some(Explanation { reads: Cow::default(), shown, ..whole(blamed()) });
        }
        let (wait, nearest) = *deferral.waits.iter().find(|(wait, _)| self.fires(wait))?;
        let named = graph.declared(wait.edge.node);
        let is_remote = !self.holds(nearest) && !graph.is_below(self.focus, named);
        let trigger = if self.holds(nearest) { nearest } else { self.focus };
        let explanation = Explanation { is_remote, ..whole(vec![(wait, trigger)]) };
        (!is_remote || explanation.is_harmful()).then_some(explanation)
    }

    fn fires(&self, wait: &Wait) -> bool {
        let target = wait.edge.node;
        self.downstream.contains(target.index()) && (wait.transitive || self.holds(target))
    }
}

struct Explanation<'a> {
    deferral: &'a Deferral,
    triggers: Vec<(Wait, NodeId)>,
    /// The reads to show even if nothing follows from them.
    reads: Cow<'a, [NodeId]>,
    effects: Cow<'a, Effects>,
    /// The effects to show, worst first.
    shown: Vec<Effect>,
    /// The focus only lies somewhere upstream of what the reads wait for.
    is_remote: bool,
}

/// Where one chain ends.
#[derive(Clone, Copy)]
enum ChainEnd<'a> {
    Effect(&'a Effect),
    Read(NodeId),
}

impl ChainEnd<'_> {
    fn is_harmful(self) -> bool {
        matches!(self, Self::Effect(effect) if effect.harm <= Harm::ProviderUnknown)
    }
}

impl Explanation<'_> {
    fn ends(&self) -> impl Iterator<Item = ChainEnd<'_>> {
        let effects = self.shown.iter().map(ChainEnd::Effect);
        effects.chain(self.reads.iter().copied().map(ChainEnd::Read))
    }

    fn is_harmful(&self) -> bool {
        self.ends().any(ChainEnd::is_harmful)
    }

    fn chain(&self, graph: &Graph, end: ChainEnd) -> Chains {
        let mut chain = Chains::default();
        for (wait, trigger) in &self.triggers {
            chain.add_trigger(graph, wait, *trigger);
        }
        match end {
            ChainEnd::Read(read) => chain.add_read(graph, self.deferral, read),
            ChainEnd::Effect(last) => {
                let effect_on = |node| self.effects.all.iter().find(|it| it.node == node);
                let before = |effect: &&Effect| effect.after.and_then(effect_on);
                let run = std::iter::successors(Some(last), before).take(MAX_KNOCK_ONS + 1);
                let run: Vec<&Effect> = run.collect();
                let mut cause = run[run.len() - 1].read;
                chain.add_read(graph, self.deferral, cause);
                for effect in run.into_iter().rev() {
                    chain.add_effect(effect, cause);
                    cause = effect.node;
                }
            }
        }
        chain.links.retain(|link| link.from != link.to);
        chain
    }
}
