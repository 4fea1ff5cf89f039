//! Traces the deferred reads and replacements of a real plan back to the lines that cause them.

use std::collections::BTreeMap;
use std::sync::Arc;

use hcl_deps_syntax::Anchor;
use rustc_hash::FxHashMap;

use super::plan_file::{Plan, ResourceChange};
use crate::deferral::Deferral;
use crate::explanation::{chain, effect_note};
use crate::flow::{Harm, Impact, Origin};
use crate::graph::{Graph, NodeId, without_keys};
use crate::model::Kind;
use crate::waits::{Wait, Waits, wait_sources_of};
use crate::wording::counted;
use crate::{Directory, Note, Project, Replacement, Root, Setup};

#[derive(Debug, Default)]
pub struct PlanExplanation {
    /// Those that replace the most come first.
    pub causes: Vec<PlanCause>,
    /// Deferred reads that this configuration does not account for.
    pub other_reads: Vec<String>,
    /// Replacements that no deferred read causes.
    pub other_replacements: Vec<String>,
}

/// Addresses here carry their instance keys, as the plan prints them.
#[derive(Debug)]
pub struct PlanCause {
    /// The block that holds the line responsible.
    pub address: String,
    pub at: Anchor,
    pub message: String,
    /// From that line to the change that fires it, then on to the reads and replacements.
    pub steps: Vec<Note>,
    pub reads: Vec<String>,
    pub replaces: Vec<Replacement>,
    pub help: String,
}

type Changes<'a> = Vec<(NodeId, &'a ResourceChange)>;

pub fn explain_plan(project: &Project, root: &Root, plan: &Plan) -> PlanExplanation {
    let directory = project.directory(root.path()).expect("a root is of its project");
    let root = Root::new(project, &taught_by(plan, directory), None);
    let tracer = Tracer::new(&root, plan);
    let mut by_wait_source = BTreeMap::<NodeId, Changes>::new();
    for &(read, change) in &tracer.reads {
        tracer
            .wait_sources_behind(read)
            .into_iter()
            .for_each(|h| by_wait_source.entry(h).or_default().push((read, change)));
    }
    let mut causes: Vec<PlanCause> = by_wait_source
        .iter()
        .filter_map(|(&wait_source, reads)| tracer.cause(wait_source, reads))
        .collect();
    causes.sort_by_key(|cause| std::cmp::Reverse((cause.replaces.len(), cause.reads.len())));

    let others = |is_wanted: fn(&ResourceChange) -> bool| {
        let is_told = |address: &String| {
            causes.iter().any(|c| {
                c.reads.contains(address) || c.replaces.iter().any(|r| r.address == *address)
            })
        };
        let wanted = plan.resource_changes.iter().filter(|change| is_wanted(change));
        wanted.map(|change| change.address.clone()).filter(|address| !is_told(address)).collect()
    };
    let other_reads = others(ResourceChange::is_deferred_read);
    let other_replacements = others(ResourceChange::is_replacement);
    PlanExplanation { causes, other_reads, other_replacements }
}

/// The plan itself says which arguments force replacement, even for providers that we do not know.
fn taught_by(plan: &Plan, directory: &Directory) -> Arc<Directory> {
    let mut setup = Setup::clone(&directory.setup);
    let known = &mut Arc::make_mut(&mut setup.rules).forces_replacement;
    for change in &plan.resource_changes {
        for argument in change.unknown_forcing_arguments() {
            known.entry(change.type_name.clone()).or_default().insert(argument.to_owned());
        }
    }
    Arc::new(Directory::new(directory.path.clone(), directory.files.clone(), Arc::new(setup)))
}

struct Tracer<'a> {
    root: &'a Root,
    reads: Changes<'a>,
    /// Those that an unknown value or a trigger forces.
    replacements: Changes<'a>,
    pending: FxHashMap<NodeId, &'a ResourceChange>,
}

impl<'a> Tracer<'a> {
    fn new(root: &'a Root, plan: &'a Plan) -> Self {
        let changes = |is_wanted: fn(&ResourceChange) -> bool| -> Changes<'a> {
            let wanted = plan.resource_changes.iter().filter(|change| is_wanted(change));
            wanted
                .filter_map(|change| Some((locate(&root.graph, &change.address)?, change)))
                .collect()
        };
        Self {
            root,
            reads: changes(ResourceChange::is_deferred_read),
            replacements: changes(|change| {
                change.is_replacement()
                    && (change.is_triggered()
                        || change.unknown_forcing_arguments().next().is_some())
            }),
            pending: changes(|change| change.pending().is_some()).into_iter().rev().collect(),
        }
    }

    /// The first of a wait source's waits that this plan fires, with the changed resource.
    fn fired(&self, wait_source: NodeId) -> Option<(Wait, NodeId)> {
        let graph = &self.root.graph;
        self.root.waits.held_by(wait_source).iter().find_map(|wait| {
            let every_plan =
                self.root.flow.trigger(wait).filter(|&t| graph.kind(t) == Kind::Ephemeral);
            let is_cause = |node| self.pending.contains_key(&node) || Some(node) == every_plan;
            Some((*wait, Waits::chain(graph, wait, is_cause)?.last()?.edge.node))
        })
    }

    /// The blocks responsible for a deferred read: by their waits, else by its unknown argument.
    fn wait_sources_behind(&self, read: NodeId) -> Vec<NodeId> {
        let (graph, flow) = (&self.root.graph, &self.root.flow);
        let fired = |read| {
            wait_sources_of(graph, read).filter(|&wait_source| self.fired(wait_source).is_some())
        };
        let mut wait_sources: Vec<NodeId> = fired(read).collect();
        if wait_sources.is_empty() {
            let feeds = |&other: &NodeId| {
                flow.impact(graph, [other]).effects.iter().any(|e| e.node == read)
            };
            wait_sources
                .extend(self.reads.iter().map(|&(other, _)| other).filter(feeds).flat_map(fired));
            wait_sources.sort();
            wait_sources.dedup();
        }
        if wait_sources.is_empty() && flow.unknown_argument(read).is_some() {
            wait_sources.push(read);
        }
        wait_sources
    }

    fn cause(&self, wait_source: NodeId, reads: &Changes) -> Option<PlanCause> {
        let graph = &self.root.graph;
        let mut cause = match self.fired(wait_source) {
            Some((wait, changed)) => self.by_wait(wait, changed)?,
            None => self.by_argument(wait_source)?,
        };
        for &(read, change) in reads {
            let message = format!("{} is read during apply", change.address);
            cause.steps.push(Note { at: graph.item(read).header(), message });
            cause.reads.push(change.address.clone());
        }
        let impact = self.root.flow.impact(graph, reads.iter().map(|&(read, _)| read));
        for &(node, change) in &self.replacements {
            if let Some((argument, note)) = self.replacement(node, change, &impact, reads) {
                let address = change.address.clone();
                cause.replaces.push(Replacement { address, argument, prevent_destroy: false });
                cause.steps.push(note);
            }
        }
        cause.message += &format!(", which defers {}", counted(cause.reads.len(), "data read"));
        if !cause.replaces.is_empty() {
            cause.message +=
                &format!(" and replaces {}", counted(cause.replaces.len(), "resource"));
        }
        Some(cause)
    }

    fn by_wait(&self, wait: Wait, changed: NodeId) -> Option<PlanCause> {
        let graph = &self.root.graph;
        let (wait_source, waits) = (wait.wait_source, vec![(wait, changed)]);
        let deferral =
            Deferral { wait_source, waits, reads: Vec::new(), impact: Impact::default() };
        let message = match self.pending.get(&changed) {
            Some(change) => format!("{} is {}", change.address, change.pending()?),
            None => format!("{} is opened again on every plan", graph.address(changed)),
        };
        let steps = chain(graph, &Waits::chain(graph, &wait, |node| node == changed)?);
        Some(self.opening(wait_source, deferral.at(graph), message, steps, deferral.help(graph)))
    }

    fn by_argument(&self, read: NodeId) -> Option<PlanCause> {
        let input = self.root.flow.unknown_argument(read)?;
        let (message, help) = match input.origin? {
            Origin::Function(name) => (
                format!("{name}() is unknown until apply"),
                "use a value that is known during the plan",
            ),
            Origin::Creation(resource) => (
                format!("an attribute of {} is not known yet", self.root.graph.address(resource)),
                "nothing is wrong with this line: the read needs a value that only the apply gives",
            ),
        };
        let steps = vec![Note { at: input.at, message: "this argument is unknown".to_owned() }];
        Some(self.opening(read, input.at, message, steps, help.to_owned()))
    }

    fn opening(
        &self,
        wait_source: NodeId,
        at: Anchor,
        message: String,
        steps: Vec<Note>,
        help: String,
    ) -> PlanCause {
        let address = self.root.graph.address(wait_source);
        PlanCause { address, at, message, steps, reads: Vec::new(), replaces: Vec::new(), help }
    }

    /// The forcing argument and where it stands, if these reads cause the replacement.
    fn replacement(
        &self,
        node: NodeId,
        change: &ResourceChange,
        impact: &Impact,
        reads: &Changes,
    ) -> Option<(String, Note)> {
        let graph = &self.root.graph;
        if let Some(effect) = impact.of(Harm::Replaced).find(|effect| effect.node == node) {
            let mut note = effect_note(graph, effect);
            note.message = note.message.replacen(&graph.address(node), &change.address, 1);
            return Some((effect.argument.clone(), note));
        }
        let is_unseen = graph.kind(node) == Kind::Unseen;
        let is_fed = reads.iter().any(|&(read, _)| read == node)
            || impact.effects.iter().any(|effect| effect.node == graph.declared(node));
        let argument = change.unknown_forcing_arguments().next().filter(|_| is_unseen && is_fed)?;
        let message = format!(
            "{argument} forces replacement of {}, most likely through these reads (its module is not on disk)",
            change.address
        );
        Some((argument.to_owned(), Note { at: graph.item(node).header(), message }))
    }
}

/// The node of a plan's address, or the stand-in for the module that holds it.
fn locate(graph: &Graph, instance: &str) -> Option<NodeId> {
    let address = without_keys(instance);
    graph.at_address(&address).or_else(|| {
        let calls =
            address.match_indices('.').filter_map(|(end, _)| graph.at_address(&address[..end]));
        calls
            .flat_map(|call| graph.below(call).next())
            .find(|&node| graph.kind(node) == Kind::Unseen)
    })
}
