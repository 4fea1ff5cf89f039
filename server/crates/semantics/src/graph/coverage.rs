//! Which `module` blocks were followed.

use hcl_deps_syntax::Anchor;
use rustc_hash::FxHashMap;

use super::{Graph, NotAnalysed};

/// Worst last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Analysed,
    LeftOut,
    /// Left out, but the engine's `get` would bring it onto the disk.
    Downloadable,
}

/// The `module` blocks of some roots, and the sources of units. As with findings, a block that several roots or calls lead to
/// counts once, with its worst outcome. Those inside a missing module cannot be counted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Calls(FxHashMap<Anchor, Status>);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CallCounts {
    pub all: usize,
    pub analysed: usize,
    /// Those of the rest that the engine's `get` would bring onto the disk.
    pub downloadable: usize,
}

impl Graph {
    pub fn calls(&self) -> Calls {
        use NotAnalysed::*;
        let with_source = self.unit().filter(|it| it.source.is_missing || !it.copies.is_empty());
        let source = with_source.map(|unit| match (unit.source.is_missing, &unit.source.remote) {
            (false, _) => (unit.at, Status::Analysed),
            (true, None) => (unit.at, Status::LeftOut),
            (true, Some(_)) => (unit.at, Status::Downloadable),
        });
        Calls::new(source.into_iter().chain(self.scopes().filter_map(|(_, scope)| {
            let outcome = match scope.directory {
                Ok(_) => Status::Analysed,
                Err(NotDownloaded | OtherSource | OtherVersion | NoConstantSource) => {
                    Status::Downloadable
                }
                Err(_) => Status::LeftOut,
            };
            Some((self.item(scope.call?).at(), outcome))
        })))
    }
}

impl Calls {
    fn new(calls: impl Iterator<Item = (Anchor, Status)>) -> Self {
        let mut worst = FxHashMap::default();
        for (block, outcome) in calls {
            let known = worst.entry(block).or_insert(outcome);
            *known = outcome.max(*known);
        }
        Self(worst)
    }

    pub fn of_all<'a>(roots: impl Iterator<Item = &'a Self>) -> Self {
        Self::new(roots.flat_map(|root| &root.0).map(|(&block, &outcome)| (block, outcome)))
    }

    pub fn counts(&self) -> CallCounts {
        let count = |outcome| self.0.values().filter(|&&each| each == outcome).count();
        CallCounts {
            all: self.0.len(),
            analysed: count(Status::Analysed),
            downloadable: count(Status::Downloadable),
        }
    }
}
