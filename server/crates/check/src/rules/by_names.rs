//! Runs the rules that compare names and paths, and keeps their findings over the edits that touch
//! nothing which they have read.

use std::sync::Arc;

use hcl_deps_semantics::Semantics;
use hcl_deps_semantics::evidence::{Edits, Reads, Terms};
use hcl_deps_semantics::graph::ScopeId;
use hcl_deps_semantics::naming::{Mentions, NameCache, NameIndex, named_creators};

use super::ineffective::{file_functions, pauses, plan_time_api};
use super::{lost_with_parent, missing_dependency, replaced_in_use};
use crate::Finding;

#[derive(Debug)]
pub(super) struct CheckedNames {
    pub mentions: Mentions,
    cache: Arc<NameCache>,
    /// What the rules have read beside those two.
    reads: Arc<Reads>,
    pub findings: Arc<[Finding]>,
}

impl CheckedNames {
    pub fn new(
        semantics: &Semantics,
        mentions: Mentions,
        earlier: Option<(&Self, &Edits)>,
        keeps_flow: bool,
    ) -> Self {
        if let Some((old, edits)) = earlier
            && keeps_flow
            && mentions.are_kept
            && !edits.touch(&old.reads)
            && !old.cache.is_touched_by(edits)
        {
            let (cache, reads) = (old.cache.clone(), old.reads.clone());
            return Self { mentions, cache, reads, findings: old.findings.clone() };
        }
        let terms = Terms::new(&semantics.graph, ScopeId::ROOT);
        let kept = earlier.map(|(old, edits)| (&*old.cache, edits));
        let mut name_index = NameIndex::new(semantics, &mentions, kept);
        let named = named_creators(semantics, &terms, &mentions, &mut name_index);
        let findings = [
            missing_dependency::check(semantics, &terms, &named),
            file_functions::check(semantics, &terms, &named),
            plan_time_api::check(semantics, &terms),
            pauses::check(semantics, &terms),
            replaced_in_use::check(semantics, &terms, &mentions),
            lost_with_parent::check(semantics, &terms, &mentions, &named),
        ];
        let (cache, reads) = (name_index.cache.into(), terms.take_reads().into());
        Self { mentions, cache, reads, findings: findings.concat().into() }
    }
}
