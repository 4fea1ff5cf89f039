//! What is published, where and when.

use crate::editor::{Editor, assert_holds, is_half_typed, string, strings};
use crate::fixture::{ENTRY, HARMFUL, REDUNDANT, within};
use crate::harness::Sandbox;

#[test]
fn an_unopened_file_gets_a_warning_that_stands_alone() {
    let disk = Sandbox::new(HARMFUL);
    let mut editor = Editor::start(&disk);
    let [warning] = &editor.diagnostics_in("main.tf")[..] else { panic!("{:?}", editor.heard) };
    assert_eq!((&warning["severity"], &warning["source"]), (&2.into(), &"hcl-deps".into()));
    assert_holds(string(warning, "/message"), "module.vpc");
    assert_holds(string(warning, "/message"), "\nhelp: ");
    let related = strings(warning["relatedInformation"].as_array().unwrap(), "/location/uri");
    assert!(related.contains(&editor.uri("endpoint/main.tf")));
}

#[test]
fn an_unsaved_edit_shows_in_other_files_until_it_is_discarded() {
    let disk = Sandbox::new(HARMFUL);
    let mut editor = Editor::start(&disk);
    editor.open("endpoint/main.tf");
    editor.replace("endpoint/main.tf", "data.aws_vpc.selected.id", "\"vpc-1\"");
    assert_ne!(editor.diagnostics_in("main.tf")[0]["severity"], 2);
    editor.close("endpoint/main.tf");
    assert_eq!(editor.diagnostics_in("main.tf")[0]["severity"], 2);

    editor.open("main.tf");
    editor.replace("main.tf", ENTRY, "");
    assert!(editor.codes_in("main.tf").is_empty());
    assert!(editor.hints("endpoint/main.tf").is_empty());
}

#[test]
fn only_the_edited_document_and_those_that_changed_are_sent_again() {
    let disk = Sandbox::new(HARMFUL);
    disk.write("other/main.tf", REDUNDANT);
    let mut editor = Editor::start(&disk);
    editor.open("vpc/main.tf");
    editor.settle();
    editor.heard.clear();
    editor.replace("vpc/main.tf", "10.0.0.0", "10.1.0.0");
    editor.settle();
    let [sent] = editor.all("textDocument/publishDiagnostics")[..] else {
        panic!("{:?}", editor.heard)
    };
    assert_eq!((string(sent, "/uri"), &sent["version"]), (&*editor.uri("vpc/main.tf"), &2.into()));
}

#[test]
fn one_cause_in_a_shared_module_is_one_diagnostic() {
    let disk = Sandbox::new(&within("shared", HARMFUL));
    for root in ["a", "b", "c"] {
        disk.write(
            &format!("{root}/main.tf"),
            "module \"shared\" {\n  source = \"../shared\"\n}\n",
        );
    }
    let messages = strings(&Editor::start(&disk).diagnostics_in("shared/main.tf"), "/message");
    assert_eq!(messages.len(), 1);
    assert_holds(&messages[0], "2 other roots (b and c)");
}

#[test]
fn a_redundant_entry_is_shown_as_unnecessary() {
    let disk = Sandbox::new("");
    disk.write("main.tf", REDUNDANT);
    let diagnostics = Editor::start(&disk).diagnostics_in("main.tf");
    assert_eq!(strings(&diagnostics, "/code"), ["redundant-depends-on"]);
    assert_eq!(diagnostics[0]["tags"], serde_json::json!([1]));
}

#[test]
fn a_half_typed_block_leaves_the_other_findings_and_hints_put() {
    let disk = Sandbox::new(HARMFUL);
    let mut editor = Editor::start(&disk);
    let files = ["main.tf", "endpoint/main.tf"];
    files.into_iter().for_each(|name| editor.open(name));
    let shown = |editor: &mut Editor| {
        files.map(|name| {
            let mut diagnostics = editor.diagnostics_in(name);
            diagnostics.retain(|found| !is_half_typed(found));
            (strings(&editor.hints(name), "/label"), strings(&diagnostics, "/message"))
        })
    };
    let before = shown(&mut editor);
    assert_eq!((before[0].0.len(), before[0].1.len(), before[1].0.len()), (1, 1, 1));

    let block = "resource \"terraform_data\" \"new\" {\n  input = [\"${path.module}\", <<EOT\nb\nEOT\n  ]\n}";
    for name in files {
        editor.splice(name, 0..0, "\n\n");
        for (at, typed) in block.char_indices() {
            editor.splice(name, at..at, &typed.to_string());
            assert_eq!(shown(&mut editor), before, "after {:?}", &block[..=at]);
        }
    }
}

#[test]
fn a_baseline_hides_what_it_holds() {
    let disk = Sandbox::new(HARMFUL);
    disk.run("check --write-baseline accepted.json").exits(0);
    disk.write(".hcl-deps.toml", "baseline = \"accepted.json\"\n");
    disk.write("other/main.tf", REDUNDANT);
    let mut editor = Editor::start(&disk);
    assert!(editor.codes_in("main.tf").is_empty());
    assert_eq!(editor.codes_in("other/main.tf"), ["redundant-depends-on"]);
}

#[test]
fn an_unreadable_file_is_named_and_the_rest_is_analysed() {
    let disk = Sandbox::new(HARMFUL);
    disk.write("other/latin.tf", b"locals { a = \"caf\xe9\" }\n");
    let mut editor = Editor::start(&disk);
    assert_holds(string(&editor.diagnostics_in("other/latin.tf")[0], "/message"), "UTF-8");
    assert_eq!(editor.codes_in("main.tf"), ["deferred-read"]);
}

#[test]
fn an_edit_publishes_its_document_and_those_whose_notes_it_moves() {
    let disk = Sandbox::new(HARMFUL);
    disk.write("redundant.tf", REDUNDANT);
    let mut editor = Editor::start(&disk);
    let name = "endpoint/main.tf";
    editor.open(name);
    editor.settle();
    let [edited, pointing] = [name, "main.tf"].map(|name| editor.uri(name));
    let mut published_after = |at: usize, text: &str| {
        editor.heard.clear();
        let at = at.min(editor.text(name).len());
        editor.splice(name, at..at, text);
        editor.settle();
        let published = editor.all("textDocument/publishDiagnostics").into_iter();
        Vec::from_iter(published.map(|params| string(params, "/uri").to_owned()))
    };
    assert_eq!(published_after(usize::MAX, "# below\n"), [&*edited]);
    assert_eq!(published_after(usize::MAX, "locals { renumbers = 1 }\n"), [&*edited]);
    assert_eq!(published_after(0, "# above\n"), [edited, pointing]);
}

#[test]
fn an_edit_among_hundreds_of_roots_reaches_its_own() {
    let disk = Sandbox::new(&within("other", HARMFUL));
    let name = |index: usize| format!("root-{index:03}/main.tf");
    (0..300).for_each(|index| disk.write(&name(index), REDUNDANT));
    let mut editor = Editor::start(&disk);
    editor.settle();
    let files_with_findings = editor.diagnostics.len();
    for (fixed_before, index) in [0, 126, 127, 128, 299].into_iter().enumerate() {
        editor.open(&name(index));
        assert_eq!(editor.codes_in(&name(index)), ["redundant-depends-on"]);
        editor.replace(&name(index), "terraform_data.a.id", "1");
        assert!(editor.codes_in(&name(index)).is_empty());
        assert_eq!(editor.diagnostics.len(), files_with_findings - fixed_before - 1);
    }
}

#[test]
fn a_source_that_leads_back_is_no_cycle_until_it_is_saved() {
    for (name, source) in [("main.tf", "./"), ("vpc/main.tf", "../")] {
        let disk = Sandbox::new(&HARMFUL.replace(ENTRY, ""));
        let mut editor = Editor::start(&disk);
        let severities = |editor: &mut Editor| {
            editor.settle();
            let all = editor.diagnostics.values().flatten();
            let cycles = all.filter(|found| found["code"] == "dependency-cycle");
            Vec::from_iter(cycles.map(|found| found["severity"].clone()))
        };
        editor.open(name);
        editor.splice(name, 0..0, &format!("module \"new\" {{\n  source = \"{source}\"\n}}\n"));
        assert!(severities(&mut editor).is_empty());
        disk.write(name, editor.text(name));
        editor.report_on_disk(&[name]);
        assert_eq!(severities(&mut editor), [1]);
        editor.splice(name, 0..0, "# typed\n");
        assert_eq!(severities(&mut editor), [1]);
    }
}

/// Editors list related information under the file's bare name, and most are `main.tf`.
#[test]
fn every_related_line_of_the_recorded_cases_names_a_block() {
    let disk = Sandbox::new("");
    let cases = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    disk.lay(&cases);
    let mut editor = Editor::start(&disk);
    editor.settle();
    let all = editor.diagnostics.values().flatten();
    let related = all.flat_map(|found| found["relatedInformation"].as_array()).flatten();
    let messages = Vec::from_iter(related.map(|line| string(line, "/message")));
    let is_address = |word: &str| word.trim_end_matches('.').contains('.');
    let nameless = Vec::from_iter(messages.iter().filter(|text| !text.split(' ').any(is_address)));
    assert!(messages.len() > 100 && nameless.is_empty(), "{nameless:#?}");
}
