//! The rewrites of `depends_on`. `tests/engines` in the server crate has real engines judge them.

mod batches;
mod by_id;
mod callers;
mod choices;
mod gates;
mod generated;
mod layout;
mod proofs;
mod refusals;
mod understood;

use hcl_deps_check::Analysis;
use hcl_deps_config::project::Access;
use hcl_deps_config::{Code, Severity};
use hcl_deps_fix::{Fix, FixRun, Form, Remedies, Selection};

use crate::fixture::{analyse, analyse_with, file, findings};

/// A module that writes `out/NAME.txt`, beside a resource that nothing reads.
const NETWORK: &str = r#"
#- network/main.tf
variable "name" {
  default = "main"
}

resource "local_file" "record" {
  filename = "out/${var.name}.txt"
  content  = "record"
}

resource "terraform_data" "label" {}"#;

/// A module that reads that file for an attribute which the resource lacks, and so keeps its lookup.
const SERVICE: &str = r#"
#- service/main.tf
variable "network" {
  default = "main"
}

data "local_file" "network" {
  filename = "out/${var.network}.txt"
}

resource "terraform_data" "firewall" {
  triggers_replace = data.local_file.network.content_base64
}"#;

const CALLS: &str = r#"
module "network" {
  source = "./network"
}

module "service" {
  source     = "./service"
  depends_on = [module.network]
}"#;

fn usual() -> String {
    format!("{CALLS}{NETWORK}{SERVICE}")
}

fn analyse_closed(fixture: &str, folder: &str, access: Access) -> Analysis {
    analyse_with(fixture, |path, setup| {
        if path == folder {
            setup.access = access;
        }
    })
}

/// Applies every fix, and checks that the result parses and that a second run changes nothing.
#[track_caller]
fn fix_all(analysis: &Analysis) -> FixRun {
    let selection = Selection { unsafe_fixes: true, ..Selection::default() };
    let outcome = hcl_deps_fix::fix_all(analysis, &selection);
    let fresh = Analysis::new(outcome.analysis.project.clone());
    assert_eq!(
        findings(&fresh, Code::SyntaxError).len(),
        findings(analysis, Code::SyntaxError).len()
    );
    assert!(hcl_deps_fix::fix_all(&fresh, &selection).applied.is_empty());
    outcome
}

#[track_caller]
fn rewritten(analysis: &Analysis) -> Analysis {
    let FixRun { analysis, applied, refused, undecided, .. } = fix_all(analysis);
    assert!(undecided.is_empty(), "{undecided:#?}");
    let reasons: Vec<_> =
        refused.iter().filter(|each| each.finding.code == Code::DeferredRead).collect();
    assert!(!applied.is_empty() && reasons.is_empty(), "{reasons:#?}");
    analysis
}

#[track_caller]
fn fixed(fixture: &str) -> Analysis {
    rewritten(&analyse(fixture))
}

fn text<'a>(analysis: &'a Analysis, name: &str) -> &'a str {
    &analysis.project.file(file(analysis, name)).text
}

#[track_caller]
fn assert_has(analysis: &Analysis, name: &str, wanted: &str) {
    assert!(text(analysis, name).contains(wanted), "no {wanted:?} in:\n{}", text(analysis, name));
}

/// No rewrite is proven, and a form is refused with these words.
#[track_caller]
fn assert_refused(analysis: &Analysis, wanted: &str) {
    assert_unproven(analysis);
    let refusals = remedies(analysis).refusals;
    assert!(
        refusals.iter().any(|(_, why)| why.0.contains(wanted)),
        "no {wanted:?} in {refusals:#?}"
    );
}

#[track_caller]
fn assert_unproven(analysis: &Analysis) {
    let applied = fix_all(analysis).applied;
    assert!(applied.is_empty(), "{applied:#?}");
    assert!(remedies(analysis).fixes.iter().all(|fix| !fix.is_proven()));
}

/// Of the first `deferred-read` that is more than a hint.
fn remedies(analysis: &Analysis) -> Remedies {
    let all = findings(analysis, Code::DeferredRead);
    hcl_deps_fix::remedies(
        analysis,
        all.iter().find(|each| each.severity > Severity::Hint).unwrap(),
    )
}

/// Each form on offer, with a question mark if it is a choice.
fn offered(analysis: &Analysis) -> Vec<String> {
    let name =
        |fix: Fix| format!("{}{}", fix.form.unwrap(), if fix.is_proven() { "" } else { "?" });
    remedies(analysis).fixes.into_iter().map(name).collect()
}

#[track_caller]
fn remedy(analysis: &Analysis, form: Form) -> Fix {
    let Remedies { fixes, refusals, .. } = remedies(analysis);
    let fix = fixes.into_iter().find(|fix| fix.form == Some(form));
    fix.unwrap_or_else(|| panic!("no {form}: {refusals:#?}"))
}

#[track_caller]
fn chosen(analysis: &Analysis, form: Form) -> Analysis {
    applied(analysis, &remedy(analysis, form))
}

/// The texts after a fix's edits, as an editor would make them.
fn applied(analysis: &Analysis, fix: &Fix) -> Analysis {
    let mut project = analysis.project.clone();
    for file in &fix.files {
        let mut text = project.file_at(&file.path).unwrap().text.clone();
        file.edits.iter().rev().for_each(|edit| text.replace_range(edit.range.clone(), &edit.text));
        project.set_text(&file.path, text);
    }
    Analysis::new(project)
}
