//! The command line. Each subcommand is one module with `Args` and `run`.

mod check;
mod coverage;
mod deployments;
mod explain;
mod fix;
mod fix_command;
mod forecast;
mod gathering;
mod get;
mod github;
mod graph;
mod impact;
pub mod output;
pub mod paths;
mod progress;
mod providers;
mod rule;
mod sarif;
pub mod shared;
mod variable_flags;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::workspace::STACK_SIZE;
use output::Output;
use shared::Shared;

const NAME: &str = "hcl-deps";
const SHARED_HEADING: &str = "Shared options";
const STATUSES: &str = "Exit status: 0 with nothing at or above --fail-on, 1 with such findings, \
                        2 for a wrong call, an unreadable PATH or bad settings.";

/// Shows what a Terraform or OpenTofu dependency will do to the next plan
#[derive(Parser)]
#[command(name = NAME, bin_name = NAME, version, after_help = STATUSES)]
struct Cli {
    // First, as it reads the subcommand's arguments too, which `command` then takes away.
    #[command(flatten)]
    shared: Shared,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Report the findings of every root module below each PATH
    #[command(after_help = STATUSES)]
    Check(check::Args),
    /// Say what the change from a git revision to the work tree will do to the next plan
    #[command(after_help = impact::STATUSES)]
    Impact(impact::Args),
    /// List the deployments below each PATH: each root with its environments, and what it reads
    Deployments(deployments::Args),
    /// Rewrite what causes findings, where a sound rewrite is known
    #[command(after_help = STATUSES)]
    Fix(fix::Args),
    /// Have your engine download the modules that are missing; this uses the network
    #[command(after_help = get::STATUSES)]
    Get(get::Args),
    /// Print the dependency graph of a root module
    Graph(graph::Args),
    /// Say why a block waits and what its change sets off, or why a plan replaces things
    Explain(explain::Args),
    /// Say which table of facts applies to each provider, or measure the installed ones
    Providers(providers::Args),
    /// Print a rule's page, or list the rules
    Rule(rule::Args),
    /// Run the language server on standard input and output
    Server {
        /// The only transport; accepted because editors pass it
        #[arg(long)]
        stdio: bool,
        /// Exit when this process, the editor's, is gone
        #[arg(long = "clientProcessId", value_name = "PID")]
        client_process: Option<u32>,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

pub fn run() -> ExitCode {
    let Cli { command, shared } = Cli::parse();
    let _set_up_already = rayon::ThreadPoolBuilder::new().stack_size(STACK_SIZE).build_global();
    let outcome = match command {
        Command::Check(args) => check::run(&args, &shared),
        Command::Deployments(args) => deployments::run(&args, &shared),
        Command::Explain(args) => explain::run(&args, &shared),
        Command::Fix(args) => fix::run(&args, &shared),
        Command::Get(args) => get::run(&args, &shared),
        Command::Graph(args) if args.deployments => {
            deployments::show(vec![args.directory], &shared)
        }
        Command::Graph(args) => graph::run(&args, &shared),
        Command::Impact(args) => impact::run(&args, &shared),
        Command::Providers(args) => providers::run(&args, &shared),
        Command::Rule(args) => rule::run(&args, &shared),
        Command::Server { stdio: _, client_process } => Ok(crate::lsp::serve(client_process)),
        Command::Completions { shell } => completions(shell, shared.output()),
    };
    outcome.unwrap_or_else(|error| {
        shared.tell(output::ERROR, "error", format_args!("{error:#}"));
        ExitCode::from(2)
    })
}

fn completions(shell: clap_complete::Shell, mut out: Output) -> anyhow::Result<ExitCode> {
    // The generator panics when a write fails.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), NAME, &mut script);
    std::io::Write::write_all(&mut out, &script)?;
    out.finish()?;
    Ok(ExitCode::SUCCESS)
}
