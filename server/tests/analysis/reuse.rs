//! What an edit evaluates again, and what it keeps.

use std::sync::Arc;

use hcl_deps_check::Analysis;
use hcl_deps_config::Code;
use hcl_deps_config::project::{Environment, MemoryFiles, VariableSource};

use crate::fixture::{analyse, analyse_with, findings, path, project};

const ROOT: &str = r#"
#- main.tf
resource "terraform_data" "up" { input = "first" }
locals {
  name  = "app"
  upper = upper(local.name)
  size  = length(local.name)
}
resource "terraform_data" "sized" { count = local.size }
module "app" {
  source     = "./app"
  name       = local.upper
  depends_on = [terraform_data.up]
}
#- app/main.tf
variable "name" {}
data "local_file" "x" { filename = "x.txt" }
resource "terraform_data" "named" { input = var.name }
resource "terraform_data" "down" { triggers_replace = data.local_file.x.content }
"#;

fn edited(before: &Analysis, file: &str, old: &str, new: &str) -> Analysis {
    let mut project = before.project.clone();
    let text = &before.project.file_at(&path(file)).unwrap().text;
    assert!(text.contains(old), "{file} has no {old}");
    project.set_text(&path(file), text.replacen(old, new, 1));
    before.update(project)
}

fn evaluated(analysis: &Analysis) -> Vec<String> {
    let root = &analysis.roots[0];
    root.evaluation.evaluated().iter().map(|&node| root.graph.address(node)).collect()
}

#[test]
fn comments_and_layout_keep_the_root_and_move_its_findings() {
    let before = analyse(ROOT);
    let after = edited(&before, "main.tf", "locals {", "# é\r\n\r\nlocals   {  /* why */");
    assert!(Arc::ptr_eq(&before.roots[0], &after.roots[0]));
    for analysis in [&before, &after] {
        let finding = &findings(analysis, Code::DeferredRead)[0];
        assert_eq!(analysis.project.text(finding.at), "depends_on = [terraform_data.up]");
    }
}

#[test]
fn an_argument_that_nothing_reads_costs_its_block_and_no_rule() {
    let before = analyse(ROOT);
    for new in ["input = \"second\"", "input = \"first\"\n other = [1, 2]\n"] {
        let after = edited(&before, "main.tf", "{ input = \"first\" }", &format!("{{\n{new}\n}}"));
        assert_eq!(evaluated(&after), ["terraform_data.up"]);
        assert!(Arc::ptr_eq(&before.roots[0].findings, &after.roots[0].findings));
    }
}

#[test]
fn a_wave_ends_where_a_value_comes_out_the_same() {
    let before = analyse(ROOT);
    let same_upper = edited(&before, "main.tf", "\"app\"", "\"App\"");
    assert_eq!(evaluated(&same_upper), ["local.name", "local.upper", "local.size"]);
    let same_size = edited(&before, "main.tf", "\"app\"", "\"web\"");
    let reached = ["module.app.var.name", "module.app.terraform_data.named"];
    assert_eq!(evaluated(&same_size)[3..], reached);
}

#[test]
fn a_new_block_leaves_the_rest_of_its_file_alone() {
    let typed = "data \"local_file\" \"new\" { depends_on = [module.app] }\nlocals {";
    let after = edited(&analyse(ROOT), "main.tf", "locals {", typed);
    assert_eq!(evaluated(&after), ["data.local_file.new"]);
}

#[test]
fn a_removed_wait_reaches_the_reads_below_it_and_their_users() {
    let after = edited(&analyse(ROOT), "main.tf", "[terraform_data.up]", "[]");
    let again = evaluated(&after);
    assert!(again.contains(&"module.app.terraform_data.down".to_owned()), "{again:?}");
    assert!(!again.contains(&"module.app.terraform_data.named".to_owned()), "{again:?}");
    assert_eq!(findings(&after, Code::DeferredRead), []);
}

#[test]
fn a_lookup_is_matched_again_when_an_argument_that_it_rests_on_changes() {
    let mut live = analyse(
        r#"
locals { name = "logs" }
resource "aws_s3_bucket" "b" {
  bucket = "logs"
}
data "aws_s3_bucket" "b" { bucket = local.name }
output "o" { value = data.aws_s3_bucket.b.arn }"#,
    );
    for (old, new, matches) in [
        ("bucket = \"logs\"", "bucket = \"files\"", false),
        ("name = \"logs\"", "name = \"files\"", true),
        ("bucket = \"files\"", "bucket = \"files\"\n region = \"north\"", false),
    ] {
        live = edited(&live, "main.tf", old, new);
        assert_eq!(findings(&live, Code::LookupOfManagedResource).len(), usize::from(matches));
    }
}

#[test]
fn a_changed_file_reaches_only_what_reads_it() {
    let with_files = |before: &Analysis, a: &str, other: &str| {
        let mut project = before.project.clone();
        let files = MemoryFiles::from_iter([(path("a.txt"), a), (path("other.txt"), other)]);
        project.set_data_files(Arc::new(files));
        before.update(project)
    };
    let unread = Analysis::new(project("locals {\n a = file(\"a.txt\")\n b = 1\n c = local.a\n}"));
    let first = with_files(&unread, "one", "");
    assert_eq!(evaluated(&with_files(&first, "two", "")), ["local.a", "local.c"]);
    assert!(Arc::ptr_eq(&first.roots[0], &with_files(&first, "one", "new").roots[0]));
}

#[test]
fn a_block_that_names_itself_does_not_see_its_earlier_value() {
    let before = analyse(
        r#"resource "terraform_data" "a" {
  for_each = toset(["x", "y"])
  input    = "fixed"
}"#,
    );
    let after = edited(&before, "main.tf", "\"fixed\"", "[for a in terraform_data.a : a.id]");
    assert_eq!(after.findings(), Analysis::new(after.project.clone()).findings());
}

#[test]
fn a_deployment_evaluates_only_what_its_inputs_reach_and_shares_the_rest() {
    let fixture = r#"
variable "name" {}
variable "region" {}
resource "terraform_data" "named" { input = var.name }
resource "terraform_data" "placed" { input = var.region }
resource "terraform_data" "fixed" { input = 1 }"#;
    let environment = |name: &str| {
        let values = format!("name = \"{name}\"\nregion = \"eu\"");
        let sources = vec![VariableSource::file(name, &values).unwrap().into()];
        Environment {
            name: Some(name.to_owned()),
            sources,
            is_complete: true,
            ..Environment::default()
        }
    };
    let analysis =
        analyse_with(fixture, |_, setup| setup.environments = ["a", "b"].map(environment).into());
    let root = &analysis.roots[0];
    let [first, second] = Vec::from_iter(root.deployments())[..] else { panic!("there are two") };
    let evaluated = second.evaluation.evaluated().iter().map(|&node| root.graph.address(node));
    assert_eq!(Vec::from_iter(evaluated), ["var.name", "var.region", "terraform_data.named"]);
    assert!(second.has_flow_of(first));
}
