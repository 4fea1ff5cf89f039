//! The language server.
//!
//! Messages pass the `transport` to the handlers in `server`, which share a `session`. Edits go to
//! the documents in `state` and wake the `worker`, a thread that publishes a snapshot of each
//! analysis and has its `impact` compared with git. `features` answer requests from the snapshot of
//! their revision alone, and `convert` puts the answers in the form that the `client` asked for.

mod client;
mod convert;
mod features;
mod impact;
mod server;
mod session;
mod state;
mod transport;
mod worker;

use std::process::ExitCode;
use std::time::Duration;

use tower_lsp::LspService;

use crate::workspace::STACK_SIZE;
use server::Server;
use transport::guard::Guard;
use transport::lifetime::{Input, Lifetime};
use transport::surrogates::WellFormed;

/// How long answers that are under way may delay the exit.
const LAST_WORDS: Duration = Duration::from_secs(1);

/// Speaks the protocol on standard input and output until the client is gone.
pub fn serve(client_process: Option<u32>) -> ExitCode {
    let level = std::env::var("HCL_DEPS_LOG").ok().and_then(|level| level.parse().ok());
    (tracing_subscriber::fmt().with_writer(std::io::stderr).log_internal_errors(false))
        .with_max_level(level.unwrap_or(tracing::Level::INFO))
        .init();
    let mut builder = tokio::runtime::Builder::new_current_thread();
    let runtime = match builder.enable_time().thread_stack_size(STACK_SIZE).build() {
        Ok(runtime) => runtime,
        Err(error) => {
            tracing::error!("cannot start: {error}");
            return ExitCode::FAILURE;
        }
    };
    let lifetime = Lifetime::default();
    runtime.block_on(converse(lifetime.clone(), client_process));
    // A read from standard input cannot be interrupted, so do not wait for it.
    runtime.shutdown_background();
    lifetime.exit_code()
}

async fn converse(lifetime: Lifetime, client_process: Option<u32>) {
    client_process.into_iter().for_each(|id| lifetime.follow_process(id));
    let (service, socket) = LspService::build(|client| Server::new(client, lifetime.clone()))
        .custom_method("hcl-deps/graph", Server::graph)
        .custom_method("hcl-deps/rule", Server::rule)
        .finish();
    let input = Input { reader: WellFormed::new(tokio::io::stdin()), lifetime: lifetime.clone() };
    // Waiting requests must never hold up the edits and cancellations behind them.
    let transport =
        tower_lsp::Server::new(input, tokio::io::stdout(), socket).concurrency_level(usize::MAX);
    let overdue = async {
        lifetime.ended().await;
        tokio::time::sleep(LAST_WORDS).await;
    };
    tokio::select! {
        () = transport.serve(Guard { service, lifetime: lifetime.clone() }) => {}
        () = overdue => {}
    }
}
