//! Terragrunt's units. `tests/cases` has the recorded plans, and the `engines` suite runs Terragrunt.

use hcl_deps_config::Code;

use crate::git::commit;
use crate::harness::Sandbox;

const CHAIN: &str = r#"
#- module/main.tf
variable "name" {}
variable "upstream" { default = "" }
resource "terraform_data" "server" { triggers_replace = [var.name, var.upstream] }
output "name" { value = var.name }
#- root.hcl
inputs = { name = "shared" }
#- net/terragrunt.hcl
terraform { source = "../module" }
inputs = { name = "net" }
#- app/terragrunt.hcl
include { path = find_in_parent_folders("root.hcl") }
terraform { source = "../module" }
dependency "net" {
  config_path = "../net"
}
inputs = { upstream = dependency.net.outputs.name }
"#;
const SOURCE: &str = "terraform { source = \"../module\" }\n";

fn committed(more: &str) -> Sandbox {
    let sandbox = Sandbox::new(&format!("{CHAIN}{more}"));
    commit(&sandbox.path(""));
    sandbox
}

fn listed(sandbox: &Sandbox) -> String {
    sandbox.run("impact --list-roots").stdout.trim().replace('\n', " ")
}

#[test]
fn the_example_of_each_rule_produces_its_finding() {
    for code in [Code::MissingInput, Code::MissingUnit, Code::MissingMock, Code::MockReachesApply] {
        let files = code.page().split("```hcl\n# ").skip(1).filter_map(|it| it.split_once("```"));
        let sandbox = Sandbox::new(&String::from_iter(files.map(|it| format!("#- {}", it.0))));
        let found = sandbox.run("check --format json");
        assert_eq!(found.json()["findings"].as_array().unwrap().len(), 1, "{}", found.stdout);
        assert_eq!(found.fields(&code.to_string(), "code").len(), 1, "{}", found.stdout);
    }
}

#[test]
fn an_edit_reaches_the_units_whose_values_differ_in_the_order_of_applying() {
    let sandbox = committed("");
    sandbox.edit("root.hcl", "shared", "other");
    assert_eq!(listed(&sandbox), "app");
    sandbox.edit("net/terragrunt.hcl", "\"net\"", "\"lan\"");
    assert_eq!(listed(&sandbox), "net app");
}

#[test]
fn files_as_people_save_them_change_nothing() {
    let sandbox = committed("");
    for name in ["root.hcl", "net/terragrunt.hcl", "app/terragrunt.hcl"] {
        let text = sandbox.read(name).replace('\n', "\r\n").replace("  ", "\t");
        sandbox.write(name, format!("\u{feff}# é\r\n{text}"));
    }
    assert_eq!(listed(&sandbox), "");
    sandbox.run("check").exits(0);
}

#[test]
fn a_unit_that_cannot_be_read_gets_a_finding_and_the_others_go_on() {
    let sandbox = committed(
        r#"#- own/terragrunt.hcl
include { path = "terragrunt.hcl" }
#- nested/terragrunt.hcl
include { path = "../a.hcl" }
#- a.hcl
include { path = "nested/terragrunt.hcl" }
#- lost/terragrunt.hcl
include { path = "../gone.hcl" }
#- reader/terragrunt.hcl
terraform { source = "../module" }
inputs = read_terragrunt_config("terragrunt.hcl").inputs
#- loop/terragrunt.stack.hcl
stack "again" {
  source = "."
  path   = "again"
}
"#,
    );
    let told = sandbox.run("check").exits(1).prints("this file includes itself");
    let told = told.prints("cannot have includes of its own").prints("gone.hcl does not exist");
    told.prints("this stack contains itself");
    sandbox.edit("net/terragrunt.hcl", "\"net\"", "\"lan\"");
    assert_eq!(listed(&sandbox), "net app");
}

#[test]
fn a_file_that_is_only_tried_may_be_missing() {
    let tried = "try(yamldecode(file(find_in_parent_folders(\"zone.yaml\"))).name, \"plain\")";
    let sandbox =
        committed(&format!("#- db/terragrunt.hcl\n{SOURCE}inputs = {{ name = {tried} }}\n"));
    sandbox.run("check").exits(0);
    sandbox.write("zone.yaml", "name: plain\n");
    assert_eq!(listed(&sandbox), "");
    sandbox.write("zone.yaml", "name: other\n");
    sandbox.run("impact").prints("terraform_data.server will be replaced");
}

#[test]
fn an_input_that_a_pipeline_sets_is_not_missing() {
    let sandbox = committed(&format!("#- db/terragrunt.hcl\n{SOURCE}"));
    sandbox.run("check").exits(1).prints("missing-input");
    sandbox.write(".github/workflows/plan.yml", "env:\n  TF_VAR_name: ${{ secrets.NAME }}\n");
    sandbox.run("check").exits(0);
}

#[test]
fn what_only_another_environment_would_read_still_needs_a_plan() {
    let generate = |rest: &str| {
        format!("generate \"a\" {{\n  path = \"a.tf\"\n  if_exists = \"overwrite\"\n  {rest}\n}}")
    };
    let block = "resource \"terraform_data\" \"a\" { input = [var.name, 1] }";
    let cases = [
        (
            generate(r#"contents = local.stage == "dev" ? "" : file("../parts/prod.tf")"#),
            "parts/prod.tf",
            block,
        ),
        (
            generate("disable = local.stage == \"dev\"\n  contents = file(\"../parts/prod.tf\")"),
            "parts/prod.tf",
            block,
        ),
        (
            r#"inputs = read_terragrunt_config("../${local.stage}.hcl").inputs"#.into(),
            "prod.hcl",
            "inputs = { name = 1 }",
        ),
        (r#"inputs = yamldecode(file("../${local.stage}.yaml"))"#.into(), "prod.yaml", "name: 1"),
        (r#"inputs = { name = local.stage == "dev" ? 0 : 1 }"#.into(), "db/terragrunt.hcl", ""),
    ];
    for (unit, edited, text) in cases {
        let other = if text.is_empty() { String::new() } else { format!("#- {edited}\n{text}\n") };
        let sandbox = committed(&format!(
            "#- dev.hcl\ninputs = {{ name = 0 }}\n#- dev.yaml\nname: 0\n{other}\
             #- db/terragrunt.hcl\n{SOURCE}locals {{ stage = get_env(\"STAGE\", \"dev\") }}\n{unit}\n"
        ));
        sandbox.edit(edited, "1", "2");
        assert_eq!(listed(&sandbox), "db", "{unit}");
    }
}

#[test]
fn what_only_a_command_gives_is_no_ground_for_a_claim() {
    let sandbox = committed(&format!(
        "#- db/terragrunt.hcl\n{SOURCE}inputs = {{ name = run_cmd(\"touch\", \"ran\") }}\n"
    ));
    sandbox.edit("db/terragrunt.hcl", "inputs", "# A comment.\ninputs");
    assert_eq!(listed(&sandbox), "");
    sandbox.edit("db/terragrunt.hcl", "touch", "echo");
    assert!(!sandbox.run("impact").prints("may be replaced").stdout.contains("will be"));
    assert!(!sandbox.path("db/ran").exists());
}

#[test]
fn a_nested_block_may_be_read_as_one_object() {
    let sandbox = committed("");
    let blocks = "resource \"acme_role\" \"a\" {\n  auth { name = \"a\" }\n}\n\
                  output \"role\" { value = acme_role.a.auth.name }\n";
    sandbox.write("module/role.tf", blocks);
    assert!(!sandbox.run("impact").exits(0).stdout.contains("fail"));
}

#[test]
fn plain_faults_have_a_fix() {
    let mocks = "  mock_outputs = { name = \"mock\" }\n";
    let limited = "  mock_outputs                            = { name = \"mock\" }\n  \
                   mock_outputs_allowed_terraform_commands = [\"init\", \"validate\", \"plan\"]\n";
    for (rule, file, old, new, mended) in [
        ("mock-reaches-apply", "app", "net\"\n}", &*format!("net\"\n\n{mocks}}}"), limited),
        ("missing-output", "app", "outputs.name", "outputs.nmae", "outputs.name"),
        ("missing-input", "net", "{ name", "{ nmae", "{ name"),
    ] {
        let (sandbox, file) = (committed(""), format!("{file}/terragrunt.hcl"));
        sandbox.edit(&file, old, new);
        sandbox.run("check").exits(1).prints(rule);
        sandbox.run(&format!("fix --unsafe --rule {rule}")).exits(0);
        assert!(sandbox.read(&file).contains(mended), "{}", sandbox.read(&file));
        sandbox.run("check").exits(0);
    }
}

#[test]
fn graph_draws_the_deployments() {
    let sandbox = committed("");
    let mermaid = "flowchart RL\n  n0[\"net\"]\n  n1[\"app\"]\n  n1 --> n0\n";
    assert_eq!(sandbox.run("graph --deployments --format mermaid").exits(0).stdout, mermaid);
    sandbox
        .run("graph --deployments --format dot")
        .prints("n1 [label=\"app\", shape=box]\n  n1 -> n0\n}");
    sandbox.run("graph app").exits(0).prints("-> dependency.net");
}
