//! Which table applies to a block, and how far.

use hcl_deps_check::Analysis;
use hcl_deps_config::Code;
use hcl_deps_impact::forecast::Applied;

use super::{DEFERRED, NOTHING, cause, harm_of_edit, replaced};
use crate::fixture::summary;
use crate::forecast::{lines, version};

const SERVER: &str = "resource \"acme_server\" \"a\" { size = local.x }\n";

fn table(first_line: &str, flags: &str) -> String {
    let name = first_line.split(' ').next().unwrap();
    format!(
        "\n#- tables/{name}.txt\n{first_line}\n@resource acme_server measured\nsize string {flags}\n"
    )
}

fn requiring(requirement: &str) -> String {
    format!("terraform {{\nrequired_providers {{\nacme = {requirement}\n}}\n}}\n")
}

#[test]
fn an_own_table_wins_type_by_type() {
    let fixture = r#"
resource "random_id" "a" { prefix = local.x }
resource "random_pet" "b" { prefix = local.x }
#- tables/random.txt
random 3.0.0
@resource random_id measured
prefix string a"#;
    assert_eq!(replaced(fixture), ["random_pet.b"]);
    assert_eq!(harm_of_edit(fixture), ["will replace random_pet.b"]);
}

#[test]
fn the_source_of_a_blocks_provider_names_its_table() {
    let beta = "resource \"acme_server\" \"b\" {\nprovider = acme-beta\nsize = local.x\n}\n";
    let both = [SERVER, beta, &table("acme 1.0.0", "a"), &table("acme-beta 1.0.0", "ar")].concat();
    assert_eq!(replaced(&both), ["acme_server.b"]);
    assert_eq!(replaced(&[beta, &table("acme 1.0.0", "ar")].concat()), ["acme_server.b"]);
    let renamed = requiring("{ source = \"Corp/Other\" }") + SERVER;
    assert_eq!(replaced(&(renamed.clone() + &table("other 1.0.0", "ar"))), ["acme_server.a"]);
    assert_eq!(replaced(&(renamed + &table("acme 1.0.0", "ar"))), NOTHING);
}

#[test]
fn a_constraint_that_excludes_the_tables_major_version_is_told() {
    for (measured, constraint, is_other) in [
        ("2.5.0", "~> 2.9", false),
        ("2.5.0", ">= 1.0", false),
        ("2.5.0", "< 2.0.1", false),
        ("2.5.0", "nonsense", false),
        ("0.13.1", "~> 0.9.0", false),
        ("2.5.0", "~> 1", true),
        ("2.5.0", ">= 1.2, < 2.0", true),
        ("2.5.0", ">= 3", true),
        ("0.13.1", "1.0.0", true),
    ] {
        let caveat = if is_other { " (measured on another major version)" } else { "" };
        let table = table(&format!("acme {measured}"), "ar");
        for written in [format!("\"{constraint}\""), format!("{{ version = \"{constraint}\" }}")] {
            let fixture = [&requiring(&written), SERVER, &table].concat();
            assert_eq!(replaced(&fixture), [format!("acme_server.a{caveat}")], "{written}");
        }
    }
}

#[test]
fn a_called_modules_constraint_counts_for_the_whole_root() {
    let call = "module \"m\" { source = \"./m\" }\n#- m/main.tf\n";
    let finding =
        cause(&[SERVER, call, &requiring("\"~> 1.0\""), &table("acme 2.5.0", "ar")].concat());
    assert!(finding.related.last().unwrap().message.contains(": the table is of acme 2.5.0"));
}

#[test]
fn a_table_from_documentation_is_marked() {
    let finding = cause(&[SERVER, &table("acme 1.0.0 documented", "ar")].concat());
    assert!(finding.message.ends_with("size becomes unknown (from documentation)"));
}

#[test]
fn an_edit_that_changes_the_table_in_effect_is_analysed_afresh() {
    let tables = table("acme 1.0.0", "a") + &table("other 1.0.0", "ar");
    let edit = requiring("{ source = \"corp/«acme¦other»\" }");
    for fixture in
        [[&edit, SERVER, &tables].concat(), [SERVER, &table("acme 1.0.0", "«a¦ar»")].concat()]
    {
        let fixture = DEFERRED.replace("«1¦2»", "1") + &fixture;
        let before = Analysis::new(version(&fixture, 0));
        assert_eq!(summary(&before, Code::DeferredRead), ["info data.local_file.x"]);
        let after = before.update(version(&fixture, 1));
        assert_eq!(summary(&after, Code::DeferredRead), ["warning data.local_file.x"]);
    }
}

#[test]
fn a_table_that_comes_with_a_change_reads_both_versions() {
    // The table makes `zones` a set, which must not pass for a change.
    let fixture = r#"
resource "acme_server" "a" {
  size  = «1¦2»
  zones = ["b", "a"]
}
resource "terraform_data" "b" { triggers_replace = acme_server.a.zones }
«¦#- tables/acme.txt
acme 1.0.0
@resource acme_server
size string a
zones set a»"#;
    let applied = Applied::new(version(fixture, 0));
    assert_eq!(applied.forecasts(&version(fixture, 0)), []);
    let forecast = applied.forecasts(&version(fixture, 1)).remove(0);
    assert_eq!(lines(&forecast.predictions), ["will update acme_server.a"]);
}

#[test]
fn the_table_of_a_resource_on_the_way_is_told_too() {
    let server = "resource \"acme_server\" \"a\" { note = local.x }\n";
    let follower = "resource \"terraform_data\" \"b\" { triggers_replace = acme_server.a.size }";
    let table = table("acme 2.5.0", "cuv\nnote string a");
    let finding = cause(&[server, &requiring("\"~> 1.0\""), follower, &table].concat());
    assert_eq!(finding.replaces[0].address, "terraform_data.b");
    assert!(finding.related.last().unwrap().message.contains(": the table is of acme 2.5.0"));
}
