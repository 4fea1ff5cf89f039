//! The text of the documents that are open in the editor.
//!
//! The map is private and no method is `async`, so no guard is ever held over an `.await`.

use std::path::{Path, PathBuf};

use dashmap::DashMap;
use ropey::Rope;
use tower_lsp::lsp_types::{Position, TextDocumentContentChangeEvent, Url};

use crate::lsp::client::encoding::Encoding;

/// Cloning shares the text.
#[derive(Clone, Debug)]
pub struct Document {
    pub uri: Url,
    pub version: i32,
    /// Since it was opened.
    pub is_edited: bool,
    /// As the client holds it, with a byte order mark if it sent one.
    pub text: Rope,
}

/// By decoded path, since one client may spell a URI in several ways.
#[derive(Debug, Default)]
pub struct Documents(DashMap<PathBuf, Document>);

impl Documents {
    pub fn open(&self, path: PathBuf, document: Document) {
        self.0.insert(path, document);
    }

    /// Does nothing for a document that is not open. Nor for a change that is not newer, which a client
    /// may send after it has opened a document again with that change in it.
    pub fn edit(
        &self,
        path: &Path,
        version: i32,
        changes: &[TextDocumentContentChangeEvent],
        encoding: Encoding,
    ) {
        if let Some(mut document) = self.0.get_mut(path).filter(|it| it.version < version) {
            (document.version, document.is_edited) = (version, true);
            changes.iter().for_each(|change| apply(&mut document.text, change, encoding));
        }
    }

    pub fn close(&self, path: &Path) {
        self.0.remove(path);
    }

    pub fn get(&self, path: &Path) -> Option<Document> {
        self.0.get(path).map(|document| document.clone())
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.0.iter().map(|entry| entry.key().clone()).collect()
    }
}

fn apply(text: &mut Rope, change: &TextDocumentContentChangeEvent, encoding: Encoding) {
    let Some(range) = change.range else {
        *text = Rope::from_str(&change.text);
        return;
    };
    let [start, end] = [range.start, range.end].map(|at| char_index(text, at, encoding));
    let replaced = start.min(end)..start.max(end);
    text.remove(replaced.clone());
    text.insert(replaced.start, &change.text);
}

fn char_index(text: &Rope, position: Position, encoding: Encoding) -> usize {
    let line = position.line as usize;
    text.get_line(line).map_or(text.len_chars(), |characters| {
        text.line_to_char(line) + encoding.before(characters.chars(), position.character).count()
    })
}
