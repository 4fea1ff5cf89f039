//! The workspace as the server drives it: after any change it equals one that is loaded afresh.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use hcl_deps::workspace::{Settings, Workspace};
use hcl_deps_check::Analysis;
use hcl_deps_config::project::Access;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::harness::{HARMFUL, Sandbox};

fn loaded(sandbox: &Sandbox, folders: &[&str]) -> Workspace {
    let mut workspace =
        Workspace::new(folders.iter().map(|f| sandbox.path(f)).collect(), Settings::default());
    workspace.load(&|_, _| {});
    workspace
}

fn warnings(workspace: &Workspace) -> usize {
    let findings = workspace.report(&Analysis::new(workspace.project().clone())).findings;
    findings.iter().filter(|finding| !finding.replaces.is_empty()).count()
}

#[test]
fn untouched_directories_keep_their_identity() {
    let sandbox = Sandbox::harmful(&["a", "b"]);
    let mut workspace = loaded(&sandbox, &["."]);
    let b = workspace.project().directory(&sandbox.path("b")).unwrap().clone();

    workspace.set_open(sandbox.path("b/main.tf"), format!("\u{feff}{HARMFUL}"));
    workspace.set_open(sandbox.path("a/main.tf"), String::new());
    assert!(!workspace.set_open(sandbox.path("a/main.tf"), "# typing".into()));
    assert_eq!(warnings(&workspace), 1);
    sandbox.write("c/main.tf", HARMFUL);
    assert!(workspace.changed_on_disk(&[sandbox.path("c"), sandbox.path("b/main.tf")]));
    workspace.close(sandbox.path("a/main.tf"));
    assert_eq!(warnings(&workspace), 3);
    assert!(Arc::ptr_eq(&b, workspace.project().directory(&sandbox.path("b")).unwrap()));
}

#[test]
fn other_files_are_no_change() {
    let sandbox = Sandbox::harmful(&["a", ".git/x"]);
    let others = ["a/README.md", "a/.main.tf.swp", "a/main.tf~", ".git/index", ".git/x/main.tf"];
    assert!(!loaded(&sandbox, &["."]).changed_on_disk(&others.map(|name| sandbox.path(name))));
}

#[cfg(unix)]
#[test]
fn an_unsaved_text_shows_under_every_symlink() {
    let sandbox = Sandbox::harmful(&["shared"]);
    sandbox.link("work/a/main.tf", "../../shared/main.tf");
    sandbox.link("work/b/main.tf", "../../shared/main.tf");
    sandbox.link("alias", "work");
    let mut workspace = loaded(&sandbox, &["alias"]);
    assert!(workspace.watched_directories().contains(&sandbox.path("shared")));
    workspace.set_open(sandbox.path("alias/a/main.tf"), String::new());
    assert_eq!(warnings(&workspace), 0);
    workspace.close(sandbox.path("alias/a/main.tf"));
    assert_eq!(warnings(&workspace), 2);
}

#[test]
fn without_folders_an_unsaved_new_file_is_the_workspace() {
    let sandbox = Sandbox::harmful(&["new/inner", "outer"]);
    let mut workspace = loaded(&sandbox, &[]);
    let calls = "module \"a\" { source = \"./inner\" }\nmodule \"b\" { source = \"../outer\" }\n";
    workspace.set_open(sandbox.path("new/unsaved.tf"), calls.into());
    assert_eq!(warnings(&workspace), 2);
    assert_eq!(workspace.access(&sandbox.path("new/inner")), Access::Editable);
    assert_eq!(workspace.access(&sandbox.path("outer")), Access::OutsideWorkspace);
    workspace.close(sandbox.path("new/unsaved.tf"));
    assert_eq!(workspace.project().directories().count(), 0);
}

const FOLDERS: &[&str] = &[
    "work",
    "work/a",
    "work/a/deep",
    "work/b",
    "work/.hidden",
    "outside",
    "work/a/.terraform/modules/r",
];
const NAMES: &[&str] = &["main.tf", "calls.tf", "main.tofu", "terraform.tfvars", "data"];
const TEXTS: &[&str] = &[
    HARMFUL,
    "",
    "v = 1",
    "terraform {\n  backend \"s3\" {}\n}",
    "resource \"😀\" {\r\n  x = [",
    "module \"m\" { source = \"../b\" }",
    "module \"m\" { source = \"../.hidden\" }\nmodule \"r\" { source = \"acme/r/aws\" }",
    "module \"m\" { source = \"../../outside\" }\nmodule \"n\" { source = \"./deep\" }",
];
const SETTINGS: &[(&str, &str)] = &[
    ("work/.gitignore", "b\n"),
    ("work/a/.gitignore", "*.tf\n"),
    ("work/.hcl-deps.toml", "exclude = [\"deep\"]\nread-only = [\"b\"]"),
    ("work/.hcl-deps.toml", "roots = [\"b\"]\nrules.deferred-read = \"error\""),
    ("work/a/.hcl-deps.toml", "broken"),
    ("work/b/terraform.tfstate", r#"{"version": 4, "resources": []}"#),
    ("work/.hcl-deps.toml", "environments = [{ name = \"e\", var-files = [\"../.hidden/data\"] }]"),
    ("work/.hcl-deps/providers/local.txt", "local 2.0.0\n@data local_file\n"),
    ("work/a/.hcl-deps/providers/local.txt", "broken"),
    ("work/.opentofu-version", "1.9.0"),
    ("work/a/.terraform.lock.hcl", "provider \"registry.opentofu.org/a/b\" {}"),
    (
        "work/a/.terraform/modules/modules.json",
        r#"{"Modules":[{"Key":"r","Source":"acme/r/aws","Dir":".terraform/modules/r"}]}"#,
    ),
];

#[derive(Clone, Debug)]
enum Step {
    Write(String, &'static str),
    Delete(String),
    Rename(&'static str, &'static str),
    Link(String, String),
    Edit(String, &'static str),
    Close(usize),
}

fn step() -> impl Strategy<Value = Step> {
    let file =
        || (select(FOLDERS), select(NAMES)).prop_map(|(folder, name)| format!("{folder}/{name}"));
    let inner = || select(&FOLDERS[1..]);
    prop_oneof![
        5 => (file(), select(TEXTS)).prop_map(|(name, text)| Step::Write(name, text)),
        2 => select(SETTINGS).prop_map(|(name, text)| Step::Write(name.into(), text)),
        1 => file().prop_map(Step::Delete),
        1 => select(SETTINGS).prop_map(|(name, _)| Step::Delete(name.into())),
        1 => inner().prop_map(|name| Step::Delete(name.into())),
        1 => (inner(), inner()).prop_map(|(from, to)| Step::Rename(from, to)),
        1 => (select(FOLDERS), file()).prop_map(|(folder, to)| Step::Link(format!("{folder}/link.tf"), to)),
        4 => (file(), select(TEXTS)).prop_map(|(name, text)| Step::Edit(name, text)),
        2 => (0..4_usize).prop_map(Step::Close),
    ]
}

/// Tells the workspace only what a watcher of its directories would see.
fn take(step: Step, sandbox: &Sandbox, live: &mut Workspace, open: &mut BTreeMap<PathBuf, &str>) {
    let created = |name: &str| {
        let path = sandbox.path(name);
        path.ancestors()
            .take_while(|p| *p == path || !p.exists())
            .map(PathBuf::from)
            .collect::<Vec<_>>()
    };
    let (watched, mut touched) = (live.watched_directories(), Vec::new());
    match step {
        Step::Write(name, text) => {
            touched = created(&name);
            sandbox.write(&name, text);
        }
        Step::Delete(name) => {
            let path = sandbox.path(&name);
            touched.extend(
                fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).map(|()| path),
            );
        }
        Step::Rename(from, to) => {
            let paths = [sandbox.path(from), sandbox.path(to)];
            touched.extend(fs::rename(&paths[0], &paths[1]).map(|()| paths).into_iter().flatten());
        }
        #[cfg(unix)]
        Step::Link(name, target)
            if sandbox.path(&target).exists() && !sandbox.path(&name).is_symlink() =>
        {
            touched = created(&name);
            sandbox.link(&name, sandbox.path(&target));
        }
        Step::Link(..) => {}
        Step::Edit(name, text) => {
            open.insert(sandbox.path(&name), text);
            live.set_open(sandbox.path(&name), text.into());
        }
        Step::Close(index) => {
            let closed = open.keys().nth(index).cloned().and_then(|path| open.remove_entry(&path));
            closed.into_iter().for_each(|(path, _)| live.close(path));
        }
    }
    touched.retain(|path| watched.contains(path.parent().unwrap()) || watched.contains(path));
    live.changed_on_disk(&touched);
}

fn state(sandbox: &Sandbox, workspace: &Workspace) -> String {
    let project = workspace.project();
    let mut lines: Vec<String> =
        (project.directories().map(|d| format!("{:?} {:?}", d.path, d.setup)))
            .chain(project.files().map(|f| {
                format!("{:?} {:?} {:?} {}", f.path, f.real_path, f.text, f.problems.len())
            }))
            .collect();
    lines.sort();
    let data = FOLDERS.iter().map(|folder| sandbox.path(folder).join("data"));
    lines.extend(data.map(|path| format!("{path:?} {:?}", project.data_files().read(&path))));
    let analysis = Analysis::new(project.clone());
    lines.extend(
        workspace
            .report(&analysis)
            .findings
            .iter()
            .map(|f| format!("{:?} {:?} {}", f.root, f.severity, f.message)),
    );
    lines.extend(workspace.problems().iter().map(|problem| format!("{problem:?}")));
    lines.join("\n")
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_live_workspace_equals_a_fresh_one(steps in prop::collection::vec(step(), 1..25)) {
        let sandbox = Sandbox::harmful(&["work/b"]);
        let (mut live, mut open) = (loaded(&sandbox, &["work"]), BTreeMap::new());
        for step in steps {
            take(step, &sandbox, &mut live, &mut open);
            let mut fresh = loaded(&sandbox, &["work"]);
            for (path, &text) in &open {
                fresh.set_open(path, text.into());
            }
            prop_assert_eq!(state(&sandbox, &live), state(&sandbox, &fresh));
        }
    }
}
