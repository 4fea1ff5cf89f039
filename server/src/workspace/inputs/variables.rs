//! Gives each root its environments: the variable files that the engine loads by itself, and on top
//! of them the flags, or else the environments in the settings, or else those that are found.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hcl_deps_config::model::Kind;
use hcl_deps_config::project::tfvars_names::{is_automatic, is_variable_file, stem};
use hcl_deps_config::project::{
    Directory, Environment, Standing, Unit, UnitVariables, VariableSource, joined, portable,
    roots_among,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::variable_files::{Purpose, Reader};
use crate::workspace::discovery::environments::names::has_example_name;
use crate::workspace::discovery::environments::{layers, owners};
use crate::workspace::index::Drafts;
use crate::workspace::vfs::files::Stale;
use crate::workspace::{Problem, VariableFlag, Workspace};

type Sources = Vec<Arc<VariableSource>>;

impl Workspace {
    /// Comes after `attach_states`.
    pub(crate) fn attach_variables(&mut self, drafts: &mut Drafts, stale: Stale) {
        let earlier = std::mem::take(&mut self.variables);
        let mut reader = Reader::new(&self.unsaved, earlier, stale);
        let mut unnamed = FxHashMap::default();
        for draft in drafts.values_mut().filter(|draft| draft.setup.standing != Standing::Library) {
            let root = &draft.path;
            let unit = draft.setup.unit.clone();
            let (automatic, others): (Vec<_>, Vec<_>) = self
                .variable_files_in(root, unit.as_deref())
                .into_iter()
                .partition(|path| is_automatic(path));
            let mut read = |paths: Vec<&Path>, purpose| -> Sources {
                paths
                    .iter()
                    .filter_map(|path| reader.relative_source(root, path, purpose))
                    .collect()
            };
            let (mut automatic, setup) =
                (read(automatic, Purpose::Automatic), Arc::make_mut(&mut draft.setup));
            // Whoever runs an example does so with the files beside it.
            let of_example =
                others.iter().filter(|it| self.survey.is_example(it) && !has_example_name(it));
            setup.stray_variable_files = of_example.map(|&it| it.to_owned()).collect();
            if let Some(state) = &mut setup.state {
                state.other_variable_files = read(others, Purpose::BesideState);
            }
            for passed in unit.iter().flat_map(|it| &it.variable_files) {
                automatic.extend(match passed {
                    UnitVariables::Given(source) => Some(source.clone()),
                    // A script may write a required file before the plan.
                    UnitVariables::File { path, is_required } => {
                        (reader.relative_source(root, path, Purpose::Found)).or_else(|| {
                            is_required
                                .then(|| VariableSource::unreadable("extra_arguments").into())
                        })
                    }
                });
            }
            setup.environments = self.named_environments(root, &automatic, &mut reader);
            if setup.environments.is_empty() {
                let plain = Environment { sources: automatic.clone(), ..Environment::default() };
                setup.environments.extend((!automatic.is_empty()).then_some(plain));
                unnamed.extend(unit.is_none().then(|| (root.clone(), automatic)));
            }
        }
        for (root, environments, strays) in self.found_environments(drafts, &unnamed, &mut reader) {
            let setup = Arc::make_mut(&mut drafts.get_mut(&root).expect("it is a draft").setup);
            setup.stray_variable_files.extend(strays);
            if !environments.is_empty() {
                setup.environments = environments;
            }
        }
        self.variables = reader.finish();
    }

    fn named_environments(
        &self,
        root: &Arc<Path>,
        automatic: &Sources,
        reader: &mut Reader,
    ) -> Vec<Environment> {
        let complete = |name, own: Vec<_>| Environment {
            name,
            sources: [automatic.clone(), own].concat(),
            is_complete: true,
            ..Environment::default()
        };
        if !self.overrides.variables.is_empty() {
            let sources = self.overrides.variables.iter().filter_map(|flag| match flag {
                VariableFlag::File { name, path } => {
                    reader.source(root, path, name.clone(), Purpose::Flag)
                }
                VariableFlag::Value { source, .. } => Some(source.clone()),
            });
            return vec![complete(None, sources.collect())];
        }
        let config = &self.survey.folders[root].context.config;
        let mut environments = Vec::new();
        for (name, files) in config.environments_of(root, &mut |folder| reader.list(folder)) {
            let source = |file: &PathBuf| {
                reader.source(
                    root,
                    &joined(root, file),
                    portable(file),
                    Purpose::Environment(&name),
                )
            };
            let sources = files.iter().filter_map(source).collect();
            environments.push(complete(Some(name), sources));
        }
        environments
    }

    /// For each root of `unnamed`, which holds its automatic files. With its stray files.
    fn found_environments(
        &self,
        drafts: &Drafts,
        unnamed: &FxHashMap<Arc<Path>, Sources>,
        reader: &mut Reader,
    ) -> Vec<(Arc<Path>, Vec<Environment>, Vec<PathBuf>)> {
        let mut paths = self.survey.variable_files();
        let unsaved = self
            .open
            .values()
            .map(|it| &*it.path)
            .filter(|it| is_variable_file(it) && !is_automatic(it));
        paths.extend(
            unsaved.filter(|it| !self.survey.is_example(it) && !self.unsaved.saved.exists(it)),
        );
        if paths.is_empty() || unnamed.is_empty() {
            return Vec::new();
        }
        let mut directories =
            roots_among(drafts.values().collect(), |path| drafts.get(self.survey.followed(path)));
        directories.retain(|it| {
            it.setup.standing != Standing::Extra && it.setup.unit.is_none() && has_contents(it)
        });
        let sources = reader.candidates(Vec::from_iter(paths));
        let nearby = FxHashSet::from_iter(&self.survey.nearby_variable_files);
        let files = sources.iter().map(|(path, source)| {
            let holder = path.ancestors().find(|at| drafts.get(*at).is_some_and(has_contents));
            let is_root = |at| directories.binary_search_by_key(&at, |it| &*it.path).is_ok();
            let (is_in_module, is_nearby) =
                (holder.is_some_and(|it| !is_root(it)), nearby.contains(path));
            owners::VariableFile { path, sets: source.names(), is_in_module, is_nearby }
        });
        let files = Vec::from_iter(files);
        let mut roots = Vec::from_iter(directories.iter().map(|it| {
            let automatic = unnamed.get(&it.path).into_iter().flatten();
            owners::Root::new(it, &Vec::from_iter(automatic.filter_map(|it| it.names()).flatten()))
        }));
        owners::assign(&files, &mut roots);
        let found = roots.iter().filter_map(|root| {
            let (path, automatic) = unnamed.get_key_value(root.path)?;
            let mut source = |file: &Path| {
                reader.relative_source(path, file, Purpose::Found).expect("it was read")
            };
            let strays = root.strays.iter().map(|&it| it.to_owned()).collect();
            Some((path.clone(), layers::environments(root, automatic, &mut source), strays))
        });
        found.collect()
    }

    /// In the engines' order: `terraform.tfvars`, its JSON form, then the others by name.
    fn variable_files_in(&self, root: &Path, unit: Option<&Unit>) -> Vec<&Path> {
        let open = self.open.values().map(|document| &document.path);
        let open = open.filter(|path| path.parent() == Some(root) && is_variable_file(path));
        let copies = unit.into_iter().flat_map(|it| it.copies.iter().rev()).map(|it| &**it);
        let listed = [root]
            .into_iter()
            .chain(copies)
            .filter_map(|it| self.survey.folders.get(it))
            .flat_map(|it| &it.variable_files);
        let mut paths: Vec<&Path> = open.chain(listed).map(PathBuf::as_path).collect();
        paths.sort_by_key(|&path| (stem(path) != "terraform.tfvars", path.file_name()));
        paths.dedup_by_key(|path| path.file_name().map(ToOwned::to_owned));
        paths
    }

    /// Any flag gives the variables that nothing sets their defaults, so one with a mistyped name
    /// could lower warnings.
    pub(crate) fn undeclared_flags(&self) -> Vec<Problem> {
        let flags = self.overrides.variables.iter().filter_map(|flag| match flag {
            VariableFlag::Value { variable, .. } => Some(variable.as_str()),
            VariableFlag::File { .. } => None,
        });
        let mut names: FxHashSet<&str> = flags.collect();
        let roots = if names.is_empty() { Vec::new() } else { self.project.roots() };
        let Some(first) = roots.first() else { return Vec::new() };
        let items = roots.iter().flat_map(|root| root.items());
        for item in items.filter(|item| item.key.kind == Kind::Variable) {
            names.remove(item.key.name.as_str());
        }
        let subject = match roots.len() {
            1 => "this root does not declare",
            _ => "neither this root nor any other declares",
        };
        let message = |name| format!("{subject} the variable `{name}`, which --var sets");
        names.into_iter().map(|name| Problem::error(&first.path, message(name))).collect()
    }
}

/// A folder of variables alone is linked into roots, and is none itself.
pub(crate) fn has_contents(directory: &Directory) -> bool {
    directory.items().any(|it| matches!(it.key.kind, Kind::Resource | Kind::Call | Kind::Output))
}
