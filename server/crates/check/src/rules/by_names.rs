//! Runs the rules that compare names and paths, and keeps their findings over the edits that touch
//! nothing which they have read.

use std::sync::Arc;

use hcl_deps_semantics::Semantics;
use hcl_deps_semantics::evidence::{Edits, Reads, Terms};
use hcl_deps_semantics::graph::{Delta, ScopeId};
use hcl_deps_semantics::naming::{MadeNames, Mentions, NameIndex, named_creators};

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
        semantics: &Semantics,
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
        let terms = Terms::new(&semantics.graph, ScopeId::ROOT);
        let mut name_index = NameIndex::new(
            semantics,
            earlier.map(|(old, delta, edits)| (&*old.made, delta, edits)),
        );
        let named = named_creators(semantics, &terms, &mentions, &mut name_index);
        let findings = [
            missing_dependency::check(semantics, &terms, &named),
            file_functions::check(semantics, &terms, &named),
            plan_time_api::check(semantics, &terms),
            pauses::check(semantics, &terms),
            replaced_in_use::check(semantics, &terms, &mentions),
        ];
        let findings = findings.concat().into();
        Self {
            reads: Arc::new(terms.take_reads()),
            made: Arc::new(name_index.made),
            findings,
            mentions,
        }
    }
}
