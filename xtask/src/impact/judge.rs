//! Holds the claims of `impact` about one change against its real plan.

use std::collections::BTreeMap;
use std::fmt;

use super::case::Case;
use super::plan::{EnginePlan, HARMS};
use super::product::{Claim, Claims};

pub struct Verdict {
    pub remarks: Vec<Remark>,
    /// What was compared, so that agreement on nothing cannot pass for exactness.
    pub facts: Vec<String>,
}

/// A difference between the claims and the plan.
pub struct Remark {
    pub is_fault: bool,
    /// What remarks are counted by.
    pub kind: String,
    detail: String,
}

pub fn verdict(case: &Case, plan: &EnginePlan, claims: &Claims) -> Verdict {
    let mut verdict = Verdict { remarks: Vec::new(), facts: Vec::new() };
    let has_all_values = case.withheld.is_empty();
    if !has_all_values {
        verdict.facts.push("changes with values withheld".to_owned());
    }
    let (claims, needs_plan) = match claims {
        Ok(claims) => claims,
        Err(error) => {
            verdict.remark(true, "no answer", error);
            return verdict;
        }
    };
    let edited = case.edited_files();
    for claim in claims {
        if !claim.related.first().is_some_and(|first| edited.contains(first.file.as_str())) {
            verdict.remark(true, "a chain that starts in no edited file", &describe(claim));
        }
    }
    if !needs_plan && !matches!(plan, EnginePlan::Succeeds(counts) if counts.is_empty()) {
        verdict.remark(true, "a false all-clear", "the root is not said to need a plan");
    }
    let foresees_failure = claims.iter().any(|claim| claim.list == "fails");
    match plan {
        EnginePlan::Succeeds(counts) => {
            if counts.is_empty() {
                verdict.facts.push("empty plans".to_owned());
            }
            verdict.find_missed(counts, claims, has_all_values);
            claims.iter().for_each(|claim| verdict.check(claim, counts, has_all_values));
        }
        EnginePlan::Fails(error) => {
            verdict.facts.push("plans that fail".to_owned());
            if !foresees_failure {
                verdict.remark(true, "missed: fails", error);
            }
        }
        EnginePlan::Rejected(error) => {
            verdict.facts.push("plans with another error".to_owned());
            if !foresees_failure {
                verdict.remark(false, "not listed: another error", error);
            }
        }
    }
    verdict
}

type Counts = BTreeMap<(&'static str, String), usize>;

impl Verdict {
    pub fn has_fault(&self) -> bool {
        self.remarks.iter().any(|remark| remark.is_fault)
    }

    fn remark(&mut self, is_fault: bool, kind: &str, detail: &str) {
        self.remarks.push(Remark { is_fault, kind: kind.to_owned(), detail: detail.to_owned() });
    }

    fn find_missed(&mut self, counts: &Counts, claims: &[Claim], has_all_values: bool) {
        for (list, address) in counts.keys() {
            let claim =
                claims.iter().find(|claim| claim.list == *list && claim.address == *address);
            let is_owed = HARMS.contains(list) && (has_all_values || *list != "deferred");
            match claim {
                Some(claim) if claim.certain => self.facts.push(format!("{list}, as \"will\"")),
                Some(_) => self.facts.push(format!("{list}, as \"may\"")),
                None if is_owed => self.remark(true, &format!("missed: {list}"), address),
                None => self.remark(false, &format!("not listed: {list}"), address),
            }
        }
    }

    fn check(&mut self, claim: &Claim, counts: &Counts, has_all_values: bool) {
        let list = claim.list;
        match (counts.get(&(list, claim.address.clone())), claim.certain) {
            (None, true) => self.remark(true, &format!("false \"will\": {list}"), &describe(claim)),
            (Some(&planned), true) => {
                if let Some(claimed) = claim.instances.filter(|&claimed| claimed != planned) {
                    let detail = format!("{claimed} for {planned} of {}", describe(claim));
                    self.remark(true, &format!("wrong number of instances: {list}"), &detail);
                }
            }
            (None, false) if has_all_values && (list == "fails" || HARMS.contains(&list)) => {
                // What a lookup finds is in no file, so some doubt behind one cannot be helped.
                let mut parts = claim.related.iter().flat_map(|stage| stage.address.split('.'));
                let is_behind_lookup = parts.any(|part| part == "data");
                let place = if is_behind_lookup { ", behind a lookup" } else { "" };
                self.remark(false, &format!("extra \"may\": {list}{place}"), &describe(claim));
            }
            (_, false) => {}
        }
    }
}

fn describe(claim: &Claim) -> String {
    let stages = claim.related.iter().map(|stage| format!("{}: {}", stage.file, stage.message));
    format!("{} [{}]", claim.address, stages.collect::<Vec<_>>().join(" > "))
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}: {}", if self.is_fault { "FAULT " } else { "" }, self.kind, self.detail)
    }
}
