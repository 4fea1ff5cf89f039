//! What the client, the watcher and the forecaster tell the worker, gathered into batches.

use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use crate::lsp::client::preferences::Preferences;
use crate::lsp::state::comparison::Answer;

/// The disk is read again once it has been still for this long ...
const DISK_QUIET: Duration = Duration::from_millis(100);
/// ... or has been busy for this long.
const DISK_PATIENCE: Duration = Duration::from_secs(2);

/// After this long without a change, the memory that the analyses have freed goes back to the system.
/// Doing that at once would have each keystroke fetch it again.
const REST: Duration = Duration::from_millis(100);

/// Counts the client's changes.
pub type Revision = u64;

pub enum Message {
    Client(Revision, Change),
    Watcher(Vec<PathBuf>),
    /// From our own threads, and so of no revision.
    Own(Change),
}

pub enum Change {
    /// Opened, edited or closed; `Documents` says which.
    Document(PathBuf),
    Disk(Vec<PathBuf>),
    /// Anything on disk may have changed.
    EventsLost,
    Folders {
        added: Vec<PathBuf>,
        removed: Vec<PathBuf>,
    },
    Preferences(Box<Preferences>),
    /// With the number of its question.
    Forecast(u64, Answer),
}

pub struct Inbox {
    receiver: mpsc::Receiver<Message>,
    pub revision: Revision,
    disk: Option<Unsettled>,
}

struct Unsettled {
    paths: Vec<PathBuf>,
    since: Instant,
    due: Instant,
}

impl Inbox {
    pub fn new(receiver: mpsc::Receiver<Message>) -> Self {
        Self { receiver, revision: 0, disk: None }
    }

    /// Waits until there is something to analyse.
    pub fn next_batch(&mut self) -> Option<Vec<Change>> {
        let mut changes = Vec::new();
        while changes.is_empty() {
            let first = match &self.disk {
                Some(disk) => self.receiver.recv_timeout(disk.due - Instant::now()),
                None => self.receiver.recv_timeout(REST).or_else(|_| {
                    mimalloc::collect(true);
                    self.receiver.recv().map_err(RecvTimeoutError::from)
                }),
            };
            if matches!(first, Err(RecvTimeoutError::Disconnected)) {
                return None;
            }
            let messages: Vec<_> = first.into_iter().chain(self.receiver.try_iter()).collect();
            changes.extend(messages.into_iter().filter_map(|message| self.accept(message)));
            let settled = self.disk.take_if(|disk| disk.due <= Instant::now());
            changes.extend(settled.map(|disk| Change::Disk(disk.paths)));
        }
        Some(changes)
    }

    fn accept(&mut self, message: Message) -> Option<Change> {
        match message {
            Message::Client(revision, change) => {
                self.revision = revision;
                Some(change)
            }
            Message::Own(change) => Some(change),
            Message::Watcher(paths) => {
                let now = Instant::now();
                let disk =
                    self.disk.get_or_insert(Unsettled { paths: vec![], since: now, due: now });
                disk.paths.extend(paths);
                disk.due = (now + DISK_QUIET).min(disk.since + DISK_PATIENCE);
                None
            }
        }
    }
}
