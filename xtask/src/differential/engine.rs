//! Runs `terraform` or `tofu`, found on the `PATH`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Output, Stdio};

use anyhow::{Context, bail};
use hcl_deps_config::Engine;

use super::trace::essential;

/// Builds the plan graph and no more. It checks little, and OpenTofu leaves out `import` blocks.
pub const GRAPH: &[&str] = &["graph", "-type=plan"];
/// Validates first and then really plans, so it is for generated configurations only.
pub const PLAN: &[&str] = &["plan", "-input=false", "-lock=false"];

const LOCK_FILE: &str = ".terraform.lock.hcl";

pub fn named(name: &str) -> Result<Engine, String> {
    let mut engines = [Engine::Terraform, Engine::Tofu].into_iter();
    engines.find(|&engine| program(engine) == name).ok_or("expected terraform or tofu".to_owned())
}

pub fn program(engine: Engine) -> &'static str {
    match engine {
        Engine::Terraform => "terraform",
        Engine::Tofu => "tofu",
    }
}

pub fn command(engine: Engine, directory: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(program(engine));
    command.arg(arguments[0]).arg("-no-color").args(&arguments[1..]);
    command.current_dir(directory).stdin(Stdio::null());
    command.env("CHECKPOINT_DISABLE", "1").env("AWS_EC2_METADATA_DISABLED", "true");
    command.env_remove("TF_LOG").env_remove("TF_LOG_PATH");
    command
}

fn cannot_run(engine: Engine, directory: &Path) -> String {
    format!(
        "cannot run `{}` in {}; see docs/dev/exactness.md",
        program(engine),
        directory.display()
    )
}

pub fn output(engine: Engine, directory: &Path, arguments: &[&str]) -> anyhow::Result<Output> {
    command(engine, directory, arguments).output().with_context(|| cannot_run(engine, directory))
}

/// The standard output of a command that must succeed.
pub fn demand(engine: Engine, directory: &Path, arguments: &[&str]) -> anyhow::Result<String> {
    let Output { status, stdout, stderr } = output(engine, directory, arguments)?;
    if !status.success() {
        let call = format!("{} {}", program(engine), arguments.join(" "));
        bail!("`{call}` failed: {}", String::from_utf8_lossy(&stderr));
    }
    Ok(String::from_utf8(stdout)?)
}

/// Such as `OpenTofu v1.11.5`.
pub fn version(engine: Engine) -> anyhow::Result<String> {
    let text = demand(engine, Path::new("."), &["version"])?;
    Ok(text.lines().next().unwrap_or_default().to_owned())
}

/// The chosen engine, or else both, each with its version.
pub fn with_versions(chosen: Option<Engine>) -> anyhow::Result<Vec<(Engine, String)>> {
    let engines = chosen.map_or(vec![Engine::Terraform, Engine::Tofu], |engine| vec![engine]);
    engines.into_iter().map(|engine| Ok((engine, version(engine)?))).collect()
}

/// Initialises `directory` for any configuration that needs no more than these `provider` blocks.
pub fn install_providers(engine: Engine, directory: &Path, providers: &str) -> anyhow::Result<()> {
    fs::write(directory.join("main.tf"), providers)?;
    demand(engine, directory, &["init", "-input=false"])?;

    // With hashes in the lock file, every command would first read each provider's binary.
    let lock_file = directory.join(LOCK_FILE);
    let lock = fs::read_to_string(&lock_file)?;
    let is_kept = |line: &&str| ["provider ", "  version", "}"].iter().any(|s| line.starts_with(s));
    fs::write(&lock_file, lock.lines().filter(is_kept).collect::<Vec<_>>().join("\n") + "\n")?;
    Ok(())
}

/// Empties `directory` of all but what `init` put there.
pub fn clear(directory: &Path) -> anyhow::Result<()> {
    for entry in fs::read_dir(directory)? {
        let entry = entry?;
        match entry.file_name().to_str() {
            Some(LOCK_FILE | ".terraform") => {}
            _ if entry.file_type()?.is_dir() => fs::remove_dir_all(entry.path())?,
            _ => fs::remove_file(entry.path())?,
        }
    }
    Ok(())
}

/// The errors and the telling log lines from building the plan graph of `root`.
/// The whole log of a large root has gigabytes, so it is filtered as it arrives.
pub fn trace(engine: Engine, root: &Path, arguments: &[&str]) -> anyhow::Result<String> {
    let mut child = command(engine, root, arguments)
        .env("TF_LOG_CORE", "trace")
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .with_context(|| cannot_run(engine, root))?;
    let log = BufReader::new(child.stderr.take().expect("stderr is piped"));
    let kept = essential(log.lines().map_while(Result::ok));
    let status = child.wait()?;
    if !matches!(status.code(), Some(0 | 1)) {
        bail!("`{} {}` ended with {status}", program(engine), arguments[0]);
    }
    Ok(kept)
}
