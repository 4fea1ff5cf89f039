//! Paths as the engines read them.

use std::path::{Component, Path, PathBuf};

/// The directory that `source` names from `caller`, or `None` for a source that is downloaded.
pub fn local_source(caller: &Path, source: &str) -> Option<PathBuf> {
    let source = source.replace('\\', "/");
    if !source.starts_with("./") && !source.starts_with("../") {
        return None;
    }
    Some(joined(caller, Path::new(&source)))
}

/// Joins without leaving `.` or `..` in the result, by the text of the paths alone as the engines do.
pub fn joined(base: &Path, path: &Path) -> PathBuf {
    let mut result = PathBuf::with_capacity(base.as_os_str().len() + path.as_os_str().len() + 1);
    result.push(base);
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(result.pop()),
            other => result.push(other),
        }
    }
    result
}

/// Whether a pattern of `fileset`, or a folder, may cover a path.
/// Only the text before the first wildcard and after the last counts.
pub fn may_match(pattern: &Path, path: &Path) -> bool {
    let is_wild = |c| matches!(c, '*' | '?' | '[' | ']' | '{' | '}');
    let (text, name) = (pattern.to_string_lossy(), path.to_string_lossy());
    match text.split_once(is_wild).zip(text.rsplit_once(is_wild)) {
        Some(((start, _), (_, end))) => name.starts_with(start) && name.ends_with(end),
        None => path.starts_with(pattern),
    }
}

/// The way between two absolute paths, with `/` between its names.
pub fn relative(from: &Path, to: &Path) -> String {
    portable(&relative_path(to, from))
}

/// `path` as seen from the directory `base`; both are absolute. Empty for `base` itself.
fn relative_path(path: &Path, base: &Path) -> PathBuf {
    let mut climb = PathBuf::new();
    for ancestor in base.ancestors() {
        if let Ok(rest) = path.strip_prefix(ancestor) {
            climb.extend(rest);
            return climb;
        }
        climb.push("..");
    }
    path.to_owned()
}

/// With forward slashes on every platform, and `.` for the empty path.
pub fn portable(path: &Path) -> String {
    match path.as_os_str().is_empty() {
        true => ".".to_owned(),
        false => path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
    }
}
