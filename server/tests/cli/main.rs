//! Tests of the command line, through the real binary.

mod acceptance;
mod account;
mod baseline;
mod callers;
mod cases;
mod check;
mod configuration;
mod coverage;
mod data_files;
mod deployments;
mod discovery;
mod encodings;
mod engine_choice;
mod explain;
mod explain_plan;
mod fix;
mod fix_choices;
mod fix_list;
mod fixture;
mod formats;
#[cfg(unix)]
mod get;
#[path = "../support/git.rs"]
mod git;
mod graph;
mod harness;
mod help;
mod impact;
#[cfg(unix)]
mod impact_cases;
mod impact_formats;
mod live_workspace;
mod manual;
mod own_tables;
mod providers;
mod revisions;
mod rule;
#[cfg(unix)]
#[path = "../support/stand_in_engine.rs"]
mod stand_in_engine;
mod state;
mod terminal;
mod terragrunt;
mod undeclared;
mod variables;
mod writing;
