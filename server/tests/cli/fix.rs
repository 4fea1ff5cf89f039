//! `hcl-deps fix`

use std::fs;
use std::path::Path;

use hcl_deps::workspace::{Change, Settings, Workspace, WriteFault, write_all};
use serde_json::{Value, json};

use crate::fixture::PROJECT;
use crate::harness::Sandbox;

const FILES: [&str; 3] = ["main.tf", "service/main.tf", "service/variables.tf"];

fn texts(sandbox: &Sandbox) -> [String; 3] {
    FILES.map(|name| sandbox.read(name))
}

#[test]
fn a_rewrite_needs_unsafe_and_a_second_run_changes_nothing() {
    let sandbox = Sandbox::new(PROJECT);
    let before = texts(&sandbox);
    sandbox.run("fix").exits(1).prints("An unsafe fix is available for 1 finding");
    sandbox.run("fix --unsafe --rule redundant-depends-on").exits(1).prints("Nothing was changed.");
    assert_eq!(texts(&sandbox), before);

    (sandbox.run("fix --unsafe").exits(0))
        .prints("fixed[deferred-read] main.tf:9: module.service: ")
        .prints("\n  behaviour: ")
        .prints("Fixed 1 finding in 3 files.");
    let after = texts(&sandbox);
    sandbox.run("fix --unsafe").exits(0).prints("Nothing was changed.");
    assert_eq!(texts(&sandbox), after);
}

#[test]
fn a_given_string_becomes_a_part_of_its_template() {
    let sandbox = Sandbox::new(
        r#"#- main.tf
resource "aws_ecs_cluster" "main" {
  name = "jobs"
}
data "template_file" "task" {
  template = "${aws_ecs_cluster.main.name}-task"
}
resource "aws_ecs_task_definition" "task" {
  family                = aws_ecs_cluster.main.name
  container_definitions = data.template_file.task.rendered
}"#,
    );
    sandbox.run("fix --unsafe --diff").prints("\n+  template = \"jobs-task\"\n");
}

#[test]
fn diff_prints_a_patch_alone_and_writes_nothing() {
    let sandbox = Sandbox::new(PROJECT);
    let before = texts(&sandbox);
    let run =
        sandbox.run("fix --unsafe --diff").exits(1).complains("Would fix 1 finding in 3 files.");
    assert!(run.stdout.starts_with("--- a/main.tf\n+++ b/main.tf\n@@ "));
    assert!(run.stdout.lines().all(|line| line.starts_with([' ', '+', '-', '@'])));
    run.prints("\n-  depends_on = [local_file.record]\n");
    assert_eq!(texts(&sandbox), before);
}

#[test]
fn read_only_folders_come_from_the_flag_or_the_settings() {
    for (flag, settings) in [("--read-only service", ""), ("", "read-only = [\"service\"]")] {
        let sandbox = Sandbox::new(PROJECT);
        sandbox.write(".hcl-deps.toml", settings);
        let before = texts(&sandbox);
        sandbox.run(&format!("fix --unsafe {flag}")).exits(0).prints("in 1 file.");
        assert_eq!(texts(&sandbox)[1..], before[1..]);
        assert!(!sandbox.read("main.tf").contains("depends_on"));
    }
    Sandbox::new(PROJECT)
        .run("fix --read-only servise")
        .exits(2)
        .complains("`servise`, which is no folder");
}

#[test]
fn downloads_and_modules_outside_the_path_are_never_edited() {
    let sandbox = Sandbox::new(
        &PROJECT.replace("#- main.tf", "#- live/main.tf").replace("./service", "../service"),
    );
    let before = sandbox.read("service/main.tf");
    sandbox.run("fix --unsafe live").exits(0).prints("in 1 file.");
    assert_eq!(sandbox.read("service/main.tf"), before);

    let sandbox = Sandbox::new(
        &PROJECT
            .replace("#- service", "#- .terraform/modules/service")
            .replace("./service", "acme/service/aws"),
    );
    let manifest = r#"{"Modules": [{"Key": "service", "Source": "acme/service/aws", "Dir": ".terraform/modules/service"}]}"#;
    sandbox.write(".terraform/modules/modules.json", manifest);
    sandbox.run("fix --unsafe").exits(0).prints("in 1 file.");
    assert_eq!(sandbox.read(".terraform/modules/service/main.tf"), before);
}

#[test]
fn ignored_findings_are_left_alone() {
    let ignored = "[local_file.record] # hcl-deps: ignore[deferred-read] on purpose";
    let sandbox = Sandbox::new(&PROJECT.replace("[local_file.record]", ignored));
    sandbox.run("fix --unsafe").exits(0).prints("Nothing was changed.");
}

#[test]
fn byte_order_marks_and_line_ends_are_kept() {
    let (plain, windows) = (Sandbox::new(PROJECT), Sandbox::new(PROJECT));
    let as_saved = |text: String| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    FILES.iter().for_each(|name| windows.write(name, as_saved(plain.read(name))));
    plain.run("fix --unsafe").exits(0);
    windows.run("fix --unsafe").exits(0);
    assert_eq!(texts(&windows), texts(&plain).map(as_saved));
}

#[cfg(unix)]
#[test]
fn modes_and_symlinks_are_kept_and_a_linked_file_declares_what_it_uses() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = Sandbox::new(&PROJECT.replace(
        "#- service/main.tf",
        "#- common/variables.tf\nvariable \"path\" {}\n#- common/main.tf",
    ));
    sandbox.link("service/main.tf", "../common/main.tf");
    fs::set_permissions(sandbox.path("common/main.tf"), fs::Permissions::from_mode(0o640)).unwrap();
    sandbox.run("fix --unsafe").exits(0).prints("in 2 files.");
    assert!(sandbox.path("service/main.tf").is_symlink());
    assert!(sandbox.read("common/main.tf").contains("variable \"record_id\""));
    assert_eq!(
        fs::metadata(sandbox.path("common/main.tf")).unwrap().permissions().mode() & 0o777,
        0o640
    );
    assert_eq!(fs::read_dir(sandbox.path("common")).unwrap().count(), 2);
}

#[test]
fn nothing_is_written_if_one_file_has_changed_or_gone() {
    let sandbox = Sandbox::new(PROJECT);
    let mut workspace = Workspace::new(vec![sandbox.path("")], Settings::default());
    workspace.load(&|_, _| {});
    let mut edited = workspace.project().clone();
    FILES.iter().for_each(|name| edited.set_text(&sandbox.path(name), "# edited\n".to_owned()));
    let changes = Change::between(workspace.project(), &edited).unwrap();

    sandbox.write(FILES[2], "# saved meanwhile\n");
    let before = texts(&sandbox);
    for error in
        [write_all(&changes, &|| false).err(), Change::between(workspace.project(), &edited).err()]
    {
        let error = error.unwrap();
        assert!(
            matches!(error.cause, WriteFault::Changed) && *error.path == sandbox.path(FILES[2])
        );
    }
    assert_eq!(texts(&sandbox), before);

    fs::remove_file(sandbox.path(FILES[2])).unwrap();
    assert!(matches!(write_all(&changes, &|| false).unwrap_err().cause, WriteFault::Io(_)));
    assert_eq!(sandbox.read(FILES[0]), before[0]);
    assert_eq!(fs::read_dir(sandbox.path("service")).unwrap().count(), 1);
}

#[test]
fn create_before_destroy_is_added_only_on_request() {
    let sandbox = Sandbox::new(
        r#"#- main.tf
variable "names" {}

resource "terraform_data" "domain" {
  for_each = var.names
}

resource "terraform_data" "policy" {
  input = [for domain in terraform_data.domain : domain.id]
}"#,
    );
    sandbox.run("fix --unsafe").prints("Nothing was changed.");
    sandbox.run("fix --unsafe --rule destroy-before-update").prints("Fixed 1 finding");
    assert!(sandbox.read("main.tf").contains("create_before_destroy = true"));
}

/// The engine suite judges the same cases; here each must take the form that it is there to try.
#[test]
fn each_case_is_rewritten_as_recorded_or_refused_with_its_reason() {
    let mut faults = Vec::new();
    for case in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases/fix")).unwrap()
    {
        let (case, sandbox) = (case.unwrap().path(), Sandbox::new(""));
        let expected: Value =
            serde_json::from_slice(&fs::read(case.join("expected.json")).unwrap()).unwrap();
        let before = case.join("before");
        for file in (ignore::WalkBuilder::new(&before).standard_filters(false).build())
            .map(|entry| entry.unwrap().into_path())
            .filter(|path| path.is_file())
        {
            sandbox.write(
                file.strip_prefix(&before).unwrap().to_str().unwrap(),
                fs::read(&file).unwrap(),
            );
        }
        let strings = |list: &Value| {
            serde_json::from_value::<Option<Vec<String>>>(list.clone()).unwrap().unwrap_or_default()
        };
        let flags: String = strings(&expected["read_only"])
            .iter()
            .map(|folder| format!(" --read-only {folder}"))
            .collect();
        let command = format!(
            "fix {} --unsafe --format json{flags}",
            expected["path"].as_str().unwrap_or(".")
        );
        // A case that needs a choice names its forms, in the order of their steps.
        let mut steps = Vec::from_iter(
            strings(&expected["forms"]).iter().map(|form| format!("{command} --form {form}")),
        );
        let last = steps.pop().unwrap_or(command);
        steps.iter().for_each(|step| drop(sandbox.run(step).prints("\"proven\"")));
        let report = sandbox.run(&last).json();

        let mut fault = |text: String| faults.push(format!("{}: {text}", case.display()));
        if let Some(reason) = expected["reason"].as_str() {
            let given = report["refused"][0]["reason"].as_str();
            if !given.is_some_and(|given| given.contains(reason)) || report["files"] != json!([]) {
                fault(format!("not refused with {reason:?}: {report}"));
            }
            continue;
        }
        if (expected["may_refuse"] == true || expected["fixable"] == false)
            && report["files"] == json!([])
        {
            continue;
        }
        if report["fixed"][0]["code"] != "deferred-read" {
            fault(format!("not rewritten: {report}"));
            continue;
        }
        for (name, snippets) in expected["shows"].as_object().into_iter().flatten() {
            let text = sandbox.read(name);
            for snippet in strings(snippets).iter().filter(|&snippet| !text.contains(snippet)) {
                fault(format!("no {snippet:?} in:\n{text}"));
            }
        }
        if expected["plain"] == true {
            let edited = strings(&report["files"]).into_iter().map(|name| sandbox.read(&name));
            let wrapped = edited.filter(|text| text.contains("values({") || text.contains("][0]"));
            wrapped.for_each(|text| fault(format!("a wrapper in:\n{text}")));
        }
        let again = sandbox.run(&last);
        let is_mended = report["fixed"][0]["leaves"].is_null();
        if (is_mended && again.status != 0) || again.json()["files"] != json!([]) {
            fault(format!("a second run finds more to do: {}", again.stdout));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
