//! `hcl-deps explain`: one block, or the deferred reads and replacements of a plan.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};
use hcl_deps_analysis::Note;
use hcl_deps_analysis::explain::{Plan, PlanCause, PlanExplanation, explain, explain_plan};
use serde_json::{Value, json};

use super::output::{BOLD, DIM, Output, clean};
use super::paths::Location;
use super::shared::{Analysed, Format, Shared};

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
}

pub fn run(args: &Args, shared: &Shared) -> anyhow::Result<ExitCode> {
    let as_json = shared.format(&[Format::Text, Format::Json])? == Format::Json;
    let load =
        |dir: Option<&Path>| shared.load_root(dir.unwrap_or(Path::new(".")), shared.settings());
    let mut out = shared.output();
    match (&args.plan, args.address.as_deref(), args.dir.as_deref()) {
        (Some(file), dir, None) => {
            let plan =
                read_plan(file).with_context(|| format!("cannot use `{}`", file.display()))?;
            let loaded = load(dir.map(Path::new))?;
            let explanation = explain_plan(&loaded.analysis.project, loaded.root(), &plan);
            match as_json {
                true => out.json(&plan_json(&loaded, &explanation))?,
                false => plan_text(&mut out, &loaded, &explanation)?,
            }
        }
        (None, Some(address), dir) => block(&mut out, &*load(dir)?, address, as_json)?,
        _ => bail!("--plan explains the whole plan, so it takes a DIR but no ADDRESS"),
    }
    out.finish()?;
    Ok(ExitCode::SUCCESS)
}

fn read_plan(file: &Path) -> anyhow::Result<Plan> {
    let mut bytes = Vec::new();
    match file == Path::new("-") {
        true => io::stdin().read_to_end(&mut bytes)?,
        false => std::fs::File::open(file)?.read_to_end(&mut bytes)?,
    };
    Ok(Plan::parse(&bytes)?)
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

fn plan_text(out: &mut Output, loaded: &Analysed, explanation: &PlanExplanation) -> io::Result<()> {
    if explanation.causes.is_empty() && explanation.other_reads.is_empty() {
        writeln!(out, "This plan defers no data read.")?;
    }
    for (index, cause) in explanation.causes.iter().enumerate() {
        if index > 0 {
            writeln!(out)?;
        }
        let line = loaded.paths.line(&loaded.analysis.project, cause.at);
        write_section(out, loaded, &format!("{line}: {}", cause.message), &cause.steps)?;
        writeln!(out, "  help: {}", clean(&cause.help))?;
    }
    let leftovers = [
        (
            &explanation.other_reads,
            "Deferred for a cause that this configuration does not show (is DIR the plan's root, and are its modules downloaded?):",
        ),
        (&explanation.other_replacements, "Replaced, but not through a deferred read:"),
    ];
    for (addresses, title) in leftovers.into_iter().filter(|(addresses, _)| !addresses.is_empty()) {
        writeln!(out)?;
        write_section(out, loaded, title, &[])?;
        addresses.iter().try_for_each(|address| writeln!(out, "  {}", clean(address)))?;
    }
    Ok(())
}

fn plan_json(loaded: &Analysed, explanation: &PlanExplanation) -> Value {
    let cause = |cause: &PlanCause| {
        let Location { file, range } = loaded.paths.location(&loaded.analysis.project, cause.at);
        json!({
            "address": cause.address, "file": file, "range": range, "message": cause.message,
            "reads": cause.reads, "replaces": cause.replaces,
            "steps": steps_json(loaded, &cause.steps), "help": cause.help,
        })
    };
    json!({
        "causes": explanation.causes.iter().map(cause).collect::<Vec<_>>(),
        "other_reads": explanation.other_reads,
        "other_replacements": explanation.other_replacements,
    })
}

fn steps_json(loaded: &Analysed, steps: &[Note]) -> Vec<Value> {
    let step = |step: &Note| {
        let Location { file, range } = loaded.paths.location(&loaded.analysis.project, step.at);
        json!({"file": file, "range": range, "message": step.message})
    };
    steps.iter().map(step).collect()
}
