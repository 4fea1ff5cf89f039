//! What a file's text does not show about the way that the file is stored.

use std::ops::Range;

use hcl_deps_syntax::{FileFacts, Format};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Storage {
    pub encoding: Encoding,
    pub is_read_only: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    #[default]
    Utf8,
    /// Some bytes are not UTF-8, such as a Latin-1 `é`. The text has U+FFFD in their place.
    StrayBytes,
    Utf16,
}

impl Storage {
    /// Why the file may not be rewritten from its text, as the end of a sentence about it.
    pub fn obstacle(self) -> Option<&'static str> {
        match self.encoding {
            Encoding::StrayBytes => {
                Some("has bytes that are not UTF-8, which a rewrite would lose; save it as UTF-8")
            }
            Encoding::Utf16 => Some("is UTF-16; save it as UTF-8"),
            Encoding::Utf8 => self.is_read_only.then_some("is a read-only file"),
        }
    }
}

impl Encoding {
    /// Where and why the engines reject a text. They let stray bytes pass in comments and in JSON.
    pub(super) fn fault(
        self,
        format: Format,
        text: &str,
        facts: &FileFacts,
    ) -> Option<(Range<usize>, &'static str)> {
        let is_in_comment = |offset: usize| {
            let ended = facts.comments.partition_point(|comment| comment.range().end <= offset);
            facts.comments.get(ended).is_some_and(|comment| comment.range().contains(&offset))
        };
        match (self, format) {
            (Self::Utf8, _) | (Self::StrayBytes, Format::Json) => None,
            (Self::Utf16, _) => {
                Some((0..0, "this file is UTF-16, which the engines reject; save it as UTF-8"))
            }
            (Self::StrayBytes, _) => {
                let mut strays = text.match_indices(char::REPLACEMENT_CHARACTER);
                let (start, stray) = strays.find(|&(start, _)| !is_in_comment(start))?;
                let cause = "a byte outside a comment is not UTF-8, which the engines reject; \
                             save the file as UTF-8";
                Some((start..start + stray.len(), cause))
            }
        }
    }
}
