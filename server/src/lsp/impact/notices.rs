//! Gathers what the forecasts of all roots say about each line.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hcl_deps_check::{Analysis, Root};
use hcl_deps_config::project::Project;
use hcl_deps_impact::forecast::{Action, BlindSpot, Forecast, Prediction, Remedy, Spot};
use hcl_deps_syntax::Anchor;
use hcl_deps_views::hints::hints_of_edits;

use super::marks::{Mark, Texts};
use super::words::{self, Effect};
use crate::lsp::client::places::Places;
use crate::workspace::real_path;

/// What edits are compared with, unless the settings say otherwise.
pub const HEAD: &str = "HEAD";
/// More would bury the first chain, which is the worst.
const MOST_STEPS: usize = 12;

/// A hint at the end of a line, and perhaps a diagnostic on it.
#[derive(Debug)]
pub struct Notice {
    pub at: Mark,
    pub level: Level,
    pub label: String,
    /// The lines of the diagnostic that follow the label.
    pub details: Vec<String>,
    pub steps: Vec<Step>,
    pub remedies: Vec<(PathBuf, Remedy)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// On a block that an edit elsewhere reaches. It replaces the hint about what might happen.
    Reached,
    /// A hint without a diagnostic.
    Quiet,
    Information,
    Warning,
}

#[derive(Debug)]
pub struct Step {
    pub at: Mark,
    pub message: String,
}

/// `None` for what authors do all day, and expect.
fn level(prediction: &Prediction) -> Option<Level> {
    let has_move = matches!(prediction.remedy, Some(Remedy::Moved { .. }));
    match prediction.action {
        Action::Reject | Action::Fail => Some(Level::Warning),
        Action::Replace | Action::Destroy if prediction.is_harm() => Some(Level::Warning),
        Action::Replace => Some(Level::Information),
        Action::Destroy if has_move || !words::is_deleted(prediction) => Some(Level::Information),
        Action::Destroy | Action::Defer => Some(Level::Quiet),
        Action::Forget | Action::Update | Action::Import | Action::Create => None,
    }
}

pub(super) struct Writer<'a> {
    pub applied: &'a Project,
    pub analysis: &'a Analysis,
    pub places: &'a Places,
    pub texts: Texts<'a>,
    pub since: &'a str,
}

/// All that follows from one edited line.
struct Edit<'f> {
    at: Mark,
    subject: String,
    effects: Vec<Effect<'f>>,
    blind_spots: Vec<&'f BlindSpot>,
}

type Edits<'f> = BTreeMap<(PathBuf, usize, String), Edit<'f>>;

impl Writer<'_> {
    pub fn notices(&self, forecasts: &[(Arc<Root>, Arc<Forecast>)]) -> Vec<Notice> {
        let mut edits = Edits::new();
        for (_, forecast) in forecasts {
            let root = &*forecast.root;
            for prediction in forecast.predictions.iter().filter(|p| level(p).is_some()) {
                let others = prediction.other_edits.iter().map(|(at, name)| (at, vec![name]));
                let is_own =
                    |name: &&String| prediction.other_edits.iter().all(|it| it.1 != **name);
                let own = (
                    &prediction.edit().at,
                    prediction.environments.iter().filter(is_own).collect(),
                );
                for (at, environments) in [own].into_iter().chain(others) {
                    let Some(edit) = self.edit_at(&mut edits, at, root) else { continue };
                    match edit
                        .effects
                        .last_mut()
                        .filter(|it| std::ptr::eq(it.prediction, prediction))
                    {
                        Some(same) => same.environments.extend(environments),
                        None => edit.effects.push(Effect { root, prediction, environments }),
                    }
                }
            }
            for blind_spot in &forecast.blind_spots {
                let edit = self.edit_at(&mut edits, &blind_spot.at, root);
                if let Some(edit) = edit.filter(|edit| {
                    edit.blind_spots.iter().all(|it| it.message != blind_spot.message)
                }) {
                    edit.blind_spots.push(blind_spot);
                }
            }
        }
        let mut notices = Vec::from_iter(edits.into_values().map(|edit| self.of_edit(edit)));
        let forecasts = Vec::from_iter(forecasts.iter().map(|(root, of)| (&**root, &**of)));
        for hint in hints_of_edits(self.analysis, &forecasts) {
            notices.push(Notice {
                at: self.mark_now(hint.anchor),
                level: Level::Reached,
                label: hint.label,
                details: Vec::new(),
                steps: self.steps(hint.predictions),
                remedies: Vec::new(),
            });
        }
        notices
    }

    /// A deleted file has no line to show it on, so the first line of its module or root does.
    fn edit_at<'e, 'f>(
        &self,
        edits: &'e mut Edits<'f>,
        spot: &Spot,
        root: &Path,
    ) -> Option<&'e mut Edit<'f>> {
        let (at, subject) = match (self.mark(spot), spot) {
            (None, Spot::Before(anchor)) => {
                let (project, gone) =
                    (&self.analysis.project, &self.applied.file(anchor.file).path);
                let first_file = |path: &Path| project.directory(path)?.files.first();
                let file = gone.parent().and_then(first_file).or_else(|| first_file(root))?;
                let subject = format!("deleting {}", self.places.label(gone));
                (self.texts.mark(&file.path, &file.real_path, 0), subject)
            }
            (at, _) => (at?, "this edit".to_owned()),
        };
        let entry = edits.entry((at.real_path.clone(), at.line, subject.clone()));
        Some(entry.or_insert(Edit { at, subject, effects: Vec::new(), blind_spots: Vec::new() }))
    }

    fn of_edit(&self, Edit { at, subject, mut effects, blind_spots }: Edit) -> Notice {
        effects.sort_by_key(|Effect { prediction, .. }| {
            (std::cmp::Reverse(level(prediction)), prediction.gravity())
        });
        let predictions = || effects.iter().map(|effect| effect.prediction);
        let is_at_home = |root: &Path| at.path.parent() == Some(root);
        let mut details = words::details(&effects, is_at_home, |root| self.places.label(root));
        details.extend(blind_spots.iter().map(|it| format!("note: {}", it.text())));
        details.extend((self.since != HEAD).then(|| format!("note: compared with {}", self.since)));
        details.extend(words::help(&effects));
        let remedy = |of: &Effect| Some((of.root.to_owned(), of.prediction.remedy.clone()?));
        Notice {
            level: predictions().filter_map(level).max().unwrap_or(Level::Quiet),
            label: words::headline(&subject, &effects)
                .unwrap_or_else(|| words::of_blind_spots(&blind_spots)),
            steps: self.steps(predictions()),
            remedies: effects.iter().filter_map(remedy).collect(),
            details,
            at,
        }
    }

    /// Chains from one edit share their beginning, which is told once.
    fn steps<'f>(&self, predictions: impl IntoIterator<Item = &'f Prediction>) -> Vec<Step> {
        let mut seen = rustc_hash::FxHashSet::default();
        let stages = predictions.into_iter().flat_map(|prediction| &prediction.chain);
        (stages.filter(|stage| seen.insert((&stage.at, &stage.message))))
            .filter_map(|stage| {
                Some(Step { at: self.mark(&stage.at)?, message: stage.message.clone() })
            })
            .take(MOST_STEPS)
            .collect()
    }

    /// `None` in a file that is deleted.
    fn mark(&self, spot: &Spot) -> Option<Mark> {
        match spot {
            Spot::Now(anchor) => Some(self.mark_now(*anchor)),
            Spot::Before(anchor) => {
                let file = self.applied.file(anchor.file);
                self.texts.mark_from(file, file.line_of(file.span(*anchor).start))
            }
            Spot::Line(path, line) => {
                Some(self.texts.mark(path, &real_path(path), line.saturating_sub(1)))
            }
        }
    }

    fn mark_now(&self, anchor: Anchor) -> Mark {
        let file = self.analysis.project.file(anchor.file);
        self.texts.mark(&file.path, &file.real_path, file.line_of(file.span(anchor).start))
    }
}
