//! Compares `impact` with the real plans that are recorded in `tests/cases/impact`.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use regex_lite::Regex;
use serde_json::{Value, json};

use crate::cases::{folders, list};
use crate::git::git;
use crate::harness::{Run, Sandbox};

type Test<'a> = &'a dyn Fn(&str) -> bool;

fn texts(value: &Value) -> impl Iterator<Item = &str> {
    list(value).iter().map(|it| it.as_str().unwrap())
}

/// A script makes the states of git that files cannot hold.
fn lay(sandbox: &Sandbox, case: &Path, expected: &Value, side: &str) {
    if case.join(side).exists() {
        sandbox.lay(&case.join(side));
    }
    if let Some(script) = expected[format!("{side}_script")].as_str() {
        let mut shell = Command::new("sh");
        shell
            .args(["-ec", script])
            .current_dir(sandbox.path(""))
            .env("GIT_CONFIG_GLOBAL", "/dev/null");
        Run::of(shell.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE")).exits(0);
    }
}

fn plan_of(roots: &[Value], deployment: &Value, expected: &Value) -> Value {
    let root = roots.iter().find(|root| root["root"] == deployment["root"].as_str().unwrap_or("."));
    let is_told = |entry: &&Value| {
        let names = list(&entry["environments"]);
        (deployment["workspace"].is_null()
            || names.is_empty()
            || names.contains(&deployment["workspace"]))
            && (entry["certain"] == true || !list(&expected["may"]).contains(&entry["address"]))
    };
    let addresses = |key| {
        let entries = root.into_iter().flat_map(|root| list(&root[key])).filter(is_told);
        match expected["by_instance"] == true {
            true => entries.flat_map(|entry| texts(&entry["instance_addresses"])).collect(),
            false => BTreeSet::from_iter(entries.map(|entry| entry["address"].as_str().unwrap())),
        }
    };
    match addresses("fails").is_empty() {
        false => json!({"fails": true}),
        true => json!({
            "fails": false, "replaced": addresses("replaced"),
            "destroyed": addresses("destroyed"), "deferred": addresses("deferred"),
        }),
    }
}

fn faults(case: &Path, expected: &Value) -> Vec<String> {
    let sandbox = Sandbox::new("");
    git(&sandbox.path(""), "init");
    lay(&sandbox, case, expected, "before");
    ["add --force .", "commit --message before"].iter().for_each(|it| git(&sandbox.path(""), it));
    for path in texts(&expected["delete"]).map(|it| sandbox.path(it)) {
        fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).unwrap();
    }
    lay(&sandbox, case, expected, "after");

    let (json, text) = (sandbox.run("impact --format json").json(), sandbox.run("impact"));
    let (roots, mut faults) = (list(&json["roots"]), Vec::new());
    for deployment in list(&expected["deployments"]).iter().chain([expected]) {
        let got = plan_of(roots, deployment, expected);
        // Where the files leave real doubt, the plan may go either way.
        let mut wanted = deployment.get("plan").cloned();
        for all in wanted.iter_mut().flat_map(|it| it.as_object_mut().unwrap().values_mut()) {
            let is_doubted = |it: &Value| list(&expected["may"]).contains(it);
            let is_sure = |it: &Value| list(&got["replaced"]).contains(it);
            all.as_array_mut()
                .into_iter()
                .for_each(|all| all.retain(|it| !is_doubted(it) || is_sure(it)));
        }
        let wanted = wanted.filter(|it| *it != got);
        faults.extend(wanted.map(|wanted| format!("want {wanted}, got {got}")));
    }
    let is_listed =
        |name: &str| roots.iter().any(|it| it["root"] == name && it["needs_plan"] == true);
    let is_said = |pattern: &str| Regex::new(pattern).unwrap().is_match(&text.stdout);
    let tests: [(&str, Test, bool); 4] = [
        ("needs_plan", &is_listed, true),
        ("needs_no_plan", &is_listed, false),
        ("says", &is_said, true),
        ("never_says", &is_said, false),
    ];
    for (key, test, wanted) in tests {
        faults.extend(
            texts(&expected[key]).filter(|it| test(it) != wanted).map(|it| format!("{key}: {it}")),
        );
    }
    let status = expected.get("exit").filter(|&it| *it != text.status);
    faults.extend(status.map(|wanted| format!("want the status {wanted}")));
    faults
}

#[test]
fn every_recorded_change_gets_the_engines_plan() {
    let cases = folders(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases/impact"));
    assert!(cases.len() >= 110, "only {} cases were found", cases.len());
    let mut report = String::new();
    for case in cases {
        let expected =
            serde_json::from_slice(&fs::read(case.join("expected.json")).unwrap()).unwrap();
        faults(&case, &expected)
            .iter()
            .for_each(|it| report += &format!("{}: {it}\n", case.display()));
    }
    assert!(report.is_empty(), "\n{report}");
}
