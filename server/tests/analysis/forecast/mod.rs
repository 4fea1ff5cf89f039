//! What a change will do, on projects written inline.

mod addresses;
mod chains;
mod deployments;
mod engine_rules;
mod in_use;
mod lookups;
mod needs_plan;
mod providers;
mod states;
mod symbols;

use std::sync::Arc;

use hcl_deps_config::Engine;
use hcl_deps_config::project::{MemoryFiles, Project};
use hcl_deps_impact::forecast::{Applied, Forecast, Prediction};

use crate::fixture::{path, project_with};

/// `«old¦new»` marks an edit, and a `.tofu` file picks OpenTofu.
pub fn version(fixture: &str, side: usize) -> Project {
    let mut pieces = fixture.split('«');
    let mut text = pieces.next().unwrap().to_owned();
    for piece in pieces {
        let (edit, rest) = piece.split_once('»').unwrap();
        text += edit.split('¦').nth(side).unwrap();
        text += rest;
    }
    let engine = if text.contains(".tofu\n") { Engine::Tofu } else { Engine::Terraform };
    let mut project = project_with(&text, |_, setup| {
        setup.engine = engine;
        setup.own_tables = crate::provider_facts::tables_in(&text);
    });
    let files = text.split("\n#- ").skip(1).filter_map(|file| file.split_once('\n'));
    let files: MemoryFiles = files.map(|(name, text)| (path(name), text)).collect();
    project.set_data_files(Arc::new(files));
    project
}

pub fn forecast(fixture: &str) -> Forecast {
    let forecasts = Applied::new(version(fixture, 0)).forecasts(&version(fixture, 1));
    forecasts.into_iter().find(|one| *one.root == path("")).expect("the change reaches the root")
}

/// Such as `will replace terraform_data.a`.
pub fn lines(predictions: &[Prediction]) -> Vec<String> {
    let line = |one: &Prediction| {
        let will = if one.is_certain { "will" } else { "may" };
        format!("{will} {} {}", one.action.as_str(), one.address)
    };
    predictions.iter().map(line).collect()
}

#[track_caller]
pub fn assert_plan(fixture: &str, expected: &[&str]) {
    assert_eq!(lines(&forecast(fixture).predictions), expected);
}

fn blind_spots(fixture: &str) -> Vec<String> {
    forecast(fixture).blind_spots.into_iter().map(|spot| spot.text()).collect()
}

#[test]
fn a_root_without_an_edit_is_not_reached() {
    let fixture = "resource \"terraform_data\" \"a\" { input = «1¦  1 /* same */» }";
    assert_eq!(Applied::new(version(fixture, 0)).forecasts(&version(fixture, 1)), []);
}

#[test]
fn harm_that_a_default_hides_is_told_apart() {
    let forecast = forecast(
        r#"
variable "on" { default = false }
resource "terraform_data" "a" {
  count            = var.on ? 1 : 0
  triggers_replace = «1¦2»
}"#,
    );
    assert_eq!(forecast.predictions, []);
    assert_eq!(lines(&forecast.with_other_values), ["may replace terraform_data.a"]);
}

#[test]
fn instances_that_we_cannot_tell_are_compared_as_one() {
    let fixture = |edit| {
        format!(
            r#"
variable "all" {{}}
resource "terraform_data" "a" {{
  for_each         = {{ for key, one in var.all : key => one if {edit} }}
  triggers_replace = [each.key, each.value.name]
  input            = «1¦2»
}}
resource "terraform_data" "b" {{
  for_each         = var.all
  triggers_replace = terraform_data.a[each.key].id
}}"#
        )
    };
    assert_plan(&fixture("one.on"), &["may update terraform_data.a"]);
    assert_plan(
        &fixture("one.«on¦enabled»"),
        &[
            "may destroy terraform_data.a",
            "may update terraform_data.a",
            "may create terraform_data.a",
        ],
    );
    assert!(
        blind_spots(&fixture("one.«on¦enabled»"))[0].starts_with("no value is given for var.all")
    );
}

#[test]
fn the_move_to_a_first_index_is_implied_unless_a_block_names_the_resource() {
    let counted = "resource \"terraform_data\" \"a\" {\n«¦count = 1»\n}\n";
    assert_plan(counted, &[]);
    let named =
        format!("{counted}moved {{\nfrom = terraform_data.old\nto = terraform_data.a[0]\n}}");
    assert_plan(&named, &["will destroy terraform_data.a", "will create terraform_data.a"]);
    assert!(forecast(&named).predictions[0].is_surprise);
}

#[test]
fn a_file_that_an_expression_reads_counts_field_by_field() {
    let fixture = |edit| {
        format!(
            r#"
variable "image" {{}}
resource "terraform_data" "a" {{
  triggers_replace = yamldecode(file("bundle.yaml")).images[var.image]
}}
#- bundle.yaml
version: «1.0.0¦1.0.1»
images:
  ubuntu: {edit}
  debian: 0x12
"#
        )
    };
    let unrelated = fixture("0001-jammy");
    assert_eq!(Applied::new(version(&unrelated, 0)).forecasts(&version(&unrelated, 1)), []);
    assert_plan(&fixture("«0001¦0002»-jammy"), &["may replace terraform_data.a"]);
}

#[test]
fn the_hash_of_a_file_follows_its_text() {
    assert_plan(
        "resource \"terraform_data\" \"a\" { triggers_replace = filemd5(\"run.sh\") }\n#- run.sh\n«a¦b»",
        &["will replace terraform_data.a"],
    );
}

#[test]
fn a_module_that_is_not_on_disk_is_a_blind_spot_and_keeps_its_outputs() {
    let fixture = |version, input| {
        format!(
            r#"
module "vpc" {{
  source  = "acme/vpc/aws"
  version = "{version}"
  name    = "{input}"
}}
resource "terraform_data" "a" {{ triggers_replace = module.vpc.id }}"#
        )
    };
    for (fixture, said) in [
        (fixture("«1.0¦2.0»", "a"), "module.vpc has another version"),
        (fixture("1.0", "«a¦b»"), "module.vpc is not on disk, so what the change to its name"),
    ] {
        assert_plan(&fixture, &[]);
        assert!(blind_spots(&fixture)[0].starts_with(said), "{:?}", blind_spots(&fixture));
    }
}

#[test]
fn versions_backends_and_connections_are_blind_spots() {
    let spots = blind_spots(
        r#"
terraform {
  required_providers { aws = { version = "«5¦6».0" } }
  backend "s3" { key = "«a¦b»" }
}
provider "aws" { region = "«eu-west-1¦eu-west-2»" }
#- .terraform.lock.hcl
provider "example.test/hashicorp/aws" {
  version = "«5¦6».0.0"
}"#,
    );
    let starts = [
        "the provider aws may get",
        "the backend",
        "the provider aws is locked",
        "region of provider.aws",
    ];
    assert_eq!(spots.len(), starts.len(), "{spots:?}");
    assert!(spots.iter().zip(starts).all(|(spot, start)| spot.starts_with(start)), "{spots:?}");
}

#[test]
fn a_syntax_error_destroys_nothing() {
    assert_plan("resource \"terraform_data\" \"a\" {«}¦»\n", &["may reject "]);
}

#[test]
fn a_reference_to_a_deleted_block_fails_the_plan() {
    assert_plan("«locals { a = 1 }¦»\noutput \"a\" { value = local.a }", &["will reject output.a"]);
}

#[test]
fn no_text_holds_a_value_but_instance_keys_are_shown() {
    let forecast = forecast(
        r#"
variable "users" { default = «["secret-a", "secret-b"]¦["secret-b", "secret-c"]» }
resource "terraform_data" "keyed" { for_each = { for it in var.users : substr(it, 7, 1) => it } }
resource "terraform_data" "all" { triggers_replace = var.users }"#,
    );
    assert_eq!(forecast.predictions.len(), 3);
    assert!(!format!("{forecast:?}").contains("secret"));
    assert!(forecast.predictions.iter().any(|it| it.subject() == "terraform_data.keyed[\"a\"]"));
}
