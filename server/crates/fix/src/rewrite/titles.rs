//! The words for a plan: a title that says what will happen, and a sentence for what it assumes.

use hcl_deps_semantics::wording::{counted, listed};

use super::Site;
use super::plan::{Assumption, Plan, Step, Treatment};
use crate::{Fix, Form};

/// A choice has its main condition in its title, since an editor's menu shows nothing else.
pub(super) fn title(site: Site, plan: &Plan, form: Form) -> String {
    let graph = site.graph();
    let several = plan.lookups(Some(form.min(Form::Gate))).len() > 1;
    let (lookups, it_finds) = if several {
        ("the lookups", "what they find exists")
    } else {
        ("the lookup", "what it finds exists")
    };
    let assumptions = || plan.steps.iter().flat_map(|step| &step.assumptions);
    let guessed = Vec::from_iter(assumptions().filter_map(|each| match each {
        Assumption::NeedsOnly(resource) => Some(*resource),
        _ => None,
    }));
    // A deletion changes the module's inputs, which no other form's title would lead one to expect.
    let deleted = match plan.lookups(Some(Form::Value)).len() {
        count if count > 0 && form != Form::Value => format!(" and delete {count}"),
        _ => String::new(),
    };
    let action = match (form, &plan.steps[..]) {
        (Form::Gate, _) => return format!("Add a gate for {lookups}: step 1 of 2, then apply"),
        (Form::UseGate, _) => {
            return "Wait only for the gate, if it is applied: step 2 of 2".to_owned();
        }
        (Form::Value, [Step { treatment: Treatment::Substitute(all), .. }]) if !site.is_call() => {
            format!("Use {} and delete the lookup", graph.address(all[0].1.source.found.resource))
        }
        (Form::Value, _) => {
            format!("Pass the value{} and delete {lookups}", if several { "s" } else { "" })
        }
        (Form::ReadAtPlan, _) => match deleted.is_empty() {
            true => format!("Read {lookups} at plan"),
            false => format!(
                "Read {} at plan{deleted}",
                counted(plan.lookups(Some(form)).len(), "lookup")
            ),
        },
        (Form::ComputedInput, _) => match guessed[..] {
            [] if !deleted.is_empty() => format!(
                "Give {} a computed input{deleted}",
                counted(plan.lookups(Some(form)).len(), "lookup")
            ),
            [] if site.is_call() => "Replace depends_on with a computed input".to_owned(),
            [] => "Wait only for a computed value".to_owned(),
            [first, ..] if guessed.iter().all(|&other| other == first) => {
                return format!("Wait only for {}, if that is enough", graph.item(first).key);
            }
            _ => return "Wait only for what the lookups seem to need".to_owned(),
        },
    };
    match assumptions().min_by_key(|each| **each != Assumption::ExistsAlready) {
        None => action,
        Some(Assumption::ExistsAlready) => format!("{action}, if {it_finds} already"),
        Some(Assumption::SameValue(name)) => format!("{action}, if {name} is the same"),
        Some(Assumption::NeverChanges(name)) => format!("{action}, if {name} will not change"),
        Some(_) => format!("{action}, if nothing relies on a late read"),
    }
}

/// No rewrite lets a plan know the instances of a block before what gives their keys exists.
pub(super) fn add_failing_plans(site: Site, plan: &Plan, fix: &mut Fix) {
    let needed = plan.steps.iter().filter_map(|step| match step.treatment {
        Treatment::FreeOfNeed(has_match) => Some((has_match, site.name(step.lookup))),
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

/// One short sentence. Where that cannot hold all, the fix's effects get the rest.
pub(super) fn add_assumptions(site: Site, plan: &Plan, form: Form, fix: &mut Fix) {
    const MAX_CLAUSES: usize = 2;
    let clauses = match form {
        Form::Gate => vec!["You apply this step everywhere before you take the second".to_owned()],
        Form::UseGate => vec!["Every deployment of this code has applied the gate".to_owned()],
        _ => clauses(site, plan),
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

fn clauses(site: Site, plan: &Plan) -> Vec<String> {
    let (mut existing, mut clauses) = (Vec::new(), Vec::new());
    for step in &plan.steps {
        let read = site.name(step.lookup);
        clauses.extend(step.assumptions.iter().filter_map(|assumption| match assumption {
            Assumption::ExistsAlready => {
                existing.push(read.clone());
                None
            }
            Assumption::NeedsOnly(resource) => {
                Some(format!("{read} needs only {}", site.name(*resource)))
            }
            Assumption::SameValue(attribute) => {
                Some(format!("{read} returns the same {attribute} as the resource"))
            }
            Assumption::NotReliedOn(block) => {
                Some(format!("{block} does not rely on a late read of {read}"))
            }
            Assumption::NeverChanges(argument) => {
                Some(format!("what {read} finds never has its {argument} changed in place"))
            }
        }));
    }
    clauses.extend(match &existing[..] {
        [] => None,
        [only] => Some(format!("{only} finds something that exists already")),
        [_, _] => Some(format!("{} find things that exist already", listed(existing, "and"))),
        [first, ..] => Some(format!(
            "{first} and {} other lookups find things that exist already",
            existing.len() - 1
        )),
    });
    clauses
}
