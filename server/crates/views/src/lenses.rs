//! Code lenses: the size of what each cause sets off.

use hcl_deps_check::{Analysis, Root};
use hcl_deps_config::Code;
use hcl_deps_semantics::deferral::Deferral;
use hcl_deps_semantics::explanation::{Note, effect_note};
use hcl_deps_semantics::flow::Harm;
use hcl_deps_semantics::graph::{Graph, NodeId};
use hcl_deps_semantics::waits::WaitKind;
use hcl_deps_semantics::wording::counted;
use hcl_deps_syntax::{Anchor, FileId};

use crate::explain;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lens {
    /// The header of the call or data source.
    pub at: Anchor,
    pub title: String,
    /// The reads, then the harm.
    pub targets: Vec<Note>,
}

pub fn lenses(analysis: &Analysis, file: FileId) -> Vec<Lens> {
    let blocks = analysis.blocks_in(file);
    blocks
        .iter()
        .filter_map(|it| cause(analysis, it))
        .map(|(root, it)| lens(&root.graph, it))
        .collect()
}

/// What the lens of a block is about. A block that is reached by several calls shows its worst.
pub(crate) fn cause<'a>(
    analysis: &Analysis,
    block: &[(&'a Root, NodeId)],
) -> Option<(&'a Root, &'a Deferral)> {
    let causes = block.iter().filter_map(|&(root, node)| Some((root, root.deferral(node)?)));
    // A lens tells what `deferred-read` does, so it goes when that is ignored or turned off.
    let causes = causes
        .filter(|(root, it)| !analysis.is_silenced(root, Code::DeferredRead, it.at(&root.graph)));
    let worst = causes.max_by_key(|(_, it)| (it.effects.harmful().count(), it.reads.len()));
    worst.filter(|(_, it)| {
        it.reason() == WaitKind::DependsOn || it.effects.harmful().next().is_some()
    })
}

fn lens(graph: &Graph, deferral: &Deferral) -> Lens {
    let effects = &deferral.effects;
    let mut title = format!("defers {}", counted(deferral.reads.len(), "read"));
    if let replaced @ 1.. = effects.of(Harm::Replaced).count() {
        title += &format!(", may replace {}{}", counted(replaced, "resource"), effects.caveat());
    }
    if effects.harmful().any(|effect| effect.prevented || effect.harm != Harm::Replaced) {
        title += ", may fail the plan";
    }
    let reads = deferral.reads.iter().map(|&read| explain::read_note(graph, read));
    let targets = reads.chain(effects.harmful().map(|effect| effect_note(graph, effect))).collect();
    Lens { at: graph.item(deferral.wait_source).header(), title, targets }
}
