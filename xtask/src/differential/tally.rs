//! Counts what was compared, so that agreement on nothing cannot pass for exactness.

use std::fmt;

use super::verdict::Judgement;

#[derive(Default)]
pub struct Tally {
    configurations: usize,
    rejected: usize,
    disagreed: usize,
    cyclic: usize,
    data_sources: usize,
    waiting: usize,
    ancestor_sets: usize,
    inherited: usize,
}

impl Tally {
    pub fn add(&mut self, outcome: &Judgement) {
        self.configurations += 1;
        let Judgement::Compared(verdict, differences) = outcome else {
            self.rejected += 1;
            return;
        };
        self.disagreed += usize::from(!differences.is_empty());
        if !verdict.cycles.is_empty() {
            self.cyclic += 1;
            return;
        }
        self.data_sources += verdict.waits.len();
        self.waiting += verdict.waits.values().filter(|awaited| !awaited.is_empty()).count();
        self.ancestor_sets += verdict.ancestors.len();
        self.inherited += verdict.create_first.values().filter(|&&is| is == "inherited").count();
    }

    pub fn is_sound(&self) -> bool {
        self.disagreed == 0 && self.rejected == 0
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { configurations, rejected, disagreed, cyclic, .. } = self;
        let Self { data_sources, waiting, ancestor_sets, inherited, .. } = self;
        write!(
            f,
            "{configurations} configurations, {disagreed} disagree, {rejected} rejected; \
             {cyclic} with cycles, and in the rest {data_sources} data sources ({waiting} wait), \
             {ancestor_sets} ancestor sets, {inherited} inherited create_before_destroy"
        )
    }
}
