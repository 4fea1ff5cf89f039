//! Findings as SARIF alerts.

use std::io;

use hcl_deps_config::Code;
use hcl_deps_semantics::explanation::Note;

use super::groups::Group;
use crate::cli::output::Output;
use crate::cli::sarif::{self, Alert, Rule};
use crate::cli::shared::{Analysed, Shared};
use crate::workspace::Fingerprint;

pub(super) fn write(
    out: &mut Output,
    loaded: &Analysed,
    groups: &[&Group],
    shared: &Shared,
) -> io::Result<()> {
    let rule = |code: &Code| Rule { id: code.as_str(), summary: code.summary(), help: code.page() };
    let rules = Vec::from_iter(Code::ALL.iter().map(rule));
    sarif::write(out, &rules, groups.iter().map(|group| alert(loaded, group)), shared)
}

fn alert(loaded: &Analysed, group: &Group) -> Alert {
    let (project, paths, finding) = (&loaded.analysis.project, &loaded.paths, group.first());
    let lines = std::iter::once(finding.message.clone())
        .chain(group.reach(project, paths).map(|reach| format!("note: {reach}")))
        .chain(finding.help.iter().map(|help| format!("help: {help}")));
    let related = |note: &Note| (paths.stored_location(project, note.at), note.message.clone());
    let Fingerprint { module, block, hash, .. } =
        Fingerprint::of(project, finding, paths.current());
    Alert {
        rule: finding.code as usize,
        severity: finding.severity,
        lines: lines.collect(),
        location: paths.stored_location(project, finding.at),
        related: finding.related.iter().map(related).collect(),
        fingerprint: format!("{module}:{block}:{hash}"),
    }
}
