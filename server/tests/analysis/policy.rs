//! `check` warns of a replacement exactly where `impact` foresees one once the read is deferred.

use hcl_deps_check::Analysis;
use hcl_deps_config::Code;
use hcl_deps_impact::forecast::Action;

use crate::fixture::findings;
use crate::forecast::{assert_plan, forecast, version};

const DEFERRED: &str = r#"
resource "terraform_data" "up" { input = «1¦2» }
data "local_file" "x" {
  filename   = "x"
  depends_on = [terraform_data.up]
}
locals { x = data.local_file.x.content }
"#;

/// The verdict that both give.
#[track_caller]
fn is_replaced(type_name: &str, body: &str, ignored: &str) -> bool {
    let fixture = format!(
        "{DEFERRED}resource \"{type_name}\" \"a\" {{\n{body}\nlifecycle {{ ignore_changes = [{ignored}] }}\n}}"
    );
    let warned =
        !findings(&Analysis::new(version(&fixture, 1)), Code::DeferredRead)[0].replaces.is_empty();
    let foreseen = forecast(&fixture).predictions.iter().any(|it| it.action == Action::Replace);
    assert_eq!(warned, foreseen, "{body} with [{ignored}]");
    warned
}

#[test]
fn ignore_changes_covers_only_what_it_names() {
    let triggers =
        |ignored| is_replaced("null_resource", "triggers = { a = local.x, b = 1 }", ignored);
    assert_eq!(
        ["triggers", "triggers[\"a\"]", "triggers[\"b\"]", "triggers.a"].map(triggers),
        [false, false, true, true]
    );
    assert!(is_replaced("null_resource", "triggers = jsondecode(local.x)", "triggers[\"a\"]"));

    let cards = "network_interface { network = \"a\" }\nnetwork_interface { nic_type = local.x }";
    let second = |ignored| is_replaced("google_compute_instance", cards, ignored);
    let ignored =
        ["network_interface", "network_interface[1].nic_type", "network_interface[0].nic_type"];
    assert_eq!(ignored.map(second), [false, false, true]);
}

#[test]
fn a_switch_and_a_guess_count_for_both() {
    let script = |on| {
        is_replaced(
            "aws_instance",
            &format!("user_data = local.x\nuser_data_replace_on_change = {on}"),
            "",
        )
    };
    assert_eq!([true, false].map(script), [true, false]);
    let guessed = |name| is_replaced("acme_server", &format!("{name} = local.x"), "");
    assert_eq!(["region", "colour"].map(guessed), [true, false]);
}

#[test]
fn a_like_name_does_not_make_two_arguments_one() {
    assert_plan(
        "resource \"aws_rds_cluster\" \"a\" { cluster_identifier«¦_prefix» = \"shop\" }",
        &["may replace aws_rds_cluster.a"],
    );
}

#[test]
fn a_gate_must_hold_only_what_its_lookup_searches_by() {
    let is_harmless = |held: &&str| {
        let fixture = format!(
            r#"
variable "name" {{}}
variable "other" {{}}
resource "terraform_data" "x_ready" {{
{held}
}}
data "local_file" "x" {{
  filename   = "${{var.name}}.txt"
  depends_on = [terraform_data.x_ready]
}}
resource "terraform_data" "user" {{ triggers_replace = data.local_file.x.content }}"#
        );
        findings(&Analysis::new(version(&fixture, 0)), Code::DeferredRead)[0].replaces.is_empty()
    };
    assert!(["input = var.name", "triggers_replace = { name = var.name }"].iter().all(is_harmless));
    let others = [
        "input = var.other",
        "input = \"v1\"",
        "input = timestamp()",
        "input = [var.name, file(\"a\")]",
        "input = filemd5(var.name)",
        "count = var.other ? 1 : 0",
    ];
    assert_eq!(others.into_iter().find(is_harmless), None);
}
