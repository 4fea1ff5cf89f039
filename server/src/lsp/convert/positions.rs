//! Between our byte offsets and the client's lines and columns.

use hcl_deps_config::project::SourceFile;
use tower_lsp::lsp_types::Position;

use crate::lsp::client::encoding::{BYTE_ORDER_MARK, Encoding};
use crate::lsp::state::snapshot::Snapshot;

pub fn position(snapshot: &Snapshot, file: &SourceFile, offset: u32) -> Position {
    match snapshot.places.held(&file.real_path) {
        Some(held) => as_shown(snapshot, &held.typed, held.in_typed(offset)),
        None => as_shown(snapshot, file, offset),
    }
}

/// For a file that has the editor's text.
pub fn as_shown(snapshot: &Snapshot, file: &SourceFile, offset: u32) -> Position {
    let line = file.line_of(offset) as u32;
    let before = file.column_of(offset);
    let column = match snapshot.abilities.encoding {
        Encoding::Utf8 => before.bytes,
        Encoding::Utf16 => before.utf16,
        Encoding::Utf32 => before.characters,
    };
    Position::new(line, margin(snapshot, file, line) + column)
}

/// A position past the end of its line or of the file is moved to that end.
pub fn offset(snapshot: &Snapshot, file: &SourceFile, position: Position) -> u32 {
    match snapshot.places.held(&file.real_path) {
        Some(held) => held.in_good(offset_in(snapshot, &held.typed, position)),
        None => offset_in(snapshot, file, position),
    }
}

fn offset_in(snapshot: &Snapshot, file: &SourceFile, position: Position) -> u32 {
    let Some(&start) = file.line_starts().get(position.line as usize) else {
        return file.text.len() as u32;
    };
    let column = position.character.saturating_sub(margin(snapshot, file, position.line));
    let before = snapshot.abilities.encoding.before(file.text[start as usize..].chars(), column);
    start + before.map(char::len_utf8).sum::<usize>() as u32
}

/// The columns that the client counts before our text begins.
fn margin(snapshot: &Snapshot, file: &SourceFile, line: u32) -> u32 {
    let is_marked = || snapshot.places.document_of(file).is_some_and(|o| o.has_byte_order_mark);
    if line == 0 && is_marked() { snapshot.abilities.encoding.width(BYTE_ORDER_MARK) } else { 0 }
}
