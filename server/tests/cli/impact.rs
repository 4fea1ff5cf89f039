//! `impact`: what it is asked about, and its status.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::cases::list;
use crate::git::{commit, git};
use crate::harness::Sandbox;

/// A new `cidr` replaces `vpc`, as asked, and the two that follow it by surprise.
pub const CASCADE: &str = r#"resource "terraform_data" "vpc" {
  triggers_replace = "cidr-1"
}

resource "terraform_data" "a" {
  triggers_replace = terraform_data.vpc.id
}

resource "terraform_data" "b" {
  triggers_replace = terraform_data.vpc.id
}
"#;

pub fn committed(fixture: &str) -> Sandbox {
    let sandbox = Sandbox::new(fixture);
    commit(&sandbox.path(""));
    sandbox
}

/// Committed, and then with one text of one file replaced.
pub fn edited(fixture: &str, file: &str, from: &str, to: &str) -> Sandbox {
    let sandbox = committed(fixture);
    sandbox.edit(file, from, to);
    sandbox
}

pub fn cascade() -> Sandbox {
    edited(&format!("#- main.tf\n{CASCADE}"), "main.tf", "cidr-1", "cidr-2")
}

/// `CASCADE` is the module `shared`, which two of three roots call.
pub fn shared_module() -> Sandbox {
    let call = "module \"net\" { source = \"../../shared\" }";
    let other = "resource \"terraform_data\" \"x\" { input = 1 }";
    let fixture = format!(
        "#- shared/main.tf\n{CASCADE}\n#- live/dev/main.tf\n{call}\n#- live/prod/main.tf\n{call}\n\
         #- live/other/main.tf\n{other}"
    );
    edited(&fixture, "shared/main.tf", "cidr-1", "cidr-2")
}

#[test]
fn the_proven_rewrites_of_the_example_change_nothing() {
    for form in ["value", "computed-input"] {
        let sandbox = Sandbox::new("");
        sandbox.lay(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/vpc-endpoint"));
        commit(&sandbox.path(""));
        sandbox.run(&format!("fix --unsafe --form {form}")).exits(0).prints("Fixed 1 finding");
        let run = sandbox.run("impact --fail-on destroy --format json").exits(0);
        let roots = run.json()["roots"].clone();
        assert!(list(&roots).iter().all(|it| it["changed"] == json!([])), "{}", run.stdout);
    }
}

#[test]
fn a_change_to_no_configuration_changes_nothing() {
    let sandbox =
        edited(&format!("#- main.tf\n{CASCADE}\n#- notes.md\nold"), "notes.md", "old", "new");
    assert_eq!(
        sandbox.run("impact --fail-on change").exits(0).stdout,
        "Nothing changes since HEAD.\n"
    );
    assert_eq!(sandbox.run("impact --format json").exits(0).json()["roots"], json!([]));
    assert_eq!(sandbox.run("impact --list-roots --format json").exits(0).stdout, "[]\n");
}

#[test]
fn each_level_of_fail_on_includes_the_one_before() {
    let edit = |text: &str, from, to| edited(&format!("#- main.tf\n{text}"), "main.tf", from, to);
    let doubtful = "variable \"on\" {}\n".to_owned()
        + &CASCADE.replace("= terraform_data.vpc.id", "= var.on ? terraform_data.vpc.id : 0");
    let changes = [
        cascade(),
        edit(&doubtful, "cidr-1", "cidr-2"),
        edit("resource \"terraform_data\" \"a\" { triggers_replace = 1 }", "1", "2"),
        edit("resource \"terraform_data\" \"a\" { input = 1 }", "1", "2"),
    ];
    for (index, sandbox) in changes.iter().enumerate() {
        for (rank, level) in
            ["never", "certain", "surprise", "destroy", "change"].iter().enumerate()
        {
            sandbox.run(&format!("impact --fail-on {level}")).exits(i32::from(rank > index));
        }
        sandbox.run("impact").exits(i32::from(index < 2));
    }
}

#[test]
fn a_failing_plan_fails_the_run_although_the_edit_asks_for_the_replacement() {
    let fixture = "#- main.tf\nresource \"terraform_data\" \"a\" {\n  triggers_replace = 1\n  \
                   lifecycle { prevent_destroy = true }\n}";
    let sandbox = edited(fixture, "main.tf", "1", "2");
    sandbox.run("impact").exits(1).prints("the plan will fail");
    sandbox.run("impact --format github").prints("title=hcl-deps (impact-plan-fails)");
}

#[test]
fn given_values_decide_and_other_values_never_fail_the_run() {
    let fixture = format!("#- main.tf\nvariable \"on\" {{ default = false }}\n{CASCADE}")
        .replace("= terraform_data.vpc.id", "= var.on ? terraform_data.vpc.id : \"s3cret\"");
    let sandbox = edited(&(fixture + "#- on.values\non = true"), "main.tf", "cidr-1", "cidr-2");
    sandbox
        .run("impact")
        .exits(0)
        .prints("If variables have other values")
        .prints("terraform_data.a");
    sandbox.run("impact --var-file on.values --fail-on certain").exits(1);
    sandbox.run("impact --var on=true --fail-on certain").exits(1);
}

#[test]
fn a_shared_module_or_its_file_stands_for_the_roots_that_call_it() {
    let sandbox = shared_module();
    sandbox.edit("live/other/main.tf", "1", "2");
    let roots = |paths| sandbox.run(&format!("impact {paths} --list-roots")).exits(0).stdout;
    assert_eq!(roots(""), "live/dev\nlive/other\nlive/prod\n");
    assert_eq!(roots("shared"), "live/dev\nlive/prod\n");
    assert_eq!(roots("shared/main.tf"), "live/dev\nlive/prod\n");
    assert_eq!(roots("live/prod"), "live/prod\n");
    assert_eq!(roots("live/prod --format json"), "[\"live/prod\"]\n");
    sandbox.run_in("shared", "impact").exits(1).prints("../live/dev and ../live/prod");
}

#[test]
fn a_caller_that_changes_for_its_own_reasons_is_not_asked_about() {
    let sandbox = shared_module();
    commit(&sandbox.path(""));
    sandbox.write("live/dev/new.tf", "resource \"terraform_data\" \"new\" {}");
    sandbox.run("impact shared --fail-on change").exits(0).prints("Nothing changes");
    sandbox.run("impact live --fail-on change").exits(1);
}

#[test]
fn a_deleted_root_can_be_asked_about_but_not_planned() {
    let sandbox = shared_module();
    fs::remove_dir_all(sandbox.path("live/other")).unwrap();
    sandbox.run("impact live/other --fail-on change").exits(1).prints("live/other/main.tf:1 (old)");
    let listed = sandbox.run("impact --list-roots").complains("`live/other` is deleted");
    assert_eq!(listed.stdout, "live/dev\nlive/prod\n");
    sandbox.run("impact live/typo").exits(2).complains("cannot be read");
}

#[test]
fn since_takes_a_commit_or_a_merge_base() {
    let sandbox = cascade();
    git(&sandbox.path(""), "switch --create work");
    commit(&sandbox.path(""));
    sandbox.run("impact").exits(0);
    sandbox.run("impact --since main...").exits(1).prints("The change since main...");
    sandbox.run("impact --since HEAD~1").exits(1);
}

#[test]
fn trouble_with_git_says_what_to_do() {
    Sandbox::harmful(&["."]).run("impact").exits(2).complains("git init");
    committed("#- notes.md").run("impact").exits(2).complains("found no .tf");
    let sandbox = cascade();
    sandbox.run("impact --since nowhere").exits(2).complains("there is no commit `nowhere`");
    commit(&sandbox.path(""));
    git(
        &sandbox.path(""),
        &format!("clone --depth 1 file://{} shallow", sandbox.path("").display()),
    );
    let run = sandbox.run_in("shallow", "impact --since HEAD~1").exits(2).complains("fetch-depth");
    assert_eq!(run.stdout, "");
}

#[test]
fn a_changed_file_that_only_a_provider_reads_makes_its_root_need_a_plan() {
    let sandbox = committed(
        r#"#- folder/main.tf
data "archive_file" "a" { source_dir = "${path.module}/src" }
#- folder/src/handler.py
#- folder/README.md
#- listed/main.tf
resource "terraform_data" "a" { for_each = fileset(path.module, "rules/*.yml") }
#- listed/rules/notes.txt
#- binary/main.tf
resource "terraform_data" "a" { triggers_replace = filemd5("app.zip") }
#- text/main.tf
resource "terraform_data" "a" { input = jsondecode(file("${path.module}/a.json")).used }
#- text/a.json
{"used": 1, "unused": 1}
"#,
    );
    sandbox.write("binary/app.zip", [0xff, 1]);
    commit(&sandbox.path(""));
    sandbox.write("folder/README.md", "more");
    sandbox.write("listed/rules/notes.txt", "more");
    sandbox.edit("text/a.json", "\"unused\": 1", "\"unused\": 2");
    assert_eq!(sandbox.run("impact --list-roots").exits(0).stdout, "");

    sandbox.write("folder/src/handler.py", "pass");
    sandbox.write("listed/rules/new.yml", "");
    sandbox.write("binary/app.zip", [0xff, 2]);
    assert_eq!(sandbox.run("impact --list-roots").exits(0).stdout, "binary\nfolder\nlisted\n");
    let said = "handler.py, which data.archive_file.a may read, is changed";
    sandbox
        .run("impact")
        .exits(1)
        .prints(said)
        .prints("app.zip, which terraform_data.a reads, is edited");
}

#[test]
fn a_replacement_that_the_api_refuses_fails_even_if_asked_for() {
    let text = include_str!("../cases/names/target-group-replaced-while-in-use/main.tf");
    let sandbox = edited(&format!("#- main.tf\n{text}"), "main.tf", "= var.port", "= 8081");
    let run = sandbox.run("impact");
    assert_eq!(run.status, 1);
    assert!(run.stdout.contains("1 resource will be replaced and the apply will fail"));
    let report = sandbox.run("impact --format json").json();
    assert_eq!(report["roots"][0]["replaced"][0]["fails_apply"], true);
}

#[test]
fn a_removal_that_the_api_refuses_fails_even_if_asked_for() {
    let text = "#- main.tf
resource \"aws_security_group\" \"web\" { count = 2 }
resource \"aws_instance\" \"web\" { vpc_security_group_ids = aws_security_group.web[*].id }";
    let sandbox = edited(text, "main.tf", "count = 2", "count = 1");
    let run = sandbox.run("impact --fail-on certain");
    assert_eq!(run.status, 1);
    assert!(run.stdout.contains("1 resource will be destroyed and the apply will fail"));
    assert!(run.stdout.contains("apply that before this change"));
    let report = sandbox.run("impact --format json").json();
    assert_eq!(report["roots"][0]["destroyed"][0]["fails_apply"], true);
}

#[test]
fn a_change_to_only_an_output_needs_a_plan_and_its_root_comes_before_its_reader() {
    let fixture = r#"
#- app/main.tf
data "terraform_remote_state" "network" {
  backend = "local"
  config  = { path = "../network/terraform.tfstate" }
}
resource "terraform_data" "a" { input = "old" }
#- network/main.tf
output "zone" { value = "old" }
"#;
    let sandbox = edited(fixture, "network/main.tf", "old", "s3cret");
    let run = sandbox.run("impact").exits(0).prints("network/main.tf:1  output.zone may change");
    assert!(!run.stdout.contains("s3cret") && !run.stdout.contains("Nothing changes"));
    let json = sandbox.run("impact --format json").json();
    assert_eq!(json["roots"][0]["outputs"][0]["address"], "output.zone");

    sandbox.edit("app/main.tf", "old", "new");
    assert_eq!(sandbox.run("impact --list-roots").exits(0).stdout, "network\napp\n");
}
