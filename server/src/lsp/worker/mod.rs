//! The one thread that analyses. It takes every change that has piled up, so a burst costs one
//! analysis, and it sleeps while nothing happens. Changes come from the `inbox`, the `index`
//! analyses them, and the `publisher` tells the client. The `watcher` and the `forecaster` feed
//! the inbox from threads of their own.

mod documents;
mod forecaster;
mod half_typed;
pub(super) mod inbox;
pub(super) mod index;
mod publisher;
mod tracking;
mod watcher;

use std::sync::{Arc, mpsc};
use std::time::Instant;

use tokio::sync::watch;
use tower_lsp::Client;

use super::client::capabilities::Abilities;
use super::client::progress;
use super::state::snapshot::Snapshot;
use crate::workspace::STACK_SIZE;
use forecaster::Forecaster;
use inbox::{Change, Inbox, Message, Revision};
use index::{Index, Update};
use publisher::Publisher;
use watcher::Watcher;

#[derive(Default)]
pub struct Published {
    pub revision: Revision,
    pub snapshot: Arc<Snapshot>,
    /// The snapshot's `impact` is still that of an earlier one.
    pub awaits_forecast: bool,
}

pub fn spawn(
    index: Index,
    client: Client,
    abilities: Abilities,
) -> std::io::Result<(mpsc::Sender<Message>, watch::Receiver<Published>)> {
    let (sender, receiver) = mpsc::channel();
    let (published, snapshots) = watch::channel(Published::default());
    let worker = Worker {
        index,
        inbox: Inbox::new(receiver),
        watcher: Watcher::new(sender.clone()),
        forecaster: Forecaster::new(sender.clone()),
        publisher: Publisher::new(client, abilities),
        published,
    };
    let thread = std::thread::Builder::new().name("analysis".into()).stack_size(STACK_SIZE);
    thread.spawn(|| worker.run()).map(|_| (sender, snapshots))
}

struct Worker {
    index: Index,
    inbox: Inbox,
    watcher: Watcher,
    forecaster: Forecaster,
    publisher: Publisher,
    published: watch::Sender<Published>,
}

impl Worker {
    fn run(mut self) {
        while let Some(mut changes) = self.inbox.next_batch() {
            changes.retain(|change| match change {
                Change::Forecast(number, _) => self.forecaster.accept(*number),
                _ => true,
            });
            if changes.is_empty() {
                continue;
            }
            let (started, revision) = (Instant::now(), self.inbox.revision);
            let previous = self.published.borrow().snapshot.clone();
            let snapshot = self.analyse(changes, &previous).unwrap_or_else(|| previous.clone());
            if let Some(question) = self.index.take_question() {
                self.forecaster.ask(question);
            }
            let awaits_forecast = self.forecaster.is_busy();
            self.published.send_replace(Published { revision, snapshot, awaits_forecast });
            tracing::debug!("revision {revision} took {:?}", started.elapsed());
        }
    }

    fn analyse(&mut self, changes: Vec<Change>, previous: &Snapshot) -> Option<Arc<Snapshot>> {
        let progress = self.index.is_new().then(|| self.publisher.begin_indexing());
        let advance = |done, total| {
            progress.iter().for_each(|percentage| progress::advance(percentage, done, total));
        };
        let outcome = self.index.update(changes, &mut self.watcher, &advance);
        for trouble in self.watcher.take_trouble().iter().chain(&self.index.tracking.take_trouble())
        {
            self.publisher.warn(trouble);
        }
        match outcome {
            Ok(update) => update.map(|Update { snapshot, diagnostics }| {
                self.publisher.publish(previous, &snapshot, diagnostics);
                snapshot
            }),
            Err(failure) => {
                self.publisher.fail(&failure);
                // Answers from an older text would be misplaced.
                Some(Arc::default())
            }
        }
    }
}
