//! The rule pages, whose examples must produce their findings.

use hcl_deps_config::Code;
use hcl_deps_knowledge::known_pairs::KNOWN_PAIRS;

use crate::fixture::{analyse_with, findings};
use crate::ordering::state_input;

/// These are about files that cannot be shown on a page.
const WITHOUT_EXAMPLE: [Code; 2] = [Code::LimitExceeded, Code::UnreadableInput];
/// Units are read from a disk, so the tests of the command line try those examples.
const UNIT_FILE: &str = "/terragrunt.hcl\n";

fn fenced(page: &str, language: &str) -> Vec<String> {
    let blocks = page.split("```").skip(1).step_by(2);
    blocks.filter_map(|block| Some(block.strip_prefix(language)?.trim_start().to_owned())).collect()
}

#[test]
fn every_page_has_the_same_parts() {
    for &code in Code::ALL {
        let outside_code = code.page().split("```").step_by(2).flat_map(str::lines);
        let headings: Vec<_> = outside_code.filter(|line| line.starts_with('#')).collect();
        let title = format!("# {code}");
        let parts = [&title, "## Why it matters", "## Example", "## Fix", "## Engines affected"];
        assert_eq!(headings, parts);
        assert!(code.summary().ends_with('.'), "{code}: {}", code.summary());
    }
}

#[test]
fn every_example_produces_its_finding() {
    let is_silent = |code: &&Code| {
        let files = fenced(code.page(), "hcl");
        let fixture: String = files.iter().map(|file| file.replacen("# ", "#- ", 1)).collect();
        let state = fenced(code.page(), "json").pop();
        let analysis =
            analyse_with(&fixture, |_, setup| setup.state = state.as_deref().map(state_input));
        assert!(**code == Code::SyntaxError || findings(&analysis, Code::SyntaxError).is_empty());
        findings(&analysis, **code).is_empty()
    };
    let of_modules = Code::ALL.iter().filter(|it| !it.page().contains(UNIT_FILE));
    assert_eq!(Vec::from_iter(of_modules.filter(is_silent).copied()), WITHOUT_EXAMPLE);
}

#[test]
fn the_manual_lists_every_known_pair_with_its_source() {
    let manual = include_str!("../../../docs/dev/order-and-names.md");
    for pair in KNOWN_PAIRS.iter() {
        let row = format!("| `{}` | `{}` |", pair.listed, pair.consumer);
        let line = manual.lines().find(|line| line.starts_with(&row));
        assert!(line.is_some_and(|line| line.contains(&pair.source)), "{pair:?}");
    }
}
