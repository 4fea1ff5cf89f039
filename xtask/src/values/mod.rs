//! Compares the values that hcl-deps computes with those in real plans.

mod generate;
mod planner;
mod product;
mod verdict;

use std::fmt;

use anyhow::ensure;
use hcl_deps_config::Engine;

use crate::differential::engine;
use planner::Planner;
use verdict::{Judged, Verdict};

/// How many expressions share one plan.
const BATCH: usize = 1000;
const TABLE: &str = "server/crates/eval/tests/expressions.txt";

#[derive(clap::Args)]
pub struct Args {
    /// The first seed; each seed stands for one expression
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    /// How many seeds to try
    #[arg(long, default_value_t = 1000, value_name = "N")]
    count: u64,
    /// Ask only this engine: terraform or tofu
    #[arg(long, value_parser = engine::named)]
    engine: Option<Engine>,
    /// Judge the expressions of the evaluator's test table instead of generated ones
    #[arg(long, conflicts_with_all = ["seed", "count"])]
    table: bool,
    /// Print every expression with both answers, not only those that disagree
    #[arg(long)]
    verbose: bool,
}

#[derive(Clone)]
struct Case {
    expression: String,
    /// The type of a module's variable, through which the value passes.
    constraint: Option<String>,
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.expression)?;
        self.constraint.iter().try_for_each(|constraint| write!(f, " AS {constraint}"))
    }
}

/// The lines that are neither empty nor comments.
fn rows(table: &str) -> impl Iterator<Item = &str> {
    table.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

fn table_cases() -> anyhow::Result<Vec<(Case, Vec<Case>)>> {
    let case = |row: &str| {
        let given = row.rsplit_once(" GIVES ").map_or(row, |(given, _)| given);
        let (expression, constraint) = given.split_once(" AS ").unzip();
        let expression = expression.unwrap_or(given).to_owned();
        (Case { expression, constraint: constraint.map(str::to_owned) }, Vec::new())
    };
    Ok(rows(&std::fs::read_to_string(crate::repository_root().join(TABLE))?).map(case).collect())
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let seeds = args.seed..args.seed.saturating_add(args.count);
    let cases = if args.table { table_cases()? } else { seeds.map(generate::case).collect() };
    let mut is_sound = true;
    for engine in args.engine.map_or(vec![Engine::Terraform, Engine::Tofu], |engine| vec![engine]) {
        let (planner, mut verdicts) = (Planner::new(engine)?, Vec::new());
        for batch in cases.chunks(BATCH) {
            let judged = judge(&planner, batch.iter().map(|(case, _)| case.clone()).collect())?;
            let first = args.seed + verdicts.len() as u64;
            verdicts.extend(judged.iter().map(|one| one.verdict));
            let mut faults = Vec::new();
            for ((seed, one), (_, parts)) in (first..).zip(judged).zip(batch) {
                match one.verdict {
                    Verdict::Disagrees => faults.push((seed, one, parts)),
                    _ if args.verbose => println!("{engine}, seed {seed}: {one}"),
                    _ => {}
                }
            }
            // The shortest part of an expression that disagrees too shows the fault best.
            let parts = faults.iter().flat_map(|(_, _, parts)| parts.iter().cloned());
            let mut parts = judge(&planner, parts.collect())?.into_iter();
            for (seed, whole, own) in faults {
                let own = parts.by_ref().take(own.len());
                let wrong = own.filter(|one| one.verdict == Verdict::Disagrees);
                let shortest = wrong.min_by_key(|one| one.case.expression.len());
                println!("{engine}, seed {seed}: {}", shortest.unwrap_or(whole));
            }
        }
        println!("{}: {}", engine::version(engine)?, verdict::shares(&verdicts));
        is_sound &= !verdicts.contains(&Verdict::Disagrees);
    }
    ensure!(is_sound, "hcl-deps and the engines disagree");
    Ok(())
}

fn judge(planner: &Planner, mut cases: Vec<Case>) -> anyhow::Result<Vec<Judged>> {
    if cases.is_empty() {
        return Ok(Vec::new());
    }
    let theirs = planner.plan(&mut cases)?;
    let ours = product::values(planner.directory(), planner.engine, cases.len())?;
    let answers = cases.into_iter().zip(ours).zip(theirs);
    Ok(answers.map(|((case, ours), theirs)| Judged::new(case, ours, theirs)).collect())
}
