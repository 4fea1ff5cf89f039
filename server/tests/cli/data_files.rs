//! What `file()` and `templatefile()` can read, and when their answers change.

use std::fs;
use std::sync::Arc;

use hcl_deps::workspace::{Settings, Workspace};

use crate::harness::Sandbox;

const FILES: &str = r#"
#- repo/live/app/main.tf
module "m" { source = "../../../module" }
module "nothing" { source = "../../.." }
#- repo/live/app/.data/a.txt
a
#- repo/config.yaml
config
#- module/main.tf
#- module/user-data.sh
script
#- private.txt
private
"#;
const A: &str = "repo/live/app/.data/a.txt";

struct Loaded {
    sandbox: Sandbox,
    workspace: Workspace,
}

impl Loaded {
    fn new(sandbox: Sandbox) -> Self {
        let state = Some(sandbox.path("repo/live/app/pulled.json"));
        let settings = Settings { state, ..Settings::default() };
        let mut workspace = Workspace::new(vec![sandbox.path("repo/live/app")], settings);
        workspace.load(&|_, _| {});
        Self { sandbox, workspace }
    }

    /// From the root, as a configuration would ask.
    fn read(&self, name: &str) -> Option<String> {
        let path = self.sandbox.path("repo/live/app").join(name);
        Some(self.workspace.project().data_files().read(&path)?.trim_end().to_owned())
    }

    fn is_replaced_by(&mut self, change: impl FnOnce(&Sandbox, &mut Workspace)) -> bool {
        let before = self.workspace.project().data_files().clone();
        change(&self.sandbox, &mut self.workspace);
        !Arc::ptr_eq(&before, self.workspace.project().data_files())
    }

    fn is_replaced_by_writing(&mut self, name: &str, text: &str) -> bool {
        self.is_replaced_by(|sandbox, workspace| {
            sandbox.write(name, text);
            workspace.changed_on_disk(&[sandbox.path(name)]);
        })
    }
}

#[test]
fn only_the_given_paths_their_repository_and_their_modules_are_read() {
    let loaded = Loaded::new(Sandbox::new(FILES));
    assert_eq!(loaded.read("missing/../.data/a.txt").unwrap(), "a");
    assert_eq!(loaded.read("../../../module/user-data.sh").unwrap(), "script");
    assert_eq!(loaded.read("../../config.yaml"), None);

    loaded.sandbox.write("repo/.git/HEAD", "");
    let loaded = Loaded::new(loaded.sandbox);
    assert_eq!(loaded.read("../../config.yaml").unwrap(), "config");
    assert_eq!(loaded.read("../../../private.txt"), None);
}

#[cfg(unix)]
#[test]
fn a_symlink_is_judged_by_its_target() {
    let sandbox = Sandbox::new(FILES);
    sandbox.write("repo/live/app/terraform.tfstate", "{}");
    sandbox.link("repo/live/app/out", "../../..");
    sandbox.link("repo/live/app/state.json", "terraform.tfstate");
    sandbox.link("repo/live/app/alias", ".data/a.txt");
    let mut loaded = Loaded::new(sandbox);
    assert_eq!((loaded.read("out/private.txt"), loaded.read("state.json")), (None, None));
    assert_eq!(loaded.read("alias").unwrap(), "a");
    assert!(loaded.is_replaced_by_writing(A, "b"));
    assert_eq!(loaded.read("alias").unwrap(), "b");
}

#[test]
fn only_text_is_read_and_never_a_state() {
    let sandbox = Sandbox::new(FILES);
    let states = ["pulled.json", "terraform.tfstate", "terraform.tfstate.backup"];
    states.iter().for_each(|name| sandbox.write(&format!("repo/live/app/{name}"), "{}"));
    sandbox.write("repo/live/app/binary", [0xff, 0xfe]);
    sandbox.write("repo/live/app/marked", "\u{feff}a\r\nb");
    let loaded = Loaded::new(sandbox);
    for name in states.into_iter().chain(["binary", ".data"]) {
        assert_eq!(loaded.read(name), None, "{name}");
    }
    assert_eq!(loaded.read("marked").unwrap(), "a\r\nb");
}

#[test]
fn the_files_are_replaced_when_an_answer_changes_and_only_then() {
    let mut loaded = Loaded::new(Sandbox::new(FILES));
    assert_eq!((loaded.read(".data/a.txt").unwrap(), loaded.read("new/b")), ("a".into(), None));
    let first = loaded.workspace.project().data_files().clone();
    assert!(!loaded.is_replaced_by_writing(A, "a\n"));
    assert!(!loaded.is_replaced_by_writing("repo/live/app/never-asked-for", ""));
    assert!(!loaded.is_replaced_by(|_, workspace| workspace.load(&|_, _| {})));

    assert!(loaded.is_replaced_by_writing(A, "edited"));
    assert!(loaded.is_replaced_by_writing("repo/live/app/new/b", "created"));
    assert_eq!(loaded.read(".data/a.txt").unwrap(), "edited");
    assert_eq!(loaded.read("new/b").unwrap(), "created");
    assert_eq!(&*first.read(&loaded.sandbox.path(A)).unwrap(), "a\n");

    assert!(loaded.is_replaced_by(|sandbox, workspace| {
        fs::remove_dir_all(sandbox.path("repo/live/app/.data")).unwrap();
        workspace.changed_on_disk(&[sandbox.path("repo/live/app/.data")]);
    }));
    assert_eq!(loaded.read(".data/a.txt"), None);
}

#[test]
fn unsaved_text_counts_until_its_file_is_closed() {
    let mut loaded = Loaded::new(Sandbox::new(FILES));
    loaded.read(".data/a.txt");
    for text in ["opened", "typed"] {
        loaded.workspace.set_open(loaded.sandbox.path(A), text.into());
        assert_eq!(loaded.read(".data/a.txt").unwrap(), text);
    }
    loaded.workspace.close(loaded.sandbox.path(A));
    assert_eq!(loaded.read(".data/a.txt").unwrap(), "a");
}

#[test]
fn a_module_that_is_no_longer_called_is_no_longer_read() {
    let mut loaded = Loaded::new(Sandbox::new(FILES));
    assert!(loaded.read("../../../module/user-data.sh").is_some());
    assert!(loaded.is_replaced_by_writing("repo/live/app/main.tf", ""));
    assert_eq!(loaded.read("../../../module/user-data.sh"), None);
}

#[test]
fn the_directory_of_a_file_is_watched_once_it_is_asked_for() {
    let loaded = Loaded::new(Sandbox::new(FILES));
    let mut watched = loaded.workspace.watched_directories();
    loaded.read(".data/a.txt");
    assert!(loaded.workspace.take_new_data_directories());
    loaded.read(".data/beside-it.txt");
    loaded.read("../../config.yaml");
    assert!(!loaded.workspace.take_new_data_directories());
    assert!(watched.insert(loaded.sandbox.path("repo/live/app/.data")));
    assert_eq!(loaded.workspace.watched_directories(), watched);
}

#[test]
fn fileset_lists_as_the_engines_do_and_an_ignored_folder_is_in_both_versions() {
    let sandbox = crate::impact::committed(
        r#"#- main.tf
resource "terraform_data" "a" { for_each = fileset(path.module, "site/**/*.{css,html}") }
resource "terraform_data" "b" { triggers_replace = fileset("dist", "*") }
#- .gitignore
dist
#- dist/app.js
#- site/.a.css
#- site/deep/er/b.html
#- site/c.txt
#- site/kept.html"#,
    );
    sandbox.run("impact").exits(0).prints("Nothing changes");
    for name in [".a.css", "deep/er/b.html", "c.txt"] {
        std::fs::remove_file(sandbox.path(&format!("site/{name}"))).unwrap();
    }
    let root = &sandbox.run("impact --format json").json()["roots"][0];
    let gone = ["terraform_data.a[\"site/.a.css\"]", "terraform_data.a[\"site/deep/er/b.html\"]"];
    assert_eq!(root["destroyed"][0]["instance_addresses"], serde_json::json!(gone));
    assert_eq!(root["replaced"], serde_json::json!([]));
    sandbox.run("impact").prints("the folder site, which terraform_data.a reads, is edited");
}
