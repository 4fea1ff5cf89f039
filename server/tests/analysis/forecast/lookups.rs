//! A lookup that finds a managed object has that object's id.

use super::assert_plan;

const REPLACED: &[&str] = &["may replace terraform_data.user"];

/// `user` goes from the lookup's attribute to the resource's.
fn swap(resource: &str, lookup: &str, attribute: &str) -> String {
    format!(
        r#"
provider "aws" {{ alias = "other" }}
variable "free" {{}}
resource "aws_vpc" "a" {{
{resource}
}}
data "aws_vpc" "a" {{
depends_on = [aws_vpc.a]
{lookup}
}}
resource "terraform_data" "user" {{ triggers_replace = «data.¦»aws_vpc.a.{attribute} }}"#
    )
}

const TAGS: &str = r#"tags = { Name = "main-${var.free}", Team = "a" }"#;

#[test]
fn taking_the_id_from_the_resource_instead_changes_nothing() {
    for lookup in [
        r#"tags = { Name = "main-${var.free}" }"#,
        "id = aws_vpc.a.id",
        "filter {\nname = \"tag:Team\"\nvalues = [\"a\"]\n}",
    ] {
        assert_plan(&swap(TAGS, lookup, "id"), &[]);
    }
}

#[test]
fn a_lookup_that_may_find_another_object_keeps_its_own_id() {
    for lookup in [
        "",
        r#"tags = { Name = "main" }"#,
        r#"tags = { Team = "a", Other = "b" }"#,
        "tags = var.free",
        "tags = { Team = \"a\" }\ndefault = true",
        "tags = { Team = \"a\" }\nprovider = aws.other",
        "tags = { Team = \"a\" }\nregion = \"eu-west-1\"",
        "filter {\nname = \"tag:Team\"\nvalues = [\"a\", \"b\"]\n}",
        "tags = { Team = \"a\" }\nfilter {\nname = \"state\"\nvalues = [\"pending\"]\n}",
    ] {
        assert_plan(&swap(TAGS, lookup, "id"), REPLACED);
    }
    let elsewhere = format!("{TAGS}\nregion = \"eu-west-1\"");
    assert_plan(&swap(&elsewhere, r#"tags = { Team = "a" }"#, "id"), REPLACED);
}

#[test]
fn only_the_attributes_that_are_known_to_be_equal_are_shared() {
    assert_plan(&swap(TAGS, "id = aws_vpc.a.id", "ipv6_association_id"), REPLACED);
}

#[test]
fn another_way_to_find_the_same_object_changes_nothing() {
    let fixture = |key| {
        format!(
            r#"
resource "aws_iam_role" "a" {{
  for_each = toset(["x", "y"])
  name     = each.key
}}
data "aws_iam_role" "a" {{
  «depends_on = [aws_iam_role.a]¦»
  name = «"x"¦aws_iam_role.a["{key}"].id»
}}
resource "terraform_data" "user" {{
  triggers_replace = [data.aws_iam_role.a.arn, data.aws_iam_role.a.name, data.aws_iam_role.a.create_date]
}}"#
        )
    };
    assert_plan(&fixture("x"), &[]);
    assert_plan(&fixture("y"), &["will replace terraform_data.user"]);
}

#[test]
fn a_deferred_lookup_still_knows_only_what_it_is_given() {
    let fixture = |attribute| {
        format!(
            r#"
resource "terraform_data" "up" {{ input = «1¦2» }}
resource "aws_iam_role" "a" {{ name = "x" }}
data "aws_iam_role" "a" {{
  depends_on = [terraform_data.up]
  name       = aws_iam_role.a.id
}}
resource "terraform_data" "user" {{ triggers_replace = data.aws_iam_role.a.{attribute} }}"#
        )
    };
    let deferral = ["will defer data.aws_iam_role.a", "will update terraform_data.up"];
    assert_plan(&fixture("name"), &deferral);
    assert_plan(&fixture("arn"), &[&["will replace terraform_data.user"], &deferral[..]].concat());
}

#[test]
fn a_null_argument_and_a_known_gate_change_no_lookup() {
    let fixture = |arguments| {
        format!(
            r#"
variable "name" {{}}
resource "terraform_data" "gate" {{}}
data "aws_vpc" "a" {{
{arguments}
}}
resource "terraform_data" "user" {{ triggers_replace = data.aws_vpc.a.id }}"#
        )
    };
    assert_plan(&fixture("default = true\n«¦id = null»"), &[]);
    assert_plan(&fixture("default = true\n«¦id = var.name»"), REPLACED);
    let held = "id = «¦values({ (jsonencode(terraform_data.gate.id)) = »var.name«¦ })[0]»";
    assert_plan(&fixture(held), &[]);
    assert_plan(&fixture(&held.replace("»var.name«", "»«var.name¦1»«")), REPLACED);
}

#[test]
fn a_lookup_without_an_order_is_the_same_in_both_versions() {
    let lookup = r#"data "aws_iam_role" "a" { name = «"x"¦lower("X")» }"#;
    let role = r#"resource "aws_iam_role" "a" { name = "x" }"#;
    let user = r#"resource "terraform_data" "user" { triggers_replace = data.aws_iam_role.a.arn }"#;
    for blocks in [[lookup, role, user], [role, lookup, user], [user, lookup, role]] {
        assert_plan(&blocks.join("\n"), &[]);
    }
}
