//! Tells once what the same lines do in many roots or calls, or what copies of those lines do.

use std::collections::BTreeSet;
use std::path::Path;

use hcl_deps_config::Address;
use hcl_deps_impact::forecast::Stage;
use hcl_deps_semantics::wording::{counted, listed};

use super::Report;
use super::effect::Effect;
use crate::cli::gathering::gathered;

/// An effect, and the others that it stands for.
pub(super) struct Folded<'a> {
    pub effect: Effect<'a>,
    pub copies: Vec<Effect<'a>>,
}

pub(super) fn fold<'a>(report: &Report, effects: Vec<Effect<'a>>) -> Vec<Folded<'a>> {
    if report.shows_all {
        return effects.into_iter().map(|effect| Folded { effect, copies: Vec::new() }).collect();
    }
    // The way between the two ends passes through the calls, each of which is worded differently.
    let likeness = |effect: &Effect<'a>| {
        let prediction = effect.prediction;
        let Stage { at: edit, address: edited, .. } = prediction.edit();
        let ends = [(edit, edited), (&prediction.at, &prediction.address)];
        let ends = ends.map(|(at, address)| (report.places.wording(at), address.block()));
        (prediction.action, prediction.is_certain, prediction.harm, &prediction.argument, ends)
    };
    let folded = |mut copies: Vec<Effect<'a>>| Folded { effect: copies.remove(0), copies };
    gathered(effects, likeness).into_iter().map(folded).collect()
}

impl<'a> Folded<'a> {
    pub fn all(&self) -> impl Iterator<Item = Effect<'a>> {
        std::iter::once(self.effect).chain(self.copies.iter().copied())
    }

    /// The module calls of its own root that have a copy.
    fn other_calls(&self) -> Option<String> {
        let call = |effect: &Effect| match effect.prediction.address.module() {
            [] => "the root module".to_owned(),
            calls => Address(calls.into()).to_string(),
        };
        let in_root = self.copies.iter().filter(|copy| copy.root == self.effect.root);
        let calls = Vec::from_iter(in_root.map(call));
        let count = counted(calls.len(), "other call");
        (!calls.is_empty()).then(|| format!("{count} ({})", listed(calls, "and")))
    }

    /// In which environments it happens, and where else.
    pub fn places(&self, report: &Report) -> Option<String> {
        self.effect
            .environments()
            .into_iter()
            .chain(self.reach(report))
            .reduce(|a, b| format!("{a}; {b}"))
    }

    /// Such as `also in 2 other roots (dev and prod)`.
    fn reach(&self, report: &Report) -> Option<String> {
        let roots = other_roots(report, self.effect.root, self.copies.iter().map(|copy| copy.root));
        let parts = Vec::from_iter(self.other_calls().into_iter().chain(roots));
        (!parts.is_empty()).then(|| format!("also in {}", parts.join(" and ")))
    }
}

pub(super) fn other_roots<'a>(
    report: &Report,
    own: &Path,
    roots: impl Iterator<Item = &'a Path>,
) -> Option<String> {
    let roots = BTreeSet::from_iter(roots.filter(|&root| root != own));
    let names = listed(roots.iter().map(|root| report.places.paths.show(root)), "and");
    (!roots.is_empty()).then(|| format!("{} ({names})", counted(roots.len(), "other root")))
}
