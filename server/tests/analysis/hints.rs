use hcl_deps_check::Analysis;
use hcl_deps_views::hints::hints;
use hcl_deps_views::hover::hover;
use hcl_deps_views::lenses::lenses;

use crate::fixture::{analyse, file};

const APP: &str = r#"
#- app/main.tf
data "aws_vpc" "selected" {}
resource "aws_security_group" "app" { vpc_id = data.aws_vpc.selected.id }
#- vpc/main.tf
resource "aws_vpc" "this" {}
"#;

const CALLS: &str = r#"
module "vpc" { source = "./vpc" }
module "app" {
  source     = "./app"
  depends_on = [module.vpc]
}
"#;

fn labels(analysis: &Analysis, name: &str) -> Vec<String> {
    hints(analysis, file(analysis, name)).into_iter().map(|hint| hint.label).collect()
}

fn hover_titles(analysis: &Analysis, name: &str, needle: &str) -> Vec<String> {
    let id = file(analysis, name);
    let offset = analysis.project.file(id).text.find(needle).unwrap() as u32;
    let sections = hover(analysis, id, offset).map(|hover| hover.sections).unwrap_or_default();
    sections.into_iter().map(|section| section.title).collect()
}

#[test]
fn the_read_and_its_cause_each_get_a_hint() {
    let analysis = analyse(&format!("{CALLS}{APP}"));
    assert_eq!(labels(&analysis, "main.tf"), ["defers 1 data read"]);
    assert_eq!(
        labels(&analysis, "app/main.tf"),
        ["data read deferred: when module.vpc has changes"]
    );
    let hint = &hints(&analysis, file(&analysis, "app/main.tf"))[0];
    let chain: Vec<&str> = hint.tooltip[0].steps.iter().map(|step| step.message.as_str()).collect();
    assert_eq!(
        chain,
        ["module.app has depends_on module.vpc", "module.vpc contains module.vpc.aws_vpc.this"]
    );
}

#[test]
fn a_module_with_several_calls_says_which() {
    let analysis = analyse(&format!("{CALLS}module \"free\" {{ source = \"./app\" }}{APP}"));
    let expected = "data read deferred: when module.vpc has changes (in module.app)";
    assert_eq!(labels(&analysis, "app/main.tf"), [expected]);
}

#[test]
fn a_read_whose_argument_comes_from_a_deferred_one_gets_a_hint() {
    let analysis = analyse(
        r#"
resource "aws_vpc" "this" {}
data "aws_vpc" "first" { depends_on = [aws_vpc.this] }
data "aws_subnet" "second" { vpc_id = data.aws_vpc.first.id }
data "aws_region" "free" {}
data "local_file" "stamped" { filename = timestamp() }
"#,
    );
    assert_eq!(
        labels(&analysis, "main.tf"),
        [
            "data read deferred: when aws_vpc.this has changes",
            "defers 1 data read",
            "data read deferred: when aws_vpc.this has changes, through data.aws_vpc.first",
            "data read deferred: on every plan, because of timestamp()",
        ]
    );
}

#[test]
fn a_half_typed_block_leaves_the_hints_alone() {
    let clean = analyse(&format!("{CALLS}{APP}"));
    let broken =
        analyse(&format!("resource \"aws_vpc\" \"new\" {{\n  cidr_block = \"10.\n{CALLS}{APP}"));
    for name in ["main.tf", "app/main.tf"] {
        assert_eq!(labels(&broken, name), labels(&clean, name));
    }
}

#[test]
fn hovers_tell_why_and_what_follows() {
    let analysis = analyse(&format!("{CALLS}{APP}"));
    let on_entry = hover_titles(&analysis, "main.tf", "module.vpc]");
    assert_eq!(
        on_entry[..2],
        [
            "module.app defers 1 data read when module.vpc has changes",
            "That may replace 1 resource"
        ]
    );
    let on_victim = hover_titles(&analysis, "app/main.tf", "resource");
    assert_eq!(
        on_victim[0],
        "module.app.aws_security_group.app may be replaced on any change in module.vpc"
    );
    let on_trigger = hover_titles(&analysis, "vpc/main.tf", "resource");
    assert_eq!(on_trigger[0], "A change to module.vpc.aws_vpc.this defers 1 data read");
}

#[test]
fn there_is_no_hover_where_nothing_can_be_added() {
    let analysis = analyse(
        "data \"aws_region\" \"here\" {}\nresource \"aws_vpc\" \"a\" { cidr_block = \"x\" }",
    );
    for needle in ["data", "resource", "cidr_block"] {
        assert_eq!(hover_titles(&analysis, "main.tf", needle), [""; 0]);
    }
}

#[test]
fn a_lens_counts_reads_and_replacements() {
    let analysis = analyse(&format!("{CALLS}{APP}"));
    let lenses = lenses(&analysis, file(&analysis, "main.tf"));
    assert_eq!(
        lenses.iter().map(|lens| &lens.title).collect::<Vec<_>>(),
        ["defers 1 read, may replace 1 resource"]
    );
}
