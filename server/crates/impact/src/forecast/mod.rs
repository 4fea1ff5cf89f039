//! Says what a change will do to the next plan, from two versions of the files alone.
//!
//! `simulation` works the plan out. This layer pairs the deployments of both versions, takes them in
//! the order of applying, traces each change back to an edit, and puts it into words.

mod account;
mod applied;
mod blind_spots;
mod chains;
mod changed_file;
mod children;
mod counterparts;
mod doubts;
mod holders;
mod in_use;
mod merged;
mod messages;
mod named_files;
mod origin;
mod outputs;
mod parts;
mod plans;
mod predictions;
mod rejections;
mod rekeys;
mod renames;
mod root;
mod supposed;
mod unanswered;
mod units;
mod unplanned;
mod upgrades;
mod upstream;
mod written;

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use hcl_deps_config::project::{DataFiles, Directory, Project};
use hcl_deps_eval::Value;
use hcl_deps_semantics::graph::Graph;
use hcl_deps_semantics::links::Links;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub use crate::report::{
    BlindSpot, Forecast, Instances, Prediction, Remedy, Spot, Stage, StateChange,
};
pub use crate::simulation::Action;
pub use account::{Changes, FileAccount, Verdict};
use account::{Entries, RootAccount};
pub use applied::Applied;
use applied::{Variant, module_at};
pub use changed_file::ChangedFile;
use counterparts::{Renamed, renamed_roots};
use root::Outcome;
pub use supposed::following_from;
use upstream::{ChangedRoot, Producers, untied_reads};

/// A root, one of its deployments, and the plan that is made of that.
type Version = (Arc<Path>, usize, Variant);
type Outcomes = FxHashMap<Arc<Path>, Arc<Outcome>>;

/// The applied version and one present version.
struct Comparison<'a> {
    applied: &'a Applied,
    now: &'a Project,
    links: Links,
    renamed: Renamed,
    /// The roots that are gone, and do not go on under another path.
    deleted: Vec<&'a Arc<Directory>>,
    changes: &'a Changes,
    other_files: Vec<&'a ChangedFile>,
    /// The outputs of applied deployments.
    stored: Mutex<FxHashMap<Version, Option<Value>>>,
}

/// What an editor keeps from one forecast to the next: the outcome of each root, with its graph.
#[derive(Default)]
pub struct Kept {
    roots: FxHashMap<Arc<Path>, (Graph, Arc<Outcome>)>,
    data_files: Option<Arc<dyn DataFiles>>,
}

impl Applied {
    /// For each root of either version that the change reaches, in the order of applying, and
    /// otherwise by path.
    pub fn forecasts(&self, now: &Project) -> Vec<Forecast> {
        self.account_for(now, &Changes::default()).0
    }

    /// The same, with what becomes of each changed file.
    pub fn account_for(
        &self,
        now: &Project,
        changes: &Changes,
    ) -> (Vec<Forecast>, Vec<FileAccount>) {
        let comparison = Comparison::new(self, now, Links::new(now, &|_| None), changes);
        let mut outcomes = Outcomes::default();
        for stage in &comparison.links.stages {
            let outcome = |root: &Arc<Directory>| {
                (root.path.clone(), comparison.outcome(root, &outcomes, false).1)
            };
            let found: Vec<_> = stage.par_iter().with_max_len(1).map(outcome).collect();
            outcomes.extend(found);
        }
        let mut forecasts =
            Vec::from_iter(comparison.forecasts(&outcomes).into_iter().map(Arc::unwrap_or_clone));
        let deleted = Vec::from_iter(
            comparison
                .deleted
                .iter()
                .map(|root| (&root.path, comparison.deleted_root(root, &mut forecasts))),
        );
        let roots = comparison.links.stages.iter().flatten().map(|root| {
            let outcome = &outcomes[&root.path];
            (
                &root.path,
                &outcome.entries,
                outcome.forecast.as_ref().is_some_and(|it| it.needs_plan()),
            )
        });
        let (files, unanalysed) = changes.settle(
            roots.chain(deleted.iter().map(|it| (it.0, &it.1, true))),
            [self.project(), now],
        );
        forecasts.extend(unanalysed);
        (forecasts, files)
    }

    /// For the present roots that are wanted, and of those only for the ones that an edit since the
    /// last call has reached. `graph` gives those that the caller has.
    pub fn update(
        &self,
        now: &Project,
        kept: &mut Kept,
        graph: &(dyn Fn(&Path) -> Option<Graph> + Sync),
        is_wanted: &dyn Fn(&Path) -> bool,
    ) -> Vec<Arc<Forecast>> {
        if !kept
            .data_files
            .replace(now.data_files().clone())
            .is_some_and(|it| Arc::ptr_eq(&it, now.data_files()))
        {
            kept.roots.clear();
        }
        let changes = Changes::default();
        let comparison = Comparison::new(self, now, Links::new(now, graph), &changes);
        // An edit to any root may change what another reads, or where it finds that.
        let is_edited = |root: &Arc<Directory>| {
            kept.roots.get(&root.path).is_none_or(|it| !it.0.is_current(now))
        };
        let edited =
            Vec::from_iter(comparison.links.stages.iter().flatten().filter(|it| is_edited(it)));
        let has_other_states = edited
            .iter()
            .any(|it| comparison.links.is_read(&it.path) || self.links().is_read(&it.path));
        edited.iter().for_each(|it| drop(kept.roots.remove(&it.path)));
        kept.roots
            .retain(|path, _| !has_other_states || comparison.links.all_of(path).next().is_none());

        let mut outcomes = Outcomes::default();
        for root in comparison.links.stages.iter().flatten().filter(|it| is_wanted(&it.path)) {
            let known = kept
                .roots
                .entry(root.path.clone())
                .or_insert_with(|| comparison.outcome(root, &outcomes, true));
            outcomes.insert(root.path.clone(), known.1.clone());
        }
        comparison.forecasts(&outcomes)
    }
}

impl<'a> Comparison<'a> {
    fn new(applied: &'a Applied, now: &'a Project, links: Links, changes: &'a Changes) -> Self {
        let earlier = applied.links().stages.iter().flatten();
        let mut deleted = Vec::from_iter(earlier.filter(|it| module_at(now, &it.path).is_none()));
        let renamed = renamed_roots(&deleted, links.stages.iter().flatten(), applied.project());
        deleted.retain(|root| renamed.values().all(|it| it.0 != root.path));
        let other_files = changes.others([applied.project(), now]);
        Self {
            applied,
            now,
            links,
            renamed,
            deleted,
            changes,
            other_files,
            stored: Mutex::default(),
        }
    }

    fn earlier_path<'p>(&'p self, root: &'p Path) -> &'p Path {
        self.renamed.get(root).map_or(root, |it| &it.0)
    }

    fn outcome(
        &self,
        root: &Arc<Directory>,
        outcomes: &Outcomes,
        keeps: bool,
    ) -> (Graph, Arc<Outcome>) {
        let applied = self.applied.root(self.earlier_path(&root.path), Some(root), keeps);
        let earlier = applied.as_ref().map(|old| &old.graph).filter(|old| old.root.is_at(root));
        let graph = Graph::new(self.now, root, earlier);
        let outcome =
            root::outcome(applied.as_deref(), &graph, Producers { comparison: self, outcomes });
        (graph, outcome.into())
    }

    /// Two threads may both work it out, which is better than that one waits within the pool.
    fn remembered(&self, key: Version, outputs: impl FnOnce() -> Option<Value>) -> Option<Value> {
        let stored = || self.stored.lock().unwrap_or_else(PoisonError::into_inner);
        let known = stored().get(&key).cloned();
        known.unwrap_or_else(|| {
            let outputs = outputs();
            stored().insert(key, outputs.clone());
            outputs
        })
    }

    /// In the order of applying, and with the reads that no producer could be found for.
    fn forecasts(&self, outcomes: &Outcomes) -> Vec<Arc<Forecast>> {
        let all = || {
            self.links
                .stages
                .iter()
                .flatten()
                .filter_map(|root| Some((root, &outcomes.get(&root.path)?.forecast)))
        };
        let changed = all().filter_map(|(root, forecast)| {
            let forecast = forecast.as_deref().filter(|it| !it.outputs.is_empty())?;
            Some(ChangedRoot { forecast, state: root.state() })
        });
        let changed = Vec::from_iter(changed);
        let mut unseen = FxHashSet::default();
        let complete = |(root, known): (&Arc<Directory>, &Option<Arc<Forecast>>)| {
            let graph = || Graph::new(self.now, root, None);
            let mut spots = units::unseen_producers(&self.links, graph, &root.path, &unseen);
            let is_partial =
                |it: &Directory| it.setup.unit.is_some() && it.own_module().is_partial();
            let was_partial =
                || module_at(self.applied.project(), &root.path).is_some_and(|it| is_partial(it));
            let needs_plan = known.as_ref().is_some_and(|it| it.needs_plan());
            spots.extend(untied_reads(&self.links, &root.path, graph, &changed));
            let has_blind_spot =
                !spots.is_empty() || known.as_ref().is_some_and(|it| !it.blind_spots.is_empty());
            if has_blind_spot || (needs_plan && (is_partial(root) || was_partial())) {
                unseen.insert(root.path.clone());
            }
            if spots.is_empty() {
                return known.clone();
            }
            let mut forecast = known
                .as_deref()
                .cloned()
                .unwrap_or_else(|| Forecast::empty(root.path.clone(), root.deployments().len()));
            forecast.blind_spots.extend(spots);
            Some(forecast.into())
        };
        all().filter_map(complete).collect()
    }

    fn deleted_root(&self, root: &Arc<Directory>, forecasts: &mut Vec<Forecast>) -> Entries {
        let (project, mut forecast) =
            (self.applied.project(), Forecast::empty(root.path.clone(), 0));
        let graph = Graph::new(project, root, None);
        let message = "this root is deleted, so no plan will destroy what it has applied";
        forecast.blind_spots.extend(
            (graph
                .unit()
                .map(|it| it.at)
                .or_else(|| Some(graph.root.module.items.first()?.header())))
            .map(|at| BlindSpot::new(Spot::Before(at), message.to_owned())),
        );
        forecasts.extend(forecast.needs_plan().then_some(forecast));
        RootAccount::new(self.changes, &[], [(&graph, project)].into_iter())
            .close(&graph, &mut Vec::new())
    }
}
