//! The workspace and its analysis, brought up to date with each batch of changes.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;

use hcl_deps_check::Analysis;
use hcl_deps_config::project::Project;
use rustc_hash::FxHashSet;

use super::documents;
use super::inbox::Change;
use super::tracking::Tracking;
use super::watcher::{Watcher, suits_tree};
use crate::lsp::client::capabilities::Abilities;
use crate::lsp::client::places::{Folder, OpenFile, Places, Presence};
use crate::lsp::client::preferences::Preferences;
use crate::lsp::convert::diagnostics::{self, ByDocument, Diagnostics};
use crate::lsp::convert::outdated;
use crate::lsp::state::comparison::{Answer, Question};
use crate::lsp::state::documents::Documents;
use crate::lsp::state::snapshot::Snapshot;
use crate::workspace::{Progress, Workspace};

#[derive(Debug)]
pub struct Failure {
    pub cause: String,
    /// The analysis before it succeeded, and the last failure had another cause.
    pub is_new: bool,
}

pub struct Update {
    pub snapshot: Arc<Snapshot>,
    pub diagnostics: Diagnostics,
}

pub struct Index {
    documents: Arc<Documents>,
    abilities: Abilities,
    places: Places,
    preferences: Preferences,
    /// `None` before the first index, and after a panic.
    loaded: Option<Loaded>,
    last_failure: Option<String>,
    pub tracking: Tracking,
    analyse: fn(&Analysis, Project) -> Analysis,
}

#[derive(Default)]
struct Loaded {
    workspace: Workspace,
    snapshot: Arc<Snapshot>,
    /// The diagnostics of the problems that lie in files.
    problems: ByDocument,
    complaints: Arc<[String]>,
}

/// A batch of changes, merged.
#[derive(Default)]
struct Work {
    /// In the order of their last edits.
    documents: Vec<PathBuf>,
    disk: FxHashSet<PathBuf>,
    /// Folders or settings have changed.
    reload: bool,
    forecast: Option<Answer>,
}

impl Index {
    pub fn new(documents: Arc<Documents>, folders: &[PathBuf], abilities: Abilities) -> Self {
        let folders = folders.iter().map(|path| Folder::new(path)).collect();
        Self {
            documents,
            abilities,
            places: Places { folders, open: Vec::new() },
            preferences: Preferences::default(),
            loaded: None,
            last_failure: None,
            tracking: Tracking::default(),
            analyse: Analysis::update,
        }
    }

    pub fn is_new(&self) -> bool {
        self.loaded.is_none() && self.last_failure.is_none()
    }

    /// `None` if nothing that matters has changed. After a panic the next call starts afresh.
    pub fn update(
        &mut self,
        changes: Vec<Change>,
        watcher: &mut Watcher,
        progress: Progress,
    ) -> Result<Option<Update>, Failure> {
        let (preferences, mut work) = (self.preferences.clone(), Work::default());
        changes.into_iter().for_each(|change| self.note(change, &mut work));
        let was_failing = self.loaded.is_none() && self.last_failure.is_some();
        let attempt = || {
            let (rearranged, mut loaded) = match self.loaded.take() {
                Some(mut loaded) => (self.follow(&mut loaded.workspace, &mut work), loaded),
                None => (true, self.load(progress)),
            };
            let is_all_new = rearranged || preferences != self.preferences;
            if is_all_new {
                self.tracking.follow(&loaded.workspace, &self.preferences);
            }
            self.tracking.note(&work.disk, !work.documents.is_empty());
            let answer = work.forecast.take();
            let has_other_git_directories =
                answer.is_some_and(|answer| self.tracking.take_in(answer));
            if is_all_new || has_other_git_directories {
                self.watch(&loaded.workspace, watcher);
            }
            let update = if is_all_new {
                Some(self.revise_all(&mut loaded))
            } else if !work.documents.is_empty() {
                Some(self.revise(&mut loaded, &work.documents))
            } else {
                self.revise_impact(&mut loaded)
            };
            if loaded.workspace.take_new_data_directories() {
                self.watch(&loaded.workspace, watcher);
            }
            self.loaded = Some(loaded);
            update
        };
        catch_unwind(AssertUnwindSafe(attempt)).map_err(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let cause = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
            let is_repeat = self.last_failure.replace(cause.to_owned()).as_deref() == Some(cause);
            Failure { cause: cause.to_owned(), is_new: !was_failing && !is_repeat }
        })
    }

    /// `None` if the last question still stands, and `Some(None)` if there is nothing to compare.
    pub fn take_question(&mut self) -> Option<Option<Question>> {
        match &self.loaded {
            Some(loaded) => self.tracking.take_question(&loaded.snapshot),
            None => Some(None),
        }
    }

    fn watch(&self, workspace: &Workspace, watcher: &mut Watcher) {
        let mut directories = workspace.watched_directories();
        directories.extend(self.tracking.git_directories.iter().cloned());
        let deleted = self.places.open.iter().filter(|open| open.presence == Presence::Deleted);
        directories.extend(deleted.filter_map(|open| Some(open.path.parent()?.to_owned())));
        watcher.watch(&directories, |path| suits_tree(self.places.is_in_folder(path)));
    }

    fn note(&mut self, change: Change, work: &mut Work) {
        match change {
            Change::Document(path) => {
                work.documents.retain(|earlier| *earlier != path);
                work.documents.push(path);
            }
            Change::Disk(paths) => work.disk.extend(paths),
            Change::EventsLost => work.reload = true,
            Change::Folders { added, removed } => {
                let folders = &mut self.places.folders;
                folders.retain(|f| !removed.contains(&f.client) && !added.contains(&f.client));
                folders.extend(added.iter().map(|path| Folder::new(path)));
                work.reload = true;
            }
            Change::Preferences(preferences) => self.preferences = *preferences,
            Change::Forecast(_, answer) => work.forecast = Some(answer),
        }
    }

    fn folders(&self) -> Vec<PathBuf> {
        self.places.folders.iter().map(|folder| folder.client.clone()).collect()
    }

    fn load(&mut self, progress: Progress) -> Loaded {
        let mut workspace = Workspace::new(self.folders(), self.preferences.workspace.clone());
        workspace.load(progress);
        self.tracking.reloads += 1;
        self.places.open.clear();
        documents::follow(
            &mut workspace,
            &mut self.places,
            &self.documents,
            &mut self.documents.paths(),
        );
        Loaded { workspace, ..Loaded::default() }
    }

    /// Whether more has changed than the text of open documents.
    fn follow(&mut self, workspace: &mut Workspace, work: &mut Work) -> bool {
        let mut rearranged = workspace.set_overrides(self.preferences.workspace.clone());
        if work.reload {
            workspace.set_paths(self.folders());
            rearranged = true;
        }
        self.tracking.reloads += u64::from(rearranged);
        if !work.disk.is_empty() {
            let changed = workspace.take_in_changes(&Vec::from_iter(work.disk.iter().cloned()));
            rearranged |= !changed.is_empty();
            self.tracking.changed_on_disk.extend(changed);
        }
        // The new name of a renamed file may be opened before the watcher has told of it.
        let is_opening = work.documents.iter().any(|path| self.places.open_at(path).is_none());
        if work.reload || is_opening || !work.disk.is_empty() {
            rearranged |= self.follow_deletions(workspace);
        }
        if rearranged {
            self.places.open.iter_mut().for_each(OpenFile::locate);
        }
        if rearranged || !work.documents.is_empty() || !work.disk.is_empty() {
            rearranged |= documents::follow(
                workspace,
                &mut self.places,
                &self.documents,
                &mut work.documents,
            );
        }
        rearranged
    }

    /// Whether the file of an open document has gone or come back.
    fn follow_deletions(&mut self, workspace: &mut Workspace) -> bool {
        let mut has_changed = false;
        for open in &mut self.places.open {
            if open.follow_disk() {
                match open.presence {
                    Presence::Deleted => workspace.close(&open.client_path),
                    _ if open.held.is_some() => {}
                    _ => _ = workspace.set_open(&open.client_path, open.text.to_string()),
                }
                has_changed = true;
            }
        }
        has_changed
    }

    fn revise_all(&self, loaded: &mut Loaded) -> Update {
        let (in_files, elsewhere): (Vec<_>, Vec<_>) =
            loaded.workspace.problems().into_iter().partition(|problem| problem.path.is_file());
        // Nobody opens the file of a problem unless they are told of it.
        let urgent = in_files.iter().filter(|problem| problem.fatal).chain(&elsewhere);
        let urgent = urgent.map(|problem| problem.with_path_as(&self.places.label(&problem.path)));
        loaded.complaints = self.preferences.complaints.iter().cloned().chain(urgent).collect();
        loaded.problems = diagnostics::of_problems(&self.places, &in_files);
        let snapshot = self.next_snapshot(loaded);
        Update { diagnostics: Diagnostics::of_workspace(&snapshot, &loaded.problems), snapshot }
    }

    /// After edits to open documents, and no other change.
    fn revise(&self, loaded: &mut Loaded, documents: &[PathBuf]) -> Update {
        let (before, snapshot) = (loaded.snapshot.clone(), self.next_snapshot(loaded));
        let diagnostics = match outdated::texts(&before, &snapshot, documents) {
            Some(mut texts) => {
                if snapshot.impact.may_differ_from(&before.impact) {
                    let files = before.impact.files().chain(snapshot.impact.files());
                    texts.extend(files.map(PathBuf::as_path));
                }
                Diagnostics::of_texts(&snapshot, &loaded.problems, &texts)
            }
            None => Diagnostics::of_workspace(&snapshot, &loaded.problems),
        };
        Update { snapshot, diagnostics }
    }

    /// After a forecast, and no other change.
    fn revise_impact(&self, loaded: &mut Loaded) -> Option<Update> {
        let (before, impact) = (loaded.snapshot.clone(), self.tracking.impact.clone());
        if !impact.may_differ_from(&before.impact) {
            return None;
        }
        let snapshot = Arc::new(Snapshot { impact, ..Snapshot::clone(&before) });
        let texts =
            before.impact.files().chain(snapshot.impact.files()).map(PathBuf::as_path).collect();
        let diagnostics = Diagnostics::of_texts(&snapshot, &loaded.problems, &texts);
        loaded.snapshot = snapshot.clone();
        Some(Update { snapshot, diagnostics })
    }

    fn next_snapshot(&self, loaded: &mut Loaded) -> Arc<Snapshot> {
        loaded.snapshot = Arc::new(Snapshot {
            analysis: (self.analyse)(&loaded.snapshot.analysis, loaded.workspace.project().clone()),
            identity: Arc::default(),
            impact: self.tracking.impact.clone(),
            filter: loaded.workspace.report_filter().clone(),
            // Where an editor happens to start the server says nothing about the repository.
            caller_search: Arc::new(loaded.workspace.caller_search(None)),
            complaints: loaded.complaints.clone(),
            passed_over: loaded.workspace.passed_over(),
            places: self.places.clone(),
            features: self.preferences.features,
            abilities: self.abilities,
        });
        loaded.snapshot.clone()
    }
}

#[cfg(test)]
mod tests {
    use tower_lsp::lsp_types::Url;

    use super::*;
    use crate::lsp::state::documents::Document;

    fn fragile(previous: &Analysis, project: Project) -> Analysis {
        assert!(!project.files().any(|file| file.text.contains("fault")), "a fault in a rule");
        previous.update(project)
    }

    #[test]
    fn a_panic_is_reported_once_and_the_next_edit_recovers() {
        let folder = tempfile::tempdir().unwrap();
        let (path, documents) = (folder.path().join("main.tf"), Arc::<Documents>::default());
        let sound = Index::new(documents.clone(), &[], Abilities::default());
        let mut index = Index { analyse: fragile, ..sound };
        let mut watcher = Watcher::new(std::sync::mpsc::channel().0);
        let mut edit = |text: &str| {
            let uri = Url::from_file_path(&path).unwrap();
            documents.open(
                path.clone(),
                Document { uri, version: 1, is_edited: true, text: text.into() },
            );
            index.update(vec![Change::Document(path.clone())], &mut watcher, &|_, _| {})
        };

        assert!(edit("locals {}").is_ok());
        let first = edit("# fault").err().unwrap();
        assert_eq!((first.cause.as_str(), first.is_new), ("a fault in a rule", true));
        assert!(!edit("# fault again").err().unwrap().is_new);
        let recovered = edit("locals { a = 1 }").unwrap().unwrap();
        assert_eq!(recovered.snapshot.analysis.roots[0].graph.node_count(), 1);
    }
}
