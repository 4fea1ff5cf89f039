//! Text that is being typed keeps the last result, and text that is saved tells the truth.

use serde_json::{Value, json};

use crate::editor::{Editor, assert_holds, capable, is_half_typed, string, strings};
use crate::fixture::{ENTRY, HARMFUL};
use crate::harness::Sandbox;
use crate::impact::{committed, impacts};

const VPC: &str = "vpc/main.tf";

fn start(disk: &Sandbox) -> Editor {
    let mut capabilities = capable();
    capabilities["experimental"] = json!({"hclDepsStatus": true});
    Editor::with(disk, json!({"capabilities": capabilities}))
}

fn status(editor: &mut Editor) -> Value {
    impacts(editor, "main.tf");
    editor.all("hcl-deps/status").pop().unwrap().clone()
}

fn all_messages(editor: &mut Editor) -> Vec<String> {
    impacts(editor, "main.tf");
    let all = editor.diagnostics.values().flatten().filter(|it| !is_half_typed(it));
    strings(&Vec::from_iter(all.cloned()), "/message")
}

#[test]
fn no_key_of_an_entry_or_a_source_shows_anything_new() {
    let disk = committed(&HARMFUL.replace(ENTRY, "  depends_on = []\n"));
    let mut editor = start(&disk);
    editor.open("main.tf");
    let before = all_messages(&mut editor);
    let source = editor.text("main.tf").find("./endpoint").unwrap();
    editor.splice("main.tf", source..source + "./endpoint".len(), "");
    let entry = editor.text("main.tf").find("[]").unwrap() + 1 + "./endpoint".len();
    for (start, text) in [(source, "./endpoint"), (entry, "module.vpc")] {
        for (at, key) in text.char_indices() {
            assert_eq!(all_messages(&mut editor), before, "{}", &text[..at]);
            editor.splice("main.tf", start + at..start + at, &key.to_string());
        }
    }
    assert_eq!(editor.codes_in("main.tf"), ["deferred-read"]);
}

#[test]
fn marks_follow_their_lines_and_a_pasted_copy_replaces_nothing() {
    let disk = committed(HARMFUL);
    let mut editor = start(&disk);
    editor.open("main.tf");
    let (before, text) = (all_messages(&mut editor), editor.text("main.tf").to_owned());
    editor.splice("main.tf", 0..0, "# é\nmodule \"vpc\" {\n  source = \"./endpoint\"\n}\n");
    assert_eq!(all_messages(&mut editor), before);
    let warning = editor.diagnostics_in("main.tf").pop().unwrap();
    assert_eq!(editor.slice("main.tf", &warning["range"]), ENTRY.trim());
    assert_eq!(
        status(&mut editor)["halfTyped"],
        "main.tf is half typed: module.vpc is declared twice"
    );
    assert_eq!(editor.actions("main.tf", "depends_on", &[]), Vec::<Value>::new());

    editor.splice("main.tf", 0..editor.text("main.tf").len(), &text);
    assert_eq!(status(&mut editor)["halfTyped"], Value::Null);
}

#[test]
fn a_saved_error_says_that_the_plan_fails() {
    let moved = "moved {\n  from = aws_vpc.this\n  to   = aws_vpc.other\n}\n";
    for (typed, reason) in [("locals { a = var.nmae }\n", "var.nmae"), (moved, "moved block")] {
        let disk = committed(&HARMFUL.replace(ENTRY, ""));
        let mut editor = start(&disk);
        editor.open(VPC);
        editor.splice(VPC, 0..0, typed);
        assert_holds(string(&status(&mut editor), "/halfTyped"), reason);
        assert_eq!(impacts(&mut editor, VPC).len(), 0);
        editor.save(&disk, VPC);
        let message = strings(&impacts(&mut editor, VPC), "/message").concat();
        assert!(
            message.starts_with("this edit fails the plan") && message.contains(reason),
            "{message}"
        );
        let status = status(&mut editor);
        assert!(status["warnings"] != 0 && status["halfTyped"].is_null(), "{status}");
    }
}

#[test]
fn a_saved_syntax_error_is_an_error() {
    let disk = Sandbox::new("#- main.tf\nlocals {}\n");
    let mut editor = start(&disk);
    editor.open("main.tf");
    editor.replace("main.tf", "}", "");
    assert_eq!(editor.diagnostics_in("main.tf")[0]["severity"], 4);
    editor.save(&disk, "main.tf");
    assert_eq!(editor.diagnostics_in("main.tf")[0]["severity"], 1);
}

#[test]
fn an_edit_to_another_file_may_finish_a_text() {
    let disk = Sandbox::new("#- main.tf\nlocals { a = 1 }\n#- variables.tf\n");
    let mut editor = start(&disk);
    ["main.tf", "variables.tf"].iter().for_each(|it| editor.open(it));
    editor.replace("main.tf", "1", "var.size");
    assert_eq!(editor.codes_in("main.tf"), ["half-typed"]);
    editor.splice("variables.tf", 0..0, "variable \"size\" {}\n");
    assert_eq!(editor.codes_in("main.tf"), [""; 0]);
    editor.replace("variables.tf", "size", "siz");
    assert_eq!(editor.codes_in("variables.tf"), ["half-typed"]);
}

#[test]
fn the_tab_of_a_file_that_was_renamed_before_the_start_hides_nothing() {
    for name in ["root.tf", "root.tofu"] {
        let disk = Sandbox::new(HARMFUL);
        let text = disk.read("main.tf");
        std::fs::rename(disk.path("main.tf"), disk.path(name)).unwrap();
        let mut editor = start(&disk);
        editor.open_text("main.tf", &text);
        assert_eq!(editor.codes_in(name), ["deferred-read"]);
        assert_eq!(editor.codes_in("main.tf"), ["half-typed"]);
    }
}

#[test]
fn a_change_that_is_not_newer_is_dropped() {
    let disk = Sandbox::new(HARMFUL);
    let mut editor = start(&disk);
    let (uri, start) = (editor.uri("main.tf"), json!({"line": 0, "character": 0}));
    let document =
        json!({"uri": uri, "languageId": "x", "version": 197, "text": disk.read("main.tf")});
    editor.notify("textDocument/didOpen", json!({"textDocument": document}));
    for version in [196, 197] {
        let changes = json!([{"range": {"start": start, "end": start}, "text": "{"}]);
        let document = json!({"uri": uri, "version": version});
        editor.notify(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": changes}),
        );
    }
    assert_eq!(editor.codes_in("main.tf"), ["deferred-read"]);
}

#[test]
fn the_warning_on_an_edit_offers_the_fix_from_the_other_file() {
    let disk = committed(HARMFUL);
    let mut editor = start(&disk);
    editor.open(VPC);
    editor.replace(VPC, "Name = \"main\"", "Name = \"main\", Team = 1");
    assert_eq!(impacts(&mut editor, VPC).len(), 1);
    let action = editor.actions(VPC, "Team", &["quickfix"]).remove(0);
    assert!(string(&action, "/title").starts_with("At main.tf:"), "{action}");
    editor.choose(&action);
    assert_eq!(impacts(&mut editor, VPC).len(), 0);
}

#[test]
fn the_second_step_of_a_gate_waits_until_the_first_is_saved_and_committed() {
    let disk = committed(HARMFUL);
    let mut editor = start(&disk);
    editor.open("main.tf");
    let offered = |editor: &mut Editor, title: &str| {
        impacts(editor, "main.tf");
        let mut all = editor.actions("main.tf", "depends_on", &[]).into_iter();
        all.find(|it| string(it, "/title").starts_with(title)).unwrap()
    };
    let first = offered(&mut editor, "Add a gate");
    editor.choose(&first);
    let reason = |editor: &mut Editor| {
        offered(editor, "Wait only for the gate")["disabled"]["reason"].to_string()
    };
    assert_holds(&reason(&mut editor), "save endpoint/main.tf");
    Vec::from_iter(editor.buffers.keys().cloned()).iter().for_each(|it| editor.save(&disk, it));
    assert_holds(&reason(&mut editor), "the next plan would still create");
    crate::git::commit(&disk.path(""));
    editor.save(&disk, "main.tf");
    assert_eq!(reason(&mut editor), "null");
}
