//! From the client's URIs and folders to paths.

use std::path::PathBuf;

use tower_lsp::lsp_types::{InitializeParams, Url, WorkspaceFolder};

/// `None` for other schemes, such as the `git:` side of a diff, which names a real path too.
pub fn path(uri: &Url) -> Option<PathBuf> {
    (uri.scheme() == "file").then(|| uri.to_file_path().ok())?
}

pub fn folders(folders: &[WorkspaceFolder]) -> Vec<PathBuf> {
    folders.iter().filter_map(|folder| path(&folder.uri)).collect()
}

pub fn first_folders(params: &InitializeParams) -> Vec<PathBuf> {
    #[expect(deprecated, reason = "some clients send nothing else")]
    let root_path = params.root_path.as_ref().map(PathBuf::from).filter(|path| path.is_absolute());
    match params.workspace_folders.as_deref() {
        Some(listed @ [_, ..]) => folders(listed),
        _ => params.root_uri.as_ref().and_then(path).or(root_path).into_iter().collect(),
    }
}
