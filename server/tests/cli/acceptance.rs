//! The level `harm`, and the two ways to accept a result.

use serde_json::json;

use crate::git::git;
use crate::harness::{Run, Sandbox};
use crate::impact::{committed, edited};

const STORES: &str = r#"#- main.tf
resource "aws_s3_bucket" "logs" {
  for_each = toset(["eu", "us", "in"])
  bucket   = "logs-${each.key}"
}
resource "aws_sqs_queue" "jobs" { name = "jobs" }
"#;

fn commit_with(sandbox: &Sandbox, message: &str) {
    sandbox.write(".git/message", message);
    git(&sandbox.path(""), "commit --all --allow-empty --file .git/message");
}

fn without_eu() -> Sandbox {
    let sandbox = edited(STORES, "main.tf", "\"eu\", ", "");
    git(&sandbox.path(""), "tag base");
    sandbox
}

#[test]
fn the_line_that_a_blocked_run_prints_lets_it_through() {
    let sandbox = without_eu();
    let run = sandbox.run("impact").exits(1);
    assert_eq!(run.after("  Accept-Harm: "), ["aws_s3_bucket.logs[\"eu\"]"]);
    sandbox.run("impact --accept aws_s3_bucket.logs[\"eu\"]").exits(0).prints("Accepted\n");

    let line = sandbox.run("impact --format json").json()["trailers"][0].clone();
    commit_with(&sandbox, &format!("Drop a bucket\n\n{}\n", line.as_str().unwrap()));
    let json = sandbox.run("impact --since base --format json").exits(0).json();
    let entry = &json["roots"][0]["destroyed"][0];
    let told = ["harm", "accepted", "blocks", "instance_addresses"].map(|key| &entry[key]);
    assert_eq!(json!(told), json!(["data-loss", true, false, ["aws_s3_bucket.logs[\"eu\"]"]]));
}

#[test]
fn a_trailer_hides_no_harm_of_a_later_commit_or_a_later_change() {
    let sandbox = without_eu();
    commit_with(&sandbox, "Drop a bucket\n\naccept-harm: aws_s3_bucket.logs\n");
    sandbox.run("impact --since base").exits(0);
    sandbox.edit("main.tf", "\"us\", ", "");
    sandbox.run("impact --since base").exits(1);
    sandbox.run("impact").exits(1);
    commit_with(&sandbox, "Drop another");
    sandbox.run("impact --since base").exits(1);
    commit_with(&sandbox, "Both are meant\n\nAccept-Harm: aws_s3_bucket.logs\n");
    sandbox.run("impact --since base").exits(0);
}

#[test]
fn an_acceptance_covers_only_what_it_names() {
    let sandbox = without_eu();
    sandbox.edit("main.tf", "= \"jobs\"", "= \"tasks\"");
    let run = sandbox.run("impact --accept aws_s3_bucket.logs").exits(1);
    assert_eq!(run.after("  Accept-Harm: "), ["aws_sqs_queue.jobs"]);
    let other = "impact --accept aws_sqs_queue.jobs --accept aws_s3_bucket.logs[\"us\"]";
    sandbox.run(other).exits(1).complains("covers nothing");
    sandbox.run("impact --accept aws_s3_bucket").exits(2).complains("expected an address");
}

#[test]
fn a_failing_plan_cannot_be_accepted() {
    let protected =
        STORES.replace("  bucket ", "  lifecycle { prevent_destroy = true }\n  bucket ");
    let sandbox = edited(&protected, "main.tf", "\"eu\", ", "");
    let run = sandbox.run("impact --accept aws_s3_bucket.logs").exits(1);
    assert!(!run.stdout.contains("Accept-Harm"), "{}", run.stdout);
}

#[test]
fn settings_give_a_type_its_harm_and_an_unknown_one_is_not_routine() {
    let sandbox = committed("#- main.tf\nresource \"acme_store\" \"a\" {}\nlocals { a = 1 }");
    sandbox.write("main.tf", "locals { a = 1 }");
    let harm = |status| {
        let json = sandbox.run("impact --format json").exits(status).json();
        json["roots"][0]["destroyed"][0]["harm"].clone()
    };
    assert_eq!(harm(0), "disruption");
    sandbox.write(".hcl-deps.toml", "[harm]\nacme_store = \"data-loss\"\n");
    assert_eq!(harm(1), "data-loss");
    sandbox.write(".hcl-deps.toml", "[harm]\nacme_store = \"bad\"\n");
    sandbox.run("impact").exits(2).complains("data-loss");
}

#[test]
fn the_worst_harm_comes_first() {
    let fixture = r#"#- main.tf
locals { name = "a" }
resource "aws_lambda_layer_version" "a" { layer_name = local.name }
resource "aws_security_group" "a" { name = local.name }
resource "aws_s3_bucket" "a" { bucket = local.name }
"#;
    let Run { stdout, .. } =
        edited(fixture, "main.tf", "= \"a\"", "= \"b\"").run("impact").exits(1);
    let places =
        ["aws_s3_bucket", "aws_security_group", "aws_lambda_layer"].map(|it| stdout.find(it));
    assert!(places[0].is_some() && places.is_sorted(), "{stdout}");
}
