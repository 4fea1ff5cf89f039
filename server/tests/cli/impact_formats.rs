//! What `impact` writes in each format.

use serde_json::json;

use crate::cases::list;
use crate::fixture::PROJECT;
use crate::harness::Sandbox;
use crate::impact::{CASCADE, cascade, committed, edited, shared_module};

const FORMATS: [&str; 5] = ["text", "json", "markdown", "github", "sarif"];

#[test]
fn json_has_every_list_and_a_chain_from_the_edited_line() {
    let json = cascade().run("impact --format json").exits(1).json();
    let root = &json["roots"][0];
    let empty = "fails destroyed deferred forgotten updated imported created with_other_values \
                 blind_spots";
    empty.split(' ').for_each(|key| assert_eq!(root[key], json!([]), "{key}"));
    assert_eq!((&root["root"], &root["needs_plan"]), (&json!("."), &json!(true)));
    let [changed] = list(&root["changed"]) else { panic!("{root}") };
    let fields = ["address", "action", "file", "surprise"].map(|key| &changed[key]);
    assert_eq!(json!(fields), json!(["terraform_data.vpc", "replace", "main.tf", false]));

    let b =
        list(&root["replaced"]).iter().find(|one| one["address"] == "terraform_data.b").unwrap();
    let fields =
        ["argument", "certain", "surprise", "instances", "environments"].map(|key| &b[key]);
    assert_eq!(json!(fields), json!(["triggers_replace", true, true, 1, []]));
    let lines = Vec::from_iter(list(&b["related"]).iter().map(|s| &s["range"]["start"]["line"]));
    assert_eq!((lines[0], lines[lines.len() - 1]), (&json!(2), &json!(10)));
}

#[test]
fn text_tells_an_edit_once_as_a_tree_and_sets_surprises_apart() {
    let run =
        cascade().run("impact").exits(1).prints("Surprises\n  2 resources will be replaced\n");
    let (surprises, asked_for) = run.stdout.split_once("Asked for by the change").unwrap();
    assert_eq!(surprises.matches("terraform_data.vpc will be replaced").count(), 1, "{surprises}");
    assert!(surprises.contains("main.tf:6   ├─ terraform_data.a will be replaced"), "{surprises}");
    assert!(surprises.contains("main.tf:10  └─ terraform_data.b will be replaced"), "{surprises}");
    let (asked_for, _) = asked_for.split_once("If that is meant").unwrap();
    assert!(asked_for.contains("terraform_data.vpc") && !asked_for.contains("terraform_data.a"));
    assert!(run.stdout.ends_with("The change since HEAD: 3 resources will be replaced.\n"));
}

#[test]
fn a_run_of_values_is_told_by_its_last_and_a_long_place_follows_its_row() {
    let file = format!("{}/main.tf", "folder".repeat(10));
    let locals =
        "locals {\n  a = \"cidr-1\"\n  b = local.a\n  c = local.b\n  d = local.c\n  e = local.d\n}";
    let fixture = format!("#- {file}\n{locals}\n{}", CASCADE.replace("\"cidr-1\"", "local.e"));
    let sandbox = edited(&fixture, &file, "cidr-1", "cidr-2");
    let row = format!("\n    local.e changes, by way of 3 other values  {file}:6\n");
    assert!(!sandbox.run("impact").prints(&row).stdout.contains("local.c"));
    sandbox.run("impact --all").prints("local.c changes");
}

#[test]
fn markdown_nests_the_branches_and_sets_addresses_as_code() {
    (cascade().run("impact --format markdown").exits(1))
        .prints("#### Surprises\n\n**2 resources will be replaced**\n\n- `main.tf:2` ")
        .prints("\n  - `main.tf:6` `terraform_data.a` will be replaced");
}

#[test]
fn annotations_and_alerts_stand_on_the_edited_line() {
    let sandbox = cascade();
    let run = sandbox.run("impact --format github").exits(1);
    let lines = Vec::from_iter(run.stdout.lines());
    assert!(lines[0].starts_with("::error file=main.tf,line=2,"), "{}", run.stdout);
    assert!(lines[0].contains("(impact-surprise)::2 resources will be replaced%0A"));
    assert!(lines[1].starts_with("::warning file=main.tf,line=2,"), "{}", run.stdout);

    let sarif = &sandbox.run("impact --format sarif").exits(1).json()["runs"][0];
    let alert = &sarif["results"][0];
    assert_eq!(alert["locations"][0]["physicalLocation"]["region"]["startLine"], 2);
    let rule = &sarif["tool"]["driver"]["rules"][alert["ruleIndex"].as_u64().unwrap() as usize];
    assert_eq!((&rule["id"], &alert["level"]), (&json!("impact-surprise"), &json!("error")));
}

#[test]
fn a_deleted_block_is_annotated_at_the_gap_that_it_left() {
    let [a, b, c] =
        ["a", "b", "c"].map(|name| format!("resource \"terraform_data\" \"{name}\" {{}}\n"));
    let sandbox = committed(&format!("#- main.tf\n{a}{b}{c}"));
    sandbox.write("main.tf", format!("# one\n# two\n{a}{c}"));
    sandbox.run("impact").exits(0).prints("main.tf:2 (old)");
    sandbox.run("impact --format github").prints("::warning file=main.tf,line=4,");
    assert_eq!(sandbox.run("impact --format json").json()["roots"][0]["destroyed"][0]["old"], true);
}

#[test]
fn the_same_lines_in_several_roots_are_told_once_unless_all_is_asked_for() {
    let sandbox = shared_module();
    let count =
        |flags| sandbox.run(&format!("impact {flags}")).after("terraform_data.b will be").len();
    assert_eq!([count(""), count("--format github"), count("--all")], [1, 1, 2]);
    (sandbox.run("impact").prints("2 resources will be replaced in live/dev"))
        .prints("note: also in 1 other root (live/prod)")
        .prints("reaches 2 roots (live/dev and live/prod): 6 resources will be replaced.");
}

#[test]
fn the_same_lines_in_several_calls_are_told_once_and_counted_in_full() {
    let calls = "module \"x\" { source = \"./net\" }\nmodule \"y\" { source = \"./net\" }";
    let fixture = format!("#- main.tf\n{calls}\n#- net/main.tf\n{CASCADE}");
    let run = edited(&fixture, "net/main.tf", "cidr-1", "cidr-2").run("impact");
    let run =
        run.prints("  4 resources will be replaced\n").prints("also in 1 other call (module.y)");
    assert_eq!(run.after("terraform_data.b will be").len(), 1);
}

#[test]
fn the_command_in_a_remedy_lists_rewrites() {
    let other = "resource \"terraform_data\" \"other\" { input = 1 }\n#- service/variables.tf";
    let fixture = (PROJECT.replace("#- service/variables.tf", other))
        .replace("[local_file.record]", "[local_file.record, terraform_data.other]");
    let sandbox = edited(&fixture, "main.tf", "input = 1", "input = 2");
    let json = sandbox.run("impact --format json").exits(1).json();
    let command = json["roots"][0]["replaced"][0]["remedy"]["command"].as_str().unwrap();
    assert_eq!(command, "hcl-deps fix --list --at main.tf:9");
    sandbox.follow(command).exits(0).prints("--form");
    sandbox.run("impact").prints(command);
}

#[test]
fn the_moved_block_that_is_printed_undoes_the_harm() {
    let sandbox =
        edited("#- main.tf\nresource \"terraform_data\" \"old\" {}", "main.tf", "old", "new");
    let block = "moved {\n  from = terraform_data.old\n  to   = terraform_data.new\n}";
    sandbox.run("impact --format markdown").prints(&format!("```hcl\n{block}\n```"));
    let json = sandbox.run("impact --format json").json();
    assert_eq!(json["roots"][0]["destroyed"][0]["remedy"]["block"], block);
    sandbox.write("moved.tf", block);
    sandbox.run("impact --fail-on destroy").exits(0);
}

#[test]
fn a_blind_spot_is_said_in_every_format() {
    let call = "module \"far\" {\n  source  = \"example/far/acme\"\n  version = \"1.0.0\"\n}";
    let sandbox = edited(&format!("#- main.tf\n{call}"), "main.tf", "1.0.0", "2.0.0");
    for format in FORMATS {
        sandbox.run(&format!("impact --format {format}")).exits(0).prints("module.far");
    }
    sandbox.run("impact").prints("as far as the files show");
    assert_eq!(sandbox.run("impact --list-roots").stdout, ".\n");
}

/// Each edit replaces a resource with a long name, and so does a surprise to `followers` others.
fn large(edits: usize, followers: usize) -> Sandbox {
    let mut text = "#- main.tf\n".to_owned();
    for edit in 0..edits {
        let name = format!("{}{edit}", "long_".repeat(40));
        text +=
            &format!("resource \"terraform_data\" \"{name}\" {{ triggers_replace = \"old\" }}\n");
        for follower in 0..followers {
            text += &format!(
                "resource \"terraform_data\" \"{name}_{follower}\" {{ triggers_replace = terraform_data.{name}.id }}\n"
            );
        }
    }
    edited(&text, "main.tf", "old", "new")
}

#[test]
fn what_is_left_out_is_said() {
    let sandbox = large(25, 15);
    (sandbox.run("impact").prints("note: not shown without --all: terraform_data.long_"))
        .prints("not shown without --all: 75 resources will be replaced");
    assert!(!sandbox.run("impact --all").stdout.contains("not shown"));

    let run = sandbox.run("impact --format markdown").prints("more items did not fit");
    assert!(run.stdout.len() < 65_536, "{}", run.stdout.len());
    run.prints("#### Asked for by the change\n\n* `main.tf:");
    assert!(!sandbox.run("impact --format markdown --all").stdout.contains("did not fit"));
}

#[cfg(unix)]
#[test]
fn the_name_of_a_folder_stays_text_and_no_value_is_shown() {
    let file = "@team <b>`%\n::error::\x1b[31m/main.tf";
    let sandbox = Sandbox::new("");
    sandbox.write(file, CASCADE);
    crate::git::commit(&sandbox.path(""));
    sandbox.edit(file, "cidr-1", "cidr-2");
    for format in FORMATS {
        let text = sandbox.run(&format!("impact --all --format {format}")).exits(1).stdout;
        assert!(!["\x1b", "\n::error::", "cidr-"].iter().any(|bad| text.contains(bad)), "{text}");
    }
    sandbox.run("impact --format github").prints("file=@team <b>`%25%0A%3A%3Aerror%3A%3A");
    sandbox.run("impact --format markdown").prints(" in `@team` `` <b>`%␊::error::␛[31m ``**");
    assert_eq!(sandbox.run("impact --list-roots").stdout.lines().count(), 1);
}
