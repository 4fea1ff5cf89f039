//! Says in a few words what one edited line does.

use std::collections::BTreeSet;
use std::path::Path;

use hcl_deps_config::Address;
use hcl_deps_impact::forecast::{Action, BlindSpot, Prediction, Spot};
use hcl_deps_semantics::wording::{counted, in_short, listed};

const MOST_DETAILS: usize = 3;

pub(super) struct Effect<'a> {
    pub root: &'a Path,
    pub prediction: &'a Prediction,
    /// Those in which it follows from this edit.
    pub environments: Vec<&'a String>,
}

/// Such as `this edit replaces aws_vpc.main (prod)`. `None` without any effect.
pub(super) fn headline(subject: &str, effects: &[Effect]) -> Option<String> {
    let is_named = effects.iter().all(|effect| !effect.environments.is_empty());
    let names = effects.iter().flat_map(|effect| &effect.environments).map(|&name| name.clone());
    Some(claim(subject, effects)? + &in_short(names.filter(|_| is_named)))
}

fn claim(subject: &str, effects: &[Effect]) -> Option<String> {
    let of = |action| Vec::from_iter(effects.iter().filter(|o| o.prediction.action == action));
    let mut failures = of(Action::Fail);
    failures.extend(of(Action::Reject));
    let mut clauses = Vec::new();
    if failures.iter().any(|failure| failure.prediction.is_certain) {
        // Nothing else happens then.
        return Some(format!("{subject} fails the plan"));
    } else if !failures.is_empty() {
        clauses.push("may fail the plan".to_owned());
    }
    clauses.extend(harm("replace", "resource", &of(Action::Replace)));
    clauses.extend(harm("destroy", "resource", &of(Action::Destroy)));
    let refused = effects.iter().map(|it| it.prediction).filter(|it| it.obstacle.is_some());
    let is_certain = refused.map(|prediction| prediction.is_certain).max();
    clauses.extend(
        is_certain.map(|is| if is { "fails the apply" } else { "may fail the apply" }.to_owned()),
    );
    if clauses.is_empty() {
        clauses = harm("defer", "data read", &of(Action::Defer));
    }
    Some(match clauses.split_last()? {
        (only, []) => format!("{subject} {only}"),
        (last, earlier) => format!("{subject} {} and {last}", earlier.join(", ")),
    })
}

/// What the first of them says, without its advice.
pub(super) fn of_blind_spots(all: &[&BlindSpot]) -> String {
    let first = all.first().map(|it| it.message.clone()).unwrap_or_default();
    match all.len() {
        0 | 1 => first,
        count => format!("{first} (and {} more)", count - 1),
    }
}

/// One clause for what is certain, and one for the rest.
fn harm(verb: &str, noun: &str, effects: &[&Effect]) -> Vec<String> {
    let (certain, possible): (Vec<&Effect>, Vec<_>) =
        effects.iter().partition(|effect| effect.prediction.is_certain);
    let will = || format!("{verb}s {}", victims(noun, &certain));
    match (certain.len(), possible.len()) {
        (0, 0) => vec![],
        (_, 0) => vec![will()],
        (0, _) => vec![format!("may {verb} {}", victims(noun, &possible))],
        (_, more) => vec![will(), format!("may {verb} {more} more")],
    }
}

fn victims(noun: &str, effects: &[&Effect]) -> String {
    if let [Effect { prediction, .. }] = effects {
        return match prediction.action {
            // A shorter count or for_each destroys some instances, and not the whole block.
            Action::Destroy if !is_deleted(prediction) => prediction.subject(),
            _ => prediction.address.to_string(),
        };
    }
    let count = counted(effects.len(), noun);
    let roots = BTreeSet::from_iter(effects.iter().map(|effect| effect.root));
    match common_module(effects.iter().map(|effect| &effect.prediction.address)) {
        _ if roots.len() > 1 => format!("{count} in {} roots", roots.len()),
        Some(module) => format!("{count} in {module}"),
        None => count,
    }
}

pub(super) fn is_deleted(prediction: &Prediction) -> bool {
    matches!(prediction.at, Spot::Before(_))
}

/// The innermost call that holds all of the addresses.
fn common_module<'a>(addresses: impl Iterator<Item = &'a Address>) -> Option<Address> {
    let common = addresses.map(Address::module).reduce(|common, other| {
        &common[..common.iter().zip(other).take_while(|(a, b)| a == b).count()]
    })?;
    (!common.is_empty()).then(|| Address(common.into()))
}

/// Says all that is essential, since Helix shows no related information.
pub(super) fn details(
    effects: &[Effect],
    is_at_home: impl Fn(&Path) -> bool,
    show: impl Fn(&Path) -> String,
) -> Vec<String> {
    let is_harm = |effect: &&Effect| effect.prediction.action != Action::Defer;
    let has_harm = effects.iter().any(|effect| is_harm(&effect));
    let told = Vec::from_iter(effects.iter().filter(|effect| !has_harm || is_harm(effect)));
    let mut seen = BTreeSet::new();
    let messages = told.iter().map(|effect| effect.prediction.message());
    let mut lines = Vec::from_iter(messages.filter(|message| seen.insert(message.clone())));
    if lines.len() > MOST_DETAILS + 1 {
        let hidden = lines.drain(MOST_DETAILS..).len();
        lines.push(format!("and {hidden} more, which `hcl-deps impact` lists"));
    }
    let roots = BTreeSet::from_iter(told.iter().map(|effect| effect.root));
    if !roots.iter().all(|root| is_at_home(root)) {
        lines.push(note("root", roots.into_iter().map(show).collect()));
    }
    let environments = told.iter().flat_map(|effect| effect.environments.iter().copied());
    let environments = BTreeSet::from_iter(environments.cloned());
    lines.extend((!environments.is_empty()).then(|| note("environment", environments)));
    lines
}

fn note(noun: &str, names: BTreeSet<String>) -> String {
    let plural = if names.len() == 1 { "" } else { "s" };
    let names = listed(names.into_iter().map(|name| format!("`{name}`")), "and");
    format!("note: in the {noun}{plural} {names}")
}

pub(super) fn help(effects: &[Effect]) -> Option<String> {
    let remedy = effects.iter().find_map(|effect| effect.prediction.remedy.as_ref())?;
    Some(format!("help: {}", remedy.help()))
}
