//! The analysis knows files by their real paths; the client must be answered under its own names.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hcl_deps_config::project::{SourceFile, portable};
use ropey::Rope;
use tower_lsp::lsp_types::Url;

use super::held::HeldBack;
use crate::workspace::{listed_path, read_text, real_path};

/// A directory that the client reaches through a symlink, or directly if both are equal.
#[derive(Clone, Debug)]
struct Alias {
    real: PathBuf,
    client: PathBuf,
}

impl Alias {
    /// The widest alias that holds for `directory`, so that it also names the modules beside it.
    fn of(directory: &Path) -> Self {
        let mut alias = Self { real: real_path(directory), client: directory.to_owned() };
        while let Some(wider) = alias.wider() {
            alias = wider;
        }
        alias
    }

    fn wider(&self) -> Option<Self> {
        let (real, client) = (self.real.parent()?, self.client.parent()?);
        (self.real.file_name() == self.client.file_name() && real_path(client) == real)
            .then(|| Self { real: real.to_owned(), client: client.to_owned() })
    }

    fn spell(&self, path: &Path) -> Option<PathBuf> {
        Some(self.client.join(path.strip_prefix(&self.real).ok()?))
    }
}

#[derive(Clone, Debug)]
pub struct Folder {
    pub client: PathBuf,
    real: PathBuf,
    alias: Alias,
}

impl Folder {
    pub fn new(path: &Path) -> Self {
        Self { client: path.to_owned(), real: real_path(path), alias: Alias::of(path) }
    }
}

/// What the disk has of an open document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    OnDisk,
    /// It has no file, and was opened or edited all the same.
    OnlyInEditor,
    /// Its file was deleted or renamed after its last edit. Editors keep such a document open, but
    /// its blocks are gone, or would be there twice.
    Deleted,
}

/// An open document as it was when its text was analysed.
#[derive(Clone, Debug)]
pub struct OpenFile {
    pub uri: Url,
    pub version: i32,
    pub text: Rope,
    /// The client's columns on the first line count a mark that the analysis does not see.
    pub has_byte_order_mark: bool,
    pub client_path: PathBuf,
    /// As `SourceFile::path`.
    pub path: PathBuf,
    pub real_path: PathBuf,
    pub presence: Presence,
    /// The analysis then saw an earlier text.
    pub held: Option<Arc<HeldBack>>,
    alias: Alias,
}

impl OpenFile {
    pub fn new(uri: Url, client_path: &Path) -> Self {
        Self {
            uri,
            version: 0,
            text: Rope::new(),
            has_byte_order_mark: false,
            client_path: client_path.to_owned(),
            path: listed_path(client_path),
            real_path: real_path(client_path),
            presence: if client_path.exists() { Presence::OnDisk } else { Presence::OnlyInEditor },
            held: None,
            alias: Alias::of(client_path.parent().unwrap_or(client_path)),
        }
    }

    /// Without a byte order mark.
    fn bare_text(&self) -> String {
        self.text.slice(usize::from(self.has_byte_order_mark)..).to_string()
    }

    /// Asks the disk.
    pub fn is_saved(&self) -> bool {
        read_text(&self.real_path).is_ok_and(|saved| saved == self.bare_text())
    }

    /// Looks for its file again. True if its text now counts and did not, or the other way round.
    pub fn follow_disk(&mut self) -> bool {
        let was_deleted = self.presence == Presence::Deleted;
        self.presence = match (self.client_path.exists(), self.presence) {
            (true, _) => Presence::OnDisk,
            (false, Presence::OnlyInEditor) => Presence::OnlyInEditor,
            (false, _) => Presence::Deleted,
        };
        was_deleted != (self.presence == Presence::Deleted)
    }

    /// Follows the symlinks again, after the disk has changed.
    pub fn locate(&mut self) {
        let Self { path, real_path, alias, .. } = Self::new(self.uri.clone(), &self.client_path);
        (self.path, self.real_path, self.alias) = (path, real_path, alias);
    }
}

#[derive(Clone, Debug, Default)]
pub struct Places {
    pub folders: Vec<Folder>,
    /// The one edited last comes last.
    pub open: Vec<OpenFile>,
}

impl Places {
    pub fn open_at(&self, client_path: &Path) -> Option<&OpenFile> {
        self.open.iter().find(|open| open.client_path == client_path)
    }

    /// A client's path as `SourceFile::path` and `SourceFile::real_path`.
    pub fn resolve(&self, client_path: &Path) -> (PathBuf, PathBuf) {
        match self.open_at(client_path) {
            Some(open) => (open.path.clone(), open.real_path.clone()),
            None => (listed_path(client_path), real_path(client_path)),
        }
    }

    /// The documents that show a file: several if symlinks to it are open too. The first is the
    /// one whose text was analysed.
    pub fn showing<'a>(&'a self, real_path: &'a Path) -> impl Iterator<Item = &'a OpenFile> {
        self.open
            .iter()
            .rev()
            .filter(move |open| open.real_path.as_os_str() == real_path.as_os_str())
    }

    pub fn held(&self, real_path: &Path) -> Option<&HeldBack> {
        let mut all = self.open.iter().rev();
        all.find(|it| it.real_path.as_os_str() == real_path.as_os_str())?.held.as_deref()
    }

    /// Says of one document that is held back why it is.
    pub fn half_typed(&self) -> Option<String> {
        let mut present = self.open.iter().rev().filter(|it| it.presence != Presence::Deleted);
        present.find_map(|it| {
            Some(format!("{} is half typed: {}", self.label(&it.path), it.held.as_ref()?.fault))
        })
    }

    /// The text that the user sees.
    pub fn read(&self, real_path: &Path) -> Option<String> {
        self.showing(real_path)
            .next()
            .map(OpenFile::bare_text)
            .or_else(|| read_text(real_path).ok())
    }

    pub fn document_of<'a>(&'a self, file: &'a SourceFile) -> Option<&'a OpenFile> {
        self.document_at(&file.path, &file.real_path)
    }

    fn document_at<'a>(&'a self, path: &Path, real_path: &'a Path) -> Option<&'a OpenFile> {
        let showing = || self.showing(real_path);
        showing().find(|open| open.path == path).or_else(|| showing().next())
    }

    /// The client's name for a path that is not open.
    pub fn spell(&self, path: &Path) -> PathBuf {
        let nearest = || {
            let of_folders = self.folders.iter().map(|folder| &folder.alias);
            let aliases = of_folders.chain(self.open.iter().map(|open| &open.alias));
            let fitting = aliases.filter(|alias| path.starts_with(&alias.real));
            // The name must not depend on the order of `open`, which every edit changes.
            fitting.max_by_key(|alias| (&alias.real, &alias.client))
        };
        let alias = self.folder_of(path).map(|folder| &folder.alias).or_else(nearest);
        alias.and_then(|alias| alias.spell(path)).unwrap_or_else(|| path.to_owned())
    }

    pub fn uri(&self, file: &SourceFile) -> Url {
        self.uri_at(&file.path, &file.real_path)
    }

    pub fn uri_at(&self, path: &Path, real_path: &Path) -> Url {
        self.document_at(path, real_path)
            .map_or_else(|| self.path_uri(path), |open| open.uri.clone())
    }

    pub fn path_uri(&self, path: &Path) -> Url {
        Url::from_file_path(self.spell(path)).expect("the workspace's paths are absolute")
    }

    /// A path for people: from its workspace folder, or else only its last parts.
    pub fn label(&self, path: &Path) -> String {
        let base = match self.folder_of(path) {
            Some(folder) if folder.real == path => path.parent(),
            Some(folder) => Some(&*folder.real),
            None => path.ancestors().nth(2),
        };
        portable(base.and_then(|base| path.strip_prefix(base).ok()).unwrap_or(path))
    }

    pub fn is_in_folder(&self, path: &Path) -> bool {
        self.folder_of(path).is_some()
    }

    fn folder_of(&self, path: &Path) -> Option<&Folder> {
        self.folders.iter().find(|folder| path.starts_with(&folder.real))
    }
}
