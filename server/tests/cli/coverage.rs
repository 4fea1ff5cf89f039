//! What a run says of the calls and files that it left out, and which downloads it reads.

use std::collections::BTreeSet;

use serde_json::json;

use crate::git::commit;
use crate::harness::{Run, Sandbox};

#[path = "../support/downloads.rs"]
mod recorded;

const GAPS: &str = r#"
#- app/main.tf
module "local" { source = "../shared" }
module "remote" { source = "acme/vpc/aws" }
#- shared/main.tf
resource "terraform_data" "a" { input = "one" }
#- live/a/terragrunt.hcl.json
#- live/b/terragrunt.hcl.json
#- live/b/.terragrunt-cache/x/terragrunt.hcl
#- stack/components.tfcomponent.hcl
"#;
const TOLD: &str = "Analysed 1 of 2 module calls; passed over 2 Terragrunt units and 1 Stacks file. \
                    `hcl-deps get` downloads the missing modules.";

#[test]
fn every_format_of_check_tells_the_gaps() {
    let sandbox = Sandbox::new(GAPS);
    for line in ["check", "check --format concise"] {
        sandbox.run(line).exits(0).prints(TOLD).prints(" in what was analysed.");
    }
    sandbox
        .run("check --format github")
        .prints(&format!("::warning title=hcl-deps (coverage)::{TOLD}"));
    sandbox.run("check --format sarif").complains(TOLD).json();
    sandbox.run("check --write-baseline known.json").prints(TOLD);
    sandbox.run("fix --list").complains(TOLD);
    let counts = json!({"complete": false, "calls": 2, "calls_analysed": 1, "calls_downloadable": 1,
                        "terragrunt_units": 2, "stacks_files": 1});
    assert_eq!(sandbox.run("check --format json").json()["coverage"], counts);
}

#[test]
fn impact_counts_the_calls_of_the_roots_that_the_change_reaches() {
    let sandbox = Sandbox::new(GAPS);
    commit(&sandbox.path(""));
    sandbox.write("live/a/terragrunt.hcl.json", "inputs = { cidr = 2 }\n");
    let unreached = "terragrunt.hcl.json is changed, and was not analysed\n\n\
                     Passed over 2 Terragrunt units and 1 Stacks file.\n\
                     The change since HEAD reaches 1 root (live/a)";
    sandbox.run("impact").exits(0).prints(unreached);
    sandbox.run("impact app --fail-on-gaps").exits(0);

    sandbox.edit("shared/main.tf", "one", "two");
    for format in ["text", "markdown", "github"] {
        sandbox.run(&format!("impact --format {format}")).exits(0).prints(TOLD);
    }
    assert_eq!(sandbox.run("impact --format json").json()["coverage"]["calls_analysed"], 1);
    sandbox.run("impact app --fail-on-gaps").exits(1);
}

#[test]
fn gaps_fail_the_run_only_on_request_and_whatever_the_rules_say() {
    let sandbox = Sandbox::new(GAPS);
    sandbox.write(".hcl-deps.toml", "[rules]\nmodule-not-analysed = \"off\"\n");
    sandbox.run("check app --fail-on-gaps --fail-on never").exits(1);

    sandbox.edit("app/main.tf", "acme/vpc/aws", "../shared");
    sandbox
        .run("check --fail-on-gaps")
        .exits(1)
        .prints("Analysed 2 of 2 module calls; passed over");
    sandbox.write(".hcl-deps.toml", "exclude = [\"live\", \"*.tfcomponent.hcl\"]\n");
    let whole = "Analysed 2 of 2 module calls.\nChecked 1 root (2 files): no findings.";
    sandbox.run("check --fail-on-gaps").exits(0).prints(whole);
}

#[test]
fn a_call_that_several_roots_lead_to_counts_once() {
    let sandbox = Sandbox::new(GAPS);
    sandbox.write("shared/main.tf", "module \"inner\" { source = \"acme/inner/aws\" }\n");
    sandbox.write("other/main.tf", "module \"local\" { source = \"../shared\" }\n");
    sandbox.run("check").prints("2 module-not-analysed").prints("Analysed 2 of 4 module calls");
}

#[test]
fn a_folder_of_terragrunt_units_alone_is_named_as_such() {
    Sandbox::new(GAPS).run("check live").exits(2).complains("it has 2 Terragrunt units");
}

#[test]
fn a_download_is_judged_as_the_engines_judge_it() {
    let recorded::Downloads { files, stale } = recorded::downloads();
    let (mut left_out, sandbox) = (BTreeSet::new(), Sandbox::new(""));
    let manifest = ".terraform/modules/modules.json";
    let (calls, downloads): (Vec<_>, Vec<_>) =
        files.iter().partition(|(name, _)| !name.contains('/'));
    downloads.iter().for_each(|(name, text)| sandbox.write(name, text));
    let all: serde_json::Value = serde_json::from_str(&sandbox.read(manifest)).unwrap();
    // One call at a time, as it could otherwise read the download of another row.
    for (name, text) in calls {
        let is_own = |record: &&serde_json::Value| record["Key"] == name.trim_end_matches(".tf");
        let own = all["Modules"].as_array().unwrap().iter().find(is_own);
        sandbox.write(manifest, json!({"Modules": [own]}).to_string());
        sandbox.write("main.tf", text);
        let is_analysed = sandbox.run("check --format json").json()["coverage"]["complete"] == true;
        left_out.extend((!is_analysed).then(|| name.clone()));
    }
    assert_eq!(left_out, stale);
}

/// A root whose module has been downloaded, and replaces a resource named for the release.
fn downloaded(sandbox: &Sandbox, root: &str, release: &str) {
    call(sandbox, root, release);
    let module = format!(
        "data \"terraform_remote_state\" \"a\" {{ backend = \"local\" }}\n\
         resource \"terraform_data\" \"v{}\" {{ triggers_replace = data.terraform_remote_state.a.outputs }}\n",
        release.replace('.', "_")
    );
    sandbox.write(&format!("{root}/.terraform/modules/m/main.tf"), module);
    let record = json!({"Key": "m", "Source": "registry.terraform.io/acme/m/aws", "Version": release,
                        "Dir": ".terraform/modules/m"});
    sandbox.write(
        &format!("{root}/.terraform/modules/modules.json"),
        json!({"Modules": [record]}).to_string(),
    );
}

fn call(sandbox: &Sandbox, root: &str, version: &str) {
    let call = format!(
        "source = \"acme/m/aws\"\nversion = \"{version}\"\ndepends_on = [terraform_data.up]"
    );
    let text = format!("resource \"terraform_data\" \"up\" {{}}\nmodule \"m\" {{\n{call}\n}}\n");
    sandbox.write(&format!("{root}/main.tf"), text);
}

/// For each root, the resource that its finding replaces, or else its message.
fn outcomes(run: &Run) -> Vec<String> {
    let json = run.json();
    let outcome = |finding: &serde_json::Value| {
        let what = finding["replaces"][0]["address"].as_str().or(finding["message"].as_str());
        format!(
            "{}: {}",
            finding["root"].as_str().unwrap(),
            what.unwrap().split(';').next().unwrap()
        )
    };
    json["findings"].as_array().unwrap().iter().map(outcome).collect()
}

#[test]
fn a_root_without_a_fitting_download_reads_the_newest_copy_that_fits() {
    let sandbox = Sandbox::new("");
    downloaded(&sandbox, "a", "1.9.0");
    downloaded(&sandbox, "b", "1.10.0");
    call(&sandbox, "c", "~> 1.0");
    call(&sandbox, "d", "1.9.0");
    call(&sandbox, "e", "2.0.0");
    downloaded(&sandbox, "f", "0.1.0");
    call(&sandbox, "f", "0.2.0");
    assert_eq!(
        outcomes(&sandbox.run("check --format json")),
        [
            "a: module.m.terraform_data.v1_9_0",
            "b: module.m.terraform_data.v1_10_0",
            "c: module.m.terraform_data.v1_10_0",
            "d: module.m.terraform_data.v1_9_0",
            "e: module.m was not analysed, because its source is not on disk",
            "f: module.m was not analysed, because its download is of another version",
        ]
    );
}

#[test]
fn a_version_bump_is_a_blind_spot_before_and_after_its_download() {
    let sandbox = Sandbox::new("#- .gitignore\n.terraform");
    downloaded(&sandbox, "a", "1.0.0");
    commit(&sandbox.path(""));
    for bump in [call, downloaded] {
        bump(&sandbox, "a", "2.0.0");
        let root = &sandbox.run("impact --format json").exits(0).json()["roots"][0];
        assert_eq!([&root["created"], &root["destroyed"]], [&json!([]); 2]);
        assert!(root["blind_spots"].to_string().contains("has another version"), "{root}");
    }
}
