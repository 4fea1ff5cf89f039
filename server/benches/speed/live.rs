//! The server under edits: the time from a change to fresh hints, which follow the diagnostics.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Context;
use hcl_deps_syntax::{FileId, Format};
use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

use crate::client::Client;
use crate::measure::{Source, milliseconds, percentile, row};

const FILES: usize = 25;
const IDLE: Duration = Duration::from_secs(3);
const KINDS: [&str; 3] = ["edit of the graph", "edit of a comment", "edit of a string"];

/// Text that is typed at a place and then removed again.
struct Edit {
    line: usize,
    column: usize,
    text: String,
}

struct Document {
    uri: Url,
    /// One of each kind; `None` where the file has no such place.
    edits: [Option<Edit>; 3],
}

/// The edits are made in the file's first resource, so that every later offset moves.
fn document(source: &Source) -> Option<Document> {
    let facts = hcl_deps_syntax::parse(FileId(0), Format::Native, &source.text);
    let resource = facts.blocks.iter().find(|block| block.kind == "resource")?;
    let edit = |offset: u32, text: String| {
        let before = &source.text[..offset as usize];
        let column = before.len() - before.rfind('\n').map_or(0, |at| at + 1);
        Edit { line: before.matches('\n').count(), column, text }
    };
    let address = resource.labels.join(".");
    let read =
        format!("data \"terraform_remote_state\" \"typed\" {{ depends_on = [{address}] }}\n");
    let mut values = resource.body.attributes.iter().map(|attribute| &attribute.value);
    let string = values
        .find(|value| value.as_text().is_some() && source.text[value.at.range()].starts_with('"'));
    let edits = [
        Some(edit(resource.at.start, read)),
        Some(edit(resource.at.start, "# typed\n".into())),
        string.map(|string| edit(string.at.start + 1, "x".into())),
    ];
    Some(Document { uri: Url::from_file_path(&source.path).ok()?, edits })
}

pub fn edits(dir: &Path, sources: &[Source], count: usize, check: Duration) -> anyhow::Result<()> {
    let mut client = Client::spawn();
    let uri = Url::from_file_path(dir).ok().context("DIR has no URI")?;
    let capabilities = json!({"general": {"positionEncodings": ["utf-8"]}});
    client.request("initialize", json!({"rootUri": uri, "capabilities": capabilities}));
    client.notify("initialized", json!({}));

    let editable: Vec<_> =
        sources.iter().filter_map(|source| Some((source, document(source)?))).collect();
    for (kind, name) in KINDS.into_iter().enumerate() {
        let fitting: Vec<_> =
            editable.iter().filter(|(_, document)| document.edits[kind].is_some()).collect();
        let chosen: Vec<_> = fitting.iter().step_by(fitting.len().div_ceil(FILES).max(1)).collect();
        let mut times = Vec::new();
        for (source, document) in &chosen {
            let edit = document.edits[kind].as_ref().context("chosen for having it")?;
            times.extend(type_in(
                &mut client,
                source,
                &document.uri,
                edit,
                count.div_ceil(chosen.len() * 2),
            ));
        }
        if times.is_empty() {
            row(name, "no file has a place for it");
            continue;
        }
        let (median, p95) = (percentile(&mut times, 50), percentile(&mut times, 95));
        let share = check.div_duration_f64(p95);
        let memory = process_figure(&client, "VmRSS:")
            .map(|kb| format!("; then {} MB", kb / 1000))
            .unwrap_or_default();
        let (edits, median, p95) = (times.len(), milliseconds(median), milliseconds(p95));
        row(name, format!("median {median}, p95 {p95} of {edits}: 1/{share:.0} of check{memory}"));
    }
    report_footprint(&client);
    Ok(())
}

fn type_in(
    client: &mut Client,
    source: &Source,
    uri: &Url,
    edit: &Edit,
    pairs: usize,
) -> Vec<Duration> {
    let opened = json!({"uri": uri, "languageId": "terraform", "version": 0, "text": source.text});
    client.notify("textDocument/didOpen", json!({"textDocument": opened}));
    client.settle();

    let position = |line, column| json!({"line": line, "character": column});
    let start = position(edit.line, edit.column);
    let end = match edit.text.ends_with('\n') {
        true => position(edit.line + 1, 0),
        false => position(edit.line, edit.column + edit.text.len()),
    };
    let changes: [Value; 2] = [
        json!({"range": {"start": start, "end": start}, "text": edit.text}),
        json!({"range": {"start": start, "end": end}, "text": ""}),
    ];
    let whole = json!({"start": position(0, 0), "end": position(source.text.len(), 0)});
    let mut times = Vec::new();
    for (version, change) in (1..).zip(changes.iter().cycle().take(pairs * 2)) {
        let started = Instant::now();
        let document = json!({"uri": uri, "version": version});
        client.notify(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": [change]}),
        );
        client.request(
            "textDocument/inlayHint",
            json!({"textDocument": {"uri": uri}, "range": whole}),
        );
        times.push(started.elapsed());
        client.heard.clear();
    }
    client.notify("textDocument/didClose", json!({"textDocument": {"uri": uri}}));
    times
}

/// Only Linux tells these figures of another process.
fn report_footprint(client: &Client) {
    let Some(peak) = process_figure(client, "VmHWM:") else { return };
    row("server peak", format!("{} MB", peak / 1000));
    let ticks = || -> Option<u64> {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", client.process.id())).ok()?;
        stat.rsplit(") ").next()?.split(' ').skip(11).take(2).map(|n| n.parse::<u64>().ok()).sum()
    };
    std::thread::sleep(Duration::from_millis(500));
    let before = ticks();
    std::thread::sleep(IDLE);
    if let Some((before, after)) = before.zip(ticks()) {
        row("server idle", format!("{} clock ticks of CPU in {IDLE:?}", after - before));
    }
}

fn process_figure(client: &Client, name: &str) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", client.process.id())).ok()?;
    status.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.parse().ok()
}
