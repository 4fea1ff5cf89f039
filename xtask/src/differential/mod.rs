//! Compares hcl-deps with the real engines, on generated configurations or on real roots.

mod document;
pub mod engine;
mod generate;
mod product;
mod sandbox;
mod shrink;
mod tally;
mod trace;
mod verdict;

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use hcl_deps_config::Engine;

use document::Configuration;
pub use generate::Dice;
pub use product::load;
use sandbox::Sandbox;
use tally::Tally;
use verdict::Judgement;

const PROGRESS_EVERY: u64 = 100;

#[derive(clap::Args)]
pub struct Args {
    /// The first seed; each seed stands for one configuration
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    /// How many seeds to try
    #[arg(long, default_value_t = 100, value_name = "N")]
    count: u64,
    /// Ask only this engine: terraform or tofu
    #[arg(long, value_parser = engine::named)]
    engine: Option<Engine>,
    /// Compare these initialised root modules instead of generated ones
    #[arg(long, value_name = "DIR", num_args = 1.., conflicts_with_all = ["seed", "count"])]
    root: Vec<PathBuf>,
    /// How many disagreements per engine to shrink and print in full
    #[arg(long, default_value_t = 1, value_name = "N")]
    shrink: usize,
    /// Read the trace of a real `plan`, which is slower and also validates, instead of `graph`
    #[arg(long, conflicts_with = "root")]
    plan: bool,
    /// Write each configuration to DIR/SEED and ask no engine
    #[arg(long, value_name = "DIR", conflicts_with = "root")]
    write: Option<PathBuf>,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    if let Some(directory) = &args.write {
        let write = |seed| generate::configuration(seed).write(&directory.join(format!("{seed}")));
        return args.seeds().try_for_each(write);
    }
    let mut sound = true;
    for engine in args.engine.map_or(vec![Engine::Terraform, Engine::Tofu], |engine| vec![engine]) {
        let version = engine::version(engine)?;
        let tally = match args.root.is_empty() {
            true => compare_generated(args, Sandbox::new(engine, &version, args.plan)?)?,
            false => compare_roots(&args.root, engine)?,
        };
        println!("{version}: {tally}");
        sound &= tally.is_sound();
    }
    ensure!(sound, "hcl-deps and the engines disagree, or an engine rejected a configuration");
    Ok(())
}

impl Args {
    fn seeds(&self) -> impl Iterator<Item = u64> {
        self.seed..self.seed.saturating_add(self.count)
    }
}

fn compare_generated(args: &Args, sandbox: Sandbox) -> anyhow::Result<Tally> {
    let (mut tally, mut shrunk) = (Tally::default(), 0);
    for (done, seed) in (1..).zip(args.seeds()) {
        let configuration = generate::configuration(seed);
        let outcome = sandbox.judge(&configuration).with_context(|| format!("seed {seed}"))?;
        tally.add(&outcome);
        if !outcome.is_agreement() {
            println!("{}, seed {seed}: {outcome}", sandbox.engine);
            if shrunk < args.shrink {
                shrunk += 1;
                print_smallest(&sandbox, configuration, &outcome)?;
            }
        }
        if done % PROGRESS_EVERY == 0 && done < args.count {
            eprintln!("{}: {done} of {}", sandbox.engine, args.count);
        }
    }
    Ok(tally)
}

fn print_smallest(sandbox: &Sandbox, start: Configuration, like: &Judgement) -> anyhow::Result<()> {
    let smallest = shrink::smallest(start, |part| Ok(sandbox.judge(part)?.fails_like(like)))?;
    println!("Shrunk: {}\n{smallest}", sandbox.judge(&smallest)?);
    Ok(())
}

fn compare_roots(roots: &[PathBuf], engine: Engine) -> anyhow::Result<Tally> {
    let mut tally = Tally::default();
    for root in roots {
        let outcome = judge(root, engine, &engine::trace(engine, root, engine::GRAPH)?)?;
        println!("{engine}, {}: {outcome}", root.display());
        tally.add(&outcome);
    }
    Ok(tally)
}

/// Analyses `root` and holds the result against the engine's trace of it.
fn judge(root: &Path, engine: Engine, trace: &str) -> anyhow::Result<Judgement> {
    let ours = product::analyse(root, engine)?;
    Ok(match trace::verdict(trace, engine, &ours.has_condition) {
        Ok(theirs) => Judgement::of(theirs, &ours.verdict),
        Err(rejection) => Judgement::Rejected(rejection),
    })
}
