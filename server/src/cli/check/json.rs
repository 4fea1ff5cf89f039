//! The JSON format: every finding, once for each root and call.

use std::io;

use hcl_deps_check::{Finding, Replacement};
use hcl_deps_config::{Code, Severity};
use hcl_deps_semantics::explanation::Note;
use serde::Serialize;

use crate::cli::coverage;
use crate::cli::output::Output;
use crate::cli::paths::Location;
use crate::cli::shared::Analysed;

#[derive(Serialize)]
struct Document<'a> {
    findings: Vec<Entry<'a>>,
    coverage: coverage::Json,
}

#[derive(Serialize)]
struct Entry<'a> {
    code: Code,
    severity: Severity,
    address: &'a str,
    root: String,
    #[serde(flatten)]
    location: Location,
    message: &'a str,
    label: Option<&'a str>,
    help: Option<&'a str>,
    related: Vec<Related<'a>>,
    replaces: &'a [Replacement],
}

#[derive(Serialize)]
struct Related<'a> {
    #[serde(flatten)]
    location: Location,
    message: &'a str,
}

pub fn write<'a>(out: &mut Output, loaded: &Analysed, findings: &'a [Finding]) -> io::Result<()> {
    let location = |span| loaded.paths.location(&loaded.analysis.project, span);
    let related = |note: &'a Note| Related { location: location(note.at), message: &note.message };
    let entry = |finding: &'a Finding| Entry {
        code: finding.code,
        severity: finding.severity,
        address: &finding.address,
        root: loaded.paths.show(&finding.root),
        location: location(finding.at),
        message: &finding.message,
        label: Some(&*finding.label).filter(|label| !label.is_empty()),
        help: finding.help.as_deref(),
        related: finding.related.iter().map(related).collect(),
        replaces: &finding.replaces,
    };
    let coverage = coverage::json(&loaded.coverage());
    out.json(&Document { findings: findings.iter().map(entry).collect(), coverage })
}
