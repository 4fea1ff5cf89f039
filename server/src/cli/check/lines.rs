//! The formats with one line for each finding.

use std::io::{self, Write};

use hcl_deps_analysis::Severity;

use super::groups::Group;
use crate::cli::output::{BOLD, Output, clean, style_of};
use crate::cli::paths::{Location, Position, Range};
use crate::cli::shared::Analysed;

pub(super) fn concise<'a>(
    out: &mut Output,
    loaded: &Analysed,
    groups: impl Iterator<Item = Group<'a>>,
) -> io::Result<()> {
    let (project, paths) = (&loaded.analysis.project, &loaded.paths);
    for group in groups {
        let finding = group.first();
        let Location { file, range } = paths.location(project, finding.at);
        let Position { line, column } = range.start;
        let (bold, style) = (out.style(BOLD), out.style(style_of(finding.severity)));
        let reach =
            group.reach(project, paths).map(|reach| format!(" [{reach}]")).unwrap_or_default();
        write!(out, "{bold}{}{bold:#}:{line}:{column}: ", clean(&file))?;
        write!(out, "{style}{}[{}]{style:#}: ", finding.severity.as_str(), finding.code)?;
        writeln!(out, "{}{}", clean(&finding.message), clean(&reach))?;
    }
    Ok(())
}

/// Workflow commands, worst first, because GitHub shows only the first few.
pub(super) fn github<'a>(
    out: &mut Output,
    loaded: &Analysed,
    groups: impl Iterator<Item = Group<'a>>,
) -> io::Result<()> {
    let (project, paths) = (&loaded.analysis.project, &loaded.paths);
    let mut groups: Vec<Group> = groups.collect();
    groups.sort_by_key(|group| std::cmp::Reverse(group.first().severity));
    for group in groups {
        let finding = group.first();
        let command = match finding.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Info | Severity::Hint => "notice",
        };
        let Location { file, range: Range { start, end } } =
            paths.stored_location(project, finding.at);
        let file = escaped(&file).replace(':', "%3A").replace(',', "%2C");
        write!(out, "::{command} file={file},line={},endLine={}", start.line, end.line)?;
        // GitHub takes columns only within one line.
        if start.line == end.line {
            write!(out, ",col={},endColumn={}", start.column, end.column)?;
        }

        let related = (finding.related.iter())
            .map(|note| format!("{}: {}", paths.line(project, note.at), note.message));
        let details = related
            .chain(group.reach(project, paths).map(|reach| format!("note: {reach}")))
            .chain(finding.help.iter().map(|help| format!("help: {help}")));
        write!(out, ",title=hcl-deps ({})::{}", finding.code, escaped(&finding.message))?;
        for detail in details {
            write!(out, "%0A{}", escaped(&detail))?;
        }
        writeln!(out)?;
    }
    Ok(())
}

fn escaped(text: &str) -> String {
    clean(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned()
}
