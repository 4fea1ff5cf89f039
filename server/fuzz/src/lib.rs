//! What the fuzz targets share: projects written inline, and every question that can be put to one.

use std::path::Path;
use std::sync::Arc;

use hcl_deps_check::{Analysis, Finding, grouped};
use hcl_deps_config::Engine;
use hcl_deps_config::project::{Directory, Project, Setup};
use hcl_deps_impact::forecast::{Applied, Spot};
use hcl_deps_semantics::explanation::{Note, Section};
use hcl_deps_syntax::{Anchor, FileId};
use hcl_deps_views::neighbourhood::Neighbourhood;
use hcl_deps_views::{explain, hints, hover, lenses};

pub const ROOT: &str = "/project";
/// Modules that call each other twice expand exponentially, and the questions are per node.
const ASKED_NODES: usize = 40;
/// Each fix analyses the project again.
const FIXED_FINDINGS: usize = 2;

/// A line `#- app/main.tf` starts a file; the text before the first is the file `first`.
pub fn project(first: &str, text: &str) -> Project {
    let mut project = Project::default();
    let text = format!("{first}\n{text}");
    for file in text.split("\n#- ") {
        let (name, text) = file.split_once('\n').unwrap_or((file, ""));
        // The workspace hands over resolved paths only.
        if name.split('/').all(|part| !matches!(part, "" | "." | "..")) {
            project.set_text(&Path::new(ROOT).join(name), text.to_owned());
        }
    }
    project
}

pub fn with_setup(mut project: Project, setup: Setup) -> Project {
    let setup = Arc::new(setup);
    for old in project.directories().cloned().collect::<Vec<_>>() {
        project.set_directory(Directory::new(old.path.clone(), old.files.clone(), setup.clone()));
    }
    project
}

/// Analyses a configuration as the engine that its length picks.
pub fn examine_text(first: &str, text: &str) {
    let engine = [Engine::Terraform, Engine::Tofu][text.len() % 2];
    let analysis = examine(with_setup(project(first, text), Setup { engine, ..Setup::default() }));
    examine_edit(&analysis, text.len() / 2);
}

/// Removes one block and puts it back; the second edit works from what the first has kept.
fn examine_edit(fresh: &Analysis, choice: usize) -> Option<()> {
    let blocks: Vec<_> = fresh.project.files().flat_map(|file| &file.blocks).collect();
    let span = blocks[choice.checked_rem(blocks.len())?].at;
    let (mut shorter, file) = (fresh.project.clone(), fresh.project.file(span.file));
    let mut text = file.text.clone();
    text.replace_range(span.range(), "");
    shorter.set_text(&file.path, text);
    examine_change(&fresh.project, &shorter);
    examine_change(&shorter, &fresh.project);
    assert_eq!(fresh.update(shorter).update(fresh.project.clone()).findings(), fresh.findings());
    Some(())
}

fn examine_change(before: &Project, now: &Project) {
    for forecast in Applied::new(before.clone()).forecasts(now) {
        let predictions = forecast.predictions.iter().chain(&forecast.with_other_values);
        let stages = predictions.flat_map(|prediction| &prediction.chain).map(|stage| &stage.at);
        for spot in stages.chain(forecast.blind_spots.iter().map(|blind| &blind.at)) {
            match *spot {
                Spot::Now(at) => check_span(now, at),
                Spot::Before(at) => check_span(before, at),
                Spot::Line(..) => {}
            }
        }
    }
}

/// Panics where the analysis does, or where it points at no whole characters of a file.
pub fn examine(project: Project) -> Analysis {
    let analysis = Analysis::new(project);
    let (project, findings) = (&analysis.project, analysis.findings());
    for finding in grouped(project, &findings).into_iter().flatten() {
        check_span(project, finding.at);
        check_notes(project, &finding.related);
    }
    findings.iter().take(FIXED_FINDINGS).for_each(|finding| examine_fix(&analysis, finding));
    project.files().for_each(|file| examine_file(&analysis, file.id));
    for root in analysis.roots.iter() {
        for node in root.graph.nodes().take(ASKED_NODES) {
            check_sections(project, &explain::explain(root, node));
        }
        for deferral in root.deferrals.iter().take(1) {
            Neighbourhood::new(root, deferral.wait_source, ASKED_NODES, &[]);
        }
    }
    analysis
}

fn examine_file(analysis: &Analysis, file: FileId) {
    let project = &analysis.project;
    for hint in hints::hints(analysis, file) {
        check_span(project, hint.anchor);
        check_sections(project, &hint.tooltip);
    }
    for lens in lenses::lenses(analysis, file) {
        check_span(project, lens.at);
        check_notes(project, &lens.targets);
    }
    let entries = project.file(file).lowered.items.iter().flat_map(|item| item.entries());
    for shown in
        entries.filter_map(|entry| hover::hover(analysis, file, project.span(entry.at).start))
    {
        check_span(project, shown.at);
        check_sections(project, &shown.sections);
    }
}

fn examine_fix(analysis: &Analysis, finding: &Finding) {
    for fix in hcl_deps_fix::remedies(analysis, finding).fixes {
        assert!(!fix.files.is_empty(), "`{}` edits nothing", fix.title);
    }
}

fn check_sections(project: &Project, sections: &[Section]) {
    sections.iter().for_each(|section| check_notes(project, &section.steps));
}

pub fn check_notes(project: &Project, notes: &[Note]) {
    notes.iter().for_each(|note| check_span(project, note.at));
}

fn check_span(project: &Project, at: Anchor) {
    let span = project.span(at);
    assert!(
        project.file(span.file).text.get(span.range()).is_some(),
        "{span:?} is not in its file"
    );
}
