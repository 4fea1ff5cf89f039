//! An analysis is an immutable snapshot: a project, and the result for each of its roots.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use hcl_deps_config::Code;
use hcl_deps_config::project::{Directory, Keepers, Project};
use hcl_deps_semantics::graph::{CallCounts, Calls, NodeId};
use hcl_deps_semantics::links::Links;
use hcl_deps_syntax::{Anchor, FileId};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ignores::is_ignored;
use crate::rules::{UnitFindings, between_units, reachable};
use crate::{Finding, Root, RootList};

#[derive(Clone, Debug, Default)]
pub struct Analysis {
    pub project: Project,
    /// Sorted by path.
    pub roots: Arc<RootList>,
    /// Made when first asked for, and shared for as long as only texts change.
    readers: Arc<OnceLock<Readers>>,
    /// Likewise, and shared for as long as each root has the same calls.
    call_counts: Arc<OnceLock<CallCounts>>,
    /// Likewise, and shared for as long as each root has the same backend and outputs.
    keepers: Arc<OnceLock<Keepers>>,
    /// Shared like `readers`, since no mere edit changes a unit's dependencies.
    between_units: Arc<OnceLock<UnitFindings>>,
}

/// For each directory, the indexes of the roots that may read it, in ascending order.
type Readers = FxHashMap<Arc<Path>, Vec<usize>>;

impl Analysis {
    pub fn new(project: Project) -> Self {
        Self::default().update(project)
    }

    /// Analyses `project`. A root for which nothing has changed but comments and layout keeps its
    /// result, and any other takes over what it can.
    pub fn update(&self, project: Project) -> Self {
        let Some(edited) = project.edited_since(&self.project) else {
            let analyse = |directory: &Arc<Directory>| match self.root(&directory.path) {
                Some(old) if old.graph.is_current(&project) && old.has_files_of(&project) => {
                    old.clone()
                }
                old => Arc::new(Root::new(&project, directory, old.map(Arc::as_ref))),
            };
            let roots: Vec<_> = project.roots().into_par_iter().map(analyse).collect();
            return Self { roots: RootList::new(&roots).into(), project, ..Self::default() };
        };
        let directories = edited.iter().map(|file| project.directory_of(file.id));
        let changed: Vec<&Path> = directories
            .filter(|new| !new.means_the_same_as(self.project.directory(&new.path)))
            .map(|directory| &*directory.path)
            .collect();
        let has_other_files = !Arc::ptr_eq(project.data_files(), self.project.data_files());
        let suspects: BTreeSet<usize> = match has_other_files {
            true => (0..self.roots.len()).collect(),
            false => changed.iter().flat_map(|path| self.readers_of(path)).copied().collect(),
        };
        let is_current = |old: &Root| {
            changed.iter().all(|path| old.graph.is_current_at(&project, path))
                && (!has_other_files || old.has_files_of(&project))
        };
        let stale = Vec::from_iter(suspects.into_iter().filter(|&at| !is_current(&self.roots[at])));
        let analyse = |&index: &usize| {
            let old = &self.roots[index];
            let directory = project.directory(old.path()).expect("an edit removes no directory");
            (index, Arc::new(Root::new(&project, directory, Some(old))))
        };
        let (mut roots, mut call_counts) = (self.roots.clone(), self.call_counts.clone());
        let mut keepers = self.keepers.clone();
        // Within the pool even for one root, so that its parallel steps need no change of thread.
        let analysed = || rayon::scope(|_| stale.par_iter().map(analyse).collect::<Vec<_>>());
        for (index, root) in (!stale.is_empty()).then(analysed).into_iter().flatten() {
            if root.calls != roots[index].calls {
                call_counts = Arc::default();
            }
            if !root.has_interface_of(&roots[index]) {
                keepers = Arc::default();
            }
            Arc::make_mut(&mut roots).replace(index, root);
        }
        let (readers, between_units) = (self.readers.clone(), self.between_units.clone());
        Self { project, roots, readers, call_counts, keepers, between_units }
    }

    /// Whether a root that is the same in both also has the same findings about other roots.
    pub fn has_interfaces_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.keepers, &other.keepers)
    }

    fn across_roots(&self, root: &Root) -> Vec<Finding> {
        let of_units = || self.between_units.get_or_init(|| between_units(&self.project));
        let own = root
            .graph
            .unit()
            .and_then(|_| of_units().get(root.path()))
            .cloned()
            .unwrap_or_default();
        if root.reads.outputs.is_empty() {
            return own;
        }
        let keepers = self.keepers.get_or_init(|| Keepers::new(self.project.deployed_roots()));
        [own, reachable(root, root.reads.findings(&root.graph, &self.project, keepers))].concat()
    }

    fn readers_of(&self, directory: &Path) -> &[usize] {
        let readers = self.readers.get_or_init(|| {
            let mut readers = Readers::default();
            for (index, root) in self.roots.iter().enumerate() {
                let own = self.project.directory(root.path()).expect("a root is a directory");
                for read in self.project.within_reach(own) {
                    readers.entry(read.path.clone()).or_default().push(index);
                }
            }
            readers
        });
        readers.get(directory).map_or(&[], Vec::as_slice)
    }

    /// Every root that has a node, a finding or a note in one of the files, and perhaps others.
    pub fn roots_reading<Files: IntoIterator<Item = FileId>>(
        &self,
        files: Files,
    ) -> impl Iterator<Item = &Arc<Root>> + use<'_, Files> {
        let directories = files.into_iter().map(|file| &self.project.directory_of(file).path);
        let directories = FxHashSet::from_iter(directories).into_iter();
        let indexes = BTreeSet::from_iter(directories.flat_map(|path| self.readers_of(path)));
        indexes.into_iter().map(|&index| &self.roots[index])
    }

    /// Which roots read each other. It is worked out on each call.
    pub fn links(&self) -> Links {
        Links::new(&self.project, &|path| Some(self.root(path)?.graph.clone()))
    }

    pub fn call_counts(&self) -> CallCounts {
        let count = || Calls::of_all(self.roots.iter().map(|root| &root.calls)).counts();
        *self.call_counts.get_or_init(count)
    }

    pub fn root(&self, path: &Path) -> Option<&Arc<Root>> {
        self.roots.at(path)
    }

    /// The nodes declared in a file, over all roots.
    pub fn nodes_in(&self, file: FileId) -> impl Iterator<Item = (&Root, NodeId)> {
        let directory = &self.project.directory_of(file).path;
        self.roots_reading([file]).flat_map(move |root| {
            root.graph.nodes_in(directory, file).into_iter().map(move |node| (&**root, node))
        })
    }

    /// The items of a file in source order, each with its node in every call path and root.
    pub fn blocks_in(&self, file: FileId) -> Vec<Vec<(&Root, NodeId)>> {
        let start =
            |&(root, node): &(&Root, NodeId)| self.project.span(root.graph.item(node).at()).start;
        let mut nodes: Vec<_> = self.nodes_in(file).collect();
        nodes.sort_by_cached_key(start);
        nodes.chunk_by(|a, b| start(a) == start(b)).map(<[_]>::to_vec).collect()
    }

    /// The nodes whose block holds an offset. For a data source in a `check`, both.
    pub fn nodes_at(&self, file: FileId, offset: u32) -> impl Iterator<Item = (&Root, NodeId)> {
        self.nodes_in(file).filter(move |(root, node)| {
            self.project.span(root.graph.item(*node).at()).touches(offset)
        })
    }

    /// What the user is told, with their severities and without what they ignore.
    /// Sorted by file, position, code, root and address.
    pub fn findings(&self) -> Vec<Finding> {
        self.reported(self.roots.iter(), |_| true)
    }

    /// The part of `findings` that lies in some files, at the cost of those files' roots alone.
    pub fn findings_in(&self, files: &FxHashSet<FileId>) -> Vec<Finding> {
        self.reported(self.roots_reading(files.iter().copied()), |file| files.contains(&file))
    }

    /// Whether a rule is turned off in a root, or ignored at a place by a comment.
    pub fn is_silenced(&self, root: &Root, code: Code, at: Anchor) -> bool {
        root.graph.root.setup.rules.severities.get(&code) == Some(&None)
            || is_ignored(self.project.file(at.file), code, at)
    }

    fn reported<'a>(
        &self,
        roots: impl Iterator<Item = &'a Arc<Root>>,
        is_wanted: impl Fn(FileId) -> bool,
    ) -> Vec<Finding> {
        let configured = |root: &Root, finding: &Finding| {
            let Finding { code, at, retold, .. } = *finding;
            let at = self.project.file(at.file).written_at.map_or(at, |it| it.0);
            is_wanted(at.file).then_some(())?;
            let chosen = root.graph.root.setup.rules.severities.get(&code);
            let severity = chosen.copied().unwrap_or(Some(finding.severity))?;
            let ignored = |code| is_ignored(self.project.file(at.file), code, at);
            let silent = ignored(code) || (retold && ignored(Code::DeferredRead));
            (!silent).then(|| Finding { severity, at, ..finding.clone() })
        };
        let mut findings = Vec::new();
        for root in roots {
            let across = self.across_roots(root);
            let all = root.findings.iter().chain(&across);
            findings.extend(all.filter_map(|finding| configured(root, finding)));
        }
        findings.sort_by_cached_key(|f| {
            let place =
                (self.project.file(f.at.file).path.as_os_str(), self.project.span(f.at).start);
            (place, f.code, f.root.clone(), f.address.clone())
        });
        findings
    }
}

/// Findings as people read them: those of one rule at one place form a group, worst first, and a
/// finding that another retells is left out.
pub fn grouped<'a>(project: &Project, findings: &'a [Finding]) -> Vec<Vec<&'a Finding>> {
    // Symlinks to one file are one place.
    let place =
        |at: Anchor| (project.file(at.file).real_path.as_os_str(), project.span(at).range());
    let mut groups: Vec<Vec<&Finding>> = Vec::new();
    let mut group_at = FxHashMap::default();
    for finding in findings {
        let index = *group_at.entry((finding.code, place(finding.at))).or_insert(groups.len());
        if index == groups.len() {
            groups.push(Vec::new());
        }
        groups[index].push(finding);
    }
    for group in &mut groups {
        group.retain(|f| !f.retold || !group_at.contains_key(&(Code::DeferredRead, place(f.at))));
        group.sort_by_key(|finding| std::cmp::Reverse((finding.severity, finding.replaces.len())));
    }
    groups.retain(|group| !group.is_empty());
    groups
}
