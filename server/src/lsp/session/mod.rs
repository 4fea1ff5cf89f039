//! What the handlers share once the client has said who it is.

pub(super) mod action_reports;
pub(super) mod code_action_data;
pub(super) mod remedies;
pub(super) mod rule_pages;

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use serde_json::Value;
use tokio::sync::{Mutex, Semaphore, watch};
use tower_lsp::Client;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;

use super::client::capabilities::Abilities;
use super::client::from_proto;
use super::client::preferences::{Preferences, SECTION, TRUSTED, section_of};
use super::state::documents::Documents;
use super::state::snapshot::Snapshot;
use super::worker::inbox::{Change, Message};
use super::worker::index::Index;
use super::worker::{self, Published};
use action_reports::Reports;
use remedies::RemedyCache;
use rule_pages::RulePages;

/// Requests answered at once, so that a burst starts no threads.
const READERS: usize = 3;
/// Code actions verify fixes, which can be slow. They queue apart, and so never hold up hints.
const FIXERS: usize = 2;
const FORECAST_PATIENCE: Duration = Duration::from_secs(10);
const WATCHED_FILES: &str = "**/{*.tf,*.tofu,*.tf.json,*.tofu.json,*.tfvars,*.tfvars.json,.hcl-deps*,.hcl-deps/providers/*.txt,modules.json}";

pub struct Session {
    pub client: Client,
    pub abilities: Abilities,
    pub documents: Arc<Documents>,
    pub reports: Reports,
    pub remedies: RemedyCache,
    pub rule_pages: RulePages,
    /// The client has said, at the start, that we may run the engine in this workspace.
    pub is_trusted: bool,
    /// Held while modules are downloaded.
    pub downloading: Mutex<()>,
    first_settings: Value,
    revision: AtomicU64,
    worker: mpsc::Sender<Message>,
    snapshots: watch::Receiver<Published>,
    readers: Arc<Semaphore>,
    fixers: Arc<Semaphore>,
}

impl Session {
    pub fn start(client: Client, params: InitializeParams) -> std::io::Result<Self> {
        let abilities = Abilities::new(&params.capabilities);
        let documents = Arc::<Documents>::default();
        let index = Index::new(documents.clone(), &from_proto::first_folders(&params), abilities);
        let (worker, snapshots) = worker::spawn(index, client.clone(), abilities)?;
        let first_settings = params.initialization_options.unwrap_or_default();
        Ok(Self {
            client,
            abilities,
            documents,
            reports: Reports::default(),
            remedies: RemedyCache::default(),
            rule_pages: RulePages::default(),
            is_trusted: first_settings[TRUSTED] == true,
            downloading: Mutex::default(),
            first_settings,
            revision: AtomicU64::new(0),
            worker,
            snapshots,
            readers: Arc::new(Semaphore::new(READERS)),
            fixers: Arc::new(Semaphore::new(FIXERS)),
        })
    }

    pub fn tell(&self, change: Change) {
        let revision = self.revision.fetch_add(1, Ordering::SeqCst) + 1;
        if self.worker.send(Message::Client(revision, change)).is_err() {
            tracing::error!("the analysis has stopped");
        }
    }

    pub fn changed_on_disk(&self, paths: Vec<PathBuf>) {
        self.tell(Change::Disk(paths));
    }

    /// Runs `answer` off the protocol's thread, once every change so far has been analysed.
    pub async fn read<T: Send + 'static>(
        &self,
        answer: impl FnOnce(&Snapshot) -> T + Send + 'static,
    ) -> Result<T> {
        self.read_in_turn(&self.readers, |snapshot| answer(snapshot)).await
    }

    /// Waits until the comparison with git has caught up with every change so far.
    pub async fn await_forecast(&self) {
        let (revision, mut snapshots) =
            (self.revision.load(Ordering::SeqCst), self.snapshots.clone());
        let caught_up = snapshots.wait_for(|at| at.revision >= revision && !at.awaits_forecast);
        let _an_answer_without_it_is_better_than_none =
            tokio::time::timeout(FORECAST_PATIENCE, caught_up).await;
    }

    /// As `read`, for an answer that verifies fixes.
    pub async fn read_for_fixes<T: Send + 'static>(
        self: &Arc<Self>,
        answer: impl FnOnce(&Self, &Arc<Snapshot>) -> T + Send + 'static,
    ) -> Result<T> {
        let session = self.clone();
        self.read_in_turn(&self.fixers, move |snapshot| answer(&session, snapshot)).await
    }

    async fn read_in_turn<T: Send + 'static>(
        &self,
        turns: &Arc<Semaphore>,
        answer: impl FnOnce(&Arc<Snapshot>) -> T + Send + 'static,
    ) -> Result<T> {
        let revision = self.revision.load(Ordering::SeqCst);
        let mut snapshots = self.snapshots.clone();
        snapshots.wait_for(|published| published.revision >= revision).await.map_err(internal)?;
        let turn = turns.clone().acquire_owned().await.map_err(internal)?;
        let snapshot = snapshots.borrow().snapshot.clone();
        let task = move || {
            let _turn = turn;
            answer(&snapshot)
        };
        tokio::task::spawn_blocking(task).await.map_err(internal)
    }

    /// Settings that say nothing bring back those from the start.
    pub fn configure(&self, settings: &Value) {
        let section = section_of(settings).or_else(|| section_of(&self.first_settings));
        let preferences = section.map(Preferences::read).unwrap_or_default();
        self.tell(Change::Preferences(Box::new(preferences)));
    }

    /// Like every question to the client, this runs detached: a handler that awaits the reply
    /// deadlocks, or crashes tower-lsp if it is cancelled first.
    pub fn ask_for_settings(self: &Arc<Self>) {
        let session = self.clone();
        tokio::spawn(async move {
            let item = ConfigurationItem { scope_uri: None, section: Some(SECTION.into()) };
            let answers = session.client.configuration(vec![item]).await.unwrap_or_default();
            if let Some(settings) = answers.first().filter(|settings| settings.is_object()) {
                session.configure(settings);
            }
        });
    }

    /// The editor may see changes that our own watcher cannot, as on a network drive.
    pub fn ask_for_file_events(&self) {
        let options = serde_json::json!({"watchers": [{"globPattern": WATCHED_FILES}]});
        let registration = Registration {
            id: "hcl-deps/files".into(),
            method: "workspace/didChangeWatchedFiles".into(),
            register_options: Some(options),
        };
        let client = self.client.clone();
        tokio::spawn(async move { client.register_capability(vec![registration]).await });
    }
}

pub fn internal(cause: impl std::fmt::Display) -> Error {
    Error { message: cause.to_string().into(), ..Error::internal_error() }
}
