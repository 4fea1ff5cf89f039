//! Runs experiments on one resource type, and learns from refusals how to get an answer.

use crate::creation::Creation;
use crate::experiment::Experiment;
use crate::hints;
use crate::placeholders::Placeholders;
use crate::plugin::{Plugin, Refusal};
use crate::scenario::{Blank, Scenario, Setting, Style, Verdicts, is_argument};
use crate::schema::{Field, Type};
use crate::value::WireValue;
use crate::wire::{Complaint, Method};

const MAX_CRASHES: usize = 12;
const MAX_LESSONS: usize = 12;
const MAX_COMPANIONS: usize = 4;
const ASKS_FOR_MORE: &[&str] =
    &["must be specified", "must be configured", "must have a", "required"];

pub struct Lab<'a, 'p> {
    plugin: &'a mut Plugin<'p>,
    pub type_name: &'a str,
    pub schema: &'a Type,
    placeholders: Placeholders,
    /// The first setting in which the type could be planned at all.
    pub baseline: Setting<'a>,
    crashes: usize,
    /// Which arguments force replacement, as far as that is found yet.
    pub verdicts: Verdicts,
    pub creation: Creation,
}

impl<'a, 'p> Lab<'a, 'p> {
    pub fn new(plugin: &'a mut Plugin<'p>, type_name: &'a str, schema: &'a Type) -> Self {
        plugin.forget_plans();
        let mut placeholders = Placeholders::new(hints::id(type_name));
        let mut baseline = Setting { style: Style::Required, companions: Vec::new() };
        for (path, value) in hints::of(type_name) {
            placeholders.pin(path, value);
            let fields = schema.descendants().into_iter();
            baseline.companions.extend(fields.filter(|field| field.path == *path));
        }
        let (verdicts, creation) = Default::default();
        Self { plugin, type_name, schema, placeholders, baseline, crashes: 0, verdicts, creation }
    }

    /// Tries each style, and sets the arguments that errors mention, until the provider says what
    /// unknown subjects force.
    pub fn persist(
        &mut self,
        subjects: &[&'a Field],
        blank: Blank,
    ) -> Result<(Setting<'a>, Vec<String>), String> {
        let mut first_reason = None;
        let first = self.baseline.style;
        for style in [first].into_iter().chain(Style::ALL.into_iter().filter(|s| *s != first)) {
            let mut setting = Setting { style, ..self.baseline.clone() };
            for _ in 0..=MAX_COMPANIONS {
                let refusal = match self.attempt(&setting, subjects, |it| it.forced_by(blank)) {
                    Ok(forced) => return Ok((setting, forced)),
                    Err(refusal) => refusal,
                };
                first_reason.get_or_insert_with(|| refusal.to_string());
                let Some(companion) = self.missing(&setting, subjects, &refusal) else { break };
                setting.companions.push(companion);
            }
        }
        Err(first_reason.unwrap_or_default())
    }

    /// One experiment, repeated while its errors lead to better placeholders.
    pub fn attempt<T>(
        &mut self,
        setting: &Setting,
        subjects: &[&Field],
        question: impl Fn(&mut Experiment) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        if self.crashes >= MAX_CRASHES && subjects.iter().any(|field| field.depth() > 0)
            || self.crashes >= 3 * MAX_CRASHES
        {
            return Err(Refusal::Crash("not tried after too many crashes".into()));
        }
        let mut lessons = 0..MAX_LESSONS;
        loop {
            let Self { plugin, type_name, schema, placeholders, verdicts, creation, .. } = self;
            let scenario = Scenario { schema, placeholders, verdicts, setting, subjects };
            let outcome = question(&mut Experiment { plugin, type_name, scenario, creation });
            match &outcome {
                Err(Refusal::Errors(errors))
                    if lessons.next().is_some() && self.placeholders.learn(self.schema, errors) => {
                }
                _ => {
                    self.crashes += usize::from(matches!(outcome, Err(Refusal::Crash(_))));
                    return outcome;
                }
            }
        }
    }

    /// For a new kind of experiment, which need not meet the crashes of the others.
    pub fn forget_crashes(&mut self) {
        self.crashes = 0;
    }

    /// Validation names the values that an argument takes, which makes for lifelike plans.
    pub fn learn_by_validating(&mut self, subjects: &[&Field]) {
        for _ in 0..MAX_LESSONS {
            let errors = self.complaints(&self.config(&self.baseline, subjects));
            if !self.placeholders.learn(self.schema, &errors) {
                break;
            }
        }
    }

    /// The top-level arguments that validation lets be set all at once.
    pub fn compatible(&mut self) -> Vec<&'a Field> {
        let mut plain = Vec::from_iter(self.schema.fields());
        plain.retain(|field| is_argument(field) && field.ty.fields().is_empty());
        let complaints = self.complaints(&self.config(&self.baseline, &plain));
        plain.retain(|field| !complaints.iter().flat_map(words).any(|word| word == field.path));
        plain
    }

    pub fn complaints(&mut self, config: &WireValue) -> Vec<Complaint> {
        self.plugin.validate(Method::ValidateResource, self.type_name, config)
    }

    /// The first omitted argument that the refusal, or else validation, mentions.
    fn missing(
        &mut self,
        setting: &Setting,
        subjects: &[&Field],
        refusal: &Refusal,
    ) -> Option<&'a Field> {
        let config = self.config(setting, subjects);
        let mut complaints = self.complaints(&config);
        complaints
            .retain(|complaint| ASKS_FOR_MORE.iter().any(|text| complaint.text.contains(text)));
        if let Refusal::Errors(errors) = refusal {
            complaints.splice(0..0, errors.iter().cloned());
        }
        let mut omitted = self.schema.descendants();
        omitted.retain(|field| is_argument(field) && is_omitted(self.schema, &config, field));
        let words = complaints.iter().flat_map(words);
        words.filter_map(|word| omitted.iter().find(|field| field.name() == word)).next().copied()
    }

    pub fn config(&self, setting: &Setting, subjects: &[&Field]) -> WireValue {
        let Self { schema, placeholders, verdicts, .. } = self;
        Scenario { schema, placeholders, verdicts, setting, subjects }.known_config()
    }
}

/// Offers `group` to `settles`, and then the halves of whatever it does not settle.
pub fn by_halves<'f>(group: &[&'f Field], settles: &mut dyn FnMut(&[&'f Field]) -> bool) {
    if !group.is_empty() && !settles(group) && group.len() > 1 {
        group.chunks(group.len().div_ceil(2)).for_each(|half| by_halves(half, settles));
    }
}

/// Whether `config` has the block around `field`, but not `field`.
fn is_omitted(schema: &Type, config: &WireValue, field: &Field) -> bool {
    config.at(schema, &field.path).first() == Some(&&WireValue::omitted(field))
}

fn words(complaint: &Complaint) -> impl Iterator<Item = &str> {
    let is_separator = |letter: char| !letter.is_ascii_alphanumeric() && letter != '_';
    complaint.path.rsplit('.').take(1).chain(complaint.text.split(is_separator))
}
