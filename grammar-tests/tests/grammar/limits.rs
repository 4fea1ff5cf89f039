//! Tests run on 2 MB stacks, so these also show that the limits keep recursion safe.

use hcl_deps_syntax::{ExprKind, FileFacts, Format, LiveParse, ProblemKind, limits};

use crate::json::json;
use crate::show;
use crate::support::{FILE, healthy, in_locals, messages, native, references, value};

fn nest(open: &str, close: &str, depth: usize) -> String {
    format!("{}a.b{}", open.repeat(depth), close.repeat(depth))
}

#[track_caller]
fn assert_limit(facts: &FileFacts, message: &str) {
    let last = facts.problems.last().expect("a problem");
    assert_eq!(last.kind, ProblemKind::Limit, "{:?}", messages(facts));
    assert!(last.message.starts_with(message), "{}", last.message);
}

/// Openers, closers, and the levels that one pair takes.
const NESTS: [(&str, &str, usize); 7] = [
    ("(", ")", 1),
    ("[", "][0]", 1),
    ("f(-", ").c + 1", 1),
    ("{ k = ", " }", 1),
    ("x[", "]", 1),
    ("[for v in w : ", "]", 1),
    ("\"${", "}\"", 2),
];

#[test]
fn nesting_up_to_the_limit_is_read() {
    for (open, close, levels) in NESTS {
        let text = in_locals(&nest(open, close, (limits::NESTING - 1) / levels));
        assert!(references(&healthy(&text), &text).iter().any(|it| it.contains("a.b")));
    }
    healthy(&("b {\n".repeat(limits::NESTING) + &"}\n".repeat(limits::NESTING)));
}

#[test]
fn deeper_nesting_costs_its_argument() {
    let directives = format!("\"{}\"", nest("%{if c}", "%{endif}", 20_000));
    let deep = NESTS.into_iter().flat_map(|(open, close, _)| {
        [limits::NESTING, 20_000].map(|depth| nest(open, close, depth))
    });
    for value in deep.chain([directives]) {
        let facts = native(&format!("locals {{\n  x = {value}\n  y = 1\n}}\nlocals {{}}\n"));
        assert_limit(&facts, "nesting is deeper than the limit of 100 levels");
        assert_eq!(facts.problems.len(), 1);
        assert!(facts.blocks[0].body.attribute("y").is_some() && facts.blocks.len() == 2);
    }
}

#[test]
fn deeply_nested_blocks_are_refused() {
    let facts = native(&("b {\n".repeat(20_000) + &"}\n".repeat(20_000) + "locals {}\n"));
    assert_limit(&facts, "nesting is deeper");
    assert_eq!(facts.problems.len(), 1);
    assert_eq!(show::file(&facts).last().unwrap(), "locals {}");
}

#[test]
fn deep_json_is_refused() {
    for depth in [limits::NESTING + 1, 500, 100_000] {
        for (open, close) in [("[", "]"), ("{\"k\":", "}")] {
            let value = nest(open, close, depth).replace("a.b", "1");
            assert_limit(&json(&format!(r#"{{"locals": {{"x": {value}}}}}"#)), "nesting is deeper");
        }
    }
}

#[test]
fn chains_of_ordinary_length_keep_their_shape() {
    assert!(matches!(value(&nest("a.b || ", "", 50)).kind, ExprKind::Binary(..)));
    assert!(matches!(value(&nest("a.b == 1 ? 2 : ", "", 50)).kind, ExprKind::Conditional(_)));
}

#[test]
fn longer_chains_keep_every_reference() {
    for (open, close) in [("a.b + ", ""), ("a.b ? 1 : ", ""), ("a.b ? ", " : 1"), ("!-", " + a.b")]
    {
        let text = in_locals(&nest(open, close, 20_000));
        let facts = native(&text);
        assert_eq!(facts.problems, []);
        assert_eq!(references(&facts, &text), ["a.b"; 20_001]);
    }
}

#[test]
fn long_runs_of_spaces_are_read() {
    let spaces = " ".repeat(1 << 20);
    let facts = healthy(&format!("module{spaces}\"a\" {{\n x ={spaces}[1 /{spaces}2]\n}}\n"));
    assert_eq!(show::file(&facts), ["module a {x=[(1 Divide 2)]}"]);
}

#[test]
fn a_file_past_the_size_limit_is_left_out() {
    let text = " ".repeat(limits::FILE_BYTES + 1);
    for facts in [native(&text), json(&text)] {
        assert_limit(&facts, "the file is larger than the limit of 8 MiB");
    }
}

#[test]
fn errors_stop_at_their_limit() {
    let strings = format!(r#"{{"locals": {{"x": [{}1]}}}}"#, r#""${", "#.repeat(500));
    let unclosed = in_locals("<<EOT").repeat(500);
    for facts in [native(&unclosed), native(&in_locals("[,]").repeat(500)), json(&strings)] {
        assert_eq!(facts.problems.len(), limits::SYNTAX_ERRORS + 1);
        assert_limit(&facts, "the file has reached the limit of 100 syntax errors");
    }
}

/// `inside` at the bottom of 90 nested blocks, between two sound blocks.
fn buried(inside: &str) -> String {
    format!("locals {{}}\n{}{inside}{}locals {{}}\n", "b {\n".repeat(90), "}\n".repeat(90))
}

#[track_caller]
fn assert_live_agrees(before: &str, after: &str) {
    let mut live = LiveParse::new(FILE, Format::Native);
    for text in [before, after, before] {
        assert!(live.update(text) == native(text));
    }
}

#[test]
fn only_damaged_text_counts_towards_the_limit_on_recovery() {
    let sound = format!("x = \"{}\"\n", "a".repeat(100_000));
    assert_eq!(native(&buried(&sound)).problems, []);
    let damaged = buried(&format!("{sound}y = [,]\n"));
    let facts = native(&damaged);
    assert_limit(&facts, "the file has reached the limit on work to recover from syntax errors");
    assert_eq!((facts.problems.len(), facts.blocks.len()), (1, 3));
    assert_live_agrees(&buried(&sound), &damaged);

    let small = native(&buried("x = 1\ny = [,]\n"));
    assert!(small.problems.iter().map(|problem| problem.kind).eq([ProblemKind::Syntax]));
}

#[test]
fn searches_for_a_closer_count_towards_the_limit_on_recovery() {
    let facts = native(&(buried("x = <<EOT\n").repeat(50) + &"# comment\n".repeat(50_000)));
    assert_limit(&facts, "the file has reached the limit on work to recover from syntax errors");
}

#[test]
fn a_long_run_of_errors_costs_its_argument() {
    let with = |value: &str| format!("locals {{\n  x = {value}\n  y = 1\n}}\nlocals {{}}\n");
    let text = with(&format!("f(a.b{})", ",?".repeat(200_000)));
    let facts = native(&text);
    assert_eq!(messages(&facts), ["`,` is not expected here; the value of `x` was left out"]);
    assert!(facts.blocks[0].body.attribute("y").is_some() && facts.blocks.len() == 2);
    assert_live_agrees(&with("1"), &text);
}
