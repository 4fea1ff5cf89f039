//! A forecast for many Terragrunt units of one module, against Terragrunt's own commands.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, ensure};

use crate::cold::{in_turns, run_once};
use crate::measure::{Cost, cost_of, milliseconds, row};
use crate::{deployments, repository};

const EDITS: [(&str, &str, &str); 2] =
    [("one resource", "index = 55", "index = 0"), ("every resource", "\"first\"", "\"second\"")];

pub fn run(count: usize, with_plans: bool) -> anyhow::Result<()> {
    let folder = tempfile::TempDir::with_prefix("hcl-deps-")?;
    let (dir, module) = (folder.path(), folder.path().join("module/main.tf"));
    let text = write(dir, count)?;
    let terragrunt = |line: &str| {
        let mut command = Command::new("terragrunt");
        command.args(line.split(' ')).current_dir(dir.join("live")).env("CHECKPOINT_DISABLE", "1");
        let cost = cost_of(&mut command).context("cannot start terragrunt")?;
        ensure!(cost.status == Some(0), "`terragrunt {line}` failed");
        Ok(cost)
    };
    let mut forecasts = Vec::<(&str, Cost)>::new();
    for (name, old, new) in EDITS {
        fs::write(&module, text.replace(old, new))?;
        let [ours, list] = in_turns([&|| run_once("impact", dir), &|| terragrunt("find --dag")])?;
        let (ratio, cpu) = (ours.cpu.div_duration_f64(list.cpu), milliseconds(ours.cpu));
        let figure =
            format!("{cpu} of CPU: {ratio:.2} times `find --dag`, {}", milliseconds(list.cpu));
        row(&format!("impact, {name}"), figure);
        forecasts.push((name, ours));
    }
    if with_plans {
        let plans = terragrunt("run --all --non-interactive --parallelism 4 plan")?;
        for (name, ours) in forecasts {
            let ratio = plans.cpu.div_duration_f64(ours.cpu);
            row("run --all plan", format!("{ratio:.0} times the CPU of the forecast for {name}"));
        }
    }
    Ok(())
}

/// Chains of five units, each of which reads the one before. Gives the text of the module.
fn write(dir: &Path, count: usize) -> anyhow::Result<String> {
    let module = deployments::module() + "output \"id\" { value = terraform_data.r9.id }\n";
    let unit = |index: usize| {
        let own = "include { path = find_in_parent_folders(\"root.hcl\") }\n\
                   terraform { source = \"../../module\" }\n";
        let reads = (!index.is_multiple_of(5)).then(|| {
            format!(
                "dependency \"up\" {{\n  config_path = \"../u{}\"\n  mock_outputs = {{ id = \"mock\" }}\n}}\n\
                 inputs = {{ upstream = dependency.up.outputs.id }}\n",
                index - 1
            )
        });
        (format!("live/u{index}/terragrunt.hcl"), own.to_owned() + &reads.unwrap_or_default())
    };
    let root = "inputs = { name = path_relative_to_include() }\n";
    let shared = [("module/main.tf", &*module), ("live/root.hcl", root)];
    for (name, text) in (0..count).map(unit).chain(shared.map(|it| (it.0.into(), it.1.into()))) {
        fs::create_dir_all(dir.join(&name).with_file_name(""))?;
        fs::write(dir.join(name), text)?;
    }
    repository::commit(dir)?;
    Ok(module)
}
