//! `deferred-read`: one finding for each cause, with the harm that it can do.

use hcl_deps_config::{Code, Severity};
use hcl_deps_semantics::Semantics;
use hcl_deps_semantics::deferral::Deferral;
use hcl_deps_semantics::explanation::{Note, basis_note, effect_note, inherited_wait_notes};
use hcl_deps_semantics::flow::{Effect, Effects, Harm};
use hcl_deps_semantics::graph::{Graph, NodeId};
use hcl_deps_semantics::waits::WaitKind;
use hcl_deps_semantics::wording::counted;
use rustc_hash::FxHashSet;

use crate::{Finding, Replacement, Victim};

/// A finding shows this many effects or reads; `explain` lists them all.
const MAX_SHOWN: usize = 4;

pub(super) fn check(semantics: &Semantics) -> Vec<Finding> {
    semantics.deferrals.iter().map(|deferral| finding(&semantics.graph, deferral)).collect()
}

fn finding(graph: &Graph, deferral: &Deferral) -> Finding {
    let severity = match (deferral.effects.harmful().next(), deferral.reason()) {
        (Some(_), _) => Severity::Warning,
        (None, WaitKind::Reference) => Severity::Hint,
        (None, _) if deferral.is_gated(graph) || deferral.packs_a_build(graph) => Severity::Hint,
        (None, _) => Severity::Info,
    };
    let message = format!("{} {}", deferral.occasion(graph), consequence(graph, deferral));
    let replacement = |effect: &Effect| Replacement {
        address: graph.address(effect.node),
        argument: effect.argument.clone(),
        prevent_destroy: effect.prevented,
        basis: effect.basis,
    };
    let victim = |effect: &Effect| Victim::new(graph, effect.node, deferral.wait_source);
    Finding {
        related: notes(graph, deferral),
        victims: deferral.effects.harmful().map(victim).collect(),
        replaces: deferral.effects.of(Harm::Replaced).map(replacement).collect(),
        ..Finding::new(graph, deferral.wait_source, Code::DeferredRead, severity, message)
    }
    .pointing_at(deferral.at(graph), label(deferral))
    .with_help(deferral.help(graph))
}

fn label(deferral: &Deferral) -> String {
    format!("defers {} until apply", counted(deferral.reads.len(), "data read"))
}

/// The effects that a finding shows: direct ones first, since a reader can check those at once.
fn shown(effects: &Effects) -> Vec<&Effect> {
    let mut shown: Vec<&Effect> = effects.harmful().collect();
    if shown.is_empty() {
        shown.extend(effects.of(Harm::BecomesUnknown));
    }
    shown.sort_by_key(|effect| (effect.is_guess(), !effect.prevented, effect.after.is_some()));
    shown.truncate(MAX_SHOWN);
    shown
}

fn consequence(graph: &Graph, deferral: &Deferral) -> String {
    let Some(&first) = shown(&deferral.effects).first() else { return deferred(graph, deferral) };
    let (name, argument) = (deferral.name(graph, first.node), &first.argument);
    let claim = match first.harm {
        Harm::InstancesUnknown => {
            format!("may fail the plan, because {argument} of {name} becomes unknown")
        }
        Harm::ProviderUnknown => format!("leaves {name} without its {argument} during the plan"),
        Harm::Replaced if first.prevented => format!(
            "may fail the plan: {argument} would force replacement of {name}, which has prevent_destroy"
        ),
        Harm::Replaced => replacement(graph, deferral, first),
        Harm::ReadDeferred | Harm::BecomesUnknown => {
            let others = match deferral.effects.of(Harm::BecomesUnknown).count() - 1 {
                0 => String::new(),
                more => format!(", as do arguments of {}", counted(more, "other block")),
            };
            let deferred = deferred(graph, deferral);
            format!("{deferred}, so {argument} of {name} becomes unknown{others}")
        }
    };
    match first.harm {
        Harm::Replaced if !first.prevented => claim + &deferral.effects.caveat(),
        _ => claim + &first.basis.caveat(),
    }
}

fn replacement(graph: &Graph, deferral: &Deferral, first: &Effect) -> String {
    let replaced: Vec<NodeId> =
        deferral.effects.of(Harm::Replaced).map(|effect| effect.node).collect();
    let (count, name) = (counted(replaced.len(), "resource"), deferral.name(graph, first.node));
    let count = if deferral.effects.is_cut { format!("at least {count}") } else { count };
    let is_inside = replaced.iter().all(|&node| graph.is_below(node, deferral.wait_source));
    let what = match graph.callee(deferral.wait_source).filter(|_| is_inside) {
        _ if replaced.len() == 1 => name,
        Some(inside) => {
            let (call, name) =
                (deferral.name(graph, deferral.wait_source), graph.address_in(inside, first.node));
            format!("{count} in {call}, such as {name}")
        }
        None => format!("{count}, such as {name}"),
    };
    let why = match first.after.filter(|_| first.argument == "replace_triggered_by") {
        Some(trigger) => format!("its trigger {} changes", deferral.name(graph, trigger)),
        None => format!("{} becomes unknown", first.argument),
    };
    format!("may replace {what}, because {why}")
}

fn deferred(graph: &Graph, deferral: &Deferral) -> String {
    match deferral.reads[..] {
        [only] => format!("defers the read of {} until apply", deferral.name(graph, only)),
        _ if deferral.outside_reads(graph).next().is_some() => label(deferral),
        ref reads => {
            let (reads, call) =
                (counted(reads.len(), "data read"), deferral.name(graph, deferral.wait_source));
            format!("defers {reads} in {call} until apply")
        }
    }
}

/// Each read that is shown, followed by what it leads to.
fn notes(graph: &Graph, deferral: &Deferral) -> Vec<Note> {
    let shown = shown(&deferral.effects);
    let (mut reads, mut seen) =
        (Vec::from_iter(shown.iter().map(|it| it.read)), FxHashSet::default());
    reads.retain(|&read| seen.insert(read));
    if reads.is_empty() {
        reads.extend(deferral.reads.iter().take(MAX_SHOWN));
    }
    let mut notes = Vec::new();
    for read in reads {
        notes.extend(inherited_wait_notes(graph, read, deferral.wait_source));
        if read != deferral.wait_source {
            let predicate = "is read during apply, so its result is unknown in the plan";
            notes.push(Note::on(graph, read, predicate));
        }
        let effects = shown.iter().filter(|effect| effect.read == read);
        notes.extend(effects.map(|effect| effect_note(graph, effect)));
    }
    // An effect also rests on the table of the resource through which it comes about.
    let own = shown.iter().map(|effect| (effect.node, effect.basis));
    let passed = shown.iter().filter_map(|effect| effect.after);
    let passed =
        passed.map(|node| (node, graph.type_facts(node).basis())).filter(|it| !it.1.is_guess());
    let weakest = own.chain(passed).min_by_key(|&(_, basis)| std::cmp::Reverse(basis));
    notes.extend(weakest.and_then(|(node, basis)| basis_note(graph, node, basis)));
    notes
}

/// For each node that suffers `harm`, a finding at the line of the cause, which retells it.
pub(super) fn retold(
    semantics: &Semantics,
    harm: Harm,
    code: Code,
    consequence: impl Fn(&Effect) -> String,
) -> Vec<Finding> {
    let graph = &semantics.graph;
    let mut causes: Vec<(&Effect, &Deferral)> = (semantics.deferrals.iter())
        .flat_map(|deferral| deferral.effects.of(harm).map(move |effect| (effect, deferral)))
        .collect();
    causes
        .sort_by_key(|(effect, deferral)| (effect.node, deferral.reason(), effect.after.is_some()));
    causes.dedup_by_key(|(effect, _)| effect.node);
    let finding = |(effect, deferral): (&Effect, &Deferral)| {
        let (occasion, read) = (deferral.occasion(graph), graph.address(effect.read));
        let message = format!("{occasion} defers {read}, {}", consequence(effect));
        let finding = Finding::new(graph, effect.node, code, Severity::Warning, message);
        Finding { retold: true, related: vec![effect_note(graph, effect)], ..finding }
            .pointing_at(deferral.at(graph), label(deferral))
            .with_help(deferral.help(graph))
    };
    causes.into_iter().map(finding).collect()
}
