//! Saves what can be saved from a damaged block, by parsing each of its items on its own.

mod layout;
mod salvage;

use std::ops::Range;
use std::sync::Arc;

use crate::fault::{Cause, Fault, quote};
use crate::lower::Item;
use crate::scan::{Opening, Scanner, token_at};
use crate::source::Source;
use crate::{Attribute, Block, Body, FileFacts, Problem, Span, limits};
use layout::{indentation, is_top_level_header};

/// The scanner reads about this many bytes for the cost of one in the grammar.
const SCANNED_PER_PARSED: usize = 32;

#[derive(Default)]
pub(crate) struct Recovery<'a> {
    source: Source<'a>,
    comments: Vec<Span>,
    problems: Vec<Problem>,
    gave_up: Option<Fault>,
    /// Where the last block that did not scan seemed to end.
    damage_end: Option<usize>,
    /// The bytes read for items that turned out to be damaged.
    reread: usize,
}

/// A damaged block, as its items need to know it.
#[derive(Clone, Copy)]
struct Enclosing {
    /// The number of blocks around it.
    depth: usize,
    indentation: usize,
    top_indentation: usize,
    brackets: Brackets,
}

#[derive(Clone, Copy, PartialEq)]
enum Brackets {
    /// They all match, so they alone decide where things end.
    Balanced,
    /// The scan stopped inside the block.
    Unknown,
    /// The scan ran past the block, so an item may have taken a closing brace that is not its own.
    Unclosed,
}

impl<'a> Recovery<'a> {
    pub fn new(source: Source<'a>) -> Self {
        Self { source, ..Self::default() }
    }

    pub fn into_facts(mut self, blocks: Vec<Arc<Block>>) -> FileFacts {
        if let Some(fault) = self.gave_up.take() {
            self.report(&fault, "some of the file was left out");
        }
        self.problems.sort_by_key(|problem| problem.span.start);
        self.comments.sort();
        self.comments.dedup();
        FileFacts { blocks, comments: self.comments, problems: self.problems }
    }

    /// Whether the limit on errors or on reading text again has been reached.
    pub fn gives_up(&mut self, position: usize) -> bool {
        let allowed = limits::REREADS * self.source.text.len() + limits::REREAD_BYTES;
        let cause = if self.reread > allowed {
            Cause::TooDamaged
        } else if self.problems.len() >= limits::SYNTAX_ERRORS {
            Cause::TooManyErrors
        } else {
            return false;
        };
        self.gave_up.get_or_insert(cause.at(token_at(self.source.text, position)));
        true
    }

    /// Skips to the next token, or to a comment that is never closed.
    pub fn skip_trivia(&mut self, position: usize) -> usize {
        let mut scanner = Scanner::new(self.source.text, position, 0);
        scanner.skip_trivia().ok();
        self.keep_comments(&scanner);
        scanner.position
    }

    pub fn keep_comments(&mut self, scanner: &Scanner) {
        let source = self.source;
        self.comments.extend(scanner.comments.iter().map(|range| source.span(range.clone())));
    }

    /// Skips top-level text that starts no block, and returns its end.
    pub fn stray_text(&mut self, start: usize) -> usize {
        let text = self.source.text;
        let follows_damage = self.damage_end.is_some_and(|end| self.skip_trivia(end) == start);
        // Text after a damaged block is most likely the rest of it.
        if !follows_damage || is_top_level_header(text, start, 0) {
            let fault = Scanner::new(text, start, 0).opening().err();
            let fault = fault.unwrap_or(Cause::TopLevelAttribute.at(token_at(text, start)));
            self.report(&fault, "the text up to the next block was left out");
        }
        layout::end_before_next_block(text, start)
    }

    /// Reads an attribute, sound or not, as a block that holds only it. Also returns its end.
    pub fn top_level_attribute(&mut self, start: usize) -> (Option<Block>, usize) {
        let (indentation, brackets) = (indentation(self.source.text, start), Brackets::Balanced);
        let place = Enclosing { depth: 0, indentation, top_indentation: indentation, brackets };
        let earlier_problems = self.problems.len();
        let (item, end) = self.item(start, place);
        let Some(Item::Attribute(attribute)) = item else { return (None, end) };
        let (at, labels) = (attribute.at, [attribute.name.clone()].into());
        let damaged = self.problems.len() > earlier_problems;
        self.damage_end = damaged.then_some(end);
        let body = Body { attributes: [attribute].into(), ..Body::default() };
        (Some(Block { kind: "".into(), labels, at, header: at, braces: at, body, damaged }), end)
    }

    /// Recovers a top-level block whose scan stopped at `reached`, and returns its end.
    pub fn unscanned_block(
        &mut self,
        start: usize,
        fault: Fault,
        reached: usize,
    ) -> (Option<Block>, usize) {
        let likely_end = layout::end_before_next_block(self.source.text, start);
        let brackets = if reached >= likely_end { Brackets::Unclosed } else { Brackets::Unknown };
        let block = self.top_level_block(start, fault, brackets);
        let end = block.as_ref().map_or(likely_end, |block| block.at.end as usize);
        self.damage_end = Some(end);
        (block, end)
    }

    /// Recovers a top-level block that scanned well but that the grammar refused.
    pub fn unparsed_block(&mut self, range: Range<usize>, fault: Fault) -> Option<Block> {
        if self.gives_up(range.start) {
            return None;
        }
        self.top_level_block(range.start, fault, Brackets::Balanced)
    }

    fn top_level_block(&mut self, start: usize, fault: Fault, brackets: Brackets) -> Option<Block> {
        let indentation = indentation(self.source.text, start);
        let place = Enclosing { depth: 0, indentation, top_indentation: indentation, brackets };
        let block = self.block(start, &fault, place);
        if block.is_none() {
            self.report(&fault, "the block was left out");
        }
        block
    }

    /// Gives nothing when the header itself is damaged.
    fn block(&mut self, start: usize, fault: &Fault, place: Enclosing) -> Option<Block> {
        let mut block = self.header(start)?;
        let earlier_problems = self.problems.len();
        let (mut attributes, mut blocks) = (Vec::new(), Vec::new());
        let mut end = block.braces.start as usize + 1;
        let closed = loop {
            let next = self.skip_trivia(end);
            if layout::is_outside(self.source.text, next, place) || self.gives_up(next) {
                break false;
            }
            if self.source.text[next..].starts_with('}') {
                end = next + 1;
                break true;
            }
            let item;
            (item, end) = self.item(next, place);
            match item {
                Some(Item::Attribute(attribute)) => attributes.push(attribute),
                Some(Item::Block(nested)) => blocks.push(nested),
                None => {}
            }
        };
        if self.problems.len() == earlier_problems && self.gave_up.is_none() {
            self.report_block(&block, closed.then_some(fault));
        }
        (block.at.end, block.braces.end) = (end as u32, end as u32);
        block.body = Body { attributes: attributes.into(), blocks: blocks.into() };
        block.damaged = true;
        Some(block)
    }

    /// Reports a block whose items are all sound: it has this `fault`, or else is unclosed.
    fn report_block(&mut self, block: &Block, fault: Option<&Fault>) {
        let header = quote(&self.source.text[block.header.range()]);
        let brace = block.braces.start as usize;
        let unclosed = Cause::Unclosed.at(brace..brace + 1);
        let consequence = format!("{header} was read as it stands, with nothing left out");
        self.report(fault.unwrap_or(&unclosed), &consequence);
    }

    /// The block that starts here, as if it were empty.
    fn header(&mut self, start: usize) -> Option<Block> {
        let mut scanner = Scanner::new(self.source.text, start, 0);
        let Ok(Opening::Block { brace }) = scanner.opening() else { return None };
        self.keep_comments(&scanner);
        let mut respelled = Vec::new();
        scanner.respell(start..brace + 1, &mut respelled);
        respelled.push(b'}');
        match self.source.respelled_item(&respelled, start) {
            Ok(Item::Block(block)) => Some(block),
            _ => None,
        }
    }

    /// Reads one item of a damaged block, and returns its end.
    fn item(&mut self, start: usize, parent: Enclosing) -> (Option<Item>, usize) {
        let text = self.source.text;
        let mut scanner = Scanner::new(text, start, parent.depth + 1);
        let (fault, scanned_end) = match scanner.item() {
            Err(fault) => (fault, None),
            Ok(end) if layout::takes_outer_brace(text, start..end, parent) => {
                (Cause::Unexpected.at(end - 1..end), None)
            }
            Ok(end) => {
                self.keep_comments(&scanner);
                match self.source.item(&scanner, start..end) {
                    Ok(item) => return (Some(item), end),
                    Err(fault) => (fault, Some(end)),
                }
            }
        };
        // A scan that fails may have searched to the end of the file for a closer.
        self.reread +=
            scanned_end.map_or((text.len() - start) / SCANNED_PER_PARSED, |end| end - start);
        let place = Enclosing {
            depth: parent.depth + 1,
            indentation: indentation(text, start),
            brackets: scanned_end.map_or(parent.brackets, |_| Brackets::Balanced),
            ..parent
        };
        if !fault.cause.is_limit()
            && let Some(block) = self.block(start, &fault, place)
        {
            let end = block.at.end as usize;
            return (Some(Item::Block(block)), end);
        }
        let end = scanned_end.unwrap_or_else(|| layout::end_before_next_item(text, start, parent));
        (self.damaged_item(start..end, fault, place.depth).map(Item::Attribute), end)
    }

    /// Reports an item. An attribute keeps its name, and the references in its value.
    fn damaged_item(
        &mut self,
        range: Range<usize>,
        fault: Fault,
        depth: usize,
    ) -> Option<Attribute> {
        let text = &self.source.text[..range.end];
        // The first scan may have run on into later items, and blamed one of those.
        let mut scanner = Scanner::new(text, range.start, depth);
        let fault = scanner.item().err().unwrap_or(fault);
        scanner.skip_trivia().ok();
        self.keep_comments(&scanner);
        let Ok(Opening::Attribute(value_start)) = Scanner::new(text, range.start, 0).opening()
        else {
            self.report(&fault, &format!("{} was left out", quote(&text[range])));
            return None;
        };
        let name = &text[token_at(text, range.start)];
        self.report(&fault, &format!("the value of {} was left out", quote(name)));
        let value = salvage::references(Source { text, ..self.source }, value_start);
        Some(Attribute { name: name.into(), at: self.source.span(range), value })
    }

    fn report(&mut self, fault: &Fault, consequence: &str) {
        self.problems.push(fault.problem(self.source.file, self.source.text, consequence));
    }
}
