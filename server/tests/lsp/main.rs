//! Drives the real binary over standard input and output, as an editor does.

mod actions;
mod client;
mod diagnostics;
mod disk;
#[cfg(unix)]
mod downloads;
mod editor;
mod features;
mod fixture;
#[path = "../support/git.rs"]
mod git;
mod graph_view;
mod half_typed;
#[allow(dead_code)]
#[path = "../cli/harness.rs"]
mod harness;
mod hierarchy;
mod impact;
mod lifecycle;
mod live_index;
mod paths;
mod refactorings;
mod remedies;
mod settings;
#[cfg(unix)]
#[path = "../support/stand_in_engine.rs"]
mod stand_in_engine;
mod terragrunt;
mod text;
mod undeclared;
mod values;
