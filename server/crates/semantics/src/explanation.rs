//! Explanations as titled lists of places in the source, for tooltips, hovers and `explain`.

use hcl_deps_config::model::{Kind, Role};
use hcl_deps_knowledge::Basis;
use hcl_deps_syntax::Anchor;

use crate::flow::{Effect, Harm};
use crate::graph::{Graph, Hop, NodeId, Via};

/// A place in the source, and what happens there. The message names its block, since editors list
/// it with no more than the name of the file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub at: Anchor,
    pub message: String,
}

impl Note {
    /// At the header of a block, whose address is the subject of `predicate`.
    pub fn on(graph: &Graph, block: NodeId, predicate: &str) -> Self {
        Self {
            at: graph.item(block).header(),
            message: format!("{} {predicate}", graph.address(block)),
        }
    }
}

/// Plain text throughout.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section {
    pub title: String,
    pub steps: Vec<Note>,
}

impl Section {
    pub fn new(title: impl Into<String>, steps: Vec<Note>) -> Self {
        Self { title: title.into(), steps }
    }

    pub fn line(title: impl Into<String>) -> Self {
        Self::new(title, Vec::new())
    }
}

/// Cuts sections down to a tooltip: no repeats, and a title that says how much is left out.
pub fn abridged(sections: impl IntoIterator<Item = Section>) -> Vec<Section> {
    const MAX_SECTIONS: usize = 6;
    const MAX_STEPS: usize = 8;
    let mut kept: Vec<Section> = Vec::new();
    for mut section in sections {
        if section.steps.len() > MAX_STEPS {
            section.title += &format!(" (first {MAX_STEPS} of {})", section.steps.len());
            section.steps.truncate(MAX_STEPS);
        }
        if kept.contains(&section) {
            continue;
        }
        if kept.len() == MAX_SECTIONS {
            kept.push(Section::line("There is more: run hcl-deps explain ADDRESS"));
            break;
        }
        kept.push(section);
    }
    kept
}

/// One note for each hop of a path, in the order given.
pub fn chain(graph: &Graph, hops: &[Hop]) -> Vec<Note> {
    hops.iter().map(|&hop| hop_note(graph, hop)).collect()
}

/// How a read outside a call comes to wait with it; nothing for a read inside.
pub fn inherited_wait_notes(graph: &Graph, read: NodeId, call: NodeId) -> Vec<Note> {
    let note = |Hop { from, edge }| {
        let (user, call) = (graph.address(from), graph.address(edge.node));
        let message =
            format!("{user} refers to all of {call}, so Terraform gives it the same depends_on");
        Note { at: graph.edge_anchor(from, edge), message }
    };
    crate::waits::inheritance_path(graph, read, call).into_iter().map(note).collect()
}

fn hop_note(graph: &Graph, Hop { from, edge }: Hop) -> Note {
    let verb = match (graph.reference(from, edge.via).map(|r| r.role), edge.via) {
        (Some(Role::DependsOn), _) => "has depends_on",
        (Some(Role::Instances), _) => "takes its instances from",
        (Some(Role::Condition), _) => "has a condition on",
        (Some(Role::Provisioner), _) => "has a provisioner that uses",
        (Some(Role::ReplaceTrigger), _) => "has replace_triggered_by",
        (Some(_), Via::Input(_)) => "is given",
        (Some(_), _) => "refers to",
        (None, Via::Provider) => "uses",
        (None, Via::Enclosing) => "is inside",
        (None, Via::Import) => "is imported by",
        (None, _) if graph.kind(edge.node) == Kind::Unseen => {
            return Note::on(graph, from, "was not analysed, so anything in it may count");
        }
        (None, _) => "contains",
    };
    let message = format!("{} {verb} {}", graph.address(from), graph.address(edge.node));
    Note { at: graph.edge_anchor(from, edge), message }
}

/// For a claim about a block that no measurement of its provider's version backs: why, and what
/// would.
pub fn basis_note(graph: &Graph, block: NodeId, basis: Basis) -> Option<Note> {
    let (item, provider) = (graph.item(block), graph.provider_of(block));
    let table = graph.type_facts(block).table;
    let lack = match (basis, table) {
        (Basis::Measured, _) => return None,
        (_, None) => format!("no table covers {}", item.key.type_name),
        (Basis::Documented, _) => format!("the table of {provider} is written from documentation"),
        (Basis::OtherVersion, Some(table)) => {
            let (name, version) = (table.provider(), table.version());
            format!("the table is of {name} {version}, and this root uses another major version")
        }
        (Basis::NotMeasured, _) => {
            format!("the table of {provider} has no answer for that argument")
        }
    };
    let address = graph.address(block);
    let message = format!(
        "{address}: {lack}; `hcl-deps providers measure` measures the installed {provider}"
    );
    Some(Note { at: item.header(), message })
}

/// What an unknown value does at the place where it arrives.
pub fn effect_note(graph: &Graph, effect: &Effect) -> Note {
    let (address, argument) = (graph.address(effect.node), &effect.argument);
    let forces = if effect.is_guess() { "may force" } else { "forces" };
    let fails = if effect.prevented { ", so prevent_destroy fails the plan" } else { "" };
    let mut message = match effect.harm {
        Harm::Replaced => format!("{argument} {forces} replacement of {address}{fails}"),
        Harm::InstancesUnknown => {
            format!("{argument} of {address} becomes unknown, which fails the plan")
        }
        Harm::ProviderUnknown => format!("{address} has no {argument} during the plan"),
        Harm::ReadDeferred => format!("{argument} defers {address} too"),
        Harm::BecomesUnknown => format!("{argument} of {address} becomes unknown"),
    };
    message += &effect.basis.caveat();
    if let Some(resource) = effect.after {
        message += &format!(" (through {})", graph.address(resource));
    }
    Note { at: effect.at, message }
}
