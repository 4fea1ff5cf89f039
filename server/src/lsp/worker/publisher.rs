//! Tells the client what each analysis found.

use std::ffi::OsStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tokio::runtime::Handle;
use tokio::sync::{Notify, watch};
use tower_lsp::Client;
use tower_lsp::lsp_types::notification::{Notification, PublishDiagnostics};
use tower_lsp::lsp_types::{DiagnosticSeverity, MessageType, PublishDiagnosticsParams};

use super::index::Failure;
use crate::lsp::client::capabilities::Abilities;
use crate::lsp::client::refresh::refresh_views;
use crate::lsp::client::{messages, progress};
use crate::lsp::convert::diagnostics::{ByDocument, Diagnostics};
use crate::lsp::state::snapshot::Snapshot;
use crate::workspace::Coverage;

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    state: State,
    roots: usize,
    files: usize,
    warnings: usize,
    calls: usize,
    calls_analysed: usize,
    downloadable: usize,
    has_gaps: bool,
    coverage: Option<String>,
    /// Why the latest text is not checked.
    #[serde(skip_serializing_if = "Option::is_none")]
    half_typed: Option<String>,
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
    shown: ByDocument,
    /// The number of warnings and errors in `shown`.
    warnings: usize,
    files: usize,
    complaints: Arc<[String]>,
    stale_views: Arc<Notify>,
}

impl Publisher {
    pub fn new(client: Client, abilities: Abilities) -> Self {
        let (runtime, stale_views) = (Handle::current(), Arc::new(Notify::new()));
        runtime.spawn(refresh_views(client.clone(), abilities, stale_views.clone()));
        let (shown, complaints) = Default::default();
        Self { client, abilities, runtime, shown, warnings: 0, files: 0, complaints, stale_views }
    }

    /// The progress lasts as long as the sender of its percentage.
    pub fn begin_indexing(&self) -> watch::Sender<u32> {
        self.status(Status::default());
        let (percentage, shown) = watch::channel(0);
        if self.abilities.progress {
            let (client, title) = (self.client.clone(), "Indexing dependencies");
            self.runtime.spawn(progress::show(client, "hcl-deps/index", title, shown));
        }
        percentage
    }

    pub fn publish(&mut self, previous: &Snapshot, snapshot: &Snapshot, diagnostics: Diagnostics) {
        let is_complete = diagnostics.is_complete;
        self.publish_diagnostics(diagnostics);
        // Edits alone change neither of these.
        if is_complete {
            self.files = snapshot.analysis.project.files().count();
            for complaint in snapshot.complaints.iter().filter(|c| !self.complaints.contains(c)) {
                self.warn(complaint);
            }
            self.complaints = snapshot.complaints.clone();
        }
        if outdates_views(previous, snapshot) {
            self.stale_views.notify_one();
        }
        let calls = snapshot.analysis.call_counts();
        let coverage = Coverage { calls, passed_over: snapshot.passed_over };
        self.status(Status {
            state: State::Ready,
            roots: snapshot.analysis.roots.len(),
            files: self.files,
            warnings: self.warnings,
            calls: calls.all,
            calls_analysed: calls.analysed,
            downloadable: calls.downloadable,
            has_gaps: coverage.has_gaps(),
            coverage: coverage.sentence(),
            half_typed: snapshot.places.half_typed().or_else(|| snapshot.impact.half_typed.clone()),
            message: self.complaints.first().cloned(),
        });
    }

    pub fn fail(&self, Failure { cause, is_new }: &Failure) {
        let message =
            format!("the analysis failed, and will try again after the next edit: {cause}");
        if *is_new {
            self.show(MessageType::ERROR, &message);
        }
        self.status(Status { state: State::Error, message: Some(message), ..Status::default() });
    }

    pub fn warn(&self, message: &str) {
        self.show(MessageType::WARNING, message);
    }

    /// A document's version is part of what is compared: editors drop diagnostics that arrive
    /// after a further edit, so the edited document always gets its own again.
    fn publish_diagnostics(&mut self, Diagnostics { documents, is_complete }: Diagnostics) {
        if is_complete {
            let gone = self.shown.keys().filter(|&path| !documents.contains_key(path));
            Vec::from_iter(gone.cloned()).iter().for_each(|path| self.clear(path));
        }
        for (path, new) in documents {
            if new.version.is_none() && new.diagnostics.is_empty() {
                self.clear(&path);
            } else if self.shown.get(&path) != Some(&new) {
                self.send(new.clone());
                self.warnings += warnings_in(&new);
                self.warnings -= self.shown.insert(path, new).as_ref().map_or(0, warnings_in);
            }
        }
    }

    fn clear(&mut self, path: &OsStr) {
        if let Some(old) = self.shown.remove(path).filter(|old| !old.diagnostics.is_empty()) {
            self.warnings -= warnings_in(&old);
            self.send(PublishDiagnosticsParams::new(old.uri, Vec::new(), None));
        }
    }

    fn send(&self, document: PublishDiagnosticsParams) {
        self.runtime.block_on(self.client.send_notification::<PublishDiagnostics>(document));
    }

    fn show(&self, kind: MessageType, message: &str) {
        tracing::warn!("{message}");
        let text = format!("hcl-deps: {message}");
        self.runtime.block_on(messages::show(&self.client, self.abilities, kind, text));
    }

    fn status(&self, status: Status) {
        if self.abilities.status {
            self.runtime.block_on(self.client.send_notification::<Status>(status));
        }
    }
}

fn warnings_in(document: &PublishDiagnosticsParams) -> usize {
    let severities = document.diagnostics.iter().map(|diagnostic| diagnostic.severity);
    severities.filter(|&severity| severity <= Some(DiagnosticSeverity::WARNING)).count()
}

/// Editors ask again for the document that they changed, but not for the others.
fn outdates_views(previous: &Snapshot, snapshot: &Snapshot) -> bool {
    let has_untouched_document = snapshot.places.open.iter().any(|open| {
        previous.places.open_at(&open.client_path).is_some_and(|old| old.version == open.version)
    });
    let (old, new) = (&previous.analysis, &snapshot.analysis);
    // Tooltips hold line numbers, which move even with an edit that leaves every root as it is.
    let has_other_texts = || match new.project.edited_since(&old.project) {
        Some(edited) => !edited.is_empty(),
        None => !old.project.files().map(Arc::as_ptr).eq(new.project.files().map(Arc::as_ptr)),
    };
    let has_other_roots = || {
        old.roots.len() != new.roots.len() || new.roots.replaced_since(&old.roots).next().is_some()
    };
    previous.features != snapshot.features
        || snapshot.impact.may_differ_from(&previous.impact)
        || previous.places.half_typed().is_some() != snapshot.places.half_typed().is_some()
        || (has_untouched_document && (has_other_texts() || has_other_roots()))
}
