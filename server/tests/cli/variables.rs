//! The values that roots are given by variable files, flags and environments.

use std::fs;
use std::sync::Arc;

use clap::Parser;
use hcl_deps::cli::shared::Shared;
use hcl_deps::workspace::{Settings, Workspace};
use hcl_deps_config::project::{Directory, VariableSource};
use serde_json::json;

use crate::harness::Sandbox;

const LIVE: &str = r#"
#- .hcl-deps.toml
[[environments]]
root = "live/*"
name = "prod"
var-files = ["../../common.tfvars", "env/prod.tfvars"]

[[environments]]
root = "live/app"
name = "defaults"
#- common.tfvars
v = "common"
#- live/app/main.tf
variable "v" {}
#- live/app/terraform.tfvars
v = "automatic"
#- live/app/env/prod.tfvars
v = "prod"
#- other/main.tf
variable "v" {}
"#;
const PROD: &str = "prod: terraform.tfvars ../../common.tfvars env/prod.tfvars";

fn loaded(sandbox: &Sandbox, settings: Settings) -> Workspace {
    let mut workspace = Workspace::new(vec![sandbox.path(".")], settings);
    workspace.load(&|_, _| {});
    workspace
}

/// The settings that the flags in `line` make. `@` stands for the sandbox.
fn flags(sandbox: &Sandbox, line: &str) -> Settings {
    #[derive(Parser)]
    struct Flags {
        #[command(flatten)]
        shared: Shared,
    }
    let top = sandbox.path(".").display().to_string();
    let words = ["hcl-deps"].into_iter().chain(line.split(' ')).map(|word| word.replace('@', &top));
    Flags::parse_from(words).shared.settings()
}

fn root(workspace: &Workspace, sandbox: &Sandbox, name: &str) -> Arc<Directory> {
    workspace.project().directory(&sandbox.path(name)).unwrap().clone()
}

/// Each environment with the names of its sources; `free` is one that is not complete.
fn environments(root: &Directory) -> Vec<String> {
    let lines = root.setup.environments.iter().map(|environment| {
        let unnamed = if environment.is_complete { "flags" } else { "free" };
        let names: Vec<_> = environment.sources.iter().map(|source| &*source.name).collect();
        format!("{}: {}", environment.name.as_deref().unwrap_or(unnamed), names.join(" "))
    });
    lines.collect()
}

#[track_caller]
fn assert_last_source(root: &Directory, text: &str) {
    let source = root.setup.environments[0].sources.last().unwrap();
    let expected = VariableSource::file(&source.name, text).unwrap();
    assert_eq!(**source, expected.kept_at(&root.path.join(&source.name)), "{text}");
}

#[test]
fn automatic_files_come_in_the_order_of_the_engines() {
    let sandbox = Sandbox::harmful(&["a", "none"]);
    let order = "terraform.tfvars terraform.tfvars.json .hidden.auto.tfvars B.auto.tfvars \
                 a.auto.tfvars.json b.auto.tfvars terraform.tfvars.auto.tfvars";
    for name in order.split(' ').chain(["example.tfvars"]) {
        sandbox.write(&format!("a/{name}"), if name.ends_with(".json") { "{}" } else { "" });
    }
    sandbox.write("a/terraform.tfstate", r#"{"version": 4}"#);
    let workspace = loaded(&sandbox, Settings::default());

    let a = root(&workspace, &sandbox, "a");
    assert_eq!(environments(&a), [format!("free: {order}")]);
    let others = &a.setup.state.as_ref().unwrap().other_variable_files;
    assert_eq!(others.iter().map(|file| &file.name).collect::<Vec<_>>(), ["example.tfvars"]);
    assert_eq!(root(&workspace, &sandbox, "none").setup.environments, []);
    assert_eq!(workspace.problems(), []);
}

#[test]
fn environments_lie_on_top_of_the_automatic_files_of_their_roots() {
    let sandbox = Sandbox::new(LIVE);
    let workspace = loaded(&sandbox, Settings::default());
    let app = root(&workspace, &sandbox, "live/app");
    assert_eq!(environments(&app), [PROD, "defaults: terraform.tfvars"]);
    assert_last_source(&app, "v = \"prod\"\n");
    assert_eq!(root(&workspace, &sandbox, "other").setup.environments, []);
}

#[test]
fn the_editors_environments_replace_the_files_and_a_later_namesake_wins() {
    let sandbox = Sandbox::new(LIVE);
    let settings = json!({"environments": [
        {"name": "mine", "varFiles": ["../common.tfvars"]},
        {"name": "mine", "root": "live/app", "var-files": ["env/prod.tfvars"]},
    ]});
    let workspace = loaded(&sandbox, serde_json::from_value(settings).unwrap());
    let of = |name| environments(&root(&workspace, &sandbox, name));
    assert_eq!(of("live/app"), ["mine: terraform.tfvars env/prod.tfvars"]);
    assert_eq!(of("other"), ["mine: ../common.tfvars"]);
    assert_eq!(workspace.problems(), []);
}

#[test]
fn flags_keep_their_order_and_replace_the_environments() {
    let sandbox = Sandbox::new(LIVE);
    let settings = flags(&sandbox, "--var v=a=b --var-file @/common.tfvars --var=v=");
    let workspace = loaded(&sandbox, settings);
    let name = hcl_deps_config::project::portable(&sandbox.path("common.tfvars"));
    assert_eq!(
        environments(&root(&workspace, &sandbox, "live/app")),
        [format!("flags: terraform.tfvars --var {name} --var")]
    );
    let file = VariableSource::file(name, "v = \"common\"\n").unwrap();
    let file = file.kept_at(&sandbox.path("common.tfvars"));
    let sources = [VariableSource::flag("v", "a=b"), file, VariableSource::flag("v", "")];
    assert_eq!(
        root(&workspace, &sandbox, "other").setup.environments[0].sources,
        sources.map(Arc::new)
    );
}

#[test]
fn flags_count_before_and_after_the_command_and_start_from_the_current_directory() {
    let sandbox = Sandbox::new(LIVE);
    sandbox.run("check live/app --var-file common.tfvars").exits(0);
    sandbox
        .run("--var-file before.tfvars graph live/app --var-file env/prod.tfvars")
        .exits(2)
        .complains("error: before.tfvars: no such variable file")
        .complains("error: env/prod.tfvars: no such variable file");
}

#[test]
fn errors_name_the_cause_and_no_value() {
    let sandbox = Sandbox::new(LIVE);
    sandbox.write("bad.tfvars", "a = 1\nv = 1 hunter2\n");
    sandbox.write("bad.json", "{\n\n\"v\": hunter2}");
    let cases = [
        ("check --var hunter2", "--var takes NAME=VALUE, but this one has no `=`"),
        ("graph --var v = hunter2", "this one has no `=`"),
        ("check --var =hunter2", "this NAME is empty"),
        ("check --var-file bad.tfvars", "error: bad.tfvars:2: invalid syntax"),
        ("check --var-file bad.json", "error: bad.json:3: invalid JSON"),
        ("check --var-file live", "error: live: the variable file is not a regular file"),
    ];
    for (line, message) in cases {
        let run = sandbox.run(line).exits(2).complains(message);
        assert!(!run.stderr.contains("hunter2") && run.stdout.is_empty(), "{}", run.stderr);
    }
}

#[test]
fn a_flag_must_name_a_variable_of_some_root() {
    let sandbox = Sandbox::new(
        "#- a/main.tf\nvariable \"v\" {}\n#- b/main.tf\nmodule \"m\" { source = \"../m\" }\n\
         #- m/main.tf\nvariable \"inner\" { default = 1 }",
    );
    sandbox.run("check --var v=hunter2").exits(0);
    assert_eq!(
        sandbox.run("check --var v=1 --var inner=hunter2").exits(2).stderr,
        "error: a: neither this root nor any other declares the variable `inner`, which --var sets\n"
    );
    assert_eq!(
        sandbox.run("graph b --var v=hunter2").exits(2).stderr,
        "error: b: this root does not declare the variable `v`, which --var sets\n"
    );
}

#[test]
fn a_missing_file_of_an_environment_is_one_error_and_none_in_a_called_module() {
    let sandbox = Sandbox::new(
        "#- .hcl-deps.toml\n[[environments]]\nname = \"prod\"\nvar-files = [\"prod.tfvars\"]\n\
         #- a/main.tf\nmodule \"m\" { source = \"../m\" }\n#- a/prod.tfvars\n#- m/main.tf",
    );
    sandbox.run("check").exits(0);
    sandbox.write("b/main.tf", "");
    sandbox.write("c/main.tf", "");
    assert_eq!(
        sandbox.run("check").exits(2).stderr,
        "error: b/prod.tfvars: no such variable file, which the environment `prod` names; \
         its `root` says which roots it is for (also in 1 other root)\n"
    );
}

#[test]
fn mistakes_in_an_environment_have_their_line() {
    let sandbox = Sandbox::new(LIVE);
    let cases = [
        ("root = \"other\"", 2, ".hcl-deps.toml:1: missing key `name`"),
        ("name = \"a\"\nfiles = []", 2, ".hcl-deps.toml:3: unknown key `files`"),
        ("name = \"a\"\nroot = \"{a\"", 2, ".hcl-deps.toml:3: error parsing glob"),
        ("name = \"a\"\nroot = \"othre\"", 0, ".hcl-deps.toml:3: there is no folder `othre`"),
    ];
    for (keys, status, message) in cases {
        sandbox.write(".hcl-deps.toml", format!("[[environments]]\n{keys}\n"));
        sandbox.run("check").exits(status).complains(message);
    }
}

#[test]
fn a_malformed_automatic_file_is_a_warning_and_may_set_anything() {
    let sandbox = Sandbox::new("#- main.tf\n#- a.auto.tfvars\nv = {\n#- unused.tfvars\nv = {");
    let run = sandbox.run("check").exits(0);
    assert_eq!(
        run.stderr,
        "warning: a.auto.tfvars:1: invalid syntax; its values count as not known\n"
    );
    let top = root(&loaded(&sandbox, Settings::default()), &sandbox, ".");
    let expected =
        VariableSource::unreadable("a.auto.tfvars").kept_at(&sandbox.path("a.auto.tfvars"));
    assert_eq!(*top.setup.environments[0].sources[0], expected);
}

#[test]
fn a_byte_order_mark_and_crlf_are_read() {
    let sandbox = Sandbox::new("#- main.tf");
    let text = "a = 1 # one\r\nb = <<E\r\ntwo\r\nE\r\n";
    sandbox.write("terraform.tfvars", format!("\u{feff}{text}"));
    assert_last_source(&root(&loaded(&sandbox, Settings::default()), &sandbox, "."), text);
}

#[test]
fn changes_on_disk_reach_their_root_and_no_other() {
    let sandbox = Sandbox::new(LIVE);
    let mut workspace = loaded(&sandbox, Settings::default());
    let other = root(&workspace, &sandbox, "other");
    let mut changed = |name: &str| {
        let path = sandbox.path(name);
        assert!(workspace.watched_directories().contains(path.parent().unwrap()));
        assert!(workspace.changed_on_disk(&[path]));
        assert!(Arc::ptr_eq(&other, &root(&workspace, &sandbox, "other")));
        (root(&workspace, &sandbox, "live/app"), workspace.problems().len())
    };

    sandbox.write("live/app/env/prod.tfvars", "v = 2");
    let (app, _) = changed("live/app/env/prod.tfvars");
    assert_last_source(&app, "v = 2");
    assert!(Arc::ptr_eq(&app, &changed("live/app/env/prod.tfvars").0));

    sandbox.write("live/app/new.auto.tfvars", "");
    let (app, _) = changed("live/app/new.auto.tfvars");
    assert_eq!(environments(&app)[1], "defaults: terraform.tfvars new.auto.tfvars");
    fs::remove_file(sandbox.path("live/app/terraform.tfvars")).unwrap();
    assert_eq!(
        environments(&changed("live/app/terraform.tfvars").0)[1],
        "defaults: new.auto.tfvars"
    );
    fs::remove_dir_all(sandbox.path("live/app/env")).unwrap();
    assert_eq!(changed("live/app/env").1, 1);
}

#[test]
fn unsaved_text_counts_until_its_file_is_closed() {
    let sandbox = Sandbox::new(LIVE);
    let (mut workspace, prod) =
        (loaded(&sandbox, Settings::default()), sandbox.path("live/app/env/prod.tfvars"));
    workspace.set_open(&prod, "v = ".into());
    assert_eq!(workspace.problems().iter().map(|p| p.fatal).collect::<Vec<_>>(), [false]);
    workspace.set_open(&prod, "v = 2".into());
    assert_last_source(&root(&workspace, &sandbox, "live/app"), "v = 2");
    workspace.close(&prod);
    assert_last_source(&root(&workspace, &sandbox, "live/app"), "v = \"prod\"\n");

    workspace.set_open(sandbox.path("other/never-saved.auto.tfvars"), "v = 3".into());
    assert_last_source(&root(&workspace, &sandbox, "other"), "v = 3");
}

#[test]
fn an_edit_to_a_module_reads_no_variable_file_again() {
    let sandbox = Sandbox::new(LIVE);
    let mut workspace = loaded(&sandbox, Settings::default());
    sandbox.write("live/app/env/prod.tfvars", "v = \"not reported\"");
    for text in ["# opened", "# typed", "module \"m\" { source = \"../../other\" }"] {
        workspace.set_open(sandbox.path("live/app/main.tf"), text.into());
        assert_last_source(&root(&workspace, &sandbox, "live/app"), "v = \"prod\"\n");
    }
}
