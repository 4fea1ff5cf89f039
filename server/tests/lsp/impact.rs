//! What the edits since a git revision will do.

use serde_json::{Value, json};

use crate::editor::{Editor, assert_holds, list, string, strings};
use crate::fixture::HARMFUL;
use crate::git::{commit, git};
use crate::harness::Sandbox;

const VPC: &str = "vpc/main.tf";
const TAG: &str = r#"Name = "main""#;
const TAGS: &str = r#"Name = "main", Team = "é𝄞""#;
const REPLACES: &str = "this edit replaces module.endpoint.aws_security_group.endpoint";

const CHAIN: &str = r#"#- main.tf
variable "size" {}

resource "terraform_data" "first" {
  triggers_replace = [var.size, file("script.sh")]
}

resource "terraform_data" "second" {
  triggers_replace = terraform_data.first.id
}

resource "terraform_data" "alone" {
  input = "a"
}

output "last" {
  value = 1
}
#- terraform.tfvars
size = "secret-1"
#- script.sh
echo one
"#;

pub fn committed(fixture: &str) -> Sandbox {
    let disk = Sandbox::new(fixture);
    commit(&disk.path(""));
    disk
}

/// An editor with `HARMFUL` open and a tag added to the VPC.
fn with_new_tag(disk: &Sandbox) -> Editor {
    let mut editor = Editor::start(disk);
    editor.open(VPC);
    editor.replace(VPC, TAG, TAGS);
    editor
}

fn of_impact(diagnostics: &[Value]) -> Vec<Value> {
    diagnostics.iter().filter(|diagnostic| diagnostic["code"] == "impact").cloned().collect()
}

/// A request for a graph waits for the forecast.
pub fn impacts(editor: &mut Editor, name: &str) -> Vec<Value> {
    editor.request("hcl-deps/graph", json!({"root": "/", "address": ""}));
    of_impact(&editor.diagnostics_in(name))
}

fn labels(editor: &mut Editor, name: &str) -> Vec<String> {
    impacts(editor, name);
    strings(&editor.hints(name), "/label")
}

/// For changes that only the server's own watcher reports.
fn wait_for_impacts(editor: &mut Editor, name: &str, count: usize) {
    let uri = editor.uri(name);
    editor.wait_until(|client| {
        client.diagnostics.get(&uri).map_or(0, |all| of_impact(all).len()) == count
    });
}

fn configure(editor: &mut Editor, settings: Value) {
    editor.notify("workspace/didChangeConfiguration", json!({"settings": {"hcl-deps": settings}}));
}

#[test]
fn the_edited_line_says_what_it_replaces_and_the_lookup_names_the_edit() {
    let disk = committed(HARMFUL);
    let mut editor = with_new_tag(&disk);
    let [warning] = &impacts(&mut editor, VPC)[..] else { panic!("not one diagnostic") };
    assert_eq!(warning["severity"], 2);
    assert_eq!(editor.slice(VPC, &warning["range"]), format!("tags       = {{ {TAGS} }}"));
    assert_eq!(string(warning, "/message").lines().next(), Some(REPLACES));
    let mut files = strings(&list(warning["relatedInformation"].clone()), "/location/uri");
    files.dedup();
    assert_eq!(files, [VPC, "main.tf", "endpoint/main.tf"].map(|name| editor.uri(name)));

    let [hint] = &editor.hints(VPC)[..] else { panic!("not one hint") };
    assert_eq!((string(hint, "/label"), &hint["position"]), (REPLACES, &warning["range"]["end"]));
    assert_holds(string(hint, "/tooltip/value"), "[endpoint/main.tf:6]");
    assert_eq!(
        labels(&mut editor, "endpoint/main.tf"),
        ["data read deferred", "replaced"]
            .map(|what| format!("{what} by your edit to module.vpc.aws_vpc.this"))
    );
    assert!(!editor.all("workspace/inlayHint/refresh").is_empty());

    editor.replace(VPC, TAGS, TAG);
    assert_eq!(impacts(&mut editor, VPC), [] as [Value; 0]);
    let hints = labels(&mut editor, "endpoint/main.tf");
    assert_eq!(hints, ["data read deferred: when module.vpc has changes"]);
}

#[test]
fn the_graph_draws_the_chain_from_the_edit() {
    let disk = committed(HARMFUL);
    let mut editor = with_new_tag(&disk);
    let at = editor.at(VPC, "tags");
    let graph = editor.request("hcl-deps/graph", at);
    let nodes = list(graph["nodes"].clone());
    assert_eq!(strings(&nodes, "/role"), ["cause", "edited", "deferred", "replaced"]);
    assert_eq!(strings(&nodes, "/detail")[3], "will be replaced");
    let edges = list(graph["edges"].clone());
    assert_eq!(strings(&edges, "/kind"), ["depends_on", "defers", "replaces"]);
}

#[test]
fn the_warning_stays_on_its_line_in_every_version_that_is_published() {
    let disk = committed(HARMFUL);
    let mut editor = with_new_tag(&disk);
    assert_eq!(impacts(&mut editor, VPC).len(), 1);
    editor.heard.clear();
    for index in 0..3 {
        editor.splice(VPC, 0..0, &format!("locals {{ a{index} = 1 }}\n"));
        editor.settle();
    }
    impacts(&mut editor, VPC);
    let published = editor.all("textDocument/publishDiagnostics");
    let published = Vec::from_iter(published.iter().filter(|of| of["uri"] == editor.uri(VPC)));
    assert_eq!(published.len(), 3);
    for document in published {
        let warnings = of_impact(&list(document["diagnostics"].clone()));
        assert_eq!(warnings[0]["range"]["start"]["line"], document["version"]);
    }
}

#[test]
fn half_typed_text_keeps_the_last_result() {
    let disk = committed(HARMFUL);
    let mut editor = with_new_tag(&disk);
    assert_eq!(impacts(&mut editor, VPC).len(), 1);
    for half in [
        "Name = ",
        "Name = va",
        "Name = var.mis",
        "Name = data.aws",
        "Name = \"ma",
        "Name = lower()",
    ] {
        editor.replace(VPC, TAGS, half);
        assert_eq!(labels(&mut editor, VPC), [REPLACES], "{half}");
        assert_eq!(impacts(&mut editor, VPC).len(), 1, "{half}");
        editor.replace(VPC, half, TAGS);
        assert_eq!(impacts(&mut editor, VPC).len(), 1);
    }
}

#[test]
fn it_is_quiet_until_there_is_a_commit() {
    let disk = Sandbox::new(HARMFUL);
    let mut editor = with_new_tag(&disk);
    assert_eq!(impacts(&mut editor, VPC).len(), 0);
    git(&disk.path(""), "init");
    editor.report_on_disk(&[".git"]);
    assert_eq!(impacts(&mut editor, VPC).len(), 0);
    commit(&disk.path(""));
    wait_for_impacts(&mut editor, VPC, 1);
    assert_eq!(editor.messages(), [""; 0]);
}

#[test]
fn commits_and_switches_of_branch_are_followed_in_a_linked_work_tree() {
    let disk = Sandbox::new(&crate::fixture::within("first", HARMFUL.trim_start()));
    commit(&disk.path("first"));
    git(&disk.path("first"), "worktree add -b topic/tags ../linked");
    let linked = disk.path("linked");
    let mut editor = Editor::at_path(linked.clone(), json!({}));
    editor.open(VPC);
    editor.replace(VPC, TAG, TAGS);
    disk.write("linked/vpc/main.tf", editor.text(VPC));
    wait_for_impacts(&mut editor, VPC, 1);

    commit(&linked);
    wait_for_impacts(&mut editor, VPC, 0);
    git(&linked, "reset --soft HEAD~1");
    wait_for_impacts(&mut editor, VPC, 1);
    commit(&linked);
    wait_for_impacts(&mut editor, VPC, 0);
    // The buffer keeps the tag that the other branch lacks.
    git(&linked, "switch --detach main");
    wait_for_impacts(&mut editor, VPC, 1);
}

#[test]
fn settings_choose_the_revision_or_turn_it_off() {
    let disk = committed(HARMFUL);
    git(&disk.path(""), "switch --create topic");
    disk.write(VPC, disk.read(VPC).replace(TAG, TAGS));
    commit(&disk.path(""));
    let mut editor = Editor::start(&disk);
    assert_eq!(impacts(&mut editor, VPC).len(), 0);

    configure(&mut editor, json!({"impactSince": "main..."}));
    assert_holds(string(&impacts(&mut editor, VPC)[0], "/message"), "compared with main...");
    configure(&mut editor, json!({"impactSince": "main...", "impact": false}));
    assert_eq!(impacts(&mut editor, VPC).len(), 0);

    configure(&mut editor, json!({"impactSince": "mian"}));
    impacts(&mut editor, VPC);
    editor.open(VPC);
    assert_eq!(impacts(&mut editor, VPC).len(), 0);
    let [message] = editor.messages()[..] else { panic!("{:?}", editor.messages()) };
    assert_holds(message, "there is no commit `mian`");
}

#[test]
fn a_client_that_cannot_be_told_to_refresh_gets_the_hint_at_once() {
    let disk = committed(HARMFUL);
    let capabilities = json!({"textDocument": {"inlayHint": {}}});
    let mut editor = Editor::with(&disk, json!({"capabilities": capabilities}));
    editor.open(VPC);
    editor.replace(VPC, TAG, TAGS);
    assert_eq!(strings(&editor.hints(VPC), "/label"), [REPLACES]);
}

#[test]
fn what_the_author_asked_for_is_no_warning() {
    let disk = committed(CHAIN);
    let mut editor = Editor::start(&disk);
    editor.open("main.tf");
    editor.replace("main.tf", "input = \"a\"", "input = \"b\"");
    assert_eq!(labels(&mut editor, "main.tf"), [""; 0]);

    editor.replace(
        "main.tf",
        "resource \"terraform_data\" \"alone\" {\n  input = \"b\"\n}\n\n",
        "",
    );
    assert_eq!(impacts(&mut editor, "main.tf").len(), 0);
    let [hint] = &editor.hints("main.tf")[..] else { panic!("not one hint") };
    assert_eq!(hint["label"], "this edit destroys terraform_data.alone");
    assert_eq!(hint["position"], json!({"line": 9, "character": 0}));
}

#[test]
fn variable_files_and_data_files_get_the_warning_without_their_values() {
    let disk = committed(CHAIN);
    let mut editor = Editor::start(&disk);
    for (name, old, new) in
        [("terraform.tfvars", "secret-1", "secret-2"), ("script.sh", "one", "two")]
    {
        editor.open(name);
        editor.replace(name, old, new);
        assert_eq!(labels(&mut editor, name), ["this edit replaces 2 resources"], "{name}");
        let warnings = impacts(&mut editor, name);
        assert_holds(editor.slice(name, &warnings[0]["range"]), new);
        assert!(!warnings[0].to_string().contains("secret"));
        editor.close(name);
        assert_eq!(impacts(&mut editor, name).len(), 0);
    }
    editor.open("terraform.tfvars");
    editor.replace("terraform.tfvars", "secret-1", "secret-2");
    assert_eq!(impacts(&mut editor, "terraform.tfvars")[0]["range"]["start"]["line"], 0);
    editor.splice("terraform.tfvars", 0..0, "# A comment\n");
    assert_eq!(impacts(&mut editor, "terraform.tfvars")[0]["range"]["start"]["line"], 1);
    editor.replace("terraform.tfvars", "2\"", "");
    assert_eq!(impacts(&mut editor, "terraform.tfvars")[0]["range"]["start"]["line"], 1);
    assert!(!json!(editor.diagnostics).to_string().contains("secret"));
    assert_eq!(impacts(&mut editor, "main.tf").len(), 0);
}

#[test]
fn a_saved_file_is_an_edit_unless_git_ignores_it() {
    let disk = committed(&format!("{CHAIN}#- .gitignore\n*.tfvars"));
    let mut editor = Editor::start(&disk);
    assert_eq!(impacts(&mut editor, "script.sh").len(), 0);
    disk.write("terraform.tfvars", "size = 2\n");
    editor.report_on_disk(&["terraform.tfvars"]);
    assert_eq!(impacts(&mut editor, "terraform.tfvars").len(), 0);
    disk.write("script.sh", "echo two\n");
    wait_for_impacts(&mut editor, "script.sh", 1);
    assert_eq!(impacts(&mut editor, "terraform.tfvars").len(), 0);
}

#[test]
fn a_deleted_file_and_a_module_that_is_not_on_disk_get_a_hint() {
    let call = "module \"m\" {\n  source  = \"a/b/c\"\n  version = \"1.0.0\"\n}";
    let disk = committed(&format!(
        "#- main.tf\n{call}\n#- old.tf\nresource \"terraform_data\" \"a\" {{}}"
    ));
    std::fs::remove_file(disk.path("old.tf")).unwrap();
    let mut editor = Editor::start(&disk);
    editor.open("main.tf");
    editor.replace("main.tf", "1.0.0", "2.0.0");
    let [deleted, unseen] = &labels(&mut editor, "main.tf")[..] else { panic!("not two hints") };
    assert_eq!(deleted, "deleting old.tf destroys terraform_data.a");
    assert_holds(unseen, "module.m has another version");
}

#[test]
fn a_plan_that_will_fail_is_a_warning() {
    let guarded = "first.id\n  lifecycle {\n    prevent_destroy = true\n  }";
    let disk = committed(&CHAIN.replace("first.id", guarded));
    let mut editor = Editor::start(&disk);
    editor.open("main.tf");
    editor.replace("main.tf", "[var.size", "[1, var.size");
    let warnings = impacts(&mut editor, "main.tf");
    assert_eq!(warnings[0]["severity"], 2);
    assert_holds(string(&warnings[0], "/message"), "this edit fails the plan\n");
}

#[test]
fn a_rename_is_offered_its_moved_block() {
    let disk = committed(
        &HARMFUL.replace('\n', "\r\n").replace("\r\n#- ", "\n#- ").replace(".tf\r", ".tf"),
    );
    let (name, mut editor) = ("endpoint/main.tf", Editor::start(&disk));
    editor.open(name);
    editor.replace(name, "\"endpoint\"", "\"renamed\"");
    assert_eq!(impacts(&mut editor, name).len(), 1);
    let [action] = &editor.actions(name, "\"renamed\"", &["quickfix"])[..] else {
        panic!("not one")
    };
    let (from, to) = ("aws_security_group.endpoint", "aws_security_group.renamed");
    assert_eq!(action["title"], format!("Add a moved block from {from} to {to}"));
    editor.choose(action);
    assert_holds(
        editor.text(name),
        &format!("\r\nmoved {{\r\n  from = {from}\r\n  to   = {to}\r\n}}"),
    );
    assert_eq!(impacts(&mut editor, name).len(), 0);
}

const ENVIRONMENTS: &str = r#"#- net/main.tf
variable "zone" {}
resource "terraform_data" "vpc" { triggers_replace = var.zone }
output "id" { value = terraform_data.vpc.id }
#- net/env/dev.tfvars
zone = "old"
#- net/env/prod.tfvars
zone = "old"
#- app/main.tf
data "terraform_remote_state" "net" {
  backend = "local"
  config  = { path = "../net/terraform.tfstate.d/prod/terraform.tfstate" }
}
resource "terraform_data" "web" { triggers_replace = data.terraform_remote_state.net.outputs.id }
"#;

#[test]
fn each_variable_file_is_marked_with_its_environment_and_the_roots_that_read_it() {
    let disk = committed(ENVIRONMENTS);
    let mut editor = Editor::start(&disk);
    let [dev, prod] = ["net/env/dev.tfvars", "net/env/prod.tfvars"];
    editor.open(dev);
    editor.replace(dev, "old", "new");
    assert_eq!(labels(&mut editor, dev), ["this edit replaces terraform_data.vpc (dev)"]);
    editor.open("app/main.tf");
    assert_eq!(labels(&mut editor, "app/main.tf"), [""; 0]);

    editor.open(prod);
    editor.replace(prod, "old", "new");
    assert_eq!(labels(&mut editor, dev), ["this edit replaces terraform_data.vpc (dev)"]);
    assert_eq!(labels(&mut editor, prod), ["this edit replaces 2 resources in 2 roots"]);
    assert_holds(string(&impacts(&mut editor, prod)[0], "/message"), "in the environment `prod`");
    assert_eq!(labels(&mut editor, "app/main.tf"), ["replaced by your edit to prod.tfvars"]);
    editor.replace(prod, "new", "old");
    assert_eq!(labels(&mut editor, "app/main.tf"), [""; 0]);
}

#[test]
fn a_missing_output_comes_and_goes_with_edits_to_either_root() {
    let disk = Sandbox::new(ENVIRONMENTS);
    let mut editor = Editor::start(&disk);
    editor.open("net/main.tf");
    editor.replace("net/main.tf", "\"id\"", "\"vpc\"");
    assert_eq!(editor.codes_in("app/main.tf"), ["missing-output"]);
    editor.open("app/main.tf");
    editor.replace("app/main.tf", "outputs.id", "outputs.vpc");
    assert_eq!(editor.codes_in("app/main.tf"), [""; 0]);
    editor.replace("net/main.tf", "\"vpc\" { value", "\"id\" { value");
    assert_eq!(editor.codes_in("app/main.tf"), ["missing-output"]);
}
