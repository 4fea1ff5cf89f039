//! `hcl-deps explain`: one block, or all that a plan does.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use hcl_deps_impact::saved_plan::{PlanCause, PlanExplanation, SavedPlan, explain_plan};
use hcl_deps_semantics::explanation::Note;
use hcl_deps_views::explain::explain;
use serde_json::{Value, json};

use super::forecast::{Basis, FORMATS, FailOn, Places, Report};
use super::output::{BOLD, DIM, Output, clean};
use super::paths::Location;
use super::shared::{Analysed, Format, Shared};
use crate::workspace::Content;

#[derive(clap::Args)]
#[command(
    override_usage = "hcl-deps explain ADDRESS [DIR]\n       hcl-deps explain --plan FILE [DIR]"
)]
pub struct Args {
    /// A block, such as module.app.data.aws_vpc.selected; instance keys are dropped
    #[arg(required_unless_present = "plan")]
    address: Option<String>,
    /// The root module [default: .]
    dir: Option<PathBuf>,
    /// The output of `terraform show -json PLAN`, or - for standard input
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,
    /// What in the plan makes the exit status 1
    #[arg(long, value_enum, value_name = "LEVEL", default_value = "never", requires = "plan")]
    fail_on: FailOn,
    /// Show every change of the plan with its chain, and each copy; JSON always does
    #[arg(long, requires = "plan")]
    all: bool,
}

pub fn run(args: &Args, shared: &Shared) -> anyhow::Result<ExitCode> {
    match (&args.plan, args.address.as_deref(), args.dir.as_deref()) {
        (Some(file), dir, None) => plan(file, Path::new(dir.unwrap_or(".")), args, shared),
        (None, Some(address), dir) => {
            let as_json = shared.format(&[Format::Text, Format::Json])? == Format::Json;
            let loaded = shared.load_root(dir.unwrap_or(Path::new(".")), shared.settings())?;
            let mut out = shared.output();
            block(&mut out, &loaded, address, as_json)?;
            out.finish()?;
            Ok(ExitCode::SUCCESS)
        }
        _ => bail!("--plan explains the whole plan, so it takes a DIR but no ADDRESS"),
    }
}

fn plan(file: &Path, dir: &Path, args: &Args, shared: &Shared) -> anyhow::Result<ExitCode> {
    let format = shared.format(FORMATS)?;
    ensure!(
        file != Path::new("-") || !shared.settings().reads_state_from_stdin,
        "--plan and --state cannot both read standard input; save one of them to a file"
    );
    let plan = read_plan(file).with_context(|| format!("cannot use `{}`", file.display()))?;
    let loaded = shared.load_root(dir, shared.settings())?;
    let project = &loaded.analysis.project;
    let explanation = explain_plan(project, loaded.root(), &plan);
    let report = Report {
        forecasts: std::slice::from_ref(&explanation.forecast),
        places: Places { now: project, before: project, paths: &loaded.paths },
        basis: Basis::Plan,
        coverage: loaded.coverage(),
        shows_all: args.all,
        gate: FailOn::Never,
        given: &[dir.to_owned()],
        shared,
    };
    let mut out = shared.output();
    match format {
        Format::Json => out.json(&plan_json(&loaded, &explanation, &report))?,
        _ => report.write(&mut out, format)?,
    }
    out.finish()?;
    Ok(args.fail_on.status(report.forecasts))
}

fn read_plan(file: &Path) -> anyhow::Result<SavedPlan> {
    let mut bytes = Vec::new();
    match file == Path::new("-") {
        true => io::stdin().read_to_end(&mut bytes)?,
        false => std::fs::File::open(file)?.read_to_end(&mut bytes)?,
    };
    Ok(SavedPlan::parse(Content::decode(&bytes).text.as_bytes())?)
}

fn block(out: &mut Output, loaded: &Analysed, address: &str, as_json: bool) -> anyhow::Result<()> {
    let (root, node) = (loaded.root(), loaded.node(address)?);
    let sections = explain(root, node);
    if as_json {
        let sections: Vec<Value> = (sections.iter())
            .map(|section| json!({"title": section.title, "steps": steps_json(loaded, &section.steps)}))
            .collect();
        return Ok(out.json(&json!({"address": root.graph.address(node), "sections": sections}))?);
    }
    for (index, section) in sections.iter().enumerate() {
        if index > 0 {
            writeln!(out)?;
        }
        write_section(out, loaded, &section.title, &section.steps)?;
    }
    Ok(())
}

fn write_section(
    out: &mut Output,
    loaded: &Analysed,
    title: &str,
    steps: &[Note],
) -> io::Result<()> {
    let (bold, dim) = (out.style(BOLD), out.style(DIM));
    writeln!(out, "{bold}{}{bold:#}", clean(title))?;
    let places: Vec<String> =
        steps.iter().map(|step| loaded.paths.line(&loaded.analysis.project, step.at)).collect();
    let width = places.iter().map(|place| place.chars().count()).max().unwrap_or(0);
    for (place, step) in places.iter().zip(steps) {
        writeln!(out, "  {dim}{:width$}{dim:#}  {}", clean(place), clean(&step.message))?;
    }
    Ok(())
}

fn plan_json(loaded: &Analysed, explanation: &PlanExplanation, report: &Report) -> Value {
    let cause = |cause: &PlanCause| {
        let Location { file, range } = loaded.paths.location(&loaded.analysis.project, cause.at);
        let replaces = cause
            .replaces
            .iter()
            .map(|(address, argument)| json!({"address": address, "argument": argument}));
        json!({
            "address": cause.address, "file": file, "range": range, "message": cause.message,
            "triggers": cause.triggers, "reads": cause.reads, "replaces": Vec::from_iter(replaces),
            "steps": steps_json(loaded, &cause.steps), "help": cause.help,
        })
    };
    json!({
        "causes": explanation.causes.iter().map(cause).collect::<Vec<_>>(),
        "other_reads": explanation.other_reads,
        "other_replacements": explanation.other_replacements,
        "roots": report.json().roots,
    })
}

fn steps_json(loaded: &Analysed, steps: &[Note]) -> Vec<Value> {
    let step = |step: &Note| {
        let Location { file, range } = loaded.paths.location(&loaded.analysis.project, step.at);
        json!({"file": file, "range": range, "message": step.message})
    };
    steps.iter().map(step).collect()
}
