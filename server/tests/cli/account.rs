//! Every changed file is accounted for, and an edit that fails every plan is told so.

use serde_json::json;

use crate::cases::list;
use crate::git::git;
use crate::impact::{committed, edited};

/// The verdict on `file` once it is edited, in a root with these blocks.
fn verdict(blocks: &str, file: &str) -> String {
    let sandbox =
        edited(&format!("#- app/main.tf\n{blocks}\n#- {file}\nname = \"old\""), file, "old", "new");
    let json = sandbox.run("impact --format json").json();
    let [account] = list(&json["files"]) else { panic!("{json}") };
    let verdict = account["verdict"].as_str().unwrap();
    let needs_plan = list(&json["roots"]).iter().any(|it| it["needs_plan"] == true);
    assert_eq!(needs_plan, matches!(verdict, "reaches" | "blind-spot"), "{json}");
    verdict.to_owned()
}

#[test]
fn each_way_to_name_a_file_gives_its_verdict() {
    let given = |argument: &str| {
        format!(
            "resource \"acme_thing\" \"a\" {{\n{argument}\n}}\nvariable \"free\" {{}}\nlocals {{ top = path.module }}"
        )
    };
    let cases = [
        ("a = file(\"run.sh\")", "app/run.sh", "reaches"),
        ("a = length(file(\"run.sh\"))", "app/run.sh", "no-effect"),
        ("a = file(\"other.sh\")", "app/run.sh", "unused"),
        ("handler = \"run.sh\"", "app/run.sh", "blind-spot"),
        ("chart = \"web\"", "app/web/values.yaml", "blind-spot"),
        ("name = \"web\"", "app/web/values.yaml", "unused"),
        ("path = \"/\"", "app/run.sh", "unused"),
        ("context = path.module", "app/Dockerfile", "blind-spot"),
        ("context = path.module", "app/README.md", "unused"),
        ("source_dir = \"${local.top}/src\"", "app/src/a.py", "blind-spot"),
        ("source_dir = \"${local.top}/src\"", "app/tools/a.py", "unused"),
        ("a = format(\"%s/../src\", path.module)", "src/a.py", "blind-spot"),
        ("a = filemd5(var.free)", "app/dist/a.zip", "blind-spot"),
        ("a = filemd5(var.free)", "other/a.zip", "unused"),
        ("a = file(\"${var.free}/policy.json\")", "other/policy.json", "blind-spot"),
        ("a = fileset(path.module, \"*.yml\")", "app/a.yml", "blind-spot"),
        ("a = 1", "app/env/odd.tfvars", "blind-spot"),
        ("output_path = \"a.zip\"", "app/a.zip", "unused"),
        ("name = basename(abspath(path.root))", "app/run.sh", "unused"),
        ("a = 1", "docs/odd.tfvars", "unused"),
        ("}\nterraform {\nbackend \"s3\" {}", "app/backends/prod.hcl", "blind-spot"),
    ];
    let got = cases.map(|(argument, file, _)| (argument, file, verdict(&given(argument), file)));
    let wrong = got.iter().zip(cases).filter(|(got, wanted)| got.2 != wanted.2).map(|it| it.0);
    assert_eq!(Vec::from_iter(wrong), Vec::<&(&str, &str, String)>::new());
}

#[test]
fn a_new_root_in_a_hidden_folder_is_listed_before_git_tracks_it() {
    let sandbox = committed("#- app/main.tf\nlocals {}");
    sandbox.write(".ci/main.tf", "resource \"terraform_data\" \"a\" {}");
    assert_eq!(sandbox.run("impact --list-roots").stdout, ".ci\n");
    assert_eq!(sandbox.run("impact app --list-roots").stdout, "");
}

#[test]
fn variable_files_that_git_tracks_count_in_an_ignored_folder() {
    let sandbox = committed(
        "#- main.tf\nvariable \"a\" {}\noutput \"a\" { value = var.a }\n#- env/prod.tfvars\na = 1",
    );
    sandbox.write(".gitignore", "env/");
    sandbox.edit("env/prod.tfvars", "1", "2");
    sandbox.run("impact").prints("output.a may change; in the environment prod");
}

#[test]
fn a_sparse_checkout_is_forecast_whole_with_either_kind_of_index() {
    for flag in ["--no-sparse-index", "--sparse-index"] {
        let sandbox = crate::impact::shared_module();
        git(&sandbox.path(""), &format!("sparse-checkout set {flag} shared live/dev"));
        assert!(!sandbox.path("live/prod").exists());
        assert_eq!(sandbox.run("impact --list-roots").stdout, "live/dev\nlive/prod\n", "{flag}");
    }
}

#[test]
fn a_missing_module_fails_the_plan_unless_a_tool_may_fetch_it() {
    let sandbox = committed("#- main.tf\nlocals {}\n#- .gitignore\nvendor/");
    sandbox.write("main.tf", "module \"a\" { source = \"./vendor/a\" }");
    assert_eq!(sandbox.run("impact --format json").exits(0).json()["roots"][0]["fails"], json!([]));
    sandbox.write("main.tf", "module \"a\" { source = \"./vendr/a\" }");
    sandbox.run("impact").exits(1).prints("the plan will fail, because module.a calls a folder");
}

#[test]
fn a_required_variable_fails_only_the_environments_that_lack_it() {
    let fixture = "#- main.tf\nvariable \"a\" {}\noutput \"a\" { value = 1 }\n#- dev.tfvars\na = 1\n#- prod.tfvars\na = 2";
    let sandbox = edited(fixture, "main.tf", "output", "variable \"b\" {}\noutput");
    sandbox.edit("dev.tfvars", "a = 1", "a = 1\nb = 1");
    sandbox.run("impact").exits(1).prints(
        "may fail, because nothing that we see sets the required var.b; in the environment prod",
    );
    sandbox.run("impact --var-file prod.tfvars").exits(1).prints("the plan will fail");

    let from_flags =
        edited("#- main.tf\nvariable \"a\" {}", "main.tf", "{}", "{}\nvariable \"b\" {}");
    from_flags.run("impact").exits(0).prints("unless a flag or the environment does");
}

#[test]
fn a_pipeline_that_sets_a_variable_anew_is_a_blind_spot() {
    for (line, verdict) in [
        ("TF_VAR_size: old", "blind-spot"),
        ("run: terraform apply -var 'size=old'", "blind-spot"),
        ("TF_VAR_other: old", "unused"),
        ("TF_VAR_size: 1\nname: old", "unused"),
    ] {
        let fixture =
            format!("#- app/main.tf\nvariable \"size\" {{}}\n#- .github/workflows/a.yml\n{line}");
        let sandbox = edited(&fixture, ".github/workflows/a.yml", "old", "new");
        assert_eq!(
            sandbox.run("impact --format json").json()["files"][0]["verdict"],
            verdict,
            "{line}"
        );
    }
}

#[test]
fn a_rewrite_holds_for_the_callers_that_a_sparse_checkout_leaves_out() {
    let sandbox = committed(crate::fixture::NETWORK);
    let title =
        || sandbox.run("fix main.tf --list --format json").json()["remedies"][0]["title"].clone();
    let alone = title();
    sandbox.write("other/main.tf", "module \"a\" {\n  source = \"../endpoint\"\n}\n");
    crate::git::commit(&sandbox.path(""));
    let shared = title();
    git(&sandbox.path(""), "sparse-checkout set --no-cone /* !/other");
    assert!(!sandbox.path("other").exists() && alone != shared);
    assert_eq!(title(), shared);
}
