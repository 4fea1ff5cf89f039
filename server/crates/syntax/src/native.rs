//! Reads a file in the native syntax. Each top-level block is parsed on its own, so that an error
//! costs one block and only one block's tree is in memory at a time.

use std::ops::Range;
use std::sync::Arc;

use crate::lower::Item;
use crate::recovery::Recovery;
use crate::scan::{Opening, Scanner, blank};
use crate::source::Source;
use crate::{Block, FileFacts};

/// A file cut into top-level blocks by the scanner.
pub(crate) struct Outline<'a> {
    source: Source<'a>,
    /// What the grammar sees: the blocks that scanned well, and blanks between them.
    pub respelled: Vec<u8>,
    scanned: Vec<Range<usize>>,
    blocks: Vec<Arc<Block>>,
    recovery: Recovery<'a>,
}

impl<'a> Outline<'a> {
    pub fn of(source: Source<'a>) -> Self {
        Self::with_attributes(source, false)
    }

    pub fn with_attributes(source: Source<'a>, takes_attributes: bool) -> Self {
        let mut outline = Self {
            source,
            respelled: Vec::with_capacity(source.text.len()),
            scanned: Vec::new(),
            blocks: Vec::new(),
            recovery: Recovery::new(source),
        };
        let mut position = outline.recovery.skip_trivia(0);
        while position < source.text.len() && !outline.recovery.gives_up(position) {
            let end = outline.add(position, takes_attributes);
            position = outline.recovery.skip_trivia(end);
        }
        outline
    }

    /// Adds whatever starts here, and returns its end.
    fn add(&mut self, start: usize, takes_attributes: bool) -> usize {
        let text = self.source.text;
        match Scanner::new(text, start, 0).opening() {
            Ok(Opening::Block { .. }) => {}
            Ok(Opening::Attribute(_)) if takes_attributes => {
                let (block, end) = self.recovery.top_level_attribute(start);
                self.blocks.extend(block.map(Arc::new));
                return end;
            }
            _ => return self.recovery.stray_text(start),
        }
        let mut scanner = Scanner::new(text, start, 0);
        match scanner.item() {
            Ok(end) => {
                let gap = self.respelled.len();
                self.respelled.resize(start, b' ');
                blank(&mut self.respelled[gap..]);
                scanner.respell(start..end, &mut self.respelled);
                self.recovery.keep_comments(&scanner);
                self.scanned.push(start..end);
                end
            }
            Err(fault) => {
                let (block, end) = self.recovery.unscanned_block(start, fault, scanner.position);
                self.blocks.extend(block.map(Arc::new));
                end
            }
        }
    }

    /// Parses each scanned block that `known` cannot supply.
    pub fn into_facts(
        mut self,
        mut known: impl FnMut(Range<usize>) -> Option<Arc<Block>>,
    ) -> FileFacts {
        for range in std::mem::take(&mut self.scanned) {
            let block = known(range.clone()).or_else(|| self.parse_block(range).map(Arc::new));
            self.blocks.extend(block);
        }
        self.blocks.sort_by_key(|block| block.at.start);
        self.recovery.into_facts(self.blocks)
    }

    fn parse_block(&mut self, range: Range<usize>) -> Option<Block> {
        match self.source.respelled_item(&self.respelled[range.clone()], range.start) {
            Ok(Item::Block(block)) => Some(block),
            Ok(Item::Attribute(_)) => None,
            Err(fault) => self.recovery.unparsed_block(range, fault),
        }
    }
}
