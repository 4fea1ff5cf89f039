//! No false all-clear: after any edit to any file, a root that `impact` does not list has only empty
//! plans. The edits are generated from `account.txt`, a repository with each kind of file.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::deployment::{Deployment, Files, list, read_files};
use crate::git::commit;

/// In the order of applying: each root, workspace and flags. No file shows the last flag of `prod`.
const DEPLOYMENTS: [(&str, &str, &str); 5] = [
    ("net", "dev", "-var-file=../config/common.tfvars -var-file=../config/dev.tfvars"),
    (
        "net",
        "prod",
        "-var-file=../config/common.tfvars -var-file=../config/prod.tfvars -var=replica=true",
    ),
    ("app", "default", ""),
    (".jobs", "day", ""),
    (".jobs", "night", ""),
];

fn repository() -> Files {
    let files = include_str!("account.txt").split("#- ").filter_map(|it| it.split_once('\n'));
    files.map(|(name, text)| (name.into(), text.into())).collect()
}

/// A file with its new text, or without one if it is deleted. Each line is dropped, and gets another
/// value; each file is deleted, and gets a copy beside it.
fn edits() -> Vec<(PathBuf, Option<String>)> {
    let mut edits = Vec::new();
    for (path, bytes) in repository() {
        let text = String::from_utf8(bytes).unwrap();
        let lines = Vec::from_iter(text.lines());
        for (index, line) in
            lines.iter().enumerate().filter(|it| !it.1.ends_with(['{', '}']) || it.1.contains('$'))
        {
            let other = line.replace('1', "2").replace("= 3", "= 4").replace("false", "true");
            for new in [other.as_str(), ""].into_iter().filter(|new| new != line) {
                let text = [&lines[..index], &[new], &lines[index + 1..]].concat().join("\n");
                edits.push((path.clone(), Some(text + "\n")));
            }
        }
        let copy = path.with_file_name(format!("copy-{}", path.file_name().unwrap().display()));
        edits.extend([(copy, Some(text)), (path, None)]);
    }
    edits
}

fn run(
    work: &Deployment,
    (root, workspace, flags): (&str, &str, &str),
    words: &[&str],
) -> Result<String> {
    fs::create_dir_all(work.path().join(root).join(".terraform"))?;
    fs::write(work.path().join(root).join(".terraform/environment"), workspace)?;
    let flags = words[1..].iter().copied().chain(["-input=false"]).chain(flags.split_whitespace());
    work.run_in(root, words[0], &Vec::from_iter(flags))
}

fn unlisted_roots_have_empty_plans(engine: &'static str) -> Result<()> {
    let work = Deployment::new(engine, &repository())?;
    fs::write(work.path().join(".gitignore"), "*.tfstate*\n*.zip\n.terraform*\n")?;
    for deployment @ (root, workspace, _) in DEPLOYMENTS {
        work.run_in(root, "init", &[])?;
        fs::create_dir_all(work.path().join(root).join("terraform.tfstate.d").join(workspace))?;
        run(&work, deployment, &["apply", "-auto-approve"])?;
    }
    commit(work.path());
    let mut applied = read_files(work.path())?;
    applied
        .retain(|path, _| !path.starts_with(".git") && !path.iter().any(|it| it == ".terraform"));

    let (mut plans, mut faults) = (0, Vec::new());
    for (path, text) in edits().into_iter() {
        match &text {
            Some(text) => fs::write(work.path().join(&path), text)?,
            None => fs::remove_file(work.path().join(&path))?,
        }
        let answer = work.ask(&["impact", "--fail-on", "never"])?;
        let is_listed = |root| {
            list(&answer["roots"]).any(|it: &Value| it["root"] == root && it["needs_plan"] == true)
        };
        // A plan shows what a reader does only once its producer is applied, if it can be.
        if is_listed("net") && !is_listed("app") {
            run(&work, DEPLOYMENTS[1], &["apply", "-auto-approve"]).ok();
        }
        let is_unreached = |root| {
            path.starts_with(".jobs") != (root == ".jobs")
                || (root == "net" && path.starts_with("app"))
        };
        for deployment in
            DEPLOYMENTS.into_iter().filter(|it| !is_listed(it.0) && !is_unreached(it.0))
        {
            plans += 1;
            let fault = run(&work, deployment, &["plan", "-detailed-exitcode"]).err();
            faults.extend(fault.map(|error| {
                format!("{} as {text:?}, in {deployment:?}: {error:#}", path.display())
            }));
        }
        fs::remove_file(work.path().join(&path)).ok();
        work.write(&applied)?;
    }
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    ensure!(plans > 20, "only {plans} plans were compared");
    println!("{engine}: {} edits, {plans} empty plans", edits().len());
    Ok(())
}

#[test]
fn terraform_plans_nothing_where_no_plan_is_said_to_be_needed() -> Result<()> {
    unlisted_roots_have_empty_plans("terraform")
}

#[test]
fn opentofu_plans_nothing_where_no_plan_is_said_to_be_needed() -> Result<()> {
    unlisted_roots_have_empty_plans("tofu")
}

#[test]
fn only_moved_blocks_that_differ_are_ambiguous() -> Result<()> {
    let moved = |from, to| {
        format!("moved {{\n  from = terraform_data.{from}\n  to = terraform_data.{to}\n}}\n")
    };
    for engine in crate::deployment::ENGINES {
        for (second, fails) in
            [(moved("a", "c"), false), (moved("a", "d"), true), (moved("b", "c"), true)]
        {
            let before =
                "resource \"terraform_data\" \"c\" {}\nresource \"terraform_data\" \"d\" {}\n"
                    .to_owned()
                    + &moved("a", "c");
            let work =
                Deployment::new(engine, &[("main.tf".into(), before.clone().into())].into())?;
            commit(work.path());
            fs::write(work.path().join("main.tf"), before + &second)?;
            let error = work.run("plan", &[]).err().map(|it| format!("{it:#}")).unwrap_or_default();
            let answer = work.ask(&["impact", "--fail-on", "never"])?;
            let is_told = list(&answer["roots"][0]["fails"]).any(|it| it["certain"] == true);
            ensure!(
                (error.contains("Ambiguous move statements"), is_told) == (fails, fails),
                "{engine}: {second}{error}"
            );
        }
    }
    Ok(())
}
