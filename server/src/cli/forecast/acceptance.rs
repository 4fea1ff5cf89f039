//! Lets a result through that the author means, by `--accept` or by a trailer of a commit:
//!
//! ```text
//! Accept-Harm: aws_db_instance.old
//! ```
//!
//! A trailer accepts what its own commit does, so a later commit cannot hide more harm behind it.

use std::path::Path;

use hcl_deps_config::Address;
use hcl_deps_impact::forecast::{Action, Forecast, Prediction};
use rustc_hash::FxHashSet;

use super::Report;
use super::fail_on::is_harmful;

pub const TRAILER: &str = "Accept-Harm";
pub(super) const HOW: &str = "If that is meant, add to the message of this or a later commit, or pass the address to --accept:";
/// Further lines take `--all`.
const MAX_TRAILERS: usize = 100;

/// What `--accept` takes, and a trailer's value.
pub fn address(text: &str) -> Result<Address, String> {
    let is_object = |it: &Address| it.block().is_some() && !it.stands_for_several();
    let expected = "expected an address such as aws_db_instance.old or module.db[\"eu\"]";
    Address::parse(text.trim()).filter(is_object).ok_or_else(|| expected.to_owned())
}

/// One object that one plan loses. The environment is empty for a root that has none.
type Loss<'a> = (&'a Path, &'a str, Action, &'a Address);

fn losses<'a>(root: &'a Path, of: &'a Prediction) -> impl Iterator<Item = Loss<'a>> {
    of.instances.iter().flat_map(move |instances| {
        let names = instances.environments.iter().map(String::as_str);
        let names = names.chain(instances.environments.is_empty().then_some(""));
        names.flat_map(move |name| {
            instances.addresses.iter().map(move |it| (root, name, of.action, it))
        })
    })
}

/// A plan or an apply that is sure to fail cannot be meant.
fn can_be_accepted(prediction: &Prediction) -> bool {
    let fails = prediction.action.fails_the_plan() || prediction.obstacle.is_some();
    is_harmful(prediction.action)
        && !prediction.instances.is_empty()
        && !(fails && prediction.is_certain)
}

pub struct Acceptance {
    pub addresses: Vec<Address>,
    /// For trailers, what the change did as of their commit.
    pub as_of: Option<Vec<Forecast>>,
}

/// Marks each result of which every instance is accepted. Returns the addresses that cover nothing.
pub fn accept<'a>(forecasts: &mut [Forecast], all: &'a [Acceptance]) -> Vec<&'a Address> {
    let seen = |acceptance: &'a Acceptance| {
        let forecasts = acceptance.as_of.as_ref()?.iter();
        let of = |it: &'a Forecast| it.predictions.iter().flat_map(|own| losses(&it.root, own));
        Some(FxHashSet::from_iter(forecasts.flat_map(of)))
    };
    let (seen, mut used) = (Vec::from_iter(all.iter().map(seen)), FxHashSet::default());
    for Forecast { root, predictions, .. } in forecasts {
        for prediction in predictions.iter_mut().filter(|it| can_be_accepted(it)) {
            let mut is_accepted = true;
            for loss in losses(root, prediction) {
                let valid = all
                    .iter()
                    .zip(&seen)
                    .filter(|it| it.1.as_ref().is_none_or(|it| it.contains(&loss)));
                let covering = Vec::from_iter(
                    valid.flat_map(|it| &it.0.addresses).filter(|it| it.covers(loss.3)),
                );
                is_accepted &= !covering.is_empty();
                used.extend(covering);
            }
            prediction.is_accepted = is_accepted;
        }
    }
    all.iter().flat_map(|it| &it.addresses).filter(|it| !used.contains(it)).collect()
}

/// Empty if nothing blocks, or something does that cannot be accepted.
pub(super) fn trailers(report: &Report) -> Vec<String> {
    let all = report.forecasts.iter().flat_map(|it| &it.predictions);
    let blocking = Vec::from_iter(all.filter(|it| report.gate.is_met_by(it)));
    let addresses = blocking.iter().flat_map(|prediction| {
        let own = prediction.instance_addresses();
        // A key keeps the flag from accepting the loss of other instances.
        let is_exact = own.len() <= 3 && !own.iter().any(|it| it.stands_for_several());
        if is_exact { own } else { vec![&prediction.address] }
    });
    let mut seen = FxHashSet::default();
    let lines = addresses.filter(|&it| seen.insert(it)).map(|it| format!("{TRAILER}: {it}"));
    let limit = if report.shows_all { usize::MAX } else { MAX_TRAILERS };
    lines.take(if blocking.iter().all(|it| can_be_accepted(it)) { limit } else { 0 }).collect()
}
