//! The fixes for a `depends_on` that cannot do what was meant.

use hcl_deps_check::Awaited;
use hcl_deps_config::Code;
use hcl_deps_config::model::Kind;
use hcl_deps_semantics::evidence::{Terms, normal_path};
use hcl_deps_semantics::graph::{Graph, NodeId};
use hcl_deps_syntax::ExprKind;

use super::missing_dependency::Referrer;
use super::{Draft, Proposal, Refusal, Safety, Subject, refuse};

/// The hashes that both a file function and an attribute of the writer give, by their last word.
const HASHES: &[&str] = &["md5", "sha1", "sha256", "sha512", "base64sha256", "base64sha512"];

pub fn proposal<'a>(subject: Subject<'a>, awaited: &Awaited) -> Proposal<'a> {
    let entries = subject.graph.item(subject.block).depends_on();
    let proposal = match entries.is_some_and(|it| it.at == awaited.at) {
        true => add_trigger(subject, awaited.block),
        false => use_attribute(subject, awaited),
    };
    Proposal { tolerates: vec![Code::RedundantDependsOn], ..proposal }
}

/// Unlike a new entry of `triggers`, this replaces nothing when it is added.
fn add_trigger(Subject { project, graph, block, .. }: Subject, target: NodeId) -> Proposal {
    let (item, key) = (graph.item(block), &graph.item(target).key);
    let trigger = format!("{key}.id");
    let draft = || {
        if graph.kind(target) != Kind::Resource {
            refuse!("replace_triggered_by takes only a resource of this module, and {key} is none");
        } else if let Some(switch) = graph.item(target).switch() {
            refuse!(
                "{key} has {}, so only you can tell which instance it should follow",
                switch.name
            );
        }
        let mut draft = Draft::new(project);
        match item.lifecycle("replace_triggered_by") {
            Some(known) => draft.add_entries(&known.value, std::slice::from_ref(&trigger)),
            None => draft.add_to_lifecycle(item, &format!("replace_triggered_by = [{trigger}]")),
        }
        Ok(draft)
    };
    let title = format!("Repeat it when {key} is replaced");
    let mut proposal = Proposal::new(title, Safety::Unsafe, draft());
    proposal.fix.assumes = Some(format!("{} can safely run again.", item.key));
    proposal.fix.effects = vec![format!("{} is replaced whenever {trigger} changes.", item.key)];
    proposal
}

fn use_attribute<'a>(subject: Subject<'a>, awaited: &Awaited) -> Proposal<'a> {
    let Subject { project, graph, block, .. } = subject;
    let reference = attribute_reference(graph, block, awaited);
    let title = format!("Use {}", reference.as_deref().unwrap_or("an attribute"));
    let draft = reference.map(|reference| {
        let mut draft = Draft::new(project);
        draft.replace(awaited.at, &reference);
        draft
    });
    let mut proposal = Proposal::new(title, Safety::Unsafe, draft);
    let writer = &graph.item(awaited.block).key;
    let effect = format!("The value is that of the file which {writer} writes in the same run.");
    proposal.fix.effects = vec![effect];
    proposal
}

/// Such as `data.archive_file.app.output_base64sha256` for `filebase64sha256(...)`.
fn attribute_reference(graph: &Graph, block: NodeId, awaited: &Awaited) -> Result<String, Refusal> {
    let (writer, name) = (graph.item(awaited.block), graph.address(awaited.block));
    let written = graph.item(block).expression_at(awaited.at).map(|expr| &expr.kind);
    let Some(ExprKind::Call(call)) =
        written.filter(|_| graph.scope_of(block) == graph.scope_of(awaited.block))
    else {
        refuse!("{name} is in another module");
    };
    let hash = call.name.strip_prefix("file").filter(|hash| HASHES.contains(hash));
    let attribute = match (writer.key.type_name.as_str(), hash, call.name.as_str()) {
        ("archive_file", Some("sha1"), _) => "output_sha".to_owned(),
        ("archive_file", Some(hash), _) => format!("output_{hash}"),
        ("local_file" | "local_sensitive_file", Some(hash), _) => format!("content_{hash}"),
        ("local_file", _, "file") if writer.meta("content").is_some() => "content".to_owned(),
        _ => refuse!("{name} has no attribute that equals {}()", call.name),
    };
    let referrer =
        Referrer { terms: Terms::new(graph, graph.scope_of(block)), node: block, awaited };
    let read = call.arguments.first().map(|path| normal_path(&referrer.terms.of(block, path)));
    let made = normal_path(&referrer.terms.attribute(awaited.block, &awaited.argument));
    match read.and_then(|read| referrer.instance(|unifier| unifier.compare(&read, &made))) {
        Some(instance) => Ok(format!("{instance}.{attribute}")),
        None => refuse!("no instance of {name} is sure to exist and to write that path"),
    }
}
