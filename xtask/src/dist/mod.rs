//! Builds the release archive: the binary, the manual, the examples and all licences.

mod notices;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};

use crate::repository_root;

const PACKAGE: &str = "hcl-deps";
const CONTENTS: [&str; 6] =
    ["README.md", "CHANGELOG.md", "LICENSE-MIT", "LICENSE-APACHE", "docs", "examples"];

#[derive(clap::Args)]
pub struct Args {
    /// The platform to build for [default: this one]
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// Where the archive goes [default: dist/ in the repository]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let target = match &args.target {
        Some(target) => target.clone(),
        None => host()?,
    };
    let name = format!("{PACKAGE}-{}-{target}", env!("CARGO_PKG_VERSION"));
    let staging = tempfile::tempdir()?;
    let top = staging.path().join(&name);

    for entry in CONTENTS {
        copy(&repository_root().join(entry), &top.join(entry))?;
    }
    fs::write(top.join("THIRD-PARTY-LICENSES.txt"), notices::of_crates(PACKAGE, &target)?)?;
    let binary = build(args.target.as_deref())?;
    copy(&binary, &top.join(binary.file_name().context("the binary has no name")?))?;

    let out = args.out.clone().unwrap_or_else(|| repository_root().join("dist"));
    fs::create_dir_all(&out)?;
    let archive = out.join(format!("{name}.tar.gz"));
    output_of(
        Command::new("tar").arg("-czf").arg(&archive).arg("-C").arg(staging.path()).arg(name),
    )?;
    println!("{}", archive.display());
    Ok(())
}

pub fn print_notices() -> anyhow::Result<()> {
    Ok(std::io::stdout().write_all(notices::of_crates(PACKAGE, &host()?)?.as_bytes())?)
}

fn host() -> anyhow::Result<String> {
    Ok(output_of(Command::new("rustc").args(["--print", "host-tuple"]))?.trim().to_owned())
}

/// Returns the path that cargo reports, which follows its settings for the target folder.
fn build(target: Option<&str>) -> anyhow::Result<PathBuf> {
    let mut command = cargo(&["build", "--release", "--locked", "--package", PACKAGE]);
    command.arg("--message-format=json-render-diagnostics");
    command.args(target.iter().flat_map(|target| ["--target", target]));
    let executable = |line: &str| {
        let message: serde_json::Value = serde_json::from_str(line).ok()?;
        message["executable"].as_str().map(PathBuf::from)
    };
    output_of(&mut command)?.lines().rev().find_map(executable).context("cargo built no binary")
}

fn cargo(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.args(args).current_dir(repository_root());
    command
}

fn output_of(command: &mut Command) -> anyhow::Result<String> {
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot run {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed");
    Ok(String::from_utf8(output.stdout)?)
}

/// Leaves out what trying an example may have left behind: hidden files and state.
fn copy(from: &Path, to: &Path) -> anyhow::Result<()> {
    if !from.is_dir() {
        fs::create_dir_all(to.parent().unwrap_or(to))?;
        return fs::copy(from, to)
            .map(drop)
            .with_context(|| format!("cannot copy {}", from.display()));
    }
    for entry in fs::read_dir(from)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if !name.starts_with('.') && !name.contains(".tfstate") {
            copy(&from.join(&name), &to.join(&name))?;
        }
    }
    Ok(())
}
