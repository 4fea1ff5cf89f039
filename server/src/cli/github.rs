//! The workflow commands with which GitHub Actions puts a message on a line.

use std::io::{self, Write};

use hcl_deps_config::Severity;

use super::NAME;
use super::output::{Output, clean};
use super::paths::{Location, Range};

/// `kind` goes into the title as it is, so it must be no text of the user's.
pub(super) fn annotate(
    out: &mut Output,
    severity: Severity,
    location: &Location,
    kind: &str,
    lines: impl IntoIterator<Item = String>,
) -> io::Result<()> {
    let command = match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info | Severity::Hint => "notice",
    };
    let Range { start, end } = location.range;
    let file = escaped(&location.file).replace(':', "%3A").replace(',', "%2C");
    write!(out, "::{command} file={file},line={},endLine={}", start.line, end.line)?;
    // GitHub takes columns only within one line.
    if start.line == end.line {
        write!(out, ",col={},endColumn={}", start.column, end.column)?;
    }
    let message = Vec::from_iter(lines.into_iter().map(|line| escaped(&line))).join("%0A");
    writeln!(out, ",title={NAME} ({kind})::{message}")
}

fn escaped(text: &str) -> String {
    clean(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned()
}
