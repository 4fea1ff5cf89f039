//! Each rewrite in `tests/cases/fix` must work from nothing, change nothing when it is adopted,
//! isolate the protected instances from an unrelated change, and keep all order.
//!
//! `CASE=text` runs only the cases with that text in their names.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::deployment::{Deployment, Files, changes_of, list, read_files, text};
use crate::{harm, moto};

#[test]
fn terraform_accepts_every_rewrite() {
    judge_all("terraform");
}

#[test]
fn opentofu_accepts_every_rewrite() {
    judge_all("tofu");
}

fn judge_all(engine: &'static str) {
    let wanted = env::var("CASE").unwrap_or_default();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases/fix");
    let all = fs::read_dir(&folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<String> = all.filter(|name| name.contains(&wanted)).collect();
    assert!(!names.is_empty(), "no case is named like {wanted:?}");
    names.sort();
    let mut failures = Vec::new();
    for name in names {
        // OpenTofu has no actions.
        if engine == "tofu" && name.starts_with("action-") {
            continue;
        }
        match Case::read(engine, &folder.join(&name)).and_then(|case| case.judge()) {
            Ok(()) => println!("{engine}: {name}: ok"),
            Err(error) => failures.push(format!("{engine}: {name}: {error:#}")),
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

pub struct Case {
    pub engine: &'static str,
    pub expected: Value,
    pub before: Files,
}

impl Case {
    fn read(engine: &'static str, folder: &Path) -> Result<Self> {
        let expected = serde_json::from_slice(&fs::read(folder.join("expected.json"))?)?;
        Ok(Self { engine, expected, before: read_files(&folder.join("before"))? })
    }

    pub fn judge(&self) -> Result<()> {
        let fresh = Deployment::new(self.engine, &self.before)?;
        let mut steps = self.rewrite(&fresh)?;
        let after = steps.pop().context("a rewrite has a step")?;
        if self.expected["fixable"] == false {
            ensure!(after == self.before, "a configuration without a sound rewrite was edited");
            return Ok(());
        }
        if after == self.before {
            ensure!(self.expected["may_refuse"] == true, "nothing was rewritten");
            return Ok(());
        }
        fresh.run("fmt", &["-check", "-recursive"]).context("the result is not formatted")?;

        let _turn = self.needs_moto().then(|| moto::take_turn(self.engine));
        let old_order = self.adopt(steps.first(), &after)?;
        self.start(&fresh, None).context("first apply")?;
        let new_order = fresh.order()?;
        let lost: Vec<_> = old_order.difference(&new_order).collect();
        ensure!(lost.is_empty(), "order: lost {lost:?}");

        let other = &self.expected["still_passes"];
        for command in other["command"].as_str().iter().flat_map(|last| ["init", last]) {
            let program = other["engine"].as_str().unwrap_or(self.engine);
            let mut run = Command::new(program);
            run.arg(command).env("TG_TF_PATH", self.engine).stdin(Stdio::null());
            let output = run.current_dir(fresh.path().join(text(&other["in"]))).output()?;
            let complaint = String::from_utf8_lossy(&output.stderr);
            ensure!(output.status.success(), "another user of the code: {complaint}");
        }
        Ok(())
    }

    /// The files after each step.
    fn rewrite(&self, deployment: &Deployment) -> Result<Vec<Files>> {
        let mut flags = vec![self.expected["path"].as_str().unwrap_or("."), "--unsafe"];
        flags.extend(list(&self.expected["read_only"]).flat_map(|it| ["--read-only", text(it)]));
        let mut forms =
            Vec::from_iter(list(&self.expected["forms"]).map(|it| vec!["--form", text(it)]));
        forms.resize(forms.len().max(1), Vec::new());
        let step = |form: Vec<&str>| {
            deployment.fix(&[flags.clone(), form].concat())?;
            read_files(deployment.path())
        };
        forms.into_iter().map(step).collect()
    }

    /// Brings the rewrite to a deployment of the original, whose order it returns.
    fn adopt(
        &self,
        first_step: Option<&Files>,
        after: &Files,
    ) -> Result<BTreeSet<(String, String)>> {
        let (initial, changed) = (self.variables("initial_vars")?, self.variables("changed_vars")?);
        let protected: BTreeSet<String> =
            list(&self.expected["protected"]).map(|each| text(each).to_owned()).collect();
        let live = Deployment::new(self.engine, &self.before)?;
        let target = self.expected["first_target"].as_str();
        self.start(&live, target).context("the original")?;
        let order = live.order()?;
        match live.plan(&changed) {
            Err(error) => ensure!(target.is_some(), "the original fails: {error:#}"),
            Ok(_) if protected.is_empty() => {}
            Ok(spoilt) => {
                let spared = &protected - &changes_of(&spoilt);
                ensure!(spared.is_empty(), "the original shows no fault in {spared:?}");
                harm::judge_plan(&live, &spoilt).context("the harm")?;
            }
        }

        if let Some(files) = first_step {
            live.write(files)?;
            let changes = live.planned_changes(&initial)?;
            let only_gates = changes.iter().all(|address| address.contains("_ready"));
            ensure!(only_gates, "adoption: the first step changes {changes:?}");
            live.run("apply", &["saved.plan"]).context("the first step")?;
        }
        live.write(after)?;
        let changes = live.planned_changes(&initial)?;
        ensure!(changes.is_empty(), "adoption: the rewrite itself changes {changes:?}");
        let changes = live.planned_changes(&changed)?;
        let touched: Vec<_> = changes.intersection(&protected).collect();
        ensure!(touched.is_empty(), "isolation: an unrelated change still touches {touched:?}");
        live.run("apply", &["saved.plan"]).context("the unrelated change")?;
        if self.expected["renamed_vars"].is_object() {
            live.apply(&self.variables("renamed_vars")?).context("the rename")?;
        }
        Ok(order)
    }

    /// A first apply, from nothing.
    fn start(&self, deployment: &Deployment, first_target: Option<&str>) -> Result<()> {
        if self.needs_moto() {
            moto::reset(self.engine)?;
        }
        deployment.init()?;
        let initial = self.variables("initial_vars")?;
        first_target.map(|target| deployment.apply_to(target, &initial)).transpose()?;
        deployment.apply(&initial).map(drop)
    }

    fn needs_moto(&self) -> bool {
        self.expected["needs"] == "moto"
    }

    fn variables(&self, set: &str) -> Result<Value> {
        let mut variables = self.expected[set].clone();
        if let Some(name) = self.expected["endpoint_var"].as_str() {
            variables[name] = moto::url(self.engine)?.into();
        }
        Ok(variables)
    }
}
