//! `missing-dependency`: a block that needs a managed object, and can run before it exists.

use hcl_deps_config::model::Kind;
use hcl_deps_config::{Code, Severity};
use hcl_deps_knowledge::lookups;
use hcl_deps_semantics::Semantics;
use hcl_deps_semantics::evidence::Terms;
use hcl_deps_semantics::graph::{Graph, NodeId};
use hcl_deps_semantics::naming::{
    Creator, Named, Subject, connection_unknown_at_first, is_read_at_plan,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Awaited, Finding};

pub(super) fn check(semantics: &Semantics, terms: &Terms, named: &[Named]) -> Vec<Finding> {
    let graph = &semantics.graph;
    // A check only warns when its read fails.
    let candidates = named.iter().filter(|it| !graph.item(it.user).is_in_check);
    let mut gaps = Vec::from_iter(candidates.filter_map(|named| gap(semantics, terms, named)));
    leave_out_shielded(graph, &mut gaps);
    // A read is told once: by what it finds, rather than by what that is in.
    let is_sought = |gap: &Gap| matches!(gap.named.mention.subject, Subject::Sought(_));
    gaps.sort_by_key(|gap| (gap.named.user, !gap.creator.is_sure, !is_sought(gap)));
    gaps.dedup_by(|a, b| {
        a.named.user == b.named.user
            && (a.creator.node == b.creator.node || graph.kind(a.named.user) == Kind::Data)
    });
    let reported = FxHashSet::from_iter(gaps.iter().map(|gap| gap.named.user));
    let reads = semantics.live(Kind::Data).filter(|read| !reported.contains(read));
    let unconnected = reads.filter_map(|read| before_provider_connects(semantics, terms, read));
    gaps.iter().map(|gap| finding(graph, gap)).chain(unconnected).collect()
}

struct Gap<'a> {
    named: &'a Named<'a>,
    creator: &'a Creator,
    /// The other creators that come too late.
    others: Vec<NodeId>,
    is_read_at_plan: bool,
}

fn gap<'a>(semantics: &Semantics, terms: &Terms, named: &'a Named) -> Option<Gap<'a>> {
    let is_folder = match named.mention.subject {
        Subject::FunctionInput { .. } => return None,
        Subject::File { is_folder } => is_folder,
        Subject::Object(_) | Subject::Sought(_) | Subject::Prepared(_) => false,
    };
    let is_early =
        |node| semantics.graph.kind(node) == Kind::Data && is_read_at_plan(semantics, terms, node);
    let is_read_at_plan = is_early(named.user);
    let is_in_time = |creator: &&Creator| match is_early(creator.node) {
        // An archive that is read at plan.
        true => creator.is_followed || !is_read_at_plan,
        false => creator.is_followed && !is_read_at_plan,
    };
    // Objects of one name stand for one another, but a folder needs all of its files.
    let served = named.creators.iter().filter(|creator| !is_folder && is_in_time(creator));
    let served = FxHashSet::from_iter(served.map(|creator| creator.name));
    let mut late = Vec::from_iter(
        named.creators.iter().filter(|it| !served.contains(&it.name) && !is_in_time(it)),
    );
    late.sort_by_key(|creator| !creator.is_sure);
    let (creator, others) = late.split_first()?;
    let others = others.iter().map(|other| other.node).collect();
    Some(Gap { named, creator, others, is_read_at_plan })
}

/// A block that follows another which needs the same object cannot start before that has succeeded.
fn leave_out_shielded(graph: &Graph, gaps: &mut Vec<Gap>) {
    let mut users = FxHashMap::<NodeId, Vec<NodeId>>::default();
    let is_sure = |gap: &&Gap| gap.creator.is_sure && graph.kind(gap.named.user) == Kind::Resource;
    for gap in gaps.iter().filter(is_sure) {
        users.entry(gap.creator.node).or_default().push(gap.named.user);
    }
    let pair = |gap: &Gap| (gap.named.user, gap.creator.node);
    let shielded = graph.ordered_pairs(gaps.iter().map(pair), |creator| {
        users.get(&creator).cloned().unwrap_or_default()
    });
    gaps.retain(|gap| gap.is_read_at_plan || !shielded.contains(&pair(gap)));
}

fn awaited(graph: &Graph, Gap { named, creator, others, .. }: &Gap) -> Awaited {
    let [user, made] = [named.user, creator.node].map(|node| &graph.item(node).key);
    let assumes = match named.mention.subject {
        _ if !creator.is_sure => Some(format!("{user} needs what {made} makes.")),
        // Such as the value of a secret, which someone may put there by hand.
        Subject::Object(_) if user.kind == Kind::Data => {
            Some(format!("What {user} reads exists as soon as {made} does."))
        }
        _ => None,
    };
    let (at, argument) = (named.mention.at, creator.argument.clone());
    Awaited { block: creator.node, at, argument, others: others.clone(), assumes }
}

fn finding(graph: &Graph, gap: &Gap) -> Finding {
    let &Gap { named, creator, is_read_at_plan, .. } = gap;
    let (block, made, mention) =
        (graph.address(named.user), graph.address(creator.node), named.mention);
    let seems = |sure: &str, likely: &str| {
        if creator.is_sure { sure.to_owned() } else { format!("seems to {likely}") }
    };
    let (claim, label, note) = match mention.subject {
        Subject::Sought(_) => (
            format!("{block} {} {made}", seems("looks up", "look up")),
            "finds a managed resource",
            "has the same name",
        ),
        Subject::Prepared(preparation) => (
            format!("{block} {} {made}, which {}", seems("needs", "need"), &*preparation.effect),
            "this reference does not order the two",
            &*preparation.effect,
        ),
        Subject::Object(_) => (
            format!("{} of {block} {} {made}", mention.argument, seems("names", "name")),
            "the same name, but no order",
            "has that name",
        ),
        _ => (
            format!("{block} reads a path that {made} {}", seems("writes", "write")),
            "the same path, but no order",
            "writes there",
        ),
    };
    let (outcome, label) = match is_read_at_plan {
        true => (
            "but is read during the plan, so the first plan fails or finds nothing",
            "read before it exists",
        ),
        false if matches!(mention.subject, Subject::Prepared(it) if it.admits_deployer) => (
            "but nothing makes it wait for that, so the first apply can fail, and a destroy can remove the access first",
            "nothing keeps the deployer's access until this is gone",
        ),
        false => ("but nothing makes it wait for that, so the first apply can fail", label),
    };
    let help = match (&mention.subject, is_read_at_plan && creator.is_followed) {
        (Subject::Sought(_), _) => format!("use the attributes of {made} instead of the lookup"),
        (_, true) => format!(
            "a value that the plan knows delays no read: pass one that {made} computes, such as its id"
        ),
        (_, false) if creator.argument.is_empty() => format!("add {made} to depends_on"),
        (_, false) => format!("take the value from {made}.{}", creator.argument),
    };
    let severity = if creator.is_sure { Severity::Warning } else { Severity::Info };
    let message = format!("{claim}, {outcome}");
    Finding::new(graph, named.user, Code::MissingDependency, severity, message)
        .awaiting(awaited(graph, gap))
        .pointing_at(mention.at, label)
        .with_note(graph.item(creator.node).header(), format!("{made} {note}"))
        .with_help(help)
}

/// A provider's own dependencies defer none of its reads.
fn before_provider_connects(semantics: &Semantics, terms: &Terms, read: NodeId) -> Option<Finding> {
    let (graph, connection) =
        (&semantics.graph, connection_unknown_at_first(semantics, terms, read)?);
    let item = graph.item(read);
    if item.is_in_check
        || lookups::finds_nothing(&item.key.type_name)
        || !is_read_at_plan(semantics, terms, read)
    {
        return None;
    }
    let resource = graph.address(connection.resource);
    let message = format!(
        "{} is read during a plan that creates {resource}, when its provider has no {} yet{}",
        graph.address(read),
        connection.argument,
        connection.basis.caveat()
    );
    let mut awaited = Awaited::new(connection.resource, item.header(), Default::default());
    awaited.assumes = connection
        .basis
        .is_guess()
        .then(|| format!("{} is unknown at first.", connection.argument));
    let help = format!("make the read wait for {resource}, or apply that in a root of its own");
    let finding =
        Finding::new(graph, read, Code::MissingDependency, connection.severity(), message)
            .pointing_at(item.header(), "read before its provider can connect")
            .with_note(connection.at, connection.note(graph));
    Some(finding.awaiting(awaited).with_help(help))
}
