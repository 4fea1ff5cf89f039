//! Sorts the forecasts of all roots into what a reader needs, worst first.

use std::collections::BTreeSet;
use std::path::Path;

use hcl_deps_impact::forecast::{Action, BlindSpot, Forecast, Prediction, Spot, StateChange};
use hcl_deps_knowledge::Harm;
use hcl_deps_semantics::wording::{counted, environments, listed};

use super::acceptance;
use super::copies::{fold, other_roots};
use super::effect::Effect;
use super::fail_on::is_harmful;
use super::phrases::totals;
use super::story::{Story, stories};
use super::{Basis, Report};
use crate::cli::coverage;
use crate::cli::gathering::gathered;

/// How much of a section is shown unasked.
const SHOWN_STORIES: usize = 20;
const SHOWN_REMARKS: usize = 8;

pub(super) struct Digest<'a> {
    /// One sentence about the whole change.
    pub summary: String,
    /// How much was analysed. It holds no text of the user's.
    pub coverage: Option<String>,
    /// Only those that hold something.
    pub sections: Vec<Section<'a>>,
    pub shows_all: bool,
    /// The lines of a commit message that would accept what blocks the change.
    pub trailers: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Topic {
    Surprises,
    AskedFor,
    Routine,
    Accepted,
    Reads,
    Harmless,
    WithOtherValues,
    BlindSpots,
}

pub(super) struct Section<'a> {
    pub topic: Topic,
    pub stories: Vec<Story<'a>>,
    pub remarks: Vec<Remark<'a>>,
    pub omission: Option<String>,
}

/// What is said in one line, without a chain.
pub(super) struct Remark<'a> {
    /// The spot, and how people read it.
    pub at: Option<(&'a Spot, String)>,
    pub text: String,
}

impl Topic {
    fn of(prediction: &Prediction, basis: Basis) -> Self {
        // Whoever asks about a plan also wants to know why its reads are deferred.
        let is_explained_read = prediction.action == Action::Defer && matches!(basis, Basis::Plan);
        match (is_harmful(prediction.action), is_explained_read) {
            (false, false) => Self::Harmless,
            _ if prediction.is_accepted => Self::Accepted,
            (true, _) if prediction.harm == Harm::Routine && !prediction.is_harm() => Self::Routine,
            _ if prediction.is_surprise || prediction.action.fails_the_plan() => Self::Surprises,
            (true, _) => Self::AskedFor,
            (false, true) => Self::Reads,
        }
    }

    pub fn heading(self) -> &'static str {
        match self {
            Self::Surprises => "Surprises",
            Self::AskedFor => "Asked for by the change",
            Self::Routine => "Routine",
            Self::Accepted => "Accepted",
            Self::Reads => "Deferred reads that replace nothing",
            Self::Harmless => "Other changes",
            Self::WithOtherValues => "If variables have other values than their defaults",
            Self::BlindSpots => "What the files do not show",
        }
    }
}

impl Section<'_> {
    /// Cuts it down to a length that people read, and says what that leaves out.
    fn shorten(&mut self) {
        if self.stories.len() > SHOWN_STORIES {
            let cut = self.stories.split_off(SHOWN_STORIES);
            let cut = totals(cut.iter().flat_map(|story| story.predictions.iter().copied()));
            self.omission = Some(format!("not shown without --all: {cut}"));
        } else if self.remarks.len() > SHOWN_REMARKS && self.topic != Topic::Harmless {
            let cut = self.remarks.split_off(SHOWN_REMARKS).len();
            self.omission = Some(format!("not shown without --all: {cut} more"));
        }
    }
}

impl<'a> Digest<'a> {
    pub fn new(report: &Report<'a>) -> Self {
        let about = |topic| {
            let all = effects(report, |all| &all.predictions);
            all.filter(|effect| Topic::of(effect.prediction, report.basis) == topic).collect()
        };
        let harmless = about(Topic::Harmless);
        let conditional = effects(report, |all| &all.with_other_values).collect();

        let told = |topic, effects| Section {
            topic,
            stories: stories(report, fold(report, effects)),
            remarks: Vec::new(),
            omission: None,
        };
        let brief =
            |topic, remarks| Section { topic, stories: Vec::new(), remarks, omission: None };
        let chained =
            [Topic::Surprises, Topic::AskedFor, Topic::Routine, Topic::Accepted, Topic::Reads];
        let mut sections = Vec::from(chained.map(|topic| told(topic, about(topic))));
        // Data that is lost on purpose comes before a lesser surprise.
        sections[..2].sort_by_key(|it| it.stories.first().map(|it| it.predictions[0].gravity()));
        sections.extend(match report.shows_all {
            true => [told(Topic::Harmless, harmless), told(Topic::WithOtherValues, conditional)],
            false => [
                brief(Topic::Harmless, by_action(harmless)),
                brief(Topic::WithOtherValues, one_by_one(report, conditional)),
            ],
        });
        sections[chained.len()].remarks.extend(state_changes(report));
        sections.push(brief(Topic::BlindSpots, blind_spots(report)));
        sections.retain(|section| !(section.stories.is_empty() && section.remarks.is_empty()));
        let coverage = coverage::line(&report.coverage);
        let (summary, trailers) = (summary(report), acceptance::trailers(report));
        Self { summary, coverage, sections, shows_all: report.shows_all, trailers }
    }

    /// For the formats that are read from top to bottom.
    pub fn shortened(mut self) -> Self {
        if !self.shows_all {
            self.sections.iter_mut().for_each(Section::shorten);
        }
        self
    }
}

fn effects<'a>(
    report: &Report<'a>,
    list: fn(&Forecast) -> &Vec<Prediction>,
) -> impl Iterator<Item = Effect<'a>> + use<'a> {
    report.forecasts.iter().flat_map(move |forecast| {
        list(forecast).iter().map(|prediction| Effect::new(forecast, prediction))
    })
}

/// Such as `3 resources will be updated: a, b and c`.
fn by_action<'a>(mut effects: Vec<Effect>) -> Vec<Remark<'a>> {
    let kind = |effect: &Effect| (effect.prediction.action, !effect.prediction.is_certain);
    effects.sort_by_key(|effect| (kind(effect), !effect.prediction.is_direct));
    let remark = |effects: &[Effect]| {
        let names =
            listed(effects.iter().map(|effect| effect.prediction.address.to_string()), "and");
        let total = totals(effects.iter().map(|effect| effect.prediction));
        let all =
            BTreeSet::from_iter(effects.iter().flat_map(|it| &it.prediction.environments).cloned());
        let is_one_root = effects.iter().all(|it| it.root == effects[0].root);
        let places = environments(
            &Vec::from_iter(all),
            if is_one_root { effects[0].deployments } else { 0 },
        );
        let places =
            places.filter(|_| effects.iter().all(|it| !it.prediction.environments.is_empty()));
        Remark {
            at: None,
            text: format!(
                "{total}: {names}{}",
                places.map(|it| format!("; {it}")).unwrap_or_default()
            ),
        }
    };
    effects.chunk_by(|a, b| kind(a) == kind(b)).map(remark).collect()
}

/// Outputs are worth a line only where nothing else says why a root needs a plan.
fn state_changes<'a>(report: &Report<'a>) -> Vec<Remark<'a>> {
    let of_root = |forecast: &'a Forecast| {
        let tell = |changes: &'a [StateChange], predicate: &str| {
            let names = listed(changes.iter().map(|it| it.address.to_string()), "and");
            let all = BTreeSet::from_iter(changes.iter().flat_map(|it| &it.environments).cloned());
            let places = environments(&Vec::from_iter(all), forecast.deployments);
            Some(remark(
                report,
                &forecast.root,
                &changes.first()?.at,
                &format!("{names} {predicate}"),
                places,
            ))
        };
        let outputs =
            tell(&forecast.outputs, "may change").filter(|_| forecast.predictions.is_empty());
        [tell(&forecast.moved, "will be moved in the state"), outputs]
    };
    report.forecasts.iter().flat_map(of_root).flatten().collect()
}

fn one_by_one<'a>(report: &Report, mut effects: Vec<Effect<'a>>) -> Vec<Remark<'a>> {
    effects.sort_by_key(|effect| effect.prediction.gravity());
    let remarks = fold(report, effects).into_iter().map(|folded| {
        let Effect { root, prediction, .. } = folded.effect;
        remark(report, root, &prediction.edit().at, &prediction.message(), folded.places(report))
    });
    remarks.collect()
}

fn blind_spots<'a>(report: &Report<'a>) -> Vec<Remark<'a>> {
    let all = report.forecasts.iter().flat_map(|forecast| {
        forecast.blind_spots.iter().map(|blind_spot| (&*forecast.root, blind_spot))
    });
    let likeness = |&(root, spot): &(&'a Path, &'a BlindSpot)| {
        (&spot.message, report.places.wording(&spot.at), report.shows_all.then_some(root))
    };
    let told = |copies: Vec<(&'a Path, &'a BlindSpot)>| {
        let (root, spot) = copies[0];
        let others = other_roots(report, root, copies.iter().map(|&(root, _)| root));
        remark(
            report,
            root,
            &spot.at,
            &spot.text(),
            others.map(|others| format!("also in {others}")),
        )
    };
    gathered(all, likeness).into_iter().map(told).collect()
}

fn remark<'a>(
    report: &Report,
    root: &Path,
    at: &'a Spot,
    message: &str,
    reach: Option<String>,
) -> Remark<'a> {
    let root = report.places.root_unless_plain(root, at);
    let parts = Vec::from_iter([message.to_owned()].into_iter().chain(root).chain(reach));
    Remark { at: Some((at, report.places.line(at))), text: parts.join("; ") }
}

fn summary(report: &Report) -> String {
    let all = || effects(report, |all| &all.predictions).map(|effect| effect.prediction);
    let mut harm = totals(all().filter(|prediction| is_harmful(prediction.action)));
    let losses = Vec::from_iter(all().filter(|it| it.harm == Harm::DataLoss));
    if let Some(is_certain) = losses.iter().map(|it| it.is_certain).max() {
        let names = losses.iter().filter(|it| it.is_certain == is_certain);
        let names = listed(names.map(|it| it.address.to_string()), "and");
        harm +=
            &format!("; the data of {names} {} be lost", if is_certain { "will" } else { "may" });
    }
    let Basis::Revision { name, .. } = report.basis else {
        let reads = all().filter(|prediction| prediction.action == Action::Defer).count();
        let reads = if reads == 0 { "no data read".into() } else { counted(reads, "data read") };
        let harm = if harm.is_empty() { "nothing is replaced or destroyed" } else { &harm };
        return format!("This plan defers {reads}; {harm}.");
    };
    let planned = report.forecasts.iter().filter(|forecast| forecast.needs_plan());
    let roots = BTreeSet::from_iter(planned.map(|forecast| &forecast.root));
    let is_blind = report.forecasts.iter().any(|forecast| !forecast.blind_spots.is_empty());
    let is_conditional = report.forecasts.iter().any(|it| !it.with_other_values.is_empty());
    if roots.is_empty() {
        let limit = coverage::limit(&report.coverage);
        return format!("Nothing changes since {name}{limit}.");
    }
    let harm = match (harm.is_empty(), is_blind) {
        (true, true) => "nothing is replaced or destroyed, as far as the files show",
        (true, false) if is_conditional => {
            "nothing is replaced or destroyed, if variables have their defaults"
        }
        (true, false) => "nothing is replaced or destroyed",
        (false, _) => &harm,
    };
    let names = listed(roots.iter().map(|root| report.places.paths.show(root)), "and");
    match (roots.len(), names.as_str()) {
        (_, ".") => format!("The change since {name}: {harm}."),
        (count, _) => {
            format!("The change since {name} reaches {} ({names}): {harm}.", counted(count, "root"))
        }
    }
}
