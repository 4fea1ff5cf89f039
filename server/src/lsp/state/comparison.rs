//! Compares the editor's text with a git revision, and keeps what the next edit can reuse.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hcl_deps_check::Root;
use hcl_deps_impact::forecast::{Action, Applied, Kept, Prediction};
use rustc_hash::FxHashSet;

use super::snapshot::Snapshot;
use crate::lsp::client::places::Presence;
use crate::lsp::impact::Impact;
use crate::workspace::{Gaps, History, Revision, RevisionError, reference_directories};

/// What to compare with what.
pub struct Question {
    pub snapshot: Arc<Snapshot>,
    pub history: Arc<History>,
    /// Counts the changes of folders and settings, which hold for the earlier version too.
    pub reloads: u64,
    /// Since the last answer. The earlier version takes from the disk what git does not hold.
    pub changed_on_disk: Vec<PathBuf>,
    pub since: String,
}

#[derive(Default)]
pub struct Answer {
    pub impact: Arc<Impact>,
    /// A commit or a switch of branch changes something in these.
    pub git_directories: BTreeSet<PathBuf>,
    pub trouble: Option<RevisionError>,
}

#[derive(Default)]
pub struct Comparison {
    base: Option<Base>,
    /// The last one that was not half typed, and the errors that it tells of, by root.
    last: Impact,
    rejections: FxHashSet<(Arc<Path>, String)>,
}

/// The version that is taken to be applied.
struct Base {
    made_for: Basis,
    applied: Arc<Applied>,
    gaps: Gaps,
    kept: Kept,
}

#[derive(PartialEq)]
struct Basis {
    revision: Revision,
    reloads: u64,
    roots: Vec<Arc<Path>>,
}

impl Comparison {
    /// `None` if `is_superseded` has said that nobody waits for the answer any more.
    pub fn answer(
        &mut self,
        question: &Question,
        is_superseded: &dyn Fn() -> bool,
    ) -> Option<Answer> {
        let (mut answer, mut revision) = (Answer::default(), Revision::default());
        for repository in question.history.repositories() {
            answer.git_directories.extend(reference_directories(repository));
            answer.trouble = answer.trouble.or(revision.add(repository, &question.since).err());
        }
        match self.impact(question, revision, is_superseded) {
            Ok(impact) => answer.impact = Arc::new(impact?),
            Err(error) => answer.trouble = Some(error),
        }
        Some(answer)
    }

    fn impact(
        &mut self,
        Question { snapshot, history, reloads, changed_on_disk, since }: &Question,
        revision: Revision,
        is_superseded: &dyn Fn() -> bool,
    ) -> Result<Option<Impact>, RevisionError> {
        let Snapshot { analysis, places, .. } = &**snapshot;
        self.base.take_if(|base| changed_on_disk.iter().any(|path| base.gaps.may_include(path)));
        let roots =
            Vec::from_iter(analysis.roots.iter().filter(|root| revision.covers(root.path())));
        if roots.is_empty() {
            return Ok(Some(Impact::default()));
        }
        let paths = roots.iter().map(|root| root.graph.root.path.clone()).collect();
        let made_for = Basis { revision, reloads: *reloads, roots: paths };
        let base = match self.base.take().filter(|base| base.made_for == made_for) {
            Some(base) => self.base.insert(base),
            None => {
                let earlier = history.load(&made_for.revision, &analysis.project)?;
                let (applied, gaps) = (Arc::new(Applied::new(earlier.project)), earlier.gaps);
                self.base.insert(Base { made_for, applied, gaps, kept: Kept::default() })
            }
        };
        let graph = |path: &Path| Some(analysis.root(path)?.graph.clone());
        let is_wanted = |path: &Path| base.made_for.revision.covers(path) && !is_superseded();
        let forecasts = base.applied.update(&analysis.project, &mut base.kept, &graph, &is_wanted);
        if is_superseded() {
            return Ok(None);
        }
        let forecasts: Vec<_> = forecasts
            .into_iter()
            .filter_map(|it| Some((analysis.root(&it.root)?.clone(), it)))
            .collect();
        if let Err(missing) = base.gaps.ensure_none_missing() {
            self.base = None;
            return Err(missing);
        }
        // An error that only a forecast finds is half typed too, for as long as it is not saved.
        let rejections = forecasts.iter().flat_map(|(root, forecast)| {
            let own = forecast.predictions.iter().filter(|it| it.action == Action::Reject);
            own.map(move |it| (root, it))
        });
        let identity =
            |root: &Root, it: &Prediction| (root.graph.root.path.clone(), it.reason.clone());
        let mut new =
            rejections.clone().filter(|(root, it)| !self.rejections.contains(&identity(root, it)));
        if let Some((_, rejection)) = new.find(|(root, _)| has_unsaved_text(snapshot, root)) {
            return Ok(Some(self.last.kept_despite(rejection.message())));
        }
        self.rejections = rejections.map(|(root, it)| identity(root, it)).collect();
        self.last = Impact::new(forecasts, &base.applied, analysis, places, since);
        Ok(Some(self.last.clone()))
    }
}

/// A file that is in no module, such as a variable file, may be any root's.
fn has_unsaved_text(Snapshot { analysis, places, .. }: &Snapshot, root: &Root) -> bool {
    places.open.iter().any(|open| {
        let files = Vec::from_iter(analysis.project.files_kept_at(&open.real_path).map(|it| it.id));
        (files.is_empty() || analysis.roots_reading(files).any(|it| it.path() == root.path()))
            && open.presence != Presence::Deleted
            && !open.is_saved()
    })
}
