//! Trouble with an input that is no configuration file, and so has no finding.

use std::path::{Path, PathBuf};

use super::vfs::files::{Files, ReadError};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    pub path: PathBuf,
    /// Counted from 1.
    pub line: Option<usize>,
    /// Reads well after the path and a colon.
    pub message: String,
    /// The results would not be what the user asked for, so the CLI stops.
    pub fatal: bool,
}

impl Problem {
    pub fn warning(path: &Path, message: impl ToString) -> Self {
        Self { path: path.to_owned(), line: None, message: message.to_string(), fatal: false }
    }

    pub fn error(path: &Path, message: impl ToString) -> Self {
        Self { fatal: true, ..Self::warning(path, message) }
    }

    /// As `PATH:LINE: message`.
    pub fn with_path_as(&self, path: &str) -> String {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        format!("{path}{line}: {}", self.message)
    }

    pub fn at_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }
}

/// The text of a file that need not exist. Any other failure becomes a warning.
pub(super) fn read_optional(
    files: &dyn Files,
    path: &Path,
    problems: &mut Vec<Problem>,
) -> Option<String> {
    let report = |error: &ReadError| {
        problems.extend((!error.is_absence()).then(|| Problem::warning(path, error)));
    };
    files.text(path).inspect_err(report).ok()
}
