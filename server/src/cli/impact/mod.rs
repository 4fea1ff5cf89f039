//! `hcl-deps impact`

mod callers;
mod trailers;

use std::io::Write;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use hcl_deps_config::Address;
use hcl_deps_config::project::Project;
use hcl_deps_impact::forecast::{Applied, Forecast};
use hcl_deps_semantics::graph::Calls;
use hcl_deps_semantics::links::Links;
use rustc_hash::FxHashMap;

use super::forecast::acceptance::{self, Acceptance};
use super::forecast::{Basis, FORMATS, FailOn, Places, Report};
use super::output::{Output, clean};
use super::paths::Paths;
use super::progress::Progress;
use super::shared::{Format, Shared, no_configuration_in, or_current_directory};
use super::{coverage, deployments};
use crate::workspace::{Coverage, Earlier, Problem, Workspace};
use callers::Callers;

pub(super) const STATUSES: &str = "Exit status: 1 if the change does what --fail-on names, and \
    otherwise 0; 2 for a wrong call, an unreadable PATH or REV, or bad settings.";

#[derive(clap::Args)]
pub struct Args {
    /// Folders or files; a shared module stands for the roots that call it [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The commit that is applied; `BRANCH...` is the one where your work left BRANCH
    #[arg(long, value_name = "REV", default_value = "HEAD")]
    since: String,
    /// What makes the exit status 1
    #[arg(long, value_enum, value_name = "LEVEL", default_value = "harm")]
    fail_on: FailOn,
    /// Let this result through, as a commit's `Accept-Harm: ADDRESS` does; may be repeated
    #[arg(long, value_name = "ADDRESS", value_parser = acceptance::address)]
    accept: Vec<Address>,
    /// Also exit with 1 if a module call was not analysed, or Terragrunt or Stacks files were passed over
    #[arg(long)]
    fail_on_gaps: bool,
    /// Show every effect with its chain, and each copy; JSON always does
    #[arg(long)]
    all: bool,
    /// Only list the roots that need a plan, in the order of applying, as lines or as a JSON array
    #[arg(long, conflicts_with_all = ["fail_on", "accept", "fail_on_gaps", "all"])]
    list_roots: bool,
    /// Also write the report in each format into DIR, with the roots and deployments that need a plan
    #[arg(long, value_name = "DIR", conflicts_with = "list_roots")]
    report_dir: Option<PathBuf>,
}

pub fn run(args: &Args, shared: &Shared) -> anyhow::Result<ExitCode> {
    let formats = if args.list_roots { &[Format::Text, Format::Json] } else { FORMATS };
    let format = shared.format(formats)?;
    let given = or_current_directory(&args.paths);
    let paths = Paths::new(&given)?;

    let progress = Progress::start();
    // Never dropped: the process is about to end, and freeing a large project takes time.
    let mut workspace = ManuallyDrop::new(Workspace::new(given.clone(), shared.settings()));
    let unfetched = workspace.include_left_out();
    workspace.load(&|done, total| progress.reading(done, total));
    let mut callers = Callers::add_to(&mut workspace, &given, paths.current());
    let (mut problems, passed_over) = (workspace.problems(), workspace.passed_over());
    problems.extend(unfetched);
    callers.add_producers(&mut workspace, &given);
    let now = workspace.project();
    let earlier = workspace.at_revision(&args.since);
    if let Ok(earlier) = &earlier {
        problems.retain(|problem| !is_deleted_path(problem, &earlier.project));
    }
    drop(progress);
    shared.tell_problems(problems, &paths)?;
    let Earlier { project, revision, problems, gaps } = earlier?;
    let commit = revision.short_ids();
    if now.files().chain(project.files()).next().is_none() && !workspace.has_excluded() {
        return Err(no_configuration_in(&given, passed_over));
    }

    let progress = Progress::start();
    progress.analysing();
    let applied = ManuallyDrop::new(Applied::new(project));
    let changes = workspace.changes(&gaps);
    let (forecasts, files) = applied.account_for(now, &changes);
    let mut forecasts = ManuallyDrop::new(forecasts);
    drop(progress);
    gaps.ensure_none_missing()?;
    for problem in problems {
        shared.warn(format_args!("at {commit}, {}", paths.problem(&problem)));
    }
    gaps.unseen().iter().for_each(|problem| shared.warn(paths.problem(problem)));
    let places = Places { now, before: applied.project(), paths: &paths };
    forecasts.retain(|forecast| callers.is_asked_for(forecast, &places));

    let calls = Calls::of_all(forecasts.iter().map(|forecast| &forecast.calls)).counts();
    let coverage = Coverage { calls, passed_over };

    let mut out = shared.output();
    if args.list_roots {
        coverage::warn(shared, &coverage);
        list_roots(&mut out, &forecasts, &places, format, shared)?;
        out.finish()?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut acceptances = vec![Acceptance { addresses: args.accept.clone(), as_of: None }];
    // Each commit with a trailer costs another forecast.
    if forecasts.iter().flat_map(|it| &it.predictions).any(|it| args.fail_on.is_met_by(it)) {
        acceptances.extend(trailers::read(&workspace, &revision, (&applied, &changes), shared)?);
    }
    for unused in acceptance::accept(&mut forecasts, &acceptances) {
        shared
            .warn(format_args!("the acceptance of {unused} covers nothing that this change does"));
    }
    let basis = Basis::Revision { name: &args.since, commit: &commit, files: &files };
    let given = &callers.paths_to_fix(given, &paths);
    let report = Report {
        forecasts: &forecasts,
        places,
        basis,
        coverage,
        shows_all: args.all,
        gate: args.fail_on,
        given,
        shared,
    };
    if let Some(folder) = &args.report_dir {
        write_all(folder, &report)
            .with_context(|| format!("cannot write to {}", folder.display()))?;
    }
    report.write(&mut out, format)?;
    out.finish()?;
    if args.fail_on_gaps && coverage.has_gaps() {
        return Ok(ExitCode::from(1));
    }
    Ok(args.fail_on.status(&forecasts))
}

/// So that a pipeline needs only one run.
fn write_all(folder: &Path, report: &Report) -> anyhow::Result<()> {
    let Report { forecasts, places, shared, .. } = report;
    let write = |name: &str, fill: &dyn Fn(&mut Output) -> anyhow::Result<()>| {
        let mut out = Output::file(&folder.join(name))?;
        fill(&mut out)?;
        anyhow::Ok(out.finish()?)
    };
    std::fs::create_dir_all(folder)?;
    for (name, format) in [
        ("impact.md", Format::Markdown),
        ("impact.json", Format::Json),
        ("impact.sarif", Format::Sarif),
    ] {
        write(name, &|out| Ok(report.write(out, format)?))?;
    }
    write("roots.json", &|out| list_roots(out, forecasts, places, Format::Json, shared))?;
    let by_root = FxHashMap::from_iter(forecasts.iter().map(|it| (&it.root, it)));
    let reached = deployments::entries(&Links::new(places.now, &|_| None), places.paths, |it| {
        by_root.get(&it.module).is_some_and(|own| own.needs_plan_in(it.environment.as_ref()))
    });
    write("deployments.json", &|out| Ok(out.json_line(&reached)?))
}

/// A PATH that the change deletes cannot be read, and yet is worth asking about.
fn is_deleted_path(problem: &Problem, before: &Project) -> bool {
    !problem.path.exists() && before.files().any(|file| file.path.starts_with(&problem.path))
}

fn list_roots(
    out: &mut Output,
    forecasts: &[Forecast],
    places: &Places,
    format: Format,
    shared: &Shared,
) -> anyhow::Result<()> {
    let roots = forecasts.iter().filter(|forecast| forecast.needs_plan());
    let (present, others): (Vec<_>, Vec<_>) = roots.partition(|it| it.deployments > 0);
    for Forecast { root, .. } in others {
        let name = places.paths.show(root);
        shared.warn(match places.before.directory(root).filter(|it| !it.files.is_empty()) {
            Some(_) => format!("the root `{name}` is deleted, so it cannot be planned"),
            None => {
                format!("`{name}` has changed files that were not analysed, and is no root to list")
            }
        });
    }
    let names = Vec::from_iter(present.into_iter().map(|it| places.paths.show(&it.root)));
    match format {
        // On one line, which is what the output of a CI step takes.
        Format::Json => out.json_line(&names)?,
        _ => names.iter().try_for_each(|name| writeln!(out, "{}", clean(name)))?,
    }
    Ok(())
}
