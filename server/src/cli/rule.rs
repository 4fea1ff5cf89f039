//! `hcl-deps rule`

use std::io::Write;
use std::process::ExitCode;

use hcl_deps_config::Code;
use serde::Serialize;

use super::output::BOLD;
use super::shared::{Format, Shared};

#[derive(clap::Args)]
pub struct Args {
    /// The rule whose page is printed; without it, all rules are listed
    code: Option<Code>,
}

#[derive(Serialize)]
struct Rule {
    code: Code,
    summary: &'static str,
    page: &'static str,
}

pub fn run(args: &Args, shared: &Shared) -> anyhow::Result<ExitCode> {
    let rule = |&code: &Code| Rule { code, summary: code.summary(), page: code.page() };
    let mut out = shared.output();
    let bold = out.style(BOLD);
    match (shared.format(&[Format::Text, Format::Json])?, args.code) {
        (Format::Json, Some(code)) => out.json(&rule(&code))?,
        (Format::Json, None) => out.json(&Code::ALL.iter().map(rule).collect::<Vec<_>>())?,
        (_, Some(code)) => write!(out, "{}", code.page())?,
        (_, None) => {
            for code in Code::ALL {
                writeln!(out, "{bold}{code}{bold:#}\n    {}", code.summary())?;
            }
        }
    }
    out.finish()?;
    Ok(ExitCode::SUCCESS)
}
