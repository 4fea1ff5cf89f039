//! The words for a recipe: a title that says what will happen, and a sentence for what it assumes.

use hcl_deps_semantics::wording::{counted, listed};

use super::Site;
use super::recipe::{Assumption, Recipe, Step, Treatment};
use crate::{Fix, Form};

/// A choice has its main condition in its title, since an editor's menu shows nothing else.
pub(super) fn title(site: Site, recipe: &Recipe, form: Form) -> String {
    let graph = site.graph();
    let several = recipe.lookups(Some(form.min(Form::Gate))).len() > 1;
    let (lookups, it_finds) = match several {
        true => ("the lookups", "what they find exists"),
        false => ("the lookup", "what it finds exists"),
    };
    let assumptions = || recipe.steps.iter().flat_map(|step| &step.assumptions);
    let guessed = Vec::from_iter(assumptions().filter_map(|each| match each {
        Assumption::NeedsOnly(resource) => Some(*resource),
        _ => None,
    }));
    // A deletion changes the module's inputs, which no other form's title would lead one to expect.
    let deleted = match recipe.lookups(Some(Form::Value)).len() {
        count if count > 0 && form != Form::Value => format!(" and delete {count}"),
        _ => String::new(),
    };
    let treated = counted(recipe.lookups(Some(form)).len(), "lookup");
    let action = match (form, &recipe.steps[..]) {
        (Form::Gate, _) => return format!("Add a gate for {lookups}: step 1 of 2, then apply"),
        (Form::UseGate, _) => {
            return "Wait only for the gate, if it is applied: step 2 of 2".to_owned();
        }
        (Form::Value, [Step { treatment: Treatment::Substitute(all), .. }]) if !site.is_call() => {
            format!("Use {} and delete the lookup", graph.address(all[0].1.source.found.resource))
        }
        (Form::Value, [Step { treatment: Treatment::Inline(_), .. }]) => {
            "Write the text where it is used, and delete the lookup".to_owned()
        }
        (Form::Value, _) => {
            format!("Pass the value{} and delete {lookups}", if several { "s" } else { "" })
        }
        (Form::ReadAtPlan, _) if deleted.is_empty() => format!("Read {lookups} at plan"),
        (Form::ReadAtPlan, _) => format!("Read {treated} at plan{deleted}"),
        (Form::ComputedInput, _) => match guessed[..] {
            [] if !deleted.is_empty() => format!("Give {treated} a computed input{deleted}"),
            [] if site.is_call() => "Replace depends_on with a computed input".to_owned(),
            [] => "Wait only for a computed value".to_owned(),
            [first, ..] if guessed.iter().all(|&other| other == first) => {
                return format!("Wait only for {}, if that is enough", graph.item(first).key);
            }
            _ => return "Wait only for what the lookups seem to need".to_owned(),
        },
    };
    let rank =
        |it: &&Assumption| (**it != Assumption::ExistsAlready, !matches!(it, Assumption::Finds(_)));
    match assumptions().min_by_key(rank) {
        Some(Assumption::Finds(_)) if form == Form::Value && !site.is_call() => {
            format!("{action}, if that is what it finds")
        }
        Some(Assumption::Finds(node)) => format!("{action}, if it finds {}", graph.item(*node).key),
        None => action,
        Some(Assumption::ExistsAlready) => format!("{action}, if {it_finds} already"),
        Some(Assumption::SameValue(name)) => format!("{action}, if {name} is the same"),
        Some(Assumption::NeverChanges(name)) => format!("{action}, if {name} will not change"),
        Some(_) => format!("{action}, if nothing relies on a late read"),
    }
}

/// No rewrite lets a plan know the instances of a block before what gives their keys exists.
pub(super) fn add_failing_plans(site: Site, recipe: &Recipe, fix: &mut Fix) {
    let needed = recipe.steps.iter().filter_map(|step| match step.treatment {
        Treatment::NeededAtPlan(has_match) => Some((has_match, site.name(step.lookup))),
        _ => None,
    });
    let Some((has_match, read)) = needed.rev().max_by_key(|(has_match, _)| *has_match) else {
        return;
    };
    let sentence =
        format!("A plan fails, as before, until what {read} finds exists; use -target for that.");
    match has_match {
        true => fix.leaves = Some(sentence),
        false => fix.effects.push(sentence),
    }
}

/// What the files show, and on which each treatment without an assumption rests.
pub(super) fn grounds(site: Site, recipe: &Recipe) -> Vec<String> {
    let ground = |step: &Step| {
        let read = site.name(step.lookup);
        Some(match &step.treatment {
            Treatment::Substitute(all) => {
                let names = listed(all[0].1.attributes().iter().map(ToString::to_string), "and");
                let resource = site.name(all[0].1.source.found.resource);
                format!(
                    "{read} can find only {resource}, and is measured to return the same {names}."
                )
            }
            Treatment::Inline(_) => format!("{read} returns the texts that it is given."),
            Treatment::ReadAtPlan => {
                format!("Nothing that {read} stops waiting for can make what it finds.")
            }
            Treatment::NeededAtPlan(_) => format!("Every plan that defers {read} fails."),
            Treatment::Hold(need) => {
                let sources =
                    listed(need.sources.iter().map(|it| site.name(it.found.resource)), "and");
                format!("What {read} finds comes to exist with {sources}.")
            }
            Treatment::HeldAlready => {
                format!("An argument of {read} is unknown until what it finds exists.")
            }
            Treatment::Gate(_) | Treatment::Keep => return None,
        })
    };
    recipe.steps.iter().filter(|step| step.assumptions.is_empty()).filter_map(ground).collect()
}

/// One short sentence. Where that cannot hold all, the fix's effects get the rest.
pub(super) fn add_assumptions(site: Site, recipe: &Recipe, form: Form, fix: &mut Fix) {
    const MAX_CLAUSES: usize = 2;
    let clauses = match form {
        Form::Gate => vec!["You apply this step everywhere before you take the second".to_owned()],
        Form::UseGate => vec!["Every deployment of this code has applied the gate".to_owned()],
        _ => clauses(site, recipe),
    };
    fix.assumes = match clauses.len() {
        0 => None,
        1..=MAX_CLAUSES => Some(clauses.join("; ") + "."),
        more => {
            fix.effects.extend(
                clauses[1..].iter().map(|clause| format!("It also assumes that {clause}.")),
            );
            Some(format!("{}; and {} more things like that.", clauses[0], more - 1))
        }
    };
}

fn clauses(site: Site, recipe: &Recipe) -> Vec<String> {
    let (mut existing, mut clauses) = (Vec::new(), Vec::new());
    for step in &recipe.steps {
        let read = site.name(step.lookup);
        for assumption in &step.assumptions {
            clauses.push(match assumption {
                Assumption::ExistsAlready => {
                    existing.push(read.clone());
                    continue;
                }
                Assumption::Finds(node) => format!("{read} finds just {}", site.name(*node)),
                Assumption::NeedsOnly(node) => format!("{read} needs only {}", site.name(*node)),
                Assumption::SameValue(name) => {
                    format!("{read} returns the same {name} as the resource")
                }
                Assumption::NotReliedOn(block) => {
                    format!("{block} does not rely on a late read of {read}")
                }
                Assumption::NeverChanges(name) => {
                    format!("what {read} finds never has its {name} changed in place")
                }
            });
        }
    }
    clauses.extend(match &existing[..] {
        [] => None,
        [only] => Some(format!("{only} finds something that exists already")),
        [_, _] => Some(format!("{} find things that exist already", listed(existing, "and"))),
        [first, others @ ..] => Some(format!(
            "{first} and {} other lookups find things that exist already",
            others.len()
        )),
    });
    clauses
}
