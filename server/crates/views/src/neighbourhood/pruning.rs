//! Leaves out the links that the others already tell.

use hcl_deps_semantics::graph::{Graph, NodeId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Link, LinkKind};

/// Of links between the same blocks the first is kept. Those of a chain always stay.
pub(super) fn without_repeats(
    graph: &Graph,
    mut links: Vec<Link>,
    focus: NodeId,
    is_block: impl Fn(NodeId) -> bool,
) -> Vec<Link> {
    let mut pairs = FxHashSet::default();
    links.retain(|link| pairs.insert((link.from, link.to)));
    let is_nested = |l: &Link| graph.is_below(l.from, l.to) || graph.is_below(l.to, l.from);
    links.retain(|link| link.in_chain || !is_nested(link));
    let holds_focus = |end| graph.is_within(focus, end);
    let is_at_focus = |link: &Link| link.ends().into_iter().any(holds_focus);
    drop_implied_by_contents(graph, &mut links, focus, is_at_focus);
    drop_asides_to_frames(&mut links, is_at_focus, is_block);
    drop_shortcuts(&mut links, is_at_focus);
    // A link at the focus gives way only to one that stays.
    drop_implied_by_contents(graph, &mut links, focus, |_| false);
    links
}

/// A link to or from a call adds nothing once the same kind of link joins what is inside. For a
/// call above the focus, that must be a link which reaches the focus too.
fn drop_implied_by_contents(
    graph: &Graph,
    links: &mut Vec<Link>,
    focus: NodeId,
    stays: impl Fn(&Link) -> bool,
) {
    let outward = |node| {
        let is_aside =
            node != focus && !graph.is_below(focus, node) && !graph.is_below(node, focus);
        graph.with_calls(node).filter(move |&outer| !is_aside || !graph.is_below(focus, outer))
    };
    let orders = |link: &Link| link.kind == LinkKind::DependsOn;
    let mut implied = FxHashSet::default();
    for link in links.iter() {
        let pairs = outward(link.from).flat_map(|from| outward(link.to).map(move |to| (from, to)));
        implied.extend(pairs.skip(1).map(|pair| (pair, orders(link))));
    }
    links.retain(|link| {
        link.in_chain || stays(link) || !implied.contains(&((link.from, link.to), orders(link)))
    });
}

/// A link to some other module as a whole stays only to hold a block that has no other.
fn drop_asides_to_frames(
    links: &mut Vec<Link>,
    is_at_focus: impl Fn(&Link) -> bool,
    is_block: impl Fn(NodeId) -> bool,
) {
    let is_central =
        |link: &Link| link.in_chain || link.ends().into_iter().all(&is_block) || is_at_focus(link);
    let mut held: FxHashSet<NodeId> =
        links.iter().filter(|l| is_central(l)).flat_map(Link::ends).collect();
    links.retain(|link| {
        is_central(link) || link.ends().into_iter().any(|end| is_block(end) && held.insert(end))
    });
}

/// Away from the focus, a reference that a longer way implies is left out. They go one at a time,
/// so that a cycle stays whole.
fn drop_shortcuts(links: &mut Vec<Link>, is_at_focus: impl Fn(&Link) -> bool) {
    let mut targets = FxHashMap::<NodeId, Vec<NodeId>>::default();
    links.iter().for_each(|link| targets.entry(link.from).or_default().push(link.to));
    links.retain(|link| {
        let Link { from, to, kind, in_chain, .. } = *link;
        let stays = in_chain || kind == LinkKind::DependsOn || is_at_focus(link);
        if stays || !has_detour(&targets, from, to) {
            return true;
        }
        targets.entry(from).or_default().retain(|&target| target != to);
        false
    });
}

fn has_detour(targets: &FxHashMap<NodeId, Vec<NodeId>>, from: NodeId, to: NodeId) -> bool {
    let (mut pending, mut seen) = (vec![from], FxHashSet::from_iter([from]));
    while let Some(node) = pending.pop() {
        let next = targets.get(&node).into_iter().flatten();
        pending.extend(next.filter(|&&next| (node, next) != (from, to) && seen.insert(next)));
    }
    seen.contains(&to)
}
