//! Changes on disk: where to watch for them, and which of them matter.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use hcl_deps_config::model::FileKind;
use hcl_deps_config::terragrunt::is_terragrunt_file;
use rustc_hash::FxHashSet;

use super::Workspace;
use super::discovery::coverage::PassedOver;
use super::discovery::downloads::{DEFAULT_DATA_DIR, MANIFEST};
use super::discovery::engine::LOCK_FILE;
use super::discovery::folder::{Folder, GIT_DIR};
use super::discovery::pins::{Pins, may_pin};
use super::discovery::provider_tables::{keeper_of, tables_folder};
use super::discovery::walk::IGNORE_FILE;
use super::settings::CONFIG_FILE;
use super::vfs::disk::project_path;
use super::vfs::tracked::TrackedFile;
use hcl_deps_config::project::tfvars_names::is_variable_file;

impl Workspace {
    /// The existing directories whose direct entries can change a result. Watch them without
    /// recursion, and ask again after anything but a plain edit.
    pub fn watched_directories(&self) -> BTreeSet<PathBuf> {
        let existing = |path: &Path| path.ancestors().find(|p| p.is_dir()).map(Path::to_owned);
        let walked = self.survey.folders.iter().filter(|(_, folder)| folder.walked);
        let others = self.survey.folders.iter().filter(|(_, folder)| !folder.walked);
        let (inputs, of_data_files) = (self.inputs(), self.data_files.directories());
        let of_tables = self.table_folders();
        let unsure = (others.map(|(path, _)| &**path))
            .chain(inputs.iter().filter_map(|input| input.parent()))
            .chain(self.variables.tracked().flat_map(TrackedFile::directories))
            .chain(self.variables.listed.iter().map(PathBuf::as_path))
            .chain(of_data_files.iter().map(PathBuf::as_path))
            .chain(of_tables.iter().flat_map(|folder| folder.ancestors().take(2)))
            .chain(self.pinning_ancestors());
        let mut unsure: FxHashSet<&Path> = unsure.collect();
        unsure.extend(self.ways_to(&unsure));
        (walked.map(|(path, _)| path.to_path_buf()))
            .chain(unsure.into_iter().filter_map(existing))
            .collect()
    }

    /// The directories between the workspace's folders and these others. A watch tells nothing
    /// when a directory above its own is renamed.
    fn ways_to<'a>(&self, directories: &FxHashSet<&'a Path>) -> Vec<&'a Path> {
        let above: FxHashSet<&Path> =
            self.given_folders().into_iter().flat_map(Path::ancestors).collect();
        let is_walked = |path: &Path| self.survey.folders.get(path).is_some_and(|f| f.walked);
        let parents = directories.iter().flat_map(|directory| {
            let beyond =
                directory.ancestors().take_while(|at| !above.contains(at) && !is_walked(at));
            beyond.filter_map(Path::parent)
        });
        // Everything on a disk happens below its root, and some systems would report it all.
        parents.filter(|parent| parent.parent().is_some()).collect()
    }

    /// Paths beyond the listings that were read, or would be if they existed.
    fn inputs(&self) -> Vec<PathBuf> {
        let folders = || self.survey.folders.values();
        let targets = folders().flat_map(|f| &f.files).filter_map(|file| file.target.clone());
        let version_files =
            FxHashSet::from_iter(folders().flat_map(|f| &f.context.pins.nested_files));
        let data_dirs = folders().filter_map(|folder| folder.data_dir.as_ref());
        (self.survey.configs().flat_map(|config| config.inputs.iter().cloned()))
            .chain(data_dirs.flat_map(|dir| [dir.join(MANIFEST), dir.join("environment")]))
            .chain(targets)
            .chain(version_files.into_iter().cloned())
            .chain(self.states.elsewhere.iter().cloned())
            .chain(self.survey.detours.keys().cloned())
            // A search for a file goes up to the top of the disk, which is not worth watching.
            .chain(
                self.unit_inputs
                    .iter()
                    .filter(|it| {
                        it.parent().is_some_and(|it| self.survey.folders.contains_key(it))
                            || it.exists()
                    })
                    .cloned(),
            )
            .chain(self.survey.problems.iter().map(|problem| problem.path.clone()))
            .collect()
    }

    /// The folders of provider tables, and the places for them in an existing `.hcl-deps`.
    fn table_folders(&self) -> Vec<PathBuf> {
        let listed = self.survey.folders.iter().map(|(path, folder)| (&**path, &folder.context));
        let above = self.survey.ancestors.iter().map(|(path, context)| (&**path, context));
        let keepers = listed.chain(above).filter(|(_, context)| context.has_own_folder);
        keepers.map(|(path, _)| tables_folder(path)).collect()
    }

    /// The directories above the listed ones, from the first that holds a version file.
    fn pinning_ancestors(&self) -> impl Iterator<Item = &Path> {
        let ancestors = self.survey.ancestors.iter();
        ancestors.filter(|(_, context)| context.pins != Pins::default()).map(|(path, _)| &**path)
    }

    /// Takes in files and folders that were created, changed, renamed or deleted.
    /// False if none of them matters.
    pub fn changed_on_disk(&mut self, paths: &[PathBuf]) -> bool {
        !self.take_in_changes(paths).is_empty()
    }

    /// As `changed_on_disk`, and returns the paths that matter.
    pub fn take_in_changes(&mut self, paths: &[PathBuf]) -> FxHashSet<PathBuf> {
        let inputs = self.inputs();
        let known = (self.survey.folders.keys().map(|path| &**path))
            .chain(self.variables.tracked().flat_map(TrackedFile::paths))
            .chain(self.variables.listed.iter().map(PathBuf::as_path));
        let on_the_way: FxHashSet<&Path> =
            known.chain(inputs.iter().map(|path| &**path)).flat_map(Path::ancestors).collect();
        let is_known = |path: &Path| self.survey.folders.contains_key(path);
        let is_subfolder =
            |path: &Path| path.parent().is_some_and(is_known) && is_visible_directory(path);
        let is_new_subfolder = |path: &Path| !is_known(path) && is_subfolder(path);
        let matters = |path: &PathBuf| {
            let parent = path.parent().unwrap_or(path);
            on_the_way.contains(&**path)
                || is_subfolder(path)
                || self.is_new_or_lost_repository(path)
                || keeper_of(path).is_some_and(|keeper| on_the_way.contains(keeper))
                // An editor reports a file but not the new folders around it.
                || (has_telling_name(path)
                    && (on_the_way.contains(parent) || path.ancestors().any(is_new_subfolder)))
        };
        let changed: FxHashSet<PathBuf> = (paths.iter().map(|path| project_path(path)))
            .filter(|path| matters(path) || self.data_files.depends_on(path))
            .collect();
        if changed.iter().any(matters) {
            self.refresh(&changed);
        } else if !changed.is_empty() {
            self.refresh_data_files(&|path| is_at_or_below(path, &changed));
        }
        changed
    }

    /// Reads these paths and all below them again, and walks again unless they are mere edits.
    pub(super) fn refresh(&mut self, changed: &FxHashSet<PathBuf>) {
        if !changed.iter().all(|path| self.is_still_listed(path)) {
            self.survey_again();
        }
        self.index(&|path| is_at_or_below(path, changed), &|_, _| {});
    }

    fn is_new_or_lost_repository(&self, path: &Path) -> bool {
        let top = path.parent().filter(|_| path.ends_with(GIT_DIR));
        let folder = top.and_then(|top| self.survey.folders.get(top));
        folder.is_some_and(|folder| (folder.context.repository.as_deref() == top) != path.exists())
    }

    pub(super) fn is_still_listed(&self, path: &Path) -> bool {
        let folder = path.parent().and_then(|parent| self.survey.folders.get(parent));
        let is_listed = |folder: &Folder| {
            folder.files.iter().any(|file| file.path == path && file.target.is_none())
                || folder.variable_files.iter().any(|file| file == path)
        };
        folder.is_some_and(is_listed)
            && path.symlink_metadata().is_ok_and(|metadata| metadata.is_file())
    }
}

fn is_at_or_below(path: &Path, any_of: &FxHashSet<PathBuf>) -> bool {
    path.ancestors().any(|ancestor| any_of.contains(ancestor))
}

fn has_telling_name(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or("");
    FileKind::of(path).is_some()
        || [CONFIG_FILE, IGNORE_FILE, LOCK_FILE, DEFAULT_DATA_DIR].contains(&name)
        || may_pin(name)
        || name.ends_with(".tfstate")
        || is_variable_file(path)
        || is_terragrunt_file(path)
        || PassedOver::of_file(path).is_some()
}

fn is_visible_directory(path: &Path) -> bool {
    path.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b".")) && path.is_dir()
}
