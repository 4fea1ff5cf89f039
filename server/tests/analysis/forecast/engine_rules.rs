//! Rules of the engines that no recorded case has. Those for `destroy = false`, for an expression in
//! `prevent_destroy` and for a trigger on creation come from the source of OpenTofu 1.12.

use super::{assert_plan, blind_spots};

#[test]
fn an_object_with_destroy_false_is_forgotten() {
    let kept = "lifecycle {\ndestroy = false\nprevent_destroy = true\n}";
    let block = |body: &str| format!("resource \"terraform_data\" \"a\" {{\n{body}\n{kept}\n}}");
    let tofu = |text: String| format!("#- main.tofu\nlocals {{ a = 1 }}\n{text}");
    assert_plan(&tofu(block("count = «2¦1»")), &["will forget terraform_data.a"]);
    assert_plan(&tofu(format!("«{}¦»", block(""))), &["will forget terraform_data.a"]);
    assert_plan(&tofu(block("triggers_replace = «1¦2»")), &["will replace terraform_data.a"]);
}

#[test]
fn prevent_destroy_may_be_an_expression() {
    let fixture = |default: &str| {
        format!(
            r#"#- main.tofu
variable "protect" {{ {default} }}
resource "terraform_data" "a" {{
  triggers_replace = «1¦2»
  lifecycle {{ prevent_destroy = var.protect }}
}}"#
        )
    };
    let replaced = "will replace terraform_data.a";
    assert_plan(&fixture("default = true"), &["will fail terraform_data.a", replaced]);
    assert_plan(&fixture(""), &["may fail terraform_data.a", replaced]);
    assert_plan(&fixture("default = false"), &[replaced]);
}

#[test]
fn only_a_newer_opentofu_fires_a_trigger_on_creation() {
    let text = r#"
resource "terraform_data" "a" { count = «1¦2» }
resource "terraform_data" "b" {
  lifecycle { replace_triggered_by = [terraform_data.a] }
}"#;
    let created = "will create terraform_data.a";
    assert_plan(text, &[created]);
    assert_plan(&format!("#- main.tofu{text}"), &["may replace terraform_data.b", created]);
}

#[test]
fn an_object_cannot_go_together_with_its_provider_block() {
    let fixture = |alias: &str, choice: &str| {
        format!(
            "locals {{ a = 1 }}\n«provider \"random\" {{ {alias} }}\n\
             resource \"random_pet\" \"a\" {{ {choice} }}¦»"
        )
    };
    let destroyed = "will destroy random_pet.a";
    assert_plan(&fixture("", ""), &[destroyed]);
    let aliased = fixture("alias = \"b\"", "provider = random.b");
    assert_plan(&aliased, &["will fail random_pet.a", destroyed]);
}

#[test]
fn an_import_with_for_each_adopts_only_its_keys() {
    let fixture = r#"
resource "terraform_data" "a" { for_each = toset(«[]¦["x", "y"]») }
«¦import {
  for_each = toset(["x"])
  to       = terraform_data.a[each.key]
  id       = each.key
}»"#;
    assert_plan(fixture, &["will import terraform_data.a", "will create terraform_data.a"]);
}

#[test]
fn only_its_provider_knows_what_a_move_to_another_type_does() {
    let fixture = r#"
resource "«aws_s3_bucket_object¦aws_s3_object»" "a" { key = "«a¦b»" }
«¦moved {
  from = aws_s3_bucket_object.a
  to   = aws_s3_object.a
}»"#;
    assert_plan(fixture, &["may update aws_s3_object.a"]);
    let said =
        "only the provider knows what a move from aws_s3_bucket_object to aws_s3_object does";
    assert_eq!(blind_spots(fixture), [said]);
}

#[test]
fn a_source_follows_variables_through_calls() {
    let fixture = r#"
module "outer" {
  source  = "./outer"
  release = "«a¦b»"
}
#- outer/main.tf
variable "release" {}
locals { folder = "../${var.release}" }
module "inner" { source = local.folder }
#- a/main.tf
resource "terraform_data" "x" { triggers_replace = 1 }
#- b/main.tf
resource "terraform_data" "x" { triggers_replace = 2 }"#;
    assert_plan(fixture, &["will replace module.outer.module.inner.terraform_data.x"]);
}

#[test]
fn a_release_that_is_not_on_disk_defers_nothing() {
    let fixture = r#"
module "vpc" {
  source  = "acme/vpc/aws"
  version = "«1.0¦2.0»"
}
data "local_file" "a" {
  filename   = "a"
  depends_on = [module.vpc]
}
resource "terraform_data" "a" { triggers_replace = data.local_file.a.content }"#;
    assert_plan(fixture, &[]);
    assert!(blind_spots(fixture)[0].starts_with("module.vpc has another version"));
}

#[test]
fn a_name_taken_from_an_id_is_no_change() {
    let fixture = r#"
resource "aws_iam_role" "a" { name = "app" }
resource "google_compute_network" "a" { name = "main" }
resource "aws_iam_role_policy" "a" { role = aws_iam_role.a.«name¦id» }
resource "google_compute_firewall" "a" { network = «"main"¦basename(google_compute_network.a.id)» }"#;
    assert_plan(fixture, &[]);
}
