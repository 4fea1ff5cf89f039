//! After any sequence of edits, a running server says what a new one would.

use std::collections::BTreeSet;
use std::fs;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::editor::{self, Editor, capable};
use crate::fixture::{ENTRY, HARMFUL, REDUNDANT};
use crate::harness::Sandbox;
use crate::text::counting_in;

const FILES: &[&str] = &[
    "main.tf",
    "extra.tf",
    "main.tofu",
    "vpc/main.tf",
    "endpoint/main.tf",
    "endpoint/main_override.tf",
    "spare/main.tf",
    "spare/deep/main.tf",
];
const DIRECTORIES: &[&str] = &["vpc", "endpoint", "spare"];
const BLOCKS: &[&str] = &[
    REDUNDANT,
    ENTRY,
    "module \"spare\" {\n  source     = \"./spare\"\n  depends_on = [module.vpc]\n}\n",
    "module \"up\" {\r\n  source = \"../vpc\"\r\n}\r\n",
    "module \"deep\" {\n  source = \"./deep\"\n}\n",
    "data \"aws_subnet\" \"é\" { /* 😀 */ depends_on = [terraform_data.a] }\n",
    "data \"aws_vpc\" \"selected\" {}\n",
    "# hcl-deps: ignore[deferred-read]\n",
    "# 😀\u{2028}𝒳\r\n",
];
const SCRAPS: &[&str] =
    &["", "", "😀", "é", "\n", "\r\n", "\r", "{", "}", "\"", "${", "<<EOT\n", "/*", "#", "[", "x"];

/// Beside `HARMFUL`: a second root that calls its modules, and a root that shares nothing.
const NEIGHBOURS: &str = r#"
#- second/main.tf
module "vpc" {
  source = "../vpc"
}

module "endpoint" {
  source     = "../endpoint"
  depends_on = [module.vpc]
}
#- second/reads.tf
data "aws_vpc" "selected" {
  depends_on = [module.vpc]
}
#- second/uses.tf
resource "aws_security_group" "own" {
  vpc_id = data.aws_vpc.selected.id
}
#- apart/main.tf
resource "terraform_data" "c" {}
"#;
/// The last is a symlink to `second/uses.tf` where there are symlinks.
const TYPED_IN: &[&str] = &[
    "main.tf",
    "vpc/main.tf",
    "endpoint/main.tf",
    "second/main.tf",
    "second/reads.tf",
    "second/uses.tf",
    "apart/main.tf",
    "endpoint/uses.tf",
];
/// None changes which directories are called, so the server redoes only what it takes as outdated.
const LINES: &[&str] = &[
    "# typed\n",
    "/* 😀 */ ",
    "# hcl-deps: ignore[deferred-read, redundant-depends-on]\n",
    "  count = 0\n",
    "locals { first = 1 }\n",
    "data \"aws_subnet\" \"more\" { depends_on = [aws_security_group.own] }\n",
    REDUNDANT,
];

#[derive(Clone, Debug)]
enum Step {
    /// Replaces up to so many characters, anywhere.
    Type(&'static str, Index, usize, &'static str),
    /// Inserts at the start of a line.
    Paste(&'static str, Index, &'static str),
    Save(&'static str),
    Close(&'static str),
    Write(&'static str, &'static str),
    Rename(&'static str, &'static str),
    Delete(&'static str),
    /// Lets the server catch up, so that not every sequence is one batch.
    Pause,
}

fn step() -> impl Strategy<Value = Step> {
    let (file, directory, place) = (|| select(FILES), || select(DIRECTORIES), any::<Index>);
    prop_oneof![
        4 => (file(), place(), 0..12_usize, select(SCRAPS)).prop_map(|(f, at, n, new)| Step::Type(f, at, n, new)),
        5 => (file(), place(), select(BLOCKS)).prop_map(|(file, at, new)| Step::Paste(file, at, new)),
        2 => file().prop_map(Step::Save),
        2 => file().prop_map(Step::Close),
        2 => (file(), select(BLOCKS)).prop_map(|(file, text)| Step::Write(file, text)),
        1 => (file(), file()).prop_map(|(from, to)| Step::Rename(from, to)),
        1 => (directory(), directory()).prop_map(|(from, to)| Step::Rename(from, to)),
        1 => prop_oneof![3 => file(), 1 => directory()].prop_map(Step::Delete),
        8 => Just(Step::Pause),
    ]
}

/// Steps that the disk refuses, such as renaming what is not there, are as good as any.
fn perform(step: Step, disk: &Sandbox, editor: &mut Editor) {
    match step {
        Step::Type(name, at, length, new) => {
            let places = places(disk, editor, name, |_| true);
            let start = at.index(places.len());
            let end = places[(start + length).min(places.len() - 1)];
            editor.splice(name, places[start]..end, new);
        }
        Step::Paste(name, at, new) => {
            let start = *at.get(&places(disk, editor, name, |before| before.ends_with('\n')));
            editor.splice(name, start..start, new);
        }
        Step::Save(name) if editor.buffers.contains_key(name) => editor.save(disk, name),
        Step::Close(name) if editor.buffers.contains_key(name) => editor.close(name),
        Step::Write(name, text) => {
            disk.write(name, text);
            editor.report_on_disk(&[name]);
        }
        Step::Rename(from, to) => {
            let _ = fs::rename(disk.path(from), disk.path(to));
            editor.report_on_disk(&[from, to]);
        }
        Step::Delete(name) => {
            let _ =
                fs::remove_file(disk.path(name)).or_else(|_| fs::remove_dir_all(disk.path(name)));
            editor.report_on_disk(&[name]);
        }
        Step::Save(_) | Step::Close(_) | Step::Pause => editor.settle(),
    }
}

/// Also gives the open documents that no longer count: their files went after their last edit.
fn perform_all(steps: Vec<Step>, disk: &Sandbox, editor: &mut Editor) -> BTreeSet<String> {
    let (mut deleted, exists) = (BTreeSet::new(), |name: &String| disk.path(name).exists());
    for step in steps {
        let saved = Vec::from_iter(editor.buffers.keys().filter(|name| exists(name)).cloned());
        match step {
            Step::Type(name, ..) | Step::Paste(name, ..) => _ = deleted.remove(name),
            // The server can only miss a file that it has seen.
            Step::Rename(..) | Step::Delete(_) => editor.settle(),
            _ => {}
        }
        perform(step, disk, editor);
        deleted.extend(saved);
        deleted.retain(|name| !exists(name));
    }
    deleted
}

/// Opens a file, and gives its start and the wanted offsets that a position can name.
fn places(disk: &Sandbox, editor: &mut Editor, name: &str, wanted: fn(&str) -> bool) -> Vec<usize> {
    if !editor.buffers.contains_key(name) {
        editor.open_text(name, &fs::read_to_string(disk.path(name)).unwrap_or_default());
    }
    let text = editor.text(name);
    editor::places(text).filter(|&at| at == 0 || wanted(&text[..at])).collect()
}

/// What a half-typed text shows depends on the texts before it, which a new server has not seen.
fn save_half_typed(disk: &Sandbox, editor: &mut Editor) {
    let names = Vec::from_iter(editor.buffers.keys().cloned());
    while let Some(name) =
        names.iter().find(|it| editor.diagnostics_in(it).iter().any(editor::is_half_typed))
    {
        editor.save(disk, name);
    }
}

fn everything_shown(editor: &mut Editor) -> Value {
    let views: Vec<_> =
        FILES.iter().map(|name| [editor.hints(name), editor.lenses(name)]).collect();
    editor.settle();
    json!({"diagnostics": editor.diagnostics, "views": views})
}

/// Published diagnostics, and the counts in the last status.
fn published(editor: &mut Editor) -> Value {
    editor.settle();
    json!({"diagnostics": editor.diagnostics, "status": editor.all("hcl-deps/status").last()})
}

fn with_status(disk: &Sandbox) -> Editor {
    let mut capabilities = capable();
    capabilities["experimental"] = json!({"hclDepsStatus": true});
    Editor::with(disk, json!({"capabilities": capabilities}))
}

proptest! {
    #![proptest_config(Config {
        cases: std::env::var("PROPTEST_CASES").map_or(48, |cases| cases.parse().unwrap()),
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn the_live_index_equals_a_fresh_one(
        encoding in select(&["utf-8", "utf-16", "utf-32"][..]),
        steps in prop::collection::vec(step(), 1..40),
    ) {
        let disk = Sandbox::new(HARMFUL);
        let mut live = Editor::with(&disk, counting_in(encoding));
        live.settle();
        let deleted = perform_all(steps, &disk, &mut live);
        save_half_typed(&disk, &mut live);

        let mut fresh = Editor::with(&disk, counting_in(encoding));
        let counted = live.buffers.iter().filter(|(name, _)| !deleted.contains(*name));
        counted.for_each(|(name, buffer)| fresh.open_text(name, &buffer.text));
        save_half_typed(&disk, &mut fresh);
        live.report_on_disk(&Vec::from_iter(fresh.buffers.keys().map(String::as_str)));
        prop_assert_eq!(everything_shown(&mut live), everything_shown(&mut fresh));
        prop_assert!(live.messages().is_empty(), "{:?}", live.messages());
    }

    /// Opening or closing a document redoes everything and would hide a fault, so all are opened first.
    #[test]
    fn the_diagnostics_after_each_edit_equal_those_of_a_fresh_server(
        edits in prop::collection::vec(
            (select(TYPED_IN), any::<Index>(), select(LINES), any::<bool>()),
            1..4,
        ),
    ) {
        let disk = Sandbox::new(&[HARMFUL, NEIGHBOURS].concat());
        #[cfg(unix)]
        std::os::unix::fs::symlink("../second/uses.tf", disk.path("endpoint/uses.tf")).unwrap();
        let mut live = with_status(&disk);
        let mut by_last_edit = Vec::from_iter(edits.iter().map(|&(name, ..)| name));
        by_last_edit.sort();
        by_last_edit.dedup();
        for name in &by_last_edit {
            live.open_text(name, &fs::read_to_string(disk.path(name)).unwrap_or_default());
        }
        live.settle();

        for (name, at, new, is_undone) in edits {
            let start = *at.get(&places(&disk, &mut live, name, |before| before.ends_with('\n')));
            live.splice(name, start..start, new);
            if is_undone {
                live.settle();
                live.splice(name, start..start + new.len(), "");
            }
            save_half_typed(&disk, &mut live);
            by_last_edit.sort_by_key(|&other| other == name);

            let mut fresh = with_status(&disk);
            fresh.settle();
            by_last_edit.iter().for_each(|name| fresh.open_text(name, live.text(name)));
            prop_assert_eq!(published(&mut live), published(&mut fresh));
        }
    }
}
