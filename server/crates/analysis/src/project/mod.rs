//! The input of an analysis: every directory that was loaded, held in memory.

mod data_files;
mod directory;
mod lines;
mod roots;
mod setup;
mod source;
mod variables;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hcl_deps_syntax::{Anchor, FileId, Span};
use rustc_hash::FxHashMap;

use data_files::SharedDataFiles;
pub use data_files::{DataFiles, MemoryFiles};
pub(crate) use directory::local_source;
pub use directory::{Directory, LocatedModule, joined};
pub use setup::{Access, Install, RuleSettings, Setup, Standing};
pub use source::{FileName, SourceFile};

use crate::model::FileKind;
pub(crate) use variables::Given;
pub use variables::{Environment, VariableFileError, VariableSource};

/// Cloning shares every file, so a snapshot or a trial edit is cheap.
#[derive(Clone, Debug, Default)]
pub struct Project {
    directories: FxHashMap<Arc<Path>, Arc<Directory>>,
    /// Called paths that are symlinks, with their targets, or that lead nowhere.
    detours: Arc<FxHashMap<PathBuf, Option<Arc<Path>>>>,
    ids: Arc<FxHashMap<Arc<Path>, FileId>>,
    files: Vec<Option<Arc<SourceFile>>>,
    data_files: SharedDataFiles,
    /// Another pointer after any change but one to the text of a file that leaves its calls alone.
    layout: Arc<()>,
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
        let kind = FileKind::of(path)?;
        let path: Arc<Path> = path.into();
        let id = self.ids.get(&path).copied().unwrap_or_else(|| {
            let id = FileId(self.files.len() as u32);
            self.files.push(None);
            Arc::make_mut(&mut self.ids).insert(path.clone(), id);
            id
        });
        let real_path = real_path.map_or_else(|| path.clone(), Arc::from);
        Some(FileName { id, path, real_path, kind })
    }

    pub fn set_directory(&mut self, mut directory: Directory) {
        let old = self.directories.get(&directory.path);
        old.into_iter().for_each(|old| directory.succeed(old));
        let ids = |one: &Directory| Vec::from_iter(one.files.iter().map(|file| file.id));
        let is_edit = old.is_some_and(|old| {
            (&old.setup, &old.local_calls, ids(old))
                == (&directory.setup, &directory.local_calls, ids(&directory))
        });
        if !is_edit {
            self.remove_directory(&directory.path);
        }
        for file in &directory.files {
            self.files[file.id.0 as usize] = Some(file.clone());
        }
        self.directories.insert(directory.path.clone(), Arc::new(directory));
    }

    pub fn remove_directory(&mut self, path: &Path) {
        self.layout = Arc::default();
        for file in self.directories.remove(path).iter().flat_map(|old| &old.files) {
            self.files[file.id.0 as usize] = None;
        }
    }

    /// Adds a file to its directory or replaces it there. A new directory gets the default setup.
    pub fn set_file(&mut self, file: SourceFile) {
        let path: Arc<Path> = file.path.parent().unwrap_or(Path::new("")).into();
        let (mut files, setup) = self
            .directories
            .get(&path)
            .map(|old| (old.files.clone(), old.setup.clone()))
            .unwrap_or_default();
        files.retain(|other| other.id != file.id);
        files.push(Arc::new(file));
        self.set_directory(Directory::new(path, files, setup));
    }

    /// Records that a wanted path is a symlink to `target`, or with `None` that it holds no module.
    pub fn set_detour(&mut self, wanted: PathBuf, target: Option<Arc<Path>>) {
        self.layout = Arc::default();
        Arc::make_mut(&mut self.detours).insert(wanted, target);
    }

    /// Makes every such path wanted again, after the disk has changed.
    pub fn clear_detours(&mut self) {
        (self.detours, self.layout) = Default::default();
    }

    pub fn set_data_files(&mut self, files: Arc<dyn DataFiles>) {
        self.data_files = SharedDataFiles(files);
    }

    pub fn data_files(&self) -> &Arc<dyn DataFiles> {
        &self.data_files.0
    }

    /// Paths that calls name and that are neither loaded nor detours. Loading them may add more.
    pub fn wanted_directories(&self) -> Vec<PathBuf> {
        let mut wanted: Vec<PathBuf> = self
            .directories()
            .flat_map(|directory| {
                let installs = directory.setup.installs.values().map(|install| &install.directory);
                directory.local_calls.iter().chain(installs)
            })
            .filter(|path| {
                !self.directories.contains_key(path.as_path()) && !self.detours.contains_key(*path)
            })
            .cloned()
            .collect();
        wanted.sort();
        wanted.dedup();
        wanted
    }

    /// The directory at `path`, or behind it if it is a detour.
    pub fn directory(&self, path: &Path) -> Option<&Arc<Directory>> {
        let behind = || self.directories.get(self.detours.get(path)?.as_ref()?);
        self.directories.get(path).or_else(behind)
    }

    /// In no particular order.
    pub fn directories(&self) -> impl Iterator<Item = &Arc<Directory>> {
        self.directories.values()
    }

    pub fn files(&self) -> impl Iterator<Item = &Arc<SourceFile>> {
        self.files.iter().flatten()
    }

    pub fn file_at(&self, path: &Path) -> Option<&Arc<SourceFile>> {
        self.files[self.ids.get(path)?.0 as usize].as_ref()
    }

    /// # Panics
    /// If the id is from a file that this project does not hold.
    pub fn file(&self, id: FileId) -> &Arc<SourceFile> {
        self.files[id.0 as usize].as_ref().expect("spans come from the project's own files")
    }

    pub fn span(&self, place: impl Place) -> Span {
        place.span_in(self)
    }

    /// The files whose text is not that in `earlier`; `None` if more than texts has changed.
    pub fn edited_since(&self, earlier: &Self) -> Option<Vec<&Arc<SourceFile>>> {
        let pairs = self.files.iter().zip(&earlier.files);
        let pairs = pairs.filter_map(|(new, old)| new.as_ref().zip(old.as_ref()));
        let edited = pairs.filter(|(new, old)| !Arc::ptr_eq(new, old)).map(|(new, _)| new);
        Arc::ptr_eq(&self.layout, &earlier.layout).then(|| edited.collect())
    }

    pub fn text(&self, place: impl Place) -> &str {
        let span = self.span(place);
        self.file(span.file).slice(span)
    }

    pub fn directory_of(&self, id: FileId) -> &Arc<Directory> {
        let parent = self.file(id).path.parent().unwrap_or(Path::new(""));
        &self.directories[parent]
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
            Some(file) => {
                let same = self.files().filter(|other| other.real_path == file.real_path);
                same.map(|other| other.name()).collect()
            }
            None => self.name_file(path, None).into_iter().collect(),
        };
        for name in names {
            self.set_file(SourceFile::parse(name, text.clone()));
        }
    }
}
