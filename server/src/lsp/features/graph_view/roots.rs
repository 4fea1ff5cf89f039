//! The graph whose nodes are the deployed roots, and whose edges are reads of a state.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use hcl_deps_check::Root;
use hcl_deps_semantics::wording::counted;
use hcl_deps_syntax::Anchor;
use hcl_deps_views::neighbourhood::LinkKind;
use rustc_hash::FxHashMap;

use super::{Edge, HIGHEST_LIMIT, Node, View};
use crate::lsp::convert::to_proto;
use crate::lsp::state::snapshot::Snapshot;

/// `focus` is the name of a root, or else a file that one reads.
pub(super) fn view(snapshot: &Snapshot, focus: &str, limit: usize) -> Option<View> {
    let (analysis, links) = (&snapshot.analysis, snapshot.analysis.links());
    let roots = links.stages.iter().flatten().filter_map(|it| analysis.root(&it.path));
    let roots = Vec::from_iter(roots.filter_map(|it| Some((&**it, place(it)?))));
    let names = Vec::from_iter(roots.iter().map(|it| snapshot.places.label(it.0.path())));
    let index_of = FxHashMap::from_iter(roots.iter().map(|it| it.0.path()).zip(0..));

    let (mut reads, mut beside) = (Vec::new(), vec![BTreeSet::new(); roots.len()]);
    let mut linked = BTreeSet::new();
    for (from, (root, own)) in roots.iter().enumerate() {
        for link in links.all_of(root.path()) {
            let at =
                root.graph.node_with(link.read.key).map_or(*own, |it| root.graph.item(it).header());
            for &to in link.producers.iter().flatten().filter_map(|it| index_of.get(&*it.root.path))
            {
                if linked.insert((from, to)) {
                    beside[from].insert(to);
                    beside[to].insert(from);
                    reads.push((from, to, at));
                }
            }
        }
    }

    let files = analysis.project.file_at(&snapshot.places.resolve(Path::new(focus)).0);
    let of_file = || {
        analysis
            .roots_reading(files.map(|it| it.id))
            .find_map(|it| index_of.get(it.path()).copied())
    };
    let busiest = || (0..roots.len()).rev().max_by_key(|&it| beside[it].len());
    let centre = names.iter().position(|it| it == focus).or_else(of_file).or_else(busiest)?;
    // The nearest come first, and then those that no edge leads to.
    let (mut shown, mut next) = (vec![centre], 0);
    while shown.len() < limit.min(roots.len()) {
        let candidates =
            shown.get(next).map_or_else(|| (0..roots.len()).collect(), |&it| beside[it].clone());
        let fresh = Vec::from_iter(candidates.into_iter().filter(|it| !shown.contains(it)));
        shown.extend(fresh.into_iter().take(limit - shown.len()));
        next += 1;
    }

    let node = |&index: &usize| {
        let (root, at) = roots[index];
        let environments = root.graph.deployments.len();
        let detail = match snapshot.impact.forecast_of(root) {
            Some(forecast) if forecast.needs_plan() => Some("needs a plan".to_owned()),
            _ => (environments > 1).then(|| counted(environments, "environment")),
        };
        Node {
            address: names[index].clone(),
            label: names[index].clone(),
            kind: "root",
            module: None,
            location: to_proto::location(snapshot, at),
            role: None,
            detail,
            hidden: beside[index].iter().filter(|it| !shown.contains(it)).count(),
        }
    };
    let edge = |(from, to, at): (usize, usize, Anchor)| Edge {
        from: names[from].clone(),
        to: names[to].clone(),
        kind: LinkKind::Reference,
        label: None,
        location: to_proto::location(snapshot, at),
        chain: false,
    };
    reads.retain(|it| shown.contains(&it.0) && shown.contains(&it.1));
    Some(View {
        root: PathBuf::new(),
        focus: names[centre].clone(),
        places: Vec::new(),
        limit,
        has_more: shown.len() < roots.len() && limit < HIGHEST_LIMIT,
        modules: Vec::new(),
        nodes: shown.iter().map(node).collect(),
        edges: reads.into_iter().map(edge).collect(),
    })
}

/// `None` for a root with no block at all.
fn place(root: &Root) -> Option<Anchor> {
    let module = &root.graph.root.module;
    let of_module =
        || Some(module.backend().map(|it| it.header).unwrap_or(module.items.first()?.header()));
    root.graph.unit().map(|it| it.at).or_else(of_module)
}
