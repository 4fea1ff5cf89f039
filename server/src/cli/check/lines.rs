//! The formats with one line for each finding.

use std::io::{self, Write};

use super::groups::{Group, by_copy, notes};
use crate::cli::github::annotate;
use crate::cli::output::{BOLD, Output, clean, style_of};
use crate::cli::paths::{Location, Position};
use crate::cli::shared::Analysed;

pub(super) fn concise(out: &mut Output, loaded: &Analysed, groups: &[&Group]) -> io::Result<()> {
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
pub(super) fn github(
    out: &mut Output,
    loaded: &Analysed,
    mut groups: Vec<&Group>,
    shows_each: bool,
) -> io::Result<()> {
    let (project, paths) = (&loaded.analysis.project, &loaded.paths);
    groups.sort_by_key(|group| std::cmp::Reverse(group.first().severity));
    for copies in by_copy(project, groups, shows_each) {
        let (finding, notes) = (copies[0].first(), notes(project, paths, &copies));
        let related = (finding.related.iter())
            .map(|note| format!("{}: {}", paths.line(project, note.at), note.message));
        let lines = std::iter::once(finding.message.clone())
            .chain(related)
            .chain(notes.iter().map(|note| format!("note: {note}")))
            .chain(finding.help.iter().map(|help| format!("help: {help}")));
        let location = paths.stored_location(project, finding.at);
        annotate(out, finding.severity, &location, finding.code.as_str(), lines)?;
    }
    Ok(())
}
