//! Collects fixes that give the same files together as they would one after the other.
//!
//! Those are safe fixes of different blocks, unless one may mend the finding of another: an entry
//! that is added to a `depends_on` also orders everything that follows that block.

use std::path::Path;
use std::sync::Arc;

use hcl_deps_check::{Analysis, Finding};
use hcl_deps_config::Code;
use hcl_deps_semantics::graph::NodeId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::verify::{Verified, carry_out, first_accepted};
use super::{Fix, Proposal, Safety};

/// A finding's piece of source: the same in every root and call, wherever edits move it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Identity {
    code: Code,
    /// The real path of the file, and the block's key.
    block: (Arc<Path>, String),
    text: String,
}

impl Identity {
    pub fn of(analysis: &Analysis, finding: &Finding) -> Self {
        let node = analysis.root(&finding.root).zip(finding.node);
        let key = node.map(|(root, node)| root.graph.item(node).key.to_string());
        let path = analysis.project.file(finding.at.file).real_path.clone();
        let text = analysis.project.text(finding.at).to_owned();
        Self { code: finding.code, block: (path, key.unwrap_or_default()), text }
    }
}

pub(super) enum Admission {
    Free,
    /// The batch edits the finding's block, so its fix waits for a later batch.
    SameBlock,
    /// The batch may mend the finding, and so ends before it.
    Affected,
}

type Member<'a> = (&'a Identity, &'a Finding);

pub(super) struct Batch<'a> {
    analysis: &'a Analysis,
    members: Vec<Member<'a>>,
    /// One for each safe fix, or all those of a single unsafe fix.
    proposals: Vec<Proposal<'a>>,
    /// The identity of the member that edits each block.
    blocks: FxHashMap<&'a (Arc<Path>, String), &'a Identity>,
    /// The nodes, each with its root, that follow a block whose lost order is to be given back.
    reordered: FxHashSet<(&'a Path, NodeId)>,
}

impl<'a> Batch<'a> {
    pub fn new(analysis: &'a Analysis) -> Self {
        let (members, proposals, blocks, reordered) = Default::default();
        Self { analysis, members, proposals, blocks, reordered }
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    /// Must see every finding in turn, to learn of each call and root in which a block is edited.
    pub fn admission(&mut self, identity: &Identity, finding: &'a Finding) -> Admission {
        let is_reordered = |node| self.reordered.contains(&(&*finding.root, node));
        let editor = self.blocks.get(&identity.block);
        if finding.code == Code::OrderLostThroughEmptyBlock
            && editor != Some(&identity)
            && finding.node.is_some_and(is_reordered)
        {
            return Admission::Affected;
        }
        if editor.is_none() {
            return Admission::Free;
        }
        self.note_followers(finding);
        Admission::SameBlock
    }

    fn note_followers(&mut self, finding: &'a Finding) {
        let Some(root) = self.analysis.root(&finding.root) else { return };
        let adds_order = finding.code == Code::OrderLostThroughEmptyBlock;
        let mut pending = Vec::from_iter(finding.node.filter(|_| adds_order));
        while let Some(node) = pending.pop() {
            let followers = root.graph.dependents(node).iter().map(|edge| edge.node);
            pending.extend(followers.filter(|&next| self.reordered.insert((&finding.root, next))));
        }
    }

    /// Takes the fix if it fits, as the first always does. False if no other may follow.
    pub fn add(
        &mut self,
        identity: &'a Identity,
        finding: &'a Finding,
        proposals: Vec<Proposal<'a>>,
    ) -> bool {
        let is_safe = proposals[0].fix.safety == Safety::Safe;
        let fits = |first: &Proposal| is_safe && first.tolerates == proposals[0].tolerates;
        if !self.proposals.first().is_none_or(fits) {
            return false;
        }
        self.proposals.extend(proposals.into_iter().take(if is_safe { 1 } else { usize::MAX }));
        self.members.push((identity, finding));
        self.blocks.insert(&identity.block, identity);
        self.note_followers(finding);
        is_safe
    }

    /// The members, and a fix for each unless verification fails. `None` for an empty batch.
    pub fn carry_out(
        self,
        accepts: impl Fn(&Finding, &Fix) -> bool,
    ) -> Option<(Vec<Member<'a>>, Verified)> {
        let findings: Vec<&Finding> = self.members.iter().map(|member| member.1).collect();
        let result = match findings[..] {
            [] => return None,
            [only] => first_accepted(self.analysis, only, self.proposals, |fix| accepts(only, fix)),
            _ => carry_out(self.analysis, &findings, self.proposals),
        };
        Some((self.members, result))
    }
}
