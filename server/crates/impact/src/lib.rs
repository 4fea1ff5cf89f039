//! What a change does to the next plan, and why a saved plan does what it does.

pub mod forecast;
mod rename;
mod report;
pub mod saved_plan;
mod simulation;
