//! Parses an open document again after each edit, doing only the work that the edit calls for.

use std::ops::Range;
use std::sync::Arc;

use tree_sitter::{InputEdit, Point, Tree};

use crate::lower::{Item, Lowerer};
use crate::native::Outline;
use crate::source::Source;
use crate::{Block, FileFacts, FileId, Format, grammar, limits, offsets};

/// Gives the same facts as [`parse`](crate::parse).
pub struct LiveParse {
    file: FileId,
    format: Format,
    text: String,
    blocks: Vec<Arc<Block>>,
    /// What the grammar saw, and what it made of that.
    respelled: Vec<u8>,
    tree: Option<Tree>,
}

impl LiveParse {
    pub fn new(file: FileId, format: Format) -> Self {
        let (text, blocks, respelled) = Default::default();
        Self { file, format, text, blocks, respelled, tree: None }
    }

    /// Takes the document's whole new text.
    pub fn update(&mut self, text: &str) -> FileFacts {
        if self.format != Format::Native || text.len() > limits::FILE_BYTES {
            *self = Self::new(self.file, self.format);
            return crate::parse(self.file, self.format, text);
        }
        let source = Source::new(self.file, text);
        let outline = Outline::of(source);
        self.reparse(&outline.respelled);
        let edit = Edit::between(self.text.as_bytes(), text.as_bytes());
        let facts = outline.into_facts(|range| {
            self.unchanged_block(range.clone(), edit).or_else(|| self.lower_block(range, text))
        });
        text.clone_into(&mut self.text);
        self.blocks.clone_from(&facts.blocks);
        facts
    }

    fn reparse(&mut self, respelled: &[u8]) {
        if let Some(tree) = &mut self.tree {
            if respelled == self.respelled {
                return;
            }
            let edit = Edit::between(&self.respelled, respelled);
            tree.edit(&edit.with_points(&self.respelled, respelled));
        }
        self.tree = grammar::parse(respelled, self.tree.as_ref()).ok();
        respelled.clone_into(&mut self.respelled);
    }

    /// The earlier facts of a block whose text the edit left alone, moved to where it is now.
    fn unchanged_block(&self, range: Range<usize>, edit: Edit) -> Option<Arc<Block>> {
        let old_start = match range.start.checked_sub(edit.new_end) {
            _ if range.end <= edit.start => range.start,
            distance => edit.old_end + distance?,
        };
        let index = self.blocks.binary_search_by_key(&old_start, |old| old.at.range().start);
        let mut block = Arc::clone(&self.blocks[index.ok()?]);
        if block.damaged || block.at.range().len() != range.len() {
            return None;
        }
        if old_start != range.start {
            let mut shift = |offset: u32| offset - old_start as u32 + range.start as u32;
            offsets::in_block(Arc::make_mut(&mut block), &mut shift);
        }
        Some(block)
    }

    /// A tree with errors depends on the edits that led to it, so only a clean one is read.
    fn lower_block(&self, range: Range<usize>, text: &str) -> Option<Arc<Block>> {
        let root = Some(self.tree.as_ref()?.root_node()).filter(|root| !root.has_error())?;
        let node = root.descendant_for_byte_range(range.start, range.end)?;
        match Lowerer::new(self.file, text, 0, node).item()? {
            Item::Block(block) if block.at.range() == range => Some(Arc::new(block)),
            _ => None,
        }
    }
}

/// The one replacement that turns an old text into a new one.
#[derive(Clone, Copy)]
struct Edit {
    start: usize,
    old_end: usize,
    new_end: usize,
}

impl Edit {
    fn between(old: &[u8], new: &[u8]) -> Self {
        let same = |(old, new): &(&u8, &u8)| old == new;
        let start = old.iter().zip(new).take_while(same).count();
        let suffix =
            old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(same).count();
        Self { start, old_end: old.len() - suffix, new_end: new.len() - suffix }
    }

    fn with_points(self, old: &[u8], new: &[u8]) -> InputEdit {
        let start_position = advance(Point::default(), &old[..self.start]);
        InputEdit {
            start_byte: self.start,
            old_end_byte: self.old_end,
            new_end_byte: self.new_end,
            start_position,
            old_end_position: advance(start_position, &old[self.start..self.old_end]),
            new_end_position: advance(start_position, &new[self.start..self.new_end]),
        }
    }
}

fn advance(from: Point, text: &[u8]) -> Point {
    let rows = text.iter().filter(|&&byte| byte == b'\n').count();
    let last_line = text.iter().rev().take_while(|&&byte| byte != b'\n').count();
    Point::new(from.row + rows, if rows == 0 { from.column + last_line } else { last_line })
}
