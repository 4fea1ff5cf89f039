//! Which deployments read each other's outputs, and so the order in which they are applied.

use std::path::Path;
use std::sync::Arc;

use hcl_deps_config::project::{Directory, Keepers, Producer, Project, StateAddress};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::Graph;
use crate::states::{StateRead, state_reads};

#[derive(Default)]
pub struct Links {
    /// The deployed roots. Each reads only those of earlier stages, unless they read each other in a
    /// circle. A stage is sorted by path.
    pub stages: Vec<Vec<Arc<Directory>>>,
    stage_of: FxHashMap<Arc<Path>, usize>,
    /// By deployment, for the roots that read any state.
    of_readers: FxHashMap<Arc<Path>, Vec<Vec<Link>>>,
    producers: FxHashSet<Arc<Path>>,
}

pub struct Link {
    pub read: StateRead,
    /// For each of its addresses.
    pub producers: Vec<Option<Producer>>,
}

impl Link {
    pub fn targets(&self) -> impl Iterator<Item = (&StateAddress, Option<&Producer>)> {
        self.read.addresses.iter().zip(self.producers.iter().map(Option::as_ref))
    }
}

impl Links {
    /// `known_graph` spares building one that the caller has.
    pub fn new(project: &Project, known_graph: &(dyn Fn(&Path) -> Option<Graph> + Sync)) -> Self {
        let roots = project.deployed_roots();
        let reading = project.directories().filter(|it| it.items().any(|item| item.reads_state()));
        let reading = FxHashSet::from_iter(reading.map(|it| &it.path));
        if reading.is_empty() {
            return Self { stages: vec![roots.into_iter().cloned().collect()], ..Self::default() };
        }
        let keepers = Keepers::new(roots.iter().copied());
        let of_root = |&root: &&Arc<Directory>| {
            project.within_reach(root).iter().find(|it| reading.contains(&it.path))?;
            let graph = known_graph(&root.path).unwrap_or_else(|| Graph::new(project, root, None));
            let reads = state_reads(&graph, &**project.data_files());
            let links = reads.into_iter().zip(&*graph.deployments).map(|(reads, reader)| {
                let link = |read: StateRead| {
                    let producers = read.addresses.iter().map(|it| keepers.producer(it, reader));
                    Link { producers: producers.collect(), read }
                };
                reads.into_iter().map(link).collect()
            });
            Some((root.path.clone(), links.collect()))
        };
        let mut links =
            Self { of_readers: roots.par_iter().filter_map(of_root).collect(), ..Self::default() };
        links.order(&roots);
        links
    }

    /// A search in depth. It passes over a producer that it is still busy with, which ends a circle.
    fn order(&mut self, roots: &[&Arc<Directory>]) {
        let (mut stage_of, mut begun) =
            (FxHashMap::<Arc<Path>, usize>::default(), FxHashSet::default());
        let mut pending = Vec::from_iter(roots.iter().rev().map(|it| (&it.path, false)));
        while let Some((root, has_had_producers)) = pending.pop() {
            let producers = self.producers_of(root).map(|it| &it.root.path);
            if has_had_producers {
                let stage =
                    producers.filter_map(|it| stage_of.get(it)).max().map_or(0, |last| last + 1);
                stage_of.insert(root.clone(), stage);
            } else if begun.insert(root) {
                pending.push((root, true));
                pending.extend(producers.map(|it| (it, false)));
            }
        }
        self.stages.resize(stage_of.values().max().map_or(0, |last| last + 1), Vec::new());
        roots.iter().for_each(|&root| self.stages[stage_of[&root.path]].push(root.clone()));
        self.producers = roots
            .iter()
            .flat_map(|it| self.producers_of(&it.path))
            .map(|it| it.root.path.clone())
            .collect();
        self.stage_of = stage_of;
    }

    pub fn of(&self, root: &Path, deployment: usize) -> &[Link] {
        self.of_readers.get(root).and_then(|all| all.get(deployment)).map_or(&[], Vec::as_slice)
    }

    /// Over all its deployments, with repeats.
    pub fn all_of<'a>(&'a self, root: &Path) -> impl Iterator<Item = &'a Link> + use<'a> {
        self.of_readers.get(root).into_iter().flatten().flatten()
    }

    pub fn producers_of<'a>(&'a self, root: &Path) -> impl Iterator<Item = &'a Producer> + use<'a> {
        self.all_of(root).flat_map(|link| link.producers.iter().flatten())
    }

    pub fn is_read(&self, root: &Path) -> bool {
        self.producers.contains(root)
    }

    /// The deployment whose outputs a root gets from a producer, if that is applied before it.
    pub fn supplier(&self, producer: &Producer, reader: &Path) -> Option<usize> {
        producer
            .deployment
            .filter(|_| self.stage_of.get(&producer.root.path) < self.stage_of.get(reader))
    }
}
