//! Asks the `hcl-deps` binary about a change, in a git repository as a user would.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, ensure};
use hcl_deps_config::Engine;
use serde::Deserialize;
use serde_json::Value;
use tempfile::TempDir;

use super::case::Case;
use crate::differential::engine;
use crate::rewrites::case::write_files;

const LISTS: [&str; 7] =
    ["fails", "replaced", "destroyed", "deferred", "created", "updated", "forgotten"];

/// What it predicts for the root and whether that needs a plan, or why it gave no answer.
pub type Claims = Result<(Vec<Claim>, bool), String>;

#[derive(Deserialize)]
pub struct Claim {
    #[serde(skip)]
    pub list: &'static str,
    pub address: String,
    pub certain: bool,
    pub instances: Option<usize>,
    pub related: Vec<Stage>,
}

#[derive(Deserialize)]
pub struct Stage {
    pub address: String,
    pub file: String,
    pub message: String,
}

pub(super) fn claims(binary: &Path, engine: Engine, case: &Case) -> anyhow::Result<Claims> {
    let report = report(binary, engine, [&case.before.files, &case.overlay()])?;
    Ok(report.and_then(|it| parse(&it).map_err(|error| format!("{error:#}"))))
}

/// The JSON for a change that lays the second files over the first, or why there is none.
pub fn report(
    binary: &Path,
    engine: Engine,
    [before, after]: [&BTreeMap<String, String>; 2],
) -> anyhow::Result<Result<Value, String>> {
    let folder = TempDir::with_prefix("impact")?;
    write_files(folder.path(), before)?;
    commit(folder.path())?;
    write_files(folder.path(), after)?;

    let mut command = Command::new(binary);
    command.current_dir(&folder).args(["impact", "--since", "HEAD", "--format", "json"]);
    let output = command.args(["--engine", engine::program(engine)]).output();
    let output = output.with_context(|| format!("cannot run {}", binary.display()))?;
    if !matches!(output.status.code(), Some(0 | 1)) {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Ok(Err(format!("{}: {}", output.status, complaint.trim())));
    }
    Ok(serde_json::from_slice(&output.stdout).map_err(|error| error.to_string()))
}

fn parse(report: &Value) -> anyhow::Result<(Vec<Claim>, bool)> {
    let roots = report["roots"].as_array().context("the report has no roots")?;
    let Some(root) = roots.iter().find(|root| root["root"] == ".") else {
        return Ok((Vec::new(), false));
    };
    let mut claims = Vec::new();
    for list in LISTS {
        let entries = Vec::<Claim>::deserialize(&root[list]).context(list)?;
        claims.extend(entries.into_iter().map(|claim| Claim { list, ..claim }));
    }
    Ok((claims, root["needs_plan"] == true))
}

fn commit(folder: &Path) -> anyhow::Result<()> {
    let steps: [&[&str]; 3] =
        [&["init", "--template="], &["add", "--force", "."], &["commit", "--message=before"]];
    for step in steps {
        let mut git = Command::new("git");
        git.current_dir(folder).env("GIT_CONFIG_GLOBAL", "/dev/null");
        git.args(["-c", "user.name=case", "-c", "user.email=case@example.com"]);
        git.args(["-c", "maintenance.auto=false"]);
        let output = git.args(step).output().context("cannot run git")?;
        ensure!(output.status.success(), "git: {}", String::from_utf8_lossy(&output.stderr));
    }
    Ok(())
}
