//! Judges `impact` by what a provider plans for random edits to each of its resource types.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use hcl_deps_config::Engine;
use hcl_deps_measure::{Edit, Trial, find_binaries, sandbox, trials};

use crate::impact::product::report;
use crate::rewrites::product::given_or_built;

#[derive(clap::Args)]
pub struct Args {
    /// The provider's name, such as aws
    provider: String,
    /// A folder that holds `terraform-provider-NAME_vVERSION`, at any depth
    #[arg(long, value_name = "DIR")]
    plugins: PathBuf,
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    /// How many edits to attempt for each type
    #[arg(long, default_value_t = 16, value_name = "N")]
    count: usize,
    /// Keep the provider's plans in this file, or take them from there
    #[arg(long, value_name = "FILE")]
    cache: Option<PathBuf>,
    /// The hcl-deps to judge [default: a debug build of this repository]
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
}

/// What `impact` says of a replacement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Said {
    Will,
    May,
    BlindSpot,
    Nothing,
}

pub fn run(args: &Args) -> Result<()> {
    if !sandbox::is_inside() {
        let status = sandbox::rerun_inside()?;
        ensure!(status.success(), "the isolated run ended with {status}");
        return Ok(());
    }
    let all = planned(args)?;
    let said = said(&given_or_built(args.binary.as_deref())?, &all)?;
    let (mut tally, mut faults) = (BTreeMap::<(Edit, bool), BTreeMap<Said, usize>>::new(), 0);
    for (trial, said) in all.iter().zip(said) {
        let Trial { type_name, argument, edit, is_replaced, bodies } = trial;
        *tally.entry((*edit, *is_replaced)).or_default().entry(said).or_default() += 1;
        let fault = match (is_replaced, said) {
            (true, Said::Nothing) => "missed",
            (false, Said::Will) => "false will",
            _ => continue,
        };
        faults += 1;
        let diff = similar::TextDiff::from_lines(&bodies[0], &bodies[1]);
        print!("{fault}: {type_name}.{argument}\n{}", diff.unified_diff().context_radius(0));
    }
    let types = BTreeSet::from_iter(all.iter().map(|it| &it.type_name)).len();
    println!("{}: {} edits to {types} types", args.provider, all.len());
    for ((edit, is_replaced), counts) in tally {
        println!("{edit:?}, {}replaced: {counts:?}", if is_replaced { "" } else { "not " });
    }
    ensure!(faults == 0, "{faults} faults");
    Ok(())
}

fn planned(args: &Args) -> Result<Vec<Trial>> {
    if let Some(text) = args.cache.as_ref().and_then(|it| fs::read_to_string(it).ok()) {
        return Ok(serde_json::from_str(&text)?);
    }
    let binary = find_binaries(&args.plugins)?.into_iter().find(|it| it.provider == args.provider);
    let all = trials(&binary.context("no such provider binary")?, args.seed, args.count)?;
    let text = serde_json::to_string(&all)?;
    args.cache.iter().try_for_each(|file| fs::write(file, &text))?;
    Ok(all)
}

/// All edits are one change, with a file for each, so that an entry's place tells its trial.
fn said(binary: &Path, all: &[Trial]) -> Result<Vec<Said>> {
    let [before, after] = [0, 1].map(|side| {
        let file = |(index, it): (usize, &Trial)| {
            let block =
                format!("resource \"{}\" \"t{index}\" {{\n{}}}\n", it.type_name, it.bodies[side]);
            (format!("{index}.tf"), block)
        };
        BTreeMap::from_iter(all.iter().enumerate().map(file))
    });
    let json = report(binary, Engine::Terraform, [&before, &after])?.map_err(anyhow::Error::msg)?;
    let root = &json["roots"][0];
    ensure!(root["fails"][0].is_null(), "the plan is said to fail: {}", root["fails"][0]);
    let entries = |list: &str| root[list].as_array().into_iter().flatten();
    let spots = entries("blind_spots").map(|it| (it, Said::BlindSpot));
    let replaced = entries("replaced")
        .map(|it| (it, if it["certain"] == true { Said::Will } else { Said::May }));
    let by_file: HashMap<_, _> =
        spots.chain(replaced).map(|(it, said)| (it["file"].as_str(), said)).collect();
    let of_trial = |index| by_file.get(&Some(&*format!("{index}.tf"))).copied();
    Ok((0..all.len()).map(|index| of_trial(index).unwrap_or(Said::Nothing)).collect())
}
