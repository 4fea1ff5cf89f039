//! The workspace as it was at a git revision.

use std::fs;
use std::sync::Arc;

use hcl_deps::workspace::{Earlier, RevisionError, Settings, Workspace};

use crate::git::{commit, git};
use crate::harness::Sandbox;

fn committed(fixture: &str) -> Sandbox {
    let sandbox = Sandbox::new(fixture);
    commit(&sandbox.path("."));
    sandbox
}

fn loaded(sandbox: &Sandbox, paths: &[&str]) -> Workspace {
    let paths = paths.iter().map(|path| sandbox.path(path)).collect();
    let mut workspace = Workspace::new(paths, Settings::default());
    workspace.load(&|_, _| {});
    workspace
}

fn at(sandbox: &Sandbox, path: &str, revision: &str) -> Earlier {
    loaded(sandbox, &[path]).at_revision(revision).unwrap()
}

fn refusal(sandbox: &Sandbox, path: &str, revision: &str) -> String {
    loaded(sandbox, &[path]).at_revision(revision).err().expect("an error").to_string()
}

fn text<'a>(sandbox: &Sandbox, earlier: &'a Earlier, name: &str) -> Option<&'a str> {
    earlier.project.file_at(&sandbox.path(name)).map(|file| &*file.text)
}

fn data(sandbox: &Sandbox, earlier: &Earlier, name: &str) -> Option<String> {
    earlier.project.data_files().read(&sandbox.path(name)).map(|text| text.to_string())
}

/// `origin` has two commits on `main`, and one more on `topic`, which left `main` at the first.
fn branched() -> Sandbox {
    let sandbox = Sandbox::new("#- origin/main.tf\n# base\n#- origin/data.txt\nbase");
    let origin = sandbox.path("origin");
    commit(&origin);
    git(&origin, "branch topic");
    for branch in ["main", "topic"] {
        git(&origin, &format!("checkout {branch}"));
        sandbox.write("origin/main.tf", format!("# {branch}\n"));
        commit(&origin);
    }
    sandbox
}

fn clone(sandbox: &Sandbox, flags: &str) {
    git(&sandbox.path("origin"), "config uploadpack.allowFilter true");
    let origin = sandbox.path("origin");
    git(&sandbox.path("."), &format!("clone {flags} file://{} clone", origin.display()));
}

#[test]
fn unchanged_files_and_directories_are_shared_with_the_present() {
    let sandbox = committed("#- a/main.tf\n# old\n#- a/same.tf\n# same\n#- b/main.tf\n# same");
    sandbox.write("a/main.tf", "# new\n");
    let mut workspace = loaded(&sandbox, &["."]);
    workspace.set_open(sandbox.path("a/main.tf"), "# unsaved\n".into());
    let earlier = workspace.at_revision("HEAD").unwrap();

    assert_eq!(text(&sandbox, &earlier, "a/main.tf"), Some("# old\n"));
    let versions = [workspace.project(), &earlier.project];
    let [now, then] = versions.map(|project| project.file_at(&sandbox.path("a/same.tf")).unwrap());
    assert!(Arc::ptr_eq(now, then));
    let [now, then] = versions.map(|project| project.directory(&sandbox.path("b")).unwrap());
    assert!(Arc::ptr_eq(now, then));
    assert_eq!((earlier.revision.short_ids().len(), earlier.problems), (9, vec![]));
}

#[test]
fn new_roots_are_absent_and_deleted_ones_are_there() {
    let sandbox = committed("#- gone/main.tf\n# gone\n#- kept/main.tf\n# kept");
    fs::remove_dir_all(sandbox.path("gone")).unwrap();
    sandbox.write("new/main.tf", "");
    sandbox.write("kept/new.tf", "");
    for (path, expected) in [
        (".", &["gone", "kept"][..]),
        ("gone", &["gone"]),
        ("new", &[]),
        ("kept/new.tf", &["kept"]),
    ] {
        let earlier = at(&sandbox, path, "HEAD");
        let roots = earlier.project.roots().into_iter().map(|root| root.path.file_name().unwrap());
        assert_eq!(Vec::from_iter(roots), expected);
        assert_eq!(text(&sandbox, &earlier, "kept/new.tf"), None);
        assert_eq!(earlier.problems, []);
    }
}

#[test]
fn what_git_does_not_hold_comes_from_the_disk() {
    let sandbox = Sandbox::new(
        "#- repo/.gitignore\n*.secret\n*override.tf\n#- outside/main.tf\n# outside\n\
         #- repo/main.tf\nmodule \"m\" { source = \"../outside\" }\n#- repo/data.txt\nold",
    );
    commit(&sandbox.path("repo"));
    for name in ["override.tf", "added_override.tf", "new/a.secret", "new/a.txt", "data.txt"] {
        sandbox.write(&format!("repo/{name}"), "# disk");
    }
    git(&sandbox.path("repo"), "add --force added_override.tf");
    sandbox.write("repo/.terraform/modules/m/main.tf", "# download");
    let manifest = r#"{"Modules": [{"Key": "d", "Dir": ".terraform/modules/m"}]}"#;
    sandbox.write("repo/.terraform/modules/modules.json", manifest);

    let earlier = at(&sandbox, "repo", "HEAD");
    assert_eq!(text(&sandbox, &earlier, "outside/main.tf"), Some("# outside\n"));
    assert_eq!(text(&sandbox, &earlier, "repo/override.tf"), Some("# disk"));
    assert_eq!(text(&sandbox, &earlier, "repo/added_override.tf"), None);
    assert_eq!(text(&sandbox, &earlier, "repo/.terraform/modules/m/main.tf"), Some("# download"));
    assert_eq!(data(&sandbox, &earlier, "repo/new/a.secret").unwrap(), "# disk");
    assert_eq!(data(&sandbox, &earlier, "repo/new/a.txt"), None);
    assert_eq!(data(&sandbox, &earlier, "repo/data.txt").unwrap(), "old\n");
}

#[test]
fn the_present_settings_hold_unless_they_name_files_that_were_not_there() {
    let settings = |file| format!("[[environments]]\nname = \"prod\"\nvar-files = [\"{file}\"]\n");
    let sandbox = committed("#- main.tf\nvariable \"a\" {}\n#- old.tfvars\na = 1");
    let environments = || {
        let earlier = at(&sandbox, ".", "HEAD");
        assert_eq!(earlier.problems, []);
        earlier.project.roots()[0].setup.environments.len()
    };
    sandbox.write(".hcl-deps.toml", settings("old.tfvars"));
    assert_eq!(environments(), 1);
    commit(&sandbox.path("."));
    git(&sandbox.path("."), "mv old.tfvars new.tfvars");
    sandbox.write(".hcl-deps.toml", settings("new.tfvars"));
    assert_eq!(environments(), 1);
}

#[cfg(unix)]
#[test]
fn symlinks_lead_to_the_files_of_the_revision() {
    let sandbox = Sandbox::new(
        "#- shared/main.tf\n# old\n#- root/main.tf\nmodule \"m\" { source = \"./linked\" }",
    );
    sandbox.link("root/link.tf", "../shared/main.tf");
    sandbox.link("root/linked", "../shared");
    sandbox.link("root/loop.txt", "loop.txt");
    commit(&sandbox.path("."));
    sandbox.write("shared/main.tf", "# new\n");
    fs::remove_file(sandbox.path("root/linked")).unwrap();

    let earlier = at(&sandbox, "root", "HEAD");
    assert_eq!(text(&sandbox, &earlier, "root/link.tf"), Some("# old\n"));
    let linked = earlier.project.directory(&sandbox.path("root/linked")).unwrap();
    assert_eq!(linked.files[0].text, "# old\n");
    assert_eq!(data(&sandbox, &earlier, "root/loop.txt"), None);
}

#[test]
fn line_endings_are_a_change_only_where_git_keeps_them() {
    let sandbox = committed("#- main.tf\n# a\n# b\n#- same.txt\na\nb\n#- edited.txt\na\nb");
    sandbox.write("main.tf", "\u{feff}# a\r\n# b\r\n");
    sandbox.write("same.txt", "a\r\nb\n");
    sandbox.write("edited.txt", "a\r\nc\r\n");
    let has_crlf = || {
        let earlier = at(&sandbox, ".", "HEAD");
        let texts =
            ["main.tf", "same.txt", "edited.txt"].map(|n| data(&sandbox, &earlier, n).unwrap());
        let has_crlf = texts == ["# a\r\n# b\r\n", "a\r\nb\n", "a\r\nb\r\n"];
        assert!(has_crlf || texts == ["# a\n# b\n", "a\nb\n", "a\nb\n"], "{texts:?}");
        has_crlf
    };
    git(&sandbox.path("."), "config core.autocrlf false");
    assert!(!has_crlf());
    sandbox.write(".gitattributes", "* eol=crlf\n");
    assert!(has_crlf());
    git(&sandbox.path("."), "config core.autocrlf true");
    sandbox.write(".gitattributes", "");
    assert!(has_crlf());
    sandbox.write(".gitattributes", "* -text\n");
    assert!(!has_crlf());
}

#[test]
fn a_filtered_file_is_taken_from_the_disk_and_its_change_is_a_blind_spot() {
    let sandbox = committed("#- main.tf\nencrypted\n#- .gitattributes\nmain.tf filter=git-crypt");
    sandbox.write("main.tf", "# plain\n");
    let earlier = at(&sandbox, ".", "HEAD");
    assert_eq!(text(&sandbox, &earlier, "main.tf"), Some("# plain\n"));
    assert_eq!(earlier.gaps.changed_files(), [(sandbox.path("main.tf"), true)]);
    sandbox.run("impact --fail-on change").exits(1).prints("git does not give us its earlier text");
}

#[test]
fn three_dots_name_the_merge_base_also_in_a_linked_work_tree() {
    let sandbox = branched();
    git(&sandbox.path("origin"), "worktree add --detach ../linked topic");
    for folder in ["origin", "linked"] {
        for (revision, expected) in
            [("main...", "# base\n"), ("main...HEAD", "# base\n"), ("main", "# main\n")]
        {
            let earlier = at(&sandbox, folder, revision);
            assert_eq!(text(&sandbox, &earlier, &format!("{folder}/main.tf")), Some(expected));
        }
    }
}

#[test]
fn each_repository_resolves_the_revision_for_itself() {
    let sandbox = Sandbox::new("#- a/main.tf\n# a\n#- b/main.tf\n# b");
    for name in ["a", "b"] {
        commit(&sandbox.path(name));
        sandbox.write(&format!("{name}/main.tf"), "");
    }
    let earlier = loaded(&sandbox, &["a", "b"]).at_revision("HEAD").unwrap();
    assert_eq!(text(&sandbox, &earlier, "a/main.tf"), Some("# a\n"));
    assert_eq!(text(&sandbox, &earlier, "b/main.tf"), Some("# b\n"));
}

#[test]
fn a_submodule_is_read_at_its_recorded_commit() {
    let sandbox = branched();
    sandbox.write("outer/main.tf", "module \"m\" { source = \"./inner\" }");
    commit(&sandbox.path("outer"));
    git(&sandbox.path("outer"), "submodule add ../origin inner");
    commit(&sandbox.path("outer"));
    git(&sandbox.path("outer/inner"), "checkout main");
    let earlier = at(&sandbox, "outer", "HEAD");
    assert_eq!(text(&sandbox, &earlier, "outer/inner/main.tf"), Some("# topic\n"));
}

#[test]
fn what_a_sparse_checkout_leaves_out_is_not_deleted() {
    let sandbox = committed("#- a/main.tf\n#- a/deleted.tf\n#- b/main.tf");
    git(&sandbox.path("."), "sparse-checkout set a");
    fs::remove_file(sandbox.path("a/deleted.tf")).unwrap();
    let earlier = at(&sandbox, ".", "HEAD");
    assert_eq!(text(&sandbox, &earlier, "b/main.tf"), None);
    assert_eq!(text(&sandbox, &earlier, "a/deleted.tf"), Some("\n"));
}

#[test]
fn a_wrong_revision_is_told_apart_from_a_missing_repository() {
    let sandbox = branched();
    sandbox.write("plain/main.tf", "");
    assert!(refusal(&sandbox, "plain", "HEAD").contains("is not in a git work tree"));
    git(&sandbox.path("plain"), "init");
    assert!(refusal(&sandbox, "plain", "HEAD").contains("has no commit yet"));
    for wrong in ["mian", "mian...", "HEAD~9", "HEAD:main.tf", ""] {
        assert!(refusal(&sandbox, "origin", wrong).contains("check its spelling"), "{wrong}");
    }
    assert!(refusal(&sandbox, "origin", "main..topic").contains("is a range"));
    clone(&sandbox, "");
    assert!(refusal(&sandbox, "clone", "main...").contains("`origin/main`"));
    git(&sandbox.path("clone"), "checkout --orphan unrelated");
    commit(&sandbox.path("clone"));
    assert!(refusal(&sandbox, "clone", "topic...").contains("share no history"));
}

#[test]
fn a_shallow_clone_is_told_how_to_get_the_history() {
    let sandbox = branched();
    clone(&sandbox, "--depth 1 --no-single-branch");
    assert_eq!(text(&sandbox, &at(&sandbox, "clone", "HEAD"), "clone/main.tf"), Some("# topic\n"));
    for revision in ["HEAD~1", "origin/other", "origin/main..."] {
        assert!(refusal(&sandbox, "clone", revision).contains("`fetch-depth: 0`"), "{revision}");
    }
}

#[test]
fn a_partial_clone_is_told_how_to_get_a_file() {
    let sandbox = branched();
    sandbox.write("origin/data.txt", "changed");
    commit(&sandbox.path("origin"));
    clone(&sandbox, "--filter=blob:none");
    let earlier = at(&sandbox, "clone", "HEAD~1");
    assert_eq!(data(&sandbox, &earlier, "clone/data.txt"), None);
    assert!(matches!(earlier.gaps.ensure_none_missing(), Err(RevisionError::MissingObject { .. })));

    let message = refusal(&sandbox, "clone", "HEAD~2");
    let advice = message.split('`').skip(1).find_map(|quoted| quoted.strip_prefix("git ")).unwrap();
    git(&sandbox.path("clone"), advice);
    assert_eq!(text(&sandbox, &at(&sandbox, "clone", "HEAD~2"), "clone/main.tf"), Some("# base\n"));
}
