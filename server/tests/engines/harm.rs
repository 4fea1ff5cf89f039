//! What hcl-deps says a deferred read replaces, against real plans.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::deployment::{Deployment, Files, list, text, without_keys};

const EXPRESSIONS: &str = include_str!("../analysis/expressions.txt");

/// For a plan that a `depends_on` spoils: `explain --plan` must point at it, and both it and
/// `check` must name exactly the resources that the plan replaces for an unknown value.
pub fn judge_plan(deployment: &Deployment, plan: &Value) -> Result<()> {
    let is_forced = |each: &&Value| {
        let change = &each["change"];
        let is_unknown = |path: &Value| has_unknown(&change["after_unknown"][text(&path[0])]);
        list(&change["replace_paths"]).any(is_unknown)
            || each["action_reason"] == "replace_by_triggers"
    };
    let replaced = addresses(list(&plan["resource_changes"]).filter(is_forced));

    fs::write(deployment.path().join("plan.json"), plan.to_string())?;
    let explanation = deployment.ask(&["explain", "--plan", "plan.json"])?;
    let findings = deployment.ask(&["check", "--fail-on", "never"])?;
    let causes: Vec<&Value> = list(&explanation["causes"]).collect();
    let explained = addresses(causes.iter().flat_map(|cause| list(&cause["replaces"])));
    ensure!(explained == replaced, "explain --plan names {explained:?}, the plan {replaced:?}");

    let is_at_a_cause = |finding: &&Value| {
        let is_here = |cause: &&Value| {
            ["address", "file", "range"].iter().all(|&key| cause[key] == finding[key])
        };
        finding["code"] == "deferred-read" && causes.iter().any(is_here)
    };
    let blamed: Vec<&Value> = list(&findings["findings"]).filter(is_at_a_cause).collect();
    ensure!(!blamed.is_empty(), "explain --plan points at no finding: {explanation}");
    let foretold = addresses(blamed.iter().flat_map(|finding| list(&finding["replaces"])));
    ensure!(foretold == replaced, "check names {foretold:?}, the plan {replaced:?}");
    Ok(())
}

fn addresses<'a>(entries: impl Iterator<Item = &'a Value>) -> BTreeSet<String> {
    entries.map(|entry| without_keys(text(&entry["address"]))).collect()
}

fn has_unknown(marks: &Value) -> bool {
    match marks {
        Value::Array(parts) => parts.iter().any(has_unknown),
        Value::Object(parts) => parts.values().any(has_unknown),
        mark => mark == true,
    }
}

#[test]
fn the_table_of_unknown_expressions_is_what_both_engines_plan() -> Result<()> {
    let mut configuration = String::from(
        r#"resource "terraform_data" "up" {}
data "local_file" "x" {
  filename   = "x.txt"
  depends_on = [terraform_data.up]
}
locals { x = data.local_file.x.content }
"#,
    );
    let rows: Vec<(&str, &str)> =
        EXPRESSIONS.lines().filter_map(|line| line.split_once(' ')).collect();
    for (row, (_, expression)) in rows.iter().enumerate() {
        configuration +=
            &format!("resource \"terraform_data\" \"r{row}\" {{\n  input = {expression}\n}}\n");
    }
    for engine in ["terraform", "tofu"] {
        let files = Files::from([("main.tf".into(), configuration.clone().into_bytes())]);
        let deployment = Deployment::new(engine, &files)?;
        deployment.init()?;
        let plan = deployment.plan(&json!({}))?;
        for (row, (answer, expression)) in rows.iter().enumerate() {
            let change =
                list(&plan["resource_changes"]).find(|each| each["name"] == format!("r{row}"));
            let is_unknown =
                change.map(|each| has_unknown(&each["change"]["after_unknown"]["input"]));
            assert_eq!(is_unknown, Some(*answer == "unknown"), "{engine}: {expression}");
        }
    }
    Ok(())
}
