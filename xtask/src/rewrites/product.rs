//! Has the `hcl-deps` binary rewrite a case, as a user would.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};
use hcl_deps_config::Engine;
use serde::Deserialize;
use tempfile::TempDir;

use super::case::{Case, Files, read_files, write_files};
use crate::differential::engine;

pub struct Product {
    binary: PathBuf,
}

pub struct Rewrite {
    pub files: Files,
    /// The blocks whose deferred read it claims to have mended, with none of the harm left.
    pub mended: BTreeSet<String>,
    /// Whether it was made for a deferred read, and not only for other rules.
    pub is_for_deferred_read: bool,
}

pub struct Gate {
    pub added: Rewrite,
    pub used: Rewrite,
}

/// Nothing where the product made no edit, and its message where it failed.
pub type Offer<T> = Result<Option<T>, String>;

pub struct Offers {
    pub proven: Offer<Rewrite>,
    pub gate: Offer<Gate>,
}

#[derive(Deserialize)]
struct Report {
    fixed: Vec<Fixed>,
}

#[derive(Deserialize)]
struct Fixed {
    code: String,
    address: String,
    leaves: Option<String>,
}

impl Product {
    pub fn new(binary: Option<&Path>) -> anyhow::Result<Self> {
        Ok(Self { binary: given_or_built(binary)? })
    }

    pub fn offers(&self, case: &Case, engine: Engine) -> Offers {
        let describe = |error| format!("{error:#}");
        let proven = self.fix(case, &case.files, engine, None).map_err(describe);
        Offers { proven, gate: self.gate(case, engine).map_err(describe) }
    }

    fn gate(&self, case: &Case, engine: Engine) -> anyhow::Result<Option<Gate>> {
        let added = self.fix(case, &case.files, engine, Some("gate"))?;
        let Some(added) = added.filter(|added| added.is_for_deferred_read) else { return Ok(None) };
        let used = self.fix(case, &added.files, engine, Some("use-gate"))?;
        Ok(Some(Gate { added, used: used.context("it added a gate, and then would not use it")? }))
    }

    fn fix(
        &self,
        case: &Case,
        before: &Files,
        engine: Engine,
        form: Option<&str>,
    ) -> anyhow::Result<Option<Rewrite>> {
        let folder = TempDir::with_prefix("rewrite")?;
        write_files(folder.path(), before)?;
        let mut command = Command::new(&self.binary);
        command.current_dir(&folder).args(["fix", "--unsafe", "--fail-on", "never"]);
        command.args(["--format", "json", "--engine", engine::program(engine)]);
        command.args(case.read_only.iter().flat_map(|path| ["--read-only", path]));
        let output = command.args(form.iter().flat_map(|form| ["--form", form])).output()?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "`fix` ended with {}: {complaint}", output.status);

        let files = read_files(folder.path())?;
        if files == *before {
            return Ok(None);
        }
        let Report { mut fixed } = serde_json::from_slice(&output.stdout)?;
        fixed.retain(|fix| fix.code == "deferred-read");
        let is_whole = |address: &String| {
            fixed.iter().all(|fix| fix.address != *address || fix.leaves.is_none())
        };
        let mended = fixed.iter().map(|fix| fix.address.clone()).filter(is_whole).collect();
        Ok(Some(Rewrite { files, mended, is_for_deferred_read: !fixed.is_empty() }))
    }
}

pub fn given_or_built(binary: Option<&Path>) -> anyhow::Result<PathBuf> {
    binary.map_or_else(build, |path| Ok(std::path::absolute(path)?))
}

/// Builds the debug binary, and asks cargo where it is, since the target folder can be moved.
fn build() -> anyhow::Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(crate::repository_root()).stderr(std::process::Stdio::inherit());
    cargo.args(["build", "--quiet", "--bin", "hcl-deps"]);
    let output = cargo.arg("--message-format=json-render-diagnostics").output()?;
    ensure!(output.status.success(), "cannot build hcl-deps");
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
    let executable = |message: serde_json::Value| message["executable"].as_str().map(PathBuf::from);
    messages.flatten().find_map(executable).context("cargo named no executable")
}
