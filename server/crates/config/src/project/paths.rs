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
    let shared = from.iter().zip(to.iter()).take_while(|(a, b)| a == b).count();
    let up = from.iter().skip(shared).map(|_| "..".into());
    let down = to.iter().skip(shared).map(|name| name.to_string_lossy());
    let path = up.chain(down).collect::<Vec<_>>().join("/");
    if path.is_empty() { ".".to_owned() } else { path }
}
