//! Runs the rules that compare names and paths, and keeps their findings over the edits that touch
//! nothing which they have read.

use std::sync::Arc;

use hcl_deps_semantics::evidence::{Edits, Reads, Terms};
use hcl_deps_semantics::graph::{Delta, ScopeId};
use hcl_deps_semantics::naming::{MadeNames, Mentions, Shelves, named_makers};
use hcl_deps_semantics::unit::Unit;

use super::ineffective::{file_functions, pauses, plan_time_api};
use super::{missing_dependency, replaced_in_use};
use crate::Finding;

#[derive(Debug)]
pub(super) struct CheckedNames {
    pub mentions: Mentions,
    made: Arc<MadeNames>,
    /// What the rules have read beside those two.
    reads: Arc<Reads>,
    pub findings: Arc<[Finding]>,
}

impl CheckedNames {
    pub fn new(
        unit: &Unit,
        mentions: Mentions,
        earlier: Option<(&Self, &Delta, &Edits)>,
        keeps_flow: bool,
    ) -> Self {
        if let Some((old, _, edits)) = earlier
            && keeps_flow
            && mentions.are_kept
            && !edits.touch(&old.reads)
            && !old.made.are_touched_by(edits)
        {
            let (made, reads) = (old.made.clone(), old.reads.clone());
            return Self { mentions, made, reads, findings: old.findings.clone() };
        }
        let terms = Terms::new(&unit.graph, ScopeId::ROOT);
        let mut shelves =
            Shelves::new(unit, earlier.map(|(old, delta, edits)| (&*old.made, delta, edits)));
        let named = named_makers(unit, &terms, &mentions, &mut shelves);
        let findings = [
            missing_dependency::check(unit, &terms, &named),
            file_functions::check(unit, &terms, &named),
            plan_time_api::check(unit, &terms),
            pauses::check(unit, &terms),
            replaced_in_use::check(unit, &terms, &mentions),
        ];
        let findings = findings.concat().into();
        Self {
            reads: Arc::new(terms.take_reads()),
            made: Arc::new(shelves.made),
            findings,
            mentions,
        }
    }
}
