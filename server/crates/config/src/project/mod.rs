//! The input of an analysis: every directory that was loaded, held in memory.

mod data_files;
mod deployment;
mod directory;
mod given;
mod installs;
mod keepers;
mod lines;
mod module_source;
mod paths;
mod roots;
mod setup;
mod source;
mod state_address;
mod storage;
mod test_files;
pub mod tfvars_names;
mod unit;
mod variables;
mod workspaces;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hcl_deps_syntax::{Anchor, FileId, Span};
use rustc_hash::FxHashMap;

use crate::model::{FileKind, Item, LoweredFile};
use data_files::SharedDataFiles;
pub use data_files::{DataFiles, LISTING, MemoryFiles};
pub use deployment::{Deployment, Upstream};
pub use directory::{Directory, LocatedModule};
pub use given::given;
pub use installs::{Install, SharedInstalls};
pub use keepers::{Keepers, Producer};
pub use module_source::ModuleSource;
pub use paths::{joined, local_source, may_match, portable, relative};
pub use roots::roots_among;
pub use setup::{Access, RuleSettings, Setup, Standing, StateInput};
pub use source::{BlockSpans, FileName, SourceFile};
pub use state_address::{DEFAULT_STATE_FILE, StateAddress};
pub use storage::{Encoding, Storage};
pub use test_files::TestFile;
pub use unit::{Dependency, Mocks, Replay, Source, UNWEIGHED, Unit, UnitFiles, UnitVariables};
pub use variables::{Environment, Given, VariableFileError, VariableSource};

/// Cloning copies only the list of edits, so a snapshot or a trial edit is cheap.
#[derive(Clone, Debug, Default)]
pub struct Project {
    /// Another pointer after any change but one to the text of a file that leaves its calls alone.
    layout: Arc<Layout>,
    /// Such edits since the layout was made. They hide their earlier versions in it.
    edited_files: FxHashMap<FileId, Arc<SourceFile>>,
    edited_directories: FxHashMap<Arc<Path>, Arc<Directory>>,
    data_files: SharedDataFiles,
    test_files: Arc<[TestFile]>,
}

#[derive(Clone, Debug, Default)]
struct Layout {
    directories: FxHashMap<Arc<Path>, Arc<Directory>>,
    /// Called paths that are symlinks, with their targets, or that lead nowhere.
    detours: FxHashMap<PathBuf, Option<Arc<Path>>>,
    ids: Arc<FxHashMap<Arc<Path>, FileId>>,
    files: Vec<Option<Arc<SourceFile>>>,
    /// The files that are symlinks, by their real paths.
    links: FxHashMap<Arc<Path>, BTreeSet<FileId>>,
    has_units: bool,
}

/// A place in a file, in either of its two forms.
pub trait Place: Copy {
    fn span_in(self, project: &Project) -> Span;
}

impl Place for Span {
    fn span_in(self, _: &Project) -> Span {
        self
    }
}

impl Place for Anchor {
    fn span_in(self, project: &Project) -> Span {
        project.file(self.file).span(self)
    }
}

impl Project {
    /// Names a file for parsing. A path keeps its id for the life of the project.
    /// `None` when it is no configuration file.
    pub fn name_file(&mut self, path: &Path, real_path: Option<&Path>) -> Option<FileName> {
        Some(self.name_as(FileKind::of(path)?, path, real_path))
    }

    pub fn name_as(&mut self, kind: FileKind, path: &Path, real_path: Option<&Path>) -> FileName {
        let path: Arc<Path> = path.into();
        let id = self.layout.ids.get(&path).copied().unwrap_or_else(|| {
            let layout = self.rearrange();
            let id = FileId(layout.files.len() as u32);
            layout.files.push(None);
            Arc::make_mut(&mut layout.ids).insert(path.clone(), id);
            id
        });
        let real_path = real_path.map_or_else(|| path.clone(), Arc::from);
        FileName { id, path, real_path, kind }
    }

    /// The layout to change, with the edits taken in. No clone of the project shares it.
    fn rearrange(&mut self) -> &mut Layout {
        let layout = Arc::make_mut(&mut self.layout);
        for (id, file) in std::mem::take(&mut self.edited_files) {
            layout.files[id.0 as usize] = Some(file);
        }
        layout.directories.extend(std::mem::take(&mut self.edited_directories));
        layout
    }

    pub fn set_directory(&mut self, mut directory: Directory) {
        let old = self.loaded(&directory.path).cloned();
        old.iter().for_each(|old| directory.succeed(old));
        if let Some(old) = old.filter(|old| has_same_layout(old, &directory)) {
            let pairs = directory.files.iter().zip(&old.files);
            let edited = pairs.filter(|(new, old)| !Arc::ptr_eq(new, old));
            self.edited_files.extend(edited.map(|(new, _)| (new.id, new.clone())));
            self.edited_directories.insert(directory.path.clone(), Arc::new(directory));
            return;
        }
        self.remove_directory(&directory.path);
        let layout = self.rearrange();
        for file in &directory.files {
            layout.files[file.id.0 as usize] = Some(file.clone());
            if file.real_path != file.path {
                layout.links.entry(file.real_path.clone()).or_default().insert(file.id);
            }
        }
        // Units share these, so they stay until `forget_unread_files`.
        for file in &directory.unit_files.own {
            layout.files[file.id.0 as usize] = Some(file.clone());
            let folder: Arc<Path> = file.path.parent().unwrap_or(&file.path).into();
            let library = || Setup { standing: Standing::Library, ..Setup::default() }.into();
            let empty = || Directory::new(folder.clone(), Vec::new(), library()).into();
            layout.directories.entry(folder.clone()).or_insert_with(empty);
        }
        layout.has_units |= directory.setup.unit.is_some();
        layout.directories.insert(directory.path.clone(), Arc::new(directory));
    }

    /// Drops the Terragrunt files that no unit has any more.
    pub fn forget_unread_files(&mut self) {
        let kept = BTreeSet::from_iter(
            self.directories().flat_map(|it| &it.unit_files.own).map(|it| it.id),
        );
        let is_unread =
            |it: &mut Arc<SourceFile>| it.kind == FileKind::TERRAGRUNT && !kept.contains(&it.id);
        self.rearrange().files.iter_mut().for_each(|file| drop(file.take_if(is_unread)));
    }

    pub fn remove_directory(&mut self, path: &Path) {
        let layout = self.rearrange();
        for file in layout.directories.remove(path).iter().flat_map(|old| &old.files) {
            layout.files[file.id.0 as usize] = None;
            if let Some(links) = layout.links.get_mut(&file.real_path) {
                links.remove(&file.id);
            }
        }
    }

    /// Adds a file to its directory or replaces it there. A new directory gets the default setup.
    pub fn set_file(&mut self, file: SourceFile) {
        self.set_shared_file(file.into());
    }

    pub fn set_shared_file(&mut self, file: Arc<SourceFile>) {
        if file.kind == FileKind::TERRAGRUNT {
            return self.set_unit_file(&file);
        }
        let path: Arc<Path> = file.path.parent().unwrap_or(Path::new("")).into();
        let empty = || Arc::new(Directory::new(path.clone(), Vec::new(), Arc::default()));
        let old = self.loaded(&path).cloned().unwrap_or_else(empty);
        let others = old.files.iter().filter(|other| other.id != file.id).cloned();
        self.set_directory(
            old.with(Vec::from_iter(others).into_iter().chain([file]).collect(), old.setup.clone()),
        );

        let copies_it = |it: &&Arc<Directory>| {
            it.setup.unit.as_ref().is_some_and(|it| it.copies.contains(&path))
        };
        let units = self.directories().take_while(|_| self.layout.has_units).filter(copies_it);
        for old in Vec::from_iter(units.cloned()) {
            let mut unit = old.with(old.files.clone(), old.setup.clone());
            let folders =
                old.setup.unit.iter().flat_map(|it| &it.copies).filter_map(|it| self.loaded(it));
            unit.unit_files.copied = folders.flat_map(|it| it.files.iter().cloned()).collect();
            self.set_directory(unit);
        }
    }

    /// Only for trial edits, since the disk is not asked again.
    fn set_unit_file(&mut self, file: &Arc<SourceFile>) {
        let has_it = |it: &&Arc<Directory>| it.unit_files.own.iter().any(|it| it.id == file.id);
        for old in Vec::from_iter(self.directories().filter(has_it).cloned()) {
            let replay = old.unit_files.replay.as_ref();
            let Some((unit, own)) = replay.and_then(|it| it.with(self, file)) else { continue };
            let setup = Setup { unit: Some(unit), ..(*old.setup).clone() };
            let mut new = old.with(old.files.clone(), setup.into());
            new.unit_files.own = own;
            self.set_directory(new);
        }
    }

    /// Only for trial edits, since it is not weighed again which roots the file belongs to.
    pub fn set_variable_file(&mut self, real_path: &Path, text: &str) {
        let has_it = |it: &&Arc<Directory>| it.setup.variable_files().any(|it| it == real_path);
        for old in Vec::from_iter(self.directories().filter(has_it).cloned()) {
            let setup = old.setup.with_variable_file(real_path, text);
            self.set_directory(old.with(old.files.clone(), setup.into()));
        }
    }

    /// Records that a wanted path is a symlink to `target`, or with `None` that it holds no module.
    pub fn set_detour(&mut self, wanted: PathBuf, target: Option<Arc<Path>>) {
        self.rearrange().detours.insert(wanted, target);
    }

    /// Makes every such path wanted again, after the disk has changed.
    pub fn clear_detours(&mut self) {
        self.rearrange().detours.clear();
    }

    pub fn set_data_files(&mut self, files: Arc<dyn DataFiles>) {
        self.data_files = SharedDataFiles(files);
    }

    pub fn data_files(&self) -> &Arc<dyn DataFiles> {
        &self.data_files.0
    }

    /// Only fixes read them, so they need not be set for any other use.
    pub fn set_test_files(&mut self, files: Arc<[TestFile]>) {
        self.test_files = files;
    }

    /// The test files that run the module in a directory.
    pub fn tests_of(&self, directory: &Path) -> impl Iterator<Item = &TestFile> {
        let runs = move |test: &&TestFile| test.modules.iter().any(|path| **path == *directory);
        self.test_files.iter().filter(runs)
    }

    /// The directory at `path`, or behind it if it is a detour.
    pub fn directory(&self, path: &Path) -> Option<&Arc<Directory>> {
        self.loaded(path).or_else(|| self.loaded(self.layout.detours.get(path)?.as_ref()?))
    }

    /// The directory that a call in `folder` names by a local path.
    pub fn called_by(&self, folder: &Path, call: &Item) -> Option<&Directory> {
        Some(self.directory(&local_source(folder, call.source()?)?)?)
    }

    fn loaded(&self, path: &Path) -> Option<&Arc<Directory>> {
        self.edited_directories.get(path).or_else(|| self.layout.directories.get(path))
    }

    /// In no particular order.
    pub fn directories(&self) -> impl Iterator<Item = &Arc<Directory>> {
        let all = self.layout.directories.iter();
        all.map(|(path, unedited)| self.edited_directories.get(path).unwrap_or(unedited))
    }

    /// Without those that Terragrunt would generate.
    pub fn files(&self) -> impl Iterator<Item = &Arc<SourceFile>> {
        let all = (0..self.layout.files.len() as u32).filter_map(|id| self.held(FileId(id)));
        all.filter(|file| file.written_at.is_none())
    }

    /// What a generated file declares, if the project has it with that text.
    pub fn generated(&self, id: FileId, text: &str) -> Option<Arc<LoweredFile>> {
        let (known, lowered) = self.held(id)?.generated.as_ref()?;
        (**known == *text).then(|| lowered.clone())
    }

    pub fn file_at(&self, path: &Path) -> Option<&Arc<SourceFile>> {
        self.held(*self.layout.ids.get(path)?)
    }

    /// The files whose text is kept at `real_path`: the one there, and the symlinks to it.
    pub fn files_kept_at<'a>(
        &'a self,
        real_path: &Path,
    ) -> impl Iterator<Item = &'a Arc<SourceFile>> + use<'a> {
        let own = self.file_at(real_path).filter(|file| file.real_path == file.path);
        let links = self.layout.links.get(real_path).into_iter().flatten();
        own.into_iter().chain(links.map(|&id| self.file(id)))
    }

    /// # Panics
    /// If the id is from a file that this project does not hold.
    pub fn file(&self, id: FileId) -> &Arc<SourceFile> {
        self.held(id).expect("spans come from the project's own files")
    }

    fn held(&self, id: FileId) -> Option<&Arc<SourceFile>> {
        self.edited_files.get(&id).or_else(|| self.layout.files[id.0 as usize].as_ref())
    }

    pub fn span(&self, place: impl Place) -> Span {
        place.span_in(self)
    }

    /// The files whose text is not that in `earlier`; `None` if more than texts has changed.
    pub fn edited_since(&self, earlier: &Self) -> Option<Vec<&Arc<SourceFile>>> {
        Arc::ptr_eq(&self.layout, &earlier.layout).then(|| {
            let ids = self.edited_files.keys().chain(earlier.edited_files.keys());
            let edited = ids.filter(|&&id| !Arc::ptr_eq(self.file(id), earlier.file(id)));
            BTreeSet::from_iter(edited).into_iter().map(|&id| self.file(id)).collect()
        })
    }

    pub fn text(&self, place: impl Place) -> &str {
        let span = self.span(place);
        self.file(span.file).slice(span)
    }

    pub fn directory_of(&self, id: FileId) -> &Arc<Directory> {
        let parent = self.file(id).path.parent().unwrap_or(Path::new(""));
        self.loaded(parent).expect("a file is held by its directory")
    }

    /// A project of the given files alone, each directory with the default setup.
    pub fn from_texts<'a>(texts: impl IntoIterator<Item = (&'a Path, &'a str)>) -> Self {
        let mut project = Self::default();
        for (path, text) in texts {
            project.set_text(path, text.to_owned());
        }
        project
    }

    /// Parses `text` as the file at `path` and as every symlink to the same file.
    /// Does nothing for a path that is no configuration file.
    pub fn set_text(&mut self, path: &Path, text: String) {
        let names: Vec<FileName> = match self.file_at(path) {
            Some(file) => self.files_kept_at(&file.real_path).map(|same| same.name()).collect(),
            None => self.name_file(path, None).into_iter().collect(),
        };
        for name in names {
            self.set_file(SourceFile::parse(name, text.clone()));
        }
    }
}

/// Whether two versions of a directory differ at most in texts, and call the same directories.
fn has_same_layout(old: &Directory, new: &Directory) -> bool {
    let has_same_name = |(old, new): (&Arc<SourceFile>, &Arc<SourceFile>)| {
        Arc::ptr_eq(old, new) || (old.id, &old.real_path) == (new.id, &new.real_path)
    };
    (Arc::ptr_eq(&old.setup, &new.setup) || old.setup == new.setup)
        && (old.files.len(), &old.local_calls) == (new.files.len(), &new.local_calls)
        && old.unit_files.own.iter().map(Arc::as_ptr).eq(new.unit_files.own.iter().map(Arc::as_ptr))
        && old.files.iter().zip(&new.files).all(has_same_name)
}
