//! Watches the disk, since Neovim and Helix do not report what other programs change.
//!
//! Each directory is watched by itself: a recursive watch would descend into `.git`, downloaded
//! providers and `node_modules`.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::mpsc::Sender;

use notify::{Config, ErrorKind, Event, EventKindMask, PathOp, RecommendedWatcher, Watcher as _};

use super::inbox::Message;

pub struct Watcher {
    watcher: Option<RecommendedWatcher>,
    worker: Sender<Message>,
    trouble: Option<String>,
    has_complained: bool,
    has_begun: bool,
}

impl Watcher {
    pub fn new(worker: Sender<Message>) -> Self {
        let events = worker.clone();
        let forward = move |event: notify::Result<Event>| {
            let _worker_may_have_stopped = match event {
                Ok(event) if event.need_rescan() => events.send(Message::EventsLost),
                Ok(event) => events.send(Message::Watcher(event.paths)),
                Err(error) => return tracing::warn!("watching files: {error}"),
            };
        };
        // Our own reading must cause no events.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let mut watcher =
            Self { watcher: None, worker, trouble: None, has_complained: false, has_begun: false };
        match RecommendedWatcher::new(forward, config) {
            Ok(started) => watcher.watcher = Some(started),
            Err(error) => watcher.complain(&error),
        }
        watcher
    }

    /// Watches exactly `wanted`.
    pub fn watch(&mut self, wanted: &BTreeSet<PathBuf>) {
        // A directory that was deleted and made again has lost its watch.
        let before = self.watched();
        let unwanted = before.difference(wanted).map(PathOp::unwatch);
        let missing = wanted.difference(&before).map(PathOp::watch_non_recursive);
        let mut steps: Vec<PathOp> = unwanted.chain(missing).collect();
        while let Some(watcher) = &mut self.watcher
            && let Err(failed) = watcher.update_paths(steps)
        {
            if matches!(failed.source.kind, ErrorKind::MaxFilesWatch) || failed.origin.is_none() {
                self.complain(&failed.source);
                break;
            }
            // One directory is gone or unreadable.
            tracing::debug!("watching files: {}", failed.source);
            steps = failed.remaining;
        }
        // A new directory may have been filled between being read and being watched. For the first
        // index that is too unlikely to read everything twice.
        let new: Vec<PathBuf> = self.watched().difference(&before).cloned().collect();
        if std::mem::replace(&mut self.has_begun, true) && !new.is_empty() {
            let _worker_may_have_stopped = self.worker.send(Message::Watcher(new));
        }
    }

    /// Something to tell the user, once.
    pub fn take_trouble(&mut self) -> Option<String> {
        self.trouble.take()
    }

    fn watched(&self) -> BTreeSet<PathBuf> {
        let watched = self.watcher.iter().flat_map(|w| w.watched_paths().unwrap_or_default());
        watched.map(|watched| watched.path).collect()
    }

    fn complain(&mut self, error: &notify::Error) {
        if !std::mem::replace(&mut self.has_complained, true) {
            self.trouble = Some(format!("changes made outside the editor may be missed: {error}"));
        }
    }
}
