//! Development tasks, run as `cargo xtask TASK`. Each task is one module with `Args` and `run`.

mod differential;
mod dist;
mod impact;
mod providers;
mod rewrites;
mod trials;
mod values;
mod workers;

use std::path::Path;

use clap::Parser;

/// Development tasks for hcl-deps
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Compare wait sets, create_before_destroy and cycles with the real engines
    Differential(differential::Args),
    /// Build the release archive
    Dist(dist::Args),
    /// Compare what `impact` says of generated edits with real plans
    Impact(impact::Args),
    /// Print the licences of the crates in the binary
    Notices,
    /// Measure provider binaries and rewrite the embedded tables
    Providers(providers::Args),
    /// Have the real engines judge the rewrites of generated configurations
    Rewrites(rewrites::Args),
    /// Compare what `impact` says of random edits with a provider's own plans
    Trials(trials::Args),
    /// Compare the values of generated expressions with real plans
    Values(values::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Differential(args) => differential::run(&args),
        Task::Dist(args) => dist::run(&args),
        Task::Impact(args) => impact::run(&args),
        Task::Notices => dist::print_notices(),
        Task::Providers(args) => providers::run(&args),
        Task::Rewrites(args) => rewrites::run(&args),
        Task::Trials(args) => trials::run(&args),
        Task::Values(args) => values::run(&args),
    }
}

/// The top folder of the repository.
fn repository_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies inside the repository")
}
