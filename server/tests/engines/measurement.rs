//! `hcl-deps providers measure` on real providers, as `init` installs them.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::json;

use crate::deployment::{Deployment, Files};

const EMBEDDED: &str = include_str!("../../crates/knowledge/tables/random.txt");
const PUBLIC: &str = r#"resource "random_pet" "a" {}"#;

/// The binary of `random` plays a provider that nobody has heard of.
const PRIVATE: &str = r#"
terraform {
  required_providers {
    random = { source = "example.invalid/acme/private" }
  }
}

resource "terraform_data" "up" {}

data "terraform_remote_state" "lookup" {
  depends_on = [terraform_data.up]
  backend    = "local"
  defaults   = { prefix = "a" }
}

resource "random_pet" "a" {
  prefix = data.terraform_remote_state.lookup.outputs.prefix
}
"#;

fn deployment(engine: &'static str, configuration: &str) -> Result<Deployment> {
    Deployment::new(engine, &Files::from([("main.tf".into(), configuration.into())]))
}

/// The exit status, and all that was printed.
fn run(deployment: &Deployment, line: &str) -> Result<(Option<i32>, String)> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hcl-deps"));
    command.args(line.split(' ')).current_dir(deployment.path()).env("ACME_TOKEN", "secret");
    let output = command.output()?;
    Ok((output.status.code(), String::from_utf8([output.stdout, output.stderr].concat())?))
}

fn measure(deployment: &Deployment, flags: &str) -> Result<()> {
    let (status, printed) = run(deployment, format!("providers measure {flags}").trim())?;
    assert_eq!(status, Some(0), "{printed}");
    Ok(())
}

fn table(deployment: &Deployment, provider: &str) -> Result<String> {
    Ok(fs::read_to_string(deployment.path().join(format!(".hcl-deps/providers/{provider}.txt")))?)
}

fn embedded(type_name: &str) -> String {
    let header = format!("resource {type_name} ");
    format!("@{}", EMBEDDED.split('@').find(|it| it.starts_with(&header)).expect("a section"))
}

fn installed_binary(deployment: &Deployment) -> Result<PathBuf> {
    let mut walk = ignore::WalkBuilder::new(deployment.path().join(".terraform/providers"));
    let paths = walk.standard_filters(false).follow_links(true).build().flatten();
    let is_binary = |entry: &ignore::DirEntry| {
        entry.file_name().to_string_lossy().starts_with("terraform-provider-")
    };
    Ok(fs::canonicalize(paths.filter(is_binary).last().context("no binary")?.path())?)
}

#[test]
fn the_types_in_use_are_measured_and_earlier_ones_kept() -> Result<()> {
    for engine in ["terraform", "tofu"] {
        let deployment = deployment(engine, PUBLIC)?;
        let (status, printed) = run(&deployment, "providers measure")?;
        assert!(status == Some(2) && printed.contains("random: it is not installed"), "{printed}");

        deployment.init()?;
        measure(&deployment, "")?;
        let (id, pet) = (embedded("random_id"), embedded("random_pet"));
        assert_eq!(table(&deployment, "random")?, format!("random 3.9.0\n{pet}"));

        fs::write(deployment.path().join("main.tf"), PUBLIC.replace("pet", "id"))?;
        measure(&deployment, "--only random")?;
        assert_eq!(table(&deployment, "random")?, format!("random 3.9.0\n{id}{pet}"));

        measure(&deployment, "--all-types")?;
        assert_eq!(table(&deployment, "random")?, EMBEDDED);
    }
    Ok(())
}

#[test]
fn a_private_providers_table_gives_findings_their_victims() -> Result<()> {
    let public = deployment("terraform", PUBLIC)?;
    public.init()?;
    let binary = installed_binary(&public)?;
    let platform = binary.parent().and_then(Path::file_name).context("no platform")?;

    let private = deployment("terraform", PRIVATE)?;
    let folder = private.path().join(".mirror/example.invalid/acme/private/1.2.3").join(platform);
    fs::create_dir_all(&folder)?;
    symlink(&binary, folder.join("terraform-provider-private"))?;
    private.run("init", &["-plugin-dir=.mirror"])?;
    assert_eq!(private.ask(&["providers"])?[0]["table"], json!(null));
    let before = run(&private, "check")?;
    assert_eq!(before.0, Some(0), "{}", before.1);

    measure(&private, "")?;
    assert_eq!(table(&private, "private")?, format!("private 1.2.3\n{}", embedded("random_pet")));
    assert_eq!(private.ask(&["providers"])?[0]["table"]["origin"], "repository");
    let (status, printed) = run(&private, "check")?;
    assert!(status == Some(1) && printed.contains("random_pet.a"), "{printed}");
    Ok(())
}

#[test]
fn a_provider_sees_no_environment_or_network_and_its_failure_stops_no_other() -> Result<()> {
    let deployment = deployment("terraform", PUBLIC)?;
    deployment.init()?;
    let plugins = deployment.path().join(".plugins");
    fs::create_dir(&plugins)?;
    symlink(installed_binary(&deployment)?, plugins.join("terraform-provider-random_v3.9.0"))?;
    // It notes its surroundings and ends, which is no way to behave for a provider.
    let (broken, seen) = (plugins.join("terraform-provider-acme_v1.0.0"), plugins.join("seen"));
    let script = "export -p; while read -r line; do echo \"$line\"; done </proc/self/net/route";
    fs::write(&broken, format!("#!/bin/sh\n({script}) >'{}'\n", seen.display()))?;
    fs::set_permissions(&broken, fs::Permissions::from_mode(0o755))?;
    fs::write(deployment.path().join("more.tf"), r#"resource "acme_widget" "a" {}"#)?;

    let (status, printed) = run(&deployment, "providers measure --plugins .plugins")?;
    assert!(status == Some(2) && printed.contains("acme: it did not start"), "{printed}");
    assert!(table(&deployment, "acme").is_err());
    assert!(table(&deployment, "random")?.contains("@resource random_pet known measured"));

    let seen = fs::read_to_string(seen)?;
    assert!(seen.contains("TF_PLUGIN_MAGIC_COOKIE") && !seen.contains("ACME_TOKEN"), "{seen}");
    assert!(seen.lines().last().is_some_and(|heading| heading.starts_with("Iface")), "{seen}");
    Ok(())
}
