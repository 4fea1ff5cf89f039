//! Follows a root's module calls to their directories.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use hcl_deps_config::model::{Item, Kind};
use hcl_deps_config::project::{
    Deployment, Directory, LocatedModule, ModuleSource, Project, local_source,
};
use rustc_hash::FxHashMap;

use super::computed_source::computed_source;
use super::edges::Edges;
use super::layout::{Layout, Located, node_count};
use super::local_edit::LocalEdit;
use super::{Graph, NotAnalysed};

/// A root with more nodes is analysed without its modules.
pub const MAX_NODES: usize = 1_000_000;
/// A call below this many others is left out.
pub const MAX_CALL_DEPTH: usize = 200;

pub(super) fn expand(project: &Project, root: &Directory) -> Graph {
    let deployments = root.deployments().clone();
    let engine = deployments[0].engine;
    let root = root.located(engine);
    let mut expansion = Expansion::new(project, &root, &deployments, true);
    if !expansion.open(Ok(root.clone())) {
        let looked_up = expansion.looked_up;
        expansion = Expansion { looked_up, ..Expansion::new(project, &root, &deployments, false) };
        expansion.open(Ok(root.clone()));
    }
    let Expansion { directories, looked_up, has_computed_source, .. } = expansion;
    let (scopes, nodes, by_key, edges, tables) = Default::default();
    let unconnected = Graph {
        engine,
        deployments,
        root,
        scopes,
        nodes,
        by_key,
        edges,
        tables,
        call_addresses: directories.iter().map(|_| OnceLock::new()).collect(),
        looked_up: Arc::new(looked_up),
        has_computed_source,
    };
    unconnected.built_from(directories, None)
}

impl Graph {
    /// With the nodes and edges of these directories, in the order that `Layout` takes.
    pub(super) fn built_from(mut self, directories: Vec<Located>, earlier: Option<&Self>) -> Self {
        let Layout { scopes, nodes } = Layout::new(directories);
        (self.scopes, self.nodes) = (Arc::new(scopes), Arc::new(nodes));
        let indexes = || {
            let by_key = self.nodes().map(|node| (self.key(node), node)).collect();
            (Arc::new(by_key), super::types::tables_of(&self.root.setup, &self.scopes))
        };
        let edges = || match earlier.and_then(|old| LocalEdit::between(old, &self)) {
            Some(edit) => Arc::new(Edges::after(&edit)),
            None => Arc::new(Edges::of(&self)),
        };
        (self.edges, (self.by_key, self.tables)) = rayon::join(edges, indexes);
        self
    }
}

struct Expansion<'a> {
    project: &'a Project,
    root: &'a LocatedModule,
    deployments: &'a [Deployment],
    has_computed_source: bool,
    directories: Vec<Located>,
    nodes: usize,
    follows_calls: bool,
    looked_up: FxHashMap<Arc<Path>, Option<LocatedModule>>,
    /// The modules being expanded, outermost first, and the calls between them.
    open: Vec<LocatedModule>,
    calls: Vec<Arc<Item>>,
}

impl<'a> Expansion<'a> {
    fn new(
        project: &'a Project,
        root: &'a LocatedModule,
        deployments: &'a [Deployment],
        follows_calls: bool,
    ) -> Self {
        let (directories, nodes, open, calls, has_computed_source) = Default::default();
        let copied = |path: &Arc<Path>| {
            (path.clone(), project.directory(path).map(|it| it.located(root.setup.engine)))
        };
        let copies = root.setup.unit.iter().flat_map(|unit| &unit.copies).map(copied);
        let looked_up = copies.chain([(root.path.clone(), Some(root.clone()))]).collect();
        Self {
            project,
            root,
            deployments,
            has_computed_source,
            directories,
            nodes,
            follows_calls,
            looked_up,
            open,
            calls,
        }
    }

    /// Adds a directory and all below it; false once the limit on nodes is passed.
    fn open(&mut self, directory: Located) -> bool {
        // The root has no end.
        self.nodes += node_count(&directory) - usize::from(self.directories.is_empty());
        self.directories.push(directory.clone());
        if self.follows_calls && self.nodes > MAX_NODES {
            return false;
        }
        let Ok(directory) = directory else { return true };
        self.open.push(directory.clone());
        for call in directory.module.items_of(Kind::Call) {
            self.calls.push(call.clone());
            let callee = self.locate(self.caller(&directory, call), call);
            if !self.open(callee) {
                return false;
            }
            self.calls.pop();
        }
        self.open.pop();
        true
    }

    /// In a unit's working copy, a path may lead into any of the folders that it is made of.
    fn caller<'d>(&self, directory: &'d LocatedModule, call: &Item) -> &'d Path {
        let leads_on = |folder: &&Arc<Path>| {
            self.project.called_by(folder, call).is_some_and(|it| !it.files.is_empty())
        };
        let copies = directory.setup.unit.iter().flat_map(|unit| &unit.copies);
        copies.rev().find(leads_on).unwrap_or(&directory.path)
    }

    fn locate(&mut self, caller: &Path, call: &Item) -> Located {
        if !self.follows_calls {
            return Err(NotAnalysed::TooLarge);
        }
        if self.open.len() > MAX_CALL_DEPTH {
            return Err(NotAnalysed::TooDeep);
        }
        let source = call.source();
        let (path, absence) = match source.and_then(|source| local_source(caller, source)) {
            Some(path) => (path, NotAnalysed::MissingDirectory),
            None if source.is_none()
                && let Some(path) = self.computed_folder(caller, call) =>
            {
                (path, NotAnalysed::NoConstantSource)
            }
            None => (self.download(call)?, NotAnalysed::NotDownloaded),
        };
        let found = self.project.directory(&path);
        let located = found.map(|directory| directory.located(self.root.setup.engine));
        // An edit names the real directory, which a call may reach through a symlink.
        let real = found.map(|one| one.path.clone()).filter(|real| real.as_os_str() != path);
        for path in real.into_iter().chain([path.into()]) {
            self.looked_up.insert(path, located.clone());
        }
        let directory =
            located.filter(|_| found.is_some_and(|d| !d.files.is_empty())).ok_or(absence)?;
        if self.open.iter().any(|open| Arc::ptr_eq(&open.module, &directory.module)) {
            return Err(NotAnalysed::CallsItself);
        }
        Ok(directory)
    }

    /// Only one that is loaded, since no file says that it is called.
    fn computed_folder(&mut self, caller: &Path, call: &Item) -> Option<PathBuf> {
        self.has_computed_source = true;
        let source = computed_source(call, (&self.open, &self.calls), self.deployments)?;
        let path = local_source(caller, &source)?;
        self.looked_up.entry(path.as_path().into()).or_default();
        self.project.directory(&path).map(|_| path)
    }

    /// Where `init` put a call's module, here or else in another root. The root's own download also
    /// settles a source computed from variables.
    fn download(&self, call: &Item) -> Result<PathBuf, NotAnalysed> {
        let names: Vec<&str> = self.calls.iter().map(|call| call.key.name.as_str()).collect();
        let own = self.root.setup.installs.get(&names.join("."));
        let Some(source) = call.source().map(|source| ModuleSource::new(source)) else {
            return own.map(|own| own.directory.clone()).ok_or(NotAnalysed::NoConstantSource);
        };
        let lack = match own {
            None => NotAnalysed::NotDownloaded,
            Some(own) if own.source.as_ref() != Some(&source) => NotAnalysed::OtherSource,
            Some(own) if !own.has_version_for(call) => NotAnalysed::OtherVersion,
            Some(own) => return Ok(own.directory.clone()),
        };
        let copy = self.root.setup.shared_installs.for_call(&source, call);
        copy.map(|copy| copy.directory.clone()).ok_or(lack)
    }
}
