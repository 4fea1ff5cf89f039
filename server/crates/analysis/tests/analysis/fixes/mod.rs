//! The rewrites of `depends_on`. `tests/engines` in the server crate has real engines judge them.

mod batches;
mod choices;
mod generated;
mod layout;
mod refusals;

use hcl_deps_analysis::fixes::{self, Fix, Offer, Outcome, Selection};
use hcl_deps_analysis::{Access, Analysis, Code};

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
fn fix_all(analysis: &Analysis) -> Outcome {
    let selection = Selection { unsafe_fixes: true, ..Selection::default() };
    let outcome = fixes::fix_all(analysis, &selection);
    let fresh = Analysis::new(outcome.analysis.project.clone());
    assert_eq!(
        findings(&fresh, Code::SyntaxError).len(),
        findings(analysis, Code::SyntaxError).len()
    );
    assert!(fixes::fix_all(&fresh, &selection).applied.is_empty());
    outcome
}

#[track_caller]
fn rewritten(analysis: &Analysis) -> Analysis {
    let Outcome { analysis, applied, refused, .. } = fix_all(analysis);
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

#[track_caller]
fn assert_refused(analysis: &Analysis, wanted: &str) {
    let outcome = fix_all(analysis);
    let reasons: Vec<String> = outcome.refused.iter().map(|each| each.reason.to_string()).collect();
    assert!(outcome.applied.is_empty(), "{:#?}", outcome.applied);
    assert!(reasons.iter().any(|reason| reason.contains(wanted)), "no {wanted:?} in {reasons:#?}");
}

fn offers(analysis: &Analysis) -> Vec<Offer> {
    fixes::offers(analysis, &findings(analysis, Code::DeferredRead)[0])
}

fn titles(analysis: &Analysis) -> Vec<String> {
    offers(analysis).into_iter().map(|offer| offer.title).collect()
}

fn build(analysis: &Analysis, choice: usize) -> Fix {
    fixes::build(analysis, &findings(analysis, Code::DeferredRead)[0], choice).unwrap()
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
