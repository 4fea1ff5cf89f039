//! Watches the disk, since Neovim and Helix do not report what other programs change.
//!
//! On Linux each directory is watched by itself: a recursive watch would descend into `.git`,
//! downloaded providers and `node_modules`. macOS and Windows watch a whole tree at the cost of one
//! directory, and suffer from many watches, so there the unwanted events are dropped instead.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::sync::{Arc, PoisonError, RwLock};

use notify::{
    Config, ErrorKind, Event, EventKindMask, PathOp, RecommendedWatcher, RecursiveMode,
    Watcher as _,
};

use super::inbox::{Change, Message};

/// A directory, and whether all below it is watched too.
type Watch = (PathBuf, bool);

/// Whether this system should watch a directory together with all below it.
pub fn suits_tree(is_in_workspace: bool) -> bool {
    // FSEvents takes about 20 paths under the usual limit on open files, and reports their whole
    // trees in any case. Windows refuses to rename a folder above one that is watched, but a tree
    // outside the workspace may be as busy as the home folder.
    cfg!(target_os = "macos") || (cfg!(windows) && is_in_workspace)
}

pub struct Watcher {
    wanted: Arc<RwLock<BTreeSet<PathBuf>>>,
    watcher: Option<RecommendedWatcher>,
    worker: Sender<Message>,
    trouble: Option<String>,
    has_told: bool,
    has_begun: bool,
}

impl Watcher {
    pub fn new(worker: Sender<Message>) -> Self {
        let wanted = Arc::<RwLock<BTreeSet<PathBuf>>>::default();
        let (events, directories) = (worker.clone(), wanted.clone());
        let forward = move |event: notify::Result<Event>| {
            let _worker_may_have_stopped = match event {
                Ok(event) if event.need_rescan() => events.send(Message::Own(Change::EventsLost)),
                Ok(Event { mut paths, .. }) => {
                    let directories = directories.read().unwrap_or_else(PoisonError::into_inner);
                    paths
                        .retain(|path| path.ancestors().take(2).any(|at| directories.contains(at)));
                    if paths.is_empty() {
                        return;
                    }
                    events.send(Message::Watcher(paths))
                }
                Err(error) => return tracing::warn!("watching files: {error}"),
            };
        };
        // Our own reading must cause no events.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let started = RecommendedWatcher::new(forward, config);
        let trouble = started.as_ref().err().map(complaint);
        Self { wanted, watcher: started.ok(), worker, trouble, has_told: false, has_begun: false }
    }

    /// Tells of the entries of exactly `wanted`. Those that `is_tree` share one watch with all
    /// that are below them.
    pub fn watch(&mut self, wanted: &BTreeSet<PathBuf>, is_tree: impl Fn(&Path) -> bool) {
        let shared = || self.wanted.write().unwrap_or_else(PoisonError::into_inner);
        let earlier = std::mem::replace(&mut *shared(), wanted.clone());
        // A directory that was deleted and made again has lost its watch.
        let (before, watches) = (self.watched(), watches(wanted, is_tree));
        let unwanted = before.difference(&watches).map(|(path, _)| PathOp::unwatch(path));
        let missing = watches.difference(&before).map(|(path, is_tree)| match is_tree {
            true => PathOp::watch_recursive(path),
            false => PathOp::watch_non_recursive(path),
        });
        let mut steps: Vec<PathOp> = unwanted.chain(missing).collect();
        while let Some(watcher) = &mut self.watcher
            && let Err(failed) = watcher.update_paths(steps)
        {
            if matches!(failed.source.kind, ErrorKind::MaxFilesWatch) || failed.origin.is_none() {
                self.trouble.get_or_insert(complaint(&failed.source));
                break;
            }
            // One directory is gone or unreadable.
            tracing::debug!("watching files: {}", failed.source);
            steps = failed.remaining;
        }
        // A new directory may have been filled between being read and being watched. For the first
        // index that is too unlikely to read everything twice.
        let watched = self.watched();
        let renewed = watched.difference(&before).map(|(path, _)| path);
        let new = Vec::from_iter(renewed.chain(wanted.difference(&earlier)).cloned());
        if std::mem::replace(&mut self.has_begun, true) && !new.is_empty() {
            let _worker_may_have_stopped = self.worker.send(Message::Watcher(new));
        }
    }

    /// Something to tell the user, once.
    pub fn take_trouble(&mut self) -> Option<String> {
        self.trouble.take().filter(|_| !std::mem::replace(&mut self.has_told, true))
    }

    fn watched(&self) -> BTreeSet<Watch> {
        let watched = self.watcher.iter().flat_map(|w| w.watched_paths().unwrap_or_default());
        watched.map(|it| (it.path, it.recursive_mode == RecursiveMode::Recursive)).collect()
    }
}

fn complaint(error: &notify::Error) -> String {
    format!("changes made outside the editor may be missed: {error}")
}

fn watches(wanted: &BTreeSet<PathBuf>, is_tree: impl Fn(&Path) -> bool) -> BTreeSet<Watch> {
    // Paths sort by their parts, so all that lies below a directory follows it directly.
    let mut watches = Vec::from_iter(wanted.iter().map(|path| (path.clone(), is_tree(path))));
    watches.dedup_by(|(path, _), (above, is_tree)| *is_tree && path.starts_with(above));
    watches.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::time::Duration;

    use super::*;
    use crate::workspace::real_path;

    #[test]
    fn a_tree_takes_one_watch_and_tells_only_of_the_wanted_directories() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| real_path(folder.path()).join(name);
        for name in ["top/a/b", "top/node_modules", "top-2"] {
            fs::create_dir_all(path(name)).unwrap();
        }
        let (sender, messages) = std::sync::mpsc::channel();
        let mut watcher = Watcher::new(sender);
        let wanted = ["top", "top/a", "top/a/b", "top-2"].map(path).into();
        watcher.watch(&wanted, |directory| directory.starts_with(path("top")));
        assert_eq!(watcher.watched(), [(path("top"), true), (path("top-2"), false)].into());

        let (noise, file) = (path("top/node_modules/main.tf"), path("top/a/b/main.tf"));
        fs::write(&noise, "").unwrap();
        fs::write(&file, "").unwrap();
        let mut told = Vec::new();
        while !told.contains(&file) {
            if let Message::Watcher(paths) = messages.recv_timeout(Duration::from_secs(30)).unwrap()
            {
                told.extend(paths);
            }
        }
        assert!(!told.contains(&noise));
    }
}
