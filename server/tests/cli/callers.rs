//! The search for other callers and test files, which comes before every rewrite.

use hcl_deps::workspace::{Settings, Workspace};
use hcl_deps_check::Analysis;
use hcl_deps_config::project::Access;
use hcl_deps_config::project::portable;
use serde_json::json;

use crate::fixture::{NETWORK, PROJECT, within};
use crate::harness::{HARMFUL, Sandbox};

fn call(source: &str) -> String {
    format!("module \"other\" {{\n  source = \"{source}\"\n  path   = \"other.txt\"\n}}\n")
}

fn loaded(sandbox: &Sandbox, path: &str) -> (Workspace, Analysis) {
    let mut workspace = Workspace::new(vec![sandbox.path(path)], Settings::default());
    workspace.load(&|_, _| {});
    let analysis = Analysis::new(workspace.project().clone());
    (workspace, analysis)
}

fn with_callers(sandbox: &Sandbox, path: &str, current: &str) -> Analysis {
    let (workspace, own) = loaded(sandbox, path);
    workspace.caller_search(Some(&sandbox.path(current))).run(&own).analysis
}

fn name(sandbox: &Sandbox, path: &std::path::Path) -> String {
    portable(path.strip_prefix(sandbox.path("")).unwrap())
}

fn roots(sandbox: &Sandbox, analysis: &Analysis) -> Vec<String> {
    analysis.roots.iter().map(|root| name(sandbox, root.path())).collect()
}

#[test]
fn callers_are_found_through_other_modules_in_any_kind_of_file() {
    let sandbox = Sandbox::new(&within("live", PROJECT));
    sandbox.write(".git/HEAD", "");
    sandbox.write(".gitignore", "ignored/");
    sandbox.write(".hcl-deps.toml", "exclude = [\"legacy/\"]\nroots = [\"live\"]");
    sandbox.write("legacy/main.tf", call("../live/service"));
    sandbox.write("tofu/main.tofu", call("../live/service"));
    let in_json = json!({"module": {"a": {"source": "../wrapper"}, "b": {"source": "../beside"}}});
    sandbox.write("json/main.tf.json", in_json.to_string());
    sandbox.write("wrapper/main.tf", call("../live/service"));
    sandbox.write("beside/main.tf", "");
    sandbox.write("unrelated/main.tf", call("../beside"));
    sandbox.write(".hidden/main.tf", call("../live/service"));
    for skipped in ["ignored", ".terraform"] {
        sandbox.write(&format!("{skipped}/main.tf"), call("../live/service"));
    }

    let analysis = with_callers(&sandbox, "live", "live");
    assert_eq!(roots(&sandbox, &analysis), [".hidden", "json", "legacy", "live", "tofu"]);
    let access = |path| analysis.project.directory(&sandbox.path(path)).map(|d| d.setup.access);
    assert_eq!(["live", "live/service"].map(access), [Some(Access::Editable); 2]);
    assert_eq!(["json", "wrapper", "beside"].map(access), [Some(Access::OutsideWorkspace); 3]);
    assert_eq!(["legacy", "unrelated"].map(access), [Some(Access::ReadOnly), None]);
}

#[test]
fn outside_git_the_current_directory_or_the_settings_bound_the_search() {
    let sandbox = Sandbox::new(&within("live", PROJECT));
    sandbox.write("staging/main.tf", call("../live/service"));
    let found = |current| roots(&sandbox, &with_callers(&sandbox, "live", current));
    assert_eq!(found("live"), ["live"]);
    assert_eq!(found("staging"), ["live"]);
    assert_eq!(found(""), ["live", "staging"]);
    sandbox.write(".hcl-deps.toml", "");
    assert_eq!(found("live"), ["live", "staging"]);
}

#[test]
fn a_root_stays_one_when_an_added_directory_calls_it() {
    let sandbox = Sandbox::new(&within("live", PROJECT));
    sandbox.write("all/main.tf", "module \"live\" {\n  source = \"../live\"\n}\n");
    assert_eq!(roots(&sandbox, &with_callers(&sandbox, "live", "")), ["all", "live"]);
    let listed = sandbox.run("fix live --list --format json").exits(0).json();
    let remedies = listed["remedies"].as_array().unwrap();
    assert!(!remedies.is_empty() && remedies.iter().all(|remedy| remedy["root"] == "live"));
}

#[test]
fn without_other_callers_the_project_is_left_as_it_is() {
    let sandbox = Sandbox::new(&within("live", PROJECT));
    sandbox.write("unrelated/main.tf", HARMFUL);
    let (workspace, own) = loaded(&sandbox, "live");
    let search = workspace.caller_search(Some(&sandbox.path("")));
    let found = search.run(&own).analysis;
    assert_eq!(found.project.edited_since(&own.project).map(|files| files.len()), Some(0));
    assert!(search.run_within(&own, 100).is_some() && search.run_within(&own, 3).is_none());
}

#[test]
fn an_excluded_caller_that_is_open_counts_with_its_unsaved_text() {
    let sandbox = Sandbox::new(PROJECT);
    sandbox.write(".hcl-deps.toml", "exclude = [\"legacy/\"]");
    sandbox.write("legacy/main.tf", "");
    let (mut workspace, _) = loaded(&sandbox, "");
    workspace.set_open(sandbox.path("legacy/main.tf"), call("../service"));
    let own = Analysis::new(workspace.project().clone());
    assert_eq!(roots(&sandbox, &own), ["."]);
    let found = workspace.caller_search(None).run(&own);
    assert_eq!(roots(&sandbox, &found.analysis), [".", "legacy"]);

    let edited = call("../service").replace("other.txt", "typed.txt");
    workspace.set_open(sandbox.path("legacy/main.tf"), edited.clone());
    let later = found.after_edits(&own.update(workspace.project().clone())).unwrap().analysis;
    assert_eq!(roots(&sandbox, &later), [".", "legacy"]);
    assert_eq!(later.project.file_at(&sandbox.path("legacy/main.tf")).unwrap().text, edited);
}

#[cfg(unix)]
#[test]
fn symlinks_to_a_module_or_to_one_of_its_files_count() {
    let sandbox = Sandbox::new(&within("live", PROJECT));
    sandbox.link("linked/service", "../live/service");
    sandbox.write("linked/main.tf", call("./service"));
    sandbox.link("shares/variables.tf", "../live/service/variables.tf");
    assert_eq!(roots(&sandbox, &with_callers(&sandbox, "live", "")), ["linked", "live", "shares"]);
}

#[test]
fn test_files_are_given_with_the_modules_that_they_run() {
    let sandbox = Sandbox::new(&within("live", PROJECT));
    let run =
        |source: &str| format!("run \"a\" {{\n  module {{\n    source = \"{source}\"\n  }}\n}}\n");
    sandbox.write("live/beside.tofutest.hcl", "");
    sandbox.write("live/tests/below.tftest.hcl", run("./service"));
    sandbox.write("live/tests/unit/deep.tftest.hcl", "");
    sandbox.write("other/main.tf", "");
    let in_json = json!({"run": {"a": {"module": {"source": "../live/service"}}}});
    sandbox.write("other/far.tftest.json", in_json.to_string());

    let project = with_callers(&sandbox, "live/main.tf", "").project;
    let tests_of = |path| {
        Vec::from_iter(project.tests_of(&sandbox.path(path)).map(|test| name(&sandbox, &test.path)))
    };
    assert_eq!(
        tests_of("live"),
        [
            "live/beside.tofutest.hcl",
            "live/tests/below.tftest.hcl",
            "live/tests/unit/deep.tftest.hcl"
        ]
    );
    assert_eq!(tests_of("live/service"), ["live/tests/below.tftest.hcl", "other/far.tftest.json"]);
}

#[test]
fn a_hidden_caller_keeps_its_lookup_and_its_findings_are_left_alone() {
    let (excluding, none) = ("exclude = [\"other/\"]", "");
    for (path, settings) in [("", excluding), ("", "roots = [\".\"]"), ("main.tf", none)] {
        let sandbox = Sandbox::new(NETWORK);
        sandbox.write(".hcl-deps.toml", settings);
        let fix = format!("fix {path} --unsafe");
        sandbox.run(&format!("{fix} --diff")).prints("\n-data \"aws_vpc\"");

        let other = format!("module \"a\" {{\n  source = \"../endpoint\"\n}}\n{HARMFUL}");
        sandbox.write("other/main.tf", &other);
        let listed = sandbox.run(&format!("fix {path} --list --format json")).exits(0);
        assert!(!listed.stdout.contains("\"other/main.tf\""), "{}", listed.stdout);
        sandbox.run(&fix).exits(0).prints("Fixed 1 finding");
        assert_eq!(sandbox.read("other/main.tf"), other);
        let module = sandbox.read("endpoint/main.tf");
        assert!(module.contains("data \"aws_vpc\""), "{module}");
        assert_eq!(module.matches("variable \"").count(), module.matches(" default ").count());
    }
}
