//! An analysis is an immutable snapshot: a project, and the result for each of its roots.

use std::path::Path;
use std::sync::Arc;

use hcl_deps_syntax::{Anchor, FileId};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::code::Code;
use crate::finding::Finding;
use crate::graph::NodeId;
use crate::ignores::is_ignored;
use crate::project::{Directory, Project};
use crate::root::Root;

#[derive(Clone, Debug, Default)]
pub struct Analysis {
    pub project: Project,
    /// Sorted by path.
    pub roots: Arc<[Arc<Root>]>,
}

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
            return Self { roots: roots.into(), project };
        };
        let directories = edited.iter().map(|file| project.directory_of(file.id));
        let changed: Vec<&Path> = directories
            .filter(|new| !new.means_the_same_as(self.project.directory(&new.path)))
            .map(|directory| &*directory.path)
            .collect();
        let has_other_files = !Arc::ptr_eq(project.data_files(), self.project.data_files());
        if changed.is_empty() && !has_other_files {
            return Self { project, roots: self.roots.clone() };
        }
        let is_current = |old: &Root| {
            changed.iter().all(|path| old.graph.is_current_at(&project, path))
                && (!has_other_files || old.has_files_of(&project))
        };
        let mut roots = self.roots.to_vec();
        let stale = Vec::from_iter(roots.iter_mut().filter(|old| !is_current(old)));
        stale.into_par_iter().for_each(|root| {
            let directory = project.directory(root.path()).expect("an edit removes no directory");
            *root = Arc::new(Root::new(&project, directory, Some(root)));
        });
        Self { roots: roots.into(), project }
    }

    pub fn root(&self, path: &Path) -> Option<&Arc<Root>> {
        let index = self.roots.binary_search_by(|root| root.path().cmp(path)).ok()?;
        Some(&self.roots[index])
    }

    /// The nodes declared in a file, over all roots.
    pub fn nodes_in(&self, file: FileId) -> impl Iterator<Item = (&Root, NodeId)> {
        let directory = &self.project.directory_of(file).path;
        self.roots.iter().flat_map(move |root| {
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
        let configured = |root: &Root, finding: &Finding| {
            let chosen = root.graph.root.setup.rules.severities.get(&finding.code);
            let severity = chosen.copied().unwrap_or(Some(finding.severity))?;
            let file = self.project.file(finding.at.file);
            let ignored = |code| is_ignored(file, code, file.span(finding.at).start);
            let silent = ignored(finding.code) || (finding.retold && ignored(Code::DeferredRead));
            (!silent).then(|| Finding { severity, ..finding.clone() })
        };
        let mut findings: Vec<Finding> = (self.roots.iter())
            .flat_map(|root| root.findings.iter().filter_map(|finding| configured(root, finding)))
            .collect();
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
