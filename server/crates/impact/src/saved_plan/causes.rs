//! Gathers the deferred reads of a plan, and what they replace, under the lines that defer them.

use std::collections::{BTreeMap, BTreeSet};

use hcl_deps_config::Address;
use hcl_deps_semantics::deferral::Deferral;
use hcl_deps_semantics::explanation::{Note, chain};
use hcl_deps_semantics::graph::NodeId;
use hcl_deps_semantics::wording::{counted, listed};
use hcl_deps_syntax::Anchor;

use super::planned::{ChangeId, Changes};
use super::reasons::Explanation;
use crate::forecast::{Action, Remedy};

/// Addresses here carry their instance keys, as the plan prints them.
#[derive(Debug)]
pub struct PlanCause {
    /// The block that holds the line responsible.
    pub address: String,
    pub at: Anchor,
    pub message: String,
    /// From that line to the change that fires it, then on to the reads and replacements.
    pub steps: Vec<Note>,
    /// Every change that fires it.
    pub triggers: Vec<Address>,
    pub reads: Vec<Address>,
    /// Each with the argument that forces it.
    pub replaces: Vec<(Address, String)>,
    pub help: String,
}

struct Tracer<'a> {
    changes: &'a Changes<'a>,
    reasons: &'a [Vec<Explanation>],
    /// For each change, those that follow from it, with the reason by which they do.
    followers: Vec<Vec<(ChangeId, &'a Explanation)>>,
}

pub(super) fn of_reads(changes: &Changes, reasons: &[Vec<Explanation>]) -> Vec<PlanCause> {
    let mut followers = vec![Vec::new(); reasons.len()];
    let mut by_block = BTreeMap::<NodeId, (&Explanation, BTreeSet<ChangeId>)>::new();
    for (id, (planned, reasons)) in changes.all.iter().zip(reasons).enumerate() {
        let has_waits = reasons.iter().any(|reason| reason.wait.is_some());
        for reason in reasons {
            // A read that waits has a cause of its own, but its unknown argument would defer it too.
            if reason.wait.is_none() {
                reason.upstream.iter().for_each(|&earlier| followers[earlier].push((id, reason)));
            }
            let follows_read = reason.upstream.iter().any(|&id| changes.is_read(id));
            let block = match reason.wait {
                Some(wait) => Some(wait.wait_source),
                None if has_waits || follows_read || !changes.is_read(id) => None,
                None => planned.home.declared(),
            };
            if let Some(block) = block {
                by_block.entry(block).or_insert((reason, BTreeSet::new())).1.insert(id);
            }
        }
    }
    let tracer = Tracer { changes, reasons, followers };
    let cause = |(block, (reason, reads))| tracer.cause(block, reason, reads);
    let mut causes = Vec::from_iter(by_block.into_iter().filter_map(cause));
    causes.sort_by_key(|cause| std::cmp::Reverse((cause.replaces.len(), cause.reads.len())));
    causes
}

impl Tracer<'_> {
    /// `None` for a read that nothing explains and that replaces nothing.
    fn cause(
        &self,
        block: NodeId,
        reason: &Explanation,
        reads: BTreeSet<ChangeId>,
    ) -> Option<PlanCause> {
        let mut cause = self.opening(block, reason);
        for (id, reason) in self.with_followers(reads) {
            let planned = &self.changes.all[id];
            let header =
                planned.home.declared().map(|node| self.changes.root.graph.item(node).header());
            let Some(header) = header else { continue };
            for address in planned.instances.iter().map(|instance| instance.address.clone()) {
                if planned.action == Action::Defer {
                    let message = format!("{address} is read during apply");
                    cause.steps.push(Note { at: header, message });
                    cause.reads.push(address);
                } else if planned.action == Action::Replace {
                    let argument = reason.argument.clone().unwrap_or_default();
                    let message = format!("{argument} forces replacement of {address}");
                    cause.steps.push(Note { at: reason.at.unwrap_or(header), message });
                    cause.replaces.push((address, argument));
                }
            }
        }
        cause.message += &format!(", which defers {}", counted(cause.reads.len(), "data read"));
        if !cause.replaces.is_empty() {
            cause.message +=
                &format!(" and replaces {}", counted(cause.replaces.len(), "resource"));
        }
        (!reason.is_unexplained || !cause.replaces.is_empty()).then_some(cause)
    }

    /// The reads and all that follows from them, in the order in which it does.
    fn with_followers(&self, mut seen: BTreeSet<ChangeId>) -> Vec<(ChangeId, &Explanation)> {
        let mut reached = Vec::from_iter(seen.iter().map(|&id| (id, &self.reasons[id][0])));
        let mut done = 0;
        while let Some(&(id, _)) = reached.get(done) {
            reached.extend(self.followers[id].iter().filter(|(id, _)| seen.insert(*id)));
            done += 1;
        }
        reached
    }

    fn opening(&self, block: NodeId, reason: &Explanation) -> PlanCause {
        let graph = &self.changes.root.graph;
        let triggers = reason.upstream.iter().map(|&id| &self.changes.all[id]);
        let triggers = triggers.flat_map(|planned| {
            planned
                .instances
                .iter()
                .map(|instance| (&instance.address, planned.action.participle()))
        });
        let statement = |(address, participle)| format!("{address} is {participle}");
        let message = match reason.upstream.is_empty() {
            true => reason.text.clone(),
            false => listed(triggers.clone().map(statement), "and"),
        };
        let (at, steps, help) = match reason.wait.zip(reason.way.last()) {
            Some((wait, last)) => {
                let deferral = Deferral::of_wait(wait, last.edge.node);
                (deferral.at(graph), chain(graph, &reason.way), deferral.help(graph))
            }
            None => {
                let note = |at| Note { at, message: "this argument is unknown".to_owned() };
                let help = reason.remedy.as_ref().map(Remedy::help).unwrap_or_else(|| {
                    match reason.is_unexplained {
                        true => "see that this is the configuration that was planned",
                        false => "nothing is wrong with this line: the read needs a value that only the apply gives",
                    }
                    .to_owned()
                });
                let at = reason.at.unwrap_or(graph.item(block).header());
                (at, Vec::from_iter(reason.at.map(note)), help)
            }
        };
        PlanCause {
            address: graph.address(block),
            at,
            message,
            steps,
            triggers: triggers.map(|(address, _)| address.clone()).collect(),
            reads: Vec::new(),
            replaces: Vec::new(),
            help,
        }
    }
}
