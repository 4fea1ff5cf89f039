//! Which root and which deployment of the applied version each present one goes on from.

use std::path::Path;
use std::sync::Arc;

use hcl_deps_config::project::{Deployment, Directory, Project, VariableSource};
use hcl_deps_semantics::graph::Graph;
use hcl_deps_semantics::wording::listed;
use hcl_deps_syntax::Anchor;
use rustc_hash::{FxHashMap, FxHashSet};

use super::applied::module_at;
use crate::report::{BlindSpot, Spot};

/// By the present path: the earlier one, and whether both surely keep the same state.
pub(super) type Renamed = FxHashMap<Arc<Path>, (Arc<Path>, bool)>;

/// A deleted root goes on in a new one that has its backend. Where the files do not tell that, it
/// may go on in one that has most of its blocks.
pub(super) fn renamed_roots<'a>(
    deleted: &[&Arc<Directory>],
    roots: impl Iterator<Item = &'a Arc<Directory>>,
    applied: &Project,
) -> Renamed {
    let mut added = Vec::from_iter(
        roots
            .filter(|it| !deleted.is_empty() && module_at(applied, &it.path).is_none())
            .map(|it| (it, it.state())),
    );
    let mut renamed = Renamed::default();
    for old in deleted {
        let (state, blocks) = (old.state(), FxHashSet::from_iter(old.items().map(|it| &it.key)));
        let likeness = |new: &Directory| {
            let shared = new.items().filter(|it| blocks.contains(&it.key)).count();
            let same_names =
                new.path.iter().filter(|&name| old.path.iter().any(|it| it == name)).count();
            (2 * shared > blocks.len().max(new.items().count())).then_some((shared, same_names))
        };
        let has_fixed_state = old.has_backend() && state.is_surely(&state);
        let found = match added.iter().position(|it| state.is_surely(&it.1)) {
            Some(index) => Some((index, true)),
            None if has_fixed_state => None,
            None => (0..added.len())
                .filter_map(|it| Some((likeness(added[it].0)?, it)))
                .max()
                .map(|it| (it.1, false)),
        };
        renamed.extend(found.map(|(index, is_sure)| {
            (added.remove(index).0.path.clone(), (old.path.clone(), is_sure))
        }));
    }
    renamed
}

pub(super) fn renamed_root(graph: &Graph, from: &Path, is_sure: bool) -> Option<BlindSpot> {
    let (module, from) = (&graph.root.module, from.file_name()?.display());
    let at = module.backend().map(|it| it.header).or(module.items.first().map(|it| it.header()))?;
    let why = match is_sure {
        true => " and had the same backend",
        false => "; without the state of that, all of it is new",
    };
    let message = format!("this root is compared with {from}, which is deleted{why}");
    Some(BlindSpot::new(Spot::Now(at), message))
}

/// A present deployment, by its index.
pub(super) struct Counterpart {
    pub index: usize,
    /// `None` in a new root.
    pub before: Option<Deployment>,
    /// The index of that among the applied deployments, or of one like it.
    pub index_before: usize,
    /// It may have another state, and then be new.
    pub is_guess: bool,
}

/// A deployment that is new has none, and becomes a blind spot like one that is gone.
pub(super) fn counterparts(
    old: Option<&Graph>,
    new: &Graph,
    spots: &mut Vec<BlindSpot>,
) -> Vec<Counterpart> {
    let Some(old) = old else {
        let first = |index| Counterpart { index, before: None, index_before: 0, is_guess: false };
        return (0..new.deployments.len()).map(first).collect();
    };
    let (olds, news) = (&*old.deployments, &*new.deployments);
    let by_name =
        FxHashMap::from_iter(olds.iter().enumerate().map(|(at, it)| (&it.environment, at)));
    let by_file = FxHashMap::from_iter(
        olds.iter().enumerate().filter_map(|(at, it)| Some((&own_file(it)?.path, at))),
    );
    let same = |now: &Deployment| {
        // A name may change when a neighbour comes or goes, or when workspaces come into view.
        let other = match own_file(now) {
            Some(file) => by_file.get(&file.path),
            None => by_name.get(&None),
        };
        by_name.get(&now.environment).or(other).copied()
    };
    let matched = Vec::from_iter(news.iter().map(same));
    let taken = FxHashSet::from_iter(matched.iter().flatten());
    let gone = Vec::from_iter((0..olds.len()).filter(|it| !taken.contains(it)));
    let counterpart = |(index, (now, &matched)): (usize, (&Deployment, &Option<usize>))| {
        let renamed = || gone.iter().copied().find(|&it| has_most_values_of(&olds[it], now));
        // The root had no environments, or has none now. Its code is compared all the same.
        let any = gone
            .first()
            .copied()
            .filter(|&it| olds[it].environment.is_none() || now.environment.is_none());
        let known = matched.or_else(renamed);
        let index_before = known.or(any)?;
        let mut before =
            Deployment { takes_defaults: now.takes_defaults, ..olds[index_before].clone() };
        let is_readable = |it: &Deployment| it.inputs.iter().all(|it| !it.is_unreadable());
        if (known.is_none() && own_file(now).is_some()) || is_readable(&before) != is_readable(now)
        {
            (before.inputs, before.sure_inputs) = (now.inputs.clone(), now.sure_inputs.clone());
        }
        if before.workspace.is_none() || now.workspace.is_none() {
            before.workspace = now.workspace.clone();
        }
        Some(Counterpart { index, before: Some(before), index_before, is_guess: matched.is_none() })
    };
    let added = news.iter().zip(&matched).filter(|it| it.1.is_none()).map(|it| it.0);
    spots.extend(spot(new, added, Spot::Now, "new, so the files do not tell what its state holds"));
    let lost = gone
        .iter()
        .map(|&it| &olds[it])
        .filter(|it| news[0].environment.is_some() || own_file(it).is_some());
    spots.extend(spot(
        old,
        lost,
        Spot::Before,
        "gone, so no plan will destroy what it has applied",
    ));
    news.iter().zip(&matched).enumerate().filter_map(counterpart).collect()
}

fn own_file(deployment: &Deployment) -> Option<&VariableSource> {
    deployment.inputs.last().filter(|it| !it.is_automatic() && it.path.is_some()).map(Arc::as_ref)
}

/// Then its file may only have another name.
fn has_most_values_of(before: &Deployment, now: &Deployment) -> bool {
    own_file(before).zip(own_file(now)).is_some_and(|(old, new)| {
        let names = new.names().unwrap_or_default();
        2 * names.iter().filter(|&name| old.value(name) == new.value(name)).count() > names.len()
    })
}

fn spot<'a>(
    graph: &Graph,
    deployments: impl Iterator<Item = &'a Deployment>,
    version: fn(Anchor) -> Spot,
    fate: &str,
) -> Option<BlindSpot> {
    let named = Vec::from_iter(deployments.filter(|it| {
        it.environment.is_some() && (own_file(it).is_some() || it.workspace.is_some())
    }));
    let own = own_file(named.first()?).and_then(|it| it.path.clone());
    let mut items = graph.root.module.items.iter();
    let block = items.clone().find(|it| it.reads_workspace).or(items.next());
    let at = own.map(|path| Spot::Line(path, 1)).or(block.map(|it| version(it.header())))?;
    let names = listed(named.iter().filter_map(|it| it.environment.clone()), "and");
    let subject = match named.len() {
        1 => format!("the environment {names}"),
        _ => format!("each of the environments {names}"),
    };
    Some(BlindSpot::new(at, format!("{subject} is {fate}")))
}
