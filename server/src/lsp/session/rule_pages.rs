//! Editors open only files, so the rules' pages are written to a temporary directory.

use std::io;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use hcl_deps_config::Code;
use tempfile::TempDir;

#[derive(Default)]
pub struct RulePages(Mutex<Option<TempDir>>);

impl RulePages {
    pub fn write(&self, code: Code) -> io::Result<PathBuf> {
        let mut directory = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let made = directory.take().map_or_else(|| TempDir::with_prefix("hcl-deps-"), Ok)?;
        let path = directory.insert(made).path().join(format!("{code}.md"));
        std::fs::write(&path, code.page()).map(|()| path)
    }

    pub fn remove(&self) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take();
    }
}
