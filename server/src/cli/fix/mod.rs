//! `hcl-deps fix`

mod apply;
mod entries;
mod list;
mod patch;
mod report;
mod selection;
mod signals;

use std::mem::ManuallyDrop;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{anyhow, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use hcl_deps_check::Finding;
use hcl_deps_config::Code;
use hcl_deps_fix::{Form, needs_rewrite};
use hcl_deps_semantics::wording::counted;

use super::check::Threshold;
use super::fix_command::FixCommand;
use super::shared::{Format, Shared};
use crate::workspace::{Change, Settings, WriteError, WriteFault, real_path, write_all};
use list::List;
use report::Report;
use selection::{FileLine, Wanted};
use signals::HeldSignals;

#[derive(clap::Args)]
pub struct Args {
    /// Folders to search, or files whose modules to fix [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Show every remedy on offer with the command that applies it, and write nothing
    #[arg(long, conflicts_with_all = ["diff", "choice"])]
    list: bool,
    /// With --list, verify every remedy, also where that takes long
    #[arg(long, requires = "list")]
    verify: bool,
    /// Print the changes as a patch, and write nothing
    #[arg(long)]
    diff: bool,
    /// Also apply the proven fixes that change behaviour, such as the rewrites of depends_on
    #[arg(long = "unsafe")]
    unsafe_fixes: bool,
    /// Only the findings on this line, or else those in the block around it
    #[arg(long, value_name = "FILE:LINE")]
    at: Option<FileLine>,
    /// Apply remedies of this form, proven or not; needs --unsafe. With --list, show only those
    #[arg(long, value_parser = forms())]
    form: Option<Form>,
    /// Take the Nth remedy of that form, as --list numbers them [default: 1]
    #[arg(long, value_name = "N", requires_all = ["at", "form"])]
    choice: Option<NonZeroUsize>,
    /// Edit nothing below this folder; may be repeated
    #[arg(long, value_name = "DIR")]
    read_only: Vec<PathBuf>,
    /// Fix only this rule; may be repeated. destroy-before-update and lost-with-parent are fixed only when named
    #[arg(long = "rule", value_name = "CODE")]
    rules: Vec<Code>,
    /// The least severity of a finding left that makes the exit status 1
    #[arg(long, value_enum, value_name = "SEVERITY", default_value = "warning")]
    fail_on: Threshold,
}

fn forms() -> impl TypedValueParser<Value = Form> {
    let names = Form::ALL.map(|form| PossibleValue::new(form.as_str()).help(form.summary()));
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Form>())
}

pub fn run(args: &Args, shared: &Shared) -> anyhow::Result<ExitCode> {
    let format =
        shared.format(if args.diff { &[Format::Text] } else { &[Format::Text, Format::Json] })?;
    ensure!(
        args.form.is_none() || args.unsafe_fixes || args.list,
        "--form changes behaviour, so it needs --unsafe; add --diff to preview it"
    );
    for folder in &args.read_only {
        ensure!(folder.is_dir(), "--read-only names `{}`, which is no folder", folder.display());
    }
    let read_only = args.read_only.iter().map(|folder| real_path(folder)).collect();
    let loaded = shared.load(&args.paths, Settings { read_only, ..shared.settings() })?;
    super::coverage::warn(shared, &loaded.coverage());
    let wanted = Wanted::new(&loaded, args)?;
    let is_rewritten =
        |it: &Finding| needs_rewrite(it) && wanted.includes(&loaded.analysis.project, it);
    let rewrites =
        (args.list || args.unsafe_fixes) && loaded.analysis.findings().iter().any(is_rewritten);
    let analysis = ManuallyDrop::new(match rewrites {
        true => loaded.caller_search().run(&loaded.analysis).analysis,
        false => loaded.analysis.clone(),
    });
    let command = FixCommand::new(&args.paths, &args.read_only, shared);
    let (paths, mut out) = (&loaded.paths, shared.output());
    if args.list {
        let list = List::new(&analysis, &wanted, args, paths);
        match format {
            Format::Json => out.json(&list.json())?,
            _ => list.text(&mut out, &command)?,
        }
        out.finish()?;
        return Ok(ExitCode::SUCCESS);
    }

    let run = ManuallyDrop::new(apply::apply(&analysis, &wanted, args));
    let described = |error: &WriteError| format!("{} {}", paths.show(&error.path), error.cause);
    let changes = Change::between(&analysis.project, &run.analysis.project)
        .map_err(|error| anyhow!(described(&error)))?;
    if args.diff {
        patch::write(&mut out, paths, &changes)?;
        out.finish()?;
        // Standard output holds the patch alone, so that it can be piped.
        out = shared.errors();
    } else {
        let signals = HeldSignals::hold()?;
        let written = write_all(&changes, &|| signals.has_received());
        if signals.has_received() {
            // Dropping `signals` ends the process, so this is all that the user will hear.
            let files = counted(changes.len(), "file");
            shared.warn(match &written {
                Ok(()) => format!("interrupted after every fix was written, to {files}"),
                Err(WriteError { cause: WriteFault::Interrupted, .. }) => {
                    "interrupted; no file was changed".to_owned()
                }
                Err(error) => described(error),
            });
        }
        written.map_err(|error| anyhow!(described(&error)))?;
    }
    let report =
        Report { paths, run: &run, changes: &changes, command: &command, is_preview: args.diff };
    match format {
        Format::Json => out.json(&report.json())?,
        _ => report.text(&mut out)?,
    }
    out.finish()?;
    let on_disk = if args.diff { &*analysis } else { &run.analysis };
    let mut left = loaded.workspace.report(on_disk).findings;
    left.retain(|finding| loaded.is_wanted(&on_disk.project, finding));
    Ok(u8::from(left.iter().any(|finding| args.fail_on.is_met_by(finding))).into())
}
