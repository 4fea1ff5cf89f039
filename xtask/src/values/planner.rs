//! Has an engine plan many expressions at once, each as an output of the module in `root`.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, ensure};
use hcl_deps_config::Engine;
use serde_json::Value as Json;
use tempfile::TempDir;

use super::Case;
use crate::differential::engine;

/// Names, headers and footers. After its header, each file has one line for each case.
const FILES: [(&str, &str, &str); 4] = [
    ("outputs.tf", "", ""),
    ("call.tf", "module \"typed\" {\nsource = \"./typed\"\n", "}\n"),
    ("typed/variables.tf", "", ""),
    ("typed/outputs.tf", "", ""),
];

/// A value as `show -json` gives it.
pub struct Planned {
    pub known: Json,
    /// Has the structure of the value, with `true` for each unknown part.
    pub unknown: Json,
}

pub struct Planner {
    pub engine: Engine,
    directory: TempDir,
}

pub fn output_name(index: usize) -> String {
    format!("case_{index}")
}

fn copy_folder(from: &Path, to: &Path) -> anyhow::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        match entry.file_type()?.is_dir() {
            true => copy_folder(&entry.path(), &to.join(entry.file_name()))?,
            false => _ = fs::copy(entry.path(), to.join(entry.file_name()))?,
        }
    }
    Ok(())
}

impl Planner {
    pub fn new(engine: Engine) -> anyhow::Result<Self> {
        let planner = Self { engine, directory: TempDir::new()? };
        copy_folder(&crate::repository_root().join("xtask/src/values/root"), planner.directory())?;
        fs::create_dir(planner.directory().join("typed"))?;
        planner.write(&[], &BTreeSet::new())?;
        engine::demand(engine, planner.directory(), &["init", "-input=false"])?;
        Ok(planner)
    }

    pub fn directory(&self) -> &Path {
        self.directory.path()
    }

    /// An expression that is an error is put in a `try`, and judged so. `None` for a case that
    /// fails even then, as when its value does not fit its constraint.
    pub fn plan(&self, cases: &mut [Case]) -> anyhow::Result<Vec<Option<Planned>>> {
        let (mut tried, mut refused) = (BTreeSet::new(), BTreeSet::new());
        loop {
            self.write(cases, &refused)?;
            let Some(failures) = self.failures()? else {
                refused.insert(self.first_crash(cases, &refused)?);
                continue;
            };
            if failures.is_empty() {
                break;
            }
            for index in failures {
                if tried.insert(index) {
                    cases[index].expression =
                        format!("try({}, \"failed\")", cases[index].expression);
                } else {
                    ensure!(refused.insert(index), "an output fails although it is left out");
                }
            }
        }
        let plan = engine::demand(self.engine, self.directory(), &["show", "-json", "plan"])?;
        let mut plan: Json = serde_json::from_str(&plan)?;
        let planned = |index| {
            let change = &mut plan["output_changes"][output_name(index)];
            let (known, unknown) = (change["after"].take(), change["after_unknown"].take());
            (!refused.contains(&index)).then_some(Planned { known, unknown })
        };
        Ok((0..cases.len()).map(planned).collect())
    }

    /// A crash names no case, so this halves the cases until it has the first that causes one.
    fn first_crash(&self, cases: &[Case], refused: &BTreeSet<usize>) -> anyhow::Result<usize> {
        let (mut harmless, mut crashing) = (0, cases.len());
        while crashing - harmless > 1 {
            let middle = harmless.midpoint(crashing);
            self.write(&cases[..middle], refused)?;
            if self.failures()?.is_some() { harmless = middle } else { crashing = middle }
        }
        ensure!(!refused.contains(&harmless), "the engine crashes on a case that is left out");
        Ok(harmless)
    }

    fn write(&self, cases: &[Case], refused: &BTreeSet<usize>) -> anyhow::Result<()> {
        let lines = |(index, Case { expression, constraint }): (usize, &Case)| {
            let name = output_name(index);
            let output = |value: &str| format!("output \"{name}\" {{ value = {value} }}");
            match constraint {
                _ if refused.contains(&index) => vec![output("null")],
                None => vec![output(expression)],
                Some(constraint) => vec![
                    output(&format!("module.typed.{name}")),
                    format!("{name} = {expression}"),
                    format!("variable \"{name}\" {{ type = {constraint} }}"),
                    output(&format!("var.{name}")),
                ],
            }
        };
        let lines = Vec::from_iter(cases.iter().enumerate().map(lines));
        for (file, (name, header, footer)) in FILES.into_iter().enumerate() {
            let line = |own: &Vec<String>| own.get(file).cloned().unwrap_or_default() + "\n";
            let body: String = lines.iter().map(line).collect();
            fs::write(self.directory().join(name), [header, &body, footer].concat())?;
        }
        Ok(())
    }

    /// Plans, and gives the cases for which the engine reports an error; `None` if it crashes.
    fn failures(&self) -> anyhow::Result<Option<BTreeSet<usize>>> {
        let arguments = [engine::PLAN, &["-json", "-out=plan"]].concat();
        let output = engine::output(self.engine, self.directory(), &arguments)?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        if complaint.contains(" CRASH !") {
            return Ok(None);
        }
        let mut failures = BTreeSet::new();
        for line in String::from_utf8(output.stdout)?.lines() {
            let diagnostic = serde_json::from_str::<Json>(line)?["diagnostic"].take();
            if diagnostic["severity"] == "error" {
                let index =
                    case_at(&diagnostic["range"]).or_else(|| case_in(&diagnostic["detail"]));
                failures.insert(index.with_context(|| format!("the plan failed: {diagnostic}"))?);
            }
        }
        ensure!(output.status.success() || !failures.is_empty(), "the plan failed: {complaint}");
        Ok(Some(failures))
    }
}

fn case_at(range: &Json) -> Option<usize> {
    let (_, header, _) = FILES.into_iter().find(|file| range["filename"] == file.0)?;
    (range["start"]["line"].as_u64()? as usize).checked_sub(1 + header.lines().count())
}

/// A value that a plan file cannot hold, such as `1 / 0`, is reported by name and without a place.
fn case_in(detail: &Json) -> Option<usize> {
    detail.as_str()?.split_once("\"case_")?.1.split_once('"')?.0.parse().ok()
}
