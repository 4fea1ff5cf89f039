//! `hcl-deps fix --list`

use rayon::prelude::*;
use serde_json::{Value, json};

use crate::cases::folders;
use crate::fixture::{PROJECT, SCRIPTED, within};
use crate::harness::{HARMFUL, Sandbox};

const REDUNDANT: &str = r#"#- main.tf
resource "terraform_data" "a" {}

resource "terraform_data" "b" {
  input      = terraform_data.a.id
  depends_on = [terraform_data.a]
}
"#;

fn listed(sandbox: &Sandbox, flags: &str, key: &str) -> Vec<Value> {
    let json = sandbox.run(&format!("fix --list --format json {flags}")).exits(0).json();
    json[key].as_array().unwrap().clone()
}

#[test]
fn json_follows_the_contract_and_nothing_is_written() {
    let sandbox = Sandbox::new(PROJECT);
    let before = sandbox.read("main.tf");
    let best = &listed(&sandbox, "", "remedies")[0];
    let expected = json!({
        "code": "deferred-read", "file": "main.tf", "line": 9, "address": "module.service",
        "form": "computed-input", "proven": true, "assumes": null, "leaves": null, "unsafe": true,
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(best.get(key), Some(value), "{key}");
    }
    assert!(best["title"].as_str().unwrap().ends_with(" files)"));
    assert_eq!(sandbox.read("main.tf"), before);
}

#[test]
fn the_fix_of_an_ordering_rule_has_no_form() {
    let remedies = listed(&Sandbox::new(REDUNDANT), "", "remedies");
    assert_eq!(remedies.len(), 1);
    let [form, proven, is_unsafe] = ["form", "proven", "unsafe"].map(|key| &remedies[0][key]);
    assert_eq!(json!([form, proven, is_unsafe]), json!([null, true, false]));
}

#[test]
fn a_choice_says_what_it_assumes_and_why_no_fix_is_proven() {
    let sandbox = Sandbox::new(SCRIPTED);
    let remedies = listed(&sandbox, "", "remedies");
    assert!(remedies.iter().all(|each| each["proven"] == false && each["assumes"].is_string()));
    let assumes = remedies[0]["assumes"].as_str().unwrap();
    (sandbox.run("fix --list").exits(0))
        .prints(&format!("\n    assumes: {assumes}\n"))
        .prints("\n  not on offer:\n    value")
        .prints("1 finding: 1 with only choices.");
    let gates = listed(&sandbox, "--form gate", "remedies");
    assert!(gates.len() < remedies.len() && gates[0]["form"] == "gate");
}

#[test]
fn a_finding_without_a_remedy_is_refused_with_the_reason() {
    let sandbox = Sandbox::new(SCRIPTED);
    assert!(listed(&sandbox, "--read-only .", "remedies").is_empty());
    let refused = listed(&sandbox, "--read-only .", "refused");
    assert_eq!((refused.len(), &refused[0]["line"]), (1, &json!(9)));
    let reason = refused[0]["reason"].as_str().unwrap();
    assert!(reason.contains("read-only"), "{reason}");
    sandbox.run("fix --list --read-only .").exits(0).prints("  no remedy:\n").prints(reason);
}

#[test]
fn every_command_in_the_list_applies_the_remedy_above_it() {
    for fixture in [PROJECT, SCRIPTED, REDUNDANT].map(|fixture| within("live", fixture)) {
        let list = Sandbox::new(&fixture).run("fix live --list").exits(0);
        let is_remedy =
            |line: &&str| line.starts_with("  proven: ") || line.starts_with("  choice: ");
        let titles = list.stdout.lines().filter(is_remedy).map(|line| &line[10..]);
        let (titles, commands) = (Vec::from_iter(titles), list.after("    $ "));
        assert!(!titles.is_empty() && titles.len() == commands.len(), "{}", list.stdout);
        for (title, command) in titles.into_iter().zip(commands) {
            let report = Sandbox::new(&fixture).follow(&format!("{command} --format json")).json();
            let fixed = report["fixed"].as_array().unwrap();
            assert!(fixed.len() == 1 && fixed[0]["title"] == title, "{command}: {report}");
        }
    }
}

#[test]
fn text_folds_the_copies_and_retold_findings_that_json_lists() {
    let counted = SCRIPTED.replace("triggers_replace =", "count =");
    let sandbox = Sandbox::new(&(within("a", &counted) + &within("b", &counted)));
    let mut findings = Vec::from_iter(
        listed(&sandbox, "", "remedies").iter().map(|each| json!([each["file"], each["code"]])),
    );
    findings.dedup();
    let [read, retold] = ["deferred-read", "instances-unknown-at-plan"];
    assert_eq!(
        json!(findings),
        json!([
            ["a/main.tf", read],
            ["a/main.tf", retold],
            ["b/main.tf", read],
            ["b/main.tf", retold]
        ])
    );
    let text = sandbox.run("fix --list").prints("the same in 1 other place: b/main.tf:9");
    assert_eq!((text.after("[deferred-read] ").len(), text.after(retold).len()), (1, 0));
}

#[cfg(unix)]
#[test]
fn a_command_quotes_an_awkward_path_and_shows_no_control_character() {
    let sandbox = Sandbox::new(&(within("it's $x", SCRIPTED) + &within("a\x1b[2J", REDUNDANT)));
    let run = sandbox.run("fix --list").exits(0).prints(r"--at 'it'\''s $x/main.tf:9' --form");
    assert!(run.stdout.contains("[2J/main.tf") && !run.stdout.contains('\x1b'));
}

/// The configurations of every recorded case.
fn recorded_configurations() -> Vec<std::path::PathBuf> {
    let groups = folders(&std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases"));
    let cases = groups.iter().filter(|it| !it.ends_with("impact")).flat_map(|it| folders(it));
    cases.map(|case| Some(case.join("before")).filter(|it| it.is_dir()).unwrap_or(case)).collect()
}

#[test]
fn every_command_that_is_printed_applies_the_remedy_above_it() {
    let follow = |case: &std::path::PathBuf| {
        let laid = || {
            let sandbox = Sandbox::new("");
            sandbox.lay(case);
            sandbox
        };
        let (mut offers, mut title) = (Vec::new(), "");
        let (list, check) = (laid().run("fix --list").stdout, laid().run("check --all").stdout);
        for line in list.lines() {
            title = line
                .strip_prefix("  proven: ")
                .or(line.strip_prefix("  choice: "))
                .unwrap_or(title);
            offers.extend(line.strip_prefix("    $ ").map(|command| (command, title)));
        }
        offers.extend(
            check.lines().filter_map(|line| Some((line.split_once("to apply it: ")?.1, ""))),
        );
        offers.dedup();
        let bulk = laid().run("fix --unsafe").stdout;
        assert!(!bulk.contains("on offer: \n"), "{}: {bulk}", case.display());
        for (command, title) in &offers {
            let run = laid().follow(command);
            let is_done = run.after("fixed[").iter().any(|line| line.ends_with(title));
            let is_refused = run.stdout.starts_with("not fixed");
            assert!(
                is_done && !is_refused,
                "{}: {command}: no {title:?} in\n{}{}",
                case.display(),
                run.stdout,
                run.stderr
            );
        }
        offers.len()
    };
    let followed: usize = recorded_configurations().par_iter().map(follow).sum();
    assert!(followed > 200, "only {followed} commands were printed");
}

#[test]
fn a_long_list_has_drafts_and_says_how_to_verify_them() {
    let sandbox = Sandbox::new("");
    let copy = |n| HARMFUL.replace("up", &format!("up{n}")).replace("down", &format!("down{n}"));
    sandbox.write("main.tf", String::from_iter((0..60).map(copy)));
    let verified = |line: &str| {
        let json = sandbox.run(line).json();
        let all = json["remedies"].as_array().unwrap().iter();
        std::collections::BTreeSet::from_iter(all.map(|it| it["verified"].as_bool().unwrap()))
    };
    assert_eq!(verified("fix --list --format json"), [false, true].into());
    assert_eq!(verified("fix --list --verify --format json"), [true].into());
    let list = sandbox.run("fix --list").prints("  draft: Read the lookup at plan");
    sandbox.follow(list.after("to verify: ")[0]).prints("  proven: Read the lookup at plan");
}
