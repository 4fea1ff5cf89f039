//! What follows from one edit in one root, ready for any format that people read.

use hcl_deps_config::Severity;
use hcl_deps_impact::forecast::{Prediction, Spot};
use hcl_deps_knowledge::Harm;
use hcl_deps_semantics::wording::listed;

use super::Report;
use super::copies::Folded;
use super::effect::Help;
use super::fail_on::is_harmful;
use super::phrases::totals;
use super::tree::{self, Indent};
use crate::cli::gathering::gathered;

/// The effects that one story spells out unasked. The worst are kept.
const SHOWN_EFFECTS: usize = 12;

pub(super) struct Story<'a> {
    /// As the user is shown it.
    pub root: String,
    /// Those of its root, worst first.
    pub predictions: Vec<&'a Prediction>,
    pub severity: Severity,
    /// `None` where a single row says it all.
    pub title: Option<String>,
    pub rows: Vec<Row<'a>>,
    pub notes: Vec<String>,
    pub helps: Vec<Help>,
}

pub(super) struct Row<'a> {
    pub at: &'a Spot,
    /// `at` as people read it.
    pub place: String,
    pub indent: Indent,
    pub text: String,
    /// Set where the row states an effect, and not a step towards one.
    pub severity: Option<Severity>,
}

/// One for each edit, worst first.
pub(super) fn stories<'a>(report: &Report, mut effects: Vec<Folded<'a>>) -> Vec<Story<'a>> {
    effects.sort_by_key(|folded| folded.effect.prediction.gravity());
    let edit = |folded: &Folded<'a>| {
        let stage = folded.effect.prediction.edit();
        (folded.effect.root, &stage.at, &stage.address)
    };
    gathered(effects, edit).iter().map(|effects| Story::new(report, effects)).collect()
}

fn severity(prediction: &Prediction) -> Severity {
    match (prediction.is_harm() && prediction.is_certain, is_harmful(prediction.action)) {
        _ if prediction.is_accepted => Severity::Info,
        (false, true) if prediction.harm == Harm::Routine && !prediction.is_harm() => {
            Severity::Info
        }
        (true, _) => Severity::Error,
        (false, true) => Severity::Warning,
        (false, false) => Severity::Info,
    }
}

impl<'a> Story<'a> {
    fn new(report: &Report, effects: &[Folded<'a>]) -> Self {
        let root = effects[0].effect.root;
        let predictions = |effects: &[Folded<'a>]| {
            let in_root = effects.iter().flat_map(Folded::all).filter(|one| one.root == root);
            Vec::from_iter(in_root.map(|one| one.prediction))
        };

        let limit = if report.shows_all { usize::MAX } else { SHOWN_EFFECTS };
        let (shown, cut) = effects.split_at(limit.min(effects.len()));
        // What holds for every effect is said once, below them.
        let remarks = Vec::from_iter(shown.iter().map(|folded| folded.places(report)));
        let is_common = remarks.iter().all(|remark| *remark == remarks[0]);
        let mut notes = Vec::from_iter(remarks[0].clone().filter(|_| is_common));
        if !cut.is_empty() {
            let cut = predictions(cut);
            let names = listed(cut.iter().map(|prediction| prediction.address.to_string()), "and");
            notes.push(format!("not shown without --all: {names}"));
        }

        let mut helps = Vec::new();
        for help in shown.iter().filter_map(|folded| folded.effect.help(report)) {
            if !helps.contains(&help) {
                helps.push(help);
            }
        }
        let mut rows = rows(report, shown, if is_common { &[] } else { &remarks });
        let predictions = predictions(effects);
        let title = if let [row] = &mut rows[..] {
            let remarks = report.places.root_unless_plain(root, row.at).into_iter();
            remarks.chain(notes.drain(..)).for_each(|remark| row.text += &format!("; {remark}"));
            None
        } else {
            let paths = report.places.paths;
            let root = (root != paths.current()).then(|| format!(" in {}", paths.show(root)));
            Some(totals(predictions.iter().copied()) + &root.unwrap_or_default())
        };
        let severity = effects.iter().map(|folded| severity(folded.effect.prediction)).max();
        let severity = severity.expect("a story has an effect");
        Self {
            root: report.places.paths.show(root),
            predictions,
            severity,
            title,
            rows,
            notes,
            helps,
        }
    }
}

fn rows<'a>(report: &Report, effects: &[Folded<'a>], remarks: &[Option<String>]) -> Vec<Row<'a>> {
    let chains = effects.iter().map(|folded| folded.effect.prediction.chain.as_slice());
    let steps = tree::steps(chains);
    let mut rows = Vec::new();
    for step in if report.shows_all { steps } else { tree::abridged(steps) } {
        let stage = step.ends.is_empty().then(|| match step.skipped {
            0 => (step.stage.message.clone(), None),
            count => (format!("{}, by way of {count} other values", step.stage.message), None),
        });
        // A prediction says all that the last stage of its chain does.
        let ends = step.ends.iter().map(|&end| {
            let prediction = effects[end].effect.prediction;
            let text = match remarks.get(end) {
                Some(Some(remark)) => format!("{}; {remark}", prediction.message()),
                _ => prediction.message(),
            };
            (text, Some(severity(prediction)))
        });
        let (at, mut indent) = (&step.stage.at, step.indent.clone());
        for (text, severity) in stage.into_iter().chain(ends) {
            rows.push(Row { at, place: report.places.line(at), indent, text, severity });
            indent = step.indent.continued();
        }
    }
    rows
}
