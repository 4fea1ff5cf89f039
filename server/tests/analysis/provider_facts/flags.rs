//! The facts beyond "forces replacement" and "unknown until created".

use hcl_deps_config::Code;

use super::{NOTHING, analyse, cause, harm_of_edit, replaced};
use crate::fixture::summary;
use crate::forecast::assert_plan;

const ACME: &str = "
#- tables/acme.txt
acme 1.0.0
@resource acme_server measured
checks set cp
\thost string c
\ttoken string cu
code string a
host string ar
id string cun
note string a
publish bool a
rebuild bool a
release string cuv if=publish
revision number acuv after=code
script string a when=rebuild
url string cu
zones set ace
";

fn server(arguments: &str, rest: &str) -> String {
    format!("resource \"acme_server\" \"a\" {{\n{arguments}\n}}\n{rest}{ACME}")
}

/// With a resource that is replaced when this attribute of the server changes.
fn followed(arguments: &str, attribute: &str) -> String {
    let follower = format!("triggers_replace = acme_server.a.{attribute}");
    server(arguments, &format!("resource \"terraform_data\" \"b\" {{ {follower} }}"))
}

#[track_caller]
fn assert_replaces(fixture: &str, address: Option<&str>) {
    assert_eq!(replaced(fixture), Vec::from_iter(address));
    assert_eq!(
        harm_of_edit(fixture),
        Vec::from_iter(address.map(|it| format!("will replace {it}")))
    );
}

#[test]
fn an_unknown_element_replaces_where_an_unknown_set_does_not() {
    assert_replaces(&server("zones = [\"a\", local.x]", ""), Some("acme_server.a"));
    assert_replaces(&server("zones = toset([local.x])", ""), Some("acme_server.a"));
    assert_replaces(&server("zones = split(\",\", local.x)", ""), None);
    assert_replaces(&server("zones = [for z in split(\",\", local.x) : local.x]", ""), None);
    assert_replaces(&server("zones = [local.x]\nlifecycle { ignore_changes = [zones] }", ""), None);
    assert_plan(&server("zones = [«1¦2»]", ""), &["may replace acme_server.a"]);
}

#[test]
fn an_argument_replaces_only_while_its_switch_is_on() {
    let with = |switch| server(&format!("script = local.x\n{switch}"), "variable \"on\" {}");
    assert_replaces(&with("rebuild = true"), Some("acme_server.a"));
    for off in ["", "rebuild = false", "rebuild = null", "rebuild = var.on ? false : null"] {
        assert_replaces(&with(off), None);
    }
    assert_eq!(replaced(&with("rebuild = var.on")), ["acme_server.a"]);
    assert_eq!(harm_of_edit(&with("rebuild = var.on")), ["may replace acme_server.a"]);
    assert_eq!(replaced(&with("rebuild = provider::acme::on()")), NOTHING);
    assert_plan(&server("script = «1¦2»\nrebuild = true", ""), &["will replace acme_server.a"]);
}

#[test]
fn an_update_makes_only_the_listed_attributes_unknown() {
    assert_replaces(&followed("code = local.x", "revision"), Some("terraform_data.b"));
    assert_replaces(&followed("note = local.x", "revision"), None);
    assert_replaces(&followed("code = local.x", "url"), None);
    assert_replaces(&followed("code = local.x\nrevision = 1", "revision"), None);
    assert_replaces(
        &followed("note = local.x\npublish = true", "release"),
        Some("terraform_data.b"),
    );
    assert_replaces(&followed("note = local.x", "release"), None);
    assert_plan(
        &followed("code = «1¦2»", "revision"),
        &["will replace terraform_data.b", "will update acme_server.a"],
    );
}

#[test]
fn a_read_is_not_blamed_for_an_update_that_another_one_makes() {
    let other = "data \"local_file\" \"y\" { depends_on = [terraform_data.up] }\n";
    let fixture = followed("note = local.x\ncode = data.local_file.y.content", "revision");
    assert_eq!(replaced(&format!("{other}{fixture}")), NOTHING);
}

fn counted_by(condition: &str) -> String {
    format!("resource \"terraform_data\" \"b\" {{ count = {condition} ? 1 : 0 }}\n")
}

#[test]
fn a_test_for_null_is_unknown_unless_the_provider_rules_null_out() {
    let failures = |value: &str| {
        let fixture = server("", &counted_by(&format!("{value} != null")));
        let others = "resource \"terraform_data\" \"t\" {}\nresource \"other_thing\" \"o\" {}\n";
        summary(&analyse(&format!("{others}{fixture}")), Code::InstancesUnknownAtPlan)
    };
    for unknown in ["acme_server.a.url", "terraform_data.t.output"] {
        assert_eq!(failures(unknown), ["info terraform_data.b"], "{unknown}");
    }
    for known in ["acme_server.a.id", "terraform_data.t.id", "other_thing.o.id", "acme_server.a"] {
        assert_eq!(failures(known), NOTHING, "{known}");
    }
    assert_plan(
        &server("host = «1¦2»", &counted_by("acme_server.a.url != null")),
        &["will fail terraform_data.b", "will replace acme_server.a"],
    );
    // A forecast must miss nothing, and we do not follow where a plan loses what it knows of null.
    assert_plan(
        &server("host = «1¦2»", &counted_by("acme_server.a.id != null")),
        &["may fail terraform_data.b", "will replace acme_server.a"],
    );
}

#[test]
fn an_optional_attribute_with_a_default_is_known_not_to_be_null() {
    let fails = |attribute: &str| {
        let call = "module \"m\" {\nsource = \"./m\"\no = { a = local.x }\n}\n#- m/main.tf";
        let variable = format!("variable \"o\" {{ type = object({{ a = {attribute} }}) }}");
        let finding = cause(&format!("{call}\n{variable}\n{}", counted_by("var.o.a != null")));
        finding.message.contains("may fail the plan")
    };
    assert!(fails("string") && fails("optional(string)"));
    assert!(!fails("optional(string, \"d\")"));
}

#[test]
fn a_partly_known_collection_gives_keys_from_its_known_parts() {
    let records = |arguments, key| {
        let keys = format!("for_each = {{ for one in acme_server.a.checks : one.{key} => one }}");
        let record = format!("{keys}\ntriggers_replace = each.value.token");
        server(arguments, &format!("resource \"terraform_data\" \"b\" {{\n{record}\n}}"))
    };
    let failures = |key| summary(&analyse(&records("", key)), Code::InstancesUnknownAtPlan);
    assert_eq!(failures("host"), NOTHING);
    assert_eq!(failures("token"), ["info terraform_data.b"]);
    assert_eq!(replaced(&records("host = local.x", "host")), ["acme_server.a", "terraform_data.b"]);
    // The keys come from the arguments in a way that only the provider knows.
    assert_plan(
        &records("host = «1¦2»", "host"),
        &[
            "may replace terraform_data.b",
            "will replace acme_server.a",
            "may destroy terraform_data.b",
            "may create terraform_data.b",
        ],
    );
    assert_plan(&records("note = «1¦2»", "host"), &["will update acme_server.a"]);
}
