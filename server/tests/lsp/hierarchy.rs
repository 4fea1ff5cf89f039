//! The call hierarchy, and that the drawn graph agrees with it.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::editor::{Editor, list, string, strings};
use crate::harness::Sandbox;

const LAYERED: &str = r#"
#- main.tf
resource "terraform_data" "key" {}

resource "terraform_data" "gate" {}

locals {
  key = terraform_data.key.id
}

module "app" {
  source     = "./app"
  key        = local.key
  depends_on = [terraform_data.gate]
}

resource "terraform_data" "user" {
  input = module.app.id
}
#- app/main.tf
variable "key" {}

resource "terraform_data" "server" {
  input = var.key
}

output "id" {
  value = terraform_data.server.id
}
"#;

fn prepare(editor: &mut Editor, name: &str, needle: &str) -> Value {
    let at = editor.at(name, needle);
    let mut items = list(editor.request("textDocument/prepareCallHierarchy", at));
    assert_eq!(items.len(), 1, "VS Code shows no children for several items");
    items.remove(0)
}

fn calls_of(editor: &mut Editor, item: &Value, direction: &str) -> Vec<Value> {
    list(editor.request(&format!("callHierarchy/{direction}Calls"), json!({"item": item})))
}

fn calls(editor: &mut Editor, name: &str, needle: &str, direction: &str) -> Vec<Value> {
    let item = prepare(editor, name, needle);
    calls_of(editor, &item, direction)
}

/// As an editor shows them: the name, then the detail.
fn rows(calls: &[Value]) -> Vec<String> {
    let row = |item: &Value| {
        let detail = item["detail"].as_str().map(|detail| format!(" ({detail})"));
        format!("{}{}", string(item, "/name"), detail.unwrap_or_default())
    };
    calls.iter().map(|call| row(call.get("from").unwrap_or(&call["to"]))).collect()
}

#[test]
fn the_hierarchy_sees_dependencies_through_variables_locals_and_calls() {
    let disk = Sandbox::new(LAYERED);
    let mut editor = Editor::start(&disk);
    editor.open("app/main.tf");
    editor.open("main.tf");
    let of_server = calls(&mut editor, "app/main.tf", "resource", "outgoing");
    assert_eq!(strings(&of_server, "/to/name"), ["terraform_data.key", "terraform_data.gate"]);
    assert_eq!(
        strings(&of_server, "/to/detail"),
        ["through module.app.var.key", "through module.app"]
    );
    assert_eq!(editor.slice("app/main.tf", &of_server[0]["fromRanges"][0]), "var.key");

    let of_user = calls(&mut editor, "main.tf", "\"user\"", "outgoing");
    assert_eq!(of_user[0]["to"]["name"], "terraform_data.server");
    assert_eq!(of_user[0]["to"]["uri"], editor.uri("app/main.tf"));

    let of_call = strings(&calls(&mut editor, "main.tf", "\"app\"", "outgoing"), "/to/name");
    assert_eq!(of_call, ["terraform_data.gate", "terraform_data.key", "terraform_data.server"]);
}

#[test]
fn the_hierarchy_sees_dependents_across_modules() {
    let disk = Sandbox::new(LAYERED);
    let mut editor = Editor::start(&disk);
    editor.open("app/main.tf");
    editor.open("main.tf");
    let mut names =
        |name, needle| strings(&calls(&mut editor, name, needle, "incoming"), "/from/name");
    assert_eq!(names("main.tf", "\"key\""), ["terraform_data.server"]);
    assert_eq!(names("main.tf", "terraform_data.gate"), ["module.app"]);
    assert_eq!(names("main.tf", "\"app\""), ["terraform_data.user"]);
    assert_eq!(names("app/main.tf", "resource"), ["terraform_data.user"]);
    let of_server = calls(&mut editor, "app/main.tf", "resource", "incoming");
    assert_eq!(editor.slice("main.tf", &of_server[0]["fromRanges"][0]), "module.app.id");
}

const TWICE: &str = r#"
#- main.tf
module "a" { source = "./m" }
module "b" { source = "./m" }
resource "x" "of_a" { v = module.a.id }
resource "x" "of_both" { v = [module.a.id, module.b.id] }
#- m/main.tf
resource "x" "base" {}
resource "x" "inner" { v = x.base.id }
output "id" { value = x.base.id }
"#;

#[test]
fn a_block_that_is_called_twice_has_its_dependents_in_each_call() {
    let disk = Sandbox::new(TWICE);
    let mut editor = Editor::start(&disk);
    editor.open("m/main.tf");
    let item = prepare(&mut editor, "m/main.tf", "\"base\"");
    assert_eq!([&item["name"], &item["detail"]], ["x.base", "in module.a and module.b"]);
    let dependents = calls_of(&mut editor, &item, "incoming");
    assert_eq!(
        rows(&dependents),
        [
            "x.inner (in module.a)",
            "x.inner (in module.b)",
            "x.of_a (through module.a.output.id)",
            "x.of_both (through module.a.output.id and module.b.output.id)",
        ]
    );
    assert_eq!(list(dependents[3]["fromRanges"].clone()).len(), 2);
    let further = calls_of(&mut editor, &dependents[1]["from"], "outgoing");
    assert_eq!(rows(&further), ["x.base (in module.b)"], "a row stays in its call");
}

#[test]
fn a_block_of_several_roots_or_in_a_check_is_one_item_too() {
    let disk = Sandbox::new(TWICE);
    disk.write("other/main.tf", "module \"c\" { source = \"../m\" }\n");
    disk.write("m/check.tf", "check \"up\" {\n  data \"y\" \"probe\" {\n    v = 1\n  }\n}\n");
    let mut editor = Editor::start(&disk);
    editor.open("m/main.tf");
    editor.open("m/check.tf");
    let dependents = rows(&calls(&mut editor, "m/main.tf", "x.base.id", "incoming"));
    assert_eq!(dependents[2], "x.inner (in module.c of other)");
    assert_eq!(prepare(&mut editor, "m/check.tf", "v = 1")["name"], "data.y.probe");
}

#[test]
fn what_uses_a_module_as_a_whole_depends_on_its_resources() {
    let disk = Sandbox::new(
        r#"
#- main.tf
module "a" {
  source   = "./m"
  for_each = toset(["k"])
}
resource "x" "indexed" {
  for_each = toset(["k"])
  v        = module.a[each.key].id
}
resource "x" "looped" { v = [for m in module.a : m.id] }
output "ids" { value = [for m in module.a : m.id] }
#- m/main.tf
resource "x" "base" {}
output "id" { value = x.base.id }
"#,
    );
    let mut editor = Editor::start(&disk);
    editor.open("m/main.tf");
    let users = ["x.indexed", "x.looped", "output.ids"];
    let dependents = calls(&mut editor, "m/main.tf", "\"base\"", "incoming");
    assert_eq!(strings(&dependents, "/from/name"), users);
    let at = editor.at("m/main.tf", "\"base\"");
    let graph = editor.request("hcl-deps/graph", at);
    let edges = list(graph["edges"].clone());
    assert_eq!(strings(&edges, "/from"), users);
    assert_eq!(strings(&edges, "/to"), ["module.a.x.base"; 3]);
    assert_eq!(list(graph["nodes"].clone()).iter().filter(|node| node["hidden"] != 0).count(), 0);
}

/// The blocks of a generated module. `@` stands for a value of an earlier block, `!` for an earlier
/// block itself, and `%` for the source of the next module down.
const BLOCKS: [(&str, &[&str], Option<&str>); 9] = [
    ("variable \"in\" {}", &["var.in"], None),
    ("resource \"x\" \"first\" { v = @ }", &["x.first.id"], Some("x.first")),
    ("locals { passed = [@, @] }", &["local.passed"], None),
    (
        "module \"a\" {\n source = %\n for_each = @\n in = @\n}",
        &["module.a[\"k\"].id", "module.a[var.in].id", "[for m in module.a : m.id]"],
        Some("module.a"),
    ),
    (
        "resource \"x\" \"second\" {\n v = @\n depends_on = [!]\n}",
        &["x.second.id"],
        Some("x.second"),
    ),
    (
        "module \"b\" {\n source = %\n in = @\n depends_on = [!]\n}",
        &["module.b.id", "module.b"],
        Some("module.b"),
    ),
    ("data \"y\" \"read\" { v = @ }", &["data.y.read.id"], Some("data.y.read")),
    ("resource \"x\" \"last\" { v = [@, @] }", &["x.last.id"], None),
    ("output \"id\" { value = @ }", &[], None),
];

fn module(callee: &str, choices: &mut impl Iterator<Item = Index>) -> String {
    let (mut text, mut values, mut entries) = (String::new(), vec!["1"], vec![""]);
    for (template, gives, entry) in BLOCKS {
        for character in template.chars().chain(['\n']) {
            match character {
                '@' => text += *choices.next().unwrap().get(&values),
                '!' => text += *choices.next().unwrap().get(&entries),
                '%' => text += &format!("\"{callee}\""),
                other => text.push(other),
            }
        }
        values.extend(gives);
        entries.extend(entry);
    }
    text
}

fn is_within(inner: &str, outer: &str) -> bool {
    inner == outer || inner.starts_with(&format!("{outer}."))
}

/// An arrow may end at the frame of a call above the focus, and arrows at the contents of a call
/// take the place of one at the call.
fn assert_agreement(editor: &mut Editor, item: &Value) -> Vec<Value> {
    let mut query = item["data"][0].clone();
    query["limit"] = json!(96);
    let graph = editor.request("hcl-deps/graph", query);
    let (focus, edges) = (string(&graph, "/focus"), list(graph["edges"].clone()));
    let drawn =
        [&graph["nodes"], &graph["modules"]].map(|of| strings(&list(of.clone()), "/address"));
    let arrows = Vec::from_iter(strings(&edges, "/from").into_iter().zip(strings(&edges, "/to")));
    let mut items = Vec::new();
    for (direction, near, far) in [("incoming", "/to", "/from"), ("outgoing", "/from", "/to")] {
        let found = calls_of(editor, item, direction);
        let rows = strings(&found, &format!("{far}/data/0/address"));
        for row in &rows {
            let is_joined = edges.iter().any(|edge| {
                let near = string(edge, near);
                (is_within(focus, near) || is_within(near, focus))
                    && is_within(string(edge, far), row)
            });
            assert!(drawn.concat().contains(row), "{row} is not drawn around {focus}");
            assert!(
                is_joined || is_within(row, focus),
                "no arrow joins {row} and {focus}: {arrows:?}"
            );
        }
        for edge in
            edges.iter().filter(|edge| string(edge, near) == focus && edge["chain"] == false)
        {
            assert!(rows.iter().any(|row| row == string(edge, far)), "{edge} is not in {rows:?}");
        }
        items.extend(found.iter().map(|call| call.pointer(far).unwrap().clone()));
    }
    items
}

proptest! {
    #![proptest_config(Config {
        cases: std::env::var("PROPTEST_CASES").map_or(16, |cases| cases.parse().unwrap()),
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 32,
        ..Config::default()
    })]

    /// Walks the whole hierarchy from a few blocks, and draws each of its rows.
    #[test]
    fn the_graph_and_the_hierarchy_show_the_same_neighbours(
        choices in prop::collection::vec(any::<Index>(), 40),
    ) {
        let (disk, mut choices) = (Sandbox::new(""), choices.into_iter());
        disk.write("main.tf", module("./m", &mut choices));
        disk.write("m/main.tf", module("acme/remote/x", &mut choices));
        let mut editor = Editor::start(&disk);
        editor.open("main.tf");
        let starts = ["module \"a\"", "module \"b\"", "passed", "\"last\""];
        let mut pending = Vec::from(starts.map(|needle| prepare(&mut editor, "main.tf", needle)));
        let mut seen = BTreeSet::new();
        while let Some(item) = pending.pop() {
            if seen.insert(item["data"].to_string()) {
                pending.extend(assert_agreement(&mut editor, &item));
            }
        }
        prop_assert!(seen.len() >= 16, "each call's blocks are reached: {seen:?}");
    }
}
