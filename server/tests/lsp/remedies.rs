//! Proven fixes and choices as code actions, and the search for other callers behind them.

use serde_json::{Value, json};

use crate::editor::{Editor, assert_holds, capable, string, strings};
use crate::fixture::{HARMFUL, within};
use crate::harness::Sandbox;

/// Nothing shows what the script makes, so there are only choices.
const SCRIPTED: &str = r#"
#- main.tf
resource "terraform_data" "script" {
  provisioner "local-exec" {
    command = "./prepare.sh"
  }
}

module "app" {
  source     = "./app"
  depends_on = [terraform_data.script]
}
#- app/main.tf
data "local_file" "settings" {
  filename = "settings.json"
}

resource "terraform_data" "app" {
  triggers_replace = data.local_file.settings.content
}
"#;

const OTHER_CALLER: &str = "module \"endpoint\" {\n  source = \"../live/endpoint\"\n}\n";

fn fixes(editor: &mut Editor) -> Vec<Value> {
    let actions = editor.actions("main.tf", "depends_on", &["quickfix"]).into_iter();
    actions.filter(|action| action["command"]["command"] == "hcl-deps.reportAction").collect()
}

fn listed(disk: &Sandbox) -> Vec<Value> {
    let json = disk.run("fix --list --rule deferred-read --format json").json();
    json["remedies"].as_array().unwrap().clone()
}

fn opened(mut editor: Editor) -> Editor {
    editor.open("main.tf");
    editor
}

#[test]
fn the_menu_has_the_titles_of_the_list_and_prefers_only_a_proven_fix() {
    for (fixture, preferred) in [(HARMFUL, 1), (SCRIPTED, 0)] {
        let disk = Sandbox::new(fixture);
        let actions = fixes(&mut opened(Editor::start(&disk)));
        assert!(actions.len() > 1);
        assert_eq!(strings(&actions, "/title"), strings(&listed(&disk), "/title"));
        assert_eq!(actions.iter().filter(|each| each["isPreferred"] == true).count(), preferred);
    }
}

#[test]
fn the_message_starts_with_what_a_choice_assumes_or_with_the_apply_after_a_gate() {
    let disk = Sandbox::new(SCRIPTED);
    let message_after = |form: &str| {
        let remedy = listed(&disk).into_iter().find(|remedy| remedy["form"] == form).unwrap();
        let mut editor = opened(Editor::start(&disk));
        let action = fixes(&mut editor).into_iter().find(|each| each["title"] == remedy["title"]);
        editor.choose(&action.unwrap());
        (editor.messages()[0].to_owned(), remedy)
    };
    let (message, remedy) = message_after("read-at-plan");
    assert!(message.starts_with(&format!("Assumes: {}", string(&remedy, "/assumes"))), "{message}");
    let (message, remedy) = message_after("gate");
    assert!(message.starts_with(string(&remedy, "/effects/0")), "{message}");
    assert_holds(&string(&remedy, "/effects/0").to_lowercase(), "apply");
}

#[test]
fn an_editor_with_only_a_status_line_gets_a_whole_sentence_that_fits_there() {
    let mut capabilities = capable();
    capabilities["window"] = json!({});
    let mut messages = Vec::new();
    for disk in [HARMFUL, SCRIPTED].map(Sandbox::new) {
        for index in 0..listed(&disk).len() {
            let mut editor = opened(Editor::with(&disk, json!({"capabilities": capabilities})));
            let action = fixes(&mut editor).remove(index);
            editor.choose(&action);
            let [message] = editor.messages()[..] else { panic!("{:?}", editor.messages()) };
            assert!(message.len() <= 80 && message.ends_with(". More in the log."), "{message}");
            messages.push(message.to_owned());
        }
    }
    assert!(messages.iter().any(|text| text.starts_with("Step 1 of 2: apply")), "{messages:?}");
    assert!(messages.iter().any(|text| text.contains("assumes")), "{messages:?}");
}

#[test]
fn vs_code_gets_the_whole_message_with_a_button_that_unfolds_it() {
    let (disk, mut capabilities) = (Sandbox::new(HARMFUL), capable());
    capabilities["experimental"] = json!({"hclDepsGraph": true});
    let mut editor = opened(Editor::with(&disk, json!({"capabilities": capabilities})));
    editor.is_mute = true;
    let action = fixes(&mut editor).remove(0);
    editor.choose(&action);
    editor.wait_until(|client| !client.all("window/showMessageRequest").is_empty());
    let shown = editor.all("window/showMessageRequest")[0];
    let effects: Vec<String> = serde_json::from_value(listed(&disk)[0]["effects"].take()).unwrap();
    assert_eq!(shown["message"], effects.join(" "));
    assert_eq!(shown["actions"], json!([{"title": "OK"}]));
}

#[test]
fn an_action_says_why_no_fix_is_proven() {
    let question = |editor: &mut Editor| {
        let mut actions = editor.actions("main.tf", "depends_on", &[]).into_iter();
        actions.find(|action| string(action, "/title").starts_with("Why"))
    };
    let (proven, scripted) = (Sandbox::new(HARMFUL), Sandbox::new(SCRIPTED));
    assert_eq!(question(&mut opened(Editor::start(&proven))), None);
    let mut editor = opened(Editor::start(&scripted));
    let action = question(&mut editor).unwrap();
    assert_eq!(action["title"], "Why is no fix proven?");
    editor.choose(&action);
    let list = scripted.run("fix --list");
    assert_holds(editor.messages()[0], list.after("    value")[0]);
}

#[test]
fn an_edit_over_several_files_is_annotated_and_only_a_choice_needs_confirmation() {
    let mut capabilities = capable();
    capabilities["workspace"]["workspaceEdit"]["changeAnnotationSupport"] = json!({});
    for (fixture, is_choice) in [(HARMFUL, false), (SCRIPTED, true)] {
        let disk = Sandbox::new(fixture);
        let remedy = listed(&disk).remove(0);
        let edit_in = |editor| {
            let mut editor = opened(editor);
            let action = fixes(&mut editor).remove(0);
            editor.choose(&action)["edit"].take()
        };
        assert_eq!(edit_in(Editor::start(&disk)).get("changeAnnotations"), None);

        let edit = edit_in(Editor::with(&disk, json!({"capabilities": capabilities})));
        let id = string(&edit, "/documentChanges/1/edits/0/annotationId");
        let annotation = &edit["changeAnnotations"][id];
        assert_eq!(annotation["label"], remedy["title"]);
        assert_eq!(annotation["description"], remedy["assumes"]);
        assert_eq!(annotation["needsConfirmation"], is_choice);
    }
}

#[test]
fn the_menu_keeps_its_search_for_callers_but_an_edit_searches_afresh() {
    let disk = Sandbox::new(&within("live", HARMFUL));
    disk.write(".git/HEAD", "");
    disk.write("staging/main.tf", "");
    let mut editor = opened(Editor::at_path(disk.path("live"), json!({})));
    let alone = strings(&fixes(&mut editor), "/title");

    disk.write("staging/main.tf", OTHER_CALLER);
    editor.replace("main.tf", "module", "# typed\nmodule");
    let cached = fixes(&mut editor);
    assert_eq!(strings(&cached, "/title"), alone);

    // The best fix would delete the lookup, which the new caller needs.
    assert_eq!(editor.choose(&cached[0]).get("edit"), None);
    assert_holds(editor.messages()[0], "Not applied");
    let with_caller = fixes(&mut editor);
    assert!(!strings(&with_caller, "/title").contains(&alone[0]));
    editor.choose(&with_caller[0]);
    assert!(editor.text("main.tf").starts_with("# typed\n"));
    assert_holds(editor.text("endpoint/main.tf"), "data \"aws_vpc\"");
    assert_eq!(editor.codes_in("main.tf"), [""; 0]);
}

#[test]
fn hints_do_not_wait_for_fixes_to_be_verified() {
    let disk = Sandbox::new(HARMFUL);
    let blocks = (0..1400).map(|n| format!("resource \"terraform_data\" \"r{n}\" {{}}\n"));
    disk.write("endpoint/many.tf", String::from_iter(blocks));
    let mut editor = opened(Editor::start(&disk));
    editor.settle();
    let request = editor.actions_request("main.tf", "depends_on", &[]);
    let asked = [(); 6].map(|()| editor.ask("textDocument/codeAction", request.clone()));
    assert!(!editor.hints("main.tf").is_empty());
    assert!(!asked.iter().any(|&id| editor.has_response(id)));
    assert_eq!(editor.response(asked[5])["result"][0]["isPreferred"], true);
}
