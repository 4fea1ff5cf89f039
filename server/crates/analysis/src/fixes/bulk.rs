//! Applies the best fix of every finding in memory, until none is left.

use std::path::Path;
use std::sync::Arc;

use hcl_deps_syntax::FileId;
use rustc_hash::FxHashSet;

use super::{Fix, Refusal, Safety, first_sound, proposals};
use crate::{Analysis, Code, Finding, Project};

#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub unsafe_fixes: bool,
    /// Empty for every rule but those that must be asked for by name.
    pub rules: Vec<Code>,
    /// Only findings in this file.
    pub file: Option<FileId>,
}

#[derive(Debug)]
pub struct Outcome {
    /// Of the texts after all fixes.
    pub analysis: Analysis,
    /// In the order of application. Each fix's edits refer to the text that the one before left.
    pub applied: Vec<Applied>,
    /// These findings and the withheld ones are of `analysis`.
    pub refused: Vec<Refused>,
    /// Findings with an unsafe fix that the selection does not allow.
    pub withheld: Vec<Finding>,
}

#[derive(Debug)]
pub struct Applied {
    pub finding: Finding,
    /// Where the finding was just before this fix. Lines count from 1.
    pub path: Arc<Path>,
    pub line: usize,
    pub fix: Fix,
}

#[derive(Debug)]
pub struct Refused {
    pub finding: Finding,
    pub reason: Refusal,
}

impl Selection {
    fn includes(&self, finding: &Finding) -> bool {
        let by_rule = match self.rules.as_slice() {
            // Adding create_before_destroy is no change to make in bulk.
            [] => finding.code != Code::DestroyBeforeUpdate,
            rules => rules.contains(&finding.code),
        };
        by_rule && self.file.is_none_or(|file| file == finding.at.file)
    }
}

pub fn fix_all(analysis: &Analysis, selection: &Selection) -> Outcome {
    fix_all_where(analysis, selection, &|_, _| true)
}

type Filter<'a> = &'a dyn Fn(&Project, &Finding) -> bool;

/// Leaves alone the findings that are not wanted, such as those in excluded files.
pub fn fix_all_where(analysis: &Analysis, selection: &Selection, is_wanted: Filter) -> Outcome {
    let mut outcome = Outcome {
        analysis: analysis.clone(),
        applied: Vec::new(),
        refused: Vec::new(),
        withheld: Vec::new(),
    };
    // One fix can clear the way for another, so only a pass that changes nothing is the last.
    while outcome.pass(selection, is_wanted) {}
    outcome
}

impl Outcome {
    /// Tries each finding once; true if any was fixed.
    fn pass(&mut self, selection: &Selection, is_wanted: Filter) -> bool {
        (self.refused, self.withheld) = Default::default();
        let earlier = self.applied.len();
        let mut tried = FxHashSet::default();
        let mut pending = self.pending(selection, is_wanted);
        while let Some(finding) = pending.pop() {
            if tried.insert(self.identity(&finding)) && self.attempt(finding, selection) {
                pending = self.pending(selection, is_wanted);
            }
        }
        self.applied.len() > earlier
    }

    /// Last first. A `depends_on` goes before the lookups that its rewrite may delete.
    fn pending(&self, selection: &Selection, is_wanted: Filter) -> Vec<Finding> {
        let mut findings = self.analysis.findings();
        findings.retain(|finding| {
            selection.includes(finding) && is_wanted(&self.analysis.project, finding)
        });
        findings.sort_by_key(|finding| finding.code == Code::LookupOfManagedResource);
        findings.reverse();
        findings
    }

    /// The same for one piece of source in every root and call, wherever edits move it.
    fn identity(&self, finding: &Finding) -> (Code, Arc<Path>, String, String) {
        let file = self.analysis.project.file(finding.at.file);
        let node = self.analysis.root(&finding.root).zip(finding.node);
        let block = node.map(|(root, node)| root.graph.item(node).key.to_string());
        let text = file.slice(file.span(finding.at)).to_owned();
        (finding.code, file.real_path.clone(), block.unwrap_or_default(), text)
    }

    fn attempt(&mut self, finding: Finding, selection: &Selection) -> bool {
        let mut proposals = proposals(&self.analysis, &finding);
        proposals.retain(|proposal| !proposal.by_hand_only);
        let Some(best) = proposals.first() else { return false };
        // That rule is only ever selected by name, which is consent enough.
        let is_allowed = selection.unsafe_fixes || finding.code == Code::DestroyBeforeUpdate;
        if best.safety == Safety::Unsafe && !is_allowed {
            self.withheld.extend(best.draft.is_ok().then_some(finding));
            return false;
        }
        match first_sound(&self.analysis, &finding, proposals.into_iter()) {
            Ok((fix, after)) => {
                let file = self.analysis.project.file(finding.at.file);
                let (path, line) =
                    (file.path.clone(), file.line_of(file.span(finding.at).start) + 1);
                self.applied.push(Applied { finding, path, line, fix });
                self.analysis = after;
                true
            }
            Err(reason) => {
                self.refused.push(Refused { finding, reason });
                false
            }
        }
    }
}
