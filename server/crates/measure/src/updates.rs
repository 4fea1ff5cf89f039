//! Finds out which attributes an update in place makes unknown.

use std::collections::{BTreeMap, BTreeSet};

use crate::experiment::{Experiment, Unsettled};
use crate::lab::{Lab, by_halves};
use crate::plugin::Refusal;
use crate::schema::Field;

/// When an update makes one attribute unknown.
pub struct Volatility {
    /// The top-level arguments whose updates do so, or nothing if all do.
    pub after: Option<Vec<String>>,
    /// A switch that has to be on.
    pub switch: Option<String>,
}

/// What the update of one argument did.
type Effect<'a> = (&'a Field, Unsettled);

#[derive(Default)]
pub struct Updates {
    /// The arguments that were seen to be updated in place.
    pub in_place: BTreeSet<String>,
    /// By the attribute's name.
    pub volatile: BTreeMap<String, Volatility>,
}

/// `updatable` are top-level arguments that are not known to force replacement.
pub fn observe<'a>(
    lab: &mut Lab<'a, '_>,
    updatable: &[&'a Field],
    switches: &[&'a Field],
) -> Updates {
    let effects = effects(lab, updatable, switches);
    let mut found = BTreeMap::new();
    // Many attributes share a cause, and so the experiments that look for their switch.
    let mut tried: BTreeMap<(&str, Option<&str>), Unsettled> = BTreeMap::new();
    for attribute in lab.schema.fields().iter().map(|field| &field.path) {
        let having = |unknown: bool| -> Vec<&Field> {
            let effects = effects.iter().filter(|(_, made)| made.get(attribute) == Some(&unknown));
            effects.map(|(argument, _)| *argument).collect()
        };
        let (causes, innocent) = (having(true), having(false));
        let is_switch = |field: &Field| switches.iter().any(|switch| switch.path == field.path);
        let Some(&cause) = causes.iter().min_by_key(|cause| is_switch(cause)) else { continue };

        let mut happens_with = |switch: &Option<&'a Field>| {
            let key = (cause.path.as_str(), switch.map(|switch| switch.path.as_str()));
            let unsettled = tried.entry(key).or_insert_with(|| {
                let setting = lab.baseline.with(switch.as_slice());
                let update =
                    |it: &mut Experiment| it.existing().and_then(|x| it.update(&x, &[cause]));
                lab.attempt(&setting, &[cause], update).unwrap_or_default()
            });
            unsettled.get(attribute) == Some(&true)
        };
        let mut choices = [None].into_iter().chain(switches.iter().copied().map(Some));
        // With no such choice it takes more than a table can say, so nothing is claimed.
        if let Some(switch) = choices.find(&mut happens_with) {
            let is_any = innocent.is_empty() && 2 * causes.len() > updatable.len();
            let mut after: Vec<_> = causes.iter().map(|cause| cause.path.clone()).collect();
            after.sort();
            let switch = switch.map(|switch| switch.path.clone());
            let after = (!is_any).then_some(after);
            found.insert(attribute.clone(), Volatility { after, switch });
        }
    }
    let in_place = effects.iter().map(|(argument, _)| argument.path.clone()).collect();
    Updates { in_place, volatile: found }
}

/// The effect of each argument that the provider answers for, with all switches on.
fn effects<'a>(
    lab: &mut Lab<'a, '_>,
    updatable: &[&'a Field],
    switches: &[&'a Field],
) -> Vec<Effect<'a>> {
    let setting = lab.baseline.with(switches);
    let mut effects = Vec::new();
    // Apart, since an attribute that is configured cannot show that it would become unknown.
    let (computed, plain): (Vec<_>, Vec<_>) =
        updatable.iter().partition(|field| field.traits.computed);
    for group in [plain, computed] {
        by_halves(&group, &mut |part| {
            let found = lab.attempt(&setting, part, |it| update_each(it, part));
            found.map(|found| effects.extend(found)).is_ok()
        });
    }
    effects
}

fn update_each<'a>(
    experiment: &mut Experiment,
    arguments: &[&'a Field],
) -> Result<Vec<Effect<'a>>, Refusal> {
    let existing = experiment.existing()?;
    let together = experiment.update(&existing, arguments)?;
    if arguments.len() == 1 || !together.values().any(|&unknown| unknown) {
        return Ok(arguments.iter().map(|&argument| (argument, together.clone())).collect());
    }
    let alone = |&argument| Some((argument, experiment.update(&existing, &[argument]).ok()?));
    Ok(arguments.iter().filter_map(alone).collect())
}
