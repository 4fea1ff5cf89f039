//! `hcl-deps fix` with `--at`, `--form` and `--choice`, and where a choice is needed.

use serde_json::json;

use crate::fixture::{PROJECT, SCRIPTED, within};
use crate::harness::Sandbox;

/// Redundant entries on the lines 7, 8 and 14.
const REDUNDANT: &str = r#"#- main.tf
resource "terraform_data" "a" {}
resource "terraform_data" "b" {}

resource "terraform_data" "first" {
  input = [terraform_data.a.id, terraform_data.b.id]
  depends_on = [
    terraform_data.a,
    terraform_data.b,
  ]
}

resource "terraform_data" "second" {
  input      = terraform_data.a.id
  depends_on = [terraform_data.a]
}
"#;

#[test]
fn at_keeps_to_its_finding_when_another_moves_onto_the_line() {
    let sandbox = Sandbox::new(REDUNDANT);
    sandbox.run("fix --at main.tf:7").exits(0).prints("Fixed 1 finding");
    let text = sandbox.read("main.tf");
    assert_eq!(text.lines().nth(6), Some("    terraform_data.b,"));
    assert!(text.contains("depends_on = [terraform_data.a]"));
}

#[test]
fn at_takes_the_whole_block_where_no_finding_covers_the_line() {
    let sandbox = Sandbox::new(REDUNDANT);
    let list = sandbox.run("fix --list --at main.tf:4").exits(0);
    assert_eq!(list.after("] main.tf:"), ["7: terraform_data.first", "8: terraform_data.first"]);
    sandbox.run("fix --at main.tf:4").exits(0).prints("Fixed 2 findings");
    assert_eq!(sandbox.read("main.tf").matches("depends_on").count(), 1);
}

#[test]
fn a_wrong_place_or_flag_is_an_error() {
    let sandbox = Sandbox::new(&(within("a", REDUNDANT) + &within("b", REDUNDANT)));
    for (flags, complaint) in [
        ("--at a/main.tf:1", "no finding at a/main.tf:1; the lines with one are 7, 8 and 14"),
        ("--list --at a/main.tf:99", "no finding at a/main.tf:99"),
        ("--at a/main.tf", "expected a file and a line"),
        ("--at a/main.tf:0", "expected a file and a line"),
        ("--at a/none.tf:7", "which is no file"),
        ("b --at a/main.tf:7", "not among the files read"),
        ("--unsafe --at a/main.tf:7 --form gate", "--form leaves out the 1 finding"),
        ("--form gate", "needs --unsafe"),
        ("--unsafe --form best", "read-at-plan"),
        ("--unsafe --form gate --choice 2", "--at"),
        ("--list --diff", "cannot be used with"),
    ] {
        sandbox.run(&format!("fix {flags}")).exits(2).complains(complaint);
    }
}

#[test]
fn unsafe_alone_leaves_a_choice_to_the_user() {
    let sandbox = Sandbox::new(&(within("a", SCRIPTED) + &within("b", SCRIPTED)));
    let run = (sandbox.run("fix --unsafe").exits(1))
        .prints("needs a choice[deferred-read] a/main.tf:9: data.local_file.settings: on offer: ")
        .prints("gate (and 1 other place alike)")
        .prints("Nothing was changed. No fix is proven for 2 findings: `hcl-deps fix --list`");
    assert_eq!(run.after("needs a choice").len(), 1);

    let report = sandbox.run("fix --unsafe --format json").json();
    assert!(report["needs_choice"][1]["forms"].as_array().unwrap().contains(&json!("gate")));
    assert_eq!(report["refused"][1]["file"], "b/main.tf");
    assert!(report["refused"][1]["reason"].as_str().unwrap().contains("a choice is needed"));
    assert_eq!((&report["fixed"], &report["files"]), (&json!([]), &json!([])));
}

#[test]
fn choices_beyond_the_budget_are_called_drafts() {
    let roots = (0..90).map(|number| within(&format!("r{number}"), SCRIPTED));
    let sandbox = Sandbox::new(&String::from_iter(roots));
    sandbox.run("fix --unsafe").prints(": on offer: ").prints(": drafted: ");
    let report = sandbox.run("fix --unsafe --format json").json();
    let [first, last] = [0, 89].map(|at| &report["needs_choice"][at]);
    assert_eq!((&first["verified"], &last["verified"]), (&json!(true), &json!(false)));
    assert_eq!(first["forms"], last["forms"]);
}

#[test]
fn form_applies_a_choice_and_reports_what_it_assumes() {
    let sandbox = Sandbox::new(&(within("a", SCRIPTED) + &within("b", SCRIPTED)));
    let command = "fix --unsafe --form read-at-plan";
    let preview = sandbox.run(&format!("{command} --diff")).complains("Would fix 2 findings");
    let report = sandbox.run(&format!("{command} --at b/main.tf:9 --format json")).exits(1).json();
    assert_eq!(report["files"], json!(["b/main.tf"]));
    let fixed = &report["fixed"][0];
    assert_eq!((&fixed["form"], &fixed["proven"]), (&json!("read-at-plan"), &json!(false)));
    preview.complains(&format!("\n  assumes: {}\n", fixed["assumes"].as_str().unwrap()));
    sandbox.run(command).exits(0).prints("Fixed 1 finding");
    assert_eq!(sandbox.read("a/main.tf"), sandbox.read("b/main.tf"));
}

#[test]
fn the_gate_takes_two_steps_with_an_apply_between() {
    for at in ["", "--at main.tf:9"] {
        let sandbox = Sandbox::new(SCRIPTED);
        let first =
            sandbox.run(&format!("fix --unsafe --form gate {at}")).prints("Fixed 1 finding");
        let says_to_apply =
            |line: &&str| line.to_lowercase().contains("apply") && line.contains("use-gate");
        assert!(first.after("  behaviour: ").iter().any(says_to_apply), "{}", first.stdout);
        assert!(first.after("not fixed").is_empty(), "{}", first.stdout);
        sandbox.run("fix --unsafe --form use-gate").exits(0).prints("Fixed 1 finding");
    }
}

#[test]
fn a_form_that_is_not_on_offer_is_refused_with_those_that_are() {
    let sandbox = Sandbox::new(SCRIPTED);
    for at in ["", "--at main.tf:9"] {
        (sandbox.run(&format!("fix --unsafe --form value {at}")).exits(1))
            .prints("main.tf:9: data.local_file.settings: value is not on offer: ")
            .prints("; on offer: ")
            .prints("read-at-plan")
            .prints("Nothing was changed.");
    }
    (Sandbox::new(PROJECT)
        .run("fix --unsafe --at main.tf:9 --form computed-input --choice 9")
        .exits(1))
    .prints("there is no choice 9 of computed-input");
}
