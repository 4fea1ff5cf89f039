//! An editor's side of the protocol: buffers, positions and workspace edits.

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut, Range};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

use crate::client::Client;
use crate::harness::Sandbox;

/// The capabilities of an editor that can do everything.
pub fn capable() -> Value {
    json!({
        "window": {"workDoneProgress": true, "showMessage": {}},
        "workspace": {
            "workspaceEdit": {"documentChanges": true, "resourceOperations": ["create"]},
            "inlayHint": {"refreshSupport": true},
            "codeLens": {"refreshSupport": true},
        },
        "textDocument": {
            "codeAction": {"disabledSupport": true, "resolveSupport": {"properties": ["edit"]}},
        },
    })
}

pub fn uri_of(path: &Path) -> String {
    Url::from_file_path(path).unwrap().into()
}

pub struct Buffer {
    pub text: String,
    pub version: i64,
}

pub struct Editor {
    client: Client,
    root: PathBuf,
    encoding: String,
    /// By path from the root.
    pub buffers: BTreeMap<String, Buffer>,
}

impl Deref for Editor {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl DerefMut for Editor {
    fn deref_mut(&mut self) -> &mut Client {
        &mut self.client
    }
}

impl Editor {
    pub fn start(disk: &Sandbox) -> Self {
        Self::with(disk, json!({}))
    }

    pub fn with(disk: &Sandbox, params: Value) -> Self {
        Self::at_path(disk.path(""), params)
    }

    pub fn at_path(root: PathBuf, params: Value) -> Self {
        Self::of(Client::spawn(), root, params)
    }

    /// `params` replace those of a capable editor with `root` as its one folder.
    pub fn of(mut client: Client, root: PathBuf, params: Value) -> Self {
        let folder = json!({"uri": uri_of(&root), "name": "root"});
        let mut all = json!({"capabilities": capable(), "workspaceFolders": [folder]});
        all.as_object_mut().unwrap().extend(params.as_object().unwrap().clone());
        let result = client.request("initialize", all);
        let encoding = result["capabilities"]["positionEncoding"].as_str().unwrap().to_owned();
        client.notify("initialized", json!({}));
        Self { client, root, encoding, buffers: BTreeMap::new() }
    }

    pub fn uri(&self, name: &str) -> String {
        uri_of(&self.root.join(name))
    }

    pub fn document(&self, name: &str) -> Value {
        json!({"uri": self.uri(name)})
    }

    pub fn text(&self, name: &str) -> &str {
        &self.buffers[name].text
    }

    pub fn open(&mut self, name: &str) {
        let text = std::fs::read_to_string(self.root.join(name)).unwrap();
        self.open_text(name, text.trim_start_matches('\u{feff}'));
    }

    pub fn open_text(&mut self, name: &str, text: &str) {
        self.buffers.insert(name.to_owned(), Buffer { text: text.to_owned(), version: 1 });
        let item = json!({"uri": self.uri(name), "languageId": "hcl", "version": 1, "text": text});
        self.client.notify("textDocument/didOpen", json!({"textDocument": item}));
    }

    pub fn close(&mut self, name: &str) {
        self.buffers.remove(name);
        self.client.notify("textDocument/didClose", json!({"textDocument": self.document(name)}));
    }

    /// Replaces the first `old` with `new`.
    pub fn replace(&mut self, name: &str, old: &str, new: &str) {
        let start = self.text(name).find(old).unwrap();
        self.splice(name, start..start + old.len(), new);
    }

    pub fn splice(&mut self, name: &str, bytes: Range<usize>, new: &str) {
        let range = self.range(name, bytes.clone());
        self.buffers.get_mut(name).unwrap().text.replace_range(bytes, new);
        self.change(name, json!([{"range": range, "text": new}]));
    }

    /// Sends changes as they are, without following them in the buffer.
    pub fn change(&mut self, name: &str, changes: Value) {
        let uri = self.uri(name);
        let buffer = self.buffers.get_mut(name).unwrap();
        buffer.version += 1;
        let document = json!({"uri": uri, "version": buffer.version});
        let params = json!({"textDocument": document, "contentChanges": changes});
        self.client.notify("textDocument/didChange", params);
    }

    pub fn save(&mut self, disk: &Sandbox, name: &str) {
        disk.write(name, self.text(name));
        let saved = json!({"textDocument": self.document(name)});
        self.notify("textDocument/didSave", saved);
    }

    pub fn report_on_disk(&mut self, names: &[&str]) {
        let changes: Vec<_> =
            names.iter().map(|n| json!({"uri": self.uri(n), "type": 2})).collect();
        self.client.notify("workspace/didChangeWatchedFiles", json!({"changes": changes}));
    }

    fn position(&self, text: &str, offset: usize) -> Value {
        let before = text[..offset].replace("\r\n", "\n").replace('\r', "\n");
        let line = before.rsplit('\n').next().unwrap();
        let character = match &*self.encoding {
            "utf-8" => line.len(),
            "utf-16" => line.encode_utf16().count(),
            _ => line.chars().count(),
        };
        json!({"line": before.matches('\n').count(), "character": character})
    }

    fn offset(&self, text: &str, position: &Value) -> usize {
        let mut offsets = places(text);
        offsets.find(|&offset| self.position(text, offset) == *position).unwrap()
    }

    fn range(&self, name: &str, bytes: Range<usize>) -> Value {
        let [start, end] = [bytes.start, bytes.end].map(|at| self.position(self.text(name), at));
        json!({"start": start, "end": end})
    }

    /// The text of a range that the server gave.
    pub fn slice(&self, name: &str, range: &Value) -> &str {
        let text = self.text(name);
        &text[self.offset(text, &range["start"])..self.offset(text, &range["end"])]
    }

    /// The parameters of a request at the start of the first `needle`.
    pub fn at(&self, name: &str, needle: &str) -> Value {
        let text = self.text(name);
        let position = self.position(text, text.find(needle).unwrap());
        json!({"textDocument": self.document(name), "position": position})
    }

    pub fn diagnostics_in(&mut self, name: &str) -> Vec<Value> {
        self.settle();
        self.diagnostics.get(&self.uri(name)).cloned().unwrap_or_default()
    }

    pub fn codes_in(&mut self, name: &str) -> Vec<String> {
        strings(&self.diagnostics_in(name), "/code")
    }

    /// Waits for the server's own watcher to notice a change.
    pub fn wait_for_diagnostics(&mut self, name: &str, count: usize) {
        let uri = self.uri(name);
        self.wait_until(|client| client.diagnostics.get(&uri).map_or(0, Vec::len) == count);
    }

    pub fn hints_request(&self, name: &str) -> Value {
        let (start, end) =
            (json!({"line": 0, "character": 0}), json!({"line": 99999, "character": 0}));
        json!({"textDocument": self.document(name), "range": {"start": start, "end": end}})
    }

    pub fn hints(&mut self, name: &str) -> Vec<Value> {
        let params = self.hints_request(name);
        list(self.request("textDocument/inlayHint", params))
    }

    pub fn lenses(&mut self, name: &str) -> Vec<Value> {
        let params = json!({"textDocument": self.document(name)});
        list(self.request("textDocument/codeLens", params))
    }

    pub fn actions(&mut self, name: &str, needle: &str, only: &[&str]) -> Vec<Value> {
        let params = self.actions_request(name, needle, only);
        list(self.request("textDocument/codeAction", params))
    }

    pub fn actions_request(&self, name: &str, needle: &str, only: &[&str]) -> Value {
        let at = self.at(name, needle);
        let only = Some(only).filter(|only| !only.is_empty());
        json!({
            "textDocument": at["textDocument"],
            "range": {"start": at["position"], "end": at["position"]},
            "context": {"diagnostics": [], "only": only},
        })
    }

    /// Does what an editor does with a chosen action, and returns it as resolved.
    pub fn choose(&mut self, action: &Value) -> Value {
        let resolved = self.request("codeAction/resolve", action.clone());
        self.apply(&resolved["edit"]);
        if action["command"].is_object() {
            self.request("workspace/executeCommand", action["command"].clone());
        }
        self.settle();
        resolved
    }

    /// Leaves each file as an unsaved buffer.
    pub fn apply(&mut self, edit: &Value) {
        for (uri, edits) in edit["changes"].as_object().into_iter().flatten() {
            self.apply_edits(&json!({"uri": uri}), edits);
        }
        for step in edit["documentChanges"].as_array().into_iter().flatten() {
            let buffer = self.buffers.get(&self.name(&step["textDocument"]["uri"]));
            assert_eq!(step["textDocument"]["version"], json!(buffer.map(|b| b.version)));
            self.apply_edits(&step["textDocument"], &step["edits"]);
        }
    }

    fn apply_edits(&mut self, document: &Value, edits: &Value) {
        let name = self.name(&document["uri"]);
        if !self.buffers.contains_key(&name) {
            self.open(&name);
        }
        let located = |edit: &Value| {
            let offset = |end: &str| self.offset(self.text(&name), &edit["range"][end]);
            (offset("start")..offset("end"), edit["newText"].as_str().unwrap().to_owned())
        };
        let mut edits: Vec<_> = edits.as_array().unwrap().iter().map(located).collect();
        edits.sort_by_key(|(bytes, _)| bytes.start);
        edits.into_iter().rev().for_each(|(bytes, new)| self.splice(&name, bytes, &new));
    }

    fn name(&self, uri: &Value) -> String {
        let path = Url::parse(uri.as_str().unwrap()).unwrap().to_file_path().unwrap();
        path.strip_prefix(&self.root).unwrap().to_str().unwrap().replace('\\', "/")
    }
}

/// The offsets that a position can name.
pub fn places(text: &str) -> impl Iterator<Item = usize> {
    let splits_line_end = |at: usize| text[..at].ends_with('\r') && text[at..].starts_with('\n');
    (0..=text.len()).filter(move |&at| text.is_char_boundary(at) && !splits_line_end(at))
}

pub fn list(value: Value) -> Vec<Value> {
    serde_json::from_value(value).unwrap()
}

/// The string at a JSON pointer in each value.
pub fn strings(values: &[Value], pointer: &str) -> Vec<String> {
    values.iter().map(|value| string(value, pointer).to_owned()).collect()
}

pub fn string<'a>(value: &'a Value, pointer: &str) -> &'a str {
    value.pointer(pointer).and_then(Value::as_str).unwrap_or_else(|| panic!("{pointer} in {value}"))
}

#[track_caller]
pub fn assert_holds(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}

/// Whether a diagnostic is the hint that a text is held back.
pub fn is_half_typed(diagnostic: &Value) -> bool {
    diagnostic["severity"] == 4
        && string(diagnostic, "/message").contains("until this is mended or saved")
}
