//! `hcl-deps check`

mod excerpts;
mod groups;
mod help;
mod json;
mod lines;
mod sarif;
mod snippets;
mod summary;

use std::io::Write;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::anyhow;
use clap::ValueEnum;
use hcl_deps_check::{Finding, grouped};
use hcl_deps_config::Severity;
use hcl_deps_semantics::wording::counted;

use super::coverage;
use super::output::clean;
use super::shared::{Analysed, Format, Shared};
use crate::workspace::{Settings, real_path};
use groups::Group;

const FORMATS: &[Format] =
    &[Format::Text, Format::Concise, Format::Json, Format::Github, Format::Sarif];

#[derive(clap::Args)]
pub struct Args {
    /// Folders to search, or files whose modules to check [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The least severity that makes the exit status 1
    #[arg(long, value_enum, value_name = "SEVERITY", default_value = "warning")]
    fail_on: Threshold,
    /// Also exit with 1 if a module call was not analysed, or Terragrunt or Stacks files were passed over
    #[arg(long)]
    fail_on_gaps: bool,
    /// Show every finding, hints and copies too; JSON always does
    #[arg(long)]
    all: bool,
    /// Leave out the findings that this baseline holds
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Disregard the baseline that the settings name
    #[arg(long, conflicts_with = "baseline")]
    no_baseline: bool,
    /// Accept today's findings by recording them in a baseline
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    write_baseline: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Threshold {
    Hint,
    Info,
    Warning,
    Error,
    Never,
}

impl Threshold {
    pub fn is_met_by(self, finding: &Finding) -> bool {
        match self {
            Self::Hint => true,
            Self::Info => finding.severity >= Severity::Info,
            Self::Warning => finding.severity >= Severity::Warning,
            Self::Error => finding.severity >= Severity::Error,
            Self::Never => false,
        }
    }
}

pub fn run(args: &Args, shared: &Shared) -> anyhow::Result<ExitCode> {
    let format = shared.format(FORMATS)?;
    let settings = Settings {
        baseline: args.baseline.as_deref().map(real_path),
        no_baseline: args.no_baseline || args.write_baseline.is_some(),
        ..shared.settings()
    };
    let loaded = shared.load(&args.paths, settings)?;
    let report = ManuallyDrop::new(loaded.workspace.report(&loaded.analysis));
    if let Some(path) = &args.write_baseline {
        return write_baseline(&loaded, &report.findings, path, shared);
    }

    let mut out = shared.output();
    // JSON has every finding, and so needs no groups.
    let to_group = if format == Format::Json { &[][..] } else { &report.findings };
    let groups = Vec::from_iter(grouped(&loaded.analysis.project, to_group).into_iter().map(Group));
    let least =
        if format == Format::Text { excerpts::least_readable(&groups) } else { Severity::Info };
    // Whatever fails the run is shown.
    let (shown, hidden): (Vec<_>, Vec<_>) = groups.iter().partition(|group| {
        args.all || group.first().severity >= least || args.fail_on.is_met_by(group.first())
    });
    match format {
        Format::Json => json::write(&mut out, &loaded, &report.findings)?,
        Format::Sarif => {
            sarif::write(&mut out, &loaded, &shown, shared)?;
            coverage::warn(shared, &loaded.coverage());
        }
        Format::Github => {
            // First, because GitHub shows only the first few.
            coverage::annotate(&mut out, &loaded.coverage())?;
            lines::github(&mut out, &loaded, shown, args.all)?;
        }
        Format::Concise => lines::concise(&mut out, &loaded, &shown)?,
        _ => excerpts::write(&mut out, &loaded, shown, args, shared)?,
    }
    if matches!(format, Format::Text | Format::Concise) {
        summary::write(&mut out, &loaded, &report, &groups, &hidden)?;
    }
    out.finish()?;
    let fails = report.findings.iter().any(|finding| args.fail_on.is_met_by(finding))
        || (args.fail_on_gaps && loaded.coverage().has_gaps());
    Ok(u8::from(fails).into())
}

fn write_baseline(
    loaded: &Analysed,
    findings: &[Finding],
    path: &Path,
    shared: &Shared,
) -> anyhow::Result<ExitCode> {
    let written = loaded.workspace.write_baseline(path, findings);
    written.map_err(|problem| anyhow!(loaded.paths.problem(&problem)))?;
    let count = grouped(&loaded.analysis.project, findings).len();
    let mut out = shared.output();
    coverage::gaps(&loaded.coverage()).iter().try_for_each(|gaps| writeln!(out, "{gaps}"))?;
    writeln!(out, "Recorded {} in {}.", counted(count, "finding"), clean(&path.to_string_lossy()))?;
    out.finish()?;
    Ok(ExitCode::SUCCESS)
}
