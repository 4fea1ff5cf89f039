//! `.hcl-deps.toml`

use hcl_deps::workspace::{CONFIG_FILE, Settings, Workspace};
use hcl_deps_config::project::Access;

use crate::harness::{HARMFUL, Sandbox};

fn configured(folders: &[&str], settings: &str) -> Sandbox {
    let sandbox = Sandbox::harmful(folders);
    sandbox.write(CONFIG_FILE, settings);
    sandbox
}

fn warned(sandbox: &Sandbox, paths: &str, field: &str) -> Vec<String> {
    sandbox.run(&format!("check {paths} --format json")).fields("deferred-read", field)
}

#[test]
fn the_nearest_file_sets_severities() {
    let sandbox =
        configured(&["a/x", "b/x", "c"], "version = 1\n[rules]\ndeferred-read = \"error\"\n");
    sandbox.write("b/.hcl-deps.toml", "");
    sandbox.write("c/.hcl-deps.toml", "\u{feff}rules.deferred-read = \"off\"\r\n");
    assert_eq!(warned(&sandbox, ".", "severity"), ["error", "warning"]);
    assert_eq!(
        sandbox.run_in("a/x", "check --format json").fields("deferred-read", "severity"),
        ["error"]
    );
}

#[test]
fn a_mistake_names_its_line() {
    for (text, complaint) in [
        ("version = 1\n\nexcludes = []", ":3: unknown key `excludes`"),
        (
            "[rules]\ndeferred-read = \"off\"\ndefered-read = \"off\"",
            ":3: `defered-read` is not a rule",
        ),
        ("[rules]\n\ndeferred-read = \"loud\"", ":3: unknown value `loud`"),
        ("\nengine = \"pulumi\"", ":2: unknown value `pulumi`"),
        ("\nengine-version = \"new\"", ":2: `new` is not a version"),
        ("exclude = [\n  \"a\",\n  \"{b\",\n]", ":3: error parsing glob '{b'"),
        (
            "future = true\nversion = 2",
            ":2: this hcl-deps reads version 1 of the file, not version 2",
        ),
        ("\nroots = [", ":2: "),
    ] {
        let run = configured(&["app"], text).run("check app").exits(2);
        assert_eq!(run.complains(&format!("error: .hcl-deps.toml{complaint}")).stdout, "");
    }
}

#[test]
fn a_broken_file_that_does_not_apply_is_no_error() {
    let sandbox = configured(&["a", "b"], "nonsense");
    sandbox.write("a/.hcl-deps.toml", "");
    sandbox.run("check a").exits(1);
}

#[test]
fn excluded_paths_hold_no_roots_and_no_findings() {
    let settings = r#"exclude = ["./legacy", "examples/", "vendor/**", "*.gen.tf"]"#;
    let sandbox =
        configured(&["app", "legacy/a", "app/legacy", "app/examples/b", "vendor/m"], settings);
    sandbox.write("app/calls.tf", "module \"m\" {\n  source = \"../vendor/m\"\n}\n");
    sandbox.write("app/broken.gen.tf", "{{{");
    assert_eq!(warned(&sandbox, ".", "file"), ["app/legacy/main.tf", "app/main.tf"]);
    sandbox.run("check --fail-on error").exits(0);
    sandbox.run("graph app").prints("module.m.terraform_data.up");
    sandbox.run("graph legacy/a").exits(0);
    for path in ["legacy", "legacy/a", "legacy/a/main.tf"] {
        sandbox.run(&format!("check {path}")).exits(0).prints("the settings exclude all of it");
    }
}

#[test]
fn listed_roots_are_the_only_ones_even_when_called() {
    let sandbox = configured(
        &[".", "envs/a", "envs/b", "envs/a/deep", "other"],
        r#"roots = [".", "envs/*", "!envs/b"]"#,
    );
    sandbox.write("calls.tf", "module \"a\" {\n  source = \"./envs/a\"\n}\n");
    assert_eq!(warned(&sandbox, ".", "root"), [".", "envs/a", "."]);
    assert_eq!(warned(&sandbox, "other", "root"), ["other"]);
}

#[test]
fn a_listed_folder_that_is_missing_is_a_warning() {
    let sandbox =
        configured(&["app"], "roots = [\n  \"app\",\n  \"ap\",\n]\nread-only = [\"vendr\"]");
    let run = sandbox.run("check").exits(1);
    run.complains(".hcl-deps.toml:3: there is no folder `ap`")
        .complains(":5: there is no folder `vendr`");
}

#[test]
fn users_name_arguments_that_force_replacement() {
    let sandbox = Sandbox::new("");
    sandbox
        .write("main.tf", HARMFUL.replace("\"terraform_data\" \"down\"", "\"acme_box\" \"down\""));
    sandbox.run("check").exits(0);
    sandbox.write(CONFIG_FILE, "[forces-replacement]\nacme_box = [\"triggers_replace\"]");
    sandbox.run("check").exits(1).prints("may replace acme_box.down");
}

#[test]
fn fixes_may_edit_only_the_users_own_folders_within_the_paths() {
    let sandbox = configured(
        &["app", "app/vendor/m", "app/flagged", "outside"],
        "read-only = [\"app/vendor\"]",
    );
    sandbox.write("app/.terraform/modules/m/main.tf", "");
    let call =
        |source| format!("module \"m{}\" {{\n  source = \"{source}\"\n}}\n", str::len(source));
    sandbox.write("app/calls.tf", call("../outside") + &call("./.terraform/modules/m"));
    let flags = Settings { read_only: vec!["flagged".into()], ..Settings::default() };
    let mut workspace = Workspace::new(vec![sandbox.path("app")], flags);
    workspace.load(&|_, _| {});
    for (folder, access) in [
        ("app", Access::Editable),
        ("app/vendor/m", Access::ReadOnly),
        ("app/flagged", Access::ReadOnly),
        ("app/.terraform/modules/m", Access::Downloaded),
        ("outside", Access::OutsideWorkspace),
    ] {
        assert_eq!(
            workspace.project().directory(&sandbox.path(folder)).unwrap().setup.access,
            access,
            "{folder}"
        );
    }
}
