//! Downloads, as the engines make and judge them. Nothing here leaves the machine: `validate` only
//! reads the manifest, and `get` clones from a folder.

use std::collections::BTreeSet;
use std::process::Command;

use anyhow::Result;
use serde_json::Value;

use crate::deployment::{Deployment, ENGINES, Files, list, text};
use crate::git::{commit, git};

#[path = "../support/downloads.rs"]
mod recorded;

fn files<Name: AsRef<str>>(texts: impl IntoIterator<Item = (Name, String)>) -> Files {
    texts.into_iter().map(|(name, text)| (name.as_ref().into(), text.into_bytes())).collect()
}

#[test]
fn the_engines_refuse_exactly_the_stale_downloads() -> Result<()> {
    for engine in ENGINES {
        let recorded::Downloads { files: texts, stale } = recorded::downloads();
        let deployment = Deployment::new(engine, &files(texts))?;
        let mut validate = Command::new(engine);
        validate.args(["validate", "-json"]).env("CHECKPOINT_DISABLE", "1");
        let said: Value =
            serde_json::from_slice(&validate.current_dir(deployment.path()).output()?.stdout)?;
        let refused = said["diagnostics"].as_array().unwrap().iter().map(|diagnostic| {
            assert!(diagnostic["summary"].as_str().unwrap().ends_with("changed"), "{diagnostic}");
            diagnostic["range"]["filename"].as_str().unwrap().to_owned()
        });
        assert_eq!(BTreeSet::from_iter(refused), stale, "{engine}");
    }
    Ok(())
}

#[test]
fn get_brings_a_module_whose_harm_is_then_found_and_notices_a_new_ref() -> Result<()> {
    let module = r#"
data "terraform_remote_state" "lookup" { backend = "local" }
resource "terraform_data" "user" { triggers_replace = data.terraform_remote_state.lookup.outputs }
"#;
    for engine in ENGINES {
        let origin = Deployment::new(engine, &files([("vpc/main.tf", module.to_owned())]))?;
        commit(origin.path());
        ["tag app/v1", "tag app/v2"].iter().for_each(|line| git(origin.path(), line));
        let root = |tag: &str| {
            let source = format!("git::file://{}//vpc?ref={tag}&depth=1", origin.path().display());
            let call = format!(
                "module \"m\" {{\nsource = {source:?}\ndepends_on = [terraform_data.up]\n}}"
            );
            files([("main.tf", format!("resource \"terraform_data\" \"up\" {{}}\n{call}\n"))])
        };
        let deployment = Deployment::new(engine, &Files::new())?;
        let code = || -> Result<Value> {
            Ok(deployment.ask(&["check", "--fail-on", "never"])?["findings"][0]["code"].clone())
        };
        for tag in ["app/v1", "app/v2"] {
            deployment.write(&root(tag))?;
            assert_eq!(code()?, "module-not-analysed", "{engine} {tag}");
            let mut get = Command::new(env!("CARGO_BIN_EXE_hcl-deps"));
            let said = deployment.output(get.args(["get", "--engine", engine]))?;
            assert!(said.contains("Analysed 1 of 1 module call."), "{said}");
            assert_eq!(code()?, "deferred-read", "{engine} {tag}");
        }
    }
    Ok(())
}

#[test]
fn get_since_lets_impact_compare_both_releases() -> Result<()> {
    let release = |name: &str| {
        let text = format!(
            r#"
resource "terraform_data" "renamed" {{ triggers_replace = file("${{path.module}}/name.txt") }}
resource "terraform_data" "same" {{ triggers_replace = path.module }}
output "id" {{ value = terraform_data.renamed.id }}
variable "required" {{}}
# {name}"#
        );
        files([("main.tf", text), ("name.txt", name.to_owned())])
    };
    for engine in ENGINES {
        let origin = Deployment::new(engine, &Files::new())?;
        for tag in ["v1", "v2"] {
            origin.write(&release(tag))?;
            commit(origin.path());
            git(origin.path(), &format!("tag {tag}"));
        }
        let root = |tag: &str| {
            let source = format!("git::file://{}?ref={tag}", origin.path().display());
            let user = "resource \"terraform_data\" \"user\" { triggers_replace = module.m.id }";
            let text = format!("module \"m\" {{\nsource = {source:?}\nrequired = 1\n}}\n{user}\n");
            files([("main.tf", text), (".gitignore", ".terraform\n".to_owned())])
        };
        let (deployment, home) = (Deployment::new(engine, &root("v1"))?, tempfile::tempdir()?);
        commit(deployment.path());
        deployment.write(&root("v2"))?;
        let run = |line| deployment.with_cache(home.path(), line);
        let forecast = || -> Result<Value> {
            let report: Value =
                serde_json::from_str(&run("impact --fail-on never --format json")?)?;
            Ok(report["roots"][0].clone())
        };
        run("get")?;
        let one = forecast()?;
        assert!(one["needs_plan"] == true && one["replaced"][0].is_null(), "{one}");

        run("get --since HEAD")?;
        let both = forecast()?;
        let told = |it: &Value| {
            (text(&it["address"]).to_owned(), it["certain"] == true && it["surprise"] == true)
        };
        let wanted = ["module.m.terraform_data.renamed", "terraform_data.user"];
        assert_eq!(
            BTreeSet::from_iter(list(&both["replaced"]).map(told)),
            wanted.map(|it| (it.to_owned(), true)).into()
        );
        assert!(both["blind_spots"][0].is_null(), "{both}");
    }
    Ok(())
}
