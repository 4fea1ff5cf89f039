//! Downloads missing modules when the user asks for it. This is the only place where the server
//! starts a program, so the client must have said that the workspace is trusted.

use std::path::Path;
use std::sync::Arc;

use hcl_deps_semantics::wording::counted;
use tokio::sync::watch;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::MessageType;

use crate::downloader::{self, DEFAULT_JOBS, Download};
use crate::lsp::client::{messages, progress};
use crate::lsp::session::{Session, internal};
use crate::plain_text::clean;

/// Starts the downloads and returns, since an editor may give up on a request that takes minutes.
pub fn start(session: &Arc<Session>) -> Result<()> {
    if !session.is_trusted {
        let reason = "modules are downloaded only in a trusted workspace; run `hcl-deps get`";
        return Err(Error { message: reason.into(), ..Error::invalid_request() });
    }
    let session = session.clone();
    tokio::spawn(async move {
        let (kind, text) = match session.downloading.try_lock() {
            Ok(_turn) => download(&session).await.unwrap_or_else(|error| {
                (MessageType::ERROR, format!("Nothing was downloaded: {}", error.message))
            }),
            Err(_) => (MessageType::INFO, "The modules are being downloaded already.".to_owned()),
        };
        messages::show(&session.client, session.abilities, kind, clean(&text).into_owned()).await;
    });
    Ok(())
}

async fn download(session: &Arc<Session>) -> Result<(MessageType, String)> {
    let downloads = session.read(|snapshot| Download::needed_by(&snapshot.analysis)).await?;
    let total = downloads.len();
    if total == 0 {
        return Ok((MessageType::INFO, "Nothing to download.".to_owned()));
    }
    let (percentage, shown) = watch::channel(0);
    if session.abilities.progress {
        let client = session.client.clone();
        tokio::spawn(progress::show(client, "hcl-deps/get", "Downloading modules", shown));
    }
    let informed = session.clone();
    let run = move || {
        let (mut done, mut failures) = (0, Vec::new());
        let outcome = downloader::run_all(&downloads, DEFAULT_JOBS, |download, outcome| {
            done += 1;
            progress::advance(&percentage, done, total);
            // A run that fails may still have brought some modules.
            informed.changed_on_disk(vec![download.root.to_path_buf()]);
            if let Err(failure) = outcome {
                tracing::warn!("in {}, {failure}", download.root.display());
                failures.push(opening_of(&download.root, &failure.to_string()));
            }
        });
        outcome.map(|()| failures)
    };
    let failures = tokio::task::spawn_blocking(run).await.map_err(internal)?.map_err(internal)?;
    let roots = counted(total, "root");
    Ok(match failures.iter().min() {
        None => (MessageType::INFO, format!("Downloaded the modules of {roots}.")),
        Some(first) => {
            let count = failures.len();
            (MessageType::WARNING, format!("Failed in {count} of {roots}; see the log. {first}"))
        }
    })
}

/// An engine's first line names the error, and the log has the rest.
fn opening_of(root: &Path, failure: &str) -> String {
    let name = root.file_name().unwrap_or_default().to_string_lossy();
    format!("In {name}, {}", Vec::from_iter(failure.lines().take(2)).join(" "))
}
