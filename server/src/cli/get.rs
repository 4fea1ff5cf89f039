//! `hcl-deps get`

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use hcl_deps_check::Analysis;
use hcl_deps_semantics::wording::{counted, listed};

use super::output::{self, clean};
use super::paths::Paths;
use super::progress::Progress;
use super::shared::{Format, Shared};
use crate::downloader::{self, DEFAULT_JOBS, Download, Failure};
use crate::workspace::Settings;

pub(super) const STATUSES: &str = "Exit status: 0 if every download worked or none was needed, \
    2 if one failed, or for a wrong call, an unreadable PATH or bad settings.";

/// A downloaded stack names templates, and those name modules.
const MAX_ROUNDS: usize = 8;

#[derive(clap::Args)]
pub struct Args {
    /// Folders to search, or files whose modules need downloads [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Also download the releases that this commit calls, so that `impact` can compare both
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// How many roots to download for at once
    #[arg(long, short, value_name = "N", default_value_t = DEFAULT_JOBS)]
    jobs: NonZeroUsize,
}

pub fn run(args: &Args, shared: &Shared) -> anyhow::Result<ExitCode> {
    shared.format(&[Format::Text])?;
    let settings = Settings { no_baseline: true, ..shared.settings() };
    ensure!(
        settings.variables.is_empty(),
        "get passes no variables to the engine; set TF_VAR_NAME or TF_CLI_ARGS_get instead"
    );
    let mut loaded = shared.load(&args.paths, settings)?;
    let (mut downloads, mut failed) = (Vec::<Download>::new(), Vec::new());
    for round in 0..MAX_ROUNDS {
        let mut needed = Download::needed_by(&loaded.analysis);
        needed.extend(Download::of_moving_releases(&loaded.analysis.project));
        if let Some(revision) = &args.since {
            let earlier = loaded.workspace.at_revision(revision)?.project;
            needed.extend(Download::of_old_releases(&earlier, &loaded.analysis.project));
        }
        let first = downloads.len();
        for new in needed {
            let is_known = || downloads.iter().any(|it| it.release == new.release);
            if new.release.as_ref().map_or(round == 0, |_| !is_known()) {
                downloads.push(new);
            }
        }
        if downloads.len() == first {
            break;
        }
        failed.extend(download(&downloads[first..], args.jobs, &loaded.paths, shared)?);
        loaded.workspace.load(&|_, _| {});
        loaded.analysis = Analysis::update(&loaded.analysis, loaded.workspace.project().clone());
    }

    let roots = downloads.iter().filter(|it| it.release.is_none()).count();
    let parts = [(roots, "root"), (downloads.len() - roots, "release")];
    let parts = parts.into_iter().filter(|it| it.0 > 0).map(|(count, noun)| counted(count, noun));
    let (roots, count) = (listed(parts, "and"), failed.len());
    let outcome = match count {
        0 if downloads.is_empty() => "Nothing to download.".to_owned(),
        0 => format!("Downloaded the modules of {roots}."),
        _ => format!("Failed in {count} of {roots} ({}).", listed(failed, "and")),
    };
    let mut out = shared.output();
    writeln!(out, "{}", clean(&outcome))?;
    loaded.coverage().sentence().iter().try_for_each(|sentence| writeln!(out, "{sentence}"))?;
    out.finish()?;
    Ok(if count == 0 { ExitCode::SUCCESS } else { ExitCode::from(2) })
}

/// Gives each root a line on stderr as it ends, and returns those that failed.
fn download(
    downloads: &[Download],
    jobs: NonZeroUsize,
    paths: &Paths,
    shared: &Shared,
) -> Result<Vec<String>, Failure> {
    let (mut done, mut failed, total) = (0, Vec::new(), downloads.len());
    let show_progress = |done| {
        let progress = Progress::start();
        progress.show(format_args!("Downloading, {done} of {total} done"));
        Some(progress)
    };
    let mut progress = show_progress(0);
    downloader::run_all(downloads, jobs, |download, outcome| {
        // The status line has to go before another is written.
        progress = None;
        done += 1;
        let (count, root) = (format!("[{done}/{total}]"), paths.show(&download.root));
        let root = if download.release.is_some() { format!("a release for {root}") } else { root };
        match outcome {
            Ok(()) => shared.tell(output::HINT, &format!("{count} downloaded"), &root),
            Err(failure) => {
                let (text, mut errors) = (failure.to_string(), shared.errors());
                let mut lines = text.lines();
                let heading = format_args!("{root}: {}", lines.next().unwrap_or_default());
                shared.tell(output::ERROR, &format!("{count} failed"), heading);
                let said = lines.filter(|line| !line.trim().is_empty());
                // The bar keeps a CI runner from taking the engine's words for a command.
                said.for_each(|line| drop(writeln!(errors, "  | {}", clean(line))));
                failed.push(root);
            }
        }
        progress = show_progress(done);
    })?;
    failed.sort();
    Ok(failed)
}
