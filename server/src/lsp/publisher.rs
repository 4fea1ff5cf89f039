//! Tells the client what each analysis found.

use std::sync::Arc;

use futures::future::OptionFuture;
use hcl_deps_analysis::Root;
use serde::{Deserialize, Serialize};
use tokio::runtime::Handle;
use tokio::sync::{Notify, watch};
use tower_lsp::Client;
use tower_lsp::lsp_types::notification::Notification;
use tower_lsp::lsp_types::{DiagnosticSeverity, MessageType};

use super::capabilities::Abilities;
use super::index::Failure;
use super::progress;
use super::snapshot::{ByDocument, Snapshot};

#[derive(Default, Serialize, Deserialize)]
struct Status {
    state: State,
    roots: usize,
    files: usize,
    warnings: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum State {
    #[default]
    Indexing,
    Ready,
    Error,
}

impl Notification for Status {
    type Params = Self;
    const METHOD: &'static str = "hcl-deps/status";
}

/// Its methods block while the client does not read, so that nothing piles up.
pub struct Publisher {
    client: Client,
    abilities: Abilities,
    runtime: Handle,
    shown: Arc<ByDocument>,
    complaints: Vec<String>,
    stale_views: Arc<Notify>,
}

impl Publisher {
    pub fn new(client: Client, abilities: Abilities) -> Self {
        let (runtime, stale_views) = (Handle::current(), Arc::new(Notify::new()));
        runtime.spawn(refresh_views(client.clone(), abilities, stale_views.clone()));
        let (shown, complaints) = Default::default();
        Self { client, abilities, runtime, shown, complaints, stale_views }
    }

    /// The progress lasts as long as the sender of its percentage.
    pub fn begin_indexing(&self) -> watch::Sender<u32> {
        self.status(Status::default());
        let (percentage, shown) = watch::channel(0);
        if self.abilities.progress {
            self.runtime.spawn(progress::show(self.client.clone(), shown));
        }
        percentage
    }

    pub fn publish(&mut self, previous: &Snapshot, snapshot: &Snapshot) {
        self.publish_diagnostics(snapshot);
        for complaint in snapshot.complaints.iter().filter(|c| !self.complaints.contains(c)) {
            self.warn(complaint);
        }
        self.complaints.clone_from(&snapshot.complaints);
        if outdates_views(previous, snapshot) {
            self.stale_views.notify_one();
        }
        let severities = self.shown.values().flat_map(|file| &file.diagnostics).map(|d| d.severity);
        self.status(Status {
            state: State::Ready,
            roots: snapshot.analysis.roots.len(),
            files: snapshot.analysis.project.files().count(),
            warnings: severities.filter(|&s| s <= Some(DiagnosticSeverity::WARNING)).count(),
            message: self.complaints.first().cloned(),
        });
    }

    pub fn fail(&self, failure: &Failure) {
        let message = format!(
            "the analysis failed, and will try again after the next edit: {}",
            failure.cause
        );
        if failure.is_new {
            self.show(MessageType::ERROR, &message);
        }
        self.status(Status { state: State::Error, message: Some(message), ..Status::default() });
    }

    pub fn warn(&self, message: &str) {
        self.show(MessageType::WARNING, message);
    }

    /// A document's version is part of what is compared: editors drop diagnostics that arrive
    /// after a further edit, so the edited document always gets its own again.
    fn publish_diagnostics(&mut self, snapshot: &Snapshot) {
        let current = snapshot.diagnostics.clone();
        let untrue = (self.shown.iter())
            .filter(|(path, old)| !current.contains_key(*path) && !old.diagnostics.is_empty())
            .map(|(_, old)| (old.uri.clone(), Vec::new(), None));
        let changed = (current.iter())
            .filter(|(path, new)| self.shown.get(*path) != Some(new))
            .map(|(_, new)| (new.uri.clone(), new.diagnostics.clone(), new.version));
        for (uri, diagnostics, version) in untrue.chain(changed) {
            self.runtime.block_on(self.client.publish_diagnostics(uri, diagnostics, version));
        }
        self.shown = current;
    }

    fn show(&self, kind: MessageType, message: &str) {
        tracing::warn!("{message}");
        self.runtime.block_on(self.client.show_message(kind, format!("hcl-deps: {message}")));
    }

    fn status(&self, status: Status) {
        if self.abilities.status {
            self.runtime.block_on(self.client.send_notification::<Status>(status));
        }
    }
}

/// Editors ask again for the document that they changed, but not for the others.
fn outdates_views(previous: &Snapshot, snapshot: &Snapshot) -> bool {
    let roots = |snapshot: &Snapshot| -> Vec<*const Root> {
        snapshot.analysis.roots.iter().map(Arc::as_ptr).collect()
    };
    let has_untouched_document = snapshot.places.open.iter().any(|open| {
        previous.places.open_at(&open.client_path).is_some_and(|old| old.version == open.version)
    });
    previous.features != snapshot.features
        || (has_untouched_document && roots(previous) != roots(snapshot))
}

/// One refresh is under way at a time; the changes made meanwhile share the next.
async fn refresh_views(client: Client, abilities: Abilities, stale: Arc<Notify>) {
    loop {
        stale.notified().await;
        let hints = abilities.refreshes_hints.then(|| client.inlay_hint_refresh());
        let lenses = abilities.refreshes_lenses.then(|| client.code_lens_refresh());
        let _refusals_are_harmless =
            tokio::join!(OptionFuture::from(hints), OptionFuture::from(lenses));
    }
}
