//! Settles each directory's standing, engine and settings, and whether a fix may edit it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use hcl_deps_config::Engine;
use hcl_deps_config::project::{Access, Directory, Setup, SharedInstalls, Standing};
use rustc_hash::FxHashSet;

use crate::workspace::Workspace;
use crate::workspace::index::Drafts;

impl Workspace {
    pub(crate) fn set_up(&self, drafts: &mut Drafts, starts: &BTreeMap<Arc<Path>, Standing>) {
        let read_only = self.read_only_folders();
        let needing_tofu = self.needing_tofu(drafts);
        let shared_installs = Arc::new(self.shared_installs(drafts, starts));
        for (path, draft) in drafts {
            let setup = match starts.get(path).copied().unwrap_or(Standing::Library) {
                Standing::Library => Setup { standing: Standing::Library, ..Setup::default() },
                standing => Setup {
                    standing,
                    shared_installs: shared_installs.clone(),
                    ..self.root_setup(draft, needing_tofu.contains(path))
                },
            };
            let access = self.access_among(path, &read_only);
            let mut own =
                path.ancestors().take_while(|it| self.survey.entries_at(it).next().is_none());
            let is_vendored = access == Access::Editable && own.any(|it| self.survey.is_copy(it));
            let folder = self.survey.folders.get(path);
            let has_variable_files = folder.is_some_and(|it| !it.variable_files.is_empty());
            let unit = draft.setup.unit.clone();
            draft.setup =
                Arc::new(Setup { access, is_vendored, has_variable_files, unit, ..setup });
        }
    }

    fn shared_installs(
        &self,
        drafts: &Drafts,
        starts: &BTreeMap<Arc<Path>, Standing>,
    ) -> SharedInstalls {
        let installs = starts.keys().flat_map(|path| self.survey.folders[path].installs.values());
        let installs = installs.chain(&self.cached_releases.installs);
        let is_on_disk = |directory: &Path| {
            drafts.get(self.survey.followed(directory)).is_some_and(|draft| !draft.files.is_empty())
        };
        SharedInstalls::new(installs.filter(|it| is_on_disk(&it.directory)).cloned().collect())
    }

    fn root_setup(&self, directory: &Directory, needs_tofu: bool) -> Setup {
        let folder = &self.survey.folders[&directory.path];
        let (config, pins) = (&folder.context.config, &folder.context.pins);
        let has_tofu = needs_tofu || directory.files.iter().any(|file| file.kind.tofu_only);
        let named = (config.engine.or(folder.locked_by))
            .or(has_tofu.then_some(Engine::Tofu))
            .or(pins.engine);
        let engine = named.unwrap_or_default();
        Setup {
            engine,
            is_engine_named: named.is_some(),
            engine_version: config.engine_version.or(pins.version(engine)),
            engine_constraint: pins.constraint(engine),
            rules: config.rules.clone(),
            installs: folder.installs.clone(),
            own_tables: folder.context.tables.clone(),
            locked_versions: folder.locked_versions.clone(),
            ..Setup::default()
        }
    }

    /// The directories that hold or call a module of which Terraform would read no file.
    fn needing_tofu(&self, drafts: &Drafts) -> FxHashSet<Arc<Path>> {
        let mut needing = FxHashSet::default();
        let mut found: Vec<&Directory> = drafts.values().filter(|d| is_tofu_only(d)).collect();
        while !found.is_empty() {
            needing.extend(found.iter().map(|directory| directory.path.clone()));
            let needs = |called: &Path| needing.contains(self.survey.followed(called));
            let calls_one = |d: &&Directory| d.local_calls.iter().any(|called| needs(called));
            found = drafts.values().filter(|d| !needs(&d.path)).filter(calls_one).collect();
        }
        needing
    }

    /// Whether a fix may edit what is at a real path, which for a symlinked file can differ from
    /// what its directory allows.
    pub fn access(&self, path: &Path) -> Access {
        self.access_among(path, &self.read_only_folders())
    }

    fn read_only_folders(&self) -> Vec<&Path> {
        self.survey.configs().flat_map(|config| &config.read_only).map(|path| &**path).collect()
    }

    fn access_among(&self, path: &Path, read_only: &[&Path]) -> Access {
        if self.survey.globals.is_in_cache(path) {
            Access::Downloaded
        } else if read_only.iter().any(|folder| path.starts_with(folder)) {
            Access::ReadOnly
        } else if self.contains(path) {
            Access::Editable
        } else {
            Access::OutsideWorkspace
        }
    }

    /// An editor without folders works in those of its open files.
    fn contains(&self, path: &Path) -> bool {
        match self.paths.is_empty() {
            true => (self.open_configuration().filter_map(|document| document.path.parent()))
                .any(|folder| path.starts_with(folder)),
            false => path.ancestors().any(|folder| self.survey.entries_at(folder).next().is_some()),
        }
    }
}

fn is_tofu_only(directory: &Directory) -> bool {
    !directory.files.is_empty() && directory.files.iter().all(|file| file.kind.tofu_only)
}
