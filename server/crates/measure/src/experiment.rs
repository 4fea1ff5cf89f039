//! One experiment: create a resource on paper, change some arguments, and plan again.

use std::collections::BTreeMap;

use crate::creation::Creation;
use crate::plugin::{PlannedChange, Plugin, Refusal};
use crate::scenario::{Blank, Scenario, proposed};
use crate::schema::{Field, is_within};
use crate::value::WireValue;
use crate::wire::PlanRequest;

/// For each omitted top-level attribute: whether an update made it unknown.
pub type Unsettled = BTreeMap<String, bool>;

pub struct Experiment<'a, 'p> {
    pub plugin: &'a mut Plugin<'p>,
    pub type_name: &'a str,
    pub scenario: Scenario<'a>,
    pub creation: &'a mut Creation,
}

/// A resource that exists, and whose plan leaves it in place.
pub struct Existing {
    pub config: WireValue,
    pub state: WireValue,
    /// What a plan without any change gives.
    pub control: PlannedChange,
}

impl Experiment<'_, '_> {
    /// The paths that force replacement because the subjects are unknown.
    pub fn forced_by(&mut self, blank: Blank) -> Result<Vec<String>, Refusal> {
        let (known, unknown) = (self.scenario.known_config(), self.scenario.unknown_config(blank));
        let mut state = self.create(&known)?;
        // A second round starts from the control's own result, in which defaults have settled.
        for _ in 0..2 {
            let forced = self.replan(&state, &unknown)?.requires_replace;
            if forced.is_empty() {
                return Ok(forced);
            }
            let control = self.replan(&state, &known)?;
            if control.requires_replace.is_empty() {
                return Ok(forced);
            }
            state = self.scenario.applied(&control.planned);
        }
        Err(Refusal::because(CONTROL_REPLACES))
    }

    /// The resource with its subjects set.
    pub fn existing(&mut self) -> Result<Existing, Refusal> {
        self.existing_with(self.scenario.known_config())
    }

    pub fn existing_with(&mut self, config: WireValue) -> Result<Existing, Refusal> {
        let mut state = self.create(&config)?;
        let mut control = self.replan(&state, &config)?;
        if control.planned != state {
            state = self.scenario.applied(&control.planned);
            control = self.replan(&state, &config)?;
        }
        if !control.requires_replace.is_empty() {
            return Err(Refusal::because(CONTROL_REPLACES));
        }
        Ok(Existing { config, state, control })
    }

    /// Updates top-level arguments in place, from one known value to another.
    ///
    /// It is the state that is altered, since a provider checks old values less than new ones.
    pub fn update(
        &mut self,
        existing: &Existing,
        changed: &[&Field],
    ) -> Result<Unsettled, Refusal> {
        let Existing { config, state, control } = existing;
        let fields = self.scenario.schema.fields();
        let earlier = WireValue::object(fields, |field| match state.member(field.name()) {
            value if changed.iter().any(|other| other.path == field.path) => value.other(field),
            value => value.clone(),
        });
        let PlannedChange { planned, requires_replace, .. } = self.replan(&earlier, config)?;
        let differs = |field: &&Field| planned.member(field.name()) != earlier.member(field.name());
        if !requires_replace.is_empty() || !changed.iter().any(differs) {
            return Err(Refusal::because("the change is no update in place"));
        }
        let is_unknown =
            |plan: &WireValue, field: &Field| *plan.member(field.name()) == WireValue::Unknown;
        Ok(fields
            .iter()
            .filter(|field| {
                field.traits.computed && *config.member(field.name()) == WireValue::Null
            })
            .filter(|field| !is_unknown(&control.planned, field))
            .map(|field| (field.path.clone(), is_unknown(&planned, field)))
            .collect())
    }

    fn create(&mut self, config: &WireValue) -> Result<WireValue, Refusal> {
        let schema = self.scenario.schema;
        let planned = match self.plan(&WireValue::Null, config) {
            Ok(plan) => {
                self.creation.note(schema, config, &plan);
                plan.planned
            }
            // Providers check more on creation, so an update may still be planned.
            Err(Refusal::Errors(_)) => proposed(schema, &WireValue::Unknown, config),
            Err(crash) => return Err(crash),
        };
        Ok(self.scenario.applied(&planned))
    }

    /// Plans an update. Like the engine, it heeds a demand for replacement only where a value changes.
    pub fn replan(
        &mut self,
        state: &WireValue,
        config: &WireValue,
    ) -> Result<PlannedChange, Refusal> {
        let schema = self.scenario.schema;
        let mut plan = self.plan(state, config)?;
        plan.requires_replace
            .retain(|path| plan.planned.at(schema, path) != state.at(schema, path));
        Ok(plan)
    }

    fn plan(&mut self, prior: &WireValue, config: &WireValue) -> Result<PlannedChange, Refusal> {
        self.plugin.plan(&PlanRequest {
            type_name: self.type_name.to_owned(),
            prior: prior.pack(),
            proposed: proposed(self.scenario.schema, prior, config).pack(),
            config: config.pack(),
        })
    }
}

const CONTROL_REPLACES: &str = "the control plan replaces the resource too";

/// Whether one of `forced` is `path`, holds it or lies inside it.
pub fn names(forced: &[String], path: &str) -> bool {
    forced.iter().any(|other| is_within(other, path) || is_within(path, other))
}
