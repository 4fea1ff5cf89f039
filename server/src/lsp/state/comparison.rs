//! Compares the editor's text with a git revision, and keeps what the next edit can reuse.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hcl_deps_check::{Analysis, Root};
use hcl_deps_config::project::{Project, SourceFile};
use hcl_deps_impact::forecast::{Action, Applied, Kept};
use hcl_deps_syntax::ProblemKind;
use rustc_hash::FxHashSet;

use super::snapshot::Snapshot;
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
pub struct Comparison(Option<Base>);

/// The version that is taken to be applied.
struct Base {
    made_for: Basis,
    applied: Applied,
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
        self.0.take_if(|base| changed_on_disk.iter().any(|path| base.gaps.may_include(path)));
        let roots =
            Vec::from_iter(analysis.roots.iter().filter(|root| revision.covers(root.path())));
        if roots.is_empty() {
            return Ok(Some(Impact::default()));
        }
        let paths = roots.iter().map(|root| root.graph.root.path.clone()).collect();
        let made_for = Basis { revision, reloads: *reloads, roots: paths };
        let base = match self.0.take().filter(|base| base.made_for == made_for) {
            Some(base) => self.0.insert(base),
            None => {
                let earlier = history.load(&made_for.revision, &analysis.project)?;
                let (applied, gaps) = (Applied::new(earlier.project), earlier.gaps);
                self.0.insert(Base { made_for, applied, gaps, kept: Kept::default() })
            }
        };
        let half_typed = half_typed_roots(analysis, base.applied.project(), history);
        let graph = |path: &Path| Some(analysis.root(path)?.graph.clone());
        let is_wanted = |path: &Path| {
            base.made_for.revision.covers(path) && !half_typed.contains(path) && !is_superseded()
        };
        let mut forecasts =
            base.applied.update(&analysis.project, &mut base.kept, &graph, &is_wanted);
        if is_superseded() {
            return Ok(None);
        }
        // A configuration that is being typed is often in error.
        forecasts.retain(|it| it.predictions.iter().all(|p| p.action != Action::Reject));
        let forecasts = forecasts
            .into_iter()
            .filter_map(|it| Some((analysis.root(&it.root)?.clone(), it)))
            .collect();
        if let Err(missing) = base.gaps.ensure_none_missing() {
            self.0 = None;
            return Err(missing);
        }
        Ok(Some(Impact::new(forecasts, base.applied.project(), analysis, places, since)))
    }
}

/// The roots that read a file which an edit has left in the middle of a block or a name.
fn half_typed_roots<'a>(
    analysis: &'a Analysis,
    applied: &Project,
    history: &History,
) -> FxHashSet<&'a Path> {
    let is_unfinished = |file: &SourceFile| {
        file.facts.problems.iter().any(|problem| problem.kind == ProblemKind::Syntax)
            || file.lowered.items.iter().any(|item| item.has_unfinished_reference)
    };
    let is_half_typed = |file: &&Arc<SourceFile>| match applied.file_at(&file.path) {
        Some(old) => !Arc::ptr_eq(old, file) && is_unfinished(file) && !is_unfinished(old),
        None => is_unfinished(file),
    };
    let has_broken_variables = |root: &&Arc<Root>| {
        let sources = root.graph.deployments.iter().flat_map(|of| &of.inputs);
        sources.filter_map(|source| source.path.as_deref()).any(|path| history.has_problem_in(path))
    };
    let files = analysis.project.files().filter(is_half_typed).map(|file| file.id);
    let roots =
        analysis.roots_reading(files).chain(analysis.roots.iter().filter(has_broken_variables));
    roots.map(|root| root.path()).collect()
}
