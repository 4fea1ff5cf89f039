//! The formats that put messages on the edited lines: GitHub's annotations and SARIF.

use std::io::{self, Write};

use hcl_deps_config::Severity;
use hcl_deps_impact::forecast::Spot;

use super::acceptance;
use super::digest::{Digest, Remark, Topic};
use super::places::Places;
use super::story::Story;
use crate::cli::github::annotate;
use crate::cli::output::{Output, clean};
use crate::cli::sarif::{self, Alert, Rule};
use crate::cli::shared::Shared;

/// In the order of `RULES`.
#[derive(Clone, Copy)]
enum Kind {
    PlanFails,
    Surprise,
    AskedFor,
    Harmless,
    WithOtherValues,
    BlindSpot,
    Routine,
}

const RULES: [Rule; 7] = [
    rule("impact-plan-fails", "The change makes the plan fail."),
    rule("impact-surprise", "The change replaces or destroys a resource that it does not touch."),
    rule("impact-asked-for", "The change replaces or destroys a resource that it edits."),
    rule("impact-other-change", "The change does something that destroys no resource."),
    rule("impact-with-other-values", "The change does harm if variables have other values."),
    rule("impact-blind-spot", "The files do not show what this part of the change does."),
    rule("impact-routine", "The change replaces a revision, a version or a trigger."),
];

const fn rule(id: &'static str, summary: &'static str) -> Rule<'static> {
    Rule { id, summary, help: summary }
}

pub(super) fn github(out: &mut Output, digest: &Digest, places: &Places) -> io::Result<()> {
    for Alert { rule, severity, location, lines, .. } in alerts(digest, places) {
        annotate(out, severity, &location, RULES[rule].id, lines)?;
    }
    // The runner also takes `##[` anywhere in a line for the start of a command.
    let how = (!digest.trailers.is_empty()).then(|| acceptance::HOW.to_owned());
    let mut lines = how.iter().chain(&digest.trailers).chain([&digest.summary]);
    lines.try_for_each(|line| writeln!(out, "{}", clean(line).replace("##[", "## [")))
}

pub(super) fn sarif(
    out: &mut Output,
    digest: &Digest,
    places: &Places,
    shared: &Shared,
) -> io::Result<()> {
    sarif::write(out, &RULES, alerts(digest, places).into_iter(), shared)
}

/// Worst first, because GitHub shows only the first few.
fn alerts(digest: &Digest, places: &Places) -> Vec<Alert> {
    let mut alerts = Vec::new();
    for section in &digest.sections {
        let kind = match section.topic {
            Topic::Surprises => Kind::Surprise,
            Topic::AskedFor | Topic::Accepted => Kind::AskedFor,
            Topic::Routine => Kind::Routine,
            Topic::Reads | Topic::Harmless => Kind::Harmless,
            Topic::WithOtherValues => Kind::WithOtherValues,
            Topic::BlindSpots => Kind::BlindSpot,
        };
        alerts.extend(section.stories.iter().map(|story| of_story(story, kind, places)));
        alerts.extend(section.remarks.iter().filter_map(|remark| of_remark(remark, kind, places)));
    }
    alerts
}

fn of_story(story: &Story, kind: Kind, places: &Places) -> Alert {
    let worst = story.predictions[0];
    let edit = worst.edit();
    let (kind, severity, condition) = match kind {
        Kind::WithOtherValues => (kind, Severity::Info, WITH_OTHER_VALUES),
        _ if worst.action.fails_the_plan() => (Kind::PlanFails, story.severity, ""),
        _ => (kind, story.severity, ""),
    };
    let headline = story.title.as_ref().unwrap_or(&story.rows[0].text);
    let mut lines = vec![format!("{condition}{headline}")];
    let rows = story.rows.iter().filter(|_| story.title.is_some());
    lines.extend(rows.map(|row| format!("{}{}: {}", row.indent.guides(), row.place, row.text)));
    lines.extend(story.notes.iter().map(|note| format!("note: {note}")));
    for help in &story.helps {
        lines.push(format!("help: {}", help.text));
        lines.extend(help.code.iter().map(|line| format!("  {line}")));
    }
    let related = story.rows.iter().map(|row| (places.in_work_tree(row.at), row.text.clone()));
    Alert {
        rule: kind as usize,
        severity,
        lines,
        location: places.in_work_tree(&edit.at),
        related: related.collect(),
        fingerprint: format!("{}:{}:{}", story.root, edit.address, worst.address),
    }
}

const WITH_OTHER_VALUES: &str = "with other values than the defaults, ";

/// A remark without a place gives none.
fn of_remark(remark: &Remark, kind: Kind, places: &Places) -> Option<Alert> {
    let at: &Spot = remark.at.as_ref()?.0;
    let condition = if matches!(kind, Kind::WithOtherValues) { WITH_OTHER_VALUES } else { "" };
    let location = places.in_work_tree(at);
    Some(Alert {
        rule: kind as usize,
        severity: Severity::Info,
        lines: vec![format!("{condition}{}", remark.text)],
        fingerprint: format!("{}:{}", location.file, remark.text),
        location,
        related: Vec::new(),
    })
}
