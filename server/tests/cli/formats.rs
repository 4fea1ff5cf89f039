//! What `check` prints for people and for CI.

use serde_json::json;

use crate::harness::{HARMFUL, Sandbox};

/// A root with an `info` finding and nothing worse.
fn harmless() -> &'static str {
    &HARMFUL[..HARMFUL.find("\nresource \"terraform_data\" \"down\"").unwrap()]
}

#[test]
fn an_excerpt_tells_the_cause_the_harm_and_the_remedy() {
    let run = Sandbox::harmful(&["."]).run("check").exits(1);
    assert!(run.stdout.starts_with("warning[deferred-read]: any change to terraform_data.up"));
    assert!(run.stdout.ends_with("\nChecked 1 root (1 file): 1 warning.\n"));
    run.prints(" --> main.tf:4:3\n")
        .prints(
            "4 |   depends_on = [terraform_data.up]\n  |   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ defers",
        )
        .prints("9 |   triggers_replace = data.terraform_remote_state.lookup.outputs\n  |   ---")
        .prints("= help: ");
}

#[test]
fn a_shared_module_is_told_once() {
    let sandbox = Sandbox::harmful(&["shared"]);
    let call = |name| format!("module \"{name}\" {{\n  source = \"../shared\"\n}}\n");
    sandbox.write("a/main.tf", call("one") + &call("two"));
    ["b", "c"].iter().for_each(|root| sandbox.write(&format!("{root}/main.tf"), call("one")));
    for format in ["text", "concise", "github", "sarif"] {
        let run = sandbox.run(&format!("check --format {format}"));
        assert_eq!(
            run.stdout.matches("any change to terraform_data.up").count(),
            1,
            "{}",
            run.stdout
        );
        run.prints("in the root `a`; also in 1 other call (module.two.data.")
            .prints("2 other roots (b and c)");
    }
    assert_eq!(
        sandbox.run("check --format json").fields("deferred-read", "root"),
        ["a", "a", "b", "c"]
    );
}

#[test]
fn copies_are_told_once_unless_all_are_asked_for() {
    let sandbox = Sandbox::harmful(&["a", "b", "c"]);
    sandbox.write("c/main.tf", format!("# moved down\n{HARMFUL}"));
    sandbox.write("d/main.tf", HARMFUL.replace("lookup", "other"));
    let run =
        sandbox.run("check").prints("the same in 2 other places: b/main.tf:4 and c/main.tf:5");
    assert_eq!(run.prints("4 warnings").stdout.matches("warning[").count(), 2);
    assert_eq!(sandbox.run("check --all").stdout.matches("warning[").count(), 4);
}

#[test]
fn quieter_findings_are_counted_once_they_would_bury_the_warnings() {
    let sandbox = Sandbox::harmful(&["z"]);
    let add = |n| {
        sandbox.write(&format!("quiet{n}/main.tf"), harmless().replace("lookup", &format!("l{n}")))
    };
    let infos = |line| sandbox.run(line).stdout.matches("info[").count();
    (0..3).for_each(add);
    assert_eq!(infos("check"), 3);
    (3..12).for_each(add);
    assert_eq!(infos("check"), 0);
    sandbox
        .run("check")
        .prints("Not shown (--all shows them): 12 deferred-read.")
        .prints("1 warning, 12 info.");
    assert_eq!(
        ["check --all", "check --fail-on info", "check --format concise"].map(infos),
        [12; 3]
    );
}

#[test]
fn concise_gives_one_line_for_each_place() {
    let run = Sandbox::harmful(&["a", "b"]).run("check --format concise").exits(1);
    let starts: Vec<&str> = run.stdout.lines().map(|line| &line[..14]).collect();
    assert_eq!(starts, ["a/main.tf:4:3:", "b/main.tf:4:3:", "Checked 2 root"]);
}

#[cfg(unix)]
#[test]
fn github_annotations_escape_names() {
    let run = Sandbox::harmful(&["a,b:100%\n::error::x"]).run("check --format github").exits(1);
    let place =
        "file=a%2Cb%3A100%25%0A%3A%3Aerror%3A%3Ax/main.tf,line=4,endLine=4,col=3,endColumn=35";
    assert!(
        run.stdout.starts_with(&format!("::warning {place},title=hcl-deps (deferred-read)::any"))
    );
    assert_eq!(run.prints("%0Ahelp: ").stdout.lines().count(), 1);
}

#[test]
fn github_annotations_fold_copies_unless_all_are_asked_for() {
    let sandbox = Sandbox::harmful(&["a", "b", "c"]);
    let folded = (sandbox.run("check --format github").exits(1))
        .prints("%0Anote: the same in 2 other places: b/main.tf:4 and c/main.tf:4");
    assert_eq!(folded.after("::warning file=").len(), 1);
    let each = sandbox.run("check --format github --all").exits(1);
    assert_eq!(each.after("::warning file=").len(), 3);
    assert!(!each.stdout.contains("the same in"));
}

#[test]
fn sarif_links_results_to_rules_and_encoded_paths() {
    let sandbox = Sandbox::harmful(&["my café"]);
    let log = sandbox.run("check --format sarif").exits(1).json();
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    assert_eq!((&log["version"], &result["level"]), (&json!("2.1.0"), &json!("warning")));
    let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
    assert_eq!([&rule["id"], &result["ruleId"]], ["deferred-read"; 2]);
    let region = json!({"startLine": 4, "startColumn": 3, "endLine": 4, "endColumn": 35});
    let place = json!({"artifactLocation": {"uri": "my%20caf%C3%A9/main.tf"}, "region": region});
    assert_eq!(result["locations"][0]["physicalLocation"], place);

    sandbox.write("my café/main.tf", format!("\n\n{HARMFUL}"));
    let moved = sandbox.run("check --format sarif").json();
    assert_eq!(
        moved["runs"][0]["results"][0]["partialFingerprints"],
        result["partialFingerprints"]
    );
}

#[test]
fn sarif_keeps_the_worst_results_that_github_takes() {
    let sandbox = Sandbox::harmful(&["z"]);
    let call = |n| format!("module \"m{n}\" {{ source = \"a/b/c\" }}\n");
    (0..25).for_each(|it| {
        sandbox.write(&format!("a{it}/main.tf"), String::from_iter((0..1001).map(call)))
    });
    let printed =
        sandbox.run("check --all --format sarif").complains("results, so the mildest").json();
    let run = &printed["runs"][0];
    assert_eq!(
        (run["results"].as_array().unwrap().len(), &run["results"][0]["level"]),
        (25_000, &json!("warning"))
    );
    assert_eq!(run["invocations"][0]["toolExecutionNotifications"][0]["level"], "warning");
}

#[test]
fn a_long_line_is_quoted_around_each_mark_with_its_true_column() {
    let padding = "é😀".repeat(2000);
    let text = format!(
        r#"{{"resource": {{"terraform_data": {{"up": {{"input": "{padding}"}}, "down": {{
            "triggers_replace": "${{data.local_file.d.id}}{padding}"}}}}}}, "data": {{"local_file": {{
            "d": {{"filename": "{padding}", "depends_on": ["terraform_data.up"], "//": "{padding}"}}}}}}}}"#
    )
    .replace('\n', "");
    let sandbox = Sandbox::new("");
    sandbox.write("main.tf.json", &text);
    let column = |key| text[..text.find(key).unwrap()].chars().count() + 1;
    let (cause, harm) = (column("\"depends_on"), column("\"triggers_replace"));

    let run = (sandbox.run("check").exits(1))
        .prints(&format!(" --> main.tf.json:1:{cause}\n  |\n1 | ...é😀é😀é😀\", \"depends_on\""))
        .prints(&format!(" ::: main.tf.json:1:{harm}\n  |\n1 | ..."));
    run.prints(&format!("  | {}{} defers", " ".repeat(15), "^".repeat(35)));
    assert_eq!(sandbox.run("check --color always").stdout.matches(":::").count(), 1);
    sandbox.run("check --format concise").prints(&format!("main.tf.json:1:{cause}: "));
    sandbox.run("check --format github").prints(&format!(",col={cause},"));
    sandbox.run("check --format json").prints(&format!("\"column\": {cause}\n"));
    sandbox.run("check --format sarif").prints(&format!("\"startColumn\": {cause},"));
}

#[test]
fn marks_that_are_far_apart_get_an_excerpt_each() {
    let sandbox = Sandbox::new("");
    let down = "resource \"terraform_data\" \"down\"";
    sandbox.write("main.tf", HARMFUL.replace(down, &("# between\n".repeat(1000) + down)));
    sandbox.run("check").prints("--> main.tf:4:3\n").prints("::: main.tf:1009:3\n");
}
