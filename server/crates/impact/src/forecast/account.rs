//! Accounts for each changed file. It reaches a deployment, is shown to reach none, or is a blind spot.
//!
//! Each root enters the files that it has compared, and those that it may use and could not compare.
//! "Nothing changes" is said only once every file has had its verdict from `settle`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hcl_deps_config::model::{FileKind, Kind};
use hcl_deps_config::project::tfvars_names::is_for_backend;
use hcl_deps_config::project::{Project, local_source};
use hcl_deps_semantics::graph::Graph;
use hcl_deps_semantics::wording::counted;
use hcl_deps_syntax::ExprKind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::changed_file::ChangedFile;
use super::named_files::{NamedFile, named_files};
use super::unplanned::LOCK_FILE;
use crate::report::{BlindSpot, Forecast, Spot};
use crate::simulation::{Plan, Touched};

/// What git says of the difference between the two versions.
pub struct Changes {
    /// By path.
    files: FxHashMap<PathBuf, ChangedFile>,
    /// Whether a path may be missing only from this checkout, as one in a submodule may.
    pub(super) is_withheld: Box<dyn Fn(&Path) -> bool + Send + Sync>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FileAccount {
    pub path: PathBuf,
    pub verdict: Verdict,
    /// Those that use it, or may.
    pub roots: Vec<Arc<Path>>,
}

/// From the mildest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// No deployment loads it, reads it or names it.
    Unused,
    /// The deployments that use it plan as before.
    NoEffect,
    Reaches,
    BlindSpot,
}

impl Default for Changes {
    /// For a caller that does not ask git.
    fn default() -> Self {
        Self::new(Vec::new(), |_| false)
    }
}

impl Changes {
    pub fn new(
        files: Vec<ChangedFile>,
        is_withheld: impl Fn(&Path) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self {
            files: files.into_iter().map(|it| (it.path.clone(), it)).collect(),
            is_withheld: Box::new(is_withheld),
        }
    }

    /// Those that are no configuration of either version, sorted.
    pub(super) fn others(&self, projects: [&Project; 2]) -> Vec<&ChangedFile> {
        let is_loaded =
            |path: &Path| projects.iter().any(|it| it.files_kept_at(path).next().is_some());
        let mut others = Vec::from_iter(self.files.values().filter(|it| !is_loaded(&it.path)));
        others.sort_by_key(|it| &it.path);
        others
    }

    /// `entries` has those of each root, with whether it needs a plan. Configuration that no root has
    /// entered gets a forecast of its own.
    pub(super) fn settle<'a>(
        &self,
        entries: impl Iterator<Item = (&'a Arc<Path>, &'a Entries, bool)>,
        projects: [&Project; 2],
    ) -> (Vec<FileAccount>, Vec<Forecast>) {
        let unused = |path: &PathBuf| FileAccount {
            path: path.clone(),
            verdict: Verdict::Unused,
            roots: Vec::new(),
        };
        let mut accounts = BTreeMap::from_iter(self.files.keys().map(|path| (path, unused(path))));
        for (root, entries, needs_plan) in entries {
            for (path, &is_blind) in &entries.0 {
                let account = accounts.get_mut(path).expect("only changed files are entered");
                account.verdict = account.verdict.max(match (is_blind, needs_plan) {
                    (true, _) => Verdict::BlindSpot,
                    (false, true) => Verdict::Reaches,
                    (false, false) => Verdict::NoEffect,
                });
                account.roots.push(root.clone());
            }
        }
        let mut forecasts = BTreeMap::<Arc<Path>, Forecast>::new();
        for file in self.others(projects).into_iter().filter(|it| it.is_configuration) {
            let account = accounts.get_mut(&file.path).expect("it is a changed file");
            let folder: Arc<Path> = file.path.parent().unwrap_or(&file.path).into();
            if account.verdict == Verdict::Unused {
                (account.verdict, account.roots) = (Verdict::BlindSpot, vec![folder.clone()]);
                let is_module = FileKind::of(&file.path).is_some();
                let forecast = forecasts
                    .entry(folder.clone())
                    .or_insert_with(|| Forecast::empty(folder, is_module.into()));
                let message = format!("{} is changed, and was not analysed", file.name());
                forecast
                    .blind_spots
                    .push(BlindSpot::new(Spot::Line(file.path.as_path().into(), 1), message));
            }
        }
        (accounts.into_values().collect(), forecasts.into_values().collect())
    }
}

/// The changed files that one root uses, each with whether it is a blind spot there.
#[derive(Default)]
pub(super) struct Entries(FxHashMap<PathBuf, bool>);

/// The account of one root, while it is being planned.
pub(super) struct RootAccount<'a> {
    changes: &'a Changes,
    entries: Entries,
    spots: Vec<BlindSpot>,
    /// Those that no plan has read so far.
    unread: Vec<NamedFile<'a>>,
}

impl<'a> RootAccount<'a> {
    /// `others` are the changed files that are no configuration.
    pub fn new<'g>(
        changes: &'a Changes,
        others: &[&'a ChangedFile],
        versions: impl Iterator<Item = (&'g Graph, &'g Project)>,
    ) -> Self {
        let mut account =
            Self { changes, entries: Entries::default(), spots: Vec::new(), unread: Vec::new() };
        let mut last = None;
        for (graph, project) in versions.take_while(|_| !changes.files.is_empty()) {
            account.enter_loaded(graph, project);
            last = Some(graph);
        }
        if let Some(graph) = last {
            account.enter_beside(graph, others);
            account.enter_possible_callees(graph);
            let others = Vec::from_iter(
                others.iter().copied().filter(|it| !account.entries.0.contains_key(&it.path)),
            );
            account.unread = named_files(graph, &others);
        }
        account
    }

    fn enter(&mut self, path: &Path, trouble: Option<&str>) {
        let Some(file) = self.changes.files.get(path) else { return };
        let trouble =
            trouble.or(file.is_opaque.then_some("but git does not give us its earlier text"));
        let is_blind = self.entries.0.entry(path.to_owned()).or_default();
        if let Some(trouble) = trouble.filter(|_| !*is_blind) {
            *is_blind = true;
            self.spots.push(BlindSpot::new(
                Spot::Line(path.into(), 1),
                format!("{} is changed, {trouble}", file.name()),
            ));
        }
    }

    /// What the engine loads, or may be told to.
    fn enter_loaded(&mut self, graph: &Graph, project: &Project) {
        for file in graph.distinct_modules().flat_map(|(_, scope)| &scope.module.files) {
            self.enter(&project.file(file.id).real_path, None);
        }
        for source in graph.deployments.iter().flat_map(|it| &it.inputs) {
            let trouble = source.is_unreadable().then_some("but its values cannot be read");
            source.path.iter().chain(&source.real_path).for_each(|path| self.enter(path, trouble));
        }
        self.enter(&graph.root.path.join(LOCK_FILE), None);
        for path in &graph.root.setup.stray_variable_files {
            self.enter(
                path,
                Some("and may be passed to the root, though it is in none of its environments"),
            );
        }
    }

    /// The settings of its backend, the pipelines that set its variables, and modules that are not checked out.
    fn enter_beside(&mut self, graph: &Graph, others: &[&ChangedFile]) {
        let inputs = graph
            .deployments
            .iter()
            .flat_map(|it| &it.inputs)
            .filter_map(|it| it.path.as_ref()?.parent());
        let folders = FxHashSet::from_iter(inputs.chain([&*graph.root.path]));
        for file in others
            .iter()
            .filter(|it| is_for_backend(&it.path) && graph.root.module.backend().is_some())
        {
            if file.path.ancestors().skip(1).take(3).any(|it| folders.contains(it)) {
                self.enter(&file.path, Some("so the plan may start from another state"));
            }
        }
        for file in others.iter().filter(|it| !it.variables.is_empty()) {
            if let Some(input) =
                graph.inputs().find(|&it| file.variables.contains(&graph.item(it).key.name))
            {
                self.enter(
                    &file.path,
                    Some(&format!("and may give {} another value", graph.address(input))),
                );
            }
        }
        let opaque = Vec::from_iter(others.iter().filter(|it| it.is_opaque));
        for call in graph.nodes_of(Kind::Call).take_while(|_| !opaque.is_empty()) {
            let caller = graph.scope(graph.scope_of(call)).path();
            let Some(module) = graph
                .item(call)
                .source()
                .zip(caller)
                .and_then(|(source, at)| local_source(at.as_ref(), source))
            else {
                continue;
            };
            let is_part = |it: &Path| {
                module.starts_with(it)
                    || (it.parent() == Some(&module) && FileKind::of(it).is_some())
            };
            for file in opaque.iter().filter(|it| is_part(&it.path)) {
                self.entries.0.insert(file.path.clone(), true);
                let message = format!(
                    "{} is changed and is not checked out, so what that does to {} is not seen",
                    file.name(),
                    graph.address(call)
                );
                self.spots.push(BlindSpot::new(Spot::Now(graph.item(call).header()), message));
            }
        }
    }

    /// The modules that a source such as `"./modules/${var.kind}"` may name, where we cannot tell.
    fn enter_possible_callees(&mut self, graph: &Graph) {
        let start_of_source = |call| {
            graph.scope(graph.callee(call)?).directory.as_ref().err()?;
            let ExprKind::Template(parts) = &graph.item(call).meta("source")?.value.kind else {
                return None;
            };
            let (folder, _) = parts.first()?.as_text()?.rsplit_once('/')?;
            local_source(graph.scope(graph.scope_of(call)).path()?.as_ref(), &format!("{folder}/"))
        };
        for folder in graph.nodes_of(Kind::Call).filter_map(start_of_source) {
            let mut paths =
                Vec::from_iter(self.changes.files.keys().filter(|it| it.starts_with(&folder)));
            paths.retain(|it| FileKind::of(it).is_some() && !self.entries.0.contains_key(*it));
            paths.sort();
            for path in paths {
                self.enter(path, Some("and a call with a computed source may load it"));
            }
        }
    }

    /// Whether only a plan can tell what becomes of some file.
    pub fn has_unread(&self) -> bool {
        !self.unread.is_empty()
    }

    /// The nodes that surely name a changed file, and get another result if no text of it is read.
    pub fn touched(&self) -> Touched {
        let sure = self.unread.iter().filter(|it| it.is_exact);
        let mut touched = Touched::default();
        for NamedFile { file, node, is_argument, .. } in sure {
            touched.entry(*node).or_insert_with(|| (file.path.as_path().into(), false)).1 |=
                is_argument;
        }
        touched
    }

    pub fn enter_read(&mut self, plan: &Plan) {
        for state in plan
            .applied
            .into_iter()
            .chain([&plan.now])
            .take_while(|_| !self.changes.files.is_empty())
        {
            for (path, _) in
                state.graph.nodes().flat_map(|node| state.files_of(node)).filter(|it| it.1)
            {
                self.enter(&path, None);
            }
        }
        self.unread.retain(|it| !self.entries.0.contains_key(&it.file.path));
    }

    /// Drops the named files for which the plan has asked for other paths.
    pub fn rule_out(&mut self, plan: &Plan) {
        let is_elsewhere = |it: &NamedFile| {
            let mut asked = plan.now.files_of(it.node).peekable();
            let may_be_it = |path: &Path| match it.is_read {
                true => *path == it.file.path || path.as_os_str().is_empty(),
                false => it.file.path.starts_with(path),
            };
            (it.is_vague || it.is_read)
                && plan.now.graph.deployments.len() == 1
                && asked.peek().is_some()
                && asked.all(|(path, _)| !may_be_it(&path))
        };
        self.unread.retain(|it| !is_elsewhere(it));
    }

    /// Adds a blind spot for each place that names a file which no plan has read.
    pub fn close(mut self, graph: &Graph, spots: &mut Vec<BlindSpot>) -> Entries {
        // The plans have followed what a function makes of such a file.
        for NamedFile { file, .. } in
            self.unread.extract_if(.., |it| it.is_exact && !it.is_argument)
        {
            self.entries.0.entry(file.path.clone()).or_default();
        }
        let mut seen = FxHashSet::default();
        self.unread.retain(|it| seen.insert((it.node, &it.file.path)));
        for files in self.unread.chunk_by(|a, b| (a.node, a.at) == (b.node, b.at)) {
            let NamedFile { file, node, at, .. } = files[0];
            let (others, verb) = match files.len() - 1 {
                0 => (String::new(), "is"),
                more => (format!(" and {}", counted(more, "other file")), "are"),
            };
            let uses = if graph.kind(node) == Kind::Call { "is given" } else { "may read" };
            let message = format!(
                "{}{others}, which {} {uses}, {verb} changed, and what that does is not seen",
                file.name(),
                graph.address(node)
            );
            self.spots.push(BlindSpot::new(Spot::Now(at), message));
            self.entries.0.extend(files.iter().map(|it| (it.file.path.clone(), true)));
        }
        spots.append(&mut self.spots);
        self.entries
    }
}
