//! The roots of an analysis, held in chunks that its successors share. Among thousands of roots,
//! merely copying or comparing a pointer to each would cost more than analysing a small one.

use std::ops::Index;
use std::path::Path;
use std::sync::Arc;

use crate::Root;

const CHUNK: usize = 128;

#[derive(Clone, Debug, Default)]
pub struct RootList {
    /// None is empty, and all but the last are full.
    chunks: Vec<Arc<[Arc<Root>]>>,
}

impl RootList {
    pub(crate) fn new(sorted_by_path: &[Arc<Root>]) -> Self {
        Self { chunks: sorted_by_path.chunks(CHUNK).map(Arc::from).collect() }
    }

    pub(crate) fn replace(&mut self, index: usize, root: Arc<Root>) {
        Arc::make_mut(&mut self.chunks[index / CHUNK])[index % CHUNK] = root;
    }

    pub(crate) fn at(&self, path: &Path) -> Option<&Arc<Root>> {
        let begun = self.chunks.partition_point(|chunk| chunk[0].path() <= path);
        let chunk = self.chunks[..begun].last()?;
        Some(&chunk[chunk.binary_search_by(|root| root.path().cmp(path)).ok()?])
    }

    pub fn len(&self) -> usize {
        self.chunks.last().map_or(0, |last| (self.chunks.len() - 1) * CHUNK + last.len())
    }

    pub fn is_empty(&self) -> bool {
        self.chunks.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<Root>> + Clone {
        self.chunks.iter().flat_map(|chunk| chunk.iter())
    }

    /// The earlier and the present root at each index where both lists have one and they differ.
    pub fn replaced_since<'a>(
        &'a self,
        earlier: &'a Self,
    ) -> impl Iterator<Item = (&'a Arc<Root>, &'a Arc<Root>)> {
        let chunks = earlier.chunks.iter().zip(&self.chunks);
        let changed = chunks.filter(|(old, new)| !Arc::ptr_eq(old, new));
        let pairs = changed.flat_map(|(old, new)| old.iter().zip(new.iter()));
        pairs.filter(|(old, new)| !Arc::ptr_eq(old, new))
    }
}

impl Index<usize> for RootList {
    type Output = Arc<Root>;

    fn index(&self, index: usize) -> &Arc<Root> {
        &self.chunks[index / CHUNK][index % CHUNK]
    }
}
