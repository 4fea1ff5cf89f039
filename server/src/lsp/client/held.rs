//! A document whose text is half typed, and the way between that and the text that is analysed.

use std::ops::Range;
use std::sync::Arc;

use hcl_deps_config::project::SourceFile;
use hcl_deps_fix::line_edits;

#[derive(Debug)]
pub struct HeldBack {
    /// What the analysis sees.
    pub good: Arc<SourceFile>,
    /// What the editor shows.
    pub typed: Arc<SourceFile>,
    /// In `typed`.
    pub at: Range<usize>,
    pub fault: String,
    /// The bytes that differ, in `good` and in `typed`.
    changes: Vec<[Range<usize>; 2]>,
}

impl HeldBack {
    pub fn new(
        good: Arc<SourceFile>,
        typed: Arc<SourceFile>,
        at: Range<usize>,
        fault: String,
    ) -> Self {
        let (mut changes, mut ends) = (Vec::new(), [0, 0]);
        for edit in line_edits(&good, &typed.text).edits {
            let (old, new) = (&good.text[edit.range.clone()], &edit.text);
            let start = ends[1] + edit.range.start - ends[0];
            ends = [edit.range.end, start + new.len()];
            let head = shared(old.chars(), new.chars());
            let tail = shared(old[head..].chars().rev(), new[head..].chars().rev());
            changes.push([edit.range.start + head..ends[0] - tail, start + head..ends[1] - tail]);
        }
        Self { good, typed, at, fault, changes }
    }

    pub fn in_typed(&self, offset: u32) -> u32 {
        self.moved(offset as usize, [0, 1]) as u32
    }

    pub fn in_good(&self, offset: u32) -> u32 {
        self.moved(offset as usize, [1, 0]) as u32
    }

    /// An offset within a change goes to its start.
    fn moved(&self, offset: usize, [from, to]: [usize; 2]) -> usize {
        match self.changes.iter().rfind(|it| it[from].start <= offset) {
            Some(it) if offset < it[from].end => it[to].start,
            Some(it) => it[to].end + offset - it[from].end,
            None => offset,
        }
    }
}

/// In bytes.
fn shared(a: impl Iterator<Item = char>, b: impl Iterator<Item = char>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
}
