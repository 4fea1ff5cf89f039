//! A whole `check`, against the bare parse, the peers and its own cost at a smaller size.

use std::io::ErrorKind;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use clap::ValueEnum;
use rayon::prelude::*;

use crate::generate::{self, Shape};
use crate::measure::{Cost, Source, cost_of, milliseconds, percentile, row};

const RUNS: usize = 9;

pub fn run_once(line: &str, dir: &Path) -> anyhow::Result<Cost> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hcl-deps"));
    let cost = cost_of(command.args(line.split(' ')).current_dir(dir))?;
    anyhow::ensure!(matches!(cost.status, Some(0 | 1)), "`{line}` failed");
    Ok(cost)
}

/// For each job, the run of median time. They take turns, so that a busy spell slows all alike.
pub fn in_turns<const N: usize>(
    jobs: [&dyn Fn() -> anyhow::Result<Cost>; N],
) -> anyhow::Result<[Cost; N]> {
    let mut runs = jobs.map(|job| (job, Vec::new()));
    for _ in 0..RUNS {
        for (job, costs) in &mut runs {
            costs.push(job()?);
        }
    }
    Ok(runs.map(|(_, mut costs)| {
        costs.sort_by_key(|cost| cost.time);
        costs[RUNS / 2]
    }))
}

pub fn against_parser(dir: &Path, sources: &[Source]) -> anyhow::Result<Duration> {
    // First, since a child's peak memory starts from its parent's.
    let megabytes = run_once("check", dir)?.megabytes;
    let parse_all = || {
        let started = Instant::now();
        sources.par_iter().for_each(|source| {
            std::hint::black_box(hcl_deps_syntax::bare_parse(&source.text));
        });
        started.elapsed()
    };
    let in_turn = (0..RUNS).map(|_| anyhow::Ok((run_once("check", dir)?.time, parse_all())));
    let (mut checks, mut parses): (Vec<_>, Vec<_>) = in_turn.collect::<Result<_, _>>()?;
    let (time, parse) = (percentile(&mut checks, 50), percentile(&mut parses, 50));
    let bytes: usize = sources.iter().map(|source| source.text.len()).sum();
    let cores = rayon::current_num_threads();
    row("input", format!("{} files, {:.1} MB, {cores} cores", sources.len(), bytes as f64 / 1e6));
    row("bare parse", milliseconds(parse));
    let ratio = time.div_duration_f64(parse);
    row(
        "check",
        format!("{}, {megabytes:.0} MB: {ratio:.2} times the bare parse", milliseconds(time)),
    );
    Ok(time)
}

/// Another tool, told not to reach for the network.
pub fn peer(line: &str, folder: &Path) -> Command {
    let words: Vec<&str> = line.split(' ').collect();
    let mut command = Command::new(words[0]);
    command.args(&words[1..]).current_dir(folder);
    command.envs([
        ("CHECKPOINT_DISABLE", "1"),
        ("TFLINT_DISABLE_VERSION_CHECK", "1"),
        ("AWS_EC2_METADATA_DISABLED", "true"),
    ]);
    command
}

pub fn against_peers(dir: &Path, root: Option<&Path>, check: Duration) -> anyhow::Result<()> {
    let folder = root.map_or(dir.to_owned(), |root| dir.join(root));
    let mut lines = vec![if root.is_some() { "tflint" } else { "tflint --recursive" }];
    // A benchmark downloads nothing, so the engine runs only where `init` already has.
    lines.extend(folder.join(".terraform").is_dir().then_some("terraform graph"));
    for line in lines {
        match cost_of(&mut peer(line, &folder)) {
            Err(error) if error.kind() == ErrorKind::NotFound => row(line, "not installed"),
            cost => {
                let Cost { time, megabytes, status, .. } = cost?;
                let (ratio, status) = (time.div_duration_f64(check), status.unwrap_or(-1));
                row(
                    line,
                    format!(
                        "{}, {megabytes:.0} MB, exit {status}: {ratio:.0} times check",
                        milliseconds(time)
                    ),
                );
            }
        }
    }
    Ok(())
}

pub fn scaling(size: usize) -> anyhow::Result<()> {
    for &shape in Shape::value_variants() {
        let folder = tempfile::TempDir::with_prefix("hcl-deps-")?;
        let write =
            |size: usize| generate::write(shape, size, &folder.path().join(size.to_string()));
        let grown = size * shape.growth();
        let dirs = [write(size)?, write(grown)?];
        let fix = matches!(shape, Shape::ManyRedundant).then_some("fix --diff");
        for line in std::iter::once("check").chain(fix) {
            let [small, large] =
                in_turns([&|| run_once(line, &dirs[0]), &|| run_once(line, &dirs[1])])?;
            let (time, memory) =
                (large.time.div_duration_f64(small.time), large.megabytes / small.megabytes);
            let costs = format!("{} to {}", milliseconds(small.time), milliseconds(large.time));
            row(
                &format!("{shape:?}, {size} to {grown}"),
                format!("{line}, {costs}: {time:.1} times the time, {memory:.1} times the memory"),
            );
        }
    }
    Ok(())
}
