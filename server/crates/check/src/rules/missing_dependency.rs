//! `missing-dependency`: a block that needs a managed object, and can run before it exists.

use hcl_deps_config::model::Kind;
use hcl_deps_config::{Code, Severity};
use hcl_deps_semantics::evidence::{Terms, known};
use hcl_deps_semantics::graph::{Graph, NodeId};
use hcl_deps_semantics::naming::{Maker, Named, Subject, is_read_at_plan, unborn_connection};
use hcl_deps_semantics::unit::Unit;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Awaited, Finding};

pub(super) fn check(unit: &Unit, terms: &Terms, named: &[Named]) -> Vec<Finding> {
    let graph = &unit.graph;
    // A check only warns when its read fails.
    let candidates = named.iter().filter(|it| !graph.item(it.user).is_in_check);
    let mut gaps = Vec::from_iter(candidates.filter_map(|named| gap(unit, terms, named)));
    leave_out_shielded(graph, &mut gaps);
    // A read is told once: by what it finds, rather than by what that is in.
    gaps.sort_by_key(|gap| {
        (
            gap.named.user,
            !gap.maker.is_sure,
            !matches!(gap.named.mention.subject, Subject::Sought(_)),
        )
    });
    gaps.dedup_by(|a, b| {
        a.named.user == b.named.user
            && (a.maker.node == b.maker.node || graph.kind(a.named.user) == Kind::Data)
    });
    let told = FxHashSet::from_iter(gaps.iter().map(|gap| gap.named.user));
    let reads =
        graph.nodes_of(Kind::Data).filter(|&read| unit.flow.is_live(read) && !told.contains(&read));
    let unconnected = reads.filter_map(|read| through_unborn_provider(unit, terms, read));
    gaps.iter().map(|gap| finding(graph, gap)).chain(unconnected).collect()
}

struct Gap<'a> {
    named: &'a Named<'a>,
    maker: &'a Maker,
    /// The other makers that come too late.
    others: Vec<NodeId>,
    is_read_at_plan: bool,
}

fn gap<'a>(unit: &Unit, terms: &Terms, named: &'a Named) -> Option<Gap<'a>> {
    let is_folder = match named.mention.subject {
        Subject::FunctionInput { .. } => return None,
        Subject::File { is_folder } => is_folder,
        Subject::Object(_) | Subject::Sought(_) | Subject::Prepared(_) => false,
    };
    let is_early = |node| unit.graph.kind(node) == Kind::Data && is_read_at_plan(unit, terms, node);
    let is_read_at_plan = is_early(named.user);
    let is_in_time = |maker: &&Maker| match is_early(maker.node) {
        // An archive that is read at plan.
        true => maker.is_followed || !is_read_at_plan,
        false => maker.is_followed && !is_read_at_plan,
    };
    // Namesakes stand for one another, but a folder needs all of its files.
    let served = named.makers.iter().filter(|maker| !is_folder && is_in_time(maker));
    let served = FxHashSet::from_iter(served.map(|maker| maker.name));
    let mut late = Vec::from_iter(
        named.makers.iter().filter(|it| !served.contains(&it.name) && !is_in_time(it)),
    );
    late.sort_by_key(|maker| !maker.is_sure);
    let (maker, others) = late.split_first()?;
    let others = others.iter().map(|other| other.node).collect();
    Some(Gap { named, maker, others, is_read_at_plan })
}

/// A block that follows another which needs the same object cannot start before that has succeeded.
fn leave_out_shielded(graph: &Graph, gaps: &mut Vec<Gap>) {
    let mut users = FxHashMap::<NodeId, Vec<NodeId>>::default();
    for gap in
        gaps.iter().filter(|gap| gap.maker.is_sure && graph.kind(gap.named.user) == Kind::Resource)
    {
        users.entry(gap.maker.node).or_default().push(gap.named.user);
    }
    let pair = |gap: &Gap| (gap.named.user, gap.maker.node);
    let shielded = graph.ordered_pairs(gaps.iter().map(pair), |maker| {
        users.get(&maker).cloned().unwrap_or_default()
    });
    gaps.retain(|gap| gap.is_read_at_plan || !shielded.contains(&pair(gap)));
}

fn awaited(graph: &Graph, Gap { named, maker, others, .. }: &Gap) -> Awaited {
    let [user, made] = [named.user, maker.node].map(|node| &graph.item(node).key);
    let assumes = match named.mention.subject {
        _ if !maker.is_sure => Some(format!("{user} needs what {made} makes.")),
        // Such as the value of a secret, which someone may put there by hand.
        Subject::Object(_) if user.kind == Kind::Data => {
            Some(format!("What {user} reads exists as soon as {made} does."))
        }
        _ => None,
    };
    Awaited {
        others: others.clone(),
        assumes,
        ..Awaited::new(maker.node, named.mention.at, maker.argument.clone())
    }
}

fn finding(graph: &Graph, gap: &Gap) -> Finding {
    let &Gap { named, maker, is_read_at_plan, .. } = gap;
    let (block, made, mention) =
        (graph.address(named.user), graph.address(maker.node), named.mention);
    let seems = |sure: &str, likely: &str| {
        if maker.is_sure { sure.to_owned() } else { format!("seems to {likely}") }
    };
    let (claim, label, note) = match mention.subject {
        Subject::Sought(_) => (
            format!("{block} {} {made}", seems("looks up", "look up")),
            "finds a managed resource",
            "has the same name",
        ),
        Subject::Prepared(preparation) => (
            format!("{block} {} {made}, which {}", seems("needs", "need"), preparation.effect),
            "this reference does not order the two",
            preparation.effect,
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
        false => ("but nothing makes it wait for that, so the first apply can fail", label),
    };
    let help = match (&mention.subject, is_read_at_plan && maker.is_followed) {
        (Subject::Sought(_), _) => format!("use the attributes of {made} instead of the lookup"),
        (_, true) => format!(
            "a value that the plan knows delays no read: pass one that {made} computes, such as its id"
        ),
        (_, false) if maker.argument.is_empty() => format!("add {made} to depends_on"),
        (_, false) => format!("take the value from {made}.{}", maker.argument),
    };
    let severity = if maker.is_sure { Severity::Warning } else { Severity::Info };
    let finding = Finding::new(
        graph,
        named.user,
        Code::MissingDependency,
        severity,
        format!("{claim}, {outcome}"),
    );
    Finding { awaited: Some(awaited(graph, gap)), ..finding }
        .pointing_at(mention.at, label)
        .with_note(graph.item(maker.node).header(), format!("{made} {note}"))
        .with_help(help)
}

/// A provider's own dependencies defer none of its reads.
fn through_unborn_provider(unit: &Unit, terms: &Terms, read: NodeId) -> Option<Finding> {
    let (graph, connection) = (&unit.graph, unborn_connection(unit, terms, read)?);
    let item = graph.item(read);
    if item.is_in_check
        || known::finds_nothing(&item.key.type_name)
        || !is_read_at_plan(unit, terms, read)
    {
        return None;
    }
    let resource = graph.address(connection.resource);
    let message = format!(
        "{} is read during a plan that creates {resource}, when its provider has no {} yet{}",
        graph.address(read),
        connection.argument,
        connection.caveat()
    );
    let mut awaited = Awaited::new(connection.resource, item.header(), Default::default());
    awaited.assumes =
        (!connection.is_measured).then(|| format!("{} is unknown at first.", connection.argument));
    let finding =
        Finding::new(graph, read, Code::MissingDependency, connection.severity(), message);
    Some(
        Finding { awaited: Some(awaited), ..finding }
            .pointing_at(item.header(), "read before its provider can connect")
            .with_note(connection.at, connection.note(graph))
            .with_help(format!(
                "make the read wait for {resource}, or apply that in a root of its own"
            )),
    )
}
