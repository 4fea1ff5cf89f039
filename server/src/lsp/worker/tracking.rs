//! The worker's side of the comparison with git: when to ask the forecaster, and its last answer.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::lsp::client::preferences::Preferences;
use crate::lsp::impact::{HEAD, Impact};
use crate::lsp::state::comparison::{Answer, Question};
use crate::lsp::state::snapshot::Snapshot;
use crate::workspace::{History, RevisionError, Workspace};

#[derive(Default)]
pub struct Tracking {
    pub impact: Arc<Impact>,
    pub git_directories: BTreeSet<PathBuf>,
    pub reloads: u64,
    /// Kept until they are answered, since a question may be superseded unread.
    pub changed_on_disk: Vec<PathBuf>,
    /// `None` outside git, and while the comparison is turned off.
    history: Option<Arc<History>>,
    since: Option<String>,
    /// How many of `changed_on_disk` the latest question holds.
    asked: usize,
    must_ask: bool,
    trouble: Option<RevisionError>,
    is_trouble_new: bool,
}

impl Tracking {
    /// After more has changed than the text of open documents.
    pub fn follow(&mut self, workspace: &Workspace, preferences: &Preferences) {
        let history = preferences.features.impact.then(|| workspace.history());
        self.history = history.filter(|of| !of.repositories().is_empty()).map(Arc::new);
        (self.since, self.must_ask) = (preferences.impact_since.clone(), true);
        if self.history.is_none() {
            self.take_in(Answer::default());
            self.changed_on_disk.clear();
            self.reloads += 1;
        }
    }

    pub fn note(&mut self, on_disk: &FxHashSet<PathBuf>, has_edits: bool) {
        let is_in_git =
            |path: &PathBuf| path.ancestors().any(|at| self.git_directories.contains(at));
        self.must_ask |= has_edits || on_disk.iter().any(is_in_git);
    }

    /// True if there are other directories to watch.
    pub fn take_in(&mut self, answer: Answer) -> bool {
        // An answer can arrive together with the setting that turns the comparison off.
        let Answer { impact, git_directories, trouble } =
            if self.history.is_some() { answer } else { Answer::default() };
        self.impact = impact;
        self.changed_on_disk.drain(..std::mem::take(&mut self.asked));
        self.is_trouble_new |= trouble != self.trouble;
        self.trouble = trouble;
        std::mem::replace(&mut self.git_directories, git_directories) != self.git_directories
    }

    /// `None` if the last question still stands, and `Some(None)` if there is nothing to compare.
    pub fn take_question(&mut self, snapshot: &Arc<Snapshot>) -> Option<Option<Question>> {
        self.asked = self.changed_on_disk.len();
        let question = |history: &Arc<History>| Question {
            snapshot: snapshot.clone(),
            history: history.clone(),
            reloads: self.reloads,
            changed_on_disk: self.changed_on_disk.clone(),
            since: self.since.as_deref().unwrap_or(HEAD).to_owned(),
        };
        std::mem::take(&mut self.must_ask).then(|| self.history.as_ref().map(question))
    }

    /// Something to tell the user, once. One who has chosen no revision has asked for nothing, and
    /// finds it only in the log.
    pub fn take_trouble(&mut self) -> Option<String> {
        let trouble = self.trouble.as_ref().filter(|_| std::mem::take(&mut self.is_trouble_new))?;
        let message = format!("what your edits do is not shown: {trouble}");
        if self.since.is_none() {
            tracing::info!("{message}");
        }
        self.since.as_ref().map(|_| message)
    }
}
