//! Downloads missing modules when the user asks for it. This is the only place where the server
//! starts a program, so the client must have said that the workspace is trusted.

use std::path::Path;
use std::sync::Arc;

use hcl_deps_config::model::Expr;
use hcl_deps_config::project::SourceFile;
use hcl_deps_semantics::wording::counted;
use hcl_deps_syntax::Name;
use tokio::sync::watch;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::MessageType;

use crate::downloader::{self, DEFAULT_JOBS, Download};
use crate::lsp::client::places::{OpenFile, Presence};
use crate::lsp::client::{messages, progress};
use crate::lsp::session::{Session, internal};
use crate::lsp::state::snapshot::Snapshot;
use crate::plain_text::clean;
use crate::workspace::read_text;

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
    if let Some(name) = session.read(with_unsaved_call).await? {
        let text =
            format!("Nothing was downloaded. Save {name} first, since the engine reads the disk.");
        return Ok((MessageType::WARNING, text));
    }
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

/// An open file that asks for other modules than its saved version does.
fn with_unsaved_call(snapshot: &Snapshot) -> Option<String> {
    fn wanted(file: &SourceFile) -> impl Iterator<Item = (&[Name], [Option<&Expr>; 2])> {
        let calls = file
            .lowered
            .other_blocks
            .iter()
            .filter(|it| matches!(&*it.kind, "module" | "terraform"));
        calls.map(|it| (&*it.labels, ["source", "version"].map(|name| it.body.value(name))))
    }
    let differs = |open: &&OpenFile| {
        let [now, saved] = [snapshot.places.read(&open.real_path), read_text(&open.real_path).ok()]
            .map(|text| SourceFile::beside(&open.real_path, text.unwrap_or_default()));
        open.presence != Presence::Deleted && !wanted(&now).eq(wanted(&saved))
    };
    snapshot.places.open.iter().find(differs).map(|it| snapshot.places.label(&it.path))
}

/// An engine's first line names the error, and the log has the rest.
fn opening_of(root: &Path, failure: &str) -> String {
    let name = root.file_name().unwrap_or_default().to_string_lossy();
    format!("In {name}, {}", Vec::from_iter(failure.lines().take(2)).join(" "))
}
