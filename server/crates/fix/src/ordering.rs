//! The fixes of the ordering rules.

use hcl_deps_check::{Finding, Root};
use hcl_deps_config::Code;
use hcl_deps_config::model::Kind;
use hcl_deps_semantics::flow::Presence;
use hcl_deps_semantics::graph::{Graph, NodeId};
use hcl_deps_semantics::ordering::{Chain, Chains, written_flag};
use hcl_deps_semantics::wording::listed;

use super::{Draft, Proposal, Refusal, Safety, Subject};

pub fn remove_redundant_entry<'a>(subject: Subject<'a>, finding: &Finding) -> Option<Proposal<'a>> {
    let Subject { project, root, graph, block } = subject;
    let mut draft = Draft::new(project);
    // Without the entry the wait would be the same, and only harder to see.
    let is_harmful = root.deferral(block).is_some_and(|it| it.effects.harmful().next().is_some());
    if is_harmful && graph.kind(block) == Kind::Data {
        let reason = "the read would wait as before, so mend the deferred read instead";
        return Some(Proposal::new("", Safety::Unsafe, Err(Refusal(reason.to_owned()))));
    }
    draft.remove_entry(graph.item(block).depends_on()?, finding.at);
    let title = format!("Remove {} from depends_on", project.text(finding.at));
    Some(Proposal::new(title, Safety::Safe, Ok(draft)))
}

pub fn add_lost_entries(Subject { project, root, graph, block }: Subject) -> Option<Proposal> {
    let lost = Chains::new(root).lost(block);
    let mut entries: Vec<_> = lost.iter().map(|chain| entry_for(graph, chain)).collect();
    entries.dedup();
    let mut draft = Draft::new(project);
    draft.add_depends_on(graph.item(block), &entries);

    let (address, names) = (graph.address(block), listed(entries, "and"));
    let is_read = lost.first()?.is_read_at_plan;
    let mut effects = vec![format!("{address} always waits for {names}.")];
    if is_read {
        effects.push(format!("It is read during apply whenever {names} has changes."));
    }
    // Behind a block that is always empty the read was never deferred, so the analysis cannot tell
    // what deferring it would do.
    let is_harmless = || {
        lost.iter().all(|chain| root.flow.presence(chain.empty) != Presence::Never)
            && root.flow.effects_of(graph, [block]).harmful().next().is_none()
    };
    let is_safe = graph.kind(block) != Kind::Data || is_harmless();
    let safety = if is_safe { Safety::Safe } else { Safety::Unsafe };
    let mut proposal = Proposal::new(format!("Add {names} to depends_on"), safety, Ok(draft));
    proposal.fix.effects = effects;
    proposal.tolerates.extend(is_read.then_some(Code::DeferredRead));
    Some(proposal)
}

/// As narrow as the dependency that was lost: one output of a module stays one output.
fn entry_for(graph: &Graph, chain: &Chain) -> String {
    let target = graph.item(chain.target(graph));
    let reference = graph.reference(chain.onward.from, chain.onward.edge.via);
    let is_output = matches!(graph.kind(chain.onward.edge.node), Kind::Output | Kind::Unseen);
    match reference.and_then(|reference| reference.attribute.as_ref()) {
        Some(output) if is_output && target.repetition().is_none() => {
            format!("{}.{output}", target.key)
        }
        _ => target.key.to_string(),
    }
}

pub fn add_create_before_destroy(Subject { project, root, graph, block }: Subject) -> Proposal {
    let item = graph.item(block);
    let mut draft = Draft::new(project);
    match item.lifecycle("create_before_destroy") {
        Some(flag) => draft.replace(flag.value.at, "true"),
        None => draft.add_to_lifecycle(item, "create_before_destroy = true"),
    }
    let effects = vec![
        inheritors(root, block),
        "A replacement now exists beside the old object, so fixed names can clash.".to_owned(),
        "Apply this before you remove any key: a removed instance takes the flag from state."
            .to_owned(),
    ];
    let title = format!("Set create_before_destroy on {}", item.key);
    let tolerates = vec![Code::CreateBeforeDestroyInherited, Code::CreateBeforeDestroyNotInState];
    let mut proposal = Proposal { tolerates, ..Proposal::new(title, Safety::Unsafe, Ok(draft)) };
    proposal.fix.assumes = Some("A replacement can exist beside the old object.".to_owned());
    proposal.fix.effects = effects;
    proposal
}

fn inheritors(root: &Root, resource: NodeId) -> String {
    let graph = &root.graph;
    let mut inheritors = root.create_first.heirs_of(graph, resource);
    inheritors.retain(|&heir| root.flow.is_live(heir));
    let names =
        |inheritors: &[NodeId]| listed(inheritors.iter().map(|&heir| graph.address(heir)), "and");
    let all = names(&inheritors);
    inheritors.retain(|&heir| written_flag(graph.item(heir)).is_some());
    match (all.as_str(), names(&inheritors).as_str()) {
        ("", _) => "No other resource will inherit the flag.".to_owned(),
        (all, "") => format!("{all} will inherit the flag."),
        (all, refusing) => format!("{all} will inherit the flag, over the false of {refusing}."),
    }
}
