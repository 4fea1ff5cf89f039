//! Coverage in the status, and the action that downloads modules.

use serde_json::{Value, json};

use crate::client::Client;
use crate::editor::{Editor, capable, strings};
use crate::harness::Sandbox;
use crate::stand_in_engine::{CALL, install};

const TITLE: &str = "Download missing modules";

fn start(disk: &Sandbox, options: Value) -> Editor {
    let mut capabilities = capable();
    capabilities["experimental"] = json!({"hclDepsStatus": true});
    let client = Client::of(disk.command("server").env("PATH", install(disk, "terraform")));
    let params = json!({"capabilities": capabilities, "initializationOptions": options});
    let mut editor = Editor::of(client, disk.path(""), params);
    editor.open("main.tf");
    editor
}

fn status(editor: &mut Editor) -> Value {
    editor.settle();
    editor.all("hcl-deps/status").pop().unwrap().clone()
}

fn get_modules() -> Value {
    json!({"command": "hcl-deps.getModules"})
}

#[test]
fn the_action_downloads_and_the_status_follows() {
    let disk = Sandbox::new(&format!("#- main.tf\n{CALL}"));
    let mut editor = start(&disk, json!({"trusted": true}));
    let before = status(&mut editor);
    assert_eq!(before["coverage"], "Analysed 0 of 1 module call.");
    assert_eq!((&before["hasGaps"], &before["downloadable"]), (&json!(true), &json!(1)));

    let action = editor.actions("main.tf", "depends_on", &[]).remove(0);
    assert_eq!(action["title"], TITLE);
    assert!(!disk.path("ran").exists());
    editor.request("workspace/executeCommand", action["command"].clone());
    editor.wait_until(|client| !client.messages().is_empty());
    assert_eq!(editor.messages(), ["Downloaded the modules of 1 root."]);
    assert_eq!(editor.codes_in("main.tf"), ["deferred-read"]);
    assert_eq!(status(&mut editor)["hasGaps"], false);

    editor.replace("main.tf", "1.0.0", "2.0.0");
    assert_eq!(status(&mut editor)["callsAnalysed"], 0);
    editor.request("workspace/executeCommand", get_modules());
    editor.wait_until(|client| client.messages().len() > 1);
    assert!(editor.messages()[1].starts_with("Nothing was downloaded. Save main.tf first"));
    editor.replace("main.tf", "2.0.0", "1.0.0");
    disk.write("terragrunt.hcl.json", "");
    editor.report_on_disk(&["terragrunt.hcl.json"]);
    let sentence = "Analysed 1 of 1 module call; passed over 1 Terragrunt unit.";
    assert_eq!(status(&mut editor)["coverage"], sentence);
}

#[test]
fn a_failure_is_told_with_the_engines_reason() {
    let disk = Sandbox::new(&format!("#- main.tf\n{CALL}#- refuse\n"));
    let mut editor = start(&disk, json!({"trusted": true}));
    editor.request("workspace/executeCommand", get_modules());
    editor.wait_until(|client| !client.messages().is_empty());
    let message = editor.messages()[0];
    assert!(message.starts_with("Failed in 1 of 1 root"), "{message}");
    assert!(message.ends_with("Error: Failed to download module"), "{message}");
}

#[test]
fn later_settings_cannot_grant_trust() {
    let disk = Sandbox::new(&format!("#- main.tf\n{CALL}"));
    let mut editor = start(&disk, json!({}));
    let settings = json!({"settings": {"hcl-deps": {"trusted": true}}});
    editor.notify("workspace/didChangeConfiguration", settings);
    let titles = strings(&editor.actions("main.tf", "depends_on", &[]), "/title");
    assert!(!titles.is_empty() && !titles.contains(&TITLE.to_owned()), "{titles:?}");
    let refusal = editor.refusal("workspace/executeCommand", get_modules());
    assert!(refusal.to_string().contains("trusted workspace"), "{refusal}");
    assert!(!disk.path("ran").exists());
}
