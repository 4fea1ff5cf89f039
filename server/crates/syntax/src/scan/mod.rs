//! A lexical pass ahead of the grammar. It finds where an attribute or block ends, enforces the
//! rules on line breaks that the grammar lacks, and notes a respelling of the same length that
//! avoids every form the grammar gets wrong. It builds no tree.

mod code;
mod template;

use std::ops::Range;

use crate::fault::{Cause, Fault};
use crate::limits;

type Scanned<T = ()> = Result<T, Fault>;

#[derive(Default)]
pub(crate) struct Scanner<'a> {
    text: &'a str,
    pub position: usize,
    depth: usize,
    /// Later ones win.
    patches: Vec<(Range<usize>, Fill)>,
    pub comments: Vec<Range<usize>>,
    /// Dotted names such as `module.vpc.id`, collected on request.
    pub dotted_names: Option<Vec<Range<usize>>>,
}

enum Fill {
    Byte(u8),
    Blank,
}

/// What follows an item's name.
pub(crate) enum Opening {
    /// The offset after `=`.
    Attribute(usize),
    Block {
        brace: usize,
    },
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, position: usize, depth: usize) -> Self {
        Self { text, position, depth, ..Self::default() }
    }

    /// Appends what the grammar should see in place of `range`, which was scanned.
    pub fn respell(&self, range: Range<usize>, output: &mut Vec<u8>) {
        let base = output.len();
        output.extend_from_slice(&self.text.as_bytes()[range.clone()]);
        for (patch, fill) in self.patches.iter().filter(|(patch, _)| patch.end <= range.end) {
            let target = &mut output[base..][patch.start - range.start..patch.end - range.start];
            match fill {
                Fill::Byte(byte) => target.fill(*byte),
                Fill::Blank => blank(target),
            }
        }
    }

    /// Scans one attribute or block and returns its end.
    pub fn item(&mut self) -> Scanned<usize> {
        let start = self.position;
        match self.opening()? {
            Opening::Attribute(value) => self.value()?.ok_or(Cause::NoValue.at(start..value)),
            Opening::Block { brace } => {
                self.nested(brace..brace + 1, b'}', Self::body)?;
                Ok(self.position)
            }
        }
    }

    /// Scans up to and including an item's `=` or `{`.
    pub fn opening(&mut self) -> Scanned<Opening> {
        self.skip_within_line()?;
        let start = self.position;
        if self.word().is_empty() {
            return Err(self.unexpected());
        }
        let name_end = self.position;
        loop {
            let header_end = self.position;
            self.skip_within_line()?;
            match self.peek() {
                Some(b'=') if header_end == name_end => {
                    self.position += 1;
                    return Ok(Opening::Attribute(self.position));
                }
                Some(b'{') => {
                    self.position += 1;
                    return Ok(Opening::Block { brace: self.position - 1 });
                }
                Some(b'"') => self.quoted()?,
                _ if !self.word().is_empty() => {}
                _ => return Err(Cause::NoBody.at(start..header_end)),
            }
        }
    }

    fn body(&mut self) -> Scanned {
        loop {
            self.skip_trivia()?;
            if matches!(self.peek(), None | Some(b'}')) {
                return Ok(());
            }
            self.item()?;
            self.skip_within_line()?;
            if !self.at_line_end() && self.peek() != Some(b'}') {
                return Err(self.unexpected());
            }
        }
    }

    /// Scans what `opener` encloses, and the closer.
    fn nested<T>(
        &mut self,
        opener: Range<usize>,
        closer: u8,
        inside: impl FnOnce(&mut Self) -> Scanned<T>,
    ) -> Scanned<T> {
        let depth = self.depth;
        self.deepen(opener.clone())?;
        self.position = opener.end;
        let result = inside(self)?;
        if self.peek() != Some(closer) {
            return Err(Cause::Unclosed.at(opener));
        }
        self.position += 1;
        self.depth = depth;
        Ok(result)
    }

    fn deepen(&mut self, opener: Range<usize>) -> Scanned {
        self.depth += 1;
        if self.depth > limits::NESTING { Err(Cause::TooDeep.at(opener)) } else { Ok(()) }
    }

    /// Skips spaces, line breaks and comments.
    pub fn skip_trivia(&mut self) -> Scanned {
        let start = self.position;
        self.skip_spaces_and_block_comments()?;
        while self.peek().is_some() && self.at_line_end() {
            self.skip_line_end();
            self.skip_spaces_and_block_comments()?;
        }
        self.blank_from(start);
        Ok(())
    }

    fn skip_within_line(&mut self) -> Scanned {
        let start = self.position;
        self.skip_spaces_and_block_comments()?;
        self.blank_from(start);
        Ok(())
    }

    fn blank_from(&mut self, start: usize) {
        if self.position - start > 1 {
            // Right after a division sign, a block comment would start a line comment.
            let kept = usize::from(self.text.as_bytes()[..start].ends_with(b"/"));
            self.patch(start..start + kept, b' ');
            self.patches.push((start + kept..self.position, Fill::Blank));
        }
    }

    fn skip_spaces_and_block_comments(&mut self) -> Scanned {
        loop {
            self.skip_while(|byte| matches!(byte, b' ' | b'\t' | b'\r'));
            let start = self.position;
            if !self.rest().starts_with(b"/*") {
                return Ok(());
            }
            let length = self.text[start + 2..].find("*/");
            self.position += length.ok_or(Cause::Unclosed.at(start..start + 2))? + 4;
            self.comments.push(start..self.position);
        }
    }

    fn at_line_end(&self) -> bool {
        matches!(self.rest(), [] | [b'\n' | b'#', ..] | [b'/', b'/', ..])
    }

    /// Skips a line comment, if there is one, and the line break.
    fn skip_line_end(&mut self) {
        let start = self.position;
        let end = line_end(self.text, start);
        if end > start {
            self.comments.push(start..start + self.text[start..end].trim_end_matches('\r').len());
        }
        self.position = (end + 1).min(self.text.len());
    }

    /// Skips a name, if one starts here. The grammar judges characters outside ASCII.
    pub fn word(&mut self) -> &'a str {
        let start = self.position;
        if self.peek().is_some_and(starts_word) {
            self.skip_while(|byte| starts_word(byte) || byte.is_ascii_digit() || byte == b'-');
        }
        &self.text[start..self.position]
    }

    fn skip_while(&mut self, wanted: impl Fn(u8) -> bool) {
        self.position += self.rest().iter().take_while(|&&byte| wanted(byte)).count();
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.position..]
    }

    pub fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.position).copied()
    }

    fn patch(&mut self, range: Range<usize>, byte: u8) {
        if !range.is_empty() {
            self.patches.push((range, Fill::Byte(byte)));
        }
    }

    fn unexpected(&self) -> Fault {
        Cause::Unexpected.at(token_at(self.text, self.position))
    }
}

/// Uses one comment where it fits: to the grammar each space is a token, and a run is quadratic.
pub(crate) fn blank(gap: &mut [u8]) {
    gap.fill(b' ');
    if let [open_1, open_2, .., close_1, close_2] = gap {
        [*open_1, *open_2, *close_1, *close_2] = *b"/**/";
    }
}

fn starts_word(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_' || !byte.is_ascii()
}

/// The word or single character at `start`.
pub(crate) fn token_at(text: &str, start: usize) -> Range<usize> {
    let start = text.floor_char_boundary(start);
    let length = Scanner::new(text, start, 0).word().len();
    start..text.ceil_char_boundary(start + length.max(1))
}

/// The offset of the next line feed, or the end of the text.
pub(crate) fn line_end(text: &str, from: usize) -> usize {
    text[from..].find('\n').map_or(text.len(), |length| from + length)
}
