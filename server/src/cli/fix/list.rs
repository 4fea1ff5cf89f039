//! `fix --list`: every remedy on offer, with the command that applies it.

use std::io::{self, Write};

use hcl_deps_check::{Analysis, Finding, grouped};
use hcl_deps_config::project::Project;
use hcl_deps_fix::{Fix, Form, Refusal, Remedies};
use hcl_deps_semantics::wording::counted;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::Args;
use super::apply::not_on_offer;
use super::entries::{finding_entry, with_fix, with_reason};
use super::selection::Wanted;
use crate::cli::fix_command::{FixCommand, caveats, choice_number};
use crate::cli::gathering::{gathered, other_places};
use crate::cli::output::{BOLD, DIM, HINT, Output, WARNING, clean, style_of};
use crate::cli::paths::Paths;
use crate::refusals::why_none_is_proven;

pub(super) struct List<'a> {
    project: &'a Project,
    paths: &'a Paths,
    form: Option<Form>,
    findings: Vec<Finding>,
    /// One for each finding.
    remedies: Vec<Remedies>,
}

const DRAFTS: &str = "remedies that are not verified yet; --verify does that";

type Entry<'a> = (&'a Finding, &'a Remedies);

impl<'a> List<'a> {
    pub fn new(analysis: &'a Analysis, wanted: &Wanted, args: &Args, paths: &'a Paths) -> Self {
        let (findings, remedies) = wanted.remedies(analysis).into_iter().unzip();
        Self { project: &analysis.project, paths, form: args.form, findings, remedies }
    }

    /// Those of the form that was asked for, each with its index among all.
    fn shown<'r>(&self, remedies: &'r Remedies) -> Vec<(usize, &'r Fix)> {
        let is_asked = |(_, fix): &(usize, &Fix)| self.form.is_none() || fix.form == self.form;
        remedies.fixes.iter().enumerate().filter(is_asked).collect()
    }

    /// Why nothing is shown.
    fn refusal(&self, remedies: &Remedies) -> Option<Refusal> {
        match self.form {
            _ if remedies.are_drafts && remedies.fixes.is_empty() => None,
            Some(form) => self.shown(remedies).is_empty().then(|| not_on_offer(remedies, form, 1)),
            None => remedies.refusal().cloned(),
        }
    }

    pub fn json(&self) -> Value {
        let (mut offered, mut refused, mut put_off) = (Vec::new(), Vec::new(), Vec::new());
        for (finding, remedies) in self.findings.iter().zip(&self.remedies) {
            let entry = || finding_entry(self.paths, self.project, finding);
            for (index, fix) in self.shown(remedies) {
                let mut entry = with_fix(entry(), fix);
                entry["choice"] = choice_number(&remedies.fixes, index).into();
                entry["verified"] = (!remedies.are_drafts).into();
                offered.push(entry);
            }
            put_off.extend((remedies.are_drafts && remedies.fixes.is_empty()).then(entry));
            refused.extend(self.refusal(remedies).map(|reason| with_reason(entry(), &reason.0)));
        }
        json!({"remedies": offered, "refused": refused, "not_drafted": put_off})
    }

    pub fn text(&self, out: &mut Output, command: &FixCommand) -> io::Result<()> {
        let places = self.by_place();
        let mut patterns = gathered(places.iter().copied(), |&(finding, remedies)| {
            let words = remedies.fixes.iter().map(|fix| (&fix.title, &fix.assumes, &fix.leaves));
            let words = (remedies.are_drafts, Vec::from_iter(words));
            (finding.code, &finding.address, words, why_none_is_proven(remedies, Form::as_str))
        });
        // The worst come last, where a terminal leaves them in sight.
        patterns.sort_by_key(|copies| copies[0].0.severity);
        for copies in &patterns {
            self.write_heading(out, copies)?;
            self.write_remedies(out, copies[0], command)?;
            writeln!(out)?;
        }
        writeln!(out, "{}", self.summary(&places))
    }

    /// One finding for all the roots, calls and rules that tell of one place: one with remedies, if
    /// there is such a one.
    fn by_place(&self) -> Vec<Entry<'_>> {
        let pointers = self.findings.iter().map(std::ptr::from_ref);
        let remedies_of = FxHashMap::from_iter(pointers.zip(&self.remedies));
        let groups = grouped(self.project, &self.findings).into_iter().filter_map(|group| {
            let entries = group.into_iter().map(|f| (f, remedies_of[&std::ptr::from_ref(f)]));
            entries.min_by_key(|(_, remedies)| self.shown(remedies).is_empty())
        });
        groups.collect()
    }

    fn write_heading(&self, out: &mut Output, copies: &[Entry]) -> io::Result<()> {
        let place = |(finding, _): &Entry| self.paths.line(self.project, finding.at);
        let finding = copies[0].0;
        let (style, bold) = (out.style(style_of(finding.severity)), out.style(BOLD));
        let (severity, code) = (finding.severity.as_str(), finding.code);
        let subject = format!("{}: {}", place(&copies[0]), finding.address);
        writeln!(out, "{style}{severity}[{code}]{style:#} {bold}{}{bold:#}", clean(&subject))?;
        let others = other_places(copies[1..].iter().map(place).collect());
        others.iter().try_for_each(|note| writeln!(out, "  {}", clean(note)))
    }

    fn write_remedies(
        &self,
        out: &mut Output,
        entry: Entry,
        command: &FixCommand,
    ) -> io::Result<()> {
        let (finding, remedies) = entry;
        let (place, shown) = (self.paths.line(self.project, finding.at), self.shown(remedies));
        let (dim, left) = (out.style(DIM), out.style(WARNING));
        for &(index, fix) in &shown {
            let (style, kind) = match (remedies.are_drafts, fix.is_proven()) {
                (true, _) => (BOLD, "draft"),
                (_, true) => (HINT, "proven"),
                _ => (BOLD, "choice"),
            };
            let style = out.style(style);
            writeln!(out, "  {style}{kind}{style:#}: {}", clean(&fix.title))?;
            caveats(fix).try_for_each(|line| writeln!(out, "    {}", clean(&line)))?;
            if remedies.are_drafts {
                continue;
            }
            for ground in fix.relies_on.iter().filter(|_| fix.is_proven()) {
                writeln!(out, "    because: {}", clean(ground))?;
            }
            let command = command.applying(finding, &place, &remedies.fixes, index);
            writeln!(out, "    {dim}${dim:#} {}", clean(&command))?;
        }
        if remedies.are_drafts {
            writeln!(out, "  to verify: {}", clean(&command.listing(Some(&place))))?;
        }
        let reasons = match self.form {
            Some(_) => Vec::from_iter(self.refusal(remedies).map(|Refusal(reason)| reason)),
            None => why_none_is_proven(remedies, Form::as_str),
        };
        if !reasons.is_empty() {
            let heading = if shown.is_empty() { "no remedy" } else { "not on offer" };
            writeln!(out, "  {left}{heading}{left:#}:")?;
        }
        reasons.iter().try_for_each(|reason| writeln!(out, "    {}", clean(reason)))
    }

    fn summary(&self, places: &[Entry]) -> String {
        if places.is_empty() {
            return "No finding has a remedy.".to_owned();
        }
        let mut counts = [(0, "a proven fix"), (0, "only choices"), (0, "no remedy"), (0, DRAFTS)];
        for (_, remedies) in places {
            let best = self.shown(remedies).first().map(|(_, fix)| fix.is_proven());
            let kind = best.map_or(2, |is_proven| usize::from(!is_proven));
            counts[if remedies.are_drafts { 3 } else { kind }].0 += 1;
        }
        let parts = counts.iter().filter(|(count, _)| *count > 0);
        let parts = Vec::from_iter(parts.map(|(count, what)| format!("{count} with {what}")));
        format!("{}: {}.", counted(places.len(), "finding"), parts.join(", "))
    }
}
