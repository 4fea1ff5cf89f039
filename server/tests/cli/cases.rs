//! Compares the binary with the engines' recorded answers in `tests/cases`.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use crate::harness::{Run, Sandbox};

fn ask(case: &Path, line: &str) -> Value {
    Run::of(Sandbox::new("").command(line).args(["--format", "json"]).arg(case)).json()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// One field of every node that has it, by address.
fn node_field(case: &Path, engine: &str, field: &str) -> Value {
    let graph = ask(case, &format!("graph --engine {engine}"));
    let nodes = list(&graph["nodes"]).iter().filter(|node| !node[field].is_null());
    let entry = |node: &Value| (node["address"].as_str().unwrap().to_owned(), node[field].clone());
    nodes.map(entry).collect::<Map<_, _>>().into()
}

fn matches(wanted: &Value, finding: &Value) -> bool {
    let is_replaced = |address| list(&finding["replaces"]).iter().any(|r| &r["address"] == address);
    let is_said = |words| {
        ["message", "help"].iter().any(|it| finding[it].as_str().unwrap_or("").contains(words))
    };
    finding["code"] == wanted["code"]
        && wanted["says"].as_str().is_none_or(is_said)
        && (wanted["address"].is_null()
            || finding["address"] == wanted["address"]
            || list(&wanted["members"]).contains(&finding["address"]))
        && wanted["file"]
            .as_str()
            .is_none_or(|end| finding["file"].as_str().unwrap().ends_with(end))
        && (wanted["severity"].is_null() || finding["severity"] == wanted["severity"])
        && list(&wanted["replaces"]).iter().all(is_replaced)
}

fn faults(case: &Path, expected: &Value) -> Vec<String> {
    let mut faults = Vec::new();
    for field in ["waits_for", "create_before_destroy"] {
        let Some(common) = expected.get(field) else { continue };
        for (engine, wanted) in
            [("terraform", common), ("tofu", expected["tofu"].get(field).unwrap_or(common))]
        {
            let got = node_field(case, engine, field);
            faults.extend(
                (got != *wanted).then(|| format!("{engine} {field}: want {wanted}, got {got}")),
            );
        }
    }
    // A case of several roots has no one graph.
    let always = match expected.get("waits_for").is_some() || case.join("main.tf").exists() {
        true => node_field(case, "tofu", "always_deferred"),
        false => Map::new().into(),
    };
    let listed = list(&expected["tofu"]["always_deferred"]).iter();
    let wanted: Value = listed.map(|address| (address.as_str().unwrap(), true)).collect();
    faults.extend(
        (always != wanted).then(|| format!("always_deferred: want {wanted}, got {always}")),
    );

    faults.extend(finding_faults(list(&ask(case, "check")["findings"]), expected));
    faults
}

/// Each finding must be listed once.
fn finding_faults(reported: &[Value], expected: &Value) -> Vec<String> {
    let mut faults = Vec::new();
    let mut unlisted = Vec::from_iter(reported);
    for wanted in list(&expected["findings"]) {
        let is_it = |f: &&Value| matches(wanted, f);
        match unlisted.iter().position(is_it) {
            Some(index) => drop(unlisted.remove(index)),
            None => faults.push(format!("missing finding {wanted}")),
        }
    }
    let identity = |f: &Value| format!("{} {} {}", f["code"], f["severity"], f["address"]);
    faults.extend(unlisted.iter().map(|found| format!("unlisted finding {}", identity(found))));
    let is_reported = |unwanted: &&Value| reported.iter().any(|f| matches(unwanted, f));
    let invented = list(&expected["absent"]).iter().filter(is_reported);
    faults.extend(invented.map(|unwanted| format!("false finding {unwanted}")));
    faults
}

pub fn folders(parent: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(parent).unwrap().map(|entry| entry.unwrap().path());
    entries.filter(|path| path.is_dir()).collect()
}

#[test]
fn every_recorded_case_gives_the_engines_answer() {
    let groups = folders(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases"));
    let has_own_test = |group: &Path| ["fix", "impact", "plans"].iter().any(|n| group.ends_with(n));
    let cases: Vec<PathBuf> =
        groups.iter().filter(|group| !has_own_test(group)).flat_map(|g| folders(g)).collect();
    assert!(cases.len() >= 67, "only {} cases were found", cases.len());
    let mut report = String::new();
    for case in &cases {
        let expected =
            serde_json::from_slice(&fs::read(case.join("expected.json")).unwrap()).unwrap();
        for fault in faults(case, &expected) {
            report += &format!("{}: {fault}\n", case.display());
        }
    }
    assert!(report.is_empty(), "\n{report}");
}
