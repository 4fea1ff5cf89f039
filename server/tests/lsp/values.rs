//! Diagnostics follow the values in variable files and in the files that expressions read.

use serde_json::json;

use crate::editor::{Editor, assert_holds, string};
use crate::harness::Sandbox;

/// A deferred read that replaces a resource, if `on` gives that an instance.
fn switched_by(on: &str) -> Sandbox {
    Sandbox::new(&format!(
        r#"
#- main.tf
variable "on" {{
  type    = bool
  default = true
}}

resource "aws_vpc" "this" {{
  cidr_block = "10.0.0.0/16"
}}

data "aws_vpc" "selected" {{
  depends_on = [aws_vpc.this]
}}

resource "aws_security_group" "endpoint" {{
  count  = {on} ? 1 : 0
  vpc_id = data.aws_vpc.selected.id
}}
"#
    ))
}

fn warnings(editor: &mut Editor) -> usize {
    editor.diagnostics_in("main.tf").iter().filter(|found| found["severity"] == 2).count()
}

#[track_caller]
fn assert_ruled_out(editor: &mut Editor) {
    let found = editor.diagnostics_in("main.tf");
    let read = found.iter().find(|found| found["code"] == "deferred-read").unwrap();
    assert_eq!((&read["severity"], warnings(editor)), (&json!(3), 0));
    assert_holds(string(read, "/message"), "the given values rule that out");
}

#[test]
fn an_unsaved_variable_file_counts_until_it_is_closed() {
    let disk = switched_by("var.on");
    disk.write("terraform.tfvars", "on = true\n");
    let mut editor = Editor::start(&disk);
    editor.open("terraform.tfvars");
    assert_eq!(warnings(&mut editor), 1);
    editor.replace("terraform.tfvars", "true", "false");
    assert_ruled_out(&mut editor);
    editor.close("terraform.tfvars");
    assert_eq!(warnings(&mut editor), 1);
}

#[test]
fn a_file_that_an_expression_reads_is_followed_on_disk_and_in_the_editor() {
    let disk = switched_by(r#"yamldecode(file("${path.module}/data/flags.yaml")).enabled"#);
    disk.write("data/flags.yaml", "enabled: true\n");
    let mut editor = Editor::start(&disk);
    assert_eq!(warnings(&mut editor), 1);

    disk.write("data/flags.yaml", "enabled: false\n");
    editor.report_on_disk(&["data/flags.yaml"]);
    assert_eq!(warnings(&mut editor), 0);

    editor.open("data/flags.yaml");
    editor.settle();
    editor.replace("data/flags.yaml", "false", "true");
    assert_eq!(warnings(&mut editor), 1);
}

#[test]
fn the_given_values_choose_the_file_that_rules_a_warning_out() {
    let disk = switched_by(r#"yamldecode(file(var.on ? "on.yaml" : "off.yaml")).enabled"#);
    disk.write("terraform.tfvars", "on = false\n");
    disk.write("on.yaml", "enabled: true\n");
    disk.write("off.yaml", "enabled: true\n");
    let mut editor = Editor::start(&disk);
    assert_eq!(warnings(&mut editor), 1);
    disk.write("off.yaml", "enabled: false\n");
    editor.report_on_disk(&["off.yaml"]);
    assert_ruled_out(&mut editor);
}
