//! When reading a lookup at plan, or taking its value from a resource, is proven.

use super::*;

/// The first remedy for a call that waits for `upstream`, and holds a lookup named `it`.
fn best(upstream: &str, lookup: &str, used: &str) -> String {
    let type_name = lookup.split('"').nth(1).unwrap();
    let fixture = format!(
        "{CALLS}\n#- network/main.tf\n{upstream}\n#- service/main.tf\n{lookup}\n\
         resource \"terraform_data\" \"user\" {{\n  {}\n}}",
        used.replace("IT", &format!("data.{type_name}.it"))
    );
    offered(&analyse(&fixture)).remove(0)
}

const ID: &str = "triggers_replace = IT.id";
const SCRIPT: &str = "resource \"terraform_data\" \"run\" {\n  provisioner \"local-exec\" {\n    command = \"make\"\n  }\n}";
const FILE: &str = "data \"local_file\" \"it\" {\n  filename = \"out/a.txt\"\n}";
const ZONE: &str = "data \"aws_route53_zone\" \"it\" {\n  name = \"a.test\"\n}";

fn resource(type_name: &str, body: &str) -> String {
    format!("resource \"{type_name}\" \"made\" {{\n  {body}\n}}")
}

#[test]
fn a_read_at_plan_is_proven_if_nothing_upstream_can_make_what_it_finds() {
    let group = "data \"aws_security_group\" \"it\" {\n  name = \"default\"\n}";
    let on_destroy = SCRIPT.replace("command", "when = destroy\n    command");
    for (upstream, lookup, wanted) in [
        (resource("random_id", ""), FILE, "read-at-plan"),
        (resource("aws_eks_cluster", ""), FILE, "read-at-plan"),
        (resource("local_file", "filename = \"out/b.txt\""), FILE, "read-at-plan"),
        (on_destroy, FILE, "read-at-plan"),
        (SCRIPT.to_owned(), "data \"aws_region\" \"it\" {}", "read-at-plan"),
        (resource("aws_vpc", ""), ZONE, "read-at-plan"),
        (resource("azurerm_kubernetes_cluster", ""), ZONE, "read-at-plan"),
        (resource("aws_route53_zone", "name = \"b.test\""), ZONE, "read-at-plan"),
    ] {
        assert_eq!(best(&upstream, lookup, ID), wanted, "{upstream}");
    }
    for (upstream, lookup) in [
        (SCRIPT.to_owned(), FILE),
        (resource("time_sleep", ""), ZONE),
        (resource("shell_script", ""), FILE),
        (resource("local_file", "filename = \"out/x/${timestamp()}/../../a.txt\""), FILE),
        (resource("aws_cloudformation_stack", ""), ZONE),
        (resource("aws_vpc", ""), group),
        (
            resource(
                "aws_route53_zone",
                "name = \"b.test\"\n  lifecycle {\n    ignore_changes = [name]\n  }",
            ),
            ZONE,
        ),
        (resource("google_project_service", ""), "data \"google_compute_zones\" \"it\" {}"),
    ] {
        assert!(best(&upstream, lookup, ID).ends_with('?'), "{upstream}");
    }
}

#[test]
fn a_read_at_plan_is_proven_if_no_plan_that_defers_it_works() {
    let switched = FILE.replace("  filename", "  count = path.cwd == \"\" ? 1 : 0\n  filename");
    for (lookup, used, wanted) in [
        (FILE, "count = length(IT.content)", "read-at-plan"),
        (FILE, "count = IT.content == \"\" ? 0 : 1", "read-at-plan"),
        (FILE, "count = path.cwd == \"\" ? length(IT.content) : 0", "read-at-plan?"),
        (&switched, "count = path.cwd == \"\" ? length(IT[0].content) : 0", "read-at-plan"),
    ] {
        assert_eq!(best(SCRIPT, lookup, used), wanted, "{used}");
    }
}

#[test]
fn a_creator_counts_however_the_lookup_comes_to_follow_it() {
    let through_an_input = format!(
        "{SCRIPT}\nresource \"terraform_data\" \"label\" {{}}\nmodule \"service\" {{\n  source = \"./service\"\n  \
         network = [\"main\", terraform_data.run][0]\n  depends_on = [terraform_data.label]\n}}{SERVICE}"
    );
    assert_unproven(&analyse(&through_an_input));
    assert_eq!(
        offered(&analyse(
            &through_an_input.replace(SCRIPT, "resource \"terraform_data\" \"run\" {}")
        ))[0],
        "read-at-plan"
    );
}

#[test]
fn a_creator_that_only_another_caller_brings_counts_too() {
    let module = format!(
        "\n#- inner/main.tf\nvariable \"after\" {{}}\nresource \"terraform_data\" \"barrier\" {{\n  input = var.after\n}}\n{}",
        FILE.replace("\n}", "\n  depends_on = [terraform_data.barrier]\n}")
    );
    let call =
        |value| format!("module \"inner\" {{\n  source = \"../inner\"\n  after = {value}\n}}");
    let plain = format!("\n#- a/main.tf\n{}", call("1"));
    assert_eq!(offered(&analyse(&format!("{plain}{module}")))[0], "read-at-plan");
    let scripted = format!("\n#- b/main.tf\n{SCRIPT}\n{}", call("terraform_data.run.id"));
    assert_unproven(&analyse(&format!("{plain}{scripted}{module}")));
}

#[test]
fn a_lookup_is_not_freed_from_what_its_provider_needs() {
    let fixture = r#"
resource "aws_organizations_account" "new" {}

provider "aws" {
  alias = "new"
  assume_role {
    role_arn = "arn:aws:iam::${aws_organizations_account.new.id}:role/admin"
  }
}

data "aws_caller_identity" "new" {
  provider   = aws.new
  depends_on = [aws_organizations_account.new]
}"#;
    assert_unproven(&analyse(fixture));
}

#[test]
fn whatever_relies_on_a_late_read_makes_a_choice_of_it() {
    let written = resource("local_file", "filename = \"out/a.txt\"\n  content = \"b.txt\"");
    assert_eq!(best(&written, FILE, "triggers_replace = IT.content"), "value");
    for used in [
        "file(IT.content)",
        "IT.id == \"\" ? \"\" : file(\"b.txt\")",
        "[for name in split(\",\", IT.content) : filemd5(name)]",
    ] {
        assert_eq!(best(&written, FILE, &format!("triggers_replace = {used}")), "value?", "{used}");
    }
}

#[test]
fn a_value_is_proven_only_for_attributes_that_are_known_to_be_the_same() {
    let lookup = |type_name| format!("data \"{type_name}\" \"it\" {{\n  name = \"a\"\n}}");
    let made = |type_name| resource(type_name, "name = \"a\"");
    assert_eq!(best(&made("aws_iam_role"), &lookup("aws_iam_role"), ID), "value");
    let fixture = |type_name, attribute| {
        let user = format!("output \"it\" {{\n  value = data.{type_name}.it.{attribute}\n}}");
        analyse(&format!(
            "{CALLS}\n#- network/main.tf\n{}\n#- service/main.tf\n{}\n{user}",
            made(type_name),
            lookup(type_name)
        ))
    };
    for (type_name, attribute) in [("aws_iam_role", "create_date"), ("aws_kinesis_stream", "id")] {
        let fix = remedy(&fixture(type_name, attribute), Form::Value);
        let wanted = format!("data.{type_name}.it returns the same {attribute} as the resource.");
        assert_eq!(fix.assumes, Some(wanted));
    }
    let other_spelling = resource("local_file", "filename = \"out//a.txt\"\n  content = \"a\"");
    assert_eq!(best(&other_spelling, FILE, "triggers_replace = IT.filename"), "computed-input");
}

#[test]
fn keys_pair_only_if_they_are_taken_from_a_collection_in_the_same_way() {
    let is_sure = |upstream: &str| {
        let calls = usual()
            .replace(
                "\"./network\"",
                &format!("\"./network\"\n  for_each = {upstream}\n  name = each.key"),
            )
            .replace(
                "\"./service\"",
                "\"./service\"\n  for_each = toset(var.all)\n  network = each.key",
            );
        !text(&fixed(&format!("variable \"all\" {{}}\n{calls}")), "main.tf").contains("try(")
    };
    assert!(is_sure("toset(var.all)") && is_sure("{ for name in var.all : name => 1 }"));
    assert!(
        !is_sure("{ for index, name in var.all : index => name }")
            && !is_sure("toset(keys(var.all))")
    );
}

#[test]
fn a_key_that_may_be_missing_is_no_proof_behind_a_function() {
    let calls = usual()
        .replace("\"./network\"", "\"./network\"\n  for_each = var.all\n  name = lower(each.key)")
        .replace("\"./service\"", "\"./service\"\n  network = lower(var.one)");
    let analysis = analyse(&format!("variable \"all\" {{}}\nvariable \"one\" {{}}\n{calls}"));
    assert_unproven(&analysis);
}

/// A module that looks up the file that it writes, called from a root with each of these texts.
fn called_from(roots: [(&str, &str); 2]) -> Analysis {
    let root = |(name, (input, rest))| {
        format!(
            "\n#- {name}/main.tf\nmodule \"inner\" {{\n  source = \"../inner\"\n  text = {input}\n}}\n{rest}"
        )
    };
    let made = resource("local_file", "filename = \"out/a.txt\"\n  content = var.text");
    let lookup = FILE.replace("\n}", "\n  depends_on = [local_file.made]\n}");
    let output = "output \"found\" {\n  value = data.local_file.it.content\n}";
    let roots = String::from_iter(["a", "b"].into_iter().zip(roots).map(root));
    analyse(&format!(
        "{roots}\n#- inner/main.tf\nvariable \"text\" {{}}\n{made}\n{lookup}\n{output}"
    ))
}

#[test]
fn a_proof_holds_for_every_caller_of_the_module() {
    let plain = ("\"a\"", "");
    assert_eq!(offered(&called_from([plain, plain]))[0], "value");
    assert_eq!(offered(&called_from([plain, ("sensitive(\"a\")", "")]))[0], "computed-input");
    let reads_file = resource("terraform_data", "input = file(module.inner.found)");
    assert_unproven(&called_from([plain, ("\"a\"", &reads_file)]));
    let counts = resource("terraform_data", "count = length(module.inner.found)");
    assert!(!offered(&called_from([("\"a\"", &counts), plain])).contains(&"read-at-plan".into()));
}

#[test]
fn a_lookup_that_waits_through_the_rewritten_one_goes_on_waiting() {
    let fixture = format!(
        "{SCRIPT}\ndata \"aws_region\" \"it\" {{\n  depends_on = [terraform_data.run]\n}}\n\
         locals {{\n  ready = data.aws_region.it.id\n}}\n{}",
        FILE.replace("\n}", "\n  depends_on = [local.ready]\n}")
    );
    assert_refused(
        &analyse(&fixture),
        "data.local_file.it would stop waiting for terraform_data.run",
    );
}

#[test]
fn a_sensitive_output_is_not_added_to_a_module_that_the_root_shows_whole() {
    let secret =
        usual().replace("local_file", "local_sensitive_file").replace("content_base64", "content");
    assert_eq!(offered(&analyse(&secret))[0], "value");
    let shown = format!("output \"all\" {{\n  value = module.network\n}}\n{secret}");
    assert_eq!(offered(&analyse(&shown))[0], "computed-input");
}
