//! Fixes. A rule's fixer proposes edits; `verify` analyses their result before anyone sees them.

mod batch;
mod bulk;
mod comparison;
mod edit;
mod of_order_rules;
mod rewrite;
mod verify;
mod whole_module;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

pub use bulk::{Applied, Outcome, Refused, Selection, fix_all, fix_all_where};
use edit::Draft;
pub use edit::{changed_files, changes, line_diff};

use crate::evidence::Unpaired;
use crate::{Analysis, Code, Finding};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Safety {
    /// No plan changes.
    Safe,
    /// Behaviour changes as the fix's effects say.
    Unsafe,
}

/// A fix that could be built, or the reason why not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Offer {
    pub title: String,
    pub safety: Safety,
    pub refusal: Option<String>,
    /// What to pass to `build`.
    pub choice: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    pub safety: Safety,
    /// What changes in behaviour, a sentence each.
    pub effects: Vec<String>,
    pub files: Vec<FileEdit>,
}

/// A fix edits files that exist and creates none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileEdit {
    /// With symlinks resolved.
    pub path: Arc<Path>,
    /// Sorted, and without overlaps.
    pub edits: Vec<TextEdit>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextEdit {
    /// Bytes of the text without its byte order mark.
    pub range: Range<usize>,
    pub text: String,
}

/// Why there is no fix: a clause in lower case.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub String);

impl From<Unpaired> for Refusal {
    fn from(Unpaired(reason): Unpaired) -> Self {
        Self(reason)
    }
}

/// Returns early with a formatted `Refusal`.
macro_rules! refuse {
    ($($reason:tt)*) => {
        return Err($crate::fixes::Refusal(format!($($reason)*)))
    };
}
use refuse;

/// Further edits, and their effects, that depend on an analysis of the edits so far.
type Finish<'a> =
    Box<dyn for<'b> Fn(&'b Analysis, &mut Vec<String>) -> Result<Draft<'b>, Refusal> + 'a>;

/// One way to fix a finding, not yet verified.
struct Proposal<'a> {
    title: String,
    safety: Safety,
    draft: Result<Draft<'a>, Refusal>,
    effects: Vec<String>,
    /// Rules whose new findings are an expected result.
    tolerates: &'static [Code],
    /// It needs a person's judgement, so `fix_all` never picks it.
    by_hand_only: bool,
    /// If verification rejects it, the next proposal is built in its place.
    falls_back: bool,
    /// Each step is repeated until it has no more edits.
    finish: Vec<Finish<'a>>,
}

impl<'a> Proposal<'a> {
    fn new(title: impl Into<String>, safety: Safety, draft: Result<Draft<'a>, Refusal>) -> Self {
        Self {
            title: title.into(),
            safety,
            draft: draft.and_then(Draft::checked),
            effects: Vec::new(),
            tolerates: &[],
            by_hand_only: false,
            falls_back: false,
            finish: Vec::new(),
        }
    }
}

/// The fixes for a finding, best first. Analyses nothing again, so `build` may still refuse.
pub fn offers(analysis: &Analysis, finding: &Finding) -> Vec<Offer> {
    let offer = |(choice, proposal): (usize, Proposal)| Offer {
        title: proposal.title,
        safety: proposal.safety,
        refusal: proposal.draft.err().map(|refusal| refusal.0),
        choice,
    };
    proposals(analysis, finding).into_iter().enumerate().map(offer).collect()
}

/// Computes the edits of an offer, and verifies them by analysing their result.
pub fn build(analysis: &Analysis, finding: &Finding, choice: usize) -> Result<Fix, Refusal> {
    let proposals = proposals(analysis, finding).into_iter().skip(choice);
    verify::first_sound(analysis, finding, proposals).map(|(mut fixes, _)| fixes.remove(0))
}

fn proposals<'a>(analysis: &'a Analysis, finding: &Finding) -> Vec<Proposal<'a>> {
    let Some((root, node)) = analysis.root(&finding.root).zip(finding.node) else {
        return Vec::new();
    };
    let project = &analysis.project;
    match finding.code {
        Code::DeferredRead => rewrite::of_depends_on(analysis, root, node),
        Code::LookupOfManagedResource => rewrite::of_lookup(analysis, root, node),
        Code::RedundantDependsOn => {
            Vec::from_iter(of_order_rules::remove_redundant_entry(project, root, node, finding))
        }
        Code::OrderLostThroughEmptyBlock => {
            Vec::from_iter(of_order_rules::add_lost_entries(project, root, node))
        }
        Code::DestroyBeforeUpdate => {
            vec![of_order_rules::add_create_before_destroy(project, root, node)]
        }
        _ => Vec::new(),
    }
}
