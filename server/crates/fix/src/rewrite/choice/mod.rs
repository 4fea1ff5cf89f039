//! Makes a recipe of each form from what is proven about the lookups. It edits nothing.
//!
//! A recipe gives its form to the lookups that can take it, and each other one a treatment that is
//! proven. So one `depends_on` may become a value for one lookup and a computed input for the next.

mod gates;
mod guesses;
pub mod options;

use hcl_deps_semantics::flow::Harm;
use hcl_deps_semantics::graph::NodeId;

use super::Site;
use super::drafting::gate;
use super::proof::{Proof, Proofs, creators};
use super::recipe::{Assumption, Recipe, Step, Treatment};
use crate::{Form, Refusal};
use gates::Place;
use guesses::Guess;
use options::{Options, holding};

/// So many resources are suggested for a lookup that may need any of several.
const MAX_SUGGESTED: usize = 3;

const BEGUN: &str = "the gate has been added, so apply that and take use-gate";
const NOT_BEGUN: &str = "no gate has been added";
const NOT_NEEDED: &str = "every lookup can be read at plan";

/// Whether a refusal only says that another form comes first.
pub fn is_formality(refusal: &Refusal) -> bool {
    [BEGUN, NOT_BEGUN, NOT_NEEDED].contains(&&*refusal.0)
}

pub struct Chooser<'a> {
    proofs: Proofs<'a>,
    options: Vec<Options<'a>>,
}

impl<'a> Chooser<'a> {
    pub fn new(site: Site<'a>) -> Result<Self, Refusal> {
        let proofs = Proofs::new(site)?;
        let options = proofs.all.iter().map(|proof| Options::new(&proofs, proof)).collect();
        Ok(Self { proofs, options })
    }

    /// Best first, with the reason for each form that has no recipe.
    pub fn recipes(&self) -> Vec<(Form, Result<Recipe<'a>, Refusal>)> {
        let mut gates = self.gated();
        // Once the first step is taken, any other remedy would leave its gates behind.
        if gates.iter().any(|(form, _)| *form == Form::UseGate) {
            let begun = |form| (form, Err(Refusal(BEGUN.into())));
            let (others, steps) = (Form::ALL[..4].iter().copied().map(begun), gates.into_iter());
            return others.chain(steps.filter(|(form, _)| *form == Form::UseGate)).collect();
        }
        let forms = [Form::Value, Form::ReadAtPlan, Form::ComputedInput];
        let proven = forms.into_iter().filter_map(|form| Some((form, Ok(self.proven(form)?))));
        let mut recipes = Vec::from_iter(proven);
        let is_settled = !recipes.is_empty();
        let mut chosen = Vec::from(forms.map(|form| (form, self.chosen(form))));
        if !is_settled {
            let (guessed, is_likely) = self.all_guessed();
            // A gate is easier to read than a wrapper, and needs no guess. But only a wrapper has the
            // lookup read again when a script runs again.
            let is_script = |node| creators::is_script(self.proofs.site.graph(), node);
            let is_worse = |recipe: &Recipe| {
                recipe.wrapped_sources().next().is_some()
                    && !recipe.wrapped_sources().any(is_script)
            };
            let prefers_gate = is_likely && guessed.first().is_some_and(is_worse);
            let ahead = if prefers_gate { std::mem::take(&mut gates) } else { Vec::new() };
            let guessed = guessed.into_iter().map(|recipe| (Form::ComputedInput, Ok(recipe)));
            chosen.splice(if is_likely { 1..1 } else { 3..3 }, ahead.into_iter().chain(guessed));
        }
        recipes.extend(chosen);
        recipes.extend(gates);
        recipes.push((Form::UseGate, Err(Refusal(NOT_BEGUN.into()))));
        recipes.extend(self.partial().filter(|_| !is_settled));

        let mut distinct: Vec<(Form, Result<Recipe, Refusal>)> = Vec::new();
        for (form, recipe) in recipes {
            let repeats = |new: &Recipe| {
                !new.is_fallback
                    && distinct.iter().flat_map(|(_, old)| old).any(|old| old.is_like(new))
            };
            if !recipe.as_ref().is_ok_and(repeats) {
                distinct.push((form, recipe));
            }
        }
        distinct
    }

    /// Every lookup gets a proven treatment, and at least one in this form.
    fn proven(&self, form: Form) -> Option<Recipe<'a>> {
        // A lookup that may be read at plan needs no computed input.
        let preferred = |options: &Options| match form {
            Form::ComputedInput if options.proven(Form::ReadAtPlan).is_some() => Form::ReadAtPlan,
            _ => form,
        };
        let steps = self.options.iter().map(|options| options.best_proven(preferred(options)));
        Some(Recipe::new(steps.collect::<Option<_>>()?, true))
            .filter(|recipe| !recipe.lookups(Some(form)).is_empty())
    }

    /// Every lookup that can take this form does, whatever that assumes. The others get a proven one.
    fn chosen(&self, form: Form) -> Result<Recipe<'a>, Refusal> {
        let step = |options: &Options<'a>| match options.proven(Form::ReadAtPlan) {
            Some(free) if form == Form::ComputedInput => Ok(free),
            _ => options.of(form).clone().or_else(|why| options.best_proven(form).ok_or(why)),
        };
        let recipe = Recipe::new(self.options.iter().map(step).collect::<Result<_, _>>()?, true);
        if recipe.lookups(Some(form)).is_empty() {
            let mut reasons = self.options.iter().filter_map(|each| each.of(form).as_ref().err());
            return Err(reasons.next().cloned().unwrap_or_else(|| Refusal(NOT_NEEDED.into())));
        }
        Ok(recipe)
    }

    /// The lookups without a proven treatment go on waiting.
    fn partial(&self) -> Option<(Form, Result<Recipe<'a>, Refusal>)> {
        let recipe = Recipe::new(self.options.iter().map(Options::proven_or_kept).collect(), true);
        let forms = [Form::Value, Form::ComputedInput, Form::ReadAtPlan];
        let form = forms.into_iter().find(|&form| !recipe.lookups(Some(form)).is_empty())?;
        Some((form, Ok(recipe)))
    }

    /// Recipes that hold the open lookups on the resources that they seem to need, and whether the
    /// first is likely to be right.
    fn all_guessed(&self) -> (Vec<Recipe<'a>>, bool) {
        let open =
            Vec::from_iter(self.options.iter().zip(&self.proofs.all).filter(|(options, _)| {
                options.best_proven(Form::Value).is_none() && options.hold.is_err()
            }));
        let guesses = open.iter().map(|(_, proof)| {
            let mut all = guesses::ranked(&self.proofs, proof);
            all.retain(|guess| guess.is_named || open.len() == 1);
            (proof.lookup.node, all)
        });
        let guesses = Vec::from_iter(guesses);
        let count = if open.len() == 1 { MAX_SUGGESTED } else { 1 };
        let recipes = Vec::from_iter((0..count).filter_map(|rank| self.guessed(&guesses, rank)));
        let is_likely =
            guesses.iter().any(|(_, all)| all.first().is_some_and(|best| best.is_likely));
        (recipes, is_likely || !self.proofs.site.is_call())
    }

    fn guessed(&self, guesses: &[(NodeId, Vec<Guess>)], rank: usize) -> Option<Recipe<'a>> {
        let (mut steps, mut has_guess) = (Vec::<Step>::new(), false);
        for (options, proof) in self.options.iter().zip(&self.proofs.all) {
            let lookup = proof.lookup.node;
            let Some((_, ranked)) = guesses.iter().find(|(open, _)| *open == lookup) else {
                let step = options.best_proven(Form::ReadAtPlan).or(options.hold.clone().ok())?;
                steps.push(step);
                continue;
            };
            let held = ranked.get(rank).and_then(|guess| {
                // A listing needs every resource of its type.
                let is_listed = |other: &&Guess| self.proofs.lists(proof, &other.source.found);
                let sources = match is_listed(&guess) {
                    true => {
                        ranked.iter().filter(is_listed).map(|each| each.source.clone()).collect()
                    }
                    false => vec![guess.source.clone()],
                };
                let step = holding(&self.proofs, proof, sources, true).ok()?;
                Some(step.assuming([Assumption::NeedsOnly(guess.source.found.resource)]))
            });
            let step = held.or_else(|| self.following(proof, &mut steps));
            has_guess |= step.is_some();
            steps.push(step.or(options.free.clone().ok())?);
        }
        has_guess.then(|| Recipe::new(steps, true))
    }

    /// A lookup that takes an argument from one that is held or has an id in its place, waits
    /// whenever that one does. The first then keeps all order, for both.
    fn following(&self, proof: &Proof, earlier: &mut [Step<'a>]) -> Option<Step<'a>> {
        let (site, lookup) = (self.proofs.site, proof.lookup.node);
        let defers_it = |step: &&mut Step| {
            let effects = site.root.flow.effects_of(site.graph(), [step.lookup]);
            step.form() != Some(Form::ReadAtPlan)
                && effects.of(Harm::ReadDeferred).any(|it| it.node == lookup && it.after.is_none())
        };
        let leader = earlier.iter_mut().find(defers_it)?;
        let first = self.proofs.all.iter().find(|first| first.lookup.node == leader.lookup)?;
        let sources = match &leader.treatment {
            Treatment::Hold(need) => need.sources.clone(),
            _ => vec![first.found.clone()?],
        };
        let resource = sources[0].found.resource;
        leader.treatment = holding(&self.proofs, first, sources, true).ok()?.treatment;
        let step = Step::proven(lookup, Treatment::HeldAlready);
        Some(step.assuming([Assumption::NeedsOnly(resource)]))
    }

    /// With gates beside the lookups, and failing that beside the call.
    fn gated(&self) -> Vec<(Form, Result<Recipe<'a>, Refusal>)> {
        let site = self.proofs.site;
        let recipe = |place: Place| {
            let (mut steps, mut refusal) = (Vec::new(), None);
            for options in &self.options {
                let gated = || gates::design(site, options.lookup, place).map(Treatment::Gate);
                steps.push(options.proven(Form::ReadAtPlan).unwrap_or_else(|| match gated() {
                    Ok(treatment) => Step::proven(options.lookup, treatment),
                    Err(reason) => {
                        refusal.get_or_insert(reason);
                        options.proven_or_kept()
                    }
                }));
            }
            let recipe = Recipe { is_fallback: place == Place::AtCall, ..Recipe::new(steps, true) };
            match (recipe.lookups(Some(Form::Gate)).is_empty(), gate::are_declared(&recipe)) {
                (true, _) => (Form::Gate, Err(refusal.unwrap_or(Refusal(NOT_NEEDED.into())))),
                (_, true) => (Form::UseGate, Ok(recipe)),
                (_, false) => (Form::Gate, Ok(recipe)),
            }
        };
        let places = [Place::Nearest, Place::AtCall];
        places.into_iter().take(1 + usize::from(site.is_call())).map(recipe).collect()
    }
}
