//! What one engine has said about each step, kept on disk so that a repeated run pays only for
//! what changed.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use super::batch::{Runner, Step, StepResult};

/// Raise this when a batch is run or read in a new way, since a step's fingerprint stays the same.
const FORMAT: u32 = 2;

pub struct Answers {
    folder: PathBuf,
    known: HashMap<u64, StepResult>,
}

/// A step that must be answered before a case can be judged any further.
pub struct Unanswered(pub Box<Step>);

impl Answers {
    pub fn new(version: &str) -> anyhow::Result<Self> {
        let folder = crate::repository_root().join(format!("target/rewrites/{FORMAT}/{version}"));
        fs::create_dir_all(&folder)?;
        Ok(Self { folder, known: HashMap::new() })
    }

    pub fn outcome(&mut self, step: Step) -> Result<StepResult, Unanswered> {
        let key = step.fingerprint();
        if !self.known.contains_key(&key) {
            let kept = fs::read(self.path(key)).ok();
            let kept = kept.and_then(|bytes| serde_json::from_slice(&bytes).ok());
            self.known.insert(key, kept.ok_or_else(|| Unanswered(Box::new(step)))?);
        }
        Ok(self.known[&key].clone())
    }

    /// Answers some of `steps` in one batch. A run with `-target` can hold no others, so those go
    /// first, and their cases then rejoin the rest.
    pub fn ask(&mut self, runner: &Runner, steps: &[Step]) -> anyhow::Result<()> {
        let (targeted, whole): (Vec<_>, Vec<_>) = steps.iter().partition(|s| !s.targets.is_empty());
        for (step, outcome) in runner.apply(if targeted.is_empty() { &whole } else { &targeted })? {
            let key = step.fingerprint();
            fs::write(self.path(key), serde_json::to_vec(&outcome)?)?;
            self.known.insert(key, outcome);
        }
        Ok(())
    }

    fn path(&self, key: u64) -> PathBuf {
        self.folder.join(format!("{key:016x}.json"))
    }
}
