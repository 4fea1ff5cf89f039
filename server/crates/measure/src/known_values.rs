//! Finds out what a provider plans when an argument goes from one known value to another, is added
//! or is dropped. That can differ from what it plans for an unknown value:
//!
//! ```hcl
//! size = 200 # a Google disk grows in place from 100, and is replaced from 300 or if unknown
//! ```

use std::collections::{BTreeMap, BTreeSet};

use crate::experiment::{Existing, Experiment};
use crate::hints;
use crate::lab::{Lab, by_halves};
use crate::plugin::{PlannedChange, Refusal};
use crate::replacement::Answer;
use crate::samples::{self, Samples};
use crate::scenario::{Setting, Style, is_argument};
use crate::schema::{Field, Type};
use crate::settings::{PROJECT, REGION, UUID};
use crate::value::WireValue;

/// With more values than these, not every pair is tried unless the first pairs disagree.
const FEW_VALUES: usize = 5;
/// With more than these, a table does not list pairs.
const MAX_LISTED_VALUES: usize = 12;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Verdict {
    #[default]
    NoAnswer,
    NoChange,
    Update,
    Replace,
    /// It replaces only if the value gets lower.
    Lower,
    Higher,
    /// It replaces for these old and new values, or else gave no answer for them.
    Pairs(Vec<(String, String, bool)>),
    /// On the values in another way, on other arguments, or on the provider's API.
    Depends,
}

#[derive(Default)]
pub struct KnownValues {
    /// From one value to another. `None` for a block, whose arguments have answers of their own.
    pub change: Option<Verdict>,
    /// `None` for a required argument, and for one with a default.
    pub add: Option<Verdict>,
    pub drop: Option<Verdict>,
    pub default: Option<String>,
    /// The names of the spellings that make no change.
    pub spellings: Vec<&'static str>,
}

/// Most arguments lie in nested blocks and replace nothing, which a few plans show for all of a level.
pub fn harmless_nested<'a>(lab: &mut Lab<'a, '_>, answers: &[Answer<'a>]) -> BTreeSet<String> {
    let harmless = answers.iter().filter(|it| it.in_baseline && it.verdict == Ok(false));
    let nested = Vec::from_iter(harmless.map(|it| it.field).filter(|it| it.depth() > 0));
    let mut cleared = BTreeSet::new();
    for level in nested.chunk_by(|a, b| a.depth() == b.depth()) {
        by_halves(level, &mut |part| {
            let found = lab.attempt(&lab.baseline.clone(), part, |it| replaces_nothing(it, part));
            let is_clear = found.unwrap_or(false);
            cleared.extend(part.iter().filter(|_| is_clear).map(|it| it.path.clone()));
            is_clear
        });
    }
    cleared
}

/// When all of `fields` change in either direction, are added or are dropped.
fn replaces_nothing(experiment: &mut Experiment, fields: &[&Field]) -> Result<bool, Refusal> {
    let (Existing { config, state, .. }, schema) =
        (experiment.existing()?, experiment.scenario.schema);
    let altered = |whole: &WireValue, other: &dyn Fn(&Field, &WireValue) -> WireValue| {
        fields.iter().fold(whole.clone(), |whole, field| {
            let own = config.at(schema, &field.path).first().map(|it| other(field, it));
            whole.with(schema, &field.path, &own.unwrap_or(WireValue::Null))
        })
    };
    let changed = |field: &Field, value: &WireValue| match experiment.scenario.placeholders {
        _ if !field.ty.fields().is_empty() => value.clone(),
        offers => samples::of(field, offers, value).values.pop().unwrap_or(WireValue::Null),
    };
    let absent = |field: &Field, value: &WireValue| match field.traits.required {
        true => value.clone(),
        false => WireValue::omitted(field),
    };
    let pairs = [
        (altered(&state, &changed), config.clone()),
        (state.clone(), altered(&config, &changed)),
        (altered(&state, &absent), config.clone()),
        (state.clone(), altered(&config, &absent)),
    ];
    for (state, config) in &pairs {
        if !experiment.replan(state, config)?.requires_replace.is_empty() {
            return Ok(false);
        }
    }
    Ok(true)
}

/// A change is tried again with the top-level arguments of `crowd` set, or in a full block.
pub fn observe<'a>(lab: &mut Lab<'a, '_>, answer: &Answer<'a>, crowd: &[&'a Field]) -> KnownValues {
    let (field, subjects) = (answer.field, &[answer.field]);
    let setting = answer.setting.with(&companions(lab, field));
    let mut found = KnownValues::default();
    if hints::asks_fixed_host(lab.type_name, &field.path) {
        return KnownValues { change: Some(Verdict::Depends), ..found };
    }
    if field.ty.fields().is_empty() && !field.traits.block {
        let mut change = lab.attempt(&setting, subjects, |it| changes(it, field, usize::MAX));
        if let Ok(alone @ (Verdict::Update | Verdict::Replace)) = &mut change {
            let crowded = match field.depth() {
                0 => setting.with(crowd),
                _ => Setting { style: Style::FullBlocks, ..setting.clone() },
            };
            let among_others = lab.attempt(&crowded, subjects, |it| changes(it, field, 2));
            if among_others.is_ok_and(|it| it != *alone && it != Verdict::NoAnswer) {
                *alone = Verdict::Depends;
            }
        }
        found.change = Some(change.unwrap_or_default());
    }
    if matches!(field.ty, Type::String) {
        let spellings = lab.attempt(&setting, subjects, |it| equal_spellings(it, field));
        found.spellings = spellings.unwrap_or_default();
    }
    if !field.traits.required {
        match lab.attempt(&setting, subjects, |it| absence(it, field)) {
            Ok(Absence::Default(value)) => found.default = Some(value),
            Ok(Absence::Verdicts(add, drop)) => (found.add, found.drop) = (Some(add), Some(drop)),
            Err(_) => [found.add, found.drop] = [const { Some(Verdict::NoAnswer) }; 2],
        }
    }
    found
}

/// The write-only argument that a version number stands for, and something to keep the block around
/// the argument from being empty without it, which crashes many providers.
fn companions<'a>(lab: &Lab<'a, '_>, field: &Field) -> Vec<&'a Field> {
    let (all, parent) = (lab.schema.descendants(), field.path.rsplit_once('.').map(|it| it.0));
    let versioned = field.path.strip_suffix("_version");
    let secret = all.iter().find(|it| it.traits.write_only && Some(&*it.path) == versioned);
    let parent = all.iter().find(|it| Some(&*it.path) == parent);
    let siblings = parent.into_iter().flat_map(|it| it.ty.fields());
    let siblings = siblings.filter(|it| it.path != field.path && is_argument(it));
    let forces = |it: &Field| lab.verdicts.get(&it.path) == Some(&Ok(true));
    let filler = siblings.min_by_key(|it| (!it.traits.required, it.traits.block, forces(it)));
    secret.copied().into_iter().chain(filler).collect()
}

/// One argument of a resource that exists.
struct Subject<'e, 'a, 'p> {
    experiment: &'e mut Experiment<'a, 'p>,
    schema: &'a Type,
    field: &'e Field,
    first: Existing,
}

impl<'e, 'a, 'p> Subject<'e, 'a, 'p> {
    fn new(experiment: &'e mut Experiment<'a, 'p>, field: &'e Field) -> Result<Self, Refusal> {
        let (first, schema) = (experiment.existing()?, experiment.scenario.schema);
        Ok(Self { experiment, schema, field, first })
    }

    fn value_in(&self, whole: &WireValue) -> WireValue {
        let found = whole.at(self.schema, &self.field.path);
        found.first().map_or(WireValue::Null, |&it| it.clone())
    }

    fn samples(&self) -> Samples {
        let first = self.value_in(&self.first.config);
        samples::of(self.field, self.experiment.scenario.placeholders, &first)
    }

    fn config(&self, value: &WireValue) -> WireValue {
        self.first.config.with(self.schema, &self.field.path, value)
    }

    /// A value that the provider will not create can still be in a state.
    fn state(&mut self, value: &WireValue) -> Result<WireValue, Refusal> {
        let config = self.config(value);
        if config == self.first.config {
            return Ok(self.first.state.clone());
        }
        let existing = unless_crashed(self.experiment.existing_with(config))?;
        let altered = || self.first.state.with(self.schema, &self.field.path, value);
        Ok(existing.map_or_else(altered, |it| it.state))
    }

    fn plan(
        &mut self,
        state: &WireValue,
        to: &WireValue,
    ) -> Result<Option<PlannedChange>, Refusal> {
        unless_crashed(self.experiment.replan(state, &self.config(to)))
    }

    fn verdict(&mut self, state: &WireValue, to: &WireValue) -> Result<Verdict, Refusal> {
        Ok(match self.plan(state, to)? {
            None => Verdict::NoAnswer,
            // The mock knows no object, so its answer is not the one that a cloud would give.
            Some(plan) if plan.requests > self.first.control.requests => Verdict::Depends,
            Some(plan) if !plan.requires_replace.is_empty() => Verdict::Replace,
            Some(plan) if self.value_in(&plan.planned) == self.value_in(state) => Verdict::NoChange,
            Some(_) => Verdict::Update,
        })
    }
}

fn unless_crashed<T>(outcome: Result<T, Refusal>) -> Result<Option<T>, Refusal> {
    match outcome {
        Err(Refusal::Errors(_)) => Ok(None),
        other => other.map(Some),
    }
}

/// By the indexes of the old and the new value.
type Matrix = BTreeMap<(usize, usize), Verdict>;

fn changes(experiment: &mut Experiment, field: &Field, limit: usize) -> Result<Verdict, Refusal> {
    let mut subject = Subject::new(experiment, field)?;
    let mut samples = subject.samples();
    samples.values.truncate(limit);
    let (values, count) = (&samples.values, samples.values.len());
    let states: Vec<_> = values.iter().map(|it| subject.state(it)).collect::<Result<_, _>>()?;
    let mut matrix = Matrix::new();
    for is_thorough in [count <= FEW_VALUES, count <= MAX_LISTED_VALUES] {
        for (old, new) in (0..count).flat_map(|old| (0..count).map(move |new| (old, new))) {
            let is_wanted = is_thorough || old.min(new) == 0 || old.abs_diff(new) == 1;
            if old != new && is_wanted && !matrix.contains_key(&(old, new)) {
                matrix.insert((old, new), subject.verdict(&states[old], &values[new])?);
            }
        }
        // Two of our values may be equal to the provider, which says nothing of real ones.
        match agreed(matrix.values().filter(|it| **it != Verdict::NoChange)) {
            Verdict::Depends => {}
            verdict => return Ok(verdict),
        }
    }
    Ok(condition(&matrix, &samples))
}

fn agreed<'v>(verdicts: impl Iterator<Item = &'v Verdict>) -> Verdict {
    let mut answers = verdicts.filter(|it| **it != Verdict::NoAnswer);
    let first = answers.next().cloned().unwrap_or_default();
    if answers.all(|it| *it == first) { first } else { Verdict::Depends }
}

/// What tells the pairs that replace from the others.
fn condition(matrix: &Matrix, Samples { values, are_all }: &Samples) -> Verdict {
    let texts: Option<Vec<_>> = values.iter().map(WireValue::text).collect();
    let Some(texts) = texts.filter(|_| !matrix.values().any(|it| *it == Verdict::Depends)) else {
        return Verdict::Depends;
    };
    if *are_all && values.len() <= MAX_LISTED_VALUES {
        let listed =
            matrix.iter().filter(|it| matches!(it.1, Verdict::Replace | Verdict::NoAnswer));
        let pair = |(&(old, new), verdict): (&(usize, usize), &Verdict)| {
            (texts[old].clone(), texts[new].clone(), *verdict == Verdict::Replace)
        };
        return Verdict::Pairs(listed.map(pair).collect());
    }
    let numbers: Vec<f64> = texts.iter().map_while(|it| it.parse().ok()).collect();
    let going = |is_down: bool| {
        let cells =
            matrix.iter().filter(|((old, new), _)| (numbers[*new] < numbers[*old]) == is_down);
        agreed(cells.map(|(_, verdict)| verdict))
    };
    match (numbers.len() == texts.len()).then(|| [true, false].map(going)) {
        Some([Verdict::Replace, Verdict::Update]) => Verdict::Lower,
        Some([Verdict::Update, Verdict::Replace]) => Verdict::Higher,
        _ => Verdict::Depends,
    }
}

fn equal_spellings(
    experiment: &mut Experiment,
    field: &Field,
) -> Result<Vec<&'static str>, Refusal> {
    let mut subject = Subject::new(experiment, field)?;
    let text = subject.value_in(&subject.first.config).text().unwrap_or_default();
    let mut found = Vec::new();
    for (name, applied, respelled) in samples::spellings(subject.experiment.type_name, &text) {
        let applied = WireValue::scalar(applied);
        let state = subject.state(&applied)?;
        let mut is_equal = |it| Ok(subject.verdict(&state, it)? == Verdict::NoChange);
        // A provider that ignores every change of this argument knows no spelling.
        let (respelled, other) = (WireValue::scalar(respelled), samples::next(&applied));
        if is_equal(&respelled)? && !is_equal(&other)? {
            found.push(name);
        }
    }
    Ok(found)
}

enum Absence {
    /// Leaving the argument out is the same as this value.
    Default(String),
    /// On adding and on dropping it.
    Verdicts(Verdict, Verdict),
}

fn absence(experiment: &mut Experiment, field: &Field) -> Result<Absence, Refusal> {
    let mut subject = Subject::new(experiment, field)?;
    let (omitted, mut values) = (WireValue::omitted(field), subject.samples().values);
    let without = subject.state(&omitted)?;
    let filled = subject.value_in(&without);
    if let Some(text) = filled.text().filter(|it| !is_derived(it, &subject.config(&omitted))) {
        let other = values.iter().find(|it| **it != filled).unwrap_or(&values[0]);
        let state = subject.state(other)?;
        let plan = subject.plan(&state, &omitted)?;
        if plan.is_some_and(|it| subject.value_in(&it.planned) == filled)
            && subject.verdict(&without, &filled)? == Verdict::NoChange
        {
            return Ok(Absence::Default(text));
        }
    }
    // Whether a state holds `false` or nothing is decided when the object is read.
    values.retain(|it| !matches!(it.text().as_deref(), Some("false" | "0")));
    values.truncate(MAX_LISTED_VALUES);
    let (mut added, mut dropped) = (Vec::new(), Vec::new());
    for value in &values {
        // What we made up for the provider's own choice may be this very value.
        let other = || without.with(subject.schema, &field.path, &samples::next(value));
        let before = if *value == filled { other() } else { without.clone() };
        added.push(subject.verdict(&before, value)?);
        let state = subject.state(value)?;
        dropped.push(subject.verdict(&state, &omitted)?);
    }
    // A value that the provider takes for none at all is no reason to fear a replacement.
    let summed = |verdicts: Vec<Verdict>| match agreed(verdicts.iter()) {
        Verdict::Depends if !verdicts.iter().any(Verdict::may_replace) => Verdict::Update,
        verdict => verdict,
    };
    Ok(Absence::Verdicts(summed(added), summed(dropped)))
}

/// Whether a provider may have taken a text from its own settings, or from another argument.
fn is_derived(text: &str, config: &WireValue) -> bool {
    match config {
        WireValue::Scalar(scalar) => {
            scalar.as_str().is_some_and(|it| it.len() > 3 && text.contains(it))
        }
        WireValue::Items(items) => items.iter().any(|it| is_derived(text, it)),
        WireValue::Members(members) => {
            [PROJECT, REGION, UUID].iter().any(|it| text.contains(it))
                || members.values().any(|it| is_derived(text, it))
        }
        WireValue::Null | WireValue::Unknown => false,
    }
}

impl Verdict {
    pub fn may_replace(&self) -> bool {
        !matches!(self, Self::NoAnswer | Self::NoChange | Self::Update)
    }
}
