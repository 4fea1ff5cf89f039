//! Has hcl-deps rewrite generated configurations, and the real engines judge the results.

pub mod address;
pub mod answers;
mod applier;
pub mod batch;
pub mod case;
mod generate;
mod judge;
pub mod product;
mod verdict;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::{fs, thread};

use anyhow::ensure;
use hcl_deps_config::Engine;

use crate::differential::engine;
use crate::workers;
use answers::{Answers, Unanswered};
use applier::Applier;
use batch::Runner;
use case::{Case, Files, write_files};
pub use generate::Block;
use judge::Judge;
use product::{Offers, Product};
use verdict::Verdict;

/// How many cases share a run of the engine. It writes the whole state after every resource, so a
/// larger batch loses more than it saves in starts.
pub const BATCH: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// The first seed; each seed stands for one case
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    /// How many seeds to try
    #[arg(long, default_value_t = 40, value_name = "N")]
    count: u64,
    /// Ask only this engine: terraform or tofu
    #[arg(long, value_parser = engine::named)]
    engine: Option<Engine>,
    /// Write each case and its rewrites to DIR/SEED and ask no engine
    #[arg(long, value_name = "DIR")]
    write: Option<PathBuf>,
    /// The hcl-deps to judge [default: a debug build of this repository]
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
    /// How many engines to run at once [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let product = Product::new(args.binary.as_deref())?;
    let seeds = args.seed..args.seed.saturating_add(args.count);
    let seeds = Vec::from_iter(seeds);
    if let Some(directory) = &args.write {
        let engine = args.engine.unwrap_or(Engine::Terraform);
        let mut cases = seeds.iter().map(|&seed| generate::case(seed, engine));
        return cases.try_for_each(|case| write(directory, &case, &product.offers(&case, engine)));
    }

    let engines = engine::with_versions(args.engine)?;
    let jobs = args.jobs.map_or_else(thread::available_parallelism, Ok)?;
    let verdicts = judge_all(&product, &seeds, &engines, jobs)?;
    for (engine, version) in &engines {
        let own = verdicts.iter().filter(|(by, _)| by == engine).map(|(_, verdict)| verdict);
        println!("{version}: {}", verdict::tally(&own.collect::<Vec<_>>()));
    }
    let is_sound = verdicts.iter().all(|(_, verdict)| verdict.complaints().is_empty());
    ensure!(is_sound, "a rewrite is unsound, or an original is invalid; --write shows a case");
    Ok(())
}

/// Shares out the batches among `jobs` threads, and prints each fault as it is found.
fn judge_all(
    product: &Product,
    seeds: &[u64],
    engines: &[(Engine, String)],
    jobs: NonZeroUsize,
) -> anyhow::Result<Vec<(Engine, Verdict)>> {
    let batches = seeds.chunks(BATCH).flat_map(|batch| engines.iter().map(move |e| (batch, e)));
    workers::share(batches, jobs, |(batch, (engine, version))| {
        let batch = &Vec::from_iter(batch.iter().map(|&seed| generate::case(seed, *engine)));
        let verdicts = judge_batch(product, batch, *engine, version)?;
        for (case, verdict) in batch.iter().zip(&verdicts) {
            for complaint in verdict.complaints() {
                println!("{engine}, seed {}: {complaint}", case.seed);
            }
        }
        Ok(verdicts.into_iter().map(|verdict| (*engine, verdict)).collect())
    })
}

fn judge_batch(
    product: &Product,
    cases: &[Case],
    engine: Engine,
    version: &str,
) -> anyhow::Result<Vec<Verdict>> {
    let offers: Vec<Offers> = cases.iter().map(|case| product.offers(case, engine)).collect();
    let (runner, mut answers) = (Runner::new(engine)?, Answers::new(version)?);
    let versions = cases.iter().zip(&offers).flat_map(|(case, offers)| versions(case, offers));
    let unformatted = &runner.unformatted(versions.map(|(_, files)| files))?;
    loop {
        let (mut verdicts, mut steps) = (Vec::new(), Vec::new());
        for (case, offers) in cases.iter().zip(&offers) {
            let applier = Applier { case, answers: &mut answers };
            match (Judge { case, applier, unformatted }).verdict(offers) {
                Ok(verdict) => verdicts.push(verdict),
                Err(Unanswered(step)) => steps.push(*step),
            }
        }
        if steps.is_empty() {
            return Ok(verdicts);
        }
        answers.ask(&runner, &steps)?;
    }
}

/// The original and each rewrite of it, with the name of its folder under `--write`.
fn versions<'a>(case: &'a Case, offers: &'a Offers) -> Vec<(&'static str, &'a Files)> {
    let mut versions = vec![("before", &case.files)];
    if let Ok(Some(rewrite)) = &offers.proven {
        versions.push(("proven", &rewrite.files));
    }
    if let Ok(Some(gate)) = &offers.gate {
        versions.extend([("gate", &gate.added.files), ("use-gate", &gate.used.files)]);
    }
    versions
}

fn write(directory: &Path, case: &Case, offers: &Offers) -> anyhow::Result<()> {
    let folder = directory.join(case.seed.to_string());
    // A rewrite left from an earlier run would pass for one of this run.
    if folder.join("case.json").exists() {
        fs::remove_dir_all(&folder)?;
    }
    for (name, files) in versions(case, offers) {
        write_files(&folder.join(name), files)?;
    }
    fs::write(folder.join("case.json"), serde_json::to_string_pretty(case)?)?;
    let renamed = case.renamed.as_ref().map(|values| ("renamed", values));
    let values = [("initial", &case.initial), ("changed", &case.changed)];
    for (name, values) in values.into_iter().chain(renamed) {
        fs::write(folder.join(format!("{name}.tfvars.json")), serde_json::to_string(values)?)?;
    }
    for error in [offers.proven.as_ref().err(), offers.gate.as_ref().err()].into_iter().flatten() {
        eprintln!("seed {}: hcl-deps failed: {error}", case.seed);
    }
    Ok(())
}
