//! `depends_on` entries that name nothing.

use hcl_deps::workspace::{Settings, Workspace};
use hcl_deps_check::Analysis;
use hcl_deps_config::Code;

use crate::harness::Sandbox;

const CODE: &str = "undeclared-depends-on";

fn with_entry(entry: &str) -> Sandbox {
    Sandbox::new(&format!(
        r#"#- main.tf
resource "terraform_data" "server" {{
  depends_on = [{entry}]
}}
#- others.tf
variable "name" {{}}
resource "terraform_data" "network" {{}}
data "acme_zone" "public" {{}}
module "storage" {{ source = "./storage" }}
module "remote" {{ source = "acme/remote/aws" }}
#- storage/main.tf
resource "acme_bucket" "logs" {{}}"#
    ))
}

fn helps(sandbox: &Sandbox) -> Vec<String> {
    sandbox.run("check --format json").fields(CODE, "help")
}

#[test]
fn an_undeclared_name_is_an_error_with_the_likeliest_block() {
    (with_entry("terraform_data.netwrok").run("check").exits(1))
        .prints("error[undeclared-depends-on]: depends_on names terraform_data.netwrok, which")
        .prints("--> main.tf:2:17");
    for (entry, meant) in [
        ("terraform_data.netwrok[0]", "terraform_data.network"),
        ("\"terraform_data.netwrok\"", "terraform_data.network"),
        ("null_resource.network", "terraform_data.network"),
        ("acme_zone.public", "data.acme_zone.public"),
        ("module.storag", "module.storage"),
        ("storage", "module.storage"),
    ] {
        assert_eq!(helps(&with_entry(entry)), [format!("did you mean {meant}?")], "{entry}");
    }
    for entry in ["acme_bucket.logs", "var.size", "local.size", "data.acme_zone"] {
        let help = "name a block of this module, or remove the entry";
        assert_eq!(helps(&with_entry(entry)), [help], "{entry}");
    }
}

#[test]
fn what_the_engines_accept_is_not_reported() {
    let entries = "resource.terraform_data.network, data.acme_zone.public, var.name, path.module, \
                   module.storage.no_output, module.remote";
    assert_eq!(helps(&with_entry(entries)), [""; 0]);
}

#[test]
fn a_called_module_and_a_json_file_are_checked_too() {
    let sandbox = with_entry("");
    let json = r#"{"output": {"id": {"value": 1, "depends_on": ["acme_bucket.log"]}}}"#;
    sandbox.write("storage/outputs.tf.json", json);
    assert_eq!(helps(&sandbox), ["did you mean acme_bucket.logs?"]);
}

#[test]
fn a_file_that_was_not_read_in_full_may_declare_the_name() {
    let sandbox = with_entry("terraform_data.extra");
    sandbox.write("storage/broken.tf", "resource {{");
    assert_eq!(helps(&sandbox).len(), 1);
    sandbox.write("extra.tf", "resource \"terraform_data\" \"extra {}");
    assert_eq!(helps(&sandbox), [""; 0]);
    std::fs::File::create(sandbox.path("extra.tf")).unwrap().set_len(1 << 30).unwrap();
    assert_eq!(helps(&sandbox), [""; 0]);
}

#[test]
fn the_finding_follows_unsaved_edits_to_another_file() {
    let sandbox = with_entry("terraform_data.extra");
    let mut workspace = Workspace::new(vec![sandbox.path("")], Settings::default());
    workspace.load(&|_, _| {});
    let mut analysis = Analysis::new(workspace.project().clone());
    let declared = "resource \"terraform_data\" \"extra\" {}";
    for (text, count) in [("", 1), ("resource \"", 0), ("# none", 1), (declared, 0)] {
        workspace.set_open(sandbox.path("extra.tf"), text.to_owned());
        analysis = analysis.update(workspace.project().clone());
        let findings = analysis.findings();
        let found = findings.iter().filter(|finding| finding.code == Code::UndeclaredDependsOn);
        assert_eq!(found.count(), count, "{text}");
    }
}
