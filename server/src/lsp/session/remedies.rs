//! The verified remedies of the latest snapshot. Editors ask for code actions on every cursor move,
//! so each finding is verified once, and the disk is searched for other callers once for all the
//! snapshots that differ only in text.

use std::sync::{Arc, LazyLock, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

use hcl_deps_check::{Analysis, Finding};
use hcl_deps_fix::{Fix, Refusal, Remedies};
use rayon::{ThreadPool, ThreadPoolBuilder};
use rustc_hash::FxHashMap;

use super::code_action_data::Digest;
use crate::lsp::state::snapshot::Snapshot;
use crate::workspace::{STACK_SIZE, WithCallers};

/// Apart from the global pool, so that the analysis after a keystroke never queues behind a fix.
static POOL: LazyLock<Option<ThreadPool>> =
    LazyLock::new(|| ThreadPoolBuilder::new().stack_size(STACK_SIZE).build().ok());

/// The most that a menu spends on verifying the remedies of one finding.
const MENU_NODES: usize = 1500;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Search {
    /// Enough for a menu.
    Cached,
    /// For an edit, since the other callers lie in folders that are not watched.
    Afresh,
}

#[derive(Default)]
pub struct RemedyCache {
    /// For the fixes that need no other callers.
    of_own: Mutex<Arc<Verified>>,
    /// Held during a search, so that requests that come together share one.
    of_rewrites: Mutex<Option<(Arc<WithCallers>, Arc<Verified>)>>,
}

#[derive(Default)]
struct Verified {
    analysis: Weak<()>,
    by_finding: Mutex<FxHashMap<Digest, Arc<OnceLock<Arc<Remedies>>>>>,
}

impl RemedyCache {
    /// A finding in a large root gets drafts, so that the menu opens at once, if the client can ask for
    /// an edit later.
    pub fn of(&self, snapshot: &Arc<Snapshot>, finding: &Finding, search: Search) -> Arc<Remedies> {
        let may_draft = snapshot.abilities.resolves_edits;
        self.in_analysis(snapshot, finding, search, |analysis, verified| {
            let is_costly = may_draft && hcl_deps_fix::cost(analysis, finding) > MENU_NODES;
            let find = if is_costly { hcl_deps_fix::drafts } else { hcl_deps_fix::remedies };
            verified.get_or(finding, || find(analysis, finding))
        })
    }

    pub fn verify_draft(
        &self,
        snapshot: &Arc<Snapshot>,
        finding: &Finding,
        title: &str,
    ) -> Option<Result<Fix, Refusal>> {
        self.in_analysis(snapshot, finding, Search::Cached, |analysis, _| {
            in_pool(|| hcl_deps_fix::from_draft(analysis, finding, title))
        })
    }

    /// For a refactoring, which has to know every user of a name.
    pub fn with_all_callers<T: Send>(
        &self,
        snapshot: &Arc<Snapshot>,
        search: Search,
        work: impl FnOnce(&Analysis) -> T + Send,
    ) -> T {
        let (callers, _) = self.with_callers(snapshot, search);
        in_pool(|| work(&callers.analysis))
    }

    /// Gives `work` the analysis that a finding's fixes need.
    fn in_analysis<T>(
        &self,
        snapshot: &Arc<Snapshot>,
        finding: &Finding,
        search: Search,
        work: impl FnOnce(&Analysis, &Verified) -> T,
    ) -> T {
        if !hcl_deps_fix::needs_rewrite(finding) {
            return work(&snapshot.analysis, &self.own(snapshot));
        }
        let (callers, verified) = self.with_callers(snapshot, search);
        work(&callers.analysis, &verified)
    }

    fn own(&self, snapshot: &Arc<Snapshot>) -> Arc<Verified> {
        let mut known = locked(&self.of_own);
        if !known.is_of(snapshot) {
            *known = Verified::new(snapshot);
        }
        known.clone()
    }

    fn with_callers(
        &self,
        snapshot: &Arc<Snapshot>,
        search: Search,
    ) -> (Arc<WithCallers>, Arc<Verified>) {
        let mut known = locked(&self.of_rewrites);
        let (own, searcher) = (&snapshot.analysis, &snapshot.caller_search);
        let anew = |callers| (Arc::new(callers), Verified::new(snapshot));
        let kept = known.take().and_then(|(callers, verified)| match verified.is_of(snapshot) {
            true => Some((callers, verified)),
            false => in_pool(|| callers.after_edits(own)).map(anew),
        });
        let current = match kept {
            Some(kept) if search == Search::Cached => kept,
            kept => {
                tracing::debug!("searching the repository for callers");
                match kept {
                    Some(kept) => in_pool(|| searcher.run_again(own, &kept.0)).map_or(kept, anew),
                    None => anew(in_pool(|| searcher.run(own))),
                }
            }
        };
        known.insert(current).clone()
    }
}

impl Verified {
    fn new(snapshot: &Arc<Snapshot>) -> Arc<Self> {
        Arc::new(Self { analysis: Arc::downgrade(&snapshot.identity), ..Self::default() })
    }

    fn is_of(&self, snapshot: &Arc<Snapshot>) -> bool {
        self.analysis.as_ptr() == Arc::as_ptr(&snapshot.identity)
    }

    fn get_or(&self, finding: &Finding, verify: impl FnOnce() -> Remedies + Send) -> Arc<Remedies> {
        let slot = locked(&self.by_finding).entry(Digest::of_finding(finding)).or_default().clone();
        let verify = || {
            tracing::debug!("verifying the remedies of a {} finding", finding.code);
            Arc::new(in_pool(verify))
        };
        slot.get_or_init(verify).clone()
    }
}

pub fn in_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    match &*POOL {
        Some(pool) => pool.install(work),
        None => work(),
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workspace::{Settings, Workspace};

    #[test]
    fn a_finding_is_verified_once_for_each_analysis() {
        let folder = tempfile::tempdir().unwrap();
        let text = "resource \"terraform_data\" \"a\" {}\n\
                    data \"local_file\" \"b\" {\n  depends_on = [terraform_data.a]\n}\n";
        std::fs::write(folder.path().join("main.tf"), text).unwrap();
        let mut workspace = Workspace::new(vec![folder.path().to_owned()], Settings::default());
        workspace.load(&|_, _| {});
        let snapshot = Snapshot {
            analysis: Analysis::new(workspace.project().clone()),
            caller_search: Arc::new(workspace.caller_search(None)),
            ..Snapshot::default()
        };
        let (finding, cache) = (&snapshot.analysis.findings()[0], RemedyCache::default());
        let next = Snapshot { identity: Arc::default(), ..snapshot.clone() };
        let [first, with_forecast, second] = [snapshot.clone(), snapshot, next].map(Arc::new);

        let listed = cache.of(&first, finding, Search::Cached);
        assert!(Arc::ptr_eq(&listed, &cache.of(&first, finding, Search::Cached)));
        assert!(Arc::ptr_eq(&listed, &cache.of(&first, finding, Search::Afresh)));
        assert!(Arc::ptr_eq(&listed, &cache.of(&with_forecast, finding, Search::Cached)));
        assert!(!Arc::ptr_eq(&listed, &cache.of(&second, finding, Search::Cached)));
    }
}
