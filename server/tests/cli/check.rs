//! `check`: statuses, paths and the JSON contract.

use serde_json::json;

use crate::harness::{HARMFUL, Run, Sandbox};

#[test]
fn json_follows_the_contract() {
    let json = Sandbox::harmful(&["."]).run("check . --format json").exits(1).json();
    let finding = &json["findings"][0];
    let range = json!({"start": {"line": 4, "column": 3}, "end": {"line": 4, "column": 35}});
    for (key, value) in [
        ("code", json!("deferred-read")),
        ("severity", json!("warning")),
        ("address", json!("data.terraform_remote_state.lookup")),
        ("root", json!(".")),
        ("file", json!("main.tf")),
        ("range", range),
        ("replaces", json!([{"address": "terraform_data.down", "argument": "triggers_replace"}])),
    ] {
        assert_eq!(finding[key], value, "{key}");
    }
    assert!(["message", "label", "help"].iter().all(|key| finding[key].is_string()));
    assert_eq!(finding["related"][0]["range"]["start"]["line"], 9);
}

#[test]
fn columns_count_characters() {
    let sandbox = Sandbox::new(&format!(
        "#- main.tf\n{}",
        HARMFUL.replace("  depends_on", "/* é😀 */\tdepends_on")
    ));
    let json = sandbox.run("check --format json").json();
    assert_eq!(json["findings"][0]["range"]["start"], json!({"line": 4, "column": 10}));
}

#[test]
fn fail_on_moves_the_exit_status() {
    let sandbox = Sandbox::harmful(&["."]);
    for (threshold, status) in [("hint", 1), ("warning", 1), ("error", 0), ("never", 0)] {
        sandbox.run(&format!("check --fail-on {threshold}")).exits(status);
    }
}

#[test]
fn a_wrong_call_or_path_exits_with_2() {
    let sandbox = Sandbox::new("#- empty/README.md\n#- app/main.tf\n");
    sandbox.run("check app nowhere").exits(2).complains("error: nowhere: cannot be read");
    sandbox
        .run("check empty")
        .exits(2)
        .complains("found no .tf, .tf.json, .tofu or .tofu.json file in `empty`");
    sandbox.run("check empty/README.md").exits(2).complains("empty/README.md: is not a .tf");
    sandbox.run("check --format dot").exits(2).complains("has no format dot");
    sandbox.run("check --engine-version new").exits(2).complains("`new` is not a version");
    sandbox.run("").exits(2).complains("Usage");
    sandbox.run("check app").exits(0).prints("Checked 1 root (1 file): no findings.");
}

#[test]
fn paths_open_from_the_current_directory() {
    let sandbox = Sandbox::harmful(&["a/app", "b"]);
    let files = |run: Run| run.fields("deferred-read", "file");
    assert_eq!(files(sandbox.run("check a --format json")), ["a/app/main.tf"]);
    assert_eq!(sandbox.run("check a --format json").fields("deferred-read", "root"), ["a/app"]);
    assert_eq!(files(sandbox.run_in("b", "check ../a --format json")), ["../a/app/main.tf"]);

    let mut absolute = sandbox.command("check --format json");
    absolute.current_dir(sandbox.path("b")).arg(sandbox.path(""));
    let elsewhere = hcl_deps_config::project::portable(&sandbox.path("a/app/main.tf"));
    assert_eq!(files(Run::of(&mut absolute)), [&elsewhere, "main.tf"]);
}

#[test]
fn shared_flags_go_before_or_after_the_subcommand() {
    let sandbox = Sandbox::harmful(&["."]);
    let after = sandbox.run("check --format json --engine tofu --engine-version 1.9.0").json();
    assert_eq!(
        sandbox.run("--format json --engine tofu --engine-version 1.9.0 check").json(),
        after
    );
}
