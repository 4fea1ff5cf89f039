//! Which deployments are found, and what `check` and `impact` make of them.

use serde_json::json;

use crate::cases::list;
use crate::harness::{HARMFUL, Sandbox};
use crate::impact::{committed, edited};

const ROOT: &str = r#"variable "zone" {}
variable "size" { default = 1 }
resource "terraform_data" "db" {
  triggers_replace = var.zone
  input            = var.size
}"#;

/// A word that ends in `/` is a `ROOT`. `FILE=zone,size` is a variable file that sets those.
fn layout(words: &str) -> Sandbox {
    let file = |word: &str| match word.split_once('=') {
        Some((name, sets)) => {
            let sets = sets.split(',').filter(|it| !it.is_empty());
            format!(
                "#- {name}\n{}\n",
                String::from_iter(sets.map(|it| format!("{it} = \"old\"\n")))
            )
        }
        None => format!("#- {word}main.tf\n{ROOT}\n"),
    };
    committed(&String::from_iter(words.split_whitespace().map(file)))
}

/// Such as `app:prod=common.tfvars+prod.tfvars?`, where `?` marks a guess.
fn found(sandbox: &Sandbox, arguments: &str) -> String {
    let json = sandbox.run(&format!("deployments {arguments} --format json")).exits(0).json();
    let word = |it: &serde_json::Value| {
        let files = Vec::from_iter(list(&it["var_files"]).iter().map(|it| it.as_str().unwrap()));
        let (root, name) = (it["root"].as_str().unwrap(), it["environment"].as_str().unwrap_or(""));
        let word = format!(
            "{root}:{name}={}{}",
            files.join("+"),
            if it["guess"] == true { "?" } else { "" }
        );
        word.replace(".tfvars", "").trim_end_matches(['=', ':']).to_owned()
    };
    Vec::from_iter(list(&json["deployments"]).iter().map(word)).join(" ")
}

#[test]
fn each_layout_gives_its_environments() {
    let layouts = [
        ("./ dev.tfvars=zone prod.tfvars=zone,size", ".:dev=dev .:prod=prod"),
        ("./ env/dev.tfvars= env/prod.tfvars=zone", ".:dev=env/dev? .:prod=env/prod"),
        (
            "tf/ vars/a.tfvars=zone vars/b.tfvars=zone vars/c.tfvars=",
            "tf:a=../vars/a tf:b=../vars/b tf:c=../vars/c?",
        ),
        (
            "./ envs/a/terraform.tfvars=zone envs/b/terraform.tfvars=zone",
            ".:a=envs/a/terraform .:b=envs/b/terraform",
        ),
        ("./ a/app.tfvars=zone b/app.tfvars=zone", ".:a=a/app .:b=b/app"),
        (
            "./ eu/prod.tfvars=zone us/prod.tfvars=zone eu/dev.tfvars=zone",
            ".:dev=eu/dev .:eu/prod=eu/prod .:us/prod=us/prod",
        ),
        (
            "./ prod/a.tfvars=zone prod/b.tfvars=size dev/a.tfvars=zone dev/b.tfvars=size",
            ".:dev=dev/a+dev/b .:prod=prod/a+prod/b",
        ),
        (
            "./ common.tfvars=zone env/dev.tfvars=size env/prod.tfvars=size",
            ".:dev=common+env/dev? .:prod=common+env/prod?",
        ),
        (
            "./ site.tfvars=zone dev.tfvars=size prod.tfvars=size",
            ".:dev=site+dev? .:prod=site+prod?",
        ),
        (
            "./ e/_global/vars.tfvars=size e/a/vars.tfvars=zone e/b/vars.tfvars=zone",
            ".:a=e/_global/vars+e/a/vars? .:b=e/_global/vars+e/b/vars?",
        ),
        (
            "./ prod/common.tfvars=size prod/eu.tfvars=zone prod/us.tfvars=zone dev/eu.tfvars=zone",
            ".:dev/eu=dev/eu .:prod/eu=prod/common+prod/eu? .:prod/us=prod/common+prod/us?",
        ),
        (
            "./ dev.tfvars=zone prod.tfvars=zone prod.secrets.tfvars=size",
            ".:dev=dev .:prod=prod+prod.secrets?",
        ),
        ("./ secrets.tfvars=zone", ".:=secrets?"),
        ("./ terraform.tfvars=zone prod.tfvars=zone", ".:prod=terraform+prod .:default=terraform?"),
        (
            "s/app/ s/db/ c/prod/app.tfvars=zone c/prod/db.tfvars=zone c/dev/app.tfvars=zone",
            "s/app:dev=../../c/dev/app s/app:prod=../../c/prod/app s/db:prod/db=../../c/prod/db",
        ),
        ("s/app/ s/db/ c/app/prod.tfvars=zone", "s/app:prod=../../c/app/prod s/db"),
        ("s/app/ s/db/ c/prod.tfvars=zone", "s/app:prod=../../c/prod s/db:prod=../../c/prod"),
        ("live/dev/ live/prod/ vars/prod.tfvars=zone", "live/dev live/prod:prod=../../vars/prod"),
        ("a/ b/ a/prod.tfvars=zone", "a:prod=prod b"),
        (
            "./ example.tfvars=zone examples/prod.tfvars=zone tests/a.tfvars=zone prod.backend.tfvars=zone",
            ".",
        ),
        (
            "./ dev.example.tfvars=zone sample-dev.tfvars=zone sample-app.tfvars=zone",
            ".:sample-app=sample-app",
        ),
        (
            "s/app/ s/db/ tests/app/one.tfvars=zone tests/web/two.tfvars=zone",
            "s/app:one=../../tests/app/one s/db",
        ),
        ("tf/ packer/prod.tfvars=image,disk,zone", "tf"),
    ];
    let got = layouts.map(|(words, _)| (words, found(&layout(words), "")));
    let wrong = got.iter().zip(layouts).filter(|(got, (_, wanted))| got.1 != *wanted);
    assert_eq!(Vec::from_iter(wrong.map(|it| it.0)), Vec::<&(&str, String)>::new());
}

#[test]
fn a_root_that_is_asked_for_alone_finds_the_files_beside_it() {
    let sandbox = layout("infra/tf/ infra/config/prod.tfvars=zone");
    assert_eq!(found(&sandbox, "infra/tf"), "infra/tf:prod=../config/prod");
    sandbox.edit("infra/config/prod.tfvars", "old", "new");
    sandbox.run_in("infra/tf", "impact").exits(1).prints("terraform_data.db will be replaced");
}

#[test]
fn settings_and_flags_override_and_a_pattern_covers_many_files() {
    let sandbox = layout("./ e/all.tfvars=size e/a.tfvars=zone e/b.tfvars=zone s/b.tfvars=size");
    let with = |entry: &str| {
        sandbox.write(".hcl-deps.toml", format!("[[environments]]\n{entry}"));
        found(&sandbox, "")
    };
    assert_eq!(with("name = 'x'\nvar-files = ['e/a.tfvars']"), ".:x=e/a");
    assert_eq!(
        with("var-files = ['e/all.tfvars', 'e/*.tfvars', 's/*.tfvars']"),
        ".:a=e/all+e/a .:b=e/all+e/b+s/b"
    );
    assert_eq!(with("name = 'in-*'\nvar-files = ['*/b.tfvars']"), ".:in-e=e/b .:in-s=s/b");
    assert_eq!(found(&sandbox, "--var-file e/b.tfvars"), ".:=e/b");
    sandbox.write(".hcl-deps.toml", "exclude = ['s/', 'a*.tfvars']");
    assert_eq!(found(&sandbox, ""), ".:b=e/b");
}

#[test]
fn workspaces_come_from_the_maps_that_the_code_indexes() {
    let with = |expression: &str, files: &str| {
        let locals =
            "locals {\nall = { sizes = { dev = 1, prod = 2 } }\nname = terraform.workspace\n}";
        let fixture = format!(
            "#- main.tf\nvariable \"a\" {{}}\n{locals}\noutput \"a\" {{ value = {expression} }}\n{files}"
        );
        found(&Sandbox::new(&fixture), "")
    };
    assert_eq!(with("local.all.sizes[local.name]", ""), ".:dev .:prod");
    assert_eq!(
        with("lookup(local.all.sizes, local.name, local.name == \"qa\")", ""),
        ".:default .:dev .:prod .:qa"
    );
    assert_eq!(with("local.all.sizes[local.name]", "#- prod.tfvars\na = 1"), ".:prod=prod .:dev");
    assert_eq!(with("local.all.sizes[local.name]", "#- eu.tfvars\na = 1"), ".:eu=eu");
    assert_eq!(with("terraform.workspace == \"prod\"", ""), ".");
}

#[test]
fn the_extras_of_a_module_are_checked_but_not_deployed() {
    let call = "module \"m\" { source = \"../vendor/iam/modules/role\" }\nmodule \"n\" { source = \"../own/net\" }";
    let others = [
        "vendor/iam/modules/role",
        "vendor/iam/modules/user",
        "vendor/iam/wrappers",
        "own/net",
        "own/net/examples/a",
        "own/spare",
    ];
    let sandbox = Sandbox::harmful(&others);
    sandbox.write("app/main.tf", call);
    assert_eq!(found(&sandbox, ""), "app own/spare");
    assert!(
        sandbox
            .run("check --format json")
            .fields("deferred-read", "root")
            .contains(&"own/net/examples/a".to_owned())
    );
}

#[test]
fn a_guess_about_layers_gives_may_only_where_it_matters() {
    let sandbox = layout("./ common.tfvars=zone dev.tfvars=size prod.tfvars=size,zone");
    sandbox.edit("common.tfvars", "old", "new");
    sandbox.edit("prod.tfvars", "zone = \"old\"", "zone = \"new\"");
    let json = sandbox.run("impact --format json").json();
    let told = list(&json["roots"][0]["replaced"])
        .iter()
        .map(|it| json!([it["certain"], it["environments"]]));
    assert_eq!(Vec::from_iter(told), [json!([true, ["prod"]]), json!([false, ["dev"]])]);
}

#[test]
fn an_effect_in_seventy_environments_is_told_once() {
    let files = String::from_iter((0..70).map(|it| format!(" env/e{it}.tfvars=zone")));
    let sandbox = layout(&format!("./{files}"));
    sandbox.edit("main.tf", "= var.zone", "= \"${var.zone}-a\"");
    let run = sandbox.run("impact").prints("in all 70 environments");
    assert_eq!(run.stdout.lines().count(), 4, "{}", run.stdout);
}

#[test]
fn an_environment_that_comes_or_goes_needs_a_plan() {
    let sandbox = layout("./ dev.tfvars=zone prod.tfvars=zone");
    sandbox.write("qa.tfvars", "zone = \"a\"");
    sandbox.run("impact --fail-on change").exits(1).prints("the environment qa is new");
    std::fs::remove_file(sandbox.path("dev.tfvars")).unwrap();
    sandbox.run("impact").exits(0).prints("the environment dev is gone");

    let renamed = layout("./ dev.tfvars=zone,size prod.tfvars=zone");
    std::fs::rename(renamed.path("dev.tfvars"), renamed.path("qa.tfvars")).unwrap();
    renamed.edit("main.tf", "= var.zone", "= \"${var.zone}-a\"");
    renamed
        .run("impact")
        .prints("may be replaced, because triggers_replace may change; in the environment qa");
}

#[test]
fn a_first_variable_file_replaces_nothing_and_a_broken_one_may_fail() {
    for words in ["./", "./ terraform.tfvars=zone"] {
        let sandbox = layout(words);
        sandbox.write("prod.tfvars", "zone = 1");
        sandbox.run("impact").exits(0).prints("the environment prod is new");
    }
    let sandbox = layout("./ dev.tfvars=zone prod.tfvars=zone");
    sandbox.write("prod.tfvars", "zone = ");
    sandbox.run("impact").exits(1).prints("The change since HEAD: the plan may fail.");
}

#[test]
fn found_environments_lower_no_warning_and_are_named_where_they_differ() {
    let switched = HARMFUL.replace("\"down\" {", "\"down\" {\n  count = var.on ? 1 : 0");
    let sandbox = Sandbox::new(&format!(
        "#- main.tf\nvariable \"on\" {{}}\n{switched}\n#- dev.tfvars\non = false\n#- prod.tfvars\non = false"
    ));
    sandbox.run("check").exits(1);
    sandbox.write("prod.tfvars", "on = true");
    sandbox.run("check --format concise").exits(1).prints("; in the environment prod");
    sandbox.write("terraform.tfvars", "on = false");
    sandbox.run("check").exits(1);
    sandbox.write("prod.tfvars", "on = false");
    sandbox.run("check").exits(0);
}

const READER: &str = r#"#- net/main.tf
terraform {
  backend "s3" { key = "net" }
}
variable "cidr" {}
output "cidr" { value = var.cidr }
#- net/dev.tfvars
cidr = "dev-old"
#- net/prod.tfvars
cidr = "prod-old"
#- app/main.tf
data "terraform_remote_state" "net" {
  backend   = "s3"
  workspace = "prod"
  config    = { key = "net" }
}
resource "terraform_data" "web" { triggers_replace = data.terraform_remote_state.net.outputs.cidr }"#;

#[test]
fn a_chain_runs_from_a_variable_file_to_the_root_that_reads_its_workspace() {
    let sandbox = edited(READER, "net/dev.tfvars", "old", "new");
    assert_eq!(sandbox.run("impact --list-roots").stdout, "net\n");
    sandbox.edit("net/prod.tfvars", "old", "new");
    assert_eq!(sandbox.run("impact --list-roots").stdout, "net\napp\n");
    let json = sandbox.run("impact app --format json").exits(1).json();
    let [root] = list(&json["roots"]) else { panic!("{json}") };
    let files = list(&root["replaced"][0]["related"]).iter().map(|it| it["file"].as_str().unwrap());
    assert_eq!(
        Vec::from_iter(files),
        ["net/prod.tfvars", "net/main.tf", "app/main.tf", "app/main.tf"]
    );
    assert_eq!(
        sandbox.run("deployments --format json").json()["deployments"][2]["reads"],
        json!(["net"])
    );
}

#[test]
fn the_reader_of_a_root_with_a_blind_spot_needs_a_plan() {
    let called = READER.replace(
        "variable \"cidr\" {}",
        "variable \"cidr\" {}\nmodule \"m\" { source = \"a/b/old\" }",
    );
    let sandbox = edited(&called, "net/main.tf", "old", "new");
    assert_eq!(sandbox.run("impact --list-roots").stdout, "net\napp\n");
}

#[test]
fn a_single_variable_file_may_not_be_the_only_one() {
    let needs_plan = |words| {
        let sandbox = layout(words);
        sandbox.edit("main.tf", "= var.zone", "= var.zone == \"other\" ? 1 : var.zone");
        sandbox.run("impact").exits(0);
        sandbox.run("impact --fail-on change").status == 1
    };
    assert!(needs_plan("./ prod.tfvars=zone"));
    assert!(!needs_plan("./ dev.tfvars=zone prod.tfvars=zone"));
}
