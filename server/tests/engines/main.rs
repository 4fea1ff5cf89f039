//! Tests that real engines judge. `.ci/engines` installs those and runs this suite.

mod account;
mod aws_rewrites;
mod deployment;
mod downloads;
#[path = "../support/git.rs"]
mod git;
mod harm;
mod known_types;
mod manifests;
mod measurement;
mod moto;
mod names;
mod ordering;
mod plans;
mod provider_changes;
mod provider_facts;
mod refactorings;
mod rewrites;
mod terragrunt;
