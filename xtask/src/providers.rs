//! Measures provider binaries and writes the tables of `hcl-deps-knowledge`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use hcl_deps_measure::{Event, Request, find_binaries, measure, sandbox};

#[derive(clap::Args)]
pub struct Args {
    /// A folder that holds `terraform-provider-NAME_vVERSION` binaries, at any depth
    #[arg(long, value_name = "DIR")]
    plugins: PathBuf,
    /// Measure this provider alone
    #[arg(long, value_name = "NAME")]
    only: Option<String>,
    /// Keep each resource type's result here, and reuse those that are already there
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<()> {
    if !sandbox::is_inside() {
        let status = sandbox::rerun_inside()?;
        ensure!(status.success(), "the isolated run ended with {status}");
        return Ok(());
    }
    let mut binaries = find_binaries(&args.plugins)?;
    binaries.retain(|binary| args.only.as_ref().is_none_or(|only| *only == binary.provider));
    ensure!(!binaries.is_empty(), "no such provider binary below {}", args.plugins.display());
    ensure!(
        binaries.windows(2).all(|pair| pair[0].provider != pair[1].provider),
        "there are several versions of a provider; name a folder with one of each"
    );

    let tables = crate::repository_root().join("server/crates/knowledge/tables");
    for binary in &binaries {
        let request = Request { binary, wants: &|_| true, cache: args.cache.as_deref() };
        let table = measure(&request, &mut tell)
            .with_context(|| format!("cannot measure {}", binary.path.display()))?;
        println!("{} {}: {}", binary.provider, binary.version, table.coverage());
        fs::write(tables.join(format!("{}.txt", binary.provider)), table.to_string())?;
    }
    Ok(())
}

fn tell(event: Event) {
    match event {
        Event::Unconfigured { reason } => eprintln!("left unconfigured: {reason}"),
        Event::NoAnswer { type_name, path, reason } => {
            eprintln!("no answer for {type_name}.{path}: {reason:.400}");
        }
        Event::Starting { .. } => {}
    }
}
