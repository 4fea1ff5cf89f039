//! `explain --plan`, on the recorded plans in `tests/cases/plans` and on plans that are made up.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::cases::{folders, list};
use crate::explain::CONFIGURATION;
use crate::harness::Sandbox;

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/plans");

fn change(address: &str, actions: &[&str]) -> Value {
    let mode = if address.contains("data.") && actions == ["read"] { "data" } else { "managed" };
    let change =
        json!({"actions": actions, "before": {"zone": "s3cret"}, "after": {"name": "s3cret"}});
    json!({"address": address, "mode": mode, "type": "acme_record", "change": change})
}

fn replacement(address: &str, is_unknown: bool) -> Value {
    let mut replacement = change(address, &["delete", "create"]);
    replacement["change"]["replace_paths"] = json!([["zone"]]);
    replacement["change"]["after_unknown"] = json!({"id": true, "zone": is_unknown});
    replacement
}

fn with_plan(changes: &[Value]) -> Sandbox {
    let sandbox = Sandbox::new(CONFIGURATION);
    sandbox
        .write("plan.json", json!({"planned_values": {}, "resource_changes": changes}).to_string());
    sandbox
}

fn recorded(name: impl AsRef<Path>) -> Sandbox {
    let (sandbox, case) = (Sandbox::new(""), Path::new(CASES).join(name));
    sandbox.lay(&case.join("before"));
    sandbox.lay(&case.join("after"));
    sandbox.write("plan.json", fs::read(case.join("plan.json")).unwrap());
    sandbox
}

#[test]
fn every_recorded_plan_is_explained_as_expected_and_no_format_shows_a_value() {
    let cases = folders(Path::new(CASES));
    assert!(cases.len() >= 5, "only {} cases were found", cases.len());
    for case in cases {
        let sandbox = recorded(&case);
        let text = sandbox.run("explain --plan plan.json").exits(0).stdout;
        assert_eq!(text, fs::read_to_string(case.join("expected.txt")).unwrap());
        assert!(sandbox.read("plan.json").contains("s3cret"));
        for format in ["text", "json", "markdown", "github", "sarif"] {
            let run = sandbox.run(&format!("explain --plan plan.json --all --format {format}"));
            assert!(!run.exits(0).prints("will be replaced").stdout.contains("s3cret"));
        }
    }
}

#[test]
fn json_gives_each_replacement_its_argument_line_and_first_cause() {
    let json = recorded("cascade").run("explain --plan plan.json --format json").json();
    let told = list(&json["roots"][0]["replaced"]).iter().map(|entry| {
        let line = &entry["range"]["start"]["line"];
        json!([entry["address"], entry["argument"], line, entry["related"][0]["address"]])
    });
    let (vpc, settings) = ("module.network.terraform_data.vpc", "terraform_data.settings");
    let expected = json!([
        ["terraform_data.cache", "replace_triggered_by", 33, settings],
        ["terraform_data.server", "triggers_replace", 24, vpc],
        ["terraform_data.subnet", "triggers_replace", 19, vpc],
        [vpc, "triggers_replace", 4, vpc],
        ["null_resource.named", "triggers", 28, settings],
    ]);
    assert_eq!(told.collect::<Value>(), expected);
    assert_eq!((&json["causes"], list(&json["other_replacements"]).len()), (&json!([]), 7));
}

#[test]
fn a_cause_has_all_its_triggers_even_one_that_was_deleted() {
    for (case, triggers) in [
        (
            "two-triggers",
            json!(["module.up.terraform_data.first", "module.up.terraform_data.second"]),
        ),
        ("upstream-block-deleted", json!(["module.up.terraform_data.gone"])),
    ] {
        let json = recorded(case).run("explain --plan plan.json --format json").json();
        let [cause] = list(&json["causes"]) else { panic!("{json}") };
        assert_eq!((&cause["address"], &cause["triggers"]), (&json!("module.app"), &triggers));
        assert_eq!(list(&cause["replaces"]).len(), 2);
        assert_eq!((&json["other_reads"], &json["other_replacements"]), (&json!([]), &json!([])));
    }
}

#[test]
fn only_fail_on_makes_a_plan_fail_the_run() {
    let asked_for = with_plan(&[replacement("module.app[0].acme_record.moved", false)]);
    asked_for.run("explain --plan plan.json --fail-on surprise").exits(0);
    asked_for.run("explain --plan plan.json --fail-on destroy").exits(1);
    recorded("cascade").run("explain --plan plan.json --fail-on surprise").exits(1);
    asked_for.run("explain terraform_data.up --fail-on change").exits(2);

    asked_for.write("plan.json", r#"{"planned_values": {}, "errored": true}"#);
    asked_for.run("explain --plan plan.json --fail-on certain").exits(1).prints("could not finish");
}

#[test]
fn a_read_that_we_cannot_explain_is_still_the_cause_of_what_it_replaces() {
    let mut read = change("module.app[0].data.acme_zone.x", &["read"]);
    read["action_reason"] = json!("read_because_dependency_pending");
    let sandbox = with_plan(&[read, replacement("module.app[0].acme_record.first", true)]);
    sandbox.run("explain --plan plan.json").prints("because it waits for a change, says the plan");
    let json = sandbox.run("explain --plan plan.json --format json").json();
    assert_eq!(json["causes"][0]["replaces"][0]["argument"], "zone");
    assert_eq!(json["other_replacements"], json!([]));
}

#[test]
fn a_new_result_of_a_lookup_and_a_change_outside_are_surprises() {
    let [first, moved] = ["first", "moved"].map(|name| format!("module.app[0].acme_record.{name}"));
    let sandbox = Sandbox::new(CONFIGURATION);
    let plan = json!({
        "resource_changes": [replacement(&first, false), replacement(&moved, false)],
        "resource_drift": [change(&moved, &["update"])],
    });
    sandbox.write("plan.json", plan.to_string());
    let run = (sandbox.run("explain --plan plan.json"))
        .prints("zone changes to what module.app.data.acme_zone.x has found")
        .prints("zone was changed outside this configuration");
    assert!(!run.stdout.contains("Asked for"));
}

#[test]
fn an_argument_is_followed_into_nested_blocks_and_to_the_attribute_that_it_reads() {
    let sandbox = Sandbox::new(
        r#"#- main.tf
resource "acme_record" "a" { name = "a" }
resource "acme_record" "b" { name = "b" }
resource "acme_record" "user" {
  rule { note = acme_record.a.id }
  dynamic "rule" {
    for_each = [1]
    content {
      zone = [acme_record.a.name, acme_record.b.id]
    }
  }
}"#,
    );
    let mut user = replacement("acme_record.user", true);
    user["change"]["replace_paths"] = json!([["rule", 1, "zone"]]);
    user["change"]["after_unknown"] = json!({"rule": [{"note": true}, {"zone": [false, true]}]});
    let changes = [replacement("acme_record.a", false), replacement("acme_record.b", false), user];
    sandbox.write("plan.json", json!({"resource_changes": changes}).to_string());
    sandbox.run("explain --plan plan.json").prints(
        "main.tf:8  acme_record.user will be replaced, because rule.zone takes an unknown value from acme_record.b\n",
    );
}

#[test]
fn a_plan_of_another_configuration_is_said_to_be_one() {
    let sandbox =
        with_plan(&[change("data.acme_zone.y", &["read"]), replacement("acme_record.y", true)]);
    sandbox.run("explain --plan plan.json").exits(0).prints("is it the one that was planned?");
    let json = sandbox.run("explain --plan plan.json --format json").json();
    assert_eq!(json["other_reads"], json!(["data.acme_zone.y"]));
}

#[test]
fn a_plan_is_traced_to_the_depends_on_for_any_provider_and_shows_no_value() {
    let sandbox = with_plan(&[
        change("terraform_data.up", &["update"]),
        change(r#"module.app["a.b"].data.acme_zone.x"#, &["read"]),
        replacement(r#"module.app["a.b"].acme_record.first"#, true),
        replacement(r#"module.app["a.b"].acme_record.second"#, true),
        replacement(r#"module.app["a.b"].acme_record.moved"#, false),
    ]);
    let text = sandbox
        .run("explain --plan plan.json")
        .exits(0)
        .prints("2 resources will be replaced and 1 data source will be read during apply")
        .prints("module.app has depends_on terraform_data.up")
        .prints("resources wait for terraform_data.up");
    let json = sandbox.run("explain --plan plan.json . --format json");
    assert_eq!(
        json.json()["other_replacements"],
        json!([r#"module.app["a.b"].acme_record.moved"#])
    );
    assert_eq!(
        json.json()["causes"][0]["message"],
        "terraform_data.up is updated, which defers 1 data read and replaces 2 resources"
    );
    assert!(!text.stdout.contains("s3cret") && !json.stdout.contains("s3cret"));
}

#[test]
fn a_plan_shows_what_happens_in_a_module_that_is_not_on_disk() {
    with_plan(&[
        change("terraform_data.up", &["create"]),
        change("module.remote.module.inner.data.acme_zone.x", &["read"]),
        replacement("module.remote.acme_record.x", true),
    ])
    .run("explain --plan plan.json")
    .prints("module.remote has depends_on terraform_data.up")
    .prints(
        "zone becomes unknown, most likely through module.remote.module.inner.data.acme_zone.x",
    );
}

#[test]
fn a_plan_without_deferred_reads_says_so() {
    with_plan(&[change("terraform_data.up", &["update"])])
        .run("explain --plan plan.json")
        .exits(0)
        .prints("defers no data read");
}

#[test]
fn anything_but_a_json_plan_gets_the_command_that_makes_one() {
    let sandbox = Sandbox::new(CONFIGURATION);
    for (content, cause) in [
        ("PK\u{3}\u{4}", "binary form"),
        ("Terraform will perform the following actions:", "not a plan in JSON form"),
        ("", "not a plan in JSON form"),
        ("{\"@level\":\"info\"}\n{\"@level\":\"info\"}", "not a plan in JSON form"),
        ("{\"resource_changes\":\"s3cret\"}", "malformed at line 1"),
    ] {
        sandbox.write("plan", content);
        let run = sandbox
            .run("explain --plan plan")
            .exits(2)
            .complains(cause)
            .complains("terraform show -json");
        assert!(!run.stderr.contains("s3cret"));
    }
}

#[test]
fn only_objects_that_are_alike_are_taken_for_a_rename() {
    let remedy = |old_name: &str| {
        let sandbox =
            Sandbox::new("#- main.tf\nresource \"aws_s3_bucket\" \"new\" { bucket = \"logs\" }\n");
        let half = |address: &str, action: &str, side: &str, bucket: &str| {
            let change = json!({"actions": [action], side: {"bucket": bucket, "region": "eu"}, "after_unknown": {}});
            json!({"address": address, "mode": "managed", "change": change})
        };
        let changes = [
            half("aws_s3_bucket.old", "delete", "before", old_name),
            half("aws_s3_bucket.new[0]", "create", "after", "logs"),
        ];
        sandbox.write("plan.json", json!({"resource_changes": changes}).to_string());
        let json = sandbox.run("explain --plan plan.json --format json").json();
        json["roots"][0]["destroyed"][0]["remedy"]["to"].clone()
    };
    assert_eq!(["logs", "invoices"].map(remedy), [json!("aws_s3_bucket.new[0]"), Value::Null]);
}
