//! Writes files, each in one step, and of several all or none.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use hcl_deps_config::project::Project;
use hcl_deps_fix::changed_files;
use tempfile::TempPath;

use super::disk::real_path;

const BOM: &str = "\u{feff}";

/// A file's whole content, with its byte order mark, as it is and as it will be.
pub struct Change {
    /// With symlinks resolved, so that a link stays a link.
    pub path: Arc<Path>,
    pub before: String,
    pub after: String,
}

#[derive(Debug)]
pub struct WriteError {
    pub path: Arc<Path>,
    pub cause: WriteFault,
}

#[derive(Debug, thiserror::Error)]
pub enum WriteFault {
    #[error("has changed since it was read; no file was written, so run the command again")]
    Changed,
    #[error("cannot be rewritten: {0}; no file was changed")]
    Io(#[from] io::Error),
    #[error("was not rewritten, because the command was interrupted; no file was changed")]
    Interrupted,
    #[error("was rewritten, and cannot be restored after a later file failed: {0}")]
    NotRestored(io::Error),
}

impl Change {
    /// The files whose text differs between two projects, if the disk still agrees with the first.
    pub fn between(before: &Project, after: &Project) -> Result<Vec<Self>, WriteError> {
        let changes = changed_files(before, after).map(|(old, new)| {
            let path = old.real_path.clone();
            let failed = |cause| WriteError { path: path.clone(), cause };
            let stored = fs::read(&path).map_err(|error| failed(error.into()))?;
            let bom = if stored.starts_with(BOM.as_bytes()) { BOM } else { "" };
            let (before, after) = (format!("{bom}{}", old.text), format!("{bom}{}", new.text));
            if stored != before.as_bytes() {
                return Err(failed(WriteFault::Changed));
            }
            Ok(Self { path, before, after })
        });
        changes.collect()
    }

    fn failed(&self, cause: impl Into<WriteFault>) -> WriteError {
        WriteError { path: self.path.clone(), cause: cause.into() }
    }
}

/// A hidden file beside the real one, with its mode and owner, ready to take its place. It is
/// closed, since a process may have few files open, and dropping it deletes it.
struct Staged<'a> {
    temporary: TempPath,
    target: &'a Path,
}

impl<'a> Staged<'a> {
    fn new(target: &'a Path, content: &[u8]) -> io::Result<Self> {
        let old = replaceable(target)?;
        let folder = target.parent().unwrap_or(Path::new("."));
        // Unlike a usual temporary file, this one gets the mode that any new file would.
        let created = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        let (mut file, temporary) = created.into_parts();
        if let Some(old) = old {
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                // Only root may give a file away, and for others it is rightly their own.
                let _ = fchown(&file, Some(old.uid()), Some(old.gid()));
            }
            file.set_permissions(old.permissions())?;
        }
        file.write_all(content)?;
        file.sync_all()?;
        Ok(Self { temporary, target })
    }

    fn put_in_place(mut self) -> io::Result<()> {
        // On Windows this can replace a file that a reader has open, which `persist` cannot.
        fs::rename(&self.temporary, self.target)?;
        self.temporary.disable_cleanup(true);
        Ok(())
    }
}

/// The metadata of the file at `path`, if there is one. A rename asks only for the right to write
/// the folder, so the rights to the file are checked here.
fn replaceable(path: &Path) -> io::Result<Option<fs::Metadata>> {
    let metadata = match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        other => other?,
    };
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    // Root could open it all the same.
    if metadata.permissions().readonly() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is a read-only file"));
    }
    File::options().write(true).open(path)?;
    Ok(Some(metadata))
}

/// Creates or replaces one file, behind any symlink. A failure leaves the old one as it was.
pub fn write_file(path: &Path, content: &[u8]) -> io::Result<()> {
    Staged::new(&real_path(path), content)?.put_in_place()
}

/// Nothing is replaced until every new text is on disk and every old one is found unchanged. Until
/// then `is_interrupted` can call it all off.
pub fn write_all(changes: &[Change], is_interrupted: &dyn Fn() -> bool) -> Result<(), WriteError> {
    let mut staged = Vec::with_capacity(changes.len());
    for change in changes {
        let file = Staged::new(&change.path, change.after.as_bytes());
        staged.push(file.map_err(|error| change.failed(error))?);
        if is_interrupted() {
            return Err(change.failed(WriteFault::Interrupted));
        }
    }
    for change in changes {
        if fs::read(&change.path).map_err(|error| change.failed(error))? != change.before.as_bytes()
        {
            return Err(change.failed(WriteFault::Changed));
        }
    }
    for (done, (change, file)) in changes.iter().zip(staged).enumerate() {
        if let Err(error) = file.put_in_place() {
            for earlier in &changes[..done] {
                let restored = write_file(&earlier.path, earlier.before.as_bytes());
                restored.map_err(|error| earlier.failed(WriteFault::NotRestored(error)))?;
            }
            return Err(change.failed(error));
        }
    }
    Ok(())
}
