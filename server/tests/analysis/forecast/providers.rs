//! How arguments are compared for types with a measured table.

use super::{assert_plan, blind_spots};

#[test]
fn a_set_has_no_order() {
    let instance =
        |ids| format!("resource \"aws_instance\" \"a\" {{ vpc_security_group_ids = {ids} }}");
    assert_plan(&instance(r#"«["a", "b"]¦["b", "a"]»"#), &[]);
    assert_plan(&instance(r#"«["a", "b"]¦["b", "c"]»"#), &["will update aws_instance.a"]);
}

#[test]
fn a_replacement_is_certain_only_if_it_is_measured_for_the_version_in_use() {
    let network = |version| {
        format!(
            r#"
terraform {{
  required_providers {{ aws = {{ version = "{version}" }} }}
}}
resource "aws_vpc" "a" {{ cidr_block = "«10.0¦10.1».0.0/16" }}
resource "terraform_data" "b" {{ triggers_replace = aws_vpc.a.id }}"#
        )
    };
    assert_plan(&network(">= 3"), &["will replace terraform_data.b", "will replace aws_vpc.a"]);
    assert_plan(&network("~> 3.0"), &["may replace terraform_data.b", "may replace aws_vpc.a"]);
    assert_plan(
        r#"resource "azapi_resource" "a" { name = "«a¦b»" }"#,
        &["may replace azapi_resource.a"],
    );
}

#[test]
fn a_new_argument_that_holds_the_default_changes_nothing() {
    let subnet = |line| format!("resource \"aws_subnet\" \"a\" {{\n«¦{line}»\n}}");
    assert_plan(&subnet("map_public_ip_on_launch = false"), &[]);
    assert_plan(&subnet("map_public_ip_on_launch = true"), &["will update aws_subnet.a"]);
    assert_plan(&subnet("tags = { a = 1 }"), &["will update aws_subnet.a"]);
    assert_plan(&subnet("tags = {}"), &[]);
}

#[test]
fn a_nested_block_is_compared_argument_by_argument() {
    let endpoint = |name, subnet| {
        format!(
            "resource \"aws_eks_cluster\" \"a\" {{\nname = {name}\nvpc_config {{ subnet_ids = [{subnet}] }}\n}}"
        )
    };
    assert_plan(&endpoint("1", "«1¦2»"), &["will update aws_eks_cluster.a"]);
    assert_plan(&endpoint("«1¦2»", "1"), &["will replace aws_eks_cluster.a"]);
}

#[test]
fn a_static_block_that_becomes_dynamic_changes_nothing() {
    assert_plan(
        r#"
resource "aws_security_group" "a" {
«ingress { from_port = 80 }
ingress { from_port = 443 }¦dynamic "ingress" {
  for_each = [80, 443]
  content { from_port = ingress.value }
}»
}"#,
        &[],
    );
}

#[test]
fn an_argument_under_its_new_name_replaces_nothing() {
    assert_plan(
        "resource \"azurerm_eventgrid_system_topic\" \"a\" { «source_arm_resource_id¦source_resource_id» = \"x\" }",
        &["may update azurerm_eventgrid_system_topic.a"],
    );
}

#[test]
fn default_tags_may_update_what_has_tags() {
    assert_plan(
        r#"
provider "aws" {
  default_tags { tags = { team = "«a¦b»" } }
}
resource "aws_vpc" "a" {}
resource "aws_route" "untagged" {}"#,
        &["may update aws_vpc.a"],
    );
}

#[test]
fn a_type_without_a_table_is_a_blind_spot() {
    let fixture = "resource \"acme_thing\" \"a\" { name = \"«a¦b»\" }";
    assert_plan(fixture, &["will update acme_thing.a"]);
    assert_eq!(
        blind_spots(fixture),
        ["whether name replaces acme_thing.a is not known: its type is not measured; \
         `hcl-deps providers measure` may settle that"]
    );
}

/// Both engines plan these with null 3 and random 3.
#[test]
fn a_map_of_triggers_fires_only_for_keys_that_it_had_or_can_see() {
    let cases = [
        ("«null¦{}»", "update"),
        ("«{}¦null»", "update"),
        ("{ a = 1«¦, b = null» }", "update"),
        ("{ a = 1«, b = null¦» }", "replace"),
        ("«null¦{ a = 1 }»", "replace"),
        ("{ «¦a = terraform_data.new.id» }", "replace"),
        ("«{}¦jsondecode(terraform_data.new.id)»", "update"),
        ("«{ a = 1 }¦jsondecode(terraform_data.new.id)»", "replace"),
    ];
    for (map, action) in cases {
        for (kind, name) in [("null_resource", "triggers"), ("random_pet", "keepers")] {
            assert_plan(
                &format!(
                    "«¦resource \"terraform_data\" \"new\" {{}}»\nresource \"{kind}\" \"a\" {{ {name} = {map} }}"
                ),
                &[&format!("will {action} {kind}.a"), "will create terraform_data.new"],
            );
        }
    }
}

/// Both engines plan these.
#[test]
fn ignore_changes_needs_a_dot_for_an_object_and_brackets_for_a_map() {
    let cases = [
        ("terraform_data", "input = { a = «1¦2», b = 1 }", "input.a", None),
        ("terraform_data", "input = { a = 1, b = «1¦2» }", "input.a", Some("update")),
        ("terraform_data", "input = { a = 1, b = «1¦2» }", "input[\"a\"]", None),
        ("terraform_data", "input = tomap({ a = 1, b = «1¦2» })", "input[\"a\"]", Some("update")),
        ("terraform_data", "input = tomap({ a = «1¦2», b = 1 })", "input.a", Some("update")),
        ("null_resource", "triggers = { a = «1¦2» }", "triggers[\"a\"]", None),
        ("null_resource", "triggers = { a = «1¦2» }", "triggers.a", Some("replace")),
    ];
    for (kind, argument, ignored, action) in cases {
        let expected = action.map(|action| format!("will {action} {kind}.a"));
        assert_plan(
            &format!(
                "resource \"{kind}\" \"a\" {{\n{argument}\nlifecycle {{ ignore_changes = [{ignored}] }}\n}}"
            ),
            &Vec::from_iter(expected.as_deref()),
        );
    }
}

#[test]
fn an_unknown_output_keeps_the_keys_of_its_input() {
    assert_plan(
        r#"
resource "terraform_data" "a" { input = { list = ["«a¦b»"] } }
resource "terraform_data" "there" { triggers_replace = try(terraform_data.a.output.list[0], "x") }
resource "terraform_data" "key" { triggers_replace = try(terraform_data.a.output.other, "x") }
resource "terraform_data" "index" { triggers_replace = try(terraform_data.a.output.list[1], "x") }"#,
        &[
            "will replace terraform_data.there",
            "may replace terraform_data.index",
            "may replace terraform_data.key",
            "will update terraform_data.a",
        ],
    );
}

#[test]
fn a_map_that_may_have_become_an_object_is_a_change() {
    assert_plan(
        r#"
variable "tags" {
  type    = map(string)
  default = {}
}
resource "terraform_data" "a" { triggers_replace = «var.tags¦merge(var.tags, {})» }"#,
        &["may replace terraform_data.a"],
    );
}
