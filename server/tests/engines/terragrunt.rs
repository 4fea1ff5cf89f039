//! Units, their edges and their merged inputs must be Terragrunt's own, on generated repositories.
//!
//! We never print a value. So each unit is rewritten with the inputs that Terragrunt renders for it,
//! as literals, and `impact` must find every one of them equal.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};

use crate::deployment::{Deployment, ENGINES, Files, list, text};
use crate::git::{commit, git};

const REPOSITORIES: u8 = 12;
const INPUTS: [&str; 5] = ["name", "size", "zones", "tags", "nested"];
const ANYWHERE: [&str; 7] = [
    "path_relative_to_include()",
    "basename(get_terragrunt_dir())",
    "get_path_from_repo_root()",
    "get_path_to_repo_root()",
    r#"read_terragrunt_config(find_in_parent_folders("env.hcl")).locals.stage"#,
    r#"try(yamldecode(file(find_in_parent_folders("absent.yaml"))).a, "none")"#,
    r#"yamldecode(file(find_in_parent_folders("data.yaml"))).owner"#,
];

struct Generator(TestRng);

impl Generator {
    fn below(&mut self, end: usize) -> usize {
        self.0.next_u32() as usize % end
    }

    fn pick<'a>(&mut self, all: &[&'a str]) -> &'a str {
        all[self.below(all.len())]
    }

    /// `own` are further texts that the file can compute.
    fn inputs(&mut self, own: &[&str]) -> String {
        let mut all = String::new();
        for name in INPUTS {
            let word = self.pick(&[&ANYWHERE, own].concat());
            let (key, number) = (self.pick(&["a", "b", "c"]), self.below(9));
            let value = match name {
                _ if self.below(3) == 0 => continue,
                "name" => word.to_owned(),
                "size" => number.to_string(),
                "zones" => format!("[{word}, \"z{number}\"]"),
                "tags" => format!("{{ {key} = {word}, n{number} = true }}"),
                _ => format!("{{ deep = {{ {key} = [{number}], word = {word} }} }}"),
            };
            all += &format!("  {name} = {value}\n");
        }
        self.pick(&["inputs = {\nALL}\n", "inputs = merge({}, {\nALL})\n"]).replace("ALL", &all)
    }

    fn unit(&mut self, index: usize) -> String {
        let mut unit =
            "terraform { source = \"../../../module\" }\nlocals { own = \"unit\" }\n".to_owned();
        for label in ["root", "common"] {
            let strategy = self.pick(&["shallow", "deep", "deep", "no_merge"]);
            unit += &format!(
                "include \"{label}\" {{\n  path = find_in_parent_folders(\"{label}.hcl\")\n  \
                 expose = true\n  merge_strategy = \"{strategy}\"\n}}\n"
            );
        }
        let mut own = vec!["local.own", "include.root.locals.own", "include.common.locals.own"];
        if index > 0 {
            let (up, other) = (self.below(index), self.below(index));
            let switch = self.pick(&["skip_outputs = true", "enabled = false"]);
            unit += &format!(
                "dependency \"up\" {{\n  config_path = \"../u{up}\"\n  {switch}\n  \
                 mock_outputs = {{ id = \"mock\" }}\n}}\n"
            );
            own.push("dependency.up.outputs.id");
            if self.below(2) == 0 {
                unit += &format!("dependencies {{ paths = [\"../u{other}\"] }}\n");
            }
        }
        // With two includes these need a label.
        let inputs = self.inputs(&own);
        unit + &inputs.replace("path_relative_to_include()", "path_relative_to_include(\"root\")")
    }

    fn repository(&mut self) -> Files {
        let block = |name| {
            format!(
                "variable \"{name}\" {{ default = \"unset\" }}\n\
                 resource \"terraform_data\" \"{name}\" {{ triggers_replace = var.{name} }}\n"
            )
        };
        let mut files = vec![
            ("module/main.tf".to_owned(), INPUTS.map(block).concat()),
            ("data.yaml".to_owned(), "owner: platform\n".to_owned()),
        ];
        for (path, own) in [("root.hcl", "root"), ("live/common.hcl", "common")] {
            let locals = format!("locals {{ own = \"{own}\" }}\n");
            files.push((path.to_owned(), locals + &self.inputs(&["local.own"])));
        }
        for stage in ["dev", "prod"] {
            files.push((
                format!("live/{stage}/env.hcl"),
                format!("locals {{ stage = \"{stage}\" }}\n"),
            ));
            let units = 0..2 + self.below(3);
            files.extend(
                units.map(|it| (format!("live/{stage}/u{it}/terragrunt.hcl"), self.unit(it))),
            );
        }
        let block = |kind: &str, name: &str, source: &str, flag: &str| {
            format!(
                "{kind} \"{name}\" {{\n  source = \"{source}\"\n  path = \"{name}\"\n  {flag}\n}}\n"
            )
        };
        let flag = self.pick(&["", "no_dot_terragrunt_stack = true"]);
        let pair = ["first", "second"]
            .map(|it| block("unit", it, &format!("${{get_repo_root()}}/catalog/{it}"), flag));
        let source = "terraform { source = \"${get_repo_root()}/module\" }\n";
        files.extend([
            (
                "live/stack/terragrunt.stack.hcl".to_owned(),
                pair.concat() + &block("stack", "inner", "../../catalog/pair", ""),
            ),
            ("catalog/pair/terragrunt.stack.hcl".to_owned(), pair.concat()),
            ("catalog/first/terragrunt.hcl".to_owned(), source.to_owned()),
            (
                "catalog/second/terragrunt.hcl".to_owned(),
                format!("{source}dependencies {{ paths = [\"../first\"] }}\n"),
            ),
        ]);
        files.into_iter().map(|(name, text)| (name.into(), text.into())).collect()
    }
}

fn terragrunt(work: &Deployment, folder: &str, line: &str) -> Result<String> {
    let mut command = Command::new("terragrunt");
    command.args(line.split(' ')).arg("--working-dir").arg(work.path().join(folder));
    work.output(command.env("CHECKPOINT_DISABLE", "1").env("TG_NON_INTERACTIVE", "true"))
}

fn edges(all: &Value, name: &str, reads: &str, prefix: &str) -> BTreeMap<String, BTreeSet<String>> {
    let path = |it: &Value| format!("{prefix}{}", text(it));
    let units = list(all).filter(|it| it["type"] != "stack");
    units.map(|it| (path(&it[name]), list(&it[reads]).map(path).collect())).collect()
}

fn shown(files: &Files) -> String {
    let one = |(name, text): (&PathBuf, &Vec<u8>)| {
        format!("#- {}\n{}", name.display(), String::from_utf8_lossy(text))
    };
    Vec::from_iter(files.iter().map(one)).concat()
}

fn agrees(seed: u8) -> Result<()> {
    let files = Generator(TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32])).repository();
    let work = Deployment::new("tofu", &files)?;
    commit(work.path());
    let ours = edges(&work.ask(&["deployments"])?["deployments"], "root", "reads", "");
    terragrunt(&work, "live/stack", "stack generate")?;
    let found =
        serde_json::from_str(&terragrunt(&work, "live", "find --dag --dependencies --json")?)?;
    let theirs = edges(&found, "path", "dependencies", "live/");
    ensure!(ours == theirs, "seed {seed}:\nours {ours:#?}\ntheirs {theirs:#?}");

    // As the manual hands the list of roots to Terragrunt.
    std::fs::write(work.path().join("changed-units"), "./live/dev/u1\n./live/prod/u0\n")?;
    let chosen = terragrunt(&work, "", "find --filters-file changed-units")?;
    ensure!(chosen == "live/dev/u1\nlive/prod/u0\n", "{chosen}");

    let mut rendered = BTreeMap::new();
    for unit in theirs.keys().filter(|it| !it.starts_with("live/stack")) {
        let all: Value = serde_json::from_str(&terragrunt(&work, unit, "render --json")?)?;
        rendered.insert(unit, all["inputs"].as_object().cloned().unwrap_or_default());
    }
    git(work.path(), "clean -dfxq");
    // The second round shows that a difference would have been told.
    for spoilt in [None, Some(INPUTS[usize::from(seed) % INPUTS.len()])] {
        for (unit, inputs) in &mut rendered {
            inputs.extend(spoilt.map(|it| (it.to_owned(), json!("other"))));
            let flat = format!(
                "terraform {{ source = \"../../../module\" }}\ninputs = {}\n",
                json!(inputs)
            );
            std::fs::write(work.path().join(unit).join("terragrunt.hcl"), flat)?;
        }
        let report = work.ask(&["impact", "--fail-on", "never"])?;
        let told = list(&report["roots"]).flat_map(|root| {
            let one = |it: &Value| {
                format!("{} {} {}", text(&root["root"]), text(&it["address"]), it["certain"])
            };
            Vec::from_iter(list(&root["replaced"]).map(one))
        });
        let wanted =
            rendered.keys().filter_map(|it| Some(format!("{it} terraform_data.{} true", spoilt?)));
        let (told, wanted) = (BTreeSet::from_iter(told), BTreeSet::from_iter(wanted));
        ensure!(
            told == wanted,
            "seed {seed}: {told:#?}\nnot {wanted:#?}\n{rendered:?}\n{}",
            shown(&files)
        );
        let is_listed = |it: &Value| it["needs_plan"] == true;
        ensure!(
            spoilt.is_some() || !list(&report["roots"]).any(is_listed),
            "seed {seed}: {report:#}"
        );
    }
    Ok(())
}

#[test]
fn units_edges_and_inputs_are_terragrunts_own() -> Result<()> {
    (0..REPOSITORIES).try_for_each(agrees)
}

#[test]
fn get_fetches_both_sources_of_a_unit_and_runs_none_of_its_commands() -> Result<()> {
    let file = |name: &str, text: String| Files::from([(name.into(), text.into())]);
    let origin = Deployment::new("tofu", &Files::new())?;
    for tag in ["v1", "v2"] {
        let resource = format!(
            "resource \"terraform_data\" \"db\" {{ triggers_replace = [var.size, \"{tag}\"] }}"
        );
        origin.write(&file("db/main.tf", format!("variable \"size\" {{}}\n{resource}\n")))?;
        commit(origin.path());
        git(origin.path(), &format!("tag {tag}"));
    }
    let unit = |tag: &str| {
        let source = format!("git::file://{}//db?ref={tag}", origin.path().display());
        let hook = "before_hook \"a\" {\n  commands = [\"init\", \"get\"]\n  execute = [\"touch\", \"ran\"]\n}";
        let rest = "locals { a = run_cmd(\"touch\", \"ran\") }\ninputs = { size = 1 }";
        file("terragrunt.hcl", format!("terraform {{\nsource = {source:?}\n{hook}\n}}\n{rest}\n"))
    };
    for engine in ENGINES {
        let (work, home) = (Deployment::new(engine, &unit("v1"))?, tempfile::tempdir()?);
        commit(work.path());
        work.write(&unit("v2"))?;
        let run = |line| work.with_cache(home.path(), line);
        ensure!(run("impact --list-roots")? == ".\n");
        run("get --since HEAD")?;
        let told = run("impact --fail-on never")?;
        ensure!(told.contains("terraform_data.db will be replaced"), "{told}");
        ensure!(!work.path().join("ran").exists());
    }
    Ok(())
}

#[test]
fn get_follows_a_branch_that_has_moved() -> Result<()> {
    let file = |name: &str, text: &str| Files::from([(name.into(), text.into())]);
    for engine in ENGINES {
        let origin = Deployment::new(engine, &file("main.tf", "locals {}\n"))?;
        commit(origin.path());
        let unit =
            format!("terraform {{ source = \"git::file://{}\" }}\n", origin.path().display());
        let (work, home) =
            (Deployment::new(engine, &file("terragrunt.hcl", &unit))?, tempfile::tempdir()?);
        work.with_cache(home.path(), "get")?;
        origin.write(&file("main.tf", "variable \"size\" {}\n"))?;
        commit(origin.path());
        work.with_cache(home.path(), "get")?;
        let told = work.with_cache(home.path(), "check --all --fail-on never")?;
        ensure!(told.contains("missing-input"), "{told}");
    }
    Ok(())
}

#[test]
fn get_fetches_a_stacks_template_and_then_its_module() -> Result<()> {
    let files =
        |all: &[(&str, &str)]| Files::from_iter(all.iter().map(|it| (it.0.into(), it.1.into())));
    let origin = Deployment::new("tofu", &Files::new())?;
    let source = |folder| format!("source = \"git::file://{}//{folder}\"", origin.path().display());
    let template =
        format!("terraform {{ {} }}\ninputs = {{ size = values.size }}\n", source("module"));
    let module = "variable \"size\" {}\nresource \"terraform_data\" \"db\" { triggers_replace = var.size }\n";
    origin.write(&files(&[("unit/terragrunt.hcl", &template), ("module/main.tf", module)]))?;
    commit(origin.path());
    let stack = |size: u8| {
        let text = format!(
            "unit \"db\" {{\n{}\npath = \"db\"\nvalues = {{ size = {size} }}\n}}\n",
            source("unit")
        );
        files(&[("terragrunt.stack.hcl", &text)])
    };
    for engine in ENGINES {
        let (work, home) = (Deployment::new(engine, &stack(1))?, tempfile::tempdir()?);
        commit(work.path());
        work.write(&stack(2))?;
        let run = |line| work.with_cache(home.path(), line);
        ensure!(run("impact --list-roots")? == ".terragrunt-stack/db\n");
        run("get")?;
        let told = run("impact --fail-on never")?;
        ensure!(told.contains("terraform_data.db will be replaced"), "{told}");
    }
    Ok(())
}
