//! Applies many cases in one run of the engine, since starting it costs more than a small case.
//!
//! Each case is a child module of one root. Its part of the state and its files are taken out
//! after every run, so the next run may hold any other mix of cases.

mod layout;
mod messages;
mod step;

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Context, bail};
use hcl_deps_config::Engine;
use serde_json::Value;
use tempfile::TempDir;

use super::case::{Files, data_folder, inside, read_files, write_files};
use crate::differential::engine;
pub use layout::required_inputs;
use messages::Messages;
use step::split_address;
pub use step::{Applied, Deployment, Step, StepResult};

const PROVIDERS: &str = "provider \"local\" {}\nprovider \"null\" {}\nprovider \"random\" {}\n";

/// A run is short and has a core to itself, so collecting garbage, idle threads and the
/// certificates for talking to a provider are a large part of its cost.
const THRIFT: [(&str, &str); 3] =
    [("GOGC", "400"), ("GOMAXPROCS", "1"), ("TF_DISABLE_PLUGIN_TLS", "1")];

pub struct Runner {
    engine: Engine,
    directory: TempDir,
}

impl Runner {
    pub fn new(engine: Engine) -> anyhow::Result<Self> {
        let directory = TempDir::new()?;
        engine::install_providers(engine, directory.path(), PROVIDERS)?;
        Ok(Self { engine, directory })
    }

    /// The outcome of each step, in no particular order. The steps are of different cases, and
    /// either all or none have targets, and all or none only plan.
    pub fn apply<'a>(&self, steps: &[&'a Step]) -> anyhow::Result<Vec<(&'a Step, StepResult)>> {
        if steps.is_empty() {
            return Ok(Vec::new());
        }
        let mut messages = self.run(steps)?;
        if messages.errors.is_empty() {
            return self.collect(steps, messages);
        }
        // One error stops the whole plan from being applied, so the rest run again.
        let (mut outcomes, mut rest) = (Vec::new(), Vec::new());
        for &step in steps {
            match messages.errors.remove(&Some(step.seed)) {
                Some(error) => outcomes.push((step, Err(error))),
                None => rest.push(step),
            }
        }
        match (outcomes.is_empty(), steps) {
            (false, _) => outcomes.extend(self.apply(&rest)?),
            (true, [only]) => {
                // An error that names no case may be the machine's, and must not be cached.
                bail!("seed {}: {:?}", only.seed, messages.errors.into_values().collect::<Vec<_>>())
            }
            (true, _) => {
                for half in steps.chunks(steps.len().div_ceil(2)) {
                    outcomes.extend(self.apply(half)?);
                }
            }
        }
        Ok(outcomes)
    }

    fn run(&self, steps: &[&Step]) -> anyhow::Result<Messages> {
        let directory = self.directory.path();
        engine::clear(directory)?;
        write_files(directory, &layout::files(steps))?;
        let arguments: &[&str] = match steps.iter().any(|step| step.only_plans) {
            true => &["plan", "-json", "-lock=false"],
            false => &["apply", "-json", "-auto-approve", "-lock=false", "-backup=-"],
        };
        let mut command = engine::command(self.engine, directory, arguments);
        for step in steps {
            let flag = |target| format!("-target=module.{}.{target}", step.call());
            command.args(step.targets.iter().map(flag));
        }
        let output = command.envs(THRIFT).output()?;
        let mut messages = Messages::parse(&String::from_utf8_lossy(&output.stdout));
        if !output.status.success() && messages.errors.is_empty() {
            let complaint = String::from_utf8_lossy(&output.stderr);
            messages.errors.insert(None, format!("{}: {complaint}", output.status));
        }
        Ok(messages)
    }

    fn collect<'a>(
        &self,
        steps: &[&'a Step],
        mut messages: Messages,
    ) -> anyhow::Result<Vec<(&'a Step, StepResult)>> {
        let directory = self.directory.path();
        let state: Value = serde_json::from_slice(&fs::read(directory.join(layout::STATE_FILE))?)?;
        let entries = state["resources"].as_array().context("the state lists no resources")?;
        let seed_of = |entry: &Value| Some(split_address(entry["module"].as_str()?)?.0);
        let outcome = |&step: &&'a Step| {
            let own = entries.iter().filter(|entry| seed_of(entry) == Some(step.seed));
            let folder = data_folder(step.seed);
            let files = inside(&folder, read_files(&directory.join(&folder))?);
            let deployment = Deployment { resources: own.cloned().collect(), files };
            let changes = messages.changes.remove(&step.seed).unwrap_or_default();
            let deferred = messages.deferred.remove(&step.seed).unwrap_or_default();
            Ok((step, Ok(Applied { changes, deferred, deployment })))
        };
        steps.iter().map(outcome).collect()
    }

    /// The texts among `files` that `fmt` would change. It passes over those that do not parse,
    /// which fail every apply.
    pub fn unformatted<'a>(
        &self,
        files: impl Iterator<Item = &'a Files>,
    ) -> anyhow::Result<BTreeSet<&'a str>> {
        let code = files.flatten().filter(|(path, _)| path.ends_with(".tf"));
        let texts: BTreeSet<&str> = code.map(|(_, text)| text.as_str()).collect();
        let folder = TempDir::new()?;
        for (number, text) in texts.iter().enumerate() {
            fs::write(folder.path().join(format!("{number}.tf")), text)?;
        }
        let output = engine::output(self.engine, folder.path(), &["fmt", "-check"])?;
        let listed = String::from_utf8(output.stdout)?;
        let numbers = listed.lines().filter_map(|name| name.strip_suffix(".tf")?.parse().ok());
        Ok(numbers.filter_map(|number| texts.iter().nth(number).copied()).collect())
    }
}
