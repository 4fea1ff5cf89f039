//! `hcl-deps deployments`

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::process::ExitCode;

use hcl_deps_config::project::{Deployment, Unit};
use hcl_deps_semantics::links::{Link, Links};
use hcl_deps_semantics::wording::{counted, listed, listed_up_to};
use serde::Serialize;

use super::graph::{self, DrawnRoot};
use super::output::{BOLD, DIM, Output, clean};
use super::paths::Paths;
use super::shared::{Format, Shared, no_configuration_in, or_current_directory};
use crate::workspace::Workspace;

#[derive(clap::Args)]
pub struct Args {
    /// Folders or files [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

#[derive(Serialize)]
struct Document {
    deployments: Vec<Entry>,
    stray_var_files: BTreeSet<String>,
}

#[derive(Serialize)]
pub(super) struct Entry {
    root: String,
    environment: Option<String>,
    /// Counted from 1. It reads only roots of earlier stages.
    stage: usize,
    module: String,
    /// From the root, weakest first.
    var_files: Vec<String>,
    workspace: Option<String>,
    reads: BTreeSet<String>,
    why: String,
    guess: bool,
}

pub fn run(args: &Args, shared: &Shared) -> anyhow::Result<ExitCode> {
    show(or_current_directory(&args.paths), shared)
}

pub fn show(given: Vec<PathBuf>, shared: &Shared) -> anyhow::Result<ExitCode> {
    let format = shared.format(graph::FORMATS)?;
    let paths = Paths::new(&given)?;
    let mut workspace = ManuallyDrop::new(Workspace::new(given.clone(), shared.settings()));
    workspace.load(&|_, _| {});
    shared.tell_problems(workspace.problems(), &paths)?;
    if workspace.project().files().next().is_none() && !workspace.has_excluded() {
        return Err(no_configuration_in(&given, workspace.passed_over()));
    }

    let links = Links::new(workspace.project(), &|_| None);
    let roots = || links.stages.iter().flatten();
    let all = roots().flat_map(|root| root.deployments().iter().enumerate());
    let taken = BTreeSet::from_iter(
        all.clone().flat_map(|it| &it.1.inputs).filter_map(|it| it.path.as_deref()),
    );
    let strays = roots()
        .flat_map(|root| &root.setup.stray_variable_files)
        .filter(|it| !taken.contains(it.as_path()));
    let document = Document {
        deployments: entries(&links, &paths, |_| true),
        stray_var_files: strays.map(|it| paths.show(it)).collect(),
    };
    let mut out = shared.output();
    match format {
        Format::Json => out.json(&document)?,
        Format::Dot | Format::Mermaid => {
            let own = document.deployments.chunk_by(|a, b| a.root == b.root);
            graph::draw_roots(&mut out, format, &Vec::from_iter(own.map(drawn)))?
        }
        _ => write(&mut out, &document)?,
    }
    workspace
        .passed_over()
        .phrase()
        .iter()
        .for_each(|files| shared.warn(format_args!("passed over {files}")));
    out.finish()?;
    Ok(ExitCode::SUCCESS)
}

/// In the order of applying.
pub(super) fn entries(
    links: &Links,
    paths: &Paths,
    is_wanted: impl Fn(&Deployment) -> bool,
) -> Vec<Entry> {
    let mut all = Vec::new();
    for (stage, root) in
        links.stages.iter().zip(1..).flat_map(|(roots, at)| roots.iter().map(move |it| (at, it)))
    {
        for (index, one) in root.deployments().iter().enumerate().filter(|it| is_wanted(it.1)) {
            all.push(entry(
                one,
                stage,
                root.setup.unit.as_deref(),
                links.of(&root.path, index),
                paths,
            ));
        }
    }
    all
}

fn entry(
    deployment: &Deployment,
    stage: usize,
    unit: Option<&Unit>,
    links: &[Link],
    paths: &Paths,
) -> Entry {
    let why = match (&deployment.evidence, deployment.takes_defaults, &deployment.environment) {
        (Some(evidence), ..) => evidence,
        (None, true, Some(_)) => "the settings name it",
        (None, true, None) => "the flags give its values",
        (None, false, _) if unit.is_some() => "it is a Terragrunt unit",
        (None, false, _) => "it is a root module",
    };
    let producers = links.iter().flat_map(|link| link.producers.iter().flatten());
    Entry {
        root: paths.show(&deployment.module),
        environment: deployment.environment.clone(),
        stage,
        module: paths.show(unit.and_then(|it| it.copies.first()).unwrap_or(&deployment.module)),
        var_files: deployment
            .inputs
            .iter()
            .filter(|it| it.path.is_some())
            .map(|it| it.name.clone())
            .collect(),
        workspace: deployment.workspace.as_deref().map(str::to_owned),
        reads: producers.map(|it| paths.show(&it.root.path)).collect(),
        why: why.to_owned(),
        guess: deployment.sure_inputs.is_some(),
    }
}

/// For the deployments of one root.
fn drawn(all: &[Entry]) -> DrawnRoot<'_> {
    let (name, environments) = (&*all[0].root, all.iter().filter_map(|it| it.environment.clone()));
    let label = match listed(environments, "and") {
        environments if environments.is_empty() => name.to_owned(),
        environments => format!("{name} ({environments})"),
    };
    DrawnRoot {
        name,
        label,
        reads: all.iter().flat_map(|it| &it.reads).map(String::as_str).collect(),
    }
}

fn write(out: &mut Output, Document { deployments, stray_var_files }: &Document) -> io::Result<()> {
    let (bold, dim) = (out.style(BOLD), out.style(DIM));
    let roots = Vec::from_iter(deployments.chunk_by(|a, b| a.root == b.root));
    for own in &roots {
        writeln!(out, "{bold}{}{bold:#}", clean(&own[0].root))?;
        let width = own
            .iter()
            .flat_map(|it| &it.environment)
            .map(|it| it.chars().count() + 2)
            .max()
            .unwrap_or(0);
        for Entry { environment, var_files, why, guess, .. } in
            own.iter().filter(|it| it.environment.is_some() || !it.var_files.is_empty())
        {
            let (name, files) = (environment.as_deref().unwrap_or(""), var_files.join(" + "));
            let guess = if *guess { "; partly a guess" } else { "" };
            let gap = if files.is_empty() { "" } else { "  " };
            writeln!(
                out,
                "  {:width$}{}{gap}{dim}({}{guess}){dim:#}",
                clean(name),
                clean(&files),
                clean(why)
            )?;
        }
        let reads = listed_up_to(usize::MAX, own.iter().flat_map(|it| &it.reads).cloned(), "and");
        if !reads.is_empty() {
            writeln!(out, "  reads {}", clean(&reads))?;
        }
    }
    if !stray_var_files.is_empty() {
        writeln!(out, "\n{bold}Variable files in no environment{bold:#}")?;
        stray_var_files.iter().try_for_each(|file| writeln!(out, "  {}", clean(file)))?;
    }
    writeln!(
        out,
        "\n{} of {}, in the order of applying.",
        counted(deployments.len(), "deployment"),
        counted(roots.len(), "root")
    )
}
