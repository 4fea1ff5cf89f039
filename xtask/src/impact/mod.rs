//! Compares what `hcl-deps impact` says of generated edits with what the real engines plan.

mod case;
mod generate;
mod judge;
mod plan;
mod planner;
pub mod product;
mod tally;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::ensure;
use hcl_deps_config::Engine;

use crate::differential::engine;
use crate::rewrites::product::given_or_built;
use crate::workers;
use case::Case;
use judge::Verdict;
use plan::EnginePlan;

/// How many seeds one thread takes at a time. Cases need different numbers of applies, so it takes
/// several batches to keep the later runs full.
const GROUP: usize = 50;

#[derive(clap::Args)]
pub struct Args {
    /// The first seed; each seed stands for one configuration and one change
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    /// How many seeds to try
    #[arg(long, default_value_t = 50, value_name = "N")]
    count: u64,
    /// Ask only this engine: terraform or tofu
    #[arg(long, value_parser = engine::named)]
    engine: Option<Engine>,
    /// Write each case and one engine's plan to DIR/SEED, and judge nothing
    #[arg(long, value_name = "DIR")]
    write: Option<PathBuf>,
    /// The hcl-deps to judge [default: a debug build of this repository]
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
    /// How many engines to run at once [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Also print what is counted but is no fault, such as a "may" that did not happen
    #[arg(long)]
    verbose: bool,
    /// Print faults without the diff of their case
    #[arg(long)]
    brief: bool,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let seeds: Vec<u64> = (args.seed..args.seed.saturating_add(args.count)).collect();
    let engines = engine::with_versions(args.engine)?;
    if let Some(directory) = &args.write {
        let (engine, version) = &engines[0];
        let planned = planner::plan_all(&seeds, *engine, version)?;
        return planned.iter().try_for_each(|(case, plan)| case.write(directory, plan));
    }

    let binary = given_or_built(args.binary.as_deref())?;
    let groups = seeds.chunks(GROUP).flat_map(|group| engines.iter().map(move |e| (group, e)));
    let jobs = args.jobs.map_or_else(thread::available_parallelism, Ok)?;
    let verdicts = workers::share(groups, jobs, |(group, (engine, version))| {
        let planned = planner::plan_all(group, *engine, version)?;
        let judge = |(case, plan): &_| Ok((*engine, args.judge(&binary, *engine, case, plan)?));
        planned.iter().map(judge).collect()
    })?;
    for (engine, version) in &engines {
        let own = verdicts.iter().filter(|(by, _)| by == engine).map(|(_, verdict)| verdict);
        println!("{version}: {}", tally::of(&own.collect::<Vec<_>>()));
    }
    let is_sound = verdicts.iter().all(|(_, verdict)| !verdict.has_fault());
    ensure!(is_sound, "`impact` and a plan disagree; --write shows a case");
    Ok(())
}

impl Args {
    /// Judges one case, and prints what is amiss with it.
    fn judge(
        &self,
        binary: &Path,
        engine: Engine,
        case: &Case,
        plan: &EnginePlan,
    ) -> anyhow::Result<Verdict> {
        let verdict = judge::verdict(case, plan, &product::claims(binary, engine, case)?);
        let shown = verdict.remarks.iter().filter(|remark| self.verbose || remark.is_fault);
        let lines: String = shown.map(|remark| format!("  {remark}\n")).collect();
        if !lines.is_empty() {
            let diff = if self.brief { String::new() } else { case.diff() + "\n" };
            print!("{engine}, seed {}: {}\n{lines}{diff}", case.seed, case.about());
        }
        Ok(verdict)
    }
}
