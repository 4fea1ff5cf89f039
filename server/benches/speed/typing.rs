//! Times an edit in the server: from the change to fresh hints, which follow the diagnostics.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Context;
use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

use crate::client::Client;
use crate::edit::Edit;

pub fn start_server(dir: &Path) -> anyhow::Result<Client> {
    let mut client = Client::spawn();
    let capabilities = json!({"general": {"positionEncodings": ["utf-8"]}});
    client.request("initialize", json!({"rootUri": uri(dir)?, "capabilities": capabilities}));
    client.notify("initialized", json!({}));
    Ok(client)
}

/// Keeps the document of an edit open until it is dropped.
pub struct Typist<'a> {
    client: &'a mut Client,
    edit: &'a Edit<'a>,
    uri: Url,
    version: i32,
}

impl<'a> Typist<'a> {
    pub fn open(client: &'a mut Client, edit: &'a Edit) -> anyhow::Result<Self> {
        let (uri, text) = (uri(&edit.source.path)?, &edit.source.text);
        let opened = json!({"uri": uri, "languageId": "terraform", "version": 0, "text": text});
        client.notify("textDocument/didOpen", json!({"textDocument": opened}));
        client.settle();
        Ok(Self { client, edit, uri, version: 0 })
    }

    pub fn type_and_remove(&mut self) -> [Duration; 2] {
        let Edit { source, offset, text } = self.edit;
        let before = &source.text[..*offset];
        let (start, end) = (end_of(before), end_of(&[before, text].concat()));
        [
            self.change(json!({"range": {"start": start, "end": start}, "text": text})),
            self.change(json!({"range": {"start": start, "end": end}, "text": ""})),
        ]
    }

    fn change(&mut self, change: Value) -> Duration {
        self.version += 1;
        let document = json!({"uri": self.uri, "version": self.version});
        let whole = json!({"start": end_of(""), "end": {"line": i32::MAX, "character": 0}});
        let started = Instant::now();
        self.client.notify(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": [change]}),
        );
        self.client.request(
            "textDocument/inlayHint",
            json!({"textDocument": {"uri": self.uri}, "range": whole}),
        );
        let time = started.elapsed();
        self.client.heard.clear();
        time
    }
}

impl Drop for Typist<'_> {
    fn drop(&mut self) {
        self.client.notify("textDocument/didClose", json!({"textDocument": {"uri": self.uri}}));
    }
}

fn uri(path: &Path) -> anyhow::Result<Url> {
    Url::from_file_path(path).ok().with_context(|| format!("{} has no URI", path.display()))
}

/// The position after `text`.
fn end_of(text: &str) -> Value {
    let column = text.len() - text.rfind('\n').map_or(0, |at| at + 1);
    json!({"line": text.matches('\n').count(), "character": column})
}
