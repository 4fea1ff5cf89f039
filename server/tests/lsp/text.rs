//! Positions and edits in every encoding, with every kind of line end.

use serde_json::{Value, json};

use crate::editor::{Editor, capable};
use crate::fixture::{ENTRY, HARMFUL};
use crate::harness::Sandbox;

pub fn counting_in(encoding: &str) -> Value {
    let mut capabilities = capable();
    capabilities["general"] = json!({"positionEncodings": [encoding, "utf-16"]});
    json!({"capabilities": capabilities})
}

#[track_caller]
fn assert_warns_at_the_entry(editor: &mut Editor) {
    let diagnostics = editor.diagnostics_in("main.tf");
    assert_eq!(diagnostics.len(), 1, "{diagnostics:?}");
    assert_eq!(editor.slice("main.tf", &diagnostics[0]["range"]), ENTRY.trim());
}

fn range(start: (u32, u32), end: (u32, u32)) -> Value {
    let [start, end] =
        [start, end].map(|(line, column)| json!({"line": line, "character": column}));
    json!({"start": start, "end": end})
}

#[test]
fn columns_count_in_the_agreed_encoding() {
    for (encoding, column) in [("utf-8", 15), ("utf-16", 12), ("utf-32", 11), ("ebcdic", 12)] {
        let disk = Sandbox::new(HARMFUL);
        let mut editor = Editor::with(&disk, counting_in(encoding));
        editor.open("main.tf");
        editor.replace("main.tf", "depends_on", "/* é😀 */ depends");
        editor.replace("main.tf", "depends", "depends_on");
        assert_warns_at_the_entry(&mut editor);
        assert_eq!(editor.diagnostics_in("main.tf")[0]["range"]["start"]["character"], column);
    }
}

#[test]
fn only_the_protocols_line_ends_begin_a_line() {
    let disk = Sandbox::new(HARMFUL);
    let mut editor = Editor::start(&disk);
    let comment = "/* a\u{b}b\u{c}c\u{85}d\u{2028}e\u{2029}f\rg */\r\n";
    editor
        .open_text("main.tf", &(comment.to_owned() + &disk.read("main.tf").replace('\n', "\r\n")));
    editor.replace("main.tf", "depends_on", "# depends_on");
    assert!(editor.codes_in("main.tf").is_empty());
    editor.replace("main.tf", "# depends_on", "depends_on");
    assert_warns_at_the_entry(&mut editor);
}

#[test]
fn a_byte_order_mark_counts_only_where_the_client_holds_it() {
    let source = "data \"aws_vpc\" \"selected\" {}\n";
    for (encoding, width) in [("utf-8", 3), ("utf-16", 1)] {
        let disk = Sandbox::new(HARMFUL);
        disk.write("endpoint/main.tf", format!("\u{feff}{source}"));
        let mut editor = Editor::with(&disk, counting_in(encoding));
        let column = |editor: &mut Editor| {
            editor.hints("endpoint/main.tf")[0]["position"]["character"].as_u64().unwrap()
        };
        let unmarked = column(&mut editor);
        editor.open_text("endpoint/main.tf", &disk.read("endpoint/main.tf"));
        assert_eq!(column(&mut editor), unmarked + width);
        editor.replace("endpoint/main.tf", "selected", "s");
        assert_eq!(column(&mut editor), unmarked + width - 7);
        assert!(editor.codes_in("endpoint/main.tf").is_empty());
    }
}

#[test]
fn edits_out_of_range_are_clamped() {
    let disk = Sandbox::new(HARMFUL);
    let mut editor = Editor::start(&disk);
    editor.open_text("main.tf", "# 😀\r\n");
    let text = disk.read("main.tf");
    let changes = json!([
        {"range": range((900, 900), (901, 0)), "text": text},
        {"range": range((0, 900), (0, 901)), "text": " before the line end"},
        {"range": range((0, 3), (0, 3)), "text": "inside a character "},
        {"range": range((0, 2), (0, 1)), "text": " backwards "},
    ]);
    editor.change("main.tf", changes);
    editor.buffers.get_mut("main.tf").unwrap().text = format!("#\n{text}");
    assert_warns_at_the_entry(&mut editor);
}

#[test]
fn a_change_without_a_range_replaces_the_text() {
    let disk = Sandbox::new(HARMFUL);
    let mut editor = Editor::start(&disk);
    editor.open("main.tf");
    editor.change("main.tf", json!([{"text": disk.read("main.tf").replace(ENTRY, "")}]));
    assert!(editor.codes_in("main.tf").is_empty());
}

#[test]
fn requests_out_of_range_or_about_unknown_files_are_answered() {
    let disk = Sandbox::new(HARMFUL);
    let mut editor = Editor::start(&disk);
    let far = range((u32::MAX, u32::MAX), (500, 0));
    for uri in [editor.uri("main.tf"), editor.uri("gone.tf"), "untitled:1".into()] {
        let params = json!({
            "textDocument": {"uri": uri},
            "position": far["start"],
            "range": far,
            "context": {"diagnostics": []},
        });
        for method in ["hover", "prepareCallHierarchy", "inlayHint", "codeAction"] {
            let answer = editor.request(&format!("textDocument/{method}"), params.clone());
            assert!(answer.is_null() || answer == json!([]), "{method}: {answer}");
        }
    }
}
