//! The request `hcl-deps/graph`.

use serde_json::{Value, json};

use crate::editor::{Editor, assert_holds, list, string, strings};
use crate::fixture::{ENTRY, HARMFUL};
use crate::harness::Sandbox;

const GRAPH: &str = "hcl-deps/graph";

fn graph_at(editor: &mut Editor, name: &str, needle: &str) -> Value {
    let at = editor.at(name, needle);
    editor.request(GRAPH, at)
}

fn each(graph: &Value, part: &str, pointer: &str) -> Vec<String> {
    strings(&list(graph[part].clone()), pointer)
}

#[test]
fn the_chain_is_grouped_by_module_and_leads_to_the_source() {
    let disk = Sandbox::new(HARMFUL);
    let mut editor = Editor::start(&disk);
    editor.open("main.tf");
    editor.open("endpoint/main.tf");
    let graph = graph_at(&mut editor, "main.tf", "depends_on");
    assert_eq!(graph["focus"], "module.endpoint");
    assert_eq!(each(&graph, "modules", "/label"), ["module.vpc", "module.endpoint"]);
    assert_eq!(each(&graph, "nodes", "/role"), ["cause", "trigger", "deferred", "replaced"]);
    let (vpc, endpoint) = ("module.vpc", "module.endpoint");
    assert_eq!(each(&graph, "nodes", "/module"), [endpoint, vpc, endpoint, endpoint]);
    assert_eq!(each(&graph, "edges", "/kind"), ["depends_on", "defers", "replaces"]);

    let source = |name, location: &Value| {
        assert_eq!(location["uri"], editor.uri(name));
        editor.slice(name, &location["range"])
    };
    let read = source("endpoint/main.tf", &graph["nodes"][2]["location"]);
    assert_eq!(read, r#"data "aws_vpc" "selected""#);
    assert_eq!(source("main.tf", &graph["edges"][0]["location"]), "module.vpc");
    assert_holds(source("endpoint/main.tf", &graph["edges"][2]["location"]), "selected.id");
}

#[test]
fn an_address_follows_unsaved_edits() {
    let disk = Sandbox::new(HARMFUL);
    let mut editor = Editor::start(&disk);
    editor.open("main.tf");
    let first = graph_at(&mut editor, "main.tf", "depends_on");
    let again = json!({"root": first["root"], "address": first["focus"]});
    assert_eq!(editor.request(GRAPH, again.clone()), first);

    editor.replace("main.tf", ENTRY, "");
    assert_eq!(each(&editor.request(GRAPH, again.clone()), "edges", "/kind"), ["reference"]);
    editor.replace("main.tf", r#"module "endpoint""#, r#"module "renamed""#);
    assert_eq!(editor.request(GRAPH, again), Value::Null);
}

#[test]
fn a_shared_block_lists_its_roots_and_calls() {
    let other = "#- other/main.tf\nmodule \"twin\" { source = \"../endpoint\" }\n";
    let disk = Sandbox::new(&format!("{HARMFUL}{other}"));
    let mut editor = Editor::start(&disk);
    editor.open("endpoint/main.tf");
    let graph = graph_at(&mut editor, "endpoint/main.tf", "tags");
    let folder = string(&graph, "/root").rsplit(['/', '\\']).next().unwrap();
    assert_eq!(each(&graph, "places", "/rootName"), [folder, "other"]);
    let twin = editor.request(GRAPH, graph["places"][1].clone());
    assert_eq!(twin["focus"], "module.twin.data.aws_vpc.selected");
    assert_eq!(twin["modules"], json!([]), "no frame goes around everything");
}

#[test]
fn another_block_is_drawn_in_the_root_and_the_call_that_were_chosen() {
    let call = |name| format!("module \"{name}\" {{ source = \"../endpoint\" }}\n");
    let calls = ["first", "second", "third"].map(call).concat();
    let disk = Sandbox::new(&format!("{HARMFUL}#- other/main.tf\n{calls}"));
    let mut editor = Editor::start(&disk);
    editor.open("endpoint/main.tf");
    let places = list(graph_at(&mut editor, "endpoint/main.tf", "tags")["places"].take());
    let chosen = places.iter().find(|it| string(it, "/address").starts_with("module.second."));
    let mut query = editor.at("endpoint/main.tf", "selected.id");
    query["near"] = chosen.unwrap().clone();
    let graph = editor.request(GRAPH, query);
    assert_eq!(graph["root"], chosen.unwrap()["root"]);
    assert!(string(&graph, "/focus").starts_with("module.second.aws_"), "{}", graph["focus"]);
}

#[test]
fn the_size_is_bounded_whatever_is_asked() {
    let user = |n| format!("resource \"x\" \"user{n}\" {{ v = x.hub.id }}\n");
    let users: String = (0..300).map(user).collect();
    let disk = Sandbox::new(&format!("#- main.tf\nresource \"x\" \"hub\" {{}}\n{users}"));
    let mut editor = Editor::start(&disk);
    editor.open("main.tf");
    let mut query = editor.at("main.tf", "hub");
    for (limit, shown, has_more) in [(json!(null), 12, true), (json!(100_000), 96, false)] {
        query["limit"] = limit;
        let graph = editor.request(GRAPH, query.clone());
        assert_eq!(each(&graph, "nodes", "/address").len(), shown);
        assert_eq!(graph["hasMore"], has_more);
    }
}

#[test]
fn a_query_without_a_subject_is_refused_and_an_empty_file_has_no_graph() {
    let disk = Sandbox::new(HARMFUL);
    let mut editor = Editor::start(&disk);
    assert_holds(string(&editor.refusal(GRAPH, json!({})), "/message"), "a root and an address");
    editor.open_text("empty.tf", "# nothing yet\n");
    assert_eq!(graph_at(&mut editor, "empty.tf", "nothing"), Value::Null);
}
