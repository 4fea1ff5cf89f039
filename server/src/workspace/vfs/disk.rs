//! The files on disk, and the spelling of paths.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use hcl_deps_syntax::limits::FILE_BYTES;

use super::files::{Content, DirectoryEntry, Files, ReadError};

pub(crate) struct Disk;

impl Files for Disk {
    fn list(&self, directory: &Path) -> io::Result<Vec<DirectoryEntry>> {
        let describe = |entry: fs::DirEntry| {
            let file_type = entry.file_type()?;
            let is_symlink = file_type.is_symlink();
            let is_directory = file_type.is_dir() || (is_symlink && entry.path().is_dir());
            Ok(DirectoryEntry { name: entry.file_name(), is_directory, is_symlink })
        };
        fs::read_dir(directory)?.map(|entry| describe(entry?)).collect()
    }

    fn read(&self, path: &Path) -> Result<Content, ReadError> {
        let metadata = fs::metadata(path)?;
        let mut content = Content::decode(&bytes_of(path, &metadata)?);
        content.storage.is_read_only = metadata.permissions().readonly();
        Ok(content)
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        resolved(path)
    }

    fn is_directory(&self, path: &Path) -> bool {
        path.is_dir()
    }
}

/// A file's text without its byte order mark.
pub fn read_text(path: &Path) -> Result<String, ReadError> {
    Disk.text(path)
}

pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>, ReadError> {
    bytes_of(path, &fs::metadata(path)?)
}

fn bytes_of(path: &Path, metadata: &fs::Metadata) -> Result<Vec<u8>, ReadError> {
    // Asked before opening, which would block on a FIFO.
    if !metadata.is_file() {
        return Err(ReadError::Special);
    }
    if metadata.len() > FILE_BYTES as u64 {
        return Err(ReadError::TooLarge);
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path)?.take(FILE_BYTES as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(crate) fn without_bom(mut text: String) -> String {
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    text
}

/// The line that holds an offset, counted from 1.
pub(crate) fn line_at(text: &[u8], offset: usize) -> usize {
    1 + text.iter().take(offset).filter(|&&byte| byte == b'\n').count()
}

/// Absolute and without symlinks; an error unless the path exists.
///
/// Windows answers with a verbatim path, as in `\\?\C:\repo`, which is below no ordinary one. Every
/// path that can must lose that prefix, however long it is, or it would seem to leave the workspace.
pub fn resolved(path: &Path) -> io::Result<PathBuf> {
    let real = dunce::canonicalize(path)?;
    // A name such as `aux` means something else without the prefix.
    let is_same = |plain: &PathBuf| dunce::canonicalize(plain).is_ok_and(|again| again == real);
    Ok(real.to_str().and_then(without_verbatim_prefix).filter(is_same).unwrap_or(real))
}

fn without_verbatim_prefix(path: &str) -> Option<PathBuf> {
    let rest = path.strip_prefix(r"\\?\")?;
    match rest.strip_prefix(r"UNC\") {
        Some(share) => Some(format!(r"\\{share}").into()),
        None => (rest.get(1..3) == Some(r":\")).then(|| rest.into()),
    }
}

/// Absolute and without symlinks, as far as the path exists.
pub fn real_path(path: &Path) -> PathBuf {
    Disk.real_path(path)
}

/// The path by which a project knows a file: its own name, in its real directory.
pub fn project_path(path: &Path) -> PathBuf {
    Disk.project_path(path)
}

/// A name as git stores it.
#[cfg(unix)]
pub(crate) fn os_string(bytes: &[u8]) -> OsString {
    std::os::unix::ffi::OsStringExt::from_vec(bytes.to_vec())
}

#[cfg(not(unix))]
pub(crate) fn os_string(bytes: &[u8]) -> OsString {
    String::from_utf8_lossy(bytes).into_owned().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drives_and_shares_lose_the_verbatim_prefix() {
        assert_eq!(without_verbatim_prefix(r"\\?\C:\repo"), Some(r"C:\repo".into()));
        assert_eq!(
            without_verbatim_prefix(r"\\?\UNC\host\share\a"),
            Some(r"\\host\share\a".into())
        );
        assert_eq!(without_verbatim_prefix(r"\\?\Volume{1}\repo"), None);
        assert_eq!(without_verbatim_prefix("/repo"), None);
    }
}
