//! Edits that change no resource, and yet fail a plan or need one.

use hcl_deps_impact::forecast::Applied;

use super::{forecast, version};

const MODULE: &str = "module \"m\" {\nsource = \"./m\"\na = 1\n}\n#- m/main.tf\n";

#[test]
fn edits_that_the_engines_refuse_fail_the_plan() {
    let moved = |from, to| {
        format!("moved {{\nfrom = terraform_data.{from}\nto = terraform_data.{to}\n}}\n")
    };
    let cases = [
        (format!("{MODULE}variable \"«a¦b»\" {{ default = 1 }}"), "module.m passes a, which"),
        (
            format!("{MODULE}variable \"a\" {{}}\nvariable \"b\" {{ «default = 1¦» }}"),
            "module.m does not set the required variable b",
        ),
        (
            format!("{}«¦{}»", moved("a", "b"), moved("a", "c")),
            "two moved blocks have terraform_data.a as their `from`",
        ),
        (
            format!("{}«¦{}»", moved("a", "c"), moved("b", "c")),
            "two moved blocks have terraform_data.c as their `to`",
        ),
        ("locals { a = 1 }\n«¦locals { a = 1 }»".to_owned(), "local.a is declared twice"),
        ("locals {\na = «1¦local.b»\nb = local.a\n}".to_owned(), "local.a is in a cycle"),
    ];
    for (fixture, reason) in cases {
        let told = Vec::from_iter(forecast(&fixture).predictions.iter().map(|it| it.message()));
        assert!(
            matches!(&told[..], [one] if one.starts_with(&format!("the plan will fail, because {reason}"))),
            "{told:?}"
        );
    }
}

#[test]
fn a_fault_that_was_applied_is_none() {
    assert_eq!(forecast(&format!("{MODULE}locals {{ a = «1¦2» }}")).predictions, []);
}

fn needs_plan(fixture: &str) -> bool {
    Applied::new(version(fixture, 0))
        .forecasts(&version(fixture, 1))
        .iter()
        .any(|it| it.needs_plan())
}

#[test]
fn what_the_simulation_does_not_weigh_needs_a_plan() {
    let resource = |body: &str| {
        format!(
            "variable \"on\" {{ default = 0 }}\nresource \"terraform_data\" \"a\" {{\n{body}\n}}\n"
        )
    };
    let fixtures = [
        resource("count = var.on\ninput = «1¦2»"),
        resource("«¦count = 1»"),
        resource("lifecycle { ignore_changes = [«input¦»] }"),
        resource("lifecycle {\n«¦precondition {\ncondition = var.on\n}»\n}"),
        resource("") + "«¦import {\nto = terraform_data.a\nid = 1\n}»",
        resource("") + "«¦removed { from = terraform_data.gone }»",
        resource("") + "action \"a\" \"b\" {\nconfig { c = «1¦2» }\n}",
        "variable \"a\" { sensitive = «false¦true» }".to_owned(),
        "variable \"a\" {\ndefault = «1¦2»\nvalidation { condition = var.a < 2 }\n}".to_owned(),
        "terraform {\n«backend \"s3\" {}¦»\n}".to_owned(),
        "terraform { required_version = \"«1¦2».0\" }".to_owned(),
        "provider \"local\" { version = \"«1¦2».0\" }".to_owned(),
        "provider \"acme\" { retries = «1¦2» }".to_owned(),
        "«provider \"aws\" { region = \"a\" }¦»\nresource \"aws_vpc\" \"a\" {}".to_owned(),
        "«¦provider \"aws\" { region = \"a\" }»\nresource \"aws_vpc\" \"a\" {}".to_owned(),
        "variable \"v\" { default = «1¦2» }\nmodule \"m\" { source = \"./v${var.v}\" }".to_owned(),
        resource("input = [{}.missing, «1¦2»]"),
        "module \"m\" {\nsource = \"./m\"\n«a = 1¦»\n}\n#- m/main.tf\nlocals {}".to_owned(),
    ];
    assert_eq!(Vec::from_iter(fixtures.iter().filter(|it| !needs_plan(it))), Vec::<&String>::new());

    let harmless = [
        resource("count = 0\ninput = «1¦2»"),
        resource("«¦lifecycle { prevent_destroy = true }»"),
        resource("«¦depends_on = [var.on]»"),
        "variable \"a\" { description = \"«a¦b»\" }".to_owned(),
        "«moved {\nfrom = a.b\nto = a.c\n}¦»\nlocals {}".to_owned(),
    ];
    assert_eq!(Vec::from_iter(harmless.iter().filter(|it| needs_plan(it))), Vec::<&String>::new());
}
