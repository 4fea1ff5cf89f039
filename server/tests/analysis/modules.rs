use std::sync::Arc;

use hcl_deps_config::Code;
use hcl_deps_config::project::{Access, Install, ModuleSource, Standing};

use crate::fixture::{analyse, analyse_with, file, findings, path, summary};

const CALLER: &str = r#"
resource "terraform_data" "up" {}
module "app" {
  source     = "example/app/aws"
  depends_on = [terraform_data.up]
}
"#;

const DOWNLOAD: &str = r#"
#- .terraform/modules/app/main.tf
data "local_file" "x" { filename = "x" }
data "local_file" "own" {
  filename   = "x"
  depends_on = [terraform_data.first]
}
resource "terraform_data" "first" {}
resource "terraform_data" "user" { triggers_replace = data.local_file.own.content }
"#;

fn downloaded_as(source: &'static str) -> hcl_deps_check::Analysis {
    analyse_with(&format!("{CALLER}{DOWNLOAD}"), |directory, setup| {
        if directory.is_empty() {
            let install = Install {
                source: Some(ModuleSource::new(source)),
                version: None,
                directory: path(".terraform/modules/app"),
            };
            setup.installs.insert("app".into(), install);
        } else {
            (setup.standing, setup.access) = (Standing::Library, Access::Downloaded);
        }
    })
}

#[test]
fn a_source_that_is_not_on_disk_is_reported_and_not_guessed() {
    let analysis = analyse(CALLER);
    assert_eq!(summary(&analysis, Code::ModuleNotAnalysed), ["info module.app"]);
    assert!(analysis.findings()[0].message.contains("any data source inside would be deferred"));
    assert!(summary(&analysis, Code::DeferredRead).is_empty());
}

#[test]
fn findings_in_a_download_stand_at_the_call() {
    let analysis = downloaded_as("registry.terraform.io/example/app/aws");
    let found = findings(&analysis, Code::DeferredRead);
    assert_eq!(found.len(), 2);
    assert!(found.iter().all(|finding| finding.at.file == file(&analysis, "main.tf")));
}

#[test]
fn a_download_of_another_source_is_not_used() {
    let analysis = downloaded_as("registry.terraform.io/example/other/aws");
    assert!(findings(&analysis, Code::ModuleNotAnalysed)[0].message.contains("another source"));
}

#[test]
fn a_read_waits_for_a_module_that_is_not_on_disk() {
    let analysis = analyse(
        r#"
module "vpc" { source = "example/vpc/aws" }
data "aws_vpc" "x" { depends_on = [module.vpc] }
"#,
    );
    assert!(
        findings(&analysis, Code::DeferredRead)[0].message.starts_with("any change in module.vpc")
    );
}

#[test]
fn modules_that_call_each_other_are_analysed_once_and_reported() {
    let analysis = analyse(
        "#- a/main.tf\nmodule \"b\" { source = \"../b\" }\n#- b/main.tf\nmodule \"a\" { source = \"../a\" }",
    );
    assert_eq!(summary(&analysis, Code::DependencyCycle), ["error module.b.module.a"]);
}

#[test]
fn calls_that_double_at_every_level_are_refused_by_the_limit() {
    let level = |n: usize| {
        let call = |name| format!("module \"{name}\" {{ source = \"../m{}\" }}\n", n + 1);
        format!("#- m{n}/main.tf\n{}{}", call("left"), call("right"))
    };
    let doubling: String = (0..30).map(level).collect();
    let analysis =
        analyse(&format!("{doubling}#- m30/main.tf\nlocals {{ a = 1 }}\n#- other/main.tf{CALLER}"));
    assert_eq!(summary(&analysis, Code::LimitExceeded), ["error module.left"]);
    assert_eq!(summary(&analysis, Code::ModuleNotAnalysed), ["info module.app"]);
}

#[test]
fn an_edit_recomputes_only_the_roots_that_read_it() {
    let before = analyse(
        "#- a/main.tf\nmodule \"m\" { source = \"../m\" }\n#- b/main.tf\nlocals { b = 1 }\n#- m/main.tf\nlocals { m = 1 }",
    );
    let mut project = before.project.clone();
    project.set_text(&path("m/main.tf"), "locals { m = 2 }\n".into());
    let after = before.update(project);
    let kept: Vec<bool> =
        before.roots.iter().zip(after.roots.iter()).map(|(a, b)| Arc::ptr_eq(a, b)).collect();
    assert_eq!(kept, [false, true]);
}
