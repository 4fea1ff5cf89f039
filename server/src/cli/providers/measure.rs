//! Measures the providers that `init` installed, and writes their tables into the repository.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use hcl_deps_knowledge::Version;
use hcl_deps_measure::{Binary, Event, Request, Table, find_binaries, measure, sandbox};
use hcl_deps_semantics::wording::listed;

use crate::cli::output::{self, clean};
use crate::cli::progress::Progress;
use crate::cli::shared::{Analysed, Format, Shared};
use crate::workspace::{read_text, table_file, write_file};

#[derive(clap::Args)]
pub struct Args {
    /// Folders to search for root modules [default: the current directory]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Measure this provider alone, named by the last part of its source; may be repeated
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Take the binaries from this folder, such as a mirror, instead of .terraform/providers
    #[arg(long, value_name = "DIR")]
    plugins: Option<PathBuf>,
    /// Measure every type of a provider, and not only those in use
    #[arg(long)]
    all_types: bool,
}

/// What the roots of one repository have of one provider.
#[derive(Default)]
struct Usage {
    type_names: BTreeSet<String>,
    locked: BTreeSet<Version>,
    binaries: Vec<Binary>,
}

/// By the top of the repository, and the provider.
type Usages = BTreeMap<(PathBuf, String), Usage>;

pub fn run(args: &Args, shared: &Shared) -> Result<ExitCode> {
    shared.format(&[Format::Text])?;
    if !sandbox::is_inside() {
        let status = sandbox::rerun_inside()?.code().and_then(|code| u8::try_from(code).ok());
        return Ok(ExitCode::from(status.unwrap_or(2)));
    }
    let loaded = shared.load(&args.paths, shared.settings())?;
    let usages = usages(args, &loaded)?;
    for name in &args.only {
        ensure!(
            usages.keys().any(|(_, provider)| provider == name),
            "no root uses a provider `{name}`; `hcl-deps providers` lists those in use"
        );
    }
    ensure!(!usages.is_empty(), "no root uses a provider, so there is nothing to measure");

    let mut status = ExitCode::SUCCESS;
    for ((top, provider), usage) in &usages {
        let file = table_file(top, provider);
        match measure_into(&file, usage, args, shared) {
            Ok(summary) => {
                let mut out = shared.output();
                writeln!(out, "{}: {}", clean(&loaded.paths.show(&file)), clean(&summary))?;
                out.finish()?;
            }
            Err(error) => {
                shared.tell(output::ERROR, "error", format_args!("{provider}: {error:#}"));
                status = ExitCode::from(2);
            }
        }
    }
    Ok(status)
}

fn usages(args: &Args, loaded: &Analysed) -> Result<Usages> {
    let given = args.plugins.as_deref().map(find_binaries).transpose()?;
    let mut usages = Usages::new();
    for graph in loaded.analysis.roots.iter().map(|root| &root.graph) {
        let root = &graph.root.path;
        let binaries = match (&given, loaded.workspace.installed_providers(root)) {
            (Some(given), _) => given.clone(),
            (None, Some(folder)) if folder.is_dir() => find_binaries(&folder)?,
            (None, _) => Vec::new(),
        };
        let top = loaded.workspace.top_around(root, loaded.paths.current());
        for (provider, types) in graph.types_in_use() {
            let provider = provider.to_string();
            if !args.only.is_empty() && !args.only.contains(&provider) {
                continue;
            }
            let usage = usages.entry((top.clone(), provider.clone())).or_default();
            usage.type_names.extend(types.into_iter().map(|used| used.name.to_string()));
            usage.locked.extend(graph.root.setup.locked_versions.get(&provider));
            usage.binaries.extend(binaries.iter().filter(|it| it.provider == provider).cloned());
        }
    }
    Ok(usages)
}

/// Returns a line that sums up the table.
fn measure_into(file: &Path, usage: &Usage, args: &Args, shared: &Shared) -> Result<String> {
    let binary = usage.binary().with_context(|| match &args.plugins {
        Some(folder) => format!("found no binary of it below `{}`", folder.display()),
        None => "it is not installed; run `init`, or name a folder with --plugins".to_owned(),
    })?;
    let Binary { provider, version, .. } = binary;
    let others = usage.locked.iter().filter(|&&locked| version.parse().ok() != Some(locked));
    let others = listed(others.map(Version::to_string), "and");
    if !others.is_empty() {
        shared
            .warn(format_args!("{provider}: the table of {version} will also serve for {others}"));
    }

    shared.tell(output::BOLD, "measuring", format_args!("{provider} {version}"));
    let wants = |type_name: &str| args.all_types || usage.type_names.contains(type_name);
    let mut table = measure_with_progress(&Request { binary, wants: &wants, cache: None }, shared)?;
    ensure!(!table.is_empty(), "version {version} has none of the types in use");
    match read_text(file) {
        Ok(earlier) => table.keep_types_of(&earlier),
        Err(error) if error.is_absence() => {}
        Err(error) => bail!("`{}` {error}", file.display()),
    }
    let written = file.parent().map_or(Ok(()), fs::create_dir_all);
    written
        .and_then(|()| write_file(file, table.to_string().as_bytes()))
        .with_context(|| format!("cannot write `{}`", file.display()))?;
    Ok(table.coverage())
}

fn measure_with_progress(request: &Request, shared: &Shared) -> Result<Table> {
    let progress = Progress::start();
    progress.show("Starting the provider");
    let mut unconfigured = None;
    let table = measure(request, &mut |event| match event {
        Event::Starting { done, total, .. } => {
            progress.show(format_args!("Measuring type {} of {total}", done + 1))
        }
        Event::Unconfigured { reason } => unconfigured = Some(reason.to_owned()),
        // The table marks each of these, and the summary counts them.
        Event::NoAnswer { .. } => {}
    });
    drop(progress);
    if let Some(reason) = unconfigured {
        shared.warn(format_args!("{} ran unconfigured: {reason}", request.binary.provider));
    }
    table
}

impl Usage {
    /// A repository has one table for a provider. `init` leaves earlier versions lying about, so
    /// the newest that a lock file names is preferred.
    fn binary(&self) -> Option<&Binary> {
        self.binaries.iter().max_by_key(|binary| {
            let version = binary.version.parse::<Version>().ok();
            (version.is_some_and(|version| self.locked.contains(&version)), version)
        })
    }
}
