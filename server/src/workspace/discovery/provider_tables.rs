//! Reads the provider tables that a repository keeps in `.hcl-deps/providers`.

use std::path::{Path, PathBuf};

use hcl_deps_knowledge::{OwnTables, Table};

use crate::workspace::Workspace;
use crate::workspace::vfs::files::Files;

pub(super) const OWN_FOLDER: &str = ".hcl-deps";
const TABLES_FOLDER: &str = "providers";
const EXTENSION: &str = "txt";

/// Where a directory keeps the tables for itself and all below it.
pub(crate) fn tables_folder(directory: &Path) -> PathBuf {
    directory.join(OWN_FOLDER).join(TABLES_FOLDER)
}

pub fn table_file(directory: &Path, provider: &str) -> PathBuf {
    tables_folder(directory).join(format!("{provider}.{EXTENSION}"))
}

impl Workspace {
    /// Where `init` puts a root's providers.
    pub fn installed_providers(&self, root: &Path) -> Option<PathBuf> {
        Some(self.survey.folders.get(root)?.data_dir.as_ref()?.join("providers"))
    }

    /// The top of a root's repository. Outside git, the folder of its settings stands in for that,
    /// or else the current directory if the root lies below it.
    pub fn top_around(&self, root: &Path, current: &Path) -> PathBuf {
        let context = self.survey.folders.get(root).map(|folder| &folder.context);
        let marked =
            context.and_then(|it| it.repository.as_deref().or(it.config.folder.as_deref()));
        let is_around = root.starts_with(current) && current.parent().is_some();
        marked.unwrap_or(if is_around { current } else { root }).to_owned()
    }
}

/// `None` unless the directory has such a folder.
pub(super) fn read_tables(files: &dyn Files, directory: &Path) -> Option<OwnTables> {
    let folder = tables_folder(directory);
    let entries = files.list(&folder).ok()?;
    let mut paths = Vec::from_iter(entries.into_iter().map(|entry| folder.join(entry.name)));
    paths.sort();
    let mut own = OwnTables::default();
    for (path, provider) in paths.iter().filter_map(|path| Some((path, provider_of(path)?))) {
        let text = files.text(path).map_err(|error| error.to_string());
        let parse = |text: String| {
            Table::parse(provider, &text).map_err(|error| format!("is faulty at {error}"))
        };
        match text.and_then(parse) {
            Ok(table) => own.tables.push(table),
            Err(fault) => {
                let name = format!("{OWN_FOLDER}/{TABLES_FOLDER}/{provider}.{EXTENSION}");
                own.unreadable.insert(provider.to_owned(), format!("{name} {fault}"));
            }
        }
    }
    Some(own)
}

fn provider_of(path: &Path) -> Option<&str> {
    path.file_stem()?.to_str().filter(|_| path.extension().is_some_and(|it| it == EXTENSION))
}

/// For a table, or either folder around one: the directory that keeps it.
pub(crate) fn keeper_of(path: &Path) -> Option<&Path> {
    let folder = if provider_of(path).is_some() { path.parent()? } else { path };
    let own = if folder.ends_with(TABLES_FOLDER) { folder.parent()? } else { folder };
    own.parent().filter(|_| own.ends_with(OWN_FOLDER))
}
