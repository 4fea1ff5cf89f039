//! Values that cross roots.

use hcl_deps_config::Code;
use hcl_deps_impact::forecast::{Applied, Forecast};

use super::{lines, version};
use crate::fixture::{analyse, findings, path};

const LOCAL: &str = "backend = \"local\"\nconfig = { path = \"../net/terraform.tfstate\" }";

/// `net` holds `producer`, and `app` has one resource whose trigger is `value`, with `local.net` as the outputs.
fn roots(producer: &str, read: &str, value: &str) -> String {
    format!(
        "#- net/main.tf\n{producer}\n#- app/main.tf\nvariable \"free\" {{}}\n\
         data \"terraform_remote_state\" \"net\" {{\n{read}\n}}\n\
         locals {{ net = data.terraform_remote_state.net.outputs }}\n\
         resource \"terraform_data\" \"web\" {{ triggers_replace = {value} }}\n"
    )
}

fn of_app(fixture: &str) -> Option<Forecast> {
    let all = Applied::new(version(fixture, 0)).forecasts(&version(fixture, 1));
    all.into_iter().find(|it| *it.root == path("app") && it.needs_plan())
}

/// `will`, `may`, `blind` or nothing.
fn effect(fixture: &str) -> String {
    let first = |it: Forecast| {
        lines(&it.predictions)
            .first()
            .map_or("blind".into(), |it| it.replace(" replace terraform_data.web", ""))
    };
    of_app(fixture).map(first).unwrap_or_default()
}

#[test]
fn a_reader_sees_the_values_after_the_apply() {
    let data = |body: &str, output: &str| {
        format!(
            "resource \"terraform_data\" \"a\" {{\n{body}\n}}\noutput \"x\" {{ value = {output} }}"
        )
    };
    let bucket = "resource \"aws_s3_bucket\" \"a\" {\nbucket = \"a\"\nobject_lock_enabled = «false¦true»\n}\noutput \"x\" { value = aws_s3_bucket.a.id }";
    let cases = [
        (
            data("triggers_replace = «1¦2»", "\"id-${terraform_data.a.id}\""),
            "\"${local.net.x}-b\"",
            "will",
        ),
        (data("input = «1¦2»", "terraform_data.a.id"), "local.net.x", ""),
        (data("input = { a = 1, b = «1¦2» }", "terraform_data.a.output"), "local.net.x.a", ""),
        (data("input = { a = 1, b = «1¦2» }", "terraform_data.a.output"), "local.net.x.b", "will"),
        (data("input = 1\ntriggers_replace = «1¦2»", "terraform_data.a"), "local.net.x.output", ""),
        (data("input = 1\ntriggers_replace = «1¦2»", "terraform_data.a"), "local.net.x.id", "will"),
        (data("count = «1¦2»", "terraform_data.a[*].id"), "local.net.x[0]", ""),
        (data("count = «1¦2»", "terraform_data.a[*].id"), "local.net.x", "will"),
        (data("", "«1¦null»"), "try(local.net.x, 2)", "will"),
        (data("", "«1¦null»"), "local.net.x", "will reject terraform_data.web"),
        (
            data("triggers_replace = «1¦2»\nlifecycle { prevent_destroy = true }", "«1¦2»"),
            "local.net.x",
            "",
        ),
        // Such an id is the bucket's name, and so comes back the same.
        (bucket.to_owned(), "local.net.x", ""),
        (
            "variable \"free\" {}\noutput \"x\" { value = var.free }".to_owned(),
            "«var.free¦local.net.x»",
            "may",
        ),
    ];
    for (producer, value, wanted) in cases {
        assert_eq!(effect(&roots(&producer, LOCAL, value)), wanted, "{producer}\n{value}");
    }
}

#[test]
fn the_ids_of_two_roots_differ_although_their_blocks_have_one_name() {
    let producer =
        "resource \"terraform_data\" \"a\" {}\noutput \"x\" { value = terraform_data.a.id }";
    let fixture = roots(producer, &LOCAL.replace("/net/", "/«net¦other»/"), "local.net.x");
    assert_eq!(effect(&format!("{fixture}#- other/main.tf\n{producer}")), "may");
}

#[test]
fn a_state_is_found_by_its_backend_or_is_a_blind_spot() {
    let cases = [
        ("backend \"s3\" { key = \"net\" }", "s3", "key = \"env:/prod/net\"", "will"),
        (
            "backend \"s3\" {\nkey = \"net\"\nworkspace_key_prefix = \"a/b\"\n}",
            "s3",
            "key = \"a/b/prod/net\"",
            "will",
        ),
        ("backend \"s3\" { key = \"net\" }", "s3", "key = \"other/prod/net\"", ""),
        (
            "backend \"s3\" {\nkey = \"net\"\nbucket = \"a\"\n}",
            "s3",
            "key = \"net\", bucket = \"b\"",
            "",
        ),
        ("backend \"gcs\" { prefix = \"net/\" }", "gcs", "prefix = \"net\"", "will"),
        ("backend \"azurerm\" { key = \"net\" }", "azurerm", "key = \"netenv:prod\"", "will"),
        (
            "cloud {\nworkspaces { name = \"a\" }\n}",
            "remote",
            "workspaces = { name = \"a\" }",
            "will",
        ),
        ("backend \"s3\" {}", "s3", "key = \"net\"", "blind"),
        ("backend \"s3\" { key = \"net\" }", "s3", "key = var.free", "blind"),
        ("backend \"s3\" {}", "gcs", "prefix = \"net\"", ""),
    ];
    for (keeps, backend, config, wanted) in cases {
        let producer = format!(
            "terraform {{\n{keeps}\n}}\noutput \"x\" {{ value = «1¦2» }}\noutput \"y\" {{ value = 1 }}"
        );
        let read = format!("backend = \"{backend}\"\nconfig = {{ {config} }}");
        assert_eq!(effect(&roots(&producer, &read, "local.net.x")), wanted, "{keeps}\n{config}");
        assert_eq!(effect(&roots(&producer, &read, "local.net.y")), "", "{keeps}\n{config}");
    }
}

#[test]
fn a_workspace_that_is_matched_by_its_name_gives_may_and_no_warning() {
    let fixture = |output| {
        format!(
            "#- net/main.tf\noutput \"x\" {{ value = «1¦2» }}\n#- app/main.tf\nvariable \"stage\" {{}}\n\
             data \"tfe_outputs\" \"net\" {{ workspace = \"net-${{var.stage}}\" }}\n\
             resource \"terraform_data\" \"web\" {{ triggers_replace = data.tfe_outputs.net.nonsensitive_values.{output} }}"
        )
    };
    assert_eq!(effect(&fixture("x")), "may");
    assert_eq!(findings(&analyse(&fixture("y").replace("«1¦2»", "1")), Code::MissingOutput), []);
}

#[test]
fn a_missing_output_is_reported_only_where_the_plan_must_read_it() {
    let told = |value| {
        let found = findings(
            &analyse(&roots("output \"vpc_id\" { value = 1 }", LOCAL, value)),
            Code::MissingOutput,
        );
        found.first().and_then(|it| it.help.clone())
    };
    assert_eq!(told("upper(local.net.vpcid)").as_deref(), Some("did you mean vpc_id?"));
    assert!(told("local.net[\"zone\"] ? 1 : 2").is_some());
    for spared in [
        "local.net.vpc_id",
        "can(local.net.a)",
        "lookup(local.net, \"a\", 1)",
        "var.free ? local.net.a : 1",
        "[for a in var.free : local.net.a]",
    ] {
        assert_eq!(told(spared), None, "{spared}");
    }
}
