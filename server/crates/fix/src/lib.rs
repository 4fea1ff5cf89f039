//! Fixes. A rule's fixer proposes edits; `verify` analyses their result before anyone sees them.

mod batch;
mod bulk;
mod comparison;
mod edit;
mod form;
mod ineffective_depends_on;
mod interfaces;
mod listing;
mod lost_with_parent;
mod mending;
mod missing_dependency;
mod ordering;
pub mod refactor;
mod remedies;
mod rewrite;
mod scoping;
mod verify;
mod whole_module;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use hcl_deps_check::{Analysis, Finding, Root};
use hcl_deps_config::Code;
use hcl_deps_config::project::Project;
use hcl_deps_semantics::graph::{Graph, NodeId};

pub use bulk::{
    Applied, FixRun, Refused, Selection, fix_all, fix_all_where, is_fixed_only_by_name,
};
use edit::Draft;
pub use edit::{changed_files, changes, line_diff, line_edits};
pub use form::Form;
pub use listing::list;
pub use remedies::{Remedies, cost, drafts, from_draft, has_safe_fix, remedies};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Safety {
    /// No plan changes.
    Safe,
    /// Behaviour changes as the fix's effects say.
    Unsafe,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    /// Says what will happen, and to how many files if they are several.
    pub title: String,
    pub safety: Safety,
    /// `None` for the fixes of the ordering rules.
    pub form: Option<Form>,
    /// What the user vouches for by choosing it, as a sentence. `None` for a proven fix.
    pub assumes: Option<String>,
    /// What the files show and a rewrite rests on, a sentence each.
    pub relies_on: Vec<String>,
    /// The harm that it leaves, as a sentence.
    pub leaves: Option<String>,
    /// What changes in behaviour, a sentence each.
    pub effects: Vec<String>,
    pub files: Vec<FileEdit>,
}

impl Fix {
    pub fn is_proven(&self) -> bool {
        self.assumes.is_none()
    }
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

/// Returns early with a formatted `Refusal`.
macro_rules! refuse {
    ($($reason:tt)*) => {
        return Err($crate::Refusal(format!($($reason)*)))
    };
}
use refuse;

/// Edits and checks that need the analysis of the drafted edits. They may add to the fix's words.
type Finish<'a> = Box<dyn Fn(&mut Analysis, &mut Fix) -> Result<(), Refusal> + 'a>;

/// One way to fix a finding, not yet verified.
struct Proposal<'a> {
    /// Still without its edits.
    fix: Fix,
    draft: Result<Draft<'a>, Refusal>,
    /// Rules whose new findings are an expected result.
    tolerates: Vec<Code>,
    finish: Option<Finish<'a>>,
    /// It is offered only if the proposal before it is not.
    is_fallback: bool,
}

impl<'a> Proposal<'a> {
    fn new(title: impl Into<String>, safety: Safety, draft: Result<Draft<'a>, Refusal>) -> Self {
        let (form, assumes, relies_on, leaves, effects, files) = Default::default();
        let fix =
            Fix { title: title.into(), safety, form, assumes, relies_on, leaves, effects, files };
        let draft = draft.and_then(Draft::checked);
        Self { fix, draft, tolerates: Vec::new(), finish: None, is_fallback: false }
    }
}

/// The block that a finding is about, as its root sees it.
#[derive(Clone, Copy)]
struct Subject<'a> {
    project: &'a Project,
    root: &'a Root,
    graph: &'a Graph,
    block: NodeId,
}

/// Whether the fixes of a rule are the rewrites, which have a form and are never safe.
fn is_rewritten(code: Code) -> bool {
    matches!(code, Code::DeferredRead | Code::LookupOfManagedResource)
}

/// Whether a finding is mended by a rewrite, which may change the interface of a module.
pub fn needs_rewrite(finding: &Finding) -> bool {
    finding.retold || is_rewritten(finding.code)
}

/// Whether a finding is of a kind that has fixes, which may still be refused.
pub fn has_fixes(finding: &Finding) -> bool {
    use Code::{DestroyBeforeUpdate, OrderLostThroughEmptyBlock, RedundantDependsOn};
    needs_rewrite(finding)
        || finding.awaited.is_some()
        || finding.mending.is_some()
        || matches!(
            finding.code,
            OrderLostThroughEmptyBlock | RedundantDependsOn | DestroyBeforeUpdate
        )
}

/// The `deferred-read` that a finding retells, and any other finding itself.
fn cause_of<'a>(analysis: &'a Analysis, finding: &'a Finding) -> &'a Finding {
    let root = analysis.root(&finding.root).filter(|_| finding.retold);
    let mut others = root.into_iter().flat_map(|root| root.findings.iter());
    others.find(|one| one.code == Code::DeferredRead && one.at == finding.at).unwrap_or(finding)
}

/// Best first.
fn proposals<'a>(analysis: &'a Analysis, finding: &Finding) -> Vec<Proposal<'a>> {
    let Some((root, node)) = analysis.root(&finding.root).zip(finding.node) else {
        return Vec::new();
    };
    let subject = Subject { project: &analysis.project, root, graph: &root.graph, block: node };
    match finding.code {
        Code::DeferredRead => rewrite::for_deferred_read(analysis, root, node),
        Code::LookupOfManagedResource => rewrite::for_lookup(analysis, root, node),
        Code::RedundantDependsOn => {
            Vec::from_iter(ordering::remove_redundant_entry(subject, finding))
        }
        Code::OrderLostThroughEmptyBlock => Vec::from_iter(ordering::add_lost_entries(subject)),
        Code::DestroyBeforeUpdate if root.create_first.of(node).is_none() => {
            vec![ordering::add_create_before_destroy(subject)]
        }
        Code::MissingDependency if let Some(awaited) = &finding.awaited => {
            missing_dependency::add_order(subject, awaited)
        }
        Code::LostWithParent if let Some(awaited) = &finding.awaited => {
            vec![lost_with_parent::proposal(subject, awaited)]
        }
        Code::IneffectiveDependsOn if let Some(awaited) = &finding.awaited => {
            vec![ineffective_depends_on::proposal(subject, awaited)]
        }
        _ if let Some(it) = &finding.mending => {
            Vec::from_iter(mending::proposal(&analysis.project, finding, it))
        }
        _ => Vec::new(),
    }
}
