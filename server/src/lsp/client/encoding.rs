//! The units in which a client counts columns.

use tower_lsp::lsp_types::PositionEncodingKind;

pub const BYTE_ORDER_MARK: char = '\u{feff}';

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
    Utf32,
}

impl Encoding {
    /// The client's first choice among those that it offers.
    pub fn negotiate(offered: &[PositionEncodingKind]) -> Self {
        let all = [Self::Utf8, Self::Utf16, Self::Utf32];
        let known =
            |kind: &PositionEncodingKind| all.into_iter().find(|encoding| encoding.kind() == *kind);
        offered.iter().find_map(known).unwrap_or_default()
    }

    pub fn kind(self) -> PositionEncodingKind {
        match self {
            Self::Utf8 => PositionEncodingKind::UTF8,
            Self::Utf16 => PositionEncodingKind::UTF16,
            Self::Utf32 => PositionEncodingKind::UTF32,
        }
    }

    pub fn width(self, character: char) -> u32 {
        match self {
            Self::Utf8 => character.len_utf8() as u32,
            Self::Utf16 => character.len_utf16() as u32,
            Self::Utf32 => 1,
        }
    }

    /// The characters of `line` before `column`. A column past the end stops before the line
    /// break, and one inside a character stops before that character.
    pub fn before(
        self,
        line: impl Iterator<Item = char>,
        column: u32,
    ) -> impl Iterator<Item = char> {
        let mut reached = 0;
        line.take_while(move |&character| {
            reached += self.width(character);
            reached <= column && !matches!(character, '\r' | '\n')
        })
    }
}
