//! Random edits to resources, each with what the provider plans, to judge `impact` by.
//!
//! They differ from the experiments behind a table in their values, and in which other arguments
//! are set.

use fastrand::Rng;
use rmpv::Value::{Integer, String as Text};
use serde::{Deserialize, Serialize};

use crate::experiment::Experiment;
use crate::hints;
use crate::lab::Lab;
use crate::plugin::{Plugin, Refusal};
use crate::samples;
use crate::scenario::{Blank, Setting, Style};
use crate::schema::{Field, Type};
use crate::survey::{is_huge, levels};
use crate::value::WireValue;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Edit {
    Change,
    Respell,
    Add,
    Drop,
}

#[derive(Serialize, Deserialize)]
pub struct Trial {
    pub type_name: String,
    pub argument: String,
    pub edit: Edit,
    /// The body of the block in HCL, before and after.
    pub bodies: [String; 2],
    pub is_replaced: bool,
}

/// Those of `count` attempts for which the provider has a plan.
pub(crate) fn of_type(
    plugin: &mut Plugin,
    (type_name, schema): (&str, &Type),
    count: usize,
    dice: &mut Rng,
) -> Vec<Trial> {
    let (mut lab, levels) = (Lab::new(plugin, type_name, schema), levels(schema));
    let all = levels.concat();
    lab.learn_by_validating(&all);
    let Ok((baseline, _)) = lab.persist(&[], Blank::Whole) else { return Vec::new() };
    lab.baseline = baseline;
    let (compatible, mut trials) = (lab.compatible(), Vec::new());
    for _ in 0..if is_huge(schema) { 1 } else { count } {
        // Most edits in real code are to the top level.
        let fields = levels.first().filter(|_| dice.bool()).unwrap_or(&all);
        let Some(&field) = dice.choice(fields) else { break };
        if hints::asks_fixed_host(type_name, &field.path) {
            continue;
        }
        let others = Vec::from_iter(compatible.iter().copied().filter(|_| dice.u8(..3) == 0));
        let style = if dice.u8(..4) == 0 { Style::FullBlocks } else { lab.baseline.style };
        let (setting, seed) = (Setting { style, ..lab.baseline.with(&others) }, dice.u64(..));
        let found =
            lab.attempt(&setting, &[field], |it| trial(it, field, &mut Rng::with_seed(seed)));
        let Ok((trial, configs)) = found else { continue };
        // Nobody can apply such an edit. The other placeholders need only be good enough to plan.
        let mut complaints = configs.iter().flat_map(|it| lab.complaints(it));
        let is_valid =
            !complaints.any(|it| it.path == field.path || it.text.contains(field.name()));
        trials.extend(is_valid.then_some(trial));
    }
    trials
}

fn trial(
    experiment: &mut Experiment,
    field: &Field,
    dice: &mut Rng,
) -> Result<(Trial, [WireValue; 2]), Refusal> {
    let (schema, config) = (experiment.scenario.schema, experiment.scenario.known_config());
    let first = config.at(schema, &field.path).first().map_or(WireValue::Null, |&it| it.clone());
    let samples = samples::of(field, experiment.scenario.placeholders, &first);
    let is_choice = samples.are_all || experiment.scenario.placeholders.offered(field).len() > 1;
    let mut pick = || {
        let sample = dice.choice(&samples.values).unwrap_or(&first).clone();
        if is_choice || !field.ty.fields().is_empty() { sample } else { varied(&sample, dice) }
    };
    let (old, new, none) = (pick(), pick(), WireValue::omitted(field));
    let respelled = old
        .text()
        .filter(|_| matches!(field.ty, Type::String))
        .map(|it| samples::spellings(experiment.type_name, &it));
    let (edit, values) = match dice.u8(..8) {
        0 if let Some((_, a, b)) = respelled.and_then(|all| dice.choice(all)) => {
            (Edit::Respell, [a, b].map(WireValue::scalar))
        }
        1 | 2 if !field.traits.required => (Edit::Add, [none, new]),
        3 | 4 if !field.traits.required => (Edit::Drop, [old, none]),
        _ if old != new => (Edit::Change, [old, new]),
        _ => return Err(Refusal::because("the dice gave no edit")),
    };
    let configs = values.map(|it| config.with(schema, &field.path, &it));
    let existing = experiment.existing_with(configs[0].clone())?;
    let plan = experiment.replan(&existing.state, &configs[1])?;
    if plan.requests > existing.control.requests {
        return Err(Refusal::because("the cloud's API decides"));
    }
    let trial = Trial {
        type_name: experiment.type_name.to_owned(),
        argument: field.path.clone(),
        edit,
        bodies: configs.each_ref().map(|it| body(schema, it)),
        is_replaced: !plan.requires_replace.is_empty(),
    };
    Ok((trial, configs))
}

/// Another value of the same form.
fn varied(value: &WireValue, dice: &mut Rng) -> WireValue {
    match value {
        WireValue::Scalar(Integer(it)) => {
            WireValue::scalar(it.as_i64().unwrap_or(1) * dice.i64(1..12))
        }
        WireValue::Scalar(Text(_)) => {
            (0..dice.u8(..4)).fold(value.clone(), |it, _| samples::next(&it))
        }
        _ => value.clone(),
    }
}

fn body(ty: &Type, object: &WireValue) -> String {
    let member = |field: &Field| match (object.member(field.name()), field.name()) {
        (WireValue::Null, _) => String::new(),
        (blocks, name) if field.traits.block => {
            let block = |it| format!("{name} {{\n{}}}\n", body(&field.ty, it));
            blocks.elements(&field.ty).into_iter().map(block).collect()
        }
        (_, name) if matches!(field.ty, Type::Dynamic) => format!("{name} = \"example\"\n"),
        (value, name) => format!("{name} = {}\n", expression(value)),
    };
    ty.fields().iter().map(member).collect()
}

/// Our values hold no `${`, so JSON is HCL.
fn expression(value: &WireValue) -> serde_json::Value {
    match value {
        WireValue::Scalar(Text(text)) => text.as_str().into(),
        WireValue::Scalar(other) => other.to_string().parse().unwrap_or_default(),
        WireValue::Items(items) => items.iter().map(expression).collect(),
        WireValue::Members(all) => {
            all.iter().map(|(key, it)| (key.clone(), expression(it))).collect()
        }
        WireValue::Null | WireValue::Unknown => serde_json::Value::Null,
    }
}
