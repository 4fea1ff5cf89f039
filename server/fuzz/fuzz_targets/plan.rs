//! The plan reader, and the explanation of what it read.

#![no_main]

use std::path::Path;
use std::sync::LazyLock;

use hcl_deps_check::Analysis;
use hcl_deps_fuzz::{ROOT, check_notes, project};
use hcl_deps_impact::saved_plan::{SavedPlan, explain_plan};

const CONFIGURATION: &str = r#"
resource "terraform_data" "up" {}
module "app" {
  source     = "./app"
  for_each   = toset(["a.b"])
  depends_on = [terraform_data.up]
}
module "remote" {
  source     = "example/remote/acme"
  depends_on = [terraform_data.up]
}
#- app/main.tf
data "acme_zone" "x" {}
resource "acme_record" "first" { zone = data.acme_zone.x.id }
resource "acme_record" "second" { zone = acme_record.first.id }
"#;
static ANALYSIS: LazyLock<Analysis> =
    LazyLock::new(|| Analysis::new(project("main.tf", CONFIGURATION)));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(plan) = SavedPlan::parse(bytes) else { return };
    let root = ANALYSIS.root(Path::new(ROOT)).expect("the configuration has a root");
    for cause in explain_plan(&ANALYSIS.project, root, &plan).causes {
        check_notes(&ANALYSIS.project, &cause.steps);
    }
});
