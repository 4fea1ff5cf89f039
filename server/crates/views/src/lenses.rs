//! Code lenses: the size of what each cause sets off.

use hcl_deps_check::{Analysis, Root, is_ignored};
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

/// A block that is reached by several calls shows its worst.
pub fn lenses(analysis: &Analysis, file: FileId) -> Vec<Lens> {
    let worst = |block: &Vec<(&Root, NodeId)>| {
        let causes = block.iter().filter_map(|&(root, node)| Some((root, root.deferral(node)?)));
        let causes = causes.filter(|(root, deferral)| !is_silenced(analysis, root, deferral));
        let (root, deferral) =
            causes.max_by_key(|(_, d)| (d.impact.harmful().count(), d.reads.len()))?;
        let is_notable =
            deferral.reason() == WaitKind::DependsOn || deferral.impact.harmful().next().is_some();
        is_notable.then(|| lens(&root.graph, deferral))
    };
    analysis.blocks_in(file).iter().filter_map(worst).collect()
}

/// A lens tells what `deferred-read` does, so it goes when that is ignored or turned off.
fn is_silenced(analysis: &Analysis, root: &Root, deferral: &Deferral) -> bool {
    let (code, at) = (Code::DeferredRead, deferral.at(&root.graph));
    let file = analysis.project.file(at.file);
    root.graph.root.setup.rules.severities.get(&code) == Some(&None)
        || is_ignored(file, code, file.span(at).start)
}

fn lens(graph: &Graph, deferral: &Deferral) -> Lens {
    let impact = &deferral.impact;
    let mut title = format!("defers {}", counted(deferral.reads.len(), "read"));
    if let replaced @ 1.. = impact.of(Harm::Replaced).count() {
        title += &format!(", may replace {}{}", counted(replaced, "resource"), impact.caveat());
    }
    if impact.harmful().any(|effect| effect.prevented || effect.harm != Harm::Replaced) {
        title += ", may fail the plan";
    }
    let reads = deferral.reads.iter().map(|&read| explain::read_note(graph, read));
    let targets = reads.chain(impact.harmful().map(|effect| effect_note(graph, effect))).collect();
    Lens { at: graph.item(deferral.wait_source).header(), title, targets }
}
