//! Renames, moves for keys, and `count` to `for_each`.

use serde_json::{Value, json};

use crate::editor::{Editor, assert_holds, string, strings};
use crate::harness::Sandbox;
use crate::impact::{committed, impacts};

fn params(editor: &mut Editor, name: &str, needle: &str, new: &str) -> Value {
    if !editor.buffers.contains_key(name) {
        editor.open(name);
    }
    let mut params = editor.at(name, needle);
    params["newName"] = json!(new);
    params
}

fn rename(editor: &mut Editor, name: &str, needle: &str, new: &str) {
    let params = params(editor, name, needle, new);
    let edit = editor.request("textDocument/rename", params);
    editor.apply(&edit);
}

/// In the fixture, `OLD` marks each name that must change, and `old` each that must stay. `MOVED` stands
/// for the block that must come. The rename starts from each `OLD` in turn.
fn assert_renames(fixture: &str, address: &str) {
    let moved = format!("\nmoved {{\n  from = {address}.old\n  to   = {address}.new\n}}\n");
    let marked = Sandbox::new(fixture);
    let names = Vec::from_iter(fixture.lines().filter_map(|it| it.strip_prefix("#- ")));
    let plain = |text: &str| text.replace("OLD", "old").replace("MOVED\n", "");
    let disk = Sandbox::new(&plain(fixture));
    for name in &names {
        let text = marked.read(name).replace("MOVED\n", "");
        for (at, _) in text.match_indices("OLD") {
            let mut editor = Editor::start(&disk);
            rename(&mut editor, name, &plain(&text[at..]), "new");
            for other in &names {
                let got = editor
                    .buffers
                    .get(*other)
                    .map_or_else(|| disk.read(other), |it| it.text.clone());
                let wanted = marked.read(other).replace("OLD", "new").replace("MOVED\n", &moved);
                assert_eq!(got, wanted, "{other}, from {name} at {at}");
            }
        }
    }
}

fn refusal(fixture: &str, needle: &str, new: &str) -> String {
    let disk = Sandbox::new(fixture);
    let mut editor = Editor::start(&disk);
    let params = params(&mut editor, "main.tf", needle, new);
    editor.refusal("textDocument/rename", params).to_string()
}

#[test]
fn a_resource_is_renamed_in_references_imports_overrides_json_and_tests() {
    let fixture = r#"#- main.tf
module "app" { source = "./app" }
import {
  to = module.app.terraform_data.OLD[0]
  id = "old"
}
resource "terraform_data" "old" {}
#- app/main.tf
# é old
resource "terraform_data" "OLD" {
  count = 1
}
MOVED

resource "terraform_data" "user" {
  input      = ["é${terraform_data.OLD[0].id}", [for terraform_data in [{ old = 1 }] : terraform_data.old]]
  depends_on = ["terraform_data.OLD"]
  lifecycle { replace_triggered_by = [terraform_data.OLD] }
}
#- app/override.tf
resource "terraform_data" "OLD" { input = 1 }
#- app/more.tf.json
{"output": {"old": {"value": "${terraform_data.OLD[*].id}"}}}
#- tests/a.tftest.hcl
run "a" {
  override_resource { target = module.app.terraform_data.OLD }
  assert { condition = terraform_data.old.id != "" }
}
"#;
    assert_renames(fixture, "terraform_data");
}

#[test]
fn a_call_is_moved_only_if_it_holds_resources_and_takes_its_removed_blocks_along() {
    let call = "#- main.tf\nmodule \"OLD\" { source = \"./a\" }\nMOVED\noutput \"a\" { value = module.OLD.old }\n";
    let removed =
        "removed {\n  from = module.OLD.terraform_data.b\n  lifecycle { destroy = false }\n}\n";
    let module = "#- a/main.tf\noutput \"old\" { value = 1 }\n";
    assert_renames(
        &format!("{call}{removed}{module}resource \"terraform_data\" \"a\" {{}}\n"),
        "module",
    );
    assert_renames(&format!("{}{module}", call.replace("MOVED\n", "")), "");
}

#[test]
fn data_sources_and_locals_need_no_move() {
    let user = "resource \"terraform_data\" \"old\" { triggers_replace = ";
    assert_renames(
        &format!("#- main.tf\ndata \"aws_vpc\" \"OLD\" {{}}\n{user}data.aws_vpc.OLD.id }}\n"),
        "",
    );
    assert_renames(
        &format!("#- main.tf\nlocals {{ OLD = {{ old = 1 }} }}\n{user}local.OLD.old }}\n"),
        "",
    );
}

#[test]
fn a_variable_is_renamed_in_calls_and_units() {
    let fixture = r#"#- modules/app/main.tf
variable "OLD" {
  validation {
    condition     = var.OLD != ""
    error_message = "old"
  }
}
resource "terraform_data" "a" { triggers_replace = var.OLD }
#- modules/app/a.tftest.hcl
variables { OLD = "a" }
run "a" { expect_failures = [var.OLD] }
#- plain/main.tf
variable "old" {}
module "app" {
  source = "../modules/app"
  OLD    = var.old
}
#- unit/terragrunt.hcl
terraform { source = "../modules/app" }
inputs = merge({ OLD = "a" }, { tags = { old = 1 } })
"#;
    assert_renames(fixture, "");
}

#[test]
fn a_variable_of_a_root_is_renamed_in_its_variable_files_and_in_the_roots_that_share_them() {
    let fixture = r#"#- .hcl-deps.toml
[[environment]]
name      = "prod"
root      = "*"
var-files = ["../prod.tfvars"]
#- prod.tfvars
OLD  = "a"
tags = { old = 1 }
#- a/main.tf
variable "OLD" {}
variable "tags" {}
resource "terraform_data" "a" { triggers_replace = var.OLD }
#- a/x.auto.tfvars.json
{"tags": {"old": 1}, "OLD": "b"}
#- b/main.tf
variable "OLD" {}
resource "terraform_data" "a" {}
"#;
    assert_renames(fixture, "");
    assert_renames(
        "#- main.tf\nvariable \"OLD\" {}\nresource \"terraform_data\" \"a\" { triggers_replace = var.OLD }\n",
        "",
    );
}

#[test]
fn an_output_is_renamed_however_far_its_module_is_passed() {
    let fixture = r#"#- net/main.tf
output "OLD" { value = "a" }
#- user/main.tf
variable "nets" {}
resource "terraform_data" "a" {
  for_each         = var.nets.all
  triggers_replace = [each.value.OLD, var.nets.old]
}
#- main.tf
module "net" {
  for_each = toset(["a", "b"])
  source   = "./net"
}
locals {
  one = module.net["a"]
  all = [local.one["OLD"], lookup(local.one, "OLD", ""), values(module.net)[*].OLD]
  ids = { for old, net in merge(module.net, {}) : old => net.OLD }
}
module "user" {
  source = "./user"
  nets   = { all = module.net, old = 1 }
}
"#;
    assert_renames(fixture, "");
}

#[test]
fn an_output_of_a_root_is_renamed_in_the_roots_and_units_that_read_it() {
    let fixture = r#"#- modules/net/main.tf
output "OLD" { value = "a" }
#- net/terragrunt.hcl
terraform { source = "../modules/net" }
remote_state {
  backend = "s3"
  config  = { bucket = "b", key = "net" }
}
#- app/terragrunt.hcl
dependency "net" {
  config_path  = "../net"
  mock_outputs = { OLD = "mock" }
}
inputs = { old = dependency.net.outputs.OLD }
#- app/main.tf
variable "old" {}
resource "terraform_data" "a" { triggers_replace = var.old }
#- plain/main.tf
data "terraform_remote_state" "net" {
  backend = "s3"
  config  = { bucket = "b", key = "net" }
}
locals { net = data.terraform_remote_state.net.outputs }
resource "terraform_data" "a" { triggers_replace = local.net.OLD }
"#;
    assert_renames(fixture, "");
}

#[test]
fn a_rename_aligns_what_it_disturbs_and_keeps_line_ends() {
    let disk = Sandbox::new("#- main.tf\nvariable \"a\" {}\nvariable \"bb\" {}\n");
    disk.write("terraform.tfvars", "\u{feff}a  = \"é\"\r\nbb = 2\r\n");
    let mut editor = Editor::start(&disk);
    rename(&mut editor, "main.tf", "variable", "longer");
    assert_eq!(
        editor.text("terraform.tfvars").trim_start_matches('\u{feff}'),
        "longer = \"é\"\r\nbb     = 2\r\n"
    );
    editor.wait_until(|client| !client.messages().is_empty());
    assert_holds(editor.messages()[0], "TF_VAR_a");
}

#[test]
fn a_rename_is_refused_with_its_reason() {
    let two = "#- main.tf\nlocals {\n  a = 1\n  b = 2\n}\n";
    assert_holds(&refusal(two, "a = 1", "b"), "local.b is declared already");
    assert_holds(&refusal(two, "a = 1", "b\" {"), "holds only letters");
    assert_holds(&refusal(two, "2", "c"), "here is no name");
    let call = "#- net/main.tf\noutput \"id\" { value = 1 }\n#- main.tf\nmodule \"net\" { source = \"./net\" }\noutput \"a\" { value = module.net.id }\n";
    let hashed = format!(
        "{call}resource \"terraform_data\" \"a\" {{ triggers_replace = jsonencode(module.net) }}\n"
    );
    assert_holds(&refusal(&hashed, "id }", "key"), "terraform_data.a will be replaced");
    let lost = format!("{call}locals {{ b = flatten([[module.net]])[0].id }}\n");
    assert_holds(&refusal(&lost, "id }", "key"), "cannot tell whether id at");
    let excluded = format!(
        "{call}#- .hcl-deps.toml\nexclude = [\"old/\"]\n#- old/main.tf\nmodule \"n\" {{ source = \"../net\" }}\nlocals {{ a = module.n.id }}\n"
    );
    assert_holds(&refusal(&excluded, "id }", "key"), "old/main.tf is read-only");
}

fn moves(editor: &Editor) -> Vec<String> {
    let ends = editor
        .text("main.tf")
        .lines()
        .filter_map(|it| it.strip_prefix("  from = ").or(it.strip_prefix("  to   = ")));
    let ends = Vec::from_iter(ends.map(|it| it.replace("terraform_data.", "")));
    let mut moves = Vec::from_iter(ends.chunks(2).map(|it| it.join(">")));
    moves.sort();
    moves
}

fn choose(editor: &mut Editor, name: &str, needle: &str, title: &str) {
    impacts(editor, name);
    let all = editor.actions(name, needle, &[]);
    let action =
        all.iter().find(|it| string(it, "/title").starts_with(title) && it["disabled"].is_null());
    editor.choose(action.unwrap_or_else(|| panic!("{all:?}")));
    assert_eq!(strings(&impacts(editor, name), "/message"), [""; 0]);
}

#[test]
fn moves_are_chained_and_never_ambiguous() {
    let disk = committed("#- main.tf\nresource \"terraform_data\" \"a\" {}\n");
    let mut editor = Editor::start(&disk);
    rename(&mut editor, "main.tf", "resource", "b");
    editor.replace("main.tf", "\"b\"", "\"c\"");
    choose(&mut editor, "main.tf", "resource", "Add a moved block");
    assert_eq!(moves(&editor), ["a>b", "b>c"]);
    rename(&mut editor, "main.tf", "resource", "b");
    assert_eq!(moves(&editor), ["a>c", "c>b"]);
    rename(&mut editor, "main.tf", "resource", "a");
    assert_eq!(moves(&editor), ["b>a", "c>b"]);

    let text = "resource \"terraform_data\" \"a\" {}\nmoved {\n  from = terraform_data.x\n  to   = terraform_data.a\n}\n";
    let disk = committed(&format!("#- main.tf\n{text}"));
    let mut editor = Editor::start(&disk);
    editor.open_text("main.tf", &text.replace("\"a\"", "\"b\"").replace(".a\n", ".b\n"));
    choose(&mut editor, "main.tf", "resource", "Add a moved block");
    assert_eq!(moves(&editor), ["a>b", "x>a"]);
}

const KEYS: &str = r#"#- terraform.tfvars
nets = { a = "1", b = "2", c = "3" }
#- net/main.tf
variable "range" {}
resource "terraform_data" "net" { triggers_replace = var.range }
#- main.tf
variable "nets" {}
resource "terraform_data" "rule" {
  for_each         = var.nets
  triggers_replace = each.value
}
module "net" {
  for_each = var.nets
  source   = "./net"
  range    = each.value
}
"#;

#[test]
fn renamed_keys_get_their_moves_unless_the_key_replaces_the_object() {
    let edited = |disk: &Sandbox| {
        let mut editor = Editor::start(disk);
        editor.open("terraform.tfvars");
        editor.replace("terraform.tfvars", "a = \"1\", b", "y = \"1\", x");
        editor
    };
    let disk = committed(KEYS);
    let mut editor = edited(&disk);
    choose(&mut editor, "terraform.tfvars", "nets", "Add 4 moved blocks");
    let wanted = ["module.net", "rule"]
        .map(|it| [format!("{it}[\"a\"]>{it}[\"y\"]"), format!("{it}[\"b\"]>{it}[\"x\"]")]);
    assert_eq!(moves(&editor), wanted.concat());

    let disk = committed(
        &KEYS
            .replace("range    = each.value", "range    = each.key")
            .replace("replace = each.value", "replace = each.key"),
    );
    let mut editor = edited(&disk);
    impacts(&mut editor, "main.tf");
    assert!(editor.actions("terraform.tfvars", "nets", &[]).iter().all(|it| it["edit"].is_null()));
}

const COUNTED: &str = r#"#- main.tf
locals { names = ["b", "a"] }

resource "terraform_data" "user" {
  count            = length(local.names)
  input            = "${count.index}"
  triggers_replace = local.names[count.index]
}

resource "terraform_data" "key" {
  count            = length(local.names)
  triggers_replace = [terraform_data.user[count.index].id, terraform_data.user[*].id]
  depends_on       = [terraform_data.user[1]]
}
"#;

#[test]
fn count_becomes_for_each_and_its_users_keep_their_order() {
    let disk = committed(COUNTED);
    let mut editor = Editor::start(&disk);
    editor.open("main.tf");
    choose(&mut editor, "main.tf", "\"user\"", "Turn count");
    choose(&mut editor, "main.tf", "\"key\"", "Turn count");
    for line in [
        "  for_each         = toset(local.names)\n",
        "\"${index(local.names, each.key)}\"",
        "[terraform_data.user[each.value].id, [for item in local.names : terraform_data.user[item].id]]",
        "[terraform_data.user[\"a\"]]",
    ] {
        assert_holds(editor.text("main.tf"), line);
    }
    assert_eq!(
        moves(&editor),
        ["key[0]>key[\"b\"]", "key[1]>key[\"a\"]", "user[0]>user[\"b\"]", "user[1]>user[\"a\"]"]
    );
}

#[test]
fn count_stays_where_the_files_do_not_tell_the_keys() {
    let variable = |body: &str| {
        COUNTED
            .replace(
                "locals { names = [\"b\", \"a\"] }",
                &format!("variable \"names\" {{\n{body}\n}}"),
            )
            .replace("local.", "var.")
    };
    for (fixture, reason) in [
        (variable(""), "do not tell what var.names holds"),
        (variable("default = [\"a\", \"a\"]"), "all differ"),
        (variable("default = [\"a\"]\nsensitive = true"), "may be sensitive"),
        (
            variable("") + "#- dev.tfvars\nnames = [\"a\"]\n#- prod.tfvars\nnames = [\"b\"]\n",
            "differs between deployments",
        ),
    ] {
        let disk = Sandbox::new(&fixture);
        let mut editor = Editor::start(&disk);
        editor.open("main.tf");
        assert_holds(
            string(&editor.actions("main.tf", "\"user\"", &["refactor"])[0], "/disabled/reason"),
            reason,
        );
    }
}
