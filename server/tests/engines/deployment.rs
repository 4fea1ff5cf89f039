//! A working directory with its own state, and the engine that runs in it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

pub const ENGINES: [&str; 2] = ["terraform", "tofu"];

/// The contents of a folder's files, by relative path.
pub type Files = BTreeMap<PathBuf, Vec<u8>>;

pub fn read_files(folder: &Path) -> Result<Files> {
    let mut files = Files::new();
    for entry in ignore::WalkBuilder::new(folder).standard_filters(false).build() {
        let path = entry?.into_path();
        if path.is_file() {
            files.insert(path.strip_prefix(folder)?.to_owned(), fs::read(&path)?);
        }
    }
    Ok(files)
}

pub struct Deployment {
    /// `terraform` or `tofu`, found on the PATH.
    engine: &'static str,
    folder: TempDir,
}

impl Deployment {
    pub fn new(engine: &'static str, files: &Files) -> Result<Self> {
        let deployment = Self { engine, folder: TempDir::with_prefix("hcl-deps-")? };
        deployment.write(files)?;
        Ok(deployment)
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn write(&self, files: &Files) -> Result<()> {
        for (name, content) in files {
            let path = self.path().join(name);
            fs::create_dir_all(path.parent().context("a file has a folder")?)?;
            fs::write(path, content)?;
        }
        Ok(())
    }

    /// Runs `hcl-deps fix` here for this engine, and returns what it printed.
    pub fn fix(&self, flags: &[&str]) -> Result<String> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hcl-deps"));
        command.args(["fix", "--fail-on", "never", "--engine", self.engine]).args(flags);
        self.output(&mut command)
    }

    /// Runs another command of hcl-deps here for this engine, and returns its JSON.
    pub fn ask(&self, arguments: &[&str]) -> Result<Value> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hcl-deps"));
        command.args(arguments).args(["--format", "json", "--engine", self.engine]);
        Ok(serde_json::from_str(&self.output(&mut command)?)?)
    }

    /// Runs hcl-deps here for this engine, with its cache of downloads below `home`.
    pub fn with_cache(&self, home: &Path, line: &str) -> Result<String> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hcl-deps"));
        command.env("HOME", home).env("XDG_CACHE_HOME", home);
        self.output(command.args(line.split(' ')).args(["--engine", self.engine]))
    }

    /// With hashes in the lock file, every later command would first read each provider's binary.
    pub fn init(&self) -> Result<()> {
        self.run("init", &[])?;
        let path = self.path().join(".terraform.lock.hcl");
        if !path.exists() {
            return Ok(());
        }
        let lock = fs::read_to_string(&path)?;
        let is_kept =
            |line: &&str| ["provider ", "  version", "}"].iter().any(|s| line.starts_with(s));
        Ok(fs::write(path, Vec::from_iter(lock.lines().filter(is_kept)).join("\n") + "\n")?)
    }

    /// Runs the engine, and returns what it printed.
    pub fn run(&self, subcommand: &str, arguments: &[&str]) -> Result<String> {
        self.run_in(".", subcommand, arguments)
    }

    pub fn run_in(&self, folder: &str, subcommand: &str, arguments: &[&str]) -> Result<String> {
        let mut command = Command::new(self.engine);
        command.arg(format!("-chdir={folder}"));
        command.args([subcommand, "-no-color"]).args(arguments);
        command.env("CHECKPOINT_DISABLE", "1").env("AWS_EC2_METADATA_DISABLED", "true");
        self.output(&mut command).with_context(|| format!("{} {subcommand}", self.engine))
    }

    pub fn output(&self, command: &mut Command) -> Result<String> {
        let output = command.current_dir(self.path()).stdin(Stdio::null()).output();
        let output = output.context("cannot start it; `.ci/engines` installs the engines")?;
        let printed = String::from_utf8(output.stdout)?;
        ensure!(output.status.success(), "{}{printed}", String::from_utf8_lossy(&output.stderr));
        Ok(printed)
    }

    fn run_with(&self, variables: &Value, subcommand: &str, flag: &str) -> Result<String> {
        fs::write(self.path().join("variables.json"), variables.to_string())?;
        self.run(subcommand, &[flag, "-var-file=variables.json"])
    }

    pub fn apply(&self, variables: &Value) -> Result<String> {
        self.run_with(variables, "apply", "-auto-approve")
    }

    pub fn apply_to(&self, target: &str, variables: &Value) -> Result<String> {
        fs::write(self.path().join("variables.json"), variables.to_string())?;
        self.run("apply", &["-auto-approve", "-var-file=variables.json", "-target", target])
    }

    /// The plan as `show -json` gives it.
    pub fn plan(&self, variables: &Value) -> Result<Value> {
        self.run_with(variables, "plan", "-out=saved.plan")?;
        Ok(serde_json::from_str(&self.run("show", &["-json", "saved.plan"])?)?)
    }

    /// The managed instances that a plan would change.
    pub fn planned_changes(&self, variables: &Value) -> Result<BTreeSet<String>> {
        Ok(changes_of(&self.plan(variables)?))
    }

    pub fn state(&self) -> Result<Value> {
        Ok(serde_json::from_slice(&fs::read(self.path().join("terraform.tfstate"))?)?)
    }

    /// Pairs of managed resources, the later one first, as the state records them.
    pub fn order(&self) -> Result<BTreeSet<(String, String)>> {
        let state = self.state()?;
        let managed = || list(&state["resources"]).filter(|each| each["mode"] == "managed");
        let addresses: BTreeSet<String> = managed().map(address).collect();
        let pairs = managed().flat_map(|resource| {
            let instances = list(&resource["instances"]);
            let earlier = instances.flat_map(|instance| list(&instance["dependencies"])).map(text);
            earlier.map(move |earlier| (address(resource), earlier.to_owned()))
        });
        Ok(pairs.filter(|(_, earlier)| addresses.contains(earlier)).collect())
    }
}

pub fn changes_of(plan: &Value) -> BTreeSet<String> {
    let changes = list(&plan["resource_changes"])
        .filter(|each| each["mode"] == "managed" && each["change"]["actions"][0] != "no-op");
    changes.map(|each| text(&each["address"]).to_owned()).collect()
}

fn address(resource: &Value) -> String {
    let parts = ["module", "type", "name"].map(|part| text(&resource[part]));
    without_keys(parts.join(".").trim_start_matches('.'))
}

pub fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn without_keys(address: &str) -> String {
    hcl_deps_config::Address::parse(address).unwrap().without_keys().to_string()
}
