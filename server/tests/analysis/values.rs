//! Instances, files and given values, as the rules see them.

use std::sync::Arc;

use hcl_deps_check::Analysis;
use hcl_deps_config::project::{Environment, MemoryFiles, VariableSource};
use hcl_deps_config::{Code, Severity};

use crate::fixture::{analyse, analyse_with, findings, path, project, summary};

/// `local.x` is unknown whenever `terraform_data.up` changes.
const DEFERRED: &str = r#"
resource "terraform_data" "up" {}
data "local_file" "x" {
  filename   = "x.txt"
  depends_on = [terraform_data.up]
}
locals { x = data.local_file.x.content }
"#;

fn replaced(analysis: &Analysis) -> Vec<String> {
    let finding = findings(analysis, Code::DeferredRead).remove(0);
    finding.replaces.iter().map(|replacement| replacement.address.clone()).collect()
}

fn trigger(name: &str, value: &str) -> String {
    format!("resource \"terraform_data\" \"{name}\" {{ triggers_replace = {value} }}\n")
}

#[test]
fn each_instance_of_a_resource_has_its_own_values() {
    let analysis = analyse(&format!(
        r#"{DEFERRED}
resource "terraform_data" "keyed" {{
  for_each         = {{ late = local.x, early = "a" }}
  triggers_replace = each.value
}}
resource "terraform_data" "counted" {{
  count            = 2
  triggers_replace = count.index == 5 ? local.x : "a"
}}
{}{}"#,
        trigger("after_late", r#"terraform_data.keyed["late"].id"#),
        trigger("after_early", r#"terraform_data.keyed["early"].id"#),
    ));
    assert_eq!(replaced(&analysis), ["terraform_data.keyed", "terraform_data.after_late"]);
}

#[test]
fn each_instance_of_a_module_has_its_own_values() {
    let analysis = analyse(&format!(
        r#"{DEFERRED}
module "m" {{
  source   = "./m"
  for_each = {{ late = {{ on = false, id = local.x }}, early = {{ on = true, id = "a" }} }}
  on       = each.value.on
  id       = each.value.id
}}
{}{}
#- m/main.tf
variable "on" {{}}
variable "id" {{}}
resource "terraform_data" "only_if_on" {{
  count            = var.on ? 1 : 0
  triggers_replace = var.id
}}
output "id" {{ value = var.id }}"#,
        trigger("late", r#"module.m["late"].id"#),
        trigger("early", r#"module.m["early"].id"#),
    ));
    assert_eq!(replaced(&analysis), ["terraform_data.late"]);
}

#[test]
fn too_many_instances_become_one_that_stands_for_all() {
    for count in [1000, 1_000_000_000] {
        let analysis = analyse(&format!(
            "{DEFERRED}module \"m\" {{\n source = \"./m\"\n count = {count}\n id = local.x\n}}\n\
             #- m/main.tf\nvariable \"id\" {{}}\n\
             resource \"terraform_data\" \"a\" {{\n count = {count}\n triggers_replace = var.id\n}}"
        ));
        assert_eq!(replaced(&analysis), ["module.m.terraform_data.a"]);
        let root = &analysis.roots[0];
        let variable = root.graph.at_address("module.m.var.id").unwrap();
        assert_eq!(root.evaluation.values(variable).len(), 1);
    }
}

#[test]
fn a_function_that_we_lack_is_no_ground_for_a_claim() {
    let is_replaced =
        |value| !replaced(&analyse(&(DEFERRED.to_owned() + &trigger("t", value)))).is_empty();
    assert!(is_replaced("var.free ? local.x : \"a\""));
    assert!(!is_replaced("provider::acme::test() ? local.x : \"a\""));
    assert!(!is_replaced("provider::acme::wrap(local.x)"));
    assert!(!is_replaced("{ a = local.x, b = 1 }[provider::acme::key()]"));
    // Whichever way it goes, these are unknown.
    assert!(is_replaced("provider::acme::test() ? local.x : upper(local.x)"));
    assert!(is_replaced("[for id in var.free : { id = local.x }][provider::acme::index()].id"));
}

#[test]
fn files_of_the_workspace_decide_and_a_missing_one_does_not() {
    let is_replaced = |switch: &str| {
        let mut project = project(&format!(
            "{DEFERRED}module \"m\" {{\n source = \"./m\"\n id = local.x\n}}\n#- m/main.tf\n\
             variable \"id\" {{}}\n\
             resource \"terraform_data\" \"t\" {{\n count = {switch} ? 1 : 0\n triggers_replace = var.id\n}}"
        ));
        let files = [
            ("m/a.yaml", "yes_please: true\nenabled: false\n"),
            ("a.json", r#"{"enabled": false}"#),
            ("m/a.tftpl", "%{ if size > 1 }true%{ else }false%{ endif }"),
        ];
        project.set_data_files(Arc::new(MemoryFiles::from_iter(files.map(|(n, t)| (path(n), t)))));
        !replaced(&Analysis::new(project)).is_empty()
    };
    assert!(is_replaced(r#"yamldecode(file("${path.module}/a.yaml")).yes_please"#));
    assert!(!is_replaced(r#"yamldecode(file("${path.module}/a.yaml")).enabled"#));
    assert!(!is_replaced(r#"jsondecode(file("a.json")).enabled"#));
    assert!(!is_replaced(r#"templatefile("${path.module}/a.tftpl", { size = 1 })"#));
    assert!(is_replaced(r#"templatefile("${path.module}/a.tftpl", { size = 2 })"#));
    assert!(is_replaced(r#"try(jsondecode(file("missing.json")).enabled, false)"#));
    assert!(is_replaced(r#"fileexists("missing.json")"#));
}

const SWITCHED: &str = r#"
variable "on" {
  type    = bool
  default = false
}
variable "other" { default = "" }
resource "terraform_data" "t" {
  count            = var.on ? 1 : 0
  triggers_replace = local.x
}"#;

fn environment(name: &str, text: &str, is_complete: bool) -> Environment {
    let sources = vec![Arc::new(VariableSource::file(format!("{name}.tfvars"), text).unwrap())];
    Environment {
        name: is_complete.then(|| name.to_owned()),
        sources,
        is_complete,
        ..Environment::default()
    }
}

fn given(rest: &str, environments: &[Environment]) -> Analysis {
    analyse_with(&format!("{DEFERRED}{rest}"), |_, setup| {
        setup.environments = environments.to_vec()
    })
}

/// `None` where it stays a warning.
fn why_ruled_out(environments: &[Environment]) -> Option<String> {
    let finding = findings(&given(SWITCHED, environments), Code::DeferredRead).remove(0);
    let why = finding.message.split_once("; the given values rule that out ").map(|(_, why)| why);
    assert_eq!(finding.severity, if why.is_some() { Severity::Info } else { Severity::Warning });
    why.map(str::to_owned)
}

#[test]
fn a_warning_that_every_environment_rules_out_is_info_and_says_why() {
    let (off, on) =
        (environment("dev", "on = \"false\"", true), environment("prod", "on = true", true));
    assert_eq!(
        why_ruled_out(std::slice::from_ref(&off)).unwrap(),
        "(in dev, terraform_data.t has no instances with var.on from dev.tfvars)"
    );
    assert_eq!(why_ruled_out(&[off, on]), None);
    assert_eq!(why_ruled_out(&[]), None);
}

#[test]
fn a_default_counts_only_where_all_values_are_named() {
    assert_eq!(why_ruled_out(&[environment("terraform", "other = 1", false)]), None);
    let why = why_ruled_out(&[environment("dev", "other = 1", true)]).unwrap();
    assert!(why.ends_with("with the default of var.on)"), "{why}");
}

#[test]
fn the_last_source_counts_and_an_unreadable_one_may_set_anything() {
    let after_on = |last| {
        let mut environment = environment("dev", "on = true", true);
        environment.sources.push(Arc::new(last));
        why_ruled_out(&[environment])
    };
    assert!(after_on(VariableSource::flag("on", "false")).unwrap().ends_with("var.on from --var)"));
    assert_eq!(after_on(VariableSource::unreadable("broken.auto.tfvars")), None);
}

#[test]
fn a_flag_is_parsed_only_for_a_variable_that_is_no_primitive() {
    let is_warning = |declared: &str| {
        let sources = vec![Arc::new(VariableSource::flag("v", "[]"))];
        let block = format!(
            "variable \"v\" {{ {declared} }}\n\
             resource \"terraform_data\" \"t\" {{\n count = length(var.v)\n triggers_replace = local.x\n}}"
        );
        let analysis = given(
            &block,
            &[Environment { name: None, sources, is_complete: true, ..Environment::default() }],
        );
        summary(&analysis, Code::DeferredRead) == ["warning data.local_file.x"]
    };
    assert!(is_warning("") && is_warning("type = string"));
    assert!(!is_warning("type = list(string)") && !is_warning("type = any"));
}

#[test]
fn values_show_a_harm_that_a_free_variable_hides_and_are_never_printed() {
    let catalogue: String = (0..30).map(|n| format!("k{n} = \"a\"\n")).collect();
    let block = format!(
        "variable \"key\" {{}}\nlocals {{\n all = {{\n{catalogue} SECRET = local.x\n}}\n}}\n{}",
        trigger("t", "local.all[var.key]")
    );
    assert_eq!(replaced(&given(&block, &[])), [""; 0]);
    let analysis = given(&block, &[environment("dev", "key = \"SECRET\"", true)]);
    assert_eq!(summary(&analysis, Code::DeferredRead), ["warning data.local_file.x"]);
    assert_eq!(replaced(&analysis), ["terraform_data.t"]);
    assert!(!format!("{:?}", analysis.findings()).contains("SECRET"));
}

#[test]
fn a_lookup_matches_by_what_a_variable_or_a_function_makes_of_a_name() {
    let matches = |name: &str| {
        let analysis = analyse(&format!(
            "resource \"aws_s3_bucket\" \"b\" {{ bucket = \"logs\" }}\n\
             data \"aws_s3_bucket\" \"b\" {{ bucket = {name} }}\n\
             output \"o\" {{ value = data.aws_s3_bucket.b.arn }}\nvariable \"free\" {{}}"
        ));
        !findings(&analysis, Code::LookupOfManagedResource).is_empty()
    };
    assert!(matches(r#"lower("LOGS")"#));
    assert!(matches(r#"merge(var.free, { name = "logs" }).name"#));
    assert!(!matches(r#"merge({ name = "logs" }, var.free).name"#));
    assert!(!matches(r#"{ name = "logs", name = "other" }.name"#));
    assert!(!matches(r#"{ name = "logs", (var.free) = "other" }.name"#));
}
