//! Terragrunt's files in the editor, and the ways from one root to another.

use hcl_deps::workspace::{Settings, Workspace};
use serde_json::{Value, json};

use crate::editor::{Editor, assert_holds, list, strings};
use crate::git::commit;
use crate::harness::Sandbox;

const NET: &str = "net/terragrunt.hcl";
const APP: &str = "app/terragrunt.hcl";
const ROOTS: &str = r#"
#- modules/net/main.tf
variable "cidr" {}
output "cidr" { value = var.cidr }
#- net/terragrunt.hcl
terraform { source = "../modules/net" }
remote_state {
  backend = "s3"
  config  = { bucket = "b", key = "net" }
}
inputs = { cidr = "10.0.0.0/16" }
#- app/terragrunt.hcl
dependency "net" { config_path = "../net" }
inputs = { range = dependency.net.outputs.cidr }
#- app/main.tf
variable "range" {}
resource "terraform_data" "server" { triggers_replace = var.range }
#- plain/main.tf
data "terraform_remote_state" "net" {
  backend = "s3"
  config  = { bucket = "b", key = "net" }
}
resource "terraform_data" "rule" { input = data.terraform_remote_state.net.outputs.cidr }
"#;

fn started() -> (Sandbox, Editor) {
    let disk = Sandbox::new(ROOTS);
    commit(&disk.path(""));
    let mut editor = Editor::start(&disk);
    [NET, APP, "modules/net/main.tf", "plain/main.tf"].iter().for_each(|it| editor.open(it));
    (disk, editor)
}

/// The request also waits for the forecast.
fn roots(editor: &mut Editor, focus: &str) -> Value {
    editor.request("hcl-deps/graph", json!({"root": "", "address": focus}))
}

#[test]
fn findings_follow_unsaved_text() {
    let (_disk, mut editor) = started();
    assert!(editor.codes_in(APP).is_empty());
    editor.replace("modules/net/main.tf", "output \"cidr\"", "output \"cidrs\"");
    assert!(editor.codes_in(APP).contains(&"missing-output".to_owned()));
    let actions = editor.actions(APP, "outputs.cidr", &[]);
    let action =
        actions.iter().find(|it| it["title"].as_str().unwrap().starts_with("Change cidr to cidrs"));
    editor.choose(action.unwrap());
    assert_holds(editor.text(APP), "outputs.cidrs }");
    assert!(!editor.codes_in(APP).contains(&"missing-output".to_owned()));
    editor.replace(APP, "../net", "../lan");
    assert!(editor.codes_in(APP).contains(&"missing-unit".to_owned()));
}

#[test]
fn an_edit_to_an_input_is_marked_with_what_it_replaces_downstream() {
    let (_disk, mut editor) = started();
    editor.replace(NET, "10.0.", "10.1.");
    let details = strings(&list(roots(&mut editor, "net")["nodes"].take()), "/detail");
    assert_eq!(details, ["needs a plan"; 3]);
    assert_holds(
        &strings(&editor.hints(NET), "/label").join("\n"),
        "replaces terraform_data.server",
    );
}

#[test]
fn a_read_leads_to_its_output_and_the_output_to_its_readers() {
    let (_disk, mut editor) = started();
    for (file, needle, target, text) in [
        (APP, "outputs.cidr", "modules/net/main.tf", "output \"cidr\""),
        ("plain/main.tf", "outputs.cidr", "modules/net/main.tf", "output \"cidr\""),
        (APP, "../net", NET, "source = \"../modules/net\""),
    ] {
        let at = editor.at(file, needle);
        let found = list(editor.request("textDocument/definition", at));
        assert_eq!(strings(&found, "/uri"), [editor.uri(target)]);
        assert_eq!(editor.slice(target, &found[0]["range"]), text);
    }
    let elsewhere = editor.at("modules/net/main.tf", "var.cidr");
    assert_eq!(editor.request("textDocument/definition", elsewhere), Value::Null);

    let at = editor.at("modules/net/main.tf", "output");
    let item = list(editor.request("textDocument/prepareCallHierarchy", at)).remove(0);
    let readers = list(editor.request("callHierarchy/incomingCalls", json!({"item": item})));
    assert_eq!(strings(&readers, "/from/name"), ["terraform_data.rule", "inputs.range"]);
    assert_eq!(strings(&readers, "/from/detail"), ["in plain", "in app"]);
}

#[test]
fn the_graph_of_roots_lies_around_the_root_of_a_file() {
    let (disk, mut editor) = started();
    let mut graph = roots(&mut editor, disk.path(APP).to_str().unwrap());
    assert_eq!(strings(&list(graph["nodes"].take()), "/address"), ["app", "net", "plain"]);
    let edges = list(graph["edges"].take());
    assert_eq!(
        [strings(&edges, "/from"), strings(&edges, "/to")],
        [["app", "plain"], ["net", "net"]]
    );
}

/// A unit that is not edited itself is kept, until any answer that it got from the disk differs.
#[test]
fn a_unit_follows_the_files_that_it_includes_reads_or_looks_for() {
    let unit = r#"
#- far/terragrunt.hcl
include "shared" { path = "../shared.hcl" }
dependency "read" { config_path = trimspace(file("../path.txt")) }
dependency "sought" { config_path = find_in_parent_folders("switch.txt", "none") == "none" ? "../net" : "../gone" }
#- far/main.tf
locals {}
#- shared.hcl
dependency "net" { config_path = "../net" }
#- path.txt
../net
"#;
    let disk = Sandbox::new(&format!("{ROOTS}{unit}"));
    let mut workspace = Workspace::new(vec![disk.path("")], Settings::default());
    workspace.load(&|_, _| {});
    let unit_at = |workspace: &Workspace, folder| {
        let directory = workspace.project().directories().find(|it| it.path.ends_with(folder));
        directory.unwrap().setup.unit.clone().unwrap()
    };
    let missing = |workspace: &Workspace| {
        unit_at(workspace, "far").dependencies.iter().filter(|it| !it.is_on_disk).count()
    };
    let untouched = unit_at(&workspace, "app");
    assert_eq!(missing(&workspace), 0);
    let included = r#"dependency "net" { config_path = "../gone" }"#;
    for (count, (name, text)) in
        (1..).zip([("shared.hcl", included), ("path.txt", "../gone"), ("switch.txt", "")])
    {
        std::fs::write(disk.path(name), text).unwrap();
        assert!(workspace.changed_on_disk(&[disk.path(name)]));
        assert_eq!(missing(&workspace), count, "{name}");
    }
    assert!(std::sync::Arc::ptr_eq(&untouched, &unit_at(&workspace, "app")));
}
