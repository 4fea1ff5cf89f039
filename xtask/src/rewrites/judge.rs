//! Holds the rewrites of one case to the properties of a sound rewrite.
//!
//! The judge runs no engine. It stops at the first step that has no answer yet, so that the steps
//! of many cases can share a run, and is then started again.

use std::collections::BTreeSet;

use super::address::{without_first_index, without_keys};
use super::answers::Unanswered;
use super::applier::Applier;
use super::batch::{Applied, Deployment, required_inputs};
use super::case::{Case, Files, Protected, below};
use super::product::{Offer, Offers, Rewrite};
use super::verdict::{Fault, Judged, Property, Verdict};

pub struct Judge<'a> {
    pub case: &'a Case,
    pub applier: Applier<'a>,
    /// The texts of files that `fmt` would change.
    pub unformatted: &'a BTreeSet<&'a str>,
}

/// What the original does, which is all that a rewrite is held to.
struct Original {
    deployment: Deployment,
    /// The unrelated change, which fails to plan where a lookup feeds `count` or `for_each`.
    changed: Option<Applied>,
}

impl Judge<'_> {
    pub fn verdict(&mut self, offers: &Offers) -> Result<Verdict, Unanswered> {
        let original = match self.original()? {
            Ok(original) => original,
            Err(reason) => return Ok(Verdict::InvalidOriginal(reason)),
        };
        let proven = match &offers.proven {
            Ok(Some(rewrite)) => self.rewrite(&original, None, rewrite)?,
            other => without_rewrite(other),
        };
        let gate = match &offers.gate {
            Ok(Some(gate)) => self.rewrite(&original, Some(&gate.added.files), &gate.used)?,
            other => without_rewrite(other),
        };
        // An original that never settles would fail adoption and isolation whatever the rewrite.
        if !(proven.faults.is_empty() && gate.faults.is_empty()) {
            let again =
                self.applier.apply(&self.case.files, &self.case.initial, &original.deployment)?;
            if !again.is_ok_and(|applied| applied.changes.is_empty()) {
                return Ok(Verdict::InvalidOriginal("a second apply is not empty".to_owned()));
            }
        }
        Ok(Verdict::Valid { proven, gate })
    }

    fn original(&mut self) -> Result<Result<Original, String>, Unanswered> {
        let case = self.case;
        if let Some(fault) = self.text_faults(&case.files).pop() {
            return Ok(Err(fault.to_string()));
        }
        let deployment = match self.applier.first_apply(&case.files)? {
            Ok(applied) => applied.deployment,
            Err(error) => return Ok(Err(format!("the first apply fails: {error}"))),
        };
        let changed = match self.applier.apply(&case.files, &case.changed, &deployment)? {
            Ok(applied) => applied,
            Err(error) if !case.first_targets.is_empty() && has_unknown_instances(&error) => {
                return Ok(Ok(Original { deployment, changed: None }));
            }
            Err(error) => return Ok(Err(format!("the unrelated change fails: {error}"))),
        };
        let touched: Vec<String> = touched(&changed).map(|address| without_keys(address)).collect();
        Ok(match case.protected.iter().find(|one| !touched.contains(&one.resource)) {
            Some(spared) => Err(format!("the unrelated change spares {}", spared.resource)),
            None => Ok(Original { deployment, changed: Some(changed) }),
        })
    }

    /// `first_step` is the configuration that adds a gate, where the rewrite uses one.
    fn rewrite(
        &mut self,
        original: &Original,
        first_step: Option<&Files>,
        rewrite: &Rewrite,
    ) -> Result<Judged, Unanswered> {
        let mut faults = Vec::new();
        if let Some(files) = first_step {
            faults.extend(self.text_faults(files));
            faults.extend(self.first_apply_and_order(original, files)?);
            faults = faults.into_iter().map(Fault::in_first_step).collect();
        }
        faults.extend(self.text_faults(&rewrite.files));
        faults.extend(self.first_apply_and_order(original, &rewrite.files)?);
        match self.adopt(original, first_step, &rewrite.files)? {
            Ok(adopted) => {
                faults.extend(self.isolation(original, rewrite, &adopted)?);
                faults.extend(self.rename(original, &rewrite.files, &adopted)?);
            }
            Err(fault) => faults.push(fault),
        }
        let claims_isolation = self.mended(rewrite).next().is_some();
        Ok(Judged { is_offered: rewrite.is_for_deferred_read, claims_isolation, faults })
    }

    fn text_faults(&self, files: &Files) -> Vec<Fault> {
        let untidy = files.iter().filter(|(_, text)| self.unformatted.contains(text.as_str()));
        let is_edited = |folder: &&String| below(folder, files) != below(folder, &self.case.files);
        let edited = self.case.read_only.iter().filter(is_edited);
        let untidy = Property::Format.broken_by("fmt would change", untidy.map(|(path, _)| path));
        let has_other_inputs = |folder: &&String| {
            required_inputs(files, folder) != required_inputs(&self.case.files, folder)
        };
        let changed = self.case.fixed_interfaces.iter().filter(has_other_inputs);
        let changed = Property::ReadOnly.broken_by("changes the required inputs of", changed);
        untidy
            .into_iter()
            .chain(Property::ReadOnly.broken_by("edits", edited))
            .chain(changed)
            .collect()
    }

    fn first_apply_and_order(
        &mut self,
        original: &Original,
        files: &Files,
    ) -> Result<Option<Fault>, Unanswered> {
        let kept = match self.applier.first_apply(files)? {
            Ok(applied) => applied.deployment.order(),
            Err(error) => return Ok(Some(Property::FirstApply.fault(error))),
        };
        let lost = &original.deployment.order() - &kept;
        let lost = lost.iter().map(|(later, earlier)| format!("{later} after {earlier}"));
        Ok(Property::Order.broken_by("loses", lost))
    }

    /// Brings the original's deployment to the rewrite. Only a gate's first step may create.
    fn adopt(
        &mut self,
        original: &Original,
        first_step: Option<&Files>,
        files: &Files,
    ) -> Result<Result<Deployment, Fault>, Unanswered> {
        let first_step = first_step.map(|files| ("the first step", files, Some("create")));
        let mut deployment = original.deployment.clone();
        for (name, files, allowed) in first_step.into_iter().chain([("the rewrite", files, None)]) {
            let applied = match self.applier.apply(files, &self.case.initial, &deployment)? {
                Ok(applied) => applied,
                Err(error) => {
                    return Ok(Err(Property::Adoption.fault(format!("{name} fails: {error}"))));
                }
            };
            let changes = applied.changes.iter().filter(|(_, does)| Some(does.as_str()) != allowed);
            let changes = changes.map(|(address, action)| format!("{action} {address}"));
            if let Some(fault) = Property::Adoption.broken_by(&format!("{name} plans to"), changes)
            {
                return Ok(Err(fault));
            }
            deployment = applied.deployment;
        }
        Ok(Ok(deployment))
    }

    /// The unrelated change must spare what the product claims to have mended, and also every
    /// instance that it spared in the original.
    fn isolation(
        &mut self,
        original: &Original,
        rewrite: &Rewrite,
        adopted: &Deployment,
    ) -> Result<Option<Fault>, Unanswered> {
        let mended: Vec<&String> = self.mended(rewrite).map(|one| &one.resource).collect();
        let applied = match self.applier.apply(&rewrite.files, &self.case.changed, adopted)? {
            Ok(applied) => applied,
            Err(error) => {
                // Where a lookup gives a block its keys, no plan can both create and read the file.
                // The original needs `-target` for a new key too.
                let is_excused = original.changed.is_none()
                    && match has_unknown_instances(&error) {
                        true => mended.len() < self.case.protected.len(),
                        false => error.contains("no such file or directory"),
                    };
                let fault = Property::Isolation.fault(format!("the change fails: {error}"));
                return Ok((!is_excused).then_some(fault));
            }
        };
        let was_spared = |address: &str| {
            let is_same = |old: &String| without_first_index(old) == without_first_index(address);
            original.changed.as_ref().is_some_and(|changed| !touched(changed).any(is_same))
                && original.deployment.managed().any(|(old, _)| old == without_keys(address))
        };
        let harmed = touched(&applied)
            .filter(|address| mended.contains(&&without_keys(address)) || was_spared(address));
        Ok(Property::Isolation.broken_by("the change touches", harmed))
    }

    fn rename(
        &mut self,
        original: &Original,
        files: &Files,
        adopted: &Deployment,
    ) -> Result<Option<Fault>, Unanswered> {
        let Some(renamed) = &self.case.renamed else { return Ok(None) };
        let Err(error) = self.applier.apply(files, renamed, adopted)? else { return Ok(None) };
        // The original is asked last, since its answer matters only now.
        let worked = self.applier.apply(&self.case.files, renamed, &original.deployment)?.is_ok();
        Ok(worked.then(|| Property::Rename.fault(error)))
    }

    fn mended<'a>(&self, rewrite: &'a Rewrite) -> impl Iterator<Item = &'a Protected>
    where
        Self: 'a,
    {
        let is_mended = |one: &&Protected| one.behind.iter().all(|b| rewrite.mended.contains(b));
        self.case.protected.iter().filter(is_mended)
    }
}

fn without_rewrite<T>(offer: &Offer<T>) -> Judged {
    let failure = offer.as_ref().err().map(|error| Property::Runs.fault(error.clone()));
    Judged { is_offered: false, claims_isolation: false, faults: failure.into_iter().collect() }
}

/// The instances that existed already and were updated, replaced or destroyed.
fn touched(applied: &Applied) -> impl Iterator<Item = &String> {
    applied.changes.iter().filter(|(_, action)| *action != "create").map(|(address, _)| address)
}

fn has_unknown_instances(error: &str) -> bool {
    error.starts_with("Invalid for_each argument") || error.starts_with("Invalid count argument")
}
