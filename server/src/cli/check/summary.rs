//! The closing lines of the formats that people read.

use std::collections::BTreeMap;
use std::io::{self, Write};

use hcl_deps_check::grouped;
use hcl_deps_config::{Code, Severity};
use hcl_deps_semantics::wording::counted;

use super::groups::Group;
use crate::cli::coverage;
use crate::cli::output::{BOLD, Output, WARNING};
use crate::cli::shared::Analysed;
use crate::workspace::Report;

pub(super) fn write(
    out: &mut Output,
    loaded: &Analysed,
    report: &Report,
    groups: &[Group],
    hidden: &[&Group],
) -> io::Result<()> {
    let (project, roots) = (&loaded.analysis.project, loaded.analysis.roots.len());
    if roots == 0 {
        return writeln!(out, "Nothing to check: the settings exclude all of it.");
    }
    if !hidden.is_empty() {
        writeln!(out, "Not shown (--all shows them): {}.", by_code(hidden))?;
    }
    let coverage = loaded.coverage();
    let style = out.style(if coverage.has_gaps() { WARNING } else { Default::default() });
    if let Some(line) = coverage::line(&coverage) {
        writeln!(out, "{style}{line}{style:#}")?;
    }
    let limit = coverage::limit(&coverage);
    let baselined = match grouped(project, &report.baselined).len() {
        0 => String::new(),
        count => format!(", beside {count} in the baseline"),
    };
    let (roots, files) = (counted(roots, "root"), counted(project.files().count(), "file"));
    let (bold, totals) = (out.style(BOLD), by_severity(groups));
    writeln!(out, "Checked {roots} ({files}): {bold}{totals}{bold:#}{limit}{baselined}.")
}

fn by_code(groups: &[&Group]) -> String {
    let mut counts: BTreeMap<Code, usize> = BTreeMap::new();
    groups.iter().for_each(|group| *counts.entry(group.first().code).or_default() += 1);
    counts.iter().map(|(code, count)| format!("{count} {code}")).collect::<Vec<_>>().join(", ")
}

fn by_severity(groups: &[Group]) -> String {
    let total =
        |severity: Severity| match groups.iter().filter(|g| g.first().severity == severity).count()
        {
            0 => None,
            count if severity == Severity::Info => Some(format!("{count} info")),
            count => Some(counted(count, severity.as_str())),
        };
    let totals = [Severity::Error, Severity::Warning, Severity::Info, Severity::Hint].map(total);
    let joined = totals.into_iter().flatten().reduce(|all, next| format!("{all}, {next}"));
    joined.unwrap_or_else(|| "no findings".to_owned())
}
