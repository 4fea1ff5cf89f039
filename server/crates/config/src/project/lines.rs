//! Finds the line and column of an offset without reading the text before it.
//!
//! Generated JSON is often one line of megabytes with a finding every few bytes, so counting from
//! the start of the line for each would be quadratic.

/// The bytes between two points at which the width so far is recorded.
const STRIDE: usize = 256;

/// The length of a text in each unit in which columns are counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Width {
    pub bytes: u32,
    pub utf16: u32,
    pub characters: u32,
}

impl Width {
    /// A character counts at its first byte, so `bytes` may begin and end inside one.
    fn plus(self, bytes: &[u8]) -> Self {
        let characters = bytes.iter().filter(|byte| !matches!(byte, 0x80..0xc0)).count() as u32;
        let surrogate_pairs = bytes.iter().filter(|&&byte| byte >= 0xf0).count() as u32;
        Self {
            bytes: self.bytes + bytes.len() as u32,
            utf16: self.utf16 + characters + surrogate_pairs,
            characters: self.characters + characters,
        }
    }
}

#[derive(Debug)]
pub(super) struct LineIndex {
    pub starts: Vec<u32>,
    /// The width of the text before each multiple of `STRIDE`.
    widths: Vec<Width>,
}

impl LineIndex {
    pub fn new(text: &str) -> Self {
        let bytes = text.as_bytes();
        let ends_line = |&at: &usize| {
            bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'))
        };
        let later = (0..bytes.len()).filter(ends_line).map(|at| at as u32 + 1);
        let mut widths = vec![Width::default()];
        for stride in bytes.chunks_exact(STRIDE) {
            widths.push(widths[widths.len() - 1].plus(stride));
        }
        Self { starts: std::iter::once(0).chain(later).collect(), widths }
    }

    pub fn line_of(&self, offset: u32) -> usize {
        self.starts.partition_point(|&start| start <= offset) - 1
    }

    /// `text` is the one that was indexed.
    pub fn column_of(&self, text: &str, offset: u32) -> Width {
        let [start, end] = [self.starts[self.line_of(offset)], offset].map(|at| {
            let recorded = self.widths[at as usize / STRIDE];
            recorded.plus(&text.as_bytes()[recorded.bytes as usize..at as usize])
        });
        Width {
            bytes: end.bytes - start.bytes,
            utf16: end.utf16 - start.utf16,
            characters: end.characters - start.characters,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_is_the_width_of_the_line_before_it() {
        let long = "aé€😀.".repeat(STRIDE);
        let text = format!("é\r\n{long}\r{long}\n\n😀");
        let index = LineIndex::new(&text);
        assert_eq!(index.starts.len(), 5);
        for offset in (0..=text.len()).filter(|&at| text.is_char_boundary(at)) {
            let before = &text[index.starts[index.line_of(offset as u32)] as usize..offset];
            let counted = Width {
                bytes: before.len() as u32,
                utf16: before.encode_utf16().count() as u32,
                characters: before.chars().count() as u32,
            };
            assert_eq!(index.column_of(&text, offset as u32), counted);
        }
    }
}
