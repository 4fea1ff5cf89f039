//! What a deferred read replaces. Every fixture gets `data.local_file.x`, which waits.

use std::sync::Arc;

use hcl_deps_check::{Analysis, Finding};
use hcl_deps_config::{Code, Severity};
use hcl_deps_knowledge::Basis;

use crate::fixture::{analyse, analyse_with, findings, summary};

const DEFERRED: &str = r#"
resource "terraform_data" "up" {}
data "local_file" "x" {
  filename   = "x.txt"
  depends_on = [terraform_data.up]
}
locals { x = data.local_file.x.content }
"#;

fn cause(analysis: &Analysis) -> Finding {
    findings(analysis, Code::DeferredRead)
        .into_iter()
        .find(|f| f.address == "data.local_file.x")
        .unwrap()
}

fn replaced(rest: &str) -> Vec<String> {
    let finding = cause(&analyse(&format!("{DEFERRED}{rest}")));
    finding.replaces.iter().map(|replacement| replacement.address.clone()).collect()
}

fn is_unknown(expression: &str) -> bool {
    !replaced(&format!(
        "resource \"terraform_data\" \"t\" {{\n  triggers_replace = {expression}\n}}"
    ))
    .is_empty()
}

/// The engine suite checks the same table against real plans.
#[test]
fn expressions_are_unknown_exactly_where_the_engines_say() {
    for line in include_str!("expressions.txt").lines() {
        let (answer, expression) = line.split_once(' ').unwrap();
        assert_eq!(is_unknown(expression), answer == "unknown", "{line}");
    }
}

#[test]
fn a_long_string_is_still_known_not_to_be_empty() {
    let long = "x".repeat(300);
    assert!(!is_unknown(&format!(r#""{long}" == "" ? local.x : "other""#)));
    assert!(is_unknown(&format!(r#""{long}" != "" ? local.x : "other""#)));
}

#[test]
fn a_replacement_spreads_through_computed_attributes_only() {
    let replaced = replaced(
        r#"
resource "aws_security_group" "first" {
  name   = "first"
  vpc_id = local.x
}
resource "terraform_data" "by_id" { triggers_replace = aws_security_group.first.id }
resource "terraform_data" "by_name" { triggers_replace = aws_security_group.first.name }
"#,
    );
    assert_eq!(replaced, ["aws_security_group.first", "terraform_data.by_id"]);
}

#[test]
fn ignore_changes_and_empty_blocks_are_harmless() {
    for meta in [
        "lifecycle { ignore_changes = [vpc_id] }",
        "lifecycle { ignore_changes = all }",
        "count = 0",
        "for_each = {}",
    ] {
        let block =
            format!("resource \"aws_security_group\" \"a\" {{\n  vpc_id = local.x\n  {meta}\n}}");
        assert_eq!(replaced(&block), [""; 0], "{meta}");
    }
}

#[test]
fn an_update_replaces_what_it_triggers() {
    let replaced = replaced(
        r#"
resource "terraform_data" "updated" { input = local.x }
resource "terraform_data" "whole" {
  lifecycle { replace_triggered_by = [terraform_data.updated] }
}
resource "terraform_data" "by_id" {
  lifecycle { replace_triggered_by = [terraform_data.updated.id] }
}
resource "terraform_data" "by_output" { triggers_replace = terraform_data.updated.output }
"#,
    );
    assert_eq!(replaced, ["terraform_data.whole", "terraform_data.by_output"]);
}

#[test]
fn prevent_destroy_comes_first_and_fails_the_plan() {
    let finding = cause(&analyse(&format!(
        r#"{DEFERRED}
resource "terraform_data" "plain" {{ triggers_replace = local.x }}
resource "terraform_data" "kept" {{
  triggers_replace = local.x
  lifecycle {{ prevent_destroy = true }}
}}"#
    )));
    assert_eq!(finding.replaces[0].address, "terraform_data.kept");
    assert!(
        finding.message.contains("may fail the plan")
            && finding.message.contains("prevent_destroy")
    );
}

#[test]
fn nested_and_dynamic_blocks_are_judged_by_their_path() {
    let block = |inner: &str| format!("resource \"aws_instance\" \"a\" {{\n{inner}\n}}");
    let dynamic = "dynamic \"root_block_device\" {\n for_each = [local.x]\n iterator = it\n content { kms_key_id = it.value }\n}";
    assert_eq!(replaced(&block(dynamic)), ["aws_instance.a"]);
    assert_eq!(replaced(&block("root_block_device { volume_size = local.x }")), [""; 0]);
}

#[test]
fn values_cross_modules_and_each_value() {
    let replaced = replaced(
        r#"
module "app" {
  source   = "./app"
  for_each = { a = { vpc = local.x, zone = "north" } }
  settings = each.value
}
resource "terraform_data" "after" { triggers_replace = module.app["a"].vpc }
#- app/main.tf
variable "settings" {
  type = object({ vpc = string, zone = string, extra = optional(bool, false) })
}
resource "terraform_data" "vpc" { triggers_replace = var.settings.vpc }
resource "terraform_data" "zone" { triggers_replace = var.settings.zone }
resource "terraform_data" "off" {
  count            = var.settings.extra ? 1 : 0
  triggers_replace = var.settings.vpc
}
output "vpc" { value = var.settings.vpc }
"#,
    );
    assert_eq!(replaced, ["terraform_data.after", "module.app.terraform_data.vpc"]);
}

#[test]
fn a_roots_default_does_not_switch_a_block_off() {
    let block = "variable \"on\" { default = false }\nresource \"terraform_data\" \"a\" {\n count = var.on ? 1 : 0\n triggers_replace = local.x\n}";
    assert_eq!(replaced(block), ["terraform_data.a"]);
}

#[test]
fn a_setting_says_what_replaces_an_unmeasured_type_and_ends_the_guessing() {
    let fixture = format!("{DEFERRED}resource \"acme_thing\" \"a\" {{ zone = local.x }}");
    let replaced_with = |argument: &str| {
        let analysis = analyse_with(&fixture, |_, setup| {
            let settings = &mut Arc::make_mut(&mut setup.rules).forces_replacement;
            settings.insert("acme_thing".into(), [argument.into()].into());
        });
        let finding = cause(&analysis);
        (finding.severity, Vec::from_iter(finding.replaces.iter().map(|one| one.basis)))
    };
    assert_eq!(replaced_with("zone"), (Severity::Warning, vec![Basis::Measured]));
    assert_eq!(replaced_with("size"), (Severity::Info, Vec::new()));
}

#[test]
fn unknown_instances_are_one_story_at_the_depends_on() {
    let analysis = analyse(&format!(
        "{DEFERRED}resource \"terraform_data\" \"a\" {{ for_each = toset([local.x]) }}"
    ));
    assert_eq!(summary(&analysis, Code::InstancesUnknownAtPlan), ["warning terraform_data.a"]);
    let all = analysis.findings();
    let stories = hcl_deps_check::grouped(&analysis.project, &all);
    assert_eq!(stories.iter().map(|group| group[0].code).collect::<Vec<_>>(), [Code::DeferredRead]);
}

#[test]
fn only_connection_arguments_of_providers_in_use_are_reported() {
    let reported = |provider: &str, user: &str| {
        let analysis = analyse(&format!("{DEFERRED}provider \"aws\" {{\n{provider}\n}}\n{user}"));
        !findings(&analysis, Code::ProviderConfigDeferred).is_empty()
    };
    let user = "resource \"aws_vpc\" \"a\" {}";
    assert!(reported("region = local.x", user));
    assert!(reported("assume_role { role_arn = local.x }", user));
    assert!(!reported("default_tags { tags = { a = local.x } }", user));
    assert!(!reported("region = local.x", ""));
}

#[test]
fn a_later_key_of_merge_hides_an_unknown_one_in_any_alternative() {
    assert!(!is_unknown(r#"jsonencode(merge(var.on ? { a = local.x } : { a = 2 }, { a = 1 }))"#));
    assert!(is_unknown(r#"jsonencode(merge(var.on ? { a = local.x } : { a = 2 }, { b = 1 }))"#));
}

#[test]
fn what_a_nested_block_sets_is_known_before_its_resource_exists() {
    let counted_by = |attribute: &str| {
        let analysis = analyse(&format!(
            r#"
resource "aws_eks_cluster" "a" {{
  kubernetes_network_config {{ ip_family = "ipv4" }}
}}
resource "terraform_data" "b" {{
  count = aws_eks_cluster.a.kubernetes_network_config[0].{attribute} == "ipv4" ? 1 : 0
}}"#
        ));
        summary(&analysis, Code::InstancesUnknownAtPlan)
    };
    assert_eq!(counted_by("ip_family"), [""; 0]);
    assert_eq!(counted_by("service_ipv4_cidr"), ["info terraform_data.b"]);
}

#[test]
fn causes_that_each_replace_all_later_ones_share_a_limit() {
    let link = |n: usize| {
        format!(
            "data \"acme_thing\" \"d{n}\" {{ name = terraform_data.r{}.id }}\n\
             resource \"terraform_data\" \"r{n}\" {{ triggers_replace = data.acme_thing.d{n}.id }}\n",
            n - 1
        )
    };
    let chain: String = (1..=500).map(link).collect();
    let found = findings(
        &analyse(&format!("resource \"terraform_data\" \"r0\" {{}}\n{chain}")),
        Code::DeferredRead,
    );
    assert!(
        found[0].message.contains("may replace at least 400 resources"),
        "{}",
        found[0].message
    );
    assert!(found[498].message.contains("may replace 2 resources"), "{}", found[498].message);
}

#[test]
fn a_resource_without_instances_is_not_the_occasion() {
    let analysis = analyse(
        r#"resource "terraform_data" "first" {}
resource "terraform_data" "skipped" {
  count      = 0
  depends_on = [terraform_data.first]
}
module "app" {
  source     = "./app"
  depends_on = [terraform_data.skipped]
}
#- app/main.tf
data "local_file" "x" { filename = "x" }"#,
    );
    let message = &findings(&analysis, Code::DeferredRead)[0].message;
    assert!(message.starts_with("any change to terraform_data.first "), "{message}");
}

#[test]
fn an_entry_on_a_constant_output_is_told_apart_from_its_module() {
    let analysis = analyse(
        r#"module "net" { source = "./net" }
data "local_file" "x" {
  filename   = "x"
  depends_on = [module.net.region]
}
#- net/main.tf
resource "terraform_data" "vpc" {}
output "region" { value = "north" }"#,
    );
    let message = &findings(&analysis, Code::IneffectiveDependsOn)[0].message;
    assert!(message.starts_with("depends_on module.net.region defers nothing"), "{message}");
}
